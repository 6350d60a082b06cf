//! Code that never runs, through which rustc warns of a function's text and an editor follows its
//! names.

use crate::check::Written;
use crate::diagnostics::Warning;
use crate::emit::rebindings;
use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};

/// An item for a block. `functions` may be any of one macro's.
pub fn item<'a>(functions: impl IntoIterator<Item = &'a Written>, warns: bool) -> TokenStream {
    let each = functions.into_iter().enumerate().map(|(position, written)| {
        let [names, lints] = ["names", "lints"].map(|part| format_ident!("{part}{position}"));
        let mentions = rebindings::for_an_editor(&written.mentions);
        let warnings = (warns && !written.warnings.is_empty()).then(|| {
            let allowed = super::attributes::named(&written.attributes, "allow");
            let warnings = written.warnings.iter().map(warning);
            // An unknown lint among them is reported where the user wrote it, if at all.
            quote!(#[allow(non_snake_case, unknown_lints)] #allowed fn #lints() { #(#warnings)* })
        });
        quote!(#[cfg(rust_analyzer)] #[allow(unused, non_snake_case)] fn #names() { #mentions } #warnings)
    });
    // A module keeps the names apart from every item, which a `let` would take for a pattern.
    quote!(#[no_implicit_prelude] #[allow(unexpected_cfgs)] mod __ndkernel_text { #(#each)* })
}

/// A macro cannot warn on stable Rust, so this is code that one of rustc's lints objects to.
fn warning(warning: &Warning) -> TokenStream {
    match warning {
        Warning::Unused(name) => quote!(let #name = 0;),
        Warning::NeverWritten(_, loc) => {
            let (cause, fix) = warning.message();
            let (note, used) =
                (format!("{cause}: {fix}"), quote_spanned!(loc.start=> NeverWritten));
            quote!({ #[deprecated(note = #note)] struct NeverWritten; let _ = #used; })
        }
    }
}
