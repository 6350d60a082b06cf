mod forms;
mod idioms;

use crate::ir::*;

/// The value of `node`, where any divisor is positive.
fn evaluate(graph: &Graph, node: NodeId, given: &[(NodeId, i128)]) -> i128 {
    let mut values = std::collections::HashMap::new();
    for part in graph.reachable([node]) {
        values.insert(part, step(graph, part, given, |at| values[&graph[part].args[at]]));
    }
    values[&node]
}

fn step(
    graph: &Graph,
    node: NodeId,
    given: &[(NodeId, i128)],
    arg: impl Fn(usize) -> i128,
) -> i128 {
    match graph[node].op {
        Op::Opaque(..) => given.iter().find(|pair| pair.0 == node).unwrap().1,
        Op::Int(value) => value,
        Op::Add => arg(0) + arg(1),
        Op::Sub => arg(0) - arg(1),
        Op::Mul => arg(0) * arg(1),
        Op::Neg => -arg(0),
        Op::Not => !arg(0),
        Op::Abs => arg(0).abs(),
        Op::AbsDiff => (arg(0) - arg(1)).abs(),
        Op::Shl => arg(0) << arg(1),
        Op::Shr => arg(0) >> arg(1),
        Op::And => arg(0) & arg(1),
        Op::Xor => arg(0) ^ arg(1),
        Op::Div => arg(0).div_euclid(arg(1)),
        Op::DivTrunc => arg(0) / arg(1),
        Op::Mod => arg(0).rem_euclid(arg(1)),
        Op::Wrap(ty) => ty.wrap(arg(0)),
        Op::Compare(Comparison::Equal) => (arg(0) == arg(1)).into(),
        Op::Min => arg(0).min(arg(1)),
        Op::Max => arg(0).max(arg(1)),
        Op::Sat(ty) => arg(0).clamp(ty.range().lo, ty.range().hi),
        Op::Compare(Comparison::Less) => (arg(0) < arg(1)).into(),
        Op::Compare(Comparison::LessEqual) => (arg(0) <= arg(1)).into(),
        Op::Select => arg(if arg(0) == 1 { 1 } else { 2 }),
        op => panic!("{op:?}"),
    }
}
