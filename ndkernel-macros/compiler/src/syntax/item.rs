//! The header and the items. Parsing goes on after a mistake, so that each signature survives.

use super::expr::{MODULES, expr, operator, skip};
use super::stmt::block;
use super::*;
use crate::diagnostics::grouped;
use crate::diagnostics::{Diagnostics, Reported};
use crate::limits::{PARAMETERS, TOKENS};
use proc_macro2::Delimiter;
use syn::parse::{Parser, Result};
use syn::{bracketed, parenthesized, token};

/// The header, and each item.
pub(super) fn split(tokens: TokenStream) -> (Option<TokenStream>, Vec<TokenStream>) {
    let mut tokens = fragments::opened(tokens).into_iter().peekable();
    let has_header = tokens.peek().is_some_and(|token| is_punct(token, '<'));
    let header = has_header.then(|| take_through(&mut tokens, '>'));
    let items = std::iter::from_fn(|| tokens.peek().is_some().then(|| take_item(&mut tokens)));
    (header, items.collect())
}

/// `module`, which has its imports already, with the header and the items of `outline`.
pub(super) fn parse_items(outline: &Outline, mut module: Module, sink: &mut Diagnostics) -> Module {
    MODULES.set(module.imports.iter().map(|import| import.0.text.clone()).collect());
    if let Some(tokens) = outline.header.clone() {
        let parser = |input: ParseStream| header(input, &mut module);
        let header = check_nesting(tokens.clone()).and_then(|()| parse_all(tokens, parser));
        header.unwrap_or_else(|error| sink.push(error));
    }
    for mut tokens in outline.items.iter().cloned() {
        if let Err(error) = check_nesting(tokens.clone()) {
            sink.push(error);
            // Without its body a function has no further error to report, but it has a signature.
            let mut head = Vec::from_iter(tokens);
            head.pop();
            tokens = head.into_iter().collect();
            let parser = |input: ParseStream| item(input, &mut module, &mut Diagnostics::default());
            if check_nesting(tokens.clone()).and_then(|()| parser.parse2(tokens.clone())).is_err() {
                module.broken.extend(item_name(tokens));
            }
            continue;
        }
        if let Err(error) = parse_all(tokens.clone(), |input| item(input, &mut module, sink)) {
            sink.push(error);
            module.broken.extend(item_name(tokens));
        }
    }
    module
}

/// syn reports an early end at the closing bracket, or else at the whole macro call. Brackets with
/// the last token's span make it point there.
pub(super) fn parse_all<T>(
    tokens: TokenStream,
    parse: impl FnOnce(ParseStream) -> Result<T>,
) -> Result<T> {
    let mut group = proc_macro2::Group::new(Delimiter::Parenthesis, tokens.clone());
    tokens.into_iter().last().inspect(|last| group.set_span(last.span()));
    let bracketed = |input: ParseStream| {
        let inner;
        parenthesized!(inner in input);
        parse(&inner)
    };
    bracketed.parse2(TokenTree::Group(group).into())
}

fn count(tokens: TokenStream) -> usize {
    let with_contents = |token| match token {
        TokenTree::Group(group) => 1 + count(group.stream()),
        _ => 1,
    };
    tokens.into_iter().map(with_contents).sum()
}

type Tokens = std::iter::Peekable<proc_macro2::token_stream::IntoIter>;

fn is_punct(token: &TokenTree, mark: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == mark)
}

fn is_braces(token: &TokenTree) -> bool {
    matches!(token, TokenTree::Group(group) if group.delimiter() == Delimiter::Brace)
}

/// The tokens up to and including `mark`.
fn take_through(tokens: &mut Tokens, mark: char) -> TokenStream {
    let mut taken = TokenStream::new();
    for token in tokens {
        let last = is_punct(&token, mark);
        taken.extend([token]);
        if last {
            break;
        }
    }
    taken
}

