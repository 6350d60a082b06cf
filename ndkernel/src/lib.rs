//! Tensor expressions compiled into loops for camera firmware.
#![no_std]

pub use ndkernel_rt::*;
