//! Each job in safe Rust, with iterators and row slices so that bounds checks fall away.

use super::frames::{Frames, LEVEL, OFFSET, SCALE};
use std::hint::black_box;
use std::iter::zip;

#[inline(never)]
fn map<A: Copy, B>(src: &[A], out: &mut [B], f: impl Fn(A) -> B) {
    zip(src, out).for_each(|(&a, out)| *out = f(a));
}

pub fn rgb(p: u16) -> [u16; 3] {
    [(p >> 8) & 0xf8 | p >> 13, (p >> 3) & 0xfc | (p >> 9) & 3, (p << 3) & 0xf8 | (p >> 2) & 7]
}

pub fn gray(pixel: u16) -> u8 {
    let [r, g, b] = rgb(pixel);
    ((38 * r + 75 * g + 15 * b) >> 7) as u8
}

pub fn bell([a, b, c]: [u8; 3]) -> u16 {
    u16::from(a) + 2 * u16::from(b) + u16::from(c)
}

/// Applies `f` to every 3x3 window, with the border repeated.
#[inline(never)]
fn windows(src: &[u8], out: &mut [u8], [h, w]: [usize; 2], f: impl Fn([[u8; 3]; 3]) -> u8) {
    for (y, out) in out[..h * w].chunks_exact_mut(w).enumerate() {
        let [a, b, c] = [y.saturating_sub(1), y, (y + 1).min(h - 1)].map(|y| &src[y * w..][..w]);
        for x in [0, w - 1] {
            out[x] = f([a, b, c].map(|r| [r[x.saturating_sub(1)], r[x], r[(x + 1).min(w - 1)]]));
        }
        let rows = zip(zip(a.windows(3), b.windows(3)), c.windows(3));
        for (((a, b), c), out) in zip(rows, &mut out[1..]) {
            *out = f([[a[0], a[1], a[2]], [b[0], b[1], b[2]], [c[0], c[1], c[2]]]);
        }
    }
}

pub fn frame_diff(f: &mut Frames) {
    zip(zip(f.gray, f.other), &mut *f.bytes).for_each(|((&a, &b), out)| *out = a.abs_diff(b));
}

pub fn threshold(f: &mut Frames) {
    let level = black_box(LEVEL);
    map(f.gray, f.bytes, move |v| if v > level { 255 } else { 0 });
}

pub fn normalize(f: &mut Frames) {
    let (scale, offset) = black_box((SCALE, OFFSET));
    map(f.gray, f.floats, move |v| f32::from(v) * scale + offset);
}

pub fn rgb565_to_gray(f: &mut Frames) {
    map(f.rgb565, f.bytes, gray);
}

pub fn model_input(f: &mut Frames) {
    map(f.rgb565, f.bytes.as_chunks_mut().0, |pixel| rgb(pixel).map(|v| (v ^ 128) as u8));
}

pub fn motion(f: &mut Frames) {
    let (level, mut changed) = (black_box(LEVEL), 0);
    for ((&pixel, background), mask) in zip(zip(f.gray, &mut *f.background), &mut *f.bytes) {
        let moved = pixel.abs_diff(*background) > level;
        *mask = if moved { 255 } else { 0 };
        *background = ((7 * u16::from(*background) + u16::from(pixel) + 4) >> 3) as u8;
        changed += u32::from(moved);
    }
    f.counts[0] = changed;
}

pub fn total(f: &mut Frames) {
    f.counts[0] = f.gray.iter().map(|&v| u32::from(v)).sum();
}

pub fn row_sums(f: &mut Frames) {
    let rows = f.reals.chunks_exact(f.shape[1]);
    zip(rows, &mut *f.floats).for_each(|(row, out)| *out = row.iter().sum());
}

pub fn column_sums(f: &mut Frames) {
    let sums = &mut f.floats[..f.shape[1]];
    sums.fill(0.0);
    for row in f.reals.chunks_exact(f.shape[1]) {
        zip(row, &mut *sums).for_each(|(v, sum)| *sum += v);
    }
}

pub fn transpose(f: &mut Frames) {
    let [h, w] = f.shape;
    for (x, out) in f.bytes[..h * w].chunks_exact_mut(h).enumerate() {
        zip(f.gray.chunks_exact(w), out).for_each(|(row, out)| *out = row[x]);
    }
}

pub fn gaussian3(f: &mut Frames) {
    windows(f.gray, f.bytes, f.shape, |[a, b, c]| {
        ((bell(a) + 2 * bell(b) + bell(c) + 8) >> 4) as u8
    });
}

pub fn sobel(f: &mut Frames) {
    let [h, w] = f.shape;
    for (y, out) in f.bytes.chunks_exact_mut(w - 2).take(h - 2).enumerate() {
        let row = |i: usize| f.gray[(y + i) * w..][..w].windows(3);
        for (((a, b), c), out) in zip(zip(zip(row(0), row(1)), row(2)), out) {
            let across = bell([a[2], b[2], c[2]]) as i16 - bell([a[0], b[0], c[0]]) as i16;
            let down = bell([c[0], c[1], c[2]]) as i16 - bell([a[0], a[1], a[2]]) as i16;
            *out = (across.abs() + down.abs()).min(255) as u8;
        }
    }
}

pub fn erode3(f: &mut Frames) {
    let least = |r: [u8; 3]| r[0].min(r[1]).min(r[2]);
    windows(f.gray, f.bytes, f.shape, |[a, b, c]| least([least(a), least(b), least(c)]));
}

pub fn pool2(f: &mut Frames) {
    let w = f.shape[1];
    for (rows, out) in zip(f.gray.chunks_exact(2 * w), f.bytes.chunks_exact_mut(w / 2)) {
        let pairs = zip(rows[..w].as_chunks::<2>().0, rows[w..].as_chunks::<2>().0);
        for ((&[a, b], &[c, d]), out) in zip(pairs, out) {
            *out = ((u16::from(a) + u16::from(b) + u16::from(c) + u16::from(d) + 2) >> 2) as u8;
        }
    }
}

pub fn histogram(f: &mut Frames) {
    f.counts.fill(0);
    f.gray.iter().for_each(|&v| f.counts[usize::from(v)] += 1);
}

pub fn dot_f32(f: &mut Frames) {
    f.floats[0] = zip(f.reals, f.weights).map(|(a, b)| a * b).sum();
}
