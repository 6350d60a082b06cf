//! Comparisons. One of an integer with a float is exact, however many digits the integer has.

use super::lineage::{Digits, exact_in};
use super::*;
use crate::syntax::Operator;

impl Checker<'_> {
    pub(super) fn compare(
        &mut self,
        operator: Operator,
        a: &Value,
        b: &Value,
        loc: Loc,
    ) -> Checked<NodeId> {
        self.require_exact(&[a.node, b.node], loc);
        let types = [a, b].map(|side| self.graph[side.node].ty);
        if types.contains(&Ty::Int) && types.iter().any(|ty| ty.is_float()) {
            let (operator, integer, float) =
                if types[0] == Ty::Int { (operator, a, b) } else { (mirrored(operator), b, a) };
            if let Op::Float(_, bits) = self.graph[float.node].op {
                return Ok(with_literal(
                    &mut self.graph,
                    operator,
                    integer.node,
                    f64::from_bits(bits),
                ));
            }
            let float = self.decided_to_compare(float.node, float.lineage.digits);
            return Ok(with_float(&mut self.graph, operator, integer.node, float));
        }
        let digits = a.lineage.digits.max(b.lineage.digits);
        let sides = [a, b].map(|side| match self.graph[side.node].ty {
            Ty::F32 if digits == Digits::OfAMean => {
                self.graph.make(Op::Convert, &[side.node], Ty::F64)
            }
            _ => side.node,
        });
        let what = format!("`{}`", operator.spelling());
        let both = match operator {
            Operator::Equal | Operator::NotEqual => {
                self.unify_arms(sides[0], sides[1], &what, loc)?.to_vec()
            }
            _ => self.unify(&sides, Ty::Int, &what, loc)?,
        };
        let [a, b] = [both[0], both[1]].map(|side| self.decided_to_compare(side, digits));
        Ok(of_one_type(&mut self.graph, operator, a, b))
    }

    fn decided_to_compare(&mut self, node: NodeId, digits: Digits) -> NodeId {
        match self.graph[node].ty {
            Ty::Float => self.settle(node, if digits == Digits::Few { Ty::F32 } else { Ty::F64 }),
            _ => node,
        }
    }
}

/// The operator that says the same of its sides swapped.
fn mirrored(operator: Operator) -> Operator {
    match operator {
        Operator::Less => Operator::Greater,
        Operator::LessEqual => Operator::GreaterEqual,
        Operator::Greater => Operator::Less,
        Operator::GreaterEqual => Operator::LessEqual,
        other => other,
    }
}

fn of_one_type(graph: &mut Graph, operator: Operator, a: NodeId, b: NodeId) -> NodeId {
    let comparison = match operator {
        Operator::Equal => Comparison::Equal,
        Operator::NotEqual => Comparison::NotEqual,
        Operator::Less => Comparison::Less,
        Operator::LessEqual => Comparison::LessEqual,
        _ => return of_one_type(graph, mirrored(operator), b, a),
    };
    graph.binary(Op::Compare(comparison), a, b)
}

/// `n < 2.5` is `n < 3`.
fn with_literal(graph: &mut Graph, operator: Operator, integer: NodeId, literal: f64) -> NodeId {
    let whole = match operator {
        Operator::Less | Operator::GreaterEqual => literal.ceil(),
        _ => literal.floor(),
    };
    if literal.is_nan()
        || whole != literal && matches!(operator, Operator::Equal | Operator::NotEqual)
    {
        return graph.bool(operator == Operator::NotEqual);
    }
    let Range { lo, hi } = graph[graph[integer].bare].range;
    let whole = graph.int((whole as i128).clamp(lo.saturating_sub(1), hi.saturating_add(1)));
    of_one_type(graph, operator, integer, whole)
}

