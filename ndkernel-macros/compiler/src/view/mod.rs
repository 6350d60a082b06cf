//! `view!`: a chain of NumPy subscripts becomes a list of steps, and a table of result types.

mod outcome;
mod parse;

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::{format_ident, quote};
use syn::spanned::Spanned;

use crate::syntax::fragments;
use outcome::{Layout, Outcome, Refusal};
use parse::{Chain, Integer, Step, Subscript};

pub fn expand(input: TokenStream) -> syn::Result<TokenStream> {
    let mut tokens = input.into_iter();
    let root =
        tokens.next().ok_or_else(|| syn::Error::new(Span::call_site(), "expected a crate"))?;
    let Chain { mutable, array, steps } =
        parse::chain(Vec::from_iter(fragments::opened(tokens.collect())))?;
    let array = fragments::parenthesised(array);
    let emitter = Emitter { root: &root };
    let table = outcome::for_each_rank(&steps).map(|entry| emitter.entry(entry));
    let steps = steps.iter().map(|step| emitter.step(step));
    let (apply, borrow) =
        if mutable { ("apply_mut", "__ndkernel_view_mut") } else { ("apply", "__ndkernel_view") };
    let apply = format_ident!("{apply}");
    let borrow = format_ident!("{borrow}", span = Span::call_site().located_at(array.span()));
    Ok(quote!({
        use #root::chain::Lend as _;
        #root::chain::Chain::<(#(#table),*)>::#apply(&[#(#steps),*], #array.#borrow())
    }))
}

struct Emitter<'a> {
    root: &'a TokenTree,
}

impl Emitter<'_> {
    fn entry(&self, entry: Result<Outcome, Refusal>) -> TokenStream {
        let root = self.root;
        match entry {
            Ok(Outcome { rank, layouts }) => {
                let layouts = layouts.map(|layout| match layout {
                    Layout::RowMajor => quote!(#root::RowMajor),
                    Layout::Pitched => quote!(#root::Pitched),
                    Layout::Strided => quote!(#root::Strided),
                });
                quote!(#root::chain::Gives<#rank, #(#layouts),*>)
            }
            Err(Refusal::TooManyIndices) => quote!(#root::chain::TooManyIndices),
            Err(Refusal::TooManyAxes) => quote!(#root::chain::TooManyAxes),
            Err(Refusal::WrongAxisCount) => quote!(#root::chain::WrongAxisCount),
        }
    }

    fn step(&self, step: &Step) -> TokenStream {
        let root = self.root;
        let list = |integers: &[Integer]| {
            let integers = integers.iter().map(|integer| self.integer(integer));
            quote!(&[#(#integers),*])
        };
        let variant = match step {
            Step::Subscript(items) => {
                let items = items.iter().map(|item| self.subscript(item));
                quote!(Subscript(&[#(#items),*]))
            }
            Step::ReverseAxes => quote!(ReverseAxes),
            Step::Transpose(order) => {
                let order = list(order);
                quote!(Transpose(#order))
            }
            Step::Reshape(lengths) => {
                let lengths = list(lengths);
                quote!(Reshape(#lengths))
            }
        };
        quote!(#root::chain::Step::#variant)
    }

    fn subscript(&self, item: &Subscript) -> TokenStream {
        let root = self.root;
        let variant = match item {
            Subscript::Slice { start, stop, step } => {
                let [start, stop] = [start, stop].map(|bound| match bound {
                    Some(bound) => {
                        let bound = self.integer(bound);
                        quote!(#root::scope::prelude::Some(#bound))
                    }
                    None => quote!(#root::scope::prelude::None),
                });
                let step = step.as_ref().map_or(quote!(1), |step| self.integer(step));
                quote!(Slice(#root::Slice::new(#start, #stop, #step)))
            }
            Subscript::Index(index) => {
                let index = self.integer(index);
                quote!(Index(#index))
            }
            Subscript::NewAxis => quote!(NewAxis),
            Subscript::Ellipsis => quote!(Ellipsis),
        };
        quote!(#root::chain::Subscript::#variant)
    }

    fn integer(&self, integer: &Integer) -> TokenStream {
        let root = self.root;
        let magnitude = fragments::parenthesised(integer.magnitude.clone());
        match integer.literal() {
            // Left to inference, a literal would have to fit `i32`.
            Some(value) => quote!(#root::chain::integer(#value)),
            None if integer.negative => quote!(#root::chain::negated(#magnitude)),
            None => quote!(#root::chain::integer(#magnitude)),
        }
    }
}
