//! Whether a loop that splits 64-bit values into words is still quicker than scalar code.

use crate::ir::*;
use crate::vector::VectorLoop;
use std::collections::BTreeSet;

/// A vector instruction takes two cycles, and work on words has few that can overlap.
const VECTOR_CYCLES: f64 = 2.0;

/// Whether `cost` for each iteration of `flow` beats what scalar code would take for it.
pub fn beats_scalar_code(graph: &Graph, flow: &VectorLoop, cost: f64) -> bool {
    let is_wide = |node: &NodeId| graph[*node].elem().bits() > 32;
    let instructions = |node: NodeId| {
        let Node { op, ref args, .. } = graph[node];
        let is_product = |arg: &NodeId| graph[*arg].op == Op::Mul;
        match op {
            Op::Index(_) | Op::Assume(_) | Op::Wrap(_) => 0,
            Op::Load { .. } => 1,
            Op::Add if args.iter().any(is_product) => 0,
            Op::Sat(_) | Op::Min | Op::Max if args.iter().any(is_wide) => 5,
            Op::Mul if args.iter().any(is_wide) => 3,
            Op::Mul => 1,
            _ => 1 + usize::from(is_wide(&node) || args.iter().any(is_wide)),
        }
    };
    let (mut pending, mut counted) = (flow.roots(), BTreeSet::new());
    while let Some(node) = pending.pop() {
        let moves = graph[node].depends_on(graph.dep_of(flow.index));
        if moves && counted.insert(node) && !matches!(graph[node].op, Op::Load { .. }) {
            pending.extend(graph[node].args.iter());
        }
    }
    // Scalar code runs out of registers for its pointers, and vector loads overlap with arithmetic.
    let loads = graph.accesses(counted.iter().copied().collect()).len();
    let others = flow.stores.len() + flow.totals.len() + 3 * loads.saturating_sub(8);
    VECTOR_CYCLES * cost < (counted.into_iter().map(instructions).sum::<usize>() + others) as f64
}
