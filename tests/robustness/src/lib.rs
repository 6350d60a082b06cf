//! What the tests that feed the compiler random input share.

use proc_macro2::TokenStream;
use syn::spanned::Spanned;

/// As ndkernel's build script describes an x86-64 host, a Cortex-M7, an M55, an M0 and an M4.
pub const TARGETS: [&str; 5] = [
    r#"arch: "x86_64", pointer_bits: 64, std: true"#,
    r#"arch: "arm", abi: "eabihf", cpu: "cortex-m7""#,
    r#"arch: "arm", abi: "eabihf", cpu: "cortex-m55""#,
    r#"arch: "arm", abi: "eabi", cpu: "cortex-m0""#,
    r#"arch: "arm", abi: "eabihf", cpu: "cortex-m4""#,
];

pub fn expand(source: TokenStream, target: &str) -> TokenStream {
    let build: TokenStream = target.parse().expect("the fields of a build");
    ndkernel_compiler::expand(quote::quote!(ndkernel { #build } #source))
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
