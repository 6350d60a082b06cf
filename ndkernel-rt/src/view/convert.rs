//! Changes of layout, and from writable to read-only.

use super::{View, ViewMut};
use crate::{Error, Layout, Pitched, RowMajor, Strided};

macro_rules! loosen {
    ($view:ident: $($tight:ident => $loose:ident),*) => {$(
        impl<'a, T, const N: usize> From<$view<'a, T, N, $tight>> for $view<'a, T, N, $loose> {
            #[inline]
            fn from(view: $view<'a, T, N, $tight>) -> Self {
                // SAFETY: the tighter layout's promise includes the looser one's.
                unsafe { Self::from_raw(view.raw()) }
            }
        }
    )*};
}

macro_rules! layout_conversions {
    ($($view:ident)*) => {$(
        loosen!($view: RowMajor => Pitched, RowMajor => Strided, Pitched => Strided);

        impl<'a, T, const N: usize, L> $view<'a, T, N, L> {
            /// The same view with the layout `K`, if its strides keep that promise.
            ///
            /// `into()` converts to a looser layout with no check.
            #[inline]
            pub fn try_into_layout<K: Layout>(self) -> Result<$view<'a, T, N, K>, Error> {
                // SAFETY: only the layout changes.
                unsafe { $view::try_from_raw(self.raw()) }
            }
        }
    )*};
}

layout_conversions!(View ViewMut);

impl<'a, T, const N: usize, L> From<ViewMut<'a, T, N, L>> for View<'a, T, N, L> {
    #[inline]
    fn from(view: ViewMut<'a, T, N, L>) -> Self {
        // SAFETY: the descriptor is unchanged, and the only writer is consumed.
        unsafe { Self::from_raw(view.raw()) }
    }
}
