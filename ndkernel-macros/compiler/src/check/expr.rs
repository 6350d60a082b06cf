//! Evaluates an expression to an item. `want` is the destination's type, which `sat` and `wrap` take.

use super::*;
use crate::limits::DEPTH;
use crate::syntax::{Block, Expr, ExprKind, Name};

impl<'a> Checker<'a> {
    pub(super) fn item(&mut self, expr: &'a Expr, want: Option<&Declared>) -> Checked<Item> {
        let item = self.step(expr.loc, |this| {
            let outer = std::mem::replace(&mut this.in_expression, true);
            let item = this.evaluate(expr, want);
            this.in_expression = outer;
            item
        })?;
        self.spend(item.size() - 1);
        item.map(&mut |value| match self.narrowed(value.node) {
            node if self.graph[node].depth > DEPTH + DEPTH / 4 => self.too_deep(expr.loc),
            node => Ok(Value { node, ..value }),
        })
    }

    pub(super) fn value(&mut self, expr: &'a Expr, want: Option<Elem>) -> Checked<Value> {
        match self.item(expr, want.map(Declared::Scalar).as_ref())? {
            Item::One(value) => Ok(value),
            tuple => self.fail(
                expr.loc,
                &format!("expected one value, found {}", tuple.described()),
                "take it apart first: `let (a, b) = ..;`",
            ),
        }
    }

    pub(super) fn scalar(&mut self, expr: &'a Expr, want: Option<Elem>) -> Checked<NodeId> {
        let value = self.value(expr, want)?;
        self.expect_scalar(&value, expr.loc)
    }

    pub(super) fn expect_scalar(&mut self, value: &Value, loc: Loc) -> Checked<NodeId> {
        if value.shape.is_empty() {
            return Ok(value.node);
        }
        if !self.selected.is_empty() {
            let cause = "a whole array cannot meet the elements that a mask selects";
            return self.fail(loc, cause, "select from it with the same mask");
        }
        let cause = format!(
            "expected a scalar, found an array of shape {}",
            self.graph.show_shape(&value.shape)
        );
        let reduction = if self.graph[value.node].ty == Ty::Bool {
            "`any` or `all`"
        } else {
            "`sum`, `max` or the like"
        };
        self.fail(
            loc,
            &cause,
            &format!("give an index for each axis, or reduce it with {reduction}"),
        )
    }

    /// A scalar integer that fits `i128`.
    pub(super) fn integer(&mut self, expr: &'a Expr, what: &str) -> Checked<NodeId> {
        let node = self.scalar(expr, None)?;
        self.expect_type(node, Ty::Int, what, expr.loc)?;
        self.require_exact(&[node], expr.loc);
        Ok(node)
    }

    fn evaluate(&mut self, expr: &'a Expr, want: Option<&Declared>) -> Checked<Item> {
        let loc = expr.loc;
        let typed = |ty: &str| {
            let lineage = Elem::named(ty).map(Lineage::of_type).unwrap_or_default();
            move |node| Item::One(Value { lineage, ..Value::scalar(node) })
        };
        match &*expr.kind {
            ExprKind::Literal(literal) => self.literal(literal, loc).map(typed(match literal {
                syn::Lit::Byte(_) => "u8",
                _ => literal.suffix(),
            })),
            ExprKind::TypeConstant(ty, name) => self.type_constant(ty, name).map(typed(&ty.text)),
            ExprKind::Name(name) => self.lookup(name),
            ExprKind::Braced(path) => self.braced(path, loc),
            ExprKind::Negate(operand) => {
                self.elementwise(operand, |this, value| this.negate(value, loc))
            }
            ExprKind::Not(operand) => {
                self.elementwise(operand, |this, value| this.invert(value, None, loc))
            }
            ExprKind::Cast(operand, ty) => {
                self.elementwise(operand, |this, value| this.cast(value, ty, loc))
            }
            ExprKind::Binary(operator, a, b) => self.binary(*operator, a, b, loc).map(Item::One),
            ExprKind::Call(call) => self.call(call, want, loc),
            ExprKind::Debug(operand, text) => self.debug(operand, text, want, loc),
            ExprKind::Index(..) if let Some(element) = self.selected_element(expr) => {
                Ok(Item::One(element))
            }
            ExprKind::Index(base, subscripts) => self.index(base, subscripts, loc),
            ExprKind::Member(base, name, args) => self.member(base, name, args.as_deref(), loc),
            ExprKind::Tuple(parts) => {
                all(parts.iter().enumerate().map(|(at, part)| self.item(part, part_of(want, at))))
                    .map(Item::Tuple)
            }
            ExprKind::If(condition, then, otherwise) => {
                self.choice(condition, then, otherwise.as_ref(), want, loc)
            }
            ExprKind::Block(block) => self.block_value(block, want),
            ExprKind::Closure(..) => self.fail(
                loc,
                "indices between bars belong to a reduction",
                "for example `sum(|k| a[k] * b[k])`",
            ),
            ExprKind::List(items) => self.list(items, want, loc).map(Item::One),
            ExprKind::Repeat(item, count) => self.repeated(item, count, want, loc).map(Item::One),
        }
    }

