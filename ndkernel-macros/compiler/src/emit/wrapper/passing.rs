//! The way of each argument from the caller to the loops.

use super::Wrapper;
use super::signature::Names;
use crate::check::ParamKind;
use crate::emit::coder::base_of;
use crate::emit::frame;
use crate::ir::*;
use proc_macro2::TokenStream;
use quote::quote;

/// How one parameter gets from the user's call to the loops.
#[derive(Default)]
pub struct Passing {
    /// As the generic function takes it.
    pub in_call: TokenStream,
    /// From there to the one that checks.
    pub to_checks: TokenStream,
    pub in_checks: TokenStream,
    pub unpacked: TokenStream,
    /// From there to the one that loops.
    pub to_loops: TokenStream,
    pub in_loops: TokenStream,
    /// From there to its copy for one level of the machine.
    pub passed_on: TokenStream,
    pub base: TokenStream,
    /// Runs in the generic function once the loops have.
    pub after: TokenStream,
}

impl Wrapper<'_> {
    pub(super) fn passing(&self, graph: &Graph, position: usize) -> Passing {
        let own = frame::argument_name(position);
        let (kind, rt) = (self.interface.params[position].1, &self.rt);
        let (elem, rank, layout, writable) = match kind {
            ParamKind::Array { elem, rank, layout, writable } => (elem, rank, layout, writable),
            ParamKind::Scalar(elem) => {
                let declared = quote!(#own: #elem);
                return Passing {
                    in_call: declared.clone(),
                    to_checks: quote!(#own),
                    in_checks: declared.clone(),
                    to_loops: quote!(#own),
                    in_loops: declared,
                    passed_on: quote!(#own),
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
        let ty = Names::Plain.type_parameter(position);
        let is_output = self.interface.outputs.contains(&position);
        let (to_checks, pointer) = match writable {
            // Sound because `check` found that every element is stored before any is read.
            true if is_output => (
                quote!(unsafe { <#ty as #bound>::as_output(&mut #own) }),
                quote!(#own.as_mut_ptr()),
            ),
            true => (quote!(<#ty as #bound>::as_operand_mut(&mut #own)), quote!(#own.as_mut_ptr())),
            false => (quote!(<#ty as #bound>::as_operand(&#own)), quote!(#own.as_ptr().cast_mut())),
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
                    quote!(&mut [core::mem::MaybeUninit<#elem>]),
                    quote!(#base.as_mut_ptr().cast::<#elem>()),
                ),
            };
        Passing {
            in_call: quote!(mut #own: #ty),
            to_checks,
            in_checks: quote!(mut #own: #view),
            unpacked: quote!(let (#shape, #strides) = (#own.shape(), #own.strides());),
            to_loops: quote!(#first, #shape, #strides),
            in_loops: quote!(#base: #first_type, #shape: [usize; #rank], #strides: [isize; #rank]),
            passed_on: quote!(#base, #shape, #strides),
            base: quote!(let #base = #unwrapped;),
            after: Some(quote!(unsafe { <#ty as #bound>::assume_filled(&mut #own) };))
                .filter(|_| is_output)
                .unwrap_or_default(),
        }
    }
}
