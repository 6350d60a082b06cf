//! Jobs of several stages, written as their mathematics. pipelines.py has NumPy's answers.

use ndkernel::ndkernel;

ndkernel! {
    pub fn edges(src: &[u8; H, W], level: u16, out: &mut [u8; H - 6, W - 6]) {
        let across[y, x] = src[y, x] + 2 * src[y, x + 1] + src[y, x + 2];
        let b[y, x] = (across[y, x] + 2 * across[y + 1, x] + across[y + 2, x] + 8) >> 4;
        let gx[y, x] = b[y, x + 2] + 2 * b[y + 1, x + 2] + b[y + 2, x + 2] - b[y, x] - 2 * b[y + 1, x] - b[y + 2, x];
        let gy[y, x] = b[y + 2, x] + 2 * b[y + 2, x + 1] + b[y + 2, x + 2] - b[y, x] - 2 * b[y, x + 1] - b[y, x + 2];
        let strong[y, x] = if abs(gx[y, x]) + abs(gy[y, x]) > level { 255 } else { 0 };
        out[y, x] = max(|i in 0..3, j in 0..3| strong[y + i, x + j]);
    }
}

ndkernel! {
    pub fn harris(src: &[u8; H, W], out: &mut [f32; H - 4, W - 4]) {
        let gx[y, x] = src[y, x + 2] + 2 * src[y + 1, x + 2] + src[y + 2, x + 2] - src[y, x] - 2 * src[y + 1, x] - src[y + 2, x];
        let gy[y, x] = src[y + 2, x] + 2 * src[y + 2, x + 1] + src[y + 2, x + 2] - src[y, x] - 2 * src[y, x + 1] - src[y, x + 2];
        let a[y, x] = sum(|i in 0..3, j in 0..3| gx[y + i, x + j] * gx[y + i, x + j]) as f32;
        let b[y, x] = sum(|i in 0..3, j in 0..3| gx[y + i, x + j] * gy[y + i, x + j]) as f32;
        let c[y, x] = sum(|i in 0..3, j in 0..3| gy[y + i, x + j] * gy[y + i, x + j]) as f32;
        out[y, x] = a[y, x] * c[y, x] - b[y, x] * b[y, x] - 0.04 * (a[y, x] + c[y, x]) * (a[y, x] + c[y, x]);
    }
}

ndkernel! {
    pub fn adaptive(src: &[u8; H, W], r: u8, c: u8, out: &mut [u8; H, W]) where r <= 31 {
        let total[y, x] = sum(|i in -r..=r, j in -r..=r| src[edge(y + i), edge(x + j)]);
        out[y, x] = if (src[y, x] + c) * (2 * r + 1) * (2 * r + 1) > total[y, x] { 255 } else { 0 };
    }
}

ndkernel! {
    const DX: [i8; 16] = [0, 1, 2, 3, 3, 3, 2, 1, 0, -1, -2, -3, -3, -3, -2, -1];
    const DY: [i8; 16] = [-3, -3, -2, -1, 0, 1, 2, 3, 3, 3, 2, 1, 0, -1, -2, -3];

    pub fn fast9(src: &[u8; H, W], t: u8, out: &mut [u8; H - 6, W - 6]) {
        let ring[y, x, k] = src[y + 3 + DY[k % 16], x + 3 + DX[k % 16]] - src[y + 3, x + 3];
        out[y, x] = any(|s in 0..16| all(|k in 0..9| ring[y, x, s + k] > t) || all(|k in 0..9| ring[y, x, s + k] < -t)) as u8;
    }
}

ndkernel! {
    pub fn gamma_rgb(rgb: &[u8; H, W, 3], power: f32, out: &mut [u8; H, W, 3]) {
        out[..] = sat(round(255 * pow(rgb / 255.0, power)));
    }
}

