//! The entry checks that the body has asked for, and the fewest that imply them all.

use super::*;

pub(super) struct Pending {
    pub check: EntryCheck,
    /// Whether it is needed only for an element, and so not if the enclosing array is empty.
    pub per_element: bool,
}

/// How many of the latest checks a new one is compared with.
const COMPARED: usize = 64;

impl Checker<'_> {
    /// Says that the checks made since `mark` matter only if an array of `shape` has an element.
    pub(super) fn only_if_not_empty(&mut self, mark: usize, shape: &[NodeId]) {
        for &size in shape {
            if self.graph[size].deps.is_empty()
                && !self.graph[size].traits.data
                && self.graph[size].range.lo < 1
            {
                let end = binders::loop_end(&self.graph, size);
                let guard = self.graph.shifted(end, -1);
                for pending in self.checks[mark..].iter_mut().filter(|pending| pending.per_element)
                {
                    pending.check.guards.push(guard);
                }
            }
        }
    }

    /// Says that the checks made since `mark` are for a shape, which even an empty array has.
    pub(super) fn even_if_empty(&mut self, mark: usize) {
        self.checks[mark..].iter_mut().for_each(|pending| pending.per_element = false);
    }

    /// The checks, less those that others imply.
    pub(super) fn finish_checks(&mut self) -> Vec<EntryCheck> {
        let mut kept: Vec<EntryCheck> = Vec::new();
        for Pending { mut check, .. } in std::mem::take(&mut self.checks) {
            self.clamp_table_reads(&mut check);
            let graph = &self.graph;
            let recent = kept.len().saturating_sub(COMPARED);
            check.guards.sort();
            check.guards.dedup();
            check.guards.retain(|&guard| {
                let ensures = |other: &EntryCheck| {
                    other.guards.is_empty()
                        && covers(graph, slack(graph, other), Some(form(graph, guard)))
                };
                !kept[recent..].iter().any(ensures)
            });
            let guards = check.guards.clone();
            check.guards.retain(|&guard| {
                let stricter = |&other: &NodeId| {
                    graph.difference(guard, other).and_then(|margin| margin.as_constant()) > Some(0)
                };
                !guards.iter().any(stricter)
            });
            let vacuous = check
                .guards
                .iter()
                .any(|&guard| covers(graph, Some(form(graph, guard)), slack(graph, &check)));
            if vacuous || kept[recent..].iter().any(|other| implies(graph, other, &check)) {
                continue;
            }
            match kept[recent..].iter_mut().find(|other| implies(graph, &check, other)) {
                Some(weaker) => *weaker = check,
                None => kept.push(check),
            }
        }
        kept.dedup_by(|next, first| {
            let sides = |check: &EntryCheck| (check.guards.clone(), check.found, check.expected);
            let opposite = sides(next) == sides(first) && next.relation != first.relation;
            if opposite {
                first.relation = Relation::Equal;
            }
            opposite
        });
        kept
    }

    /// A check may read a `const` table before the check on that read has run.
    fn clamp_table_reads(&mut self, check: &mut EntryCheck) {
        let mut substitution = Substitution::default();
        let roots = check.guards.iter().copied().chain([check.found, check.expected]);
        for load in self.graph.accesses(self.graph.reachable(roots)) {
            let args = self.graph[load].args.clone();
            let places = args.iter().copied().zip(self.graph.array_of(load).shape.clone());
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

fn form(graph: &Graph, node: NodeId) -> Linear {
    Linear::clone(&graph[node].linear)
}

/// What a one-sided check demands not be negative.
fn slack(graph: &Graph, check: &EntryCheck) -> Option<Linear> {
    let sign = if check.relation == Relation::AtLeast { 1 } else { -1 };
    graph.difference(check.found, check.expected)?.times(sign)
}

/// Whether `goal >= 0` follows from `known >= 0`.
fn covers(graph: &Graph, known: Option<Linear>, goal: Option<Linear>) -> bool {
    let margin = goal.zip(known).and_then(|(goal, known)| goal.plus(-1, &known));
    margin.is_some_and(|margin| graph.linear_range(&margin).lo >= 0)
}

fn implies(graph: &Graph, strong: &EntryCheck, weak: &EntryCheck) -> bool {
    strong.guards.iter().all(|guard| weak.guards.contains(guard))
        && covers(graph, slack(graph, strong), slack(graph, weak))
}
