//! Floats that have yet to meet a width: those made of literals and integers alone.

use super::lineage::Digits;
use super::*;
use std::collections::BTreeSet;

#[derive(Default)]
pub(super) struct Unsettled {
    /// Literals that only an `f64` holds.
    pub beyond_f32: HashMap<NodeId, Loc>,
    /// For the stand-in of each `let` that keeps such a value, its locals as `f32` and as `f64`.
    kept: HashMap<NodeId, [NodeId; 2]>,
}

impl Checker<'_> {
    /// `node`, an integer or a float of no fixed width, as the float type `ty`.
    pub(super) fn settle(&mut self, node: NodeId, ty: Ty) -> NodeId {
        match self.graph[node].ty {
            Ty::Int => self.graph.make(Op::Convert, &[node], ty),
            Ty::Float if ty != Ty::Float => self.retype(node, ty, &mut HashMap::new()),
            _ => node,
        }
    }

    fn retype(&mut self, node: NodeId, ty: Ty, done: &mut HashMap<NodeId, NodeId>) -> NodeId {
        if self.graph[node].ty != Ty::Float {
            return node;
        }
        if let Some(&loc) = self.unsettled.beyond_f32.get(&node).filter(|_| ty == Ty::F32) {
            let cause = "this literal is too large for an `f32`";
            self.error(loc, cause, "write `f32::INFINITY` if that is meant");
        }
        let kept = self.unsettled.kept.get(&node).map(|both| &both[usize::from(ty == Ty::F64)]);
        if let Some(&new) = kept.or(done.get(&node)) {
            return new;
        }
        let args: Vec<_> =
            self.graph[node].args.clone().iter().map(|&arg| self.retype(arg, ty, done)).collect();
        let op = Self::call_at_width(self.stage_at_width(self.graph[node].op, ty), ty);
        let new = self.graph.make(op, &args, ty);
        done.insert(node, new);
        new
    }

    /// For a value that will meet no other float: one of no fixed width is an `f32`, unless that
    /// would round the integers under a `mean`.
    pub(super) fn decided(&mut self, value: &Value) -> NodeId {
        match self.graph[value.node].ty {
            Ty::Float => self.settle(
                value.node,
                if value.lineage.digits == Digits::OfAMean { Ty::F64 } else { Ty::F32 },
            ),
            _ => value.node,
        }
    }

    /// A stand-in for a stored value whose uses will choose its width. `keep` stores it at one width.
    pub(super) fn at_both_widths(
        &mut self,
        mut keep: impl FnMut(&mut Self, Ty) -> NodeId,
    ) -> NodeId {
        let both = [Ty::F32, Ty::F64].map(|ty| keep(self, ty));
        let stand_in = self.graph.opaque(Ty::Float, Range::BIT);
        self.unsettled.kept.insert(stand_in, both);
        stand_in
    }

    /// Drops the statements of each width that no use chose.
    pub(super) fn drop_unchosen_widths(&mut self) {
        let graph = &self.graph;
        let mut unread =
            self.unsettled.kept.values().flatten().map(|&local| graph.dep_of(local)).collect();
        self.body = without_lets(graph, std::mem::take(&mut self.body), &mut unread);
    }
}

/// Goes backwards, so that each statement has struck from `unread` all that it reads.
fn without_lets(graph: &Graph, body: Vec<Stmt>, unread: &mut BTreeSet<Dep>) -> Vec<Stmt> {
    let mut kept = Vec::new();
    for stmt in body.into_iter().rev() {
        let gives_a_value_to = match stmt {
            Stmt::Let { local, .. } => Some(Dep::Local(local)),
            Stmt::Set { place, .. } => Some(graph.dep_of(place)),
            _ => None,
        };
        if gives_a_value_to.is_none_or(|local| !unread.contains(&local)) {
            stmt.nodes()
                .iter()
                .flat_map(|&node| graph[node].deps.iter())
                .for_each(|dep| _ = unread.remove(dep));
            kept.push(stmt.map_blocks(|block| without_lets(graph, block, unread)));
        }
    }
    kept.reverse();
    kept
}
