//! Views of slices, bytes and pointers.

use super::{View, ViewMut};
use crate::rank::{HasRows, Rank};
use crate::raw::RawView;
use crate::{Element, Error, Number, Pitched, RowMajor, Strided};

/// `shape` packed over the `found` elements at `first`.
#[inline]
pub(crate) const fn packed<T, const N: usize>(
    first: *const T,
    found: usize,
    shape: [usize; N],
) -> Result<RawView, Error> {
    let raw = RawView::new(first, shape, [0; N]);
    match raw.checked_size() {
        Ok(expected) if expected == found => Ok(raw.packed()),
        Ok(expected) => Err(Error::LengthMismatch { expected, found }),
        Err(error) => Err(error),
    }
}

/// `shape` packed over the `found` bytes at `first`.
fn packed_bytes<T, const N: usize>(
    first: *const T,
    found: usize,
    shape: [usize; N],
) -> Result<RawView, Error> {
    let raw = RawView::new(first, shape, [0; N]);
    let expected = raw.checked_size()? * size_of::<T>();
    raw.check_pointer(align_of::<T>())?;
    if expected != found {
        return Err(Error::ByteLengthMismatch { expected, found });
    }
    Ok(raw.packed())
}

impl<'a, T: Element, const N: usize> View<'a, T, N, RowMajor> {
    /// Views `data` in row-major order. The shape must hold exactly its elements.
    #[inline]
    pub const fn new(data: &'a [T], shape: [usize; N]) -> Result<Self, Error> {
        let () = Rank::<N>::SUPPORTED;
        match packed(data.as_ptr(), data.len(), shape) {
            // SAFETY: the elements are those of `data`, in order.
            Ok(raw) => Ok(unsafe { Self::from_raw(raw) }),
            Err(error) => Err(error),
        }
    }

    /// Views `bytes` as numbers in native byte order. They must be aligned for `T`, and the shape
    /// must hold exactly that many bytes.
    pub fn from_bytes(bytes: &'a [u8], shape: [usize; N]) -> Result<Self, Error>
    where
        T: Number,
    {
        let raw = packed_bytes(bytes.as_ptr().cast::<T>(), bytes.len(), shape)?;
        // SAFETY: the elements are aligned and tile `bytes`, and any bytes are a `Number`.
        Ok(unsafe { Self::from_raw(raw) })
    }
}

impl<'a, T: Element, const N: usize> ViewMut<'a, T, N, RowMajor> {
    /// The writable twin of [`View::new`].
    #[inline]
    pub const fn new(data: &'a mut [T], shape: [usize; N]) -> Result<Self, Error> {
        let () = Rank::<N>::SUPPORTED;
        match packed(data.as_mut_ptr(), data.len(), shape) {
            // SAFETY: the elements are those of `data`, in order, each once.
            Ok(raw) => Ok(unsafe { Self::from_raw(raw) }),
            Err(error) => Err(error),
        }
    }

    /// The writable twin of [`View::from_bytes`].
    pub fn from_bytes(bytes: &'a mut [u8], shape: [usize; N]) -> Result<Self, Error>
    where
        T: Number,
    {
        let raw = packed_bytes(bytes.as_mut_ptr().cast::<T>(), bytes.len(), shape)?;
        // SAFETY: the elements are aligned and tile `bytes`. Any bytes are a `Number`, and a
        // `Number` has no padding to leave uninitialised.
        Ok(unsafe { Self::from_raw(raw) })
    }
}

impl<'a, T: Element, const N: usize> View<'a, T, N, Pitched> {
    /// Views packed rows that start `pitch` **bytes** apart. A row is one index of axis 0.
    ///
    /// `data` may end with the last row's last element, or run on past it.
    pub fn with_pitch(data: &'a [T], shape: [usize; N], pitch: usize) -> Result<Self, Error>
    where
        Rank<N>: HasRows,
    {
        let raw = RawView::new(data.as_ptr(), shape, [0; N]).pitched(pitch)?;
        // SAFETY: `placed_in` found every element to be one of `data`.
        unsafe { Self::try_from_raw(raw.placed_in(size_of_val(data))?) }
    }
}

impl<'a, T: Element, const N: usize> ViewMut<'a, T, N, Pitched> {
    /// The writable twin of [`View::with_pitch`].
    pub fn with_pitch(data: &'a mut [T], shape: [usize; N], pitch: usize) -> Result<Self, Error>
    where
        Rank<N>: HasRows,
    {
        let bytes = size_of_val(data);
        let raw = RawView::new(data.as_mut_ptr(), shape, [0; N]).pitched(pitch)?;
        // SAFETY: `placed_in` found every element to be one of `data`, and `pitched` that the
        // rows do not overlap.
        unsafe { Self::try_from_raw(raw.placed_in(bytes)?) }
    }
}

impl<'a, T: Element, const N: usize> View<'a, T, N, Strided> {
    /// Views `data` with signed `strides` in **bytes**.
    ///
    /// The element with the lowest address is `data[0]`, so an axis with a negative stride starts
    /// at its far end. `data` may run on past the highest element.
    pub fn with_strides(
        data: &'a [T],
        shape: [usize; N],
        strides: [isize; N],
    ) -> Result<Self, Error> {
        let raw = RawView::new(data.as_ptr(), shape, strides).placed_in(size_of_val(data))?;
        // SAFETY: `placed_in` found every element to be one of `data`.
        Ok(unsafe { Self::from_raw(raw) })
    }

    /// Views memory that Rust does not own. `first` points at the element whose indices are all 0.
    ///
    /// A null or misaligned pointer, a misaligned stride and a size that overflows are errors.
    ///
    /// # Safety
    ///
    /// Unless it is one of those errors, every element must be a valid `T` in the allocation that
    /// `first` points into, and nothing may write to any during `'a`.
    pub unsafe fn from_raw_parts(
        first: *const T,
        shape: [usize; N],
        strides: [isize; N],
    ) -> Result<Self, Error> {
        let raw = RawView::new(first, shape, strides);
        raw.check_foreign(align_of::<T>())?;
        // SAFETY: the caller vouches for the elements, and the rest is checked.
        Ok(unsafe { Self::from_raw(raw) })
    }
}

impl<'a, T: Element, const N: usize> ViewMut<'a, T, N, Strided> {
    /// The writable twin of [`View::with_strides`]. Each axis must step over all that the axes
    /// with smaller strides reach, so that no two indices share a byte.
    pub fn with_strides(
        data: &'a mut [T],
        shape: [usize; N],
        strides: [isize; N],
    ) -> Result<Self, Error> {
        let bytes = size_of_val(data);
        let raw = RawView::new(data.as_mut_ptr(), shape, strides).placed_in(bytes)?;
        raw.check_disjoint()?;
        // SAFETY: the checks found every element to be a different one of `data`.
        Ok(unsafe { Self::from_raw(raw) })
    }

    /// The writable twin of [`View::from_raw_parts`]. Strides that may overlap are an error too.
    ///
    /// # Safety
    ///
    /// Unless it is an error, every element must be a valid, writable `T` in the allocation that
    /// `first` points into, and nothing else may read or write any during `'a`.
    pub unsafe fn from_raw_parts(
        first: *mut T,
        shape: [usize; N],
        strides: [isize; N],
    ) -> Result<Self, Error> {
        let raw = RawView::new(first, shape, strides);
        raw.check_foreign(align_of::<T>())?;
        raw.check_disjoint()?;
        // SAFETY: the caller vouches for the elements, and the rest is checked.
        Ok(unsafe { Self::from_raw(raw) })
    }
}
