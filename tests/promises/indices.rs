//! A call is refused exactly when an access that would run leaves its array.

use ndkernel::{Error, View, ndkernel};

/// For each `name: (kernel's value) == model`, tries every small size and parameter. The kernel
/// stores to `out[i]`, and the model gives the index of `a` that is read for it, if any is.
macro_rules! exact {
    (|$a:ident, $i:ident, $p:ident, $M:ident, $N:ident| $($name:ident: ($($value:tt)*) == $model:expr;)*) => {$(
        #[test]
        #[allow(non_snake_case, unused_variables)]
        fn $name() {
            ndkernel! {
                fn kernel($a: &[u8; $M], $p: i8, out: &mut [u8; $N]) { out[$i] = $($value)*; }
            }
            agree(|a, p, out| kernel(a, p, out), |$i, $p, $M, $N| $model);
        }
    )*};
}

type Kernel = fn(&[u8], i8, &mut [u8]) -> Result<(), Error>;

fn agree(kernel: Kernel, model: fn(i32, i32, i32, i32) -> Option<i32>) {
    let (all, mut refusals) = (Vec::from_iter(1..=40), 0);
    for (m, n, p) in
        (0..40).flat_map(|m| (0..20).flat_map(move |n| (-2..6).map(move |p| (m, n, p))))
    {
        let a = &all[..m as usize];
        let read = |i| model(i, p, m, n).map_or(Some(0), |at| a.get(at as usize).copied());
        let expected: Option<Vec<u8>> = (0..n).map(read).collect();
        let mut out = vec![99; n as usize];
        assert_eq!(kernel(a, p as i8, &mut out).is_ok(), expected.is_some(), "M {m}, N {n}, p {p}");
        refusals += usize::from(expected.is_none());
        assert_eq!(out, expected.unwrap_or(vec![99; n as usize]), "M {m}, N {n}, p {p}");
    }
    assert!(refusals < 40 * 19 * 8, "no call with an element was accepted");
}

exact! { |a, i, p, M, N|
    guarded_by_the_length: (if i < M { a[i] } else { 0 }) == (i < M).then_some(i);
    guarded_one_too_far: (if i <= M { a[i] } else { 0 }) == (i <= M).then_some(i);
    guarded_at_one_end: (if i >= p { a[i - p] } else { 0 }) == (i >= p).then_some(i - p);
    guarded_by_a_parameter: (if p > 0 { a[i] } else { 0 }) == (p > 0).then_some(i);
    guarded_by_a_float: (if p as f32 * 0.5 > 1.0 { a[i] } else { 0 }) == (p > 2).then_some(i);
    guarded_by_either: (if i < p || i == 7 { a[2 * i] } else { 0 }) == (i < p || i == 7).then_some(2 * i);
    guarded_and_tested: (if i + p < M && a[i + p] > 0 { a[i + p] } else { 0 }) == (i + p < M).then_some(i + p);
    guarded_through_a_name: ({ let fits = i < 9; if !fits { 0 } else { a[i + p] } }) == (i < 9).then_some(i + p);
    second_half: (if i < p { 0 } else { a[i - p] }) == (i >= p).then_some(i - p);
    padded_with_another_element: (pad(a[i + p], a[i - 3])) == Some(if (0..M).contains(&(i + p)) { i + p } else { i - 3 });
    roll: (a[if i + 1 < N { i + 1 } else { 0 }]) == Some((i + 1) % N);
    pairs: (a[i - i % 2 + 1]) == Some(i | 1);
    swapped_pairs: (a[i ^ 1]) == Some(i ^ 1);
    by_parity: (if i % 2 == 0 { a[i + 1] } else { a[i - 1] }) == Some(i ^ 1);
    even_ones_only: (if (i + p) & 1 == 0 { a[i + 1] } else { 0 }) == ((i + p) & 1 == 0).then_some(i + 1);
    ten_bit_groups: (a[i / 4 * 5 + i % 4]) == Some(i / 4 * 5 + i % 4);
    remainders: (a[i % 3 + p]) == Some(i % 3 + p);
    ring: (a[mod_floor(i + p, 11)]) == Some((i + p).rem_euclid(11));
    squares: (a[i * i]) == Some(i * i);
    parabola: (a[(i - p) * (N - i)]) == Some((i - p) * (N - i));
    mirrored: (a[abs(i - p)]) == Some((i - p).abs());
    scrambled: (a[i * i % 13 + (i & p)]) == Some(i * i % 13 + (i & p));
    zoomed: (a[sat::<i32>(i * (p as f32 / 2.0))]) == Some(i * p / 2);
    last_if_any: (if p > 2 { max(a) } else { 0 }) == (p > 2).then_some(M - 1);
    found_if_any: (if M > 0 { a[argmax(a)] } else { 0 }) == (M > 0).then_some(M - 1);
    edge_if_any: (if i < p { a[edge(i)] } else { 0 }) == (i < p).then_some(i.min(M - 1));
    slanting_nest: (max(|j in 0..i + 1, k in 0..j * j % 3 + p| pad(a[0], 0))) == match (0..=i).any(|j| j * j % 3 + p > 0) {
        true => (M > 0).then_some(0),
        false => Some(-1),
    };
}

