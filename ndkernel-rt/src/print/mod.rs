//! Text for arrays, as NumPy and the camera print it, with no allocator.

mod array;
mod float;
mod info;
#[cfg(feature = "defmt")]
mod log;
pub(crate) mod message;
mod number;

use core::fmt::{self, Write};

pub use info::NdInfo;
pub(crate) use message::message;
pub use number::Print;

/// Prints as a Python tuple: `()`, `(6,)` or `(2, 3)`.
pub(crate) struct Tuple<'a, T>(pub &'a [T]);

message!(<T> for Tuple<'_, T>, |tuple, f| {
    put!(f, "(");
    for (position, item) in tuple.0.iter().enumerate() {
        put!(f, "{}{}", if position > 0 { ", " } else { "" }, item);
    }
    put!(f, "{})", if tuple.0.len() == 1 { "," } else { "" });
});

/// The text of one number, held on the stack so that it can be measured.
pub struct Word {
    bytes: [u8; Self::CAPACITY],
    len: usize,
}

impl Word {
    /// Enough for 64 binary digits and their prefix.
    const CAPACITY: usize = 66;

    fn new(text: fmt::Arguments<'_>) -> Result<Self, fmt::Error> {
        let mut word = Self { bytes: [0; Self::CAPACITY], len: 0 };
        word.write_fmt(text)?;
        Ok(word)
    }

    /// This text at the right of `width` columns, as far as a word has room. `zeros` go after a
    /// number's sign or prefix.
    fn padded(self, width: usize, zeros: bool) -> Result<Self, fmt::Error> {
        let (width, text) = (width.min(Self::CAPACITY).max(self.len), self.as_str().trim_start());
        let lead =
            ["-", "0x", "0b"].into_iter().find(|lead| text.starts_with(lead)).unwrap_or_default();
        let (digits, room) = (text.strip_prefix(lead).unwrap_or(text), width - lead.len());
        match zeros
            && digits.starts_with(|first: char| first.is_ascii_hexdigit())
            && digits != "False"
        {
            true => Self::new(format_args!("{lead}{digits:0>room$}")),
            false => Self::new(format_args!("{text:>width$}")),
        }
    }

    fn as_str(&self) -> &str {
        self.bytes.get(..self.len).and_then(|bytes| str::from_utf8(bytes).ok()).unwrap_or_default()
    }
}

impl Write for Word {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let end = self.len + text.len();
        self.bytes.get_mut(self.len..end).ok_or(fmt::Error)?.copy_from_slice(text.as_bytes());
        self.len = end;
        Ok(())
    }
}
