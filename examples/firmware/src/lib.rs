//! What the firmware examples share: frames in place of a camera, and ways to leave the emulator.
#![no_std]

use core::fmt::Display;

use cortex_m_rt::{ExceptionFrame, exception};
use ndkernel::{Error, View, view};
use semihosting::{eprintln, process};

pub const HEIGHT: usize = 120;
pub const WIDTH: usize = 160;

/// The host example's frames, as RGB in flash.
pub fn frames() -> Result<View<'static, u8, 4>, Error> {
    static BYTES: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/frames.rgb"));
    view!(BYTES.reshape(-1, HEIGHT, WIDTH, 3))
}

/// Stops the emulator, with a status that says whether `result` is an error.
pub fn exit(result: Result<(), impl Display>) -> ! {
    if let Err(error) = result {
        eprintln!("error: {error}");
        process::exit(1);
    }
    process::exit(0)
}

// The default handler would spin, and leave the emulator running.
#[exception]
unsafe fn HardFault(frame: &ExceptionFrame) -> ! {
    exit(Err(format_args!("hard fault at {:#010x}", frame.pc())))
}
