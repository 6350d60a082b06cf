//! What must hold for a kernel to run: proved now, checked at entry, or refused.
//!
//! A check is exact: it covers an access only in the iterations that reach it, as far as indices,
//! sizes and parameters tell. An access that a condition keeps in bounds is marked as guarded, so
//! that no pass takes it out of its branch.

mod deferred;
mod demands;
mod fewest;
mod messages;

pub(super) use deferred::Deferred;
pub(super) use demands::Entry;

use super::*;
use demands::{Claim, Demand, Wording};
use std::collections::{BTreeSet, HashSet};

/// An index's place.
pub(super) struct Site<'s> {
    pub array: &'s str,
    pub axis: usize,
    pub size: NodeId,
    pub loc: Loc,
}

impl Site<'_> {
    fn wording(&self, subject: &str, reason: &str) -> Wording {
        let (operand, axis, loc) = (Some(self.array.into()), Some(self.axis), self.loc);
        Wording { operand, axis, subject: subject.into(), reason: reason.into(), loc }
    }
}

/// How a claim comes to hold.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Holds {
    /// Wherever its loops run, so the entry has nothing to do.
    Always,
    /// Wherever its loops run, once the entry has checked it.
    OnceChecked,
    /// By the conditions of its branch, with or without a check.
    InItsBranch,
    /// Never, with this value at fault.
    Never(NodeId),
}

