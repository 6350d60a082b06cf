//! What generated loops tell LLVM, beyond their arithmetic.

use core::mem::MaybeUninit;
use core::slice;

/// Does nothing, but LLVM neither unrolls nor vectorises a loop that has it.
#[inline(always)]
pub fn keep_rolled() {
    #[cfg(any(target_arch = "arm", target_arch = "riscv32"))]
    // SAFETY: there is no instruction.
    unsafe {
        core::arch::asm!("", options(nomem, nostack, preserves_flags));
    }
}

/// The same pointer. LLVM cannot see that, so it keeps it in a register instead of working it out
/// again from a counter.
#[inline(always)]
pub fn pinned<T>(pointer: *mut T) -> *mut T {
    #[cfg(any(target_arch = "arm", target_arch = "riscv32"))]
    let pointer = {
        let mut pointer = pointer;
        // SAFETY: there is no instruction.
        #[allow(clippy::pointers_in_nomem_asm_block, reason = "the pointer is not followed")]
        unsafe {
            core::arch::asm!("/* {0} */", inout(reg) pointer, options(pure, nomem, nostack, preserves_flags));
        }
        pointer
    };
    pointer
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
