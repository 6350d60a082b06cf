//! Arrays whose rank and element type are known only at run time.

use core::ffi::c_void;

use crate::raw::RawView;
use crate::{DType, Element, Error, Layout, MAX_RANK, NdInfo, Strided, View, ViewMut};

/// An array as C describes it. Any bytes are a `Descriptor`, and its methods check
/// them.
///
/// ```c
/// typedef struct {
///     void *data;
///     uint8_t dtype;
///     uint8_t ndim;
///     size_t shape[4];
///     ptrdiff_t strides[4];
/// } ndkernel_descriptor;
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct Descriptor {
    /// The element whose indices are all 0.
    pub data: *mut c_void,
    /// The [`code`](DType::code) of the element type.
    pub dtype: u8,
    /// The count of axes.
    pub ndim: u8,
    /// The length of each axis. Entries from `ndim` on are ignored.
    pub shape: [usize; MAX_RANK],
    /// The signed stride of each axis in bytes. Entries from `ndim` on are ignored.
    pub strides: [isize; MAX_RANK],
}

impl Descriptor {
    /// Views the array, if it has this element type, rank and layout, and passes the checks of
    /// [`View::from_raw_parts`]. A `bool` array is also read through, since Rust allows only the
    /// bytes 0 and 1 in one.
    ///
    /// # Safety
    ///
    /// Unless the descriptor fails those checks, every element must be initialised and in the
    /// allocation that `data` points into, and nothing may write to any during `'a`.
    pub unsafe fn view<'a, T: Element, const N: usize, L: Layout>(
        &self,
    ) -> Result<View<'a, T, N, L>, Error> {
        let raw = self.typed::<T, N, L>()?;
        // SAFETY: the caller vouches for the memory, and the rest is checked.
        unsafe {
            check_values::<T, N>(raw)?;
            Ok(View::from_raw(raw))
        }
    }

    /// The writable twin of [`view`](Self::view). Strides that may overlap are an error too.
    ///
    /// # Safety
    ///
    /// As for `view`; and the elements must be writable, and nothing else may read or write any
    /// during `'a`.
    pub unsafe fn view_mut<'a, T: Element, const N: usize, L: Layout>(
        &self,
    ) -> Result<ViewMut<'a, T, N, L>, Error> {
        let raw = self.typed::<T, N, L>()?;
        raw.check_disjoint()?;
        // SAFETY: the caller vouches for the memory, and the rest is checked.
        unsafe {
            check_values::<T, N>(raw)?;
            Ok(ViewMut::from_raw(raw))
        }
    }

    /// The descriptor, to print as the camera's `ndinfo` does. It does not follow the pointer.
    pub fn ndinfo(&self) -> Result<NdInfo, Error> {
        self.untyped().map(|(raw, dtype)| NdInfo::new(&raw, dtype))
    }

    fn untyped(&self) -> Result<(RawView, DType), Error> {
        let (ndim, dtype) = (usize::from(self.ndim), DType::from_code(self.dtype)?);
        let Self { mut shape, strides, .. } = *self;
        shape.get_mut(ndim..).ok_or(Error::RankTooLarge { ndim })?.fill(1);
        let raw =
            RawView { first: self.data.cast(), itemsize: dtype.itemsize(), ndim, shape, strides };
        Ok((raw, dtype))
    }

    fn typed<T: Element, const N: usize, L: Layout>(&self) -> Result<RawView, Error> {
        let (raw, found) = self.untyped()?;
        if found != T::DTYPE {
            return Err(Error::DTypeMismatch { expected: T::DTYPE, found });
        }
        raw.check_rank(N)?;
        raw.check_foreign(align_of::<T>())?;
        raw.check_layout::<L>()?;
        Ok(raw)
    }

    fn of(raw: RawView, dtype: DType) -> Self {
        let RawView { first, ndim, shape, strides, .. } = raw;
        Self { data: first.cast(), dtype: dtype.code(), ndim: ndim as u8, shape, strides }
    }
}

/// # Safety
///
/// `raw` is a valid view of `T` with rank `N`, except that its bytes may hold any values.
unsafe fn check_values<T: Element, const N: usize>(raw: RawView) -> Result<(), Error> {
    if T::DTYPE != DType::Bool {
        return Ok(());
    }
    // SAFETY: `u8` has the size and alignment of `bool`, and allows any value.
    let bytes = unsafe { View::<u8, N, Strided>::from_raw(raw) };
    bytes.iter().find(|&&byte| byte > 1).map_or(Ok(()), |&byte| Err(Error::InvalidBool { byte }))
}

/// The pointer is good for reading while the view's borrow lasts.
impl<T: Element, const N: usize, L> From<View<'_, T, N, L>> for Descriptor {
    fn from(view: View<'_, T, N, L>) -> Self {
        Self::of(view.raw(), T::DTYPE)
    }
}

/// The pointer is good for reading and writing while the view's borrow lasts.
impl<T: Element, const N: usize, L> From<ViewMut<'_, T, N, L>> for Descriptor {
    fn from(view: ViewMut<'_, T, N, L>) -> Self {
        Self::of(view.raw(), T::DTYPE)
    }
}
