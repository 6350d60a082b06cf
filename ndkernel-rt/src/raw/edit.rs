//! Subscripts, transposes and broadcasts.
//!
//! Each edit selects only elements of its input. All but `broadcast_to` select each at most once,
//! which is what lets writable views use them.

use super::RawView;
use crate::{Error, Integer, MAX_RANK, Shape, Slice};

/// One item between the brackets of a NumPy subscript.
#[derive(Clone, Copy)]
#[doc(hidden)]
pub enum Subscript {
    Slice(Slice),
    Index(isize),
    NewAxis,
    Ellipsis,
}

/// Resolves an index that may count from the end.
#[inline]
fn position(index: isize, len: usize) -> Option<usize> {
    let position = if index < 0 { len.checked_add_signed(index)? } else { index as usize };
    (position < len).then_some(position)
}

impl RawView {
    /// Applies `items` from the first axis on, and keeps the axes that they do not reach.
    #[inline]
    pub(crate) fn subscript(&self, items: &[Subscript]) -> Result<Self, Error> {
        let takes_axis = |item: &&_| matches!(item, Subscript::Slice(_) | Subscript::Index(_));
        let skipped = self.ndim.saturating_sub(items.iter().filter(takes_axis).count());
        let mut result = self.without_axes();
        let mut axis = 0;
        // Wrapping is exact unless the result is empty, and then the offset is not used.
        let mut offset = 0isize;
        for &item in items {
            let (start, stride) = match item {
                Subscript::Slice(slice) => {
                    let (len, stride) = self.axis(axis)?;
                    let (start, count) = slice.select(len).ok_or(Error::ZeroStep { axis })?;
                    // A step so long that this overflows leaves at most one element.
                    let stepped = stride.checked_mul(slice.step()).filter(|_| count > 0);
                    result.push(count, stepped.unwrap_or(stride))?;
                    (start, stride)
                }
                Subscript::Index(index) => {
                    let (len, stride) = self.axis(axis)?;
                    let outside = Error::IndexOutOfRange { axis, index, len };
                    (position(index, len).ok_or(outside)?, stride)
                }
                Subscript::NewAxis => {
                    result.push(1, 0)?;
                    continue;
                }
                Subscript::Ellipsis => {
                    for (len, stride) in self.axes().skip(axis).take(skipped) {
                        result.push(len, stride)?;
                        axis += 1;
                    }
                    continue;
                }
            };
            offset = offset.wrapping_add(stride.wrapping_mul(start as isize));
            axis += 1;
        }
        for (len, stride) in self.axes().skip(axis) {
            result.push(len, stride)?;
        }
        // An empty view keeps its parent's pointer, which is known to be aligned and not null.
        if !result.is_empty() {
            result.first = self.first.wrapping_offset(offset);
        }
        Ok(result)
    }

    /// Applies `item` at `axis`.
    #[inline]
    pub(crate) fn subscript_axis(&self, axis: usize, item: Subscript) -> Result<Self, Error> {
        let mut items = [Subscript::Slice(Slice::ALL); MAX_RANK];
        let places = self.ndim + usize::from(matches!(item, Subscript::NewAxis));
        match items.get_mut(..=axis) {
            Some([.., last]) if axis < places => *last = item,
            _ => return Err(Error::AxisOutOfRange { axis: axis.saturate(), ndim: self.ndim }),
        }
        self.subscript(items.get(..places).unwrap_or(&items))
    }

    /// The elements before `index` on `axis`, and the rest.
    #[inline]
    pub(crate) fn split_at(&self, axis: usize, index: usize) -> Result<[Self; 2], Error> {
        let (len, _) = self.axis(axis)?;
        if index > len {
            return Err(Error::IndexOutOfRange { axis, index: index.saturate(), len });
        }
        let part = |slice| self.subscript_axis(axis, Subscript::Slice(slice));
        Ok([part(Slice::from(..index))?, part(Slice::from(index..))?])
    }

    #[inline]
    pub(crate) fn reversed_axes(&self) -> Self {
        let mut result = *self;
        let slots = result.shape.iter_mut().zip(&mut result.strides);
        for ((len, stride), axis) in slots.zip(self.axes().rev()) {
            (*len, *stride) = axis;
        }
        result
    }

    #[inline]
    pub(crate) fn transpose(&self, order: &[isize]) -> Result<Self, Error> {
        self.check_rank(order.len())?;
        let mut result = self.without_axes();
        let mut seen = 0u8;
        for &named in order {
            let missing = Error::AxisOutOfRange { axis: named, ndim: self.ndim };
            let axis = position(named, self.ndim).ok_or(missing)?;
            if seen & (1 << axis) != 0 {
                return Err(Error::RepeatedAxis { axis });
            }
            seen |= 1 << axis;
            let (len, stride) = self.axis(axis)?;
            result.push(len, stride)?;
        }
        Ok(result)
    }

    pub(crate) fn broadcast_to(&self, shape: &[usize]) -> Result<Self, Error> {
        let refusal =
            || Error::CannotBroadcast { from: Shape::new(self.lengths()), to: Shape::new(shape) };
        let added = shape.len().checked_sub(self.ndim).ok_or_else(refusal)?;
        let axes = core::iter::repeat_n((1, 0), added).chain(self.axes());
        let mut result = self.without_axes();
        for (&wanted, (len, stride)) in shape.iter().zip(axes) {
            match len {
                1 => result.push(wanted, 0)?,
                _ if len == wanted => result.push(len, stride)?,
                _ => return Err(refusal()),
            }
        }
        result.checked_size()?;
        Ok(result)
    }
}
