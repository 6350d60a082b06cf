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
    bytes: [u8; 48],
    len: usize,
}

impl Word {
    fn new(text: fmt::Arguments<'_>) -> Result<Self, fmt::Error> {
        let mut word = Self { bytes: [0; 48], len: 0 };
        word.write_fmt(text)?;
        Ok(word)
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
