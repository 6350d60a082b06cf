//! Stages: expressions that are defined once, over indices of their own, and used at other indices.
//!
//! A use is one `Op::Stage` node, so a chain of windows stays as small as its text. `schedule`
//! replaces each use by the stage's expression, or by a read of rows that it keeps on the stack.

use super::*;
use crate::diagnostics::Loc;
use std::collections::BTreeSet;

#[derive(Clone, Debug)]
pub struct Stage {
    pub name: String,
    pub loc: Loc,
    /// Its own indices, whose bounds are where it has a value, and then each other leaf that `value`
    /// depends on. A use has an argument for each, so that a substitution reaches them all.
    pub params: Vec<NodeId>,
    /// How many of `params` are its own indices.
    pub rank: usize,
    pub value: NodeId,
}

impl Graph {
    pub fn add_stage(&mut self, name: &str, indices: &[NodeId], value: NodeId) -> StageId {
        let is_captured = |&leaf: &NodeId| {
            self.own_dep(self[leaf].op).is_some_and(|dep| {
                !matches!(dep, Dep::Array(_))
                    && self[value].depends_on(dep)
                    && !indices.contains(&leaf)
            })
        };
        let captured = self.reachable_with_bounds([value]).into_iter().filter(is_captured);
        let params = indices.iter().copied().chain(captured).collect();
        let (name, loc, rank) = (name.to_owned(), self.loc, indices.len());
        self.stages.push(Stage { name, loc, params, rank, value });
        StageId(self.stages.len() - 1)
    }

    /// The value of `stage` at `indices`.
    pub fn use_of(&mut self, stage: StageId, indices: &[NodeId]) -> NodeId {
        let Stage { ref params, rank, value, .. } = self.stages[stage.0];
        let args = [indices, &params[rank..]].concat();
        self.make(Op::Stage { stage, guarded: false }, &args, self[value].ty)
    }

    /// The expression of the stage that `op` uses.
    pub(super) fn stage_value(&self, op: Op) -> Option<NodeId> {
        if let Op::Stage { stage, .. } = op { Some(self.stages[stage.0].value) } else { None }
    }

    /// The stage that `node` is a use of.
    pub fn stage_id(&self, node: NodeId) -> Option<StageId> {
        if let Op::Stage { stage, .. } = self[node].op { Some(stage) } else { None }
    }

    /// The length of the axis of a stage that `param` runs over, if the stage has a shape.
    pub fn length_of(&self, param: NodeId) -> Option<NodeId> {
        let (Op::Index(_), &[lo, hi]) = (self[param].op, &self[param].args[..]) else {
            return None;
        };
        (self[lo].as_int() == Some(0) && Range::SIZE.contains(self[hi].range)).then_some(hi)
    }

    /// The stages that `roots` use themselves.
    pub fn stages_in(&self, roots: impl IntoIterator<Item = NodeId>) -> BTreeSet<StageId> {
        let staged = roots.into_iter().filter(|&root| self[root].traits.staged);
        self.reachable_with_bounds(staged).into_iter().filter_map(|it| self.stage_id(it)).collect()
    }

    /// The stages that `roots` use, themselves or through others.
    pub fn stages_behind(&self, roots: impl IntoIterator<Item = NodeId>) -> BTreeSet<StageId> {
        let (mut pending, mut all) = (Vec::from_iter(self.stages_in(roots)), BTreeSet::new());
        while let Some(stage) = pending.pop() {
            if all.insert(stage) {
                pending.extend(self.stages_in([self.stages[stage.0].value]));
            }
        }
        all
    }

    /// The stages that `body` uses, itself or through others.
    pub fn stages_behind_body(&self, body: &[Stmt]) -> BTreeSet<StageId> {
        self.stages_behind(statements(body).into_iter().flat_map(Stmt::nodes))
    }

    /// Whether `body` stores to an array that one of its stages reads. The tests for dependence do
    /// not see where a stage reads, so such a body must keep its order.
    pub fn stores_under_a_stage(&self, body: &[Stmt]) -> bool {
        let mut stored = self.changed_by(body);
        stored.retain(|dep| matches!(dep, Dep::Array(_)));
        let stages = self.stages_behind_body(body);
        stages.iter().any(|stage| !self.is_invariant(self.stages[stage.0].value, &stored))
    }

    /// The `Load` and `Stage` nodes among `nodes`.
    pub fn reads(&self, nodes: impl IntoIterator<Item = NodeId>) -> Vec<NodeId> {
        let reads = |&node: &NodeId| matches!(self[node].op, Op::Load { .. } | Op::Stage { .. });
        nodes.into_iter().filter(reads).collect()
    }

    /// A use of a stage as the stage's expression. The uses within that stay as they are.
    pub fn expansion(&mut self, node: NodeId) -> NodeId {
        let Op::Stage { stage, guarded } = self[node].op else { return node };
        let Stage { params, rank, mut value, .. } = self.stages[stage.0].clone();
        let mut args = self[node].args.to_vec();
        if guarded {
            let reads = self.reads(self.reachable_with_bounds([value]));
            value = self.guarding(&reads).node(self, value);
        }
        // An element that nothing uses may be evaluated all the same, by a lane or for a ring, and
        // what was proved of the stage's own indices must still hold there.
        if self.assumes_something_of(value, &params[..rank]) {
            for (arg, &index) in args.iter_mut().zip(&params[..rank]) {
                if let Some(length) = self.length_of(index) {
                    *arg = self.binary(Op::Border(Border::Edge), *arg, length);
                }
            }
        }
        let value = Substitution::of(self, params.into_iter().zip(args)).node(self, value);
        // For the same reason, the range that its users rely on must hold at any index.
        match self[node].range {
            range if range.contains(self[value].range) => value,
            range => {
                let raised = self.with_int(Op::Max, value, range.lo);
                self.with_int(Op::Min, raised, range.hi)
            }
        }
    }

    /// Whether `value` has an `Assume` of a sum with arithmetic on `indices` in it.
    fn assumes_something_of(&self, value: NodeId, indices: &[NodeId]) -> bool {
        let is_of_indices = |&(atom, _): &(NodeId, i128)| {
            !self[atom].traits.effectful
                && indices.iter().any(|&index| self[atom].depends_on(self.dep_of(index)))
        };
        let is_one = |part: &Node| {
            matches!(part.op, Op::Assume(_)) && part.linear.terms.iter().any(is_of_indices)
        };
        self[value].traits.assumed
            && self.reachable([value]).iter().any(|&part| is_one(&self[part]))
    }

    /// The accesses among `nodes`, with those that the first use of each stage among them makes.
    pub fn accesses_with_stages(&mut self, nodes: impl IntoIterator<Item = NodeId>) -> Vec<NodeId> {
        let (mut pending, mut accesses) = (self.reads(nodes), Vec::new());
        let mut seen = BTreeSet::new();
        while let Some(read) = pending.pop() {
            match self.stage_id(read) {
                None => accesses.push(read),
                Some(stage) if seen.insert(stage) => {
                    let value = self.expansion(read);
                    pending.extend(self.reads(self.reachable([value])));
                }
                Some(_) => {}
            }
        }
        accesses.sort();
        accesses
    }
}
