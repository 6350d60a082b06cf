//! Helpers, constants, `extern fn`, attributes, arguments, and statements that carry state.

use ndkernel::{Buffer, Error, View, ViewMut, ndkernel, view};

const WIDTH: usize = 4;
const SHIFT: u8 = 2;

mod sensor {
    pub const ROWS: u32 = 2;
}

fn gain(x: f32, doubled: bool) -> f32 {
    if doubled { 2.0 * x } else { x }
}

fn reciprocal(x: u8) -> u8 {
    255 / x
}

ndkernel! {
    fn halve(src: &[u8; {sensor::ROWS}, {WIDTH}], out: &mut [u8; {sensor::ROWS}, {WIDTH} / 2]) -> u16
    where {sensor::ROWS} * {WIDTH} <= 200, {SHIFT} <= 7 {
        out[..] = src[:, :{WIDTH} / 2 * 2:2] >> {SHIFT};
        sum(src) + {WIDTH}
    }

    extern fn gain(x: f32, doubled: bool) -> f32;
    extern fn reciprocal(x: u8) -> u8;

    fn amplify(src: &[u8; N], out: &mut [f32; N]) { out[..] = gain(src, src > 1); }

    fn invert(src: &[u8; N], careful: bool, out: &mut [u8; N]) {
        out[..] = if careful && src == 0 { 0 } else { reciprocal(src) };
    }

    fn invert_all(by: u8, out: &mut [u8; N]) { out[..] = reciprocal(by); }

    const TAPS: u8 = 2 + 1;
    const BELL: [u8; TAPS] = [1, TAPS - 1, 1];
    const SCALE: f32 = 1.0 / sum(BELL);
    const FLAGS: [bool; 2, 2] = [[true; 2], [false, true]];

    fn smooth(src: &[u8; TAPS], at: u8) -> (f32, bool) {
        (sum(BELL * src) * SCALE, FLAGS[1, at & 1])
    }

    fn split(word: u16) -> (u8, u8) { (word >> 8, wrap(word)) }
    fn same(byte: u8) -> u8 { byte }

    fn destinations(a: &[i16; 1]) -> (u8, i8, u8, (u8, u8)) {
        let v = a[0];
        (sat(v), (if v > 0 { sat(v) } else { wrap(v) }), same(wrap(v)), split(abs(v)))
    }

    fn compound(a: &mut [u8; 10], by: u8) where by >= 1, by <= 7 {
        sat(a[0] += 200 * by);
        wrap(a[1] -= 200);
        sat(a[2] *= by);
        a[3] /= by;
        a[4] %= by;
        wrap(a[5] <<= by);
        a[6] >>= by;
        a[7] &= by;
        a[8] |= by;
        a[9] ^= by;
    }

    fn sees_stores(a: &mut [u8; N]) -> (u8, u8) {
        let (before, backwards) = (a[0], a[::-1]);
        a[..] = 9;
        (before, backwards[N - 1])
    }

    fn one_after_another(a: &mut [u8; N], b: &mut [u8; N]) -> u64 where N <= 100 {
        a[i] = wrap(a[i] + 1);
        b[i] = a[N - 1 - i];
        a[i] = b[edge(i + 1)];
        sum(|i| i * a[i])
    }

    fn smear(a: &mut [u8; N]) {
        for i in 1..N { a[i] = a[i - 1]; }
    }

    fn fixed_bounds(a: &mut [u8; 2]) {
        for _ in 0..a[0] {
            sat(a[0] += 1);
            a[1] = a[0];
        }
    }

    #[allow(strided_walk)]
    fn number_by_columns(out: &mut [u8; H, W]) {
        let mut next: u8 = 0;
        for x, y {
            out[y, x] = next;
            wrap(next += 1);
        }
    }

    fn copy(src: &[u8; H, W], out: &mut [u8; H, W] as Strided) { out[..] = src; }

    #[cfg(any())]
    fn twin(_a: &[u8; 1]) -> u8 { 0 }

    #[cfg(not(any()))]
    fn twin(a: &[u8; 1]) -> u8 { a[0] }
}

