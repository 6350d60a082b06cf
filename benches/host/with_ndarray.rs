//! Each job in ndarray's own idioms: `Zip`, slices and axis reductions, into existing arrays.

use super::frames::{Frames, LEVEL, OFFSET, SCALE};
use super::plain::{bell, gray, rgb};
use ndarray::{Array2, ArrayView1, ArrayView2, ArrayViewMut1, ArrayViewMut2, Axis, Zip, s};
use std::hint::black_box;

fn frame<T>(data: &[T], shape: [usize; 2]) -> ArrayView2<'_, T> {
    ArrayView2::from_shape(shape, data).unwrap()
}

fn out<T>(data: &mut [T], shape: [usize; 2]) -> ArrayViewMut2<'_, T> {
    ArrayViewMut2::from_shape(shape, data).unwrap()
}

/// `src` with its border repeated once.
fn padded(src: ArrayView2<u8>) -> Array2<u8> {
    let (h, w) = src.dim();
    let mut padded = Array2::zeros((h + 2, w + 2));
    padded.slice_mut(s![1..=h, 1..=w]).assign(&src);
    padded.slice_mut(s![0, 1..=w]).assign(&src.row(0));
    padded.slice_mut(s![-1, 1..=w]).assign(&src.row(h - 1));
    for (to, from) in [(0, 1), (w + 1, w)] {
        let (mut to, from) = padded.multi_slice_mut((s![.., to], s![.., from]));
        to.assign(&from);
    }
    padded
}

/// `f` of every three neighbours along `axis`. Shifted slices are far faster than `windows`.
fn triples<A: Copy, B>(src: ArrayView2<A>, axis: usize, f: impl Fn([A; 3]) -> B) -> Array2<B> {
    let length = src.len_of(Axis(axis)) - 2;
    let [a, b, c] = [0, 1, 2].map(|by| src.slice_axis(Axis(axis), (by..by + length).into()));
    Zip::from(a).and(b).and(c).map_collect(|&a, &b, &c| f([a, b, c]))
}

fn triples_down<A: Copy>(src: Array2<A>, out: ArrayViewMut2<u8>, f: impl Fn([A; 3]) -> u8) {
    let [a, b, c] =
        [s![..-2, ..], s![1..=out.nrows(), ..], s![2.., ..]].map(|rows| src.slice(rows));
    Zip::from(out).and(a).and(b).and(c).for_each(|out, &a, &b, &c| *out = f([a, b, c]));
}

pub fn frame_diff(f: &mut Frames) {
    Zip::from(out(f.bytes, f.shape))
        .and(frame(f.gray, f.shape))
        .and(frame(f.other, f.shape))
        .for_each(|out, &a, &b| *out = a.abs_diff(b));
}

pub fn threshold(f: &mut Frames) {
    let level = black_box(LEVEL);
    out(f.bytes, f.shape).zip_mut_with(&frame(f.gray, f.shape), move |out, &v| {
        *out = if v > level { 255 } else { 0 }
    });
}

pub fn normalize(f: &mut Frames) {
    let (scale, offset) = black_box((SCALE, OFFSET));
    out(f.floats, f.shape)
        .zip_mut_with(&frame(f.gray, f.shape), move |out, &v| *out = f32::from(v) * scale + offset);
}

pub fn rgb565_to_gray(f: &mut Frames) {
    out(f.bytes, f.shape).zip_mut_with(&frame(f.rgb565, f.shape), |out, &p| *out = gray(p));
}

pub fn model_input(f: &mut Frames) {
    out(f.bytes.as_chunks_mut().0, f.shape)
        .zip_mut_with(&frame(f.rgb565, f.shape), |out, &p| *out = rgb(p).map(|v| (v ^ 128) as u8));
}

pub fn motion(f: &mut Frames) {
    let level = black_box(LEVEL);
    f.counts[0] = Zip::from(frame(f.gray, f.shape))
        .and(out(f.background, f.shape))
        .and(out(f.bytes, f.shape))
        .fold(0, move |changed, &pixel, background, mask| {
            let moved = pixel.abs_diff(*background) > level;
            *mask = if moved { 255 } else { 0 };
            *background = ((7 * u16::from(*background) + u16::from(pixel) + 4) >> 3) as u8;
            changed + u32::from(moved)
        });
}

pub fn total(f: &mut Frames) {
    f.counts[0] = frame(f.gray, f.shape).fold(0, |sum, &v| sum + u32::from(v));
}

pub fn row_sums(f: &mut Frames) {
    let sums = frame(f.reals, f.shape).sum_axis(Axis(1));
    ArrayViewMut1::from(&mut f.floats[..f.shape[0]]).assign(&sums);
}

pub fn column_sums(f: &mut Frames) {
    let sums = frame(f.reals, f.shape).sum_axis(Axis(0));
    ArrayViewMut1::from(&mut f.floats[..f.shape[1]]).assign(&sums);
}

pub fn transpose(f: &mut Frames) {
    out(f.bytes, [f.shape[1], f.shape[0]]).assign(&frame(f.gray, f.shape).t());
}

pub fn gaussian3(f: &mut Frames) {
    let across = triples(padded(frame(f.gray, f.shape)).view(), 1, bell);
    triples_down(across, out(f.bytes, f.shape), |[a, b, c]| ((a + 2 * b + c + 8) >> 4) as u8);
}

pub fn sobel(f: &mut Frames) {
    let [down, across] =
        [0, 1].map(|axis| triples(frame(f.gray, f.shape), axis, |three| bell(three) as i16));
    Zip::from(out(f.bytes, f.shape.map(|size| size - 2)))
        .and(down.slice(s![.., 2..]))
        .and(down.slice(s![.., ..-2]))
        .and(across.slice(s![2.., ..]))
        .and(across.slice(s![..-2, ..]))
        .for_each(|out, right, left, below, above| {
            *out = ((right - left).abs() + (below - above).abs()).min(255) as u8
        });
}

pub fn erode3(f: &mut Frames) {
    let least = |[a, b, c]: [u8; 3]| a.min(b).min(c);
    let across = triples(padded(frame(f.gray, f.shape)).view(), 1, least);
    triples_down(across, out(f.bytes, f.shape), least);
}

pub fn pool2(f: &mut Frames) {
    let pairs = frame(f.gray.as_chunks::<2>().0, [f.shape[0], f.shape[1] / 2]);
    Zip::from(out(f.bytes, f.shape.map(|size| size / 2)))
        .and(pairs.slice(s![..;2, ..]))
        .and(pairs.slice(s![1..;2, ..]))
        .for_each(|out, &[a, b], &[c, d]| {
            *out = ((u16::from(a) + u16::from(b) + u16::from(c) + u16::from(d) + 2) >> 2) as u8
        });
}

pub fn histogram(f: &mut Frames) {
    f.counts.fill(0);
    frame(f.gray, f.shape).for_each(|&v| f.counts[usize::from(v)] += 1);
}

pub fn dot_f32(f: &mut Frames) {
    f.floats[0] = ArrayView1::from(f.reals).dot(&ArrayView1::from(f.weights));
}
