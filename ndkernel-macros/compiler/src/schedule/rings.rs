//! The loops that fill rings and read them.
//!
//! One loop steps down the rows of a strip. At each step every ring gets its newest row, which lies
//! a fixed number of rows ahead, and then the nest does its own row. It starts early enough for the
//! rings to be full by the first of those. The statements are built with the rows and columns of the
//! stages, in which `coverage` checks them, and only then folded onto the rings' own.

use super::choice::{Axis, Fill};
use super::coverage::Coverage;
use super::crossing::OwnColumns;
use super::nest::MOST_CHANNELS;
use super::safe_reads::with_safe_reads;
use super::strips::Strip;
use super::taps::Outside;
use super::*;
use crate::analysis::doubts::doubts;
use std::collections::BTreeSet;

impl Scheduler<'_> {
    /// Takes the rings from the budget. Gives `None` if their accesses cannot all be proved.
    pub(super) fn loops_of(
        &mut self,
        nest: &Nest,
        choice: &Choice,
        width: i128,
    ) -> Option<Vec<Stmt>> {
        let (graph, mut facts) = (&mut *self.graph, nest.facts.clone());
        let strip = Strip::new(graph, nest, width);
        if let Some(index) = strip.index {
            facts.learn_running(graph, index);
            facts.learn_order(graph, strip.first, 1, strip.last_end);
            if !nest.is_dense(graph) {
                facts.learn_order(graph, nest.span(graph, COLUMNS)[0], 0, strip.first);
            }
        }
        let mut builder = Builder::new(graph, nest, self.checks, &strip, facts, choice)?;
        let (mut ahead, columns) = builder.columns_in_strip(&choice.readers[0].axes[COLUMNS]);
        let mut step = builder.step(choice, &columns)?;
        ahead.append(&mut step.ahead);
        ahead.extend(builder.rows(step));
        let body = match strip.index {
            Some(index) => vec![builder.looped(index, Role::Tiles, ahead)],
            None => ahead,
        };
        let graph = &mut *self.graph;
        let doubts = doubts(graph, &body, &nest.facts, self.checks, &Graph::is_in_a_ring);
        doubts.is_empty().then_some(())?;
        choice
            .all_rings()
            .iter()
            .try_for_each(|it| self.budget.admit(graph, it.array).map(drop))?;
        self.claimants -= 1;

        // Rings reach past the nest's own elements, so they must not be filled if it has none.
        let mut indices = Vec::from_iter(nest.paces.iter().flat_map(|pace| [pace.own, pace.index]));
        indices.dedup();
        let mut runs = Vec::from_iter(indices.into_iter().map(|index| {
            let (start, end) = graph.loop_bounds(index);
            graph.less(graph[start].bare, graph[end].bare)
        }));
        // That a crop's frame has an element follows from the entry checks, by too many steps.
        for axis in [ROWS, COLUMNS].into_iter().filter(|&it| !nest.paces[it].is_in_step()) {
            let axes = choice.rings().into_iter().map(|fill| fill.axes[axis]);
            let bordered = axes.filter(|axis| matches!(axis.outside, Outside::Border(_)));
            let domains = BTreeSet::from_iter(bordered.map(|axis| axis.domain));
            runs.extend(domains.into_iter().map(|[start, end]| graph.less(start, end)));
        }
        let body = only_if(graph.all(runs), graph, body, Vec::new());
        let within = |body, outer: &Loop| vec![Stmt::For(Loop { body, ..outer.clone() })];
        Some(nest.outer.iter().rev().fold(body, within))
    }
}

fn only_if(condition: NodeId, graph: &Graph, then: Vec<Stmt>, otherwise: Vec<Stmt>) -> Vec<Stmt> {
    match graph[condition].op {
        Op::Bool(true) => then,
        Op::Bool(false) => otherwise,
        _ if then.is_empty() && otherwise.is_empty() => then,
        _ => vec![Stmt::If { condition, then, otherwise }],
    }
}

pub struct Builder<'a> {
    pub graph: &'a mut Graph,
    pub nest: &'a Nest,
    pub checks: &'a [EntryCheck],
    pub strip: &'a Strip,
    pub first_step: NodeId,
    /// The row of its stages that the nest is at, once the rings are full.
    pub step: NodeId,
    pub facts: Facts,
    /// Whether each feed so far could be proved.
    are_feeds_proved: bool,
}

