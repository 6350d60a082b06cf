//! The notation that generate.py writes.

use std::fmt::Debug;
use std::str::FromStr;

use ndkernel::{Error, Layout, RowMajor, View};

pub fn list<T: FromStr<Err: Debug>>(text: &str) -> Vec<T> {
    text.split_terminator(',').map(|item| item.parse().unwrap()).collect()
}

fn joined(items: impl IntoIterator<Item: ToString>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(",")
}

/// The twin of `describe` in generate.py.
pub fn describe<const N: usize, L: Layout>(view: View<u16, N, L>) -> String {
    let axes = view.shape().into_iter().zip(view.strides());
    let strides = axes.map(|(len, stride)| if len > 1 && !view.is_empty() { stride } else { 0 });
    let packed = u8::from(view.try_into_layout::<RowMajor>().is_ok());
    let digest = view
        .iter()
        .fold(0u32, |digest, &value| digest.wrapping_mul(31).wrapping_add(u32::from(value) + 1));
    format!("{};{};{packed};{digest:x}", joined(view.shape()), joined(strides))
}

pub fn outcome<const N: usize, L: Layout>(result: Result<View<u16, N, L>, Error>) -> String {
    result.map_or("error".into(), describe)
}

/// Evaluates `$body` with `$array` bound to the items of `$list` as a Rust array.
macro_rules! with_array {
    ($list:expr, |$array:ident| $body:expr) => {
        with_array!($list, $array, $body, [] [a] [a, b] [a, b, c] [a, b, c, d])
    };
    ($list:expr, $array:ident, $body:expr, $([$($item:ident),*])*) => {
        match &$list[..] {
            $(all @ &[$($item),*] => {
                let $array = $crate::golden::like(all, [$($item),*]);
                $body
            })*
            _ => panic!("a golden has more than four axes"),
        }
    };
}

/// Gives an empty array the item type of the list that it came from.
pub fn like<T, const N: usize>(_: &[T], array: [T; N]) -> [T; N] {
    array
}

pub(crate) use with_array;
