//! What the SIMD back ends share: a loop as data flow, other forms of that loop, and the form in
//! which each of its values is best computed.
//!
//! All of it is plain data about nodes. A back end adds what is its own: which of those forms it can
//! do, what they cost, registers, and the order of instructions.

mod body;
mod channels;
mod columns;
mod conditions;
mod expansions;
mod fields;
mod flow;
mod forms;
mod groups;
pub mod idioms;
mod isa;
mod listing;
mod merge;
mod rows;
mod searches;
#[cfg(test)]
mod tests;
pub mod tiles;
mod transposes;
mod words;

pub use body::{Recurrence, Recurrences, Search, Store, Total, VectorLoop, neutral};
pub use conditions::{Relation, Test};
pub use expansions::expanded;
pub use fields::Field;
pub use forms::{Form, Forms, Shift};
pub use groups::Group;
pub use isa::{Idiom, Isa};
pub use listing::listing;
pub use rows::{RowSum, RowSums};
pub use searches::Passes;
pub use transposes::Transpose;
