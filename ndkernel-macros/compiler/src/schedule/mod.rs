//! Decides where the values of stages live.

mod substitute;

pub use substitute::substituted;

use crate::diagnostics::Loc;
use crate::ir::*;

/// Why a kernel cannot be compiled for this target, and how to mend it.
#[derive(Debug)]
pub struct Refusal {
    pub loc: Loc,
    pub cause: String,
    pub fix: String,
}
