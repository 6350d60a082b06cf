//! Edits at their edges, and faults that other array libraries have shipped.

use ndkernel::{AsView, Error, Pitched, RowMajor, Slice, View, ViewMut, view};

use crate::values;

const GRID: [[u8; 3]; 2] = [[0, 1, 2], [3, 4, 5]];

#[test]
fn a_stepped_slice_has_the_right_length() -> Result<(), Error> {
    let a = [0u8, 1, 2, 3, 4];
    assert_eq!(values(view!(a[::2])?), [0, 2, 4]);
    assert_eq!(values(view!(a[::-2])?), [4, 2, 0]);
    assert!(view!(a[1:3:-1])?.is_empty());
    Ok(())
}

#[test]
fn extreme_bounds_and_steps_clip() -> Result<(), Error> {
    let a = [0u32, 1, 2];
    let (least, most, zero) = (isize::MIN, isize::MAX, 0);
    assert_eq!(values(view!(a[::least])?), [2]);
    assert_eq!(values(view!(a[::most])?), [0]);
    assert_eq!(values(view!(a[::least][::least][::-1])?), [2]);
    assert_eq!(values(view!(a[least:most])?), [0, 1, 2]);
    assert_eq!(values(view!(a[most:least:-1])?), [2, 1, 0]);
    assert_eq!(view!(a[least]), Err(Error::IndexOutOfRange { axis: 0, index: least, len: 3 }));
    assert_eq!(view!(a[::zero]), Err(Error::ZeroStep { axis: 0 }));
    Ok(())
}

#[test]
fn a_reshape_never_copies() -> Result<(), Error> {
    assert_eq!(view!(GRID[:, ::-1].reshape(6)), Err(Error::ReshapeNeedsCopy));
    let pairs = [[0u8, 1], [2, 3], [4, 5]];
    let column = view!(pairs[:, 0].reshape(1, 3))?;
    assert_eq!((column.as_ptr(), values(column)), (pairs[0].as_ptr(), vec![0, 2, 4]));
    Ok(())
}

#[test]
fn a_reshape_says_what_is_wrong_with_its_shape() {
    let a = [0u8; 12].view();
    assert_eq!(a.reshape([5, -1]), Err(Error::CannotInferLength { size: 12, known: 5 }));
    assert_eq!(a.reshape([0, -1]), Err(Error::CannotInferLength { size: 12, known: 0 }));
    assert_eq!(a.reshape([5, 2]), Err(Error::ReshapeMismatch { size: 12, requested: 10 }));
    assert_eq!(a.reshape([-1, -1]), Err(Error::NegativeLength { axis: 1, len: -1 }));
    assert_eq!(a.reshape([-2, 6]), Err(Error::NegativeLength { axis: 0, len: -2 }));
    assert_eq!(a.reshape([usize::MAX, 2]), Err(Error::Overflow));
}

#[test]
fn writing_through_an_empty_view_changes_nothing() -> Result<(), Error> {
    let mut a = GRID;
    view!(mut a[:0])?.fill(9);
    view!(mut a[2:])?.fill(9);
    view!(mut a[:, 3:])?.fill(9);
    assert_eq!(a, GRID);
    Ok(())
}

#[test]
fn an_empty_view_keeps_a_usable_pointer() -> Result<(), Error> {
    let nothing: &[u64] = &[];
    let empty = View::with_strides(nothing, [5, 0], [-8, isize::MIN])?;
    let cut = view!(empty[1:, ::-1][::-1][1])?;
    assert_eq!((cut.as_ptr(), cut.get([0])), (nothing.as_ptr(), None));
    assert!(cut.try_into_layout::<RowMajor>()?.as_slice().is_empty());
    Ok(())
}

