//! Expressions, by precedence climbing.

use super::stmt::block;
use super::*;
use crate::ir::Elem;
use crate::limits::DEPTH;
use proc_macro2::{Delimiter, Spacing};
use std::cell::{Cell, RefCell};
use syn::parse::{Parser, Result};
use syn::{bracketed, parenthesized, token};

thread_local! {
    /// The modules that the items in hand use. Only they tell `a[m::K]` from the slice `a[k::step]`.
    pub(super) static MODULES: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
}

/// Where an expression ends early.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Stop {
    Nowhere,
    /// Between the bars of a reduction.
    AtBar,
}

fn too_deep(loc: Loc) -> syn::Error {
    let cause = format!("this expression is more than {DEPTH} operations deep");
    error(
        loc,
        &cause,
        "use a reduction such as `sum(|k| ..)` or a `const` table, or name parts of it with `let`",
    )
}

pub(super) fn node(kind: ExprKind, loc: Loc) -> Result<Expr> {
    let blocks = kind.blocks().into_iter().map(Block::depth);
    let depth = 1 + kind.parts().iter().map(|part| part.depth).chain(blocks).max().unwrap_or(0);
    if depth > DEPTH {
        return Err(too_deep(loc));
    }
    Ok(Expr { kind: Box::new(kind), loc, depth })
}

/// Limits the recursion that no bracket shows: `- - - x`, or a chain of `else if`.
fn nested<T>(input: ParseStream, parse: impl FnOnce() -> Result<T>) -> Result<T> {
    thread_local!(static LEVEL: Cell<usize> = const { Cell::new(0) });
    let level = LEVEL.replace(LEVEL.get() + 1);
    let result = if level > DEPTH { Err(too_deep(Loc::at(input.span()))) } else { parse() };
    LEVEL.set(level);
    result
}

/// The punctuation that is next, as far as it is joined up.
pub(super) fn punctuation(input: ParseStream) -> String {
    let (mut text, mut cursor) = (String::new(), input.cursor());
    while let Some((punct, rest)) = cursor.punct().filter(|_| text.len() < 3) {
        text.push(punct.as_char());
        cursor = rest;
        if punct.spacing() == Spacing::Alone {
            break;
        }
    }
    text
}

pub(super) fn skip(input: ParseStream, tokens: usize) -> Result<()> {
    (0..tokens).try_for_each(|_| input.parse::<TokenTree>().map(drop))
}

/// The operator that is next, its precedence, and whether `=` follows to make it an assignment.
pub(super) fn operator(input: ParseStream) -> Option<(Operator, u8, bool)> {
    let text = punctuation(input);
    let &(spelling, operator, level) =
        Operator::ALL.iter().find(|entry| text.starts_with(entry.0))?;
    Some((operator, level, level > Operator::COMPARISON && text[spelling.len()..].starts_with('=')))
}

pub(super) fn expr(input: ParseStream) -> Result<Expr> {
    let value = climb(input, 0, Stop::Nowhere)?;
    let (cause, fix) = match punctuation(input).as_str() {
        "::" => (
            "a path must start with a module that this macro uses",
            "for a module of `ndkernel!`, write `use crate::filters;` beside the kernel\n\
             for a constant of Rust's, import it and declare it: `extern const GAIN: f32;`\n\
             a size goes in braces, as in `{config::WIDTH}`",
        ),
        "!" if value.as_name().is_some() => {
            ("a kernel cannot use a macro", "to call Rust, declare an `extern fn`")
        }
        _ => return Ok(value),
    };
    Err(error(Loc::at(input.cursor().prev_span()).to(Loc::at(input.span())), cause, fix))
}

