//! The motion pipeline. It needs no allocator, so the firmware shares it.

use core::fmt;

use ndkernel::{Error, Pitched, View, ViewMut, view};

use crate::kernels::{blur, motion, to_gray, to_rgb565};

/// The change in gray level above which a pixel has moved.
pub const DEFAULT_LEVEL: u8 = 24;

const fn margin(len: usize) -> usize {
    len / 16
}

/// What [`watched`] leaves of an axis.
pub const fn watched_len(len: usize) -> usize {
    len - 2 * margin(len)
}

/// The frame without its margins. Nothing is copied.
pub fn watched(frame: View<'_, u16, 2>) -> Result<View<'_, u16, 2, Pitched>, Error> {
    let [height, width] = frame.shape();
    let (top, left) = (margin(height), margin(width));
    view!(frame[top:(height - top), left:(width - left)])
}

/// Borrowed planes: `sensor` has the frames' size, and the others that of the watched part.
pub struct Detector<'a> {
    pub sensor: ViewMut<'a, u16, 2>,
    pub gray: ViewMut<'a, u8, 2>,
    pub smooth: ViewMut<'a, u8, 2>,
    pub background: ViewMut<'a, u8, 2>,
    pub mask: ViewMut<'a, u8, 2>,
}

impl Detector<'_> {
    /// Takes an RGB `frame` as the still scene.
    pub fn learn(&mut self, frame: View<u8, 3>) -> Result<(), Error> {
        self.capture(frame)?;
        blur(&self.gray, &mut self.background)
    }

    /// Marks in `mask` where an RGB `frame` differs from the background.
    pub fn detect(&mut self, frame: View<u8, 3>, level: u8) -> Result<Report, Error> {
        self.capture(frame)?;
        blur(&self.gray, &mut self.smooth)?;
        let changed = motion(&self.smooth, level, &mut self.background, &mut self.mask)?;
        Ok(Report { changed, watched: self.mask.size(), checksum: self.checksum() })
    }

    fn capture(&mut self, frame: View<u8, 3>) -> Result<(), Error> {
        to_rgb565(frame, &mut self.sensor)?;
        to_gray(watched(self.sensor.view())?, &mut self.gray)
    }

    /// FNV-1a of the planes, so that one line compares the firmware with the host.
    fn checksum(&self) -> u32 {
        let planes = [&self.gray, &self.smooth, &self.background, &self.mask];
        let bytes = planes.into_iter().flat_map(|plane| plane.as_slice());
        bytes.fold(0x811c_9dc5, |hash, &byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
    }
}

pub struct Report {
    changed: u32,
    watched: usize,
    checksum: u32,
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { changed, watched, checksum } = self;
        write!(f, "{changed} of {watched} pixels changed, checksum {checksum:08x}")
    }
}
