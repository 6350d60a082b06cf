//! The ndkernel compiler.

mod check;
mod diagnostics;
mod ir;
mod limits;
mod plan;
mod syntax;
mod target;
mod view;

/// The back of `ndkernel::view!`, which puts its `$crate` before the user's tokens.
#[proc_macro]
pub fn view(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    view::expand(input.into()).unwrap_or_else(syn::Error::into_compile_error).into()
}
