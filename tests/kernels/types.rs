//! All eleven element types at ranks 1 to 4, with their extreme values.

use ndkernel::{View, ViewMut, ndkernel};

macro_rules! at_each_rank {
    ($($module:ident, $ty:ident: $values:expr;)*) => {$(
        mod $module {
            use super::*;

            at_each_rank!($ty, $values, rank_1, 1, [37]);
            at_each_rank!($ty, $values, rank_2, 2, [3, 17]);
            at_each_rank!($ty, $values, rank_3, 3, [2, 3, 5]);
            at_each_rank!($ty, $values, rank_4, 4, [2, 3, 2, 4]);
        }
    )*};
    ($ty:ident, $values:expr, $test:ident, $rank:literal, $shape:expr) => {
        #[test]
        fn $test() {
            ndkernel! { <$rank, RowMajor>
                fn choose(a: &[$ty; ..], b: &[$ty; ..] as Strided, key: $ty, out: &mut [$ty; ..]) -> u32 {
                    out[..] = if a == key { b } else { a };
                    count(out != b)
                }
            }
            let (values, shape): ([$ty; 3], [usize; $rank]) = ($values, $shape);
            let data: Vec<_> = (0..shape.iter().product()).map(|at: usize| values[at * at / 5 % 3]).collect();
            let a = View::new(&data, shape).unwrap();
            let b = a.flip($rank - 1).unwrap();
            let mut out = vec![values[2]; data.len()];
            let differing = choose(a, b, values[0], ViewMut::new(&mut out, shape).unwrap());

            let chosen = a.iter().zip(b).map(|(&a, &b)| if a == values[0] { b } else { a });
            assert_eq!(out, chosen.collect::<Vec<_>>());
            assert_eq!(differing, Ok(out.iter().zip(b).filter(|(out, b)| out != b).count() as u32));
        }
    };
}

at_each_rank! {
    of_bool, bool: [true, false, true];
    of_u8, u8: [u8::MAX, 0, 7];
    of_i8, i8: [i8::MIN, i8::MAX, 0];
    of_u16, u16: [u16::MAX, 0, 7];
    of_i16, i16: [i16::MIN, i16::MAX, 0];
    of_u32, u32: [u32::MAX, 0, 7];
    of_i32, i32: [i32::MIN, i32::MAX, 0];
    of_u64, u64: [u64::MAX, 0, 7];
    of_i64, i64: [i64::MIN, i64::MAX, 0];
    of_f32, f32: [f32::MIN, f32::INFINITY, 0.1];
    of_f64, f64: [f64::MIN, f64::INFINITY, 0.1];
}

macro_rules! exact_at_the_extremes {
    ($($ty:ident $test:ident)*) => {$(
        #[test]
        fn $test() {
            ndkernel! {
                fn arithmetic(a: &[$ty; N], b: &[$ty; N], out: &mut [$ty; 7, N]) -> ($ty, $ty, $ty, f32) {
                    out[0, :] = sat(a + b);
                    out[1, :] = sat(a - b);
                    out[2, :] = wrap(a * b);
                    out[3, :] = (a + b) >> 1;
                    out[4, :] = sat(abs_diff(a, b));
                    out[5, :] = sat(-a);
                    out[6, :] = sat(div_floor(a, b | 1));
                    (min(a), max(a), sat(sum(a) >> 6), mean(a))
                }
            }
            let values = [$ty::MIN, $ty::MIN + 1, $ty::MAX / 2, 0, 3, $ty::MAX - 1, $ty::MAX];
            let a: [$ty; 49] = std::array::from_fn(|at| values[at / 7]);
            let b: [$ty; 49] = std::array::from_fn(|at| values[at % 7]);
            let mut out = [[0 as $ty; 49]; 7];
            let returned = arithmetic(&a, &b, &mut out);

            let sat = |value: i128| value.clamp($ty::MIN.into(), $ty::MAX.into()) as $ty;
            for at in 0..49 {
                let (x, y) = (i128::from(a[at]), i128::from(b[at]));
                let quotient = (x * (y | 1).signum()).div_euclid((y | 1).abs());
                let wrapped = a[at].wrapping_mul(b[at]).into();
                let exact = [x + y, x - y, wrapped, (x + y) >> 1, (x - y).abs(), -x, quotient];
                assert_eq!(out.map(|row| row[at]), exact.map(sat), "{x}, {y}");
            }
            let sum: i128 = a.iter().map(|&value| i128::from(value)).sum();
            assert_eq!(returned, Ok(($ty::MIN, $ty::MAX, sat(sum >> 6), sum as f32 / 49.0)));
        }
    )*};
}

exact_at_the_extremes! {
    u8 u8_is_exact
    i8 i8_is_exact
    u16 u16_is_exact
    i16 i16_is_exact
    u32 u32_is_exact
    i32 i32_is_exact
    u64 u64_is_exact
    i64 i64_is_exact
}
