// Camera, ML and signal jobs in the kernel language. acceptance.py states each in NumPy.

use ndkernel::ndkernel;

ndkernel! { <2, RowMajor>
    pub fn add_sat(a: &[u8; ..], b: &[u8; ..], out: &mut [u8; ..]) {
        out[..] = sat(a + b);
    }

    pub fn frame_diff(a: &[u8; ..], b: &[u8; ..], out: &mut [u8; ..]) {
        out[..] = abs_diff(a, b);
    }

    pub fn threshold(src: &[u8; ..], level: u8, out: &mut [u8; ..]) {
        out[..] = if src > level { 255 } else { 0 };
    }

    pub fn normalize(src: &[u8; ..], scale: f32, offset: f32, out: &mut [f32; ..]) {
        out[..] = src * scale + offset;
    }

    pub fn quantize(src: &[f32; ..], scale: f32, out: &mut [i8; ..]) {
        out[..] = sat(round(src * scale));
    }
}

ndkernel! { <2, RowMajor>
    fn red(p: u16) -> u8 { ((p >> 8) & 0xf8) | (p >> 13) }
    fn green(p: u16) -> u8 { ((p >> 3) & 0xfc) | ((p >> 9) & 3) }
    fn blue(p: u16) -> u8 { ((p << 3) & 0xf8) | ((p >> 2) & 7) }

    pub fn rgb565_to_gray(src: &[u16; H, W], out: &mut [u8; H, W]) {
        out[y, x] = (38 * red(src[y, x]) + 75 * green(src[y, x]) + 15 * blue(src[y, x])) >> 7;
    }

    pub fn model_input(src: &[u16; H, W], out: &mut [i8; H, W, 3]) {
        out[y, x, 0] = red(src[y, x]) - 128;
        out[y, x, 1] = green(src[y, x]) - 128;
        out[y, x, 2] = blue(src[y, x]) - 128;
    }
}

ndkernel! { <2, RowMajor>
    /// Marks what moved, blends the frame into the background, and counts the marks: one pass.
    pub fn motion(
        frame: &[u8; H, W], level: u8, background: &mut [u8; H, W], mask: &mut [u8; H, W],
    ) -> u32 {
        mask[y, x] = if abs_diff(frame[y, x], background[y, x]) > level { 255 } else { 0 };
        background[y, x] = (7 * background[y, x] + frame[y, x] + 4) >> 3;
        count(|y, x| mask[y, x] != 0)
    }
}

ndkernel! { <2, RowMajor>
    pub fn total(src: &[u8; H, W]) -> u32 where H * W <= 16_000_000 {
        sum(src)
    }

    pub fn row_sums(src: &[f32; H, W], out: &mut [f32; H]) {
        out[..] = sum(src, axis = 1);
    }

    pub fn column_sums(src: &[f32; H, W], out: &mut [f32; W]) {
        out[x] = sum(|y| src[y, x]);
    }
}

ndkernel! { <2, RowMajor>
    pub fn transpose(src: &[u8; H, W], out: &mut [u8; W, H]) {
        out[..] = src.T;
    }

    pub fn decimate(src: &[u8; H, W], out: &mut [u8; (H + 1) / 2, (W + 1) / 2]) {
        out[..] = src[::2, ::2];
    }
}

ndkernel! { <2, Pitched>
    const BELL: [u8; 3] = [1, 2, 1];

    pub fn gaussian3(src: &[u8; H, W], out: &mut [u8; H, W]) {
        out[y, x] = (sum(|i, j| BELL[i] * BELL[j] * src[edge(y + i - 1), edge(x + j - 1)]) + 8) >> 4;
    }
}

ndkernel! { <2, Pitched>
    pub fn sobel(src: &[u8; H, W], out: &mut [u8; H - 2, W - 2]) {
        let down[y, x] = src[y, x] + 2 * src[y + 1, x] + src[y + 2, x];
        let across[y, x] = src[y, x] + 2 * src[y, x + 1] + src[y, x + 2];
        out[y, x] = sat(abs(down[y, x + 2] - down[y, x]) + abs(across[y + 2, x] - across[y, x]));
    }

    pub fn erode3(src: &[u8; H, W], out: &mut [u8; H, W]) {
        out[y, x] = min(|i in -1..=1, j in -1..=1| src[edge(y + i), edge(x + j)]);
    }

    pub fn pool2(src: &[u8; H, W], out: &mut [u8; H / 2, W / 2]) {
        out[y, x] = (sum(|i in 0..2, j in 0..2| src[2 * y + i, 2 * x + j]) + 2) >> 2;
    }
}

