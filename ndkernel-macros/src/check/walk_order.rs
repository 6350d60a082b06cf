//! Refuses a `for` nest whose innermost loop walks against every array that it moves along.

use super::*;

impl Checker<'_> {
    pub(super) fn check_walk_order(&mut self) {
        let body = std::mem::take(&mut self.body);
        self.walk_nests(&body, &mut Vec::new());
        self.body = body;
    }

    fn walk_nests<'b>(&mut self, body: &'b [Stmt], written: &mut Vec<&'b Loop>) {
        for stmt in body {
            match stmt {
                Stmt::For(nest) if nest.kind == LoopKind::Written => {
                    written.push(nest);
                    if loops(&nest.body).iter().any(|inner| inner.kind == LoopKind::Written) {
                        self.walk_nests(&nest.body, written);
                    } else {
                        self.check_nest(written);
                    }
                    written.pop();
                }
                _ => stmt.blocks().into_iter().for_each(|block| self.walk_nests(block, written)),
            }
        }
    }

    fn check_nest(&mut self, written: &[&Loop]) {
        let graph = &self.graph;
        let Some((innermost, outer)) = written.split_last() else { return };
        let last_walked = |access, index| graph.axes_walked(access, index).pop();
        let mut against = None;
        for access in graph.accesses(graph.nodes_in(&innermost.body)) {
            let Some(own) = last_walked(access, innermost.index) else { continue };
            let latest = outer.iter().filter_map(|nest| last_walked(access, nest.index)).max();
            if latest <= Some(own) {
                return;
            }
            // Where the compiler adds a loop of its own on a yet later axis, that one is innermost.
            let is_added = |dep: &Dep| {
                matches!(dep, Dep::Index(_))
                    && written.iter().all(|nest| graph.dep_of(nest.index) != *dep)
            };
            if !graph[access]
                .args
                .iter()
                .skip(latest.unwrap_or(0))
                .any(|&index| graph[index].deps.iter().any(is_added))
            {
                against = against.or(Some(access));
            }
        }
        let Some(access) = against else { return };
        let mut order: Vec<_> = written.iter().map(|nest| nest.index).collect();
        order.sort_by_key(|&index| last_walked(access, index));
        let order: Vec<_> = order.iter().map(|&index| graph.index_name(index)).collect();
        let cause = format!(
            "the innermost loop, `{}`, walks `{}` across its rows",
            graph.index_name(innermost.index),
            graph.show(access)
        );
        let fix = format!(
            "put the last axis innermost: `for {}`\nif the order matters, add `#[allow(strided_walk)]` to the kernel",
            order.join(", ")
        );
        self.error(innermost.loc, &cause, &fix);
    }
}
