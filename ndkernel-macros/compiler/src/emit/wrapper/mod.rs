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
pub mod tooling;

use super::estimate::Paces;
use super::{Coder, breakpoints, entry, explain, frame, portable, stated_sizes, x86};
use crate::check::{Interface, Written};
use crate::diagnostics::{Loc, counted, error};
use crate::ir::*;
use crate::plan::Plan;
use crate::target::{Backend, Target};
use passing::Passing;
use proc_macro2::{TokenStream, TokenTree};
use quote::{format_ident, quote};
use signature::{Names, nested};

/// What was learnt while a kernel was emitted.
#[derive(Default)]
pub struct Report {
    /// The text of `#[explain]`, if that was asked for.
    pub explanation: String,
    /// The errors of `#[must_vectorize]`.
    pub refusals: Vec<syn::Error>,
    pub scratch_bytes: i128,
    pub paces: Paces,
}

/// Without a plan, only the signature: callers then show no errors of their own. `tooling` is an
/// item for the function's body.
pub fn kernel(
    (interface, written): (&Interface, &Written),
    plan: Option<&mut Plan>,
    tooling: TokenStream,
    root: &TokenTree,
    target: Target,
) -> (TokenStream, Report) {
    let wrapper = Wrapper { interface, root, rt: quote!(#root::kernel), target };
    let Interface { name, visibility, attributes, options, .. } = interface;
    let (body, report) = match plan {
        Some(plan) => wrapper.body(plan, written.loc),
        None => (quote!(loop {}), Report::default()),
    };
    let (text, errors) =
        (&report.explanation, report.refusals.iter().map(syn::Error::to_compile_error));

    let cfg = attributes::named(attributes, "cfg");
    let explanation = options.explain.then(|| {
        let constant = format_ident!("{}_PLAN", wrapper.name().to_uppercase());
        let doc = format!("How `{name}` was compiled.");
        quote!(#cfg #[doc = #doc] #visibility const #constant: &'static #root::scope::str = #text;)
    });
    let [compiled, documented] =
        [Names::Reserved, Names::Plain].map(|it| wrapper.signature(it, &wrapper.result_type()));
    let as_written = documentation(written, &report);
    // Editors show the compiled one's, which must not satisfy `missing_docs` by itself.
    let has_docs = attributes.iter().any(|attribute| attribute.path().is_ident("doc"));
    let on_hover = has_docs.then_some(&as_written);
    // Clippy raises some lints even in a macro's output, which the user cannot change.
    let code = quote! {
        #[cfg(doc)] #(#attributes)* #as_written #visibility #documented { loop {} }
        #[cfg(not(doc))] #[allow(clippy::all, clippy::float_cmp)]
        #(#attributes)* #on_hover #visibility #compiled { #tooling #body }
        #explanation
        #(#cfg #errors)*
    };
    (code, report)
}

/// Rust's signature has no room for shapes and `where` bounds, so the docs end with the kernel's own.
fn documentation(written: &Written, report: &Report) -> TokenStream {
    let mut text = format!("\n\n```text\n{}\n```", written.signature);
    if report.scratch_bytes > 0 {
        let bytes = counted(report.scratch_bytes as usize, "byte", "bytes");
        text += &format!("\n\nIts scratch takes {bytes} of stack on this target.");
    }
    quote!(#[doc = #text])
}

struct Wrapper<'a> {
    interface: &'a Interface,
    root: &'a TokenTree,
    rt: TokenStream,
    target: Target,
}

impl Wrapper<'_> {
    /// The generic function's body. `loc` is all of the kernel's text.
    fn body(&self, plan: &mut Plan, loc: Loc) -> (TokenStream, Report) {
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
            code.push(breakpoints::at_starts([loc.start]));
            code.statements(body);
            // A breakpoint on a line with no code moves down, and must not leave the kernel.
            code.push(breakpoints::at_end(loc.end));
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

        let scratch_bytes = graph.scratch_bytes();

        let (stated_sizes, sizes_agree) = self.stated_sizes(&plan.program);
        let rebindings = super::rebindings::check(&plan.program.rebindings, rt);
        let outside = self.outside_items(&plan.program);
        let prints = plan.program.graph.externs.iter().any(|function| function.shows.is_some());
        let debug = prints.then(|| quote!(pub use #rt::debug;));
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
                #debug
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
        let refusals = notes.refusals.iter().chain(&plan.scalar_endings).filter(|_| binding);
        let fix = "`#[explain]` shows the loops; remove `#[must_vectorize]` to accept scalar code";
        let mut reasons = std::collections::BTreeSet::new();
        let errors = refusals.filter(|refusal| reasons.insert(&refusal.1)).map(|(loc, reason)| {
            error(*loc, &format!("this loop is not vectorised, because {reason}"), fix)
        });
        let explanation = if options.explain {
            explain::text(&name, plan, &notes, self.target)
        } else {
            String::new()
        };
        (
            tokens,
            Report { explanation, refusals: errors.collect(), scratch_bytes, paces: notes.paces },
        )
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
