//! Views to and from ndarray's, whose strides count elements and not bytes.

use core::array;

use ndarray::{
    ArrayBase, ArrayView, ArrayViewMut, Axis, Dim, Dimension, IxDyn, RawData, ShapeBuilder,
};

use crate::{Element, Error, Layout, View, ViewMut};

/// The shape, and the strides in bytes. A stride that leads to no element may be anything in
/// ndarray, so it becomes 0.
fn axes_of<T, const N: usize>(
    shape: &[usize],
    strides: &[isize],
) -> Result<([usize; N], [isize; N]), Error> {
    let shape: [usize; N] =
        shape.try_into().map_err(|_| Error::RankMismatch { expected: N, found: shape.len() })?;
    let moves = |axis: usize| shape[axis] > 1 && !shape.contains(&0);
    // ndarray keeps the bytes between any two elements within `isize`.
    let in_bytes = |axis: usize| strides[axis] * size_of::<T>() as isize;
    Ok((shape, array::from_fn(|axis| if moves(axis) { in_bytes(axis) } else { 0 })))
}

fn dimension<D: Dimension>(values: &[usize]) -> D {
    let mut dimension = D::zeros(values.len());
    dimension.slice_mut().copy_from_slice(values);
    dimension
}

/// ndarray builds only views whose strides are not negative. So `build` gets the offset in bytes
/// of the lowest element, the shape and the sizes of the strides, and axes are reversed after it.
fn with_signed_strides<T, const N: usize, L, S: RawData, D: Dimension>(
    view: View<'_, T, N, L>,
    build: impl FnOnce(isize, D, D) -> ArrayBase<S, D>,
) -> Result<ArrayBase<S, D>, Error> {
    // A slice of empty rows can have more of them than ndarray allows.
    view.raw().checked_size()?;
    let span = view.raw().span()?;
    let shape = view.shape();
    let moves = |axis: usize| shape[axis] > 1 && !view.is_empty();
    let strides: [isize; N] =
        array::from_fn(|axis| if moves(axis) { view.strides()[axis] } else { 0 });
    let steps = strides.map(|stride| stride.unsigned_abs() / size_of::<T>());
    let mut array = build(-(span.before as isize), dimension(&shape), dimension(&steps));
    (0..N).filter(|&axis| strides[axis] < 0).for_each(|axis| array.invert_axis(Axis(axis)));
    Ok(array)
}

macro_rules! conversions {
    ($view:ident, $array:ident, $pointer:ident: $($dim:ty),*) => {$(
        /// Checks the rank and the layout. Nothing is copied.
        impl<'a, T: Element, const N: usize, L: Layout> TryFrom<$array<'a, T, $dim>>
            for $view<'a, T, N, L>
        where
            $dim: Dimension,
        {
            type Error = Error;

            fn try_from(array: $array<'a, T, $dim>) -> Result<Self, Error> {
                let (shape, strides) = axes_of::<T, N>(array.shape(), array.strides())?;
                // SAFETY: these are the elements of `array`, which gives up the same kind of borrow.
                unsafe { $view::from_raw_parts({ array }.$pointer(), shape, strides) }?
                    .try_into_layout()
            }
        }

        /// Fails only for an empty view whose other axes are too long to address.
        impl<'a, T: Element, const N: usize, L> TryFrom<$view<'a, T, N, L>> for $array<'a, T, $dim>
        where
            $dim: Dimension,
        {
            type Error = Error;

            fn try_from(view: $view<'a, T, N, L>) -> Result<Self, Error> {
                let first = view.raw().first.cast::<T>();
                with_signed_strides(view.view(), |lowest, shape: $dim, steps| {
                    // ndarray wants its own strides for an empty array.
                    let layout = if view.is_empty() { shape.into() } else { shape.strides(steps) };
                    // SAFETY: these are the elements of `view`, which gives up the same kind of
                    // borrow. They lie in one allocation, and their count and span fit `isize`.
                    unsafe { $array::from_shape_ptr(layout, first.byte_offset(lowest)) }
                })
            }
        }
    )*};
}

conversions!(View, ArrayView, as_ptr: Dim<[usize; N]>, IxDyn);
conversions!(ViewMut, ArrayViewMut, as_mut_ptr: Dim<[usize; N]>, IxDyn);
