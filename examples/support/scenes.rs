//! The frames that an example works on.

use std::path::PathBuf;

use image::RgbImage;

use crate::pictures::{self, Fallible};

/// Those in which the cat has come into view.
const BUNDLED: [&[u8]; 3] = [
    include_bytes!("../motion/frames/1.png"),
    include_bytes!("../motion/frames/2.png"),
    include_bytes!("../motion/frames/3.png"),
];

/// The files at `paths`, or the bundled frames if there are none.
pub fn read(paths: &[PathBuf]) -> Fallible<Vec<RgbImage>> {
    match paths {
        [] => BUNDLED.into_iter().map(pictures::decode).collect(),
        paths => paths.iter().map(|path| pictures::read(path)).collect(),
    }
}
