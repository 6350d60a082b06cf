//! A camera's path to a neural network: Bayer mosaic, RGB, a resized crop, and an int8 tensor.

mod kernels;
#[path = "../support/pictures.rs"]
mod pictures;
#[cfg(test)]
mod tests;

use std::mem::MaybeUninit;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use image::RgbImage;
use ndkernel::{Buffer, Error, Uninit, View, ViewMut, view};

use kernels::{debayer, mosaic, quantize, resize, unsign};
use pictures::Fallible;

const BUNDLED: &[u8] = include_bytes!("../motion/frames/2.png");

// The model's input: its size, ImageNet's statistics, and a quantisation that spans their range.
const SIDE: usize = 96;
const CENTRE: [f32; 3] = [123.675, 116.28, 103.53];
const SPREAD: [f32; 3] = [58.395, 57.12, 57.375];
const SCALE: f32 = 0.018_658;
const ZERO_POINT: i8 = -14;

type Tensor = Buffer<[[[i8; 3]; SIDE]; SIDE]>;

/// Draws a photograph as a Bayer sensor sees it, as RGB again, and as a model's input.
#[derive(Parser)]
struct Options {
    /// A PNG, JPEG, BMP, PGM or PPM file. [default: a bundled frame]
    scene: Option<PathBuf>,
    /// The picture to write.
    #[arg(long, default_value = "vision.png")]
    out: PathBuf,
}

fn main() -> ExitCode {
    pictures::exit_code(run(&Options::parse()))
}

fn run(options: &Options) -> Fallible<()> {
    let scene = match &options.scene {
        Some(path) => pictures::read(path)?,
        None => pictures::decode(BUNDLED)?,
    };
    let (columns, rows) = scene.dimensions();
    let scene = View::try_from(&scene)?;
    let [height, width, _] = scene.shape();

    // Each kernel fills its output, so the memory need not be zeroed first.
    let mut memory = Box::new_uninit_slice(height * width);
    let mut raw = Uninit::new(&mut memory, [height, width])?;
    mosaic(scene, &mut raw)?;
    let raw = raw.into_view()?;

    let mut memory = Box::new_uninit_slice(scene.size());
    let mut rgb = Uninit::new(&mut memory, scene.shape())?;
    debayer(&raw, &mut rgb)?;
    let rgb = rgb.into_view()?;

    let mut tensor = Tensor::zeroed();
    prepare(rgb.view(), &mut tensor)?;
    println!("{}", tensor.view().ndinfo());

    let mut picture = RgbImage::new(2 * columns + SIDE as u32, rows.max(SIDE as u32));
    let mut panels = ViewMut::try_from(&mut picture)?;
    view!(mut panels[:height, :width])?.assign(view!(raw[..., None])?)?;
    view!(mut panels[:height, width:(2 * width)])?.assign(rgb.view())?;
    unsign(&tensor, view!(mut panels[:SIDE, -SIDE:])?)?;
    pictures::write(&picture, &options.out, options.scene.as_slice())
}

/// Makes the model's input from the largest square in the middle of `rgb`.
fn prepare(rgb: View<u8, 3>, tensor: &mut Tensor) -> Result<(), Error> {
    let [height, width, _] = rgb.shape();
    let side = height.min(width);
    let (top, left) = ((height - side) / 2, (width - side) / 2);

    let mut memory = MaybeUninit::<[[[u8; 3]; SIDE]; SIDE]>::uninit();
    let mut small = Uninit::from(&mut memory);
    resize(view!(rgb[top:(top + side), left:(left + side)])?, &mut small)?;
    quantize(small.into_view()?, &CENTRE, &SPREAD, SCALE, ZERO_POINT, tensor)
}
