//! `view!`: its values against NumPy, and the layouts that it promises.

use ndkernel::{Buffer, Error, Pitched, RowMajor, Strided, View, ViewMut, view};

use crate::golden::outcome;
use crate::values;

const COUNTING: [u16; 120] = {
    let (mut data, mut at) = ([0; 120], 0);
    while at < data.len() {
        data[at] = at as u16;
        at += 1;
    }
    data
};

type Cube<L> = View<'static, u16, 3, L>;

/// The arrays of the same names in generate.py.
fn arrays() -> (Cube<RowMajor>, Cube<Pitched>, Cube<Strided>) {
    let packed = View::new(&COUNTING, [4, 5, 6]).unwrap();
    (packed, view!(packed[::-1, 1:, :4]).unwrap(), view!(packed.T[::2]).unwrap())
}

#[test]
fn random_spellings_agree_with_numpy() {
    let (packed, pitched, strided) = arrays();
    for (line, found, expected) in include!("goldens/spellings.in") {
        assert_eq!(found, expected, "line {line} of spellings.in");
    }
}

/// Compiles only if each chain has the rank and layout before it.
macro_rules! assert_types {
    ($($rank:literal $layout:ident ($($chain:tt)*))*) => {$(
        let result: Result<View<u16, $rank, $layout>, Error> = view!($($chain)*);
        assert_eq!(result.err(), None, stringify!($($chain)*));
    )*};
}

#[test]
fn the_layout_is_the_tightest_that_the_spelling_guarantees() {
    let (packed, pitched, strided) = arrays();
    let (one, two) = (1, 2);
    assert_types! {
        3 RowMajor (packed)
        3 RowMajor (packed[...])
        3 RowMajor (packed[1:3])
        3 RowMajor (packed[1:3:1, :, :])
        2 RowMajor (packed[1, 2:])
        1 RowMajor (packed[1, 2, 3:])
        0 RowMajor (packed[1, 2, 3])
        4 RowMajor (packed[:, None])
        4 RowMajor (packed[..., None])
        2 RowMajor (packed[1:].reshape(-1, 6))
        3 RowMajor (packed.T.T)
        3 RowMajor (packed[::-1][::-1])
        1 RowMajor (packed.T[:, 0, 0])
        3 RowMajor (packed.transpose(0, 1, -1))
        3 Pitched (packed[:, 1:])
        3 Pitched (packed[..., 1:-1])
        3 Pitched (packed[::-1])
        3 Pitched (packed[::2, :])
        3 Pitched (packed[::one])
        2 Pitched (packed[:, 0])
        3 Pitched (packed.transpose(1, 0, 2))
        3 Pitched (packed.transpose(one, 0, 2))
        3 Strided (packed.transpose(1, 0, two))
        3 Strided (packed.T)
        3 Strided (packed[..., ::-1])
        3 Strided (packed[..., ::2])
        2 Strided (packed[..., 0])
        4 Strided (packed[:, 1:].reshape(4, 4, 2, 3))
        3 Pitched (pitched[1:])
        1 RowMajor (pitched[0, 0])
        2 RowMajor (pitched[0, 0].reshape(2, 2))
        2 Strided (pitched[..., 0])
        3 Strided (strided[1:])
        1 Strided (strided[0, 0])
        4 Pitched (strided[..., None])
        0 RowMajor (strided[0, 0, 0])
    }
}

#[test]
fn bounds_are_rust_expressions_of_any_integer_type() -> Result<(), Error> {
    struct Window {
        data: [u8; 8],
        start: u8,
    }
    let window = Window { data: [0, 1, 2, 3, 4, 5, 6, 7], start: 2 };
    let (margin, step) = (3usize, -2i64);
    assert_eq!(values(view!(window.data[window.start:window.start + 2])?), [2, 3]);
    assert_eq!(values(view!(window.data[-margin:])?), [5, 6, 7]);
    assert_eq!(values(view!(window.data[margin::step])?), [3, 1]);
    assert_eq!(values(view!(window.data[(u8::BITS - 2):(usize::MAX)])?), [6, 7]);
    assert_eq!(values(view!(window.data[None:-(margin * 2):None])?), [0, 1]);
    assert_eq!(values(view!(window.data[-9_000_000_000:1])?), [0]);
    assert_eq!(view!(window.data[..].reshape((2, -1)).transpose())?.shape(), [4, 2]);
    Ok(())
}

#[test]
fn every_kind_of_array_can_be_cut() -> Result<(), Error> {
    let mut buffer = Buffer::new([[1u8, 2], [3, 4]]);
    let mut frames = vec![*buffer, *buffer];
    view!(mut buffer[0])?.fill(9);
    view!(mut frames[1, :, 0])?.fill(8);
    view!(mut (frames[0]).T[1])?.fill(7);
    assert_eq!(*buffer, [[9, 9], [3, 4]]);
    assert_eq!(frames, [[[1, 7], [3, 7]], [[8, 2], [8, 4]]]);
    Ok(())
}

#[test]
fn a_writable_view_is_reborrowed_and_its_bounds_may_read_it() -> Result<(), Error> {
    fn clear_interior(a: &mut ViewMut<u8, 2>) -> Result<(), Error> {
        view!(mut a[1:-1, 1:(a.shape()[1] - 1)])?.fill(0);
        Ok(())
    }
    let mut data = [1; 9];
    let mut a = ViewMut::new(&mut data, [3, 3])?;
    clear_interior(&mut a)?;
    view!(mut a[0])?.fill(2);
    assert_eq!(values(view!(a[:, 1])?), [2, 0, 1]);
    Ok(())
}

#[test]
fn a_cut_of_a_view_outlives_that_view() -> Result<(), Error> {
    fn last_row(data: &[u8]) -> Result<View<'_, u8, 1>, Error> {
        let a = View::new(data, [2, 2])?;
        view!(a[-1])
    }
    assert_eq!(last_row(&[1, 2, 3, 4])?.as_slice(), [3, 4]);
    Ok(())
}
