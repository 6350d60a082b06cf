//! Runs a frame as one long row if its rows turn out to have no padding, with the same code.
//!
//! ```text
//! for y in 0..H { for x in 0..W { out[y, x] = a[y, x] } }
//!     let packed = a.strides[0] == W && out.strides[0] == W;
//!     for y in 0..if packed { 1 } else { H } { for x in 0..if packed { H * W } else { W } { .. } }
//! ```
//!
//! The joined loop makes the same accesses in the same order, by an index that passes the end of its
//! axis. So it comes after `verify`, which has proved those accesses as they were.

use super::*;
use std::collections::BTreeMap;

impl Planner<'_> {
    pub(super) fn join_rows(&mut self, body: Vec<Stmt>) -> Vec<Stmt> {
        self.outermost_loops(body, &mut |planner, rows| {
            let [Stmt::For(row)] = &rows.body[..] else { return None };
            let graph = &mut *planner.graph;
            let is_packed = has_no_padding(graph, rows, row)?;
            let ([height, width], one) =
                ([rows, row].map(|it| graph[it.index].args[1]), graph.int(1));
            // An operand has fewer than 2^31 elements.
            let area = graph.binary(Op::Mul, height, width);
            let ends = [("rows", one, height), ("columns", area, width)];
            let (mut stmts, mut joined, zero) = (Vec::new(), Substitution::default(), graph.int(0));
            let mut indices = Vec::new();
            for (nest, (name, packed, padded)) in [rows, row].into_iter().zip(ends) {
                let value = graph.select(is_packed, packed, padded);
                let range = graph[value].range.meet(Range::SIZE);
                let end =
                    Local { name: name.into(), ty: Ty::Int, range, mutable: false, model: None };
                let ((local, end), name) =
                    (graph.add_local(end), graph.index_name(nest.index).to_owned());
                let index = graph.new_index(&name, zero, end);
                stmts.push(Stmt::bind(local, value));
                joined.insert(graph, nest.index, index);
                indices.push(index);
            }
            let body =
                graph.map_nodes(row.body.clone(), &mut |graph, node| joined.node(graph, node));
            let row = Stmt::For(row.like(indices[1], row.role, body));
            stmts.push(Stmt::For(rows.like(indices[0], rows.role, vec![row])));
            Some(stmts)
        })
    }
}

/// The test for that, if the two indices only ever go together, over whole axes of operands.
fn has_no_padding(graph: &mut Graph, rows: &Loop, row: &Loop) -> Option<NodeId> {
    let indices = [rows.index, row.index];
    let is_plain = |nest: &Loop| {
        nest.role == Role::Whole && graph[graph[nest.index].args[0]].as_int() == Some(0)
    };
    let sizes = indices.map(|index| graph[index].args[1]);
    let is_used_alone =
        statements(&row.body).into_iter().flat_map(Stmt::nodes).any(|it| indices.contains(&it));
    // A literal width has spared the loop its remainder, which is worth more.
    let suits =
        row.is_innermost() && is_plain(rows) && is_plain(row) && graph[sizes[1]].as_int().is_none();
    (suits && !is_used_alone).then_some(())?;
    let mut tests = BTreeMap::new();
    for node in graph.nodes_in(&row.body) {
        let Node { op, traits, ref args, .. } = graph[node];
        let uses = args.iter().filter(|arg| indices.contains(arg)).count();
        if uses == 0 || matches!(op, Op::Index(_)) {
            continue;
        }
        let Op::Load { array, .. } = op else { return None };
        let axis = args.windows(2).position(|pair| pair == indices)?;
        (uses == 2 && !traits.pinned && graph.arrays[array.0].shape[axis..axis + 2] == sizes)
            .then_some(())?;
        let [pitch, step] = [axis, axis + 1].map(|axis| graph.byte_stride(array, axis));
        graph[step].as_int()?;
        let length = graph.binary(Op::Mul, sizes[1], step);
        let test = graph.binary(Op::Compare(Comparison::Equal), pitch, length);
        tests.insert((array, axis), test);
    }
    (!tests.is_empty()).then(|| graph.all(tests.into_values()))
}
