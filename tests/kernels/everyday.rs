// Everyday jobs, each spelled as it first comes to mind. The spelling is the test: do not reword one
// to make it faster. everyday.py states each in NumPy.

use ndkernel::ndkernel;

ndkernel! {
    pub fn fade(frame: &[u8; H, W], held: &mut [u8; H, W]) {
        held[..] = max(frame, held - 3);
    }

    pub fn contrast(src: &[u8; H, W], gain: u8, offset: i8, out: &mut [u8; H, W]) {
        out[..] = sat((((src - 128) * gain) >> 4) + 128 + offset);
    }

    pub fn alpha_over(a: &[u8; H, W], b: &[u8; H, W], alpha: &[u8; H, W], out: &mut [u8; H, W]) {
        out[..] = sat((a * alpha + b * (255 - alpha) + 127) / 255);
    }

    pub fn track_median(frame: &[u8; H, W], model: &mut [u8; H, W]) {
        model[..] = sat(if frame > model { model + 1 } else if frame < model { model - 1 } else { model });
    }

    pub fn green_screen(rgb: &[u8; H, W, 3], margin: u8, mask: &mut [u8; H, W]) {
        mask[y, x] = if rgb[y, x, 1] > max(rgb[y, x, 0], rgb[y, x, 2]) + margin { 255 } else { 0 };
    }
}

ndkernel! {
    pub fn pack_bits(src: &[u8; H, 8 * B], level: u8, bits: &mut [u8; H, B]) {
        bits[y, x] = sum(|b in 0..8| if src[y, 8 * x + b] > level { 1 << b } else { 0 });
    }

    pub fn unpack_raw10(packed: &[u8; H, G, 5], out: &mut [u16; H, G, 4]) {
        out[y, g, k] = (packed[y, g, k] << 2) | ((packed[y, g, 4] >> (2 * k)) & 3);
    }

    pub fn to_rgb565(rgb: &[u8; H, W, 3], out: &mut [u16; H, W]) {
        out[y, x] = ((rgb[y, x, 0] >> 3) << 11) | ((rgb[y, x, 1] >> 2) << 5) | (rgb[y, x, 2] >> 3);
    }

    pub fn enlarge2(src: &[u8; H, W], out: &mut [u8; 2 * H, 2 * W]) {
        out[y, x] = src[y / 2, x / 2];
    }

    pub fn rotate90(src: &[u16; H, W], out: &mut [u16; W, H]) {
        out[x, y] = src[H - 1 - y, x];
    }
}

ndkernel! {
    const PATTERN: [u8; 4, 4] = [[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]];

    pub fn dither(src: &[u8; H, W], out: &mut [u8; H, W]) {
        out[y, x] = if src[y, x] > 16 * PATTERN[y % 4, x % 4] + 8 { 255 } else { 0 };
    }

    pub fn block_means(src: &[u8; H, W], out: &mut [u8; H / 8, W / 8]) {
        out[y, x] = sum(|i in 0..8, j in 0..8| src[8 * y + i, 8 * x + j]) / 64;
    }

    pub fn channel_sums(rgb: &[u8; H, W, 3], out: &mut [u64; 3]) {
        out[..] = sum(rgb, axis = (0, 1));
    }

    pub fn masked_sum(src: &[u8; H, W], mask: &[u8; H, W]) -> (u64, u32) {
        (sum(if mask != 0 { src } else { 0 }), count(mask != 0))
    }

    pub fn laser_line(src: &[u8; H, W], row: &mut [u32; W]) {
        row[x] = argmax(|y| src[y, x]);
    }

    pub fn top_class(scores: &[i8; H, W, C], best: &mut [u32; H, W]) {
        best[y, x] = argmax(|c| scores[y, x, c]);
    }
}

ndkernel! {
    const BELL: [u8; 5] = [1, 4, 6, 4, 1];

    pub fn gaussian5(src: &[u8; H, W], out: &mut [u8; H, W]) {
        out[y, x] = (sum(|i, j| BELL[i] * BELL[j] * src[reflect(y + i - 2), reflect(x + j - 2)]) + 128) >> 8;
    }

    pub fn filter2d(src: &[u8; H, W], taps: &[i8; K, K], out: &mut [u8; H - K + 1, W - K + 1]) {
        out[y, x] = sat(sum(|i, j| taps[i, j] * src[y + i, x + j]) >> 6);
    }

    pub fn local_peaks(src: &[u8; H, W], level: u8, out: &mut [u8; H, W]) {
        let around[y, x] = max(|i in -1..=1, j in -1..=1| pad(src[y + i, x + j], 0));
        out[y, x] = if src[y, x] == around[y, x] && src[y, x] > level { 255 } else { 0 };
    }

    pub fn focus(src: &[u8; H, W]) -> u64 {
        let lap[y, x] = 4 * src[y, x] - src[y - 1, x] - src[y + 1, x] - src[y, x - 1] - src[y, x + 1];
        sum(|y in 1..H - 1, x in 1..W - 1| lap[y, x] * lap[y, x])
    }
}

ndkernel! {
    pub fn mix(a: &[i16; N], b: &[i16; N], left: i16, right: i16, out: &mut [i16; N]) {
        out[..] = sat((a * left + b * right) >> 15);
    }

    pub fn power(z: &[f32; N, 2], out: &mut [f32; N]) {
        out[n] = z[n, 0] * z[n, 0] + z[n, 1] * z[n, 1];
    }

    pub fn decibels(p: &[f32; N], out: &mut [f32; N]) {
        out[..] = 10 * log10(p + 1e-6);
    }

    pub fn nearest(codes: &[i8; K, D], query: &[i8; D]) -> u32 {
        argmin(|k| sum(|d| (codes[k, d] - query[d]) * (codes[k, d] - query[d])))
    }
}
