//! The x86-64 back end. The loops are compiled once for each level; from AVX2 up, those that this
//! takes run as AVX2 intrinsics, and LLVM vectorises what it can of the rest.

mod access;
mod arithmetic;
mod forms;
mod levels;
mod registers;
mod sliding;
mod sweep;
mod totals;
mod transpose;

pub use levels::at_each_level;

use super::Coder;
use crate::ir::Loop;

pub fn take(code: &mut Coder, nest: &Loop) -> Result<String, String> {
    let taken = transpose::take(code, nest).map_or_else(|| sweep::take(code, nest), Ok);
    taken.map_err(|reason| format!("{reason} (LLVM may still vectorise it)"))
}