ndkernel! { <2, RowMajor>
    pub fn extremes(src: &[f32; ..]) -> (f32, f32) {
        (nanmin(src), nanmax(src))
    }

    pub fn best_class(scores: &[i8; N, C], class: &mut [u8; N], score: &mut [i8; N]) where C <= 256 {
        class[n] = argmax(|c| scores[n, c]);
        score[n] = max(|c| scores[n, c]);
    }
}

ndkernel! { <1, RowMajor>
    pub fn dot_i8(a: &[i8; N], b: &[i8; N]) -> i32 where N <= 131_071 {
        sum(a * b)
    }

    pub fn dot_f32(a: &[f32; N], b: &[f32; N]) -> f32 {
        sum(|n| a[n] * b[n])
    }

    pub fn matmul(a: &[f32; M, K], b: &[f32; K, N], out: &mut [f32; M, N]) {
        out[i, j] = sum(|k| a[i, k] * b[k, j]);
    }

    pub fn dense_i8(weights: &[i8; M, K], input: &[i8; K], out: &mut [i8; M]) where K <= 65_536 {
        out[i] = sat(sum(|k| weights[i, k] * input[k]) >> 7);
    }

    pub fn fir(signal: &[i16; N], taps: &[i16; T], out: &mut [i16; N - T + 1]) where T <= 1024 {
        out[n] = sat(sum(|k| taps[k] * signal[n + k]) >> 15);
    }
}

ndkernel! { <2, RowMajor>
    pub fn lookup(src: &[u8; H, W], table: &[u8; 256], out: &mut [u8; H, W]) {
        out[y, x] = table[src[y, x]];
    }

    pub fn histogram(src: &[u8; H, W], bins: &mut [u32; 256]) {
        bins[..] = 0;
        for y, x { wrap(bins[src[y, x]] += 1); }
    }

    pub fn integral(src: &[u8; H, W], out: &mut [u32; H, W]) {
        for y {
            let mut run: u32 = 0;
            for x {
                wrap(run += src[y, x]);
                out[y, x] = wrap(run + pad(out[y - 1, x], 0));
            }
        }
    }
}

ndkernel! { <3, RowMajor>
    pub fn standardize(src: &[u8; H, W, 3], centre: &[f32; 3], scale: &[f32; 3], out: &mut [f32; H, W, 3]) {
        out[..] = (src - centre) * scale;
    }

    pub fn to_planar(src: &[u8; H, W, 3], out: &mut [u8; 3, H, W]) {
        out[c, y, x] = src[y, x, c];
    }

    pub fn color_matrix(src: &[u8; H, W, 3], m: &[i16; 3, 3], out: &mut [u8; H, W, 3]) {
        out[y, x, c] = sat((sum(|k| m[c, k] * src[y, x, k]) + 128) >> 8);
    }
}

ndkernel! {
    pub fn yuv422_to_rgb(src: &[u8; H, W, 2], out: &mut [u8; H, W, 3]) {
        for y, x {
            let luma = src[y, x, 0];
            let cb = src[y, x / 2 * 2, 1] - 128;
            let cr = src[y, edge(x / 2 * 2 + 1), 1] - 128;
            out[y, x, 0] = sat(luma + ((179 * cr) >> 7));
            out[y, x, 1] = sat(luma - ((44 * cb + 91 * cr) >> 7));
            out[y, x, 2] = sat(luma + ((227 * cb) >> 7));
        }
    }
}

ndkernel! {
    /// Bilinear, red at the top left.
    pub fn debayer(raw: &[u8; H, W], out: &mut [u8; H, W, 3]) {
        let p[y, x] = raw[reflect(y), reflect(x)];
        let beside[y, x] = p[y, x - 1] + p[y, x + 1];
        for y, x {
            let here = raw[y, x];
            let row = beside[y, x] >> 1;
            let column = (p[y - 1, x] + p[y + 1, x]) >> 1;
            let cross = (beside[y, x] + p[y - 1, x] + p[y + 1, x]) >> 2;
            let corners = (beside[y - 1, x] + beside[y + 1, x]) >> 2;
            let (odd_y, odd_x) = (y % 2 == 1, x % 2 == 1);
            out[y, x, 0] = if odd_y { if odd_x { corners } else { column } } else if odd_x { row } else { here };
            out[y, x, 1] = if odd_y == odd_x { cross } else { here };
            out[y, x, 2] = if odd_y { if odd_x { here } else { row } } else if odd_x { column } else { corners };
        }
    }
}

