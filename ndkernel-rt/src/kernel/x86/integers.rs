//! Integer idioms that take AVX2 a few instructions. A constant that is 1 says yes.

use super::Vector;
use super::arch::*;

/// `(a * b) >> 32` in lanes of 32 bits.
#[inline]
#[target_feature(enable = "avx2")]
pub fn high_product<const SIGNED: u8>(a: Vector, b: Vector) -> Vector {
    let product = |a, b| if SIGNED == 1 { _mm256_mul_epi32(a, b) } else { _mm256_mul_epu32(a, b) };
    let odd = product(_mm256_srli_epi64::<32>(a), _mm256_srli_epi64::<32>(b));
    _mm256_blend_epi32::<0b1010_1010>(_mm256_srli_epi64::<32>(product(a, b)), odd)
}

/// `(a + b) >> 1` in lanes of 32 bits: the bits that both have, and half of those that one has.
#[inline]
#[target_feature(enable = "avx2")]
pub fn halving_add<const SIGNED: u8>(a: Vector, b: Vector) -> Vector {
    let one = _mm256_xor_si256(a, b);
    let half = if SIGNED == 1 { _mm256_srai_epi32::<1>(one) } else { _mm256_srli_epi32::<1>(one) };
    _mm256_add_epi32(_mm256_and_si256(a, b), half)
}

/// `sat((a * b) >> 15)` in lanes of `i16`.
#[inline]
#[target_feature(enable = "avx2")]
pub fn q15_product<const ROUNDS: u8>(a: Vector, b: Vector) -> Vector {
    let wrapped = match ROUNDS {
        1 => _mm256_mulhrs_epi16(a, b),
        _ => _mm256_or_si256(
            _mm256_slli_epi16::<1>(_mm256_mulhi_epi16(a, b)),
            _mm256_srli_epi16::<15>(_mm256_mullo_epi16(a, b)),
        ),
    };
    // Only the square of `i16::MIN` overflows, and no other product gives what it wraps to.
    _mm256_xor_si256(wrapped, _mm256_cmpeq_epi16(wrapped, _mm256_set1_epi16(i16::MIN)))
}
