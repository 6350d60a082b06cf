//! What the array model teaches: the cost of an axis, of a layout, and of a copy.

use super::{PIXELS, SHAPE, noise};
use criterion::{Criterion, Throughput};
use ndkernel::{View, ViewMut, ndkernel, view};
use std::hint::black_box;

ndkernel! { <2, RowMajor>
    fn along_axis_0(src: &[f32; H, W], out: &mut [f32; W]) {
        out[..] = sum(src, axis = 0);
    }

    fn along_axis_1(src: &[f32; H, W], out: &mut [f32; H]) {
        out[..] = sum(src, axis = 1);
    }

    /// Axis 0 as the innermost loop, which the compiler would never choose.
    #[allow(strided_walk)]
    fn down_each_column(src: &[f32; H, W], out: &mut [f32; W]) {
        for x {
            let mut total: f32 = 0.0;
            for y { total += src[y, x]; }
            out[x] = total;
        }
    }

    fn row_major(a: &[u8; ..], b: &[u8; ..], out: &mut [u8; ..]) {
        out[..] = abs_diff(a, b);
    }
}

ndkernel! { <2, Pitched>
    fn pitched(a: &[u8; ..], b: &[u8; ..], out: &mut [u8; ..]) {
        out[..] = abs_diff(a, b);
    }

    fn copy(src: &[u8; ..], out: &mut [u8; ..]) {
        out[..] = src;
    }
}

ndkernel! { <2, Strided>
    fn strided(a: &[u8; ..], b: &[u8; ..], out: &mut [u8; ..]) {
        out[..] = abs_diff(a, b);
    }
}

pub fn axes(criterion: &mut Criterion) {
    let (data, mut sums) = (noise(4, |bits| (bits % 3) as f32), vec![0.0; SHAPE[1]]);
    let src = View::new(&data, black_box(SHAPE)).unwrap();
    let mut group = criterion.benchmark_group("sum_along");
    group.throughput(Throughput::Elements(PIXELS as u64));
    group
        .bench_function("axis_1", |b| b.iter(|| along_axis_1(src, &mut sums[..SHAPE[0]]).unwrap()));
    group.bench_function("axis_0", |b| b.iter(|| along_axis_0(src, &mut sums).unwrap()));
    group.bench_function("axis_0_innermost", |b| {
        b.iter(|| down_each_column(src, &mut sums).unwrap())
    });
}

/// Packed frames under each layout, and then a mirrored one, which only `Strided` admits.
pub fn layouts(criterion: &mut Criterion) {
    let [a, b, mut out] = [1, 2, 3].map(|seed| noise(seed, |bits| bits as u8));
    let [a, b] = [&a, &b].map(|data| View::new(data, black_box(SHAPE)).unwrap());
    let mut out = ViewMut::new(&mut out, black_box(SHAPE)).unwrap();
    let mut group = criterion.benchmark_group("layout");
    group.throughput(Throughput::Elements(PIXELS as u64));
    group.bench_function("RowMajor", |it| it.iter(|| row_major(a, b, &mut out).unwrap()));
    group.bench_function("Pitched", |it| it.iter(|| pitched(a, b, &mut out).unwrap()));
    group.bench_function("Strided", |it| it.iter(|| strided(a, b, &mut out).unwrap()));
    let mirror = a.flip(1).unwrap();
    group.bench_function("Strided_mirror", |it| it.iter(|| strided(mirror, b, &mut out).unwrap()));
}

/// A frame upside down and without its border.
pub fn view_or_copy(criterion: &mut Criterion) {
    let (data, shape) = (noise(1, |bits| bits as u8), SHAPE.map(|size| size - 2));
    let (frame, mut out) = (View::new(&data, SHAPE).unwrap(), vec![0; shape[0] * shape[1]]);
    let mut out = ViewMut::new(&mut out, shape).unwrap();
    let crop = || {
        let frame = black_box(frame);
        view!(frame[-2:0:-1, 1:-1]).unwrap()
    };
    let mut group = criterion.benchmark_group("flipped_crop");
    group.bench_function("view", |b| b.iter(crop));
    group.bench_function("copy", |b| b.iter(|| copy(crop(), &mut out).unwrap()));
}
