//! Why a view could not be made, or a kernel could not run.

use core::fmt;

use crate::print::{Tuple, message};
use crate::{DType, EntryError, MAX_RANK};

/// Why a call was refused. A call that returns one has written nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's text explains its fields")]
pub enum Error {
    /// A kernel's arguments failed one of its entry checks.
    Entry(EntryError),
    /// A packed shape needs exactly `expected` elements, and the slice has `found`.
    LengthMismatch { expected: usize, found: usize },
    /// A packed shape needs exactly `expected` bytes, and the slice has `found`.
    ByteLengthMismatch { expected: usize, found: usize },
    /// The shape and strides span `needed` bytes, and the slice has `found`.
    BufferTooSmall { needed: usize, found: usize },
    /// Rows of `row` bytes cannot start `pitch` bytes apart.
    PitchTooSmall { pitch: usize, row: usize },
    /// A size or a span exceeds `isize::MAX` bytes, or leaves the address space.
    Overflow,
    /// The data pointer is null.
    NullPointer,
    /// The first element's `address` is not a multiple of `align`.
    MisalignedPointer { address: usize, align: usize },
    /// The `stride` of `axis` is not a multiple of `itemsize`.
    MisalignedStride { axis: usize, stride: isize, itemsize: usize },
    /// A step along `axis` of a writable view does not clear the axes with smaller strides.
    SelfOverlap { axis: usize },
    /// The `stride` of `axis` is not the `expected` one that `layout` promises.
    LayoutMismatch { layout: &'static str, axis: usize, stride: isize, expected: isize },
    /// An array of rank `ndim` has no such `axis`.
    AxisOutOfRange { axis: isize, ndim: usize },
    /// A transpose names `axis` twice.
    RepeatedAxis { axis: usize },
    /// `index` is outside `axis`, whose length is `len`.
    IndexOutOfRange { axis: usize, index: isize, len: usize },
    /// The slice of `axis` has a step of 0.
    ZeroStep { axis: usize },
    /// A new shape gives `axis` a negative `len`, other than a single -1.
    NegativeLength { axis: usize, len: isize },
    /// A new shape holds `requested` elements, and the array has `size`.
    ReshapeMismatch { size: usize, requested: usize },
    /// No length for the -1 makes `size` elements from other axes that hold `known`.
    CannotInferLength { size: usize, known: usize },
    /// No strides give the new shape without moving elements.
    ReshapeNeedsCopy,
    /// NumPy's rules do not broadcast the shape `from` to the shape `to`.
    CannotBroadcast { from: Shape, to: Shape },
    /// A descriptor's `ndim` is above [`MAX_RANK`].
    RankTooLarge { ndim: usize },
    /// An array has rank `found` where `expected` is needed.
    RankMismatch { expected: usize, found: usize },
    /// A descriptor's type `code` is not that of any [`DType`].
    UnknownDType { code: u8 },
    /// A descriptor has elements of type `found` where `expected` is needed.
    DTypeMismatch { expected: DType, found: DType },
    /// A descriptor's `bool` array holds a `byte` other than 0 or 1.
    InvalidBool { byte: u8 },
    /// An image's pixels have `expected` channels, and the view's last axis has `found`.
    ChannelMismatch { expected: usize, found: usize },
    /// No kernel has filled an [`Uninit`](crate::Uninit).
    Uninitialized,
}

message!(for Error, |error, f| {
    match *error {
        Self::Entry(ref error) => put!(f, "{}", error),
        Self::LengthMismatch { expected, found } => {
            put!(f, "the shape needs {} elements, but the slice has {}", expected, found)
        }
        Self::ByteLengthMismatch { expected, found } => {
            put!(f, "the shape needs {} bytes, but the slice has {}", expected, found)
        }
        Self::BufferTooSmall { needed, found } => {
            put!(f, "the shape and strides span {} bytes, but the slice has {}", needed, found)
        }
        Self::PitchTooSmall { pitch, row } => {
            put!(f, "a pitch of {} bytes is less than a row of {} bytes", pitch, row)
        }
        Self::Overflow => put!(f, "the shape or strides are too large to address"),
        Self::NullPointer => put!(f, "the data pointer is null"),
        Self::MisalignedPointer { address, align } => {
            put!(f, "the data pointer {:#x} is not aligned to {} bytes", address, align)
        }
        Self::MisalignedStride { axis, stride, itemsize } => put!(
            f,
            "axis {} has a stride of {} bytes, which is not a multiple of the item size {}",
            axis, stride, itemsize
        ),
        Self::SelfOverlap { axis } => put!(
            f,
            "the stride of axis {} is too small for a writable view: elements may overlap",
            axis
        ),
        Self::LayoutMismatch { layout, axis, stride, expected } => put!(
            f,
            "the view is not {}: axis {} has a stride of {} bytes, not {}",
            layout, axis, stride, expected
        ),
        Self::AxisOutOfRange { axis, ndim } => {
            put!(f, "an array of rank {} has no axis {}", ndim, axis)
        }
        Self::RepeatedAxis { axis } => put!(f, "the transpose names axis {} twice", axis),
        Self::IndexOutOfRange { axis, index, len } => {
            put!(f, "index {} is outside axis {}, whose length is {}", index, axis, len)
        }
        Self::ZeroStep { axis } => put!(f, "the slice of axis {} has a step of 0", axis),
        Self::NegativeLength { axis, len } => put!(
            f,
            "axis {} of the new shape has length {}: only a single -1 may be negative",
            axis, len
        ),
        Self::ReshapeMismatch { size, requested } => {
            put!(f, "cannot reshape {} elements into a shape that holds {}", size, requested)
        }
        Self::CannotInferLength { size, known } => put!(
            f,
            "cannot infer the -1 axis from {} elements when the other axes hold {}",
            size, known
        ),
        Self::ReshapeNeedsCopy => {
            put!(f, "the reshape needs a copy: it joins axes that are not evenly spaced")
        }
        Self::CannotBroadcast { from, to } => put!(f, "cannot broadcast shape {} to {}", from, to),
        Self::RankTooLarge { ndim } => {
            put!(f, "an array has at most {} axes, but this one has {}", MAX_RANK, ndim)
        }
        Self::RankMismatch { expected, found } => {
            put!(f, "expected an array of rank {}, found rank {}", expected, found)
        }
        Self::UnknownDType { code } => put!(f, "{:#04x} is not the code of a dtype", code),
        Self::DTypeMismatch { expected, found } => {
            put!(f, "expected elements of type {}, found {}", expected, found)
        }
        Self::InvalidBool { byte } => {
            put!(f, "a bool array holds the byte {}, which is neither 0 nor 1", byte)
        }
        Self::ChannelMismatch { expected, found } => {
            put!(f, "the pixels have {} channels, but the last axis has length {}", expected, found)
        }
        Self::Uninitialized => put!(f, "no kernel has filled this uninitialised array"),
    }
});

impl core::error::Error for Error {}

impl From<EntryError> for Error {
    fn from(error: EntryError) -> Self {
        Self::Entry(error)
    }
}

/// A shape of any rank, as an [`Error`] reports it. It prints as a Python tuple.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Shape {
    ndim: usize,
    lengths: [usize; MAX_RANK],
}

impl Shape {
    pub(crate) fn new(shape: &[usize]) -> Self {
        let mut lengths = [0; MAX_RANK];
        lengths.iter_mut().zip(shape).for_each(|(slot, &len)| *slot = len);
        Self { ndim: shape.len(), lengths }
    }

    /// The length of each axis.
    pub fn as_slice(&self) -> &[usize] {
        &self.lengths[..self.ndim.min(MAX_RANK)]
    }
}

message!(for Shape, |shape, f| {
    put!(f, "{}", Tuple(shape.as_slice()));
});

impl fmt::Debug for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
