//! Merges loops over packed axes into one.
//!
//! ```text
//! for y in 0..H { for x in 0..W { out[y, x, 0] = a[y, x] } }
//!     for yx in 0..H * W { out[3 * yx] = a[yx] }
//! ```
//!
//! A `Pitched` operand promises nothing about the axis before its channels, but it is nearly always
//! packed. Its loop gets a second version for that case, chosen by the stride.

use super::*;
use std::collections::BTreeSet;

impl Planner<'_> {
    pub(super) fn flatten(&mut self, body: Vec<Stmt>) -> Vec<Stmt> {
        let body = self.merge_axes(body);
        self.outermost_loops(body, &mut Self::with_packed_pixels)
    }

    pub(super) fn merge_axes(&mut self, body: Vec<Stmt>) -> Vec<Stmt> {
        self.each_loop(body, &mut |planner, nest| {
            vec![Stmt::For(planner.merged(&nest).unwrap_or(nest))]
        })
    }

    fn merged(&mut self, outer: &Loop) -> Option<Loop> {
        let [Stmt::For(inner)] = &outer.body[..] else { return None };
        let (varying, graph) = (self.graph.varying_in(outer), &mut *self.graph);
        let [(first, end), (start, width)] =
            [outer, inner].map(|nest| graph.loop_bounds(nest.index));
        let is_length = |size| self.given.proves_not_negative(graph, size);
        if graph[first].traits.data
            || graph[start].as_int() != Some(0)
            || !graph.is_invariant(width, &varying)
            || !is_length(width)
        {
            return None;
        }
        let pair = Pair { row: outer.index, column: inner.index, width };
        let mut moving = Vec::new();
        for access in graph.accesses(graph.nodes_in(&inner.body)) {
            if let Some(axis) = pair.row_axis(graph, access) {
                moving.push((access, axis));
            }
        }
        // A reduction down the rows would seem to run along the merged axis, and lose its tiles.
        let is_reduced = |&(access, axis): &(NodeId, usize)| {
            let row = &graph[graph[access].args[axis]];
            loops(&inner.body).iter().any(|nest| row.depends_on(graph.dep_of(nest.index)))
        };
        if moving.is_empty() || moving.iter().any(is_reduced) {
            return None;
        }

        let rows = graph.binary(Op::Sub, end, first);
        // Ends that may cross would give the count a range too wide for a 32-bit index.
        let rows = if rows == end { rows } else { graph.with_int(Op::Max, rows, 0) };
        let count = graph.binary(Op::Mul, rows, width);
        let name = format!("{}{}", graph.index_name(pair.row), graph.index_name(pair.column));
        let index = graph.new_index(&name, start, count);

        let mut substitution = Substitution::default();
        for (access, axis) in moving {
            let Op::Load { array, guarded } = graph[access].op else { continue };
            let mut indices = graph[access].args.to_vec();
            indices.iter_mut().for_each(|index| *index = substitution.node(graph, *index));
            let above = graph.gap(indices[axis], pair.row, 0);
            let above = graph.binary(Op::Add, above, first);
            let skipped = graph.binary(Op::Mul, above, width);
            indices.splice(axis..axis + 2, [graph.binary(Op::Add, skipped, index)]);
            let array = graph.with_merged_axes(array, axis);
            let merged = graph.load(array, &indices, guarded);
            substitution.insert(graph, access, merged);
        }
        let body =
            graph.map_nodes(inner.body.clone(), &mut |graph, node| substitution.node(graph, node));
        let used = graph.used_by(&body);
        // Dependence tests compare accesses axis by axis, so an array is stored to under one shape.
        let shapes = |place: NodeId| {
            let accesses = graph.accesses(graph.nodes_in(&body)).into_iter();
            let own = accesses.filter(|&access| graph.dep_of(access) == graph.dep_of(place));
            own.map(|access| graph.array_id(access)).collect::<BTreeSet<_>>().len()
        };
        let complete = [pair.row, pair.column]
            .iter()
            .all(|&old| !used.contains(&graph.dep_of(old)))
            && dependence::stored_places(graph, &body).into_iter().all(|place| shapes(place) == 1);
        complete.then(|| outer.like(index, Role::Merged, body))
    }

    fn with_packed_pixels(&mut self, nest: &Loop) -> Option<Vec<Stmt>> {
        let graph = &mut *self.graph;
        let mut arrays = BTreeSet::new();
        for inner in loops(std::slice::from_ref(&Stmt::For(nest.clone()))) {
            let accesses = graph.accesses(graph.nodes_in(&inner.body)).into_iter();
            let pixels = accesses.filter(|&access| {
                let Array { shape, layout, .. } = graph.array_of(access);
                let walked = graph.axes_walked(access, inner.index);
                *layout == Layout::Pitched
                    && graph[shape[shape.len() - 1]].as_int().is_some_and(|n| (1..=4).contains(&n))
                    && walked.iter().any(|axis| axis + 2 == shape.len())
                    && inner.is_innermost()
            });
            arrays.extend(pixels.map(|access| graph.array_id(access)));
        }
        if arrays.is_empty() {
            return None;
        }
        let mut tests = Vec::new();
        for &array in &arrays {
            let Array { shape, elem, .. } = graph.arrays[array.0].clone();
            let stride = graph.byte_stride(array, shape.len() - 2);
            let packed = graph.with_int(Op::Mul, shape[shape.len() - 1], (elem.bits() / 8).into());
            tests.push(graph.binary(Op::Compare(Comparison::Equal), stride, packed));
        }
        let whole = [Stmt::For(nest.clone())];
        let mut substitution = Substitution::default();
        for access in graph.accesses(graph.nodes_in(&whole)) {
            if let Op::Load { array, guarded } = graph[access].op
                && arrays.contains(&array)
            {
                let mut indices = graph[access].args.to_vec();
                indices.iter_mut().for_each(|index| *index = substitution.node(graph, *index));
                let array = graph.with_packed_pixels(array);
                let packed = graph.load(array, &indices, guarded);
                substitution.insert(graph, access, packed);
            }
        }
        let packed =
            graph.map_nodes(whole.to_vec(), &mut |graph, node| substitution.node(graph, node));
        let (condition, then) = (graph.all(tests), Substitution::default().block(graph, &packed));
        let otherwise = vec![Stmt::For(Loop { role: Role::Fallback, ..nest.clone() })];
        Some(vec![Stmt::If { condition, then, otherwise }])
    }
}

