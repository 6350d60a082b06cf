//! Reads calls from `calls.bin`, makes them, and writes what each left behind to `answers.bin`.
//!
//! Each operand has a region to itself, with memory that faults on both sides. The format is in
//! `src/run/wire.rs` of the package above.
#![cfg_attr(target_os = "none", no_std)]

#[cfg_attr(target_os = "none", path = "cortex_m.rs")]
#[cfg_attr(not(target_os = "none"), path = "host.rs")]
mod platform;

pub use ndkernel::{Pitched, RowMajor, Strided, ndkernel};

use core::sync::atomic::{AtomicU32, Ordering::Relaxed};
use ndkernel::{Element, Error, Layout, View, ViewMut};
use platform::{Read, Write};

const REGION: usize = 32 * 1024;
const REGIONS: usize = 6;

pub fn scramble(x: u8) -> u8 {
    x.wrapping_mul(37).wrapping_add(11)
}

pub fn halve(x: f32) -> f32 {
    x * 0.5
}

/// Starts again for each call of a kernel, so that a fault can be repeated.
static STATE: AtomicU32 = AtomicU32::new(0);

/// Small or large by turns, so that a test of one result says nothing of the next.
pub fn fickle(_: u8) -> u8 {
    let state = STATE.load(Relaxed).wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
    STATE.store(state, Relaxed);
    if state >> 31 == 0 { (state >> 24) as u8 % 3 } else { (state >> 24) as u8 }
}

pub use fickle as random;

/// A kernel's number in the batch, the function that calls it, and its plan.
pub struct Entry(pub u32, pub fn(&mut Call), pub &'static str);

#[derive(Clone, Copy, Default)]
struct Operand {
    image: *mut u8,
    length: usize,
    first: usize,
    item: usize,
    shape: [usize; 4],
    strides: [isize; 4],
}

#[derive(Default)]
pub struct Call {
    operands: [Operand; REGIONS],
    scalars: [u64; 16],
    results: [u64; 16],
    refused: bool,
}

/// What a kernel returns.
pub trait Results {
    fn record(self, words: &mut [u64]);
}

macro_rules! scalar_results {
    ($($ty:ty)*) => {$(
        impl Results for $ty {
            fn record(self, words: &mut [u64]) {
                // SAFETY: a word is as large and as aligned as any scalar.
                unsafe { (&raw mut words[0]).cast::<Self>().write(self) }
            }
        }
    )*};
}
scalar_results!(() bool u8 i8 u16 i16 u32 i32 u64 i64 f32 f64);

impl Call {
    /// # Safety
    ///
    /// The operand must hold `T`s, and no writable view of it may exist.
    #[inline(never)]
    pub unsafe fn input<T: Element, const N: usize, L: Layout>(
        &self,
        place: usize,
    ) -> View<'static, T, N, L> {
        let (first, shape, strides) = self.operands[place].parts();
        // SAFETY: the elements lie in the image, and the caller vouches for the rest.
        unsafe { View::from_raw_parts(first.cast(), shape, strides) }
            .unwrap()
            .try_into_layout()
            .unwrap()
    }

    /// # Safety
    ///
    /// The operand must hold `T`s, and no other view of it may exist.
    #[inline(never)]
    pub unsafe fn output<T: Element, const N: usize, L: Layout>(
        &self,
        place: usize,
    ) -> ViewMut<'static, T, N, L> {
        let (first, shape, strides) = self.operands[place].parts();
        // SAFETY: the elements lie in the image, and the caller vouches for the rest.
        unsafe { ViewMut::from_raw_parts(first.cast(), shape, strides) }
            .unwrap()
            .try_into_layout()
            .unwrap()
    }

    /// # Safety
    ///
    /// The scalar must be a `T`.
    pub unsafe fn scalar<T: Element>(&self, place: usize) -> T {
        // SAFETY: a word is as large and as aligned as any scalar, and the targets are little-endian.
        unsafe { (&raw const self.scalars[place]).cast::<T>().read() }
    }

    pub fn accepted<T>(&mut self, result: Result<T, Error>) -> Option<T> {
        self.refused = result.is_err();
        result.ok()
    }

    pub fn result(&mut self, place: usize, value: impl Results) {
        value.record(&mut self.results[place..]);
    }
}

impl Operand {
    fn parts<const N: usize>(&self) -> (*mut u8, [usize; N], [isize; N]) {
        let (shape, strides) =
            (*self.shape.first_chunk().unwrap(), *self.strides.first_chunk().unwrap());
        (self.image.wrapping_add(self.first), shape, strides)
    }

    fn image(&mut self) -> &mut [u8] {
        // SAFETY: the image lies in this operand's own region, and no kernel is running.
        unsafe { core::slice::from_raw_parts_mut(self.image, self.length) }
    }
}

fn words<const N: usize>(file: &mut impl Read) -> [u32; N] {
    let mut bytes = [[0; 4]; N];
    file.read_exact(bytes.as_flattened_mut()).unwrap();
    bytes.map(u32::from_le_bytes)
}

pub fn run(entries: &[Entry]) -> ! {
    let (mut calls, mut answers) = platform::files();
    let regions = platform::fenced_regions();
    for Entry(number, _, plan) in entries {
        answers
            .write_all([*number, plan.len() as u32].map(u32::to_le_bytes).as_flattened())
            .unwrap();
        answers.write_all(plan.as_bytes()).unwrap();
    }
    let [count] = words(&mut calls);
    for _ in 0..count {
        let [number, operands, scalars] = words(&mut calls).map(|word| word as usize);
        let mut call = Call::default();
        for (operand, region) in call.operands[..operands].iter_mut().zip(regions) {
            let fields: [usize; 12] = words(&mut calls).map(|word| word as usize);
            let [at_end, length, first, item, ..] = fields;
            let image = region.wrapping_add(at_end * (REGION - length));
            let shape = core::array::from_fn(|axis| fields[4 + axis]);
            let strides = core::array::from_fn(|axis| fields[8 + axis] as i32 as isize);
            *operand = Operand { image, length, first, item, shape, strides };
            calls.read_exact(operand.image()).unwrap();
        }
        for scalar in &mut call.scalars[..scalars] {
            let [low, high] = words(&mut calls).map(u64::from);
            *scalar = high << 32 | low;
        }
        let entry = entries.iter().find(|entry| entry.0 as usize == number).unwrap();
        let placed = call.operands;
        STATE.store(0, Relaxed);
        platform::watched(&placed[..operands], || entry.1(&mut call));
        answers.write_all(&[call.refused.into()]).unwrap();
        answers.write_all(call.results.map(u64::to_le_bytes).as_flattened()).unwrap();
        for operand in &mut call.operands[..operands] {
            answers.write_all(operand.image()).unwrap();
        }
    }
    platform::exit(0)
}
