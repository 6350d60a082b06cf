//! Which operands a kernel fills before it reads them. Those may be uninitialised memory, so a
//! wrong yes is undefined behaviour, and every doubt is a no.
//!
//! ```text
//! out[y, x, 0] = ..; out[y, x, 1] = ..;     fills `out: [u8; H, W, 2]`
//! bins[..] = 0; for n { bins[a[n]] += 1; }  fills `bins`
//! out[::2] = ..; out[1::2] = ..;            is not seen to
//! ```

use super::{Interface, ParamKind};
use crate::ir::*;

/// The elements that a store reaches: on each axis one position, or `None` for all.
type Region = Vec<Option<i128>>;

/// Their positions. A broken kernel takes anything, so that its callers show no errors.
pub(super) fn outputs(interface: &Interface, program: Option<&Program>) -> Vec<usize> {
    let is_output = |&position: &usize| {
        matches!(interface.params[position].1, ParamKind::Array { writable: true, .. })
            && program.is_none_or(|program| fills(program, position))
    };
    (0..interface.params.len()).filter(is_output).collect()
}

/// Whether every run of `program` stores to all of the parameter at `position` before reading any.
fn fills(program: &Program, position: usize) -> bool {
    let graph = &program.graph;
    let operand = |array: &Array| array.storage == Storage::Operand(position);
    let Some(array) = graph.arrays.iter().position(operand) else { return false };
    let search =
        Search { graph, array: Dep::Array(ArrayId(array)), shape: &graph.arrays[array].shape };
    let mut regions = Vec::new();
    for stmt in program.body.iter().take_while(|stmt| !search.may_read(stmt)) {
        let mut own = Vec::new();
        search.collect(stmt, &mut Vec::new(), &mut own);
        // Any other store may be to an element that its loop first reads into a variable.
        let Some(own) = own.into_iter().collect::<Option<Vec<_>>>() else { break };
        regions.extend(own);
    }
    search.covered(&Vec::from_iter(&regions), 0)
}

struct Search<'a> {
    graph: &'a Graph,
    array: Dep,
    shape: &'a [NodeId],
}

impl Search<'_> {
    fn may_read(&self, stmt: &Stmt) -> bool {
        let reads = |&node: &NodeId| self.graph[node].depends_on(self.array);
        match stmt {
            Stmt::Set { place, combine: None, value } => {
                self.graph[*place].args.iter().chain([value]).any(reads)
            }
            Stmt::For(nest) => {
                self.graph[nest.index].args.iter().any(reads)
                    || nest.body.iter().any(|inner| self.may_read(inner))
            }
            // A store under an `if` counts, since a back end may blend it with the old value.
            _ => self.graph.used_by(std::slice::from_ref(stmt)).contains(&self.array),
        }
    }

    fn collect(&self, stmt: &Stmt, loops: &mut Vec<NodeId>, regions: &mut Vec<Option<Region>>) {
        match stmt {
            Stmt::For(nest) => {
                loops.push(nest.index);
                nest.body.iter().for_each(|inner| self.collect(inner, loops, regions));
                loops.pop();
            }
            Stmt::Set { place, .. } if self.graph.dep_of(*place) == self.array => {
                regions.push(self.region(*place, loops.clone()));
            }
            _ => {}
        }
    }

    /// Each loop must run over one whole axis. Any other loop might not run at all.
    fn region(&self, place: NodeId, mut loops: Vec<NodeId>) -> Option<Region> {
        let graph = self.graph;
        let mut region = Region::new();
        for (&at, &length) in graph[place].args.iter().zip(self.shape) {
            let literal = graph[at].as_int();
            if literal.is_none() {
                let own = loops.iter().position(|&index| graph.same_value(index, at))?;
                let (start, end) = graph.loop_bounds(loops.swap_remove(own));
                if graph[start].as_int() != Some(0) || !graph.same_value(end, length) {
                    return None;
                }
            }
            region.push(literal);
        }
        loops.is_empty().then_some(region)
    }

    /// Whether `regions` leave no gap on the axes from `axis` on.
    fn covered(&self, regions: &[&Region], axis: usize) -> bool {
        let Some(&length) = self.shape.get(axis) else { return !regions.is_empty() };
        let covered_at = |position: Option<i128>| {
            let reaches = |region: &&Region| region[axis].is_none() || region[axis] == position;
            self.covered(&Vec::from_iter(regions.iter().copied().filter(reaches)), axis + 1)
        };
        // With no region left, stop: the positions to try multiply with each axis.
        !regions.is_empty()
            && (covered_at(None)
                || self.graph[length]
                    .as_int()
                    .is_some_and(|n| (0..n).all(|at| covered_at(Some(at)))))
    }
}

#[cfg(test)]
mod tests;
