//! Clears away the stages that only rename an element, so that a window sees the borders of what it
//! reads, and moves signs outwards, so that a ring of negated bytes still holds bytes.
//!
//! ```text
//! let n[y, x] = -a[y, x];  let s[y, x] = min(|i| n[edge(y + i), x]);  out[y, x] = -s[y, x];
//!     let s[y, x] = max(|i| a[edge(y + i), x]);  out[y, x] = s[y, x];
//! ```

use super::*;
use std::collections::HashMap;

pub fn tidy_stages(graph: &mut Graph) {
    for at in 0..graph.stages.len() {
        // Floats of no fixed width are used only through their copies at a width.
        let Stage { value, .. } = graph.stages[at];
        if graph[value].ty == Ty::Float {
            continue;
        }
        let mut value = tidied(graph, value);
        if let Some(inner) = negated(graph, value).filter(|_| !only_reads(graph, value)) {
            let (stage, unsigned) =
                (StageId(graph.stages.len()), Stage { value: inner, ..graph.stages[at].clone() });
            let params = unsigned.params.clone();
            graph.stages.push(unsigned);
            let read = graph.make(Op::Stage { stage, guarded: false }, &params, Ty::Int);
            value = graph.unary(Op::Neg, read);
        }
        graph.stages[at].value = value;
    }
}

/// `node`, whose stages are tidy already.
pub fn tidied(graph: &mut Graph, node: NodeId) -> NodeId {
    rewritten(graph, node, &mut HashMap::new())
}

fn rewritten(graph: &mut Graph, node: NodeId, done: &mut HashMap<NodeId, NodeId>) -> NodeId {
    if !graph[node].traits.staged && !graph[node].traits.has_loop {
        return node;
    }
    if let Some(&known) = done.get(&node) {
        return known;
    }
    let args =
        Vec::from_iter(graph[node].args.clone().iter().map(|&arg| rewritten(graph, arg, done)));
    let mut new = graph.with_args(node, &args);
    let Node { op, ty, args, .. } = graph[new].clone();
    let inner = Vec::from_iter(args.iter().map(|&arg| negated(graph, arg)));
    let mut negation_of = |op: Op, args: &[NodeId]| {
        let opposite = graph.make(op, args, ty);
        graph.unary(Op::Neg, opposite)
    };
    new = match (op, &inner[..]) {
        (Op::Neg, &[Some(value)]) => value,
        (Op::Min, &[Some(a), Some(b)]) => negation_of(Op::Max, &[a, b]),
        (Op::Max, &[Some(a), Some(b)]) => negation_of(Op::Min, &[a, b]),
        (Op::Reduce(kind @ (Reduction::Min | Reduction::Max)), &[Some(term), ..]) => {
            let opposite = if kind == Reduction::Min { Reduction::Max } else { Reduction::Min };
            negation_of(Op::Reduce(opposite), &[&[term], &args[1..]].concat())
        }
        (Op::Reduce(_), _) if is_half_a_box(graph, op, args[0]) => {
            let inner = graph.expansion(args[0]);
            graph.with_args(new, &[&[inner], &args[1..]].concat())
        }
        (Op::Stage { stage, .. }, _) if is_alias(graph, stage) => graph.expansion(new),
        _ => new,
    };
    done.insert(node, new);
    new
}

/// Whether `term`, of the reduction `op`, is a stage that sums a run of a length that is not a
/// literal. Two such sums run best as one window, which keeps no row for each step of its radius.
fn is_half_a_box(graph: &Graph, op: Op, term: NodeId) -> bool {
    let Some(stage) = graph.stage_id(term) else { return false };
    let sum = &graph[graph.stages[stage.0].value];
    (op, sum.op, sum.ty) == (Op::Reduce(Reduction::Sum), op, Ty::Int)
        && matches!(sum.args[..], [read, index] if only_reads(graph, read) && graph.literal_count(index).is_none())
}

/// The integer that `node` is the negation of.
fn negated(graph: &Graph, node: NodeId) -> Option<NodeId> {
    let Node { op, ty, range, ref args, .. } = graph[node];
    (op == Op::Neg && ty == Ty::Int && range.is_bounded()).then(|| args[0])
}

/// The one element that `value` is, but for a sign or a `pad`.
fn element(graph: &Graph, value: NodeId) -> Option<NodeId> {
    let is_free = |nodes: &[NodeId]| nodes.iter().all(|&node| !graph[node].traits.effectful);
    match (graph[value].op, &graph[value].args[..]) {
        (Op::Neg, &[inner]) => element(graph, inner),
        (Op::Select, &[test, inner, outside]) if is_free(&[test, outside]) => {
            Some(inner).filter(|&inner| element(graph, inner) == Some(inner))
        }
        (Op::Load { .. } | Op::Stage { .. }, indices) if is_free(indices) => Some(value),
        _ => None,
    }
}

fn only_reads(graph: &Graph, value: NodeId) -> bool {
    element(graph, value).is_some()
}

/// A stage with a shape may be used under a border form, which must then stay next to the read.
fn is_alias(graph: &Graph, stage: StageId) -> bool {
    let Stage { ref params, rank, value, .. } = graph.stages[stage.0];
    let has_shape = params[..rank].iter().any(|&index| graph[index].range.hi <= Range::SIZE.hi);
    let is_plain = |&index: &NodeId| params.contains(&index) || graph[index].deps.is_empty();
    element(graph, value).is_some_and(|read| !has_shape || graph[read].args.iter().all(is_plain))
}