/// An item ends at a `;`, or at braces after which no operator follows, as one does `{WIDTH}`.
fn take_item(tokens: &mut Tokens) -> TokenStream {
    let mut taken = TokenStream::new();
    while let Some(token) = tokens.next() {
        let braces = is_braces(&token);
        let goes_on = tokens.peek().is_some_and(|next| match next {
            TokenTree::Punct(punct) => punct.as_char() != '#',
            other => is_braces(other),
        });
        let last = is_punct(&token, ';') || braces && !goes_on;
        taken.extend([token]);
        if last {
            break;
        }
    }
    taken
}

fn item_name(tokens: TokenStream) -> Option<Name> {
    let is_keyword = |token: &TokenTree| matches!(token, TokenTree::Ident(word) if word == "fn" || word == "const" || word == "static");
    let found = tokens
        .into_iter()
        .skip_while(|token| !is_keyword(token))
        .find(|token| !is_keyword(token))?;
    matches!(found, TokenTree::Ident(_)).then(|| name.parse2(found.into()).ok())?
}

/// `<2, RowMajor>`, or either alone.
fn header(input: ParseStream, module: &mut Module) -> Result<()> {
    skip(input, 1)?;
    if input.peek(syn::LitInt) {
        let ndim: syn::LitInt = input.parse()?;
        module.ndim = Some((ndim.base10_parse()?, Loc::at(ndim.span())));
        eat::<Token![,]>(input);
    }
    module.layout = input.peek(syn::Ident).then(|| name(input)).transpose()?;
    if !eat::<Token![>]>(input) {
        return Err(error(
            Loc::at(input.span()),
            "expected `<ndim, layout>`",
            "for example `<2, RowMajor>`",
        ));
    }
    Ok(())
}

fn item(input: ParseStream, module: &mut Module, sink: &mut Diagnostics) -> Result<()> {
    let attributes = input.call(syn::Attribute::parse_outer)?;
    let visibility = input.parse()?;
    if eat::<Token![const]>(input) {
        let name = name(input)?;
        input.parse::<Token![:]>()?;
        let ty = parse_type(input)?;
        input.parse::<Token![=]>()?;
        let value = expr(input)?;
        input.parse::<Token![;]>()?;
        module.constants.push(Constant { attributes, visibility, name, ty, value });
        return Ok(());
    }
    let is_extern = eat::<Token![extern]>(input);
    if is_extern && (input.peek(Token![const]) || input.peek(Token![static])) {
        let is_static = input.peek(Token![static]);
        skip(input, 1)?;
        if input.peek(Token![mut]) {
            let fix = "pass it to the kernel as an argument";
            return Err(error(Loc::at(input.span()), "a kernel cannot name a `static mut`", fix));
        }
        let name = name(input)?;
        input.parse::<Token![:]>()?;
        let ty = parse_type(input)?;
        input.parse::<Token![;]>()?;
        module.outside.push(Outside { attributes, visibility, name, ty, is_static });
        return Ok(());
    }
    if !eat::<Token![fn]>(input) {
        let cause = "expected `fn`, `const`, `extern`, `mod` or `use`";
        return Err(error(Loc::at(input.span()), cause, ""));
    }
    let name = name(input)?;
    if name.text == "_" {
        return Err(error(name.loc, "a function cannot be called `_`", "give it a name"));
    }
    if input.peek(Token![<]) {
        let fix = "sizes need no declaration: write `src: &[u8; H, W]`";
        return Err(error(Loc::at(input.span()), "a kernel takes no generic parameters", fix));
    }
    let params = parameters(input, sink)?;
    let result = eat::<Token![->]>(input).then(|| parse_type(input)).transpose()?;
    let (bounds, is_in_module) = (Vec::new(), module.route.is_some());
    let mut function =
        Function { attributes, visibility, name, params, result, bounds, body: None, is_in_module };
    if is_extern {
        input.parse::<Token![;]>()?;
    } else {
        let rest = |input: ParseStream| Ok((where_clause(input)?, block(input)?));
        let tokens: TokenStream = input.parse()?;
        let refusal = |cause: &str, fix| Err(error(function.name.loc, cause, fix));
        let parsed = match count(tokens.clone()) {
            0 => refusal("this function has no body", "add one in braces"),
            1..=TOKENS => parse_all(tokens, rest),
            _ => refusal(
                &format!("this function has more than {} tokens", grouped(TOKENS as i128)),
                "use a loop, or split it into several kernels",
            ),
        };
        let (bounds, body) = parsed.map_err(|error| sink.push(error)).ok().unzip();
        (function.bounds, function.body) = (bounds.unwrap_or_default(), Some(body.ok_or(Reported)));
    }
    module.functions.push(function);
    Ok(())
}

