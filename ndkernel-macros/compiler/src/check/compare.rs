//! Comparisons. One of an integer with a float is exact, however many digits the integer has.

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
            let float = self.decided(float);
            return Ok(with_float(&mut self.graph, operator, integer.node, float));
        }
        let what = format!("`{}`", operator.spelling());
        let both = match operator {
            Operator::Equal | Operator::NotEqual => {
                self.unify_arms(a.node, b.node, &what, loc)?.to_vec()
            }
            _ => self.unify(&[a.node, b.node], Ty::Int, &what, loc)?,
        };
        let lineage =
            Lineage { needs_f64: a.lineage.needs_f64 || b.lineage.needs_f64, ..a.lineage };
        let [a, b] =
            [both[0], both[1]].map(|side| self.decided(&Value { lineage, ..Value::scalar(side) }));
        Ok(of_one_type(&mut self.graph, operator, a, b))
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

/// Rounding keeps order, so only where the rounded integer equals `float` does it matter which way it
/// was rounded.
fn with_float(graph: &mut Graph, operator: Operator, integer: NodeId, float: NodeId) -> NodeId {
    let (ty, range) = (graph[float].ty, graph[integer].range);
    let through_float = |n: i128| if ty == Ty::F32 { n as f32 as i128 } else { n as f64 as i128 };
    let digits = if ty == Ty::F32 { f32::MANTISSA_DIGITS } else { f64::MANTISSA_DIGITS };
    let rounded = graph.make(Op::Convert, &[integer], ty);
    if Range::new(-1 << digits, 1 << digits).contains(range)
        || range.lo == range.hi && through_float(range.lo) == range.lo
    {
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
