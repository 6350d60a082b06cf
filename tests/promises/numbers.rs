//! Integers meet floats and `!` as they do in Rust and NumPy.

use ndkernel::ndkernel;

#[test]
fn a_quotient_converts_when_that_is_written() {
    ndkernel! {
        fn quotients(a: &[u8; 1]) -> (f32, f32, f32, f64, f32) {
            (a[0] / 255.0, (a[0] / 100) as f32, div_floor(a[0], 100), floor(a[0] / 100), (a[0] / 100) & 1)
        }
    }
    assert_eq!(quotients(&[102]), Ok((0.4, 1.0, 1.0, 1.0, 1.0)));
}

#[test]
fn not_flips_the_bits_of_an_unsigned_type() {
    ndkernel! {
        const LOW: u8 = 15;
        fn widened(x: u16) -> u16 { !x }

        fn high(a: &[u8; 1]) -> (u8, u32, u8) { (wrap(!a[0] >> 4), count(!a != 0), sat(!a[0])) }

        fn named(a: &[u8; 1], b: u16, mut c: u32) -> (u8, u8, u16, u32, u8) {
            let (whole, one) = (a, a[0]);
            let stage[i] = a[i] >> 1;
            c ^= 1;
            (!whole[0] & !one, !stage[0], !b, !c, !LOW)
        }

        fn combined(a: &[u8; 1], b: u16) -> (u16, u8, u8, u16, u16) {
            (!(a[0] | b), !(a[0] & 0xf0), !!a[0], widened(a[0]), !(a[0] as u16))
        }

        fn endless(a: &[i8; 1], k: u8) -> (i8, i8, u16, i16) where k <= 15 {
            (!a[0], !5, 0xffff & !(1 << k), !(k - 20))
        }

        fn checksum(a: &[u8; N]) -> (u8, u16) { (wrap(!sum(a)), !wrap::<u16>(sum(a))) }
    }
    assert_eq!([high(&[0]), high(&[255])], [Ok((15, 1, 255)), Ok((0, 0, 0))]);
    assert_eq!(named(&[6], 7, 8), Ok((!6, !3, !7, !9, !15)));
    assert_eq!(combined(&[0x36], 0x100), Ok((!0x136, !0x30, 0x36, !0x36, !0x36)));
    assert_eq!(endless(&[3], 9), Ok((!3, !5, !(1 << 9), !-11)));
    assert_eq!(checksum(&[200, 100]), Ok((!44, !300)));
}

#[test]
fn rounding_an_integer_leaves_it() {
    ndkernel! {
        fn rounded(a: &[i64; 1]) -> (i64, i64, i64, i32) {
            (floor(a[0]), ceil(a[0]), trunc(a[0]), sat(round(a[0])))
        }
    }
    assert_eq!(rounded(&[16_777_217]), Ok((16_777_217, 16_777_217, 16_777_217, 16_777_217)));
}

#[test]
fn a_mean_of_integers_is_as_exact_as_its_destination() {
    ndkernel! {
        fn average(x: u32, y: u32) -> f64 { mean(|i in 0..2| if i == 0 { x } else { y }) }

        fn means(t: &[u32; 1, 2], out: &mut [f64; 1]) -> (f64, f64, f64, f32, u32, u32) {
            let (m, rows) = (mean(t), mean(t, axis = 1));
            out[..] = rows;
            (mean(t) as f64, m - 1, average(t[0, 0], t[0, 1]), m, sat(round(m)), count(t > m))
        }
    }
    let (mut out, exact) = ([0.0], 1_700_000_002);
    let found = means(&[[exact - 1, exact + 1]], &mut out).unwrap();
    let double = f64::from(exact);
    assert_eq!((found, out), ((double, double - 1.0, double, exact as f32, exact, 1), [double]));
}

#[test]
fn the_sum_under_a_mean_is_not_rounded() {
    ndkernel! {
        fn flat(w: &[u8; N], level: f32, out: &mut [u8; 1]) -> (u32, u8, bool, u8) {
            let stored = if N > 0 { out[0] = 1; mean(w) } else { 0.0 };
            (count(w > mean(w)), sat(mean(w)), mean(w) == level, sat(stored))
        }

        fn scaled(w: &[u32; N]) -> (u32, u32) { (count(w <= 1.0 * max(w)), count(w > sum(w) * 1.0 / N)) }
    }
    assert_eq!(flat(&vec![241; 321 * 241], 241.0, &mut [0]), Ok((0, 241, true, 241)));
    assert_eq!(scaled(&[16_777_217; 2]), Ok((2, 0)));
}

#[test]
fn the_index_of_a_stage_may_be_a_quotient() {
    ndkernel! {
        fn steps(out: &mut [f32; 4]) { let ramp[i] = 0.5 * i; out[i] = ramp[i / 2]; }
    }
    let mut out = [9.0; 4];
    steps(&mut out).unwrap();
    assert_eq!(out, [0.0, 0.0, 0.5, 0.5]);
}

#[test]
fn an_integer_is_compared_with_a_literal_exactly() {
    ndkernel! {
        fn tests(t: &[u32; N]) -> (u32, u32, u32, u32, u32, u32) {
            (count(t > 1.7e9), count(16_777_217.0 == t), count(t != 2.5), count(t <= 2.5), count(t < 1e300), count(t >= f32::NAN))
        }
    }
    assert_eq!(
        tests(&[1_700_000_001, 1_700_000_000, 16_777_217, 16_777_216, 2, 3]),
        Ok((1, 1, 6, 1, 6, 0))
    );
}

macro_rules! compared {
    ($($name:ident: $integer:ty, $float:ty;)*) => {$(
        #[test]
        fn $name() {
            ndkernel! {
                fn order(n: &[$integer; 1], x: $float) -> (bool, bool, bool, bool, bool, bool) {
                    (n[0] < x, x >= n[0], n[0] == x, x != n[0], n[0] >= x, x < n[0])
                }

                fn in_a_loop(n: &[$integer; N], x: $float) -> (bool, bool, bool, bool, bool, bool) {
                    (all(n < x), all(x >= n), all(n == x), all(x != n), all(n >= x), all(x < n))
                }
            }
            let edges = [0, 1 << 8, 1 << 24, 1 << 31, 1 << 32, 1 << 53, 1 << 63, 1 << 64];
            let near = edges.into_iter().flat_map(|edge: i128| [edge, -edge]).flat_map(|edge| edge - 3..=edge + 3);
            for n in near.filter_map(|n| <$integer>::try_from(n).ok()) {
                let rounded = n as $float;
                for x in [rounded.next_down(), rounded, rounded.next_up(), <$float>::INFINITY, <$float>::MIN, <$float>::NAN] {
                    let by_fraction = x.floor().partial_cmp(&x).map(|fraction| i128::from(n).cmp(&(x.floor() as i128)).then(fraction));
                    let [less, equal, greater] = [-1, 0, 1].map(|sign| by_fraction == Some(sign.cmp(&0)));
                    let expected = (less, less || equal, equal, !equal, greater || equal, greater);
                    assert_eq!([order(&[n], x), in_a_loop(&[n; 40], x)], [Ok(expected); 2], "{n} and {x}");
                }
            }
        }
    )*};
}

compared! {
    u32_is_compared_with_f32_exactly: u32, f32;
    i32_is_compared_with_f32_exactly: i32, f32;
    u8_is_compared_with_f64_exactly: u8, f64;
    i64_is_compared_with_f32_exactly: i64, f32;
    u64_is_compared_with_f64_exactly: u64, f64;
    i64_is_compared_with_f64_exactly: i64, f64;
}
