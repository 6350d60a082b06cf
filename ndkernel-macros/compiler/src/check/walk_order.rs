//! Refuses a `for` nest whose innermost loop walks against every array that it moves along.

use super::*;
use std::collections::BTreeSet;

/// A `for` inside an expression.
pub(super) struct Fold {
    /// Those of the enclosing loops, then its own.
    pub indices: Vec<NodeId>,
    pub node: NodeId,
    pub loc: Loc,
}

impl Checker<'_> {
    pub(super) fn check_walk_order(&mut self) {
        let body = std::mem::take(&mut self.body);
        self.walk_nests(&body, &mut Vec::new());
        self.body = body;

        let folds = std::mem::take(&mut self.folds);
        let written: BTreeSet<_> = folds.iter().filter_map(|fold| fold.indices.last()).collect();
        for fold in &folds {
            let nodes = self.graph.reachable(self.graph[fold.node].args.to_vec());
            if nodes.iter().all(|&node| self.graph[node].op != Op::Fold) {
                let nest = fold.indices.iter().filter(|index| written.contains(index));
                self.check_nest(&Vec::from_iter(nest.copied()), nodes, fold.loc);
            }
        }
    }

    fn walk_nests(&mut self, body: &[Stmt], written: &mut Vec<NodeId>) {
        for stmt in body {
            match stmt {
                Stmt::For(nest) if nest.kind == LoopKind::Written => {
                    written.push(nest.index);
                    if loops(&nest.body).iter().any(|inner| inner.kind == LoopKind::Written) {
                        self.walk_nests(&nest.body, written);
                    } else {
                        self.check_nest(written, self.graph.nodes_in(&nest.body), nest.loc);
                    }
                    written.pop();
                }
                _ => stmt.blocks().into_iter().for_each(|block| self.walk_nests(block, written)),
            }
        }
    }

    /// `written` are the indices of a nest, outermost first, and `nodes` are its innermost body.
    fn check_nest(&mut self, written: &[NodeId], nodes: BTreeSet<NodeId>, loc: Loc) {
        let accesses = self.graph.accesses_with_stages(nodes);
        let graph = &self.graph;
        let Some((&innermost, outer)) = written.split_last() else { return };
        let last_walked = |access, index| graph.axes_walked(access, index).pop();
        let mut against = None;
        for access in accesses {
            let Some(own) = last_walked(access, innermost) else { continue };
            let latest = outer.iter().filter_map(|&index| last_walked(access, index)).max();
            if latest <= Some(own) {
                return;
            }
            // Where the compiler adds a loop of its own on a yet later axis, that one is innermost.
            let is_added = |dep: &Dep| {
                matches!(dep, Dep::Index(_))
                    && written.iter().all(|&index| graph.dep_of(index) != *dep)
            };
            let mut later = graph[access].args.iter().skip(latest.unwrap_or(0) + 1);
            if !later.any(|&index| graph[index].deps.iter().any(is_added)) {
                against = against.or(Some(access));
            }
        }
        let Some(access) = against else { return };
        let mut order = written.to_vec();
        order.sort_by_key(|&index| last_walked(access, index));
        let order: Vec<_> = order.iter().map(|&index| graph.index_name(index)).collect();
        let (index, access) = (graph.index_name(innermost), graph.show(access));
        let cause = format!("the innermost loop, `{index}`, walks `{access}` across its rows");
        let fix = format!(
            "put the last axis innermost: `for {}`\n\
             if the order matters, add `#[allow(strided_walk)]` to the kernel",
            order.join(", ")
        );
        self.error(loc, &cause, &fix);
    }
}
