//! Writes out short literal loops and reductions, so that constants fold and channels sit together.
//!
//! ```text
//! for c in 0..2 { out[x, c] = sum(|k in 0..2| W[k] * a[x + k]) }
//!     out[x, 0] = a[x] + 2 * a[x + 1];  out[x, 1] = ..
//! ```

use super::offsets::factors;
use super::walk::Walk;
use super::*;
use std::collections::HashMap;

/// A loop or an axis this short is always written out.
const SHORT_AXIS: i128 = 4;
/// Past this, a reduction along its operands' last axis is better off as a vector loop.
const SHORT_ROW: i128 = 8;

/// The most that is written out.
#[derive(Clone, Copy)]
struct Budget {
    terms: i128,
    operations: i128,
}

#[derive(Clone, Copy)]
struct Rules {
    ordered: bool,
    tuning: Tuning,
}

const USUAL: Budget = Budget { terms: 32, operations: 1200 };
/// A window repays more, since the back ends then compute each of its columns once.
const WINDOW: Budget = Budget { terms: 128, operations: 2400 };
/// Most of a term whose indices come from a constant table folds away once it is written out.
const THROUGH_A_TABLE: Budget = Budget { terms: 64, operations: 4800 };

impl Planner<'_> {
    pub(super) fn unroll(&mut self, body: Vec<Stmt>) -> Vec<Stmt> {
        let rules = Rules { ordered: self.ordered, tuning: self.tuning };
        let mut memo = HashMap::new();
        let body =
            self.graph.map_nodes(body, &mut |graph, node| terms(graph, node, rules, &mut memo));
        self.each_loop(body, &mut Self::unroll_loop)
    }

    fn unroll_loop(&mut self, nest: Loop) -> Vec<Stmt> {
        let short = |count: &i128| {
            *count <= SHORT_AXIS && count * self.weight(&nest.body) as i128 <= USUAL.operations
        };
        // Copies of a whole nest pay only where they can then be fused.
        let worthwhile = match nest.kind {
            LoopKind::Elements => true,
            // These fill a patch, and their rows are about to be merged.
            LoopKind::Reduction if self.tuning.keeps_short_rows => false,
            _ => nest.is_innermost(),
        };
        let Some(count) = self.graph.literal_count(nest.index).filter(short).filter(|_| worthwhile)
        else {
            return vec![Stmt::For(nest)];
        };
        let values = index_values(self.graph, nest.index, count);
        values.into_iter().flat_map(|value| self.graph.body_at(&nest, value)).collect()
    }
}

fn index_values(graph: &mut Graph, index: NodeId, count: i128) -> Vec<NodeId> {
    let first = graph.loop_bounds(index).0;
    (0..count).map(|at| graph.add_int(first, at)).collect()
}

/// `node`, with the short reductions in it written out.
fn terms(
    graph: &mut Graph,
    node: NodeId,
    rules: Rules,
    memo: &mut HashMap<NodeId, NodeId>,
) -> NodeId {
    if !graph[node].traits.has_loop {
        return node;
    }
    if let Some(&known) = memo.get(&node) {
        return known;
    }
    let args = graph[node].args.clone();
    let args: Vec<_> = args.iter().map(|&arg| terms(graph, arg, rules, memo)).collect();
    let rebuilt = graph.with_args(node, &args);
    let op = graph[rebuilt].op;
    let result = match op {
        Op::Reduce(Reduction::Sum)
            if rules.tuning.has_long_dot_products && is_long_dot(graph, rebuilt)
                || rules.tuning.keeps_short_rows && is_dot_with_a_patch(graph, rebuilt) =>
        {
            None
        }
        Op::Reduce(kind) if !kind.gives_index() => reduction(graph, kind, &args, rules),
        Op::Project(0) if let Op::Reduce(kind) = { graph[args[0]].op } => {
            search(graph, kind, args[0])
        }
        Op::Project(at) if graph[args[0]].op == Op::Fold => fold(graph, args[0], at),
        _ => None,
    };
    let result = result.filter(|&result| graph[result].depth <= crate::limits::DEPTH);
    memo.insert(node, result.unwrap_or(rebuilt));
    memo[&node]
}

