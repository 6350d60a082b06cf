//! The least and greatest value of an expression over a nest of loops, as expressions of what is
//! outside them. Exact when the expression is affine, and by intervals otherwise.
//!
//! `y * step + 1` over `y in 0..H` is `1` to `(H - 1) * step + 1`, if the loop runs.

use super::*;
use std::collections::{HashMap, HashSet};

/// Pairs of a lower and an upper bound multiply from loop to loop, so only this many are followed.
const MOST_PAIRS: usize = 16;

pub struct Extremes {
    pub least: NodeId,
    pub greatest: NodeId,
}

impl Graph {
    /// `indices` go from the outermost loop in. `value` must depend on none whose bounds are data.
    pub fn extremes(&mut self, value: NodeId, indices: &[NodeId]) -> Extremes {
        // Inclusive bounds. That an inner loop runs can bound an outer index further.
        let (mut lows, mut highs) = (Vec::new(), Vec::new());
        for &index in indices {
            let (lo, hi) = self.loop_bounds(index);
            lows.push(vec![self[lo].bare]);
            highs.push(vec![self.shifted(hi, -1)]);
        }
        let (mut least, mut greatest) = (self[value].bare, self[value].bare);
        for (at, &index) in indices.iter().enumerate().rev() {
            let lo = lows[at].clone().into_iter().reduce(|a, b| self.binary(Op::Max, a, b));
            let hi = highs[at].clone().into_iter().reduce(|a, b| self.binary(Op::Min, a, b));
            let (Some(lo), Some(hi)) = (lo, hi) else { continue };
            let mut sweep = Sweep { index, lo, hi, memo: HashMap::new() };
            (least, greatest) = (sweep.ends(self, least).0, sweep.ends(self, greatest).1);

            let pairs: Vec<_> =
                lows[at].iter().flat_map(|&lo| highs[at].iter().map(move |&hi| (lo, hi))).collect();
            for (lo, hi) in pairs.into_iter().take(MOST_PAIRS) {
                let slack = self.gap(hi, lo, 0);
                if self[slack].range.lo >= 0 || self[slack].traits.data {
                    continue;
                }
                let outer = indices[..at]
                    .iter()
                    .rposition(|&outer| self[slack].depends_on(self.dep_of(outer)));
                let Some(outer) = outer else { continue };
                match self.solve(slack, indices[outer]) {
                    Some((bound, true)) => lows[outer].push(bound),
                    Some((bound, false)) => highs[outer].push(bound),
                    None => {}
                }
            }
        }
        Extremes { least: self.collected(least), greatest: self.collected(greatest) }
    }

    /// The inclusive bound that `slack >= 0` puts on `index`, and whether it is a lower one.
    pub fn solve(&mut self, slack: NodeId, index: NodeId) -> Option<(NodeId, bool)> {
        let form = self[slack].linear.clone();
        let step = self.step_along(&form, index).filter(|&step| step != 0)?;
        let rest = form.without(index);
        let dividend = if step > 0 { rest.times(-1)?.offset(step - 1)? } else { rest };
        let dividend = self.node_of(&dividend);
        Some((self.with_int(Op::Div, dividend, step.abs()), step > 0))
    }

    /// Whether `value` is a sum of loop indices, each times something that no loop changes.
    pub fn is_affine(&self, value: NodeId, indices: &[NodeId]) -> bool {
        let moves =
            |node: NodeId| indices.iter().any(|&index| self[node].depends_on(self.dep_of(index)));
        let (mut seen, mut pending) = (HashSet::new(), vec![value]);
        while let Some(sum) = pending.pop() {
            for &(atom, _) in &self[sum].linear.terms {
                match (self[atom].op, &self[atom].args[..]) {
                    _ if !moves(atom) || !seen.insert(atom) => {}
                    (Op::Index(_), _) => {}
                    (Op::Mul, &[a, b]) if !moves(a) => pending.push(b),
                    (Op::Mul | Op::Shl, &[a, b]) if !moves(b) => pending.push(a),
                    _ => return false,
                }
            }
        }
        true
    }
}

/// Eliminates one index, which runs from `lo` to `hi` inclusive.
struct Sweep {
    index: NodeId,
    lo: NodeId,
    hi: NodeId,
    memo: HashMap<NodeId, (NodeId, NodeId)>,
}

impl Sweep {
    fn moves(&self, graph: &Graph, node: NodeId) -> bool {
        graph[node].depends_on(graph.dep_of(self.index))
    }

    fn ends(&mut self, graph: &mut Graph, node: NodeId) -> (NodeId, NodeId) {
        if !self.moves(graph, node) {
            return (node, node);
        }
        if let Some(&ends) = self.memo.get(&node) {
            return ends;
        }
        let form = graph[node].linear.clone();
        let moving = form.terms.iter().filter(|term| self.moves(graph, term.0)).count();
        let ends = if moving > 1 && graph.is_affine(node, &[self.index]) {
            let values = [self.lo, self.hi].map(|end| graph.replace(node, self.index, end));
            hull(graph, &values)
        } else {
            let mut sums = [graph.int(form.constant); 2];
            for &(atom, weight) in &form.terms {
                let (least, greatest) = self.atom_ends(graph, atom);
                let parts = if weight > 0 { [least, greatest] } else { [greatest, least] };
                for (sum, part) in sums.iter_mut().zip(parts) {
                    let term = graph.with_int(Op::Mul, part, weight);
                    *sum = graph.binary(Op::Add, *sum, term);
                }
            }
            (graph.collected(sums[0]), graph.collected(sums[1]))
        };
        self.memo.insert(node, ends);
        ends
    }

