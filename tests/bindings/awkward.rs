//! Kernels with each kind of parameter and result, among items that no firmware could build.
#![deny(warnings)]

use ndkernel::{ndkernel, view};
use std::collections::HashMap;

mod elsewhere;

mod sensor {
    pub const CHANNELS: usize = 2;
}

const OFFSET: u8 = STEP + 1;
const STEP: u8 = 2;
static DIGITS: [u8; 4] = *include_bytes!("digits.txt");

fn doubled(value: u8) -> u8 {
    value.wrapping_mul(2)
}

ndkernel! {
    mod tables {
        extern static DIGITS: [u8; 4];

        pub fn digit(value: u8) -> u8 { DIGITS[value & 3] }
    }
}

ndkernel! {
    use {crate::tables, ndkernel::vision};

    extern const OFFSET: u8;
    extern fn doubled(value: u8) -> u8;

    /// Docs may end a comment */ or start one /* or ask ??/
    /// or end in a backslash \
    pub fn lambda(int: &[u8; N], default: u8, result: &mut [u8; N]) -> u32 {
        result[..] = wrap(doubled(tables::digit(int)) + OFFSET + default);
        count(int > 0)
    }

    pub fn copy(src: &[u8; H, W] as Strided, out: &mut [u8; H, W] as Strided) { out[..] = src; }

    pub fn gray(src: &[u16; H, W], out: &mut [u8; H, W]) { out[..] = vision::rgb565_to_gray(src); }

    pub fn echo(
        flags: &[bool; {sensor::CHANNELS}], flag: bool, small: i8, word: u32, long: i64, größe: u64,
    ) -> (bool, (i8, u32), i64, u64) {
        (flag && all(flags), (small, word), long, größe)
    }

    /// Its functions, and its 64-bit division, are routines that the library must bring along.
    pub fn waves(phases: &mut [f32; N], gain: f32, bias: f64, divisor: u64) -> (f64, u64)
    where divisor >= 1 {
        phases[..] = gain * sin(phases) + exp(phases % 1.0) - 1;
        (sqrt(bias) + ln(bias), u64::MAX / divisor)
    }

    #[cfg(target_arch = "arm")]
    pub fn is_arm(_any: &[u8; N]) -> bool { true }

    #[cfg(not(target_arch = "arm"))]
    pub fn is_arm(_any: &[u8; N]) -> bool { false }

    fn private(a: &[u8; N]) -> u8 { max(a) }
}

fn main() {
    println!("{:?} {:?}", HashMap::<u8, u8>::new(), private(view!(DIGITS[1:]).unwrap()));
}
