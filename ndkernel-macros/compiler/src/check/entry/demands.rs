//! What the body asks of the entry, and the closed checks and walks that decide exactly that.

use super::*;

/// What a check says if it fails.
#[derive(Clone)]
pub(super) struct Wording {
    pub operand: Option<String>,
    pub axis: Option<usize>,
    pub subject: String,
    pub reason: String,
    pub loc: Loc,
}

/// The `end` of `value` must not pass `limit`, wherever `loops` run and `conditions` hold.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Claim {
    pub value: NodeId,
    pub end: End,
    /// It depends on no loop.
    pub limit: NodeId,
    pub loops: Vec<NodeId>,
    pub conditions: Vec<NodeId>,
}

pub(super) struct Demand {
    pub claim: Claim,
    pub wording: Wording,
    /// The axis that must hold the index `value`, if its length is for the caller to choose.
    pub length: Option<NodeId>,
    /// Whether it is needed only for an element, and so not if the enclosing array is empty.
    pub per_element: bool,
    /// Whether it fails in every call that runs its loops, if it fails in one.
    pub is_decided_by_constants: bool,
}

/// What the entry must know of the code in hand, and all that it has been asked so far.
#[derive(Default)]
pub(in crate::check) struct Entry {
    /// The tests of the enclosing branches, and their values here.
    pub branches: Vec<(NodeId, bool)>,
    /// The arrays whose shapes are checked only for the branch that reads them.
    pub(super) matched_in_a_branch: BTreeSet<Dep>,
    pub(super) demands: Vec<Demand>,
    solved: HashMap<Claim, Vec<Case>>,
    pub(super) splits_made: usize,
}

impl Entry {
    pub fn mark(&self) -> usize {
        self.demands.len()
    }

    /// Says that the demands since `mark` are for a shape, which even an empty array has.
    pub fn even_if_empty(&mut self, mark: usize) {
        self.demands[mark..].iter_mut().for_each(|demand| demand.per_element = false);
    }
}

impl Claim {
    /// The two sides of `value` and `limit`, of which the first must not be the greater.
    pub fn ordered(&self, value: NodeId) -> (NodeId, NodeId) {
        if self.end == End::Least { (self.limit, value) } else { (value, self.limit) }
    }
}

