//! The `use` and `mod` items of a macro, which must be known before the others can be parsed.

use super::item::{parse_all, split};
use super::*;
use crate::limits::USES;
use quote::quote;
use syn::parse::Result;
use syn::{Attribute, braced};

#[derive(Default)]
pub struct Outline {
    pub(super) header: Option<TokenStream>,
    /// All but the `use` and `mod` items.
    pub(super) items: Vec<TokenStream>,
    /// A `mod` of the macro's own is among them if its items name it.
    pub uses: Vec<Use>,
    pub modules: Vec<InnerModule>,
    pub(super) errors: Vec<syn::Error>,
}

pub struct Use {
    /// The module's path, with a last `::`.
    pub prefix: TokenStream,
    pub alias: Name,
}

pub struct InnerModule {
    /// Its attributes, visibility and name, as Rust spells them.
    pub head: TokenStream,
    pub inner_attributes: Vec<Attribute>,
    pub name: Name,
    pub source: TokenStream,
}

impl Outline {
    pub fn of(tokens: TokenStream) -> Self {
        let (header, items) = split(tokens);
        let mut outline = Self { header, ..Self::default() };
        for tokens in items {
            let parse: fn(&mut Self, ParseStream) -> Result<()> = match keyword(&tokens).as_deref()
            {
                Some("use") => Self::use_item,
                Some("mod") => Self::module,
                _ => {
                    outline.items.push(tokens);
                    continue;
                }
            };
            let parsed = check_nesting(tokens.clone())
                .and_then(|()| parse_all(tokens, |input| parse(&mut outline, input)));
            outline.errors.extend(parsed.err());
        }
        for InnerModule { name, .. } in &outline.modules {
            if outline.items.iter().any(|item| has_path_from(item, &name.text)) {
                let ident = &name.ident;
                outline.uses.push(Use { prefix: quote!(#ident::), alias: name.clone() });
            }
        }
        if let Some(extra) = outline.uses.get(USES) {
            let cause = format!("a macro uses at most {USES} modules");
            // Without its modules, the rest would only have errors that follow from this one.
            let errors = vec![error(extra.alias.loc, &cause, "split it into several macros")];
            return Self { errors, ..Self::default() };
        }
        outline
    }

    fn use_item(&mut self, input: ParseStream) -> Result<()> {
        if !input.peek(Token![use]) {
            let cause = "a `use` takes no attribute or visibility: it holds only inside this macro";
            return Err(error(Loc::at(input.span()), cause, "remove this"));
        }
        input.parse::<Token![use]>()?;
        let leading = input.parse::<Option<Token![::]>>()?;
        self.use_tree(input, quote!(#leading))?;
        input.parse::<Token![;]>().map(drop)
    }

    /// `a::b`, `a::b as c` or `a::{b, c}`.
    fn use_tree(&mut self, input: ParseStream, mut prefix: TokenStream) -> Result<()> {
        loop {
            if input.peek(syn::token::Brace) {
                let inner;
                braced!(inner in input);
                return commas(&inner, |inner| self.use_tree(inner, prefix.clone())).map(drop);
            }
            if input.peek(Token![*]) {
                let fix =
                    "name the module, as in `use ndkernel::vision;`, and write `vision::erode(..)`";
                return Err(error(Loc::at(input.span()), "a `use` names whole modules", fix));
            }
            let ident = input.call(<Ident as syn::ext::IdentExt>::parse_any)?;
            prefix.extend(quote!(#ident::));
            if !eat::<Token![::]>(input) {
                let alias = if eat::<Token![as]>(input) { name(input)? } else { Name::of(ident) };
                self.uses.push(Use { prefix, alias });
                return Ok(());
            }
        }
    }

    fn module(&mut self, input: ParseStream) -> Result<()> {
        let attributes = input.call(Attribute::parse_outer)?;
        let (visibility, keyword) =
            (input.parse::<syn::Visibility>()?, input.parse::<Token![mod]>()?);
        let name = name(input)?;
        let inner;
        braced!(inner in input);
        let ident = &name.ident;
        self.modules.push(InnerModule {
            head: quote!(#(#attributes)* #visibility #keyword #ident),
            inner_attributes: inner.call(Attribute::parse_inner)?,
            source: inner.parse()?,
            name,
        });
        Ok(())
    }
}

/// The first word of an item after its attributes and its visibility.
fn keyword(item: &TokenStream) -> Option<String> {
    item.clone().into_iter().find_map(|token| match token {
        TokenTree::Ident(word) if word != "pub" => Some(word.to_string()),
        _ => None,
    })
}

/// Whether `module::` stands anywhere in `tokens`.
fn has_path_from(tokens: &TokenStream, module: &str) -> bool {
    let mut pending = vec![tokens.clone()];
    while let Some(level) = pending.pop() {
        let mut follows_name = false;
        for token in level {
            match &token {
                TokenTree::Group(group) => pending.push(group.stream()),
                TokenTree::Punct(mark)
                    if follows_name
                        && mark.as_char() == ':'
                        && mark.spacing() == proc_macro2::Spacing::Joint =>
                {
                    return true;
                }
                _ => {}
            }
            follows_name = matches!(token, TokenTree::Ident(word) if word == module);
        }
    }
    false
}
