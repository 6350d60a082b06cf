//! A statement that reads its own array at other elements than the one that it stores to. All its
//! reads come first, as in NumPy, so a row is copied to a ring if it is read after it is overwritten.

use super::chooser::{Chooser, Group};
use super::nest::perfect_nest;
use super::taps::{Argument, Outside, Tap};
use super::*;
use crate::analysis::dependence::same_element;

#[derive(Clone)]
pub struct Overwriting {
    pub array: ArrayId,
    place: NodeId,
    /// Those of the statement's loops.
    indices: Vec<NodeId>,
    loc: Loc,
}

/// Whether the loops of `stmt` may not mean what they say until they have been scheduled.
pub fn is_in_place(graph: &Graph, stmt: &Stmt) -> bool {
    loops(std::slice::from_ref(stmt)).iter().any(|nest| Overwriting::of(graph, nest).is_some())
}

impl Overwriting {
    /// `outer` as such a statement. One that reads its array through a stage may turn out not to be.
    pub fn of(graph: &Graph, outer: &Loop) -> Option<Self> {
        let loops = perfect_nest(outer);
        let (LoopKind::Elements, &[Stmt::Set { place, value, .. }]) =
            (outer.kind, &loops[loops.len() - 1].body[..])
        else {
            return None;
        };
        let Op::Load { array, .. } = graph[place].op else { return None };
        let indices = loops.iter().map(|nest| nest.index).collect();
        let this = Self { array, place, indices, loc: outer.loc };
        let roots = Vec::from_iter(graph[place].args.iter().copied().chain([value]));
        // A window of one element has indices of its own, and yet reads only the place.
        let is_own = |read: NodeId| {
            let mut axes = graph[read].args.iter().zip(graph[place].args.iter());
            same_element(graph, read, place)
                || axes.all(|(&a, &b)| graph.difference_range(a, b) == Range::exactly(0))
        };
        let is_elsewhere = |&read: &NodeId| match graph.stage_id(read) {
            Some(_) => graph[read].depends_on(Dep::Array(array)),
            None => this.may_be_overwritten(graph, read) && !is_own(read),
        };
        let reads_array = roots.iter().any(|&root| graph[root].depends_on(Dep::Array(array)));
        (reads_array && graph.reads(graph.reachable_with_bounds(roots)).iter().any(is_elsewhere))
            .then_some(this)
    }

    fn may_be_overwritten(&self, graph: &Graph, access: NodeId) -> bool {
        let is_apart = |(&read, &stored): (&NodeId, &NodeId)| {
            let moves = |&index: &NodeId| graph[stored].depends_on(graph.dep_of(index));
            let gap = graph.difference(read, stored).and_then(|gap| gap.as_constant());
            !self.indices.iter().any(moves) && gap.is_some_and(|gap| gap != 0)
        };
        graph.array_id(access) == self.array
            && !graph[access].args.iter().zip(graph[self.place].args.iter()).any(is_apart)
    }

    /// How far ahead of the nest's row a ring of the array at `arguments` must be filled, to have
    /// each row before it is stored to. Gives `None` if no ring would.
    fn lead(&self, graph: &mut Graph, nest: &Nest, arguments: &[Argument]) -> Option<i128> {
        let mut lead = (!nest.has[ROWS]).then_some(0);
        for (&stored, &argument) in graph[self.place].args.clone().iter().zip(arguments) {
            let moves = |index: NodeId| graph[stored].depends_on(graph.dep_of(index));
            if nest.outer.iter().any(|outer| moves(outer.index)) {
                matches!(argument, Argument::Fixed(read) if graph.same_value(read, stored))
                    .then_some(())?;
            }
            if moves(nest.indices[ROWS]) {
                let offset = graph.gap(stored, nest.indices[ROWS], 0);
                let most = graph[offset].range.hi;
                let is_near = nest.is_fixed(graph, offset) && most.abs() <= crate::limits::OFFSET;
                lead = Some((argument == Argument::Along(ROWS) && is_near).then_some(most)?);
            }
        }
        lead
    }
}

