//! Calls every acceptance kernel, and compares its results with NumPy's. Then come the
//! pitfalls of vector code.
//!
//! The optimiser sees no shape, pointer or parameter, so all of each kernel is in the link.
#![no_std]
#![no_main]
// Without it, a kernel that has no golden would be left out of the link unnoticed.
#![deny(dead_code)]

#[path = "../../../kernels/acceptance.rs"]
mod kernels;
#[path = "../../../pitfalls/lanes.rs"]
mod pitfalls;

use core::ffi::CStr;
use core::hint::black_box;
use firmware_tests::{exit, print};
use ndkernel::{Error, View, ViewMut};

/// Starts `values` one element past a multiple of 8 bytes, where a wider load is misaligned.
#[repr(C, align(8))]
struct Skewed<T, const N: usize> {
    before: T,
    values: [T; N],
}

impl<T: Default, const N: usize> Skewed<T, N> {
    fn new(values: [T; N]) -> Self {
        Self { before: T::default(), values }
    }
}

trait Close: Copy + PartialEq {
    fn is_close(self, expected: Self) -> bool {
        self == expected
    }
}

macro_rules! exact {
    ($($ty:ty)*) => { $(impl Close for $ty {})* };
}
exact!(u8 i8 u16 i16 u32 i32 u64);

impl Close for f32 {
    fn is_close(self, expected: Self) -> bool {
        (self - expected).abs() <= 1e-4 * expected.abs() + 1e-5
            || self.is_nan() && expected.is_nan()
    }
}

// Unrolled over literal arrays, this makes predicates that LLVM cannot select for Helium.
#[inline(never)]
fn same<T: Close>(found: &[T], expected: &[T]) -> bool {
    let (found, expected) = black_box((found, expected));
    found.len() == expected.len() && found.iter().zip(expected).all(|(a, b)| a.is_close(*b))
}

type Check = fn() -> Result<bool, Error>;

#[allow(clippy::approx_constant, clippy::excessive_precision, clippy::let_unit_value)]
static CHECKS: &[(&CStr, Check)] = include!(concat!(env!("OUT_DIR"), "/checks.rs"));

#[cfg_attr(target_arch = "aarch64", unsafe(no_mangle))]
#[cfg_attr(not(target_arch = "aarch64"), firmware_tests::entry)]
fn main() -> ! {
    let mut status = 0;
    for (name, check) in CHECKS.iter().chain(&pitfalls::ROWS) {
        if !matches!(check(), Ok(true)) {
            print(c"wrong: ");
            print(name);
            print(c"\n");
            status = 1;
        }
    }
    if cfg!(feature = "can-panic") {
        print(CHECKS[black_box(0)].0);
    }
    exit(status)
}
