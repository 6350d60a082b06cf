//! The pitfalls of vector code. This builds for the host and for firmware that cannot panic.

use core::array::from_fn;
use core::ffi::CStr;
use core::hint::black_box;
use ndkernel::{Error, Pitched, View, ViewMut, ndkernel, view};

ndkernel! {
    fn columns(src: &[u8; H, W], out: &mut [u16; W]) where H <= 257 {
        out[..] = sum(src, axis = 0);
    }

    fn total(src: &[u8; H, W]) -> u32 where H * W <= 16_000_000 {
        sum(src)
    }

    fn wide_total(src: &[u16; H, W]) -> u64 {
        sum(src)
    }

    fn float_total(src: &[f32; H, W]) -> f32 {
        sum(src)
    }

    fn histogram(src: &[u8; H, W], bins: &mut [u32; 256]) -> u32 {
        for y, x { wrap(bins[src[y, x]] += 1); }
        count(src == 0)
    }

    fn centre(src: &[u8; N], out: &mut [i8; N]) {
        out[..] = src - 128;
    }

    fn blend(a: &[u8; N], b: &[u8; N], out: &mut [u8; N]) -> u32 where N <= 1000 {
        out[..] = (3 * a + 5 * b + 4) >> 3;
        sum(abs_diff(a, b))
    }

    fn box3(src: &[u8; H, W], out: &mut [u16; H, W]) {
        out[y, x] = sum(|i in -1..=1, j in -1..=1| src[edge(y + i), edge(x + j)]);
    }

    fn first_largest(src: &[i8; N]) -> u32 {
        argmax(src)
    }

    fn first_least(src: &[u8; N]) -> u32 {
        argmin(src)
    }

    fn word_shift(n: u8, out: &mut [i64; 1]) {
        out[0] = 1 << (n & 32);
    }

    fn product_carries(factors: &[i16; 2], start: u64) -> i64 {
        ((start << 8) + factors[0] * factors[1]) >> 32 >> 32
    }

    fn product_wraps(factors: &[i16; 2], start: u64) -> bool {
        wrap::<u64>(start + factors[0] * factors[1]) < start
    }

    fn same_columns(a: &[u8; H, W], b: &[u8; H, W], same: &mut [u8; W]) {
        same[x] = all(|y| a[y, x] == b[y, x]) as u8;
    }

    fn clamped_peak(a: &[i16; N + 8], b: &[i16; N + 8], out: &mut [u32; N]) {
        out[n] = argmax(|i in 0..9| sat::<i16>(a[n + i] - b[n + i]));
    }

    fn scaled_columns(a: &[u32; H, W], scale: &[u32; W], out: &mut [u32; W]) {
        for x {
            let low = wrap::<u8>(scale[x]);
            out[x] = max(|y| a[y, x] ^ low);
        }
    }

    fn column_peaks(a: &[u8; H, W], out: &mut [u8; W]) where H <= 255 {
        for x {
            let peak = max(|y| a[y, x]);
            out[x] = count(|y| a[y, x] == peak);
        }
    }

    fn valleys(a: &[f32; N + 4], out: &mut [f32; N]) -> f32 {
        out[n] = min(|i in 0..5| a[n + i]);
        min(out)
    }

    fn peak_and_gated_sum(a: &[f32; N], level: f32) -> (f32, f32) {
        (max(if a != 7.0 { round(a) } else { 0.0 }), sum(if a > level { a } else { 0.0 }))
    }

    fn both_widths(a: &[i32; N, 3] as RowMajor, single: f32, double: f64, out: &mut [u16; N, 3] as RowMajor) {
        out[n, 0] = sat(single + a[n, 2]);
        out[n, 1] = sat(double - a[n, 2]);
        out[n, 2] = 0;
    }

    fn any_below(a: &[f32; N], level: f32) -> bool {
        any(a < level)
    }

    fn either_above(a: &[f32; 2], level: f32) -> bool {
        a[0] > level || a[1] > level
    }

    fn gathered(src: &[u8; N] as Strided, out: &mut [u8; N]) {
        out[..] = src;
    }
}

type Holds = fn() -> Result<bool, Error>;

