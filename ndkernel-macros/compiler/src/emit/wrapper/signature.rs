//! The names and types that a caller sees.

use super::Wrapper;
use crate::check::{Declared, ParamKind};
use crate::emit::private;
use crate::ir::Elem;
use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::{format_ident, quote};
use syn::ext::IdentExt;

/// How a function's parameters are named.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Names {
    /// For readers, and where nothing of the user's is in scope.
    Plain,
    /// For the user's scope. No hygiene keeps a constant, a static or a unit struct there from
    /// taking over a parameter of the same name.
    Reserved,
}

impl Names {
    pub(super) fn type_parameter(self, position: usize) -> Ident {
        let prefix = if self == Self::Reserved { "__Ndkernel" } else { "" };
        private(&format!("{prefix}Array{position}"))
    }
}

impl Wrapper<'_> {
    pub(super) fn name(&self) -> String {
        self.interface.name.unraw().to_string()
    }

    /// A path to the type that no alias of the user's can take over.
    pub(super) fn primitive(&self, elem: Elem) -> TokenStream {
        let root = self.root;
        quote!(#root::scope::#elem)
    }

    pub(super) fn array_type(
        &self,
        kind: ParamKind,
        [read, write]: [&str; 2],
        lifetime: TokenStream,
    ) -> Option<TokenStream> {
        let ParamKind::Array { elem, rank, layout, writable } = kind else { return None };
        let (root, layout) = (self.root, private(&format!("{layout:?}")));
        let (name, rank) = (
            private(if writable { write } else { read }),
            proc_macro2::Literal::usize_unsuffixed(rank),
        );
        let elem = self.primitive(elem);
        Some(quote!(#root::#name<#lifetime #elem, #rank, #root::#layout>))
    }

    pub(super) fn bound(&self, position: usize) -> Option<TokenStream> {
        let writable =
            if self.interface.outputs.contains(&position) { "Output" } else { "OperandMut" };
        self.array_type(self.interface.params[position].1, ["Operand", writable], quote!())
    }

    pub(super) fn value_type(&self) -> TokenStream {
        let shaped = |declared| nested(declared, &mut |elem| self.primitive(elem));
        self.interface.result.as_ref().map_or(quote!(Output), shaped)
    }

    pub(super) fn result_type(&self) -> TokenStream {
        let (root, value) = (self.root, self.value_type());
        quote!(#root::scope::Result<#value, #root::Error>)
    }

    pub(super) fn parameter_name(&self, position: usize, names: Names) -> Ident {
        let earlier = &self.interface.params[..position];
        let name = &self.interface.params[position].0;
        let is_usable = name != "_" && earlier.iter().all(|other| other.0 != *name);
        // With the macro's span, so that no lint speaks of it.
        let span = proc_macro2::Span::mixed_site();
        match (is_usable, names) {
            (true, Names::Plain) => {
                let mut name = name.clone();
                name.set_span(span);
                name
            }
            (true, Names::Reserved) => format_ident!("__ndkernel_{}", name.unraw(), span = span),
            (false, Names::Plain) => format_ident!("_{position}", span = span),
            (false, Names::Reserved) => format_ident!("__ndkernel_{position}", span = span),
        }
    }

    /// The type parameter of each argument that is not a scalar, and its declaration.
    pub(super) fn generics(&self, names: Names) -> (Vec<Ident>, Vec<TokenStream>) {
        let params = self.interface.params.iter().enumerate();
        let generic = params.filter(|(_, param)| !matches!(param.1, ParamKind::Scalar(_)));
        let declare = |(position, _)| {
            let (ty, bound) = (names.type_parameter(position), self.bound(position));
            (ty.clone(), quote!(#ty: #bound))
        };
        generic.map(declare).unzip()
    }

    pub(super) fn signature(&self, names: Names, result: &TokenStream) -> TokenStream {
        let params = self.interface.params.iter().enumerate().map(|(position, param)| {
            let (name, ty) = (self.parameter_name(position, names), names.type_parameter(position));
            let ty = match (param.1, self.bound(position)) {
                (ParamKind::Scalar(elem), _) => self.primitive(elem),
                (_, Some(bound)) if names == Names::Plain => quote!(impl #bound),
                _ if names == Names::Plain => quote!(()),
                _ => quote!(#ty),
            };
            quote!(#name: #ty)
        });
        let (_, mut generics) = self.generics(names);
        generics.retain(|_| names == Names::Reserved);
        generics.extend(self.interface.result.is_err().then(|| quote!(Output)));
        let name = &self.interface.name;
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

/// Rust's type for an array of `shape`: `[[u8; 3]; 2]`.
pub(super) fn nested_arrays(root: &TokenTree, elem: Elem, shape: &[usize]) -> TokenStream {
    shape.iter().rev().fold(quote!(#root::scope::#elem), |inner, length| quote!([#inner; #length]))
}
