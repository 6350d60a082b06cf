//! The ndkernel compiler. `compile` names its phases.

mod check;
mod compile;
mod diagnostics;
mod emit;
mod ir;
mod limits;
mod plan;
mod syntax;
mod target;
mod view;

/// The back of `ndkernel::ndkernel!`, which puts its `$crate` and the target before the user's tokens.
#[proc_macro]
pub fn kernels(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    compile::expand(input.into()).into()
}

/// The back of `ndkernel::view!`, which puts its `$crate` before the user's tokens.
#[proc_macro]
pub fn view(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    view::expand(input.into()).unwrap_or_else(syn::Error::into_compile_error).into()
}
