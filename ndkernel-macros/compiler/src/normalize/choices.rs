//! Comparisons one way round, and choices as the operations that they amount to.
//!
//! ```text
//! if a >= b { a - b } else { 0 }      if a > b { a - b } else { b - a }      !(a < 128)
//!     max(a - b, 0)                       abs_diff(a, b)                         127 < a
//! ```

use super::order::order;
use super::parts::{Clamp, Sum};
use crate::ir::Comparison::{Equal, Less, LessEqual, NotEqual};
use crate::ir::*;
use std::collections::HashMap;

/// A comparison of integers. Against a literal an order is strict, and equality has it last.
pub(super) fn comparison(graph: &mut Graph, kind: Comparison, a: NodeId, b: NodeId) -> NodeId {
    let stepped = |node: NodeId, by| graph[node].as_int()?.checked_add(by);
    let (kind, a, b) = match kind {
        LessEqual if let Some(above) = stepped(b, 1) => (Less, a, graph.int(above)),
        LessEqual if let Some(below) = stepped(a, -1) => (Less, graph.int(below), b),
        Equal | NotEqual if order(graph, a, b).is_gt() => (kind, b, a),
        _ => (kind, a, b),
    };
    graph.binary(Op::Compare(kind), a, b)
}

/// `!test`, as a comparison if `test` compares integers.
pub fn opposite(graph: &mut Graph, test: NodeId) -> NodeId {
    match (graph[test].op, &graph[test].args[..]) {
        (Op::Compare(kind), &[a, b]) if graph[a].ty == Ty::Int => match kind {
            Less => comparison(graph, LessEqual, b, a),
            LessEqual => comparison(graph, Less, b, a),
            Equal => comparison(graph, NotEqual, a, b),
            NotEqual => comparison(graph, Equal, a, b),
        },
        _ => graph.unary(Op::Not, test),
    }
}

/// Whether a choice by `test` is better made by its opposite, with the arms exchanged.
pub(super) fn is_reversed(graph: &Graph, test: NodeId) -> bool {
    match (graph[test].op, &graph[test].args[..]) {
        (Op::Not, _) => true,
        _ if graph[test].deps.is_empty() => false,
        (Op::Compare(kind), &[a, b]) if graph[a].ty == Ty::Int => match kind {
            Less => graph[b].as_int().is_some(),
            LessEqual | Equal => true,
            NotEqual => false,
        },
        _ => false,
    }
}

/// `node` as a `min`, a `max` or a distance, if it spells one out.
pub(super) fn as_operation(graph: &mut Graph, node: NodeId) -> Option<NodeId> {
    let args = graph[node].args.clone();
    match graph[node].op {
        _ if graph[node].ty != Ty::Int || !graph[node].range.is_bounded() => None,
        Op::Select if args[1..].iter().any(|&arm| graph[arm].traits.pinned) => None,
        Op::Select => {
            let (margin, [then, otherwise]) =
                (margin(graph, args[0])?, [1, 2].map(|at| graph[args[at]].bare));
            by_margin(graph, &margin, then, otherwise)
                .or_else(|| as_limit(graph, &margin, then, otherwise))
        }
        Op::Sub if (graph[args[0]].op, graph[args[1]].op) == (Op::Max, Op::Min) => {
            let (high, low) = (graph[args[0]].args.clone(), &graph[args[1]].args);
            let same = high == *low || (high[0], high[1]) == (low[1], low[0]);
            same.then(|| graph.binary(Op::AbsDiff, high[0], high[1]))
        }
        _ => None,
    }
}

/// `node` as `&` or `|`, if it is a `&&` or a `||` whose second side no longer has to wait.
pub(super) fn as_logic(graph: &mut Graph, node: NodeId) -> Option<NodeId> {
    let (op, first, second) = match graph[node].args[..] {
        [first, second, no] if graph[no].op == Op::Bool(false) => (Op::And, first, second),
        [first, yes, second] if graph[yes].op == Op::Bool(true) => (Op::Or, first, second),
        _ => return None,
    };
    let Traits { pinned, assumed, has_loop, .. } = graph[second].traits;
    (!pinned && !assumed && !has_loop).then(|| graph.binary(op, first, second))
}

/// What is above 0 just where `test` holds.
pub(super) fn margin(graph: &Graph, test: NodeId) -> Option<Linear> {
    match (graph[test].op, &graph[test].args[..]) {
        (Op::Compare(kind @ (Less | LessEqual)), &[low, high]) if graph[low].ty == Ty::Int => {
            graph.difference(high, low)?.offset((kind == LessEqual).into())
        }
        _ => None,
    }
}

fn by_margin(
    graph: &mut Graph,
    margin: &Linear,
    then: NodeId,
    otherwise: NodeId,
) -> Option<NodeId> {
    // Either is not negative where `then` is chosen, and not positive elsewhere.
    let signs = [margin.clone(), margin.offset(-1)?];
    let (gain, loss) = (graph.difference(then, otherwise)?, graph.difference(otherwise, then)?);
    if signs.contains(&gain) || signs.contains(&loss) {
        return Some(graph.binary(
            if signs.contains(&gain) { Op::Max } else { Op::Min },
            then,
            otherwise,
        ));
    }
    let is_size = signs.contains(&graph[then].linear) && graph[then].linear.times(2)? == gain;
    is_size.then(|| graph.unary(Op::Abs, then))
}

/// The second half of a clamp: a choice between a limit and a value that has met the other limit.
fn as_limit(graph: &mut Graph, margin: &Linear, then: NodeId, otherwise: NodeId) -> Option<NodeId> {
    let (limit, rest, margin) = match graph[then].as_int() {
        Some(limit) => (limit, otherwise, margin.clone()),
        None => (graph[otherwise].as_int()?, then, margin.times(-1)?.offset(1)?),
    };
    let Clamp { value, limits } = Clamp::of(graph, rest)?;
    [(Op::Min, 1), (Op::Max, -1)].into_iter().find_map(|(op, sign)| {
        // The limit is chosen on one side of the step from `last` to its neighbour.
        let last = margin.plus(-sign, &graph[value].linear)?.as_constant()?.checked_mul(-sign)?;
        let step = Range::exactly(last).union(Range::exactly(last.checked_add(sign)?));
        step.clamp(limits).contains(Range::exactly(limit)).then(|| graph.with_int(op, rest, limit))
    })
}

/// `node` with its true range, if it is a blend with a variable weight. The `Assume` holds wherever
/// the ranges under it do.
pub(super) fn with_blend_range(graph: &mut Graph, node: NodeId) -> NodeId {
    let is_sum = matches!(graph[node].op, Op::Add | Op::Sub) && graph[node].ty == Ty::Int;
    let suits = is_sum && graph[node].traits.data && graph[node].range.is_bounded();
    match suits.then(|| weighted_range(graph, node)).flatten() {
        Some(range) => graph.unary(Op::Assume(range), node),
        None => node,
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

/// Finds the operations in choices that were made after the normal form, as those are that stand
/// for an `if` statement in a loop's data flow. It regroups nothing.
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
        let new = graph.with_args(node, &args);
        let new = as_operation(graph, new).unwrap_or_else(|| with_blend_range(graph, new));
        self.done.insert(node, new);
        new
    }
}

/// `node`, with only the ranges that hold outside its branches too.
pub fn without_branch_ranges(graph: &mut Graph, node: NodeId) -> NodeId {
    Respelling::default().node(graph, graph[node].bare)
}
