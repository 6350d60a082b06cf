//! A 3x3 blur and its histogram, over a frame that arrives in bands.
//!
//! An output row needs the rows above and below it: its halo. So a band is blurred where it lies,
//! and only the two rows on each side of a seam between two bands are copied together.

use firmware::WIDTH;
use ndkernel::{Error, ndkernel};

use crate::camera::BAND_ROWS;

ndkernel! { <2, RowMajor>
    const BELL: [u8; 3] = [1, 2, 1];

    /// The first and last rows of `src` are only a halo.
    fn blur_inner_rows(src: &[u8; H, W], out: &mut [u8; H - 2, W]) {
        out[y, x] = (sum(|i, j| BELL[i] * BELL[j] * src[y + i, edge(x + j - 1)]) + 8) >> 4;
    }

    /// Adds to what `bins` already holds.
    pub fn tally(src: &[u8; H, W], bins: &mut [u32; 256]) {
        for y, x { wrap(bins[src[y, x]] += 1); }
    }
}

type Row = [u8; WIDTH];

/// Hands the blurred rows to `sink`, in order, as soon as their halo has arrived.
pub struct Filter<S> {
    sink: S,
    /// The last two rows of the previous band.
    halo: Option<[Row; 2]>,
    bins: [u32; 256],
}

impl<S: FnMut(&[Row])> Filter<S> {
    pub fn new(sink: S) -> Self {
        Self { sink, halo: None, bins: [0; 256] }
    }

    pub fn push(&mut self, band: &[Row; BAND_ROWS]) -> Result<(), Error> {
        let [first, second, .., second_last, last] = band;
        match self.halo {
            // Above the frame, its top row repeats.
            None => self.blur(&[*first, *first, *second])?,
            Some([above, previous]) => self.blur(&[above, previous, *first, *second])?,
        }
        self.halo = Some([*second_last, *last]);
        self.blur(band)
    }

    /// Blurs the bottom row, and returns the frame's histogram.
    pub fn finish(mut self) -> Result<[u32; 256], Error> {
        if let Some([above, last]) = self.halo {
            self.blur(&[above, last, last])?;
        }
        Ok(self.bins)
    }

    fn blur(&mut self, rows: &[Row]) -> Result<(), Error> {
        let out = &mut [[0; WIDTH]; BAND_ROWS - 2][..rows.len() - 2];
        blur_inner_rows(rows, &mut *out)?;
        tally(&*out, &mut self.bins)?;
        (self.sink)(out);
        Ok(())
    }
}
