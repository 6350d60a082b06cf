//! What the checks and the loops find in scope: arguments, tables, scratch and outside names.

use super::coder::{Value, base_of};
use super::portable::literal;
use super::private;
use crate::ir::*;
use crate::target::Target;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};
use std::collections::BTreeSet;
use syn::spanned::Spanned;

pub fn argument_name(position: usize) -> Ident {
    private(&format!("argument{position}"))
}

pub fn shape_name(position: usize) -> Ident {
    private(&format!("shape{position}"))
}

pub fn strides_name(position: usize) -> Ident {
    private(&format!("strides{position}"))
}

// Items are not hygienic, so these have names that no user would choose.
pub fn extern_name(function: ExternId) -> Ident {
    private(&format!("__ndkernel_extern{}", function.0))
}

pub fn outside_name(position: usize) -> Ident {
    private(&format!("__NDKERNEL_SIZE{position}"))
}

pub fn input(graph: &Graph, source: Source, target: Target) -> Value {
    let position = |array: ArrayId| match graph.arrays[array.0].storage {
        Storage::Operand(position) => position,
        _ => unreachable!("only an operand has a descriptor"),
    };
    let word = Elem::Int(target.word);
    let (tokens, elem) = match source {
        Source::Argument(position, elem) => {
            let name = argument_name(position);
            (quote!(#name), elem)
        }
        Source::Length(array, axis) => {
            let shape = shape_name(position(array));
            (quote!(#shape[#axis] as #word), word)
        }
        Source::Stride(array, axis) => {
            let strides = strides_name(position(array));
            (quote!(#strides[#axis] as #word), word)
        }
        Source::Outside(position) => {
            let name = outside_name(position);
            (quote!(#name), Elem::Int(IntTy { bits: 64, signed: true }))
        }
        Source::Checked(_) => unreachable!("it is the input that it checks"),
    };
    Value { tokens, elem }
}

/// The user's own constants and functions, each named once, outside any `unsafe` block.
pub fn outside_items(program: &Program) -> TokenStream {
    // If an item has another type, rustc then points at its name.
    let at = |name: Span| Span::mixed_site().located_at(name);
    let mut items = TokenStream::new();
    for (position, path) in program.outside.iter().enumerate() {
        // `| 0` admits only integers.
        let name = outside_name(position);
        items.extend(quote_spanned!(at(path.span())=> const #name: i64 = (#path | 0) as i64;));
    }
    for (position, Extern { name, params, result }) in program.graph.externs.iter().enumerate() {
        let (own, span) = (extern_name(ExternId(position)), at(name.span()));
        let args = (0..params.len()).map(argument_name);
        let args = Vec::from_iter(args.map(|arg| Ident::new(&arg.to_string(), span)));
        items.extend(quote_spanned! {span=>
            #[inline(always)] fn #own(#(#args: #params),*) -> #result { #name(#(#args),*) }
        });
    }
    items
}

/// The constant tables and the scratch arrays among `used`.
pub fn storage(graph: &Graph, used: &BTreeSet<ArrayId>) -> TokenStream {
    let declare = |&id: &ArrayId| {
        let (Array { elem, shape, storage, .. }, base) = (&graph.arrays[id.0], base_of(id));
        match storage {
            Storage::Table(values, _) => {
                let count = values.len();
                let values = values.iter().map(|&value| literal(graph[value].op, *elem));
                quote! {
                    let #base = {
                        static __NDKERNEL_TABLE: [#elem; #count] = [#(#values),*];
                        __NDKERNEL_TABLE.as_ptr().cast_mut()
                    };
                }
            }
            Storage::Scratch(_) => {
                let count = graph[shape[0]].range.hi as usize;
                quote! {
                    let mut #base = ::core::mem::MaybeUninit::<[#elem; #count]>::uninit();
                    let #base = #base.as_mut_ptr().cast::<#elem>();
                }
            }
            _ => TokenStream::new(),
        }
    };
    used.iter().map(declare).collect()
}
