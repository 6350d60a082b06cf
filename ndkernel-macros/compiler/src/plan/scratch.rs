//! Lays out the kernel's rings, lines and tables in one block of stack.
//!
//! Outermost statements that have no such array in common use the same bytes one after another, so
//! each of them has the whole budget.

use super::*;
use std::collections::BTreeSet;

/// Neighbouring statements, and the arrays of the scratch that they alone use.
struct Phase {
    body: Vec<Stmt>,
    arrays: BTreeSet<ArrayId>,
}

impl Phase {
    fn bytes(&self, graph: &Graph) -> i128 {
        self.arrays.iter().map(|&array| graph.bytes_of(array)).sum()
    }
}

fn phases(graph: &Graph, body: Vec<Stmt>) -> Vec<Phase> {
    let mut phases = Vec::<Phase>::new();
    for stmt in body {
        let body = vec![stmt];
        let mut phase = Phase { arrays: graph.scratch_in(&body), body };
        let first = phases.iter().position(|earlier| !earlier.arrays.is_disjoint(&phase.arrays));
        for mut earlier in phases.split_off(first.unwrap_or(phases.len())).into_iter().rev() {
            earlier.body.append(&mut phase.body);
            earlier.arrays.append(&mut phase.arrays);
            phase = earlier;
        }
        phases.push(phase);
    }
    phases
}

impl<'g> Planner<'g> {
    /// Runs a pass that adds scratch, with all that each phase of `body` has left of the budget.
    pub(super) fn within_budget(&mut self, body: Vec<Stmt>, pass: Pass<'g>) -> Vec<Stmt> {
        let (mut result, mut least_left) = (Vec::new(), self.budget.bytes_allowed());
        for phase in phases(self.graph, body) {
            self.budget.restart(phase.bytes(self.graph));
            result.extend(pass(self, phase.body));
            least_left = least_left.min(self.budget.bytes_left());
        }
        self.budget.restart(self.budget.bytes_allowed() - least_left);
        result
    }

    /// An array for `length` values within `range`, if the budget has room for it.
    pub(super) fn scratch(
        &mut self,
        name: &str,
        elem: Elem,
        length: i128,
        range: Range,
    ) -> Option<ArrayId> {
        let array = self.graph.add_scratch(name.into(), elem, length, range);
        self.budget.admit(self.graph, array)
    }

    /// Refuses a plan in which a pass has made more arrays last together than the budget allows.
    pub(super) fn verify_budget(&self, body: &[Stmt]) -> Result<(), String> {
        let fits = |phase: &Phase| phase.bytes(self.graph) <= self.budget.bytes_allowed();
        let fit = phases(self.graph, body.to_vec()).iter().all(fits);
        fit.then_some(()).ok_or("its scratch would not fit".into())
    }
}

/// Gives each array of the scratch that `body` uses its offset, and forgets the others.
pub(super) fn lay_out(graph: &mut Graph, body: &[Stmt]) {
    let phases = phases(graph, body.to_vec());
    graph.scratch_offsets.clear();
    for phase in phases {
        let mut offset = 0;
        for array in phase.arrays {
            graph.scratch_offsets.insert(array, offset);
            offset += graph.bytes_of(array);
        }
    }
}
