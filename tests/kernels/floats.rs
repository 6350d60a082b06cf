//! IEEE 754 as written, the sums that may be regrouped, and the way back to integers.

use ndkernel::ndkernel;

ndkernel! { <2, RowMajor>
    fn blocked(a: &[f32; N]) -> (f32, f32, f32) {
        (sum(a), mean(a), sum(|n| a[n] * a[n]))
    }

    fn blocked_frame(a: &[f32; H, W], rows: &mut [f32; H], columns: &mut [f32; W]) -> f32 {
        rows[..] = sum(a, axis = 1);
        columns[..] = sum(a, axis = 0);
        sum(a)
    }

    #[ordered]
    fn in_order(a: &[f32; H, W], columns: &mut [f32; W]) -> (f32, f32, f32) {
        columns[..] = sum(a, axis = 0);
        (sum(a), sum(|x, y| a[y, x] * a[y, x]), prod(|x| 1.0 + a[0, x] / 4096))
    }

    fn fused(a: &[f32; 3]) -> (f32, f32) {
        (a[0] * a[1] + a[2], fma(a[0], a[1], a[2]))
    }

    fn as_written(a: &[f32; N], by: f32, out: &mut [f32; 4, N]) {
        out[0, :] = a / 3.0;
        out[1, :] = a / by;
        out[2, :] = a + 1e8 - 1e8;
        out[3, :] = a * 0.0 + 0;
    }

    fn to_integers(a: &[f32; N], small: &mut [i8; N], rounded: &mut [u8; N], wide: &mut [i64; N]) {
        small[..] = sat(a);
        rounded[..] = sat(round(a));
        wide[..] = sat(a);
    }

    fn widths(single: &[f32; 1], double: &[f64; 1], n: u32) -> (f32, f64, f64, f32, f32) {
        (single[0] * 0.1, double[0] * 0.1, single[0] as f64 * 0.1, double[0] as f32, n)
    }

    fn comparisons(a: &[f32; 2]) -> (bool, bool, bool, bool, u8) {
        (a[0] < a[1], !(a[0] >= a[1]), a[0] == a[0], a[0] != a[0], if a[0] > a[1] { 1 } else { 2 })
    }

    fn with_a_nan(a: &[f64; N]) -> (f64, f64, f64, f64, u32, u32) {
        (min(a), max(a), nanmin(a), nanmax(a), argmin(a), argmax(a))
    }

    fn exact_mean(a: &[u32; N]) -> f32 {
        mean(a)
    }
}

fn close(found: f32, expected: f64) -> bool {
    (f64::from(found) / expected - 1.0).abs() < 1e-4
}

#[test]
fn a_million_tenths_sum_to_within_a_part_in_ten_thousand() {
    let tenths = vec![0.1f32; 1_000_000];
    let (sum, mean, squares) = blocked(&tenths[..]).unwrap();
    assert!(close(sum, 1e5) && close(mean, 0.1) && close(squares, 1e4), "{sum} {mean} {squares}");

    for (h, w) in [(1000, 1000), (1_000_000, 1), (1, 1_000_000), (500_000, 2)] {
        let frame = ndkernel::View::new(&tenths, [h, w]).unwrap();
        let (mut rows, mut columns) = (vec![0.0f32; h], vec![0.0f32; w]);
        let sum = blocked_frame(frame, &mut rows[..], &mut columns[..]).unwrap();
        assert!(close(sum, 1e5), "{h} x {w}: {sum}");
        assert!(rows.iter().all(|&sum| close(sum, 0.1 * w as f64)), "{h} x {w}: {}", rows[0]);
        assert!(columns.iter().all(|&sum| close(sum, 0.1 * h as f64)), "{h} x {w}: {}", columns[0]);
    }
}

