use std::fs;
use std::path::Path;

use image::Rgb;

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
fn files_of_any_size_and_either_format_work() -> Fallible<()> {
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

#[test]
fn bad_input_gets_one_line_and_writes_nothing() -> Fallible<()> {
    let folder = tempfile::tempdir()?;
    let [small, large, cut, missing, out] =
        ["small.png", "large.png", "cut.png", "missing.png", "out.png"]
            .map(|name| folder.path().join(name));
    RgbImage::new(4, 3).save(&small)?;
    RgbImage::new(5, 3).save(&large)?;
    fs::write(&cut, &BUNDLED[0][..200])?;
    let before = fs::read(&small)?;
    let cases: [(&[&Path], &Path, &str); 5] = [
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
