//! The blob pipeline. It needs no allocator, so the firmware shares it.

use core::fmt;

use ndkernel::{Error, View, ViewMut, view, vision};

use crate::kernels::{capture, draw_boxes, find_blobs, segment};

const MOST_BLOBS: usize = 16;

/// What counts as a blob.
#[derive(Clone, Copy)]
pub struct Wanted {
    pub colour: [u8; 3],
    /// The most that the three channels may differ from `colour`, all together.
    pub tolerance: u16,
    pub least_area: u32,
}

/// The gray fur of the cat in the bundled frames.
pub const FUR: Wanted = Wanted { colour: [125, 110, 95], tolerance: 80, least_area: 150 };

/// Borrowed planes of the scene's size.
pub struct Tracker<'a> {
    pub frame: ViewMut<'a, u16, 2>,
    pub mask: ViewMut<'a, u8, 2>,
}

impl Tracker<'_> {
    /// Leaves an RGB `scene` in `frame`, with a green box round each blob.
    pub fn track(&mut self, scene: View<u8, 3>, wanted: Wanted) -> Result<Blobs, Error> {
        capture(scene, &mut self.frame)?;
        segment(&self.frame, &wanted.colour, wanted.tolerance, &mut self.mask)?;
        let mut boxes = [[0; 4]; MOST_BLOBS];
        let count = find_blobs(&mut self.mask, wanted.least_area, &mut boxes)? as usize;
        draw_boxes(view!(boxes[:count])?, vision::rgb565(0, 255, 0), &mut self.frame)?;
        Ok(Blobs { boxes, count })
    }
}

/// The first blobs from the top, up to `MOST_BLOBS`.
pub struct Blobs {
    boxes: [[u16; 4]; MOST_BLOBS],
    count: usize,
}

impl fmt::Display for Blobs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} found", self.count)?;
        self.boxes.iter().take(self.count).try_for_each(|[top, left, bottom, right]| {
            write!(f, ", x {left}..={right} y {top}..={bottom}")
        })
    }
}