    fn atom_ends(&mut self, graph: &mut Graph, atom: NodeId) -> (NodeId, NodeId) {
        if atom == self.index {
            return (self.lo, self.hi);
        }
        if !self.moves(graph, atom) {
            return (atom, atom);
        }
        let (op, args, range) = (graph[atom].op, graph[atom].args.clone(), graph[atom].range);
        let by_range = (graph.int(range.lo), graph.int(range.hi));
        let integers = args.iter().rev().take(2).all(|&arg| graph[arg].ty == Ty::Int);
        if !integers
            || matches!(op, Op::Load { .. } | Op::Index(_) | Op::Reduce(_) | Op::Project(_))
        {
            return by_range;
        }
        let ends: Vec<_> = args.iter().filter(|&&arg| graph[arg].ty == Ty::Int).copied().collect();
        let ends: Vec<_> = ends.into_iter().map(|arg| self.ends(graph, arg)).collect();
        let unsigned = args.iter().all(|&arg| graph[arg].range.lo >= 0);
        let zero = graph.int(0);
        match (op, &ends[..]) {
            (Op::Sat(_), &[a]) => (graph.unary(op, a.0), graph.unary(op, a.1)),
            (Op::Abs, &[a]) => magnitude(graph, a),
            (Op::AbsDiff, &[..]) => {
                let difference = graph.binary(Op::Sub, args[0], args[1]);
                let ends = self.ends(graph, difference);
                magnitude(graph, ends)
            }
            (Op::Min | Op::Max, &[a, b]) => {
                (graph.binary(op, a.0, b.0), graph.binary(op, a.1, b.1))
            }
            (Op::Select, &[a, b]) => {
                (graph.binary(Op::Min, a.0, b.0), graph.binary(Op::Max, a.1, b.1))
            }
            (Op::Mul | Op::Shl, &[a, b]) if unsigned => {
                let least = [a.0, b.0].map(|end| graph.binary(Op::Max, end, zero));
                (graph.binary(op, least[0], least[1]), graph.binary(op, a.1, b.1))
            }
            (Op::Div | Op::DivTrunc | Op::Shr, &[a, b])
                if b.0 == b.1 && graph[args[1]].range.lo >= 0 =>
            {
                (graph.binary(op, a.0, b.0), graph.binary(op, a.1, b.0))
            }
            (Op::Mul | Op::Shl | Op::Shr, &[a, b]) => corners(graph, op, a, b),
            (Op::Div | Op::DivTrunc, &[a, b]) if b.0 == b.1 || graph[b.0].range.lo > 0 => {
                corners(graph, op, a, b)
            }
            (Op::Div | Op::DivTrunc, &[a, _]) if unsigned => (zero, a.1),
            (Op::Mod, &[a, b]) if graph[args[1]].range.lo >= 0 => {
                let top = graph.shifted(b.1, -1);
                let top = graph.binary(Op::Max, top, zero);
                (zero, if unsigned { graph.binary(Op::Min, top, a.1) } else { top })
            }
            (Op::Border(_), &[_, size]) => (zero, graph.shifted(size.1, -1)),
            (Op::And, &[a, b]) if unsigned => (zero, graph.binary(Op::Min, a.1, b.1)),
            // x ^ 1 and x | 3 stay within the aligned block that holds x.
            (Op::Or | Op::Xor, &[a, b]) if unsigned => {
                let (large, small) = if graph[args[0]].range.hi >= graph[args[1]].range.hi {
                    (a, b)
                } else {
                    (b, a)
                };
                let small = Range::new(0, graph[small.1].range.hi.max(0));
                let block = small.xor(small).hi;
                let (by_block, by_sum) =
                    (graph.with_int(Op::Or, large.1, block), graph.binary(Op::Add, a.1, b.1));
                (graph.with_int(Op::And, large.0, !block), graph.binary(Op::Min, by_block, by_sum))
            }
            _ => by_range,
        }
    }
}

fn hull(graph: &mut Graph, values: &[NodeId]) -> (NodeId, NodeId) {
    values[1..].iter().fold((values[0], values[0]), |(least, greatest), &value| {
        (graph.binary(Op::Min, least, value), graph.binary(Op::Max, greatest, value))
    })
}

fn corners(
    graph: &mut Graph,
    op: Op,
    a: (NodeId, NodeId),
    b: (NodeId, NodeId),
) -> (NodeId, NodeId) {
    let mut values = [(a.0, b.0), (a.0, b.1), (a.1, b.0), (a.1, b.1)]
        .map(|(a, b)| graph.binary(op, a, b))
        .to_vec();
    values.sort();
    values.dedup();
    hull(graph, &values)
}

fn magnitude(graph: &mut Graph, (least, greatest): (NodeId, NodeId)) -> (NodeId, NodeId) {
    let [above, below] = [greatest, least].map(|end| graph.unary(Op::Neg, end));
    let nearest = graph.binary(Op::Max, least, above);
    (graph.with_int(Op::Max, nearest, 0), graph.binary(Op::Max, greatest, below))
}
