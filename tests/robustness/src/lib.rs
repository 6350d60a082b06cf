//! The compiler's own source, built as a library: a proc-macro crate can only be called by rustc.

#[path = "../../../ndkernel-macros/src/check/mod.rs"]
mod check;
// rustfmt would look for its `mod tests` in the wrong folder.
#[rustfmt::skip]
#[path = "../../../ndkernel-macros/src/compile.rs"]
mod compile;
#[path = "../../../ndkernel-macros/src/diagnostics.rs"]
mod diagnostics;
#[path = "../../../ndkernel-macros/src/emit/mod.rs"]
mod emit;
#[path = "../../../ndkernel-macros/src/ir/mod.rs"]
mod ir;
#[path = "../../../ndkernel-macros/src/limits.rs"]
mod limits;
#[path = "../../../ndkernel-macros/src/plan/mod.rs"]
mod plan;
#[path = "../../../ndkernel-macros/src/syntax/mod.rs"]
mod syntax;
#[path = "../../../ndkernel-macros/src/target.rs"]
mod target;

use proc_macro2::TokenStream;
use syn::spanned::Spanned;

/// As ndkernel's build script describes an x86-64 host, a Cortex-M7, an M55, an M0 and an M4.
pub const TARGETS: [&str; 5] = [
    "x86 wide",
    "dsp fpv5 float_operands microcontroller",
    "helium fpv5 float_operands vector_floats microcontroller",
    "portable microcontroller",
    "dsp fpv4 microcontroller",
];

pub fn expand(source: TokenStream, target: &str) -> TokenStream {
    compile::expand(quote::quote!(ndkernel #target #source))
}

/// The messages of the errors in `source`.
///
/// # Panics
///
/// If the compiler does, if its output is not Rust, or if an error points at none of `source`.
#[allow(unexpected_cfgs)]
pub fn errors(source: TokenStream, target: &str) -> Vec<String> {
    let output = expand(source, target);
    let file: syn::File = syn::parse2(output.clone())
        .unwrap_or_else(|error| panic!("the output is not Rust: {error}\n{output}"));
    let message = |item: &syn::Item| {
        let syn::Item::Macro(item) = item else { return None };
        let message = item.mac.parse_body::<syn::LitStr>().ok()?.value();
        // proc-macro2 keeps no locations under cargo-fuzz.
        let spanned = cfg!(fuzzing) || item.mac.path.span().source_text().is_some();
        assert!(spanned, "this error has no span: {message}");
        Some(message)
    };
    file.items.iter().filter_map(message).collect()
}

/// Runs `work` on a stack as large as rustc's.
pub fn as_rustc_would<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(8 << 20).spawn_scoped(scope, work);
        thread.expect("a thread").join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}
