//! The paths of the Helium back end that random kernels seldom take, against plain Rust.
#![no_std]
#![no_main]

use core::array::from_fn;
use core::hint::black_box;
use firmware_tests::{entry, exit, print};
use ndkernel::{View, ViewMut, ndkernel};

ndkernel! { <2, RowMajor>
    #[must_vectorize]
    fn tint(k: &[u8; 3], pixels: &mut [u8; N, 3]) { pixels[..] = sat(pixels + k); }

    #[must_vectorize]
    fn scale(k: &[f32; 3], pixels: &mut [f32; N, 3]) { pixels[..] = pixels * k; }

    #[must_vectorize]
    fn least(a: &[f32; N]) -> f32 { nanmin(a) }

    #[must_vectorize]
    fn least_of_rows(a: &[f32; H, W] as Pitched) -> f32 { nanmin(a) }

    #[must_vectorize]
    fn exponentials(a: &[f32; N], out: &mut [f32; N]) { out[..] = exp(a); }

    #[must_vectorize]
    fn positions(a: &[f32; N]) -> (u32, u32) { (argmin(a), argmax(a)) }

    #[must_vectorize]
    fn correlate(a: &[i16; N], taps: &[i16; T], out: &mut [i64; N - T + 1]) where T <= 99 {
        out[n] = sum(|k| taps[k] * a[n + k]);
    }

    #[must_vectorize]
    fn first_column(a: &[u8; H, W], down: &mut [u8; H], up: &mut [u8; H]) where W >= 1 {
        down[..] = a[:, 0];
        up[..] = a[::-1, 0];
    }

    #[must_vectorize]
    fn row_sums(a: &[f32; H, W], out: &mut [f32; H]) { out[..] = sum(a, axis = 1); }

    #[must_vectorize]
    fn depthwise(a: &[i8; H, W, C], k: &[i8; 3, 3, C], bias: &[i32; C], out: &mut [i32; H, W, C]) {
        out[y, x, c] = (bias[c] + sum(|i, j| pad(a[y + i - 1, x + j - 1, c], 0) * k[i, j, c])) >> 8;
    }

    #[must_vectorize]
    fn q16_product(a: &[i32; N], b: &[i32; N], out: &mut [i32; N]) { out[..] = sat((a * b) >> 16); }

    #[must_vectorize]
    fn box_sums(a: &[u32; N + 3], out: &mut [i32; N]) {
        out[n] = (a[n + 3] - a[n + 2] - a[n + 1] + a[n]) >> 4;
    }
}

const LONGEST: usize = 40;

/// Gives whether a kernel is right at one size.
type Check = fn(usize) -> Option<bool>;

fn noise(at: usize) -> u32 {
    (black_box(at as u32) + 1).wrapping_mul(0x9e37_79b9) >> 16
}

/// The constants of three channels turn in their register, which holds 16 lanes or 4.
fn channels(pixels: usize) -> Option<bool> {
    let before: [u8; 3 * LONGEST] = from_fn(|at| noise(at) as u8);
    let (mut bytes, mut floats, k) = (before, before.map(f32::from), [3, 50, 200]);
    tint(&k, ViewMut::new(bytes.get_mut(..3 * pixels)?, [pixels, 3]).ok()?).ok()?;
    scale(&k.map(f32::from), ViewMut::new(floats.get_mut(..3 * pixels)?, [pixels, 3]).ok()?)
        .ok()?;
    Some((0..3 * LONGEST).all(|at| {
        let (added, factor) = if at < 3 * pixels { (k[at % 3], k[at % 3]) } else { (0, 1) };
        bytes[at] == before[at].saturating_add(added)
            && floats[at] == f32::from(before[at]) * f32::from(factor)
    }))
}

/// A signalling NaN after the least value, perhaps in its lane, must not wipe that out.
fn signalling_nan(at: usize) -> Option<bool> {
    let mut values = [5.0; LONGEST + 2];
    values[0] = 1.0;
    *values.get_mut(at + 1)? = f32::from_bits(0x7f80_0001);
    let rows = View::new(black_box(&values[..]), [2, LONGEST / 2 + 1]).ok()?;
    Some(least(black_box(&values[..])).ok()? == 1.0 && least_of_rows(rows).ok()? == 1.0)
}

/// `exp` is within 2 ulp over all floats, and right where it overflows, underflows and is exact.
fn exponential(part: usize) -> Option<bool> {
    let edges =
        [88.722_83, 88.722_84, -87.336_54, -104.5, f32::INFINITY, f32::NEG_INFINITY, f32::NAN];
    let mut values: [f32; 1024] = from_fn(|n| match (part * 1024 + n) as u32 {
        at if n % 2 == 0 => f32::from_bits(at.wrapping_mul(0x9e37_79b9)),
        at => at as f32 / 217.0 - 100.0,
    });
    values[..edges.len()].copy_from_slice(&edges);
    values[edges.len()] = 0.0;
    let mut out = [0.0; 1024];
    exponentials(black_box(&values[..]), &mut out[..]).ok()?;
    let is_close = |(&x, &found): (&f32, &f32)| match libm::exp(x.into()) as f32 {
        exact if exact.is_nan() => found.is_nan(),
        exact if exact.is_normal() => {
            found.is_finite() && found.to_bits().abs_diff(exact.to_bits()) <= 2
        }
        exact => found == if exact.is_infinite() { exact } else { 0.0 },
    };
    Some(out[edges.len()] == 1.0 && values.iter().zip(&out).all(is_close))
}

