//! Views of views. Each costs the same whatever the size of the data.
//!
//! A method's layout holds for every value of its arguments. `view!` sees the spelling, so it can
//! often promise more.

use core::ops::{Bound, Range, RangeBounds};

use super::{View, ViewMut};
use crate::rank::{Grow, Rank, Shrink};
use crate::raw::{RawView, Subscript};
use crate::{Error, Integer, Layout, Slice, Strided};

fn slice_of(range: impl RangeBounds<usize>) -> Subscript {
    let start = match range.start_bound() {
        Bound::Included(&start) => start,
        Bound::Excluded(&before) => before.saturating_add(1),
        Bound::Unbounded => 0,
    };
    let stop = match range.end_bound() {
        Bound::Included(&last) => last.saturating_add(1),
        Bound::Excluded(&stop) => stop,
        Bound::Unbounded => usize::MAX,
    };
    Subscript::Slice(Slice::from(start..stop))
}

macro_rules! edits {
    ($($view:ident)*) => {$(
        impl<'a, T, const N: usize, L: Layout> $view<'a, T, N, L> {
            /// `edit` must be made of `RawView`'s edits other than `broadcast_to`.
            #[inline]
            pub(crate) fn edit<const M: usize, K: Layout>(
                self,
                edit: impl FnOnce(RawView) -> Result<RawView, Error>,
            ) -> Result<$view<'a, T, M, K>, Error> {
                // SAFETY: those edits select elements of `self`, each at most once.
                unsafe { $view::try_from_raw(edit(self.raw())?) }
            }

            #[inline]
            fn split<K: Layout>(
                self,
                axis: usize,
                index: usize,
            ) -> Result<($view<'a, T, N, K>, $view<'a, T, N, K>), Error> {
                let [head, tail] = self.raw().split_at(axis, index)?;
                // SAFETY: each element of `self` is in exactly one of the parts.
                unsafe { Ok(($view::try_from_raw(head)?, $view::try_from_raw(tail)?)) }
            }

            /// `a[start:stop]`: a range of axis 0, which keeps the layout. It clips to the axis.
            #[inline]
            pub fn rows(self, range: impl RangeBounds<usize>) -> Result<Self, Error> {
                self.edit(|raw| raw.subscript(&[slice_of(range)]))
            }

            /// `a[index]`: one index of axis 0, which keeps the layout. A negative index counts
            /// from the end.
            #[inline]
            pub fn row<const M: usize>(
                self,
                index: impl Integer,
            ) -> Result<$view<'a, T, M, L>, Error>
            where
                Rank<N>: Shrink<Smaller = Rank<M>>,
            {
                self.edit(|raw| raw.subscript(&[Subscript::Index(index.saturate())]))
            }

            /// `a[y0:y1, x0:x1]`: a range of every axis. Each clips to its axis.
            #[inline]
            pub fn crop(
                self,
                ranges: [Range<usize>; N],
            ) -> Result<$view<'a, T, N, L::Cropped>, Error> {
                self.edit(|raw| raw.subscript(&ranges.map(slice_of)))
            }

            /// Applies a [`Slice`], or a Rust range, to one axis.
            #[inline]
            pub fn slice_axis(
                self,
                axis: usize,
                slice: impl Into<Slice>,
            ) -> Result<$view<'a, T, N, Strided>, Error> {
                self.edit(|raw| raw.subscript_axis(axis, Subscript::Slice(slice.into())))
            }

            /// Keeps one index of `axis`, and drops the axis. A negative index counts from the end.
            #[inline]
            pub fn index_axis<const M: usize>(
                self,
                axis: usize,
                index: impl Integer,
            ) -> Result<$view<'a, T, M, Strided>, Error>
            where
                Rank<N>: Shrink<Smaller = Rank<M>>,
            {
                self.edit(|raw| raw.subscript_axis(axis, Subscript::Index(index.saturate())))
            }

            /// Adds an axis of length 1 at position `axis`, as `None` does in a subscript.
            #[inline]
            pub fn insert_axis<const M: usize>(
                self,
                axis: usize,
            ) -> Result<$view<'a, T, M, L>, Error>
            where
                Rank<N>: Grow<Larger = Rank<M>>,
            {
                self.edit(|raw| raw.subscript_axis(axis, Subscript::NewAxis))
            }

            /// Reverses the order of the elements along `axis`.
            #[inline]
            pub fn flip(self, axis: usize) -> Result<$view<'a, T, N, Strided>, Error> {
                self.slice_axis(axis, Slice::ALL.step_by(-1))
            }

            /// `a.T`: reverses the order of the axes.
            #[inline]
            #[must_use]
            pub fn t(self) -> $view<'a, T, N, Strided> {
                // SAFETY: the elements are the same, each once, and `Strided` promises nothing.
                unsafe { $view::from_raw(self.raw().reversed_axes()) }
            }

            /// Reorders the axes: axis `i` of the result is axis `order[i]` of this view.
            #[inline]
            pub fn transpose(self, order: [usize; N]) -> Result<$view<'a, T, N, Strided>, Error> {
                self.edit(|raw| raw.transpose(&order.map(Integer::saturate)))
            }

            /// Gives the elements, in row-major order, a new shape. One length may be -1, which
            /// stands for whatever keeps the size. A reshape that would need a copy is an error.
            #[inline]
            pub fn reshape<const M: usize>(
                self,
                shape: [impl Integer; M],
            ) -> Result<$view<'a, T, M, L::Reshaped>, Error> {
                let () = Rank::<M>::SUPPORTED;
                self.edit(|raw| raw.reshape(&shape.map(Integer::saturate)))
            }

            /// The elements before `index` on `axis`, and the rest. `index` may equal the length.
            #[inline]
            #[allow(clippy::type_complexity, reason = "an alias would hide the layout")]
            pub fn split_at(
                self,
                axis: usize,
                index: usize,
            ) -> Result<($view<'a, T, N, L::Cropped>, $view<'a, T, N, L::Cropped>), Error> {
                self.split(axis, index)
            }

            /// [`split_at`](Self::split_at) on axis 0, which keeps the layout.
            #[inline]
            pub fn split_rows(self, index: usize) -> Result<(Self, Self), Error> {
                self.split(0, index)
            }
        }
    )*};
}

edits!(View ViewMut);

impl<'a, T, const N: usize, L: Layout> View<'a, T, N, L> {
    /// Repeats the view along new leading axes and along axes of length 1, as NumPy does.
    ///
    /// The repeats are one element in memory, so a `ViewMut` has no such method.
    pub fn broadcast_to<const M: usize>(
        self,
        shape: [usize; M],
    ) -> Result<View<'a, T, M, Strided>, Error> {
        let () = Rank::<M>::SUPPORTED;
        // SAFETY: every element is one of `self`, and a `View` may repeat them.
        unsafe { View::try_from_raw(self.raw().broadcast_to(&shape)?) }
    }
}
