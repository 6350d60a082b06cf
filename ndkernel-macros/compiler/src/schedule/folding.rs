//! Moves each access to a ring from the row and the column of its stage to the place that holds them.
//!
//! ```text
//! ring[y + 1, 320 * strip + x - 1]      ring[(y + 1) % 3, x]
//! ```

use super::choice::Fill;
use super::strips::Strip;
use super::*;

/// Also gives the rings their shapes. Gives what is worked out ahead of the steps, and then `body`.
pub fn folded(
    graph: &mut Graph,
    body: Vec<Stmt>,
    rings: &[Fill],
    strip: &Strip,
    step: NodeId,
) -> (Vec<Stmt>, Vec<Stmt>) {
    for fill in rings {
        let shape = [fill.ring.depth, fill.pitch(strip.width)].map(|size| graph.int(size));
        graph.arrays[fill.ring.array.0].shape = shape.into();
    }
    let mut varying = graph.changed_by(&body);
    varying.extend(matches!(graph[step].op, Op::Index(_)).then(|| graph.dep_of(step)));
    let roots = Vec::from_iter(statements(&body).into_iter().flat_map(Stmt::nodes));
    let (mut places, mut ahead) = (Substitution::default(), Vec::new());
    for access in graph.accesses(graph.reachable_with_bounds(roots)) {
        let Some(fill) = rings.iter().find(|fill| fill.ring.array == graph.array_id(access)) else {
            continue;
        };
        let ([row, column], depth) =
            ([ROWS, COLUMNS].map(|it| graph[access].args[it]), fill.ring.depth);
        // A remainder is cheapest of a number that is not negative.
        let row = graph.shifted(row, -graph[row].range.lo.div_euclid(depth) * depth);
        let row = graph.with_int(Op::Mod, row, depth);
        let skipped = fill.ring.margins[0] - fill.axes[COLUMNS].ahead.lo;
        let mut column = graph.gap(column, strip.first, skipped);
        if graph.reachable([column]).iter().any(|&part| matches!(graph[part].op, Op::Border(_))) {
            // This changes nothing, and spares later proofs the mirror.
            column = graph.with_int(Op::Max, column, 0);
            column = graph.with_int(Op::Min, column, fill.pitch(strip.width) - 1);
            // LLVM would leave the division that a mirror may need where it is.
            if graph.is_invariant(column, &varying) {
                let (local, mirror) = graph.constant("mirror", column);
                ahead.push(Stmt::bind(local, column));
                column = mirror;
            }
        }
        let place = graph.load(fill.ring.array, &[row, column], false);
        places.insert(graph, access, place);
    }
    (ahead, graph.map_nodes(body, &mut |graph, node| places.node(graph, node)))
}
