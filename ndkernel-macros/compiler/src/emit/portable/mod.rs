//! The back end for every target: scalar Rust with no checks, in the narrowest types that will do.

mod abreast;
mod comparisons;
mod float;
mod integer;
mod read_ahead;
mod reciprocals;
mod statements;
mod unrolled;
mod value;

pub use comparisons::may_merge_comparisons;
pub use value::literal;
