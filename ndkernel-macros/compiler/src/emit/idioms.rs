//! Arithmetic idioms that vector instruction sets have short forms for.
//!
//! Each recogniser gives plain data that equals the node wherever the node's ranges hold. Under an
//! `Assume` that is only inside its branch, so a back end whose lanes can disturb each other passes
//! `bare` nodes.

#[cfg(test)]
mod tests;

use crate::ir::{Comparison, Graph, Linear, NodeId, Op, Range, Ty};
use std::collections::HashMap;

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

/// `node` as `value >> count`, which a division by a power of two also is.
pub fn right_shift(graph: &Graph, node: NodeId) -> Option<(NodeId, u32)> {
    let node = unassumed(graph, node);
    let divisor = graph.literal_divisor(node).filter(|_| graph[node].ty == Ty::Int)?;
    (divisor.count_ones() == 1).then(|| (graph[node].args[0], divisor.ilog2()))
}

/// A weighted mean as a chain of halving adds, none of which leaves the range of the terms.
///
/// `(7 * a + b + 4) >> 3` starts from one term and takes in the others:
/// `(((((a + b) >> 1) + a) >> 1) + a + 1) >> 1`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Blend<T = NodeId> {
    pub first: T,
    pub steps: Vec<Halving<T>>,
}

/// `so_far = (so_far + term + rounds) >> 1`. Without a term, 0 is added.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Halving<T = NodeId> {
    pub term: Option<T>,
    pub rounds: bool,
}

impl<T: Copy + Eq> Blend<T> {
    /// `sum >> count`. Step `i` of a chain adds its term and its rounding with the weight `2^i`, and
    /// the first term has the weight 1. Rounding down at each step is the same as once at the end.
    pub fn of_sum(sum: &Sum<T>, count: u32) -> Option<Self> {
        let whole = 1i128 << count;
        if sum.terms.len() < 2 || !(0..whole).contains(&sum.constant) {
            return None;
        }
        sum.terms.iter().find_map(|&(first, _)| {
            let rest = |&(term, weight): &(T, i128)| (term, weight - i128::from(term == first));
            let rest: Vec<_> = sum.terms.iter().map(rest).collect();
            let mut taken = 0;
            for &(_, weight) in &rest {
                ((0..whole).contains(&weight) && taken & weight == 0).then(|| taken |= weight)?;
            }
            let step = |bit: u32| Halving {
                term: rest.iter().find(|term| term.1 >> bit & 1 == 1).map(|term| term.0),
                rounds: sum.constant >> bit & 1 == 1,
            };
            Some(Self { first, steps: (0..count).map(step).collect() })
        })
    }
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

/// `x / divisor` as `(x * factor) >> shift`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reciprocal {
    pub factor: i128,
    pub shift: u32,
}

impl Reciprocal {
    /// The smallest one that is exact for every `x` in `0..=largest`, with a shift of at least
    /// `least_shift`: 16 or 32 suits an instruction that keeps the high half of a product.
    pub fn of(divisor: i128, largest: i128, least_shift: u32) -> Option<Self> {
        if divisor < 1 || largest < 0 {
            return None;
        }
        // The error grows with `x`, and has least room just below a multiple of the divisor.
        let below_multiple = (largest - (largest % divisor + 1) % divisor).max(0);
        (least_shift..126).find_map(|shift| {
            let factor = ((1 << shift) - 1) / divisor + 1;
            let exact = |x: i128| x.checked_mul(factor).is_some_and(|y| y >> shift == x / divisor);
            (exact(largest) && exact(below_multiple)).then_some(Self { factor, shift })
        })
    }
}

/// Respells choices as the operations that they amount to, so that a back end meets one spelling:
/// `if a > b { a } else { b }` is `max(a, b)`, `if a > b { a - b } else { 0 }` is `max(a - b, 0)`,
/// and `max(a, b) - min(a, b)` and `if a > b { a - b } else { b - a }` are `abs_diff(a, b)`.
/// A blend with a variable weight gets its true range, in an `Assume` that holds wherever the ranges
/// under it do.
#[derive(Default)]
pub struct Respelling {
    done: HashMap<NodeId, NodeId>,
}