ndkernel! {
    pub fn affine(src: &[u8; H, W], m: &[i32; 2, 3], out: &mut [u8; OH, OW]) {
        for y, x {
            let (u, v) = (m[0, 0] * x + m[0, 1] * y + m[0, 2], m[1, 0] * x + m[1, 1] * y + m[1, 2]);
            let (i, j, fy, fx) = (v >> 16, u >> 16, v >> 8 & 255, u >> 8 & 255);
            let top = pad(src[i, j], 0) * (256 - fx) + pad(src[i, j + 1], 0) * fx;
            let bottom = pad(src[i + 1, j], 0) * (256 - fx) + pad(src[i + 1, j + 1], 0) * fx;
            out[y, x] = sat((top * (256 - fy) + bottom * fy + 32768) >> 16);
        }
    }
}

ndkernel! {
    pub fn block_match(a: &[u8; H, W], b: &[u8; H, W], flow: &mut [i8; H / 8, W / 8, 2]) {
        for by, bx {
            let (dy, dx) = argmin(|v in -4..=4, u in -4..=4| sum(|i in 0..8, j in 0..8|
                abs_diff(a[8 * by + i, 8 * bx + j], b[edge(8 * by + i + v), edge(8 * bx + j + u)])));
            flow[by, bx, 0] = dy;
            flow[by, bx, 1] = dx;
        }
    }
}

ndkernel! {
    pub fn butterflies(twiddle: &[f32; 256, 2], re: &mut [f32; 512], im: &mut [f32; 512]) {
        for s in 0..9 {
            let half = 1 << s;
            for g in 0..256 >> s, k in 0..half {
                let (i, j) = (2 * half * g + k, 2 * half * g + k + half);
                let (c, d) = (twiddle[k << (8 - s), 0], twiddle[k << (8 - s), 1]);
                let (tr, ti) = (re[j] * c - im[j] * d, re[j] * d + im[j] * c);
                re[j] = re[i] - tr;
                im[j] = im[i] - ti;
                re[i] += tr;
                im[i] += ti;
            }
        }
    }
}

ndkernel! {
    const BELL: [u8; 5] = [1, 4, 6, 4, 1];

    /// 0 for no edge, 1 for a weak one and 2 for a strong one.
    pub fn canny(src: &[u8; H, W], low: u16, high: u16, out: &mut [u8; H, W]) {
        let smooth[y in 0..H, x in 0..W] = (sum(|i, j| BELL[i] * BELL[j] * src[edge(y + i - 2), edge(x + j - 2)]) + 128) >> 8;
        let b[y, x] = smooth[edge(y), edge(x)];
        let gx[y, x] = b[y - 1, x + 1] + 2 * b[y, x + 1] + b[y + 1, x + 1] - b[y - 1, x - 1] - 2 * b[y, x - 1] - b[y + 1, x - 1];
        let gy[y, x] = b[y + 1, x - 1] + 2 * b[y + 1, x] + b[y + 1, x + 1] - b[y - 1, x - 1] - 2 * b[y - 1, x] - b[y - 1, x + 1];
        let size[y in 0..H, x in 0..W] = abs(gx[y, x]) + abs(gy[y, x]);
        let m[y, x] = pad(size[y, x], 0);
        let peak[y, x] = if abs(gy[y, x]) * 32768 < abs(gx[y, x]) * 13573 {
            m[y, x] > m[y, x - 1] && m[y, x] >= m[y, x + 1]
        } else if abs(gy[y, x]) * 32768 > abs(gx[y, x]) * 79109 {
            m[y, x] > m[y - 1, x] && m[y, x] >= m[y + 1, x]
        } else if (gx[y, x] < 0) != (gy[y, x] < 0) {
            m[y, x] > m[y - 1, x + 1] && m[y, x] > m[y + 1, x - 1]
        } else {
            m[y, x] > m[y - 1, x - 1] && m[y, x] > m[y + 1, x + 1]
        };
        out[y, x] = if !peak[y, x] || m[y, x] <= low { 0 } else if m[y, x] > high { 2 } else { 1 };
    }
}

