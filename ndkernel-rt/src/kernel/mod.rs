//! What generated code calls. Only the compiler of the same version may rely on it.

mod debug;
pub mod entry;
mod float;
mod lanes;
mod loops;
mod signed;
pub mod stated;
#[cfg(all(target_arch = "x86_64", feature = "std"))]
pub mod x86;

#[cfg(feature = "std")]
pub use debug::debug;
pub use debug::line;
pub use float::Float;
pub use lanes::{lane_reciprocal, times_reciprocal};
pub use loops::{keep_rolled, opaque, opaque_pair, opaque_truth, packed, packed_mut, pinned};
pub use signed::Signed;
