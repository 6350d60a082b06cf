//! Finds where a comparison of a loop's index changes, for `borders` to cut the loop there.
//!
//! ```text
//! for i in 0..M + N { out[i] = if i < M { a[i] } else { b[i - M] } }
//!     for i in 0..M { out[i] = a[i] }  for i in M..M + N { out[i] = b[i - M] }
//! ```

use super::*;

/// A part of a loop that is at most this long is a border, and not worth vector code.
const BORDER: i128 = 8;
/// Each piece is a copy of the loop, with all the versions that later passes give it.
const MOST_OPERATIONS: usize = 200;

/// A value that is not negative where a comparison has one outcome, whatever the inner loops do.
struct Slack {
    value: NodeId,
    /// The index at which that begins to hold, or ceases to.
    cut: NodeId,
    begins: bool,
    has_inner_indices: bool,
}

impl Planner<'_> {
    /// Where to cut `nest` into two parts that may both be long.
    pub(super) fn far_cut(&mut self, nest: &Loop) -> Option<NodeId> {
        (self.weight(&nest.body) <= MOST_OPERATIONS).then_some(())?;
        let (lo, hi) = self.graph.loop_bounds(nest.index);
        let slacks = self.comparison_slacks(nest);
        let is_far = |slack: &Slack| {
            let lengths = [(slack.cut, lo), (hi, slack.cut)];
            lengths.iter().all(|&(end, start)| self.graph.difference_range(end, start).hi > BORDER)
        };
        slacks
            .into_iter()
            .find(|slack| !slack.has_inner_indices && is_far(slack))
            .map(|slack| slack.cut)
    }

    /// The slacks of the outcomes that hold in the middle of `nest`, away from its ends.
    pub(super) fn guard_slacks(&mut self, nest: &Loop) -> Vec<NodeId> {
        let (lo, hi) = self.graph.loop_bounds(nest.index);
        let slacks = self.comparison_slacks(nest);
        let graph = &*self.graph;
        let is_near =
            |cut: NodeId, end: NodeId| graph.difference_range(cut, end).abs().hi <= BORDER;
        let follows_the_end = |cut: NodeId| {
            graph[hi]
                .linear
                .terms
                .iter()
                .any(|term| graph[cut].linear.coefficient(term.0) == term.1)
        };
        let is_interior = |slack: &Slack| match (slack.begins, slack.has_inner_indices) {
            (true, false) => is_near(slack.cut, lo),
            (false, false) => is_near(slack.cut, hi),
            (begins, true) => begins != (follows_the_end(slack.cut) || is_near(slack.cut, hi)),
        };
        slacks.into_iter().filter(is_interior).map(|slack| slack.value).collect()
    }

    fn comparison_slacks(&mut self, nest: &Loop) -> Vec<Slack> {
        let (graph, inner) = (&mut *self.graph, loops(&nest.body));
        let mut changing = graph.changed_by(&nest.body);
        changing.remove(&graph.dep_of(nest.index));
        let (lo, hi) = graph.loop_bounds(nest.index);
        let mut slacks = Vec::new();
        for test in graph.nodes_in(&nest.body) {
            let (Op::Compare(kind), &[a, b]) = (graph[test].op, &graph[test].args[..]) else {
                continue;
            };
            let moves = |index: NodeId| graph[test].depends_on(graph.dep_of(index));
            let Traits { data, effectful, .. } = graph[test].traits;
            // A test that no inner loop over elements repeats costs once a row: `unswitch` has it.
            let is_row =
                inner.iter().any(|inner| inner.kind != LoopKind::Reduction && !moves(inner.index));
            if data || effectful || is_row || graph[a].ty != Ty::Int || !moves(nest.index) {
                continue;
            }
            let within =
                Vec::from_iter(inner.iter().map(|inner| inner.index).filter(|&index| moves(index)));
            // The least that `b - a` is on one side of the change, and `a - b` on the other.
            let least = match kind {
                Comparison::Less => [1, 0],
                Comparison::LessEqual => [0, 1],
                Comparison::Equal | Comparison::NotEqual => [1, 1],
            };
            for ((high, low), least) in [(b, a), (a, b)].into_iter().zip(least) {
                let margin = graph.gap(high, low, -least);
                let value = graph.extremes(margin, &within).least;
                let Some((bound, begins)) = graph.solve(value, nest.index) else { continue };
                let cut = graph.shifted(bound, (!begins).into());
                let is_inside = !self.given.proves_order(graph, cut, 0, lo)
                    && !self.given.proves_order(graph, hi, 0, cut);
                if is_inside && graph.is_invariant(value, &changing) {
                    slacks.push(Slack {
                        value,
                        cut,
                        begins,
                        has_inner_indices: !within.is_empty(),
                    });
                }
            }
        }
        slacks
    }

    /// `(i + k) % N` wraps round at most once as `i` runs over `N`, so it is a choice by `i`.
    pub(super) fn with_wraps_as_choices(&mut self, nest: Loop) -> Stmt {
        let graph = &mut *self.graph;
        let (lo, hi) = graph.loop_bounds(nest.index);
        let mut choices = Substitution::default();
        for node in graph.nodes_in(&nest.body) {
            let (Op::Mod | Op::Border(Border::Periodic), &[at, size]) =
                (graph[node].op, &graph[node].args[..])
            else {
                continue;
            };
            let Traits { data, assumed, effectful, .. } = graph[node].traits;
            if data || assumed || effectful || graph[node].ty != Ty::Int || !nest.is_innermost() {
                continue;
            }
            let shift = graph.gap(at, nest.index, 0);
            // `borders` has a cheaper form for a window that wraps round.
            let is_window = graph[node].op != Op::Mod && graph[shift].range.abs().hi <= BORDER;
            let suits = !is_window
                && nest.kind != LoopKind::Reduction
                && graph[size].deps.is_empty()
                && !graph[shift].depends_on(graph.dep_of(nest.index))
                && graph[lo].range.lo >= 0
                && self.given.proves_order(graph, hi, 0, size);
            if suits {
                let shift = graph.binary(Op::Mod, shift, size);
                let ahead = graph.binary(Op::Add, nest.index, shift);
                let (is_inside, wrapped) = (graph.less(ahead, size), graph.gap(ahead, size, 0));
                let choice = graph.select(is_inside, ahead, wrapped);
                choices.insert(graph, node, choice);
            }
        }
        let body = graph.map_nodes(nest.body, &mut |graph, node| choices.node(graph, node));
        Stmt::For(Loop { body, ..nest })
    }
}
