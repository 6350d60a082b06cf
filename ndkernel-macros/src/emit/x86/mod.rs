//! The x86-64 back end.

mod levels;

pub use levels::at_each_level;
