//! The attributes of a kernel that must also reach the other items that are made for it.

use proc_macro2::TokenStream;
use quote::quote;
use syn::punctuated::Punctuated;
use syn::{Attribute, Meta, Token};

/// Those of `attributes` that have this name, each under the `cfg_attr` conditions that it had.
pub fn named(attributes: &[Attribute], name: &str) -> TokenStream {
    let kept = attributes.iter().filter_map(|attribute| narrowed(&attribute.meta, name));
    quote!(#(#[#kept])*)
}

/// An attribute that does not parse is left out here, since rustc reports it on the kernel.
fn narrowed(meta: &Meta, name: &str) -> Option<TokenStream> {
    if meta.path().is_ident(name) {
        return Some(quote!(#meta));
    }
    let list = meta.require_list().ok()?;
    if list.path.is_ident("unsafe") {
        return list.parse_args::<Meta>().ok()?.path().is_ident(name).then(|| quote!(#meta));
    }
    if !list.path.is_ident("cfg_attr") {
        return None;
    }
    let parts = |input: syn::parse::ParseStream| {
        // A condition may be a bare `true`, which is no `Meta`.
        let mut condition = TokenStream::new();
        while input.parse::<Option<Token![,]>>()?.is_none() {
            condition.extend([input.parse::<proc_macro2::TokenTree>()?]);
        }
        Ok((condition, Punctuated::<Meta, Token![,]>::parse_terminated(input)?))
    };
    let (condition, inner) = list.parse_args_with(parts).ok()?;
    let kept = Vec::from_iter(inner.iter().filter_map(|meta| narrowed(meta, name)));
    (!kept.is_empty()).then(|| quote!(cfg_attr(#condition, #(#kept),*)))
}

#[test]
fn an_attribute_keeps_its_conditions_and_loses_its_neighbours() {
    let item: syn::DeriveInput = syn::parse_quote! {
        #[inline]
        #[link_section = ".old"]
        #[cfg_attr(all(a, b), cold, cfg_attr(true, unsafe(link_section = ".fast"), must_use))]
        #[cfg_attr(c, unsafe(no_mangle))]
        struct Kernel;
    };
    let expected = quote! {
        #[link_section = ".old"]
        #[cfg_attr(all(a, b), cfg_attr(true, unsafe(link_section = ".fast")))]
    };
    assert_eq!(named(&item.attrs, "link_section").to_string(), expected.to_string());
}