ndkernel! {
    pub fn thermal(t: &[u16; H, W], out: &mut [u8; H, W] as Strided) {
        let (lo, hi) = (min(t), max(t));
        out[..] = sat(max(t - lo, 0) * 255 / max(hi - lo, 1));
    }

    pub fn equalize(src: &[u8; H, W], bins: &mut [u32; 256], out: &mut [u8; H, W]) {
        bins[..] = 0;
        for y, x { wrap(bins[src[y, x]] += 1); }
        for v in 1..256 { wrap(bins[v] += bins[v - 1]); }
        bins[v] = sat(bins[v] * 255 / max(H * W, 1));
        out[y, x] = sat(bins[src[y, x]]);
    }
}

ndkernel! {
    pub fn resize(src: &[u8; H, W], out: &mut [u8; OH, OW])
    where H <= 4096, W <= 4096, OH <= 4096, OW <= 4096 {
        let (step_y, step_x) = ((H << 16) / max(OH, 1), (W << 16) / max(OW, 1));
        let p[y, x] = src[edge(y), edge(x)];
        for y, x {
            let (y0, fy) = ((y * step_y) >> 16, ((y * step_y) >> 8) & 255);
            let (x0, fx) = ((x * step_x) >> 16, ((x * step_x) >> 8) & 255);
            let top = (256 - fx) * p[y0, x0] + fx * p[y0, x0 + 1];
            let bottom = (256 - fx) * p[y0 + 1, x0] + fx * p[y0 + 1, x0 + 1];
            out[y, x] = sat(((256 - fy) * top + fy * bottom + 32768) >> 16);
        }
    }

    pub fn remap(src: &[u8; H, W], map: &[i16; OH, OW, 2], out: &mut [u8; OH, OW]) {
        out[y, x] = pad(src[map[y, x, 0], map[y, x, 1]], 0);
    }
}

ndkernel! {
    pub fn moments(src: &[u8; H, W], level: u8) -> (u32, u64, u64, u64) where H <= 4096, W <= 4096 {
        let on[y, x] = (src[y, x] > level) as u8;
        (sum(|y, x| on[y, x]), sum(|y, x| x * on[y, x]), sum(|y, x| y * on[y, x]), sum(|y, x| x * y * on[y, x]))
    }

    pub fn disparity(left: &[u8; H, W], right: &[u8; H, W], out: &mut [u8; H - 3, W - 18]) {
        out[y, x] = argmin(|d in 0..16| {
            sum(|i in 0..4, j in 0..4| abs_diff(left[y + i, x + j], right[y + i, x + j + d]))
        });
    }
}

ndkernel! { <4, RowMajor>
    pub fn conv2d(
        src: &[i8; H, W, C], weights: &[i8; F, 3, 3, C], bias: &[i32; F], shift: u8,
        out: &mut [i8; H - 2, W - 2, F],
    ) where C <= 1024, shift <= 31 {
        out[y, x, f] = sat((bias[f] + sum(|i, j, c| src[y + i, x + j, c] * weights[f, i, j, c])) >> shift);
    }
}

ndkernel! {
    pub fn softmax(logits: &[f32; N, C], out: &mut [f32; N, C]) {
        for n {
            let top = max(|c| logits[n, c]);
            out[n, c] = exp(logits[n, c] - top);
            let norm = sum(|c| out[n, c]);
            out[n, c] /= norm;
        }
    }

    /// Returns how many passed, which may be more than `keep` holds.
    pub fn detections(score: &[i8; N], level: i8, keep: &mut [u16; K]) -> u32 where N <= 65_536 {
        let mut found: u32 = 0;
        for n {
            if score[n] > level {
                if inside(keep[found]) { keep[found] = n; }
                wrap(found += 1);
            }
        }
        found
    }
}

ndkernel! {
    pub fn biquad(signal: &[f32; N], c: &[f32; 5], state: &mut [f32; 2], out: &mut [f32; N]) {
        for n {
            let y = c[0] * signal[n] + state[0];
            state[0] = c[1] * signal[n] - c[3] * y + state[1];
            state[1] = c[2] * signal[n] - c[4] * y;
            out[n] = y;
        }
    }

    pub fn events(list: &[u16; N, 3], gain: u8, img: &mut [u8; H, W]) {
        for n {
            let (y, x) = (list[n, 0], list[n, 1]);
            if inside(img[y, x]) {
                sat(img[y, x] += if list[n, 2] != 0 { gain } else { -gain });
            }
        }
    }
}
