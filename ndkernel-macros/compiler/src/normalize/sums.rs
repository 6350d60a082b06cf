//! Sums, products and distances of integers.
//!
//! ```text
//! bias + 4 * c + a + 2 * (b + 2 * d) - 1        abs(b - a + c)
//!     a + (b << 1) + (c + d << 2) + (bias - 1)      abs_diff(a, b + c)
//! ```

use super::Normalizer;
use super::choices::{as_operation, with_blend_range};
use super::order::order;
use super::parts::{MOST_OPERANDS, Sum, gcd, operands};
use crate::ir::*;

/// Weights and terms stay within this, so that no grouping of them can overflow an `i128`.
const WIDEST: Range = Range::new(-(1 << 100), 1 << 100);

impl Normalizer {
    pub(super) fn sum(&mut self, graph: &mut Graph, node: NodeId) -> Option<NodeId> {
        let sum = self.terms(graph, node)?;
        if let [(choice, weight)] = sum.terms[..]
            && let (Op::Select, &[test, then, otherwise]) =
                (graph[choice].op, &graph[choice].args[..])
            && let (Some(then), Some(otherwise)) = (graph[then].as_int(), graph[otherwise].as_int())
        {
            // `255 * (a > b) as u8` is a choice of literals too.
            let [then, otherwise] =
                [then, otherwise].map(|arm| graph.int(arm * weight + sum.constant));
            return Some(graph.select(test, then, otherwise));
        }
        let total = sum.node(graph);
        let Traits { data, assumed, .. } = graph[total].traits;
        Some(match as_operation(graph, total) {
            Some(distance) => self.node(graph, distance),
            None if !data && !assumed => graph.collected(total),
            None => with_blend_range(graph, total),
        })
    }

    /// The terms of `node`, each in normal form.
    fn terms(&mut self, graph: &mut Graph, node: NodeId) -> Option<Sum> {
        let is_multiple =
            |part: NodeId| graph[part].linear.terms.len() == 1 && graph[part].linear.constant == 0;
        let stays =
            |part: NodeId| self.is_shared(part) && graph[part].traits.data && !is_multiple(part);
        let written = Sum::down_to(graph, node, &stays);
        let is_open = written.terms.iter().all(|term| term.0 != node);
        (is_open && written.terms.len() <= MOST_OPERANDS).then_some(())?;
        let mut sum = Linear::literal(written.constant);
        for (term, weight) in written.terms {
            let term = self.node(graph, term);
            let (term, factor) = without_literal(graph, term);
            let term = term.map_or(Linear::literal(1), Linear::atom);
            sum = sum.plus(weight.checked_mul(factor)?, &term)?;
        }
        let sum = Sum { terms: sum.terms, constant: sum.constant };
        let fits = |&(term, weight): &(NodeId, i128)| {
            WIDEST.contains(graph[term].range.union(Range::BIT).mul(Range::exactly(weight)))
        };
        (sum.terms.iter().all(fits) && WIDEST.contains(Range::exactly(sum.constant))).then_some(sum)
    }

    /// What moves with the most indices is multiplied first, then the rest, and a literal last.
    pub(super) fn product(&mut self, graph: &mut Graph, node: NodeId) -> Option<NodeId> {
        let (mut factors, mut literal) = (Vec::new(), 1i128);
        let stays = |part: NodeId| self.is_shared(part) || graph[part].deps.is_empty();
        for factor in operands(graph, node, &stays) {
            let normal = self.node(graph, factor);
            let is_free = !self.is_shared(factor) || graph[normal].as_int().is_some();
            let (rest, weight) =
                if is_free { without_literal(graph, normal) } else { (Some(normal), 1) };
            literal =
                literal.checked_mul(weight).filter(|&all| WIDEST.contains(Range::exactly(all)))?;
            factors.extend(rest);
        }
        factors.sort_by(|&a, &b| order(graph, a, b));
        let indices = |factor: NodeId| {
            graph[factor].deps.iter().filter(|dep| matches!(dep, Dep::Index(_))).count()
        };
        let most = factors.iter().map(|&factor| indices(factor)).max()?;
        let groups: (Vec<_>, Vec<_>) = factors.iter().partition(|&&factor| indices(factor) == most);
        let mut multiply =
            |group: Vec<NodeId>| group.into_iter().reduce(|a, b| graph.binary(Op::Mul, a, b));
        let groups = [groups.0, groups.1].into_iter().filter_map(&mut multiply).collect();
        let product = multiply(groups)?;
        Some(Sum { terms: vec![(product, literal)], constant: 0 }.node(graph))
    }

