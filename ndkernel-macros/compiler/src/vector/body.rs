//! A loop whose iterations can run side by side: its stores, its reductions, and how it may end.

use crate::ir::*;
use std::collections::{BTreeSet, HashMap};

/// Every `Load` in here means the memory as it was before the iteration's own stores.
#[derive(Clone, Debug)]
pub struct VectorLoop {
    pub index: NodeId,
    /// To different elements, so in any order, once all loads are done.
    pub stores: Vec<Store>,
    pub totals: Vec<Total>,
    pub searches: Vec<Search>,
}

#[derive(Clone, Copy, Debug)]
pub struct Store {
    pub place: NodeId,
    /// Taken modulo the element's type.
    pub value: NodeId,
    /// The place must be left alone, and may not exist, unless this holds.
    pub condition: Option<NodeId>,
}

/// `place = place op term`, modulo the place's type, in any order. `place` is a `Local`.
#[derive(Clone, Copy, Debug)]
pub struct Total {
    pub place: NodeId,
    pub op: Op,
    pub term: NodeId,
}

/// If an integer `term` beats `best` by `op` (`Min` or `Max`), it becomes `best`, and `position`,
/// which is the loop's index, becomes `at`. Of equal terms the earliest wins.
#[derive(Clone, Copy, Debug)]
pub struct Search {
    pub best: NodeId,
    pub at: NodeId,
    pub op: Op,
    pub term: NodeId,
    pub position: NodeId,
}

/// How a node's vector follows from the one before, which is cheaper than computing it.
#[derive(Clone, Debug)]
pub enum Recurrence {
    /// It has the value that this node had one iteration earlier.
    Lags(NodeId),
    /// It takes these invariant values in turn.
    Cycles(Vec<NodeId>),
}

pub type Recurrences = HashMap<NodeId, Recurrence>;

impl VectorLoop {
    /// The values that an iteration needs.
    pub fn roots(&self) -> Vec<NodeId> {
        let stored =
            self.stores.iter().flat_map(|store| store.condition.into_iter().chain([store.value]));
        let totals = self.totals.iter().map(|total| total.term);
        stored.chain(totals).chain(self.searches.iter().map(|search| search.term)).collect()
    }

    /// The loop with `rewrite` applied to each of its roots.
    pub fn with_values(&self, rewrite: &mut dyn FnMut(NodeId) -> NodeId) -> Self {
        let mut flow = self.clone();
        for Store { value, condition, .. } in &mut flow.stores {
            (*value, *condition) = (rewrite(*value), condition.map(&mut *rewrite));
        }
        flow.totals.iter_mut().for_each(|total| total.term = rewrite(total.term));
        flow.searches.iter_mut().for_each(|search| search.term = rewrite(search.term));
        flow
    }

    /// The iteration in which the index has the value `at`.
    pub fn at(&self, graph: &mut Graph, at: NodeId) -> Self {
        let mut moved = Substitution::of(graph, [(self.index, at)]);
        let mut flow = self.with_values(&mut |node| moved.node(graph, node));
        flow.stores.iter_mut().for_each(|store| store.place = moved.node(graph, store.place));
        flow
    }

    pub fn stored_arrays(&self, graph: &Graph) -> BTreeSet<Dep> {
        self.stores.iter().map(|store| graph.dep_of(store.place)).collect()
    }

    /// Whether some array is both read and stored to.
    pub fn is_in_place(&self, graph: &Graph) -> bool {
        let stored = self.stored_arrays(graph);
        self.roots().into_iter().any(|root| !graph.is_invariant(root, &stored))
    }

    /// Whether running an iteration again changes nothing. A last vector may then go back over
    /// iterations that are done, and leave no remainder.
    pub fn is_repeatable(&self, graph: &Graph) -> bool {
        let is_idempotent = |total: &Total| !matches!(total.op, Op::Add | Op::Mul | Op::Xor);
        !self.is_in_place(graph) && self.totals.iter().all(is_idempotent)
    }

    /// For an instruction set with no masked store: a conditional store writes back the old value of
    /// an element that surely exists, where `may_read` allows that.
    pub fn store_back(&mut self, graph: &mut Graph, may_read: impl Fn(&Graph, &Store) -> bool) {
        for store in &mut self.stores {
            if let Some(condition) = store.condition
                && !graph[store.place].traits.pinned
                && may_read(graph, store)
            {
                (store.value, store.condition) =
                    (graph.select(condition, store.value, store.place), None);
            }
        }
    }
}

/// What lanes of partial results start from, if they take terms within `range` by `op`.
pub fn neutral(op: Op, range: Range) -> i128 {
    match op {
        Op::Min => range.hi,
        Op::Max => range.lo,
        Op::And => -1,
        Op::Mul => 1,
        _ => 0,
    }
}
