//! Lanes along a loop that has short reductions inside it, which then stay in order.
//!
//! ```text
//! for x { let mut s = 0;  for k { s += a[k] * b[k, x] }  o[x] = s }
//!
//! for x { s[x] = 0 }  for k { for x { s[x] += a[k] * b[k, x] } }  for x { o[x] = s[x] }
//! ```

use crate::analysis::dependence::is_independent;
use crate::analysis::walk::Walk;
use crate::ir::*;

/// Whether `nest` can be one tile, with only reductions of at most `longest` terms inside it. Lanes
/// along those would have to be folded each time.
pub fn suits_outer_lanes(graph: &mut Graph, nest: &Loop, longest: i128) -> bool {
    let children = Vec::from_iter(nest.body.iter().filter_map(Stmt::as_loop));
    let is_short = |inner: &&Loop| {
        inner.kind == LoopKind::Reduction && graph.count_range(&[inner.index]).hi <= longest
    };
    children.len() == loops(&nest.body).len()
        && children.iter().all(is_short)
        && is_independent(graph, nest)
        && (graph.accesses(graph.nodes_in(&nest.body)).into_iter())
            .all(|access| matches!(graph.walk(access, nest.index), Walk::Fixed | Walk::Step(1)))
}

/// `body`, of `nest`, as a tile of all its iterations, which must be independent.
pub fn as_tile(graph: &mut Graph, nest: &Loop, body: &[Stmt]) -> Vec<Stmt> {
    let (mut tile, mut run, mut rest) = (Vec::new(), Vec::new(), body.to_vec());
    while !rest.is_empty() {
        match rest.remove(0) {
            Stmt::Let { local, value, guard: None }
                if rest.iter().any(|stmt| stmt.as_loop().is_some()) =>
            {
                let (old, mut new) = (graph.local(local), value);
                if !can_stand_for(graph, local, value) {
                    let array = graph.scratch_for(local, 1);
                    new = graph.load(array, &[nest.index], false);
                    run.push(Stmt::set(new, value));
                }
                rest = Substitution::of(graph, [(old, new)]).block(graph, &rest);
            }
            Stmt::For(inner) => {
                tile.push(Stmt::For(nest.like(nest.index, Role::Lanes, std::mem::take(&mut run))));
                let body = as_tile(graph, nest, &inner.body);
                tile.push(Stmt::For(inner.like(inner.index, inner.role, body)));
            }
            other => run.push(other),
        }
    }
    tile.push(Stmt::For(nest.like(nest.index, Role::Lanes, run)));
    tile
}

/// Whether `value` can stand wherever `local` does.
pub fn can_stand_for(graph: &Graph, local: LocalId, value: NodeId) -> bool {
    !graph.locals[local.0].mutable && !graph.reads_mutable(value)
}
