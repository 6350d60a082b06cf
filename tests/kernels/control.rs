//! `while`, `break` and `continue`, local arrays and lists.

use ndkernel::{Uninit, ndkernel};
use std::mem::MaybeUninit;

ndkernel! {
    fn find(a: &[u8; H, W], wanted: u8) -> (i32, i32, u32) {
        let mut row: i32 = -1;
        let mut column: i32 = -1;
        let mut seen: u32 = 0;
        for y, x {
            wrap(seen += 1);
            if a[y, x] == wanted { row = y; column = x; break; }
        }
        (row, column, seen)
    }

    fn leading(a: &[u8; H, W], out: &mut [u32; H]) {
        for y {
            out[y] = 0;
            for x {
                if a[y, x] == 0 { break; } else if a[y, x] == 1 { continue; }
                sat(out[y] += 100 / a[y, x]);
            }
        }
    }

    fn first_square_above(limit: &[u32; 1]) -> u64 {
        let mut found: u64 = 0;
        for n in 0..1 << 62 { if n * n > limit[0] { found = n; break; } }
        found
    }

    #[explain]
    fn collatz(a: &[u32; N], out: &mut [u16; N]) -> u64 {
        let mut total: u64 = 0;
        for n {
            let mut value: u32 = a[n];
            let mut steps: u16 = 0;
            while value > 1 {
                value = wrap(if value % 2 == 0 { value / 2 } else { 3 * value + 1 });
                sat(steps += 1);
            }
            out[n] = steps;
            wrap(total += steps);
        }
        total
    }

    fn gcd(mut a: u16, mut b: u16) -> u16 {
        while b != 0 {
            let rest = a % b;
            a = b;
            b = rest;
        }
        a
    }

    /// It would never end for 0.
    fn trailing_zeros(mut a: u8) -> u8 {
        let mut zeros: u8 = 0;
        while true {
            if a & 1 == 1 { break; }
            a >>= 1;
            wrap(zeros += 1);
        }
        zeros
    }

    #[explain]
    fn divisors(a: &[u16; N], by: u8, out: &mut [u16; N]) {
        out[..] = gcd(a, 12) + 0 * gcd(18, a);
        wrap(out[..] += if by != 0 { trailing_zeros(by) } else { 0 });
    }
}

#[test]
fn a_break_leaves_its_own_loop_and_all_of_its_indices() {
    let a = [[5u8, 1, 4], [2, 0, 4]];
    assert_eq!([find(&a, 4), find(&a, 9)], [Ok((0, 2, 3)), Ok((-1, -1, 6))]);
    let mut out = [0; 2];
    leading(&a, &mut out).unwrap();
    assert_eq!(out, [45, 50]);
}

#[test]
fn a_loop_that_breaks_skips_its_other_iterations() {
    assert_eq!(first_square_above(&[99u32]), Ok(10));
}

#[test]
fn a_while_runs_in_kernels_and_in_helpers() {
    let mut out = [0; 4];
    assert_eq!(collatz(&[0u32, 1, 6, 27], &mut out), Ok(119));
    assert_eq!(out, [0, 0, 8, 111]);
    divisors(&[0u16, 7, 18, 40], 0, &mut out).unwrap();
    assert_eq!(out, [12, 1, 6, 4]);
    divisors(&[0u16, 7, 18, 40], 40, &mut out).unwrap();
    assert_eq!(out, [15, 4, 9, 7]);
    assert!([COLLATZ_PLAN, DIVISORS_PLAN].iter().all(|plan| !plan.contains("not optimised")));
}

ndkernel! {
    fn all_but_first(a: &[u8; N], out: &mut [u8; H, W]) {
        for y, x {
            out[y, x] = 0;
            if y == 0 { if x == 0 { continue; } }
            out[y, x] = a[y + x - 1];
        }
    }

    fn marks(a: &[u8; N], out: &mut [u8; N]) {
        for n {
            out[n] = 1;
            if a[n] == 0 { continue; }
        }
    }
}

#[test]
fn entry_checks_count_what_a_continue_skips() {
    let mut out = [[9; 2]; 2];
    all_but_first(&[3u8, 4], &mut out).unwrap();
    assert_eq!(out, [[0, 3], [3, 4]]);
    assert!(all_but_first(&[3u8], &mut out).is_err());
}

#[test]
fn a_store_before_every_continue_fills_its_output() {
    let mut memory = MaybeUninit::<[u8; 2]>::uninit();
    marks(&[0u8, 5], &mut Uninit::from(&mut memory)).unwrap();
}

ndkernel! {
    fn mode(a: &[u8; H, W]) -> u8 {
        let mut bins: [u32; 256] = 0;
        for y, x { wrap(bins[a[y, x]] += 1); }
        argmax(bins)
    }

    fn reverse_rows(a: &mut [u8; H, W]) where W <= 16 {
        for y {
            let mut row: [u8; W] = a[y];
            a[y, :] = row[::-1];
        }
    }

    fn fresh_each_time(a: &[u8; N], out: &mut [u8; N]) {
        let mut table: [u8; 2, 2] = [[1, 2], [3; 2]];
        for n {
            let mut table: [u8; 2, 2] = table;
            sat(table[0, n % 2] += a[n]);
            out[n] = sat(sum(table));
        }
    }

    fn pixels(a: &[i16; N], out: &mut [u8; N, 3]) -> f32 {
        let weights: [f32; 3] = [1, 0.5, 0.25];
        out[n, :] = [sat(a[n]), wrap(a[n]), 7];
        sum(out[0] * weights) + max([a, -a])
    }
}

#[test]
fn a_local_array_is_filled_each_time_that_it_is_declared() {
    assert_eq!(mode(&[[7u8, 200, 7], [200, 200, 1]]), Ok(200));
    let mut a = [[1u8, 2, 3], [4, 5, 6]];
    reverse_rows(&mut a).unwrap();
    assert_eq!(a, [[3, 2, 1], [6, 5, 4]]);
    let mut out = [0; 3];
    fresh_each_time(&[10u8, 20, 30], &mut out).unwrap();
    assert_eq!(out, [19, 29, 39]);
}

#[test]
fn a_list_is_an_array_and_passes_on_the_destinations_type() {
    let mut out = [[0; 3]; 2];
    assert_eq!(pixels(&[300i16, -400], &mut out), Ok(255.0 + 22.0 + 1.75 + 400.0));
    assert_eq!(out, [[255, 44, 7], [0, 112, 7]]);
}
