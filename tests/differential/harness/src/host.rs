//! Unix: unmapped pages are the fences. Under valgrind, so is every byte between elements.

use crate::{Operand, REGION, REGIONS};
use std::fs::File;
use std::io::BufReader;
pub use std::io::{Read, Write};
pub use std::process::exit;

const SECONDS_FOR_A_CALL: u32 = 60;

pub fn files() -> (impl Read, impl Write) {
    (BufReader::new(File::open("calls.bin").unwrap()), File::create("answers.bin").unwrap())
}

pub fn fenced_regions() -> [*mut u8; REGIONS] {
    const FENCE: usize = 1 << 20;
    std::array::from_fn(|_| {
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
        // SAFETY: this maps fresh memory, and then opens only the middle of it.
        unsafe {
            let all =
                libc::mmap(std::ptr::null_mut(), 2 * FENCE + REGION, libc::PROT_NONE, flags, -1, 0);
            assert_ne!(all, libc::MAP_FAILED);
            assert_eq!(
                libc::mprotect(all.add(FENCE), REGION, libc::PROT_READ | libc::PROT_WRITE),
                0
            );
            all.add(FENCE).cast()
        }
    })
}

const RUNNING_ON_VALGRIND: usize = 0x1001;
const MAKE_NO_ACCESS: usize = 0x4d43_0000;
const MAKE_DEFINED: usize = 0x4d43_0002;

/// A client request. Outside valgrind it does nothing and gives 0.
#[cfg(target_arch = "x86_64")]
fn valgrind(request: usize, start: *const u8, length: usize) -> usize {
    let (arguments, mut answer) = ([request, start as usize, length, 0, 0, 0], 0);
    // SAFETY: the rotations add up to two full turns, and the exchange is of a register with itself.
    unsafe {
        std::arch::asm!(
            "rol rdi, 3", "rol rdi, 13", "rol rdi, 61", "rol rdi, 51", "xchg rbx, rbx",
            in("rax") &arguments, inout("rdx") answer, out("rdi") _,
        );
    }
    answer
}

#[cfg(not(target_arch = "x86_64"))]
fn valgrind(_: usize, _: *const u8, _: usize) -> usize {
    0
}

fn open_elements(operand: &Operand, start: *const u8, axis: usize) {
    if axis == operand.shape.len() {
        valgrind(MAKE_DEFINED, start, operand.item);
        return;
    }
    for index in 0..operand.shape[axis] as isize {
        open_elements(operand, start.wrapping_offset(index * operand.strides[axis]), axis + 1);
    }
}

/// Runs `call` at one of the x86-64 levels, mostly the best, and ends the program if it hangs.
pub fn watched(operands: &[Operand], call: impl FnOnce()) {
    if valgrind(RUNNING_ON_VALGRIND, std::ptr::null(), 0) > 0 {
        for operand in operands {
            valgrind(MAKE_NO_ACCESS, operand.image, operand.length);
            open_elements(operand, operand.image.wrapping_add(operand.first), 0);
        }
    }
    #[cfg(target_arch = "x86_64")]
    {
        // The choice depends on the arguments alone, so that a reduced kernel gets the same one.
        let levels = Vec::from_iter(ndkernel::kernel::x86::Level::available());
        let choice: usize = operands[0].shape.iter().sum::<usize>() + operands[0].first / 8;
        let below_best = if choice.is_multiple_of(2) { choice / 2 % levels.len() } else { 0 };
        levels[levels.len() - 1 - below_best].force();
    }
    // SAFETY: `alarm` has no preconditions.
    unsafe { libc::alarm(SECONDS_FOR_A_CALL) };
    call();
    for operand in operands {
        valgrind(MAKE_DEFINED, operand.image, operand.length);
    }
}
