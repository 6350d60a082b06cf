//! Rebuilding nodes and statements with some nodes replaced.

use super::*;
use std::collections::{BTreeSet, HashMap};

/// Replaces leaves, or any other nodes, all at once.
#[derive(Clone, Default)]
pub struct Substitution {
    done: HashMap<NodeId, NodeId>,
    /// A node that has none of these cannot contain a replaced one.
    touched: BTreeSet<Dep>,
    /// Whether some replaced node has no dependency to be found by.
    everywhere: bool,
}

impl Substitution {
    pub fn of(graph: &Graph, pairs: impl IntoIterator<Item = (NodeId, NodeId)>) -> Self {
        let mut substitution = Self::default();
        pairs.into_iter().for_each(|(old, new)| substitution.insert(graph, old, new));
        substitution
    }

    pub fn insert(&mut self, graph: &Graph, old: NodeId, new: NodeId) {
        // A reduction round `old` may hide an index, but not an array. No use of a stage may be missed.
        let Node { traits, ref deps, .. } = graph[old];
        let array = deps.last().filter(|dep| matches!(dep, Dep::Array(_)));
        let lasting = array.or(deps.first().filter(|_| !traits.staged));
        match graph.own_dep(graph[old].op).or(lasting.copied()) {
            Some(dep) => drop(self.touched.insert(dep)),
            None => self.everywhere = true,
        }
        self.done.insert(old, new);
    }

    pub fn with(mut self, graph: &Graph, old: NodeId, new: NodeId) -> Self {
        self.insert(graph, old, new);
        self
    }

    pub fn node(&mut self, graph: &mut Graph, id: NodeId) -> NodeId {
        if let Some(&new) = self.done.get(&id) {
            return new;
        }
        if !self.everywhere && graph.is_invariant(id, &self.touched) {
            return id;
        }
        let new = self.within(graph, id);
        self.done.insert(id, new);
        new
    }

    /// `id` with the replacements made in its arguments.
    pub fn within(&mut self, graph: &mut Graph, id: NodeId) -> NodeId {
        let args = graph[id].args.clone();
        let args: Vec<_> = args.iter().map(|&arg| self.node(graph, arg)).collect();
        graph.with_args(id, &args)
    }

    /// A copy of `body` with its own locals and indices.
    pub fn block(&mut self, graph: &mut Graph, body: &[Stmt]) -> Vec<Stmt> {
        let mut copy = Vec::new();
        for stmt in body {
            match stmt {
                Stmt::Let { local, value, guard } => {
                    let (value, guard) =
                        (self.node(graph, *value), guard.map(|guard| self.node(graph, guard)));
                    let mut info = graph.locals[local.0].clone();
                    // A sum tells the prover no more than its range, and nested ones are slow to copy.
                    let telling =
                        info.model.filter(|&model| !matches!(graph[model].op, Op::Reduce(_)));
                    info.model = telling.map(|model| self.node(graph, model));
                    let (old, (local, new)) = (graph.local(*local), graph.add_local(info));
                    self.insert(graph, old, new);
                    copy.push(Stmt::Let { local, value, guard });
                }
                Stmt::Set { place, combine, value } => {
                    let (place, value) = (self.node(graph, *place), self.node(graph, *value));
                    copy.push(Stmt::Set { place, combine: *combine, value });
                }
                Stmt::For(nest) => {
                    let (lo, hi) = graph.loop_bounds(nest.index);
                    let (lo, hi) = (self.node(graph, lo), self.node(graph, hi));
                    let index = graph.part_of_index(nest.index, lo, hi);
                    self.insert(graph, nest.index, index);
                    copy.push(Stmt::For(nest.like(
                        index,
                        nest.role,
                        self.block(graph, &nest.body),
                    )));
                }
                Stmt::If { condition, then, otherwise } => {
                    let condition = self.node(graph, *condition);
                    match graph[condition].op {
                        Op::Bool(taken) => {
                            copy.extend(self.block(graph, if taken { then } else { otherwise }))
                        }
                        _ => {
                            let (then, otherwise) =
                                (self.block(graph, then), self.block(graph, otherwise));
                            copy.push(Stmt::If { condition, then, otherwise });
                        }
                    }
                }
            }
        }
        copy
    }
}

impl Graph {
    /// The operation of `id` on other arguments.
    pub fn with_args(&mut self, id: NodeId, args: &[NodeId]) -> NodeId {
        if *self[id].args == *args {
            return id;
        }
        let outer = self.loc;
        self.loc = self[id].loc;
        let new = self.make(self[id].op, args, self[id].ty);
        self.loc = outer;
        new
    }

