//! The function that users call. It is generic only to turn its arguments into views, so each
//! kernel's checks and loops exist once, whatever the sizes and types of the arrays.

use super::coder::base_of;
use super::{Coder, entry, explain, frame, private, stated_sizes, x86};
use crate::check::{Declared, Interface, ParamKind};
use crate::diagnostics::error;
use crate::ir::*;
use crate::plan::Plan;
use crate::target::{Backend, Target};
use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::{format_ident, quote};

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

/// How one parameter gets from the user's call to the loops.
#[derive(Default)]
struct Passing {
    /// From the generic function to the one that checks.
    to_checks: TokenStream,
    in_checks: TokenStream,
    unpacked: TokenStream,
    /// From there to the one that loops.
    to_loops: TokenStream,
    in_loops: TokenStream,
    /// From there to its copy for one level of the machine.
    passed_on: TokenStream,
    base: TokenStream,
    /// Runs in the generic function once the loops have.
    after: TokenStream,
}

impl Wrapper<'_> {
    fn name(&self) -> String {
        syn::ext::IdentExt::unraw(&self.interface.name).to_string()
    }

    fn type_parameter(position: usize) -> Ident {
        private(&format!("Array{position}"))
    }

    fn array_type(
        &self,
        kind: ParamKind,
        [read, write]: [&str; 2],
        lifetime: TokenStream,
    ) -> Option<TokenStream> {
        let ParamKind::Array { elem, rank, layout, writable } = kind else { return None };
        let (root, layout) = (&self.root, private(&format!("{layout:?}")));
        let (name, rank) = (
            private(if writable { write } else { read }),
            proc_macro2::Literal::usize_unsuffixed(rank),
        );
        Some(quote!(#root::#name<#lifetime #elem, #rank, #root::#layout>))
    }

    fn bound(&self, position: usize) -> Option<TokenStream> {
        let writable =
            if self.interface.outputs.contains(&position) { "Output" } else { "OperandMut" };
        self.array_type(self.interface.params[position].1, ["Operand", writable], quote!())
    }

    fn value_type(&self) -> TokenStream {
        let shaped = |declared| nested(declared, &mut |elem| quote!(#elem));
        self.interface.result.as_ref().map_or(quote!(Output), shaped)
    }

    fn result_type(&self) -> TokenStream {
        let (root, value) = (&self.root, self.value_type());
        quote!(::core::result::Result<#value, #root::Error>)
    }

    fn parameter_name(&self, position: usize) -> Ident {
        let earlier = &self.interface.params[..position];
        let name = &self.interface.params[position].0;
        // With the macro's span, so that no lint speaks of it and no constant can be meant by it.
        match name == "_" || earlier.iter().any(|other| other.0 == *name) {
            true => frame::argument_name(position),
            false => {
                let mut name = name.clone();
                name.set_span(proc_macro2::Span::call_site());
                name
            }
        }
    }

    fn signature(&self) -> TokenStream {
        let (mut generics, mut params) = (Vec::new(), Vec::new());
        for (position, &(_, kind)) in self.interface.params.iter().enumerate() {
            let (name, ty) = (self.parameter_name(position), Self::type_parameter(position));
            params.push(match kind {
                ParamKind::Scalar(elem) => quote!(#name: #elem),
                ParamKind::Array { writable: true, .. } => quote!(mut #name: #ty),
                _ => quote!(#name: #ty),
            });
            let bound = self.bound(position);
            generics.extend((!matches!(kind, ParamKind::Scalar(_))).then(|| quote!(#ty: #bound)));
        }
        generics.extend(self.interface.result.is_err().then(|| quote!(Output)));
        let (name, result) = (&self.interface.name, self.result_type());
        quote!(fn #name<#(#generics),*>(#(#params),*) -> #result)
    }

    fn passing(&self, graph: &Graph, position: usize) -> Passing {
        let (given, own) = (self.parameter_name(position), frame::argument_name(position));
        let (kind, rt) = (self.interface.params[position].1, &self.rt);
        let (elem, rank, layout, writable) = match kind {
            ParamKind::Array { elem, rank, layout, writable } => (elem, rank, layout, writable),
            ParamKind::Scalar(elem) => {
                let (to_checks, to_loops, declared) =
                    (quote!(#given), quote!(#own), quote!(#own: #elem));
                return Passing {
                    to_checks,
                    in_checks: declared.clone(),
                    passed_on: to_loops.clone(),
                    to_loops,
                    in_loops: declared,
                    ..Passing::default()
                };
            }
            ParamKind::Unknown => unreachable!("a kernel with errors has no plan"),
        };
        let array =
            graph.arrays.iter().position(|array| array.storage == Storage::Operand(position));
        let base = base_of(ArrayId(array.expect("each operand has an array")));
        let (shape, strides) = (frame::shape_name(position), frame::strides_name(position));
        let (bound, view) =
            (self.bound(position), self.array_type(kind, ["View", "ViewMut"], quote!('_,)));
        let ty = Self::type_parameter(position);
        let is_output = self.interface.outputs.contains(&position);
        let (to_checks, pointer) = match writable {
            // Sound because `check` found that every element is stored before any is read.
            true if is_output => (
                quote!(unsafe { <#ty as #bound>::as_output(&mut #given) }),
                quote!(#own.as_mut_ptr()),
            ),
            true => {
                (quote!(<#ty as #bound>::as_operand_mut(&mut #given)), quote!(#own.as_mut_ptr()))
            }
            false => {
                (quote!(<#ty as #bound>::as_operand(&#given)), quote!(#own.as_ptr().cast_mut()))
            }
        };
        // A slice tells LLVM that nothing else reaches those bytes, which it needs to vectorise.
        let packed = layout == Layout::RowMajor || layout == Layout::Pitched && rank == 1;
        let (first, first_type, unwrapped) =
            match (packed && !self.target.microcontroller, writable) {
                (false, _) => (pointer, quote!(*mut #elem), quote!(#base)),
                (true, false) => (
                    quote!(#rt::packed(#pointer, #shape)),
                    quote!(&[#elem]),
                    quote!(#base.as_ptr().cast_mut()),
                ),
                (true, true) => (
                    quote!(#rt::packed_mut(#pointer, #shape)),
                    quote!(&mut [::core::mem::MaybeUninit<#elem>]),
                    quote!(#base.as_mut_ptr().cast::<#elem>()),
                ),
            };
        Passing {
            to_checks,
            in_checks: quote!(mut #own: #view),
            unpacked: quote!(let (#shape, #strides) = (#own.shape(), #own.strides());),
            to_loops: quote!(#first, #shape, #strides),
            in_loops: quote!(#base: #first_type, #shape: [usize; #rank], #strides: [isize; #rank]),
            passed_on: quote!(#base, #shape, #strides),
            base: quote!(let #base = #unwrapped;),
            after: Some(quote!(unsafe { <#ty as #bound>::assume_filled(&mut #given) };))
                .filter(|_| is_output)
                .unwrap_or_default(),
        }
    }

    /// The generic function's body, the text of `#[explain]`, and the errors of `#[must_vectorize]`.
    fn body(&self, mut plan: Plan) -> (TokenStream, String, Vec<TokenStream>) {
        let (name, options, rt) = (self.name(), self.interface.options, &self.rt);
        let Program { graph, signature_checks, checks, body, results, .. } = &mut plan.program;
        let passing: Vec<_> =
            (0..self.interface.params.len()).map(|at| self.passing(graph, at)).collect();
        let each =
            |part: fn(&Passing) -> &TokenStream| passing.iter().map(part).collect::<Vec<_>>();

        let mut code = Coder::new(graph, self.target, rt.clone());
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

/// `leaf` of each scalar in `declared`, in tuples as they are there.
fn nested(declared: &Declared, leaf: &mut dyn FnMut(Elem) -> TokenStream) -> TokenStream {
    match declared {
        Declared::Scalar(elem) => leaf(*elem),
        Declared::Tuple(parts) => {
            let parts = parts.iter().map(|part| nested(part, leaf));
            quote!((#(#parts,)*))
        }
    }
}
