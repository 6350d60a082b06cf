//! Kinds of fault that other array libraries have shipped, each with its right value.
//! docs/guarantees.md lists them all; those of views alone are in tests/views.

mod lanes;

use ndkernel::{Error, View, ndkernel, view};

ndkernel! { <1, Strided>
    fn copy(src: &[u8; N], out: &mut [u8; N]) {
        out[..] = src;
    }

    fn fill_parts(out: &mut [u8; 5]) {
        out[:0] = 9;
        out[5:] = 9;
    }

    fn stepped(src: &[u8; 5], up: &mut [u8; 3], down: &mut [u8; 3]) -> u32 {
        up[..] = src[::2];
        down[..] = src[::-2];
        count(src[1:3:-1] >= 0)
    }

    fn add_one_value(src: &[u8; N], one: &[u8; 1], out: &mut [u16; N]) {
        out[..] = src + one;
    }

    fn windows(src: &[u8; H, W], out: &mut [u16; H - 1, W - 1]) {
        out[y, x] = sum(|i in 0..2, j in 0..2| src[y + i, x + j]);
    }

    fn exponential(src: &[f32; N], out: &mut [f32; N]) {
        out[..] = exp(src);
    }
}

#[test]
fn a_stepped_slice_in_a_kernel_has_the_right_length() -> Result<(), Error> {
    let (mut up, mut down) = ([0; 3], [0; 3]);
    assert_eq!(stepped(&[0, 1, 2, 3, 4], &mut up, &mut down)?, 0);
    assert_eq!((up, down), ([0, 2, 4], [4, 2, 0]));
    Ok(())
}

#[test]
fn a_store_to_an_empty_view_changes_nothing() -> Result<(), Error> {
    let mut data = [1, 2, 3, 4, 5];
    fill_parts(&mut data)?;
    copy(&[0u8; 0][..], view!(mut data[5:])?)?;
    assert_eq!(data, [1, 2, 3, 4, 5]);
    Ok(())
}

#[test]
fn length_one_broadcasts_to_length_zero() -> Result<(), Error> {
    let mut out = [7; 2];
    add_one_value(&[0u8; 0], &[1], &mut out[..0])?;
    assert!(add_one_value(&[0u8; 0], &[1], &mut out[..1]).is_err());
    assert_eq!(out, [7, 7]);
    Ok(())
}

#[test]
fn a_larger_source_is_an_error_and_writes_nothing() {
    let mut data = [0; 5];
    assert!(copy(&[1, 2, 3, 4, 5], &mut data[..3]).is_err());
    assert_eq!(data, [0; 5]);
}

#[test]
fn windows_follow_a_mirrored_view() -> Result<(), Error> {
    let (data, mut out) = ([[0u8, 1, 2], [3, 4, 5]], [[0; 2]]);
    windows(view!(data[:, ::-1])?, &mut out)?;
    assert_eq!(out, [[12, 8]]);
    Ok(())
}

#[test]
fn a_function_follows_the_strides() -> Result<(), Error> {
    let (data, mut out) = ([0.0f32, 9.0, 1.0, 9.0], [0.0; 2]);
    exponential(view!(data[::2])?, &mut out)?;
    assert!(out[0] == 1.0 && (out[1] - std::f32::consts::E).abs() < 1e-6, "{out:?}");
    Ok(())
}

#[test]
fn a_float_at_byte_three_is_an_error() {
    #[repr(align(4))]
    struct Bytes([u8; 8]);
    let bytes = Bytes([0; 8]);
    assert!(View::<f32, 1, _>::from_bytes(&bytes.0[4..], [1]).is_ok());
    assert!(View::<f32, 1, _>::from_bytes(&bytes.0[3..7], [1]).is_err());
}

/// tests/firmware runs the same rows on each core.
#[test]
fn vector_code_gives_the_right_values() {
    for (name, holds) in lanes::ROWS {
        assert!(matches!(holds(), Ok(true)), "{name:?}");
    }
}
