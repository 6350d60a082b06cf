//! The Rust items of a `mod`: what Rust may use, and what other macros reach through it.

use super::Wrapper;
use super::signature::{Names, nested_arrays};
use crate::check::{Exported, Interface};
use crate::diagnostics::Loc;
use crate::emit::portable::literal;
use crate::emit::rebindings;
use crate::ir::*;
use crate::plan::Plan;
use crate::target::Target;
use proc_macro2::{TokenStream, TokenTree};
use quote::{format_ident, quote};

/// A `pub` helper. `check` has seen to it that the plan has no entry check, so it has no `Err`.
pub fn helper(
    interface: &Interface,
    plan: Option<Plan>,
    root: &TokenTree,
    target: Target,
) -> TokenStream {
    let wrapper = Wrapper { interface, root, rt: quote!(#root::kernel), target };
    let Interface { visibility, attributes, .. } = interface;
    let body = plan.map_or(quote!(loop {}), |mut plan| {
        let (call, _) = wrapper.body(&mut plan, Loc::at(interface.name.span()));
        let result = quote!(#root::scope::Result);
        quote!(match { #call } { #result::Ok(__ndkernel_value) => __ndkernel_value, #result::Err(_) => loop {} })
    });
    let [compiled, documented] = [Names::Reserved, Names::Plain]
        .map(|names| wrapper.signature(names, &wrapper.value_type()));
    quote! {
        #[cfg(doc)] #(#attributes)* #visibility #documented { loop {} }
        #[cfg(not(doc))] #[allow(dead_code, clippy::all, clippy::float_cmp)]
        #(#attributes)* #visibility #compiled { #body }
    }
}

pub fn item(exported: &Exported, root: &TokenTree) -> TokenStream {
    let hidden =
        quote!(#[doc(hidden)] #[allow(dead_code, non_snake_case, non_upper_case_globals)] pub);
    match exported {
        Exported::Constant { head, name, elem, shape, entries } => {
            let entry = |&op: &Op| match (op, literal(op, *elem)) {
                (Op::Float(..), value) => quote!(#root::scope::#value),
                (_, value) => quote!(#value),
            };
            let rows = |entries: Vec<TokenStream>, &length: &usize| {
                entries.chunks(length).map(|row| quote!([#(#row),*])).collect()
            };
            let value = shape.iter().rev().fold(entries.iter().map(entry).collect(), rows);
            let ty = nested_arrays(root, *elem, shape);
            quote!(#[allow(dead_code, unused_parens, clippy::all)] #head const #name: #ty = #(#value)*;)
        }
        Exported::Documented { head, name, signature } => {
            let note = format!(
                "\n\nA function of arrays, which only kernels can call:\n\n```text\n{signature}\n```"
            );
            let (attributes, visibility) = head;
            quote!(#[cfg(doc)] #attributes #[doc = #note] #visibility fn #name() {})
        }
        Exported::Outside { own, name, kind: OutsideKind::Static(elem, shape) } => {
            let ty = nested_arrays(root, *elem, shape);
            quote!(#hidden static #own: &#ty = &super::#name;)
        }
        Exported::Outside { own, name, kind: OutsideKind::Constant(elem) } => {
            quote!(#hidden const #own: #root::scope::#elem = super::#name;)
        }
        Exported::Outside { kind: OutsideKind::Size, .. } => {
            unreachable!("no item declares a size")
        }
        Exported::Extern { own, name, params, result } => {
            let args = Vec::from_iter((0..params.len()).map(|at| format_ident!("__ndkernel_{at}")));
            quote! {
                #[inline(always)]
                #hidden fn #own(#(#args: #root::scope::#params),*) -> #root::scope::#result { super::#name(#(#args),*) }
            }
        }
        Exported::Rebindings(steps) => {
            let check = rebindings::check(steps, &quote!(#root::kernel));
            quote!(const _: () = { #check };)
        }
    }
}