    /// `body`, with each node of each statement put through `f`. Locals and indices stay the same.
    pub fn map_nodes(
        &mut self,
        body: Vec<Stmt>,
        f: &mut dyn FnMut(&mut Self, NodeId) -> NodeId,
    ) -> Vec<Stmt> {
        let map = |stmt: Stmt| match stmt.map_blocks(|block| self.map_nodes(block, f)) {
            Stmt::Let { local, value, guard } => {
                Stmt::Let { local, value: f(self, value), guard: guard.map(|guard| f(self, guard)) }
            }
            Stmt::Set { place, combine, value } => {
                Stmt::Set { place: f(self, place), combine, value: f(self, value) }
            }
            Stmt::For(nest) => Stmt::For(Loop { index: f(self, nest.index), ..nest }),
            Stmt::If { condition, then, otherwise } => {
                Stmt::If { condition: f(self, condition), then, otherwise }
            }
        };
        body.into_iter().map(map).collect()
    }

    /// What marks each of `reads`, which are in ascending order, as safe only inside its branch.
    pub fn guarding(&mut self, reads: &[NodeId]) -> Substitution {
        let mut guarding = Substitution::default();
        for &read in reads {
            let indices = self[read].args.clone();
            let indices = Vec::from_iter(indices.iter().map(|&index| guarding.node(self, index)));
            let op = match self.stage_id(read) {
                Some(stage) => Op::Stage { stage, guarded: true },
                None => Op::Load { array: self.array_id(read), guarded: true },
            };
            let guarded = self.make(op, &indices, self[read].ty);
            guarding.insert(self, read, guarded);
        }
        guarding
    }

    pub fn replace(&mut self, node: NodeId, old: NodeId, new: NodeId) -> NodeId {
        Substitution::of(self, [(old, new)]).node(self, node)
    }

    /// `term` at each value of `indices`, the last of them fastest, if their counts are literals.
    pub fn each_term(&mut self, term: NodeId, indices: &[NodeId]) -> Option<Vec<NodeId>> {
        let mut positions = vec![Substitution::default()];
        for &index in indices {
            let (first, count) = (self.loop_bounds(index).0, self.literal_count(index)?);
            for mut outer in std::mem::take(&mut positions) {
                let first = outer.node(self, first);
                for step in 0..count {
                    let value = self.add_int(first, step);
                    positions.push(outer.clone().with(self, index, value));
                }
            }
        }
        Some(positions.iter_mut().map(|at| at.node(self, term)).collect())
    }

    /// A copy of the body of `nest` in which its index is `value`.
    pub fn body_at(&mut self, nest: &Loop, value: NodeId) -> Vec<Stmt> {
        Substitution::of(self, [(nest.index, value)]).block(self, &nest.body)
    }

    /// `root`, with the terms of each sum of indices that has `index` collected, so that what
    /// cancels there is gone.
    pub fn tidied_round(&mut self, root: NodeId, index: NodeId) -> NodeId {
        let mut tidy = Substitution::default();
        for node in self.reachable([root]) {
            let Node { traits, ty, .. } = self[node];
            if ty == Ty::Int
                && !traits.data
                && !traits.assumed
                && self[node].depends_on(self.dep_of(index))
            {
                let new = tidy.within(self, node);
                let new = self.collected(new);
                tidy.insert(self, node, new);
            }
        }
        tidy.node(self, root)
    }

    /// A copy of `nest` over `lo..hi`, a part of its range.
    pub fn part_of_loop(&mut self, nest: &Loop, lo: NodeId, hi: NodeId, role: Role) -> Loop {
        let index = self.part_of_index(nest.index, lo, hi);
        nest.like(index, role, self.body_at(nest, index))
    }

    /// An index over the blocks of `size` values in `lo..hi`, and the ends of each.
    pub fn blocks(
        &mut self,
        name: &str,
        [lo, hi]: [NodeId; 2],
        size: i128,
    ) -> (NodeId, NodeId, NodeId) {
        let (zero, padded) = (self.int(0), self.gap(hi, lo, size - 1));
        let blocks = self.with_int(Op::Div, padded, size);
        let index = self.new_index(name, zero, blocks);
        let passed = self.with_int(Op::Mul, index, size);
        let start = self.binary(Op::Add, lo, passed);
        let left = self.gap(hi, start, 0);
        let length = self.with_int(Op::Min, left, size);
        (index, start, self.binary(Op::Add, start, length))
    }

    /// `node`, with each read of a variable or of a writable array made opaque.
    pub(super) fn without_mutable_reads(&mut self, node: NodeId) -> NodeId {
        let mut substitution = Substitution::default();
        for read in self.reachable([node]) {
            let may_change = match self[read].op {
                Op::Local(_) | Op::Load { .. } => self.is_mutable(self.dep_of(read)),
                Op::Stage { .. } => self.reads_mutable(read),
                _ => false,
            };
            if may_change {
                let opaque = self.opaque(self[read].ty, self[read].range);
                substitution.insert(self, read, opaque);
            }
        }
        substitution.node(self, node)
    }
}