ndkernel! {
    fn join(a: &[u8; M], b: &[u8; N], out: &mut [u8; M + N]) { out[i] = if i < M { a[i] } else { b[i - M] }; }

    fn causal(a: &[f32; N], h: &[f32; K], out: &mut [f32; N]) {
        out[n] = sum(|k in 0..K| if k <= n { h[k] * a[n - k] } else { 0.0 });
    }

    fn darken(a: &[u8; N], dark: &[u8; M], on: bool, out: &mut [u8; N]) {
        if on { out[..] = sat(a - dark); } else { out[..] = a; }
    }

    fn windows(a: &[u8; N], taps: &[u8; 2], out: &mut [u64; N]) {
        out[i] = if i + 2 <= N { sum(a[i:i + 2] * taps) } else { 0 };
    }

    fn strides(a: &mut [u8; 8]) { for s in 0..3 { for i in 0..8 >> s { wrap(a[i << s] += 1); } } }

    fn pair_chroma(uyvy: &[u8; H, W, 2], v: &mut [u8; H, W]) { v[y, x] = uyvy[y, x - x % 2 + 1, 0]; }

    #[explain]
    fn hadamard(a: &mut [i32; N], stages: u8) where stages <= 20 {
        for s in 0..stages {
            for k in 0..N / 2 {
                let low = ((k >> s) << (s + 1)) + (k & ((1 << s) - 1));
                let (u, v) = (a[low], a[low + (1 << s)]);
                a[low] = wrap(u + v);
                a[low + (1 << s)] = wrap(u - v);
            }
        }
    }
}

#[test]
fn concatenation_and_a_causal_filter_run() {
    let (mut bytes, mut floats) = ([0u8; 3], [0f32; 3]);
    join(&[1u8], &[2u8, 3], &mut bytes).unwrap();
    causal(&[1f32, 2.0, 4.0], &[1f32, 10.0], &mut floats).unwrap();
    assert_eq!((bytes, floats), ([1, 2, 3], [1.0, 12.0, 24.0]));
}

#[test]
fn shapes_must_match_only_in_the_branch_that_runs() {
    let (mut out, mut sums) = ([0u8; 3], [9u64; 3]);
    darken(&[5u8, 6, 7], &[0u8][..0], false, &mut out).unwrap();
    assert!(darken(&[1u8, 1, 1], &[0u8][..], true, &mut out).is_err());
    windows(&[1u8, 2, 3], &[1u8, 10], &mut sums).unwrap();
    assert_eq!((out, sums), ([5, 6, 7], [21, 32, 0]));
}

#[test]
fn computed_indices_run() {
    let (mut a, mut v) = ([0u8; 8], [[0u8; 4]]);
    strides(&mut a).unwrap();
    pair_chroma(&[[[1u8, 0], [2, 0], [3, 0], [4, 0]]], &mut v).unwrap();
    assert_eq!((a, v), ([3, 1, 2, 1, 3, 1, 2, 1], [[2, 2, 4, 4]]));
    assert!(pair_chroma(View::new(&[0u8; 6], [1, 3, 2]).unwrap(), &mut [[0u8; 3]]).is_err());
}

#[test]
fn butterflies_are_walked_and_a_late_fault_writes_nothing() {
    let mut a = [1, 0, 1, 0, 0, 1, 1, 0];
    assert!(hadamard(&mut a[..6], 2).is_err() && hadamard(&mut a, 4).is_err());
    hadamard(&mut a, 3).unwrap();
    assert_eq!(a, [4, 2, 0, -2, 0, 2, 0, 2]);
    assert!(HADAMARD_PLAN.contains("walks the indices s in 0..stages, k in 0..N / 2"));
}

#[test]
fn constants_alone_are_checked_at_build_time_as_far_as_rustc_is_quick() {
    const SHORT: usize = 8;
    const LONG: usize = 20_000;
    ndkernel! {
        const ORDER: [u8; 4] = [3, 0, 9, 1];
        fn shuffled(a: &[u8; {SHORT}]) -> u32 {
            sum(|i in 0..4| if i != 2 { a[ORDER[i] + sat::<u8>(round(i * 0.75) * 1.25)] } else { 0 })
        }
        fn late(a: &[u8; {SHORT}]) -> u8 {
            max(|i in 0..{LONG}| a[(i * i) % 7 + (i ^ 21) / 19_990 * 8])
        }
    }
    assert_eq!(shuffled(&[0, 10, 20, 30, 40, 50, 60, 70]), Ok(30 + 10 + 30));
    assert!(late(&[0; SHORT]).is_err());
}

#[test]
fn lanes_touch_no_row_that_a_guard_rules_out() {
    ndkernel! {
        #[explain]
        fn two_rows_down(a: &mut [u32; H, W]) {
            for y in 0..H { for x in 0..W { if inside(a[y + 2, x]) { wrap(a[y + 2, x] += y + 1); } } }
        }
    }
    let mut a = [[0; 40]; 3];
    two_rows_down(&mut a).unwrap();
    assert_eq!(a, [[0; 40], [0; 40], [1; 40]]);
    // Storing an element back as it was would leave no trace in the values.
    let (_, outside) = TWO_ROWS_DOWN_PLAN.split_once("else").unwrap_or_default();
    assert!(!outside.contains("lanes"), "{TWO_ROWS_DOWN_PLAN}");
}
