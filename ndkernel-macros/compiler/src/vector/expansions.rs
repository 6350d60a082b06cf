//! Operations that no instruction set has in its lanes, in terms of those that they all have.

use crate::ir::*;

/// A node with the same value as `node`, at least in the lanes whose branch is taken.
pub fn expanded(graph: &mut Graph, node: NodeId) -> Option<NodeId> {
    let Node { op, bare, ref args, .. } = graph[node];
    let args = args.clone();
    let dividend = args.first().map(|&first| graph[first].range);
    let divisor = args.get(1).and_then(|&second| graph[second].as_int()).filter(|&by| by > 0);
    Some(match op {
        Op::Assume(_) => args[0],
        Op::Load { .. } if bare != node => bare,
        Op::Border(Border::Edge) => {
            let (last, low) = (graph.add_int(args[1], -1), graph.with_int(Op::Max, args[0], 0));
            let last = graph.with_int(Op::Max, last, 0);
            graph.binary(Op::Min, low, last)
        }
        Op::Border(Border::Periodic) => graph.binary(Op::Mod, args[0], args[1]),
        Op::DivTrunc if dividend?.lo >= 0 && graph[args[1]].range.lo > 0 => {
            graph.binary(Op::Div, args[0], args[1])
        }
        Op::Natural(Natural::CountOnes) if Range::new(0, u32::MAX.into()).contains(dividend?) => {
            ones_in(graph, args[0])
        }
        Op::Rounded(ties) => rounded(graph, ties, args[0], args[1]),
        Op::DivTrunc if graph[args[1]].range.lo > 0 => {
            let (size, zero) = (graph.unary(Op::Abs, args[0]), graph.int(0));
            let quotient = graph.binary(Op::Div, size, args[1]);
            let (is_negative, negated) =
                (graph.less(args[0], zero), graph.unary(Op::Neg, quotient));
            graph.select(is_negative, negated, quotient)
        }
        Op::Mod if divisor.is_some_and(|by| by.count_ones() == 1) => {
            graph.with_int(Op::And, args[0], divisor? - 1)
        }
        Op::Mod if graph[args[1]].range.lo > 0 => {
            let quotient = graph.binary(Op::Div, args[0], args[1]);
            let whole = graph.binary(Op::Mul, quotient, args[1]);
            graph.binary(Op::Sub, args[0], whole)
        }
        Op::Div if dividend?.lo < 0 && divisor?.count_ones() > 1 => {
            let lift = dividend?.lo.checked_neg()? / divisor? + 1;
            let lifted = graph.add_int(args[0], lift.checked_mul(divisor?)?);
            let quotient = graph.binary(Op::Div, lifted, args[1]);
            graph.add_int(quotient, -lift)
        }
        _ => return None,
    })
}

/// How many bits of `value` are set, by adding up fields of 1 bit, then of 2, and so on.
fn ones_in(graph: &mut Graph, value: NodeId) -> NodeId {
    let ty = IntTy::holding(graph[value].range);
    let fields = |graph: &mut Graph, of: NodeId, shift: u32, byte: i128| {
        let moved = graph.with_int(Op::Shr, of, shift.into());
        graph.with_int(Op::And, moved, byte * (((1 << ty.bits) - 1) / 255))
    };
    let mut counts = value;
    for (width, mask) in [(1, 0x55), (2, 0x33), (4, 0x0f)] {
        let [low, high] = [0, width].map(|shift| fields(graph, counts, shift, mask));
        counts = graph.binary(Op::Add, low, high);
    }
    // No byte's count can carry into the next.
    for width in [8, 16].into_iter().filter(|&width| width < ty.bits) {
        let high = graph.with_int(Op::Shr, counts, width.into());
        counts = graph.binary(Op::Add, counts, high);
    }
    graph.with_int(Op::And, counts, 2 * i128::from(ty.bits) - 1)
}

/// A rounding shift that needs no wider a type than its value does.
fn rounded(graph: &mut Graph, ties: Ties, value: NodeId, count: NodeId) -> NodeId {
    let sign_of = |graph: &mut Graph, node: NodeId| match graph[node].range.lo {
        0.. => graph.int(0),
        _ => graph.with_int(Op::Shr, node, (graph[node].elem().bits() - 1).into()),
    };
    let lowering = if ties == Ties::Away { sign_of(graph, value) } else { graph.int(0) };
    let one = graph.int(1);
    let whole = graph.binary(Op::Shl, one, count);
    let half = graph.binary(Op::Shr, whole, one);
    let raised = graph.binary(Op::Add, value, half);
    let raised = graph.binary(Op::Add, raised, lowering);
    // A shift by 0 has no ties, so it must not lower anything.
    if graph[raised].elem().bits() <= graph[value].elem().bits().max(32)
        && (graph[count].range.lo > 0 || graph[lowering].as_int() == Some(0))
    {
        return graph.binary(Op::Shr, raised, count);
    }
    // The bits that are shifted out carry 1 if they pass a threshold.
    let mask = graph.add_int(whole, -1);
    let (lost, threshold) = (graph.binary(Op::And, value, mask), graph.binary(Op::Shr, mask, one));
    let room = graph.binary(Op::Sub, threshold, lost);
    let room = graph.binary(Op::Sub, room, lowering);
    let (kept, borrow) = (graph.binary(Op::Shr, value, count), sign_of(graph, room));
    graph.binary(Op::Sub, kept, borrow)
}
