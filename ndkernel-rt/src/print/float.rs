//! Floats in columns: points aligned, and exponents for all or for none.

use core::fmt::{self, Display, Formatter, LowerExp};

use super::{Print, Word};

/// More digits than this after the point would not fit a [`Word`].
const MAX_PRECISION: usize = 24;

/// The characters in each part of `-12.345e+06`.
#[derive(Default)]
pub struct Columns {
    precision: usize,
    whole: usize,
    fraction: usize,
    /// 0 where there are no exponents.
    exponent: usize,
}

/// The whole part with its sign, the fraction, and the exponent with its sign.
fn parts(word: &Word) -> (&str, &str, i32) {
    let text = word.as_str();
    let (mantissa, exponent) = text.split_once('e').unwrap_or((text, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    (whole, fraction.trim_end_matches('0'), exponent.parse().unwrap_or_default())
}

/// `value` with the fewest digits that identify it, and at most `precision` after the point.
fn digits(
    value: impl Display + LowerExp,
    scientific: bool,
    precision: usize,
) -> Result<Word, fmt::Error> {
    // Rust's shortest form rounds a tie up and NumPy's to even, so it gives only the length.
    if scientific {
        let places = parts(&Word::new(format_args!("{value:e}"))?).1.len().min(precision);
        Word::new(format_args!("{value:.places$e}"))
    } else {
        let places = parts(&Word::new(format_args!("{value}"))?).1.len().min(precision);
        Word::new(format_args!("{value:.places$}"))
    }
}

impl Columns {
    fn make_room_for(&mut self, value: impl Display + LowerExp) -> fmt::Result {
        let word = digits(value, self.exponent > 0, self.precision)?;
        let (whole, fraction, exponent) = parts(&word);
        self.whole = self.whole.max(whole.len());
        self.fraction = self.fraction.max(fraction.len());
        if exponent.unsigned_abs() >= 100 {
            self.exponent = "e+100".len();
        }
        Ok(())
    }

    fn width(&self) -> usize {
        self.whole + ".".len() + self.fraction + self.exponent
    }

    fn word(&self, value: impl Display + LowerExp) -> Result<Word, fmt::Error> {
        let Self { whole: left, fraction: right, .. } = *self;
        if self.exponent == 0 {
            let word = digits(value, false, self.precision)?;
            let (whole, fraction, _) = parts(&word);
            return Word::new(format_args!("{whole:>left$}.{fraction:right$}"));
        }
        // NumPy fills a short mantissa with the value's true digits, not with zeros.
        let word = Word::new(format_args!("{value:.right$e}"))?;
        let ((whole, fraction, exponent), signed) = (parts(&word), self.exponent - 1);
        Word::new(format_args!("{whole:>left$}.{fraction:0<right$}e{exponent:+0signed$}"))
    }
}

fn special(value: f64) -> Option<&'static str> {
    match value {
        f64::INFINITY => Some("inf"),
        f64::NEG_INFINITY => Some("-inf"),
        _ => value.is_nan().then_some("nan"),
    }
}

/// `$large` and `$large_alone` are where NumPy turns to exponents, in an array and in a scalar.
macro_rules! floats {
    ($($ty:ident $large:literal $large_alone:literal,)*) => {$(
        impl Print for $ty {
            type Style = Columns;

            fn style(
                values: impl Iterator<Item = Self> + Clone,
                precision: usize,
            ) -> Result<Columns, fmt::Error> {
                let mut finite = values.clone().filter(|value| value.is_finite());
                let sizes = finite.clone().map(Self::abs).filter(|&size| size != 0.0);
                let least = sizes.clone().fold(Self::INFINITY, Self::min);
                let most = sizes.fold(0.0, Self::max);
                let scientific = most >= $large || least < 1e-4 || most / least > 1e3;
                let mut columns = Columns {
                    precision: precision.min(MAX_PRECISION),
                    exponent: if scientific { "e+00".len() } else { 0 },
                    ..Columns::default()
                };
                finite.try_for_each(|value| columns.make_room_for(value))?;
                for name in values.filter_map(|value| special(value.into())) {
                    columns.whole += name.len().saturating_sub(columns.width());
                }
                Ok(columns)
            }

            fn word(self, columns: &Columns) -> Result<Word, fmt::Error> {
                match special(self.into()) {
                    Some(name) => Word::new(format_args!("{name:>0$}", columns.width())),
                    None => columns.word(self),
                }
            }

            fn print_alone(self, f: &mut Formatter<'_>) -> fmt::Result {
                if let Some(name) = special(self.into()) {
                    return f.write_str(name);
                }
                if self == 0.0 || (1e-4..$large_alone).contains(&f64::from(self.abs())) {
                    let word = digits(self, false, MAX_PRECISION)?;
                    let (whole, fraction, _) = parts(&word);
                    return write!(f, "{whole}.{fraction:0<1}");
                }
                let word = digits(self, true, MAX_PRECISION)?;
                let (whole, fraction, exponent) = parts(&word);
                let point = if fraction.is_empty() { "" } else { "." };
                write!(f, "{whole}{point}{fraction}e{exponent:+03}")
            }
        }
    )*};
}

floats!(f32 1e6 1e6, f64 1e8 1e16,);
