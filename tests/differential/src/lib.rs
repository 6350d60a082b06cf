//! A second implementation of the kernel language, written from its manual alone.
//!
//! [`generate`] makes a [`tree::Kernel`] from a seed, [`print`] spells it for the macro, and
//! [`interpret`] says what it must do with the arguments that [`cases`] chooses.

pub mod cases;
pub mod generate;
pub mod interpret;
pub mod print;
pub mod shrink;
pub mod tree;

mod inference;
mod widths;
