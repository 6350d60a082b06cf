//! The checks between a C caller and a kernel, for the code that the `ndkernel` program generates.
//! Only the program of the same version may rely on it.

use core::ffi::{c_char, c_int};
use core::fmt::{self, Write};
use core::marker::PhantomData;

use crate::raw::RawView;
use crate::{Descriptor, Element, Error, Layout, View, ViewMut};

/// Why a call was refused, and the argument at fault.
pub enum Refusal {
    Null(&'static str),
    Array(&'static str, Error),
    Overlap(&'static str, &'static str),
    Entry(Error),
}

/// The memory that an argument describes.
#[derive(Clone, Copy)]
pub struct Claim {
    name: &'static str,
    raw: RawView,
    is_written: bool,
}

/// An argument that is an array of this type, rank and layout.
pub struct Checked<T, const N: usize, L> {
    claim: Claim,
    promises: PhantomData<(T, L)>,
}

impl<T: Element, const N: usize, L: Layout> Checked<T, N, L> {
    /// # Safety
    ///
    /// `descriptor` is null, or leads to one that [`Descriptor::view`] can take, or with
    /// `is_written` [`Descriptor::view_mut`].
    #[inline(never)]
    pub unsafe fn new(
        name: &'static str,
        descriptor: *const Descriptor,
        is_written: bool,
    ) -> Result<Self, Refusal> {
        // SAFETY: the caller vouches for the pointer.
        let descriptor = unsafe { descriptor.as_ref() }.ok_or(Refusal::Null(name))?;
        // SAFETY: the caller vouches for the memory, and the view is gone before another is made.
        let raw = unsafe { descriptor.view::<T, N, L>() }.map(|view| view.raw());
        let raw = raw
            .and_then(|raw| if is_written { raw.check_disjoint().map(|()| raw) } else { Ok(raw) });
        let raw = raw.map_err(|error| Refusal::Array(name, error))?;
        Ok(Self { claim: Claim { name, raw, is_written }, promises: PhantomData })
    }

    pub fn claim(&self) -> Claim {
        self.claim
    }

    /// # Safety
    ///
    /// [`check_apart`] has passed the claims of all the call's arrays.
    #[inline(always)]
    pub unsafe fn view<'a>(self) -> View<'a, T, N, L> {
        // SAFETY: `new` checked the view, and no other argument writes its elements.
        unsafe { View::from_raw(self.claim.raw) }
    }

    /// # Safety
    ///
    /// As for `view`, and `new` was told that the array is written.
    #[inline(always)]
    pub unsafe fn view_mut<'a>(self) -> ViewMut<'a, T, N, L> {
        // SAFETY: `new` checked the view, and no other argument reaches its elements.
        unsafe { ViewMut::from_raw(self.claim.raw) }
    }
}

/// Refuses an array that is written and has a byte in common with another.
#[inline(never)]
pub fn check_apart(mut claims: &[Claim]) -> Result<(), Refusal> {
    while let [one, others @ ..] = claims {
        let clashes = |other: &&Claim| {
            (one.is_written || other.is_written) && one.raw.shares_memory(&other.raw)
        };
        if let Some(other) = others.iter().find(clashes) {
            return Err(Refusal::Overlap(other.name, one.name));
        }
        claims = others;
    }
    Ok(())
}

/// One of the `NDKERNEL_*` codes in the header.
pub fn code(outcome: &Result<(), Refusal>) -> c_int {
    match outcome {
        Ok(()) => 0,
        Err(Refusal::Null(_) | Refusal::Array(_, Error::NullPointer)) => 1,
        Err(Refusal::Array(_, Error::UnknownDType { .. } | Error::DTypeMismatch { .. })) => 2,
        Err(Refusal::Array(_, Error::RankTooLarge { .. } | Error::RankMismatch { .. })) => 3,
        Err(Refusal::Entry(_)) => 4,
        Err(Refusal::Array(_, Error::LayoutMismatch { .. })) => 5,
        Err(Refusal::Overlap(..) | Refusal::Array(_, Error::SelfOverlap { .. })) => 6,
        Err(Refusal::Array(..)) => 7,
    }
}

/// As `code`, and writes as much of the message as fits, with a NUL after it.
///
/// # Safety
///
/// `message` is null, or has room for `size` bytes.
pub unsafe fn code_and_message(
    kernel: &str,
    outcome: &Result<(), Refusal>,
    message: *mut c_char,
    size: usize,
) -> c_int {
    if let Some(room) = size.checked_sub(1).filter(|_| !message.is_null()) {
        let mut text = Text { end: message.cast(), room };
        if let Err(refusal) = outcome {
            // The one failure is a full buffer.
            let _ = refusal.describe(kernel, &mut text);
        }
        // SAFETY: `room` left this byte over.
        unsafe { text.end.write(0) };
    }
    code(outcome)
}

impl Refusal {
    fn describe(&self, kernel: &str, text: &mut Text) -> fmt::Result {
        let mut blame = |name: &str, cause: fmt::Arguments| {
            write!(text, "kernel `{kernel}`, operand `{name}`: {cause}")
        };
        match self {
            Self::Null(name) => blame(name, format_args!("the pointer is null")),
            Self::Array(name, error @ Error::LayoutMismatch { .. }) => {
                let fix = "pass a packed copy, or declare the parameter `as Strided`";
                blame(name, format_args!("{error}; {fix}"))
            }
            Self::Array(name, error) => blame(name, format_args!("{error}")),
            Self::Overlap(name, other) => {
                blame(name, format_args!("it shares memory with `{other}`, and one is written"))
            }
            Self::Entry(error) => write!(text, "{error}"),
        }
    }
}

/// The caller's buffer, which has `room` more bytes at `end`. They may be uninitialised.
struct Text {
    end: *mut u8,
    room: usize,
}

impl Write for Text {
    fn write_str(&mut self, part: &str) -> fmt::Result {
        let length = part.floor_char_boundary(self.room);
        // SAFETY: there is room for that many bytes, and `part` is none of the caller's.
        unsafe {
            self.end.copy_from_nonoverlapping(part.as_ptr(), length);
            self.end = self.end.add(length);
        }
        self.room -= length;
        if length == part.len() { Ok(()) } else { Err(fmt::Error) }
    }
}

#[test]
fn a_message_is_cut_between_characters_and_stays_in_its_buffer() {
    let mut buffer = [b'x'; 12];
    for (size, expected) in
        [(0, b"xxxxxxxxxxxx"), (10, b"kernel `\0xxx"), (11, b"kernel `\xc3\xa9\0x")]
    {
        let refused = Err(Refusal::Null("a"));
        // SAFETY: the buffer is longer than each size.
        let code = unsafe { code_and_message("é", &refused, buffer.as_mut_ptr().cast(), size) };
        assert_eq!((code, &buffer), (1, expected));
    }
}
