//! Owned storage that needs no allocator.

use core::ops::{Deref, DerefMut};

use crate::rank::Rank;
use crate::source::{Nested, SourceMut};
use crate::{RowMajor, View, ViewMut};

/// A nested array `A`, such as `[[u8; 160]; 120]`, that has its cache lines to itself.
///
/// It starts on a 64-byte boundary and is padded to a multiple of 64 bytes, so cleaning or
/// invalidating it around a DMA transfer touches no neighbour. It derefs to `A`, and a reference
/// to it is a kernel argument whose sizes are checked at compile time.
#[derive(Clone, Debug, PartialEq, Eq)]
#[repr(C, align(64))]
pub struct Buffer<A>(A);

impl<A: Nested> Buffer<A> {
    /// A buffer that holds `array`.
    pub const fn new(array: A) -> Self {
        Self(array)
    }

    /// A buffer of zeros. In a mutable `static` it takes no flash.
    pub const fn zeroed() -> Self {
        Self(A::ZEROED)
    }

    /// The array itself.
    pub const fn into_inner(self) -> A {
        self.0
    }
}

impl<T, const N: usize, A> Buffer<A>
where
    A: SourceMut<Element = T, Rank = Rank<N>, Layout = RowMajor>,
{
    /// Views the whole buffer.
    #[inline]
    pub fn view(&self) -> View<'_, T, N> {
        // SAFETY: `Source` promises this view while `self` is borrowed.
        unsafe { View::from_raw(self.0.describe()) }
    }

    /// Views the whole buffer for writing.
    #[inline]
    pub fn view_mut(&mut self) -> ViewMut<'_, T, N> {
        // SAFETY: `SourceMut` promises this view while `self` is borrowed.
        unsafe { ViewMut::from_raw(self.0.describe_mut()) }
    }
}

impl<A: Nested> Default for Buffer<A> {
    fn default() -> Self {
        Self::zeroed()
    }
}

impl<A> Deref for Buffer<A> {
    type Target = A;

    #[inline]
    fn deref(&self) -> &A {
        &self.0
    }
}

impl<A> DerefMut for Buffer<A> {
    #[inline]
    fn deref_mut(&mut self) -> &mut A {
        &mut self.0
    }
}
