//! What a `macro_rules!` puts in place of `$e:expr` and its kin: a group with no visible brackets.

use crate::limits::NESTING;
use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};

/// `tokens`, where only those fragments are still groups that hold an expression of several tokens.
pub fn opened(tokens: TokenStream) -> TokenStream {
    each_fragment(tokens, NESTING, &|fragment| {
        let parts = Vec::from_iter(fragment.stream());
        if parts.len() > 1 && !is_statement(&parts) {
            TokenTree::Group(fragment).into()
        } else {
            fragment.stream()
        }
    })
}

/// `tokens` for rustc, which ignores invisible brackets in a procedural macro's output.
pub fn parenthesised(tokens: TokenStream) -> TokenStream {
    each_fragment(tokens, NESTING, &|fragment| {
        // In `$t::MAX` and `$f(x)`, parentheses would be wrong or needless.
        match syn::parse2::<syn::TypePath>(fragment.stream()) {
            Ok(_) => TokenTree::Group(fragment).into(),
            Err(_) => {
                TokenTree::Group(Group::new(Delimiter::Parenthesis, fragment.stream())).into()
            }
        }
    })
}

pub fn is_range(tokens: TokenStream) -> bool {
    let dots = Vec::from_iter(tokens.into_iter().map(|token| is_punct(&token, '.')));
    dots.windows(2).any(|pair| pair == [true; 2])
}

fn is_punct(token: &TokenTree, mark: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == mark)
}

/// Also of an item. An `if` with no `else` is a statement, and any other may be an operand.
fn is_statement(parts: &[TokenTree]) -> bool {
    let is_word = |token: &TokenTree, words: &[&str]| matches!(token, TokenTree::Ident(word) if words.iter().any(|known| word == known));
    is_word(&parts[0], &["const", "extern", "fn", "for", "let", "mod", "pub", "use", "while"])
        || is_punct(&parts[0], '#')
        || is_word(&parts[0], &["if"]) && !parts.iter().any(|part| is_word(part, &["else"]))
        || is_assignment(parts)
}

/// Whether some run of punctuation ends in `=` and is no comparison or range.
fn is_assignment(parts: &[TokenTree]) -> bool {
    let mut run = String::new();
    parts.iter().any(|part| {
        let TokenTree::Punct(punct) = part else { return false };
        run.push(punct.as_char());
        let whole = if punct.spacing() == proc_macro2::Spacing::Alone {
            std::mem::take(&mut run)
        } else {
            return false;
        };
        whole.ends_with('=') && !["==", "!=", "<=", ">=", "..="].contains(&whole.as_str())
    })
}

/// Replaces each fragment, inner ones first. What lies deeper than `depth` is refused later.
fn each_fragment(
    tokens: TokenStream,
    depth: usize,
    replace: &dyn Fn(Group) -> TokenStream,
) -> TokenStream {
    let rebuilt = |token| match token {
        TokenTree::Group(old) if depth > 0 => {
            let mut group =
                Group::new(old.delimiter(), each_fragment(old.stream(), depth - 1, replace));
            group.set_span(old.span());
            if old.delimiter() == Delimiter::None {
                replace(group)
            } else {
                TokenTree::Group(group).into()
            }
        }
        other => other.into(),
    };
    if has_fragment(&tokens, depth) { tokens.into_iter().map(rebuilt).collect() } else { tokens }
}

/// Most input has none, and rebuilding a group loses the spans of its two brackets.
fn has_fragment(tokens: &TokenStream, depth: usize) -> bool {
    tokens.clone().into_iter().any(|token| match token {
        TokenTree::Group(group) if depth > 0 => {
            group.delimiter() == Delimiter::None || has_fragment(&group.stream(), depth - 1)
        }
        _ => false,
    })
}
