//! Makes `&'static mut Buffer` a `ReadBuffer` and a `WriteBuffer`.
//!
//! `Buffer` must not be a `ReadTarget` or a `WriteTarget`. Arrays, slices and `MaybeUninit` of it
//! would be too, and those count their whole size, padding included, as words to transfer.

use embedded_dma::{ReadBuffer, ReadTarget, WriteBuffer, WriteTarget};

use crate::Buffer;
use crate::source::Nested;

macro_rules! readable {
    ($($pointer:ty),*) => {$(
        // SAFETY: the pointer keeps the array alive and in one place, even if it is itself moved or
        // forgotten. The words are those of the array.
        unsafe impl<A: Nested + ReadTarget + 'static> ReadBuffer for $pointer {
            type Word = A::Word;

            unsafe fn read_buffer(&self) -> (*const A::Word, usize) {
                A::as_read_buffer(self)
            }
        }
    )*};
}

macro_rules! writable {
    ($($pointer:ty),*) => {$(
        readable!($pointer);

        // SAFETY: as for `ReadBuffer`, and the pointer is the only way to the array.
        unsafe impl<A: Nested + WriteTarget + 'static> WriteBuffer for $pointer {
            type Word = A::Word;

            unsafe fn write_buffer(&mut self) -> (*mut A::Word, usize) {
                A::as_write_buffer(self)
            }
        }
    )*};
}

readable!(&'static Buffer<A>);
writable!(&'static mut Buffer<A>);
#[cfg(feature = "std")]
writable!(std::boxed::Box<Buffer<A>>);
