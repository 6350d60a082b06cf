//! Array views and run-time support for ndkernel.
#![no_std]

#[cfg(feature = "std")]
extern crate std;

#[doc(hidden)]
pub mod kernel;

pub use kernel::entry::EntryError;