#[test]
fn ordered_gives_the_bits_of_the_plain_loop() {
    let (h, w) = (700, 37);
    let values: Vec<_> = (0..h * w).map(|at| (at * 7919 % 1013) as f32 * 0.37 - 150.0).collect();
    let column = |x: usize| values.iter().skip(x).step_by(w);
    let mut columns = vec![0.0f32; w];
    let found = in_order(ndkernel::View::new(&values, [h, w]).unwrap(), &mut columns[..]);
    let squares = (0..w).flat_map(column).map(|value| value * value).sum();
    let product = values[..w].iter().map(|value| 1.0 + value / 4096.0).product();
    assert_eq!(found, Ok((values.iter().sum(), squares, product)));
    assert!(columns.into_iter().eq((0..w).map(|x| column(x).sum::<f32>())));
}

#[test]
fn only_fma_fuses() {
    let near_one = 1.0 + f32::EPSILON;
    let rounded = near_one * near_one;
    assert_eq!(fused(&[near_one, near_one, -rounded]), Ok((0.0, f32::EPSILON * f32::EPSILON)));
}

#[test]
fn no_operation_is_rewritten_into_one_that_rounds_differently() {
    let a: [f32; 40] =
        std::array::from_fn(|at| if at == 9 { f32::INFINITY } else { at as f32 - 3.0 });
    let mut out = [[0.0f32; 40]; 4];
    as_written(&a, 7.0, &mut out).unwrap();
    let rules: [fn(f32) -> f32; 4] =
        [|a| a / 3.0, |a| a / 7.0, |a| a + 1e8 - 1e8, |a| a * 0.0 + 0.0];
    assert_eq!(format!("{out:?}"), format!("{:?}", rules.map(|rule| a.map(rule))));
}

#[test]
fn sat_truncates_clamps_and_sends_nan_to_zero() {
    let a = [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, -1.9, 0.5, 1.5, 2.5, 254.5, 1e30];
    let (mut small, mut rounded, mut wide) = ([1i8; 9], [1u8; 9], [1i64; 9]);
    to_integers(&a, &mut small, &mut rounded, &mut wide).unwrap();
    assert_eq!(small, [0, 127, -128, -1, 0, 1, 2, 127, 127]);
    assert_eq!(rounded, [0, 255, 0, 0, 0, 2, 2, 254, 255]);
    assert_eq!(wide, [0, i64::MAX, i64::MIN, -1, 0, 1, 2, 254, i64::MAX]);
}

#[test]
fn a_literal_takes_the_width_that_it_meets() {
    let expected = (3.0 * 0.1f32, 0.7 * 0.1, 3.0 * 0.1, 0.7, 16_777_216.0);
    assert_eq!(widths(&[3.0f32], &[0.7f64], 16_777_217), Ok(expected));
}

#[test]
fn no_comparison_but_not_equal_holds_of_a_nan() {
    assert_eq!(comparisons(&[f32::NAN, 1.0]), Ok((false, true, false, true, 2)));
}

#[test]
fn the_first_nan_wins_wherever_it_is() {
    for at in 0..40 {
        let mut a: [f64; 41] = std::array::from_fn(|at| (at % 5) as f64);
        (a[at], a[40]) = (f64::NAN, f64::NAN);
        let (min, max, nanmin, nanmax, argmin, argmax) = with_a_nan(&a).unwrap();
        assert!(min.is_nan() && max.is_nan());
        assert_eq!((nanmin, nanmax, argmin as usize, argmax as usize), (0.0, 4.0, at, at));
    }
    let (_, _, nanmin, nanmax, ..) = with_a_nan(&[f64::NAN; 9]).unwrap();
    assert!(nanmin.is_nan() && nanmax.is_nan());
    let infinite = f64::INFINITY;
    assert_eq!(with_a_nan(&[infinite; 9]), Ok((infinite, infinite, infinite, infinite, 0, 0)));
}

#[test]
fn the_mean_of_integers_adds_them_exactly() {
    let mut a = vec![1u32; 1 << 10];
    a[0] = (1 << 31) - 1023;
    assert_eq!(exact_mean(&a[..]), Ok((1 << 21) as f32));
}