fn climb(input: ParseStream, above: u8, stop: Stop) -> Result<Expr> {
    let mut left = unary(input)?;
    while eat::<Token![as]>(input) {
        let ty = name(input)?;
        let loc = left.loc.to(ty.loc);
        left = node(ExprKind::Cast(left, ty), loc)?;
    }
    let mut compared = false;
    while let Some((operator, level, assigns)) = operator(input) {
        if assigns
            || level <= above
            || stop == Stop::AtBar && matches!(operator, Operator::BitOr | Operator::Or)
        {
            break;
        }
        if punctuation(input).starts_with("**") {
            return Err(error(
                Loc::at(input.span()),
                "there is no `**` operator",
                "write `x * x`, or `pow(x, y)` on floats",
            ));
        }
        skip(input, operator.spelling().len())?;
        let right = climb(input, level, stop)?;
        let loc = left.loc.to(right.loc);
        if level == Operator::COMPARISON && std::mem::replace(&mut compared, true) {
            return Err(error(
                loc,
                "comparisons cannot be chained",
                "write `a < b && b < c`, or `a < b, b < c` in a `where`\n\
                 note: `&` and `|` bind tighter than a comparison, so two tests are `(a < b) & (c < d)`",
            ));
        }
        left = node(ExprKind::Binary(operator, left, right), loc)?;
    }
    Ok(left)
}

fn unary(input: ParseStream) -> Result<Expr> {
    nested(input, || {
        let start = input.span();
        let grouped = input.cursor().group(Delimiter::None).is_some();
        let wrap = if !grouped && eat::<Token![-]>(input) {
            ExprKind::Negate
        } else if !grouped && eat::<Token![!]>(input) {
            ExprKind::Not
        } else {
            return postfix(input, primary(input)?);
        };
        node(wrap(unary(input)?), since(start, input))
    })
}

fn postfix(input: ParseStream, mut base: Expr) -> Result<Expr> {
    loop {
        let start = base.loc.start;
        let inner;
        let kind = if input.peek(token::Bracket) {
            bracketed!(inner in input);
            ExprKind::Index(base, commas(&inner, subscript)?)
        } else if input.peek(Token![.]) && !input.peek(Token![..]) {
            skip(input, 1)?;
            let member = member(input)?;
            let mut args = None;
            if input.peek(token::Paren) {
                parenthesized!(inner in input);
                args = Some(commas(&inner, expr)?);
            }
            ExprKind::Member(base, member, args)
        } else {
            return Ok(base);
        };
        base = node(kind, since(start, input))?;
    }
}

/// A name, or the position in a tuple.
fn member(input: ParseStream) -> Result<Name> {
    if !input.peek(syn::LitInt) {
        return name(input);
    }
    let position: syn::Index = input.parse()?;
    let ident = Ident::new("_", position.span);
    Ok(Name { text: position.index.to_string(), ident, loc: Loc::at(position.span) })
}

fn subscript(input: ParseStream) -> Result<Subscript> {
    let start = input.span();
    let bound = || {
        let absent = input.is_empty() || input.peek(Token![:]) || input.peek(Token![,]);
        (!absent).then(|| climb(input, 0, Stop::Nowhere)).transpose()
    };
    let rust_range = |loc| {
        Err(error(
            loc,
            "slices are spelled as in NumPy",
            "write `a[start:stop]`, or `a[start:last + 1]` for `..=`; `..` alone is the whole array",
        ))
    };
    if eat::<Token![...]>(input) || eat::<Token![..]>(input) {
        let alone = input.is_empty() || input.peek(Token![,]);
        return if alone {
            Ok(Subscript::Rest(since(start, input)))
        } else {
            rust_range(since(start, input))
        };
    }
    let first = bound()?;
    if eat::<Token![..]>(input) {
        return rust_range(since(start, input));
    }
    if !eat::<Token![:]>(input) {
        let index = first.ok_or_else(|| input.error("expected an index or a slice"))?;
        let new_axis = index.as_name().is_some_and(|name| name.text == "None");
        return Ok(if new_axis { Subscript::NewAxis } else { Subscript::Index(index) });
    }
    let stop = bound()?;
    let step = if eat::<Token![:]>(input) { bound()? } else { None };
    Ok(Subscript::Slice { start: first, stop, step })
}

