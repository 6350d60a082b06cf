//! Views of plain data of another type.

use bytemuck::{NoUninit, Pod, Zeroable, cast_slice, cast_slice_mut};

use crate::source::Nested;
use crate::{Buffer, Error, Number, View, ViewMut};

impl<'a, T: Number, const N: usize> View<'a, T, N> {
    /// Views plain data, such as pixel structs or the words of a DMA transfer, as numbers. The
    /// checks are those of [`from_bytes`](Self::from_bytes).
    pub fn from_pod<P: NoUninit>(data: &'a [P], shape: [usize; N]) -> Result<Self, Error> {
        Self::from_bytes(cast_slice(data), shape)
    }
}

impl<'a, T: Number, const N: usize> ViewMut<'a, T, N> {
    /// The writable twin of [`View::from_pod`].
    pub fn from_pod<P: Pod>(data: &'a mut [P], shape: [usize; N]) -> Result<Self, Error> {
        Self::from_bytes(cast_slice_mut(data), shape)
    }
}

// SAFETY: zero bytes are 0 or `false` in every element type, and the rest is padding.
unsafe impl<A: Nested> Zeroable for Buffer<A> {}
