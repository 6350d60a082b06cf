//! The user's own constants and functions, which only the user's scope can name.

use super::Wrapper;
use super::signature::nested_arrays;
use crate::emit::frame;
use crate::ir::*;
use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote_spanned};
use syn::spanned::Spanned;

impl Wrapper<'_> {
    /// An associated item for each, outside any `unsafe` block, as `frame` names them.
    pub(super) fn outside_items(&self, program: &Program) -> TokenStream {
        // If an item has another type, rustc then points at its name.
        let at = |name: Span| Span::mixed_site().located_at(name);
        let mut items = TokenStream::new();
        for (position, Outside { path, kind }) in program.outside.iter().enumerate() {
            let (own, span) = (frame::outside_item(position), at(path.span()));
            let mut root = self.root.clone();
            root.set_span(root.span().located_at(span));
            items.extend(match kind {
                OutsideKind::Size => quote_spanned! {span=>
                    const #own: #root::scope::i64 =
                        #root::scope::constant(#path, #path as #root::scope::i128);
                },
                OutsideKind::Constant(elem) => quote_spanned!(span=> const #own: #root::scope::#elem = #path;),
                OutsideKind::Static(elem, shape) => {
                    let ty = nested_arrays(&root, *elem, shape);
                    quote_spanned! {span=>
                        #[inline(always)] #[allow(non_snake_case)] fn #own() -> &'static #ty { &#path }
                    }
                }
            });
        }
        for (position, Extern { name, path, params, result, shows }) in
            program.graph.externs.iter().enumerate()
        {
            let (own, span) = (frame::extern_item(ExternId(position)), at(name.span()));
            let argument = |position| format_ident!("__ndkernel_{position}", span = span);
            let args = Vec::from_iter((0..params.len()).map(argument));
            let types = params.iter().map(|&elem| self.primitive(elem));
            let result = self.primitive(*result);
            let call = match (shows, &args[..]) {
                // With the user's span, the call has the line that `dbg!` prints.
                (Some(Shown { text, indices, loc }), [value, at @ ..]) => {
                    quote_spanned! {loc.start=>
                        __ndkernel::debug(#text, #value, &[#(#indices),*], &[#(#at),*])
                    }
                }
                _ => quote_spanned!(span=> #path(#(#args),*)),
            };
            items.extend(quote_spanned! {span=>
                #[inline(always)] fn #own(#(#args: #types),*) -> #result { #call }
            });
        }
        items
    }
}
