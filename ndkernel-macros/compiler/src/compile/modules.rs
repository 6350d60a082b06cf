//! The steps by which a macro gets the source of the modules that it uses.
//!
//! ```text
//! ndkernel! { use a::m; .. }
//!     a::m::__ndkernel_source! { $crate [{ build }] use a::m; .. }
//!     $crate::__kernels! { $crate [{ build } { bundle }] use a::m; .. }
//! ```
//!
//! A `mod` becomes a Rust module with a macro call inside it, so Rust resolves its paths from there.

use crate::syntax::{Export, Outline};
use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream, TokenTree};
use quote::{format_ident, quote, quote_spanned};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::atomic::{AtomicU64, Ordering};

/// What one step hands to the next.
pub struct Progress {
    pub build: Group,
    /// The id of the `mod` whose items are being compiled.
    pub module: Option<Ident>,
    /// One for each use so far.
    pub bundles: Vec<TokenStream>,
}

impl Progress {
    /// `{ build }`, or `[{ build } id { bundle } { bundle }]`.
    pub fn parse(token: TokenTree) -> Option<Self> {
        let TokenTree::Group(group) = token else { return None };
        if group.delimiter() == Delimiter::Brace {
            return Some(Self { build: group, module: None, bundles: Vec::new() });
        }
        let mut parts = group.stream().into_iter();
        let mut progress = Self::parse(parts.next()?)?;
        for part in parts {
            match part {
                TokenTree::Ident(id) => progress.module = Some(id),
                TokenTree::Group(bundle) => progress.bundles.push(bundle.stream()),
                _ => return None,
            }
        }
        Some(progress)
    }

    /// The Rust module for each `mod` of `outline`, at the first step only.
    pub fn inner_modules(&self, outline: &Outline, root: &TokenTree) -> TokenStream {
        let modules = outline.modules.iter().filter(|_| self.bundles.is_empty()).map(|module| {
            let (head, attributes, source) =
                (&module.head, &module.inner_attributes, &module.source);
            let (build, id) = (&self.build, new_id());
            quote!(#head { #(#attributes)* #root::__kernels! { #root [#build #id] #source } })
        });
        modules.collect()
    }

    /// The call that fetches the next module, if one is still missing.
    pub fn next_request(
        &self,
        outline: &Outline,
        root: &TokenTree,
        source: &TokenStream,
    ) -> Option<TokenStream> {
        let (Self { build, module, bundles }, used) = (self, outline.uses.get(self.bundles.len())?);
        let (prefix, span) = (&used.prefix, Span::call_site().located_at(used.alias.loc.start));
        let fetch = quote_spanned!(span=> #prefix __ndkernel_source!);
        Some(quote!(#fetch { #root [#build #module #({ #bundles })*] #source }))
    }
}

/// An exported macro lies at the root of its crate, so each needs a name of its own. The name also
/// tells apart the modules of different crates.
fn new_id() -> Ident {
    static COUNT: AtomicU64 = AtomicU64::new(0);
    let mut hasher = DefaultHasher::new();
    let package = ["CARGO_PKG_NAME", "CARGO_PKG_VERSION", "CARGO_CRATE_NAME", "CARGO_BIN_NAME"];
    package.map(std::env::var_os).hash(&mut hasher);
    format_ident!("__ndkernel_{:x}_{}", hasher.finish(), COUNT.fetch_add(1, Ordering::Relaxed))
}

/// The macro through which a module hands over its bundle, and its paths to the modules beneath it.
pub fn source_macro(Export { id, bundle, hidden }: &Export) -> TokenStream {
    quote! {
        #[doc(hidden)] #[macro_export] #[allow(non_local_definitions)]
        macro_rules! #id {
            ($root:tt [$($progress:tt)*] $($source:tt)*) => {
                $root::__kernels! { $root [$($progress)* { #bundle }] $($source)* }
            };
        }
        #[doc(hidden)] #[allow(unused_imports, unreachable_pub)]
        pub use #id as __ndkernel_source;
        #(#[doc(hidden)] #[allow(unused_imports, unreachable_pub)] pub use #hidden;)*
    }
}
