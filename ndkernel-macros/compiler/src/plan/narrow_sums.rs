//! Gives a nest a second version for when its integer sums are short enough for 32 bits.
//!
//! ```text
//! for x { out[x] = sum(|y in 0..H| a[y, x]) / H }                               (a u64 sum)
//!     if H <= 8421504 { for x { out[x] = sum(|y in 0..min(H, 8421504)| a[y, x]) / H } } else { .. }
//! ```

use super::*;

/// A version for fewer terms than this would too often go unused.
const FEWEST_TERMS: i128 = 1024;

impl Planner<'_> {
    pub(super) fn version_narrow_sums(&mut self, body: Vec<Stmt>) -> Vec<Stmt> {
        if !self.target.microcontroller {
            return body;
        }
        self.outermost_loops(body, &mut |planner, nest| {
            let (graph, whole) = (&mut *planner.graph, vec![Stmt::For(nest.clone())]);
            let (mut shorter, mut tests) = (Substitution::default(), Vec::new());
            let mut nodes = graph.nodes_in(&nest.body);
            for node in nodes.clone() {
                if graph[node].op == Op::Wrap(IntTy::I32) {
                    nodes.remove(&graph[node].args[0]);
                }
            }
            for node in nodes {
                let Some((index, most)) = limit_for_32_bits(graph, node) else { continue };
                let (lo, hi) = graph.loop_bounds(index);
                let fits = graph.with_int(Op::Compare(Comparison::LessEqual), hi, most);
                let end = graph.with_int(Op::Min, hi, most);
                let short = graph.part_of_index(index, lo, end);
                let sum = graph[node].args.clone();
                let mut within = Substitution::of(graph, [(index, short)]);
                let args = Vec::from_iter(sum.iter().map(|&arg| within.node(graph, arg)));
                let narrow = graph.with_args(node, &args);
                shorter.insert(graph, node, narrow);
                tests.push(fits);
            }
            let condition = (!tests.is_empty()).then(|| graph.all(tests))?;
            let short =
                graph.map_nodes(whole.clone(), &mut |graph, node| shorter.node(graph, node));
            let then = Substitution::default().block(graph, &short);
            Some(vec![Stmt::If { condition, then, otherwise: whole }])
        })
    }
}

/// For a sum that needs more, the one index over a size, and how long it may be.
fn limit_for_32_bits(graph: &Graph, sum: NodeId) -> Option<(NodeId, i128)> {
    let Node { op: Op::Reduce(Reduction::Sum), ty: Ty::Int, ref args, .. } = graph[sum] else {
        return None;
    };
    let (term, indices) = (&graph[args[0]], args[1..].iter().copied());
    let (literal, named): (Vec<_>, Vec<_>) =
        indices.partition(|&index| graph.literal_count(index).is_some());
    let &[index] = &named[..] else { return None };
    let (lo, hi) = graph.loop_bounds(index);
    let each = term.range.abs().hi.saturating_mul(graph.count_range(&literal).hi).max(1);
    let most = i128::from(i32::MAX) / each;
    let is_size = graph[lo].as_int() == Some(0)
        && graph[hi].deps.is_empty()
        && !graph[hi].traits.data
        && !graph[hi].traits.assumed;
    (graph[sum].elem().bits() > 32 && is_size && most >= FEWEST_TERMS && !term.traits.has_loop)
        .then_some((index, most))
}
