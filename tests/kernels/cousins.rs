// Other jobs made of the same operations as those of acceptance.rs. cousins.py states each in NumPy.

use ndkernel::ndkernel;

ndkernel! { <2, RowMajor>
    pub fn sub_sat(a: &[u8; ..], b: &[u8; ..], out: &mut [u8; ..]) {
        out[..] = sat(a - b);
    }

    pub fn quarter_blend(a: &[u8; ..], b: &[u8; ..], out: &mut [u8; ..]) {
        out[..] = (3 * a + b + 2) >> 2;
    }

    pub fn to_zero(src: &[u8; ..], level: u8, out: &mut [u8; ..]) {
        out[..] = if src >= level { src } else { 0 };
    }

    pub fn count_above(src: &[u8; ..], level: u8) -> u32 {
        count(src > level)
    }

    pub fn sad(a: &[u8; H, W], b: &[u8; H, W]) -> u32 where H * W <= 1_000_000 {
        sum(abs_diff(a, b))
    }

    pub fn energy(src: &[i8; N]) -> u32 where N <= 100_000 {
        sum(src * src)
    }

    pub fn dilate3(src: &[u8; H, W], out: &mut [u8; H, W]) {
        out[y, x] = max(|i in -1..=1, j in -1..=1| src[reflect(y + i), reflect(x + j)]);
    }

    pub fn sharpen(src: &[u8; H, W], out: &mut [u8; H, W]) {
        let p[y, x] = src[edge(y), edge(x)];
        out[y, x] = sat(5 * p[y, x] - p[y - 1, x] - p[y + 1, x] - p[y, x - 1] - p[y, x + 1]);
    }

    pub fn padded_blur(src: &[u8; H, W], out: &mut [u8; H, W]) {
        let across[y, x] = pad(src[y, x - 1], 0) + 2 * pad(src[y, x], 0) + pad(src[y, x + 1], 0);
        out[y, x] = (across[y - 1, x] + 2 * across[y, x] + across[y + 1, x] + 8) >> 4;
    }

    pub fn max_pool2(src: &[u8; H, W], out: &mut [u8; H / 2, W / 2]) {
        out[y, x] = max(|i in 0..2, j in 0..2| src[2 * y + i, 2 * x + j]);
    }

    pub fn mirror(src: &[u8; H, W], out: &mut [u8; H, W]) {
        out[..] = src[:, ::-1];
    }

    pub fn column_peaks(src: &[u8; H, W], out: &mut [u8; W]) {
        out[..] = max(src, axis = 0);
    }

    pub fn rgb888_to_gray(src: &[u8; H, W, 3], out: &mut [u8; H, W]) {
        out[y, x] = (77 * src[y, x, 0] + 150 * src[y, x, 1] + 29 * src[y, x, 2]) >> 8;
    }

    pub fn column_range(src: &[u8; H, W], low: &mut [u8; W], high: &mut [u8; W]) {
        low[..] = min(src, axis = 0);
        high[..] = max(src, axis = 0);
    }

    pub fn box7(src: &[u8; H, W], out: &mut [u8; H, W]) {
        out[y, x] = sum(|i in -3..=3, j in -3..=3| src[edge(y + i), edge(x + j)]) / 49;
    }

    pub fn hottest(src: &[f32; H, W]) -> (u32, u32) {
        argmax(src)
    }

    pub fn sigmoid(src: &[f32; ..], out: &mut [f32; ..]) {
        out[..] = 1.0 / (1.0 + exp(-src));
    }

    pub fn dense_f32(weights: &[f32; M, K], input: &[f32; K], out: &mut [f32; M]) {
        out[i] = sum(|k| weights[i, k] * input[k]);
    }

    pub fn fir32(signal: &[i16; N], taps: &[i16; 32], out: &mut [i16; N - 31]) {
        out[n] = sat(sum(|k| taps[k] * signal[n + k]) >> 15);
    }

    pub fn matmul_q15(a: &[i16; M, K], b: &[i16; K, N], out: &mut [i16; M, N]) where K <= 1024 {
        out[i, j] = sat(sum(|k| a[i, k] * b[k, j]) >> 15);
    }

    pub fn padded_conv(
        src: &[i8; H, W, C], weights: &[i8; F, 3, 3, C], bias: &[i32; F], out: &mut [i8; H, W, F],
    ) where C <= 1024 {
        let p[y, x, c] = pad(src[y - 1, x - 1, c], 0);
        out[y, x, f] = sat((bias[f] + sum(|i, j, c| p[y + i, x + j, c] * weights[f, i, j, c])) >> 10);
    }

    pub fn depthwise(
        src: &[i8; H, W, C], weights: &[i8; 3, 3, C], bias: &[i32; C], out: &mut [i8; H - 2, W - 2, C],
    ) {
        out[y, x, c] = sat((bias[c] + sum(|i, j| src[y + i, x + j, c] * weights[i, j, c])) >> 8);
    }
}
