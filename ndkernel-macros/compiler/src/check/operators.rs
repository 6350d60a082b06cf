//! Unary and binary operators, on scalars and whole arrays alike.

use super::*;
use crate::syntax::{Expr, Operator};

/// The operation of any operator but a comparison.
pub(super) fn arithmetic(operator: Operator) -> Op {
    match operator {
        Operator::Add => Op::Add,
        Operator::Sub => Op::Sub,
        Operator::Mul => Op::Mul,
        Operator::Div => Op::Div,
        Operator::Rem => Op::Mod,
        Operator::Shl => Op::Shl,
        Operator::Shr => Op::Shr,
        Operator::BitAnd | Operator::And => Op::And,
        Operator::BitOr | Operator::Or => Op::Or,
        _ => Op::Xor,
    }
}

/// An operand and its tokens.
pub(super) type Side = (NodeId, Loc);

impl<'a> Checker<'a> {
    pub(super) fn negate(&mut self, value: &Value, loc: Loc) -> Checked<Value> {
        let node = self.unify(&[value.node], Ty::Int, "`-`", loc)?[0];
        let node = self.graph.unary(Op::Neg, node);
        Ok(self.derived(node, value.shape.clone(), &[value], loc))
    }

    pub(super) fn binary(
        &mut self,
        operator: Operator,
        a: &'a Expr,
        b: &'a Expr,
        loc: Loc,
    ) -> Checked<Value> {
        let left = self.value(a, None);
        let right = match (&left, operator) {
            (Ok(left), Operator::And | Operator::Or) if self.graph[left.node].ty == Ty::Bool => {
                let right = |this: &mut Self| this.sealed(|this| this.value(b, None));
                self.assuming(left.node, operator == Operator::And, right)
                    .and_then(|right| self.refuse_branch_shape(&right, b.loc).map(|()| right))
            }
            _ => self.value(b, None),
        };
        let (left, right) = (left?, right?);
        let shape = self.broadcast(&[&left, &right], loc)?;
        self.graph.loc = loc;
        self.operate(operator, [(&left, a.loc), (&right, b.loc)], shape, loc)
    }

    /// `operator` on two values and their tokens, which broadcast to `shape`.
    pub(super) fn operate(
        &mut self,
        operator: Operator,
        [(a, a_loc), (b, b_loc)]: [(&Value, Loc); 2],
        shape: Vec<NodeId>,
        loc: Loc,
    ) -> Checked<Value> {
        let node = match operator.is_comparison() {
            true => self.compare(operator, a, b, loc)?,
            false => self.operation(operator, (a.node, a_loc), (b.node, b_loc), loc)?,
        };
        Ok(self.derived_by(operator, node, shape, [a, b], loc))
    }

    fn operation(
        &mut self,
        operator: Operator,
        left: Side,
        right: Side,
        loc: Loc,
    ) -> Checked<NodeId> {
        let (a, b, op) = (left.0, right.0, arithmetic(operator));
        let what = format!("`{}`", operator.spelling());
        let both_bool = self.graph[a].ty == Ty::Bool && self.graph[b].ty == Ty::Bool;
        match operator {
            Operator::And | Operator::Or => {
                all([left, right].map(|side| {
                    self.expect_type(side.0, Ty::Bool, &format!("each side of {what}"), side.1)
                }))?;
                if !self.graph[b].traits.pinned && !self.graph[b].traits.has_loop {
                    return Ok(self.graph.binary(op, a, b));
                }
                // The right side may be evaluated only where it decides the result.
                let decided = self.graph.bool(operator == Operator::Or);
                Ok(if operator == Operator::And {
                    self.graph.select(a, b, decided)
                } else {
                    self.graph.select(a, decided, b)
                })
            }
            Operator::BitAnd | Operator::BitOr | Operator::BitXor if both_bool => {
                Ok(self.graph.binary(op, a, b))
            }
            Operator::BitAnd
            | Operator::BitOr
            | Operator::BitXor
            | Operator::Shl
            | Operator::Shr => {
                all([left, right].map(|side| {
                    self.expect_type(side.0, Ty::Int, &format!("each side of {what}"), side.1)
                }))?;
                let b = if matches!(op, Op::Shl | Op::Shr) { self.shift_count(right) } else { b };
                if op == Op::Shr {
                    self.require_exact(&[a], left.1);
                }
                Ok(self.graph.binary(op, a, b))
            }
            _ => {
                let both = self.unify(&[a, b], Ty::Int, &what, loc)?;
                if self.graph[both[0]].ty == Ty::Int && matches!(op, Op::Div | Op::Mod) {
                    return Ok(self.divide(op, left, right));
                }
                Ok(self.graph.binary(op, both[0], both[1]))
            }
        }
    }

    fn shift_count(&mut self, (count, loc): Side) -> NodeId {
        self.require_within(count, Range::SHIFT, loc, |held| {
            (
                format!("a shift count must lie in {}, and this one {held}", Range::SHIFT),
                "say what any other count does: `clamp(n, 0, 63)` takes the nearest end, and `n & 63` wraps round".into(),
            )
        })
    }

    /// `/` and `%`, where rounding down and rounding towards zero agree.
    fn divide(&mut self, op: Op, (a, a_loc): Side, (b, b_loc): Side) -> NodeId {
        self.require_exact(&[a, b], a_loc.to(b_loc));
        let (symbol, float) = (op.spelling(), lineage::as_float(self.graph[b].as_int()));
        let instead = match op {
            Op::Div => &format!(
                "to keep the fraction, as NumPy's `/` does, divide by a float: `/ {float}`\n\
                 to drop it, write `div_floor(a, b)`, which is NumPy's `//`, or `div_trunc(a, b)`, which is Rust's `/`"
            ),
            _ => {
                "write `mod_floor(a, b)`, which has the sign of `b` as in NumPy, or `a - b * div_trunc(a, b)`, which has that of `a` as in Rust"
            }
        };
        let from = |lo| Range::new(lo, i128::MAX);
        let a = self.require_within(a, from(0), a_loc, |held| {
            (
                format!("`{symbol}` needs a dividend that cannot be negative, and this one {held}"),
                instead.into(),
            )
        });
        let signed = self.graph[b].range.lo < 0;
        let b = self.require_within(b, from(1), b_loc, |held| {
            let fix = format!(
                "test it first, and say what happens otherwise: `if n > 0 {{ .. }} else {{ .. }}`\n{}",
                if signed { instead } else { "or write `max(n, 1)`, which divides by 1 in place of 0" }
            );
            (format!("`{symbol}` needs a divisor that cannot be below 1, and this one {held}"), fix)
        });
        self.graph.binary(op, a, b)
    }

    /// `div_floor`, `mod_floor` and `div_trunc`.
    pub(super) fn divide_signed(
        &mut self,
        op: Op,
        name: &str,
        left: Side,
        right: Side,
    ) -> Checked<NodeId> {
        all([left, right].map(|side| {
            self.expect_type(side.0, Ty::Int, &format!("each argument of `{name}`"), side.1)
        }))?;
        self.require_exact(&[left.0, right.0], left.1.to(right.1));
        let mut divisor = right.0;
        if !self.state.facts.is_not_zero(&self.graph, divisor)
            && self.within(divisor, Range::new(i128::MIN, -1)).is_none()
        {
            divisor = self.require_within(divisor, Range::new(1, i128::MAX), right.1, |held| {
                (
                    format!("`{name}` needs a divisor that cannot be 0, and this one {held}"),
                    "test it first: `if n != 0 { .. } else { .. }`".into(),
                )
            });
        }
        Ok(self.graph.binary(op, left.0, divisor))
    }
}
