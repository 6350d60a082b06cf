//! Motion detection on photographs. examples/firmware runs the same pipeline on Cortex-M.

mod detector;
mod kernels;
#[path = "../support/pictures.rs"]
mod pictures;
#[cfg(test)]
mod tests;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use image::RgbImage;
use ndkernel::{View, ViewMut, view};

use detector::{DEFAULT_LEVEL, Detector, watched, watched_len};
use pictures::Fallible;

const BUNDLED: [&[u8]; 4] = [
    include_bytes!("frames/0.png"),
    include_bytes!("frames/1.png"),
    include_bytes!("frames/2.png"),
    include_bytes!("frames/3.png"),
];

/// Finds what moved in each frame, and draws the frame beside its mask.
#[derive(Parser)]
struct Options {
    /// Two or more PNG, JPEG, BMP, PGM or PPM files of one size. The first is the
    /// still scene. [default: the bundled frames]
    frames: Vec<PathBuf>,
    /// The change in gray level above which a pixel has moved.
    #[arg(long, default_value_t = DEFAULT_LEVEL)]
    level: u8,
    /// The picture to write.
    #[arg(long, default_value = "motion.png")]
    out: PathBuf,
}

fn main() -> ExitCode {
    pictures::exit_code(run(&Options::parse()))
}

fn run(options: &Options) -> Fallible<()> {
    let picture = watch(&load(&options.frames)?, options.level)?;
    pictures::write(&picture, &options.out, &options.frames)
}

/// At least two frames, all of one size.
fn load(paths: &[PathBuf]) -> Fallible<Vec<RgbImage>> {
    if paths.is_empty() {
        println!("bundled frames: CC0 photographs, with staged motion (examples/motion/frames)");
        return BUNDLED.into_iter().map(pictures::decode).collect();
    }
    if paths.len() == 1 {
        return Err("motion needs two or more frames, or none for the bundled ones".into());
    }
    let frames = paths.iter().map(|path| pictures::read(path)).collect::<Fallible<Vec<_>>>()?;
    let describe = |number: usize| {
        let (width, height) = frames[number].dimensions();
        format!("{} is {width}x{height}", paths[number].display())
    };
    match frames.iter().position(|frame| frame.dimensions() != frames[0].dimensions()) {
        Some(odd) => Err(format!("{}, but {}", describe(odd), describe(0)).into()),
        None => Ok(frames),
    }
}

/// Reports on each frame after the first, and draws a row for it.
fn watch(frames: &[RgbImage], level: u8) -> Fallible<RgbImage> {
    let (columns, rows) = frames[0].dimensions();
    let (height, width) = (rows as usize, columns as usize);
    let shape = [watched_len(height), watched_len(width)];
    let mut sensor = vec![0; height * width];
    let [mut gray, mut smooth, mut background, mut mask] =
        [(); 4].map(|()| vec![0; shape[0] * shape[1]]);
    let mut detector = Detector {
        sensor: ViewMut::new(&mut sensor, [height, width])?,
        gray: ViewMut::new(&mut gray, shape)?,
        smooth: ViewMut::new(&mut smooth, shape)?,
        background: ViewMut::new(&mut background, shape)?,
        mask: ViewMut::new(&mut mask, shape)?,
    };
    println!("{}", watched(detector.sensor.view())?.ndinfo());
    detector.learn(View::try_from(&frames[0])?)?;

    // Gray shows the margin that is not watched.
    let mut picture =
        RgbImage::from_pixel(2 * columns, rows * (frames.len() as u32 - 1), [96; 3].into());
    let mut panels =
        ViewMut::try_from(&mut picture)?.reshape([frames.len() - 1, height, 2 * width, 3])?;
    let (top, left) = ((height - shape[0]) / 2, width + (width - shape[1]) / 2);
    for (number, frame) in frames.iter().enumerate().skip(1) {
        let frame = View::try_from(frame)?;
        println!("frame {number}: {}", detector.detect(frame, level)?);
        let mut row = view!(mut panels[(number - 1)])?;
        view!(mut row[:, :width])?.assign(frame)?;
        let mask = view!((detector.mask)[..., None])?;
        view!(mut row[top:(top + shape[0]), left:(left + shape[1])])?.assign(mask)?;
    }
    Ok(picture)
}
