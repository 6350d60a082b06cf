//! Makes `&'static mut Buffer` a `ReadBuffer` and a `WriteBuffer`.
//!
//! The traits' own methods would count the buffer's padding as words to transfer.

use embedded_dma::{ReadTarget, WriteTarget};

use crate::Buffer;
use crate::source::Nested;

// SAFETY: the words are those of the array, which makes the same promise.
unsafe impl<A: Nested + ReadTarget> ReadTarget for Buffer<A> {
    type Word = A::Word;

    fn as_read_buffer(&self) -> (*const A::Word, usize) {
        A::as_read_buffer(self)
    }
}

// SAFETY: as above.
unsafe impl<A: Nested + WriteTarget> WriteTarget for Buffer<A> {
    type Word = A::Word;

    fn as_write_buffer(&mut self) -> (*mut A::Word, usize) {
        A::as_write_buffer(self)
    }
}