fn primary(input: ParseStream) -> Result<Expr> {
    let start = input.span();
    let inner;
    let kind = if let Some((inside, ..)) = input.cursor().group(Delimiter::None) {
        // What a `macro_rules!` fragment expands to: it binds as if in parentheses.
        skip(input, 1)?;
        return expr.parse2(inside.token_stream());
    } else if eat::<Token![<]>(input) {
        // `<$t>::MAX`, as a `macro_rules!` spells the constant of a type.
        let ty = name(input)?;
        input.parse::<Token![>]>()?;
        input.parse::<Token![::]>()?;
        ExprKind::TypeConstant(ty, name(input)?)
    } else if input.peek(syn::Lit) {
        ExprKind::Literal(input.parse()?)
    } else if input.peek(token::Paren) {
        parenthesized!(inner in input);
        let mut trailing_comma = false;
        let mut items =
            commas(&inner, |inner| expr(inner).inspect(|_| trailing_comma = !inner.is_empty()))?;
        match items.pop() {
            Some(only) if items.is_empty() && !trailing_comma => {
                return Ok(Expr { loc: since(start, input), ..only });
            }
            last => ExprKind::Tuple(items.into_iter().chain(last).collect()),
        }
    } else if input.peek(token::Bracket) {
        bracketed!(inner in input);
        list(&inner)?
    } else if let Some(path) = braced_path(input) {
        skip(input, 1)?;
        ExprKind::Braced(path)
    } else if input.peek(token::Brace) || input.peek(Token![if]) {
        return block_like(input);
    } else if eat::<Token![|]>(input) {
        let binders = binders(input, Stop::AtBar)?;
        input.parse::<Token![|]>()?;
        ExprKind::Closure(binders, expr(input)?)
    } else if input.peek(syn::Ident) {
        named(input)?
    } else {
        return Err(unsupported(input));
    };
    node(kind, since(start, input))
}

fn list(input: ParseStream) -> Result<ExprKind> {
    if input.is_empty() {
        return Ok(ExprKind::List(Vec::new()));
    }
    let first = expr(input)?;
    if eat::<Token![;]>(input) {
        return Ok(ExprKind::Repeat(first, expr(input)?));
    }
    if !input.is_empty() {
        input.parse::<Token![,]>()?;
    }
    Ok(ExprKind::List([first].into_iter().chain(commas(input, expr)?).collect()))
}

fn unsupported(input: ParseStream) -> syn::Error {
    let word = input.cursor().ident().map(|(word, _)| word.to_string()).unwrap_or_default();
    let fix = match word.as_str() {
        "while" | "for" | "break" | "continue" => {
            let cause = format!("`{word}` is a statement, and gives no value");
            return error(Loc::at(input.span()), &cause, "keep the value in a `let mut` variable");
        }
        "loop" => "write `while true { .. }`",
        "return" => {
            "the last expression is the result; to leave early, put all that follows in an `else`"
        }
        "match" => "write `if .. { .. } else if .. { .. } else { .. }`, or index a `const` table",
        _ => return input.error("expected an expression"),
    };
    error(Loc::at(input.span()), &format!("the kernel language has no `{word}`"), fix)
}

fn named(input: ParseStream) -> Result<ExprKind> {
    let mut first = name(input)?;
    if first.text == "dbg" && input.peek(Token![!]) && input.peek2(token::Paren) {
        return debug(input);
    }
    let mut turbofish = None;
    let is_module = MODULES.with_borrow(|modules| modules.contains(&first.text));
    if is_module && input.peek(Token![::]) && input.peek3(syn::Ident) {
        skip(input, 2)?;
        let Name { text, ident, loc } = name(input)?;
        first = Name { text: format!("{}::{text}", first.text), ident, loc: first.loc.to(loc) };
    }
    // In `a[k::2]` the colons belong to the slice.
    if input.peek(Token![::]) && Elem::named(&first.text).is_some() {
        skip(input, 2)?;
        return Ok(ExprKind::TypeConstant(first, name(input)?));
    } else if input.peek(Token![::]) && input.peek3(Token![<]) {
        skip(input, 3)?;
        turbofish = Some(name(input)?);
        input.parse::<Token![>]>()?;
    } else if !input.peek(token::Paren) {
        return Ok(ExprKind::Name(first));
    }
    let inner;
    parenthesized!(inner in input);
    let mut call = Call { name: first, turbofish, args: Vec::new(), keywords: Vec::new() };
    commas(&inner, |inner| {
        if inner.peek(syn::Ident) && inner.peek2(Token![=]) && !inner.peek2(Token![==]) {
            let keyword = name(inner)?;
            skip(inner, 1)?;
            call.keywords.push((keyword, expr(inner)?));
        } else {
            call.args.push(expr(inner)?);
        }
        Ok(())
    })?;
    Ok(ExprKind::Call(call))
}