/// The statements of one step.
pub struct Step {
    /// What is worked out once for a strip.
    pub ahead: Vec<Stmt>,
    /// These give each ring its newest row.
    pub fills: Vec<Stmt>,
    /// The nest's own row, for a step at which the rings are full.
    pub own: Vec<Stmt>,
}

impl<'a> Builder<'a> {
    /// Gives `None` if `choice` has no ring.
    pub fn new(
        graph: &'a mut Graph,
        nest: &'a Nest,
        checks: &'a [EntryCheck],
        strip: &'a Strip,
        facts: Facts,
        choice: &Choice,
    ) -> Option<Self> {
        let ([top, bottom], rings) = (nest.span(graph, ROWS), choice.rings());
        let warm_up = rings.iter().map(|it| it.axes[ROWS].ahead).map(|it| it.hi - it.lo).max()?;
        let (first_step, name) =
            (graph.shifted(top, -warm_up), graph.index_name(nest.indices[ROWS]).to_owned());
        let step = if nest.has[ROWS] { graph.new_index(&name, first_step, bottom) } else { top };
        Some(Self { graph, nest, checks, strip, first_step, step, facts, are_feeds_proved: true })
    }

    /// Gives `None` if a read of a ring cannot be proved to find its element.
    pub fn step(&mut self, choice: &Choice, columns: &OwnColumns) -> Option<Step> {
        let (parts, own) = (self.fills(choice), self.own_row(choice, columns));
        let (rings, mut once_full) = (choice.rings(), self.facts.clone());
        once_full.learn_order(self.graph, self.nest.span(self.graph, ROWS)[0], 0, self.step);
        let Self { graph, facts, strip, first_step, step, .. } = self;
        let mut coverage = Coverage::new(graph, &rings, [*first_step, *step], strip);
        (self.are_feeds_proved
            && parts.iter().all(|(filled, part)| coverage.holds_for(part, filled, facts))
            && coverage.holds_for(&own, &[], &once_full))
        .then_some(())?;

        let body = parts.into_iter().flat_map(|part| part.1).chain(own).collect();
        let (ahead, mut fills) = folding::folded(graph, body, &rings, strip, *step);
        let own = fills.split_off(fills.len() - 1);
        Some(Step { ahead, fills, own })
    }

    /// The loop down the rows of a strip.
    fn rows(&mut self, step: Step) -> Vec<Stmt> {
        let (nest, pace) = (self.nest, self.nest.paces[ROWS]);
        if !nest.has[ROWS] {
            return [step.fills, step.own].concat();
        }
        if pace.step(self.graph) != Some(1) {
            let (top, bottom) = self.graph.loop_bounds(pace.own);
            let row = self.graph.part_of_index(pace.own, top, bottom);
            let Step { fills, own, .. } = self.catching_up(step, row);
            return vec![self.looped(row, Role::Whole, [fills, own].concat())];
        }
        let (zero, span) = (self.graph.int(0), nest.span(self.graph, ROWS));
        let origin = pace.at(self.graph, zero);
        let mut row = self.graph.gap(self.step, origin, 0);
        if !pace.is_in_step() {
            // The difference has a far wider range than the row that it stands for.
            row = self.graph.unary(Op::Assume(self.graph[pace.own].range), row);
        }
        let own = Substitution::of(self.graph, [(pace.own, row)]).block(self.graph, &step.own);
        let body =
            [step.fills, only_if(self.is_within(0, span), self.graph, own, Vec::new())].concat();
        vec![self.looped(self.step, Role::Whole, body)]
    }

    /// What gives the rings their newest row, each run of statements with the rings that it fills.
    fn fills(&mut self, choice: &Choice) -> Vec<(Vec<ArrayId>, Vec<Stmt>)> {
        let (sweeps, mut parts) = (choice.sweeps(self.graph), Vec::new());
        let mut sweeps = sweeps.iter().peekable();
        while let Some(fills) = sweeps.next() {
            let late = sweeps.next_if(|next| self.can_carry(fills, next[0])).map(|next| next[0]);
            let arrays = fills.iter().chain(&late).map(|fill| fill.ring.array).collect();
            parts.push((arrays, self.newest_rows(fills, late)));
        }
        parts
    }

