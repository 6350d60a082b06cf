//! What a stage asks of the entry. Its elements that nothing uses are not accesses, so its demands
//! are kept in terms of its own indices, and made at each use for the elements that it takes.

use super::*;

/// Demands from which the loops inside the stage have been removed, as far as they have closed forms.
#[derive(Default)]
pub(in crate::check) struct Deferred(Vec<Demand>);

impl Checker<'_> {
    /// Runs `f` as the value of a stage over `indices`, outside any loop or branch.
    pub(in crate::check) fn deferring<T>(
        &mut self,
        indices: &[NodeId],
        f: impl FnOnce(&mut Self) -> T,
    ) -> (T, Deferred) {
        let (outer, loops) = (std::mem::take(&mut self.entry), std::mem::take(&mut self.loops));
        let given = self.given.clone();
        self.entry.splits_made = outer.splits_made;
        for &index in indices.iter().filter(|&&index| !self.graph[index].traits.data) {
            self.given.learn_running(&self.graph, index);
        }
        let result = f(self);
        let mut kept = Vec::<Demand>::new();
        for demand in std::mem::take(&mut self.entry.demands) {
            for Case { value, conditions, walked } in self.open_cases(&demand.claim) {
                let claim = Claim { value, conditions, loops: walked, ..demand.claim };
                if !kept.iter().any(|old| implies(&self.graph, &old.claim, &claim)) {
                    kept.retain(|old| !implies(&self.graph, &claim, &old.claim));
                    kept.push(Demand { claim, wording: demand.wording.clone(), ..demand });
                }
            }
        }
        let inner = std::mem::replace(&mut self.entry, outer);
        self.entry.splits_made = inner.splits_made;
        self.entry.matched_in_a_branch.extend(inner.matched_in_a_branch);
        (self.loops, self.given) = (loops, given);
        (result, Deferred(kept))
    }

    /// Whether the entry can tell exactly which elements a use at `indices` takes.
    pub(in crate::check) fn is_known_at_entry(&mut self, indices: &[NodeId]) -> bool {
        let conditions = self.conditions_here();
        !indices.iter().any(|&index| self.graph[index].traits.data)
            && !indices.iter().chain(&conditions).any(|&node| self.rounds_in_a_loop(node))
    }

    /// Makes the demands of a stage for `elements`, which are a use of it, where `tests` hold. Gives
    /// whether they are safe to evaluate only there, and only inside the current branch.
    pub(in crate::check) fn require_elements(
        &mut self,
        deferred: &Deferred,
        elements: &Value,
        tests: &[NodeId],
        loc: Loc,
    ) -> bool {
        let is_needed = self.mode == Mode::Real && !deferred.0.is_empty();
        let Some(stage) = self.graph.stage_id(elements.node).filter(|_| is_needed) else {
            return false;
        };
        let outer = self.loops.len();
        let positions =
            Vec::from_iter(elements.shape.iter().map(|&size| self.index_over("element", size)));
        self.loops.extend(&positions);
        let [node, tested] = [elements.node, self.graph.all(tests.iter().copied())]
            .map(|node| self.element(&elements.with(node), &positions));

        let Stage { name, params, rank, .. } = self.graph.stages[stage.0].clone();
        let mut at = Substitution::default();
        for (&param, &arg) in params[..rank].iter().zip(self.graph[node].args.clone().iter()) {
            let mut index = self.graph[arg].bare;
            // Data may pick any element.
            if self.graph[index].traits.data || self.rounds_in_a_loop(index) {
                index = self.index_over("element", self.graph.loop_bounds(param).1);
                self.loops.push(index);
            }
            at.insert(&self.graph, param, index);
        }
        let mut here = self.conditions_here();
        here.push(self.graph.possibly(tested, true));
        let mut here = self.graph.conjuncts(&here).unwrap_or(here);
        here.retain(|&test| !self.rounds_in_a_loop(test));

        let mut guarded = false;
        for demand in &deferred.0 {
            self.spend(1);
            match self.require_at(demand, &mut at, &here) {
                Holds::InItsBranch => guarded |= !(here.is_empty() && self.entry.branches.is_empty()),
                Holds::Never(_) => self.unproven(loc, |_| {
                    let Wording { operand, reason, .. } = &demand.wording;
                    let cause = match operand {
                        Some(array) => format!("an element of `{name}` that is used here reads outside `{array}`"),
                        None => format!("an element of `{name}` that is used here has no value: {reason}"),
                    };
                    (cause, format!("give `{name}` a smaller shape, or a border form to what it reads, as in `a[edge(i + 1)]`"))
                }),
                Holds::Always | Holds::OnceChecked => {}
            }
        }
        self.loops.truncate(outer);
        guarded
    }

    /// Makes `demand` with `at` put for the stage's indices, under the conditions `here`.
    fn require_at(&mut self, demand: &Demand, at: &mut Substitution, here: &[NodeId]) -> Holds {
        let (claim, graph) = (&demand.claim, &mut self.graph);
        let value = at.node(graph, claim.value);
        let mut conditions = here.to_vec();
        for &test in &claim.conditions {
            let test = at.node(graph, test);
            conditions.push(graph.possibly(test, true));
        }
        let Some(conditions) = graph.conjuncts(&conditions) else { return Holds::InItsBranch };
        let mut wording = demand.wording.clone();
        if wording.subject.starts_with("the index") && wording.subject.matches('`').count() == 2 {
            let index = graph.collected(value);
            wording.subject = format!("the index `{}`", graph.show(index));
        }
        let (outer, mark) = (self.loops.len(), self.entry.mark());
        self.loops.extend(claim.loops.iter().map(|&index| at.node(graph, index)));
        let holds = self.require_under(conditions, value, claim.end, claim.limit, wording);
        self.loops.truncate(outer);
        for made in &mut self.entry.demands[mark..] {
            (made.length, made.per_element) = (demand.length, demand.per_element);
        }
        holds
    }

    /// A stage has no longer an axis than an operand may have.
    pub(in crate::check) fn require_stage_length(&mut self, name: &str, size: NodeId, loc: Loc) {
        if self.graph[size].traits.data {
            self.require_within(size, Range::SIZE, loc, |held| {
                (format!("this length {held}"), "keep it below 2^31, with `min`".into())
            });
        } else if self.mode == Mode::Real && !Range::SIZE.contains(self.graph[size].range) {
            let (subject, reason) = (
                format!("a length of `{name}`"),
                "an axis has fewer than 2^31 elements".to_owned(),
            );
            let wording =
                Wording { operand: None, axis: None, subject, reason: reason.clone(), loc };
            let most = self.graph.int(Range::SIZE.hi);
            if let Holds::Never(_) = self.require(size, End::Greatest, most, wording) {
                self.unproven(loc, |_| {
                    (format!("this range is too long: {reason}"), String::new())
                });
            }
        }
    }
}

