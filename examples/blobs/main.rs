//! A colour blob tracker: threshold, open, connected components, and boxes drawn on the frame.
//! examples/firmware runs the same pipeline on Cortex-M.

mod colour;
mod kernels;
#[path = "../support/pictures.rs"]
mod pictures;
#[path = "../support/scenes.rs"]
mod scenes;
#[cfg(test)]
mod tests;
mod tracker;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use image::RgbImage;
use ndkernel::{View, ViewMut, view};

use pictures::Fallible;
use tracker::{FUR, Tracker, Wanted};

/// Draws a box round each patch of one colour, with the frames side by side.
#[derive(Parser)]
struct Options {
    /// PNG, JPEG, BMP, PGM or PPM files. [default: the bundled frames]
    frames: Vec<PathBuf>,
    /// The colour to look for.
    #[arg(long, num_args = 3, value_names = ["R", "G", "B"], default_values_t = FUR.colour, action = clap::ArgAction::Set)]
    colour: Vec<u8>,
    /// The most that the three channels may differ from it, all together.
    #[arg(long, default_value_t = FUR.tolerance)]
    tolerance: u16,
    /// The fewest pixels in a blob.
    #[arg(long, default_value_t = FUR.least_area)]
    least_area: u32,
    /// The picture to write.
    #[arg(long, default_value = "blobs.png")]
    out: PathBuf,
}

ndkernel::ndkernel! {
    use ndkernel::vision;

    fn show(frame: &[u16; H, W], panel: &mut [u8; H, W, 3]) { panel[..] = vision::rgb565_to_rgb(frame); }
}

fn main() -> ExitCode {
    pictures::exit_code(run(&Options::parse()))
}

fn run(options: &Options) -> Fallible<()> {
    let &Options { tolerance, least_area, .. } = options;
    let wanted = Wanted { colour: options.colour[..].try_into()?, tolerance, least_area };
    let scenes = scenes::read(&options.frames)?;
    let tallest = scenes.iter().map(RgbImage::height).max().unwrap_or(0);
    let mut picture = RgbImage::new(scenes.iter().map(RgbImage::width).sum(), tallest);
    let (mut panels, mut left) = (ViewMut::try_from(&mut picture)?, 0);
    for (number, scene) in (1..).zip(&scenes) {
        let scene = View::try_from(scene)?;
        let [height, width, _] = scene.shape();
        let (mut frame, mut mask) = (vec![0; height * width], vec![0; height * width]);
        let mut tracker = Tracker {
            frame: ViewMut::new(&mut frame, [height, width])?,
            mask: ViewMut::new(&mut mask, [height, width])?,
        };
        println!("frame {number}: {}", tracker.track(scene, wanted)?);
        show(&tracker.frame, view!(mut panels[:height, left:(left + width)])?)?;
        left += width;
    }
    pictures::write(&picture, &options.out, &options.frames)
}
