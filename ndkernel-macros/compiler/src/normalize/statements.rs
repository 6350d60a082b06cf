//! Statements that say what an expression could.
//!
//! ```text
//! let d = m[x] - 3;  if a[x] <= d { m[x] = d } else { m[x] = a[x] }
//!     m[x] = if m[x] - 3 < a[x] { a[x] } else { m[x] - 3 }
//! ```

use super::choices::{is_reversed, opposite};
use crate::ir::*;
use std::collections::BTreeSet;

/// How many statements after a `let` are searched for its uses.
const REACH: usize = 16;
/// The deepest expression that takes the place of a name, or that has one replaced in it.
const DEEPEST: usize = 32;

/// `body` without each `let` that only names a value, unless it is among `read_later`.
pub(super) fn without_lets(
    graph: &mut Graph,
    body: Vec<Stmt>,
    read_later: &BTreeSet<Dep>,
) -> Vec<Stmt> {
    // Backwards, so that the uses of each `let` are in `later` already.
    let (mut later, mut out_of_reach) = (Vec::new(), read_later.clone());
    for stmt in body.into_iter().rev() {
        let stmt = stmt.map_blocks(|block| without_lets(graph, block, read_later));
        let near = later.len().saturating_sub(REACH);
        match stmt {
            Stmt::Let { local, value, guard: None }
                if !out_of_reach.contains(&Dep::Local(local))
                    && only_names(graph, local, value, &later[near..]) =>
            {
                let name = graph.local(local);
                let (mut named, users) =
                    (Substitution::of(graph, [(name, value)]), later.split_off(near));
                later.extend(graph.map_nodes(users, &mut |graph, node| named.node(graph, node)));
            }
            _ => {
                later.push(stmt);
                out_of_reach.extend(graph.used_by(&later[near..later.len().saturating_sub(REACH)]));
            }
        }
    }
    later.reverse();
    later
}

/// Whether `value` is still what `local` holds at each of its uses. `later` runs from last to first.
fn only_names(graph: &Graph, local: LocalId, value: NodeId, later: &[Stmt]) -> bool {
    let is_light = |node: NodeId| {
        let Node { traits, depth, .. } = graph[node];
        !traits.has_loop && !traits.pinned && depth <= DEEPEST
    };
    let mut is_current = is_light(value) && !graph.locals[local.0].mutable;
    for stmt in later.chunks(1).rev() {
        let keeps_it = graph.is_invariant(value, &graph.changed_by(stmt));
        let uses_it = graph.used_by(stmt).contains(&Dep::Local(local));
        let is_simple = || {
            loops(stmt).is_empty()
                && statements(stmt).into_iter().flat_map(Stmt::nodes).all(is_light)
        };
        if uses_it && !(is_current && (keeps_it || stores_last(stmt)) && is_simple()) {
            return false;
        }
        is_current &= keeps_it;
    }
    is_light(value) && !graph.locals[local.0].mutable
}

/// Whether nothing is read after a store, on any path through `body`.
fn stores_last(body: &[Stmt]) -> bool {
    body.len() <= 1 && body.iter().flat_map(Stmt::blocks).all(|block| stores_last(block))
}

/// Turns each `if` one way round, and into a choice of values where both arms store to one place.
pub(super) fn branches(graph: &mut Graph, body: Vec<Stmt>) -> Vec<Stmt> {
    let normal = |stmt: Stmt| match stmt.map_blocks(|block| branches(graph, block)) {
        Stmt::If { condition, then, otherwise } => branch(graph, condition, then, otherwise),
        other => other,
    };
    body.into_iter().map(normal).collect()
}

fn branch(
    graph: &mut Graph,
    mut condition: NodeId,
    mut then: Vec<Stmt>,
    mut otherwise: Vec<Stmt>,
) -> Stmt {
    if then.is_empty() || !otherwise.is_empty() && is_reversed(graph, condition) {
        (condition, then, otherwise) = (opposite(graph, condition), otherwise, then);
    }
    match (&then[..], &otherwise[..]) {
        (
            &[Stmt::Set { place, combine: None, value }],
            &[Stmt::Set { place: other, combine: None, value: instead }],
        ) if place == other
            && is_movable(graph, &[place, value, instead])
            && !graph[place].traits.assumed =>
        {
            return Stmt::set(place, graph.select(condition, value, instead));
        }
        // A search sets the value that it compares first, and then the position.
        (&[Stmt::Set { place: first, .. }, Stmt::Set { place: second, .. }], []) => {
            let is_compared = |place: NodeId| graph[condition].depends_on(graph.dep_of(place));
            let is_apart = |at: usize| {
                graph.changed_by(&then[at..=at]).is_disjoint(&graph.used_by(&then[1 - at..=1 - at]))
            };
            let is_free = is_movable(graph, &[then[0].nodes(), then[1].nodes()].concat());
            if is_compared(second) && !is_compared(first) && is_apart(0) && is_apart(1) && is_free {
                then.swap(0, 1);
            }
        }
        _ => {}
    }
    Stmt::If { condition, then, otherwise }
}

fn is_movable(graph: &Graph, nodes: &[NodeId]) -> bool {
    nodes.iter().all(|&node| {
        let Node { traits, depth, .. } = graph[node];
        !traits.pinned && !traits.has_loop && depth < crate::limits::DEPTH / 2
    })
}
