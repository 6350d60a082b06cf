//! Reading a view's descriptor, and reading and writing its elements.

use core::ptr::NonNull;

use super::{Iter, IterMut, View, ViewMut};
use crate::source::Source;
use crate::{DType, Element, Error, Layout, NdInfo, RowMajor};

macro_rules! descriptor_accessors {
    ($($view:ident)*) => {$(
        impl<T, const N: usize, L> $view<'_, T, N, L> {
            /// The count of axes.
            #[inline]
            pub const fn ndim(&self) -> usize {
                N
            }

            /// The length of each axis.
            #[inline]
            pub const fn shape(&self) -> [usize; N] {
                self.shape
            }

            /// The signed distance in **bytes** between neighbours along each axis.
            #[inline]
            pub const fn strides(&self) -> [isize; N] {
                self.strides
            }

            /// The bytes in one element.
            #[inline]
            pub const fn itemsize(&self) -> usize {
                size_of::<T>()
            }

            /// The count of elements.
            #[inline]
            pub const fn size(&self) -> usize {
                self.raw().size()
            }

            /// Whether any axis has length 0.
            #[inline]
            pub const fn is_empty(&self) -> bool {
                self.raw().is_empty()
            }

            /// The element whose indices are all 0. The pointer is aligned and not null even if
            /// the view is empty.
            #[inline]
            pub const fn as_ptr(&self) -> *const T {
                self.first.as_ptr()
            }

            #[inline]
            fn locate(&self, index: [usize; N]) -> Option<NonNull<T>> {
                let mut offset = 0isize;
                for ((index, len), stride) in index.into_iter().zip(self.shape).zip(self.strides) {
                    if index >= len {
                        return None;
                    }
                    // This wraps only if a later axis is empty.
                    offset = offset.wrapping_add(stride.wrapping_mul(index as isize));
                }
                // SAFETY: the index is within the shape, so it leads to an element.
                Some(unsafe { self.first.byte_offset(offset) })
            }
        }

        impl<T: Element, const N: usize, L> $view<'_, T, N, L> {
            /// The element type as a run-time value.
            pub const fn dtype(&self) -> DType {
                T::DTYPE
            }

            /// The descriptor, to print as the camera's `ndinfo` does.
            pub fn ndinfo(&self) -> NdInfo {
                NdInfo::new(&self.raw(), T::DTYPE)
            }

            /// Whether an element of this view and one of `other` have a byte in common. `other` is
            /// a view, a buffer, a slice or a nested array.
            ///
            /// The answer is exact, as NumPy's is: the even and the odd columns of an array share
            /// nothing. Views that interleave with unrelated strides need a search along their
            /// axes.
            pub fn shares_memory(&self, other: &(impl Source + ?Sized)) -> bool {
                self.raw().shares_memory(&other.describe())
            }
        }

        impl<T: Element, L> $view<'_, T, 0, L> {
            /// The one element of a view of rank 0.
            pub const fn item(&self) -> T {
                // SAFETY: the empty index is within the empty shape, and leads to `first`.
                unsafe { self.first.read() }
            }
        }
    )*};
}

descriptor_accessors!(View ViewMut);

impl<'a, T, const N: usize, L> View<'a, T, N, L> {
    /// A copy of this view, so that every kind of array has a `view` method.
    #[inline]
    pub const fn view(&self) -> Self {
        *self
    }

    /// The element at `index`, or `None` if that is outside the shape.
    #[inline]
    pub fn get(&self, index: [usize; N]) -> Option<&'a T> {
        // SAFETY: every element is borrowed for `'a`.
        self.locate(index).map(|element| unsafe { element.as_ref() })
    }

    /// The elements in row-major order of this view, whatever its strides.
    #[inline]
    pub fn iter(&self) -> Iter<'a, T, N> {
        self.into_iter()
    }
}

impl<'a, T, const N: usize> View<'a, T, N, RowMajor> {
    /// The elements in row-major order.
    #[inline]
    pub const fn as_slice(&self) -> &'a [T] {
        // SAFETY: row-major elements are consecutive from `first`, and are borrowed for `'a`.
        unsafe { core::slice::from_raw_parts(self.as_ptr(), self.size()) }
    }
}