pub const ROWS: [(&CStr, Holds); 19] = [
    (c"a sum is wider than its elements", a_sum_is_wider_than_its_elements),
    (c"a large sum is exact", a_large_sum_is_exact),
    (c"rows share a sum without harm", rows_share_a_partial_sum_without_harm),
    (c"a counter is wide enough", a_counter_is_wide_enough),
    (c"a tail stays between its guards", a_tail_stays_between_its_guards),
    (c"every width gives the same integers", every_width_gives_the_same_integers),
    (c"borders are as in scalar code", borders_are_as_in_scalar_code),
    (c"the first of equal maxima wins", the_first_of_equal_maxima_wins),
    (c"a position may be wider than a lane", a_position_may_be_wider_than_a_lane),
    (c"a shift by no word or one is exact", a_shift_by_no_word_or_one_is_exact),
    (c"a product carries past 64 bits", a_product_carries_past_64_bits),
    (c"a product is compared in all 64 bits", a_product_is_compared_in_all_64_bits),
    (c"a wrapped variable is wrapped in its lane", a_wrapped_variable_is_wrapped_in_its_lane),
    (c"an extreme leaves comparisons alone", an_extreme_leaves_comparisons_alone),
    (c"floats of both widths saturate", floats_of_both_widths_saturate_side_by_side),
    (c"a signalling NaN hides no neighbour", a_signalling_nan_hides_no_neighbour),
    (c"a constant outlives a tile's start", a_constant_outlives_the_start_of_a_tile),
    (c"a narrow variable fills its lane", a_narrow_variable_fills_its_lane),
    (c"a tile's variables stay apart", the_variables_of_a_tile_stay_apart),
];

/// All 255, but for element 72,000.
static BRIGHT: [[u8; 320]; 240] = {
    let mut frame = [[255; 320]; 240];
    frame[225][0] = 254;
    frame
};

fn noise(n: usize) -> u8 {
    ((n as u32).wrapping_mul(0x9e37_79b9) >> 24) as u8
}

fn a_sum_is_wider_than_its_elements() -> Result<bool, Error> {
    let mut out = [0; 37];
    columns(black_box(&[[200; 37]; 3]), &mut out)?;
    Ok(out == [600; 37])
}

fn a_large_sum_is_exact() -> Result<bool, Error> {
    Ok(total(black_box(&BRIGHT))? == 19_583_999)
}

fn rows_share_a_partial_sum_without_harm() -> Result<bool, Error> {
    static FULL: [u16; 4200] = [u16::MAX; 4200];
    let wide =
        View::with_strides(&FULL, black_box([19, 4200]), [0, 2])?.try_into_layout::<Pitched>()?;
    let tall = View::with_strides(&[0.1f32], black_box([1_000_000, 1]), [0, 4])?
        .try_into_layout::<Pitched>()?;
    Ok(wide_total(wide)? == 19 * 4200 * 65_535 && (float_total(tall)? - 1e5).abs() < 10.0)
}

fn a_counter_is_wide_enough() -> Result<bool, Error> {
    static FRAME: [[u8; 320]; 240] = [[0; 320]; 240];
    let mut bins = [0; 256];
    Ok(histogram(black_box(&FRAME), &mut bins)? == 76_800 && bins[0] == 76_800)
}

fn a_tail_stays_between_its_guards() -> Result<bool, Error> {
    let mut out = [0x55; 40];
    centre(black_box(&[0, 1, 128, 200, 255][..]), &mut out[17..22])?;
    let guards_hold = out[..17].iter().chain(&out[22..]).all(|&guard| guard == 0x55);
    Ok(guards_hold && out[17..22] == [-128, -127, 0, 72, 127])
}

fn every_width_gives_the_same_integers() -> Result<bool, Error> {
    let [a, b]: [[u8; 70]; 2] = [0, 70].map(|start| from_fn(|n| noise(start + n)));
    let mut holds = true;
    for width in 0..=70 {
        let mut out = [0x55; 70];
        let distance = blend(view!(a[:width])?, view!(b[:width])?, view!(mut out[:width])?)?;
        let mixed = |n: usize| ((3 * u32::from(a[n]) + 5 * u32::from(b[n]) + 4) >> 3) as u8;
        holds &= out == from_fn(|n| if n < width { mixed(n) } else { 0x55 });
        holds &=
            distance == a.iter().zip(b).take(width).map(|(a, b)| u32::from(a.abs_diff(b))).sum();
    }
    Ok(holds)
}

fn borders_are_as_in_scalar_code() -> Result<bool, Error> {
    const WIDTH: usize = 43;
    let (src, mut out) = (from_fn::<_, { 3 * WIDTH }, _>(noise), [0; 3 * WIDTH]);
    let shape = black_box([3, WIDTH]);
    box3(View::new(&src, shape)?, ViewMut::new(&mut out, shape)?)?;
    let around = |at: usize, length: usize| [at.saturating_sub(1), at, (at + 1).min(length - 1)];
    let window = |n: usize| {
        let row = |y| around(n % WIDTH, WIDTH).map(|x| u16::from(noise(y * WIDTH + x)));
        around(n / WIDTH, 3).map(row).as_flattened().iter().sum()
    };
    Ok(out == from_fn(window))
}

