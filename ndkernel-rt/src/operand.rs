//! What a kernel accepts as an array argument.
//!
//! Each impl matches an array of any element type, rank and layout, and then asks about those one
//! by one. rustc reports the innermost bound that fails, so each mistake gets its own message.

use crate::rank::{Rank, unpad};
use crate::source::{Source, SourceMut};
use crate::{Layout, Pitched, RowMajor, Strided, View, ViewMut};

/// An argument that a kernel can read as an array of `T`, with rank `N` and the layout `L` or a
/// tighter one.
///
/// That is a [`View`] or a [`ViewMut`], or a reference to one, to a [`Buffer`](crate::Buffer), to
/// a slice or to a nested array. With `std`, so is a reference to a `Vec` or a `Box` of those.
///
/// # Safety
///
/// The shape of every view that `as_operand` gives must agree with `SHAPE`.
#[diagnostic::on_unimplemented(
    message = "the kernel expects a borrowed array of `{T}` with rank {N}, but this is `{Self}`",
    label = "not a view, or a reference to an array",
    note = "pass a `View`, or a reference to a `Buffer`, a slice or a nested array"
)]
pub unsafe trait Operand<T, const N: usize, L> {
    /// The length of each axis whose length the type states.
    const SHAPE: [Option<usize>; N];

    /// Lends the elements for reading.
    fn as_operand(&self) -> View<'_, T, N, L>;
}

/// An argument that a kernel can write: the writable twin of [`Operand`].
///
/// # Safety
///
/// The shape of every view that `as_operand_mut` gives must agree with `SHAPE`.
#[diagnostic::on_unimplemented(
    message = "the kernel writes to this argument, but `{Self}` is not a mutably borrowed array",
    label = "expected a `ViewMut`, or `&mut` of an array",
    note = "make a writable view with `ViewMut::new(&mut data, shape)` or `view!(mut a[..])`"
)]
pub unsafe trait OperandMut<T, const N: usize, L> {
    /// The length of each axis whose length the type states.
    const SHAPE: [Option<usize>; N];

    /// Lends the elements for writing.
    fn as_operand_mut(&mut self) -> ViewMut<'_, T, N, L>;
}

#[diagnostic::on_unimplemented(
    message = "the kernel expects elements of type `{T}`, but this array holds `{Self}`",
    label = "expected an array of `{T}`",
    note = "an argument is never converted: change the array, or the type that the kernel declares"
)]
pub trait ElementIs<T> {}

impl<T> ElementIs<T> for T {}

pub trait RankIs<const N: usize> {}

impl<const FOUND: usize, const N: usize> RankIs<N> for Rank<FOUND> where (): SameRank<FOUND, N> {}

/// Takes both ranks as parameters, so that the message can print them as plain numbers.
#[diagnostic::on_unimplemented(
    message = "the kernel expects an array of rank {N}, but this one has rank {FOUND}",
    label = "expected rank {N}",
    note = "`View::new(&data, shape)` gives a flat slice a shape, and `reshape` changes a view's"
)]
pub trait SameRank<const FOUND: usize, const N: usize> {}

#[diagnostic::do_not_recommend]
impl<const N: usize> SameRank<N, N> for () {}

/// This layout's promise includes that of `L`, at rank `N`.
#[diagnostic::on_unimplemented(
    message = "the kernel expects a `{L}` array, but this view is `{Self}`",
    label = "this view is not known to be `{L}`",
    note = "to accept it, declare the kernel's parameter `as {Self}`",
    note = "or, if its strides do fit, convert it with `.try_into_layout::<{L}>()?`"
)]
pub trait Promises<L, const N: usize> {}

#[diagnostic::do_not_recommend]
impl<const N: usize> Promises<RowMajor, N> for RowMajor {}
#[diagnostic::do_not_recommend]
impl<const N: usize> Promises<Pitched, N> for RowMajor {}
#[diagnostic::do_not_recommend]
impl Promises<RowMajor, 1> for Pitched {}
#[diagnostic::do_not_recommend]
impl<const N: usize> Promises<Pitched, N> for Pitched {}
#[diagnostic::do_not_recommend]
impl<L: Layout, const N: usize> Promises<Strided, N> for L {}

macro_rules! operand {
    ($trait:ident for [$($generics:tt)*] $ty:ty, $element:ty, $rank:ty, $layout:ty) => {
        // SAFETY: `Source` promises that the shape agrees with `STATED`.
        unsafe impl<T, const N: usize, L, $($generics)*> $trait<T, N, L> for $ty
        where
            $element: ElementIs<T>,
            $rank: RankIs<N>,
            $layout: Promises<L, N>,
        {
            const SHAPE: [Option<usize>; N] = unpad(<Self as Source>::STATED);

            operand!($trait);
        }
    };
    (Operand) => {
        #[inline(always)]
        fn as_operand(&self) -> View<'_, T, N, L> {
            // SAFETY: the bounds make the source's type and rank these, and its layout as tight.
            unsafe { View::from_raw(self.describe()) }
        }
    };
    (OperandMut) => {
        #[inline(always)]
        fn as_operand_mut(&mut self) -> ViewMut<'_, T, N, L> {
            // SAFETY: the bounds make the source's type and rank these, and its layout as tight.
            unsafe { ViewMut::from_raw(self.describe_mut()) }
        }
    };
}

operand!(Operand for [U, const M: usize, K: Layout] View<'_, U, M, K>, U, Rank<M>, K);
operand!(Operand for [U, const M: usize, K: Layout] ViewMut<'_, U, M, K>, U, Rank<M>, K);
operand!(Operand for [S: Source + ?Sized] &S, S::Element, S::Rank, S::Layout);
operand!(Operand for [S: Source + ?Sized] &mut S, S::Element, S::Rank, S::Layout);
operand!(OperandMut for [U, const M: usize, K: Layout] ViewMut<'_, U, M, K>, U, Rank<M>, K);
operand!(OperandMut for [S: SourceMut + ?Sized] &mut S, S::Element, S::Rank, S::Layout);
