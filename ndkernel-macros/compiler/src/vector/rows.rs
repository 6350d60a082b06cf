//! A written-out sum over neighbouring elements is better added up along them, one result at a time.
//!
//! ```text
//! out[x] = (t0 * a[x] + t1 * a[x + 1] + .. + t15 * a[x + 15]) >> 15
//!     row(k) = [t0, .., t7][k] * a[x + k],  next(k) = [t8, .., t15][k] * a[x + 8 + k]
//!     out[x] = (the sum of row(k) + next(k), for k in 0..8) >> 15
//! ```

use super::idioms::{Sum, right_shift};
use super::merge::{Merger, along_memory};
use super::{Recurrences, VectorLoop};
use crate::ir::*;
use std::collections::BTreeSet;

/// A value of at most 32 bits: `(start + the sum of each row) >> shift`.
pub struct RowSum {
    /// The opaque node that stands for it in the loop.
    pub result: NodeId,
    pub rows: Vec<NodeId>,
    /// The loop does not change it.
    pub start: NodeId,
    /// It is above 0 just where the sum needs 64 bits.
    pub shift: u32,
}

pub struct RowSums {
    pub sums: Vec<RowSum>,
    /// The index along each row, and how many values it has.
    pub position: NodeId,
    pub length: u32,
    /// The weights that differ along a row.
    pub cycles: Recurrences,
    /// What the loop does with the sums.
    pub rest: VectorLoop,
    /// How many terms the rows hold.
    covered: usize,
}

impl VectorLoop {
    /// The loop with its sums along rows of the length, among `lengths`, that takes in most terms.
    pub fn by_rows(&self, graph: &mut Graph, lengths: &[u32], bits: u32) -> Option<RowSums> {
        let reads = graph.accesses(graph.reachable(self.roots())).len();
        let lengths = lengths.iter().filter(|&&length| length as usize <= reads);
        let ways = lengths.map(|&length| self.in_rows_of(graph, length, bits / length));
        ways.filter(|way| way.covered > 0).max_by_key(|way| (way.covered, way.length))
    }

    fn in_rows_of(&self, graph: &mut Graph, length: u32, widest: u32) -> RowSums {
        let [zero, end] = [0, length.into()].map(|end| graph.int(end));
        let position = graph.new_index("position", zero, end);
        let walker = |graph: &mut Graph, accesses: &[NodeId]| {
            (graph.place_type(accesses[0]).bits() <= widest).then_some(())?;
            along_memory(graph, accesses, position)
        };
        let merger = Merger::new(self.index, position, self.stored_arrays(graph), &walker);
        let mut finder = Finder { merger, index: self.index, length: length as usize, covered: 0 };
        let (mut sums, mut replaced) = (Vec::new(), Substitution::default());
        // The outermost sums come first, and what is inside one is not looked at again.
        let mut pending = BTreeSet::from_iter(self.roots());
        while let Some(node) = pending.pop_last() {
            let Node { op, ty, traits, .. } = graph[node];
            if !finder.moves(graph, node) || matches!(op, Op::Index(_) | Op::Load { .. }) {
                continue;
            }
            let is_open = ty == Ty::Int && !traits.assumed && !traits.pinned;
            if let Some((sum, value)) = is_open.then(|| finder.sum(graph, node)).flatten() {
                replaced.insert(graph, node, value);
                sums.push(sum);
            } else if is_open && matches!(op, Op::Add | Op::Sub) {
                let terms = Sum::of(graph, node).terms.into_iter().map(|term| term.0);
                pending.extend(terms.filter(|&term| term != node));
            } else {
                pending.extend(graph[node].args.iter());
            }
        }
        let rest = self.with_values(&mut |node| replaced.node(graph, node));
        let Finder { merger: Merger { cycles, .. }, covered, .. } = finder;
        RowSums { sums, position, length, cycles, rest, covered }
    }
}

struct Finder<'a> {
    merger: Merger<'a>,
    index: NodeId,
    length: usize,
    covered: usize,
}

type Terms = Vec<(NodeId, i128)>;

impl Finder<'_> {
    fn moves(&self, graph: &Graph, node: NodeId) -> bool {
        graph[node].depends_on(graph.dep_of(self.index))
    }

    /// The sum along rows that `node` has, and `node` in terms of it.
    fn sum(&mut self, graph: &mut Graph, node: NodeId) -> Option<(RowSum, NodeId)> {
        let bits = |range: Range| IntTy::holding(range).bits;
        let (value, shift) = match right_shift(graph, node) {
            Some((value, count @ 1..=32)) if bits(graph[value].range) == 64 => (value, count),
            _ => (node, 0),
        };
        let whole = Sum::of(graph, value);
        (whole.terms.len() >= self.length).then_some(())?;
        let (rows, left) = self.rows(graph, &whole.terms);
        let taken = Vec::from_iter(whole.terms.iter().copied().filter(|term| !left.contains(term)));
        let taken = Sum { terms: taken, constant: 0 };
        let range = if shift > 0 { graph[node].range } else { taken.range(graph) };
        let fits = shift == 0
            || IntTy { bits: 64, signed: true }.range().contains(graph[value].range)
                && !left.iter().any(|term| self.moves(graph, term.0));
        (!rows.is_empty() && fits && bits(range) <= 32).then_some(())?;
        self.covered += taken.terms.len();
        let (result, zero) = (graph.opaque(Ty::Int, range), graph.int(0));
        let left = Sum { terms: left, constant: whole.constant }.node(graph);
        if shift > 0 {
            return Some((RowSum { result, rows, start: left, shift }, result));
        }
        let value = graph.binary(Op::Add, result, left);
        let value = graph.unary(Op::Assume(graph[node].range), value);
        Some((RowSum { result, rows, start: zero, shift }, value))
    }

    /// The rows among `terms`, and the terms that are in none.
    fn rows(&mut self, graph: &mut Graph, terms: &[(NodeId, i128)]) -> (Vec<NodeId>, Terms) {
        // Each term is placed by the first element that it reads, from the first such of its line.
        let (mut lines, mut placed, mut left) = (Vec::new(), Vec::new(), Vec::new());
        for &term in terms {
            let mut reads = graph.accesses(graph.reachable([term.0]));
            reads.retain(|&read| self.moves(graph, read));
            let Some(&read) = reads.iter().min_by_key(|&&read| graph.array_id(read)) else {
                left.push(term);
                continue;
            };
            let mut known = lines.iter().enumerate();
            let place = known.find_map(|(line, &first)| Some((line, graph.distance(first, read)?)));
            placed.push((place.unwrap_or((lines.len(), 0)), term));
            lines.extend(place.is_none().then_some(read));
        }
        placed.sort_unstable();
        let runs = placed.chunk_by(|(a, _), (b, _)| (a.0, a.1 + 1) == *b);
        let (mut rows, length) = (Vec::new(), self.length);
        for row in runs.flat_map(|run| run.chunks(length)) {
            let row = Vec::from_iter(row.iter().map(|placed| placed.1));
            match (row.len() == length).then(|| self.row(graph, &row)).flatten() {
                Some(row) => rows.push(row),
                None => left.extend(row),
            }
        }
        left.sort_unstable();
        (rows, left)
    }

    fn row(&mut self, graph: &mut Graph, terms: &[(NodeId, i128)]) -> Option<NodeId> {
        let weights = Vec::from_iter(terms.iter().map(|term| graph.int(term.1)));
        let value = self.merger.merged(graph, &Vec::from_iter(terms.iter().map(|term| term.0)))?;
        let weight = self.merger.merged(graph, &weights)?;
        Some(graph.binary(Op::Mul, value, weight))
    }
}
