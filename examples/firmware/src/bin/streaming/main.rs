//! Filters a frame while it arrives from an interrupt, in bands, through two small buffers.
//!
//! The whole frames here only play the scene and check the result. The filter holds two bands.
#![no_std]
#![no_main]

mod camera;
mod filter;
#[allow(dead_code, reason = "this program detects no motion")]
#[path = "../../../../motion/kernels.rs"]
mod kernels;

use cortex_m::Peripherals;
use cortex_m_rt::entry;
use firmware::{HEIGHT, WIDTH};
use ndkernel::{Buffer, Error};
use semihosting::println;

use camera::BAND_ROWS;
use filter::{Filter, tally};
use kernels::{blur, to_gray, to_rgb565};

const BANDS: usize = HEIGHT / BAND_ROWS;

type Frame<T> = Buffer<[[T; WIDTH]; HEIGHT]>;

#[entry]
fn main() -> ! {
    // `#[entry]` turns each of these into a `&'static mut`.
    static mut SENSOR: Frame<u16> = Buffer::zeroed();
    static mut SCENE: Frame<u8> = Buffer::zeroed();
    static mut WHOLE: Frame<u8> = Buffer::zeroed();
    static mut PING: Buffer<[[u8; WIDTH]; BAND_ROWS]> = Buffer::zeroed();
    static mut PONG: Buffer<[[u8; WIDTH]; BAND_ROWS]> = Buffer::zeroed();

    firmware::exit(run(SENSOR, SCENE, WHOLE, [PING, PONG]))
}

fn run(
    sensor: &mut Frame<u16>,
    scene: &'static mut Frame<u8>,
    whole: &mut Frame<u8>,
    bands: [camera::Band; 2],
) -> Result<(), Error> {
    to_rgb565(firmware::frames()?.row(1)?, &mut *sensor)?;
    to_gray(&*sensor, &mut *scene)?;
    blur(&*scene, &mut *whole)?;
    let mut whole_bins = [0; 256];
    tally(&*whole, &mut whole_bins)?;

    let mut expected = whole.iter();
    let mut filter = Filter::new(|rows| {
        assert!(rows.iter().all(|row| expected.next() == Some(row)), "a streamed row differs");
    });
    camera::start(Peripherals::take().unwrap().SYST, &scene[..], bands);
    for _ in 0..BANDS {
        let band = camera::next_band();
        filter.push(band)?;
        camera::give_back(band);
    }
    assert!(filter.finish()? == whole_bins, "the streamed histogram differs");
    assert_eq!(expected.len(), 0, "rows are missing");
    println!("{BANDS} bands of {BAND_ROWS} rows: the blur and histogram equal the whole frame's");
    Ok(())
}
