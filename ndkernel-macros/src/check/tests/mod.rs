//! What the checker proves, and what it makes. The wording of its refusals is in tests/ui/kernel/.

mod outline;

use super::*;
use proc_macro2::{TokenStream, TokenTree};

/// The programs of one macro's kernels, or else its errors.
fn compile(source: &str) -> Result<Vec<Kernel>, Vec<String>> {
    let tokens: TokenStream = source.parse().unwrap();
    crate::syntax::check_nesting(tokens.clone()).map_err(|error| vec![error.to_string()])?;
    let mut sink = Diagnostics::default();
    let kernels = check(&crate::syntax::parse(tokens, &mut sink), &mut sink);
    let message = |token| match token {
        TokenTree::Group(group) => {
            Some(syn::parse2::<syn::LitStr>(group.stream()).unwrap().value())
        }
        _ => None,
    };
    let errors: Vec<_> = sink.into_tokens().into_iter().filter_map(message).collect();
    if !errors.is_empty() {
        return Err(errors);
    }
    assert!(kernels.iter().all(|kernel| kernel.program.is_some()), "refused in silence: {source}");
    Ok(kernels)
}
