//! What a kernel accepts as an array argument.
//!
//! The impls match an array of any element type, rank and layout, and then ask about those one
//! by one. rustc reports the innermost bound that fails, so each mistake gets its own message.

use crate::rank::{Rank, unpad};
use crate::raw::RawView;
use crate::source::{Source, SourceMut, Stated};
use crate::{Layout, Pitched, RowMajor, Strided, View, ViewMut};

/// An argument that a kernel can read as an array of `T`, with rank `N` and the layout `L` or a
/// tighter one.
///
/// That is a [`View`] or a [`ViewMut`], or a reference to one, to a [`Buffer`](crate::Buffer), to
/// a slice or to a nested array. With `std`, so is a reference to a `Vec` or a `Box` of those.
///
/// # Safety
///
/// Only ndkernel may implement it: kernels trust its hidden items, which may change.
#[diagnostic::on_unimplemented(
    message = "the kernel expects a borrowed array of `{T}` with rank {N}, but this is `{Self}`",
    label = "not a view, or a reference to an array",
    note = "pass a `View`, or a reference to a `Buffer`, a slice or a nested array",
    note = "`View::new` and `view!` return a `Result`, which needs a `?`"
)]
pub unsafe trait Operand<T, const N: usize, L>:
    Source<Element: ElementIs<T>, Rank: RankIs<N>, Layout: Promises<L, N>>
{
    /// The length of each axis whose length the type states. Every view agrees with it.
    #[doc(hidden)]
    const SHAPE: [Option<usize>; N];

    /// Lends the elements for reading. A kernel with a looser layout than `L` takes this too.
    fn as_operand(&self) -> View<'_, T, N, L>;
}

/// An argument that a kernel can read and write: the writable twin of [`Operand`].
///
/// A generic caller lends one to several kernels in turn as `&mut out`, or to read it as `&out`.
///
/// # Safety
///
/// Only ndkernel may implement it: kernels trust its hidden items, which may change.
#[diagnostic::on_unimplemented(
    message = "the kernel writes to this argument, but `{Self}` is not a writable borrow of an initialised array",
    label = "expected a `ViewMut`, or `&mut` of a buffer, a slice or a nested array",
    note = "make a writable view with `ViewMut::new(&mut data, shape)` or `view!(mut a[..])`",
    note = "an `Uninit` will do only if the kernel stores to all of it first, as `out[..] = 0;` does"
)]
pub unsafe trait OperandMut<T, const N: usize, L>:
    Output<T, N, L> + SourceMut<Element: ElementIs<T>, Rank: RankIs<N>, Layout: Promises<L, N>>
{
    /// Lends the elements for writing. A kernel with a looser layout than `L` takes this too.
    fn as_operand_mut(&mut self) -> ViewMut<'_, T, N, L>;
}

/// An argument that a kernel fills without reading what was there: any [`OperandMut`], or a
/// `&mut` [`Uninit`](crate::Uninit).
///
/// # Safety
///
/// Only ndkernel may implement it: kernels trust its hidden items, which may change.
#[diagnostic::on_unimplemented(
    message = "the kernel writes to this argument, but `{Self}` is not a writable borrow of an array",
    label = "expected a `ViewMut`, or `&mut` of a buffer, a slice or a nested array",
    note = "make a writable view with `ViewMut::new(&mut data, shape)` or `view!(mut a[..])`"
)]
pub unsafe trait Output<T, const N: usize, L> {
    /// The length of each axis whose length the type states. Every view agrees with it.
    #[doc(hidden)]
    const SHAPE: [Option<usize>; N];

    /// Lends the memory for writing.
    ///
    /// # Safety
    ///
    /// The caller neither reads an element nor makes a reference to it before writing it.
    #[doc(hidden)]
    unsafe fn as_output(&mut self) -> ViewMut<'_, T, N, L>;

    /// # Safety
    ///
    /// Every element of `as_output` has been written.
    #[doc(hidden)]
    unsafe fn assume_filled(&mut self);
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
pub trait Promises<L, const N: usize> {}

impl<const N: usize> Promises<RowMajor, N> for RowMajor {}
impl<const N: usize> Promises<RowMajor, N> for Pitched where Rank<N>: PitchedIsRowMajor {}
impl<const N: usize> Promises<RowMajor, N> for Strided where Rank<N>: StridedIsRowMajor {}
impl<const N: usize> Promises<Pitched, N> for RowMajor {}
impl<const N: usize> Promises<Pitched, N> for Pitched {}
impl<const N: usize> Promises<Pitched, N> for Strided where Rank<N>: StridedIsPitched {}
impl<const N: usize, L: Layout> Promises<Strided, N> for L {}

// These spell the layouts out because rustc may print `{Self}` with a path, which a kernel's
// `as` does not take.
#[diagnostic::on_unimplemented(
    message = "the kernel expects a `RowMajor` array, but this view is `Pitched`",
    label = "its rows may not be packed together",
    note = "to accept it, declare the kernel's parameter `as Pitched`",
    note = "if it is in fact packed, convert it with `.try_into_layout::<RowMajor>()?`"
)]
pub trait PitchedIsRowMajor {}