impl Chooser<'_> {
    /// Gives a statement in place rings for the rows that it overwrites. Says whether it reads any
    /// element but the one that it stores to, or gives `None` if no rings would do.
    pub fn keep_old_values(&mut self) -> Option<bool> {
        let Some(overwriting) = &self.nest.overwriting else { return Some(false) };
        let Some(old) = self.read_through_a_stage(overwriting) else { return Some(false) };
        for mut group in self.groups(old) {
            let lead = overwriting.lead(self.graph, self.nest, &group.arguments)?;
            // The other rings get their rows before the nest stores its own.
            let is_early = |(reader, tap): &mut (usize, Tap)| {
                let oldest = self.readers[*reader].axes[ROWS].ahead.hi + tap.axes[ROWS].offsets.lo;
                *reader > 0 && oldest >= lead
            };
            for (reader, tap) in Vec::from_iter(group.taps.extract_if(.., is_early)) {
                let element = self.graph.expansion(tap.read);
                let direct = self.graph.replace(tap.node, tap.read, element);
                self.rewrite(reader, Substitution::of(self.graph, [(tap.node, direct)]));
            }
            if !group.taps.is_empty() {
                self.add_old_rows(old, group, lead);
            }
        }
        let mut values = self.readers.iter().flat_map(|reader| &reader.values);
        values.all(|&value| !self.graph[value].traits.staged).then_some(true)
    }

    /// Makes a use of one new stage of each read that may meet a store, if there is such a read.
    fn read_through_a_stage(&mut self, overwriting: &Overwriting) -> Option<StageId> {
        let graph = &mut *self.graph;
        let (Array { name, shape, .. }, zero) =
            (graph.arrays[overwriting.array.0].clone(), graph.int(0));
        let indices =
            Vec::from_iter(shape.into_iter().map(|size| graph.new_index("at", zero, size)));
        let element = graph.load(overwriting.array, &indices, false);
        let (stage, mut is_used) =
            (graph.add_stage(&format!("old_{name}"), &indices, element), false);
        for reader in &mut self.readers {
            for (at, value) in reader.values.iter_mut().enumerate() {
                // Each store has a value for each of its indices, and then its own.
                let store = reader
                    .ring
                    .is_none()
                    .then(|| &self.nest.innermost.body[at / (indices.len() + 1)]);
                let mut through_stage = Substitution::default();
                for read in graph.accesses(graph.reachable_with_bounds([*value])) {
                    let is_own =
                        store.is_some_and(|store| same_element(graph, read, store.nodes()[0]));
                    if let Op::Load { guarded, .. } = graph[read].op
                        && !is_own
                        && overwriting.may_be_overwritten(graph, read)
                    {
                        let inner = through_stage.within(graph, read);
                        let Node { args, ty, .. } = graph[inner].clone();
                        let kept = graph.make(Op::Stage { stage, guarded }, &args, ty);
                        through_stage.insert(graph, read, kept);
                        is_used = true;
                    }
                }
                *value = through_stage.node(graph, *value);
            }
        }
        is_used.then_some(stage)
    }

    /// If only other rings read it, and only at rows before the one that is about to be overwritten,
    /// that row can take the place of the oldest. `edge` then needs rows of its own above the first.
    fn add_old_rows(&mut self, old: StageId, mut group: Group, lead: i128) {
        let is_behind = |(reader, tap): &(usize, Tap)| {
            let newest = self.readers[*reader].axes[ROWS].ahead.hi + tap.axes[ROWS].unbordered.1.hi;
            *reader > 0 && newest < lead
        };
        let is_edge = group.kinds[ROWS].outside == Outside::Border(Border::Edge);
        let is_late = group.taps.iter().all(is_behind)
            && (is_edge || !matches!(group.kinds[ROWS].outside, Outside::Border(_)));
        let height = group.kinds[ROWS].domain[1];
        if is_late && is_edge {
            group.kinds[ROWS].outside = Outside::Unread;
            for reach in group.taps.iter_mut().map(|(_, tap)| &mut tap.axes[ROWS]) {
                (reach.position, reach.offsets) = reach.unbordered;
            }
        }
        if group.taps.iter().all(|(_, tap)| tap.axes[COLUMNS].outside == Outside::Unread) {
            group.kinds[COLUMNS].outside = Outside::Unread;
        }
        let mut axes = [ROWS, COLUMNS].map(|axis| self.axis(&group, axis));
        let rows = &mut axes[ROWS];
        rows.ahead.hi = rows.ahead.hi.max(lead);
        if is_late && rows.outside == Outside::Unread {
            // Copying the last rows too spares the loop that does it a test.
            let end = self.nest.span(self.graph, ROWS)[1];
            rows.computed[1] = self.graph.shifted(end, lead);
            rows.index = self.graph.new_index("row", rows.computed[0], rows.computed[1]);
        }
        let ring = self.add_ring(old, &group, axes);
        (ring.is_late, ring.depth) = (is_late, ring.depth - i128::from(is_late));
        if is_late && is_edge {
            let nearest = self.graph.binary(Op::Border(Border::Edge), axes[ROWS].index, height);
            let clamped = Substitution::of(self.graph, [(axes[ROWS].index, nearest)]);
            self.rewrite(self.readers.len() - 1, clamped);
        }
    }
}

