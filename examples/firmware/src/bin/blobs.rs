//! The blob tracker as Cortex-M firmware, with no allocator. `run.py` builds and runs it.
#![no_std]
#![no_main]

#[path = "../../../blobs/colour.rs"]
mod colour;
#[path = "../../../blobs/kernels.rs"]
mod kernels;
#[path = "../../../blobs/tracker.rs"]
mod tracker;

use cortex_m_rt::entry;
use firmware::{HEIGHT, WIDTH};
use ndkernel::{Buffer, Error, view};
use semihosting::println;

use tracker::{FUR, Tracker};

#[entry]
fn main() -> ! {
    // `#[entry]` turns each of these into a `&'static mut`.
    static mut FRAME: Buffer<[[u16; WIDTH]; HEIGHT]> = Buffer::zeroed();
    static mut MASK: Buffer<[[u8; WIDTH]; HEIGHT]> = Buffer::zeroed();

    firmware::exit(follow(Tracker { frame: FRAME.view_mut(), mask: MASK.view_mut() }))
}

fn follow(mut tracker: Tracker) -> Result<(), Error> {
    let frames = firmware::frames()?;
    for number in 1..frames.shape()[0] {
        println!("frame {number}: {}", tracker.track(view!(frames[number])?, FUR)?);
    }
    Ok(())
}
