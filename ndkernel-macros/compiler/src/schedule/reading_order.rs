//! Brings a loop that reads stages to the shape that rings serve: it moves forward through them, and
//! has no short loop among its statements.
//!
//! ```text
//! for x in 0..W { out[x] = s[W - 1 - x] }      for x { let mut t = 0.0;  for j in 0..2 { t += s[x + j] } .. }
//!     for x in 0..W { out[W - 1 - x] = s[x] }      for x { let mut t = 0.0;  t += s[x];  t += s[x + 1]; .. }
//! ```

use super::pace::step_through_stages;
use super::*;
use crate::analysis::dependence::is_independent;

/// The most statements that one loop becomes: two for each term of a 5 by 5 window.
const MOST_STATEMENTS: i128 = 50;

/// The loops inside `nest` have been through this already.
pub fn in_reading_order(graph: &mut Graph, mut nest: Loop) -> Stmt {
    if nest.body.len() > 1 {
        let each = |stmt: Stmt| written_out(graph, &stmt).unwrap_or_else(|| vec![stmt]);
        nest.body = nest.body.into_iter().flat_map(each).collect();
    }
    if nest.kind == LoopKind::Elements
        && !graph.stores_under_a_stage(&nest.body)
        && step_through_stages(graph, &nest.body, nest.index) == Some(-1)
        && is_independent(graph, &nest)
    {
        let (lo, hi) = graph.loop_bounds(nest.index);
        let ends = graph.binary(Op::Add, lo, hi);
        let mirrored = graph.gap(ends, nest.index, -1);
        let body = graph.body_at(&nest, mirrored);
        nest.body = graph.map_nodes(body, &mut |graph, node| graph.tidied_round(node, nest.index));
    }
    Stmt::For(nest)
}

/// `stmt` with no loop in it, if it is a short nest that reads a stage.
fn written_out(graph: &mut Graph, stmt: &Stmt) -> Option<Vec<Stmt>> {
    let nest = stmt.as_loop()?;
    let count = graph.literal_count(nest.index)?;
    let is_staged = graph.nodes_in(&nest.body).iter().any(|&node| graph[node].traits.staged);
    // A statement in place does not mean its elements one after another.
    (is_staged && count <= MOST_STATEMENTS && !is_in_place(graph, stmt)).then_some(())?;
    let (first, mut all) = (graph.loop_bounds(nest.index).0, Vec::new());
    for at in 0..count {
        let index = graph.add_int(first, at);
        for inner in graph.body_at(nest, index) {
            all.extend(if inner.as_loop().is_some() {
                written_out(graph, &inner)?
            } else {
                vec![inner]
            });
        }
        (all.len() as i128 <= MOST_STATEMENTS).then_some(())?;
    }
    Some(all)
}
