//! The checks that a kernel makes before its first write.
//!
//! What they say is one string for each kernel, which costs far less flash than a struct of strings
//! for each check. Each of its fields ends with a NUL: the kernel's name, and then three for each
//! check.
//!
//! | Field | Holds |
//! |---|---|
//! | Place | `=`, `>` or `<` for the relation; the axis as a digit, or `-`; and the operand's name |
//! | Subject | what is checked, or nothing for a length |
//! | Reason | where the expected value comes from |
//!
//! The relation `#` is the limit on an operand's elements, whose subject and reason are left empty.
//! Common phrases take one byte.

pub mod constant;

use core::fmt;

use crate::Error;
use crate::print::message;

/// What the bytes from 1 up stand for in a subject or a reason. The compiler has the same list.
const PHRASES: [&str; 8] = [
    "as axis ",
    "`, from axis ",
    " of `",
    "declared as `",
    "it is a size",
    "to hold the index `",
    "the index `",
    "nothing has no value",
];

/// Whether an operand has 2^31 elements or more, where an empty axis counts as 1.
#[inline(always)]
pub fn is_too_large<const N: usize>(shape: &[usize; N]) -> bool {
    let (mut count, mut overflowed, mut axis) = (1usize, false, 0);
    while axis < N {
        let product = count.overflowing_mul(shape[axis].max(1));
        (count, overflowed, axis) = (product.0, overflowed | product.1, axis + 1);
    }
    overflowed || count > i32::MAX as usize
}

/// The error for such an operand.
#[cold]
#[inline(never)]
pub fn too_large<const N: usize>(shape: [usize; N], check: u32, text: &'static str) -> Error {
    let times = |count: u64, &length: &usize| count.saturating_mul(length.max(1) as u64);
    refusal(text, check, i32::MAX as u64, shape.iter().fold(1, times))
}

/// The error of the check at this position in `text`. All kernels share the code that widens it.
#[cold]
#[inline(never)]
pub fn refusal<T: Into<i128>>(text: &'static str, check: u32, expected: T, found: T) -> Error {
    Error::Entry(EntryError { text, check, expected: expected.into(), found: found.into() })
}

/// Why a kernel refused its arguments. It wrote nothing.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct EntryError {
    text: &'static str,
    check: u32,
    expected: i128,
    found: i128,
}

impl EntryError {
    /// The kernel's name.
    pub const fn kernel(&self) -> &'static str {
        field(self.text, 0)
    }

    /// The argument at fault, if there is a single one.
    pub const fn operand(&self) -> Option<&'static str> {
        match self.part(0).split_at_checked(2) {
            Some((_, name)) if !name.is_empty() => Some(name),
            _ => None,
        }
    }

    /// The axis at fault, if there is a single one.
    pub const fn axis(&self) -> Option<usize> {
        match self.part(0).as_bytes() {
            [_, digit @ b'0'..=b'9', ..] => Some((*digit - b'0') as usize),
            _ => None,
        }
    }

    /// The value, or the limit, that the kernel needs.
    pub const fn expected(&self) -> i128 {
        self.expected
    }

    /// The value that the arguments gave.
    pub const fn found(&self) -> i128 {
        self.found
    }

    const fn part(&self, position: u32) -> &'static str {
        field(self.text, 1 + 3 * self.check + position)
    }
}

const fn field(mut text: &'static str, mut position: u32) -> &'static str {
    let mut length = 0;
    while length < text.len() {
        if text.as_bytes()[length] != 0 {
            length += 1;
        } else if position == 0 {
            break;
        } else if let Some((_, rest)) = text.split_at_checked(length + 1) {
            (text, length, position) = (rest, 0, position - 1);
        }
    }
    if let Some((field, _)) = text.split_at_checked(length) { field } else { text }
}

message!(for EntryError, |error, f| {
    put!(f, "kernel `{}`", error.kernel());
    if let Some(operand) = error.operand() {
        put!(f, ", operand `{}`", operand);
    }
    if let Some(axis) = error.axis() {
        put!(f, ", axis {}", axis);
    }
    let subject = if error.part(1).is_empty() { "the length" } else { error.part(1) };
    let (subject, relation, reason) = match error.part(0).as_bytes() {
        [b'#', ..] => ("the number of elements", "at most ", "an empty axis counts as 1"),
        [b'<', ..] => (subject, "at most ", error.part(2)),
        [b'>', ..] => (subject, "at least ", error.part(2)),
        _ => (subject, "", error.part(2)),
    };
    let (expected, found) = (error.expected, error.found);
    let (subject, reason) = (Abbreviated(subject), Abbreviated(reason));
    put!(f, ": expected {} to be {}{} ({}), found {}", subject, relation, expected, reason, found);
});

/// Text in which some bytes stand for `PHRASES`.
struct Abbreviated(&'static str);

message!(for Abbreviated, |text, f| {
    let phrase = |letter: char| PHRASES.get((letter as usize).wrapping_sub(1));
    for part in text.0.split_inclusive(|letter| phrase(letter).is_some()) {
        let mut letters = part.chars();
        match letters.next_back().and_then(phrase) {
            Some(phrase) => put!(f, "{}{}", letters.as_str(), phrase),
            None => put!(f, "{}", part),
        }
    }
});

/// The same as `Display`, so that `unwrap` explains itself.
impl fmt::Debug for EntryError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
