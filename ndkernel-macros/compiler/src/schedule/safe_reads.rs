//! Keeps the filling of a ring inside its operands.
//!
//! A ring holds a whole rectangle of its stage, and the entry has checked only the elements that
//! something uses. So a read that cannot be proved is padded: the value of such an element does not
//! matter. A test of the row's extremes spares most rows even that.

use super::*;
use crate::analysis::doubts::doubts;

/// `outer` are the indices of the loops round `body` that lie within `nest`.
pub fn with_safe_reads(
    graph: &mut Graph,
    nest: &Nest,
    outer: &[NodeId],
    body: Vec<Stmt>,
    facts: &Facts,
    checks: &[EntryCheck],
) -> Vec<Stmt> {
    let is_outside_rings = |graph: &Graph, access: NodeId| !graph.is_in_a_ring(access);
    let doubts = doubts(graph, &body, facts, checks, &is_outside_rings);
    if doubts.is_empty() {
        return body;
    }
    // A window in doubt at the ends of a row most likely does pass them, in every row, as where a
    // kernel tests for the frame's interior. Its padding then has a loop cut at those ends.
    let slides = |&(access, axis): &(NodeId, usize)| {
        let at = &graph[graph[access].args[axis]].linear;
        loops(&body).iter().any(|row| graph.step_along(at, row.index) == Some(1))
    };
    let may_all_pass = !doubts.iter().any(slides);
    let tests =
        doubts.iter().map(|&(access, axis)| is_always_inside(graph, nest, outer, access, axis));
    let tests = tests.collect::<Option<Vec<_>>>().filter(|_| may_all_pass);

    let mut padding = Substitution::default();
    for access in std::collections::BTreeSet::from_iter(doubts.into_iter().map(|doubt| doubt.0)) {
        let Node { args, ty, range, .. } = graph[access].clone();
        let indices = Vec::from_iter(args.iter().map(|&at| padding.node(graph, at)));
        let indices = Vec::from_iter(indices.into_iter().map(|at| graph[at].bare));
        let axes = indices.iter().zip(graph.array_of(access).shape.clone());
        let exists = Vec::from_iter(axes.map(|(&at, size)| graph.binary(Op::Inside, at, size)));
        let (exists, element) =
            (graph.all(exists), graph.load(graph.array_id(access), &indices, true));
        let any = graph.literal(0.clamp(range.lo, range.hi), ty);
        let padded = graph.select(exists, element, any);
        padding.insert(graph, access, padded);
    }
    let padded = graph.map_nodes(body.clone(), &mut |graph, node| padding.node(graph, node));
    // A branch with no loop in it would not keep the first arm's reads from being made.
    let condition = tests.filter(|_| !loops(&body).is_empty()).map(|tests| graph.all(tests));
    let Some(condition) = condition.filter(|&test| graph[test].op != Op::Bool(false)) else {
        return padded;
    };
    let as_fallback = |stmt: Stmt| match stmt {
        Stmt::For(nest) => Stmt::For(Loop { role: Role::Fallback, ..nest }),
        _ => stmt,
    };
    let otherwise =
        Substitution::default().block(graph, &padded).into_iter().map(as_fallback).collect();
    vec![Stmt::If { condition, then: body, otherwise }]
}

/// A test that `access` stays on its `axis` all along the row, if its index reads no data.
fn is_always_inside(
    graph: &mut Graph,
    nest: &Nest,
    outer: &[NodeId],
    access: NodeId,
    axis: usize,
) -> Option<NodeId> {
    let (index, size) = (graph[graph[access].args[axis]].bare, graph.array_of(access).shape[axis]);
    let has_floats = graph.reachable([index]).iter().any(|&part| graph[part].ty.is_float());
    (!graph[index].traits.data && !has_floats).then_some(())?;
    let inner = nest.inner_indices(graph, index, outer);
    let ends = graph.extremes(index, &inner);
    // A border form has those extremes only if its axis has an element.
    let borders = graph
        .reachable([index])
        .into_iter()
        .filter(|&part| matches!(graph[part].op, Op::Border(_)));
    let lengths = Vec::from_iter(borders.map(|border| graph[border].args[1]));
    let is_plain = |end: NodeId| {
        graph[end].range.is_bounded()
            && !graph[end].traits.effectful
            && nest.inner_indices(graph, end, outer).is_empty()
    };
    [ends.least, ends.greatest].iter().chain(&lengths).all(|&end| is_plain(end)).then_some(())?;
    let mut tests = vec![graph.not_negative(ends.least), graph.less(ends.greatest, size)];
    let zero = graph.int(0);
    tests.extend(lengths.into_iter().map(|length| graph.less(zero, length)));
    Some(graph.all(tests))
}
