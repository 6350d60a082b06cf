//! Tokens to syntax tree. `syn::Expr` rejects `a[y, x]`, so expressions have their own parser.

mod expr;
pub mod fragments;
mod item;
mod link;
mod names;
mod outline;
mod rebinding;
mod spelling;
mod stmt;
mod tree;
mod unused;

pub use link::{Export, Linked, link};
pub use outline::{InnerModule, Outline};
pub use rebinding::{mentions, rebindings};
pub use tree::*;
pub use unused::warnings;

use crate::diagnostics::{Diagnostics, Loc, error};
use crate::limits::NESTING;
use proc_macro2::{Ident, TokenStream, TokenTree};
use syn::Token;
use syn::parse::ParseStream;

/// The items of a macro that is in no module and uses none.
pub fn parse(tokens: TokenStream, sink: &mut Diagnostics) -> Module {
    link(&Outline::of(tokens), None, &[], sink).module
}

/// Refuses brackets nested deeply enough to exhaust the stack of whatever recurses over them.
fn check_nesting(tokens: TokenStream) -> syn::Result<()> {
    let mut open = vec![tokens.into_iter()];
    while let Some(level) = open.last_mut() {
        match level.next() {
            Some(TokenTree::Group(group)) if open.len() > NESTING => {
                let cause = format!("brackets are nested more than {NESTING} deep here");
                return Err(error(
                    Loc::at(group.span_open()),
                    &cause,
                    "name the inner parts with `let`",
                ));
            }
            Some(TokenTree::Group(group)) => open.push(group.stream().into_iter()),
            Some(_) => {}
            None => drop(open.pop()),
        }
    }
    Ok(())
}

/// The tokens from `start` to the last one parsed.
fn since(start: proc_macro2::Span, input: ParseStream) -> Loc {
    Loc::new(start, input.cursor().prev_span())
}

/// Parses `a, b, c` up to the end of `input`. A last comma is allowed.
fn commas<T>(
    input: ParseStream,
    mut parse: impl FnMut(ParseStream) -> syn::Result<T>,
) -> syn::Result<Vec<T>> {
    let mut items = Vec::new();
    while !input.is_empty() {
        items.push(parse(input)?);
        if !input.is_empty() {
            input.parse::<Token![,]>()?;
        }
    }
    Ok(items)
}

/// Parses a `T` if one is next.
fn eat<T: syn::parse::Parse + syn::token::Token>(input: ParseStream) -> bool {
    matches!(input.parse::<Option<T>>(), Ok(Some(_)))
}

fn name(input: ParseStream) -> syn::Result<Name> {
    let ident: Ident =
        if input.peek(Token![_]) { input.parse::<Token![_]>()?.into() } else { input.parse()? };
    Ok(Name::of(ident))
}