impl Respelling {
    pub fn node(&mut self, graph: &mut Graph, node: NodeId) -> NodeId {
        // An access keeps its identity, by which stores and loads are matched.
        if matches!(graph[node].op, Op::Index(_) | Op::Load { .. }) {
            return node;
        }
        if let Some(&new) = self.done.get(&node) {
            return new;
        }
        let args = graph[node].args.clone();
        let args: Vec<_> = args.iter().map(|&arg| self.node(graph, arg)).collect();
        let rebuilt = graph.with_args(node, &args);
        let new = respelled(graph, rebuilt).unwrap_or(rebuilt);
        self.done.insert(node, new);
        new
    }
}

fn respelled(graph: &mut Graph, node: NodeId) -> Option<NodeId> {
    let args = graph[node].args.clone();
    if graph[node].ty != Ty::Int || !graph[node].range.is_bounded() {
        return None;
    }
    match graph[node].op {
        Op::Add if let Some(range) = weighted_range(graph, node) => {
            Some(graph.unary(Op::Assume(range), node))
        }
        Op::Select => respelled_choice(graph, args[0], args[1], args[2]),
        Op::Sub if (graph[args[0]].op, graph[args[1]].op) == (Op::Max, Op::Min) => {
            let (high, low) = (graph[args[0]].args.clone(), &graph[args[1]].args);
            let same = high == *low || (high[0], high[1]) == (low[1], low[0]);
            same.then(|| graph.binary(Op::AbsDiff, high[0], high[1]))
        }
        _ => None,
    }
}

/// A tighter range for a sum of products whose weights cancel, as in `a * w + b * (255 - w)`.
fn weighted_range(graph: &Graph, node: NodeId) -> Option<Range> {
    let sum = Sum::of(graph, node);
    let is_product = |term: NodeId| {
        graph[term].op == Op::Mul && graph[term].args.iter().all(|&arg| graph[arg].range.lo >= 0)
    };
    let (products, rest): (Vec<_>, Vec<_>) =
        sum.terms.iter().partition(|&&(term, by)| is_product(term) && by > 0);
    (2..=4).contains(&products.len()).then_some(())?;
    // Either factor of a product may be its weight.
    let bound = |choice: u32| {
        let mut total = Linear::default();
        for (at, &(product, by)) in products.iter().enumerate() {
            let side = (choice >> at & 1) as usize;
            let (value, weight) = (graph[product].args[side], graph[product].args[1 - side]);
            total = total.plus(by.checked_mul(graph[value].range.hi)?, &graph[weight].linear)?;
        }
        Some(graph.linear_range(&total).hi)
    };
    let highest = (0..1 << products.len()).filter_map(bound).min()?;
    let highest =
        highest.checked_add(Sum { terms: rest, constant: sum.constant }.range(graph).hi)?;
    (highest < graph[node].range.hi).then(|| Range::new(graph[node].range.lo, highest))
}

fn respelled_choice(
    graph: &mut Graph,
    test: NodeId,
    then: NodeId,
    otherwise: NodeId,
) -> Option<NodeId> {
    let Op::Compare(Comparison::Less | Comparison::LessEqual) = graph[test].op else { return None };
    let (low, high) = (graph[test].args[0], graph[test].args[1]);
    if graph[low].ty != Ty::Int || graph[then].traits.pinned || graph[otherwise].traits.pinned {
        return None;
    }
    // `margin` is not negative where `then` is chosen, and not positive elsewhere.
    let (margin, gain) = (graph.difference(high, low)?, graph.difference(then, otherwise)?);
    let is_times = |factor: i128| margin.times(factor).is_some_and(|scaled| scaled == gain);
    let (then, otherwise) = (graph[then].bare, graph[otherwise].bare);
    if is_times(1) || is_times(-1) {
        return Some(graph.binary(if is_times(1) { Op::Max } else { Op::Min }, then, otherwise));
    }
    (is_times(2) && *graph[then].linear == margin).then(|| graph.unary(Op::Abs, then))
}
