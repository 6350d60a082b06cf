//! Eight `f32` lanes, each treated as the portable loops treat one value.

use super::Vector;
use super::arch::*;

macro_rules! functions {
    ($($name:ident($($arg:ident),*) $body:block)*) => {$(
        #[inline]
        #[target_feature(enable = "avx2,fma")]
        pub fn $name($($arg: Vector),*) -> Vector {
            $(let $arg = _mm256_castsi256_ps($arg);)*
            _mm256_castps_si256($body)
        }
    )*};
}

functions! {
    add(a, b) { _mm256_add_ps(a, b) }
    sub(a, b) { _mm256_sub_ps(a, b) }
    mul(a, b) { _mm256_mul_ps(a, b) }
    div(a, b) { _mm256_div_ps(a, b) }
    fma(a, b, c) { _mm256_fmadd_ps(a, b, c) }
    neg(a) { _mm256_xor_ps(a, _mm256_set1_ps(-0.0)) }
    abs(a) { _mm256_andnot_ps(_mm256_set1_ps(-0.0), a) }
    sqrt(a) { _mm256_sqrt_ps(a) }
    round(a) { _mm256_round_ps::<{ _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC }>(a) }
    trunc(a) { _mm256_round_ps::<{ _MM_FROUND_TO_ZERO | _MM_FROUND_NO_EXC }>(a) }
    floor(a) { _mm256_floor_ps(a) }
    ceil(a) { _mm256_ceil_ps(a) }
    less(a, b) { _mm256_cmp_ps::<_CMP_LT_OQ>(a, b) }
    less_equal(a, b) { _mm256_cmp_ps::<_CMP_LE_OQ>(a, b) }
    equal(a, b) { _mm256_cmp_ps::<_CMP_EQ_OQ>(a, b) }
    not_equal(a, b) { _mm256_cmp_ps::<_CMP_NEQ_UQ>(a, b) }
    exponent(a) { _mm256_cvtepi32_ps(doublings(a)) }
    significand(a) { _mm256_castsi256_ps(_mm256_sub_epi32(_mm256_castps_si256(a), _mm256_slli_epi32::<23>(doublings(a)))) }
    power_of_two(a) { _mm256_castsi256_ps(_mm256_slli_epi32::<23>(_mm256_castps_si256(a))) }
    with_sign_of(a, b) { _mm256_xor_ps(a, _mm256_and_ps(_mm256_xor_ps(a, b), _mm256_set1_ps(-0.0))) }
    // `minps` and `maxps` give their second operand if either is NaN.
    min(a, b) { _mm256_blendv_ps(_mm256_min_ps(b, a), b, _mm256_cmp_ps::<_CMP_UNORD_Q>(b, b)) }
    max(a, b) { _mm256_blendv_ps(_mm256_max_ps(b, a), b, _mm256_cmp_ps::<_CMP_UNORD_Q>(b, b)) }
    nanmin(a, b) { _mm256_blendv_ps(_mm256_min_ps(b, a), b, _mm256_cmp_ps::<_CMP_UNORD_Q>(a, a)) }
    nanmax(a, b) { _mm256_blendv_ps(_mm256_max_ps(b, a), b, _mm256_cmp_ps::<_CMP_UNORD_Q>(a, a)) }
}

#[inline]
#[target_feature(enable = "avx2")]
fn doublings(a: __m256) -> Vector {
    let root = _mm256_castps_si256(_mm256_set1_ps(core::f32::consts::FRAC_1_SQRT_2));
    _mm256_srai_epi32::<23>(_mm256_sub_epi32(_mm256_castps_si256(a), root))
}

#[inline]
#[target_feature(enable = "avx2")]
pub fn from_i32(a: Vector) -> Vector {
    _mm256_castps_si256(_mm256_cvtepi32_ps(a))
}

/// As Rust's `as` to a type of at most 16 bits whose range is `LO..=HI`, in 32-bit lanes.
#[inline]
#[target_feature(enable = "avx2")]
pub fn to_small<const LO: i32, const HI: i32>(a: Vector) -> Vector {
    let a = _mm256_castsi256_ps(a);
    let number = if LO == 0 { a } else { _mm256_and_ps(a, _mm256_cmp_ps::<_CMP_ORD_Q>(a, a)) };
    let raised = _mm256_max_ps(number, _mm256_set1_ps(LO as f32));
    _mm256_cvttps_epi32(_mm256_min_ps(raised, _mm256_set1_ps(HI as f32)))
}

/// As Rust's `as i32`.
#[inline]
#[target_feature(enable = "avx2")]
pub fn to_i32(a: Vector) -> Vector {
    let a = _mm256_castsi256_ps(a);
    let number = _mm256_and_ps(a, _mm256_cmp_ps::<_CMP_ORD_Q>(a, a));
    // Whatever is out of range converts to `i32::MIN`, whose complement is `i32::MAX`.
    let too_large = _mm256_cmp_ps::<_CMP_GE_OQ>(a, _mm256_set1_ps(2_147_483_648.0));
    _mm256_xor_si256(_mm256_cvttps_epi32(number), _mm256_castps_si256(too_large))
}

/// `a / b`, for `a` in `0..2^24` and `b` in `1..2^24`. There, a quotient that is not whole is
/// too far from the next whole number to be rounded up to it.
#[inline]
#[target_feature(enable = "avx2")]
pub fn quotient(a: Vector, b: Vector) -> Vector {
    _mm256_cvttps_epi32(_mm256_div_ps(_mm256_cvtepi32_ps(a), _mm256_cvtepi32_ps(b)))
}
