//! Arithmetic idioms that vector instruction sets have short forms for.
//!
//! Each recogniser gives plain data that equals the node wherever the node's ranges hold. Under an
//! `Assume` that is only inside its branch, so a back end whose lanes can disturb each other passes
//! `bare` nodes.

use crate::ir::{Graph, IntTy, NodeId, Ty};
pub use crate::normalize::{Clamp, Sum, gcd, unassumed};

/// `node` as `value >> count`, which a division by a power of two also is.
pub fn right_shift(graph: &Graph, node: NodeId) -> Option<(NodeId, u32)> {
    let node = unassumed(graph, node);
    let divisor = graph.literal_divisor(node).filter(|_| graph[node].ty == Ty::Int)?;
    (divisor.count_ones() == 1).then(|| (graph[node].args[0], divisor.ilog2()))
}

/// A weighted mean as a chain of halving adds, none of which leaves the range of the terms.
///
/// `(7 * a + b + 4) >> 3` starts from one term and takes in the others:
/// `(((((a + b) >> 1) + a) >> 1) + a + 1) >> 1`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Blend<T = NodeId> {
    pub first: T,
    pub steps: Vec<Halving<T>>,
}

/// `so_far = (so_far + term + rounds) >> 1`. Without a term, 0 is added.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Halving<T = NodeId> {
    pub term: Option<T>,
    pub rounds: bool,
}

impl<T: Copy + Eq> Blend<T> {
    /// `sum >> count`. Step `i` of a chain adds its term and its rounding with the weight `2^i`, and
    /// the first term has the weight 1. Rounding down at each step is the same as once at the end.
    pub fn of_sum(sum: &Sum<T>, count: u32) -> Option<Self> {
        let whole = 1i128 << count;
        if sum.terms.len() < 2 || !(0..whole).contains(&sum.constant) {
            return None;
        }
        sum.terms.iter().find_map(|&(first, _)| {
            let rest = |&(term, weight): &(T, i128)| (term, weight - i128::from(term == first));
            let rest: Vec<_> = sum.terms.iter().map(rest).collect();
            let mut taken = 0;
            for &(_, weight) in &rest {
                ((0..whole).contains(&weight) && taken & weight == 0).then(|| taken |= weight)?;
            }
            let step = |bit: u32| Halving {
                term: rest.iter().find(|term| term.1 >> bit & 1 == 1).map(|term| term.0),
                rounds: sum.constant >> bit & 1 == 1,
            };
            Some(Self { first, steps: (0..count).map(step).collect() })
        })
    }
}

impl<T> Blend<T> {
    /// The steps that each instruction does, in `lanes`. One shift does a run that adds nothing.
    pub fn runs(&self, lanes: IntTy) -> impl Iterator<Item = &[Halving<T>]> {
        let runs = self.steps.chunk_by(|a, b| a.term.is_none() && b.term.is_none() && !a.rounds);
        runs.flat_map(move |run| run.chunks(lanes.bits as usize))
    }

    pub fn terms(&self) -> Vec<T>
    where
        T: Copy,
    {
        self.steps.iter().filter_map(|step| step.term).chain([self.first]).collect()
    }
}

/// `x / divisor` as `(x * factor) >> shift`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reciprocal {
    pub factor: i128,
    pub shift: u32,
}

impl Reciprocal {
    /// The smallest one that is exact for every `x` in `0..=largest`, with a shift of at least
    /// `least_shift`: 16 or 32 suits an instruction that keeps the high half of a product.
    pub fn of(divisor: i128, largest: i128, least_shift: u32) -> Option<Self> {
        if divisor < 1 || largest < 0 {
            return None;
        }
        // The error grows with `x`, and has least room just below a multiple of the divisor.
        let below_multiple = (largest - (largest % divisor + 1) % divisor).max(0);
        (least_shift..126).find_map(|shift| {
            let factor = ((1 << shift) - 1) / divisor + 1;
            let exact = |x: i128| x.checked_mul(factor).is_some_and(|y| y >> shift == x / divisor);
            (exact(largest) && exact(below_multiple)).then_some(Self { factor, shift })
        })
    }
}