fn the_first_of_equal_maxima_wins() -> Result<bool, Error> {
    let mut holds = true;
    for first in 0..40 {
        for second in first + 1..70 {
            let scores: [i8; 70] = from_fn(|n| if n == first || n == second { 99 } else { -5 });
            holds &= first_largest(black_box(&scores[..]))? as usize == first;
        }
    }
    Ok(holds)
}

fn a_position_may_be_wider_than_a_lane() -> Result<bool, Error> {
    let (flat, mut out) = (black_box(BRIGHT.as_flattened()), [0; 7]);
    gathered(view!(flat[::12_000])?, &mut out)?;
    Ok(first_least(flat)? == 72_000 && out == [255, 255, 255, 255, 255, 255, 254])
}

fn a_shift_by_no_word_or_one_is_exact() -> Result<bool, Error> {
    let (mut none, mut one) = ([0], [0]);
    word_shift(black_box(4), &mut none)?;
    word_shift(black_box(36), &mut one)?;
    Ok((none, one) == ([1], [1 << 32]))
}

fn a_product_carries_past_64_bits() -> Result<bool, Error> {
    let factors = black_box([-3, 5]);
    Ok(product_carries(&factors, black_box(0))? == -1
        && product_carries(&factors, black_box(1 << 40))? == 0)
}

fn a_product_is_compared_in_all_64_bits() -> Result<bool, Error> {
    let factors = black_box([-3, 5]);
    Ok(!product_wraps(&factors, black_box(1))? && product_wraps(&factors, black_box(1 << 32))?)
}

fn a_constant_outlives_the_start_of_a_tile() -> Result<bool, Error> {
    let a: [[u8; 70]; 2] = from_fn(|y| from_fn(|x| noise(70 * y + x)));
    let (b, mut same) = ([a[0], from_fn(|x| a[1][x] ^ (x % 3) as u8)], [9; 70]);
    same_columns(black_box(&a), black_box(&b), &mut same)?;
    Ok(same == from_fn(|x| u8::from(x % 3 == 0)))
}

fn a_narrow_variable_fills_its_lane() -> Result<bool, Error> {
    let (a, mut peaks) = (from_fn::<_, 18, _>(|n| [-9, -4, -7][n % 3]), [9; 10]);
    clamped_peak(black_box(&a), black_box(&[1; 18]), &mut peaks)?;
    Ok(peaks == from_fn(|n| [1, 0, 2][n % 3]))
}

fn a_wrapped_variable_is_wrapped_in_its_lane() -> Result<bool, Error> {
    let mut out = [0; 9];
    scaled_columns(black_box(&[[4; 9], [8; 9]]), black_box(&[0x1203; 9]), &mut out)?;
    Ok(out == [11; 9])
}

fn the_variables_of_a_tile_stay_apart() -> Result<bool, Error> {
    let mut out = [0; 70];
    column_peaks(black_box(&[[5; 70], [4; 70], [5; 70]]), &mut out)?;
    Ok(out == [2; 70])
}

fn an_extreme_leaves_comparisons_alone() -> Result<bool, Error> {
    let (whole, mut out) = (|n| i16::from(noise(n * n)) - 100, [0.0; 64]);
    let a: [f32; 68] = black_box(from_fn(|n| whole(n).into()));
    let valley = |n: usize| (n..n + 5).map(whole).fold(i16::MAX, i16::min);
    let (peak, gated) =
        ((0..68).map(whole).fold(0, i16::max), (0..68).map(whole).filter(|&v| v > 20));
    Ok(valleys(&a, &mut out)? == (0..64).map(valley).fold(i16::MAX, i16::min).into()
        && out == from_fn(|n| valley(n).into())
        && peak_and_gated_sum(&a, black_box(20.0))? == (peak.into(), gated.sum::<i16>().into()))
}

fn floats_of_both_widths_saturate_side_by_side() -> Result<bool, Error> {
    let (a, mut out) = (black_box([[0, 0, 7], [0, 0, -70_000], [0, 0, 70_000]]), [[9; 3]; 3]);
    both_widths(&a, 0.75, 9.5, &mut out)?;
    let holds = out == [[7, 2, 0], [0, 65_535, 0], [65_535, 0, 0]];
    both_widths(&a, f32::NAN, f64::NAN, &mut out)?;
    Ok(holds && out == [[0; 3]; 3])
}

fn a_signalling_nan_hides_no_neighbour() -> Result<bool, Error> {
    let (signalling, mut a) = (black_box(f32::from_bits(0x7f80_0001)), [5.0; 64]);
    (a[0], a[1]) = (-1.0, signalling);
    Ok(any_below(black_box(&a[..]), black_box(0.0))?
        && either_above(black_box(&[9.0, signalling]), black_box(0.0))?)
}
