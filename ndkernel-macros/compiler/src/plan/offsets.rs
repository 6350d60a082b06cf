//! Takes a zero point out of a dot product, which leaves products of bytes.
//!
//! ```text
//! sum(|k| (a[k] - z) * w[k])        sum(|k| if inside(k) { (a[k] - z) * w[k] } else { 0 })
//!     sum(|k| a[k] * w[k]) - z * sum(|k| w[k])        the same, with pad(a[k], z) for a[k]
//! ```

use crate::ir::*;
use crate::normalize::{Sum, unassumed};
use std::collections::BTreeSet;

/// The two factors of each term of `sum`, if it is a sum of products of integers.
pub fn factors(graph: &mut Graph, sum: NodeId) -> Option<[NodeId; 2]> {
    let Node { op: Op::Reduce(Reduction::Sum), ty: Ty::Int, ref args, .. } = graph[sum] else {
        return None;
    };
    let mut term = args[0];
    // Nested tests, one for each axis, are one test.
    while let (Op::Select, &[outer, inner, zero]) = (graph[term].op, &graph[term].args[..])
        && let (Op::Select, &[test, then, same]) = (graph[inner].op, &graph[inner].args[..])
        && same == zero
        && !graph[test].traits.pinned
    {
        let both = graph.binary(Op::And, outer, graph[test].bare);
        term = graph.select(both, then, zero);
    }
    match (graph[term].op, &graph[term].args[..]) {
        (Op::Mul, &[a, b]) => Some([a, b]),
        // Only one factor has to be 0 where the product is, and the other can be read anywhere.
        (Op::Select, &[test, product, zero]) if graph[zero].as_int() == Some(0) => {
            let Node { op: Op::Mul, ref args, .. } = graph[unassumed(graph, product)] else {
                return None;
            };
            let is_free = |&[_, free]: &[NodeId; 2]| !graph[free].traits.pinned;
            let [padded, free] =
                [[args[0], args[1]], [args[1], args[0]]].into_iter().find(is_free)?;
            Some([graph.select(test, padded, zero), graph[free].bare])
        }
        _ => None,
    }
}

/// `factor` as a byte and an offset that none of `indices` changes, if it has such an offset.
pub fn byte_and_offset(
    graph: &mut Graph,
    factor: NodeId,
    indices: &BTreeSet<Dep>,
) -> Option<[NodeId; 2]> {
    let is_byte = |graph: &Graph, node: NodeId| graph[node].elem().bits() == 8;
    if let (Op::Select, &[test, then, otherwise]) = (graph[factor].op, &graph[factor].args[..]) {
        let [byte, offset] = byte_and_offset(graph, then, indices)?;
        graph.is_invariant(otherwise, indices).then_some(())?;
        let fill = graph.gap(otherwise, offset, 0);
        let byte = graph.select(test, byte, fill);
        return (is_byte(graph, byte) && !graph[otherwise].traits.pinned).then_some([byte, offset]);
    }
    let is_fixed = |part: NodeId| graph.is_invariant(part, indices);
    let Sum { terms, constant } = Sum::down_to(graph, factor, &is_fixed);
    let (fixed, moving): (Vec<_>, Vec<_>) = terms.into_iter().partition(|term| is_fixed(term.0));
    let &[(byte, 1)] = &moving[..] else { return None };
    let offset = Sum { terms: fixed, constant }.node(graph);
    let Traits { pinned, assumed, has_loop, .. } = graph[offset].traits;
    // Outside the sum it is read even if that has no terms, so it must not need its own loop.
    let is_free = !(pinned || assumed || has_loop)
        && graph.accesses(graph.reachable([offset])).iter().all(|&it| graph.is_always_inside(it));
    // Less a zero point of -128 it is still a byte, but no instruction multiplies mixed signs.
    let gains = !is_byte(graph, factor) || graph[byte].range.lo < 0 && graph[factor].range.hi > 127;
    (is_free && is_byte(graph, byte) && gains).then_some([byte, offset])
}

/// `sum` in terms of sums of bytes and of their products, if it has an offset to take out.
pub fn without_offsets(graph: &mut Graph, sum: NodeId) -> Option<NodeId> {
    let factors = factors(graph, sum)?;
    let indices = graph[sum].args[1..].to_vec();
    let moving = indices.iter().map(|&index| graph.dep_of(index)).collect();
    let zero = graph.int(0);
    let [[a, a_offset], [b, b_offset]] =
        factors.map(|factor| byte_and_offset(graph, factor, &moving).unwrap_or([factor, zero]));
    let are_bytes = [a, b].iter().all(|&byte| graph[byte].elem().bits() == 8);
    (are_bytes && [a, b] != factors).then_some(())?;
    let total = |graph: &mut Graph, term: NodeId| {
        graph.make(graph[sum].op, &[&[term], &indices[..]].concat(), Ty::Int)
    };
    // (a + p)(b + q) is ab + p(b + q) + qa. Where one factor is weights, its sum is known early.
    let product = graph.binary(Op::Mul, a, b);
    let mut whole = total(graph, product);
    for (offset, other) in [(a_offset, factors[1]), (b_offset, a)] {
        let other = total(graph, other);
        let part = graph.binary(Op::Mul, offset, other);
        whole = graph.binary(Op::Add, whole, part);
    }
    // The parts may have a wider range than the whole.
    Some(graph.unary(Op::Wrap(IntTy::holding(graph[sum].range)), whole))
}