impl Checker<'_> {
    /// Says that the demands since `mark` matter only if an array of `shape` has an element.
    pub(in crate::check) fn only_if_not_empty(&mut self, mark: usize, shape: &[NodeId]) {
        if mark == self.entry.mark() {
            return;
        }
        for &size in shape {
            let (zero, end) = (self.graph.int(0), binders::loop_end(&self.graph, size));
            let has_elements = self.graph.less(zero, end);
            let has_elements = self.graph.possibly(has_elements, true);
            for demand in self.entry.demands[mark..].iter_mut().filter(|demand| demand.per_element)
            {
                demand.claim.conditions.push(has_elements);
            }
        }
    }

    /// The cases of `claim` that cannot be proved now.
    pub(super) fn open_cases(&mut self, claim: &Claim) -> Vec<Case> {
        if let Some(open) = self.entry.solved.get(claim) {
            return open.clone();
        }
        let (mut open, splits) = (Vec::<Case>::new(), &mut self.entry.splits_made);
        for case in
            self.graph.worst_cases(claim.value, claim.end, &claim.loops, &claim.conditions, splits)
        {
            let (facts, (low, high)) = (self.facts_in(&case), claim.ordered(case.value));
            if facts.proves_order(&self.graph, low, 0, high) || self.never_runs(&case) {
                continue;
            }
            let alike = |old: &&mut Case| {
                old.conditions == case.conditions
                    && old.walked == case.walked
                    && !self.graph[case.value].traits.has_loop
            };
            match open.iter_mut().find(alike) {
                Some(old) => {
                    let op = if claim.end == End::Least { Op::Min } else { Op::Max };
                    old.value = self.graph.binary(op, old.value, case.value);
                }
                None => open.push(case),
            }
        }
        self.entry.solved.insert(claim.clone(), open.clone());
        open
    }

    /// Whether two conditions of `case` contradict each other.
    fn never_runs(&self, case: &Case) -> bool {
        let graph = &self.graph;
        let slacks =
            Vec::from_iter(case.conditions.iter().filter_map(|&test| graph.slack_of(test)));
        let mut sums = slacks.iter().flat_map(|&a| {
            slacks.iter().filter_map(move |&b| graph[a].linear.plus(1, &graph[b].linear))
        });
        sums.any(|sum| graph.linear_range(&sum).hi < 0)
    }

    pub(super) fn facts_in(&self, case: &Case) -> Facts {
        let mut facts = self.given.clone();
        case.conditions.iter().for_each(|&test| facts.learn(&self.graph, test, true));
        facts
    }

    /// All that the entry does after the checks on the signature.
    pub(in crate::check) fn finish_entry(&mut self) -> (Vec<EntryCheck>, Vec<IndexWalk>) {
        self.guard_conditional_shapes();
        let (mut checks, mut walks, mut seen) = (Vec::new(), Vec::new(), HashSet::new());
        let demands = std::mem::take(&mut self.entry.demands);
        for demand in &demands {
            if !seen.insert(demand.claim.clone()) {
                continue;
            }
            for mut case in self.open_cases(&demand.claim) {
                if demand.is_decided_by_constants && self.graph.is_constant(case.value) {
                    case.conditions.retain(|&test| self.graph.is_constant(test));
                }
                if case.walked.is_empty() && !self.graph[case.value].traits.has_loop {
                    checks.push(self.check_of(demand, &case));
                } else {
                    walks.push((demand, case));
                }
            }
        }
        let walks = fewest::walks(&mut self.graph, walks);
        let walks = walks.iter().map(|(demand, case)| self.walk_of(demand, case)).collect();
        (fewest::checks(&self.graph, checks), walks)
    }

    fn check_of(&mut self, demand: &Demand, case: &Case) -> EntryCheck {
        let Wording { operand, axis, mut subject, mut reason, loc } = demand.wording.clone();
        let (mut found, mut expected) = (case.value, demand.claim.limit);
        let mut relation =
            if demand.claim.end == End::Least { Relation::AtLeast } else { Relation::AtMost };
        if let Some(length) = demand.length {
            (found, relation, expected) = (length, Relation::AtLeast, self.graph.shifted(found, 1));
            (subject, reason) = ("the length".into(), format!("to hold {subject}"));
        }
        let [holds, fails] = [0, -1].map(|value| self.graph.int(value));
        let guard = |&test: &NodeId| {
            self.graph.slack_of(test).unwrap_or_else(|| self.graph.select(test, holds, fails))
        };
        let guards = Vec::from_iter(case.conditions.iter().map(guard));
        let guards = guards.into_iter().map(|guard| self.safe_at_entry(guard)).collect();
        let [found, expected] = [found, expected].map(|side| self.safe_at_entry(side));
        self.require_exact(&[found, expected], loc);
        EntryCheck { guards, found, relation, expected, operand, axis, subject, reason, loc }
    }

    fn walk_of(&mut self, demand: &Demand, case: &Case) -> IndexWalk {
        // The range of a loop's own index may hold only inside the branch that has the loop.
        let (mut renaming, mut indices) = (Substitution::default(), Vec::new());
        for &index in &case.walked {
            let [lo, hi] = <[NodeId; 2]>::from(self.graph.loop_bounds(index)).map(|end| {
                let end = self.graph[end].bare;
                let end = renaming.node(&mut self.graph, end);
                self.safe_at_entry(end)
            });
            self.require_exact(&[lo, hi], demand.wording.loc);
            let name = self.graph.index_name(index).to_owned();
            indices.push(self.graph.new_index(&name, lo, hi));
            renaming.insert(&self.graph, index, indices[indices.len() - 1]);
        }
        let mut renamed = |node: NodeId| renaming.node(&mut self.graph, node);
        let value = renamed(case.value);
        let conditions = case.conditions.iter().copied().map(renamed).collect();
        let check = self.check_of(demand, &Case { value, conditions, walked: Vec::new() });
        IndexWalk {
            needed: self.doubt_by_intervals(&demand.claim, value, &indices),
            indices,
            check,
        }
    }

    /// A test that is false for most valid calls, which then need no walk.
    fn doubt_by_intervals(&mut self, claim: &Claim, value: NodeId, indices: &[NodeId]) -> NodeId {
        if self.graph[value].traits.has_loop {
            return self.graph.bool(true);
        }
        let ends = self.graph.extremes(value, indices);
        let worst = if claim.end == End::Least { ends.least } else { ends.greatest };
        if !self.graph[worst].range.is_bounded() {
            return self.graph.bool(true);
        }
        let (low, high) = claim.ordered(worst);
        let may_fail = self.graph.less(high, low);
        self.safe_at_entry(may_fail)
    }

    /// The entry may read a `const` table outside the branch or the loop that makes that safe.
    fn safe_at_entry(&mut self, node: NodeId) -> NodeId {
        let mut clamping = Substitution::default();
        for load in self.graph.accesses(self.graph.reachable_with_bounds([node])) {
            let args = self.graph[load].args.clone();
            let places = args.iter().copied().zip(self.graph.array_of(load).shape.clone());
            let clamp = |(index, size)| {
                let index = clamping.node(&mut self.graph, index);
                self.graph.binary(Op::Border(Border::Edge), index, size)
            };
            let indices = Vec::from_iter(places.map(clamp));
            let clamped = self.graph.load(self.graph.array_id(load), &indices, false);
            clamping.insert(&self.graph, load, clamped);
        }
        clamping.node(&mut self.graph, node)
    }

    /// An array whose shape is checked only for a branch may be read only there.
    fn guard_conditional_shapes(&mut self) {
        let arrays = std::mem::take(&mut self.entry.matched_in_a_branch);
        if arrays.is_empty() {
            return;
        }
        let roots = statements(&self.body).into_iter().flat_map(Stmt::nodes);
        let mut loads = self.graph.reads(self.graph.reachable_with_bounds(roots));
        loads.retain(|&load| match self.graph.stage_id(load) {
            Some(_) => !self.graph.is_invariant(load, &arrays),
            None => arrays.contains(&self.graph.dep_of(load)),
        });
        let (mut guarding, body) = (self.graph.guarding(&loads), std::mem::take(&mut self.body));
        self.body = self.graph.map_nodes(body, &mut |graph, node| guarding.node(graph, node));
    }
}
