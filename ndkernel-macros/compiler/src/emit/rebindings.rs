//! A function that is never called, in which rustc resolves a kernel's rebound names with hygiene.
//! Each binding has a type of its own, so a use that Rust gives to another one does not compile.

use crate::ir::Rebinding;
use proc_macro2::TokenStream;
use quote::quote;

pub fn check(steps: &[Rebinding], rt: &TokenStream) -> TokenStream {
    if steps.is_empty() {
        return TokenStream::new();
    }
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
            Rebinding::Bind(name) => quote!(let #name = #rt::stated::Binding::<#position>;),
            Rebinding::Use(name, binding) => quote!(#rt::stated::means::<#binding>(#name);),
        };
        block.extend(tokens);
    }
    // A module keeps the names apart from every item, which a `let` would take for a pattern.
    quote!(#[allow(unused, non_snake_case)] mod names { fn resolve() { #block } })
}
