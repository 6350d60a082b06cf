//! Comparisons with a common side, as one comparison of an extreme.
//!
//! ```text
//! a - c > t && b - c > t && d - c > t        a < t || b < t || d < t
//!     c + t < min(a, b, d)                       min(a, b, d) < t
//! ```
//! Extremes keep the width of their terms, and chains of them can share their parts. Two comparisons
//! that keep an index on an axis become the test that `pad` and `inside` make.

use super::Normalizer;
use super::parts::Sum;
use crate::ir::*;
use std::collections::BTreeMap;

/// Two comparisons cost no more than an extreme and one comparison.
const FEWEST: usize = 3;
/// A longer common side may have parts that were computed once, and opening it would repeat them.
const MOST_COMMON_TERMS: usize = 3;

/// The sign of the term that differs, and the rest of a margin.
type Common = (i128, Vec<(NodeId, i128)>, i128);

/// `tests`, which `op` joins, with `0 <= i` and `i < N` as one where `N` is the length of an axis.
pub(super) fn with_tests_of_axes(graph: &mut Graph, op: Op, mut tests: Vec<NodeId>) -> Vec<NodeId> {
    while let Some((pair, index, size)) = ends_of_an_axis(graph, op, &tests) {
        tests.retain(|test| !pair.contains(test));
        let index = graph.node_of(&index);
        let inside = graph.binary(Op::Inside, index, size);
        tests.push(if op == Op::And { inside } else { graph.unary(Op::Not, inside) });
    }
    tests
}

/// Two of `tests` that hold an index between 0 and a size, or with `Or` that fail to.
fn ends_of_an_axis(
    graph: &Graph,
    op: Op,
    tests: &[NodeId],
) -> Option<([NodeId; 2], Linear, NodeId)> {
    // It is not negative just where its test leaves the outcome to the others.
    let slack = |&test: &NodeId| {
        let margin = super::choices::margin(graph, test).filter(|_| !graph[test].traits.data)?;
        match op {
            Op::And => Some((test, margin.offset(-1)?)),
            Op::Or => Some((test, margin.times(-1)?)),
            _ => None,
        }
    };
    let slacks = Vec::from_iter(tests.iter().filter_map(slack));
    let rises = |&(atom, weight): &(NodeId, i128)| weight > 0 || graph[atom].deps.is_empty();
    slacks.iter().filter(|(_, index)| index.terms.iter().all(rises)).find_map(|(low, index)| {
        slacks.iter().filter(|(high, _)| high != low).find_map(|(high, room)| {
            let length = index.plus(1, room)?.offset(1)?;
            let is_it =
                |&&size: &&NodeId| *graph[size].linear == length && graph[size].range.lo >= 0;
            let size = graph.arrays.iter().flat_map(|array| &array.shape).find(is_it)?;
            Some(([*low, *high], index.clone(), *size))
        })
    })
}

impl Normalizer {
    /// `tests`, which `op` joins, with each family of alike ones made into one.
    pub(super) fn joined_tests(
        &mut self,
        graph: &mut Graph,
        op: Op,
        mut tests: Vec<NodeId>,
    ) -> Vec<NodeId> {
        while op != Op::Xor
            && tests.len() >= FEWEST
            && let Some(((sign, mut terms, constant), family)) = self.largest_family(graph, &tests)
        {
            tests.retain(|test| !family.contains_key(test));
            let extreme = if (op == Op::And) == (sign > 0) { Op::Min } else { Op::Max };
            let extreme = family.into_values().reduce(|a, b| graph.binary(extreme, a, b));
            terms.extend(extreme.map(|extreme| (self.node(graph, extreme), sign)));
            let [low, high] = [-1, 1].map(|side| {
                let terms = terms.iter().map(|&(term, weight)| (term, side * weight));
                let terms = terms.filter(|term| term.1 > 0).collect();
                Sum { terms, constant: (side * constant).max(0) }.node(graph)
            });
            tests.push(graph.less(low, high));
        }
        tests
    }

    /// The most tests that differ in only one term, each with that term.
    fn largest_family(
        &self,
        graph: &Graph,
        tests: &[NodeId],
    ) -> Option<(Common, BTreeMap<NodeId, NodeId>)> {
        let mut families: BTreeMap<Common, BTreeMap<_, _>> = BTreeMap::new();
        for &test in tests {
            let Traits { pinned, assumed, has_loop, .. } = graph[test].traits;
            let margin = super::choices::margin(graph, test).filter(|margin| {
                let is_narrow = |term: &(NodeId, i128)| graph[term.0].elem().bits() <= 32;
                margin.terms.len() <= MOST_COMMON_TERMS + 1 && margin.terms.iter().all(is_narrow)
            });
            let Some(margin) = margin.filter(|_| !pinned && !assumed && !has_loop) else {
                continue;
            };
            // A test of an index is what proves its access, and the prover needs it as written.
            let may_differ = |&&(term, weight): &&(NodeId, i128)| {
                weight.abs() == 1 && graph[term].traits.data && !self.in_indices.contains(&term)
            };
            for &(term, sign) in margin.terms.iter().filter(may_differ) {
                let common = (sign, margin.without(term).terms, margin.constant);
                families.entry(common).or_default().insert(test, term);
            }
        }
        let large = families.into_iter().filter(|family| family.1.len() >= FEWEST);
        large.max_by_key(|family| family.1.len())
    }
}
