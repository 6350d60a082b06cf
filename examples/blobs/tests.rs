use ndkernel::Error;

use super::*;
use kernels::{draw_boxes, find_blobs};

#[test]
fn rust_can_call_a_helper_of_the_kernels() {
    assert_eq!(colour::matching::distance(0xf800, 240, 3, 0), 8 + 3);
}

#[test]
fn blobs_touch_by_their_corners_and_small_ones_are_dropped() -> Result<(), Error> {
    let mut mask = [[0, 1, 0, 0, 1], [1, 0, 0, 0, 0], [1, 0, 0, 1, 1]];
    let mut boxes = [[9; 4]; 3];
    assert_eq!(find_blobs(&mut mask, 2, &mut boxes)?, 2);
    assert_eq!((boxes, mask), ([[0, 0, 2, 1], [2, 3, 2, 4], [9; 4]], [[0; 5]; 3]));
    Ok(())
}

#[test]
fn a_blob_that_overflows_the_stack_stays_one() -> Result<(), Error> {
    let mut boxes = [[0; 4]; 2];
    assert_eq!(find_blobs(&mut [[1; 90]; 70], 90 * 70, &mut boxes)?, 1);
    assert_eq!(boxes[0], [0, 0, 69, 89]);
    Ok(())
}

#[test]
fn a_box_is_cut_off_at_the_edge_of_the_frame() -> Result<(), Error> {
    let mut frame = [[0; 4]; 3];
    draw_boxes(&[[0, 1, 2, 7]], 5, &mut frame)?;
    assert_eq!(frame, [[0, 5, 5, 5], [0, 5, 0, 0], [0, 5, 5, 5]]);
    Ok(())
}

#[test]
fn the_boxes_follow_the_cat() -> Fallible<()> {
    let folder = tempfile::tempdir()?;
    let out = folder.path().join("out.png");
    run(&Options { out: out.clone(), ..Options::parse_from(["blobs"]) })?;
    let picture = pictures::read(&out)?;
    let inked = picture.enumerate_pixels().filter(|pixel| pixel.2.0 == [0, 252, 0]);
    // Where frames/make.py pastes the face, which is 44 pixels wide.
    let faces = [(10, 66), (160 + 56, 52), (320 + 104, 62)];
    let is_on = |(x, y, _): &(u32, u32, _), (left, top): (u32, u32)| {
        (left..left + 44).contains(x) && (top..top + 44).contains(y)
    };
    let inked = Vec::from_iter(inked);
    assert!(faces.iter().all(|&face| inked.iter().filter(|pixel| is_on(pixel, face)).count() > 80));
    assert!(inked.iter().all(|pixel| faces.iter().any(|&face| is_on(pixel, face))));
    Ok(())
}
