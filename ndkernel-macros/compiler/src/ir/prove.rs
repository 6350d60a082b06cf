//! Proves that a linear form is not negative, from ranges, loop bounds and conditions.
//!
//! The search removes one atom at a time, newest first, by putting a bound in its place. It is
//! sound, and incomplete: it gives up after a fixed number of steps.

use super::*;

const FUEL: usize = 600;
const DEPTH: usize = 24;

#[derive(Clone)]
struct Fact {
    form: Linear,
    claim: Claim,
    live: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Claim {
    NotNegative,
    NotZero,
    /// The form is one `bool`, which has this value.
    Is(bool),
    /// The form is one value, which has been evaluated.
    Read,
}

/// What holds at one point of a kernel.
#[derive(Clone, Default)]
pub struct Facts {
    list: Vec<Fact>,
}

impl Facts {
    pub fn mark(&self) -> usize {
        self.list.len()
    }

    /// Drops what was learnt since `mark`. What was forgotten stays forgotten.
    pub fn rewind(&mut self, mark: usize) {
        self.list.truncate(mark);
    }

    /// Forgets all that reads `dep`, which may have been assigned.
    pub fn forget(&mut self, graph: &Graph, dep: Dep) {
        for fact in &mut self.list {
            fact.live &= !fact.form.terms.iter().any(|term| graph[term.0].depends_on(dep));
        }
    }

    /// Without those about the current element of a whole-array expression.
    pub fn without_axes(&self, graph: &Graph) -> Self {
        let general = |fact: &&Fact| !fact.form.terms.iter().any(|term| graph.has_axes(term.0));
        Self { list: self.list.iter().filter(general).cloned().collect() }
    }

    fn push(&mut self, form: Option<Linear>, claim: Claim) {
        let useful = form.filter(|form| !form.terms.is_empty());
        self.list.extend(useful.map(|form| Fact { form, claim, live: true }));
    }

    /// Learns `low + gap <= high`.
    pub fn learn_order(&mut self, graph: &Graph, low: NodeId, gap: i128, high: NodeId) {
        let form = graph.difference(high, low).and_then(|form| form.offset(-gap));
        self.push(form, Claim::NotNegative);
    }

    pub fn learn_not_negative(&mut self, graph: &Graph, value: NodeId) {
        self.push(Some((*graph[value].linear).clone()), Claim::NotNegative);
    }

    /// Learns that the loop over `index` has an iteration.
    pub fn learn_running(&mut self, graph: &Graph, index: NodeId) {
        let (lo, hi) = graph.loop_bounds(index);
        let room = graph.difference(hi, lo).and_then(|room| room.offset(-1));
        self.learn_fully(graph, room, &|_, form| graph.linear_range(form).hi >= 0);
    }

    /// Learns `form >= 0`, and what that says of the arguments of its atoms. `may_hold` rules out
    /// the sides of a `min` or a `max` that cannot be the reason.
    fn learn_fully(
        &mut self,
        graph: &Graph,
        form: Option<Linear>,
        may_hold: &dyn Fn(&Self, &Linear) -> bool,
    ) {
        let mut pending = Vec::from_iter(form);
        for _ in 0..DEPTH {
            let Some(form) = pending.pop() else { break };
            pending.extend(
                form.terms
                    .iter()
                    .find_map(|&term| consequences(graph, &form, term, &|it| may_hold(self, it)))
                    .into_iter()
                    .flatten(),
            );
            self.push(Some(form), Claim::NotNegative);
        }
    }

    pub fn learn_equal(&mut self, graph: &Graph, a: NodeId, b: NodeId) {
        if graph[a].ty == Ty::Int {
            self.learn_order(graph, a, 0, b);
            self.learn_order(graph, b, 0, a);
        }
    }

    /// Learns those of `checks` that are known to have been made.
    pub fn learn_checks(&mut self, graph: &Graph, checks: &[EntryCheck]) {
        let may_hold = |facts: &Self, form: &Linear| {
            !Linear::literal(-1)
                .plus(-1, form)
                .is_some_and(|opposite| facts.proves(graph, &opposite))
        };
        for EntryCheck { guards, found, relation, expected, .. } in checks {
            if guards.iter().all(|&guard| self.proves_not_negative(graph, guard)) {
                if *relation != Relation::AtLeast {
                    self.learn_fully(graph, graph.difference(*expected, *found), &may_hold);
                }
                if *relation != Relation::AtMost {
                    self.learn_fully(graph, graph.difference(*found, *expected), &may_hold);
                }
            }
        }
    }

