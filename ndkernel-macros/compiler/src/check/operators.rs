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
    pub(super) fn negate(&mut self, node: NodeId, loc: Loc) -> Checked<NodeId> {
        let node = self.unify(&[node], Ty::Int, "`-`", loc)?[0];
        Ok(self.graph.unary(Op::Neg, node))
    }

    pub(super) fn invert(&mut self, node: NodeId, loc: Loc) -> Checked<NodeId> {
        if self.graph[node].ty.is_float() {
            return self.fail(loc, "`!` needs an integer or a `bool`, and this is a float", "");
        }
        Ok(self.graph.unary(Op::Not, node))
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
        Ok(Value::computed(
            self.operate(operator, (left.node, a.loc), (right.node, b.loc), loc)?,
            shape,
        ))
    }

    pub(super) fn operate(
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
            _ if operator.is_comparison() => self.compare(operator, a, b, loc),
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
                "limit it with `clamp(n, 0, 63)` or `n & 63`".into(),
            )
        })
    }

    /// `/` and `%`, where rounding down and rounding towards zero agree.
    fn divide(&mut self, op: Op, (a, a_loc): Side, (b, b_loc): Side) -> NodeId {
        self.require_exact(&[a, b], a_loc.to(b_loc));
        let symbol = op.spelling();
        let instead = match op {
            Op::Div => {
                "write `div_floor(a, b)` to round down as NumPy does, or `div_trunc(a, b)` to round towards zero as Rust does"
            }
            _ => "write `mod_floor(a, b)`, whose result has the sign of `b` as in NumPy",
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
                "write `max(.., 1)`, or test it first: `if n > 0 {{ .. }}`\n{}",
                if signed { instead } else { "" }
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

    fn compare(&mut self, operator: Operator, a: NodeId, b: NodeId, loc: Loc) -> Checked<NodeId> {
        let what = format!("`{}`", operator.spelling());
        let both = match operator {
            Operator::Equal | Operator::NotEqual => self.unify_arms(a, b, &what, loc)?.to_vec(),
            _ => self.unify(&[a, b], Ty::Int, &what, loc)?,
        };
        self.require_exact(&both, loc);
        let (a, b) = (self.decided(both[0]), self.decided(both[1]));
        let (comparison, a, b) = match operator {
            Operator::Equal => (Comparison::Equal, a, b),
            Operator::NotEqual => (Comparison::NotEqual, a, b),
            Operator::Less => (Comparison::Less, a, b),
            Operator::LessEqual => (Comparison::LessEqual, a, b),
            Operator::Greater => (Comparison::Less, b, a),
            _ => (Comparison::LessEqual, b, a),
        };
        Ok(self.graph.binary(Op::Compare(comparison), a, b))
    }
}