impl<T, const N: usize, L> ViewMut<'_, T, N, L> {
    /// Lends the elements for reading.
    #[inline]
    pub const fn view(&self) -> View<'_, T, N, L> {
        // SAFETY: the descriptor is unchanged, and nothing writes while `self` is borrowed.
        unsafe { View::from_raw(self.raw()) }
    }

    /// Lends the elements for writing, as `&mut *slice` does.
    #[inline]
    pub const fn view_mut(&mut self) -> ViewMut<'_, T, N, L> {
        // SAFETY: the descriptor is unchanged, and `self` is unusable while it is borrowed.
        unsafe { ViewMut::from_raw(self.raw()) }
    }

    /// [`as_ptr`](Self::as_ptr), for writing.
    #[inline]
    pub const fn as_mut_ptr(&mut self) -> *mut T {
        self.first.as_ptr()
    }

    /// The element at `index`, or `None` if that is outside the shape.
    #[inline]
    pub fn get(&self, index: [usize; N]) -> Option<&T> {
        self.view().get(index)
    }

    /// [`get`](Self::get), for writing.
    #[inline]
    pub fn get_mut(&mut self, index: [usize; N]) -> Option<&mut T> {
        // SAFETY: the element is exclusively ours, and the result keeps `self` borrowed.
        self.locate(index).map(|mut element| unsafe { element.as_mut() })
    }

    /// The elements in row-major order of this view, whatever its strides.
    #[inline]
    pub fn iter(&self) -> Iter<'_, T, N> {
        self.view().into_iter()
    }

    /// [`iter`](Self::iter), for writing.
    #[inline]
    pub fn iter_mut(&mut self) -> IterMut<'_, T, N> {
        self.view_mut().into_iter()
    }
}

impl<T: Element, const N: usize, L: Layout> ViewMut<'_, T, N, L> {
    /// Sets every element to `value`.
    pub fn fill(&mut self, value: T) {
        self.iter_mut().for_each(|element| *element = value);
    }

    /// Copies `source` in, broadcasting it to this shape. On an error nothing is written.
    pub fn assign<const M: usize, K: Layout>(
        &mut self,
        source: View<'_, T, M, K>,
    ) -> Result<(), Error> {
        let source = source.broadcast_to(self.shape)?;
        self.iter_mut().zip(source).for_each(|(element, &value)| *element = value);
        Ok(())
    }
}

impl<'a, T, const N: usize> ViewMut<'a, T, N, RowMajor> {
    /// The elements in row-major order.
    #[inline]
    pub const fn as_slice(&self) -> &[T] {
        self.view().as_slice()
    }

    /// [`as_slice`](Self::as_slice), for writing.
    #[inline]
    pub const fn as_mut_slice(&mut self) -> &mut [T] {
        self.view_mut().into_slice()
    }

    /// The elements in row-major order, for as long as this view had them.
    #[inline]
    pub const fn into_slice(self) -> &'a mut [T] {
        // SAFETY: row-major elements are consecutive from `first`, and `self` gives them up.
        unsafe { core::slice::from_raw_parts_mut(self.first.as_ptr(), self.size()) }
    }
}

/// Views are equal when their shapes and elements are, whatever their strides.
macro_rules! equality {
    ($($left:ident $right:ident,)*) => {$(
        impl<T: Element, const N: usize, L, K> PartialEq<$right<'_, T, N, K>>
            for $left<'_, T, N, L>
        {
            fn eq(&self, other: &$right<'_, T, N, K>) -> bool {
                self.shape == other.shape && self.iter().eq(other.iter())
            }
        }
    )*};
}

equality!(View View, View ViewMut, ViewMut View, ViewMut ViewMut,);

impl<T: Element + Eq, const N: usize, L> Eq for View<'_, T, N, L> {}
impl<T: Element + Eq, const N: usize, L> Eq for ViewMut<'_, T, N, L> {}
