//! What `view!` expands to. Only the macro of the same version may rely on it.
//!
//! The macro cannot see the type of its array, so it works out the result for every rank and
//! layout and passes them all as a table of types. The steps run on the descriptor and the result
//! is checked against the table, so a wrong table is an `Err` and never a wrong view.

use core::marker::PhantomData;

mod lend;

pub use crate::raw::Subscript;
pub use lend::Lend;

use crate::rank::Rank;
use crate::raw::RawView;
use crate::{Error, Integer, Layout, View, ViewMut};

#[derive(Clone, Copy)]
pub enum Step<'a> {
    Subscript(&'a [Subscript]),
    ReverseAxes,
    Transpose(&'a [isize]),
    Reshape(&'a [isize]),
}

#[inline]
pub fn integer(value: impl Integer) -> isize {
    value.saturate()
}

/// Negates after converting, so that `-n` works for an unsigned `n`.
#[inline]
pub fn negated(value: impl Integer) -> isize {
    value.saturate().saturating_neg()
}

/// A tuple with an entry for each rank of the input.
pub trait Table<const N: usize> {
    type Entry;
}

macro_rules! entries {
    ($($rank:literal $entry:ident,)*) => {$(
        impl<E0, E1, E2, E3, E4> Table<$rank> for (E0, E1, E2, E3, E4) {
            type Entry = $entry;
        }
    )*};
}

entries!(0 E0, 1 E1, 2 E2, 3 E3, 4 E4,);

/// The result of a chain on an array of rank `N` and layout `L`.
pub trait Outcome<const N: usize, L> {
    type Rank;
    type Layout: Layout;
}

/// Rank `M`, and the layout `R`, `P` or `S` as the input is `RowMajor`, `Pitched` or `Strided`.
pub struct Gives<const M: usize, R, P, S>(PhantomData<(R, P, S)>);

impl<const N: usize, const M: usize, L: Layout, R: Layout, P: Layout, S: Layout> Outcome<N, L>
    for Gives<M, R, P, S>
{
    type Rank = Rank<M>;
    type Layout = L::Pick<R, P, S>;
}

// Each refusal has a bound that nothing meets, so that rustc prints that bound's message.
pub struct TooManyIndices;

#[diagnostic::on_unimplemented(
    message = "a subscript has more indices than the array has axes",
    label = "the array has rank {N}"
)]
pub trait EnoughAxes<const N: usize> {}

impl<const N: usize, L: Layout> Outcome<N, L> for TooManyIndices
where
    (): EnoughAxes<N>,
{
    type Rank = Rank<N>;
    type Layout = L;
}

pub struct TooManyAxes;

#[diagnostic::on_unimplemented(
    message = "this view would have more than 4 axes",
    label = "the array has rank {N}"
)]
pub trait RoomForAxes<const N: usize> {}

impl<const N: usize, L: Layout> Outcome<N, L> for TooManyAxes
where
    (): RoomForAxes<N>,
{
    type Rank = Rank<N>;
    type Layout = L;
}

pub struct WrongAxisCount;

#[diagnostic::on_unimplemented(
    message = "`transpose` must name each axis of the array once",
    label = "the array has rank {N}"
)]
pub trait EveryAxisNamed<const N: usize> {}

impl<const N: usize, L: Layout> Outcome<N, L> for WrongAxisCount
where
    (): EveryAxisNamed<N>,
{
    type Rank = Rank<N>;
    type Layout = L;
}

/// A chain with the table `C`.
pub struct Chain<C>(PhantomData<C>);

#[inline]
fn run(steps: &[Step<'_>], raw: RawView) -> Result<RawView, Error> {
    steps.iter().try_fold(raw, |raw, step| match *step {
        Step::Subscript(items) => raw.subscript(items),
        Step::ReverseAxes => Ok(raw.reversed_axes()),
        Step::Transpose(order) => raw.transpose(order),
        Step::Reshape(lengths) => raw.reshape(lengths),
    })
}

// The steps come first so that their bounds may read the array before it is borrowed.
impl<C> Chain<C> {
    #[inline]
    pub fn apply<'a, T, const N: usize, const M: usize, L: Layout, K: Layout>(
        steps: &[Step<'_>],
        array: View<'a, T, N, L>,
    ) -> Result<View<'a, T, M, K>, Error>
    where
        C: Table<N, Entry: Outcome<N, L, Rank = Rank<M>, Layout = K>>,
    {
        array.edit(|raw| run(steps, raw))
    }

    #[inline]
    pub fn apply_mut<'a, T, const N: usize, const M: usize, L: Layout, K: Layout>(
        steps: &[Step<'_>],
        array: ViewMut<'a, T, N, L>,
    ) -> Result<ViewMut<'a, T, M, K>, Error>
    where
        C: Table<N, Entry: Outcome<N, L, Rank = Rank<M>, Layout = K>>,
    {
        array.edit(|raw| run(steps, raw))
    }
}
