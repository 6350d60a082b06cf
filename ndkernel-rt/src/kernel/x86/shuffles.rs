//! Moves between lanes. `SIZE` is that of a lane, in bytes.

use super::Vector;
use super::arch::*;

/// The `pshufb` pattern, for both halves of a vector, in which byte `$at` is byte `$source`.
macro_rules! pattern {
    (|$at:ident| $source:expr) => {
        const {
            let (mut bytes, mut $at) = ([0u8; 32], 0);
            while $at < 16 {
                bytes[$at] = $source as u8;
                bytes[$at + 16] = bytes[$at];
                $at += 1;
            }
            // SAFETY: any 32 bytes are a vector.
            unsafe { core::mem::transmute::<[u8; 32], Vector>(bytes) }
        }
    };
}

/// In a pattern, a byte that becomes 0.
const NOTHING: usize = 0x80;

/// Undoes the mixing of halves by an instruction that packs two vectors into one.
#[inline]
#[target_feature(enable = "avx2")]
pub fn in_order(packed: Vector) -> Vector {
    _mm256_permute4x64_epi64::<0b11_01_10_00>(packed)
}

#[inline]
#[target_feature(enable = "avx2")]
pub fn reverse<const SIZE: usize>(a: Vector) -> Vector {
    let halves = _mm256_shuffle_epi8(a, pattern!(|at| 16 - SIZE - at / SIZE * SIZE + at % SIZE));
    _mm256_permute4x64_epi64::<0b01_00_11_10>(halves)
}

/// Within each half, takes lanes from its two quarters in turn.
#[inline]
#[target_feature(enable = "avx2")]
pub fn zip_quarters<const SIZE: usize>(a: Vector) -> Vector {
    _mm256_shuffle_epi8(a, pattern!(|at| at / SIZE % 2 * 8 + at / SIZE / 2 * SIZE + at % SIZE))
}

/// Takes lanes from `a` and `b` in turn, within each half.
#[inline]
#[target_feature(enable = "avx2")]
pub(super) fn zip_halves<const SIZE: usize>(a: Vector, b: Vector) -> [Vector; 2] {
    match SIZE {
        1 => [_mm256_unpacklo_epi8(a, b), _mm256_unpackhi_epi8(a, b)],
        2 => [_mm256_unpacklo_epi16(a, b), _mm256_unpackhi_epi16(a, b)],
        4 => [_mm256_unpacklo_epi32(a, b), _mm256_unpackhi_epi32(a, b)],
        _ => [_mm256_unpacklo_epi64(a, b), _mm256_unpackhi_epi64(a, b)],
    }
}

/// Takes lanes from `a` and `b` in turn.
#[inline]
#[target_feature(enable = "avx2")]
pub fn zip2<const SIZE: usize>(a: Vector, b: Vector) -> [Vector; 2] {
    let [low, high] = zip_halves::<SIZE>(a, b);
    [_mm256_permute2x128_si256::<0x20>(low, high), _mm256_permute2x128_si256::<0x31>(low, high)]
}

/// The even lanes of `a` and then `b`, and their odd ones.
#[inline]
#[target_feature(enable = "avx2")]
pub fn unzip2<const SIZE: usize>(a: Vector, b: Vector) -> [Vector; 2] {
    let sort = pattern!(|at| (at % 8 / SIZE * 2 + at / 8) * SIZE + at % SIZE);
    let (a, b) = (_mm256_shuffle_epi8(a, sort), _mm256_shuffle_epi8(b, sort));
    [in_order(_mm256_unpacklo_epi64(a, b)), in_order(_mm256_unpackhi_epi64(a, b))]
}

// Three does not divide the lanes of a half. So the lanes that belong to one channel are at
// different places in three consecutive halves, and two blends and one shuffle collect them.

/// Each lane from the vector whose number is `(place + TURN) % 3`.
#[inline]
#[target_feature(enable = "avx2")]
fn in_turns<const SIZE: usize, const TURN: usize>(from: [Vector; 3]) -> Vector {
    let second = pattern!(|at| if (at / SIZE + TURN) % 3 == 1 { NOTHING } else { 0 });
    let third = pattern!(|at| if (at / SIZE + TURN) % 3 == 2 { NOTHING } else { 0 });
    _mm256_blendv_epi8(_mm256_blendv_epi8(from[0], from[1], second), from[2], third)
}

/// Each lane from the one of three consecutive halves that has `CHANNEL` at its place, in order.
#[inline]
#[target_feature(enable = "avx2")]
fn channel<const SIZE: usize, const CHANNEL: usize>(from: [Vector; 3]) -> Vector {
    let second = pattern!(|at| if (at + 16) / SIZE % 3 == CHANNEL { NOTHING } else { 0 });
    let third = pattern!(|at| if (at + 32) / SIZE % 3 == CHANNEL { NOTHING } else { 0 });
    let mixed = _mm256_blendv_epi8(_mm256_blendv_epi8(from[0], from[1], second), from[2], third);
    _mm256_shuffle_epi8(mixed, pattern!(|at| ((at / SIZE * 3 + CHANNEL) * SIZE + at % SIZE) % 16))
}

/// Moves each lane of `CHANNEL` to the place that it has in its half when three are interleaved.
#[inline]
#[target_feature(enable = "avx2")]
fn placed<const SIZE: usize, const CHANNEL: usize>(a: Vector) -> Vector {
    let places = pattern!(|at| {
        let mut byte = at;
        while byte / SIZE % 3 != CHANNEL {
            byte += 16;
        }
        byte / SIZE / 3 * SIZE + at % SIZE
    });
    _mm256_shuffle_epi8(a, places)
}

/// Takes lanes from `a`, `b` and `c` in turn.
#[inline]
#[target_feature(enable = "avx2")]
pub fn zip3<const SIZE: usize>(a: Vector, b: Vector, c: Vector) -> [Vector; 3] {
    let all = [placed::<SIZE, 0>(a), placed::<SIZE, 1>(b), placed::<SIZE, 2>(c)];
    let turns = [in_turns::<SIZE, 0>(all), in_turns::<SIZE, 1>(all), in_turns::<SIZE, 2>(all)];
    let [first, second, third] = [turns[0], turns[16 / SIZE % 3], turns[32 / SIZE % 3]];
    [
        _mm256_permute2x128_si256::<0x20>(first, second),
        _mm256_blend_epi32::<0xf0>(third, first),
        _mm256_permute2x128_si256::<0x31>(second, third),
    ]
}

/// Every third lane of `a`, `b` and then `c`, from each of the first three.
#[inline]
#[target_feature(enable = "avx2")]
pub fn unzip3<const SIZE: usize>(a: Vector, b: Vector, c: Vector) -> [Vector; 3] {
    let halves = [
        _mm256_blend_epi32::<0xf0>(a, b),
        _mm256_permute2x128_si256::<0x21>(a, c),
        _mm256_blend_epi32::<0xf0>(b, c),
    ];
    [channel::<SIZE, 0>(halves), channel::<SIZE, 1>(halves), channel::<SIZE, 2>(halves)]
}

/// Swaps neighbouring runs of `SIZE` bytes: a step in folding a vector.
#[inline]
#[target_feature(enable = "avx2")]
pub fn swap<const SIZE: usize>(a: Vector) -> Vector {
    match SIZE {
        16 => _mm256_permute4x64_epi64::<0b01_00_11_10>(a),
        _ => _mm256_shuffle_epi8(a, pattern!(|at| at ^ SIZE)),
    }
}
