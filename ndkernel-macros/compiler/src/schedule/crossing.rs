//! How a nest that has a [`Pace`] of its own goes through the strips of its stages, and through the
//! steps at which each ring gets one more row.
//!
//! ```text
//! for y in 0..R { for x in 0..C { out[y, x] = s[y * H / R, x * W / C] } }
//!     for strip { for y in 0..R {
//!         for each step up to y * H / R that is still to come { the newest row of each ring }
//!         for each x with x * W / C in the strip { out[y, x] = ring[..] }
//!     } }
//! ```

use super::rings::{Builder, Step};
use super::*;

/// The loop over the nest's own columns in one strip.
pub struct OwnColumns {
    pub index: NodeId,
    /// The nest's own column at `index`, and that of its stages.
    pub own: NodeId,
    pub column: NodeId,
}

impl Builder<'_> {
    /// The statements that find which of the nest's columns lie in the strip, and those columns.
    pub fn columns_in_strip(&mut self, axis: &choice::Axis) -> (Vec<Stmt>, OwnColumns) {
        let ([_, to], graph) = (self.needed(axis, axis.computed), &mut *self.graph);
        let (pace, strip) = (self.nest.paces[COLUMNS], self.strip);
        let ((lo, hi), name) = (graph.loop_bounds(pace.own), graph.index_name(pace.own).to_owned());
        if let Some((first, most)) = strip.own {
            let (zero, left) = (graph.int(0), graph.gap(hi, first, 0));
            let count = match strip.index {
                _ if pace.step(graph) == Some(1) => to,
                None => left,
                Some(_) => {
                    let left = graph.with_int(Op::Max, left, 0);
                    graph.with_int(Op::Min, left, most)
                }
            };
            let index = graph.new_index(&name, zero, count);
            let own = graph.binary(Op::Add, first, index);
            return (Vec::new(), self.own_columns(index, own));
        }
        let mut counts = Vec::new();
        let [from, to] = [0, strip.width].map(|offset| {
            let (each, limit) =
                (graph.new_index(&name, lo, hi), graph.shifted(strip.first, offset));
            let (position, [zero, one]) = (pace.at(graph, each), [0, 1].map(|it| graph.int(it)));
            let is_before = graph.less(position, limit);
            let term = graph.select(is_before, one, zero);
            let count = graph.make(Op::Reduce(Reduction::Sum), &[term, each], Ty::Int);
            let (local, before) = graph.constant("before", count);
            counts.push(Stmt::bind(local, count));
            let end = graph.binary(Op::Add, lo, before);
            graph.binary(Op::Min, end, hi)
        });
        let from = self.facts.extreme(graph, Op::Max, from, lo);
        let index = graph.new_index(&name, from, to);
        (counts, self.own_columns(index, index))
    }

    /// The columns `own` over `index`, whose positions must all lie in the strip.
    pub fn own_columns(&mut self, index: NodeId, own: NodeId) -> OwnColumns {
        let (graph, pace, strip) = (&mut *self.graph, self.nest.paces[COLUMNS], self.strip);
        let position = pace.at(graph, own);
        if pace.rate.is_some() && !pace.is_clamped() {
            return OwnColumns { index, own, column: position };
        }
        // This changes nothing. It shows that the strip has the column, and keeps it within a word.
        let first = graph.unary(Op::Sat(IntTy::I32), strip.first);
        let (along, last) =
            (graph.gap(position, first, 0), graph.gap(strip.last_end, strip.first, -1));
        let last = graph.with_int(Op::Max, last, 0);
        let last = graph.with_int(Op::Min, last, strip.width - 1);
        let along = graph.binary(Op::Min, along, last);
        let along = graph.with_int(Op::Max, along, 0);
        let column = graph.binary(Op::Add, strip.first, along);
        OwnColumns { index, own, column }
    }

    /// `step` for the nest's own `row`. Its fills take the steps that the rows before it have not
    /// taken, so those rows must all have had their turn.
    pub fn catching_up(&mut self, step: Step, row: NodeId) -> Step {
        if !self.nest.has[ROWS] {
            return step;
        }
        let Step { ahead, fills, own } = step;
        let (graph, pace) = (&mut *self.graph, self.nest.paces[ROWS]);
        let ((first_step, bottom), (top, _)) =
            (graph.loop_bounds(self.step), graph.loop_bounds(pace.own));
        let above = graph.shifted(row, -1);
        let [taken, position] = [above, row].map(|row| pace.at(graph, row));
        let (is_later, next) = (graph.less(top, row), graph.shifted(taken, 1));
        let (from, to) = (graph.select(is_later, next, first_step), graph.shifted(position, 1));
        // These change nothing, and keep what was proved of a step.
        let [from, to] = [(Op::Max, from, first_step), (Op::Min, to, bottom)]
            .map(|(op, end, limit)| graph.binary(op, end, limit));
        let step = graph.part_of_index(self.step, from, to);
        let fills = Substitution::of(graph, [(self.step, step)]).block(graph, &fills);
        let mut at_row = Substitution::of(graph, [(self.step, position), (pace.own, row)]);
        let own = at_row.block(graph, &own);
        Step { ahead, fills: vec![self.looped(step, Role::Whole, fills)], own }
    }
}
