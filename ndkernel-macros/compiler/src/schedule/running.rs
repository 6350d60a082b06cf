//! Keeps an integer sum over a window from one row, or one column, to the next.
//!
//! ```text
//! sum(|i in -r..=r| a[y + i, x])    the sum for the row before + a[y + r, x] - a[y - r - 1, x]
//! ```

use super::choice::{Fill, Ring};
use super::rings::Builder;
use super::windows::{Windows, slides};
use super::*;
use crate::target::Backend;

#[derive(Clone, Copy)]
pub struct Running {
    axis: usize,
    /// Of its terms.
    index: NodeId,
}

impl Running {
    /// The term of `sum`, the one that enters it, and the one that leaves: before a row is stored,
    /// or after a column is.
    pub fn values(self, graph: &mut Graph, sum: NodeId) -> Vec<NodeId> {
        let (term, (first, end)) = (graph[sum].args[0], graph.loop_bounds(self.index));
        let ends = [graph.shifted(end, -1), graph.shifted(first, -i128::from(self.axis == ROWS))];
        let [entering, leaving] = ends.map(|at| graph.replace(term, self.index, at));
        vec![term, entering, leaving]
    }
}

impl Windows<'_> {
    /// How `node` can run, if it is a sum that is long enough to repay that.
    pub fn running(&self, graph: &Graph, node: NodeId, own: [NodeId; 2]) -> Option<Running> {
        let Node { op: Op::Reduce(Reduction::Sum), ty: Ty::Int, ref args, .. } = graph[node] else {
            return None;
        };
        let &[term, index] = &args[..] else { return None };
        let axis =
            [ROWS, COLUMNS].into_iter().find(|&axis| slides(graph, term, own[axis], index))?;
        // Down the rows it runs in vectors. Along a row it is scalar, and competes with them.
        let fewest = match (axis, self.target.backend) {
            (ROWS, _) => 8,
            (_, Backend::Dsp | Backend::Portable) if self.target.microcontroller => 12,
            (_, Backend::Helium) => 20,
            _ => 32,
        };
        let ((first, end), count) = (graph.loop_bounds(index), graph.count_range(&[index]));
        let partial_sums = graph[term].range.mul(Range::new(0, count.hi));
        let suits = count.hi >= if count.lo < count.hi { 8 } else { fewest }
            && self.nest.facts.proves_order(graph, first, 1, end)
            && graph[node].elem().bits() <= 64
            && graph[node].range.contains(partial_sums)
            && self.is_movable(graph, term, &[index], own);
        suits.then_some(Running { axis, index })
    }
}

impl Builder<'_> {
    pub fn running_row(&mut self, fill: Fill, running: Running, row: NodeId) -> Vec<Stmt> {
        let [rows, columns] = fill.axes;
        let [from, to] = self.needed(&columns, columns.computed);
        let condition = match running.axis {
            ROWS => {
                let first = self.graph.shifted(rows.computed[0], -rows.ahead.hi);
                self.graph.less(first, self.step)
            }
            _ => self.graph.less(from, to),
        };
        self.branch(condition, |this, holds| {
            let body = match (running.axis, holds) {
                (ROWS, true) => this.sums_from_above(fill, row),
                (ROWS, false) => this.first_sums(fill, row, running.index),
                (_, true) => this.sums_along(fill, row, from, running.index),
                (_, false) => Vec::new(),
            };
            this.safely(body)
        })
    }

    fn sums_from_above(&mut self, fill: Fill, row: NodeId) -> Vec<Stmt> {
        let (own, graph) = (fill.axes.map(|axis| axis.index), &mut *self.graph);
        let above = graph.add_int(own[ROWS], -1);
        let before = graph.load(fill.ring.array, &[above, own[COLUMNS]], false);
        let more = graph.binary(Op::Add, before, fill.values[1]);
        let sum = wrapped(graph, fill.ring, Op::Sub, more, fill.values[2]);
        self.sweep(&[(fill, row, sum)], Role::Whole)
    }

    /// A row from each of its terms over `index`.
    fn first_sums(&mut self, fill: Fill, row: NodeId, index: NodeId) -> Vec<Stmt> {
        let (own, graph) = (fill.axes.map(|axis| axis.index), &mut *self.graph);
        let (first, end) = graph.loop_bounds(index);
        let (each, zero) = (graph.part_of_index(index, first, end), graph.int(0));
        let so_far = graph.load(fill.ring.array, &own, false);
        let term = graph.replace(fill.values[0], index, each);
        let sum = wrapped(graph, fill.ring, Op::Add, so_far, term);
        let [mut body, adding] =
            [zero, sum].map(|it| self.sweep(&[(fill, row, it)], Role::Remainder));
        body.push(self.looped(each, Role::Whole, adding));
        body
    }

    /// A row from the column `from` of the strip on. `index` is that of the terms.
    fn sums_along(&mut self, fill: Fill, row: NodeId, from: NodeId, index: NodeId) -> Vec<Stmt> {
        let (Fill { ring, axes: [_, columns], .. }, graph) = (fill, &mut *self.graph);
        let (start, end) = graph.loop_bounds(index);
        let (last, first) = (graph.shifted(end, -1), graph.binary(Op::Add, self.strip.first, from));
        let earlier = graph.part_of_index(index, start, last);
        let term = graph.replace(fill.values[0], index, earlier);
        let all_but_the_last = graph.make(Op::Reduce(Reduction::Sum), &[term, earlier], Ty::Int);
        let (local, kept) =
            graph.variable("running", Ty::Int, graph.arrays[ring.array.0].elem.range());
        let declared = Stmt::bind(local, fill.value_at(graph, all_but_the_last, [row, first]));

        let scan = self.over_columns(&columns, columns.computed, Role::Whole, |graph, column| {
            let at = [row, column];
            let [entering, leaving] =
                [1, 2].map(|part| fill.value_at(graph, fill.values[part], at));
            let sum = wrapped(graph, ring, Op::Add, kept, entering);
            let rest = wrapped(graph, ring, Op::Sub, sum, leaving);
            vec![Stmt::set(graph.load(ring.array, &at, false), sum), Stmt::set(kept, rest)]
        });
        [vec![declared], scan].concat()
    }
}

/// A step of a running sum. Each sum fits the ring's type, which intervals do not see.
fn wrapped(graph: &mut Graph, ring: &Ring, op: Op, a: NodeId, b: NodeId) -> NodeId {
    let exact = graph.binary(op, a, b);
    graph.unary(Op::Wrap(IntTy::holding(graph.arrays[ring.array.0].elem.range())), exact)
}
