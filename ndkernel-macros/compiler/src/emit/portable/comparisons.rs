//! Finds the kernels in which LLVM could turn `a < c || b < c` into `vminnm(a, b) < c`, which loses
//! one operand if the other is a signalling NaN. It needs two comparisons that share a side.

use crate::analysis::walk::Walk;
use crate::ir::*;
use std::collections::BTreeSet;

pub fn may_merge_comparisons(graph: &mut Graph, body: &[Stmt], results: &[NodeId]) -> bool {
    let (mut outside, mut nests) = (results.to_vec(), Vec::new());
    parted(body, &mut outside, &mut nests);
    let outside = float_orders(graph, graph.reachable(outside));
    has_a_pair(graph, &outside)
        || nests.into_iter().any(|nest| {
            let own = float_orders(graph, graph.nodes_in(&nest.body));
            has_a_pair(graph, &(&own | &outside))
                || own.into_iter().any(|order| meets_its_copy(graph, order, nest))
        })
}

/// Collects the innermost loops, and the nodes of all the other statements.
fn parted<'a>(body: &'a [Stmt], outside: &mut Vec<NodeId>, nests: &mut Vec<&'a Loop>) {
    for stmt in body {
        match stmt {
            Stmt::For(nest) if nest.is_innermost() => nests.push(nest),
            _ => {
                outside.extend(stmt.nodes());
                stmt.blocks().into_iter().for_each(|block| parted(block, outside, nests));
            }
        }
    }
}

fn float_orders(graph: &Graph, nodes: impl IntoIterator<Item = NodeId>) -> BTreeSet<NodeId> {
    let is_order = |&node: &NodeId| {
        matches!(graph[node].op, Op::Compare(Comparison::Less | Comparison::LessEqual))
            && graph[graph[node].args[0]].ty.is_float()
    };
    nodes.into_iter().filter(is_order).collect()
}

/// One value can have several names, but LLVM cannot know that an input's element equals a scalar.
fn has_a_pair(graph: &Graph, orders: &BTreeSet<NodeId>) -> bool {
    let is_scalar = |side: NodeId| matches!(graph[side].op, Op::Input(_) | Op::Float(..));
    let is_element =
        |side: NodeId| matches!(graph[side].op, Op::Load { .. }) && !graph.array_of(side).writable;
    let differ = |(&a, &b): (&NodeId, &NodeId)| {
        is_scalar(a) && is_element(b) || is_element(a) && is_scalar(b)
    };
    let may_share =
        |a: &Node, b: &Node| a.op == b.op && !a.args.iter().zip(b.args.iter()).all(differ);
    orders.iter().any(|&a| orders.range(..a).any(|&b| may_share(&graph[a], &graph[b])))
}

/// The copies of an unrolled body meet in what it keeps from one iteration to the next.
fn meets_its_copy(graph: &mut Graph, order: NodeId, nest: &Loop) -> bool {
    let kept = Vec::from_iter(statements(&nest.body).into_iter().filter_map(|stmt| match *stmt {
        Stmt::Set { place, .. } if !graph[place].depends_on(graph.dep_of(nest.index)) => {
            Some(place)
        }
        _ => None,
    }));
    let sides = graph[order].args.clone();
    let is_new_each_time = |&side: &NodeId| {
        // Such as the best term so far.
        kept.contains(&side)
            || graph
                .accesses(graph.reachable([side]))
                .into_iter()
                .any(|access| matches!(graph.walk(access, nest.index), Walk::Step(_)))
    };
    !kept.is_empty() && !sides.iter().all(is_new_each_time)
}
