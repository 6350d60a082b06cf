//! Tokens to steps. NumPy's subscripts are not Rust syntax, so this splits token trees itself.

use proc_macro2::{Delimiter, Group, Span, TokenStream, TokenTree};
use syn::{Error, LitInt, Result};

use super::outcome::{MAX_RANK, axis_position};

pub struct Chain {
    pub mutable: bool,
    pub array: TokenStream,
    pub steps: Vec<Step>,
}

pub enum Step {
    Subscript(Vec<Subscript>),
    ReverseAxes,
    Transpose(Vec<Integer>),
    Reshape(Vec<Integer>),
}

pub enum Subscript {
    Slice { start: Option<Integer>, stop: Option<Integer>, step: Option<Integer> },
    Index(Integer),
    NewAxis,
    Ellipsis,
}

/// A Rust expression, with a leading minus split off so that it can apply to an unsigned value.
pub struct Integer {
    pub negative: bool,
    pub magnitude: TokenStream,
}

impl Integer {
    pub fn literal(&self) -> Option<i128> {
        let value: i128 =
            syn::parse2::<LitInt>(self.magnitude.clone()).ok()?.base10_parse().ok()?;
        if self.negative { value.checked_neg() } else { Some(value) }
    }
}

const STEPS: &str = "a subscript such as `[1:, ::2]`, `.T`, `.transpose(..)` or `.reshape(..)`";

pub fn chain(tokens: Vec<TokenTree>) -> Result<Chain> {
    let mutable = tokens.first().is_some_and(|token| is_word(token, "mut"));
    let tokens = &tokens[usize::from(mutable)..];
    let array_len = (0..tokens.len()).find(|&at| starts_step(&tokens[at..]));
    let (array, mut rest) = tokens.split_at(array_len.unwrap_or(tokens.len()));
    match array {
        [] => return Err(Error::new(Span::call_site(), "expected an array, as in `view!(a[1:])`")),
        [first, ..] if is_punct(first, '&') || is_punct(first, '*') => {
            let message =
                "name the array itself: `view!(a[..])` reads it, `view!(mut a[..])` writes it";
            return Err(error(array, message));
        }
        _ => {}
    }
    let mut steps = Vec::new();
    while !rest.is_empty() {
        steps.push(step(&mut rest)?);
    }
    Ok(Chain { mutable, array: array.iter().cloned().collect(), steps })
}

fn starts_step(tokens: &[TokenTree]) -> bool {
    match tokens {
        [TokenTree::Group(group), ..] => group.delimiter() == Delimiter::Bracket,
        [dot, name, ..] => {
            is_punct(dot, '.') && ["T", "transpose", "reshape"].iter().any(|n| is_word(name, n))
        }
        _ => false,
    }
}

fn step(tokens: &mut &[TokenTree]) -> Result<Step> {
    let (step, rest) = match *tokens {
        [TokenTree::Group(group), rest @ ..] if group.delimiter() == Delimiter::Bracket => {
            (subscripts(group)?, rest)
        }
        [dot, name, rest @ ..] if is_punct(dot, '.') && is_word(name, "T") => {
            (Step::ReverseAxes, rest)
        }
        [_, name, TokenTree::Group(group), rest @ ..]
            if starts_step(tokens) && group.delimiter() == Delimiter::Parenthesis =>
        {
            let arguments = arguments(group)?;
            let reshapes = is_word(name, "reshape");
            (if reshapes { Step::Reshape(arguments) } else { transpose(arguments, group)? }, rest)
        }
        other => return Err(error(other, &format!("expected {STEPS}"))),
    };
    *tokens = rest;
    Ok(step)
}

/// Reads `(2, -1)`, or `((2, -1))` or `([2, -1])` as NumPy also allows.
fn arguments(group: &Group) -> Result<Vec<Integer>> {
    let mut items = comma_separated(group)?;
    if let [only] = items.as_slice()
        && let [TokenTree::Group(inner)] = only.as_slice()
        && matches!(inner.delimiter(), Delimiter::Parenthesis | Delimiter::Bracket)
    {
        items = comma_separated(inner)?;
    }
    if items.len() > MAX_RANK {
        return Err(Error::new(group.span(), format!("an array has at most {MAX_RANK} axes")));
    }
    Ok(items.iter().map(|item| integer(item)).collect())
}

