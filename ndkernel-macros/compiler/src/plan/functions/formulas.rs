//! Each function as a reduction of its argument, a polynomial, and choices for the special values.

use super::polynomials::*;
use super::{COPYSIGN, EXPONENT, POWER_OF_TWO, SIGNIFICAND};
use crate::ir::Comparison::{Equal, Less, LessEqual};
use crate::ir::*;
use std::f32::consts::{FRAC_2_PI, FRAC_PI_2, LN_2, LOG2_E, LOG10_2, LOG10_E, PI};

/// Adding it rounds to a whole number, which is then in the low bits.
const ROUNDER: f32 = 12_582_912.0;
/// The same, with the bias of an exponent added for `POWER_OF_TWO`.
const BIASED_ROUNDER: f32 = ROUNDER + 127.0;
/// These are in parts of few bits, whose products with a small whole number are exact.
const LN_2_PARTS: [f32; 2] = [355.0 / 512.0, -2.121_944_4e-4];
const HALF_PI_PARTS: [u32; 5] = [0x3fc9_0000, 0x39fd_a000, 0x33a2_2000, 0x2c34_6000, 0x248d_3132];
/// Past these, `sin`, `cos` and `pow` would lose digits, and are left to the library.
const LARGEST_ANGLE: f32 = 8192.0;
const LARGEST_EXPONENT: f32 = 8.0;

pub struct Formulas<'g> {
    pub graph: &'g mut Graph,
    /// Whether `fma` is as quick as a product.
    pub fuses: bool,
    /// For a small core without lanes. It would wait on each step of one long polynomial, and takes
    /// longer over choices than over arithmetic, so it leaves all special values to the library.
    pub is_scalar: bool,
}

/// A node, or a literal.
#[derive(Clone, Copy)]
enum Value {
    Node(NodeId),
    Literal(f32),
}

impl From<NodeId> for Value {
    fn from(node: NodeId) -> Self {
        Self::Node(node)
    }
}

impl From<f32> for Value {
    fn from(value: f32) -> Self {
        Self::Literal(value)
    }
}

/// Whether `node` chooses between a formula and, where that does not reach, the library.
pub fn is_guarded(graph: &Graph, node: NodeId) -> bool {
    let Node { op, ref args, .. } = graph[node];
    op == Op::Select && super::function(graph, args[2]).is_some()
}

