// One kernel for each form that the language shares with NumPy. forms.py states each in NumPy.

use ndkernel::ndkernel;

ndkernel! {
    pub fn slices(a: &[i16; H, W], out: &mut [i16; H, W]) {
        out[..] = a[::-1, ::-1];
        out[1:-1, 1:-1] = a[2:, :-2];
        out[::2, -1] = a[::-2, 0];
        out[-1, 100:] = 7;
        out[0, ::3] = a.T[::-3, -1];
    }

    pub fn moving_slice(a: &[i16; N], start: i8, stop: i8, step: u8) -> (i64, i64) where step >= 1 {
        let (forwards, backwards) = (a[start:stop:step], a[stop:start:-step]);
        (wrap(sum(|k| (k + 1) * forwards[k])), wrap(sum(|k| (k + 1) * backwards[k])))
    }

    pub fn broadcasts(
        a: &[u8; H, W], row: &[i8; W], column: &[u8; H, 1], one: &[u8; 1], out: &mut [i32; 2, H, W],
    ) {
        out[..] = a * row + column - one;
        out[1, ...] = column[:, 0, None] * row[None] + a[0];
    }

    pub fn permute(a: &[u8; H, W, 2, 3], out: &mut [u8; 3, H, 2, W]) {
        out[..] = a.transpose(-1, 0, 2, 1);
    }

    pub fn gather(table: &[i16; 8, W], rows: &[u8; N], columns: &[u8; N], out: &mut [i16; N]) {
        out[..] = table[rows & 7, edge(columns)];
    }

    pub fn borders(a: &[u8; W], out: &mut [u8; 4, 5 * W]) {
        out[0, x] = a[edge(x - 2 * W)];
        out[1, x] = a[reflect(x - 2 * W)];
        out[2, x] = a[periodic(x - 2 * W)];
        out[3, x] = pad(a[x - 2 * W], 9);
    }

    pub fn along_axes(a: &[i8; H, W], down: &mut [i64; 9, W], across: &mut [i64; 9, H]) {
        down[0, :] = sum(a, axis = 0);
        down[1, :] = wrap(prod(a, axis = 0));
        down[2, :] = min(a, axis = 0);
        down[3, :] = max(a, axis = 0);
        down[4, :] = argmin(a, axis = 0);
        down[5, :] = argmax(a, axis = 0);
        down[6, :] = count(a > 0, axis = 0);
        down[7, :] = any(a > 2, axis = 0) as u8;
        down[8, :] = all(a > -3, axis = 0) as u8;
        across[0, :] = sum(a, axis = -1);
        across[1, :] = wrap(prod(a | 1, axis = 1));
        across[2, :] = min(a, axis = 1);
        across[3, :] = max(a, axis = 1);
        across[4, :] = argmin(a, axis = 1);
        across[5, :] = argmax(a, axis = 1);
        across[6, :] = count(a > 0, axis = 1);
        across[7, :] = any(a > 2, axis = 1) as u8;
        across[8, :] = all(a > -3, axis = 1) as u8;
    }

    pub fn nested(a: &[i8; H, W]) -> (i64, i8, u32, u32, f32, i64) {
        let (y, x) = argmax(a);
        let triangle = sum(|i in 0..W, j in 0..i| a[0, i] * a[H - 1, j]);
        (sum(|y| max(|x| a[y, x])), min(max(a, axis = 0)), y, x, mean(a), sat(triangle))
    }

    pub fn with_nans(a: &[f32; H, W], values: &mut [f32; 6, H], places: &mut [u32; 2, H]) {
        values[0, :] = min(a, axis = 1);
        values[1, :] = max(a, axis = 1);
        values[2, :] = nanmin(a, axis = 1);
        values[3, :] = nanmax(a, axis = 1);
        values[4, :] = min(a[:, 0], a[:, -1]);
        values[5, :] = max(a[:, 0], a[:, -1]);
        places[0, :] = argmin(a, axis = 1);
        places[1, :] = argmax(a, axis = 1);
    }

    pub fn integers(a: &[i16; N], b: &[i8; N], out: &mut [i32; 12, N]) {
        out[0, :] = if b != 0 { div_floor(a, b) } else { 0 };
        out[1, :] = if b != 0 { mod_floor(a, b) } else { 0 };
        out[2, :] = if b != 0 { div_trunc(a, b) } else { 0 };
        out[3, :] = abs(a) / 7 + abs(a) % 7;
        out[4, :] = a >> (b & 31);
        out[5, :] = a << (b & 15);
        out[6, :] = !a & b | a ^ 0x55;
        out[7, :] = clamp(a, -100, abs(b));
        out[8, :] = abs_diff(a, b);
        out[9, :] = sat::<u8>(a) + sat::<i8>(-b);
        out[10, :] = wrap::<u8>(a) + wrap::<i8>(a * b);
        out[11, :] = wrap(a * a * a * a * a * a * a * a * a * a * a + b);
    }

    pub fn functions(a: &[f32; N], b: &[f32; N], out: &mut [f32; 16, N]) {
        out[0, :] = round(a);
        out[1, :] = floor(a);
        out[2, :] = ceil(a);
        out[3, :] = trunc(a);
        out[4, :] = sqrt(b);
        out[5, :] = exp(a);
        out[6, :] = ln(b);
        out[7, :] = log10(b);
        out[8, :] = pow(b, a);
        out[9, :] = sin(a);
        out[10, :] = cos(a);
        out[11, :] = tanh(a);
        out[12, :] = atan2(a, b);
        out[13, :] = fma(a, b, 0.5);
        out[14, :] = clamp(a, -1.0, b) + abs_diff(a, b) - abs(-a);
        out[15, :] = a % b;
    }
}