fn transpose(order: Vec<Integer>, group: &Group) -> Result<Step> {
    let mut seen = [false; MAX_RANK];
    for named in order.iter().filter_map(Integer::literal) {
        let problem = match axis_position(named, order.len()) {
            Some(axis) if !std::mem::replace(&mut seen[axis], true) => continue,
            Some(axis) => format!("the transpose names axis {axis} twice"),
            None => format!("an array of rank {} has no axis {named}", order.len()),
        };
        return Err(Error::new(group.span(), problem));
    }
    Ok(if order.is_empty() { Step::ReverseAxes } else { Step::Transpose(order) })
}

fn subscripts(group: &Group) -> Result<Step> {
    let mut items = Vec::new();
    for tokens in comma_separated(group)? {
        let item = subscript(&tokens)?;
        let is_ellipsis = |item: &Subscript| matches!(item, Subscript::Ellipsis);
        if is_ellipsis(&item) && items.iter().any(is_ellipsis) {
            return Err(error(&tokens, "a subscript can have only one `...`"));
        }
        items.push(item);
    }
    if items.is_empty() {
        return Err(Error::new(group.span(), "empty subscript: `[...]` is the whole array"));
    }
    Ok(Step::Subscript(items))
}

fn subscript(tokens: &[TokenTree]) -> Result<Subscript> {
    let is_dot = |token: &TokenTree| is_punct(token, '.');
    if matches!(tokens.len(), 2 | 3) && tokens.iter().all(is_dot) {
        return Ok(Subscript::Ellipsis);
    }
    if tokens.windows(2).any(|pair| pair.iter().all(is_dot)) {
        return Err(error(
            tokens,
            "a slice is spelled as in NumPy: write `start:stop`, or `start:(last + 1)` for `..=`",
        ));
    }
    let bound = |part: &[TokenTree]| match part {
        [] => None,
        [word] if is_word(word, "None") => None,
        _ => Some(integer(part)),
    };
    let mut parts = tokens.split(|token| is_punct(token, ':')).map(bound);
    match (parts.next().flatten(), parts.next(), parts.next().flatten(), parts.next()) {
        (index, None, ..) => Ok(index.map_or(Subscript::NewAxis, Subscript::Index)),
        (.., Some(_)) => Err(error(
            tokens,
            "a slice is at most `start:stop:step`: put a path in parentheses, as in `(Self::W):`",
        )),
        (_, _, Some(step), _) if step.literal() == Some(0) => {
            Err(error(tokens, "the step of a slice cannot be 0"))
        }
        (start, Some(stop), step, None) => Ok(Subscript::Slice { start, stop, step }),
    }
}

fn integer(tokens: &[TokenTree]) -> Integer {
    let (negative, tokens) = match tokens {
        [minus, _] if is_punct(minus, '-') => (true, &tokens[1..]),
        _ => (false, tokens),
    };
    let magnitude = match tokens {
        // Passed on as an argument, the parentheses would draw rustc's `unused_parens`.
        [TokenTree::Group(group)] if group.delimiter() == Delimiter::Parenthesis => group.stream(),
        _ => tokens.iter().cloned().collect(),
    };
    Integer { negative, magnitude }
}

/// The items of a group, none of them empty. A trailing comma is allowed.
fn comma_separated(group: &Group) -> Result<Vec<Vec<TokenTree>>> {
    let tokens: Vec<_> = group.stream().into_iter().collect();
    let items = tokens.split_inclusive(|token| is_punct(token, ',')).map(|item| match item {
        [comma] if is_punct(comma, ',') => Err(error(item, "expected an item before this comma")),
        [item @ .., comma] if is_punct(comma, ',') => Ok(item.to_vec()),
        _ => Ok(item.to_vec()),
    });
    items.collect()
}

fn is_punct(token: &TokenTree, wanted: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == wanted)
}

fn is_word(token: &TokenTree, wanted: &str) -> bool {
    matches!(token, TokenTree::Ident(word) if word == wanted)
}

fn error(tokens: &[TokenTree], message: &str) -> Error {
    Error::new_spanned(tokens.iter().cloned().collect::<TokenStream>(), message)
}