    pub(super) fn elementwise(
        &mut self,
        operand: &'a Expr,
        f: impl FnOnce(&mut Self, &Value) -> Checked<Value>,
    ) -> Checked<Item> {
        let value = self.value(operand, None)?;
        f(self, &value).map(Item::One)
    }

    fn braced(&mut self, path: &syn::Path, loc: Loc) -> Checked<Item> {
        match path.get_ident().filter(|ident| self.is_defined(&ident.to_string())) {
            Some(ident) => {
                self.lookup(&Name { text: ident.to_string(), ident: ident.clone(), loc })
            }
            None => self.outside_size(path).map(|size| Item::One(Value::scalar(size))),
        }
    }

    fn member(
        &mut self,
        base: &'a Expr,
        name: &Name,
        args: Option<&'a [Expr]>,
        loc: Loc,
    ) -> Checked<Item> {
        let text = name.text.as_str();
        if let Ok(position) = text.parse::<usize>() {
            return match self.item(base, None)? {
                Item::Tuple(mut items) if position < items.len() => Ok(items.swap_remove(position)),
                other => self.fail(
                    name.loc,
                    &format!("{} has no part {position}", other.described()),
                    "",
                ),
            };
        }
        let fix = match (text, args) {
            ("T", None) => return self.transpose(base, &[], loc).map(Item::One),
            ("transpose", Some(axes)) => return self.transpose(base, axes, loc).map(Item::One),
            ("reshape", _) => {
                "reshape before the call, with `view!`, or compute the index: `a[y * W + x]`"
                    .to_owned()
            }
            ("len" | "shape" | "size", _) => {
                "name the sizes in the type, as in `&[u8; H, W]`; they are usable as values"
                    .to_owned()
            }
            (_, args) if calls::builtins().contains(&text) => {
                let spelling = match (args.unwrap_or_default(), text) {
                    ([], _) => format!("`{text}(x)`"),
                    (_, "min" | "max") => format!(
                        "`{text}(x, y)` of two values, or `{text}(x, axis = 0)` along an axis"
                    ),
                    _ if reduce::NAMES.contains(&text) => format!("`{text}(x, axis = ..)`"),
                    _ => format!("`{text}(x, ..)`"),
                };
                let difference = match text {
                    "round" => {
                        "\nnote: ties go to the even neighbour, as in NumPy; Rust's method takes them away from 0"
                    }
                    "min" | "max" => "\nnote: NaN wins, as in NumPy; Rust's method passes over it",
                    "pow" => "\nnote: it gives a float; multiply to keep an integer exact",
                    _ => "",
                };
                format!("write it as a function: {spelling}{difference}")
            }
            _ => "arrays have `.T` and `.transpose(2, 0, 1)`; all else is a function".to_owned(),
        };
        self.fail(name.loc, &format!("the kernel language has no `.{text}` here"), &fix)
    }

    pub(super) fn block_value(
        &mut self,
        block: &'a Block,
        want: Option<&Declared>,
    ) -> Checked<Item> {
        self.scoped(|this| {
            this.statements(&block.statements);
            match &block.value {
                Some(value) => this.item(value, want),
                None => this.no_value(block),
            }
        })
    }

    pub(super) fn no_value<T>(&mut self, block: &Block) -> Checked<T> {
        if matches!(block.statements.last(), Some(crate::syntax::Stmt::Expr(last)) if last.gives_value())
            || block.always_exits()
        {
            return self.follow_on();
        }
        self.fail(
            block.loc,
            "this block gives no value",
            "end it with an expression, without a `;`",
        )
    }
}

fn part_of(want: Option<&Declared>, position: usize) -> Option<&Declared> {
    match want {
        Some(Declared::Tuple(parts)) => parts.get(position),
        _ => None,
    }
}

/// The tokens of each part of a tuple that is written out, and else of the whole.
pub(super) fn part_locs(expr: &Expr) -> impl Fn(usize) -> Loc {
    move |position| match &*expr.kind {
        ExprKind::Tuple(parts) if position < parts.len() => parts[position].loc,
        _ => expr.loc,
    }
}