    /// Whether the loop that fills `fills` can also replace each element of `late` once it has read it.
    fn can_carry(&mut self, fills: &[Fill], late: Fill) -> bool {
        if !late.ring.is_late || late.ring.depth > 1 || fills[0].ring.running.is_some() {
            return false;
        }
        let ([rows, columns], [its_rows, its_columns]) = (fills[0].axes, late.axes);
        let values = fills.iter().flat_map(|fill| fill.values.iter().copied());
        let reads = self.graph.accesses(self.graph.reachable_with_bounds(values));
        let is_elsewhere = |&read: &NodeId| {
            self.graph.array_id(read) == late.ring.array
                && !self.graph.same_value(self.graph[read].args[COLUMNS], columns.index)
        };
        if reads.iter().any(is_elsewhere) || its_columns.outside != Outside::Unread {
            return false;
        }
        let (mark, is_computed) = (self.facts.mark(), self.is_within(rows.ahead.hi, rows.computed));
        self.facts.learn(self.graph, is_computed, true);
        let is_due = self.is_within(its_rows.ahead.hi, its_rows.computed);
        self.facts.rewind(mark);
        self.graph[is_due].op == Op::Bool(true)
            && self.needed(&columns, columns.computed)
                == self.needed(&its_columns, its_columns.computed)
    }

    pub fn looped(&self, index: NodeId, role: Role, body: Vec<Stmt>) -> Stmt {
        let kind = LoopKind::Elements;
        Stmt::For(Loop { index, kind, role, loc: self.nest.innermost.loc, body })
    }

    /// A short loop would be written out, and lanes make a read that no loop is round in both arms
    /// of its branch. As a border it stays a loop.
    fn role_for(&self, index: NodeId, role: Role) -> Role {
        let is_short = self.graph.literal_count(index).is_some_and(|count| count <= MOST_CHANNELS);
        if is_short { Role::Border } else { role }
    }

    /// The test that the row `lead` ahead of the step lies in `start..end`, less what is known.
    fn is_within(&mut self, lead: i128, [start, end]: [NodeId; 2]) -> NodeId {
        let (before, end) = (self.graph.shifted(start, -lead - 1), self.graph.shifted(end, -lead));
        let mut tests = Vec::new();
        for (low, high) in [(before, self.step), (self.step, end)] {
            if !self.facts.proves_order(self.graph, low, 1, high) {
                tests.push(self.graph.less(low, high));
            }
        }
        self.graph.all(tests)
    }

    /// Builds each arm with what `condition` says there.
    pub fn branch(
        &mut self,
        condition: NodeId,
        mut arm: impl FnMut(&mut Self, bool) -> Vec<Stmt>,
    ) -> Vec<Stmt> {
        let [then, otherwise] = [true, false].map(|holds| {
            if self.graph[condition].op == Op::Bool(!holds) {
                return Vec::new();
            }
            let mark = self.facts.mark();
            self.facts.learn(self.graph, condition, holds);
            let body = arm(self, holds);
            self.facts.rewind(mark);
            body
        });
        only_if(condition, self.graph, then, otherwise)
    }

    fn own_row(&mut self, choice: &Choice, columns: &OwnColumns) -> Vec<Stmt> {
        let (nest, &OwnColumns { index, own, column }) = (self.nest, columns);
        let statements = choice.own_statements(self.graph, nest);
        let at = nest.indices.into_iter().zip([self.step, column]);
        let at = [(nest.paces[COLUMNS].own, own)].into_iter().chain(at);
        let body = Substitution::of(self.graph, at).block(self.graph, &statements);
        vec![Stmt::For(nest.innermost.like(index, self.role_for(index, nest.innermost.role), body))]
    }

    /// The part of `start..end` that the strip needs of a ring with this `axis`, counted from the
    /// strip's first column. That keeps an index within a word, and at the parity of its column.
    pub fn needed(&mut self, axis: &Axis, [start, end]: [NodeId; 2]) -> [NodeId; 2] {
        let (graph, facts, first) = (&mut *self.graph, &self.facts, self.strip.first);
        let (start, least) = (graph.gap(start, first, 0), graph.int(axis.ahead.lo));
        let from = facts.extreme(graph, Op::Max, start, least);
        let own_end = self.strip.last_end;
        let furthest = graph.shifted(own_end, axis.ahead.hi);
        let end = facts.extreme(graph, Op::Min, end, furthest);
        let mut to = graph.gap(end, first, 0);
        if self.strip.index.is_some() {
            to = graph.with_int(Op::Min, to, self.strip.width + axis.ahead.hi);
            // No strip starts past the nest's own end, which ranges alone do not show.
            let least = graph.difference_range(end, own_end).lo.min(axis.ahead.hi);
            if !IntTy::I32.range().contains(graph[to].range) {
                to = graph.unary(Op::Assume(Range::new(least, i128::MAX)), to);
            }
        }
        [from, to]
    }