#[test]
fn a_slice_of_empty_rows_may_be_longer_than_any_array() -> Result<(), Error> {
    let rows = [[0u16; 0]; usize::MAX];
    let a = view!(rows[::-1][1:])?;
    assert_eq!((a.shape(), a.size(), a.iter().count()), ([usize::MAX - 1, 0], 0, 0));
    assert_eq!(a.to_string(), "[]");
    Ok(())
}

#[test]
fn length_one_broadcasts_to_length_zero() -> Result<(), Error> {
    assert_eq!([7u8].view().broadcast_to([0])?.shape(), [0]);
    let refused = [0u8; 0].view().broadcast_to([1]).unwrap_err();
    assert_eq!(refused.to_string(), "cannot broadcast shape (0,) to (1,)");
    Ok(())
}

#[test]
fn assignment_broadcasts_or_writes_nothing() -> Result<(), Error> {
    let mut a = GRID;
    let refused = view!(mut a[0])?.assign([9; 5].view()).unwrap_err();
    assert_eq!((refused.to_string().as_str(), a), ("cannot broadcast shape (5,) to (3,)", GRID));
    view!(mut a[:, ::-1])?.assign([7, 8, 9].view())?;
    assert_eq!(a, [[9, 8, 7], [9, 8, 7]]);
    Ok(())
}

#[test]
fn windows_over_a_mirrored_view_follow_its_strides() -> Result<(), Error> {
    let mirrored = view!(GRID[:, ::-1])?;
    let window = |x: usize| mirrored.crop([0..2, x..x + 2]).map(|w| w.iter().sum::<u8>());
    assert_eq!([window(0)?, window(1)?], [12, 8]);
    Ok(())
}

#[test]
fn methods_keep_the_layout_that_they_can() -> Result<(), Error> {
    let a = GRID.view();
    assert_eq!(a.rows(1..)?.as_slice(), [3, 4, 5]);
    assert_eq!(a.rows(..=usize::MAX)?, a);
    assert_eq!(a.row(-1)?.row(0)?.item(), 3);
    assert_eq!(a.insert_axis(2)?.reshape([3, 2])?.as_slice(), a.as_slice());
    let crop: View<u8, 2, Pitched> = a.crop([0..9, 1..3])?;
    assert_eq!(values(crop), [1, 2, 4, 5]);
    assert_eq!(values(a.slice_axis(1, Slice::from(-2..).step_by(-1))?), [1, 0, 4, 3]);
    let (top, bottom) = a.split_rows(2)?;
    assert_eq!((top.as_slice().len(), bottom.shape()), (6, [0, 3]));
    Ok(())
}

#[test]
fn a_wrong_axis_is_an_error() {
    let a = GRID.view();
    let missing = |axis| Some(Error::AxisOutOfRange { axis, ndim: 2 });
    assert_eq!(a.flip(2).err(), missing(2));
    assert_eq!(a.flip(usize::MAX).err(), missing(isize::MAX));
    assert_eq!(a.index_axis(4, 0).err(), missing(4));
    assert_eq!(a.insert_axis(3).err(), missing(3));
    assert_eq!(a.split_at(2, 0).err(), missing(2));
    assert_eq!(a.transpose([0, 2]).err(), missing(2));
    assert_eq!(a.transpose([1, 1]).err(), Some(Error::RepeatedAxis { axis: 1 }));
    assert_eq!(a.split_at(1, 4).err(), Some(Error::IndexOutOfRange { axis: 1, index: 4, len: 3 }));
}

#[test]
fn mutable_iteration_is_in_the_order_of_the_view() -> Result<(), Error> {
    let mut data = [0u8; 6];
    let mut turned = ViewMut::new(&mut data, [2, 3])?.t().flip(0)?;
    assert_eq!(turned.iter_mut().len(), 6);
    turned.iter_mut().zip(1..).for_each(|(element, value)| *element = value);
    *turned.get_mut([0, 1]).unwrap() = 9;
    assert_eq!(data, [5, 3, 1, 6, 4, 9]);
    Ok(())
}
