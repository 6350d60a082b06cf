//! Start-up code that needs no crate and no writable static, so that it builds for any target and
//! relocation model.

use core::arch::asm;
use core::ffi::CStr;

const WRITE_TEXT: u32 = 0x04;
const EXIT: u32 = 0x18;
const APPLICATION_EXIT: usize = 0x2_0026;

fn semihosting(operation: u32, argument: usize) {
    // SAFETY: QEMU answers this breakpoint, and changes only r0.
    unsafe { asm!("bkpt 0xab", inout("r0") operation => _, in("r1") argument) }
}

fn exit(has_passed: bool) -> ! {
    loop {
        semihosting(EXIT, if has_passed { APPLICATION_EXIT } else { 0 });
    }
}

pub fn fail(what: &CStr) -> ! {
    semihosting(WRITE_TEXT, what.as_ptr().expose_provenance());
    semihosting(WRITE_TEXT, c"\n".as_ptr().expose_provenance());
    exit(false)
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    fail(c"panic")
}

extern "C" fn fault() -> ! {
    fail(c"hard fault")
}

#[unsafe(no_mangle)]
extern "C" fn reset() -> ! {
    const CPACR: *mut u32 = 0xe000_ed88 as *mut u32;
    // SAFETY: this is the register that switches the FPU on, and nothing else is running.
    unsafe {
        CPACR.write_volatile(0xf << 20);
        asm!("dsb", "isb");
    }
    // Through a pointer, so that no float instruction can move up here.
    core::hint::black_box(crate::run as fn())();
    exit(true)
}

/// For reset, NMI and hard fault.
#[used]
#[unsafe(link_section = ".handlers")]
static HANDLERS: [extern "C" fn() -> !; 3] = [reset, fault, fault];
