//! Why a value has no lanes, in a line that names one operation and says what would mend it.

use crate::diagnostics::grouped;
use crate::ir::*;

/// For `node`, or for what it is made of, which no lane of 32 bits holds.
pub fn too_wide(graph: &Graph, node: NodeId) -> String {
    let culprit = first_wide(graph, node).unwrap_or(node);
    let start = format!("`{}` needs lanes of more than 32 bits", graph.show_briefly(culprit));
    let Node { ty, range, .. } = graph[culprit];
    if ty != Ty::Int || graph[culprit].elem().bits() <= 32 {
        return start;
    }
    let word = IntTy { bits: 32, signed: range.lo < 0 }.range();
    let [range, word] = [range, word].map(|it| format!("{}..={}", grouped(it.lo), grouped(it.hi)));
    format!("{start}: it can be {range}, and `where`, `sat` or `wrap` could bring it within {word}")
}

/// The operation at which the operands of `node` first pass 32 bits, if they do.
pub fn first_wide(graph: &Graph, node: NodeId) -> Option<NodeId> {
    let wide_arg = |&user: &NodeId| {
        let is_leaf = matches!(graph[user].op, Op::Index(_) | Op::Load { .. });
        let mut args = graph[user].args.iter().copied().filter(|_| !is_leaf);
        args.find(|&arg| graph[arg].elem().bits() > 32 && !graph[arg].deps.is_empty())
    };
    let start = if graph[node].elem().bits() > 32 { Some(node) } else { wide_arg(&node) };
    std::iter::successors(start, wide_arg).last()
}
