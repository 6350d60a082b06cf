//! Works out a costly function of one byte once for each of its values, if the loop is long.
//!
//! ```text
//! for x in 0..N { out[x] = sat(pow(a[x], gamma)) }
//!     if 1024 <= N { for v in 0..256 { table[v] = sat(pow(v, gamma)) }  for x { out[x] = table[a[x]] } }
//! ```
//!
//! The byte may itself be computed. Uses of one function, as in each channel, share a table.

use super::*;
use crate::target::Backend;
use std::collections::{BTreeMap, BTreeSet, HashMap};

const MOST_ENTRIES: i128 = 256;
/// The fewest elements that repay a table.
const SHORTEST: i128 = 4 * MOST_ENTRIES;

/// What a value takes from the loops round it.
#[derive(Clone, Copy, PartialEq)]
enum Takes {
    Nothing,
    /// Only this integer, which has few values.
    Byte(NodeId),
    More,
}

/// A value that a table could replace.
struct Lookup {
    node: NodeId,
    byte: NodeId,
    /// Whether it is all that a statement stores.
    is_whole: bool,
}

impl Planner<'_> {
    pub(super) fn tabulate(&mut self, body: Vec<Stmt>) -> Vec<Stmt> {
        self.outermost_loops(body, &mut Self::tabulated)
    }

    /// About what the tables of `stmt` and of its stages will take, for rings to leave to them.
    pub(super) fn bytes_for_tables(&mut self, stmt: &Stmt) -> i128 {
        let (graph, body) = (&mut *self.graph, std::slice::from_ref(stmt));
        let (mut roots, mut varying) = (values_in(body), graph.changed_by(body));
        for stage in graph.stages_behind(roots.clone()) {
            let Stage { ref params, rank, value, .. } = graph.stages[stage.0];
            varying.extend(params[..rank].iter().map(|&index| graph.dep_of(index)));
            roots.push(value);
        }
        let functions =
            functions(graph, &roots, &varying, self.target.backend == Backend::X86).into_keys();
        functions
            .map(|(function, _)| MOST_ENTRIES * i128::from(graph[function].elem().bits() / 8))
            .sum()
    }

    fn tabulated(&mut self, nest: &Loop) -> Option<Vec<Stmt>> {
        let (mut indices, mut body) = (vec![nest.index], &nest.body);
        while let [Stmt::For(inner)] = &body[..] {
            indices.push(inner.index);
            body = &inner.body;
        }
        let (graph, whole) = (&mut *self.graph, vec![Stmt::For(nest.clone())]);
        let is_counted = loops(body).is_empty() && graph.are_rectangular(&indices);
        // A nest with rings is for frames, and too large to have twice.
        let stored = dependence::stored_places(graph, body);
        let suits = match is_counted {
            true => graph.count_range(&indices).hi >= SHORTEST && !graph.is_endless(nest.index),
            false => stored.into_iter().any(|place| graph.is_in_a_ring(place)),
        };
        suits.then_some(())?;

        let (mut fills, mut looked_up, mut are_whole) = (Vec::new(), Substitution::default(), true);
        let varying = graph.varying_in(nest);
        for ((function, argument), lookups) in
            functions(graph, &values_in(body), &varying, self.target.backend == Backend::X86)
        {
            // A read is in bounds only where the loops round it run.
            let Node { traits, range, .. } = self.graph[function];
            let (elem, Range { lo, hi }) =
                (self.graph[function].elem(), self.graph[argument].range);
            let is_safe = is_counted || !traits.effectful;
            let Some(table) =
                is_safe.then(|| self.scratch("table", elem, hi - lo + 1, range)).flatten()
            else {
                continue;
            };
            let graph = &mut *self.graph;
            let [zero, entries] = [0, hi - lo + 1].map(|value| graph.int(value));
            let entry = graph.new_index("entry", zero, entries);
            let (value, place) = (graph.add_int(entry, lo), graph.load(table, &[entry], false));
            let fill = Stmt::set(place, graph.replace(function, argument, value));
            fills.push(Stmt::For(nest.like(entry, Role::Remainder, vec![fill])));
            for Lookup { node, byte, is_whole } in lookups {
                let position = graph.add_int(byte, -lo);
                let read = graph.load(table, &[position], false);
                looked_up.insert(graph, node, read);
                are_whole &= is_whole;
            }
        }
        (!fills.is_empty()).then_some(())?;
        let graph = &mut *self.graph;
        let fast = graph.map_nodes(whole, &mut |graph, node| looked_up.node(graph, node));
        if !is_counted {
            return Some([fills, fast].concat());
        }

        let mut length = graph.int(1);
        for index in indices {
            let (lo, hi) = graph.loop_bounds(index);
            let own = graph.gap(hi, lo, 0);
            let own = graph.with_int(Op::Max, own, 0);
            let own = graph.with_int(Op::Min, own, SHORTEST);
            length = graph.binary(Op::Mul, length, own);
        }
        let (below, role) =
            (graph.int(SHORTEST - 1), if are_whole { Role::Fallback } else { nest.role });
        Some(vec![Stmt::If {
            condition: graph.less(below, length),
            then: [fills, Substitution::default().block(graph, &fast)].concat(),
            otherwise: vec![Stmt::For(Loop { role, ..nest.clone() })],
        }])
    }
}

