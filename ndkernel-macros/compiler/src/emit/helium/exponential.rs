//! `exp` in vector lanes, with no branch: `e^x` is `2^k * e^r`, where `r` is at most `ln 2 / 2`.

use super::select::*;
use crate::ir::*;

/// Beyond these the result is 0 or infinite, and within them `2^(k / 2)` is a normal number.
const LIMITS: [(Op, f32); 2] = [(Op::Max, -104.0), (Op::Min, 89.0)];
/// ln 2 in two parts, since one `f32` would lose the digits of `r` when `k` is large.
const LN_2: [f32; 2] = [355.0 / 512.0, -2.121_944_4e-4];
/// The series of `e^r`, from its highest power down.
const SERIES: [f32; 8] = [1. / 5040., 1. / 720., 1. / 120., 1. / 24., 1. / 6., 1. / 2., 1., 1.];

impl Selector<'_> {
    pub fn exponential(&mut self, mut x: NodeId) -> Selected<Parts> {
        let graph = &mut *self.graph;
        let mut number = |value: f32| graph.float(value, value.into(), Ty::F32);
        let limits = LIMITS.map(|(op, limit)| (op, number(limit)));
        let (log2_e, series) = (number(std::f32::consts::LOG2_E), SERIES.map(&mut number));
        let steps_down = LN_2.map(|part| number(-part));

        // A NaN passes through the limits and the series, and counts as a `k` of 0.
        for (op, limit) in limits {
            x = graph.binary(op, x, limit);
        }
        let doublings = graph.binary(Op::Mul, x, log2_e);
        let k = graph.unary(Op::Math(Math::ROUND), doublings);
        let mut fma = |a, b, added| graph.make(Op::Math(Math::FMA), &[a, b, added], Ty::F32);
        let r = steps_down.into_iter().fold(x, |rest, step| fma(k, step, rest));
        let near_one = series[1..].iter().fold(series[0], |sum, &term| fma(sum, r, term));

        // `2^k` is applied as two factors, since by itself it may not be a float.
        let k = graph.make(Op::Sat(IntTy::I32), &[k], Ty::Int);
        let k = graph.unary(Op::Assume(Range::new(-150, 128)), k);
        let mut result = self.at(near_one, 32)?;
        for twice_the_bias in [254, 255] {
            let biased = self.graph.add_int(k, twice_the_bias);
            let exponent = self.graph.with_int(Op::Shr, biased, 1);
            let bits = self.graph.with_int(Op::Shl, exponent, 23);
            let factor = self.at(bits, 32)?;
            result = self.each("vmul.f32", &[&result, &factor]);
        }
        Ok(result)
    }
}
