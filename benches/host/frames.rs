//! The memory that every contender works on, and the list of jobs.

use super::{ours, plain, with_ndarray};

/// Inputs of one shape, and room for any job's results. A job writes to the start of what it needs.
pub struct Frames<'a> {
    pub shape: [usize; 2],
    pub gray: &'a [u8],
    pub other: &'a [u8],
    pub rgb565: &'a [u16],
    pub reals: &'a [f32],
    pub weights: &'a [f32],
    /// Three for each pixel.
    pub bytes: &'a mut [u8],
    pub background: &'a mut [u8],
    /// One for each pixel.
    pub floats: &'a mut [f32],
    pub counts: &'a mut [u32; 256],
}

pub const LEVEL: u8 = 40;
pub const SCALE: f32 = 0.0078125;
pub const OFFSET: f32 = -1.0;

pub type Job = fn(&mut Frames);

/// Pairs each name with the function of that name in each contender's module.
macro_rules! jobs {
    ($($name:ident),* $(,)?) => { [$((stringify!($name), [ours::$name, plain::$name, with_ndarray::$name])),*] };
}

pub const CONTENDERS: [&str; 3] = ["ndkernel", "plain", "ndarray"];

pub const JOBS: [(&str, [Job; 3]); 16] = jobs![
    frame_diff,
    threshold,
    normalize,
    rgb565_to_gray,
    model_input,
    motion,
    total,
    row_sums,
    column_sums,
    transpose,
    gaussian3,
    sobel,
    erode3,
    pool2,
    histogram,
    dot_f32,
];
