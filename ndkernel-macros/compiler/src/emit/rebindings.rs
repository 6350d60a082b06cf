//! Functions that are never called, in which Rust resolves a kernel's names.

use crate::ir::Rebinding;
use proc_macro2::{Ident, TokenStream};
use quote::quote;

/// Has rustc resolve rebound names with hygiene. Each binding has a type of its own, so a use that
/// Rust gives to another one does not compile.
pub fn check(steps: &[Rebinding], rt: &TokenStream) -> TokenStream {
    if steps.is_empty() {
        return TokenStream::new();
    }
    let block = as_rust(
        steps,
        |name, position| quote!(let #name = #rt::stated::Binding::<#position>;),
        |name, binding| quote!(#rt::stated::means::<#binding>(#name);),
    );
    // A module keeps the names apart from every item, which a `let` would take for a pattern.
    quote!(#[allow(unused, non_snake_case, clippy::pedantic)] mod names { fn resolve() { #block } })
}

/// Statements that tie each use of a name to its binding, for go-to-definition and rename.
pub fn for_an_editor(steps: &[Rebinding]) -> TokenStream {
    as_rust(steps, |name, _| quote!(let #name = ();), |name, _| quote!(let _ = #name;))
}

/// `bind` and `mention` take a name and the position of its binding.
fn as_rust(
    steps: &[Rebinding],
    bind: impl Fn(&Ident, usize) -> TokenStream,
    mention: impl Fn(&Ident, usize) -> TokenStream,
) -> TokenStream {
    let (mut outer, mut block) = (Vec::new(), TokenStream::new());
    for (position, step) in steps.iter().enumerate() {
        let tokens = match step {
            Rebinding::Open => {
                outer.push(std::mem::take(&mut block));
                continue;
            }
            Rebinding::Close => {
                let inner = std::mem::replace(&mut block, outer.pop().unwrap_or_default());
                if inner.is_empty() { inner } else { quote!({ #inner }) }
            }
            Rebinding::Bind(name) => bind(name, position),
            Rebinding::Use(name, binding) => mention(name, *binding),
        };
        block.extend(tokens);
    }
    block
}
