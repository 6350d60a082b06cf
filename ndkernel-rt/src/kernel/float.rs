//! The float functions of the kernel language: from `std` where there is one, and else from `libm`.

macro_rules! functions {
    ($($name:ident($($arg:ident),*) = $method:ident or $single:ident, $double:ident;)*) => {
        pub trait Float {
            $(fn $name(self $(, $arg: Self)*) -> Self;)*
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
            return libm::$function(self $(, $arg)*);
        }
    };
}

functions! {
    round() = round_ties_even or roundevenf, roundeven;
    floor() = floor or floorf, floor;
    ceil() = ceil or ceilf, ceil;
    trunc() = trunc or truncf, trunc;
    sqrt() = sqrt or sqrtf, sqrt;
    exp() = exp or expf, exp;
    ln() = ln or logf, log;
    log10() = log10 or log10f, log10;
    sin() = sin or sinf, sin;
    cos() = cos or cosf, cos;
    tanh() = tanh or tanhf, tanh;
    pow(exponent) = powf or powf, pow;
    atan2(x) = atan2 or atan2f, atan2;
    fma(factor, addend) = mul_add or fmaf, fma;
}
