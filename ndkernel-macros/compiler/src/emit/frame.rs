//! What the checks and the loops find in scope: arguments, tables, scratch and outside names.

use super::coder::{Value, base_of};
use super::portable::literal;
use super::private;
use crate::ir::*;
use crate::target::Target;
use proc_macro2::{Ident, TokenStream};
use quote::quote;
use std::collections::BTreeSet;

pub fn argument_name(position: usize) -> Ident {
    private(&format!("argument{position}"))
}

pub fn shape_name(position: usize) -> Ident {
    private(&format!("shape{position}"))
}

pub fn strides_name(position: usize) -> Ident {
    private(&format!("strides{position}"))
}

pub fn extern_item(function: ExternId) -> Ident {
    private(&format!("extern{}", function.0))
}

/// The path of an `extern fn`, within the kernel's module.
pub fn extern_name(function: ExternId) -> TokenStream {
    let item = extern_item(function);
    quote!(Kernel::#item)
}

pub fn outside_item(position: usize) -> Ident {
    private(&format!("OUTSIDE{position}"))
}

/// The path of an outside item within the kernel's module. A `{CONSTANT}` is an `i64`.
pub fn outside_name(position: usize) -> TokenStream {
    let item = outside_item(position);
    quote!(Kernel::#item)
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
        Source::Constant(position, elem) => (outside_name(position), elem),
        Source::Checked(_) => unreachable!("it is the input that it checks"),
    };
    Value { tokens, elem }
}

/// The constant tables and the scratch arrays among `used`.
pub fn storage(graph: &Graph, used: &BTreeSet<ArrayId>) -> TokenStream {
    let scratch = private("scratch");
    let declare = |&id: &ArrayId| {
        let (Array { elem, shape, storage, .. }, base) = (&graph.arrays[id.0], base_of(id));
        match storage {
            Storage::Table(values, _) => {
                let count = values.len();
                let values = values.iter().map(|&value| literal(graph[value].op, *elem));
                quote! {
                    let #base = {
                        static TABLE: [#elem; #count] = [#(#values),*];
                        TABLE.as_ptr().cast_mut()
                    };
                }
            }
            Storage::Static(position) => {
                let name = outside_name(*position);
                quote!(let #base = core::ptr::from_ref(#name()).cast::<#elem>().cast_mut();)
            }
            // The block is aligned for any element, and `plan` has laid this array out within it.
            _ if let Some(&offset) = graph.scratch_offsets.get(&id) => {
                let offset = offset as usize;
                quote!(let #base = #scratch.wrapping_byte_add(#offset).cast::<#elem>();)
            }
            Storage::Scratch(_) | Storage::Local => {
                let count: usize =
                    shape.iter().map(|&size| graph[size].range.hi as usize).product();
                quote! {
                    let mut #base = core::mem::MaybeUninit::<[#elem; #count]>::uninit();
                    let #base = #base.as_mut_ptr().cast::<#elem>();
                }
            }
            _ => TokenStream::new(),
        }
    };
    let block = used.iter().any(|id| graph.scratch_offsets.contains_key(id)).then(|| {
        let slots = graph.scratch_bytes() as usize / 8;
        quote! {
            let mut #scratch = core::mem::MaybeUninit::<[u64; #slots]>::uninit();
            let #scratch = #scratch.as_mut_ptr();
        }
    });
    block.into_iter().chain(used.iter().map(declare)).collect()
}
