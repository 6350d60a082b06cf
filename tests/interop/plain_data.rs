use bytemuck::{Pod, Zeroable};
use ndkernel::{Buffer, Error, View, ViewMut, view};

#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
struct Point {
    x: i16,
    y: i16,
}

// SAFETY: two integers with no padding.
unsafe impl Zeroable for Point {}
// SAFETY: as above.
unsafe impl Pod for Point {}

#[test]
fn structs_are_viewed_as_their_fields() -> Result<(), Error> {
    let mut points = [Point { x: 1, y: 2 }, Point { x: 3, y: 4 }];
    assert_eq!(View::<i16, 2>::from_pod(&points, [2, 2])?.as_slice(), [1, 2, 3, 4]);
    let mut fields = ViewMut::<i16, 2>::from_pod(&mut points, [2, 2])?;
    view!(mut fields[:, 1])?.fill(-1);
    assert_eq!(points, [Point { x: 1, y: -1 }, Point { x: 3, y: -1 }]);
    Ok(())
}

#[test]
fn a_bad_cast_is_an_error() {
    let halves = Buffer::new([0u16; 4]);
    let short = View::<u32, 1>::from_pod(&halves[..], [3]);
    assert_eq!(short, Err(Error::ByteLengthMismatch { expected: 12, found: 8 }));
    let misaligned = View::<u32, 1>::from_pod(&halves[1..3], [1]);
    assert!(matches!(misaligned, Err(Error::MisalignedPointer { align: 4, .. })));
    let nothing = View::<u8, 1>::from_pod(&[(); 3], [3]);
    assert_eq!(nothing, Err(Error::ByteLengthMismatch { expected: 3, found: 0 }));
}

#[test]
fn a_buffer_larger_than_the_stack_can_be_boxed() {
    let frame: Box<Buffer<[[u32; 4096]; 4096]>> = bytemuck::zeroed_box();
    assert_eq!((frame.view().as_ptr().addr() % 64, frame[4095][4095]), (0, 0));
}