/// What the statements of `body` compute, outside its slow paths.
fn values_in(body: &[Stmt]) -> Vec<NodeId> {
    let of = |stmt: &Stmt| match *stmt {
        Stmt::Let { value, guard: None, .. } | Stmt::Set { value, .. } => vec![value],
        Stmt::For(ref nest) if nest.is_slow_path() => Vec::new(),
        _ => stmt.blocks().into_iter().flat_map(|block| values_in(block)).collect(),
    };
    body.iter().flat_map(of).collect()
}

/// The largest parts of `roots` that are worth a table, by their function and its argument.
fn functions(
    graph: &mut Graph,
    roots: &[NodeId],
    varying: &BTreeSet<Dep>,
    gathers_are_scalar: bool,
) -> BTreeMap<(NodeId, NodeId), Vec<Lookup>> {
    let mut takes = HashMap::new();
    for node in graph.reachable(roots.to_vec()) {
        let Node { op, ty, range, traits, ref args, .. } = graph[node];
        let of_args = || {
            args.iter().fold(Takes::Nothing, |so_far, arg| match (so_far, takes[arg]) {
                (Takes::Nothing, only) | (only, Takes::Nothing) => only,
                (a, b) if a == b => a,
                _ => Takes::More,
            })
        };
        let own = match op {
            _ if graph.is_invariant(node, varying) => Takes::Nothing,
            Op::Index(_) | Op::Local(_) | Op::Opaque(..) | Op::Stage { .. } => Takes::More,
            Op::Load { .. } if varying.contains(&graph.dep_of(node)) => Takes::More,
            _ => of_args(),
        };
        let has_few_values =
            ty == Ty::Int && range.is_bounded() && range.hi.saturating_sub(range.lo) < MOST_ENTRIES;
        // Only the parts of these are values.
        let is_tuple = op == Op::Fold || matches!(op, Op::Reduce(kind) if kind.gives_index());
        let is_byte = own == Takes::More
            && !is_tuple
            && has_few_values
            && traits.effectful
            && !traits.assumed;
        takes.insert(node, if is_byte { Takes::Byte(node) } else { own });
    }

    let (mut functions, mut arguments) = (BTreeMap::<_, Vec<_>>::new(), HashMap::new());
    let (mut pending, mut seen) = (roots.to_vec(), BTreeSet::new());
    let mut has_other_functions = false;
    while let Some(node) = pending.pop() {
        let Node { op, ty, traits, args, .. } = graph[node].clone();
        if !seen.insert(node) || takes[&node] == Takes::Nothing || matches!(op, Op::Index(_)) {
            continue;
        }
        let is_storable = ty != Ty::Bool && graph[node].elem().bits() <= 32 && !traits.assumed;
        if let Takes::Byte(byte) = takes[&node]
            && byte != node
            && is_storable
        {
            let range = graph[byte].range;
            let argument = *arguments.entry(range).or_insert_with(|| graph.opaque(Ty::Int, range));
            let (function, is_whole) = (graph.replace(node, byte, argument), roots.contains(&node));
            if !graph[function].traits.pinned && is_costly(graph, function, argument, is_whole) {
                functions.entry((function, argument)).or_default().push(Lookup {
                    node,
                    byte,
                    is_whole,
                });
                continue;
            }
        }
        // Such a function is too dear to lose its lanes to the gathers of a table.
        has_other_functions |= matches!(op, Op::Math(math) if !math.is_cheap());
        pending.extend(args.iter());
    }
    if has_other_functions && gathers_are_scalar { BTreeMap::new() } else { functions }
}

/// Where the loop has other work too, its vectors are given up only for a float function.
fn is_costly(graph: &Graph, function: NodeId, argument: NodeId, is_whole: bool) -> bool {
    graph.reachable([function]).into_iter().any(|node| match graph[node].op {
        _ if !graph[node].depends_on(graph.dep_of(argument)) => false,
        Op::Math(math) => !math.is_cheap(),
        Op::Div | Op::DivTrunc | Op::Mod => {
            is_whole && graph[graph[node].args[1]].as_int().is_none()
        }
        // One lookup is as cheap as this one would be.
        Op::Load { .. } => is_whole && node != function,
        _ => false,
    })
}
