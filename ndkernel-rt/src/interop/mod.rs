//! Other crates' types, each behind the feature of its name. The orphan rule keeps them here,
//! beside the views.

#[cfg(feature = "bytemuck")]
mod bytemuck;
#[cfg(feature = "embedded-dma")]
mod embedded_dma;
#[cfg(feature = "image")]
mod image;
#[cfg(feature = "ndarray")]
mod ndarray;