    /// As `learn_order`, and also what each side's narrowed range says about the other.
    fn learn_comparison(&mut self, graph: &Graph, low: NodeId, gap: i128, high: NodeId) {
        self.learn_order(graph, low, gap, high);
        if graph[low].traits.assumed {
            let floor = graph[low].range.lo.saturating_add(gap).saturating_neg();
            self.push(graph[high].linear.offset(floor), Claim::NotNegative);
        }
        if graph[high].traits.assumed {
            let ceiling = Linear::literal(graph[high].range.hi.saturating_sub(gap));
            self.push(ceiling.plus(-1, &graph[low].linear), Claim::NotNegative);
        }
    }

    /// Learns that `condition` has the value `holds`.
    pub fn learn(&mut self, graph: &Graph, condition: NodeId, holds: bool) {
        // Conditions can share parts, so a plain recursion could take exponential time.
        let mut seen = std::collections::HashSet::new();
        let mut pending = vec![(condition, holds)];
        while let Some((condition, holds)) = pending.pop() {
            if !seen.insert((condition, holds)) {
                continue;
            }
            let args = &graph[condition].args;
            self.push(Some(Linear::atom(graph[condition].bare)), Claim::Is(holds));
            match (graph[condition].op, holds) {
                (Op::Not, _) => pending.push((args[0], !holds)),
                (Op::And, true) | (Op::Or, false) => {
                    pending.extend([(args[1], holds), (args[0], holds)])
                }
                (Op::Select, _) if graph[args[2]].op == Op::Bool(!holds) => {
                    pending.extend([(args[1], holds), (args[0], true)])
                }
                (Op::Select, _) if graph[args[1]].op == Op::Bool(!holds) => {
                    pending.extend([(args[2], holds), (args[0], false)])
                }
                (Op::Local(_), _) => {
                    pending.extend(graph.model(condition).map(|model| (model, holds)))
                }
                (Op::Inside, true) => {
                    self.push(Some((*graph[args[0]].linear).clone()), Claim::NotNegative);
                    let room = graph.difference(args[1], args[0]).and_then(|room| room.offset(-1));
                    self.push(room, Claim::NotNegative);
                }
                (Op::Compare(comparison), _) if graph[args[0]].ty == Ty::Int => {
                    self.learn_integers(graph, comparison, holds, args[0], args[1]);
                }
                _ => {}
            }
        }
    }

    fn learn_integers(
        &mut self,
        graph: &Graph,
        comparison: Comparison,
        holds: bool,
        a: NodeId,
        b: NodeId,
    ) {
        match (comparison, holds) {
            (Comparison::Less, true) => self.learn_comparison(graph, a, 1, b),
            (Comparison::Less, false) => self.learn_comparison(graph, b, 0, a),
            (Comparison::LessEqual, true) => self.learn_comparison(graph, a, 0, b),
            (Comparison::LessEqual, false) => self.learn_comparison(graph, b, 1, a),
            (Comparison::Equal, true) | (Comparison::NotEqual, false) => {
                self.learn_comparison(graph, a, 0, b);
                self.learn_comparison(graph, b, 0, a);
            }
            (Comparison::Equal, false) | (Comparison::NotEqual, true) => {
                let Some(form) = graph.difference(a, b) else { return };
                let range = self.narrow(graph, &form, graph.difference_range(a, b));
                if range.lo == 0 {
                    self.learn_comparison(graph, b, 1, a);
                } else if range.hi == 0 {
                    self.learn_comparison(graph, a, 1, b);
                }
                self.push(Some(form), Claim::NotZero);
            }
        }
    }

    fn live(&self, claim: Claim) -> impl Iterator<Item = &Linear> {
        self.list
            .iter()
            .rev()
            .filter(move |fact| fact.live && fact.claim == claim)
            .map(|fact| &fact.form)
    }

    pub fn learn_read(&mut self, graph: &Graph, value: NodeId) {
        self.push(Some(Linear::atom(graph[value].bare)), Claim::Read);
    }

    /// Whether a condition or a value read has `load` in it, outside any loop of its own, which might not have run.
    pub fn have_read(&self, graph: &Graph, load: NodeId) -> bool {
        let conditions = [Claim::Is(true), Claim::Is(false), Claim::Read]
            .into_iter()
            .flat_map(|claim| self.live(claim));
        let conditions = conditions.map(|fact| fact.terms[0].0);
        graph.reachable(conditions.filter(|&test| !graph[test].traits.has_loop)).contains(&load)
    }

