use ndkernel::AsView;

use super::*;

#[test]
fn a_flat_colour_survives_to_the_borders() -> Result<(), Error> {
    let (mut raw, mut rgb) = ([[0; 7]; 5], [[[0; 3]; 7]; 5]);
    mosaic(&[[[255, 116, 0]; 7]; 5], &mut raw)?;
    assert_eq!([&raw[0][..2], &raw[1][..2]], [[255, 116], [116, 0]]);
    debayer(&raw, &mut rgb)?;
    assert_eq!(rgb, [[[255, 116, 0]; 7]; 5]);

    let mut tensor = Tensor::zeroed();
    prepare(rgb.view(), &mut tensor)?;
    // (255 - 123.675) / 58.395 / 0.018658 - 14 is 106.53, and so on.
    assert_eq!(*tensor, [[[107, -14, -111]; SIDE]; SIDE]);
    Ok(())
}

#[test]
fn resizing_interpolates_between_pixel_centres() -> Result<(), Error> {
    let mut doubled = [[[0; 3]; 4]; 1];
    resize(&[[[0; 3], [200; 3]]], &mut doubled)?;
    assert_eq!(doubled[0].map(|pixel| pixel[1]), [0, 50, 150, 200]);
    let mut halved = [[[0; 3]; 1]; 1];
    resize(&[[[0; 3], [100; 3]], [[40; 3], [20; 3]]], &mut halved)?;
    assert_eq!(halved, [[[40; 3]]]);
    Ok(())
}

#[test]
fn the_picture_shows_the_photograph_recovered() -> Fallible<()> {
    let folder = tempfile::tempdir()?;
    let out = folder.path().join("out.png");
    run(&Options { scene: None, out: out.clone() })?;
    let (scene, picture) = (pictures::decode(BUNDLED)?, pictures::read(&out)?);
    assert_eq!(picture.dimensions(), (416, 120));
    let panels = View::try_from(&picture)?;
    let errors = view!(panels[:, 160:320])?.iter().zip(scene.iter()).map(|(a, b)| a.abs_diff(*b));
    let mean = errors.map(f64::from).sum::<f64>() / scene.len() as f64;
    assert!(mean < 5.0, "the mean error is {mean}");
    Ok(())
}
