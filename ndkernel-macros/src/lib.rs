//! The procedural macros behind `ndkernel!` and `view!`. `ndkernel-compiler` does their work.

/// The back of `ndkernel::ndkernel!`, which puts its `$crate` and the target before the user's tokens.
#[proc_macro]
pub fn kernels(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    ndkernel_compiler::expand(input.into()).into()
}

/// The back of `ndkernel::view!`, which puts its `$crate` before the user's tokens.
#[proc_macro]
pub fn view(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    ndkernel_compiler::expand_view(input.into()).into()
}
