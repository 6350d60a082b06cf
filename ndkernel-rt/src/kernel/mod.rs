//! What generated code calls. Only the compiler of the same version may rely on it.

pub mod entry;
