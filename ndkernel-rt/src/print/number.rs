//! How the elements of one array line up in columns.

use core::fmt::{self, Formatter};

use super::Word;

/// NumPy's format for an element type.
pub trait Print: Sized {
    /// What the printed elements of one array have in common.
    type Style;

    /// The style that suits all of `values`. `precision` limits the digits after a point.
    fn style(
        values: impl Iterator<Item = Self> + Clone,
        precision: usize,
    ) -> Result<Self::Style, fmt::Error>;

    /// The element's text, as wide as every other in the style.
    fn word(self, style: &Self::Style) -> Result<Word, fmt::Error>;

    /// Prints the element of an array of rank 0, which NumPy treats as a scalar.
    fn print_alone(self, f: &mut Formatter<'_>) -> fmt::Result;
}

impl Print for bool {
    type Style = ();

    fn style(_: impl Iterator<Item = Self> + Clone, _: usize) -> Result<(), fmt::Error> {
        Ok(())
    }

    fn word(self, (): &()) -> Result<Word, fmt::Error> {
        Word::new(format_args!("{}", if self { " True" } else { "False" }))
    }

    fn print_alone(self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(if self { "True" } else { "False" })
    }
}

macro_rules! integers {
    ($($ty:ty)*) => {$(
        impl Print for $ty {
            type Style = usize;

            fn style(
                mut values: impl Iterator<Item = Self> + Clone,
                _: usize,
            ) -> Result<usize, fmt::Error> {
                values.try_fold(0, |width, value| {
                    Ok(Word::new(format_args!("{value}"))?.len.max(width))
                })
            }

            fn word(self, &width: &usize) -> Result<Word, fmt::Error> {
                Word::new(format_args!("{self:width$}"))
            }

            fn print_alone(self, f: &mut Formatter<'_>) -> fmt::Result {
                write!(f, "{self}")
            }
        }
    )*};
}

integers!(u8 i8 u16 i16 u32 i32 u64 i64);
