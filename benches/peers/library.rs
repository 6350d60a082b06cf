//! The Rust contenders of `benches/host` as a shared library, for `compare.py` and `pipelines.py`.

#[path = "../host/frames.rs"]
mod frames;
#[path = "../host/ours.rs"]
mod ours;
#[allow(dead_code, reason = "three of them are compared")]
#[path = "../../tests/kernels/pipelines.rs"]
mod pipelines;
#[path = "../host/plain.rs"]
mod plain;
#[path = "../host/with_ndarray.rs"]
mod with_ndarray;

use frames::{CONTENDERS, Frames, JOBS};
use ndkernel::{View, ViewMut};
use std::ffi::{CStr, c_char};
use std::slice::{from_raw_parts, from_raw_parts_mut};

/// The shape, and the arrays of `Frames` in their order.
#[repr(C)]
pub struct Pointers([usize; 2], [*mut u8; 9]);

/// The number to pass to `run`, or -1 if there is no such job or contender.
///
/// # Safety
///
/// Both must be C strings.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn find(job: *const c_char, contender: *const c_char) -> i32 {
    // SAFETY: the caller vouches for them.
    let [job, contender] = [job, contender].map(|name| unsafe { CStr::from_ptr(name) }.to_bytes());
    let job = JOBS.iter().position(|known| known.0.as_bytes() == job);
    let contender = CONTENDERS.iter().position(|known| known.as_bytes() == contender);
    job.zip(contender).map_or(-1, |(job, contender)| (job * CONTENDERS.len() + contender) as i32)
}

/// # Safety
///
/// The arrays must be distinct, and as long as `Frames` says.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn run(number: u32, &Pointers(shape, arrays): &Pointers) {
    let (number, pixels) = (number as usize, shape[0] * shape[1]);
    // SAFETY: the caller vouches for them.
    let mut frames = unsafe {
        Frames {
            shape,
            gray: from_raw_parts(arrays[0], pixels),
            other: from_raw_parts(arrays[1], pixels),
            rgb565: from_raw_parts(arrays[2].cast(), pixels),
            reals: from_raw_parts(arrays[3].cast(), pixels),
            weights: from_raw_parts(arrays[4].cast(), pixels),
            bytes: from_raw_parts_mut(arrays[5], 3 * pixels),
            background: from_raw_parts_mut(arrays[6], pixels),
            floats: from_raw_parts_mut(arrays[7].cast(), pixels),
            counts: &mut *arrays[8].cast(),
        }
    };
    JOBS[number / CONTENDERS.len()].1[number % CONTENDERS.len()](&mut frames);
}

/// Runs `edges`, `harris` or `open_close`, by number, and says whether that accepted the shape.
///
/// # Safety
///
/// `src` must have `height * width` bytes, and `out` must be apart from it with as many floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn run_pipeline(
    number: u32,
    height: usize,
    width: usize,
    src: *const u8,
    out: *mut f32,
) -> bool {
    let lost = [6, 4, 0][number as usize];
    let (shape, count) = ([height - lost, width - lost], (height - lost) * (width - lost));
    // SAFETY: the caller vouches for them.
    let outcome = unsafe {
        let bytes = || ViewMut::new(from_raw_parts_mut(out.cast::<u8>(), count), shape);
        View::new(from_raw_parts(src, height * width), [height, width]).and_then(|src| match number
        {
            0 => pipelines::edges(src, 330, bytes()?),
            1 => pipelines::harris(src, ViewMut::new(from_raw_parts_mut(out, count), shape)?),
            _ => pipelines::open_close(src, bytes()?),
        })
    };
    outcome.is_ok()
}

/// Makes the kernels run without AVX2.
#[cfg(target_arch = "x86_64")]
#[unsafe(no_mangle)]
pub extern "C" fn force_baseline() {
    ndkernel::kernel::x86::Level::Baseline.force();
}
