//! One kernel for each way in which a target's name or flags could matter. run.py builds it with each.
#![no_std]
#![no_main]

mod board;

use core::array::from_fn;
use core::ffi::CStr;
use core::hint::black_box;

ndkernel::ndkernel! {
    fn biquad(signal: &[f32; N], c: &[f32; 5], state: &mut [f32; 2], out: &mut [f32; N]) {
        for n {
            let y = c[0] * signal[n] + state[0];
            state[0] = c[1] * signal[n] - c[3] * y + state[1];
            state[1] = c[2] * signal[n] - c[4] * y;
            out[n] = y;
        }
    }

    fn either_above(a: &[f32; 2], level: f32) -> bool { a[0] > level || a[1] > level }

    fn least(a: &[f32; N]) -> f32 { min(a) }

    fn roots(a: &[f32; N], out: &mut [i8; N]) { out[..] = sat(round(sqrt(a))); }

    fn product(a: &[f32; M, K], b: &[f32; K, N], out: &mut [f32; M, N]) {
        out[i, j] = sum(|k| a[i, k] * b[k, j]);
    }

    fn filter(signal: &[i16; N], taps: &[i16; T], out: &mut [i16; N - T + 1]) where T <= 1024 {
        out[n] = sat(sum(|k| taps[k] * signal[n + k]) >> 15);
    }

    #[explain]
    #[unsafe(link_section = ".fast")]
    fn total(a: &[u8; N]) -> u64 { sum(a) }
}

/// The Cortex-M7's software pipeliner would leave its state stale at most lengths.
fn a_biquad_is_right() -> bool {
    let signal: [f32; 40] = black_box(from_fn(|n| (n * 7 % 5) as f32));
    let c = black_box([0.5, 0.25, 0.125, -0.5, 0.25]);
    (0..40).map(black_box).all(|length| {
        let (mut state, mut expected, mut out) = ([1.0, 2.0], [1.0, 2.0], [0.0; 40]);
        biquad(&signal[..length], &c, &mut state, &mut out[..length]).unwrap();
        let agrees = |(x, found): (&f32, &f32)| {
            let y = black_box(c[0] * x + expected[0]);
            expected = black_box([c[1] * x - c[3] * y + expected[1], c[2] * x - c[4] * y]);
            y == *found
        };
        signal[..length].iter().zip(&out).all(agrees) && state == expected
    })
}

/// As one `vmaxnm`, the two comparisons would both fail.
fn a_signalling_nan_hides_nothing() -> bool {
    either_above(black_box(&[9.0, f32::from_bits(0x7f80_0001)]), black_box(0.0)) == Ok(true)
}

fn float_instructions_are_right() -> bool {
    let (squares, mut found): ([f32; 19], _) = (from_fn(|n| (n * n) as f32 + 0.1), [0; 19]);
    roots(black_box(&squares[..]), &mut found[..]).unwrap();
    found == from_fn(|n| n as i8) && least(black_box(&squares[..])) == Ok(0.1)
}

/// On Helium, these two take every general register that there is.
fn crowded_loops_are_right() -> bool {
    let (a, mut out): ([[f32; 9]; 9], _) = (from_fn(|i| [i as f32; 9]), [[0.0; 9]; 9]);
    product(black_box(&a[..]), &a, &mut out).unwrap();
    let (signal, mut filtered): ([i16; 20], _) = (from_fn(|n| 4 * n as i16), [0; 10]);
    filter(black_box(&signal[..]), black_box(&[1 << 13; 11][..]), &mut filtered[..]).unwrap();
    out == from_fn(|i| [36.0 * i as f32; 9]) && filtered == from_fn(|n| 11 * n as i16 + 55)
}

/// A wrapper alone would take under 64 bytes.
fn the_loops_are_in_their_section() -> bool {
    unsafe extern "C" {
        static fast_start: u8;
        static fast_end: u8;
    }
    let bytes = (&raw const fast_end).addr() - (&raw const fast_start).addr();
    total(black_box(&[3; 37][..])) == Ok(111) && bytes > 64
}

fn the_back_end_is_as_expected() -> bool {
    TOTAL_PLAN.contains(concat!("back end: ", env!("BACK_END")))
}

fn run() {
    let require = |holds: bool, otherwise: &CStr| holds || board::fail(otherwise);
    require(a_biquad_is_right(), c"the biquad is wrong");
    require(a_signalling_nan_hides_nothing(), c"a signalling NaN hid its neighbour");
    require(float_instructions_are_right(), c"a root or a minimum is wrong");
    require(crowded_loops_are_right(), c"the product or the filter is wrong");
    require(the_loops_are_in_their_section(), c"`link_section` did not move the loops");
    require(the_back_end_is_as_expected(), c"`#[explain]` names another back end");
}