    /// `range`, which holds `form`, tightened by each fact in turn.
    pub fn narrow(&self, graph: &Graph, form: &Linear, mut range: Range) -> Range {
        // A comparison of a mask has become the condition that made the mask.
        if let [(mask, weight)] = form.terms[..]
            && let (Op::Select, &[condition, then, otherwise]) =
                (graph[mask].op, &graph[mask].args[..])
        {
            for (arm, holds) in [(then, true), (otherwise, false)] {
                if graph[arm].as_int().is_some()
                    && self.live(Claim::Is(holds)).any(|fact| fact.terms[0].0 == condition)
                {
                    let value = graph[arm]
                        .range
                        .mul(Range::exactly(weight))
                        .add(Range::exactly(form.constant));
                    range = value.meet(range);
                }
            }
        }
        for fact in self.live(Claim::NotNegative) {
            if fact.terms.iter().any(|term| form.coefficient(term.0) != 0) {
                let bound = |sign| {
                    form.plus(sign, fact).map_or(Range::UNBOUNDED, |rest| graph.linear_range(&rest))
                };
                let (lo, hi) = (bound(-1).lo, bound(1).hi);
                range = Range::new(lo, hi.max(lo)).meet(range);
            }
        }
        range
    }

    pub fn is_not_zero(&self, graph: &Graph, value: NodeId) -> bool {
        let form = &*graph[value].linear;
        let never_zero = |node: &NodeId| !graph[*node].range.contains(Range::exactly(0));
        never_zero(&value)
            || graph[value].op == Op::Or && graph[value].args.iter().any(never_zero)
            || self
                .live(Claim::NotZero)
                .any(|fact| fact == form || fact.times(-1).as_ref() == Some(form))
    }

    /// Whether `low + gap <= high`.
    pub fn proves_order(&self, graph: &Graph, low: NodeId, gap: i128, high: NodeId) -> bool {
        let goal = graph.difference(high, low).and_then(|goal| goal.offset(-gap));
        graph[high].range.sub(graph[low].range).lo >= gap
            || goal.is_some_and(|goal| self.proves(graph, &goal))
    }

    pub fn proves_not_negative(&self, graph: &Graph, value: NodeId) -> bool {
        graph[value].range.lo >= 0 || self.proves(graph, &graph[value].linear)
    }

    /// `min(a, b)` or `max(a, b)`, or just the side that is known to win.
    pub fn extreme(&self, graph: &mut Graph, op: Op, a: NodeId, b: NodeId) -> NodeId {
        let wins = |a, b| {
            if op == Op::Min {
                self.proves_order(graph, a, 0, b)
            } else {
                self.proves_order(graph, b, 0, a)
            }
        };
        [(a, b), (b, a)]
            .into_iter()
            .find(|&(a, b)| wins(a, b))
            .map_or_else(|| graph.binary(op, a, b), |pair| pair.0)
    }

    pub fn proves_inside(&self, graph: &Graph, index: NodeId, size: NodeId) -> bool {
        self.proves_not_negative(graph, index) && self.proves_order(graph, index, 1, size)
    }

