//! Kernels as a static library for C firmware. `kernels.h` declares what is exported here.
#![no_std]

use ndkernel::{Descriptor, Element, Error, Pitched, Strided, View, ViewMut, ndkernel};

ndkernel! {
    fn threshold_rows(src: &[u8; H, W], level: u8, out: &mut [u8; H, W]) {
        out[..] = if src > level { 255 } else { 0 };
    }

    fn threshold_any(src: &[u8; H, W] as Strided, level: u8, out: &mut [u8; H, W] as Strided) {
        out[..] = if src > level { 255 } else { 0 };
    }

    fn row_sums(src: &[u8; H, W] as Strided, out: &mut [u32; H] as Strided) where W <= 65_536 {
        out[..] = sum(src, axis = 1);
    }
}

/// The `KERNELS_*` codes of the header.
#[repr(i32)]
pub enum Status {
    Ok = 0,
    Null = 1,
    DType = 2,
    Rank = 3,
    Shape = 4,
    Memory = 5,
}

impl From<Error> for Status {
    fn from(error: Error) -> Self {
        match error {
            Error::NullPointer => Self::Null,
            Error::UnknownDType { .. } | Error::DTypeMismatch { .. } => Self::DType,
            Error::RankTooLarge { .. } | Error::RankMismatch { .. } => Self::Rank,
            Error::Entry(_) => Self::Shape,
            _ => Self::Memory,
        }
    }
}

/// Checks both descriptors, and runs `kernel` on their arrays.
///
/// # Safety
///
/// As the header says: a descriptor that passes the checks describes memory that is the caller's
/// to lend.
unsafe fn call<In: Element, const N: usize, Out: Element, const M: usize>(
    src: Option<&Descriptor>,
    out: Option<&Descriptor>,
    kernel: impl FnOnce(View<In, N, Strided>, ViewMut<Out, M, Strided>) -> Result<(), Error>,
) -> Status {
    let (Some(src), Some(out)) = (src, out) else { return Status::Null };
    // SAFETY: the caller lends the memory, and nothing writes while these views last.
    let shared = unsafe {
        src.view::<In, N, Strided>()
            .and_then(|src| Ok(src.shares_memory(&out.view::<Out, M, Strided>()?)))
    };
    let result = match shared {
        Ok(true) => return Status::Memory,
        // SAFETY: the caller lends the memory, and the two arrays have none in common.
        Ok(false) => unsafe { src.view().and_then(|src| kernel(src, out.view_mut()?)) },
        Err(error) => Err(error),
    };
    result.map_or_else(Status::from, |()| Status::Ok)
}

/// # Safety
///
/// See `kernels.h`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kernels_threshold(
    src: Option<&Descriptor>,
    level: u8,
    out: Option<&Descriptor>,
) -> Status {
    // Only now are the strides known, so this is where the faster kernel is chosen.
    let threshold = |src: View<u8, 2, Strided>, mut out: ViewMut<u8, 2, Strided>| match (
        src.try_into_layout::<Pitched>(),
        out.view_mut().try_into_layout::<Pitched>(),
    ) {
        (Ok(src), Ok(out)) => threshold_rows(src, level, out),
        _ => threshold_any(src, level, out),
    };
    // SAFETY: the caller makes the same promise.
    unsafe { call(src, out, threshold) }
}

/// # Safety
///
/// See `kernels.h`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kernels_row_sums(
    src: Option<&Descriptor>,
    out: Option<&Descriptor>,
) -> Status {
    // SAFETY: the caller makes the same promise.
    unsafe { call::<u8, 2, u32, 1>(src, out, |src, out| row_sums(src, out)) }
}

/// Rust asks for one, though nothing here can panic.
#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    unsafe extern "C" {
        safe fn abort() -> !;
    }
    abort()
}
