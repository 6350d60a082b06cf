//! What must hold for a kernel to run: proved now, checked at entry, or refused.

use super::pending::Pending;
use super::*;

/// An index's place.
pub(super) struct Site<'s> {
    pub array: &'s str,
    pub axis: usize,
    pub size: NodeId,
    pub loc: Loc,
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
        let subject = format!("the index `{shown}`");
        let below = self.require(
            bare,
            Relation::AtLeast,
            zero,
            wording(subject.clone(), "the start of the axis"),
            true,
        );
        let mark = self.checks.len();
        let above = self.require(
            bare,
            Relation::AtMost,
            last,
            wording(subject, "the end of the axis"),
            true,
        );
        // It is the length that the caller can change.
        for Pending { check, .. } in
            self.checks[mark..].iter_mut().filter(|pending| pending.check.expected == last)
        {
            if self.graph[size].deps.is_empty() && self.graph[size].as_int().is_none() {
                (check.found, check.expected) = (size, self.graph.shifted(check.found, 1));
                (check.relation, check.subject) = (Relation::AtLeast, "the length".into());
                check.reason = format!("to hold the index `{shown}`");
            }
        }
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

    fn data_index_message(
        &self,
        index: NodeId,
        site: &Site,
        needs_an_element: bool,
    ) -> (String, String) {
        let (held, size) = (self.describe_range(index), self.graph.show(site.size));
        let cause = format!(
            "this index depends on data and {held}, but axis {} of `{}` has length {size}",
            site.axis, site.array
        );
        let range = self.graph[index].range;
        let assigned =
            self.graph[index].deps.iter().find(|dep| self.state.stored_at.contains_key(dep));
        let note = assigned.map_or(String::new(), |&dep| {
            format!(
                "note: a test of `{}` holds only until it may have been assigned",
                self.graph.name_of(dep)
            )
        });
        let longer = match self.graph.source(site.size) {
            Some(_) if needs_an_element => {
                format!("or rule out an empty axis: `where {size} >= 1`")
            }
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
                "say what happens outside: `edge(i)`, `reflect(i)`, `periodic(i)`, `pad(a[i], 0)` or `if inside(a[i]) {{ .. }}`\n{longer}\n{note}"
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

    /// For a reduction that has no identity. `origins` are the axes that the indices run along.
    pub(super) fn require_terms(
        &mut self,
        name: &str,
        indices: &[NodeId],
        origins: &[Option<(String, usize)>],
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
            let subject = if origins[at].is_some() {
                "the length".into()
            } else {
                format!("the length of `{}`", self.graph.show_range(index))
            };
            self.require_not_empty(count, wording(subject, origins[at].clone()), loc);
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
            if !self.facts_here().proves_order(&self.graph, one, 0, count)
                && !self.is_tainted(&[count])
            {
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
        self.require_exact(&[&[found], &nest.guards[..]].concat(), self.graph.loc);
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
}
