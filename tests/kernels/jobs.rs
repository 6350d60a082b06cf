// More camera, ML and signal jobs, written from the manual alone. jobs.py states each in NumPy.

use ndkernel::ndkernel;

ndkernel! {
    /// The level that best splits a histogram in two.
    pub fn otsu(bins: &[u32; 256]) -> u8 {
        let total = sum(bins);
        let moment = sum(|v| v * bins[v]);
        let (mut below, mut below_moment): (u64, u64) = (0, 0);
        let mut best: f64 = 0.0;
        let mut level: u8 = 0;
        for v {
            wrap(below += bins[v]);
            wrap(below_moment += v * bins[v]);
            if below > 0 && below < total {
                let gap = (moment * below - below_moment * total) as f64;
                let spread = gap * gap / (below * (total - below));
                if spread > best {
                    best = spread;
                    level = v;
                }
            }
        }
        level
    }

    /// Grey world, with gains in 8.8 fixed point.
    pub fn white_balance(src: &[u8; H, W, 3], gain: &mut [u16; 3], out: &mut [u8; H, W, 3]) {
        let all = sum(src);
        gain[..] = sat(256 * all / max(3 * sum(src, axis = (0, 1)), 1));
        out[..] = sat((src * gain + 128) >> 8);
    }

    fn middle(a: u8, b: u8, c: u8) -> u8 { max(min(a, b), min(max(a, b), c)) }

    pub fn median3(src: &[u8; H, W], out: &mut [u8; H, W]) {
        let p[y, x] = src[edge(y), edge(x)];
        let low[y, x] = min(|i in -1..=1| p[y + i, x]);
        let mid[y, x] = middle(p[y - 1, x], p[y, x], p[y + 1, x]);
        let high[y, x] = max(|i in -1..=1| p[y + i, x]);
        out[y, x] = middle(
            max(|j in -1..=1| low[y, x + j]),
            middle(mid[y, x - 1], mid[y, x], mid[y, x + 1]),
            min(|j in -1..=1| high[y, x + j]),
        );
    }

    /// Where `patch` fits best.
    pub fn match_template(src: &[u8; H, W], patch: &[u8; PH, PW]) -> (u32, u32) {
        argmin(|y in 0..=H - PH, x in 0..=W - PW| sum(|i, j| abs_diff(src[y + i, x + j], patch[i, j])))
    }

    fn sigmoid(x: f32) -> f32 { 1.0 / (1.0 + exp(-x)) }

    /// Each anchor of each cell becomes its centre, its size, its score and its class.
    pub fn decode_boxes(raw: &[f32; H, W, A, D], anchors: &[f32; A, 2], out: &mut [f32; H, W, A, 6])
    where D >= 6 {
        for y, x, a {
            let (cell, found) = (raw[y, x, a], out[y, x, a]);
            found[0] = (x + sigmoid(cell[0])) / W;
            found[1] = (y + sigmoid(cell[1])) / H;
            found[2:4] = anchors[a] * exp(cell[2:4]);
            found[4] = sigmoid(cell[4]) * sigmoid(max(cell[5:]));
            found[5] = argmax(cell[5:]);
        }
    }

    /// Keeps each box, in order, that no kept box overlaps by more than a quarter of their union.
    pub fn suppress(boxes: &[u8; N, 4], keep: &mut [bool; N]) -> u32 {
        let area[n] = boxes[n, 2] * boxes[n, 3];
        let shared[m, n, k] = max(
            min(boxes[m, k] + boxes[m, k + 2], boxes[n, k] + boxes[n, k + 2]) - max(boxes[m, k], boxes[n, k]),
            0,
        );
        let overlap[m, n] = shared[m, n, 0] * shared[m, n, 1];
        for n {
            keep[n] = !any(|m in 0..n| keep[m] && 5 * overlap[m, n] > area[m] + area[n]);
        }
        count(keep)
    }

    /// Gives the place in `ring` of the next sample.
    pub fn ring_fir(
        signal: &[i16; N], taps: &[i16; T], ring: &mut [i16; T], mut head: u32, out: &mut [i16; N],
    ) -> u32 where T >= 1 {
        for n {
            ring[head % T] = signal[n];
            out[n] = sat(sum(|k| taps[k] * ring[periodic(head - k)]) >> 15);
            head = (head + 1) % T;
        }
        head
    }

    pub fn unpack_bits(bits: &[u8; H, (W + 7) / 8], out: &mut [bool; H, W]) {
        out[y, x] = bits[y, x / 8] & (0x80 >> (x % 8)) != 0;
    }

    pub fn pack_bits(src: &[bool; H, W], out: &mut [u8; H, (W + 7) / 8]) {
        out[y, b] = sum(|k in 0..8| (pad(src[y, 8 * b + k], false) as u8) << (7 - k));
    }

    pub fn nearest(src: &[u8; H, W], out: &mut [u8; OH, OW]) {
        out[y, x] = src[y * H / OH, x * W / OW];
    }

    pub fn box_blur(src: &[u8; H, W], radius: u8, out: &mut [u8; H, W]) {
        let side = 2 * radius + 1;
        let total[y, x] = sum(|i in -radius..=radius, j in -radius..=radius| src[reflect(y + i), reflect(x + j)]);
        out[y, x] = sat(total[y, x] / (side * side));
    }

    /// Inverts each box, clipped to the image, and gives how many pixels that took.
    pub fn invert_boxes(boxes: &[u8; N, 4], img: &mut [u8; H, W]) -> u32 {
        let mut pixels: u32 = 0;
        for n {
            let (y, x) = (boxes[n, 0], boxes[n, 1]);
            let area = img[y:y + boxes[n, 2], x:x + boxes[n, 3]];
            area[..] = 255 - area;
            sat(pixels += count(area >= 0));
        }
        pixels
    }

    fn crc_byte(mut crc: u32) -> u32 {
        for _ in 0..8 {
            crc = if crc & 1 != 0 { (crc >> 1) ^ 0xedb8_8320 } else { crc >> 1 };
        }
        crc
    }

    pub fn crc32(bytes: &[u8; N]) -> u32 {
        let mut crc: u32 = u32::MAX;
        for n { crc = crc_byte(crc ^ bytes[n]); }
        wrap(!crc)
    }

    pub fn sort(values: &mut [i16; N]) {
        for i {
            let least = argmin(|k in i..N| values[k]);
            let (a, b) = (values[i], values[least]);
            values[i] = b;
            values[least] = a;
        }
    }
}
