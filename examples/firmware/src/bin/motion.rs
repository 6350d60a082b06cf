//! The motion example as Cortex-M firmware, with no allocator. `run.py` builds and runs it.
#![no_std]
#![no_main]

#[path = "../../../motion/detector.rs"]
mod detector;
#[path = "../../../motion/kernels.rs"]
mod kernels;

use cortex_m_rt::entry;
use firmware::{HEIGHT, WIDTH};
use ndkernel::{Buffer, Error, view};
use semihosting::println;

use detector::{DEFAULT_LEVEL, Detector, watched, watched_len};

type Plane = Buffer<[[u8; watched_len(WIDTH)]; watched_len(HEIGHT)]>;

#[entry]
fn main() -> ! {
    // `#[entry]` turns each of these into a `&'static mut`.
    static mut SENSOR: Buffer<[[u16; WIDTH]; HEIGHT]> = Buffer::zeroed();
    static mut GRAY: Plane = Buffer::zeroed();
    static mut SMOOTH: Plane = Buffer::zeroed();
    static mut BACKGROUND: Plane = Buffer::zeroed();
    static mut MASK: Plane = Buffer::zeroed();

    let detector = Detector {
        sensor: SENSOR.view_mut(),
        gray: GRAY.view_mut(),
        smooth: SMOOTH.view_mut(),
        background: BACKGROUND.view_mut(),
        mask: MASK.view_mut(),
    };
    firmware::exit(watch(detector))
}

fn watch(mut detector: Detector) -> Result<(), Error> {
    let frames = firmware::frames()?;
    println!("{}", watched(detector.sensor.view())?.ndinfo());
    detector.learn(view!(frames[0])?)?;
    for number in 1..frames.shape()[0] {
        println!("frame {number}: {}", detector.detect(view!(frames[number])?, DEFAULT_LEVEL)?);
    }
    Ok(())
}
