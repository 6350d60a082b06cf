//! The function that users call. It is generic only to turn its arguments into views, so each
//! kernel's checks and loops exist once, whatever the sizes and types of the arrays.
//!
//! Rust's hygiene does not cover items, traits or types. So all the work is in a module that imports
//! nothing of the user's, and what stands in the user's scope has only paths from `$crate`,
//! reserved names and no method call:
//!
//! ```text
//! fn total<..>(__ndkernel_a: ..) -> $crate::scope::Result<..> {
//!     mod __ndkernel { pub struct Kernel; impl Kernel { call, checked, loops } }
//!     impl __ndkernel::Kernel { the user's constants and `extern fn`s }
//!     __ndkernel::Kernel::call(__ndkernel_a)
//! }
//! ```
//!
//! A module cannot name the items of a block round it, but it does see that second `impl`. The work
//! is in an `impl` too, because within a method of `impl Trait for ..` the trait stays in scope,
//! in nested modules as well, until another `impl` begins.

mod attributes;
pub mod exports;
mod outside;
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
use signature::{Names, nested};

/// Without a plan, only the signature: callers then show no errors of their own.
pub fn kernel(
    interface: &Interface,
    plan: Option<Plan>,
    root: &TokenTree,
    target: Target,
) -> TokenStream {
    let wrapper = Wrapper { interface, root, rt: quote!(#root::kernel), target };
    let Interface { name, visibility, attributes, options, .. } = interface;
    let (body, text, errors) = plan
        .map_or_else(|| (quote!(loop {}), String::new(), Vec::new()), |plan| wrapper.body(plan));

    let cfg = attributes::named(attributes, "cfg");
    let explanation = options.explain.then(|| {
        let constant = format_ident!("{}_PLAN", wrapper.name().to_uppercase());
        let doc = format!("How `{name}` was compiled.");
        quote!(#cfg #[doc = #doc] #visibility const #constant: &'static #root::scope::str = #text;)
    });
    let [compiled, documented] =
        [Names::Reserved, Names::Plain].map(|it| wrapper.signature(it, &wrapper.result_type()));
    // Clippy raises some lints even in a macro's output, which the user cannot change.
    quote! {
        #[cfg(doc)] #(#attributes)* #visibility #documented { loop {} }
        #[cfg(not(doc))] #[allow(clippy::all, clippy::float_cmp)]
        #(#attributes)* #visibility #compiled { #body }
        #explanation
        #(#cfg #errors)*
    }
}

struct Wrapper<'a> {
    interface: &'a Interface,
    root: &'a TokenTree,
    rt: TokenStream,
    target: Target,
}

impl Wrapper<'_> {
    /// The generic function's body, the text of `#[explain]`, and the errors of `#[must_vectorize]`.
    fn body(&self, mut plan: Plan) -> (TokenStream, String, Vec<TokenStream>) {
        let (name, options, root, rt) = (self.name(), self.interface.options, self.root, &self.rt);
        let Program { graph, signature_checks, checks, walks, body, results, .. } =
            &mut plan.program;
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
            walks,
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

        let (stated_sizes, sizes_agree) = self.stated_sizes(&plan.program);
        let rebindings = super::rebindings::check(&plan.program.rebindings, rt);
        let outside = self.outside_items(&plan.program);
        let (to_checks, in_checks, unpacked) =
            (each(|p| &p.to_checks), each(|p| &p.in_checks), each(|p| &p.unpacked));
        let (to_loops, in_loops, bases) =
            (each(|p| &p.to_loops), each(|p| &p.in_loops), each(|p| &p.base));
        let (in_call, after) = (each(|p| &p.in_call), each(|p| &p.after));
        let given = (0..passing.len()).map(|at| self.parameter_name(at, Names::Reserved));
        let (_, generics) = self.generics(Names::Plain);
        let placement = attributes::named(&self.interface.attributes, "link_section");
        let (value_type, result_type) = (self.value_type(), self.result_type());
        // The `unsafe` is sound because `check` proved, or the checks have just found, that every
        // index is on its axis, and a view vouches for every element within its shape.
        let loops = quote!(#(#bases)* #storage unsafe { #loops });
        let signature = quote!(unsafe fn loops(#(#in_loops),*) -> #value_type);
        let loops = match self.target.backend {
            Backend::X86 => {
                let parameters = (&each(|p| &p.passed_on)[..], &in_loops[..]);
                x86::at_each_level(rt, parameters, &value_type, &placement, loops)
            }
            _ if self.target.microcontroller => quote!(#[inline(always)] #signature { #loops }),
            _ => quote!(#[inline(never)] #placement #signature { #loops }),
        };
        let tokens = quote! {
            #[no_implicit_prelude]
            mod __ndkernel {
                use #root::scope::prelude::*;
                pub struct Kernel;
                impl Kernel {
                    #[inline(always)]
                    pub fn call<#(#generics),*>(#(#in_call),*) -> #result_type {
                        let result = Self::checked(#(#to_checks),*);
                        if let Ok(_) = result { #(#after)* }
                        result
                    }
                    #[inline(never)] #placement
                    fn checked(#(#in_checks),*) -> #result_type {
                        #(#unpacked)* #tables
                        unsafe {
                            #checks
                            Ok(Self::loops(#(#to_loops),*))
                        }
                    }
                    #loops
                }
                #stated_sizes
                #rebindings
            }
            impl __ndkernel::Kernel { #outside }
            #sizes_agree
            __ndkernel::Kernel::call(#(#given),*)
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

    /// The check of the sizes that the arguments' types state, and the statement that runs it. That
    /// stands in the function that users call, so that rustc blames their call.
    fn stated_sizes(&self, program: &Program) -> (TokenStream, TokenStream) {
        let shape_of = |position: usize| {
            let ty = Names::Plain.type_parameter(position);
            quote!(#ty::SHAPE)
        };
        let check = stated_sizes::check(program, &self.name(), &self.rt, &shape_of);
        if check.is_empty() {
            return Default::default();
        }
        let ((types, generics), (given, _)) =
            (self.generics(Names::Plain), self.generics(Names::Reserved));
        let definition = quote! {
            pub struct Sizes<#(#types),*>(#(#types),*);
            impl<#(#generics),*> Sizes<#(#types),*> { pub const AGREE: () = { #check }; }
        };
        (definition, quote!(let () = __ndkernel::Sizes::<#(#given),*>::AGREE;))
    }
}
