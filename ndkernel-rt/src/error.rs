//! Why a view could not be made, or a kernel could not run.

use core::fmt;

use crate::print::Tuple;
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
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Entry(ref error) => error.fmt(f),
            Self::LengthMismatch { expected, found } => {
                write!(f, "the shape needs {expected} elements, but the slice has {found}")
            }
            Self::ByteLengthMismatch { expected, found } => {
                write!(f, "the shape needs {expected} bytes, but the slice has {found}")
            }
            Self::BufferTooSmall { needed, found } => {
                write!(f, "the shape and strides span {needed} bytes, but the slice has {found}")
            }
            Self::PitchTooSmall { pitch, row } => {
                write!(f, "a pitch of {pitch} bytes is less than a row of {row} bytes")
            }
            Self::Overflow => f.write_str("the shape or strides are too large to address"),
            Self::NullPointer => f.write_str("the data pointer is null"),
            Self::MisalignedPointer { address, align } => {
                write!(f, "the data pointer {address:#x} is not aligned to {align} bytes")
            }
            Self::MisalignedStride { axis, stride, itemsize } => write!(
                f,
                "axis {axis} has a stride of {stride} bytes, \
                 which is not a multiple of the item size {itemsize}"
            ),
            Self::SelfOverlap { axis } => write!(
                f,
                "the stride of axis {axis} is too small for a writable view: elements may overlap"
            ),
            Self::LayoutMismatch { layout, axis, stride, expected } => write!(
                f,
                "the view is not {layout}: axis {axis} has a stride of {stride} bytes, \
                 not {expected}"
            ),
            Self::AxisOutOfRange { axis, ndim } => {
                write!(f, "an array of rank {ndim} has no axis {axis}")
            }
            Self::RepeatedAxis { axis } => write!(f, "the transpose names axis {axis} twice"),
            Self::IndexOutOfRange { axis, index, len } => {
                write!(f, "index {index} is outside axis {axis}, whose length is {len}")
            }
            Self::ZeroStep { axis } => write!(f, "the slice of axis {axis} has a step of 0"),
            Self::NegativeLength { axis, len } => write!(
                f,
                "axis {axis} of the new shape has length {len}: only a single -1 may be negative"
            ),
            Self::ReshapeMismatch { size, requested } => {
                write!(f, "cannot reshape {size} elements into a shape that holds {requested}")
            }
            Self::CannotInferLength { size, known } => write!(
                f,
                "cannot infer the -1 axis from {size} elements when the other axes hold {known}"
            ),
            Self::ReshapeNeedsCopy => {
                f.write_str("the reshape needs a copy: it joins axes that are not evenly spaced")
            }
            Self::CannotBroadcast { from, to } => {
                write!(f, "cannot broadcast shape {from} to {to}")
            }
            Self::RankTooLarge { ndim } => {
                write!(f, "an array has at most {MAX_RANK} axes, but this one has {ndim}")
            }
            Self::RankMismatch { expected, found } => {
                write!(f, "expected an array of rank {expected}, found rank {found}")
            }
            Self::UnknownDType { code } => write!(f, "{code:#04x} is not the code of a dtype"),
            Self::DTypeMismatch { expected, found } => {
                write!(f, "expected elements of type {expected}, found {found}")
            }
            Self::InvalidBool { byte } => {
                write!(f, "a bool array holds the byte {byte}, which is neither 0 nor 1")
            }
        }
    }
}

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

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Tuple(self.as_slice()).fmt(f)
    }
}

impl fmt::Debug for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
