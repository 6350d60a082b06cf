//! The camera's `ndinfo`.

use super::{Tuple, message};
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

message!(for NdInfo, |info, f| {
    let ndim = info.ndim.min(MAX_RANK);
    put!(f, "class: ndarray\n");
    put!(f, "shape: {}\n", Tuple(&info.shape[..ndim]));
    put!(f, "strides: {}\n", Tuple(&info.strides[..ndim]));
    put!(f, "itemsize: {}\n", info.dtype.itemsize());
    put!(f, "data pointer: {:#x}\n", info.address);
    put!(f, "type: {}", info.dtype);
});