fn where_clause(input: ParseStream) -> Result<Vec<Expr>> {
    let mut bounds = Vec::new();
    let mut more = eat::<Token![where]>(input);
    // A bound may open with `{WIDTH}`; the body has no operator after it.
    let operator_follows =
        || input.fork().call(|ahead| skip(ahead, 1).map(|()| operator(ahead).is_some()));
    while more && (!input.peek(token::Brace) || operator_follows()?) {
        bounds.push(expr(input)?);
        more = eat::<Token![,]>(input);
    }
    Ok(bounds)
}

fn parameters(input: ParseStream, sink: &mut Diagnostics) -> Result<Vec<Param>> {
    let inner;
    parenthesized!(inner in input);
    let mut tokens = inner.parse::<TokenStream>()?.into_iter().peekable();
    let mut params = Vec::new();
    while let Some(next) = tokens.peek() {
        if params.len() == PARAMETERS {
            let cause = format!("a function takes at most {PARAMETERS} parameters");
            return Err(error(Loc::at(next.span()), &cause, "pass related values as one array"));
        }
        let param = |input: ParseStream| {
            let (mutable, name) = (eat::<Token![mut]>(input), name(input)?);
            let typed = |input: ParseStream| {
                if !eat::<Token![:]>(input) {
                    return Err(error(
                        name.loc,
                        &format!("`{}` has no type", name.text),
                        "for example `src: &[u8; H, W]` or `level: u8`",
                    ));
                }
                let ty = parse_type(input)?;
                eat::<Token![,]>(input);
                Ok(ty)
            };
            let ty = parse_all(input.parse()?, typed).map_err(|error| sink.push(error));
            Ok(Param {
                ty: ty.unwrap_or(Type { kind: TypeKind::Broken, loc: name.loc }),
                name,
                mutable,
            })
        };
        params.push(parse_all(take_through(&mut tokens, ','), param)?);
    }
    Ok(params)
}

pub(super) fn parse_type(input: ParseStream) -> Result<Type> {
    let inner;
    let start = input.span();
    let borrow = eat::<Token![&]>(input)
        .then(|| if eat::<Token![mut]>(input) { Borrow::Mutable } else { Borrow::Shared });
    let kind = if input.peek(token::Bracket) || borrow.is_some() {
        let spelling =
            "an array's type is spelled `&[u8; H, W]`, or `&[u8; ..]` at the header's rank";
        let misspelt = |cause| error(since(start, input), cause, spelling);
        if !input.peek(token::Bracket) {
            return Err(error(
                Loc::at(input.span()),
                "only arrays are passed by reference",
                spelling,
            ));
        }
        bracketed!(inner in input);
        let elem = name(&inner).map_err(|_| {
            misspelt("expected an element type and all the sizes in one pair of brackets")
        })?;
        if !eat::<Token![;]>(&inner) || inner.is_empty() {
            return Err(misspelt("this array has no sizes"));
        }
        let sizes = if eat::<Token![..]>(&inner) { None } else { Some(commas(&inner, expr)?) };
        if !inner.is_empty() {
            return Err(misspelt("`..` stands for all the axes"));
        }
        let layout = eat::<Token![as]>(input).then(|| name(input)).transpose()?;
        TypeKind::Array { borrow, elem, sizes, layout }
    } else if input.peek(token::Paren) {
        parenthesized!(inner in input);
        TypeKind::Tuple(commas(&inner, parse_type)?)
    } else {
        TypeKind::Scalar(name(input)?)
    };
    Ok(Type { kind, loc: since(start, input) })
}