    /// A loop over the columns of `span` that the strip needs. `body` is given the column.
    pub fn over_columns(
        &mut self,
        axis: &Axis,
        span: [NodeId; 2],
        role: Role,
        body: impl FnOnce(&mut Graph, NodeId) -> Vec<Stmt>,
    ) -> Vec<Stmt> {
        let ([from, to], graph) = (self.needed(axis, span), &mut *self.graph);
        let name = graph.index_name(axis.index).to_owned();
        let index = graph.new_index(&name, from, to);
        let column = graph.binary(Op::Add, self.strip.first, index);
        let body = body(graph, column);
        vec![self.looped(index, self.role_for(index, role), body)]
    }

    fn newest_row(&mut self, fill: Fill) -> NodeId {
        self.graph.add_int(self.step, fill.axes[ROWS].ahead.hi)
    }

    /// Gives `fills`, which have the same rows and columns, their newest row, and `late` its own.
    fn newest_rows(&mut self, fills: &[Fill], late: Option<Fill>) -> Vec<Stmt> {
        let ([rows, columns], row) = (fills[0].axes, self.newest_row(fills[0]));
        let is_computed = self.is_within(rows.ahead.hi, rows.computed);
        self.branch(is_computed, |this, is_computed| {
            if is_computed {
                return [this.computed_rows(fills, late), this.border_columns(fills, row)].concat();
            }
            let mut body = Vec::new();
            if let Outside::Value(value) = rows.outside {
                let is_used = this.is_within(rows.ahead.hi, rows.used);
                let padding =
                    this.over_columns(&columns, columns.used, Role::Remainder, |graph, column| {
                        stores(graph, fills, [row, column], |_, _| value)
                    });
                body = only_if(is_used, this.graph, padding, Vec::new());
            }
            body.extend(late.into_iter().flat_map(|late| this.newest_rows(&[late], None)));
            body
        })
    }

    fn computed_rows(&mut self, fills: &[Fill], late: Option<Fill>) -> Vec<Stmt> {
        if let Some(feed) = &fills[0].ring.feed {
            let row = self.newest_row(fills[0]);
            let body = self.fed_row(fills[0], feed, row);
            self.are_feeds_proved &= body.is_some();
            return body.unwrap_or_default();
        }
        let all = fills.iter().chain(&late);
        let stored = Vec::from_iter(all.map(|&fill| (fill, self.newest_row(fill), fill.values[0])));
        if let Some(running) = fills[0].ring.running {
            return self.running_row(fills[0], running, stored[0].1);
        }
        let body = self.sweep(&stored, Role::Whole);
        self.safely(body)
    }

    /// A loop that stores to a row of each ring a value in terms of that ring's own indices.
    pub fn sweep(&mut self, stored: &[(Fill, NodeId, NodeId)], role: Role) -> Vec<Stmt> {
        let columns = stored[0].0.axes[COLUMNS];
        self.over_columns(&columns, columns.computed, role, |graph, column| {
            let store = |&(fill, row, value): &(Fill, NodeId, NodeId)| {
                let place = graph.load(fill.ring.array, &[row, column], false);
                Stmt::set(place, fill.value_at(graph, value, [row, column]))
            };
            stored.iter().map(store).collect()
        })
    }

    pub fn safely(&mut self, body: Vec<Stmt>) -> Vec<Stmt> {
        let outer = Vec::from_iter(self.strip.index.into_iter().chain([self.step]));
        with_safe_reads(self.graph, self.nest, &outer, body, &self.facts, self.checks)
    }
}

/// Stores what `value` gives for the ring of each of `fills` to its element `at`.
pub fn stores(
    graph: &mut Graph,
    fills: &[Fill],
    at: [NodeId; 2],
    mut value: impl FnMut(&mut Graph, ArrayId) -> NodeId,
) -> Vec<Stmt> {
    let store = |array| Stmt::set(graph.load(array, &at, false), value(graph, array));
    fills.iter().map(|fill| fill.ring.array).map(store).collect()
}
