//! Tensor expressions compiled into loops for camera firmware.
#![no_std]

pub use ndkernel_rt::*;

#[doc(hidden)]
pub use ndkernel_macros::view as __view;

mod view;

#[cfg(doctest)]
#[doc = include_str!("../../docs/arrays.md")]
mod arrays_manual {}
