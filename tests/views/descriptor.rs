//! Arrays from C.

use ndkernel::{DType, Descriptor, Error, Layout, Pitched, RowMajor, Strided, view};

use crate::values;

fn read<L: Layout>(descriptor: Descriptor) -> Result<Vec<u16>, Error> {
    // SAFETY: each descriptor here fails a check, or describes a live array that nothing writes.
    unsafe { descriptor.view::<u16, 2, L>() }.map(values)
}

#[test]
fn a_descriptor_round_trips_a_transposed_view() -> Result<(), Error> {
    let mut data = [[1u16, 2, 3], [4, 5, 6]];
    let transposed = view!(mut data.T)?;
    let info = transposed.ndinfo().to_string();
    let descriptor = Descriptor::from(transposed);
    assert_eq!((descriptor.dtype, descriptor.ndim), (b'H', 2));
    assert_eq!(descriptor.ndinfo()?.to_string(), info);
    assert_eq!(read::<Strided>(descriptor)?, [1, 4, 2, 5, 3, 6]);
    assert!(matches!(read::<Pitched>(descriptor), Err(Error::LayoutMismatch { .. })));
    // SAFETY: the descriptor came from an exclusive borrow of `data`, which is not used meanwhile.
    unsafe { descriptor.view_mut::<u16, 2, Strided>() }?.row(0)?.fill(0);
    assert_eq!(data, [[0, 2, 3], [0, 5, 6]]);
    Ok(())
}

#[test]
fn every_field_is_checked() {
    let mut data = [1u16, 2, 3, 4];
    let good = Descriptor {
        data: data.as_mut_ptr().cast(),
        dtype: DType::U16.code(),
        ndim: 2,
        shape: [2, 2, 0, usize::MAX],
        strides: [4, 2, 1, isize::MIN],
    };
    assert_eq!(read::<RowMajor>(good), Ok(vec![1, 2, 3, 4]));

    let odd = good.data.wrapping_byte_add(1);
    let cases = [
        (Descriptor { ndim: 5, ..good }, Error::RankTooLarge { ndim: 5 }),
        (Descriptor { ndim: 1, ..good }, Error::RankMismatch { expected: 2, found: 1 }),
        (Descriptor { dtype: 0, ..good }, Error::UnknownDType { code: 0 }),
        (
            Descriptor { dtype: b'h', ..good },
            Error::DTypeMismatch { expected: DType::U16, found: DType::I16 },
        ),
        (Descriptor { data: std::ptr::null_mut(), ..good }, Error::NullPointer),
        (
            Descriptor { data: odd, ..good },
            Error::MisalignedPointer { address: odd.addr(), align: 2 },
        ),
        (
            Descriptor { strides: [4, 1, 0, 0], ..good },
            Error::MisalignedStride { axis: 1, stride: 1, itemsize: 2 },
        ),
        (Descriptor { shape: [usize::MAX; 4], ..good }, Error::Overflow),
    ];
    for (descriptor, error) in cases {
        assert_eq!(read::<Strided>(descriptor), Err(error));
    }

    let repeated = Descriptor { strides: [0, 2, 0, 0], ..good };
    assert_eq!(read::<Pitched>(repeated), Ok(vec![1, 2, 1, 2]));
    // SAFETY: it fails a check.
    let refused = unsafe { repeated.view_mut::<u16, 2, Pitched>() }.err();
    assert_eq!(refused, Some(Error::SelfOverlap { axis: 0 }));
}

#[test]
fn a_bool_array_may_hold_only_zeros_and_ones() -> Result<(), Error> {
    let bytes = [1u8, 255, 0];
    let as_bools = |descriptor| {
        let descriptor = Descriptor { dtype: DType::Bool.code(), ..descriptor };
        // SAFETY: the descriptor is of part of `bytes`, which nothing writes.
        unsafe { descriptor.view::<bool, 1, Strided>() }.map(values)
    };
    assert_eq!(as_bools(view!(bytes[::2])?.into()), Ok(vec![true, false]));
    assert_eq!(as_bools(view!(bytes[:])?.into()), Err(Error::InvalidBool { byte: 255 }));
    Ok(())
}
