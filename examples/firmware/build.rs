//! Decodes the host example's frames into raw RGB, which the firmware keeps in flash.

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

const FRAMES: &str = "../motion/frames";

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed={FRAMES}");
    let mut pixels = Vec::new();
    for number in 0..4 {
        pixels.extend(image::open(format!("{FRAMES}/{number}.png"))?.into_rgb8().into_raw());
    }
    Ok(fs::write(PathBuf::from(env::var("OUT_DIR")?).join("frames.rgb"), pixels)?)
}