/// What follows the `dbg` of `dbg!(e)`. Several values make a tuple, as in Rust.
fn debug(input: ParseStream) -> Result<ExprKind> {
    skip(input, 1)?;
    let group: proc_macro2::Group = input.fork().parse()?;
    if group.stream().is_empty() {
        return Err(error(Loc::at(group.span()), "`dbg!` needs a value", "for example `dbg!(x)`"));
    }
    let written = group.span().source_text().unwrap_or_else(|| group.to_string());
    let inside = written.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
    let text = Vec::from_iter(inside.unwrap_or(&written).split_whitespace()).join(" ");
    Ok(ExprKind::Debug(primary(input)?, text))
}

/// An `if` or a block.
pub(super) fn block_like(input: ParseStream) -> Result<Expr> {
    let start = input.span();
    let kind = if eat::<Token![if]>(input) {
        let (condition, then) = (expr(input)?, block(input)?);
        ExprKind::If(
            condition,
            then,
            eat::<Token![else]>(input).then(|| otherwise(input)).transpose()?,
        )
    } else {
        ExprKind::Block(block(input)?)
    };
    node(kind, since(start, input))
}

fn otherwise(input: ParseStream) -> Result<Block> {
    if !input.peek(Token![if]) {
        return block(input);
    }
    let next = nested(input, || block_like(input))?;
    let loc = next.loc;
    Ok(match next.gives_value() {
        true => Block { statements: Vec::new(), value: Some(Box::new(next)), loc },
        false => Block { statements: vec![Stmt::Expr(next)], value: None, loc },
    })
}

pub(super) fn braced_path(input: ParseStream) -> Option<syn::Path> {
    let (inside, ..) = input.cursor().group(Delimiter::Brace)?;
    let path = syn::Path::parse_mod_style.parse2(inside.token_stream()).ok()?;
    Elem::named(&path.segments.first()?.ident.to_string()).is_none().then_some(path)
}

/// `i, j in a..b`
pub(super) fn binders(input: ParseStream, stop: Stop) -> Result<Vec<Binder>> {
    let mut binders = vec![binder(input, stop)?];
    while eat::<Token![,]>(input) {
        binders.push(binder(input, stop)?);
    }
    Ok(binders)
}

pub(super) fn binder(input: ParseStream, stop: Stop) -> Result<Binder> {
    let (name, mut range) = (name(input)?, None);
    if eat::<Token![in]>(input) {
        let fix =
            "write `a..b` or `a..=b`; to step or go backwards, index with `2 * i` or `N - 1 - i`";
        let not_a_range = |loc| error(loc, "expected a range", fix);
        if input.peek(token::Paren) && input.peek2(Token![.]) && !input.peek2(Token![..]) {
            return Err(not_a_range(Loc::at(input.span())));
        }
        let interval = |input: ParseStream, stop| {
            let lo = climb(input, 0, stop)?;
            let inclusive = eat::<Token![..=]>(input);
            if !inclusive && !eat::<Token![..]>(input) {
                return Err(not_a_range(lo.loc));
            }
            Ok(Interval { lo, hi: climb(input, 0, stop)?, inclusive })
        };
        range = Some(match input.cursor().group(Delimiter::None) {
            // The whole range is one `$r:expr`.
            Some((inside, ..)) if fragments::is_range(inside.token_stream()) => {
                skip(input, 1)?;
                (|inner: ParseStream| interval(inner, Stop::Nowhere))
                    .parse2(inside.token_stream())?
            }
            _ => interval(input, stop)?,
        });
    }
    Ok(Binder { name, range })
}
