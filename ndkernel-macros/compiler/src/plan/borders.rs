//! Splits a loop at the ends of the axes that it runs off. `simplify` then drops the tests.
//!
//! ```text
//! for x in 0..W { out[x] = a[edge(x - 1)] }
//!     for x in 0..min(1, W) { .. }  for x in 1..W { out[x] = a[x - 1] }
//! ```

use super::*;
use std::collections::BTreeSet;

const MOST_OPERATIONS: usize = 1500;
/// The widest border that is written out, an element at a time.
const WRITTEN_OUT: i128 = 3;
/// How often one loop is cut into long parts, each of which gets the code of a whole loop.
const MOST_CUTS: usize = 3;

impl Planner<'_> {
    pub(super) fn split_borders(&mut self, body: Vec<Stmt>) -> Vec<Stmt> {
        let body =
            self.each_loop(body, &mut |planner, nest| vec![planner.with_wraps_as_choices(nest)]);
        self.outermost_loops(body, &mut |planner, nest| planner.in_pieces(nest, MOST_CUTS))
    }

    /// Cuts `nest` where a test of its index changes, and then each piece at its borders.
    fn in_pieces(&mut self, nest: &Loop, cuts: usize) -> Option<Vec<Stmt>> {
        let Some(cut) = (cuts > 0).then(|| self.far_cut(nest)).flatten() else {
            return self.with_borders(nest);
        };
        let (lo, hi) = self.graph.loop_bounds(nest.index);
        let ends = [
            (lo, self.given.extreme(self.graph, Op::Min, cut, hi)),
            (self.given.extreme(self.graph, Op::Max, cut, lo), hi),
        ];
        let mut pieces = Vec::new();
        for (at, (lo, hi)) in ends.into_iter().enumerate() {
            let piece = self.graph.part_of_loop(nest, lo, hi, nest.role);
            let piece = self.simplify_loop(piece, &self.given.clone());
            match self.in_pieces(&piece, (cuts - 1 + at) / 2) {
                Some(parts) => pieces.extend(parts),
                None => {
                    pieces.push(Stmt::For(Loop { body: self.split_borders(piece.body), ..piece }))
                }
            }
        }
        Some(pieces)
    }

    fn with_borders(&mut self, nest: &Loop) -> Option<Vec<Stmt>> {
        let parts = self.split(nest)?;
        if let Some(written_out) = self.written_out(nest, &parts) {
            return Some(written_out);
        }
        let inner = |part: Loop| match part.role {
            // What the cut has decided must not cut the inner loops too.
            Role::Interior if !part.is_innermost() => {
                let part = self.simplify_loop(part, &self.given.clone());
                Loop { body: self.split_borders(part.body), ..part }
            }
            _ => part,
        };
        Some(parts.into_iter().map(inner).map(Stmt::For).collect())
    }

    /// A version for rows that have an interior, in which each element of a border has its own
    /// code. Its indices then fold, and neighbours share their loads. `simplify` does as much for a
    /// border of one element.
    pub(super) fn written_out(&mut self, nest: &Loop, parts: &[Loop]) -> Option<Vec<Stmt>> {
        let interior = parts.iter().find(|part| part.role == Role::Interior)?;
        let [(lo, hi), (start, end)] =
            [nest, interior].map(|nest| self.graph.loop_bounds(nest.index));
        let width = |from, to| self.graph.difference(to, from)?.as_constant();
        let widths = [width(lo, start)?, width(end, hi)?];
        let operations = (widths[0] + widths[1]) as usize * self.weight(&nest.body);
        let has_interior = self.given.proves_order(self.graph, start, 1, end);
        let suits = (if has_interior { 1 } else { 2 }..=WRITTEN_OUT)
            .contains(&widths[0].max(widths[1]))
            && nest.is_innermost()
            && nest.kind != LoopKind::Reduction
            && operations <= MOST_OPERATIONS;
        suits.then_some(())?;
        let [before, after] = [(lo, widths[0]), (end, widths[1])].map(|(first, width)| {
            let [zero, one] = [0, 1].map(|value| self.graph.int(value));
            let once = self.graph.new_index("once", zero, one);
            let copy = |offset| {
                let at = self.graph.shifted(first, offset);
                self.graph.body_at(nest, at)
            };
            (width > 0).then(|| nest.like(once, Role::Border, (0..width).flat_map(copy).collect()))
        });
        let then =
            [before, Some(interior.clone()), after].into_iter().flatten().map(Stmt::For).collect();
        let otherwise = vec![Stmt::For(Loop { role: Role::Fallback, ..nest.clone() })];
        let condition = self.graph.less(start, end);
        Some(if has_interior { then } else { vec![Stmt::If { condition, then, otherwise }] })
    }

    pub(super) fn split(&mut self, nest: &Loop) -> Option<Vec<Loop>> {
        let mut slacks = self.slacks(nest);
        slacks.extend(self.guard_slacks(nest));
        if slacks.is_empty() || self.weight(&nest.body) > MOST_OPERATIONS {
            return None;
        }
        let (lo, hi) = self.graph.loop_bounds(nest.index);
        let (mut start, mut end) = (lo, hi);
        for slack in slacks {
            match self.graph.solve(slack, nest.index) {
                Some((first, true)) => {
                    start = self.given.extreme(self.graph, Op::Max, start, first)
                }
                Some((last, false)) => {
                    let after = self.graph.shifted(last, 1);
                    end = self.given.extreme(self.graph, Op::Min, end, after);
                }
                None => {}
            }
        }
        // The interior's ends may cross. The borders then meet at its start.
        let before = self.given.extreme(self.graph, Op::Min, start, hi);
        let after = self.given.extreme(self.graph, Op::Max, end, start);
        let parts = [
            (start != lo).then_some((lo, before, Role::Border)),
            Some((start, end, Role::Interior)),
            (end != hi).then_some((after, hi, Role::Border)),
        ];
        let part = |(lo, hi, role)| self.graph.part_of_loop(nest, lo, hi, role);
        (start != lo || end != hi).then(|| parts.into_iter().flatten().map(part).collect())
    }

    /// Values of `nest`'s index and what is outside it, none negative in its interior.
    fn slacks(&mut self, nest: &Loop) -> BTreeSet<NodeId> {
        let graph = &mut *self.graph;
        let inner = loops(&nest.body);
        let mut changing = graph.changed_by(&nest.body);
        changing.remove(&graph.dep_of(nest.index));
        let mut slacks = BTreeSet::new();
        for test in graph.nodes_in(&nest.body) {
            let (Op::Border(_) | Op::Inside, &[at, size]) = (graph[test].op, &graph[test].args[..])
            else {
                continue;
            };
            // A test that no inner loop over elements repeats costs once a row: `unswitch` has it.
            let moves = |index: NodeId| graph[at].depends_on(graph.dep_of(index));
            let is_row =
                inner.iter().any(|inner| inner.kind != LoopKind::Reduction && !moves(inner.index));
            let step = graph.step_along(&graph[at].linear, nest.index);
            if step.is_none_or(|step| step == 0) || is_row && nest.kind != LoopKind::Reduction {
                continue;
            }
            let within: Vec<_> =
                inner.iter().map(|inner| inner.index).filter(|&i| moves(i)).collect();
            if within.iter().any(|&index| graph[index].traits.data) {
                continue;
            }
            let ends = graph.extremes(at, &within);
            let room = graph.gap(size, ends.greatest, -1);
            let usable = |slack: &NodeId| {
                graph.is_invariant(*slack, &changing)
                    && !graph[*slack].traits.effectful
                    && !self.given.proves_not_negative(graph, *slack)
            };
            slacks.extend([ends.least, room].into_iter().filter(usable));
        }
        slacks
    }
}
