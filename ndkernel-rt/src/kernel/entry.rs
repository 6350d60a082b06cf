//! The checks that a kernel makes before its first write.

use core::fmt;

use crate::print::message;

/// What an entry check asks of the value that it finds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
    Equal,
    AtLeast,
    AtMost,
}

/// The part of a check that is known at compile time. It lives in flash.
#[derive(Debug, PartialEq, Eq)]
pub struct Check {
    pub kernel: &'static str,
    pub operand: Option<&'static str>,
    pub axis: Option<u8>,
    /// The quantity that is checked, such as "the length".
    pub subject: &'static str,
    pub relation: Relation,
    /// Where the expected value comes from.
    pub reason: &'static str,
}

/// Whether the axes are too short to reach the limit of `count_elements`, as they nearly always are.
#[inline(always)]
pub fn is_short<const N: usize>(shape: &[usize; N]) -> bool {
    shape.iter().fold(0, |bits, &length| bits | length as u64) >> (31 / N) == 0
}

/// Refuses an operand of 2^31 elements or more, where an empty axis counts as 1.
#[cold]
#[inline(never)]
pub fn count_elements(operands: &[(&[usize], &'static Check)]) -> Result<(), crate::Error> {
    for &(shape, check) in operands {
        let count =
            shape.iter().fold(1, |count: u64, &length| count.saturating_mul(length.max(1) as u64));
        if count > i32::MAX as u64 {
            return Err(EntryError::new(check, i32::MAX.into(), count.into()).into());
        }
    }
    Ok(())
}

/// Why a kernel refused its arguments. It wrote nothing.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct EntryError {
    check: &'static Check,
    expected: i128,
    found: i128,
}

impl EntryError {
    #[doc(hidden)]
    #[cold]
    pub const fn new(check: &'static Check, expected: i128, found: i128) -> Self {
        Self { check, expected, found }
    }

    /// The kernel's name.
    pub const fn kernel(&self) -> &'static str {
        self.check.kernel
    }

    /// The argument at fault, if there is a single one.
    pub const fn operand(&self) -> Option<&'static str> {
        self.check.operand
    }

    /// The axis at fault, if there is a single one.
    pub const fn axis(&self) -> Option<usize> {
        if let Some(axis) = self.check.axis { Some(axis as usize) } else { None }
    }

    /// The value, or the limit, that the kernel needs.
    pub const fn expected(&self) -> i128 {
        self.expected
    }

    /// The value that the arguments gave.
    pub const fn found(&self) -> i128 {
        self.found
    }
}

message!(for EntryError, |error, f| {
    let Check { kernel, operand, axis, subject, relation, reason } = error.check;
    put!(f, "kernel `{}`", kernel);
    if let Some(operand) = operand {
        put!(f, ", operand `{}`", operand);
    }
    if let Some(axis) = axis {
        put!(f, ", axis {}", axis);
    }
    let relation = match relation {
        Relation::Equal => "",
        Relation::AtLeast => "at least ",
        Relation::AtMost => "at most ",
    };
    let (expected, found) = (error.expected, error.found);
    put!(f, ": expected {} to be {}{} ({}), found {}", subject, relation, expected, reason, found);
});

/// The same as `Display`, so that `unwrap` explains itself.
impl fmt::Debug for EntryError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
