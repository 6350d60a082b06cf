//! Cortex-M under QEMU: the MPU maps only flash, the program's RAM and the regions.

use crate::{Operand, REGION, REGIONS};
use core::sync::atomic::{AtomicU32, Ordering::Relaxed};
use cortex_m_rt::{ExceptionFrame, exception};
use semihosting::eprintln;
use semihosting::fs::File;
pub use semihosting::io::{Read, Write};
pub use semihosting::process::exit;

const SYSTICK_CONTROL: usize = 0xe000_e010;
const SYSTICK_RELOAD: usize = 0xe000_e014;
const SYSTICK_CURRENT: usize = 0xe000_e018;
const CPUID: usize = 0xe000_ed00;
const FAULT_ADDRESS: usize = 0xe000_ed34;
const FAULT_STATUS: usize = 0xe000_ed28;
const MPU_CONTROL: usize = 0xe000_ed94;
const MPU_NUMBER: usize = 0xe000_ed98;
const MPU_BASE: usize = 0xe000_ed9c;
const MPU_EXTENT: usize = 0xe000_eda0;
const MPU_ATTRIBUTES: usize = 0xe000_edc0;

/// The boards' memory maps give the program this much. QEMU has as much again after it.
const RAM: usize = 2 << 20;
const FLASH: usize = 4 << 20;

unsafe extern "C" {
    static _stack_start: u8;
}

pub fn files() -> (impl Read, impl Write) {
    (File::open(c"calls.bin").unwrap(), File::create(c"answers.bin").unwrap())
}

fn set(register: usize, value: usize) {
    // SAFETY: each register here is one of the core's own, and this program is alone on it.
    unsafe { (register as *mut u32).write_volatile(value as u32) }
}

fn get(register: usize) -> u32 {
    // SAFETY: as for `set`.
    unsafe { (register as *mut u32).read_volatile() }
}

/// Lets the program use `length` bytes, a power of two, as normal memory.
fn map(number: usize, start: usize, length: usize) {
    // The part numbers of Armv8-M cores start with 0xd.
    let armv8 = get(CPUID) >> 12 & 0xf == 0xd;
    set(MPU_NUMBER, number);
    if armv8 {
        set(MPU_ATTRIBUTES, 0x44);
        set(MPU_BASE, start | 0b010);
        set(MPU_EXTENT, (start + length - 32) | 1);
    } else {
        set(MPU_BASE, start);
        set(MPU_EXTENT, 0b011 << 24 | 1 << 19 | (length.ilog2() as usize - 1) << 1 | 1);
    }
}

pub fn fenced_regions() -> [*mut u8; REGIONS] {
    let end_of_ram = &raw const _stack_start as usize;
    let regions: [usize; REGIONS] =
        core::array::from_fn(|place| end_of_ram + (8 * place + 4) * REGION);
    map(0, map as *const () as usize & !(FLASH - 1), FLASH);
    map(1, end_of_ram - RAM, RAM);
    for (place, &start) in regions.iter().enumerate() {
        map(2 + place, start, REGION);
    }
    set(MPU_CONTROL, 1);
    // SAFETY: barriers only wait.
    unsafe { core::arch::asm!("dsb", "isb") };
    regions.map(|start| start as *mut u8)
}

/// A turn of SysTick is 500 million instructions. A long chain of stages that gets no rings takes a few.
const MOST_TURNS: u32 = 16;
static TURNS: AtomicU32 = AtomicU32::new(0);

/// Runs `call`, and ends the program if it seems to hang.
pub fn watched(operands: &[Operand], call: impl FnOnce()) {
    debug_assert!(operands.iter().all(|operand| operand.first.is_multiple_of(operand.item)));
    TURNS.store(0, Relaxed);
    set(SYSTICK_RELOAD, 0xff_ffff);
    set(SYSTICK_CURRENT, 0);
    set(SYSTICK_CONTROL, 0b111);
    call();
}

#[exception]
fn SysTick() {
    if TURNS.fetch_add(1, Relaxed) == MOST_TURNS {
        eprintln!("the kernel hangs");
        exit(1)
    }
}

#[exception]
unsafe fn HardFault(frame: &ExceptionFrame) -> ! {
    let (status, address) = (get(FAULT_STATUS), get(FAULT_ADDRESS));
    eprintln!("hard fault at pc {:#x}, CFSR {status:#x}, MMFAR {address:#x}", frame.pc());
    exit(1)
}