fn fits(graph: &Graph, count: i128, roots: &[NodeId], budget: Budget) -> bool {
    let looping = roots.iter().any(|&root| graph[root].traits.has_loop);
    let operations = count.saturating_mul(graph.reachable(roots.to_vec()).len() as i128);
    (1..=budget.terms).contains(&count) && operations <= budget.operations && !looping
}

/// Writes out the innermost indices, as many as are short together.
fn reduction(graph: &mut Graph, kind: Reduction, args: &[NodeId], rules: Rules) -> Option<NodeId> {
    let (term, indices) = (args[0], &args[1..]);
    let (mut kept, mut count) = (indices.len(), 1i128);
    let budget = match is_window(graph, term, indices) {
        true => WINDOW,
        false if has_table_in_an_index(graph, term) => THROUGH_A_TABLE,
        false => USUAL,
    };
    while let Some(own) = kept.checked_sub(1).and_then(|at| graph.literal_count(indices[at])) {
        let more = count.saturating_mul(own);
        if !fits(graph, more, &[term], budget)
            || own > SHORT_ROW && is_row(graph, term, indices[kept - 1])
        {
            break;
        }
        (kept, count) = (kept - 1, more);
    }
    // Writing out only some would group their terms before they meet the total.
    let regroups =
        kept > 0 && graph[term].ty.is_float() && matches!(kind.step(), Op::Add | Op::Mul);
    let is_vector_loop =
        kept > 0 && rules.tuning.keeps_short_rows && row_length(graph, term, indices) >= SHORT_ROW;
    if kept == indices.len() || rules.ordered && regroups || is_vector_loop {
        return None;
    }
    let mut tuples = vec![Substitution::default()];
    for &index in &indices[kept..] {
        let own = graph.literal_count(index)?;
        let mut longer = Vec::new();
        for mut tuple in tuples {
            for value in index_values(graph, index, own) {
                let value = tuple.node(graph, value);
                longer.push(tuple.clone().with(graph, index, value));
            }
        }
        tuples = longer;
    }
    let written: Vec<_> = tuples.iter_mut().map(|tuple| tuple.node(graph, term)).collect();
    let total = written.into_iter().reduce(|total, next| graph.binary(kind.step(), total, next))?;
    Some(match kept {
        0 => total,
        _ => graph.make(Op::Reduce(kind), &[&[total], &indices[..kept]].concat(), graph[total].ty),
    })
}

/// Whether `term` is one element of a frame that slides under two indices, and constants.
fn is_window(graph: &Graph, term: NodeId, indices: &[NodeId]) -> bool {
    let is_operand =
        |&access: &NodeId| matches!(graph.array_of(access).storage, Storage::Operand(_));
    let is_outer = |dep: &Dep| {
        matches!(dep, Dep::Index(_)) && indices.iter().all(|&index| graph.dep_of(index) != *dep)
    };
    let reads = graph.accesses(graph.reachable([term])).into_iter().filter(is_operand);
    matches!((indices, &Vec::from_iter(reads)[..]), ([_, _], &[read]) if graph[read].deps.iter().any(is_outer))
}

fn has_table_in_an_index(graph: &Graph, term: NodeId) -> bool {
    let is_constant = |&at: &NodeId| graph[at].traits.effectful && !graph[at].traits.data;
    let reads = graph.accesses(graph.reachable([term]));
    reads.into_iter().any(|read| graph[read].args.iter().any(is_constant))
}

/// Whether `sum` needs 64 bits for the products of two rows that fill a vector, as a Q15 filter does.
fn is_long_dot(graph: &mut Graph, sum: NodeId) -> bool {
    let (term, index) = (graph[sum].args[0], graph[sum].args[graph[sum].args.len() - 1]);
    let is_product = graph[term].op == Op::Mul && graph[term].ty == Ty::Int;
    is_product
        && graph[sum].elem().bits() == 64
        && graph.count_range(&[index]).lo >= SHORT_ROW
        && graph
            .accesses(graph.reachable([term]))
            .into_iter()
            .all(|access| matches!(graph.walk(access, index), Walk::Step(-1 | 1) | Walk::Fixed))
}

