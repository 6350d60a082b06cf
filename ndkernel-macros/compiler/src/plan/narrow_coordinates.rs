//! Gives a nest a second version for when its coordinates fit 32 bits: those in fixed point, and
//! those of a window whose stride is known only at run time.
//!
//! ```text
//! for x in 0..W { out[x] = a[edge(start + x * step >> 16)] }                     (an i64 sum)
//!     if both ends of the sum fit { for x { .. wrap::<i32>(start + x * step) >> 16 .. } } else { .. }
//! ```

use super::*;
use crate::vector::idioms::right_shift;
use std::collections::BTreeSet;

/// With more bits of fraction than this, a coordinate is meant to have 64.
const LONGEST_FRACTION: u32 = 24;

impl Planner<'_> {
    pub(super) fn version_narrow_coordinates(&mut self, body: Vec<Stmt>) -> Vec<Stmt> {
        if !self.target.microcontroller {
            return body;
        }
        self.outermost_loops(body, &mut |planner, nest| {
            let (graph, whole) = (&mut *planner.graph, [Stmt::For(nest.clone())]);
            let indices = Vec::from_iter(loops(&whole).iter().map(|nest| nest.index));
            let (mut narrow, mut tests) = (Substitution::default(), Vec::new());
            for value in wide_coordinates(graph, &whole, &indices) {
                let ty = IntTy { bits: 32, signed: graph[value].range.lo < 0 };
                let moves = |index: &NodeId| graph[value].depends_on(graph.dep_of(*index));
                let own = Vec::from_iter(indices.iter().copied().filter(moves));
                let ends = graph.extremes(value, &own);
                let [lo, hi] = [ty.range().lo, ty.range().hi].map(|limit| graph.int(limit));
                for (low, high) in [(lo, ends.least), (ends.greatest, hi)] {
                    tests.push(graph.binary(Op::Compare(Comparison::LessEqual), low, high));
                }
                let wrapped = graph.unary(Op::Wrap(ty), value);
                narrow.insert(graph, value, wrapped);
            }
            let condition = (!tests.is_empty()).then(|| graph.all(tests))?;
            let then = graph.map_nodes(whole.to_vec(), &mut |graph, node| narrow.node(graph, node));
            let then = Substitution::default().block(graph, &then);
            let otherwise = vec![Stmt::For(Loop { role: Role::Fallback, ..nest.clone() })];
            Some(vec![Stmt::If { condition, then, otherwise }])
        })
    }
}

/// The values of `nest` that need 64 bits only until a shift or a border, and that move evenly with
/// `indices`.
fn wide_coordinates(graph: &Graph, nest: &[Stmt], indices: &[NodeId]) -> BTreeSet<NodeId> {
    let (nodes, mut changing) = (graph.nodes_in(nest), graph.changed_by(nest));
    let are_bounds_plain = |index: &NodeId| {
        let is_plain =
            |&end: &NodeId| graph.is_invariant(end, &changing) && !graph[end].traits.data;
        graph[*index].args.iter().all(is_plain)
    };
    let plain = Vec::from_iter(indices.iter().copied().filter(are_bounds_plain));
    changing.retain(|dep| plain.iter().all(|&index| graph.dep_of(index) != *dep));
    // An index that rests on an entry check could not be proved again through a `wrap`.
    let accesses = graph.accesses(nodes.clone()).into_iter();
    let unguarded = accesses.filter(|&access| !graph[access].traits.pinned);
    let checked = unguarded.flat_map(|access| graph[access].args.iter().copied());
    let checked = graph.reachable(checked.filter(|&at| !matches!(graph[at].op, Op::Border(_))));
    let is_coordinate = |&value: &NodeId| {
        let Node { range, traits, ref deps, .. } = graph[value];
        let word = IntTy { bits: 32, signed: range.lo < 0 }.range();
        range.contains(word)
            && IntTy::holding(range).bits == 64
            && !(traits.effectful || traits.assumed || checked.contains(&value))
            && deps.iter().any(|dep| plain.iter().any(|&index| graph.dep_of(index) == *dep))
            && graph.is_invariant(value, &changing)
            && graph.is_affine(value, &plain)
    };
    let shifts = nodes.iter().filter_map(|&node| right_shift(graph, node));
    let values = shifts.filter(|shift| (1..=LONGEST_FRACTION).contains(&shift.1));
    let borders =
        nodes.iter().filter(|&&node| matches!(graph[node].op, Op::Inside | Op::Border(_)));
    let tested = borders.map(|&border| graph[border].args[0]);
    values.map(|shift| shift.0).chain(tested).filter(is_coordinate).collect()
}
