//! The ndkernel compiler, as a library. `compile` names its phases.

mod analysis;
mod check;
mod compile;
mod diagnostics;
mod emit;
mod ir;
mod limits;
mod normalize;
mod plan;
mod schedule;
mod syntax;
mod target;
mod vector;
mod view;

pub use compile::{expand, plans, standalone};
pub use emit::Estimate;

/// `input` is the path of the `ndkernel` crate, and then the user's tokens.
pub fn expand_view(input: proc_macro2::TokenStream) -> proc_macro2::TokenStream {
    view::expand(input).unwrap_or_else(syn::Error::into_compile_error)
}
