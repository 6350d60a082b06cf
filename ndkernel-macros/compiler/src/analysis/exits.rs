//! Loops that can be left early, since their remaining iterations would do nothing.
//!
//! `break` and `while` reach the plan as a flag round the body. Passes may respell that, so the exit
//! is found by meaning: with the flag down, an iteration changes nothing.

use super::dependence::declared_in;
use crate::ir::*;
use std::collections::BTreeSet;

/// A `bool` variable, and the value that it must have for a loop to be worth going on with.
#[derive(Clone, Copy)]
pub struct Exit {
    pub flag: Dep,
    pub goes_on_if: bool,
}

pub fn exit_of(graph: &mut Graph, nest: &Loop) -> Option<Exit> {
    let (own, mut candidates) = (declared_in(&nest.body), graph.changed_by(&nest.body));
    candidates.extend(graph[nest.index].deps.iter());
    candidates.difference(&own).find_map(|&flag| {
        let Dep::Local(local) = flag else { return None };
        (graph.locals[local.0].ty == Ty::Bool).then_some(())?;
        let is_exit = |&goes_on_if: &bool| {
            let values = vec![(graph.local(local), graph.bool(!goes_on_if))];
            Trial { graph, own: &own, values }.is_idle(&nest.body)
        };
        [true, false].into_iter().find(is_exit).map(|goes_on_if| Exit { flag, goes_on_if })
    })
}

/// Whether `nest` is a `while`, or has one inside it.
pub fn has_while(graph: &Graph, nest: &Loop) -> bool {
    loops(&nest.body).into_iter().chain([nest]).any(|nest| graph.is_endless(nest.index))
}

/// Refuses a plan in which a pass has hidden the exit of a `while`, which would then never end.
pub fn verify_exits(graph: &mut Graph, body: &[Stmt]) -> Result<(), String> {
    let ends = |nest: &Loop| !graph.is_endless(nest.index) || exit_of(graph, nest).is_some();
    loops(body).into_iter().all(ends).then_some(()).ok_or("a `while` lost its exit".into())
}

/// One iteration, run on symbols.
struct Trial<'a> {
    graph: &'a mut Graph,
    /// The locals that last for only one iteration.
    own: &'a BTreeSet<Dep>,
    /// What the flag and those locals hold. A later pair overrides an earlier one.
    values: Vec<(NodeId, NodeId)>,
}

impl Trial<'_> {
    fn value(&mut self, node: NodeId) -> NodeId {
        let known =
            Substitution::of(self.graph, self.values.iter().copied()).node(self.graph, node);
        self.graph[known].bare
    }

    fn assign(&mut self, local: NodeId, value: NodeId) -> bool {
        let value = self.value(value);
        self.values.push((local, value));
        // It gives up on a chain that would be too deep to recurse over.
        self.graph[value].depth <= crate::limits::DEPTH
    }

    fn is_idle(&mut self, body: &[Stmt]) -> bool {
        body.iter().all(|stmt| match *stmt {
            Stmt::Let { local, value, .. } => {
                let local = self.graph.local(local);
                self.assign(local, value)
            }
            Stmt::Set { place, combine: None, value }
                if self.own.contains(&self.graph.dep_of(place)) =>
            {
                self.assign(place, value)
            }
            Stmt::Set { place, combine: None, value } => self.value(place) == self.value(value),
            Stmt::Set { place, combine: Some(op), value } => {
                !self.graph[place].ty.is_float()
                    && self.value(value) == self.graph.identity(op, place)
            }
            Stmt::If { condition, ref then, ref otherwise } => {
                let condition = self.value(condition);
                let Op::Bool(taken) = self.graph[condition].op else { return false };
                self.is_idle(if taken { then } else { otherwise })
            }
            Stmt::For(_) => false,
        })
    }
}