/// `n < x` is `n < ceil(x)`, which leaves only integers in a loop that does not change `x`.
fn with_threshold(
    graph: &mut Graph,
    operator: Operator,
    integer: NodeId,
    float: NodeId,
) -> Option<NodeId> {
    let (rounding, past, is_below) = match operator {
        Operator::Less => (Math::CEIL, 0, true),
        Operator::GreaterEqual => (Math::CEIL, 0, false),
        Operator::LessEqual => (Math::FLOOR, 1, true),
        Operator::Greater => (Math::FLOOR, 1, false),
        _ => return None,
    };
    let Range { lo, hi } = graph[graph[integer].bare].range;
    let held = IntTy::holding(Range::new(lo.saturating_sub(1).min(-1), hi.saturating_add(1)));
    (held != IntTy::I128).then_some(())?;
    let whole = graph.unary(Op::Math(rounding), float);
    let whole = graph.make(Op::Sat(held), &[whole], Ty::Int);
    let whole = graph.add_int(whole, past);
    let whole = graph.with_int(Op::Max, whole, lo);
    let whole = graph.with_int(Op::Min, whole, hi + 1);
    // Nothing is below or above NaN.
    let (is_number, never) = (
        of_one_type(graph, Operator::Equal, float, float),
        graph.int(if is_below { lo } else { hi + 1 }),
    );
    let threshold = graph.select(is_number, whole, never);
    Some(of_one_type(
        graph,
        if is_below { Operator::Less } else { Operator::GreaterEqual },
        integer,
        threshold,
    ))
}

/// Rounding keeps order, so only where the rounded integer equals `float` does it matter which way it
/// was rounded.
fn with_float(graph: &mut Graph, operator: Operator, integer: NodeId, float: NodeId) -> NodeId {
    let (ty, range) = (graph[float].ty, graph[integer].range);
    let through_float = |n: i128| if ty == Ty::F32 { n as f32 as i128 } else { n as f64 as i128 };
    let varies = |node: NodeId| {
        graph[node].deps.iter().any(|dep| matches!(dep, Dep::Index(_) | Dep::Axis(_)))
    };
    let is_cheap_as_floats = ty == Ty::F32 && exact_in(ty).contains(range);
    if !is_cheap_as_floats
        && varies(integer)
        && !varies(float)
        && let Some(test) = with_threshold(graph, operator, integer, float)
    {
        return test;
    }
    let rounded = graph.make(Op::Convert, &[integer], ty);
    if exact_in(ty).contains(range) || range.lo == range.hi && through_float(range.lo) == range.lo {
        return of_one_type(graph, operator, rounded, float);
    }
    let held = IntTy::holding(range);
    let back = graph.make(Op::Sat(held), &[rounded], Ty::Int);
    let (mut went_up, went_down) = (graph.less(integer, back), graph.less(back, integer));
    // The largest integers round up to a power of two, which their type does not hold.
    if through_float(range.hi) >= held.range().hi {
        let power = graph.literal(held.range().hi, ty);
        let overflowed = of_one_type(graph, Operator::Equal, rounded, power);
        went_up = graph.binary(Op::Or, went_up, overflowed);
    }
    let ties = of_one_type(graph, Operator::Equal, rounded, float);
    let (strictly, wins_a_tie) = match operator {
        Operator::Less => (operator, went_up),
        Operator::Greater => (operator, went_down),
        Operator::LessEqual => (Operator::Less, graph.unary(Op::Not, went_down)),
        Operator::GreaterEqual => (Operator::Greater, graph.unary(Op::Not, went_up)),
        _ => {
            let moved = graph.binary(Op::Or, went_up, went_down);
            let stayed = graph.unary(Op::Not, moved);
            let equal = graph.binary(Op::And, ties, stayed);
            return if operator == Operator::Equal { equal } else { graph.unary(Op::Not, equal) };
        }
    };
    let (clearly, narrowly) =
        (of_one_type(graph, strictly, rounded, float), graph.binary(Op::And, ties, wins_a_tie));
    graph.binary(Op::Or, clearly, narrowly)
}
