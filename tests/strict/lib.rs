//! Generated code in the least welcoming of crates: one without `std` that forbids `unsafe`, renames
//! the dependency, turns on every lint that it can, and takes the prelude's names for its own.
#![no_std]
#![forbid(unsafe_code)]
#![deny(
    warnings,
    unused,
    unused_qualifications,
    unused_results,
    trivial_casts,
    trivial_numeric_casts
)]
#![deny(clippy::pedantic, clippy::nursery, clippy::undocumented_unsafe_blocks)]
#![deny(clippy::arithmetic_side_effects, clippy::as_conversions, clippy::indexing_slicing)]

#[macro_use]
#[path = "../scope/hostile.rs"]
mod hostile;

macro_rules! include_kernels {
    ($($module:ident $file:literal)*) => {$(
        pub mod $module {
            #[allow(unused_imports, clippy::wildcard_imports)]
            use crate::hostile::*;
            use renamed as ndkernel;
            include!($file);
        }
    )*};
}

include_kernels! {
    acceptance "../kernels/acceptance.rs"
    everyday "../kernels/everyday.rs"
    forms "../kernels/forms.rs"
    jobs "../kernels/jobs.rs"
}

#[no_implicit_prelude]
#[deny(missing_docs)]
/// Names that generated code might have reached for.
pub mod crowded {
    #[allow(unused_imports, clippy::wildcard_imports)]
    use crate::hostile::*;

    const fn run(value: ::core::primitive::u8) -> ::core::primitive::u8 {
        value
    }

    const GAIN: ::core::primitive::f32 = 2.0;
    static LEVELS: [::core::primitive::u8; 2] = [3, 4];

    ::renamed::ndkernel! {
        /// Has an item of each kind.
        pub mod shared {
            use ::renamed::vision;

            extern const GAIN: f32;
            extern static LEVELS: [u8; 2];
            extern fn run(value: u8) -> u8;

            /// A table.
            pub const HALVES: [f32; 2] = [-0.5, 0.5];

            /// A helper.
            pub fn level(pixel: u16) -> f32 { GAIN * LEVELS[run(vision::blue(pixel)) >> 7] }
        }

        /// Leaves its loop early.
        pub fn first_level(pixels: &[u16; N]) -> f32 {
            let mut found: [f32; 2] = shared::HALVES;
            for n {
                if pixels[n] != 0 { found[0] = shared::level(pixels[n]); break; }
            }
            sum(found)
        }
    }

    ::renamed::ndkernel! {
        extern fn run(value: u8) -> u8;

        /// Has names that are keywords, and ones that it never uses.
        #[explain]
        pub fn kernel(r#in: &[u8; H, W], _unused: &[f64; A, B], _: bool, r#loop: &mut [u8; H, W]) -> u64 {
            let mut total: u64 = 0;
            let mut _never_read: u8 = 0;
            for y, x {
                r#loop[y, x] = run(r#in[y, x]);
                _never_read = 1;
                wrap(total += r#in[y, x]);
            }
            total
        }
    }
}

#[test]
fn the_names_of_the_crate_do_not_capture_those_of_a_kernel() {
    let mut out = [[0u8; 2]; 1];
    assert_eq!(crowded::kernel(&[[1u8, 2]], &[[0.0f64; 1]; 1], true, &mut out), Ok(3));
    assert_eq!(out, [[1, 2]]);
    assert_eq!(crowded::first_level(&[0u16, 31, 1]), Ok(8.5));
}