/// The first of equal values wins, and the first NaN beats them all.
fn searches(at: usize) -> Option<bool> {
    let mut values: [f32; LONGEST + 1] = from_fn(|n| if n < at { 0.0 } else { 1.0 });
    let ties = positions(black_box(&values[..])).ok()?;
    values.get_mut(at..)?.fill(f32::NAN);
    let nans = positions(black_box(&values[..])).ok()?;
    Some(ties == (0, at as u32) && nans == (at as u32, at as u32))
}

/// From one whole vector of taps, that vector starts the sums.
fn taps(count: usize) -> Option<bool> {
    let signal: [i16; LONGEST + 5] = from_fn(|at| noise(at) as i16);
    let (taps, mut out) = (signal.get(3..3 + count)?, [-1; 6]);
    correlate(signal.get(..count + 5)?, taps, &mut out[..]).ok()?;
    Some(out.iter().enumerate().all(|(n, &sum)| {
        sum == signal.iter().skip(n).zip(taps).map(|(&a, &b)| i64::from(a) * i64::from(b)).sum()
    }))
}

/// Eight lanes of 16-bit offsets reach rows of up to 9362 bytes.
fn strides(extra: usize) -> Option<bool> {
    let (width, mut down, mut up) = (9342 + extra, [0; 9], [0; 9]);
    let frame: [u8; 9 * (9342 + LONGEST)] = from_fn(|at| noise(at) as u8);
    let rows = View::new(frame.get(..9 * width)?, [9, width]).ok()?;
    first_column(rows, &mut down[..], &mut up[..]).ok()?;
    Some((0..9).all(|y| frame.get(y * width) == Some(&down[y]) && up[8 - y] == down[y]))
}

/// A float sum of more than 4096 terms takes another version of its nest.
fn long_rows(extra: usize) -> Option<bool> {
    let (width, mut out) = (4076 + extra, [0.0; 2]);
    let ones = [1.0; 2 * (4076 + LONGEST)];
    row_sums(View::new(ones.get(..2 * width)?, [2, width]).ok()?, &mut out[..]).ok()?;
    Some(out == [width as f32; 2])
}

/// Most of its 20 pointers wait in the frame, and a bias is needed long after its own has moved on.
fn many_pointers(channels: usize) -> Option<bool> {
    let (a, mut out) = (from_fn::<_, { 9 * LONGEST }, _>(|at| noise(at) as i8), [0; 9 * LONGEST]);
    let bias: [i32; LONGEST] = from_fn(|c| [i32::MAX, i32::MIN, 0][c % 3] ^ noise(c) as i32);
    let (shape, length) = ([3, 3, channels], 9 * channels);
    let frame = View::new(a.get(..length)?, shape).ok()?;
    let result = ViewMut::new(out.get_mut(..length)?, shape).ok()?;
    depthwise(frame, frame, bias.get(..channels)?, result).ok()?;
    let element = |y: usize, x: usize, c: usize| match a.get((3 * y + x) * channels + c) {
        Some(&value) if y < 3 && x < 3 => i64::from(value),
        _ => 0,
    };
    Some(bias.iter().take(channels).enumerate().all(|(c, &bias)| {
        (0..9).all(|at: usize| {
            let shifted = |at: usize, by: usize| (at + by + 3) % 4;
            let term = |k: usize| {
                element(shifted(at / 3, k / 3), shifted(at % 3, k % 3), c)
                    * element(k / 3, k % 3, c)
            };
            let total = i64::from(bias) + (0..9).map(term).sum::<i64>();
            out.get(at * channels + c) == Some(&((total >> 8) as i32))
        })
    }))
}

/// Values of more than 32 bits, from every pair of some words at which a carry or a limit turns.
fn two_words(turn: usize) -> Option<bool> {
    const EDGES: [i32; 10] = [0, 1, -1, 15, 65_535, 65_536, -65_536, -65_537, i32::MAX, i32::MIN];
    let [a, b]: [[i32; 103]; 2] = [|n| n % 10, |n| n / 10 % 10]
        .map(|pick: fn(usize) -> usize| from_fn(|n| EDGES[pick(n + turn) % 10]));
    let words: [u32; 103] = from_fn(|n| if n % 2 == 0 { a[n] } else { b[n] } as u32);
    let (mut products, mut sums) = ([0; 103], [0; 100]);
    q16_product(black_box(&a[..]), &b[..], &mut products[..]).ok()?;
    box_sums(black_box(&words[..]), &mut sums[..]).ok()?;
    let product = |n: usize| (i64::from(a[n]) * i64::from(b[n])) >> 16;
    let word = |n: usize| i64::from(words[n]);
    Some(
        products == from_fn(|n| product(n).clamp(i32::MIN.into(), i32::MAX.into()) as i32)
            && sums
                == from_fn(|n| ((word(n + 3) - word(n + 2) - word(n + 1) + word(n)) >> 4) as i32),
    )
}

#[entry]
fn main() -> ! {
    let checks: [(_, Check); 9] = [
        (c"channels are wrong\n", channels),
        (c"a signalling NaN is not ignored\n", signalling_nan),
        (c"`exp` is wrong\n", exponential),
        (c"a search is wrong\n", searches),
        (c"a short filter is wrong\n", taps),
        (c"a long stride is wrong\n", strides),
        (c"a long row's sum is wrong\n", long_rows),
        (c"a loop with many pointers is wrong\n", many_pointers),
        (c"a value of two words is wrong\n", two_words),
    ];
    for (fault, check) in checks {
        if !(0..=LONGEST).all(|size| check(black_box(size)) == Some(true)) {
            print(fault);
            exit(1);
        }
    }
    exit(0)
}
