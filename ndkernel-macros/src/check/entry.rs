//! What must hold for a kernel to run: proved now, checked at entry, or refused.

use super::*;

/// An index's place.
pub(super) struct Site<'s> {
    pub array: &'s str,
    pub axis: usize,
    pub size: NodeId,
    pub loc: Loc,
}

pub(super) struct Pending {
    check: EntryCheck,
    /// Whether it is needed only for an element, and so not if the enclosing array is empty.
    per_element: bool,
}

/// What an entry check says if it fails.
struct Wording {
    operand: Option<String>,
    axis: Option<usize>,
    subject: String,
    reason: String,
}

impl Checker<'_> {
    /// Gives the index to use, and whether it is in bounds only inside the current branch.
    pub(super) fn require_index(&mut self, index: NodeId, site: &Site) -> (NodeId, bool) {
        let (bare, size) = (self.graph[index].bare, site.size);
        if self.mode != Mode::Real || self.given.proves_inside(&self.graph, bare, size) {
            return (bare, false);
        }
        if self.graph[bare].traits.data || self.graph[size].traits.data {
            if !self.state.facts.proves_inside(&self.graph, index, size) {
                self.unproven(site.loc, |this| this.data_index_message(index, site));
            }
            return (index, true);
        }
        if self.given.with_inside_of(&self.state.facts).proves_inside(&self.graph, bare, size) {
            return (bare, true);
        }

        let shown = self.graph.show(bare);
        let wording = |subject: String, reason: &str| Wording {
            operand: Some(site.array.into()),
            axis: Some(site.axis),
            subject,
            reason: reason.into(),
        };
        let (zero, last) = (self.graph.int(0), self.graph.shifted(size, -1));
        let below = self.require(
            bare,
            Relation::AtLeast,
            zero,
            wording(format!("the index `{shown}`"), "the start of the axis"),
            true,
        );
        let above = self.require(
            bare,
            Relation::AtMost,
            last,
            wording(format!("the index `{shown}`"), "the end of the axis"),
            true,
        );
        if let Some(reached) = below.or(above).filter(|_| self.graph.is_affine(bare, &self.loops)) {
            self.unproven(site.loc, |this| this.always_outside_message(bare, reached, site));
        }
        (bare, false)
    }

    fn always_outside_message(
        &self,
        index: NodeId,
        reached: NodeId,
        site: &Site,
    ) -> (String, String) {
        let (shown, size) = (self.graph.show(index), self.graph.show(site.size));
        let verb = if reached == index { "is" } else { "reaches" };
        let cause = format!(
            "this index {verb} {}, outside axis {} of `{}`, which has length {size}",
            self.graph.show(reached),
            site.axis,
            site.array
        );
        let mut fix = match self.graph[index].as_int() {
            Some(back) if back < 0 => format!(
                "an element's index does not count from the end: write `{size} - {}`",
                -back
            ),
            Some(_) => "indices start at 0".to_owned(),
            None => format!(
                "say what happens outside: `edge({shown})`, `reflect(..)`, `periodic(..)`, `pad(.., 0)` or `if inside(..)`\nor make the loop shorter, with a smaller output or `in a..b`"
            ),
        };
        if self.state.facts.proves_inside(&self.graph, index, site.size) {
            fix += "\nnote: a comparison does not excuse an index that is checked at entry; `if inside(..)` does";
        }
        (cause, fix)
    }

    fn data_index_message(&self, index: NodeId, site: &Site) -> (String, String) {
        let (held, size) = (self.describe_range(index), self.graph.show(site.size));
        let cause = format!(
            "this index depends on data and {held}, but axis {} of `{}` has length {size}",
            site.axis, site.array
        );
        let range = self.graph[index].range;
        let longer = match self.graph.source(site.size) {
            Some(_) if range.lo >= 0 && range.hi < 1 << 16 => format!(
                "or make sure that the axis is long enough: `where {size} >= {}`",
                range.hi + 1
            ),
            _ => self
                .where_hint(index, Range::new(0, self.graph[site.size].range.lo - 1))
                .map(|hint| format!("or {hint}"))
                .unwrap_or_default(),
        };
        (
            cause,
            format!(
                "say what happens outside: `edge(i)`, `reflect(i)`, `periodic(i)`, `pad(a[i], 0)` or `if inside(a[i]) {{ .. }}`\n{longer}"
            ),
        )
    }

    /// Gives whether the axis has an element only inside the current branch.
    pub(super) fn require_border_axis(&mut self, border: Border, site: &Site) -> bool {
        let reason = format!("`{}` needs an element", border.name());
        let wording = Wording {
            operand: Some(site.array.into()),
            axis: Some(site.axis),
            subject: "the length".into(),
            reason,
        };
        self.require_not_empty(site.size, wording, site.loc)
    }

    /// For a reduction that has no identity. `origin` is the axis that an index runs along.
    pub(super) fn require_terms(
        &mut self,
        name: &str,
        indices: &[NodeId],
        origin: impl Fn(usize) -> Option<(String, usize)>,
        loc: Loc,
    ) {
        let independent = |index: &NodeId| {
            !indices.iter().any(|other| {
                other != index && self.graph[*index].depends_on(self.graph.dep_of(*other))
            })
        };
        let wording = |subject: String, origin: Option<(String, usize)>| {
            let (operand, axis) = origin.unzip();
            Wording { operand, axis, subject, reason: format!("`{name}` of nothing has no value") }
        };
        if !indices.iter().all(independent) {
            // A triangle has a term if any one of its rows does.
            let zero = self.graph.int(0);
            let nest = self.graph.extremes(zero, indices);
            if nest.guards_are_exact {
                for guard in nest.guards {
                    let count = self.graph.shifted(guard, 1);
                    self.require_not_empty(
                        count,
                        wording("the number of rows with a term".into(), None),
                        loc,
                    );
                }
                return;
            }
        }
        let outer = self.loops.len();
        for (at, &index) in indices.iter().enumerate() {
            let (lo, hi) = self.graph.loop_bounds(index);
            let count = self.graph.binary(Op::Sub, hi, lo);
            let subject = if origin(at).is_some() {
                "the length".into()
            } else {
                format!("the length of `{}`", self.graph.show_range(index))
            };
            self.require_not_empty(count, wording(subject, origin(at)), loc);
            self.loops.push(index);
        }
        self.loops.truncate(outer);
    }

    fn require_not_empty(&mut self, count: NodeId, wording: Wording, loc: Loc) -> bool {
        let one = self.graph.int(1);
        if self.mode != Mode::Real
            || self.given.proves_order(&self.graph, one, 0, self.graph[count].bare)
        {
            return false;
        }
        let reason = wording.reason.clone();
        if self.graph[count].traits.data {
            if !self.state.facts.proves_order(&self.graph, one, 0, count) {
                let fix = "test it first, as in `if lo < hi { .. }`, or write the end as `max(hi, lo + 1)`";
                self.unproven(loc, |_| {
                    (
                        format!("{reason}, and this range depends on data and may be empty"),
                        fix.into(),
                    )
                });
            }
            return true;
        }
        if self.require(count, Relation::AtLeast, one, wording, true).is_some() {
            self.unproven(loc, |_| {
                (
                    format!("{reason}, and this range is empty"),
                    "`a..b` leaves `b` out; `a..=b` takes it in".into(),
                )
            });
        }
        false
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
        if data || proves(&if_not_empty, &self.graph, 1).contains(&true) {
            return self.unproven(loc, |this| {
                let [ours, theirs] = [other, value].map(|value| this.graph.show_shape(&value.shape));
                let [expected, found] = [expected, found].map(|size| this.graph.show(size));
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
        for relation in [Relation::AtLeast, Relation::AtMost] {
            let wording = Wording {
                operand: self.array_name(value),
                axis: Some(axis),
                subject: "the length".into(),
                reason: reason.clone(),
            };
            self.require(found, relation, expected, wording, false);
        }
    }

    /// Checks `found relation expected` at entry, for every iteration of the enclosing loops. If it
    /// can only fail, gives the value of `found` that does.
    fn require(
        &mut self,
        found: NodeId,
        relation: Relation,
        expected: NodeId,
        wording: Wording,
        per_element: bool,
    ) -> Option<NodeId> {
        let Wording { operand, axis, mut subject, reason } = wording;
        let (mut found, mut expected) = (found, self.graph[expected].bare);
        if !self.graph[expected].deps.iter().all(|dep| matches!(dep, Dep::Array(_))) {
            subject = format!("{subject}, less `{}`,", self.graph.show(expected));
            (found, expected) = (self.graph.gap(found, expected, 0), self.graph.int(0));
        }
        let nest = self.graph.extremes(found, &self.loops);
        let found = if relation == Relation::AtLeast { nest.least } else { nest.greatest };
        let (low, high) =
            if relation == Relation::AtLeast { (expected, found) } else { (found, expected) };
        let mut running = self.given.clone();
        nest.guards.iter().for_each(|&guard| running.learn_not_negative(&self.graph, guard));
        if nest.guards.iter().any(|&guard| self.graph[guard].range.hi < 0)
            || running.proves_order(&self.graph, low, 0, high)
        {
            return None;
        }
        self.require_exact(&[found], self.graph.loc);
        let check = EntryCheck {
            guards: nest.guards,
            found,
            relation,
            expected,
            operand,
            axis,
            subject,
            reason,
        };
        self.checks.push(Pending { check, per_element });
        running.proves_order(&self.graph, high, 1, low).then_some(found)
    }

    /// Says that the checks made since `mark` matter only if an array of `shape` has an element.
    pub(super) fn only_if_not_empty(&mut self, mark: usize, shape: &[NodeId]) {
        // A length that reads data is evaluated even where the array is empty.
        if shape.iter().any(|&size| self.graph[size].traits.data) {
            return;
        }
        for &size in shape {
            if self.graph[size].deps.is_empty() && self.graph[size].range.lo < 1 {
                let end = binders::loop_end(&self.graph, size);
                let guard = self.graph.shifted(end, -1);
                self.checks[mark..]
                    .iter_mut()
                    .filter(|pending| pending.per_element)
                    .for_each(|pending| pending.check.guards.push(guard));
            }
        }
    }

    /// The checks, less those that others imply.
    pub(super) fn finish_checks(&mut self) -> Vec<EntryCheck> {
        let mut kept: Vec<EntryCheck> = Vec::new();
        for Pending { mut check, .. } in std::mem::take(&mut self.checks) {
            check.guards.sort();
            check.guards.dedup();
            self.clamp_table_reads(&mut check);
            let graph = &self.graph;
            let alike = |other: &EntryCheck| {
                other.guards == check.guards && other.expected == check.expected
            };
            let margin = |other: &EntryCheck| {
                graph.difference(check.found, other.found).and_then(|margin| margin.as_constant())
            };
            let opposite = kept.iter_mut().find(|other| {
                alike(other) && other.found == check.found && other.subject == check.subject
            });
            if let Some(other) = opposite {
                other.relation =
                    if other.relation == check.relation { check.relation } else { Relation::Equal };
                continue;
            }
            match kept.iter_mut().find(|other| {
                alike(other) && other.relation == check.relation && margin(other).is_some()
            }) {
                Some(other)
                    if (margin(other) > Some(0)) == (check.relation == Relation::AtMost) =>
                {
                    *other = check
                }
                Some(_) => {}
                None => kept.push(check),
            }
        }
        kept
    }

    /// A check may read a `const` table before the check on that read has run.
    fn clamp_table_reads(&mut self, check: &mut EntryCheck) {
        let mut substitution = Substitution::default();
        let roots = check.guards.iter().copied().chain([check.found, check.expected]);
        for load in self.graph.accesses(self.graph.reachable(roots)) {
            let places = self.graph[load]
                .args
                .to_vec()
                .into_iter()
                .zip(self.graph.array_of(load).shape.clone());
            let clamp = |(index, size)| {
                let index = substitution.node(&mut self.graph, index);
                self.graph.binary(Op::Border(Border::Edge), index, size)
            };
            let indices: Vec<_> = places.map(clamp).collect();
            let clamped = self.graph.with_args(load, &indices);
            substitution.insert(&self.graph, load, clamped);
        }
        for node in check.guards.iter_mut().chain([&mut check.found, &mut check.expected]) {
            *node = substitution.node(&mut self.graph, *node);
        }
    }
}
