//! Borrowed arrays.
//!
//! Every view upholds these, and kernels rely on them:
//!
//! 1. `first` is aligned and not null, and every stride is a multiple of the item size.
//! 2. Every index within `shape` leads to a valid `T` of one allocation, borrowed for `'a`.
//! 3. Those elements number at most `isize::MAX / size_of::<T>()`.
//! 4. The strides keep the promise of `L`.
//! 5. In a `ViewMut`, the borrow is exclusive and no two indices lead to the same element.
//!
//! The bytes between elements are not borrowed: they may belong to another view.

mod access;
mod construct;
mod convert;
mod edit;
mod iter;

use core::marker::PhantomData;
use core::ptr::NonNull;

pub(crate) use construct::packed;
pub use iter::{Iter, IterMut};

use crate::rank::unpad;
use crate::raw::RawView;
use crate::{Error, Layout, RowMajor};

/// A read-only array of rank `N` over borrowed elements, with the layout `L`.
///
/// It is a pointer, a shape and signed strides in bytes. Copying or editing it moves no element.
pub struct View<'a, T, const N: usize, L = RowMajor> {
    first: NonNull<T>,
    shape: [usize; N],
    strides: [isize; N],
    borrow: PhantomData<(&'a T, L)>,
}

/// A writable array of rank `N` over borrowed elements, with the layout `L`.
///
/// No two of its indices share a byte. Edits consume it; call [`view_mut`](Self::view_mut) first
/// to keep it.
pub struct ViewMut<'a, T, const N: usize, L = RowMajor> {
    first: NonNull<T>,
    shape: [usize; N],
    strides: [isize; N],
    borrow: PhantomData<(&'a mut T, L)>,
}

impl<T, const N: usize, L> Copy for View<'_, T, N, L> {}

impl<T, const N: usize, L> Clone for View<'_, T, N, L> {
    fn clone(&self) -> Self {
        *self
    }
}

// SAFETY: a `View` gives what a `&T` to each element gives, and has the bounds of `&T`.
unsafe impl<T: Sync, const N: usize, L> Send for View<'_, T, N, L> {}
// SAFETY: as for `Send`.
unsafe impl<T: Sync, const N: usize, L> Sync for View<'_, T, N, L> {}
// SAFETY: a `ViewMut` gives what a `&mut T` to each element gives, and has the bounds of `&mut T`.
unsafe impl<T: Send, const N: usize, L> Send for ViewMut<'_, T, N, L> {}
// SAFETY: as for `Send`.
unsafe impl<T: Sync, const N: usize, L> Sync for ViewMut<'_, T, N, L> {}

macro_rules! raw_conversions {
    ($($view:ident)*) => {$(
        impl<T, const N: usize, L> $view<'_, T, N, L> {
            #[inline(always)]
            pub(crate) const fn raw(&self) -> RawView {
                RawView::new(self.first.as_ptr(), self.shape, self.strides)
            }

            /// # Safety
            ///
            /// `raw` has rank `N` and upholds this module's invariants.
            #[inline(always)]
            pub(crate) const unsafe fn from_raw(raw: RawView) -> Self {
                Self {
                    // SAFETY: invariant 1.
                    first: unsafe { NonNull::new_unchecked(raw.first.cast()) },
                    shape: unpad(raw.shape),
                    strides: unpad(raw.strides),
                    borrow: PhantomData,
                }
            }

            /// Checks the rank and the layout.
            ///
            /// # Safety
            ///
            /// `raw` upholds this module's other invariants.
            #[inline]
            pub(crate) unsafe fn try_from_raw(raw: RawView) -> Result<Self, Error>
            where
                L: Layout,
            {
                raw.check_rank(N)?;
                raw.check_layout::<L>()?;
                // SAFETY: the checks above and the caller's promise cover all of it.
                Ok(unsafe { Self::from_raw(raw) })
            }
        }
    )*};
}

raw_conversions!(View ViewMut);
