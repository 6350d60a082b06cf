//! Stencils whose columns are alike compute each column once.
//!
//! ```text
//! min(a[0, x], a[1, x], a[0, x + 1], a[1, x + 1])
//!     column = min(a[0, x + 1], a[1, x + 1]);  min(column, column one iteration ago)
//! ```
//! A back end moves the column's vector up by a lane, and carries its last lane over to the next.

use super::idioms::{Sum, gcd};
use super::{Recurrence, Recurrences, VectorLoop};
use crate::ir::*;
use crate::normalize::operands;
use std::collections::{BTreeMap, BTreeSet, HashMap};

/// Loads without their column's offset, and their weights.
type Column = Vec<(NodeId, i128)>;

/// The longest way that a column is carried with no use of its own on the way.
const WIDEST_GAP: i128 = 2;

struct Regrouping<'g> {
    graph: &'g mut Graph,
    index: NodeId,
    ops: &'g [Op],
    stored: BTreeSet<Dep>,
    done: HashMap<NodeId, NodeId>,
    /// The offsets at which each column is used, by the position of its operation in `ops`.
    columns: BTreeMap<(usize, Column), BTreeSet<i128>>,
}

impl VectorLoop {
    /// The loop in terms of columns that are joined by one of `ops`, if any can be shared.
    pub fn by_columns(&self, graph: &mut Graph, ops: &[Op]) -> Option<(Self, Recurrences)> {
        if graph.accesses(graph.reachable(self.roots())).len() < 4 {
            return None;
        }
        let stored = self.stored_arrays(graph);
        let mut pass = Regrouping {
            graph,
            index: self.index,
            ops,
            stored,
            done: HashMap::new(),
            columns: BTreeMap::new(),
        };
        let flow = self.with_values(&mut |node| pass.node(node));
        let mut lags = Recurrences::new();
        for ((op, column), offsets) in std::mem::take(&mut pass.columns) {
            for (&from, &to) in offsets.iter().zip(offsets.iter().skip(1)) {
                for offset in (from..to).filter(|_| to - from <= WIDEST_GAP && column.len() > 1) {
                    let [earlier, later] =
                        [offset, offset + 1].map(|at| pass.column(ops[op], &column, at));
                    lags.insert(earlier, Recurrence::Lags(later));
                }
            }
        }
        (!lags.is_empty()).then_some((flow, lags))
    }
}

impl Regrouping<'_> {
    fn node(&mut self, node: NodeId) -> NodeId {
        if matches!(self.graph[node].op, Op::Index(_) | Op::Load { .. }) {
            return node;
        }
        if let Some(&new) = self.done.get(&node) {
            return new;
        }
        let new = self.regrouped(node).unwrap_or_else(|| {
            let args = self.graph[node].args.clone();
            let args: Vec<_> = args.iter().map(|&arg| self.node(arg)).collect();
            self.graph.with_args(node, &args)
        });
        self.done.insert(node, new);
        new
    }

    fn regrouped(&mut self, node: NodeId) -> Option<NodeId> {
        let (op, sum) = match self.graph[node].op {
            _ if self.graph[node].ty != Ty::Int => return None,
            Op::Add | Op::Sub => (Op::Add, Sum::of(self.graph, node)),
            op @ (Op::Min | Op::Max) => {
                let terms =
                    operands(self.graph, node, &|_| false).into_iter().map(|term| (term, 1));
                (op, Sum { terms: terms.collect(), constant: 0 })
            }
            _ => return None,
        };
        let kind = self.ops.iter().position(|&shared| shared == op)?;
        let mut columns: BTreeMap<i128, Column> = BTreeMap::new();
        for &(term, weight) in &sum.terms {
            let (load, offset) = self.without_offset(term)?;
            columns.entry(offset).or_default().push((load, weight));
        }
        let mut total = None;
        for (offset, mut column) in columns.into_iter().rev() {
            column.sort_unstable();
            let common =
                column.iter().fold(0, |common, term| gcd(common, term.1)) * column[0].1.signum();
            column.iter_mut().for_each(|term| term.1 /= common);
            let value = self.column(op, &column, offset);
            let value = self.graph.with_int(Op::Mul, value, common);
            total = Some(total.map_or(value, |total| self.graph.binary(op, total, value)));
            self.columns.entry((kind, column)).or_default().insert(offset);
        }
        Some(self.graph.add_int(total?, sum.constant))
    }

    /// A load that the index walks along one axis, at offset 0 on that axis, and its own offset.
    fn without_offset(&mut self, load: NodeId) -> Option<(NodeId, i128)> {
        let Op::Load { guarded: false, .. } = self.graph[load].op else { return None };
        let moves = |at: &NodeId| self.graph[*at].depends_on(self.graph.dep_of(self.index));
        let &[at] = &self.graph[load].args.iter().copied().filter(moves).collect::<Vec<_>>()[..]
        else {
            return None;
        };
        let linear = &self.graph[at].linear;
        let usable = self.graph.step_along(linear, self.index) == Some(1)
            && !self.stored.contains(&self.graph.dep_of(load));
        let offset = usable.then_some(linear.constant)?;
        Some((self.moved(load, -offset), offset))
    }

    fn moved(&mut self, load: NodeId, by: i128) -> NodeId {
        let (args, index) = (self.graph[load].args.clone(), self.graph.dep_of(self.index));
        let moved = |&at: &NodeId| {
            self.graph.shifted(at, if self.graph[at].depends_on(index) { by } else { 0 })
        };
        let args: Vec<_> = args.iter().map(moved).collect();
        self.graph.with_args(load, &args)
    }

    fn column(&mut self, op: Op, column: &Column, offset: i128) -> NodeId {
        let term = |&(load, weight): &(NodeId, i128)| {
            let load = self.moved(load, offset);
            self.graph.with_int(Op::Mul, load, weight)
        };
        let terms: Vec<_> = column.iter().map(term).collect();
        terms[1..].iter().fold(terms[0], |total, &term| self.graph.binary(op, total, term))
    }
}
