//! Joins neighbouring loops over one range into a single pass.
//!
//! ```text
//! for x { m[x] = a[x] > t }  let n = 0;  for x { n += m[x] }
//!     let n = 0;  for x { m[x] = a[x] > t;  n += m[x] }
//! ```

use super::dependence::*;
use super::*;
use crate::analysis::exits::exit_of;

/// Fusing is quadratic in the size of a body, and a huge one gains little from growing.
const MOST_OPERATIONS: usize = 2000;
/// Each try compares every statement with every other.
const MOST_STATEMENTS: usize = 64;

impl Planner<'_> {
    pub(super) fn fuse(&mut self, body: Vec<Stmt>) -> Vec<Stmt> {
        let mut done: Vec<Stmt> = Vec::new();
        for stmt in body {
            if !matches!(&stmt, Stmt::For(nest) if self.fuse_into(&mut done, nest)) {
                done.push(stmt);
            }
        }
        done.into_iter().map(|stmt| stmt.map_blocks(|block| self.fuse(block))).collect()
    }

    /// Tries the last loop of `done`. What stands between moves before or after the pair.
    fn fuse_into(&mut self, done: &mut Vec<Stmt>, second: &Loop) -> bool {
        let Some(at) = done.iter().rposition(|stmt| !loops(std::slice::from_ref(stmt)).is_empty())
        else {
            return false;
        };
        let Stmt::For(first) = &done[at] else { return false };
        let Some(fused) = self.fused(first, second) else { return false };
        let (mut before, mut passed) = (Vec::new(), vec![done[at].clone()]);
        let mut effects = Effects::of(self.graph, &passed);
        for stmt in &done[at + 1..] {
            let own = Effects::of(self.graph, std::slice::from_ref(stmt));
            if own.conflict_with(&effects) {
                effects.include(own);
                passed.push(stmt.clone());
            } else {
                before.push(stmt.clone());
            }
        }
        if conflict(self.graph, &passed[1..], &[Stmt::For(second.clone())]) {
            return false;
        }
        passed[0] = Stmt::For(fused);
        done.splice(at.., before.into_iter().chain(passed));
        true
    }

    fn fused(&mut self, first: &Loop, second: &Loop) -> Option<Loop> {
        let (ours, theirs) = (&self.graph[first.index].args, &self.graph[second.index].args);
        if !ours.iter().zip(theirs.iter()).all(|(&a, &b)| self.graph.same_value(a, b))
            || self.weight(&first.body) + self.weight(&second.body) > MOST_OPERATIONS
            || statements(&first.body).len() >= MOST_STATEMENTS
            // Joined, they would need their scratch at one time, and a ring's rows would seem to meet.
            || [first, second].into_iter().all(|nest| {
                nest.kind != LoopKind::Reduction && !self.graph.scratch_in(&nest.body).is_empty()
            })
            || second.role == Role::Endings
            // Joined to another, it could no longer stop early.
            || [first, second].into_iter().any(|nest| exit_of(self.graph, nest).is_some())
        {
            return None;
        }
        let added = self.graph.body_at(second, first.index);
        let body = [&first.body[..], &added].concat();
        let fused = Loop { kind: first.kind.max(second.kind), body, ..first.clone() };
        let legal = self.keeps_order(&first.body, &added, &fused)
            && self.keeps_order(&added, &first.body, &fused);
        // A loop that must run in order would hold back one that could have lanes or tiles.
        let [first, second] = [first, second].map(|nest| is_independent(self.graph, nest));
        let harmless = !self.target.backend.is_simd() && !self.has_reductions(&fused.body)
            || !first && !second
            || is_independent(self.graph, &fused);
        (legal && harmless).then_some(fused)
    }

    fn has_reductions(&self, body: &[Stmt]) -> bool {
        let graph = &*self.graph;
        graph.nodes_in(body).into_iter().any(|node| graph[node].traits.has_loop)
            || loops(body).iter().any(|nest| nest.kind == LoopKind::Reduction)
    }

    /// Whether `other` meets what `writer` changes only within an iteration of `fused`.
    fn keeps_order(&self, writer: &[Stmt], other: &[Stmt], fused: &Loop) -> bool {
        let graph = &*self.graph;
        let (varying, used) = (graph.varying_in(fused), graph.used_by(other));
        let shared = |dep: &Dep| matches!(dep, Dep::Local(_)) && used.contains(dep);
        // The bounds of a reduction's indices can read memory too.
        let mut nodes = graph.nodes_in(other);
        loop {
            let indices = nodes.iter().filter(|&&node| matches!(graph[node].op, Op::Index(_)));
            let more = graph.reachable(indices.flat_map(|&index| graph[index].args.to_vec()));
            if more.is_subset(&nodes) {
                break;
            }
            nodes.extend(more);
        }
        let accesses = graph.accesses(nodes);
        let varying = varying.union(&inner_indices(graph, &accesses, fused)).copied().collect();
        !graph.changed_by(writer).iter().any(shared)
            && stored_places(graph, writer).into_iter().all(|place| {
                let meets = |&access| meeting(graph, (place, access), fused.index, &varying);
                accesses.iter().all(|access| meets(access) != Meeting::Anywhere)
            })
    }
}

/// The indices and carried values of reductions, which vary though no statement says so.
fn inner_indices(
    graph: &Graph,
    accesses: &[NodeId],
    nest: &Loop,
) -> std::collections::BTreeSet<Dep> {
    let free = graph.used_by(&nest.body);
    let deps = accesses.iter().flat_map(|&access| graph[access].deps.iter().copied());
    deps.filter(|dep| !free.contains(dep)).collect()
}
