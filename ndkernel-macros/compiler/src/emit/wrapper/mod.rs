//! The function that users call. It is generic only to turn its arguments into views, so each
//! kernel's checks and loops exist once, whatever the sizes and types of the arrays.

mod passing;
mod signature;

use super::{Coder, entry, explain, frame, portable, stated_sizes, x86};
use crate::check::Interface;
use crate::diagnostics::error;
use crate::ir::*;
use crate::plan::Plan;
use crate::target::{Backend, Target};
use passing::Passing;
use proc_macro2::{TokenStream, TokenTree};
use quote::{format_ident, quote};
use signature::nested;

/// Without a plan, only the signature: callers then show no errors of their own.
pub fn kernel(
    interface: &Interface,
    plan: Option<Plan>,
    root: &TokenTree,
    target: Target,
) -> TokenStream {
    let wrapper = Wrapper { interface, root: quote!(#root), rt: quote!(#root::kernel), target };
    let Interface { name, visibility, attributes, options, .. } = interface;
    let (body, text, errors) = plan
        .map_or_else(|| (quote!(loop {}), String::new(), Vec::new()), |plan| wrapper.body(plan));

    let cfg = attributes.iter().filter(|attribute| attribute.path().is_ident("cfg"));
    let cfg = quote!(#(#cfg)*);
    let explanation = options.explain.then(|| {
        let constant = format_ident!("{}_PLAN", wrapper.name().to_uppercase());
        let doc = format!("How `{name}` was compiled.");
        quote!(#cfg #[doc = #doc] #visibility const #constant: &str = #text;)
    });
    let signature = wrapper.signature();
    // Clippy raises some lints even in a macro's output, which the user cannot change.
    quote! {
        #[allow(clippy::all, clippy::float_cmp)]
        #(#attributes)* #visibility #signature { #body }
        #explanation
        #(#cfg #errors)*
    }
}

struct Wrapper<'a> {
    interface: &'a Interface,
    root: TokenStream,
    rt: TokenStream,
    target: Target,
}

impl Wrapper<'_> {
    /// The generic function's body, the text of `#[explain]`, and the errors of `#[must_vectorize]`.
    fn body(&self, mut plan: Plan) -> (TokenStream, String, Vec<TokenStream>) {
        let (name, options, rt) = (self.name(), self.interface.options, &self.rt);
        let Program { graph, signature_checks, checks, body, results, .. } = &mut plan.program;
        let passing: Vec<_> =
            (0..self.interface.params.len()).map(|at| self.passing(graph, at)).collect();
        let each =
            |part: fn(&Passing) -> &TokenStream| passing.iter().map(part).collect::<Vec<_>>();

        let mut code = Coder::new(graph, self.target, rt.clone());
        let returned = Vec::from_iter(results.iter().map(|result| result.0));
        code.hides_comparisons = self.target.may_have_minnm()
            && portable::may_merge_comparisons(code.graph, body, &returned);
        let checks = entry::checks(
            &mut code,
            &name,
            &Vec::from_iter(signature_checks.iter().chain(&*checks)),
            &self.root,
        );
        let read_by_checks = std::mem::take(&mut code.touched);
        code.notes.wanted = options.explain;
        let loops = code.block(|code| {
            code.statements(body);
            let mut results = results.iter();
            let value = self.interface.result.as_ref().map(|declared| {
                nested(declared, &mut |elem| {
                    results.next().map(|result| code.value(result.0, elem)).unwrap_or_default()
                })
            });
            code.push(value.unwrap_or_default());
        });
        let Coder { notes, touched, .. } = code;
        let [tables, storage] = [&read_by_checks, &touched].map(|used| frame::storage(graph, used));

        let shape_of = |position: usize| {
            let ty = Self::type_parameter(position);
            quote!(#ty::SHAPE)
        };
        let stated_sizes = stated_sizes::check(&plan.program, &name, rt, &shape_of);
        let outside = frame::outside_items(&plan.program);
        let (to_checks, in_checks, unpacked) =
            (each(|p| &p.to_checks), each(|p| &p.in_checks), each(|p| &p.unpacked));
        let (to_loops, in_loops, bases) =
            (each(|p| &p.to_loops), each(|p| &p.in_loops), each(|p| &p.base));
        let after = each(|p| &p.after);
        let (value_type, result_type) = (self.value_type(), self.result_type());
        let inline = if self.target.microcontroller { quote!(always) } else { quote!(never) };
        // The `unsafe` is sound because `check` proved, or the checks have just found, that every
        // index is on its axis, and a view vouches for every element within its shape.
        let loops = quote!(#(#bases)* #storage unsafe { #loops });
        let loops = match self.target.backend {
            Backend::X86 => {
                x86::at_each_level(rt, (&each(|p| &p.passed_on), &in_loops), &value_type, loops)
            }
            _ => quote! {
                #[inline(#inline)]
                unsafe fn __ndkernel_loops(#(#in_loops),*) -> #value_type { #loops }
            },
        };
        let tokens = quote! {
            #outside
            #loops
            #[inline(never)]
            fn __ndkernel_checked(#(#in_checks),*) -> #result_type {
                #(#unpacked)* #tables
                unsafe {
                    #checks
                    ::core::result::Result::Ok(__ndkernel_loops(#(#to_loops),*))
                }
            }
            #stated_sizes
            __ndkernel_checked(#(#to_checks),*).inspect(|_| { #(#after)* })
        };

        let binding = options.must_vectorize && self.target.backend.is_simd();
        let refusals = notes.refusals.iter().filter(|_| binding);
        let fix = "`#[explain]` shows the loops; remove `#[must_vectorize]` to accept scalar code";
        let mut reasons = std::collections::BTreeSet::new();
        let errors = refusals.filter(|refusal| reasons.insert(&refusal.1)).map(|(loc, reason)| {
            error(*loc, &format!("this loop is not vectorised, because {reason}"), fix)
                .into_compile_error()
        });
        let text = if options.explain {
            explain::text(&name, &plan, &notes, &touched, self.target)
        } else {
            String::new()
        };
        (tokens, text, errors.collect())
    }
}
