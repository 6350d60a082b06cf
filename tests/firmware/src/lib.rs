//! A run time with no allocator, in which anything that can panic fails to link.
#![no_std]

#[cfg(target_arch = "arm")]
pub use cortex_m_rt::entry;
#[cfg(target_arch = "riscv32")]
pub use riscv_rt::entry;
pub use semihosting::process::exit;
pub use semihosting::sys::arm_compat::sys_write0 as print;

// Switches the FPU on, and sets up a stack.
#[cfg(target_arch = "aarch64")]
core::arch::global_asm!(
    ".global reset",
    "reset: mov x0, #(3 << 20)",
    "msr cpacr_el1, x0",
    "isb",
    "ldr x0, =stack_top",
    "mov sp, x0",
    "b main",
);

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    unsafe extern "C" {
        /// Defined nowhere.
        safe fn this_firmware_can_panic() -> !;
    }
    this_firmware_can_panic()
}

#[cfg(target_arch = "arm")]
#[cortex_m_rt::exception]
unsafe fn HardFault(_: &cortex_m_rt::ExceptionFrame) -> ! {
    print(c"hard fault\n");
    exit(1)
}

#[cfg(target_arch = "riscv32")]
#[unsafe(export_name = "ExceptionHandler")]
extern "C" fn trap(_: &riscv_rt::TrapFrame) -> ! {
    print(c"trap\n");
    exit(1)
}
