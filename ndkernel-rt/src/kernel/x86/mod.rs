//! What the x86-64 back end's code calls.

mod floats;
mod integers;
mod level;
mod memory;
mod shuffles;
mod transpose;

pub use core::arch::x86_64 as arch;
pub use floats::*;
pub use integers::*;
pub use level::Level;
pub use memory::*;
pub use shuffles::*;
pub use transpose::transpose;

/// Every vector has this type, whatever its lanes hold.
pub type Vector = arch::__m256i;
