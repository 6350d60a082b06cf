//! Picture files and error lines, for the host examples.

use std::error::Error;
use std::fs;
use std::io::Cursor;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, RgbImage};
use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::options::DecoderOptions;

pub type Fallible<T> = Result<T, Box<dyn Error>>;

/// Decodes a PNG, JPEG, BMP, PGM or PPM file, upright.
pub fn decode(bytes: &[u8]) -> Fallible<RgbImage> {
    let reader = ImageReader::new(Cursor::new(bytes)).with_guessed_format()?;
    let format = reader.format().filter(ImageFormat::reading_enabled);
    let format = format.ok_or("it is not a PNG, JPEG, BMP, PGM or PPM file")?;
    let picture = upright(reader).and_then(|picture| {
        // `image` paints what is missing from a JPEG gray, and has no setting that refuses it.
        if format == ImageFormat::Jpeg {
            let strict = DecoderOptions::default().set_strict_mode(true);
            let any_size = strict.set_max_width(usize::MAX).set_max_height(usize::MAX);
            JpegDecoder::new_with_options(Cursor::new(bytes), any_size).decode()?;
        }
        Ok(picture)
    });
    Ok(picture.map_err(|error| format!("it is cut short, damaged or unsupported: {error}"))?)
}

fn upright(reader: ImageReader<Cursor<&[u8]>>) -> Fallible<RgbImage> {
    let mut decoder = reader.into_decoder()?;
    // A damaged header may state a size that no memory holds.
    image::Limits::default().reserve(decoder.total_bytes())?;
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
