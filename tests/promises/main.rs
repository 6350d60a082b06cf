//! Ordinary programs that must give what Rust and NumPy give. Those that must not compile are in
//! tests/ui/promises.
#![forbid(unsafe_code)]

mod externs;
mod fragments;
mod indices;
mod numbers;
