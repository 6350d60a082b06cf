//! Brackets, line breaks and the summary of a large array, as in NumPy's `str`.

use core::fmt::{self, Formatter, Write};

use super::{Tuple, Word};
use crate::{Element, Layout, View, ViewMut};

const LINE_WIDTH: usize = 75;
const DEFAULT_PRECISION: usize = 8;
/// An array with more elements than this shows only `EDGE` at each end of each axis.
const SUMMARY_THRESHOLD: usize = 1000;
const EDGE: usize = 3;

/// The indices of one axis that are printed.
#[derive(Clone, Copy)]
pub(super) struct Shown {
    pub count: usize,
    hidden: usize,
}

impl Shown {
    pub fn new(len: usize, size: usize) -> Self {
        let count = if size > SUMMARY_THRESHOLD { len.min(2 * EDGE) } else { len };
        Self { count, hidden: len - count }
    }

    fn all(len: usize) -> Self {
        Self { count: len, hidden: 0 }
    }

    fn index(self, position: usize) -> usize {
        if position < EDGE { position } else { position + self.hidden }
    }

    pub fn gap_before(self, position: usize) -> bool {
        self.hidden > 0 && position == EDGE
    }
}

/// The printed elements in row-major order.
pub(super) fn shown_values<T: Element, const N: usize, L>(
    view: View<'_, T, N, L>,
    axes: [Shown; N],
) -> impl Iterator<Item = T> + Clone {
    (0..axes.iter().map(|axis| axis.count).product()).filter_map(move |mut serial: usize| {
        let mut index = [0; N];
        for (index, axis) in index.iter_mut().zip(axes).rev() {
            *index = axis.index(serial.checked_rem(axis.count)?);
            serial = serial.checked_div(axis.count)?;
        }
        view.get(index).copied()
    })
}

struct Printer<'a, 'f> {
    f: &'a mut Formatter<'f>,
    ndim: usize,
    /// Gives the text of the next element, padded to the common width.
    next_word: &'a mut dyn FnMut() -> Result<Word, fmt::Error>,
}

impl Printer<'_, '_> {
    /// Prints the block that has the last `axes` of the array.
    fn block(&mut self, axes: &[Shown]) -> fmt::Result {
        self.f.write_char('[')?;
        match *axes {
            [] => {}
            [axis] => self.row(axis)?,
            [axis, ref inner @ ..] => {
                let indent = self.ndim - inner.len();
                for position in 0..axis.count {
                    if axis.gap_before(position) {
                        self.break_lines(inner.len(), indent)?;
                        self.f.write_str("...")?;
                    }
                    if position > 0 {
                        self.break_lines(inner.len(), indent)?;
                    }
                    self.block(inner)?;
                }
            }
        }
        self.f.write_char(']')
    }

    fn row(&mut self, axis: Shown) -> fmt::Result {
        let indent = self.ndim;
        // Padding after an element is owed, not written, because no line ends in spaces.
        let (mut column, mut owed) = (indent, 0);
        let mut put = |printer: &mut Self, word: &str| {
            if column > indent && column + word.len() > LINE_WIDTH - indent {
                printer.break_lines(1, indent)?;
                (column, owed) = (indent, 0);
            }
            let text = word.trim_end();
            write!(printer.f, "{:owed$}{text}", "")?;
            column += word.len() + 1;
            owed = word.len() + 1 - text.len();
            Ok(())
        };
        for position in 0..axis.count {
            if axis.gap_before(position) {
                put(self, "...")?;
            }
            let word = (self.next_word)()?;
            put(self, word.as_str())?;
        }
        write!(self.f, "{:1$}", "", owed.saturating_sub(1))
    }

    fn break_lines(&mut self, count: usize, indent: usize) -> fmt::Result {
        write!(self.f, "{:\n<count$}{:indent$}", "", "")
    }
}

impl<T: Element, const N: usize, L> View<'_, T, N, L> {
    fn shown(&self, is_whole: bool) -> [Shown; N] {
        self.shape()
            .map(|len| if is_whole { Shown::all(len) } else { Shown::new(len, self.size()) })
    }

    /// Prints the `word` of each element that is shown, as wide as `least` and as `f` asks.
    fn print(
        &self,
        f: &mut Formatter<'_>,
        axes: [Shown; N],
        least: usize,
        word: impl Fn(T) -> Result<Word, fmt::Error>,
    ) -> fmt::Result {
        let (width, zeros) = (f.width().unwrap_or(0).max(least), f.sign_aware_zero_pad());
        let mut values = shown_values(*self, axes);
        let next_word = &mut || word(values.next().ok_or(fmt::Error)?)?.padded(width, zeros);
        match N {
            0 => f.write_str(next_word()?.as_str()),
            _ if self.size() == 0 => f.write_str("[]"),
            _ => Printer { f, ndim: N, next_word }.block(&axes),
        }
    }

    fn print_as_numpy(&self, f: &mut Formatter<'_>, is_whole: bool) -> fmt::Result {
        if let (0, None, Some(only)) = (N, f.width(), self.iter().next()) {
            return only.print_alone(f);
        }
        let axes = self.shown(is_whole);
        let style =
            T::style(shown_values(*self, axes), f.precision().unwrap_or(DEFAULT_PRECISION))?;
        self.print(f, axes, 0, |value| value.word(&style))
    }
}

/// Prints what NumPy's `print` does. A precision, as in `{:.3}`, limits the digits of floats, a
/// width applies to each element, and `{:#}` leaves none out.
impl<T: Element, const N: usize, L> fmt::Display for View<'_, T, N, L> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.print_as_numpy(f, f.alternate())
    }
}

impl<T: Element, const N: usize, L> fmt::Display for ViewMut<'_, T, N, L> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.view(), f)
    }
}

macro_rules! radixes {
    ($($radix:ident $plain:literal $prefixed:literal,)*) => {$(
        /// The format applies to each element. With `#` each has its prefix, and none is left out.
        impl<T: Element + fmt::$radix, const N: usize, L> fmt::$radix for View<'_, T, N, L> {
            fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
                let (is_prefixed, axes) = (f.alternate(), self.shown(f.alternate()));
                let word = |value: T| match is_prefixed {
                    true => Word::new(format_args!($prefixed, value)),
                    false => Word::new(format_args!($plain, value)),
                };
                let widest = shown_values(*self, axes).try_fold(0, |widest, value| Ok(word(value)?.len.max(widest)))?;
                self.print(f, axes, widest, word)
            }
        }

        impl<T: Element + fmt::$radix, const N: usize, L> fmt::$radix for ViewMut<'_, T, N, L> {
            fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
                fmt::$radix::fmt(&self.view(), f)
            }
        }
    )*};
}

radixes!(LowerHex "{:x}" "{:#x}", UpperHex "{:X}" "{:#X}", Binary "{:b}" "{:#b}",);

macro_rules! debug {
    ($($view:ident)*) => {$(
        impl<T: Element, const N: usize, L: Layout> fmt::Debug for $view<'_, T, N, L> {
            fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
                write!(f, "{}<{}, {}>", stringify!($view), T::DTYPE, L::NAME)?;
                writeln!(f, " shape {} strides {}", Tuple(&self.shape()), Tuple(&self.strides()))?;
                // `dbg!` asks for `{:#?}`, and should not print a whole frame.
                self.view().print_as_numpy(f, false)
            }
        }
    )*};
}

debug!(View ViewMut);
