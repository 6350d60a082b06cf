//! Works out a costly function of one byte once for each of its 256 values, if the loop is long.
//!
//! ```text
//! for x in 0..N { out[x] = sat(pow(a[x], gamma)) }
//!     if 1024 <= N { for v in 0..256 { table[v] = sat(pow(v, gamma)) }  for x { out[x] = table[a[x]] } }
//! ```

use super::*;

const ENTRIES: i128 = 256;
/// The fewest elements that repay the table.
const SHORTEST: i128 = 4 * ENTRIES;

impl Planner<'_> {
    pub(super) fn tabulate(&mut self, body: Vec<Stmt>) -> Vec<Stmt> {
        self.outermost_loops(body, &mut Self::tabulated)
    }

    fn tabulated(&mut self, nest: &Loop) -> Option<Vec<Stmt>> {
        let (mut indices, mut body) = (vec![nest.index], &nest.body);
        while let [Stmt::For(inner)] = &body[..] {
            indices.push(inner.index);
            body = &inner.body;
        }
        let [Stmt::Set { place, combine: None, value }] = body[..] else { return None };
        let byte = self.only_byte(nest, value)?;
        let graph = &mut *self.graph;
        let (elem, count) = (graph.place_type(place), graph.count_range(&indices));
        if count.hi < SHORTEST || elem.bits() > 32 || !graph.are_rectangular(&indices) {
            return None;
        }

        let [zero, entries] = [0, ENTRIES].map(|value| graph.int(value));
        let table = graph.add_scratch("table".into(), elem, ENTRIES, elem.range());
        let entry = graph.new_index("entry", zero, entries);
        let least = graph[byte].range.lo;
        let (argument, position) = (graph.add_int(entry, least), graph.add_int(byte, -least));
        let fill =
            Stmt::set(graph.load(table, &[entry], false), graph.replace(value, byte, argument));
        let fill = Stmt::For(nest.like(entry, Role::Remainder, vec![fill]));

        let looked_up = graph.load(table, &[position], false);
        let whole = vec![Stmt::For(nest.clone())];
        let fast =
            graph.map_nodes(whole, &mut |_, node| if node == value { looked_up } else { node });
        let mut length = graph.int(1);
        for index in indices {
            let (lo, hi) = graph.loop_bounds(index);
            let own = graph.gap(hi, lo, 0);
            let own = graph.with_int(Op::Max, own, 0);
            let own = graph.with_int(Op::Min, own, SHORTEST);
            length = graph.binary(Op::Mul, length, own);
        }
        let below = graph.int(SHORTEST - 1);
        Some(vec![Stmt::If {
            condition: graph.less(below, length),
            then: [vec![fill], Substitution::default().block(graph, &fast)].concat(),
            otherwise: vec![Stmt::For(Loop { role: Role::Fallback, ..nest.clone() })],
        }])
    }

    /// The 8-bit element that is all that `value` takes from `nest`, if `value` is worth a table.
    fn only_byte(&mut self, nest: &Loop, value: NodeId) -> Option<NodeId> {
        let (varying, parts) = (self.graph.varying_in(nest), self.graph.reachable([value]));
        let graph = &mut *self.graph;
        let is_byte = |&node: &NodeId| {
            matches!(graph[node].op, Op::Load { .. })
                && matches!(graph.place_type(node), Elem::Int(IntTy { bits: 8, .. }))
                && !graph.is_invariant(node, &varying)
        };
        let byte = parts.iter().copied().find(is_byte)?;
        let stand_in = graph.opaque(Ty::Int, graph[byte].range);
        let rest = graph.replace(value, byte, stand_in);
        let costly = |node: NodeId| match graph[node].op {
            _ if !graph[node].depends_on(graph.dep_of(stand_in)) => false,
            Op::Math(math) => !math.is_cheap(),
            Op::Div | Op::DivTrunc | Op::Mod => graph[graph[node].args[1]].as_int().is_none(),
            // One lookup is as cheap as this one would be.
            Op::Load { .. } => node != rest,
            _ => false,
        };
        let worthwhile = graph.reachable([rest]).into_iter().any(costly);
        (worthwhile && graph.is_invariant(rest, &varying) && !graph[value].traits.pinned)
            .then_some(byte)
    }
}
