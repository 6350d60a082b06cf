//! Splits a loop at the ends of the axes that it runs off. `simplify` then drops the tests.
//!
//! ```text
//! for x in 0..W { out[x] = a[edge(x - 1)] }
//!     for x in 0..min(1, W) { .. }  for x in 1..W { out[x] = a[x - 1] }
//! ```

use super::*;
use std::collections::BTreeSet;

const MOST_OPERATIONS: usize = 1500;

impl Planner<'_> {
    pub(super) fn split_borders(&mut self, body: Vec<Stmt>) -> Vec<Stmt> {
        self.outermost_loops(body, &mut |planner, nest| {
            let parts = planner.split(nest)?.into_iter();
            let inner = |part: Loop| match part.role {
                Role::Interior => Loop { body: planner.split_borders(part.body), ..part },
                _ => part,
            };
            Some(parts.map(inner).map(Stmt::For).collect())
        })
    }

    fn split(&mut self, nest: &Loop) -> Option<Vec<Loop>> {
        let slacks = self.slacks(nest);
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
