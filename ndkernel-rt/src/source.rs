//! Everything that holds or borrows an array, described by one trait.

use crate::rank::{Grow, Rank};
use crate::raw::RawView;
use crate::{Buffer, Element, Layout, MAX_RANK, RowMajor, View, ViewMut};

/// The lengths that a type states, for as many axes as it has.
pub(crate) type Stated = [Option<usize>; MAX_RANK];

/// An element, or Rust arrays of one nested to any rank that a view can have.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an element type, or a nested array of one",
    note = "arrays hold `bool`, `u8`, `i8`, `u16`, `i16`, `u32`, `i32`, `u64`, `i64`, `f32` or `f64`"
)]
pub trait Nested: Copy {
    type Element: Element;
    type Rank;
    const NDIM: usize;
    /// Axes from `NDIM` on have length 1.
    const SHAPE: [usize; MAX_RANK];
    const ZEROED: Self;
}

impl<T: Element> Nested for T {
    type Element = T;
    type Rank = Rank<0>;
    const NDIM: usize = 0;
    const SHAPE: [usize; MAX_RANK] = [1; MAX_RANK];
    const ZEROED: Self = T::ZERO;
}

impl<A: Nested<Rank: Grow>, const LEN: usize> Nested for [A; LEN] {
    type Element = A::Element;
    type Rank = <A::Rank as Grow>::Larger;
    const NDIM: usize = A::NDIM + 1;
    const SHAPE: [usize; MAX_RANK] = [LEN, A::SHAPE[0], A::SHAPE[1], A::SHAPE[2]];
    const ZEROED: Self = [A::ZEROED; LEN];
}

/// An array that can be read.
///
/// # Safety
///
/// While `self` is borrowed, `describe` gives a valid `View` of the element type, rank and layout
/// named here, whose shape agrees with `STATED`.
pub unsafe trait Source {
    type Element;
    type Rank;
    type Layout;
    const STATED: Stated;

    fn describe(&self) -> RawView;
}

/// An array that can be written.
///
/// # Safety
///
/// As for [`Source`], but `describe_mut` gives a valid `ViewMut`.
pub unsafe trait SourceMut: Source {
    fn describe_mut(&mut self) -> RawView;
}

#[inline(always)]
const fn packed_rows<A: Nested>(first: *const A, len: usize) -> RawView {
    RawView {
        first: first.cast_mut().cast(),
        itemsize: size_of::<A::Element>(),
        ndim: A::NDIM + 1,
        shape: [len, A::SHAPE[0], A::SHAPE[1], A::SHAPE[2]],
        strides: [0; MAX_RANK],
    }
    .packed()
}

/// Implements the traits for a type that derefs or coerces to `[A]`.
macro_rules! rows {
    ([$($generics:tt)*] $ty:ty, $len:expr) => {
        // SAFETY: Rust packs slices and nested arrays in row-major order.
        unsafe impl<A: Nested<Rank: Grow>, $($generics)*> Source for $ty {
            type Element = A::Element;
            type Rank = <A::Rank as Grow>::Larger;
            type Layout = RowMajor;
            const STATED: Stated = [$len, Some(A::SHAPE[0]), Some(A::SHAPE[1]), Some(A::SHAPE[2])];

            #[inline(always)]
            fn describe(&self) -> RawView {
                packed_rows(self.as_ptr(), self.len())
            }
        }

        // SAFETY: as above, with a pointer that comes from the exclusive borrow.
        unsafe impl<A: Nested<Rank: Grow>, $($generics)*> SourceMut for $ty {
            #[inline(always)]
            fn describe_mut(&mut self) -> RawView {
                let len = self.len();
                packed_rows(self.as_mut_ptr(), len)
            }
        }
    };
}

rows!([const LEN: usize] [A; LEN], Some(LEN));
rows!([][A], None);
#[cfg(feature = "std")]
rows!([] std::vec::Vec<A>, None);

/// Implements `Source`, and `SourceMut` if asked, for a type that derefs to the source `S`.
macro_rules! pointer {
    (mut $ty:ty, [$($bounds:tt)*]) => {
        pointer!($ty, [$($bounds)*]);

        // SAFETY: borrowing `self` exclusively does the same to the source that it leads to.
        unsafe impl<S: SourceMut $($bounds)*> SourceMut for $ty {
            #[inline(always)]
            fn describe_mut(&mut self) -> RawView {
                S::describe_mut(self)
            }
        }
    };
    ($ty:ty, [$($bounds:tt)*]) => {
        // SAFETY: borrowing `self` borrows the source that it leads to.
        unsafe impl<S: Source $($bounds)*> Source for $ty {
            type Element = S::Element;
            type Rank = S::Rank;
            type Layout = S::Layout;
            const STATED: Stated = S::STATED;

            #[inline(always)]
            fn describe(&self) -> RawView {
                S::describe(self)
            }
        }
    };
}

pointer!(&S, [+ ?Sized]);
pointer!(mut &mut S, [+ ?Sized]);
pointer!(mut Buffer<S>, []);
#[cfg(feature = "std")]
pointer!(mut std::boxed::Box<S>, [+ ?Sized]);

macro_rules! views {
    ($($view:ident)*) => {$(
        // SAFETY: a view describes itself.
        unsafe impl<T, const N: usize, L: Layout> Source for $view<'_, T, N, L> {
            type Element = T;
            type Rank = Rank<N>;
            type Layout = L;
            const STATED: Stated = [None; MAX_RANK];

            #[inline(always)]
            fn describe(&self) -> RawView {
                self.raw()
            }
        }
    )*};
}

views!(View ViewMut);

// SAFETY: a view describes itself.
unsafe impl<T, const N: usize, L: Layout> SourceMut for ViewMut<'_, T, N, L> {
    #[inline(always)]
    fn describe_mut(&mut self) -> RawView {
        self.raw()
    }
}

/// Views of slices and of nested Rust arrays, whose types give their shapes.
pub trait AsView<T, const N: usize> {
    /// Views the whole array.
    fn view(&self) -> View<'_, T, N>;

    /// Views the whole array for writing.
    fn view_mut(&mut self) -> ViewMut<'_, T, N>;
}

impl<T, const N: usize, A> AsView<T, N> for [A]
where
    [A]: SourceMut<Element = T, Rank = Rank<N>, Layout = RowMajor>,
{
    #[inline]
    fn view(&self) -> View<'_, T, N> {
        // SAFETY: `Source` promises this view while `self` is borrowed.
        unsafe { View::from_raw(self.describe()) }
    }

    #[inline]
    fn view_mut(&mut self) -> ViewMut<'_, T, N> {
        // SAFETY: `SourceMut` promises this view while `self` is borrowed.
        unsafe { ViewMut::from_raw(self.describe_mut()) }
    }
}
