//! What a loop's body computes on every path, and so may also be computed just ahead of it.

use crate::ir::*;
use std::collections::BTreeSet;

/// The outermost reductions that `body` evaluates whichever way its branches go, and from values
/// that it does not change.
pub fn certain_reductions(graph: &Graph, body: &[Stmt]) -> Vec<NodeId> {
    let always = |stmt: &&Stmt| !matches!(stmt, Stmt::For(_) | Stmt::Let { guard: Some(_), .. });
    let mut pending = BTreeSet::from_iter(body.iter().filter(always).flat_map(Stmt::nodes));
    let (changed, mut found) = (graph.changed_by(body), Vec::new());
    while let Some(node) = pending.pop_last() {
        let Node { op, traits, ref args, .. } = graph[node];
        match op {
            _ if !traits.has_loop => {}
            Op::Reduce(_) if !traits.calls && graph.is_invariant(node, &changed) => {
                found.push(node)
            }
            Op::Reduce(_) | Op::Fold | Op::Index(_) => {}
            Op::Select => drop(pending.insert(args[0])),
            _ => pending.extend(args.iter()),
        }
    }
    found
}
