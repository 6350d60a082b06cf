//! Descriptor arithmetic, with no element type, lifetime or layout, and no `unsafe`.
//!
//! Nothing here is generic over a view's type, so firmware holds one copy of it. Nothing
//! indexes with a variable either: at `opt-level = "z"` that would link a panic.

mod check;
mod edit;
mod overlap;
mod reshape;

pub use edit::Subscript;

use crate::rank::pad;
use crate::{Error, MAX_RANK};

/// Where the elements of an array lie. Axes from `ndim` on have length 1.
#[derive(Clone, Copy)]
pub struct RawView {
    pub(crate) first: *mut u8,
    pub(crate) itemsize: usize,
    pub(crate) ndim: usize,
    pub(crate) shape: [usize; MAX_RANK],
    pub(crate) strides: [isize; MAX_RANK],
}

impl RawView {
    #[inline(always)]
    pub(crate) const fn new<T, const N: usize>(
        first: *const T,
        shape: [usize; N],
        strides: [isize; N],
    ) -> Self {
        let (shape, strides) = (pad(shape, 1), pad(strides, 0));
        Self { first: first.cast_mut().cast(), itemsize: size_of::<T>(), ndim: N, shape, strides }
    }

    /// Gives the shape row-major strides. They wrap only if `checked_size` fails.
    #[inline(always)]
    pub(crate) const fn packed(self) -> Self {
        const fn outside(stride: isize, len: usize) -> isize {
            if len == 0 { stride } else { stride.wrapping_mul(len as isize) }
        }
        let fourth = self.itemsize as isize;
        let third = outside(fourth, self.shape[3]);
        let second = outside(third, self.shape[2]);
        Self { strides: [outside(second, self.shape[1]), second, third, fourth], ..self }
    }

    /// The count of elements. A product that wraps on the way ends in a factor of 0.
    #[inline]
    pub(crate) const fn size(&self) -> usize {
        let [a, b, c, d] = self.shape;
        a.wrapping_mul(b).wrapping_mul(c).wrapping_mul(d)
    }

    #[inline]
    pub(crate) const fn is_empty(&self) -> bool {
        matches!(self.shape, [0, _, _, _] | [_, 0, _, _] | [_, _, 0, _] | [_, _, _, 0])
    }

    #[inline]
    pub(crate) fn lengths(&self) -> &[usize] {
        self.shape.get(..self.ndim).unwrap_or(&self.shape)
    }

    /// The length and stride of each axis.
    #[inline]
    pub(crate) fn axes(
        &self,
    ) -> impl DoubleEndedIterator<Item = (usize, isize)> + ExactSizeIterator {
        self.lengths().iter().copied().zip(self.strides.iter().copied())
    }

    #[inline]
    pub(crate) fn axis(&self, axis: usize) -> Result<(usize, isize), Error> {
        let missing =
            Error::AxisOutOfRange { axis: crate::Integer::saturate(axis), ndim: self.ndim };
        self.axes().nth(axis).ok_or(missing)
    }

    /// The first element alone, for [`push`](Self::push) to build on.
    #[inline]
    fn without_axes(&self) -> Self {
        Self { ndim: 0, shape: [1; MAX_RANK], strides: [0; MAX_RANK], ..*self }
    }

    #[inline]
    fn push(&mut self, len: usize, stride: isize) -> Result<(), Error> {
        let slots = self.shape.get_mut(self.ndim).zip(self.strides.get_mut(self.ndim));
        let slots = slots.ok_or(Error::RankTooLarge { ndim: MAX_RANK + 1 })?;
        (*slots.0, *slots.1) = (len, stride);
        self.ndim += 1;
        Ok(())
    }
}
