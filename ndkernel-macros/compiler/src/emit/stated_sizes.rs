//! A compile-time check of the sizes that the arguments' types state.

use super::{frame, private};
use crate::ir::*;
use proc_macro2::TokenStream;
use quote::quote;

/// `shape_of` gives the `SHAPE` constant of the argument at a position.
pub fn check(
    program: &Program,
    kernel: &str,
    rt: &TokenStream,
    shape_of: &dyn Fn(usize) -> TokenStream,
) -> TokenStream {
    let sizes = Sizes { program, rt, shape_of };
    let assertion = |check: &EntryCheck| {
        let (found, expected) = (sizes.stated(check.found)?, sizes.value(check.expected));
        let (operand, axis, reason) = (check.operand.as_ref()?, check.axis?, &check.reason);
        let message = format!(
            "kernel `{kernel}`: axis {axis} of `{operand}` has the wrong length for its arguments' types ({reason})"
        );
        Some(quote!(#rt::stated::assert!(#rt::stated::agree(#found, #expected), "{}", #message);))
    };
    let assertions: TokenStream = sizes.equalities().filter_map(assertion).collect();
    if assertions.is_empty() { assertions } else { quote!(const { #assertions }) }
}

struct Sizes<'a> {
    program: &'a Program,
    rt: &'a TokenStream,
    shape_of: &'a dyn Fn(usize) -> TokenStream,
}

impl Sizes<'_> {
    fn equalities(&self) -> impl Iterator<Item = &EntryCheck> {
        self.program.signature_checks.iter().filter(|check| check.relation == Relation::Equal)
    }

    /// What the type of an argument says of one of its lengths, as an `Option<usize>`.
    fn stated(&self, length: NodeId) -> Option<TokenStream> {
        let graph = &self.program.graph;
        let Source::Length(array, axis) = graph.source(length)? else { return None };
        let Storage::Operand(position) = graph.arrays[array.0].storage else { return None };
        let shape = (self.shape_of)(position);
        Some(quote!(#shape[#axis]))
    }

    /// An `Option<i128>`.
    fn value(&self, size: NodeId) -> TokenStream {
        let (graph, rt) = (&self.program.graph, self.rt);
        match (graph[size].op, graph.source(size), &graph[size].args[..]) {
            (Op::Int(value), ..) => quote!(core::option::Option::Some(#value)),
            (_, Some(Source::Outside(position)), _) => {
                let name = frame::outside_name(position);
                quote!(core::option::Option::Some(#name as i128))
            }
            // Any axis of the same name may be the one whose type states it.
            (_, Some(Source::Length(..)), _) => {
                let namesakes = self
                    .equalities()
                    .filter(|check| check.expected == size)
                    .map(|check| check.found);
                let stated =
                    [size].into_iter().chain(namesakes).filter_map(|length| self.stated(length));
                quote!(#rt::stated::first(&[#(#stated),*]))
            }
            (op @ (Op::Add | Op::Sub | Op::Mul | Op::Div), _, &[a, b]) => {
                let (function, a, b) =
                    (private(&format!("{op:?}").to_lowercase()), self.value(a), self.value(b));
                quote!(#rt::stated::#function(#a, #b))
            }
            _ => quote!(core::option::Option::None),
        }
    }
}
