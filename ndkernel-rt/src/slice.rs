//! NumPy's `start:stop:step`.

use core::ops::{Range, RangeFrom, RangeFull, RangeTo};

mod sealed {
    pub trait Sealed {}
}

/// A primitive integer of any type, used as an index, a slice bound or a length.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an integer",
    label = "an index, a slice bound or a length must be an integer"
)]
pub trait Integer: sealed::Sealed + Copy {
    #[doc(hidden)]
    const SIGNED: bool;

    /// The nearest `isize`. No axis is longer than `isize::MAX`, so this clips as a slice does.
    #[doc(hidden)]
    fn saturate(self) -> isize;
}

macro_rules! integers {
    ($($ty:ty)*) => {$(
        impl sealed::Sealed for $ty {}

        #[diagnostic::do_not_recommend]
        impl Integer for $ty {
            const SIGNED: bool = Self::MIN != 0;

            #[inline]
            fn saturate(self) -> isize {
                isize::try_from(self).unwrap_or(if self > 0 { isize::MAX } else { isize::MIN })
            }
        }
    )*};
}

integers!(u8 i8 u16 i16 u32 i32 u64 i64 u128 i128 usize isize);

/// NumPy's `start:stop:step`: a negative bound counts from the end, and bounds clip to the axis.
///
/// `Slice::from(1..).step_by(2)` is `1::2`, and `Slice::from(..).step_by(-1)` is `::-1`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Slice {
    start: Option<isize>,
    stop: Option<isize>,
    step: isize,
}

impl Slice {
    pub(crate) const ALL: Self = Self::new(None, None, 1);

    /// `start:stop:step`, where `None` leaves a bound out.
    #[inline]
    pub const fn new(start: Option<isize>, stop: Option<isize>, step: isize) -> Self {
        Self { start, stop, step }
    }

    /// The same bounds with another step. A negative one runs from `start` down to `stop`.
    #[inline]
    #[must_use]
    pub const fn step_by(self, step: isize) -> Self {
        Self { step, ..self }
    }

    #[inline]
    pub(crate) const fn step(self) -> isize {
        self.step
    }

    /// The first index and the count of those selected from `0..len`; `None` for a step of 0.
    #[inline]
    pub(crate) fn select(self, len: usize) -> Option<(usize, usize)> {
        let backward = self.step < 0;
        // A bound becomes a cut between elements, in `0..=len`. Going backward, it cuts after
        // the element that it names.
        let cut = |bound: isize| match bound {
            0.. => (bound.unsigned_abs() + usize::from(backward)).min(len),
            _ => len.saturating_sub(bound.unsigned_abs() - usize::from(backward)),
        };
        let (low, high) = if backward { (self.stop, self.start) } else { (self.start, self.stop) };
        let (low, high) = (low.map_or(0, cut), high.map_or(len, cut));
        let step = core::num::NonZero::new(self.step.unsigned_abs())?;
        if high <= low {
            return Some((0, 0));
        }
        Some((if backward { high - 1 } else { low }, (high - low - 1) / step + 1))
    }
}

impl<I: Integer> From<Range<I>> for Slice {
    fn from(range: Range<I>) -> Self {
        Self::new(Some(range.start.saturate()), Some(range.end.saturate()), 1)
    }
}

impl<I: Integer> From<RangeFrom<I>> for Slice {
    fn from(range: RangeFrom<I>) -> Self {
        Self::new(Some(range.start.saturate()), None, 1)
    }
}

impl<I: Integer> From<RangeTo<I>> for Slice {
    fn from(range: RangeTo<I>) -> Self {
        Self::new(None, Some(range.end.saturate()), 1)
    }
}

impl From<RangeFull> for Slice {
    fn from(_: RangeFull) -> Self {
        Self::ALL
    }
}
