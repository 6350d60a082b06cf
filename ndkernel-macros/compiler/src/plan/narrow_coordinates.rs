//! Gives a nest a second version for when its coordinates fit 32 bits: those in fixed point,
//! those that are scaled by a division, and those of a window whose stride is known only at run time.
//!
//! ```text
//! for x in 0..W { out[x] = a[edge(start + x * step >> 16)] }                     (an i64 sum)
//!     if both ends of the sum fit { for x { .. wrap::<i32>(start + x * step) >> 16 .. } } else { .. }
//! ```

use super::*;
use crate::vector::idioms::right_shift;
use std::collections::BTreeMap;

/// With more bits of fraction than this, a coordinate is meant to have 64.
const LONGEST_FRACTION: u32 = 24;

impl Planner<'_> {
    pub(super) fn version_narrow_coordinates(&mut self, body: Vec<Stmt>) -> Vec<Stmt> {
        self.outermost_loops(body, &mut |planner, nest| {
            let (graph, whole) = (&mut *planner.graph, [Stmt::For(nest.clone())]);
            let indices = Vec::from_iter(loops(&whole).iter().map(|nest| nest.index));
            let (mut narrow, mut tests) = (Substitution::default(), Vec::new());
            let covers = covers(graph, &whole, &indices);
            let mut coordinates = wide_coordinates(graph, &whole, &covers);
            // On a host, only a division takes longer in 64 bits.
            coordinates.retain(|_, is_divided| *is_divided || planner.target.microcontroller);
            for (value, is_divided) in coordinates {
                let ty = IntTy { bits: 32, signed: graph[value].range.lo < 0 };
                // With its top bit clear, a quotient still fits an `i32` when an offset is taken from it.
                let most = if is_divided { IntTy::I32.range().hi } else { ty.range().hi };
                let anywhere = Substitution::of(graph, covers.clone()).node(graph, value);
                let moves = |index: &NodeId| graph[anywhere].depends_on(graph.dep_of(*index));
                let own = Vec::from_iter(covers.iter().map(|cover| cover.1).filter(moves));
                let ends = graph.extremes(anywhere, &own);
                let [lo, hi] = [ty.range().lo, most].map(|limit| graph.int(limit));
                for (low, high) in [(lo, ends.least), (ends.greatest, hi)] {
                    tests.push(graph.binary(Op::Compare(Comparison::LessEqual), low, high));
                }
                let mut wrapped = graph.unary(Op::Wrap(ty), value);
                if most < ty.range().hi {
                    wrapped = graph.with_int(Op::And, wrapped, most);
                }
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

/// Those of `indices` whose ends are known before `nest`, or have bounds that are. Each comes with an
/// index over all the values that it may have.
fn covers(graph: &mut Graph, nest: &[Stmt], indices: &[NodeId]) -> Vec<(NodeId, NodeId)> {
    let changing = graph.changed_by(nest);
    let cover = |&index: &NodeId| {
        let is_plain =
            |end: &NodeId| graph.is_invariant(*end, &changing) && !graph[*end].traits.data;
        let (lo, hi) = graph.loop_bounds(index);
        if is_plain(&lo) && is_plain(&hi) {
            return Some((index, index));
        }
        let hi =
            graph[hi].args.iter().copied().find(is_plain).filter(|_| graph[hi].op == Op::Min)?;
        let lo = graph.int(graph[lo].range.lo);
        Some((index, graph.new_index("any", lo, hi)))
    };
    indices.iter().filter_map(cover).collect()
}

/// The values of `nest` that need over 32 bits only until a shift, a division or a border, and that
/// move evenly with the indices of `covers`. Each comes with whether it is divided.
fn wide_coordinates(
    graph: &mut Graph,
    nest: &[Stmt],
    covers: &[(NodeId, NodeId)],
) -> BTreeMap<NodeId, bool> {
    let (nodes, mut changing) = (graph.nodes_in(nest), graph.changed_by(nest));
    let plain = Vec::from_iter(covers.iter().map(|cover| cover.1));
    changing.retain(|dep| plain.iter().all(|&index| graph.dep_of(index) != *dep));
    // An index that rests on an entry check or on its strip could not be proved again through a
    // `wrap`. A quotient that indexes a ring is clamped to its strip, whatever its value.
    let mut unguarded = graph.accesses(nodes.clone());
    unguarded.retain(|&access| !graph[access].traits.pinned);
    let [all_checked, checked_outside_rings] = [true, false].map(|with_rings| {
        let accesses = unguarded.iter().filter(|&&it| with_rings || !graph.is_in_a_ring(it));
        let indices = accesses.flat_map(|&access| graph[access].args.iter().copied());
        graph.reachable(indices.filter(|&at| !matches!(graph[at].op, Op::Border(_))))
    });
    let shifts = nodes.iter().filter_map(|&node| right_shift(graph, node));
    let values = shifts.filter(|shift| (1..=LONGEST_FRACTION).contains(&shift.1));
    let borders =
        nodes.iter().filter(|&&node| matches!(graph[node].op, Op::Inside | Op::Border(_)));
    let tested = borders.map(|&border| graph[border].args[0]);
    let divisions = nodes.iter().filter(|&&node| {
        (graph[node].op, graph[node].ty) == (Op::Div, Ty::Int)
            && graph.literal_divisor(node).is_none()
    });
    let divided = divisions.map(|&division| (graph[division].args[0], true));
    let others = values.map(|shift| shift.0).chain(tested).map(|value| (value, false));
    let mut candidates = BTreeMap::from_iter(others.chain(divided));
    let mut anywhere = Substitution::of(graph, covers.iter().copied());
    candidates.retain(|&value, &mut is_divided| {
        let checked = if is_divided { &checked_outside_rings } else { &all_checked };
        let Node { op, range, traits, .. } = graph[value];
        let word = IntTy { bits: 32, signed: range.lo < 0 }.range();
        // A loop's own index must stay an index.
        let is_wide =
            range.contains(word) && IntTy::holding(range).bits >= 64 && !matches!(op, Op::Index(_));
        if !is_wide || traits.effectful || traits.assumed || checked.contains(&value) {
            return false;
        }
        let value = anywhere.node(graph, value);
        plain.iter().any(|&index| graph[value].depends_on(graph.dep_of(index)))
            && graph.is_invariant(value, &changing)
            && graph.is_affine(value, &plain)
    });
    candidates
}
