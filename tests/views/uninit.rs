//! Kernels that fill uninitialised memory. The compiler's own tests have those that do not.

use std::mem::MaybeUninit;

use ndkernel::{AsView, Buffer, Error, OperandMut, Pitched, Uninit, ndkernel};

ndkernel! {
    fn transpose(src: &[u8; H, W], out: &mut [u8; W, H]) {
        out[..] = src.T;
    }

    fn channels(src: &[u8; N], out: &mut [i16; N, 3]) {
        out[n, 0] = src[n];
        for n {
            out[n, 2] = -src[n];
            out[n, 1] = 7;
        }
    }

    fn histogram(src: &[u8; N], bins: &mut [u32; 4]) {
        bins[..] = 0;
        for n { wrap(bins[src[n] & 3] += 1); }
    }

    fn columns(src: &[u8; H, W], total: &mut [u64; W], steps: &mut [i16; H, W - 1]) -> u32 {
        total[x] = sum(|y| src[y, x]);
        steps[..] = src[:, 1:] - src[:, :-1];
        count(steps > 0)
    }

    fn flags(src: &[u8; N], out: &mut [bool; N]) {
        out[::-1][::-1] = src > 1;
    }
}

/// Shows in the result if a kernel reads an element first, or leaves one out.
fn stale<T: Copy, const N: usize>(value: T) -> [MaybeUninit<T>; N] {
    [MaybeUninit::new(value); N]
}

#[test]
fn arrays_buffers_and_slices_are_filled() -> Result<(), Error> {
    let (src, expected) = ([[1, 2, 3], [4, 5, 6]], [[1, 4], [2, 5], [3, 6]]);
    let mut array = MaybeUninit::<[[u8; 2]; 3]>::uninit();
    let mut buffer = MaybeUninit::<Buffer<[[u8; 2]; 3]>>::uninit();
    let mut slice = Box::new_uninit_slice(6);
    for mut out in [(&mut array).into(), (&mut buffer).into(), Uninit::new(&mut slice, [3, 2])?] {
        transpose(&src, &mut out)?;
        assert_eq!(out.into_view()?, expected.view());
    }
    Ok(())
}

#[test]
fn several_stores_may_fill_it_between_them() -> Result<(), Error> {
    let mut memory = stale::<i16, 6>(99);
    let mut out = Uninit::new(&mut memory, [2, 3])?;
    channels(&[1, 2], &mut out)?;
    assert_eq!(out.into_view()?.as_slice(), [1, 7, -1, 2, 7, -2]);

    let mut memory = stale::<_, 2>(true);
    let mut out = Uninit::new(&mut memory, [2])?;
    flags(&[1, 2], &mut out)?;
    assert_eq!(out.into_view()?.as_slice(), [false, true]);
    Ok(())
}

#[test]
fn it_may_be_read_once_it_is_filled() -> Result<(), Error> {
    let mut memory = stale::<_, 4>(99);
    let mut bins = Uninit::new(&mut memory, [4])?;
    histogram(&[1, 5, 3], &mut bins)?;
    assert_eq!(bins.into_view()?.as_slice(), [0, 2, 0, 1]);
    Ok(())
}

#[test]
fn a_sum_of_nothing_is_still_stored() -> Result<(), Error> {
    let mut memory = stale::<_, 3>(99);
    let (mut total, mut steps) =
        (Uninit::new(&mut memory, [3])?, Uninit::<i16, 2>::new(&mut [], [0, 2])?);
    assert_eq!(columns(&[[0; 3]; 0], &mut total, &mut steps)?, 0);
    assert_eq!(total.into_view()?.as_slice(), [0; 3]);
    assert_eq!(steps.into_view()?.shape(), [0, 2]);
    Ok(())
}

#[test]
fn a_refused_call_gives_no_view() -> Result<(), Error> {
    let mut memory = [MaybeUninit::<u8>::uninit(); 6];
    let mut out = Uninit::new(&mut memory, [2, 3])?;
    assert!(matches!(transpose(&[[0; 3]; 2], &mut out), Err(Error::Entry(_))));
    assert_eq!(out.into_view(), Err(Error::Uninitialized));
    let error = Uninit::new(&mut memory, [7]).unwrap_err();
    assert_eq!(error, Error::LengthMismatch { expected: 7, found: 6 });
    Ok(())
}

#[test]
fn generic_code_may_pass_any_writable_operand_as_an_output() -> Result<(), Error> {
    fn forward(out: impl OperandMut<u8, 2, Pitched>) -> Result<(), Error> {
        transpose(&[[1, 2]], out)
    }
    let mut out = [[0], [0]];
    forward(&mut out)?;
    assert_eq!(out, [[1], [2]]);
    Ok(())
}
