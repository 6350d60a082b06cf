//! Blocks and statements.

use super::expr::{
    Stop, binder, binders, block_like, braced_path, expr, node, operator, punctuation, skip,
};
use super::item::parse_type;
use super::*;
use proc_macro2::Delimiter;
use syn::parse::{Parser, Result};
use syn::{braced, bracketed, parenthesized, token};

pub(super) fn block(input: ParseStream) -> Result<Block> {
    let inner;
    let loc = Loc::at(braced!(inner in input).span.join());
    let mut block = Block { statements: Vec::new(), value: None, loc };
    while !inner.is_empty() {
        if eat::<Token![;]>(&inner) {
            continue;
        }
        let stmt = statement(&inner)?;
        let closed = match &stmt {
            Stmt::Expr(value) => matches!(*value.kind, ExprKind::If(..) | ExprKind::Block(_)),
            other => matches!(other, Stmt::For { .. } | Stmt::While { .. }),
        };
        match stmt {
            Stmt::Expr(value) if inner.is_empty() && value.gives_value() => {
                block.value = Some(Box::new(value))
            }
            _ if closed || inner.is_empty() || eat::<Token![;]>(&inner) => {
                block.statements.push(stmt)
            }
            _ => return Err(inner.error("expected `;` or an operator")),
        }
    }
    Ok(block)
}

fn statement(input: ParseStream) -> Result<Stmt> {
    let start = input.span();
    if eat::<Token![let]>(input) {
        return binding(input);
    }
    if eat::<Token![for]>(input) {
        let binders = binders(input, Stop::Nowhere)?;
        let loc = since(start, input);
        return Ok(Stmt::For { binders, body: block(input)?, loc });
    }
    if eat::<Token![while]>(input) {
        let condition = expr(input)?;
        let loc = since(start, input);
        return Ok(Stmt::While { condition, body: block(input)?, loc });
    }
    if input.peek(Token![break]) || input.peek(Token![continue]) {
        let exit = if input.peek(Token![break]) { Exit::Break } else { Exit::Continue };
        skip(input, 1)?;
        if !input.is_empty() && !input.peek(Token![;]) {
            return Err(no_label(Loc::at(input.span())));
        }
        return Ok(Stmt::Exit(exit, Loc::at(start)));
    }
    if input.peek(syn::Lifetime) {
        return Err(no_label(Loc::at(start)));
    }
    if input.peek(Token![const]) || input.peek(Token![fn]) {
        return Err(error(
            Loc::at(start),
            "items cannot be declared inside a function",
            "move it up, beside the kernel",
        ));
    }
    let is_fragment = input.cursor().group(Delimiter::None).is_some();
    if !is_fragment
        && (input.peek(Token![if]) || input.peek(token::Brace) && braced_path(input).is_none())
    {
        return block_like(input).map(Stmt::Expr);
    }
    if wraps_assignment(input) {
        let inner;
        let overflow = Some(name(input)?);
        parenthesized!(inner in input);
        let target = expr(&inner)?;
        let assign = assignment(&inner, target)?;
        if !inner.is_empty() {
            return Err(inner.error("expected `)`"));
        }
        return Ok(Stmt::Assign(Assign { overflow, ..assign }));
    }
    let first = expr(input)?;
    if assignment_follows(input) {
        assignment(input, first).map(Stmt::Assign)
    } else {
        Ok(Stmt::Expr(first))
    }
}

fn no_label(loc: Loc) -> syn::Error {
    let fix =
        "to leave several loops, write them as one `for y, x`, or set a `let mut` flag and test it";
    error(loc, "`break` and `continue` take no label and no value", fix)
}

fn assignment_follows(input: ParseStream) -> bool {
    operator(input).map_or_else(|| punctuation(input).starts_with('='), |(_, _, assigns)| assigns)
}

/// Whether `sat(x += e)` or `wrap(x += e)` is next.
fn wraps_assignment(input: ParseStream) -> bool {
    let Some((word, rest)) = input.cursor().ident() else { return false };
    let Some((inside, ..)) =
        rest.group(Delimiter::Parenthesis).filter(|_| word == "sat" || word == "wrap")
    else {
        return false;
    };
    // Tokens only: parsing the inside twice would double the work at each level of nesting.
    let scan = |inner: ParseStream| {
        let mut found = false;
        while !inner.is_empty() {
            found |= assignment_follows(inner);
            let joined = operator(inner)
                .map_or(if punctuation(inner) == "..=" { 3 } else { 1 }, |next| {
                    next.0.spelling().len()
                });
            skip(inner, joined)?;
        }
        Ok(found)
    };
    scan.parse2(inside.token_stream()).unwrap_or(false)
}

fn assignment(input: ParseStream, target: Expr) -> Result<Assign> {
    if !assignment_follows(input) {
        return Err(input.error("expected `=`, or an operator such as `+=`"));
    }
    let operator = operator(input).map(|found| found.0);
    skip(input, 1 + operator.map_or(0, |operator| operator.spelling().len()))?;
    let value = expr(input)?;
    Ok(Assign { loc: target.loc.to(value.loc), target, operator, value, overflow: None })
}

fn binding(input: ParseStream) -> Result<Stmt> {
    if input.peek(syn::Ident) && input.peek2(token::Bracket) {
        let inner;
        let stage = name(input)?;
        bracketed!(inner in input);
        let indices = commas(&inner, |inner| binder(inner, Stop::Nowhere))?;
        input.parse::<Token![=]>()?;
        return Ok(Stmt::Stage(Stage { name: stage, indices, value: expr(input)? }));
    }
    let pattern = pattern(input)?;
    let ty = eat::<Token![:]>(input).then(|| parse_type(input)).transpose()?;
    input.parse::<Token![=]>()?;
    let value = expr(input)?;
    Ok(match (pattern, ty) {
        (
            Pattern::Name { name, mutable: true },
            Some(ty @ Type { kind: TypeKind::Array { .. }, .. }),
        ) => Stmt::Local(LocalArray { fill: filling(&name, value)?, name, ty }),
        (pattern, ty) => Stmt::Let { pattern, ty, value },
    })
}

fn filling(array: &Name, value: Expr) -> Result<Assign> {
    let hidden = Name { text: format!("let mut {}", array.text), ..array.clone() };
    let whole =
        ExprKind::Index(node(ExprKind::Name(hidden), array.loc)?, vec![Subscript::Rest(array.loc)]);
    let (target, loc) = (node(whole, array.loc)?, array.loc.to(value.loc));
    Ok(Assign { target, operator: None, value, overflow: None, loc })
}

fn pattern(input: ParseStream) -> Result<Pattern> {
    if input.peek(token::Paren) {
        let inner;
        let loc = Loc::at(parenthesized!(inner in input).span.join());
        return Ok(Pattern::Tuple(commas(&inner, pattern)?, loc));
    }
    let mutable = eat::<Token![mut]>(input);
    Ok(Pattern::Name { name: name(input)?, mutable })
}
