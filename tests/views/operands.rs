//! What kernels accept as arguments.

use ndkernel::{
    AsView, Buffer, Error, Operand, OperandMut, Pitched, RowMajor, Strided, View, ViewMut, view,
};

use crate::values;

/// The sizes that the type states, the shape, and the elements.
type Seen<const N: usize> = ([Option<usize>; N], [usize; N], Vec<u8>);

fn read<const N: usize, L, A: Operand<u8, N, L>>(array: A) -> Seen<N> {
    (A::SHAPE, array.as_operand().shape(), values(array.as_operand()))
}

fn increment<A: OperandMut<u8, 2, Pitched>>(mut array: A) -> [Option<usize>; 2] {
    array.as_operand_mut().iter_mut().for_each(|element| *element += 1);
    A::SHAPE
}

#[test]
fn types_state_the_sizes_that_they_know() {
    let rows = [[1, 2, 3], [4, 5, 6]];
    let seen = |stated| (stated, [2, 3], vec![1, 2, 3, 4, 5, 6]);
    assert_eq!(read::<2, RowMajor, _>(&rows), seen([Some(2), Some(3)]));
    assert_eq!(read::<2, Pitched, _>(&Buffer::new(rows)), seen([Some(2), Some(3)]));
    assert_eq!(read::<2, Strided, _>(&Box::new(rows)), seen([Some(2), Some(3)]));
    assert_eq!(read::<2, RowMajor, _>(&rows[..]), seen([None, Some(3)]));
    assert_eq!(read::<2, RowMajor, _>(&rows.to_vec()), seen([None, Some(3)]));
    assert_eq!(read::<2, RowMajor, _>(rows.view()), seen([None, None]));
}

#[test]
fn nested_arrays_have_ranks_one_to_four() {
    assert_eq!(read::<1, RowMajor, _>(&[7; 2]).1, [2]);
    assert_eq!(read::<3, RowMajor, _>(&[[[7; 2]; 3]; 4]).1, [4, 3, 2]);
    let deepest = [[[[7u16; 2]; 3]; 4]; 5];
    assert_eq!((deepest.view().shape(), deepest.view().strides()), ([5, 4, 3, 2], [48, 12, 4, 2]));
}

#[test]
fn a_pitched_line_is_packed() {
    let line: View<u8, 1, Pitched> = [1, 2, 3].view().into();
    assert_eq!(read::<1, RowMajor, _>(line).2, [1, 2, 3]);
}

#[test]
fn every_writable_kind_is_written_in_place() -> Result<(), Error> {
    let mut buffer = Buffer::new([[0; 2]; 2]);
    assert_eq!(increment(&mut buffer), [Some(2), Some(2)]);
    assert_eq!(increment(&mut *buffer), [Some(2), Some(2)]);
    assert_eq!(increment(&mut buffer[1..]), [None, Some(2)]);
    assert_eq!(increment(view!(mut buffer[:, 1:])?), [None, None]);
    assert_eq!(*buffer, [[2, 3], [3, 4]]);

    let mut data = vec![0; 2];
    let mut a = ViewMut::new(&mut data, [1, 2])?;
    increment(&mut a);
    assert_eq!(read::<2, Strided, _>(&a).2, [1, 1]);
    assert_eq!(read::<2, Strided, _>(&mut a).2, [1, 1]);
    assert_eq!(read::<2, Strided, _>(a).2, [1, 1]);
    Ok(())
}
