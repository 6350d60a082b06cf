//! The camera's `ndinfo`.

use core::fmt;

use super::Tuple;
use crate::raw::RawView;
use crate::{DType, MAX_RANK};

/// An array's descriptor. It prints as six lines, with no newline after the last:
///
/// ```text
/// class: ndarray
/// shape: (2, 3)
/// strides: (3, 1)
/// itemsize: 1
/// data pointer: 0x20000100
/// type: uint8
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use = "`ndinfo` returns its text and prints nothing"]
pub struct NdInfo {
    ndim: usize,
    shape: [usize; MAX_RANK],
    strides: [isize; MAX_RANK],
    address: usize,
    dtype: DType,
}

impl NdInfo {
    pub(crate) fn new(raw: &RawView, dtype: DType) -> Self {
        let RawView { first, ndim, shape, strides, .. } = *raw;
        Self { ndim, shape, strides, address: first.addr(), dtype }
    }
}

impl fmt::Display for NdInfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ndim = self.ndim.min(MAX_RANK);
        writeln!(f, "class: ndarray")?;
        writeln!(f, "shape: {}", Tuple(&self.shape[..ndim]))?;
        writeln!(f, "strides: {}", Tuple(&self.strides[..ndim]))?;
        writeln!(f, "itemsize: {}", self.dtype.itemsize())?;
        writeln!(f, "data pointer: {:#x}", self.address)?;
        write!(f, "type: {}", self.dtype)
    }
}
