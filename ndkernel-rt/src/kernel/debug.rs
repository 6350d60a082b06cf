//! What a kernel calls for the sake of whoever is debugging it.

/// Does nothing. An unoptimised call of it gives a line of a kernel an address to stop at.
#[inline]
pub fn line() {}

/// `dbg!`. `at` has the value of each of `indices`, and then the position in a whole array.
#[cfg(feature = "std")]
#[track_caller]
pub fn debug<T: core::fmt::Debug>(text: &str, value: T, indices: &[&str], at: &[i64]) -> T {
    use std::{format, vec::Vec};

    let named = indices.iter().zip(at).map(|(name, index)| format!("{name} = {index}"));
    let position = at.get(indices.len()..).filter(|position| !position.is_empty());
    let places = Vec::from_iter(named.chain(position.map(|position| format!("{position:?}"))));
    let (caller, word) = (core::panic::Location::caller(), if at.is_empty() { "" } else { " at " });
    std::eprintln!("[{caller}] {text} = {value:?}{word}{}", places.join(", "));
    value
}
