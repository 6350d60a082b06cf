//! An order of expressions that does not depend on which was written first.

use crate::ir::*;
use std::cmp::Ordering;

/// Elements come in the order of their arrays and addresses, and literals come last.
pub(super) fn order(graph: &Graph, a: NodeId, b: NodeId) -> Ordering {
    let [ours, theirs] = [a, b].map(|node| graph[node].bare);
    if ours == theirs {
        return a.cmp(&b);
    }
    let (ours, theirs) = (&graph[ours], &graph[theirs]);
    let by_args = || {
        let by = if matches!(ours.op, Op::Load { .. }) { by_position } else { order };
        let mut pairs = ours.args.iter().zip(theirs.args.iter()).filter(|(a, b)| a != b);
        pairs.next().map_or(Ordering::Equal, |(&a, &b)| by(graph, a, b))
    };
    let by_name = || match rank(ours.op) == OPERATION && ours.op != theirs.op {
        true => format!("{:?}", ours.op).cmp(&format!("{:?}", theirs.op)),
        false => Ordering::Equal,
    };
    rank(ours.op).cmp(&rank(theirs.op)).then_with(by_name).then_with(by_args).then(a.cmp(&b))
}

const OPERATION: (u8, i128) = (1, 0);

fn rank(op: Op) -> (u8, i128) {
    let (kind, number) = match op {
        Op::Load { array, .. } => (0, array.0),
        Op::Local(local) => (2, local.0),
        Op::Index(index) => (3, index.0),
        Op::Input(input) => (4, input.0),
        Op::Int(value) => return (5, value),
        _ => return OPERATION,
    };
    (kind, number as i128)
}

fn by_position(graph: &Graph, a: NodeId, b: NodeId) -> Ordering {
    let (ours, theirs) = (&graph[a].linear, &graph[b].linear);
    let mut pairs = ours.terms.iter().zip(&theirs.terms).filter(|(a, b)| a != b);
    let by_terms = pairs.next().map(|(a, b)| order(graph, a.0, b.0).then(a.1.cmp(&b.1)));
    let by_count = ours.terms.len().cmp(&theirs.terms.len());
    by_terms.unwrap_or(by_count).then(ours.constant.cmp(&theirs.constant))
}