/// Whether `sum` multiplies a patch, which was packed so that all its terms are one long row.
fn is_dot_with_a_patch(graph: &mut Graph, sum: NodeId) -> bool {
    let is_patch = |graph: &Graph, factor: NodeId| {
        matches!(graph[factor].op, Op::Load { .. })
            && matches!(graph.array_of(factor).storage, Storage::Merged(_))
    };
    graph.count_range(&graph[sum].args[1..]).lo > 2 * SHORT_ROW
        && factors(graph, sum).into_iter().flatten().any(|factor| is_patch(graph, factor))
}

/// How many neighbours in memory the last of `indices` walks, with the one before if they merge.
fn row_length(graph: &Graph, term: NodeId, indices: &[NodeId]) -> i128 {
    let &[.., outer, inner] = indices else { return 0 };
    let Some(length) = graph.literal_count(inner).filter(|_| is_row(graph, term, inner)) else {
        return 0;
    };
    let merges = |&access: &NodeId| {
        let (array, at) = (graph.array_of(access), &graph[access].args);
        matches!((&array.shape[..], &at[..]), (&[.., width], &[.., row, column])
            if array.layout == Layout::RowMajor
                && column == inner
                && graph[width].as_int() == Some(length)
                && graph[row].linear.coefficient(outer) == 1)
    };
    let is_merged = graph.accesses(graph.reachable([term])).iter().all(merges);
    length * graph.literal_count(outer).filter(|_| is_merged).unwrap_or(1)
}

/// Whether `index` alone walks the last axis of some operand, or the others only leap along it.
fn is_row(graph: &Graph, term: NodeId, index: NodeId) -> bool {
    let leaps = |&(atom, step): &(NodeId, i128)| atom == index || step.abs() > SHORT_ROW;
    let indices =
        |node: NodeId| graph[node].deps.iter().filter(|dep| matches!(dep, Dep::Index(_))).count();
    graph.accesses(graph.reachable([term])).into_iter().any(|access| {
        let last = graph[access].args[graph[access].args.len() - 1];
        matches!(graph.array_of(access).storage, Storage::Operand(_) | Storage::Merged(_))
            && graph[last].depends_on(graph.dep_of(index))
            && (indices(last) == 1 || graph[last].linear.terms.iter().all(leaps))
            && (indices(access) > 1 || indices(term) == 1)
    })
}

/// The position of the first extreme along a short axis, as a chain of choices.
fn search(graph: &mut Graph, kind: Reduction, search: NodeId) -> Option<NodeId> {
    let &[term, index] = &graph[search].args[..] else { return None };
    let is_short = |&count: &i128| count <= SHORT_ROW && fits(graph, count, &[term], USUAL);
    let count = graph.literal_count(index).filter(is_short)?;
    let positions = index_values(graph, index, count);
    let (mut at, mut best) = (positions[0], graph.replace(term, index, positions[0]));
    for &position in &positions[1..] {
        let next = graph.replace(term, index, position);
        let wins = graph.beats(kind.step(), next, best);
        at = graph.select(wins, position, at);
        best = match graph[term].ty {
            Ty::Int => graph.binary(kind.step(), best, next),
            _ => graph.select(wins, next, best),
        };
    }
    Some(at)
}

fn fold(graph: &mut Graph, fold: NodeId, result: usize) -> Option<NodeId> {
    let args = graph[fold].args.clone();
    let (index, carried) = (args[0], args[1..].chunks(3));
    let next: Vec<_> = carried.clone().map(|parts| parts[2]).collect();
    let count = graph.literal_count(index).filter(|&count| fits(graph, count, &next, USUAL))?;
    let mut values: Vec<_> = carried.clone().map(|parts| parts[1]).collect();
    for value in index_values(graph, index, count) {
        let current = carried.clone().map(|parts| parts[0]).zip(values);
        let mut step = Substitution::of(graph, current.chain([(index, value)]));
        values = next.iter().map(|&next| step.node(graph, next)).collect();
        if values.iter().any(|&value| graph[value].depth > crate::limits::DEPTH) {
            return None;
        }
    }
    Some(values[result])
}
