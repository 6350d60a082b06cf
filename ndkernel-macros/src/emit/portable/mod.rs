//! The back end for every target: scalar Rust with no checks, in the narrowest types that will do.

mod float;
mod integer;
mod statements;
mod unrolled;
mod value;

pub use value::literal;
