//! Loop indices: their stated ranges, or the sizes of the axes that they index alone.

use super::*;
use crate::limits::LOOPS;
use crate::syntax::{Binder, Interval, Name};

/// An index that stands alone on an axis.
pub(super) struct Use {
    pub index: NodeId,
    pub size: NodeId,
    pub array: String,
    pub axis: usize,
    pub stored: bool,
}

/// A name to bind, and its range if it states one.
pub(super) type Index<'a> = (&'a Name, Option<&'a Interval>);

pub(super) fn indices_of(binders: &[Binder]) -> Vec<Index<'_>> {
    binders.iter().map(|binder| (&binder.name, binder.range.as_ref())).collect()
}

/// A loop up to `max(n, 0)` is a loop up to `n`, which is easier to reason about.
pub(super) fn loop_end(graph: &Graph, size: NodeId) -> NodeId {
    match (graph[size].op, &graph[size].args[..]) {
        (Op::Max, &[end, zero]) if graph[zero].as_int() == Some(0) => end,
        _ => size,
    }
}

impl<'a> Checker<'a> {
    pub(super) fn index_over(&mut self, name: &str, size: NodeId) -> NodeId {
        let (zero, end) = (self.graph.int(0), loop_end(&self.graph, size));
        self.graph.new_index(name, zero, end)
    }

    /// The size for each of `indices` that states no range, from a rehearsal of `body`. It is
    /// `None` where that does not matter, or is not known because of an error.
    pub(super) fn infer_sizes(
        &mut self,
        indices: &[Index<'a>],
        body: &mut dyn FnMut(&mut Self),
    ) -> Vec<Option<NodeId>> {
        let repeated = self.refuse_repeats(indices.iter().map(|index| index.0), "loop index");
        let unknown = vec![None; indices.len()];
        if repeated || self.mode != Mode::Real || indices.iter().all(|index| index.1.is_some()) {
            return unknown;
        }
        let (first_index, first_local) = (self.graph.indices.len(), self.graph.locals.len());
        let failed = std::mem::take(&mut self.failed);
        let trial = self.rehearse(Mode::Probe, |this| {
            let outer = this.loops.len();
            let trial: Vec<_> = indices.iter().map(|&index| this.open_loop(index, None)).collect();
            body(this);
            this.loops.truncate(outer);
            trial
        });
        let incomplete = std::mem::replace(&mut self.failed, failed) || self.past_limit;
        let mut uses = std::mem::take(&mut self.uses);
        let from_within = |dep: &Dep| match *dep {
            Dep::Index(index) => index.0 >= first_index,
            Dep::Local(local) => local.0 >= first_local,
            other => self.graph.is_mutable(other) || matches!(other, Dep::Opaque(_)),
        };
        // A length that the body reads from memory may be safe to read only there.
        let known_before = |size| !self.graph[size].traits.effectful || self.scope.has_length(size);
        uses.retain(|used| {
            !self.graph[used.size].deps.iter().any(from_within) && known_before(used.size)
        });
        let size = |(&(name, range), trial): (&Index, NodeId)| {
            let own: Vec<_> = uses.iter().filter(|used| used.index == trial).collect();
            if range.is_some() { None } else { self.agreed_size(name, &own, incomplete).ok() }
        };
        indices.iter().zip(trial).map(size).collect()
    }

    fn agreed_size(&mut self, name: &Name, uses: &[&Use], incomplete: bool) -> Checked<NodeId> {
        let text = &name.text;
        let any_stored = uses.iter().any(|used| used.stored);
        let mut deciding = uses.iter().filter(|used| used.stored == any_stored);
        let Some(first) = deciding.next() else {
            let cause = format!("`{text}` indexes no axis alone, so its range is not known");
            let fix = format!("state it: `{text} in a..b`");
            return if incomplete {
                self.last_resort(name.loc, cause, fix)
            } else {
                self.fail(name.loc, &cause, &fix)
            };
        };
        let Some(other) = deciding.find(|used| !self.graph.same_value(used.size, first.size))
        else {
            self.axes_by_end
                .insert(loop_end(&self.graph, first.size), (first.array.clone(), first.axis));
            return Ok(first.size);
        };
        let [ours, theirs] = [first, other].map(|used| self.graph.show(used.size));
        let cause = format!(
            "`{text}` indexes axes of different sizes: {ours} in `{}`, and {theirs} in `{}`",
            first.array, other.array
        );
        let fix = format!(
            "ranges never shrink silently: state it, as in `{text} in 0..{ours}`, or give both axes one size"
        );
        self.fail(name.loc, &cause, &fix)
    }

    /// Binds an index and enters its loop. The caller leaves it by truncating `loops`.
    pub(super) fn open_loop(&mut self, (name, range): Index<'a>, size: Option<NodeId>) -> NodeId {
        if self.loops.len() >= LOOPS {
            let cause = format!("loops are nested more than {LOOPS} deep here");
            let _ = self.over_limit::<()>(name.loc, &cause, "merge two indices into one");
        }
        let bounds = range.map(|range| self.interval(range));
        let index = match (bounds, size) {
            (Some(Ok((lo, hi))), _) => self.graph.new_index(&name.text, lo, hi),
            (None, Some(size)) => self.index_over(&name.text, size),
            _ => {
                let unknown = self.graph.opaque(Ty::Int, Range::SIZE);
                self.index_over(&name.text, unknown)
            }
        };
        self.bind_scalar(&name.text, index);
        self.loops.push(index);
        index
    }

    /// Whether `index` has no real range, so that nothing can be proved in its loop.
    pub(super) fn mode_within(&mut self, indices: &[NodeId]) -> Mode {
        let invented = |&index: &NodeId| {
            matches!(self.graph[self.graph.loop_bounds(index).1].op, Op::Opaque(_, Range::SIZE))
        };
        if !indices.iter().any(invented) {
            return Mode::Real;
        }
        self.failed |= self.mode == Mode::Real;
        Mode::Lint
    }

    fn interval(&mut self, range: &'a Interval) -> Checked<(NodeId, NodeId)> {
        let [lo, hi] = [&range.lo, &range.hi].map(|end| {
            let node = self.integer(end, "the end of a range")?;
            // The loop may assign what its bounds read.
            Ok(if !self.in_expression && self.graph.reads_mutable(node) {
                self.snapshot("end", node)
            } else {
                node
            })
        });
        let (lo, hi) = (lo?, self.graph.add_int(hi?, range.inclusive.into()));
        self.require_exact(&[hi], range.hi.loc);
        Ok((lo, hi))
    }
}