    fn proves(&self, graph: &Graph, goal: &Linear) -> bool {
        Search { graph, facts: self.clone(), fuel: FUEL }.prove(Some(goal.clone()), 0)
    }
}

/// The least value of `a - b` that the ranges of their atoms allow, unless that overflows. Most of a
/// proof's time goes here, and macros run unoptimised, so it allocates nothing and has no iterators.
fn least_excess(graph: &Graph, a: &Linear, b: &Linear) -> Option<i128> {
    let (mut ours, mut theirs) = (&a.terms[..], &b.terms[..]);
    let mut least = a.constant.checked_sub(b.constant)?;
    loop {
        let (atom, weight);
        (atom, weight, ours, theirs) = match (ours, theirs) {
            ([a, left @ ..], [b, right @ ..]) if a.0.0 == b.0.0 => {
                (a.0, a.1.checked_sub(b.1)?, left, right)
            }
            ([a, left @ ..], [b, ..]) if a.0.0 < b.0.0 => (a.0, a.1, left, theirs),
            (_, [b, right @ ..]) => (b.0, -b.1, ours, right),
            ([a, left @ ..], []) => (a.0, a.1, left, theirs),
            ([], []) => return Some(least),
        };
        if weight != 0 {
            let end = if weight > 0 { graph[atom].range.lo } else { graph[atom].range.hi };
            if end == i128::MIN || end == i128::MAX {
                return None;
            }
            least = least.checked_add(end.checked_mul(weight)?)?;
        }
    }
}

/// What `form >= 0` says of the arguments of one of its atoms.
fn consequences(
    graph: &Graph,
    form: &Linear,
    (atom, weight): (NodeId, i128),
    may_hold: &dyn Fn(&Linear) -> bool,
) -> Option<Vec<Linear>> {
    let (op, args, rest) = (graph[atom].op, &graph[atom].args, form.without(atom));
    let each = || {
        args.iter().map(|&arg| rest.plus(weight, &graph[arg].linear)).collect::<Option<Vec<_>>>()
    };
    match op {
        Op::Min | Op::Max if (op == Op::Min) == (weight > 0) => each(),
        Op::Min | Op::Max => {
            let mut possible = each()?;
            possible.retain(may_hold);
            (possible.len() == 1).then_some(possible)
        }
        _ if weight == 1 => {
            Some(vec![rest.times(graph.literal_divisor(atom)?)?.plus(1, &graph[args[0]].linear)?])
        }
        _ => None,
    }
}

struct Search<'a> {
    graph: &'a Graph,
    facts: Facts,
    fuel: usize,
}

