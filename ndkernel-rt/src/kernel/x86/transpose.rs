//! A transposing copy, a tile of registers at a time.

use super::arch::*;
use super::shuffles::zip_halves;
use super::{Vector, load_half, store};

/// Makes element `j` of row `i` of `to` that of element `i` of row `j` of `from`. Each is a
/// pointer to its first element and the bytes from row to row, and `to` has `rows` rows of
/// `columns`. An element has `SIZE` bytes, and `ROWS` is `16 / SIZE`.
///
/// # Safety
///
/// The machine must have AVX2. All those elements must exist, and the two must not overlap.
/// `rows` must be at least `ROWS`, and `columns` at least twice that.
#[target_feature(enable = "avx2")]
pub unsafe fn transpose<const SIZE: usize, const ROWS: usize>(
    (from, from_pitch): (*mut u8, isize),
    (to, to_pitch): (*mut u8, isize),
    [rows, columns]: [isize; 2],
) {
    let (size, height) = (SIZE as isize, ROWS as isize);
    // A strip finishes the cache lines that it writes before it moves on.
    let strip = 4 * height;
    // A last tile that would stick out is moved back, and copies some elements again.
    let mut left = 0;
    while left < columns {
        let mut top = 0;
        while top < rows {
            let (i, mut column) = (top.min(rows - height), left);
            while column < columns.min(left + strip) {
                let j = column.min(columns - 2 * height);
                // SAFETY: the tile at row `i` and column `j` is within both arrays.
                unsafe {
                    let from = from.offset(j * from_pitch + i * size);
                    let to = to.offset(i * to_pitch + j * size);
                    tile::<SIZE, ROWS>(from, from_pitch, to, to_pitch);
                }
                column += 2 * height;
            }
            top += height;
        }
        left += strip;
    }
}

/// Two squares side by side, one in each half of `ROWS` registers.
///
/// # Safety
///
/// `from` must have `2 * ROWS` rows of 16 bytes, and `to` must have `ROWS` rows of 32.
#[inline]
#[target_feature(enable = "avx2")]
unsafe fn tile<const SIZE: usize, const ROWS: usize>(
    from: *mut u8,
    from_pitch: isize,
    to: *mut u8,
    to_pitch: isize,
) {
    let mut rows = [_mm256_setzero_si256(); ROWS];
    for (at, row) in rows.iter_mut().enumerate() {
        let [upper, lower] = [at as isize * from_pitch, (at + ROWS) as isize * from_pitch];
        // SAFETY: both are among the caller's rows.
        *row = unsafe { _mm256_set_m128i(load_half(from, lower), load_half(from, upper)) };
    }
    for _ in 0..ROWS.ilog2() {
        rows = riffled::<SIZE, ROWS>(rows);
    }
    for (at, &row) in rows.iter().enumerate() {
        // SAFETY: it is one of the caller's rows.
        unsafe { store(to, at as isize * to_pitch, row) };
    }
}

/// Rotates the bits of each element's row and column number by one place.
#[inline]
#[target_feature(enable = "avx2")]
fn riffled<const SIZE: usize, const ROWS: usize>(rows: [Vector; ROWS]) -> [Vector; ROWS] {
    let mut next = rows;
    for at in 0..ROWS / 2 {
        [next[2 * at], next[2 * at + 1]] = zip_halves::<SIZE>(rows[at], rows[at + ROWS / 2]);
    }
    next
}