impl Formulas<'_> {
    pub fn function(&mut self, math: Math, args: &[NodeId]) -> NodeId {
        let (is_near, formula) = match (math.name, args) {
            ("exp", &[x]) if self.is_scalar => self.ordinary_exp(x),
            ("ln", &[x]) if self.is_scalar => self.ordinary_log(x, LN_2, 1.0),
            ("log10", &[x]) if self.is_scalar => self.ordinary_log(x, LOG10_2, LOG10_E),
            ("exp", &[x]) => return self.exp(x),
            ("ln", &[x]) => return self.log(x, LN_2, 1.0),
            ("log10", &[x]) => return self.log(x, LOG10_2, LOG10_E),
            ("tanh", &[x]) => return self.tanh(x),
            ("atan2", &[y, x]) => return self.atan2(y, x),
            ("pow", &[x, y]) if let Some(product) = self.whole_power(x, y) => return product,
            ("pow", &[x, y]) => self.pow(x, y),
            ("sin" | "cos", &[x]) => self.sine(x, math.name == "cos"),
            _ => unreachable!("`{}` has no formula", math.name),
        };
        let library = self.graph.make(Op::Math(math), args, Ty::F32);
        self.graph.select(is_near, formula, library)
    }

    /// A NaN passes through the limits and the polynomial.
    fn exp(&mut self, x: NodeId) -> NodeId {
        let x = self.clamp(x, -104.0, 89.0);
        let (k, near_one) = self.exp_parts(x);
        self.doubled(near_one, k)
    }

    /// Where it holds, and `e^x` for a result that is a normal number.
    fn ordinary_exp(&mut self, x: NodeId) -> (NodeId, NodeId) {
        let (k, near_one) = self.exp_parts(x);
        let power = self.power_of_two(k);
        (self.is_within(x, 86.0), self.binary(Op::Mul, near_one, power))
    }

    /// `k` and `e^r`, where `e^x` is `2^k * e^r`.
    fn exp_parts(&mut self, x: NodeId) -> (NodeId, NodeId) {
        let k = self.rounded_product(x, LOG2_E);
        let r = self.remainder(x, k, &LN_2_PARTS);
        (k, self.polynomial(r, &[&EXP[..], &[1.0, 1.0]].concat()))
    }

    /// For a whole `k` from -126 to 127.
    fn power_of_two(&mut self, k: NodeId) -> NodeId {
        let biased = self.binary(Op::Add, k, BIASED_ROUNDER);
        self.graph.unary(Op::Math(POWER_OF_TWO), biased)
    }

    /// `value * 2^k` for a `k` within 250 of 0, by two factors since `2^k` may not be a float.
    fn doubled(&mut self, value: NodeId, k: NodeId) -> NodeId {
        // An odd `k` is rounded down in one half, and up in the other.
        [0.499, 0.501].into_iter().fold(value, |value, half| {
            let biased = self.mul_add(k, half, BIASED_ROUNDER);
            let factor = self.graph.unary(Op::Math(POWER_OF_TWO), biased);
            self.binary(Op::Mul, value, factor)
        })
    }

    /// The logarithm in which 2 has `of_two` and `e` has `of_e`.
    fn log(&mut self, x: NodeId, of_two: f32, of_e: f32) -> NodeId {
        let is_subnormal = self.compare(Less, x, f32::MIN_POSITIVE);
        let raised = self.binary(Op::Mul, x, 8_388_608.0);
        let normal = self.select(is_subnormal, raised, x);
        let (k, rest) = self.log_parts(normal, of_e);
        let lowered = self.binary(Op::Sub, k, 23.0);
        let k = self.select(is_subnormal, lowered, k);
        let log = self.mul_add(k, of_two, rest);

        let is_finite = self.compare(Less, x, f32::INFINITY);
        let log = self.select(is_finite, log, x);
        let (is_zero, is_positive) = (self.compare(Equal, x, 0.0), self.compare(Less, 0.0, x));
        let undefined = self.select(is_zero, f32::NEG_INFINITY, f32::NAN);
        self.select(is_positive, log, undefined)
    }

    /// Where it holds, and the logarithm of a normal number.
    fn ordinary_log(&mut self, x: NodeId, of_two: f32, of_e: f32) -> (NodeId, NodeId) {
        let (k, rest) = self.log_parts(x, of_e);
        (self.is_positive_and_normal(x), self.mul_add(k, of_two, rest))
    }

    fn is_positive_and_normal(&mut self, x: NodeId) -> NodeId {
        let tests =
            [self.compare(LessEqual, f32::MIN_POSITIVE, x), self.compare(Less, x, f32::INFINITY)];
        self.graph.all(tests)
    }

    /// For a normal `x` that is `2^k * m`: `k`, and `scale * ln(m)`.
    fn log_parts(&mut self, x: NodeId, scale: f32) -> (NodeId, NodeId) {
        let [k, m] = [EXPONENT, SIGNIFICAND].map(|part| self.graph.unary(Op::Math(part), x));
        let f = self.binary(Op::Sub, m, 1.0);
        let slope =
            self.polynomial(f, &Vec::from_iter(LN.iter().chain(&[1.0]).map(|term| term * scale)));
        (k, self.binary(Op::Mul, slope, f))
    }

    fn whole_power(&mut self, x: NodeId, y: NodeId) -> Option<NodeId> {
        let Op::Float(bits, _) = self.graph[y].op else { return None };
        let count = (1..=4u8).find(|&count| f32::from(count).to_bits() == bits)?;
        Some((1..count).fold(x, |power, _| self.binary(Op::Mul, power, x)))
    }

    /// Where it holds, and `2^(y * k + y * log2(m))`. The first product, which is large, is exact.
    fn pow(&mut self, x: NodeId, y: NodeId) -> (NodeId, NodeId) {
        let (k, rest) = self.log_parts(x, LOG2_E);
        // The first 12 bits of `y`.
        let spread = self.binary(Op::Mul, y, 4097.0);
        let excess = self.binary(Op::Sub, spread, y);
        let head = self.binary(Op::Sub, spread, excess);
        let tail = self.binary(Op::Sub, y, head);
        let (large, small) = (self.binary(Op::Mul, k, head), self.binary(Op::Mul, k, tail));
        let small = self.mul_add(rest, y, small);
        let both = self.binary(Op::Add, large, small);
        let n = self.rounded_product(both, 1.0);
        let r = self.binary(Op::Sub, large, n);
        let r = self.binary(Op::Add, r, small);
        let r = self.binary(Op::Mul, r, LN_2);
        let near_one = self.polynomial(r, &[&EXP[..], &[1.0, 1.0]].concat());
        let n = self.clamp(n, -200.0, 200.0);
        let power = self.doubled(near_one, n);

        // An odd power keeps the sign of a zero.
        let half = self.rounded_product(y, 0.5);
        let parity = self.mul_add(half, -2.0, y);
        let parity = self.graph.unary(Op::Abs, parity);
        let is_odd = self.compare(Equal, parity, 1.0);
        let zero = self.select(is_odd, x, 0.0);
        let is_zero = self.compare(Equal, x, 0.0);
        let power = self.select(is_zero, zero, power);

        let vanishing = [is_zero, self.compare(Less, 0.0, y)];
        let (is_normal, vanishes) = (self.is_positive_and_normal(x), self.graph.all(vanishing));
        let tests =
            [self.is_within(y, LARGEST_EXPONENT), self.graph.binary(Op::Or, is_normal, vanishes)];
        (self.graph.all(tests), power)
    }

    /// Where it holds, and the sine or cosine of `x`, as that of the sum `r + quarters * pi / 2`.
    fn sine(&mut self, x: NodeId, is_cosine: bool) -> (NodeId, NodeId) {
        let k = self.rounded_product(x, FRAC_2_PI);
        let r = self.remainder(x, k, &HALF_PI_PARTS.map(f32::from_bits));
        let square = self.binary(Op::Mul, r, r);
        let sin = self.odd_polynomial(r, &SIN);
        let cos = self.polynomial(square, &[&COS[..], &[1.0]].concat());

        // From -2 to 2, where these two are exactly its cosine and sine.
        let turns = self.rounded_product(k, 0.25);
        let quarters = self.mul_add(turns, -4.0, k);
        let size = self.graph.unary(Op::Abs, quarters);
        let along = self.binary(Op::Sub, 1.0, size);
        let across = self.mul_add(quarters, along, quarters);

        let is_near = self.is_within(x, LARGEST_ANGLE);
        if is_cosine {
            let [kept, lost] =
                [(cos, along), (sin, across)].map(|(a, b)| self.binary(Op::Mul, a, b));
            return (is_near, self.binary(Op::Sub, kept, lost));
        }
        let gained = self.binary(Op::Mul, cos, across);
        let sum = self.mul_add(sin, along, gained);
        (is_near, self.unless_tiny(x, sum))
    }

    /// `g / (g + 2)`, where `g` is `e^(2 * x) - 1` with no digits lost near 0.
    fn tanh(&mut self, x: NodeId) -> NodeId {
        let limited = self.clamp(x, -10.0, 10.0);
        let twice = self.binary(Op::Add, limited, limited);
        let k = self.rounded_product(twice, LOG2_E);
        let r = self.remainder(twice, k, &LN_2_PARTS);
        let slope = self.polynomial(r, &[&EXP[..], &[1.0]].concat());
        let rise = self.binary(Op::Mul, slope, r);
        let power = self.power_of_two(k);
        let base = self.binary(Op::Sub, power, 1.0);
        let growth = self.mul_add(power, rise, base);
        let divisor = self.binary(Op::Add, growth, 2.0);
        let quotient = self.binary(Op::Div, growth, divisor);
        self.unless_tiny(x, quotient)
    }

    /// The angle within the first eighth of a turn, and then its mirror images.
    fn atan2(&mut self, y: NodeId, x: NodeId) -> NodeId {
        let [up, out] = [y, x].map(|side| self.graph.unary(Op::Abs, side));
        let is_steep = self.compare(Less, out, up);
        let (low, high) = (self.select(is_steep, out, up), self.select(is_steep, up, out));
        let slope = self.binary(Op::Div, low, high);
        // Two zeros or two infinities have an angle, but no quotient.
        let (is_diagonal, is_origin) =
            (self.compare(Equal, low, high), self.compare(Equal, high, 0.0));
        let diagonal = self.select(is_origin, 0.0, 1.0);
        let slope = self.select(is_diagonal, diagonal, slope);
        let mut angle = self.odd_polynomial(slope, &ATAN);
        let side = self.binary(Op::Math(COPYSIGN), 1.0, x);
        for (is_mirrored, whole) in [(is_steep, FRAC_PI_2), (self.compare(Less, side, 0.0), PI)] {
            let image = self.binary(Op::Sub, whole, angle);
            angle = self.select(is_mirrored, image, angle);
        }
        self.binary(Op::Math(COPYSIGN), angle, y)
    }

    /// `value`, or `x` itself where an odd function with a slope of 1 rounds to that, as at -0.
    fn unless_tiny(&mut self, x: NodeId, value: NodeId) -> NodeId {
        let is_tiny = self.is_within(x, 1.0 / 4096.0);
        self.select(is_tiny, x, value)
    }

    fn is_within(&mut self, x: NodeId, limit: f32) -> NodeId {
        let size = self.graph.unary(Op::Abs, x);
        self.compare(LessEqual, size, limit)
    }

    fn clamp(&mut self, x: NodeId, lo: f32, hi: f32) -> NodeId {
        let raised = self.binary(Op::Max, x, lo);
        self.binary(Op::Min, raised, hi)
    }

    /// The whole number nearest to `x * factor`, which must be under 2^22 in size.
    fn rounded_product(&mut self, x: NodeId, factor: f32) -> NodeId {
        let shifted = self.mul_add(x, factor, ROUNDER);
        self.binary(Op::Sub, shifted, ROUNDER)
    }

    /// `x - k * period`, for a period that is given in `parts`.
    fn remainder(&mut self, x: NodeId, k: NodeId, parts: &[f32]) -> NodeId {
        parts.iter().fold(x, |rest, &part| self.mul_add(k, -part, rest))
    }

    /// `x + x^3 * polynomial(x^2)`
    fn odd_polynomial(&mut self, x: NodeId, terms: &[f32]) -> NodeId {
        let square = self.binary(Op::Mul, x, x);
        let (cube, rest) = (self.binary(Op::Mul, square, x), self.polynomial(square, terms));
        self.mul_add(cube, rest, x)
    }

    fn polynomial(&mut self, x: NodeId, terms: &[f32]) -> NodeId {
        let horner = |this: &mut Self, x: NodeId, terms: &[f32]| {
            let first = this.node(terms[0]);
            terms[1..].iter().fold(first, |sum, &term| this.mul_add(sum, x, term))
        };
        if !self.is_scalar || terms.len() < 6 {
            return horner(self, x, terms);
        }
        // The last term is added last, since it is most of the value.
        let (last, square) = (terms[terms.len() - 1], self.binary(Op::Mul, x, x));
        let [odd, even] = [1, 2].map(|power| {
            let terms = terms.iter().rev().skip(power).step_by(2).rev();
            horner(self, square, &Vec::from_iter(terms.copied()))
        });
        let slope = self.mul_add(even, x, odd);
        self.mul_add(slope, x, last)
    }

    fn node(&mut self, value: impl Into<Value>) -> NodeId {
        match value.into() {
            Value::Node(node) => node,
            Value::Literal(value) => self.graph.float(value, value.into(), Ty::F32),
        }
    }

    fn binary(&mut self, op: Op, a: impl Into<Value>, b: impl Into<Value>) -> NodeId {
        let (a, b) = (self.node(a), self.node(b));
        self.graph.binary(op, a, b)
    }

    fn compare(&mut self, kind: Comparison, a: impl Into<Value>, b: impl Into<Value>) -> NodeId {
        self.binary(Op::Compare(kind), a, b)
    }

    fn select(
        &mut self,
        test: NodeId,
        then: impl Into<Value>,
        otherwise: impl Into<Value>,
    ) -> NodeId {
        let (then, otherwise) = (self.node(then), self.node(otherwise));
        self.graph.select(test, then, otherwise)
    }

    fn mul_add(&mut self, a: NodeId, b: impl Into<Value>, added: impl Into<Value>) -> NodeId {
        let (b, added) = (self.node(b), self.node(added));
        if self.fuses {
            return self.graph.make(Op::Math(Math::FMA), &[a, b, added], Ty::F32);
        }
        let product = self.binary(Op::Mul, a, b);
        self.binary(Op::Add, product, added)
    }
}
