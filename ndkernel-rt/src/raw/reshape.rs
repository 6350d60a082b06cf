//! A new shape over the same elements in the same order, or an error: never a copy.

use super::RawView;
use crate::Error;

impl RawView {
    /// One length may be -1, which stands for whatever keeps the size.
    pub(crate) fn reshape(&self, lengths: &[isize]) -> Result<Self, Error> {
        let mut result = self.with_lengths(lengths)?.packed();
        if self.is_empty() {
            return Ok(result);
        }
        // From the last axis back, each new axis is cut from a run of `count` evenly spaced
        // blocks. A run that it does not divide has to carry on into the next old axis.
        let mut old_axes = self.axes().rev().filter(|&(len, _)| len > 1);
        let (mut count, mut spacing) = (1usize, self.itemsize as isize);
        for (&len, stride) in result.shape.iter().zip(&mut result.strides).rev() {
            while !count.is_multiple_of(len) {
                let (old_len, old_stride) = old_axes.next().ok_or(Error::ReshapeNeedsCopy)?;
                if count == 1 {
                    spacing = old_stride;
                } else if spacing.checked_mul(count as isize) != Some(old_stride) {
                    return Err(Error::ReshapeNeedsCopy);
                }
                count *= old_len;
            }
            *stride = spacing;
            count = count.checked_div(len).unwrap_or(count);
            // This wraps only at the end of a run, where just axes of length 1 can take it.
            spacing = spacing.wrapping_mul(len as isize);
        }
        Ok(result)
    }

    /// The new shape, with its -1 resolved and no strides yet.
    fn with_lengths(&self, lengths: &[isize]) -> Result<Self, Error> {
        let mut result = self.without_axes();
        let mut inferred = None;
        for (axis, &len) in lengths.iter().enumerate() {
            if len < -1 || (len == -1 && inferred.replace(axis).is_some()) {
                return Err(Error::NegativeLength { axis, len });
            }
            result.push(len.unsigned_abs(), 0)?;
        }
        let (size, known) = (self.size(), result.checked_size()?);
        match inferred.and_then(|axis| result.shape.get_mut(axis)) {
            Some(len) if known != 0 && size % known == 0 => *len = size / known,
            Some(_) => return Err(Error::CannotInferLength { size, known }),
            None if known == size => {}
            None => return Err(Error::ReshapeMismatch { size, requested: known }),
        }
        Ok(result)
    }
}