/// Two loops that may become one.
struct Pair {
    row: NodeId,
    column: NodeId,
    width: NodeId,
}

impl Pair {
    /// The axis that `row` walks, if `column` covers the whole of the next and the two are packed.
    fn row_axis(&self, graph: &Graph, access: NodeId) -> Option<usize> {
        let (array, indices) = (graph.array_of(access), &graph[access].args);
        let axis =
            indices.iter().position(|&index| graph[index].bare == self.column)?.checked_sub(1)?;
        let packed = array.layout == Layout::RowMajor
            && graph.same_value(array.shape[axis + 1], self.width)
            && graph.step_along(&graph[indices[axis]].linear, self.row) == Some(1);
        packed.then_some(axis)
    }
}

impl Graph {
    fn with_merged_axes(&mut self, array: ArrayId, axis: usize) -> ArrayId {
        let mut shape = self.arrays[array.0].shape.clone();
        let both = self.binary(Op::Mul, shape[axis], shape[axis + 1]);
        shape.splice(axis..axis + 2, [both]);
        self.seen_as(array, Storage::Merged(array), shape)
    }

    fn with_packed_pixels(&mut self, array: ArrayId) -> ArrayId {
        self.seen_as(array, Storage::PackedPixels(array), self.arrays[array.0].shape.clone())
    }

    pub fn seen_as(&mut self, array: ArrayId, storage: Storage, shape: Vec<NodeId>) -> ArrayId {
        match self.arrays.iter().position(|seen| seen.storage == storage && seen.shape == shape) {
            Some(known) => ArrayId(known),
            None => self.add_array(Array { storage, shape, ..self.arrays[array.0].clone() }),
        }
    }
}
