//! The typed IR that `check` builds, `plan` rewrites and `emit` prints, and the analyses on it.
//!
//! Expressions are pure nodes of one hash-consed [`Graph`], so equal expressions have equal ids.
//! Integers are mathematical: a node has a [`Range`], and gets a machine type only in the plan.
//! Every operation is total, so only a memory access or a call minds being evaluated early.

mod build;
mod conditions;
mod extremes;
mod graph;
mod interval;
mod linear;
mod median;
mod node;
mod print;
mod products;
mod program;
mod prove;
mod range;
mod rewrite;
mod scratch;
mod stages;
mod trend;
mod types;
mod worst;

pub use graph::Graph;
pub use linear::Linear;
pub use node::*;
pub use products::Bounds;
pub use program::*;
pub use prove::Facts;
pub use range::Range;
pub use rewrite::Substitution;
pub use scratch::in_whole_slots;
pub use stages::Stage;
pub use trend::Trend;
pub use types::{Elem, IntTy, Layout, Ty};
pub use worst::{Case, End};
