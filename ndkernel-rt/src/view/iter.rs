//! Iteration in row-major order of a view.

use core::iter::FusedIterator;

use super::{View, ViewMut};
use crate::Strided;

/// An odometer over a shape.
#[derive(Clone)]
struct Walk<const N: usize> {
    index: [usize; N],
    offset: isize,
    remaining: usize,
}

impl<const N: usize> Walk<N> {
    #[inline]
    fn new(size: usize) -> Self {
        Self { index: [0; N], offset: 0, remaining: size }
    }

    /// The byte offset of the next element.
    #[inline]
    fn next(&mut self, shape: &[usize; N], strides: &[isize; N]) -> Option<isize> {
        self.remaining = self.remaining.checked_sub(1)?;
        let current = self.offset;
        for ((index, &len), &stride) in self.index.iter_mut().zip(shape).zip(strides).rev() {
            if *index + 1 < len {
                *index += 1;
                self.offset += stride;
                break;
            }
            self.offset -= stride * *index as isize;
            *index = 0;
        }
        Some(current)
    }
}

/// The elements of a view, in row-major order of the view.
#[derive(Clone)]
#[must_use = "iterators are lazy"]
pub struct Iter<'a, T, const N: usize> {
    view: View<'a, T, N, Strided>,
    walk: Walk<N>,
}

/// The elements of a writable view, in row-major order of the view.
#[must_use = "iterators are lazy"]
pub struct IterMut<'a, T, const N: usize> {
    view: ViewMut<'a, T, N, Strided>,
    walk: Walk<N>,
}

macro_rules! iterator {
    ($iter:ident, $view:ident, $item:ty, $borrow:ident) => {
        impl<'a, T, const N: usize> Iterator for $iter<'a, T, N> {
            type Item = $item;

            #[inline]
            fn next(&mut self) -> Option<$item> {
                let offset = self.walk.next(&self.view.shape, &self.view.strides)?;
                // SAFETY: the walk gives each index within the shape once. Each leads to an
                // element that is borrowed for `'a`, and in a `ViewMut` to a different one.
                Some(unsafe { self.view.first.byte_offset(offset).$borrow() })
            }

            #[inline]
            fn size_hint(&self) -> (usize, Option<usize>) {
                (self.walk.remaining, Some(self.walk.remaining))
            }
        }

        impl<T, const N: usize> ExactSizeIterator for $iter<'_, T, N> {}
        impl<T, const N: usize> FusedIterator for $iter<'_, T, N> {}

        impl<T, const N: usize> core::fmt::Debug for $iter<'_, T, N> {
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                f.debug_struct(stringify!($iter)).field("len", &self.len()).finish_non_exhaustive()
            }
        }

        impl<'a, T, const N: usize, L> IntoIterator for $view<'a, T, N, L> {
            type Item = $item;
            type IntoIter = $iter<'a, T, N>;

            #[inline]
            fn into_iter(self) -> Self::IntoIter {
                // SAFETY: the descriptor is unchanged, and `Strided` promises nothing.
                let view = unsafe { $view::from_raw(self.raw()) };
                $iter { view, walk: Walk::new(self.size()) }
            }
        }
    };
}

iterator!(Iter, View, &'a T, as_ref);
iterator!(IterMut, ViewMut, &'a mut T, as_mut);

impl<'a, T, const N: usize, L> IntoIterator for &View<'a, T, N, L> {
    type Item = &'a T;
    type IntoIter = Iter<'a, T, N>;

    fn into_iter(self) -> Self::IntoIter {
        (*self).into_iter()
    }
}

impl<'a, T, const N: usize, L> IntoIterator for &'a ViewMut<'_, T, N, L> {
    type Item = &'a T;
    type IntoIter = Iter<'a, T, N>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<'a, T, const N: usize, L> IntoIterator for &'a mut ViewMut<'_, T, N, L> {
    type Item = &'a mut T;
    type IntoIter = IterMut<'a, T, N>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter_mut()
    }
}
