//! The fewest entry checks that imply them all.

use super::demands::Demand;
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

/// One walk for all that test the same index under different conditions, as the taps of a
/// demosaicing do.
pub(super) fn walks<'d>(
    graph: &mut Graph,
    all: Vec<(&'d Demand, Case)>,
) -> Vec<(&'d Demand, Case)> {
    let asked = |demand: &'d Demand, case: &Case| {
        let (claim, wording) = (&demand.claim, &demand.wording);
        (case.value, claim.end, claim.limit, &claim.loops, &wording.operand, wording.axis)
    };
    let includes = |a: &Case, b: &Case| b.walked.iter().all(|index| a.walked.contains(index));
    let mut kept: Vec<(&Demand, Case)> = Vec::new();
    for (demand, case) in all {
        let recent = kept.len().saturating_sub(COMPARED);
        let alike = |(other, old): &&mut (&'d Demand, Case)| {
            asked(other, old) == asked(demand, &case)
                && (includes(old, &case) || includes(&case, old))
        };
        let Some((_, old)) = kept[recent..].iter_mut().find(alike) else {
            kept.push((demand, case));
            continue;
        };
        // The conditions of a case say that the loops which it has lost do run, so it may have
        // them back.
        if includes(&case, old) {
            old.walked = case.walked;
        }
        let (shared, ours): (Vec<_>, Vec<_>) =
            old.conditions.iter().partition(|test| case.conditions.contains(test));
        let theirs = case.conditions.into_iter().filter(|test| !shared.contains(test));
        let (ours, theirs) = (graph.all(ours), graph.all(theirs));
        old.conditions = [shared, vec![graph.binary(Op::Or, ours, theirs)]].concat();
    }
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
