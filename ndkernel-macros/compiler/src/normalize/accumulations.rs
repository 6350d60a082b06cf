//! Sums of integers as their author may think of them: in a loop, and in a word that wraps.
//!
//! ```text
//! for k { if c { wrap(total += a[k] * w[k]) } }        wrap::<i32>(b + sum(|k| a[k] * w[k]))
//!     total += wrap::<i32>(sum(|k| if c { .. } else { 0 }))      wrap::<i32>(b + wrap::<i32>(sum(..)))
//! ```
//! A sum that stands straight under a `wrap` is added up in that type.

use super::parts::{as_update, unassumed};
use super::windows::LONGEST_SIDE;
use crate::ir::*;

/// What an iteration takes into a variable.
struct Step {
    place: NodeId,
    op: Op,
    term: NodeId,
}

/// `body`, with each nest that only adds products to a variable as one reduction.
pub(super) fn as_reductions(graph: &mut Graph, body: Vec<Stmt>) -> Vec<Stmt> {
    raised(graph, body, &|graph, steps, _, _| {
        let [Step { op: Op::Add, term, .. }] = *steps else { return false };
        let mut product = term;
        while let (Op::Select, &[_, then, otherwise]) =
            (graph[product].op, &graph[product].args[..])
        {
            let arm = if graph[then].as_int() == Some(0) { otherwise } else { then };
            product = unassumed(graph, arm);
        }
        let Node { op, ref args, .. } = graph[product];
        op == Op::Mul && args.iter().all(|&factor| graph[factor].traits.effectful)
    })
}

/// `body`, with each nest that takes a window into variables that were just set as a reduction for each of them.
pub fn with_windows_as_reductions(graph: &mut Graph, body: Vec<Stmt>) -> Vec<Stmt> {
    let in_a_loop = |stmt: Stmt| match stmt {
        Stmt::For(nest) => {
            let body = raised(graph, nest.body, &|graph, steps, indices, block| {
                let own = graph.changed_by(block);
                steps.iter().all(|step| own.contains(&graph.dep_of(step.place)))
                    && graph.count_range(indices).hi <= LONGEST_SIDE.pow(2)
            });
            Stmt::For(Loop { body, ..nest })
        }
        other => other,
    };
    body.into_iter().map(in_a_loop).collect()
}

/// It is given the steps of a nest, its indices, and the statements before it in its block.
type Suits<'a> = &'a dyn Fn(&Graph, &[Step], &[NodeId], &[Stmt]) -> bool;

fn raised(graph: &mut Graph, body: Vec<Stmt>, suits: Suits) -> Vec<Stmt> {
    let mut block = Vec::new();
    for stmt in body {
        // A branch may be all that keeps a loop short, and a reduction could be moved out of it.
        let Stmt::For(nest) = stmt else {
            block.push(stmt);
            continue;
        };
        let mut indices = Vec::new();
        let steps = steps_of(graph, &[Stmt::For(nest.clone())], &mut indices);
        match steps.filter(|it| are_free(graph, it, &indices) && suits(graph, it, &indices, &block))
        {
            Some(steps) => block.extend(steps.iter().map(|step| reduced(graph, step, &indices))),
            None => block.push(Stmt::For(Loop { body: raised(graph, nest.body, suits), ..nest })),
        }
    }
    block
}

/// Whether the terms of `steps` may be taken in any order, and one variable's before the next's.
fn are_free(graph: &Graph, steps: &[Step], indices: &[NodeId]) -> bool {
    let count = graph.count_range(indices);
    let is_free = |(at, &Step { place, op, term }): (usize, &Step)| {
        matches!(graph[place].elem(), Elem::Int(_))
            && graph[term].elem().bits() <= 32
            && !graph[term].traits.calls
            && (op == Op::Add || matches!(op, Op::Min | Op::Max) && count.lo > 0)
            && steps.iter().all(|other| !graph[term].depends_on(graph.dep_of(other.place)))
            && steps[..at].iter().all(|other| other.place != place)
    };
    steps.iter().enumerate().all(is_free)
        && indices.iter().all(|&index| !graph[index].traits.data)
        && count.hi < 1 << 94
}

fn reduced(graph: &mut Graph, &Step { place, op, term }: &Step, indices: &[NodeId]) -> Stmt {
    let kind = match op {
        Op::Min => Reduction::Min,
        Op::Max => Reduction::Max,
        _ => Reduction::Sum,
    };
    let all = graph.make(Op::Reduce(kind), &[&[term], indices].concat(), Ty::Int);
    let value = match graph[place].elem() {
        Elem::Int(ty @ IntTy { bits: 64, .. }) if graph[all].elem().bits() > 64 => {
            graph.unary(Op::Wrap(ty), all)
        }
        Elem::Int(IntTy { bits: ..=32, .. }) => in_a_word(graph, all),
        _ => all,
    };
    Stmt::Set { place, combine: Some(op), value }
}

/// All that `body` does, for each value of the `indices` that it finds.
fn steps_of(graph: &mut Graph, body: &[Stmt], indices: &mut Vec<NodeId>) -> Option<Vec<Step>> {
    match *body {
        [Stmt::Set { place, combine: None, value }, ref rest @ ..] if loops(rest).is_empty() => {
            let (op, term) = as_term(graph, place, value)?;
            let mut steps =
                if rest.is_empty() { Vec::new() } else { steps_of(graph, rest, indices)? };
            steps.insert(0, Step { place, op, term });
            Some(steps)
        }
        [Stmt::For(ref nest)] => {
            indices.push(nest.index);
            steps_of(graph, &nest.body, indices)
        }
        [Stmt::If { condition, ref then, ref otherwise }]
            if then.is_empty() != otherwise.is_empty() =>
        {
            let arm = if then.is_empty() { otherwise } else { then };
            let mut steps = steps_of(graph, arm, indices)?;
            // With the test inside them, loops that the branch spared would run.
            let is_short = |nest: &&Loop| {
                let is_size =
                    |&end: &NodeId| graph[end].deps.is_empty() && !graph[end].traits.assumed;
                graph[nest.index].args.iter().all(is_size) && is_an_axis(graph, nest)
            };
            loops(arm).iter().all(is_short).then_some(())?;
            let zero = graph.int(0);
            for Step { op, term, .. } in &mut steps {
                (*op == Op::Add && graph[*term].ty == Ty::Int).then_some(())?;
                let [yes, no] = if then.is_empty() { [zero, *term] } else { [*term, zero] };
                *term = graph.select(condition, yes, no);
            }
            Some(steps)
        }
        [Stmt::Let { local, value, guard: None }, ref rest @ ..]
            if !graph.locals[local.0].mutable && !graph[value].traits.calls =>
        {
            let (mut steps, name) = (steps_of(graph, rest, indices)?, graph.local(local));
            let is_in_bounds = |index: &NodeId| graph[*index].depends_on(graph.dep_of(name));
            (!indices.iter().any(is_in_bounds)).then_some(())?;
            steps.iter_mut().for_each(|step| step.term = graph.replace(step.term, name, value));
            Some(steps)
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