#[test]
fn outside_constants_are_sizes_and_values() {
    let mut out = [[0u8; 2]; 2];
    assert_eq!(halve(&[[4u8, 1, 8, 1], [12, 1, 16, 1]], &mut out), Ok(48));
    assert_eq!(out, [[1, 2], [3, 4]]);

    let Err(Error::Entry(error)) = halve(View::new(&[0u8; 6], [2, 3]).unwrap(), &mut out) else {
        panic!("three columns are not `WIDTH`");
    };
    assert_eq!(
        (error.operand(), error.axis(), error.expected(), error.found()),
        (Some("src"), Some(1), 4, 3)
    );
}

#[test]
fn an_extern_fn_is_called_only_where_the_kernel_says() {
    let (mut floats, mut bytes) = ([0.0f32; 3], [7u8; 3]);
    amplify(&[0u8, 1, 2], &mut floats).unwrap();
    invert(&[0u8, 1, 2], true, &mut bytes).unwrap();
    assert_eq!((floats, bytes), ([0.0, 1.0, 4.0], [0, 255, 127]));
    invert_all(0, &mut bytes[..0]).unwrap();
}

#[test]
#[should_panic = "divide by zero"]
fn the_panic_of_an_extern_fn_propagates() {
    let _ = invert(&[1u8, 0], false, &mut [0u8; 2]);
}

#[test]
fn constants_fold() {
    assert_eq!(smooth(&[1u8, 2, 4], 2), Ok((2.25, false)));
    assert_eq!(smooth(&[0u8, 0, 0], 3), Ok((0.0, true)));
}

#[test]
fn sat_and_wrap_take_the_type_of_their_destination() {
    assert_eq!(destinations(&[300i16]), Ok((255, 127, 44, (1, 44))));
    assert_eq!(destinations(&[-300i16]), Ok((0, -44, 212, (1, 44))));
}

#[test]
fn every_compound_assignment() {
    let mut a = [100u8; 10];
    compound(&mut a, 3).unwrap();
    assert_eq!(a, [255, 156, 255, 33, 1, 32, 12, 0, 103, 103]);
}

#[test]
fn a_view_sees_stores_and_a_scalar_does_not() {
    assert_eq!(sees_stores(&mut [1u8, 2]), Ok((1, 9)));
}

#[test]
fn statements_mean_what_they_would_one_after_another() {
    let (mut a, mut b) = ([1u8, 2, 3, 4], [0u8; 4]);
    assert_eq!(one_after_another(&mut a, &mut b), Ok(13));
    assert_eq!((a, b), ([4, 3, 2, 2], [5, 4, 3, 2]));
}

#[test]
fn a_for_runs_in_exactly_its_order_over_the_range_that_it_began_with() {
    let mut a: [u8; 70] = std::array::from_fn(|at| at as u8 + 1);
    smear(&mut a).unwrap();
    assert_eq!(a, [1; 70]);
    let (mut pair, mut grid) = ([3u8, 0], [[0u8; 3]; 2]);
    fixed_bounds(&mut pair).unwrap();
    number_by_columns(&mut grid).unwrap();
    assert_eq!((pair, grid), ([6, 6], [[0, 2, 4], [1, 3, 5]]));
}

#[test]
fn every_kind_of_argument_is_taken() -> Result<(), Error> {
    let nested = [[1u8, 2], [3, 4]];
    let (mut buffer, mut flat) = (Buffer::new([[0u8; 2]; 2]), [0u8; 4]);
    copy(&nested, &mut buffer)?;
    let mut writable = ViewMut::new(&mut flat, [2, 2])?;
    copy(&buffer, &mut writable)?;
    copy(&writable, view!(mut buffer.T)?)?;
    assert_eq!(*buffer, [[1, 3], [2, 4]]);
    copy(view!(nested[::-1])?, &mut buffer[..])?;
    copy(&buffer[..], writable)?;
    assert_eq!(flat, [3, 4, 1, 2]);
    Ok(())
}

#[test]
fn cfg_passes_through() {
    assert_eq!(twin(&[5u8]), Ok(5));
}

macro_rules! defined_by_a_macro {
    ($vis:vis $name:ident, $ty:ty, $offset:expr) => {
        ndkernel! { $vis fn $name(a: &[$ty; N]) -> $ty { sat(max(a) * $offset) } }
    };
}
defined_by_a_macro!(pub(crate) scaled_peak, i16, 1 + 2);

#[test]
fn a_fragment_of_another_macro_binds_as_if_in_parentheses() {
    assert_eq!(scaled_peak(&[2i16, 5]), Ok(15));
}
