//! The fewest entry checks that imply them all.

use crate::ir::*;

/// How many of the latest checks a new one is compared with.
const COMPARED: usize = 64;

pub(super) fn checks(graph: &Graph, all: Vec<EntryCheck>) -> Vec<EntryCheck> {
    let mut kept: Vec<EntryCheck> = Vec::new();
    for mut check in all {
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
