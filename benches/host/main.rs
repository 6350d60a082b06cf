//! Kernels beside the same work in plain Rust, on a 480x640 frame: `cargo bench --bench host`.

#[allow(dead_code, reason = "the example has more kernels than are timed")]
#[path = "../../examples/motion/kernels.rs"]
mod kernels;
mod plain;

use std::fmt::Debug;
use std::hint::black_box;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use ndkernel::{View, ViewMut};

const SHAPE: [usize; 2] = [480, 640];
const PIXELS: usize = SHAPE[0] * SHAPE[1];

/// A frame of noise that is the same on every run.
fn noise<T>(seed: u64, narrow: impl Fn(u64) -> T) -> Vec<T> {
    let next = |state: &u64| Some(state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1));
    std::iter::successors(Some(seed), next).take(PIXELS).map(|state| narrow(state >> 40)).collect()
}

// The shape is hidden so that the kernels are timed as they run on any size.
fn frame<T: ndkernel::Element>(data: &[T]) -> View<'_, T, 2> {
    View::new(data, black_box(SHAPE)).unwrap()
}

fn frame_mut(data: &mut [u8]) -> ViewMut<'_, u8, 2> {
    ViewMut::new(data, black_box(SHAPE)).unwrap()
}

/// Checks that both make the same of `state`, and then times both.
fn compare<S: Clone + PartialEq + Debug>(
    criterion: &mut Criterion,
    name: &str,
    state: S,
    kernel: impl Fn(&mut S),
    plain: impl Fn(&mut S),
) {
    let (mut ours, mut theirs) = (state.clone(), state);
    kernel(&mut ours);
    plain(&mut theirs);
    assert!(ours == theirs, "{name} differs from its plain twin");

    let mut group = criterion.benchmark_group(name);
    group.throughput(Throughput::Elements(PIXELS as u64));
    group.bench_function("ndkernel", |bencher| bencher.iter(|| kernel(black_box(&mut ours))));
    group.bench_function("plain", |bencher| bencher.iter(|| plain(black_box(&mut theirs))));
    group.finish();
}

fn pipeline(criterion: &mut Criterion) {
    let (rgb565, gray) = (noise(1, |bits| bits as u16), noise(2, |bits| bits as u8));
    let blank = vec![0; PIXELS];
    compare(
        criterion,
        "to_gray",
        blank.clone(),
        |out| kernels::to_gray(frame(&rgb565), frame_mut(out)).unwrap(),
        |out| plain::to_gray(&rgb565, out),
    );
    compare(
        criterion,
        "blur",
        blank.clone(),
        |out| kernels::blur(frame(&gray), frame_mut(out)).unwrap(),
        |out| plain::blur(&gray, black_box(SHAPE[1]), out),
    );
    compare(
        criterion,
        "motion",
        (noise(3, |bits| bits as u8), blank, 0),
        |(background, mask, changed)| {
            let (background, mask) = (frame_mut(background), frame_mut(mask));
            *changed = kernels::motion(frame(&gray), black_box(24), background, mask).unwrap();
        },
        |(background, mask, changed)| {
            *changed = plain::motion(&gray, black_box(24), background, mask);
        },
    );
}

criterion_group!(benches, pipeline);
criterion_main!(benches);
