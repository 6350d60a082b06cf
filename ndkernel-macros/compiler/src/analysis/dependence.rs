//! Which accesses can meet, and whether one iteration of a loop can affect another.

use crate::ir::*;
use std::collections::BTreeSet;

/// When two accesses to one array can be to the same element.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meeting {
    Never,
    /// Only within one iteration.
    Within,
    Anywhere,
}

/// `varying` is all that changes in the loop over `index`.
pub fn meeting(
    graph: &Graph,
    (a, b): (NodeId, NodeId),
    index: NodeId,
    varying: &BTreeSet<Dep>,
) -> Meeting {
    if graph.array_id(a) != graph.array_id(b) {
        return if graph.dep_of(a) == graph.dep_of(b) { Meeting::Anywhere } else { Meeting::Never };
    }
    let mut closest = Meeting::Anywhere;
    for (&ours, &theirs) in graph[a].args.iter().zip(graph[b].args.iter()) {
        let form = &graph[ours].linear;
        let steady = |term: &(NodeId, i128)| term.0 == index || graph.is_invariant(term.0, varying);
        let gap = graph.difference(ours, theirs).and_then(|gap| gap.as_constant());
        match (gap.filter(|_| form.terms.iter().all(steady)), form.coefficient(index)) {
            (None, _) | (Some(0), 0) => {}
            (Some(0), _) => closest = Meeting::Within,
            (Some(gap), step) if step == 0 || gap % step != 0 => return Meeting::Never,
            _ => {}
        }
    }
    closest
}

/// Whether the two are the same element, when evaluated at the same moment.
pub fn same_element(graph: &Graph, a: NodeId, b: NodeId) -> bool {
    let mut indices = graph[a].args.iter().zip(graph[b].args.iter());
    graph.array_id(a) == graph.array_id(b) && indices.all(|(&a, &b)| graph.same_value(a, b))
}

/// Whether the two are different elements, when evaluated at the same moment.
pub fn different_elements(graph: &Graph, a: NodeId, b: NodeId) -> bool {
    let apart = |(&a, &b)| !graph.difference_range(a, b).contains(Range::exactly(0));
    let bare = |access: NodeId| graph[access].args.iter().map(|&index| &graph[index].bare);
    graph.dep_of(a) != graph.dep_of(b)
        || graph.array_id(a) == graph.array_id(b) && bare(a).zip(bare(b)).any(apart)
}

/// The elements that `body` stores to.
pub fn stored_places(graph: &Graph, body: &[Stmt]) -> BTreeSet<NodeId> {
    let place = |stmt: &Stmt| match *stmt {
        Stmt::Set { place, .. } if matches!(graph[place].op, Op::Load { .. }) => Some(place),
        _ => None,
    };
    statements(body).into_iter().filter_map(place).collect()
}

/// The locals that `body` declares.
pub fn declared_in(body: &[Stmt]) -> BTreeSet<Dep> {
    let declared = |stmt: &Stmt| match *stmt {
        Stmt::Let { local, .. } => Some(Dep::Local(local)),
        _ => None,
    };
    statements(body).into_iter().filter_map(declared).collect()
}

/// The one operation by which `body` adds terms to `variable`, if it does nothing else with it.
pub fn only_combined(graph: &Graph, body: &[Stmt], variable: Dep) -> Option<Op> {
    let mut found = None;
    for stmt in statements(body) {
        match *stmt {
            Stmt::Set { place, combine: Some(op), value } if graph.dep_of(place) == variable => {
                let alike = *found.get_or_insert(op) == op;
                if !alike || graph[value].depends_on(variable) {
                    return None;
                }
            }
            _ if stmt.nodes().iter().any(|&node| graph[node].depends_on(variable)) => return None,
            _ => {}
        }
    }
    found
}

/// The variables from outside `nest` that it assigns, other than those that it only adds terms to.
pub fn carried_variables(graph: &Graph, nest: &Loop) -> Vec<Dep> {
    let own = declared_in(&nest.body);
    let carried = |dep: &Dep| {
        matches!(dep, Dep::Local(_))
            && !own.contains(dep)
            && only_combined(graph, &nest.body, *dep).is_none()
    };
    graph.changed_by(&nest.body).into_iter().filter(carried).collect()
}

/// A store, and an access that another iteration may make to the same element.
pub fn carried_element(graph: &Graph, nest: &Loop) -> Option<(NodeId, NodeId)> {
    let (varying, accesses) = (graph.varying_in(nest), graph.accesses(graph.nodes_in(&nest.body)));
    stored_places(graph, &nest.body).into_iter().find_map(|place| {
        let meets = |&&other: &&NodeId| {
            meeting(graph, (place, other), nest.index, &varying) == Meeting::Anywhere
        };
        Some((place, *accesses.iter().find(meets)?))
    })
}

/// Whether the iterations of `nest` could run in any order, or interleaved.
pub fn is_independent(graph: &Graph, nest: &Loop) -> bool {
    carried_variables(graph, nest).is_empty() && carried_element(graph, nest).is_none()
}

/// Whether running `first` and then `second` could differ from the other order.
pub fn conflict(graph: &Graph, first: &[Stmt], second: &[Stmt]) -> bool {
    Effects::of(graph, first).conflict_with(&Effects::of(graph, second))
}

pub struct Effects {
    changed: BTreeSet<Dep>,
    used: BTreeSet<Dep>,
}

impl Effects {
    pub fn of(graph: &Graph, body: &[Stmt]) -> Self {
        Self { changed: graph.changed_by(body), used: graph.used_by(body) }
    }

    pub fn conflict_with(&self, other: &Self) -> bool {
        !self.changed.is_disjoint(&other.used) || !other.changed.is_disjoint(&self.used)
    }

    pub fn include(&mut self, other: Self) {
        self.changed.extend(other.changed);
        self.used.extend(other.used);
    }
}