impl Search<'_> {
    fn prove(&mut self, goal: Option<Linear>, depth: usize) -> bool {
        let Some(goal) = goal else { return false };
        if let Some(0..) = least_excess(self.graph, &goal, &Linear::literal(0)) {
            return true;
        }
        let Some(&(atom, weight)) = goal.terms.last().filter(|_| self.fuel > 0 && depth < DEPTH)
        else {
            return false;
        };
        self.fuel -= 1;
        if self.follows_from_one_fact(&goal) {
            return true;
        }
        let range = self.graph[atom].range;
        let extreme = Linear::literal(if weight > 0 { range.lo } else { range.hi });
        self.by_structure(&goal, atom, depth)
            || self.by_facts(&goal, atom, depth)
            || range.is_bounded()
                && self.prove(goal.without(atom).plus(weight, &extreme), depth + 1)
    }

    fn follows_from_one_fact(&self, goal: &Linear) -> bool {
        if matches!(goal.terms[..], [(atom, _)] if self.graph[atom].op == Op::Select) {
            return self.facts.narrow(self.graph, goal, Range::UNBOUNDED).lo >= 0;
        }
        let is_enough = |fact: &Fact| {
            fact.live
                && matches!(fact.claim, Claim::NotNegative)
                && matches!(least_excess(self.graph, goal, &fact.form), Some(0..))
        };
        self.facts.list.iter().any(is_enough)
    }

    /// Removes `atom` from the goal by `constraint >= 0`, if that bounds it on the side that matters.
    fn by_constraint(
        &mut self,
        goal: &Linear,
        atom: NodeId,
        constraint: Option<Linear>,
        depth: usize,
    ) -> bool {
        let Some(constraint) = constraint else { return false };
        let (weight, scale) = (goal.coefficient(atom), constraint.coefficient(atom));
        // For an integer g and k > 0, g >= 0 follows from k * g + k - 1 >= 0.
        let rest =
            || goal.times(scale.abs())?.offset(scale.abs() - 1)?.plus(-weight.abs(), &constraint);
        weight.signum() == scale.signum() && self.prove(rest(), depth + 1)
    }

    fn by_facts(&mut self, goal: &Linear, atom: NodeId, depth: usize) -> bool {
        (0..self.facts.list.len()).rev().any(|at| {
            let fact = &self.facts.list[at];
            if !fact.live || fact.claim != Claim::NotNegative || fact.form.coefficient(atom) == 0 {
                return false;
            }
            let form = fact.form.clone();
            self.facts.list[at].live = false;
            let proved = self.by_constraint(goal, atom, Some(form), depth);
            self.facts.list[at].live = true;
            proved
        })
    }

    /// The goal, with `node + offset` in place of `atom`.
    fn with(
        &mut self,
        goal: &Linear,
        atom: NodeId,
        node: NodeId,
        offset: i128,
        depth: usize,
    ) -> bool {
        let value = self.graph[node].linear.offset(offset);
        self.prove(
            value.and_then(|value| goal.without(atom).plus(goal.coefficient(atom), &value)),
            depth + 1,
        )
    }

    fn at_least(&mut self, node: NodeId, floor: i128, depth: usize) -> bool {
        self.prove(self.graph[node].linear.offset(-floor), depth + 1)
    }

    fn by_structure(&mut self, goal: &Linear, atom: NodeId, depth: usize) -> bool {
        let graph = self.graph;
        let (op, args) = (graph[atom].op, &graph[atom].args);
        let needs_upper = goal.coefficient(atom) < 0;
        match op {
            Op::Index(_) if needs_upper => self.with(goal, atom, args[1], -1, depth),
            Op::Index(_) => self.with(goal, atom, args[0], 0, depth),
            Op::Local(_) => {
                graph.model(atom).is_some_and(|model| self.with(goal, atom, model, 0, depth))
            }
            Op::Project(k) if graph[args[0]].op != Op::Fold => {
                // Not the index itself, which two results could then seem to share.
                let indices = &graph[args[0]].args[1..];
                let bound = graph[indices[k]].args[usize::from(needs_upper)];
                indices.iter().all(|&index| !graph[bound].depends_on(graph.dep_of(index)))
                    && self.with(goal, atom, bound, -i128::from(needs_upper), depth)
            }
            Op::Min | Op::Max if needs_upper == (op == Op::Min) => {
                args.iter().any(|&arg| self.with(goal, atom, arg, 0, depth))
            }
            Op::Min | Op::Max | Op::Select => [true, false].into_iter().all(|first| {
                let mark = self.facts.mark();
                let [.., a, b] = args[..] else { return false };
                let (taken, other) = if first { (a, b) } else { (b, a) };
                match op {
                    Op::Min => self.facts.learn_order(graph, taken, (!first).into(), other),
                    Op::Max => self.facts.learn_order(graph, other, (!first).into(), taken),
                    _ => self.facts.learn(graph, args[0], first),
                }
                let proved = self.with(goal, atom, taken, 0, depth);
                self.facts.rewind(mark);
                proved
            }),
            Op::Div | Op::Shr if graph.literal_divisor(atom).is_some() => {
                let divisor = graph.literal_divisor(atom).unwrap_or(1);
                let remainder = graph[args[0]].linear.plus(-divisor, &Linear::atom(atom));
                let room = remainder
                    .as_ref()
                    .and_then(|remainder| Linear::literal(divisor - 1).plus(-1, remainder));
                self.by_constraint(goal, atom, if needs_upper { remainder } else { room }, depth)
            }
            Op::Mod | Op::Border(_) if !needs_upper => {
                self.at_least(args[1], 1, depth) && self.prove(Some(goal.without(atom)), depth + 1)
            }
            Op::Mod | Op::Border(_) => {
                self.at_least(args[1], 1, depth)
                    && (self.with(goal, atom, args[1], -1, depth)
                        || self.at_least(args[0], 0, depth)
                            && self.with(goal, atom, args[0], 0, depth))
            }
            // Scaling a byte to a size: `p * N` is at most `255 * N`.
            Op::Mul if needs_upper && args.iter().all(|&arg| graph[arg].range.lo >= 0) => {
                let (small, large) = if graph[args[0]].range.hi <= graph[args[1]].range.hi {
                    (args[0], args[1])
                } else {
                    (args[1], args[0])
                };
                let most = graph[large].linear.times(graph[small].range.hi);
                self.prove(
                    most.and_then(|most| goal.without(atom).plus(goal.coefficient(atom), &most)),
                    depth + 1,
                )
            }
            Op::And => args.iter().any(|&mask| {
                self.at_least(mask, 0, depth)
                    && if needs_upper {
                        self.with(goal, atom, mask, 0, depth)
                    } else {
                        self.prove(Some(goal.without(atom)), depth + 1)
                    }
            }),
            Op::Div | Op::Shr if needs_upper => {
                self.at_least(args[1], 0, depth)
                    && self.at_least(args[0], 0, depth)
                    && self.with(goal, atom, args[0], 0, depth)
            }
            Op::Sat(ty) if needs_upper && graph[args[0]].ty == Ty::Int => {
                let floor = goal
                    .without(atom)
                    .plus(goal.coefficient(atom), &Linear::literal(ty.range().lo));
                self.with(goal, atom, args[0], 0, depth)
                    && (self.at_least(args[0], ty.range().lo, depth)
                        || self.prove(floor, depth + 1))
            }
            _ => false,
        }
    }
}
