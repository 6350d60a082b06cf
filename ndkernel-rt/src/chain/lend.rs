//! How `view!` borrows its array.
//!
//! It takes a method call to look through references, `Vec`s and `Box`es, and any trait in the
//! user's scope may take over a method. So these have reserved names.

use crate::rank::Rank;
use crate::source::SourceMut;
use crate::{AsView, Buffer, RowMajor, View, ViewMut};

pub trait Lend<T, const N: usize> {
    type Shared<'s>
    where
        Self: 's,
        T: 's;
    type Unique<'s>
    where
        Self: 's,
        T: 's;

    fn __ndkernel_view(&self) -> Self::Shared<'_>;
    fn __ndkernel_view_mut(&mut self) -> Self::Unique<'_>;
}

macro_rules! lend {
    ([$($generics:tt)*] $ty:ty => $shared:ty, $unique:ty, by $method:ident $(where $($bounds:tt)*)?) => {
        impl<T, const N: usize, $($generics)*> Lend<T, N> for $ty $(where $($bounds)*)? {
            type Shared<'s> = $shared where Self: 's, T: 's;
            type Unique<'s> = $unique where Self: 's, T: 's;

            #[inline]
            fn __ndkernel_view(&self) -> Self::Shared<'_> {
                Self::view(self)
            }

            #[inline]
            fn __ndkernel_view_mut(&mut self) -> Self::Unique<'_> {
                Self::$method(self)
            }
        }
    };
}

// A `View` stays one when it is asked for writing, so that rustc says "expected `ViewMut`".
lend!([L] View<'_, T, N, L> => Self, Self, by view);
lend!([L] ViewMut<'_, T, N, L> => View<'s, T, N, L>, ViewMut<'s, T, N, L>, by view_mut);
lend!([A] Buffer<A> => View<'s, T, N>, ViewMut<'s, T, N>, by view_mut
    where A: SourceMut<Element = T, Rank = Rank<N>, Layout = RowMajor>);
lend!([A] [A] => View<'s, T, N>, ViewMut<'s, T, N>, by view_mut where [A]: AsView<T, N>);
