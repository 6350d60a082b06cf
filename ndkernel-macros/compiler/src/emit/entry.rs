//! The checks that run before a kernel's first write.

use super::{Coder, frame, private};
use crate::ir::*;

use proc_macro2::TokenStream;
use quote::quote;

/// Code that returns the error if a check fails. All share one exit, which keeps them small.
pub fn checks(
    code: &mut Coder,
    kernel: &str,
    checks: &[&EntryCheck],
    root: &TokenStream,
) -> TokenStream {
    let shown = checks.iter().flat_map(|check| [check.found, check.expected]);
    let range = shown.map(|node| code.graph[node].range).fold(IntTy::I32.range(), Range::union);
    let (wide, rt) = (Elem::Int(IntTy::holding(range)), code.rt.clone());
    let (refusal, label) =
        (private("refusal"), syn::Lifetime::new("'checks", proc_macro2::Span::mixed_site()));
    let describe = |operand: Option<&str>,
                    axis: Option<usize>,
                    subject: &str,
                    relation: Relation,
                    reason: &str| {
        let (operand, axis, relation) = (
            optional(operand),
            optional(axis.map(proc_macro2::Literal::usize_unsuffixed)),
            private(&format!("{relation:?}")),
        );
        quote!(&#rt::entry::Check {
            kernel: #kernel, operand: #operand, axis: #axis, subject: #subject,
            relation: #rt::entry::Relation::#relation, reason: #reason,
        })
    };

    let operands = code.graph.arrays.iter().filter_map(|array| {
        let Storage::Operand(position) = array.storage else { return None };
        let reason = "an empty axis counts as 1";
        let check =
            describe(Some(&array.name), None, "the number of elements", Relation::AtMost, reason);
        let shape = frame::shape_name(position);
        Some((quote!(#rt::entry::is_short(&#shape)), quote!((&{ #shape }, #check))))
    });
    let (short, operands): (Vec<_>, Vec<_>) = operands.unzip();
    let operands = quote!(if !(#(#short)&*) { #rt::entry::count_elements(&[#(#operands),*])?; });
    let tests = code.block(|code| {
        for check in checks {
            let EntryCheck { operand, axis, subject, relation, reason, .. } = check;
            let description = describe(operand.as_deref(), *axis, subject, *relation, reason);
            let fails = failure(code.graph, check);
            let fails = code.value(fails, Elem::Bool);
            let refuse = code.block(|code| {
                let [expected, found] = [check.expected, check.found].map(|node| code.value(node, wide));
                code.push(quote!(break #label ::core::option::Option::Some((#description, #expected, #found));));
            });
            code.push(quote!(if #fails { #refuse }));
        }
    });
    let refuse = (!checks.is_empty()).then(|| {
        quote! {
            let #refusal = #label: { #tests ::core::option::Option::None };
            if let ::core::option::Option::Some(#refusal) = #refusal {
                let #refusal = #root::EntryError::new(#refusal.0, #refusal.1 as i128, #refusal.2 as i128);
                return ::core::result::Result::Err(#root::Error::Entry(#refusal));
            }
        }
    });
    quote!(#operands #refuse)
}

fn failure(graph: &mut Graph, check: &EntryCheck) -> NodeId {
    let wrong = match check.relation {
        Relation::Equal => {
            graph.binary(Op::Compare(Comparison::NotEqual), check.found, check.expected)
        }
        Relation::AtLeast => graph.less(check.found, check.expected),
        Relation::AtMost => graph.less(check.expected, check.found),
    };
    let below = graph.int(-1);
    let runs: Vec<_> = check.guards.iter().map(|&guard| graph.less(below, guard)).collect();
    graph.all([wrong].into_iter().chain(runs))
}

fn optional(value: Option<impl quote::ToTokens>) -> TokenStream {
    value.map_or(
        quote!(::core::option::Option::None),
        |value| quote!(::core::option::Option::Some(#value)),
    )
}
