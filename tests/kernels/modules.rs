//! Functions of arrays, modules across macros, and the constants and statics of Rust's own.

use ndkernel::{View, ndkernel};

mod board {
    pub const BLACK: u8 = 10;
    pub static CURVE: [[u8; 2]; 2] = [[1, 2], [3, 4]];

    pub fn twice(x: u8) -> u16 {
        2 * u16::from(x)
    }

    ndkernel::ndkernel! {
        /// What only this module can name still resolves for its users.
        pub mod sensor {
            extern const BLACK: u8;
            extern static CURVE: [u8; 2, 2];
            extern fn twice(x: u8) -> u16;

            const STEP: u8 = 1;
            pub const WEIGHTS: [i8; 2, 2] = [[1, -1], [0, 2]];
            pub const GAIN: f32 = 1.0 / 4.0;

            fn level(x: u8) -> u8 { sat(x - BLACK) }

            pub fn corrected(x: u8) -> u32 { twice(level(x)) + CURVE[1, x & 1] + STEP }
            pub fn halves(word: u16) -> (u8, u8) { (word >> 8, wrap(word)) }
        }
    }
}

mod library {
    ndkernel::ndkernel! {
        pub mod rows {
            use crate::modules::board::sensor;

            const STEP: u8 = 2;

            fn level(x: u8) -> u8 { x / STEP }

            pub fn developed(raw: &[u8; N]) -> [_; N] { sensor::corrected(raw) + level(raw) }
        }

        pub mod totals {
            use super::rows;
            use crate::modules::board::sensor as camera;

            pub fn brightness(raw: &[u8; N]) -> _ { sum(rows::developed(raw)) + camera::WEIGHTS[1, 1] }
        }
    }
}

ndkernel! {
    use library::{rows, totals as sums};

    const STEP: u8 = 100;

    fn level(x: u8) -> u8 { x }

    fn develop(raw: &[u8; N], out: &mut [u32; N]) -> u64 {
        out[..] = rows::developed(raw);
        sums::brightness(raw) + level(STEP)
    }
}

#[test]
fn the_names_of_a_module_resolve_where_it_is_defined() {
    let mut out = [0; 3];
    assert_eq!(develop(&[4u8, 11, 30], &mut out), Ok(6 + 12 + 59 + 2 + 100));
    assert_eq!(out, [6, 12, 59]);
}

#[test]
fn rust_sees_the_constants_and_helpers_of_a_module() {
    use board::sensor;
    assert_eq!((sensor::WEIGHTS, sensor::GAIN), ([[1, -1], [0, 2]], 0.25));
    assert_eq!((sensor::corrected(11), sensor::halves(0x1234)), (7, (0x12, 0x34)));
}

macro_rules! scaling {
    ($module:ident, $factor:expr) => {
        ndkernel! {
            pub mod $module {
                pub fn scaled(a: &[_; ..]) -> [_; ..] { a * $factor }
            }
        }
    };
}
scaling!(by_three, 1 + 2);
scaling!(by_five, 1 + 4);

ndkernel! {
    use by_three;
    use self::by_five;

    mod near {
        pub const STEP: u8 = 2;
    }

    fn scale(a: &[u8; 1, N], k: u8, out: &mut [u16; N]) -> u64 where k >= 1 {
        out[..] = by_three::scaled(by_five::scaled(a)[0]);
        sum(a[0, k::k]) + a[0, near::STEP]
    }
}

#[test]
fn fragments_keep_their_grouping_and_slices_their_colons() {
    let mut out = [0; 5];
    assert_eq!(scale(&[[1u8, 2, 3, 4, 5]], 2, &mut out), Ok(3 + 5 + 3));
    assert_eq!(out, [15, 30, 45, 60, 75]);
}

ndkernel! {
    fn gradient(a: &[_; H, W]) -> ([_; H - 1, W], [_; H, W - 1]) { (a[1:] - a[:-1], a[:, 1:] - a[:, :-1]) }
    fn pairs(a: &[_; 2 * P]) -> [u8; P] { sat(a[::2] + a[1::2]) }
    fn dot(a: &[_; N], b: &[_; N]) -> _ { sum(a * b) }
    fn backwards(a: &[_; N]) -> [_; N] { a[::-1] }

    fn steepest(a: &[f32; H, W]) -> (f32, f32) {
        let (down, across) = gradient(a);
        (max(down), max(across))
    }

    fn bin(a: &[u8; N], out: &mut [u8; M]) { out[..] = pairs(a); }
    fn inner(a: &[i8; N], b: &[i8; M]) -> i64 { dot(a, b + 1) }

    fn mirrored_where(a: &[u8; N], out: &mut [u16; N]) {
        out[..] = if a < 10 { backwards(min(a, 200)) * 10 } else { 0 };
    }
}

#[test]
fn a_function_of_arrays_takes_any_expression_and_may_give_several() {
    assert_eq!(steepest(&[[1.0f32, 3.0], [6.0, 4.0]]), Ok((5.0, 2.0)));
    assert_eq!(inner(&[1i8, 2], &[3i8, 4]), Ok(14));
    let mut out = [0; 2];
    bin(&[1u8, 2, 200, 100], &mut out).unwrap();
    assert_eq!(out, [3, 255]);
}

#[test]
fn the_shapes_in_its_signature_are_checked_at_entry() {
    assert!(inner(&[1i8, 2][..], &[3i8, 4, 5][..]).is_err());
    assert!(bin(&[0u8; 5][..], &mut [0u8; 2][..]).is_err());
    assert!(bin(&[0u8; 4][..], &mut [0u8; 3][..]).is_err());
    assert!(steepest(View::new(&[0f32; 0], [0, 2]).unwrap()).is_err());
}

#[test]
fn a_condition_on_one_element_says_nothing_of_those_that_a_function_moves() {
    let mut out = [9; 2];
    mirrored_where(&[1u8, 250], &mut out).unwrap();
    assert_eq!(out, [2000, 0]);
}

const SHIFT: i8 = 3;
const SCALE: f64 = 0.5;
const IS_ON: bool = true;
const TAPS: [i16; 3] = [-1, 0, 1];
static OFFSET: u32 = 7;

ndkernel! {
    extern const SHIFT: i8;
    extern const SCALE: f64;
    extern const IS_ON: bool;
    extern const TAPS: [i16; 3];
    extern static OFFSET: u32;

    fn outside(a: &[u8; N]) -> f64 where SHIFT >= 0, SHIFT <= 7 {
        let slope = sum(|k| TAPS[k] * a[SHIFT - 3 + k]);
        if IS_ON { ((slope << SHIFT) + OFFSET) * SCALE } else { 0.0 }
    }
}

#[test]
fn constants_and_statics_of_any_type_come_from_rust() {
    assert_eq!(outside(&[1u8, 9, 5]), Ok(19.5));
    assert!(outside(&[1u8, 9][..]).is_err());
}

ndkernel! {
    fn unpack(_raw: &[u8; 3 * P + 1], out: &mut [u8; P + Q]) -> (u32, u32) {
        out[..] = 0;
        (P, Q)
    }
}

#[test]
fn one_axis_determines_a_size() {
    let sizes = |raw: usize, out: usize| unpack(&vec![0u8; raw], &mut vec![0u8; out]).ok();
    assert_eq!([sizes(7, 5), sizes(1, 0)], [Some((2, 3)), Some((0, 0))]);
    assert_eq!([sizes(6, 5), sizes(0, 5), sizes(7, 1)], [None; 3]);
}
