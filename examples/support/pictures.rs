//! Picture files and error lines, for the host examples.

use std::error::Error;
use std::fs;
use std::io::Cursor;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, ImageResult, RgbImage};

pub type Fallible<T> = Result<T, Box<dyn Error>>;

/// Decodes a PNG or a JPEG, upright.
pub fn decode(bytes: &[u8]) -> ImageResult<RgbImage> {
    let mut decoder = ImageReader::new(Cursor::new(bytes)).with_guessed_format()?.into_decoder()?;
    let orientation = decoder.orientation()?;
    let mut picture = DynamicImage::from_decoder(decoder)?;
    picture.apply_orientation(orientation);
    Ok(picture.into_rgb8())
}

pub fn read(path: &Path) -> Fallible<RgbImage> {
    let picture = fs::read(path).map_err(Into::into).and_then(|bytes| decode(&bytes));
    Ok(picture.map_err(|error| format!("cannot read {}: {error}", path.display()))?)
}

/// Writes `picture` in the format that `path` names, unless that would replace one of `inputs`.
pub fn write(picture: &RgbImage, path: &Path, inputs: &[PathBuf]) -> Fallible<()> {
    let attempt = || -> Fallible<()> {
        let resolved = |path: &Path| path.canonicalize().ok();
        if path.exists() && inputs.iter().any(|input| resolved(input) == resolved(path)) {
            return Err("it is an input: choose another file with --out".into());
        }
        // In memory first, so that a picture that cannot be encoded leaves the file alone.
        let mut bytes = Cursor::new(Vec::new());
        picture.write_to(&mut bytes, ImageFormat::from_path(path)?)?;
        Ok(fs::write(path, bytes.into_inner())?)
    };
    attempt().map_err(|error| format!("cannot write {}: {error}", path.display()))?;
    println!("wrote {}", path.display());
    Ok(())
}

pub fn exit_code(result: Fallible<()>) -> ExitCode {
    let Err(error) = result else { return ExitCode::SUCCESS };
    eprintln!("error: {}", error.to_string().trim_end());
    ExitCode::FAILURE
}
