//! Chains of `min`, `max`, `&`, `|` or `^`, and clamps.
//!
//! ```text
//! 1 & x        max(min(v, 255), 0)        max(b - 3, a)        (a and b are bytes)
//!     x & 1        sat::<u8>(v)               max(a, sat::<u8>(b - 3))
//! ```

use super::Normalizer;
use super::choices::opposite;
use super::comparisons::with_tests_of_axes;
use super::order::order;
use super::parts::{Clamp, operands};
use crate::ir::*;
use std::collections::{BTreeSet, HashMap};

impl Normalizer {
    pub(super) fn chain(&mut self, graph: &mut Graph, node: NodeId) -> Option<NodeId> {
        let (op, mut parts) = (graph[node].op, Vec::new());
        for written in operands(graph, node, &|part| self.is_shared(part)) {
            let part = self.node(graph, written);
            // A choice may have become a link of this chain.
            let is_link = graph[part].op == op && !self.is_shared(written);
            let is_shared = |link: NodeId| self.is_shared(link);
            parts.extend(if is_link { operands(graph, part, &is_shared) } else { vec![part] });
        }
        if parts.iter().any(|&part| compares_floats(graph, part)) {
            return None;
        }
        if graph[node].ty == Ty::Bool {
            parts = with_tests_of_axes(graph, op, parts);
            parts = self.joined_tests(graph, op, parts);
            // `!a || !b` is `!(a && b)`, so that a test for leaving a frame is that for staying in it.
            if op == Op::Or && parts.iter().any(|&part| is_off_an_axis(graph, part)) {
                let opposites = Vec::from_iter(parts.iter().map(|&part| opposite(graph, part)));
                let all = graph.all(opposites);
                let all = self.node(graph, all);
                return Some(graph.unary(Op::Not, all));
            }
        } else if matches!(op, Op::Min | Op::Max) && graph[node].traits.data {
            if IntTy::I32.range().contains(graph[node].range) && Clamp::of(graph, node).is_none() {
                for part in &mut parts {
                    *part = with_saturated_terms(graph, *part, IntTy::I32, &is_sum_of_words);
                }
            }
            keep_narrow(graph, &mut parts, IntTy::holding(graph[node].range), op);
        }
        parts.sort_by(|&a, &b| order(graph, a, b));
        if op != Op::Xor {
            parts.dedup();
        }
        let (fixed, moving) = parts.into_iter().partition(|&part| graph[part].deps.is_empty());
        let mut join = |parts: Vec<NodeId>| parts.into_iter().reduce(|a, b| graph.binary(op, a, b));
        let groups = [moving, fixed].into_iter().filter_map(&mut join).collect();
        let chain = join(groups)?;
        Some(clamp(graph, chain))
    }
}

fn is_off_an_axis(graph: &Graph, test: NodeId) -> bool {
    graph[test].op == Op::Not && graph[graph[test].args[0]].op == Op::Inside
}

fn compares_floats(graph: &Graph, test: NodeId) -> bool {
    match graph[test].op {
        Op::Not => compares_floats(graph, graph[test].args[0]),
        Op::Compare(_) => graph[graph[test].args[0]].ty.is_float(),
        _ => false,
    }
}

/// A sum that leaves `result`, the type of the whole chain, only on the side where it loses, may
/// saturate there. It then needs no wider lanes than its terms.
fn keep_narrow(graph: &mut Graph, parts: &mut [NodeId], result: IntTy, op: Op) {
    let fits = |graph: &Graph, node: NodeId| result.range().contains(graph[node].range);
    let loses = |range: Range| match op {
        Op::Max => range.hi <= result.range().hi,
        _ => range.lo >= result.range().lo,
    };
    if result.bits > 16
        || !parts.iter().any(|&part| fits(graph, part) && graph[part].as_int().is_none())
    {
        return;
    }
    for part in parts {
        let Node { op, range, ref args, .. } = graph[*part];
        if matches!(op, Op::Add | Op::Sub)
            && loses(range)
            && args.iter().all(|&arg| fits(graph, arg))
        {
            *part = graph.unary(Op::Sat(result), *part);
        }
    }
}

/// `node`, with each term of its `min` and `max` saturated to `ty` if it is wider and `suits`.
/// Saturation keeps order, so that changes no result that is within `ty`.
pub fn with_saturated_terms(
    graph: &mut Graph,
    node: NodeId,
    ty: IntTy,
    suits: &dyn Fn(&Graph, NodeId) -> bool,
) -> NodeId {
    let (mut wide, mut pending) = (BTreeSet::new(), vec![node]);
    while let Some(part) = pending.pop() {
        let Node { op, range, ref args, .. } = graph[part];
        let is_extreme = matches!(op, Op::Min | Op::Max);
        if (is_extreme && part == node || !ty.range().contains(range)) && wide.insert(part) {
            pending.extend(args.iter().filter(|_| is_extreme));
        }
    }
    let mut narrow = HashMap::new();
    for part in wide {
        let Node { op, ref args, .. } = graph[part];
        let args = Vec::from_iter(args.iter().map(|arg| *narrow.get(arg).unwrap_or(arg)));
        let new = match op {
            Op::Min | Op::Max => graph.with_args(part, &args),
            _ if suits(graph, part) => graph.unary(Op::Sat(ty), part),
            _ => part,
        };
        narrow.insert(part, new);
    }
    *narrow.get(&node).unwrap_or(&node)
}

/// Such a sum saturates in one instruction, and then nothing needs a 33rd bit.
fn is_sum_of_words(graph: &Graph, node: NodeId) -> bool {
    let is_word = |&arg: &NodeId| IntTy::I32.range().contains(graph[arg].range);
    matches!(graph[node].op, Op::Add | Op::Sub) && graph[node].args.iter().all(is_word)
}

/// A clamp of data as one `sat` if that is what it is, and else with its lower limit first.
pub(super) fn clamp(graph: &mut Graph, node: NodeId) -> NodeId {
    let is_own = graph[node].traits.data && !graph[node].traits.assumed;
    let Some(clamp) = Clamp::of(graph, node).filter(|_| is_own) else { return node };
    let Clamp { value, limits } = clamp;
    let types = [8, 16, 32, 64]
        .into_iter()
        .flat_map(|bits| [false, true].map(|signed| IntTy { bits, signed }));
    if let Some(ty) = types.into_iter().find(|ty| clamp.saturates_to(graph, ty.range())) {
        return graph.unary(Op::Sat(ty), value);
    }
    // The negation of an `i32` has 33 bits, unless it comes after the clamp.
    if graph[value].op == Op::Neg && graph[value].elem().bits() > 32 {
        let raised = graph.with_int(Op::Max, graph[value].args[0], -limits.hi);
        let clamped = graph.with_int(Op::Min, raised, -limits.lo);
        return graph.unary(Op::Neg, clamped);
    }
    let raised = graph.with_int(Op::Max, value, limits.lo);
    graph.with_int(Op::Min, raised, limits.hi)
}
