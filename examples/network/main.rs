//! A small int8 network, from an RGB565 frame to class scores. examples/firmware runs the same one
//! on Cortex-M.

mod layers;
mod model;
#[allow(dead_code, reason = "this example writes no picture")]
#[path = "../support/pictures.rs"]
mod pictures;
#[path = "../support/scenes.rs"]
mod scenes;
#[cfg(test)]
mod tests;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use image::RgbImage;
use ndkernel::{View, ViewMut};

use model::{Outcome, Schedule};
use pictures::Fallible;

/// Prints ten class scores for each frame. The weights are seeded, not trained.
#[derive(Parser)]
struct Options {
    /// PNG, JPEG, BMP, PGM or PPM files. [default: the bundled frames]
    frames: Vec<PathBuf>,
    /// Keep a tensor between the wide depthwise layer and the pointwise one after it.
    #[arg(long)]
    apart: bool,
}

fn main() -> ExitCode {
    pictures::exit_code(run(&Options::parse()))
}

fn run(options: &Options) -> Fallible<()> {
    let scenes = scenes::read(&options.frames)?;
    let schedule = if options.apart { Schedule::Apart } else { Schedule::Fused };
    let mut ram = vec![0; schedule.ram()];
    for (number, scene) in (1..).zip(&scenes) {
        println!("frame {number}: {}", classify(scene, schedule, &mut ram)?);
    }
    println!("{}", model::memory());
    Ok(())
}

fn classify(scene: &RgbImage, schedule: Schedule, ram: &mut [i8]) -> Fallible<Outcome> {
    let scene = View::try_from(scene)?;
    let [height, width, _] = scene.shape();
    let mut frame = vec![0; height * width];
    layers::capture(scene, ViewMut::new(&mut frame, [height, width])?)?;
    Ok(model::run(View::new(&frame, [height, width])?, schedule, ram)?)
}
