//! Sums of integers as their author may think of them: in a loop, and in a word that wraps.
//!
//! ```text
//! for k { if c { wrap(total += a[k] * w[k]) } }        wrap::<i32>(b + sum(|k| a[k] * w[k]))
//!     total += wrap::<i32>(sum(|k| if c { .. } else { 0 }))      wrap::<i32>(b + wrap::<i32>(sum(..)))
//! ```
//! A sum that stands straight under a `wrap` is added up in that type.

use super::parts::{as_update, unassumed};
use crate::ir::*;

/// `body`, with each nest that only adds products to a variable as one reduction.
pub(super) fn as_reductions(graph: &mut Graph, body: Vec<Stmt>) -> Vec<Stmt> {
    let raised = |stmt: Stmt| match stmt {
        // A branch may be all that keeps a loop short, and a reduction could be moved out of it.
        Stmt::For(nest) => as_reduction(graph, &nest)
            .unwrap_or_else(|| Stmt::For(Loop { body: as_reductions(graph, nest.body), ..nest })),
        other => other,
    };
    body.into_iter().map(raised).collect()
}

fn as_reduction(graph: &mut Graph, nest: &Loop) -> Option<Stmt> {
    let mut indices = Vec::new();
    let (place, term) = term_of(graph, &[Stmt::For(nest.clone())], &mut indices)?;
    let Elem::Int(IntTy { bits: ..=32, .. }) = graph[place].elem() else { return None };
    let mut product = term;
    while graph[product].op == Op::Select {
        product = unassumed(graph, graph[product].args[1]);
    }
    let Node { op, ref args, .. } = graph[product];
    let suits = op == Op::Mul
        && args.iter().all(|&factor| graph[factor].traits.effectful)
        && graph[term].elem().bits() <= 32
        && !graph[term].traits.calls
        && !graph[term].depends_on(graph.dep_of(place))
        && indices.iter().all(|&index| !graph[index].traits.data)
        && graph.count_range(&indices).hi < 1 << 94;
    suits.then_some(())?;
    let sum = graph.make(Op::Reduce(Reduction::Sum), &[&[term], &indices[..]].concat(), Ty::Int);
    Some(Stmt::Set { place, combine: Some(Op::Add), value: in_a_word(graph, sum) })
}

/// The variable that `body` adds to and what it adds, for each value of the `indices` that it finds.
fn term_of(
    graph: &mut Graph,
    body: &[Stmt],
    indices: &mut Vec<NodeId>,
) -> Option<(NodeId, NodeId)> {
    match *body {
        [Stmt::Set { place, combine: None, value }] => {
            let (op, term) = as_term(graph, place, value)?;
            (op == Op::Add).then_some((place, term))
        }
        [Stmt::For(ref nest)] => {
            indices.push(nest.index);
            term_of(graph, &nest.body, indices)
        }
        [Stmt::If { condition, ref then, ref otherwise }] if otherwise.is_empty() => {
            let (place, term) = term_of(graph, then, indices)?;
            // With the test inside them, loops that the branch spared would run.
            let is_short = |nest: &&Loop| {
                let is_size =
                    |&end: &NodeId| graph[end].deps.is_empty() && !graph[end].traits.assumed;
                graph[nest.index].args.iter().all(is_size) && is_an_axis(graph, nest)
            };
            loops(then).iter().all(is_short).then_some(())?;
            let zero = graph.int(0);
            let is_int = graph[term].ty == Ty::Int;
            is_int.then(|| (place, graph.select(condition, term, zero)))
        }
        [Stmt::Let { local, value, guard: None }, ref rest @ ..]
            if !graph.locals[local.0].mutable && !graph[value].traits.calls =>
        {
            let (place, term) = term_of(graph, rest, indices)?;
            let name = graph.local(local);
            let is_in_bounds = |index: &NodeId| graph[*index].depends_on(graph.dep_of(name));
            (!indices.iter().any(is_in_bounds)).then_some(())?;
            Some((place, graph.replace(term, name, value)))
        }
        _ => None,
    }
}

/// `value` as `place op term`, where the order of the terms cannot matter.
pub fn as_term(graph: &mut Graph, place: NodeId, mut value: NodeId) -> Option<(Op, NodeId)> {
    if !matches!(graph[place].op, Op::Local(_)) {
        return None;
    }
    let wraps = matches!(graph[value].op, Op::Wrap(ty) if Elem::Int(ty) == graph[place].elem());
    if wraps {
        value = graph[value].args[0];
    }
    let (op, term) = as_update(graph, value, place)?;
    let fits = graph[place].range.contains(graph[term].range);
    (!matches!(op, Op::Min | Op::Max) || fits && !wraps).then_some((op, term))
}

/// Whether `nest` goes along the whole of an axis, and so is no longer than some array.
fn is_an_axis(graph: &Graph, nest: &Loop) -> bool {
    let (lo, hi) = graph.loop_bounds(nest.index);
    let mut sizes = graph.arrays.iter().flat_map(|array| &array.shape);
    graph[lo].as_int() == Some(0) && sizes.any(|&size| graph.same_value(size, hi))
}

fn in_a_word(graph: &mut Graph, sum: NodeId) -> NodeId {
    if graph[sum].elem().bits() > 32 { graph.unary(Op::Wrap(IntTy::I32), sum) } else { sum }
}

/// A node that has the low word of `node`, and in which each reduction needs only its own.
pub(super) fn low_word(
    graph: &mut Graph,
    node: NodeId,
    is_shared: &dyn Fn(NodeId) -> bool,
) -> NodeId {
    let Node { op, traits, ref args, .. } = graph[node];
    let args = args.clone();
    match op {
        _ if !traits.has_loop || is_shared(node) => node,
        Op::Reduce(Reduction::Sum) => in_a_word(graph, node),
        Op::Wrap(IntTy { bits: 32.., .. }) => low_word(graph, args[0], is_shared),
        Op::Add | Op::Sub | Op::Mul | Op::Neg => {
            let args = Vec::from_iter(args.iter().map(|&arg| low_word(graph, arg, is_shared)));
            graph.with_args(node, &args)
        }
        _ => node,
    }
}
