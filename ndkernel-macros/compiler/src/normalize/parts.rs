//! Takes an integer expression apart, whatever its grouping: into a sum, a chain or a clamp.

use crate::ir::{Graph, NodeId, Op, Range, Ty};

/// The most operands that a sum or a chain is opened to. Rebuilt, it is as deep as it is long.
pub(super) const MOST_OPERANDS: usize = 128;

/// `node` without the assumptions that are wrapped directly round it.
pub fn unassumed(graph: &Graph, mut node: NodeId) -> NodeId {
    while let Op::Assume(_) = graph[node].op {
        node = graph[node].args[0];
    }
    node
}

/// The greatest factor that two weights share.
pub fn gcd(a: i128, b: i128) -> i128 {
    if b == 0 { a.abs() } else { gcd(b, a % b) }
}

/// `constant + Σ weight * term`
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sum<T = NodeId> {
    /// In ascending order of node, with weights that are not 0.
    pub terms: Vec<(T, i128)>,
    pub constant: i128,
}

impl Sum {
    /// Opens `node` down to terms that are not linear.
    pub fn of(graph: &Graph, node: NodeId) -> Self {
        Self::down_to(graph, node, &|_| false)
    }

    /// As [`Sum::of`], but a part for which `is_term` holds, such as a shared one, stays whole.
    pub fn down_to(graph: &Graph, node: NodeId, is_term: &dyn Fn(NodeId) -> bool) -> Self {
        let node = unassumed(graph, node);
        let whole = || Self { terms: vec![(node, 1)], constant: 0 };
        Self::opened(graph, node, is_term).unwrap_or_else(whole)
    }

    /// `None` on overflow.
    fn opened(graph: &Graph, root: NodeId, is_term: &dyn Fn(NodeId) -> bool) -> Option<Self> {
        // Users come after their arguments, so taking the last first opens each node once.
        let mut pending = std::collections::BTreeMap::from([(root, 1i128)]);
        let mut sum = Self { terms: Vec::new(), constant: 0 };
        while let Some((node, weight)) = pending.pop_last() {
            let parts = linear_parts(graph, node);
            let stays =
                |(parts, _): &(Vec<_>, _)| !parts.is_empty() && node != root && is_term(node);
            let Some((parts, constant)) = parts.filter(|parts| !stays(parts)) else {
                sum.terms.extend((weight != 0).then_some((node, weight)));
                continue;
            };
            sum.constant = sum.constant.checked_add(constant.checked_mul(weight)?)?;
            for (part, factor) in parts {
                let total = pending.entry(part).or_default();
                *total = total.checked_add(weight.checked_mul(factor)?)?;
            }
        }
        sum.terms.reverse();
        Some(sum)
    }

    pub fn range(&self, graph: &Graph) -> Range {
        let term = |&(node, weight): &(NodeId, i128)| graph[node].range.mul(Range::exactly(weight));
        self.terms.iter().map(term).fold(Range::exactly(self.constant), Range::add)
    }
}

/// The weighted arguments and the constant that `node` is the sum of, if it is linear in them.
fn linear_parts(graph: &Graph, node: NodeId) -> Option<(Vec<(NodeId, i128)>, i128)> {
    let args = &graph[node].args;
    let literal = |at: usize| graph[args[at]].as_int();
    Some(match graph[node].op {
        _ if graph[node].ty != Ty::Int => return None,
        Op::Int(value) => (vec![], value),
        Op::Add => (vec![(args[0], 1), (args[1], 1)], 0),
        Op::Sub => (vec![(args[0], 1), (args[1], -1)], 0),
        Op::Neg => (vec![(args[0], -1)], 0),
        Op::Not => (vec![(args[0], -1)], -1),
        Op::Shl => (vec![(args[0], 1 << literal(1)?)], 0),
        Op::Mul => match literal(0) {
            Some(factor) => (vec![(args[1], factor)], 0),
            None => (vec![(args[0], literal(1)?)], 0),
        },
        _ => return None,
    })
}

/// `value`, brought within `limits`. An end that `value` cannot pass is that of its own range.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Clamp {
    pub value: NodeId,
    pub limits: Range,
}

impl Clamp {
    /// Any nest of `sat`, and of `min` and `max` with literals, on an integer.
    pub fn of(graph: &Graph, node: NodeId) -> Option<Self> {
        let node = unassumed(graph, node);
        let args = &graph[node].args;
        let (value, limits) = match graph[node].op {
            Op::Sat(ty) if graph[args[0]].ty == Ty::Int => (args[0], ty.range()),
            op @ (Op::Min | Op::Max) => {
                let orders = [(args[0], args[1]), (args[1], args[0])].into_iter();
                let (value, limit) = orders
                    .filter_map(|(value, limit)| Some((value, graph[limit].as_int()?)))
                    .next()?;
                let ends = if op == Op::Min { (i128::MIN, limit) } else { (limit, i128::MAX) };
                (value, Range::new(ends.0, ends.1))
            }
            _ => return None,
        };
        let inner = Self::of(graph, value).unwrap_or(Self { value, limits: graph[value].range });
        Some(Self { value: inner.value, limits: inner.limits.clamp(limits) })
    }

    /// Whether saturating to `range` instead gives the same value.
    pub fn saturates_to(self, graph: &Graph, range: Range) -> bool {
        let held = graph[self.value].range;
        held.clamp(range) == held.clamp(self.limits)
    }
}

/// What a nest of `node`'s operation combines, from left to right. A part for which `is_operand`
/// holds stays whole.
pub fn operands(graph: &Graph, node: NodeId, is_operand: &dyn Fn(NodeId) -> bool) -> Vec<NodeId> {
    let (mut found, mut pending) = (Vec::new(), vec![node]);
    while let Some(next) = pending.pop() {
        let continues = graph[next].op == graph[node].op && (next == node || !is_operand(next));
        match continues && found.len() + pending.len() < MOST_OPERANDS {
            true => pending.extend(graph[next].args.iter().rev()),
            false => found.push(next),
        }
    }
    found
}

/// `value` as `total op term`, for an `op` that may take its terms in any order.
pub fn as_update(graph: &mut Graph, value: NodeId, total: NodeId) -> Option<(Op, NodeId)> {
    let dep = graph.dep_of(total);
    let (is_total, is_apart) = (
        |graph: &Graph, part: NodeId| graph[part].bare == total,
        |graph: &Graph, part: NodeId| !graph[part].depends_on(dep),
    );
    let (op, term) = match graph[value].op {
        Op::Add | Op::Sub if graph[value].ty == Ty::Int => {
            let mut sum = Sum::down_to(graph, value, &|part| is_apart(graph, part));
            let at = sum.terms.iter().position(|&(part, by)| is_total(graph, part) && by == 1)?;
            sum.terms.remove(at);
            (Op::Add, sum.node(graph))
        }
        op @ (Op::Mul | Op::And | Op::Or | Op::Xor | Op::Min | Op::Max) => {
            let mut parts = operands(graph, value, &|part| is_apart(graph, part));
            let is_exact = !graph[value].ty.is_float();
            (is_exact || parts.len() == 2 && op != Op::Mul).then_some(())?;
            parts.remove(parts.iter().position(|&part| is_total(graph, part))?);
            (op, parts.into_iter().reduce(|a, b| graph.binary(op, a, b))?)
        }
        _ => return None,
    };
    is_apart(graph, term).then_some((op, term))
}