impl Checker<'_> {
    /// Gives the index to use, and whether it is in bounds only inside the current branch.
    pub(super) fn require_index(&mut self, index: NodeId, site: &Site) -> (NodeId, bool) {
        let (bare, size) = (self.graph[index].bare, site.size);
        if self.mode != Mode::Real || self.given.proves_inside(&self.graph, bare, size) {
            return (bare, false);
        }
        if self.graph[bare].traits.data || self.graph[size].traits.data {
            if !self.facts_here().proves_inside(&self.graph, index, size)
                && !self.is_tainted(&[index, size])
            {
                let mut if_not_empty = self.facts_here();
                let zero = self.graph.int(0);
                if_not_empty.learn_order(&self.graph, zero, 1, size);
                let needs_an_element = if_not_empty.proves_inside(&self.graph, index, size);
                self.unproven(site.loc, |this| {
                    this.data_index_message(index, site, needs_an_element)
                });
            }
            return (index, true);
        }

        let subject = format!("the index `{}`", self.graph.show(bare));
        let (zero, last, mark) =
            (self.graph.int(0), self.graph.shifted(size, -1), self.entry.mark());
        let ends = [
            (End::Least, zero, "the start of the axis"),
            (End::Greatest, last, "the end of the axis"),
        ];
        let [below, above] = ends.map(|(end, limit, reason)| {
            let conditions = self.conditions_here();
            self.require_under(conditions, index, end, limit, site.wording(&subject, reason))
        });
        // It is the length that the caller can change.
        if self.graph[size].deps.is_empty() && self.graph[size].as_int().is_none() {
            for demand in &mut self.entry.demands[mark..] {
                demand.length = (demand.claim.end == End::Greatest).then_some(size);
            }
        }
        if let (Holds::Never(reached), _) | (_, Holds::Never(reached)) = (below, above) {
            self.unproven(site.loc, |this| this.always_outside_message(bare, reached, site));
        }
        let guarded = below.max(above) == Holds::InItsBranch;
        if self.entry.mark() == mark {
            return (bare, guarded);
        }
        (self.safe_from_rounding(bare, site), guarded)
    }

    /// A vector unit may round a float in a loop otherwise than the entry did, so where that could
    /// move `index` or send the loop to it, the access is clamped as well.
    fn safe_from_rounding(&mut self, index: NodeId, site: &Site) -> NodeId {
        if self.conditions_here().into_iter().any(|test| self.rounds_in_a_loop(test)) {
            // The entry may have seen no access at all, and a clamp needs an element.
            let reason = "a float decides whether it is read";
            self.require_count(site.size, site.wording("the length", reason));
        } else if !self.rounds_in_a_loop(index) {
            return index;
        }
        self.graph.binary(Op::Border(Border::Edge), index, site.size)
    }

    /// Gives whether the axis has an element only inside the current branch.
    pub(super) fn require_border_axis(&mut self, border: Border, site: &Site) -> bool {
        let reason = format!("`{}` needs an element", border.name());
        self.require_not_empty(site.size, site.wording("the length", &reason))
    }

    /// For a reduction that has no identity. `origins` are the axes that the indices run along.
    pub(super) fn require_terms(
        &mut self,
        name: &str,
        indices: &[NodeId],
        origins: &[Option<(String, usize)>],
        loc: Loc,
    ) {
        let wording = |subject: String, origin: Option<(String, usize)>| {
            let ((operand, axis), reason) =
                (origin.unzip(), format!("`{name}` of nothing has no value"));
            Wording { operand, axis, subject, reason, loc }
        };
        let mut guarded = false;
        if self.graph.are_rectangular(indices)
            || indices.iter().any(|&index| self.graph[index].traits.data)
        {
            let outer = self.loops.len();
            for (&index, origin) in indices.iter().zip(origins) {
                let (lo, hi) = self.graph.loop_bounds(index);
                let count = self.graph.binary(Op::Sub, hi, lo);
                let subject = match origin {
                    Some(_) => "the length".into(),
                    None => format!("the length of `{}`", self.graph.show_range(index)),
                };
                guarded |= self.require_not_empty(count, wording(subject, origin.clone()));
                self.loops.push(index);
            }
            self.loops.truncate(outer);
        } else if self.mode == Mode::Real {
            for count in self.rows_with_a_term(indices) {
                let wording = wording("the number of rows with a term".into(), None);
                guarded |= self.require_count(count, wording);
            }
        }
        indices.iter().for_each(|&index| self.graph.set_guarded(index, guarded));
    }

    /// Counts that are all positive if, and only if, a nest with slanting bounds runs at all.
    fn rows_with_a_term(&mut self, indices: &[NodeId]) -> Vec<NodeId> {
        let one = self.graph.int(1);
        let slacks = match &self.graph.worst_cases(
            one,
            End::Least,
            indices,
            &[],
            &mut self.entry.splits_made,
        )[..]
        {
            [] => Some(vec![self.graph.int(-1)]),
            [only] if only.walked.is_empty() => {
                only.conditions.iter().map(|&test| self.graph.slack_of(test)).collect()
            }
            _ => None,
        };
        match slacks {
            Some(slacks) => slacks.into_iter().map(|slack| self.graph.shifted(slack, 1)).collect(),
            None => vec![self.graph.make(
                Op::Reduce(Reduction::Sum),
                &[&[one], indices].concat(),
                Ty::Int,
            )],
        }
    }

    /// Gives whether `count` is positive only inside the current branch.
    fn require_not_empty(&mut self, count: NodeId, wording: Wording) -> bool {
        let one = self.graph.int(1);
        if self.mode != Mode::Real
            || self.given.proves_order(&self.graph, one, 0, self.graph[count].bare)
        {
            return false;
        }
        if !self.graph[count].traits.data {
            return self.require_count(count, wording);
        }
        if !self.facts_here().proves_order(&self.graph, one, 0, count) && !self.is_tainted(&[count])
        {
            let cause =
                format!("{}, and this range depends on data and may be empty", wording.reason);
            let fix =
                "test it first, and say what an empty range gives: `if lo < hi { .. } else { .. }`";
            self.unproven(wording.loc, |_| (cause, fix.into()));
        }
        true
    }

    /// As `require_not_empty`, for a count that the entry can work out.
    fn require_count(&mut self, count: NodeId, wording: Wording) -> bool {
        let (one, loc) = (self.graph.int(1), wording.loc);
        let cause = format!("{}, and this range is empty", wording.reason);
        let holds = self.require(count, End::Least, one, wording);
        if let Holds::Never(_) = holds {
            self.unproven(loc, |_| (cause, "`a..b` leaves `b` out; `a..=b` takes it in".into()));
        }
        holds == Holds::InItsBranch
    }

    /// Demands that axis `axis` of `value` have the length `expected`, which comes from `other`.
    pub(super) fn require_same_length(
        &mut self,
        other: &Value,
        expected: NodeId,
        value: &Value,
        axis: usize,
        loc: Loc,
    ) {
        let found = value.shape[axis];
        let proves = |facts: &Facts, graph: &Graph, gap| {
            [(found, expected), (expected, found)]
                .map(|(a, b)| facts.proves_order(graph, a, gap, b))
        };
        if self.mode != Mode::Real
            || self.graph.same_value(found, expected)
            || proves(&self.given, &self.graph, 0) == [true; 2]
        {
            return;
        }
        let mut if_not_empty = self.given.clone();
        let zero = self.graph.int(0);
        [found, expected]
            .into_iter()
            .for_each(|size| if_not_empty.learn_order(&self.graph, zero, 1, size));
        let data = self.graph[found].traits.data || self.graph[expected].traits.data;
        if self.is_tainted(&[found, expected]) {
            return;
        }
        if data || proves(&if_not_empty, &self.graph, 1).contains(&true) {
            return self.unproven(loc, |this| {
                let plain = |&size: &NodeId| binders::loop_end(&this.graph, size);
let [ours, theirs] = [other, value].map(|value| this.graph.show_shape(&Vec::from_iter(value.shape.iter().map(plain))));
                let [expected, found] = [expected, found].map(|size| this.graph.show(plain(&size)));
                let fix = match data {
                    true => "a length that depends on data cannot be checked at entry: use indices, with `pad` or `inside`",
                    false => "slice both to one length, or change a declared size; only an axis of literal length 1 broadcasts",
                };
                (format!("the shapes {ours} and {theirs} do not match: one axis has length {expected} against {found}"), fix.into())
            });
        }
        let reason = format!(
            "to match {}",
            self.array_name(other).map_or("the other array".into(), |name| format!("`{name}`"))
        );
        let (operand, axis, mark) = (self.array_name(value), Some(axis), self.entry.mark());
        let wording = Wording { operand, axis, subject: "the length".into(), reason, loc };
        for end in [End::Least, End::Greatest] {
            match self.require(found, end, expected, wording.clone()) {
                Holds::InItsBranch => {
                    let read = [other, value].map(|side| self.graph[side.node].deps.clone());
                    self.entry.matched_in_a_branch.extend(read.iter().flat_map(|deps| deps.iter()));
                }
                Holds::Never(at)
                    if self.graph.is_constant(at) && self.graph.is_constant(expected) =>
                {
                    let [at, expected] = [at, expected].map(|size| self.graph.show(size));
                    let cause = format!(
                        "the shapes do not match: one axis has length {expected} against {at}"
                    );
                    self.unproven(loc, |_| {
                        (cause, "note: a slice is cut short at the end of its axis".into())
                    });
                }
                _ => {}
            }
        }
        self.entry.even_if_empty(mark);
    }

    /// The tests, free of data, that hold wherever this code runs.
    fn conditions_here(&mut self) -> Vec<NodeId> {
        let branches = self.entry.branches.iter();
        let all = Vec::from_iter(branches.map(|&(test, holds)| self.graph.possibly(test, holds)));
        self.graph.conjuncts(&all).unwrap_or(all)
    }

    fn rounds_in_a_loop(&self, node: NodeId) -> bool {
        let varies = |part: &Node| part.deps.iter().any(|dep| matches!(dep, Dep::Index(_)));
        let mut parts = self.graph.reachable([node]).into_iter().map(|part| &self.graph[part]);
        parts.any(|part| part.ty.is_float() && varies(part))
    }

    /// As `require_under`, where no clamp can make up for a float that the loop rounds otherwise.
    fn require(&mut self, value: NodeId, end: End, limit: NodeId, wording: Wording) -> Holds {
        let mut conditions = self.conditions_here();
        conditions.retain(|&test| !self.rounds_in_a_loop(test));
        self.require_under(conditions, value, end, limit, wording)
    }

    /// Sees to it that the `end` of `value` does not pass `limit`, wherever this code runs.
    fn require_under(
        &mut self,
        conditions: Vec<NodeId>,
        value: NodeId,
        end: End,
        limit: NodeId,
        mut wording: Wording,
    ) -> Holds {
        let mut loops = self.loops.clone();
        loops.retain(|&index| !self.graph[index].traits.data);
        let mut claim = Claim {
            value: self.graph[value].bare,
            end,
            limit: self.graph.int(0),
            loops,
            conditions,
        };
        if self.graph[limit].deps.iter().all(|dep| matches!(dep, Dep::Array(_))) {
            claim.limit = self.graph[limit].bare;
        } else {
            wording.subject = format!("{}, less `{}`,", wording.subject, self.graph.show(limit));
            claim.value = self.graph.gap(value, limit, 0);
        }
        // What is safe in either arm can be read before the test, which makes for better loops.
        let unconditional = Claim { conditions: Vec::new(), ..claim.clone() };
        let mut cases = self.open_cases(&unconditional);
        if cases.is_empty() {
            return Holds::Always;
        }
        let (low, high) = if end == End::Least { (limit, value) } else { (value, limit) };
        if !self.entry.branches.is_empty()
            && self.facts_here().proves_order(&self.graph, low, 0, high)
        {
            return Holds::InItsBranch;
        }
        let is_conditional = !claim.conditions.is_empty();
        if is_conditional {
            cases = self.open_cases(&claim);
        }
        let fails_at_every_size =
            !is_conditional && self.graph.is_affine(claim.value, &claim.loops);
        let failure = cases.iter().find(|case| {
            let (low, high) = claim.ordered(case.value);
            case.walked.is_empty()
                && (fails_at_every_size || case.conditions.is_empty())
                && self.facts_in(case).proves_order(&self.graph, high, 1, low)
        });
        let holds = match failure {
            Some(case) => Holds::Never(case.value),
            None if is_conditional => Holds::InItsBranch,
            None => Holds::OnceChecked,
        };
        if !cases.is_empty() {
            let is_decided_by_constants =
                fails_at_every_size && self.graph.is_constant(claim.limit);
            let demand =
                Demand { claim, wording, length: None, per_element: true, is_decided_by_constants };
            self.entry.demands.push(demand);
        }
        holds
    }
}