/// Whether `other` holds wherever `claim` does. A window then leaves only the claims of its ends.
fn implies(graph: &Graph, claim: &Claim, other: &Claim) -> bool {
    let (low, high) = match claim.end {
        End::Least => (claim.value, other.value),
        End::Greatest => (other.value, claim.value),
    };
    (claim.end, claim.limit, &claim.loops) == (other.end, other.limit, &other.loops)
        && claim.conditions.iter().all(|test| other.conditions.contains(test))
        && is_at_most(graph, low, high)
}

/// Whether `low <= high`, where the two are alike but for some literal offsets.
fn is_at_most(graph: &Graph, low: NodeId, high: NodeId) -> bool {
    let Some(gap) = graph.difference(high, low).filter(|gap| gap.constant >= 0) else {
        return false;
    };
    let (low, high) = match gap.terms[..] {
        [] => return true,
        [(a, up), (b, down)] | [(b, down), (a, up)] if up > 0 && up == -down => (b, a),
        _ => return false,
    };
    let (ours, theirs) = (&graph[low], &graph[high]);
    (ours.op == Op::Border(Border::Edge) || graph.literal_divisor(low).is_some())
        && ours.op == theirs.op
        && ours.args[1] == theirs.args[1]
        && is_at_most(graph, ours.args[0], theirs.args[0])
}
