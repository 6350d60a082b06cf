//! What generated loops tell LLVM, beyond their arithmetic.

use core::mem::MaybeUninit;
use core::slice;

/// Does nothing, but LLVM neither unrolls, vectorises nor software-pipelines a loop that has it.
///
/// The last is for correctness. The pipeliner that Rust 1.95 runs for the Cortex-M7 can leave a loop
/// with a stale copy of a value that is used two iterations later, as a biquad's state is. It takes
/// only loops of one block, and the label ends a block. Call it first in the body, so that the
/// rest is still scheduled as one.
#[inline(always)]
pub fn keep_rolled() {
    #[cfg(any(target_arch = "arm", target_arch = "riscv32"))]
    // SAFETY: there is no instruction.
    unsafe {
        core::arch::asm!("", options(nomem, nostack, preserves_flags));
        core::arch::asm!("/* {} */", label {}, options(nomem, nostack, preserves_flags));
    }
}

macro_rules! hidden_from_llvm {
    ($value:ident) => {{
        #[cfg(any(target_arch = "arm", target_arch = "riscv32"))]
        let mut $value = $value;
        #[cfg(any(target_arch = "arm", target_arch = "riscv32"))]
        #[allow(clippy::pointers_in_nomem_asm_block, reason = "a pointer is not followed")]
        // SAFETY: there is no instruction.
        unsafe {
            core::arch::asm!("/* {0} */", inout(reg) $value, options(pure, nomem, nostack, preserves_flags));
        }
        $value
    }};
}

/// The same pointer. LLVM cannot see that, so it keeps it in a register instead of working it out
/// again from a counter.
#[inline(always)]
pub fn pinned<T>(pointer: *mut T) -> *mut T {
    hidden_from_llvm!(pointer)
}

/// The same count. LLVM cannot see how small it is, so it does not write its loop out in full.
#[inline(always)]
pub fn opaque(count: u32) -> u32 {
    hidden_from_llvm!(count)
}

/// The same truth. LLVM cannot see which comparison gave it.
///
/// This is for correctness. For Arm, Rust 1.95 turns `a < c || b < c` into `minnm(a, b) < c`,
/// which is false if either is a signalling NaN.
#[inline(always)]
pub fn opaque_truth(holds: bool) -> bool {
    #[cfg(any(target_arch = "aarch64", target_arch = "arm64ec"))]
    {
        // The block moves out of a loop, which LLVM can then still vectorise.
        let mut zero = 0u32;
        // SAFETY: there is no instruction.
        unsafe {
            core::arch::asm!("/* {0:w} */", inout(reg) zero, options(pure, nomem, nostack, preserves_flags));
        }
        holds ^ (zero != 0)
    }
    #[cfg(not(any(target_arch = "aarch64", target_arch = "arm64ec")))]
    {
        opaque(holds.into()) & 1 != 0
    }
}

/// The same two words. LLVM cannot see what they were made of.
///
/// This is for correctness. For Arm, Rust 1.95 turns a product of halfwords that is added to 64 bits
/// into `smlalbb` even where the carry out is needed: by a wider sum, or by a comparison that it
/// takes for a test of overflow.
#[inline(always)]
pub fn opaque_pair(value: u64) -> u64 {
    u64::from(opaque((value >> 32) as u32)) << 32 | u64::from(opaque(value as u32))
}

/// The elements of a packed view.
///
/// # Safety
///
/// `first` and `shape` must be those of a packed view that is borrowed for `'a`.
#[inline(always)]
pub unsafe fn packed<'a, T, const N: usize>(first: *const T, shape: [usize; N]) -> &'a [T] {
    // SAFETY: a view's pointer is aligned and not null, and a packed one owns this many elements.
    unsafe { slice::from_raw_parts(first, shape.iter().product()) }
}

/// The elements of a packed view, which need not have been written yet.
///
/// # Safety
///
/// `first` and `shape` must be those of a packed view that is borrowed for writing for `'a`.
#[inline(always)]
pub unsafe fn packed_mut<'a, T, const N: usize>(
    first: *mut T,
    shape: [usize; N],
) -> &'a mut [MaybeUninit<T>] {
    // SAFETY: as in `packed`, and the borrow is the only one.
    unsafe { slice::from_raw_parts_mut(first.cast(), shape.iter().product()) }
}
