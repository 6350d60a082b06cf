//! Finds the one expression that several alike ones are instances of, so that they can be lanes.

use super::{Recurrence, Recurrences};
use crate::analysis::walk::Walk;
use crate::ir::*;
use std::collections::{BTreeSet, HashMap};

/// The access that stands for several which a loop walks, if they are neighbours.
type Walker<'a> = dyn Fn(&mut Graph, &[NodeId]) -> Option<NodeId> + 'a;

pub struct Merger<'a> {
    /// The index of the loop that the expressions are in.
    index: NodeId,
    /// Counts through the expressions, over and over.
    position: NodeId,
    /// The arrays that the loop stores to.
    stored: BTreeSet<Dep>,
    walker: &'a Walker<'a>,
    done: HashMap<Vec<NodeId>, NodeId>,
    pub cycles: Recurrences,
}

impl<'a> Merger<'a> {
    pub fn new(
        index: NodeId,
        position: NodeId,
        stored: BTreeSet<Dep>,
        walker: &'a Walker<'a>,
    ) -> Self {
        Self { index, position, stored, walker, done: HashMap::new(), cycles: Recurrences::new() }
    }

    /// The node that is each of `nodes` in turn.
    pub fn merged(&mut self, graph: &mut Graph, nodes: &[NodeId]) -> Option<NodeId> {
        if let Some(&known) = self.done.get(nodes) {
            return Some(known);
        }
        let (index, first) = (graph.dep_of(self.index), graph[nodes[0]].clone());
        let is_alike = |&node: &NodeId| (graph[node].op, graph[node].ty) == (first.op, first.ty);
        let merged = match first.op {
            _ if !nodes.iter().any(|&node| graph[node].depends_on(index)) => {
                self.cycle(graph, nodes)
            }
            _ if !nodes.iter().all(is_alike) => return None,
            Op::Index(_) | Op::Load { guarded: true, .. } => return None,
            Op::Load { .. } if graph.walk(nodes[0], self.index) != Walk::Gather => {
                (self.walker)(graph, nodes)?
            }
            Op::Load { .. } if self.stored.contains(&graph.dep_of(nodes[0])) => return None,
            _ => {
                let arg = |at: usize| {
                    let alike = Vec::from_iter(nodes.iter().map(|&node| graph[node].args[at]));
                    self.merged(graph, &alike)
                };
                let args = (0..first.args.len()).map(arg).collect::<Option<Vec<_>>>()?;
                graph.with_args(nodes[0], &args)
            }
        };
        self.done.insert(nodes.to_vec(), merged);
        Some(merged)
    }

    fn cycle(&mut self, graph: &mut Graph, values: &[NodeId]) -> NodeId {
        if values.iter().all(|&value| value == values[0]) {
            return values[0];
        }
        let place = graph.with_int(Op::Mod, self.position, values.len() as i128);
        let mut cycle = values[0];
        for (&value, at) in values.iter().zip(0..).skip(1) {
            let is_it = graph.with_int(Op::Compare(Comparison::Equal), place, at);
            cycle = graph.select(is_it, value, cycle);
        }
        self.cycles.insert(cycle, Recurrence::Cycles(values.to_vec()));
        cycle
    }
}

/// `accesses[0]` moved by `position` elements, if `accesses` are one after another in memory.
pub fn along_memory(graph: &mut Graph, accesses: &[NodeId], position: NodeId) -> Option<NodeId> {
    let first = accesses[0];
    let mut placed = accesses.iter().zip(0..);
    placed.all(|(&access, at)| graph.distance(first, access) == Some(at)).then_some(())?;
    let mut args = graph[first].args.to_vec();
    let last = args.last_mut()?;
    *last = graph.binary(Op::Add, *last, position);
    let moved = graph.with_args(first, &args);
    (matches!(graph[moved].op, Op::Load { .. }) && graph.walk(moved, position) == Walk::Step(1))
        .then_some(moved)
}