impl Scheduler<'_> {
    /// Such a statement has no other way than rings, so it may take all that the budget has left.
    pub(super) fn in_place(
        &mut self,
        outer: &Loop,
        overwriting: &Overwriting,
        facts: &Facts,
    ) -> Result<Vec<Stmt>, Refusal> {
        let (mut wanted, mut needs_no_ring) = (None, false);
        for nest in Nest::readings(self.graph, outer, Some(overwriting), (facts, self.checks)) {
            let Outcome { best, lacking_room } = self.best_choice(&nest, self.budget.bytes_left());
            if let Some(body) =
                best.and_then(|(choice, width)| self.loops_of(&nest, &choice, width))
            {
                return Ok(body);
            }
            // Its other reads may cancel once its windows are written out.
            needs_no_ring |= lacking_room.is_none()
                && Choice::new(self.graph, self.target, &nest, 0)
                    .is_some_and(|it| it.rings().is_empty());
            wanted = lacking_room.map(|choice| (nest, choice)).or(wanted);
        }
        let is_staged =
            self.graph.nodes_in(&outer.body).iter().any(|&it| self.graph[it].traits.staged);
        // Its stages may read the array only at the element that is being stored to, or rings may
        // follow those reads better with no stage between.
        match substituted(self.graph, vec![Stmt::For(outer.clone())], self.budget) {
            Ok(plain) if needs_no_ring || !is_in_place(self.graph, &plain[0]) => Ok(plain),
            Ok(plain) if is_staged && wanted.is_none() => self.block(plain, facts),
            _ => Err(self.refusal(overwriting, wanted)),
        }
    }

    /// `wanted` is the rings that had no room, if there are rings that would do.
    fn refusal(&mut self, overwriting: &Overwriting, wanted: Option<(Nest, Choice)>) -> Refusal {
        let (graph, budget, loc) = (&mut *self.graph, &*self.budget, overwriting.loc);
        let name = graph.arrays[overwriting.array.0].name.clone();
        let Some((nest, choice)) = wanted else {
            let cause = format!(
                "this statement reads elements of `{name}` that it may already have overwritten"
            );
            let fix = format!(
                "note: a statement may read its own array at bounded offsets along its last two axes, \
                 and in up to {} channels after them\n\
                 store to another array",
                nest::MOST_CHANNELS
            );
            return Refusal { loc, cause, fix };
        };
        let cause = format!(
            "this statement must keep rows of `{name}` that it overwrites, and they may not fit the \
             {} bytes of scratch that it has",
            grouped(budget.bytes_left())
        );
        let [start, end] = nest.span(graph, COLUMNS);
        let (width, most) =
            (graph.gap(end, start, 0), strips::most_columns(&choice, budget.bytes_left()));
        let mut fixes = Vec::new();
        match graph[width].linear.terms[..] {
            [(size, 1)] if most > 0.max(graph[width].linear.constant) => {
                let (size, limit) =
                    (graph.show(size), grouped(most - graph[width].linear.constant));
                fixes.push(format!(
                    "add `where {size} <= {limit}`, the loosest bound that would do"
                ));
            }
            [_, ..] if most > 0 => {
                let (width, most) = (graph.show(width), grouped(most));
                fixes.push(format!("keep `{width}` at or below {most}, with `where`"));
            }
            _ => {}
        }
        let needed = choice.bytes(nest.widest(graph));
        fixes.push(match needed <= crate::limits::STACK_BYTES as i128 {
            true => format!("allow more, with {}", budget.attribute_for(needed)),
            false => format!(
                "bound the width with `where`, and allow about {} bytes for each column with `#[scratch(..)]`",
                (choice.bytes(64) - choice.bytes(0)) / 64
            ),
        });
        fixes.push("store to another array".into());
        Refusal { loc, cause, fix: fixes.join("\nor ") }
    }
}
