//! The int8 network as Cortex-M firmware, with no allocator. `run.py` builds and runs it.
#![no_std]
#![no_main]

#[path = "../../../network/layers.rs"]
mod layers;
#[path = "../../../network/model.rs"]
mod model;

use cortex_m_rt::entry;
use firmware::{HEIGHT, WIDTH};
use ndkernel::{Buffer, Error, view};
use semihosting::println;

use model::Schedule;

type Frame = Buffer<[[u16; WIDTH]; HEIGHT]>;

#[entry]
fn main() -> ! {
    // `#[entry]` turns each of these into a `&'static mut`.
    static mut FRAME: Frame = Buffer::zeroed();
    static mut RAM: [i8; Schedule::Fused.ram()] = [0; Schedule::Fused.ram()];

    firmware::exit(classify(FRAME, RAM))
}

fn classify(frame: &mut Frame, ram: &mut [i8]) -> Result<(), Error> {
    let scenes = firmware::frames()?;
    for number in 1..scenes.shape()[0] {
        layers::capture(view!(scenes[number])?, frame.view_mut())?;
        println!("frame {number}: {}", model::run(frame.view(), Schedule::Fused, ram)?);
    }
    println!("{}", model::memory());
    Ok(())
}
