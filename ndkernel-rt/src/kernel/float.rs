//! The float functions of the kernel language: from `std` where there is one, and else from `libm`.
//! With them are the operations on bits from which the compiler builds forms of its own for `f32`.

macro_rules! functions {
    ($($name:ident($($arg:ident),*) = $method:ident or $single:ident, $double:ident;)*) => {
        pub trait Float {
            $(fn $name(self $(, $arg: Self)*) -> Self;)*

            /// The `k` for which a normal `f32` is `2^k` times its `significand`.
            #[inline(always)]
            fn exponent(self) -> f32 where Self: Into<f32> {
                doublings(self.into()) as f32
            }

            /// Between `sqrt(1/2)` and `sqrt(2)`.
            #[inline(always)]
            fn significand(self) -> f32 where Self: Into<f32> {
                let value = self.into();
                f32::from_bits(value.to_bits().wrapping_sub(doublings(value).cast_unsigned() << 23))
            }

            /// The `f32` whose biased exponent is in the low bits of this one.
            #[inline(always)]
            fn power_of_two(self) -> f32 where Self: Into<f32> {
                f32::from_bits(self.into().to_bits() << 23)
            }

            #[inline(always)]
            fn with_sign_of(self, other: f32) -> f32 where Self: Into<f32> {
                self.into().copysign(other)
            }
        }

        impl Float for f32 {
            $(functions!(@ $name($($arg),*) $method $single);)*
        }

        impl Float for f64 {
            $(functions!(@ $name($($arg),*) $method $double);)*
        }
    };
    (@ $name:ident($($arg:ident),*) $method:ident $function:ident) => {
        #[inline(always)]
        fn $name(self $(, $arg: Self)*) -> Self {
            #[cfg(feature = "std")]
            return Self::$method(self $(, $arg)*);
            #[cfg(not(feature = "std"))]
            return without_std::$function(self $(, $arg)*);
        }
    };
}

#[inline(always)]
fn doublings(value: f32) -> i32 {
    value.to_bits().wrapping_sub(core::f32::consts::FRAC_1_SQRT_2.to_bits()).cast_signed() >> 23
}

functions! {
    round() = round_ties_even or roundevenf, roundeven;
    floor() = floor or floorf, floor;
    ceil() = ceil or ceilf, ceil;
    trunc() = trunc or truncf, trunc;
    sqrt() = sqrt or sqrtf, sqrt;
    exp() = exp or expf, exp;
    ln() = ln or logf, log;
    log2() = log2 or log2f, log2;
    log10() = log10 or log10f, log10;
    sin() = sin or sinf, sin;
    cos() = cos or cosf, cos;
    tanh() = tanh or tanhf, tanh;
    pow(exponent) = powf or powf, pow;
    atan2(x) = atan2 or atan2f, atan2;
    fma(factor, addend) = mul_add or fmaf, fma;
}

#[cfg(any(test, not(feature = "std")))]
mod without_std {
    #[cfg(not(feature = "std"))]
    pub use libm::*;

    /// Within 1 ulp, in half the instructions of `libm`'s and with no division.
    #[inline(always)]
    pub fn expf(x: f32) -> f32 {
        /// Adding it rounds to a whole number, which is then in the low bits.
        const ROUNDER: f32 = 12_582_912.0;
        /// ln 2 in two parts. The first is short, so its product with a small integer is exact.
        const LN_2: [f32; 2] = [355.0 / 512.0, -2.121_944_4e-4];
        /// The series of (e^r - 1 - r) / r^2, from its highest power down.
        const SERIES: [f32; 6] = [1. / 5040., 1. / 720., 1. / 120., 1. / 24., 1. / 6., 1. / 2.];

        #[cold]
        #[inline(never)]
        fn far_from_zero(x: f32) -> f32 {
            libm::expf(x)
        }

        if x.abs().to_bits() > 86f32.to_bits() {
            return far_from_zero(x);
        }
        let rounded = x * core::f32::consts::LOG2_E + ROUNDER;
        let halvings = rounded - ROUNDER;
        let rest = x - halvings * LN_2[0] - halvings * LN_2[1];
        let [a, b, c, d, e, f] = SERIES;
        let series = ((((a * rest + b) * rest + c) * rest + d) * rest + e) * rest + f;
        let near_one = 1.0 + (rest + rest * rest * series);
        f32::from_bits(near_one.to_bits().wrapping_add(rounded.to_bits() << 23))
    }

    #[test]
    fn exp_is_within_an_ulp() {
        for x in (0..=u32::MAX).step_by(4099).map(f32::from_bits) {
            let (found, exact) = (expf(x), libm::exp(x.into()) as f32);
            let apart = found.to_bits().abs_diff(exact.to_bits());
            assert!(
                apart <= 1 || found.is_nan() && exact.is_nan(),
                "exp({x}) is {found}, not {exact}"
            );
        }
    }
}
