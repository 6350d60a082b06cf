//! Memory that a kernel is about to fill.

use core::fmt;
use core::marker::PhantomData;
use core::mem::MaybeUninit;

use crate::operand::Destination;
use crate::rank::{Rank, unpad};
use crate::raw::RawView;
use crate::source::{Nested, Stated};
use crate::view::packed;
use crate::{Buffer, Element, Error, MAX_RANK, RowMajor, ViewMut};

/// A row-major array of uninitialised memory, which saves zeroing an output.
///
/// Pass `&mut` of one for an operand that the kernel fills before it reads any of it (an
/// [`Output`](crate::Output)). [`into_view`](Self::into_view) then gives the result.
pub struct Uninit<'a, T, const N: usize> {
    /// Upholds the invariants of a `ViewMut`, but for the values until `filled`.
    raw: RawView,
    filled: bool,
    borrow: PhantomData<&'a mut [MaybeUninit<T>]>,
}

// SAFETY: it is an exclusive borrow of elements, and has the bounds of `&mut T`.
unsafe impl<T: Send, const N: usize> Send for Uninit<'_, T, N> {}
// SAFETY: as for `Send`.
unsafe impl<T: Sync, const N: usize> Sync for Uninit<'_, T, N> {}

impl<'a, T: Element, const N: usize> Uninit<'a, T, N> {
    /// Gives `memory` a shape, which must hold exactly its elements.
    #[inline]
    pub fn new(memory: &'a mut [MaybeUninit<T>], shape: [usize; N]) -> Result<Self, Error> {
        let () = Rank::<N>::SUPPORTED;
        let raw = packed(memory.as_mut_ptr().cast::<T>(), memory.len(), shape)?;
        Ok(Self { raw, filled: false, borrow: PhantomData })
    }

    /// The elements, or [`Error::Uninitialized`] if no kernel has filled them.
    #[inline]
    pub fn into_view(self) -> Result<ViewMut<'a, T, N>, Error> {
        if !self.filled {
            return Err(Error::Uninitialized);
        }
        // SAFETY: every element has been written, and `self` gives up its borrow.
        Ok(unsafe { ViewMut::from_raw(self.raw) })
    }

    #[inline]
    fn over<A: Nested<Element = T, Rank = Rank<N>>>(array: *mut A) -> Self {
        let raw = RawView::new(array.cast::<T>(), unpad::<_, N>(A::SHAPE), [0; N]).packed();
        Self { raw, filled: false, borrow: PhantomData }
    }
}

/// Takes its shape from the nested array `A`, such as `[[u8; 160]; 120]`.
impl<'a, T: Element, const N: usize, A> From<&'a mut MaybeUninit<A>> for Uninit<'a, T, N>
where
    A: Nested<Element = T, Rank = Rank<N>>,
{
    #[inline]
    fn from(array: &'a mut MaybeUninit<A>) -> Self {
        Self::over(array.as_mut_ptr())
    }
}

/// Takes its shape from the buffer.
impl<'a, T: Element, const N: usize, A> From<&'a mut MaybeUninit<Buffer<A>>> for Uninit<'a, T, N>
where
    A: Nested<Element = T, Rank = Rank<N>>,
{
    #[inline]
    fn from(buffer: &'a mut MaybeUninit<Buffer<A>>) -> Self {
        // A `Buffer` is `repr(C)`, so it starts with its array.
        Self::over(buffer.as_mut_ptr().cast::<A>())
    }
}

// SAFETY: the constructors pack the shape over memory that is borrowed exclusively.
#[diagnostic::do_not_recommend]
unsafe impl<T, const N: usize> Destination for &mut Uninit<'_, T, N> {
    type Element = T;
    type Rank = Rank<N>;
    type Layout = RowMajor;
    const STATED: Stated = [None; MAX_RANK];

    #[inline(always)]
    fn destination(&mut self) -> RawView {
        self.raw
    }

    #[inline(always)]
    unsafe fn filled(&mut self) {
        self.filled = true;
    }
}

impl<T, const N: usize> fmt::Debug for Uninit<'_, T, N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (shape, filled) = (&self.raw.lengths(), &self.filled);
        f.debug_struct("Uninit").field("shape", shape).field("filled", filled).finish()
    }
}
