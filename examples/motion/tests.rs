use std::fs;
use std::path::Path;

use image::{DynamicImage, Rgb};

use super::*;

fn run_on(frames: &[&Path], out: &Path) -> Result<(), String> {
    let frames = frames.iter().map(PathBuf::from).collect();
    run(&Options { frames, level: DEFAULT_LEVEL, out: out.into() }).map_err(|e| e.to_string())
}

#[test]
fn the_mask_marks_the_pasted_face_and_not_the_noise() -> Fallible<()> {
    let picture = watch(&load(&[])?, DEFAULT_LEVEL)?;
    assert_eq!(picture.dimensions(), (320, 360));
    // The centres of the 44-pixel discs that frames/make.py pastes.
    for (row, (x, y)) in [(32.0, 88.0), (78.0, 74.0), (126.0, 84.0)].into_iter().enumerate() {
        let marks: Vec<f32> = (picture.enumerate_pixels())
            .filter(|&(x, y, pixel)| x >= 160 && y / 120 == row as u32 && pixel.0 == [255; 3])
            .map(|(column, line, _)| ((column - 160) as f32 - x).hypot((line % 120) as f32 - y))
            .collect();
        assert!(marks.len() > 700, "row {row} has {} marks", marks.len());
        assert!(marks.iter().all(|&distance| distance < 24.0), "row {row} has a stray mark");
    }
    Ok(())
}

#[test]
fn files_of_any_size_work() -> Fallible<()> {
    let folder = tempfile::tempdir()?;
    let [dark, light, out] = ["a.png", "b.jpg", "out.png"].map(|name| folder.path().join(name));
    for (width, height) in [(1, 1), (33, 17)] {
        RgbImage::new(width, height).save(&dark)?;
        RgbImage::from_pixel(width, height, Rgb([200; 3])).save(&light)?;
        run_on(&[&dark, &light], &out)?;
        assert_eq!(pictures::read(&out)?[(width + width / 2, height / 2)], Rgb([255; 3]));
    }
    Ok(())
}

/// A corner of the first bundled frame, as the bytes of a file in each format.
fn in_each_format() -> Fallible<Vec<(&'static str, RgbImage, Vec<u8>)>> {
    let colour = DynamicImage::from(pictures::decode(BUNDLED[0])?).crop_imm(60, 40, 27, 18);
    let folder = tempfile::tempdir()?;
    let encode = |name: &'static str| {
        let picture = if name.ends_with("pgm") { colour.grayscale() } else { colour.clone() };
        picture.save(folder.path().join(name))?;
        Ok((name, picture.into_rgb8(), fs::read(folder.path().join(name))?))
    };
    ["a.png", "a.jpg", "a.bmp", "a.pgm", "a.ppm"].into_iter().map(encode).collect()
}

#[test]
fn each_lossless_format_gives_the_same_pixels() -> Fallible<()> {
    for (name, picture, bytes) in in_each_format()?.into_iter().filter(|file| file.0 != "a.jpg") {
        assert!(pictures::decode(&bytes)? == picture, "{name}");
    }
    // A 10-bit sensor's frame, as text with a comment.
    let sensor = pictures::decode(b"P2\n# raw\n2 1\n1023\n0 1023\n")?;
    assert_eq!(sensor.into_raw(), [0, 0, 0, 255, 255, 255]);
    Ok(())
}

#[test]
fn a_file_that_is_cut_anywhere_is_refused_unless_every_pixel_is_there() -> Fallible<()> {
    for (name, _, bytes) in in_each_format()? {
        let whole = pictures::decode(&bytes)?;
        for length in 0..bytes.len() {
            if let Ok(cut) = pictures::decode(&bytes[..length]) {
                assert!(cut == whole, "{length} of the {} bytes of {name} pass", bytes.len());
            }
        }
    }
    Ok(())
}

#[test]
fn bad_input_gets_one_line_and_writes_nothing() -> Fallible<()> {
    let folder = tempfile::tempdir()?;
    let [small, large, cut, missing, out] =
        ["small.png", "large.png", "cut.png", "missing.png", "out.png"]
            .map(|name| folder.path().join(name));
    RgbImage::new(4, 3).save(&small)?;
    RgbImage::new(5, 3).save(&large)?;
    fs::write(&cut, &BUNDLED[0][..200])?;
    let [half, huge, text] =
        ["half.jpg", "huge.pgm", "text.png"].map(|name| folder.path().join(name));
    pictures::decode(BUNDLED[0])?.save(&half)?;
    let whole = fs::read(&half)?;
    fs::write(&half, &whole[..whole.len() / 2])?;
    fs::write(&huge, "P5 900000 900000 255 ")?;
    fs::write(&text, "no picture")?;
    let before = fs::read(&small)?;
    let cases: [(&[&Path], &Path, &str); 8] = [
        (&[&half, &half], &out, "half.jpg: it is cut short"),
        (&[&huge, &huge], &out, "huge.pgm: it is cut short, damaged"),
        (&[&small, &text], &out, "text.png: it is not a PNG, JPEG"),
        (&[&small], &out, "two or more frames"),
        (&[&small, &large], &out, "large.png is 5x3, but "),
        (&[&small, &cut], &out, "cut.png: "),
        (&[&missing, &small], &out, "missing.png: "),
        (&[&small, &small], &small, "it is an input"),
    ];
    for (frames, out, expected) in cases {
        let message = run_on(frames, out).unwrap_err();
        assert!(message.contains(expected) && message.lines().count() == 1, "{message}");
    }
    assert!(!out.exists());
    assert_eq!(fs::read(&small)?, before);
    Ok(())
}
