//! Constructors, and all that they refuse.

use ndkernel::{AsView, Buffer, Error, Pitched, RowMajor, Strided, View, ViewMut};

use crate::values;

const HUGE: usize = isize::MAX as usize;

#[test]
fn a_packed_view_reports_its_descriptor() -> Result<(), Error> {
    let data = [1u16, 2, 3, 4, 5, 6];
    let a = View::new(&data, [2, 3])?;
    assert_eq!(
        (a.ndim(), a.shape(), a.itemsize(), a.size(), a.strides()),
        (2, [2, 3], 2, 6, [6, 2])
    );
    assert_eq!((a.as_ptr(), a.as_slice()), (data.as_ptr(), &data[..]));
    assert_eq!((a.get([1, 2]), a.get([0, 3]), a.get([usize::MAX, 0])), (Some(&6), None, None));
    Ok(())
}

#[test]
fn a_view_can_be_a_constant() {
    static TAPS: View<i8, 2> = match View::new(&[1, 2, 3, 4], [2, 2]) {
        Ok(view) => view,
        Err(_) => panic!(),
    };
    assert_eq!(TAPS, [[1, 2], [3, 4]].view());
}

#[test]
fn a_packed_shape_must_match_its_slice() {
    let mismatch = |expected| Err(Error::LengthMismatch { expected, found: 6 });
    assert_eq!(View::new(&[0u8; 6], [2, 2]), mismatch(4));
    assert_eq!(View::new(&[0u8; 6], [2, 4]), mismatch(8));
}

#[test]
fn sizes_that_overflow_are_errors() {
    let half = 1 << (usize::BITS / 2);
    let nothing: &[u32] = &[];
    assert_eq!(View::new(nothing, [half, half]), Err(Error::Overflow));
    assert_eq!(View::new(nothing, [0, HUGE / 2]), Err(Error::Overflow));
    assert_eq!(View::with_strides(&[0u8], [half, half], [0, 0]), Err(Error::Overflow));
    assert_eq!(View::with_strides(&[0u8], [2], [isize::MIN]), Err(Error::Overflow));
    assert_eq!(View::with_strides(&[0u8], [3, 3], [isize::MAX, isize::MIN]), Err(Error::Overflow));
    assert_eq!(View::with_pitch(&[0u8], [2, 1], usize::MAX), Err(Error::Overflow));
    assert_eq!([0u16].view().broadcast_to([HUGE]), Err(Error::Overflow));
}

#[test]
fn a_pitch_is_in_bytes_and_the_last_row_needs_no_padding() -> Result<(), Error> {
    let mut data = [1u16, 2, 0, 3, 4];
    assert_eq!(values(View::with_pitch(&data, [2, 2], 6)?), [1, 2, 3, 4]);
    assert_eq!(View::with_pitch(&data, [2, 1, 2], 6)?.strides(), [6, 4, 2]);
    assert_eq!(View::with_pitch(&data, [2, 2], 3), Err(Error::PitchTooSmall { pitch: 3, row: 4 }));
    let short = Error::BufferTooSmall { needed: 12, found: 10 };
    assert_eq!(View::with_pitch(&data, [2, 2], 8), Err(short));
    let odd = Error::MisalignedStride { axis: 0, stride: 5, itemsize: 2 };
    assert_eq!(View::with_pitch(&data, [2, 2], 5), Err(odd));
    ViewMut::with_pitch(&mut data, [2, 2], 6)?.fill(9);
    assert_eq!(data, [9, 9, 0, 9, 9]);
    Ok(())
}

#[test]
fn negative_strides_start_at_the_far_end() -> Result<(), Error> {
    let data = [0u16, 1, 2, 3, 4, 5];
    assert_eq!(values(View::with_strides(&data, [2, 3], [-6, 2])?), [3, 4, 5, 0, 1, 2]);
    assert_eq!(values(View::with_strides(&data, [2, 2], [2, -8])?), [4, 0, 5, 1]);
    let short = Error::BufferTooSmall { needed: 14, found: 12 };
    assert_eq!(View::with_strides(&data, [4], [-4]), Err(short));
    Ok(())
}

#[test]
fn bytes_must_be_aligned_and_exact() -> Result<(), Error> {
    let mut memory = Buffer::new([0u8; 16]);
    ViewMut::from_bytes(&mut memory[4..12], [2])?.fill(1.5f32);
    assert_eq!(memory[8..12], 1.5f32.to_ne_bytes());
    assert_eq!(values(View::<f32, 1>::from_bytes(&*memory, [4])?), [0.0, 1.5, 1.5, 0.0]);

    let misaligned = Error::MisalignedPointer { address: memory.as_ptr().addr() + 3, align: 4 };
    assert_eq!(View::<f32, 1>::from_bytes(&memory[3..11], [2]), Err(misaligned));
    let ragged = Error::ByteLengthMismatch { expected: 8, found: 9 };
    assert_eq!(View::<f32, 1>::from_bytes(&memory[..9], [2]), Err(ragged));
    Ok(())
}

#[test]
fn raw_parts_are_checked_as_far_as_they_can_be() -> Result<(), Error> {
    let mut data = [1u32, 2, 3];
    let last = data.as_mut_ptr().wrapping_add(2);
    // SAFETY: the calls that pass their checks cover `data`, one at a time.
    unsafe {
        assert_eq!(values(View::from_raw_parts(last, [3], [-4])?), [3, 2, 1]);
        ViewMut::from_raw_parts(last, [2], [-8])?.fill(0);
        let null = std::ptr::null::<u32>();
        assert_eq!(View::from_raw_parts(null, [0], [4]), Err(Error::NullPointer));
        let low = std::ptr::without_provenance::<u32>(8);
        assert_eq!(View::from_raw_parts(low, [4], [-4]), Err(Error::Overflow));
        let high = std::ptr::without_provenance::<u32>(usize::MAX - 7);
        assert_eq!(View::from_raw_parts(high, [4], [4]), Err(Error::Overflow));
        assert_eq!(ViewMut::from_raw_parts(last, [2], [0]), Err(Error::SelfOverlap { axis: 0 }));
    }
    assert_eq!(data, [0, 2, 0]);
    Ok(())
}

#[test]
fn layouts_loosen_freely_and_tighten_with_a_check() -> Result<(), Error> {
    let a = [[1u8, 2, 3], [4, 5, 6]].view();
    let pitched: View<u8, 2, Pitched> = a.into();
    let strided: View<u8, 2, Strided> = pitched.into();
    assert_eq!(strided.try_into_layout::<RowMajor>()?.as_slice(), a.as_slice());
    assert_eq!(a.flip(0)?.try_into_layout::<Pitched>()?.strides(), [-3, 1]);
    assert_eq!(
        a.flip(0)?.try_into_layout::<RowMajor>().unwrap_err().to_string(),
        "the view is not RowMajor: axis 0 has a stride of -3 bytes, not 3"
    );
    assert_eq!(
        a.t().try_into_layout::<Pitched>(),
        Err(Error::LayoutMismatch { layout: "Pitched", axis: 1, stride: 3, expected: 1 })
    );
    Ok(())
}

#[test]
fn a_buffer_has_its_cache_lines_to_itself() {
    static FRAME: Buffer<[[u16; 5]; 7]> = Buffer::zeroed();
    assert_eq!((FRAME.view().as_ptr().addr() % 64, size_of_val(&FRAME)), (0, 128));
    assert_eq!((FRAME.view().shape(), values(FRAME.view())), ([7, 5], vec![0; 35]));
}
