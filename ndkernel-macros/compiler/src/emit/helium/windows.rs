//! Stencils whose columns are alike compute each column once.
//!
//! ```text
//! min(a[0, x], a[1, x], a[0, x + 1], a[1, x + 1])
//!     column = min(a[0, x + 1], a[1, x + 1]);  min(column, column one iteration ago)
//! ```
//! `vshlc` moves a vector up by one lane, and carries the last lane over to the next turn.

use super::loops::{rewritten, roots};
use super::machine::*;
use super::opcode::Opcode::Vshlc;
use super::select::*;
use crate::ir::*;
use crate::vector::VectorLoop;
use crate::vector::idioms::{Sum, gcd};
use std::collections::{BTreeMap, BTreeSet, HashMap};

/// Loads without their column's offset, and their weights.
type Column = Vec<(NodeId, i128)>;

/// The longest way that a column is carried with no use of its own on the way.
const WIDEST_GAP: i128 = 2;

struct Regrouping<'g> {
    graph: &'g mut Graph,
    index: NodeId,
    stored: BTreeSet<Dep>,
    done: HashMap<NodeId, NodeId>,
    /// The offsets at which each column is used.
    columns: BTreeMap<(u8, Column), BTreeSet<i128>>,
}

const OPS: [Op; 3] = [Op::Add, Op::Min, Op::Max];

/// `flow` in terms of columns, if any can be shared.
pub fn by_columns(graph: &mut Graph, flow: &VectorLoop) -> Option<(VectorLoop, Recurrences)> {
    if graph.accesses(graph.reachable(roots(flow))).len() < 4 {
        return None;
    }
    let stored = flow.stores.iter().map(|store| graph.dep_of(store.place)).collect();
    let mut pass = Regrouping {
        graph,
        index: flow.index,
        stored,
        done: HashMap::new(),
        columns: BTreeMap::new(),
    };
    let flow = rewritten(flow, false, &mut |node| pass.node(node));
    let mut lags = Recurrences::new();
    for ((op, column), offsets) in std::mem::take(&mut pass.columns) {
        for (&from, &to) in offsets.iter().zip(offsets.iter().skip(1)) {
            for offset in (from..to).filter(|_| to - from <= WIDEST_GAP && column.len() > 1) {
                let [earlier, later] =
                    [offset, offset + 1].map(|at| pass.column(OPS[op as usize], &column, at));
                lags.insert(earlier, Recurrence::Lags(later));
            }
        }
    }
    (!lags.is_empty()).then_some((flow, lags))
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
        let (kind, sum) = match self.graph[node].op {
            _ if self.graph[node].ty != Ty::Int => return None,
            Op::Add | Op::Sub => (0, Sum::of(self.graph, node)),
            op @ (Op::Min | Op::Max) => {
                let terms =
                    operands(self.graph, op, node).into_iter().map(|term| (term, 1)).collect();
                (if op == Op::Min { 1 } else { 2 }, Sum { terms, constant: 0 })
            }
            _ => return None,
        };
        let mut columns: BTreeMap<i128, Column> = BTreeMap::new();
        for &(term, weight) in &sum.terms {
            let (load, offset) = self.without_offset(term)?;
            columns.entry(offset).or_default().push((load, weight));
        }
        let (op, mut total) = (OPS[kind as usize], None);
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

/// What a nest of `op` combines, from left to right, as far as a few hundred.
pub fn operands(graph: &Graph, op: Op, node: NodeId) -> Vec<NodeId> {
    let (mut found, mut pending) = (Vec::new(), vec![node]);
    while let Some(next) = pending.pop() {
        match graph[next].op == op && found.len() + pending.len() < 256 {
            true => pending.extend(graph[next].args.iter().rev()),
            false => found.push(next),
        }
    }
    found
}

impl Selector<'_> {
    /// `node`, from the vector of `later`, which is one iteration ahead of it.
    pub fn lagging(&mut self, node: NodeId, later: NodeId, width: u32) -> Selected<Parts> {
        let first = self.graph.replace(node, self.body.index, self.body.first);
        if !self.is_fixed(first) || self.outer.is_some() {
            return self.no_instruction(node);
        }
        let (mut parts, carry) =
            (self.at(later, width)?, self.variable(Import::Value(first), SCALARS));
        parts.rotate_right(1);
        parts[0] = self.copy(parts[0]);
        let operands = vec![(parts[0], Mode::Update), (carry, Mode::Update)];
        self.push(Inst::of(Vshlc(width), operands));
        Ok(parts)
    }
}
