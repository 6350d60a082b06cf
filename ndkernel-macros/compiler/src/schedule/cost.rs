//! Rough counts of operations for each element, which are enough to tell whether a ring repays.

use super::*;
use std::collections::BTreeSet;

/// A loop of more terms than this, or of an unknown number, counts as this many.
const MANY_TERMS: i128 = 1024;

/// What it takes to evaluate `roots` once. A stage that they use just once is counted in, as it
/// will be substituted there. Any other counts as a read.
pub fn operations(graph: &Graph, roots: &[NodeId]) -> i128 {
    count(graph, roots, true)
}

/// The same with each use of a stage as a read.
pub fn own_operations(graph: &Graph, roots: &[NodeId]) -> i128 {
    count(graph, roots, false)
}

fn count(graph: &Graph, roots: &[NodeId], with_stages: bool) -> i128 {
    let nodes = graph.reachable(roots.iter().copied());
    let bound = bound_indices(graph, &nodes);
    let uses = Vec::from_iter(nodes.iter().filter_map(|&node| graph.stage_id(node)));
    let cost = |&node: &NodeId| {
        let Node { op, traits, ref args, .. } = graph[node];
        let times = times(graph, node, &bound);
        let each = match op {
            Op::Stage { stage, .. }
                if with_stages
                    && times == 1
                    && uses.iter().filter(|&&used| used == stage).count() == 1 =>
            {
                operations(graph, &[graph.stages[stage.0].value])
            }
            Op::Math(math) if !math.is_cheap() => 24,
            // Arithmetic on indices mostly becomes addresses.
            _ if !traits.effectful => 0,
            Op::Assume(_) | Op::Project(_) | Op::Fold => 0,
            Op::Div | Op::DivTrunc | Op::Mod if graph[args[1]].as_int().is_none() => 8,
            Op::Reduce(_) => graph.count_range(&args[1..]).hi.clamp(1, MANY_TERMS) - 1,
            _ => 1,
        };
        each.saturating_mul(times)
    };
    nodes.iter().map(cost).fold(0, i128::saturating_add).min(1 << 40)
}

/// The indices of the reductions and folds among `nodes`.
pub fn bound_indices(graph: &Graph, nodes: &BTreeSet<NodeId>) -> Vec<NodeId> {
    let leaves = nodes.iter().flat_map(|&node| Graph::bound_by(graph[node].op, &graph[node].args));
    let indices = leaves.filter(|&leaf| matches!(graph[leaf].op, Op::Index(_)));
    Vec::from_iter(BTreeSet::from_iter(indices))
}

/// How often the loops over `bound` evaluate `node`.
pub fn times(graph: &Graph, node: NodeId, bound: &[NodeId]) -> i128 {
    let around = bound.iter().filter(|&&index| graph[node].depends_on(graph.dep_of(index)));
    let counts = around.map(|&index| graph.count_range(&[index]).hi.clamp(1, MANY_TERMS));
    counts.fold(1, i128::saturating_mul).min(1 << 20)
}
