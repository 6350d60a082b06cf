//! Each job as a call of its kernel, with the making of its views.

#[allow(dead_code, reason = "there are more kernels than are timed")]
#[path = "../../tests/kernels/acceptance.rs"]
mod kernels;

use super::frames::{Frames, LEVEL, OFFSET, SCALE};
use ndkernel::{Element, View, ViewMut};
use std::hint::black_box;

fn frame<T: Element>(data: &[T], shape: [usize; 2]) -> View<'_, T, 2> {
    View::new(data, shape).unwrap()
}

fn out<T: Element>(data: &mut [T], [h, w]: [usize; 2]) -> ViewMut<'_, T, 2> {
    ViewMut::new(&mut data[..h * w], [h, w]).unwrap()
}

pub fn frame_diff(f: &mut Frames) {
    let (a, b) = (frame(f.gray, f.shape), frame(f.other, f.shape));
    kernels::frame_diff(a, b, out(f.bytes, f.shape)).unwrap();
}

pub fn threshold(f: &mut Frames) {
    kernels::threshold(frame(f.gray, f.shape), black_box(LEVEL), out(f.bytes, f.shape)).unwrap();
}

pub fn normalize(f: &mut Frames) {
    let (scale, offset) = black_box((SCALE, OFFSET));
    kernels::normalize(frame(f.gray, f.shape), scale, offset, out(f.floats, f.shape)).unwrap();
}

pub fn rgb565_to_gray(f: &mut Frames) {
    kernels::rgb565_to_gray(frame(f.rgb565, f.shape), out(f.bytes, f.shape)).unwrap();
}

pub fn model_input(f: &mut Frames) {
    let input =
        ViewMut::new(bytemuck::cast_slice_mut::<_, i8>(f.bytes), [f.shape[0], f.shape[1], 3]);
    kernels::model_input(frame(f.rgb565, f.shape), input.unwrap()).unwrap();
}

pub fn motion(f: &mut Frames) {
    let (background, mask) = (out(f.background, f.shape), out(f.bytes, f.shape));
    f.counts[0] =
        kernels::motion(frame(f.gray, f.shape), black_box(LEVEL), background, mask).unwrap();
}

pub fn total(f: &mut Frames) {
    f.counts[0] = kernels::total(frame(f.gray, f.shape)).unwrap();
}

pub fn row_sums(f: &mut Frames) {
    kernels::row_sums(frame(f.reals, f.shape), &mut f.floats[..f.shape[0]]).unwrap();
}

pub fn column_sums(f: &mut Frames) {
    kernels::column_sums(frame(f.reals, f.shape), &mut f.floats[..f.shape[1]]).unwrap();
}

pub fn transpose(f: &mut Frames) {
    kernels::transpose(frame(f.gray, f.shape), out(f.bytes, [f.shape[1], f.shape[0]])).unwrap();
}

pub fn gaussian3(f: &mut Frames) {
    kernels::gaussian3(frame(f.gray, f.shape), out(f.bytes, f.shape)).unwrap();
}

pub fn sobel(f: &mut Frames) {
    kernels::sobel(frame(f.gray, f.shape), out(f.bytes, f.shape.map(|size| size - 2))).unwrap();
}

pub fn erode3(f: &mut Frames) {
    kernels::erode3(frame(f.gray, f.shape), out(f.bytes, f.shape)).unwrap();
}

pub fn pool2(f: &mut Frames) {
    kernels::pool2(frame(f.gray, f.shape), out(f.bytes, f.shape.map(|size| size / 2))).unwrap();
}

pub fn histogram(f: &mut Frames) {
    kernels::histogram(frame(f.gray, f.shape), &mut *f.counts).unwrap();
}

pub fn dot_f32(f: &mut Frames) {
    f.floats[0] = kernels::dot_f32(f.reals, f.weights).unwrap();
}
