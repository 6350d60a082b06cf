//! Tensor expressions compiled into loops for camera firmware: no allocator, no panic and no
//! silent overflow.
//!
//! [`ndkernel!`] defines kernels. They take [`View`]s and [`ViewMut`]s, [`Buffer`]s, slices and
//! nested arrays, and [`view!`] cuts those as NumPy does. [`vision`] has filters and colour
//! conversions for kernels to call, and [`nn`] has int8 layers. The manual is in the repository's `docs`.
//!
//! # Features
//!
//! | Feature | Adds |
//! |---|---|
//! | `std` (default) | `&Vec` and `&Box` as kernel arguments. Without it there is no allocator. |
//! | `bytemuck` | `from_pod` on views, and `Zeroable` for [`Buffer`] |
//! | `defmt` | `defmt::Format` for views, [`NdInfo`] and [`Error`] |
//! | `embedded-dma` | `ReadBuffer` and `WriteBuffer` for a `'static` reference to a [`Buffer`], or a `Box` of one |
//! | `image` | `TryFrom` between views and `ImageBuffer`, with no copy |
//! | `ndarray` | `TryFrom` between views and `ArrayView` or `ArrayViewMut`, with no copy |
//! | `portable` | Forces the portable back end: no DSP, Helium or x86-64 level is chosen |
#![no_std]
#![deny(missing_docs)]

pub use ndkernel_rt::*;

#[doc(hidden)]
pub use ndkernel_macros::{kernels as __kernels, view as __view};

#[macro_use]
mod kernels;
mod view;

// `ndkernel!` calls the macro in these by a path, which Rust forbids in the crate that made it.
include!("nn.rs");
include!("vision.rs");
