//! Two loops that copy the rows of one array into the columns of another, mirrored or not.

use crate::analysis::walk::Walk;
use crate::ir::*;

/// In each pair, the source comes first.
pub struct Transpose {
    /// The element with the lowest address in the first row.
    pub corners: [NodeId; 2],
    /// The bytes from one row to the next.
    pub pitches: [NodeId; 2],
    /// The index that walks a row, and how often it turns.
    pub indices: [NodeId; 2],
    pub counts: [NodeId; 2],
}

impl Transpose {
    pub fn of(graph: &mut Graph, nest: &Loop) -> Option<Self> {
        let [Stmt::For(inner)] = &nest.body[..] else { return None };
        let [Stmt::Set { place, combine: None, value }] = inner.body[..] else { return None };
        let is_element = |graph: &Graph, node: NodeId| matches!(graph[node].op, Op::Load { .. });
        let is_plain = |access| is_element(graph, access) && has_fixed_data(graph, access, nest);
        let is_copy = [value, place].into_iter().all(is_plain)
            && graph.place_type(place) == graph.place_type(value)
            && graph.dep_of(place) != graph.dep_of(value)
            && graph.are_rectangular(&[nest.index, inner.index]);
        is_copy.then_some(())?;

        let mut direction = |access, index| match graph.walk(access, index) {
            Walk::Step(step @ (1 | -1)) => Some(step),
            _ => None,
        };
        let orders = [[nest.index, inner.index], [inner.index, nest.index]];
        let (indices, directions) = orders.into_iter().find_map(|[down, along]| {
            Some(([down, along], [direction(value, down)?, direction(place, along)?]))
        })?;
        let mut pitches =
            [graph.byte_step(value, indices[1])?, graph.byte_step(place, indices[0])?];
        let [ours, theirs] = indices.map(|index| graph.axes_walked(place, index));
        (!ours.is_empty() && !ours.iter().any(|axis| theirs.contains(axis))).then_some(())?;

        // A row that is walked backward is taken from its other end, and so are the other's rows.
        let mut corners = [value, place];
        let counts = [0, 1].map(|side| {
            let (lo, hi) = graph.loop_bounds(indices[side]);
            let start = if directions[side] < 0 { graph.add_int(hi, -1) } else { lo };
            corners = corners.map(|access| graph.replace(access, indices[side], start));
            pitches[1 - side] = graph.with_int(Op::Mul, pitches[1 - side], directions[side]);
            graph.gap(hi, lo, 0)
        });
        let found = Self { corners, pitches, indices, counts };
        corners.iter().all(|&corner| is_element(graph, corner)).then_some(found)
    }
}

/// Whether the data that the indices of `access` read stays the same throughout `nest`.
fn has_fixed_data(graph: &Graph, access: NodeId, nest: &Loop) -> bool {
    let loads = graph.accesses(graph.reachable(graph[access].args.iter().copied()));
    let varying = graph.varying_in(nest);
    loads.iter().all(|&load| graph.is_invariant(load, &varying))
}
