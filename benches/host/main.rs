//! Kernels beside plain Rust and ndarray, on a 480x640 frame: `cargo bench --bench host`.

mod frames;
mod lessons;
mod ours;
mod plain;
mod with_ndarray;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use frames::{CONTENDERS, Frames, JOBS};
use std::alloc::{GlobalAlloc, Layout, System};
use std::hint::black_box;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

const SHAPE: [usize; 2] = [480, 640];
const PIXELS: usize = SHAPE[0] * SHAPE[1];

struct Counting(AtomicUsize);

#[global_allocator]
static ALLOCATIONS: Counting = Counting(AtomicUsize::new(0));

// SAFETY: every call is passed on to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        self.0.fetch_add(1, Relaxed);
        // SAFETY: the caller's promises are the same.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller's promises are the same.
        unsafe { System.dealloc(block, layout) }
    }
}

/// A frame of noise that is the same on every run.
fn noise<T>(seed: u64, narrow: impl Fn(u64) -> T) -> Vec<T> {
    let next = |state: &u64| Some(state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1));
    std::iter::successors(Some(seed), next).take(PIXELS).map(|state| narrow(state >> 40)).collect()
}

#[derive(Clone, PartialEq)]
struct Results {
    bytes: Vec<u8>,
    background: Vec<u8>,
    floats: Vec<f32>,
    counts: [u32; 256],
}

struct Inputs {
    gray: [Vec<u8>; 2],
    rgb565: Vec<u16>,
    reals: [Vec<f32>; 2],
}

impl Inputs {
    fn with<'a>(&'a self, results: &'a mut Results) -> Frames<'a> {
        let Self { gray: [gray, other], rgb565, reals: [reals, weights] } = self;
        let Results { bytes, background, floats, counts } = results;
        // The shape is hidden so that each job is timed as it runs on any size.
        let shape = black_box(SHAPE);
        Frames { shape, gray, other, rgb565, reals, weights, bytes, background, floats, counts }
    }
}

/// Checks that the contenders agree and that the kernel does not allocate, and then times them.
fn jobs(criterion: &mut Criterion) {
    let inputs = Inputs {
        gray: [1, 2].map(|seed| noise(seed, |bits| bits as u8)),
        rgb565: noise(3, |bits| bits as u16),
        // Small whole numbers have the same sum in any order.
        reals: [4, 5].map(|seed| noise(seed, |bits| (bits % 3) as f32)),
    };
    let blank = Results {
        bytes: vec![0; 3 * PIXELS],
        background: noise(6, |bits| bits as u8),
        floats: vec![0.0; PIXELS],
        counts: [0; 256],
    };
    for (name, contenders) in JOBS {
        let (mut ours, allocations) = (blank.clone(), || ALLOCATIONS.0.load(Relaxed));
        let before = allocations();
        contenders[0](&mut inputs.with(&mut ours));
        assert_eq!(allocations(), before, "{name} allocates");
        assert!(ours != blank, "{name} does nothing");

        let mut group = criterion.benchmark_group(name);
        group.throughput(Throughput::Elements(PIXELS as u64));
        for (contender, job) in CONTENDERS.into_iter().zip(contenders) {
            let mut results = blank.clone();
            job(&mut inputs.with(&mut results));
            assert!(results == ours, "{name} differs between ndkernel and {contender}");
            let mut frames = inputs.with(&mut results);
            group.bench_function(contender, |bencher| bencher.iter(|| job(&mut frames)));
        }
    }
}

criterion_group! {
    name = benches;
    config = Criterion::default()
        .warm_up_time(Duration::from_millis(300))
        .measurement_time(Duration::from_secs(1));
    targets = jobs, lessons::axes, lessons::layouts, lessons::view_or_copy
}
criterion_main!(benches);
