//! Proves again, on the final plan, that every access is inside its array.
//!
//! The prover is incomplete. Where it cannot follow the checker even on the plain loops (an index
//! such as `y * step`), that axis rests on the checker's own entry check; the passes may lose the
//! proof for no other. No access to scratch is excused.

use super::*;
use crate::analysis::doubts::doubts;
use std::collections::BTreeMap;

/// For each axis of an array that has one, an index that may be outside it.
type Doubts = BTreeMap<(ArrayId, usize), NodeId>;

impl Planner<'_> {
    pub(super) fn verify(
        &mut self,
        plain: &[Stmt],
        optimised: &[Stmt],
        checks: &[EntryCheck],
    ) -> Result<(), String> {
        let mut doubts = self.doubts(optimised, checks);
        if !doubts.is_empty() {
            let excused = self.doubts(plain, checks);
            // Merging renumbers the axes.
            let graph = &*self.graph;
            doubts.retain(|&(array, axis), _| {
                let same = |old: &(ArrayId, usize)| {
                    old.0 == graph.owner(array) && (old.1 == axis || old.0 != array)
                };
                matches!(
                    graph.arrays[graph.owner(array).0].storage,
                    Storage::Scratch(_) | Storage::Ring(_)
                ) || !excused.keys().any(same)
            });
        }
        match doubts.values().next() {
            Some(&access) => {
                Err(format!("`{}` could not be proved again", self.graph.show(access)))
            }
            None => Ok(()),
        }
    }

    fn doubts(&mut self, body: &[Stmt], checks: &[EntryCheck]) -> Doubts {
        let doubts = doubts(self.graph, body, &self.given, checks, &|_, _| true).into_iter().rev();
        doubts.map(|(access, axis)| ((self.graph.array_id(access), axis), access)).collect()
    }
}