    /// The terms that are added, against those that are taken away.
    pub(super) fn distance(&mut self, graph: &mut Graph, node: NodeId) -> Option<NodeId> {
        let written = graph[node].args.clone();
        let difference = match written[..] {
            [a, b] => graph.binary(Op::Sub, a, b),
            _ => written[0],
        };
        let stays = written.len() == 1
            && (self.is_shared(difference) || graph[difference].bare != difference);
        let sum = self.terms(graph, difference).filter(|_| !stays)?;
        let regrouped = [1, -1].map(|sign| {
            let terms = sum.terms.iter().map(|&(term, weight)| (term, sign * weight));
            let terms = terms.filter(|term| term.1 > 0).collect();
            Sum { terms, constant: (sign * sum.constant).max(0) }.node(graph)
        });
        let bits = |graph: &Graph, sides: &[NodeId]| {
            sides
                .iter()
                .map(|&side| graph[side].range)
                .reduce(Range::union)
                .map(|all| IntTy::holding(all).bits)
        };
        let mut sides = match bits(graph, &regrouped) <= bits(graph, &written) {
            true => regrouped.to_vec(),
            false => written.iter().map(|&side| self.node(graph, side)).collect(),
        };
        sides.sort_by(|&a, &b| order(graph, a, b));
        Some(match sides[..] {
            [a, b] if graph[b].as_int() != Some(0) => graph.binary(Op::AbsDiff, a, b),
            _ => graph.unary(Op::Abs, sides[0]),
        })
    }
}

/// `node` as a literal times the rest, if there is a rest.
fn without_literal(graph: &Graph, node: NodeId) -> (Option<NodeId>, i128) {
    let args = &graph[node].args;
    let literal = |at: usize| graph[args[at]].as_int();
    let (rest, factor) = match graph[node].op {
        Op::Int(value) => return (None, value),
        Op::Neg => (args[0], -1),
        Op::Shl if let Some(count) = literal(1) => (args[0], 1 << count),
        Op::Mul if let Some(factor) = literal(0) => (args[1], factor),
        _ => return (Some(node), 1),
    };
    let (inner, more) = without_literal(graph, rest);
    factor.checked_mul(more).map_or((Some(rest), factor), |factor| (inner, factor))
}

impl Sum {
    /// In normal form. What no loop changes is added up by itself, and whole words come last, so
    /// that as much as can be is added within 32 bits.
    pub fn node(&self, graph: &mut Graph) -> NodeId {
        let common = self.terms.iter().fold(self.constant, |common, term| gcd(common, term.1));
        if common > 1 && self.terms.iter().any(|term| graph[term.0].traits.data) {
            let terms = self.terms.iter().map(|&(term, weight)| (term, weight / common)).collect();
            let rest = Self { terms, constant: self.constant / common }.node(graph);
            return scaled(graph, rest, common);
        }
        let mut terms = self.terms.clone();
        terms.sort_by(|a, b| a.1.abs().cmp(&b.1.abs()).then_with(|| order(graph, a.0, b.0)));
        let is_word = |&(term, _): &(NodeId, i128)| graph[term].range.abs().hi >= i32::MAX.into();
        let (words, narrow): (Vec<_>, Vec<_>) = terms.into_iter().partition(is_word);
        let (fixed, moving): (Vec<_>, Vec<_>) =
            narrow.into_iter().partition(|term| graph[term.0].deps.is_empty());
        let literal = (self.constant != 0).then(|| Signed {
            size: graph.int(self.constant.abs()),
            is_negative: self.constant < 0,
        });
        let [moving, fixed, words] = [moving, fixed, words].map(|terms| weighted(graph, &terms));
        let fixed = added(graph, fixed.into_iter().chain(literal));
        let parts = if moving.is_some() { [moving, fixed, words] } else { [words, fixed, None] };
        let total = parts.into_iter().flatten().reduce(|a, b| a.plus(graph, b));
        match total {
            None => graph.int(0),
            Some(Signed { size, is_negative: true }) => graph.unary(Op::Neg, size),
            Some(Signed { size, .. }) => size,
        }
    }
}

/// A part of a sum, which is to be added or taken away.
#[derive(Clone, Copy)]
struct Signed {
    size: NodeId,
    is_negative: bool,
}

impl Signed {
    fn plus(self, graph: &mut Graph, other: Self) -> Self {
        let (op, a, b) = match (self.is_negative, other.is_negative) {
            (false, true) => (Op::Sub, self, other),
            (true, false) => (Op::Sub, other, self),
            _ => (Op::Add, self, other),
        };
        Self { size: graph.binary(op, a.size, b.size), is_negative: a.is_negative }
    }
}

fn added(graph: &mut Graph, parts: impl IntoIterator<Item = Signed>) -> Option<Signed> {
    let mut parts = Vec::from_iter(parts);
    parts.sort_by_key(|part| part.is_negative);
    parts.into_iter().reduce(|a, b| a.plus(graph, b))
}

/// Neighbours whose weights have one size share their multiplication.
fn weighted(graph: &mut Graph, terms: &[(NodeId, i128)]) -> Option<Signed> {
    let mut groups = Vec::new();
    for alike in terms.chunk_by(|a, b| a.1.abs() == b.1.abs()) {
        let parts = alike.iter().map(|&(size, weight)| Signed { size, is_negative: weight < 0 });
        let group = added(graph, parts)?;
        groups.push(Signed { size: scaled(graph, group.size, alike[0].1.abs()), ..group });
    }
    added(graph, groups)
}

fn scaled(graph: &mut Graph, node: NodeId, factor: i128) -> NodeId {
    if factor.count_ones() == 1 && factor < 1 << 63 && graph[node].traits.data {
        return graph.with_int(Op::Shl, node, factor.ilog2().into());
    }
    let factor = graph.int(factor);
    graph.binary(Op::Mul, factor, node)
}