ndkernel! {
    /// MIPI RAW10 (RGGB) to RGB565. Gains and the matrix are Q8; `mesh` has a node each 16 pixels.
    pub fn isp(
        raw: &[u8; H, W * 5 / 4], black: u16, mesh: &[u16; H / 16 + 2, W / 16 + 1], balance: &[u16; 2, 2],
        matrix: &[i16; 3, 3], gamma: &[u8; 1024], out: &mut [u16; H, W],
    ) {
        let sample[y, x] = raw[y, x / 4 * 5 + x % 4] << 2 | (raw[y, x / 4 * 5 + 4] >> (2 * (x % 4))) & 3;
        let along[j, x] = mesh[j, x / 16] * (16 - x % 16) + mesh[j, x / 16 + 1] * (x % 16);
        let gain[y, x] = (along[y / 16, x] * (16 - y % 16) + along[y / 16 + 1, x] * (y % 16)) >> 8;
        let shaded[y, x] = min((max(sample[y, x] - black, 0) * gain[y, x]) >> 8, 1023);
        let linear[y in 0..H, x in 0..W] = min((shaded[y, x] * balance[y % 2, x % 2]) >> 8, 1023);
        let p[y, x] = linear[reflect(y), reflect(x)];
        let across[y, x] = (p[y, x - 1] + p[y, x + 1] + 1) >> 1;
        let down[y, x] = (p[y - 1, x] + p[y + 1, x] + 1) >> 1;
        let cross[y, x] = (p[y, x - 1] + p[y, x + 1] + p[y - 1, x] + p[y + 1, x] + 2) >> 2;
        let corners[y, x] = (p[y - 1, x - 1] + p[y - 1, x + 1] + p[y + 1, x - 1] + p[y + 1, x + 1] + 2) >> 2;
        let r[y, x] = if y % 2 == 0 { if x % 2 == 0 { p[y, x] } else { across[y, x] } } else if x % 2 == 0 { down[y, x] } else { corners[y, x] };
        let g[y, x] = if (y + x) % 2 == 1 { p[y, x] } else { cross[y, x] };
        let b[y, x] = if y % 2 == 1 { if x % 2 == 1 { p[y, x] } else { across[y, x] } } else if x % 2 == 1 { down[y, x] } else { corners[y, x] };
        let c[y, x, k] = gamma[clamp((matrix[k, 0] * r[y, x] + matrix[k, 1] * g[y, x] + matrix[k, 2] * b[y, x] + 128) >> 8, 0, 1023)];
        out[y, x] = (c[y, x, 0] >> 3) << 11 | (c[y, x, 1] >> 2) << 5 | c[y, x, 2] >> 3;
    }
}

ndkernel! {
    fn erode(src: &[_; H, W], r: u8) -> [_; H, W] {
        let out[y in 0..H, x in 0..W] = min(|i in -r..=r, j in -r..=r| src[edge(y + i), edge(x + j)]);
        out
    }

    fn dilate(src: &[_; H, W], r: u8) -> [_; H, W] {
        -erode(-src, r)
    }

    pub fn open_close(src: &[u8; H, W], out: &mut [u8; H, W]) {
        out[..] = erode(dilate(erode(src, 1), 2), 1);
    }
}

ndkernel! {
    pub fn erode_in_place(image: &mut [u8; H, W]) where W <= 640 {
        image[y, x] = min(|i in -1..=1, j in -1..=1| image[edge(y + i), edge(x + j)]);
    }
}

ndkernel! {
    pub fn median5(src: &[u8; H, W], out: &mut [u8; H, W]) {
        out[y, x] = median(|i in -2..=2, j in -2..=2| src[edge(y + i), edge(x + j)]);
    }
}

ndkernel! {
    /// Makes strong each weak edge that touches a strong one. What the stack has no room for stays weak.
    pub fn hysteresis(e: &mut [u8; H, W]) where H <= 65_535, W <= 65_535 {
        let mut stack: [u16; 256, 2] = 0;
        for y, x {
            if e[y, x] != 2 { continue; }
            stack[0, :] = [y, x];
            let mut top: u16 = 1;
            while top > 0 {
                wrap(top -= 1);
                let (row, column) = (stack[edge(top), 0], stack[edge(top), 1]);
                for i in -1..=1, j in -1..=1 {
                    if inside(e[row + i, column + j]) {
                        if e[row + i, column + j] == 1 && top < 256 {
                            e[row + i, column + j] = 2;
                            stack[top, :] = [wrap(row + i), wrap(column + j)];
                            wrap(top += 1);
                        }
                    }
                }
            }
        }
    }
}