#[diagnostic::do_not_recommend]
impl PitchedIsRowMajor for Rank<1> {}

#[diagnostic::on_unimplemented(
    message = "the kernel expects a `RowMajor` array, but this view is `Strided`",
    label = "it may be transposed, mirrored or stepped",
    note = "to accept it, declare the kernel's parameter `as Strided`",
    note = "if it is in fact packed, convert it with `.try_into_layout::<RowMajor>()?`"
)]
pub trait StridedIsRowMajor {}

#[diagnostic::on_unimplemented(
    message = "the kernel expects a `Pitched` array, but this view is `Strided`",
    label = "it may be transposed, mirrored or stepped",
    note = "to accept it, declare the kernel's parameter `as Strided`",
    note = "if its last axis is in fact contiguous, convert it with `.try_into_layout::<Pitched>()?`"
)]
pub trait StridedIsPitched {}

/// An array that the caller still has after the call. An owned one would be copied in, and an
/// owned output would be lost.
pub trait Borrowed: Source {}

#[diagnostic::do_not_recommend]
impl<T, const N: usize, L: Layout> Borrowed for View<'_, T, N, L> {}
#[diagnostic::do_not_recommend]
impl<T, const N: usize, L: Layout> Borrowed for ViewMut<'_, T, N, L> {}
impl<S: Source + ?Sized> Borrowed for &S {}
impl<S: Source + ?Sized> Borrowed for &mut S {}

/// Borrowed memory that can be written.
///
/// # Safety
///
/// As for [`SourceMut`], except that the elements need not be initialised before `filled`.
pub unsafe trait Destination {
    type Element;
    type Rank;
    type Layout;
    const STATED: Stated;

    fn destination(&mut self) -> RawView;

    /// # Safety
    ///
    /// Every element has been written.
    #[inline(always)]
    unsafe fn filled(&mut self) {}
}

/// A destination that is always initialised.
pub trait BorrowedMut:
    Destination
    + SourceMut<
        Element = <Self as Destination>::Element,
        Rank = <Self as Destination>::Rank,
        Layout = <Self as Destination>::Layout,
    >
{
}

macro_rules! initialised {
    ([$($generics:tt)*] $ty:ty) => {
        // SAFETY: `SourceMut` promises more.
        #[diagnostic::do_not_recommend]
        unsafe impl<$($generics)*> Destination for $ty {
            type Element = <Self as Source>::Element;
            type Rank = <Self as Source>::Rank;
            type Layout = <Self as Source>::Layout;
            const STATED: Stated = <Self as Source>::STATED;

            #[inline(always)]
            fn destination(&mut self) -> RawView {
                self.describe_mut()
            }
        }

        #[diagnostic::do_not_recommend]
        impl<$($generics)*> BorrowedMut for $ty {}
    };
}

initialised!([T, const N: usize, L: Layout] ViewMut<'_, T, N, L>);
initialised!([S: SourceMut + ?Sized] &mut S);

// SAFETY: `Source` promises that the shape agrees with `STATED`.
unsafe impl<T, const N: usize, L, A: Borrowed> Operand<T, N, L> for A
where
    A::Element: ElementIs<T>,
    A::Rank: RankIs<N>,
    A::Layout: Promises<L, N>,
{
    const SHAPE: [Option<usize>; N] = unpad(A::STATED);

    #[inline(always)]
    fn as_operand(&self) -> View<'_, T, N, L> {
        // SAFETY: the bounds make the source's type and rank these, and its layout as tight.
        unsafe { View::from_raw(self.describe()) }
    }
}

// SAFETY: the view is that of `Output`, and its elements are initialised.
unsafe impl<T, const N: usize, L, A: BorrowedMut> OperandMut<T, N, L> for A
where
    <A as Destination>::Element: ElementIs<T>,
    <A as Destination>::Rank: RankIs<N>,
    <A as Destination>::Layout: Promises<L, N>,
{
    #[inline(always)]
    fn as_operand_mut(&mut self) -> ViewMut<'_, T, N, L> {
        // SAFETY: the elements of a `BorrowedMut` are initialised.
        unsafe { self.as_output() }
    }
}

// SAFETY: `Destination` promises that the shape agrees with `STATED`.
unsafe impl<T, const N: usize, L, A: Destination> Output<T, N, L> for A
where
    A::Element: ElementIs<T>,
    A::Rank: RankIs<N>,
    A::Layout: Promises<L, N>,
{
    const SHAPE: [Option<usize>; N] = unpad(A::STATED);

    #[inline(always)]
    unsafe fn as_output(&mut self) -> ViewMut<'_, T, N, L> {
        // SAFETY: the bounds make the destination's type and rank these, and its layout as tight.
        // The caller reads only what it has written.
        unsafe { ViewMut::from_raw(self.destination()) }
    }

    #[inline(always)]
    unsafe fn assume_filled(&mut self) {
        // SAFETY: the caller makes the same promise.
        unsafe { self.filled() }
    }
}
