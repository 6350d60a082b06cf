//! Loads and stores at any alignment, `offset` bytes from a pointer.

use super::Vector;
use super::arch::*;

/// # Safety
///
/// The 32 bytes must be readable.
#[inline(always)]
pub unsafe fn load<T>(from: *mut T, offset: isize) -> Vector {
    // SAFETY: the caller vouches for the bytes.
    unsafe { from.byte_offset(offset).cast::<Unaligned<Vector>>().read().0 }
}

/// # Safety
///
/// The 16 bytes must be readable.
#[inline(always)]
pub unsafe fn load_half<T>(from: *mut T, offset: isize) -> __m128i {
    // SAFETY: the caller vouches for the bytes.
    unsafe { from.byte_offset(offset).cast::<Unaligned<__m128i>>().read().0 }
}

/// # Safety
///
/// The 8 bytes must be readable.
#[inline(always)]
pub unsafe fn load_quarter<T>(from: *mut T, offset: isize) -> __m128i {
    // SAFETY: the caller vouches for the bytes.
    unsafe { _mm_set_epi64x(0, from.byte_offset(offset).cast::<Unaligned<i64>>().read().0) }
}

/// # Safety
///
/// The 32 bytes must be writable.
#[inline(always)]
pub unsafe fn store<T>(to: *mut T, offset: isize, value: Vector) {
    // SAFETY: the caller vouches for the bytes.
    unsafe { to.byte_offset(offset).cast::<Unaligned<Vector>>().write(Unaligned(value)) }
}

/// It gives LLVM a typed access, where `read_unaligned` gives it a copy of bytes to see through.
#[repr(C, packed)]
struct Unaligned<T>(T);
