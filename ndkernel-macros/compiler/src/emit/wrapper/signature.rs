//! The names and types that a caller sees.

use super::Wrapper;
use crate::check::{Declared, ParamKind};
use crate::emit::{frame, private};
use crate::ir::Elem;
use proc_macro2::{Ident, TokenStream};
use quote::quote;

impl Wrapper<'_> {
    pub(super) fn name(&self) -> String {
        syn::ext::IdentExt::unraw(&self.interface.name).to_string()
    }

    pub(super) fn type_parameter(position: usize) -> Ident {
        private(&format!("Array{position}"))
    }

    pub(super) fn array_type(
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

    pub(super) fn bound(&self, position: usize) -> Option<TokenStream> {
        let writable =
            if self.interface.outputs.contains(&position) { "Output" } else { "OperandMut" };
        self.array_type(self.interface.params[position].1, ["Operand", writable], quote!())
    }

    pub(super) fn value_type(&self) -> TokenStream {
        let shaped = |declared| nested(declared, &mut |elem| quote!(#elem));
        self.interface.result.as_ref().map_or(quote!(Output), shaped)
    }

    pub(super) fn result_type(&self) -> TokenStream {
        let (root, value) = (&self.root, self.value_type());
        quote!(::core::result::Result<#value, #root::Error>)
    }

    pub(super) fn parameter_name(&self, position: usize) -> Ident {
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

    pub(super) fn signature(&self) -> TokenStream {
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
}

/// `leaf` of each scalar in `declared`, in tuples as they are there.
pub(super) fn nested(
    declared: &Declared,
    leaf: &mut dyn FnMut(Elem) -> TokenStream,
) -> TokenStream {
    match declared {
        Declared::Scalar(elem) => leaf(*elem),
        Declared::Tuple(parts) => {
            let parts = parts.iter().map(|part| nested(part, leaf));
            quote!((#(#parts,)*))
        }
    }
}
