//! What a careful Rust programmer would write: iterators over slices, which LLVM can vectorise.

pub fn to_gray(src: &[u16], out: &mut [u8]) {
    for (out, &p) in out.iter_mut().zip(src) {
        let red = ((p >> 8) & 0xf8) | (p >> 13);
        let green = ((p >> 3) & 0xfc) | ((p >> 9) & 3);
        let blue = ((p << 3) & 0xf8) | ((p >> 2) & 7);
        *out = ((38 * red + 75 * green + 15 * blue) >> 7) as u8;
    }
}

/// Rows are `width` long, which is at least 2.
pub fn blur(src: &[u8], width: usize, out: &mut [u8]) {
    let last = src.len() / width - 1;
    for (y, out) in out.chunks_exact_mut(width).enumerate() {
        let [above, row, below] =
            [y.saturating_sub(1), y, last.min(y + 1)].map(|y| &src[y * width..][..width]);
        let column = |x: usize| u16::from(above[x]) + 2 * u16::from(row[x]) + u16::from(below[x]);
        let pixel =
            |left, x, right| ((column(left) + 2 * column(x) + column(right) + 8) >> 4) as u8;
        out[0] = pixel(0, 0, 1);
        for (x, out) in out.iter_mut().enumerate().take(width - 1).skip(1) {
            *out = pixel(x - 1, x, x + 1);
        }
        out[width - 1] = pixel(width - 2, width - 1, width - 1);
    }
}

pub fn motion(frame: &[u8], level: u8, background: &mut [u8], mask: &mut [u8]) -> u32 {
    let mut changed = 0;
    for ((&pixel, background), mask) in frame.iter().zip(background).zip(mask) {
        let moved = pixel.abs_diff(*background) > level;
        *mask = if moved { 255 } else { 0 };
        *background = ((7 * u16::from(*background) + u16::from(pixel) + 4) >> 3) as u8;
        changed += u32::from(moved);
    }
    changed
}
