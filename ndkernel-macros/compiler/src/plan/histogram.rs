//! Counts into several tables in turn, so that a run of equal values does not wait on one counter.
//!
//! ```text
//! for x { bins[a[x]] += 1 }
//!     for x' { t[0, a[4 * x']] += 1;  t[1, a[4 * x' + 1]] += 1; .. }  for v { bins[v] += t[0, v] + .. }
//! ```

use super::*;
use crate::normalize::as_update;
use crate::target::Backend;

const TABLES: i128 = 4;
/// Of one table. They are all on the stack.
const MOST_BYTES: i128 = 4096;
/// The fewest terms for each counter that repay clearing and merging the tables.
const TERMS_PER_COUNTER: i128 = 16;
/// Counters between tables, which keep the same counter of two from being 4096 bytes apart.
const GAP: i128 = 16;

impl Planner<'_> {
    pub(super) fn spread_histograms(&mut self, body: Vec<Stmt>) -> Vec<Stmt> {
        // A core that runs in order would wait just as long for each of the tables.
        if self.target.backend != Backend::X86 {
            return body;
        }
        self.outermost_loops(body, &mut |planner, nest| {
            in_tables(planner.graph, &mut planner.budget, nest)
        })
    }
}

fn in_tables(graph: &mut Graph, budget: &mut Budget, nest: &Loop) -> Option<Vec<Stmt>> {
    let mut chain = vec![nest];
    while let [Stmt::For(inner)] = &chain[chain.len() - 1].body[..] {
        chain.push(inner);
    }
    let innermost = chain[chain.len() - 1];
    let (place, value) = increment(graph, &innermost.body)?;
    let (Op::Load { array, guarded: false }, &[bin]) = (graph[place].op, &*graph[place].args)
    else {
        return None;
    };
    let (bins, own) = (graph.arrays[array.0].clone(), graph.dep_of(place));
    let size = graph[bins.shape[0]].as_int()?;
    let indices: Vec<_> = chain.iter().map(|nest| nest.index).collect();
    let suits = matches!((&bins.storage, bins.elem), (Storage::Operand(_), Elem::Int(_)))
        && size * i128::from(bins.elem.bits() / 8) <= MOST_BYTES
        && graph[bin].traits.effectful
        && graph[bin].depends_on(graph.dep_of(innermost.index))
        && !indices.iter().chain([&bin, &value]).any(|&node| graph[node].depends_on(own))
        && graph.are_rectangular(&indices)
        && (size * TERMS_PER_COUNTER..1 << 100).contains(&graph.count_range(&indices).hi)
        && graph.count_range(&[innermost.index]).hi >= TABLES
        && graph.nodes_in(&innermost.body).len() <= 64;
    if !suits {
        return None;
    }

    let (zero, pitch) = (graph.int(0), size + GAP);
    let name = format!("{}_tables", bins.name);
    let tables = graph.add_scratch(name, bins.elem, TABLES * pitch, bins.elem.range());
    budget.admit(graph, tables)?;
    let counter = |graph: &mut Graph, table: i128, bin: NodeId| {
        let at = graph.add_int(bin, table * pitch);
        graph.load(tables, &[at], false)
    };
    let count = |graph: &mut Graph, table: i128, at: NodeId| {
        let [bin, value] = [bin, value].map(|node| graph.replace(node, innermost.index, at));
        Stmt::Set { place: counter(graph, table, bin), combine: Some(Op::Add), value }
    };
    let lengths = Vec::from_iter(indices.iter().map(|&index| {
        let (lo, hi) = graph.loop_bounds(index);
        let length = graph.gap(hi, lo, 0);
        graph.binary(Op::Max, length, zero)
    }));

    let (lo, hi) = graph.loop_bounds(innermost.index);
    let groups = graph.with_int(Op::Div, lengths[lengths.len() - 1], TABLES);
    let group = graph.new_index("group", zero, groups);
    let [first, end] = [group, groups].map(|groups| {
        let passed = graph.with_int(Op::Mul, groups, TABLES);
        graph.binary(Op::Add, lo, passed)
    });
    let in_turn = Vec::from_iter((0..TABLES).map(|table| {
        let at = graph.add_int(first, table);
        count(graph, table, at)
    }));
    let left = graph.part_of_index(innermost.index, end, hi);
    let rest = innermost.like(left, Role::Remainder, vec![count(graph, 0, left)]);
    let mut counting =
        vec![Stmt::For(innermost.like(group, Role::Tiles, in_turn)), Stmt::For(rest)];
    for outer in chain.iter().rev().skip(1) {
        counting = vec![Stmt::For(outer.like(outer.index, outer.role, counting))];
    }

    let every = graph.new_index("counter", zero, graph.arrays[tables.0].shape[0]);
    let clear = Stmt::set(counter(graph, 0, every), zero);
    let each = graph.new_index("bin", zero, bins.shape[0]);
    let parts = Vec::from_iter((0..TABLES).map(|table| counter(graph, table, each)));
    let value = parts.into_iter().reduce(|sum, part| graph.binary(Op::Add, sum, part))?;
    let merge =
        Stmt::Set { place: graph.load(array, &[each], false), combine: Some(Op::Add), value };
    let [clear, merge] = [(every, clear), (each, merge)]
        .map(|(index, stmt)| vec![Stmt::For(nest.like(index, Role::Fallback, vec![stmt]))]);

    let terms = lengths.into_iter().reduce(|a, b| graph.binary(Op::Mul, a, b))?;
    let too_few = graph.int(size * TERMS_PER_COUNTER - 1);
    let then = [clear, Substitution::default().block(graph, &counting), merge].concat();
    let otherwise = vec![Stmt::For(Loop { role: Role::Fallback, ..nest.clone() })];
    Some(vec![Stmt::If { condition: graph.less(too_few, terms), then, otherwise }])
}

/// The place and the term, if all that `body` does is to add to a place, modulo its type.
fn increment(graph: &mut Graph, body: &[Stmt]) -> Option<(NodeId, NodeId)> {
    let [Stmt::Set { place, combine, value }] = *body else { return None };
    let (op, term) = match graph[value].op {
        _ if let Some(op) = combine => (op, value),
        Op::Wrap(ty) if Elem::Int(ty) == graph.place_type(place) => {
            as_update(graph, graph[value].args[0], place)?
        }
        _ => return None,
    };
    (op == Op::Add).then_some((place, term))
}
