//! What the SIMD back ends share.

mod flow;
pub mod idioms;
#[cfg(test)]
mod tests;

pub use flow::{Search, Store, Total, VectorLoop};
