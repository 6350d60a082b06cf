//! What the signature says about sizes, and the bound that this puts on a product of them.

use super::{Graph, Linear, NodeId, Op, Range};

#[derive(Clone, Debug, Default)]
pub struct Bounds {
    /// By `InputId`.
    pub inputs: Vec<Range>,
    /// Sizes, and a limit on their product. An empty axis counts as 1 in it, so the limit also
    /// holds for any subset.
    pub products: Vec<(Vec<NodeId>, i128)>,
}

impl Bounds {
    /// The range of a product, given each factor's form and range.
    pub(super) fn product(&self, graph: &Graph, mut factors: Vec<(Linear, Range)>) -> Range {
        let multiplied =
            |ranges: &mut dyn Iterator<Item = Range>| ranges.fold(Range::exactly(1), Range::mul);
        let plain = multiplied(&mut factors.iter().map(|factor| factor.1));
        let mut capped = Range::exactly(1);
        loop {
            // Greedily, the known product that saves the most bits.
            let savings = self.products.iter().map(|(sizes, limit)| {
                let covered = cover(graph, sizes, &factors);
                let bits: f64 =
                    covered.iter().map(|&at| (factors[at].1.hi.max(1) as f64).log2()).sum();
                (bits - (*limit as f64).log2(), covered, *limit)
            });
            match savings.max_by(|a, b| a.0.total_cmp(&b.0)) {
                Some((saving, covered, limit)) if saving > 0.0 => {
                    capped = capped.mul(Range::new(0, limit));
                    covered.into_iter().rev().for_each(|at| drop(factors.remove(at)));
                }
                _ => break,
            }
        }
        capped.mul(multiplied(&mut factors.iter().map(|factor| factor.1))).meet(plain)
    }
}

/// The positions, ascending, of factors that are each at most a different one of `sizes`.
fn cover(graph: &Graph, sizes: &[NodeId], factors: &[(Linear, Range)]) -> Vec<usize> {
    let mut free = sizes.to_vec();
    let mut claim = |(linear, range): &(Linear, Range)| {
        let candidate = range.lo >= 0 && !linear.terms.is_empty();
        let found = free.iter().position(|&size| candidate && at_most(graph, linear, size));
        found.map(|at| free.remove(at)).is_some()
    };
    (0..factors.len()).filter(|&at| claim(&factors[at])).collect()
}

/// Whether `value <= max(size, 1)` follows from the shape of `value` alone.
fn at_most(graph: &Graph, value: &Linear, size: NodeId) -> bool {
    let slack = graph[size].linear.plus(-1, value);
    if graph.linear_range(value).hi <= 1
        || slack.is_some_and(|slack| graph.linear_range(&slack).lo >= 0)
    {
        return true;
    }
    // A slice's length is its end less a start, which only makes it shorter.
    let raises = |&(atom, weight): &(NodeId, i128)| weight > 0 || graph[atom].range.lo < 0;
    let [(atom, 1)] = value.terms.iter().copied().filter(raises).collect::<Vec<_>>()[..] else {
        return false;
    };
    let args = &graph[atom].args;
    let within = |node: NodeId, offset: i128| {
        let moved = graph[node].linear.offset(value.constant.saturating_add(offset));
        graph[node].depth < 8 && moved.is_some_and(|moved| at_most(graph, &moved, size))
    };
    match graph[atom].op {
        Op::Index(_) => within(args[1], -1),
        Op::Min => within(args[0], 0) || within(args[1], 0),
        Op::Max => within(args[0], 0) && within(args[1], 0),
        // (n + d - 1) / d, the length of a stepped slice, is at most n.
        Op::Div | Op::Shr if value.constant <= 0 => {
            graph.literal_divisor(atom).is_some_and(|d| within(args[0], 1 - d))
        }
        _ => false,
    }
}
