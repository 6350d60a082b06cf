//! Float expressions. A literal or an integer is only ever the partner of a real float, whose
//! width it takes.

use super::{Generator, Typed};
use crate::print::word;
use crate::tree::{Binary::*, Function::*, *};

impl Generator {
    pub(super) fn float_literal(&mut self, kind: Kind) -> Expr {
        let values =
            [0.0, 1.0, -1.0, 2.0, 0.5, 0.25, 3.0, 0.1, -0.3, 127.5, 255.0, 1e-3, 65536.0, -7.75];
        Expr::leaf(Op::Float(self.pick(&values)), kind)
    }

    fn float_constant(&mut self, kind: Kind) -> Expr {
        let (name, single, double) = self.pick(&[
            ("MIN", f32::MIN, f64::MIN),
            ("MAX", f32::MAX, f64::MAX),
            ("MIN_POSITIVE", f32::MIN_POSITIVE, f64::MIN_POSITIVE),
            ("EPSILON", f32::EPSILON, f64::EPSILON),
            ("INFINITY", f32::INFINITY, f64::INFINITY),
            ("NEG_INFINITY", f32::NEG_INFINITY, f64::NEG_INFINITY),
            ("NAN", f32::NAN, f64::NAN),
            ("PI", std::f32::consts::PI, std::f64::consts::PI),
        ]);
        let value = if kind == Kind::F32 { single.into() } else { double };
        Expr::leaf(Op::Float(value), kind)
            .under(Op::Spelled(format!("{}::{name}", word(kind))), kind)
    }

    pub(super) fn float_partner(&mut self, kind: Kind, depth: u32) -> Expr {
        let ty = self.type_of(kind);
        let has_integers = self.types.iter().any(|ty| ty.kind() == Kind::Int);
        match self.rng.u8(..12) {
            0 if self.chance(50) => self.float_constant(kind),
            0 | 1 => self.float_literal(kind),
            2 | 3 => self.parameter(ty, None).expr,
            4 => Expr::int(self.rng.i8(..)).under(Op::Cast { ty, spelled: false }, kind),
            5..=7 if has_integers => {
                self.expr(Kind::Int, depth).expr.under(Op::Cast { ty, spelled: false }, kind)
            }
            _ => self.expr(kind, depth).expr,
        }
    }

    pub(super) fn float(&mut self, kind: Kind, depth: u32) -> Expr {
        let ty = self.type_of(kind);
        if depth == 0 {
            let other = self.any_type().kind();
            let leaf = self.leaf(other).expr;
            return if other == kind {
                leaf
            } else {
                leaf.under(Op::Cast { ty, spelled: true }, kind)
            };
        }
        let a = self.expr(kind, depth - 1).expr;
        let depth = self.rng.u32(..depth);
        if self.oddity(25) {
            return match self.rng.u8(..4) {
                0 if kind == Kind::F32 => Expr::call(Halve, vec![a]),
                1 => Expr::call(Sqrt, vec![a]),
                _ => a.binary(Div, self.float_partner(kind, depth)),
            };
        }
        match self.rng.u8(..16) {
            0..=8 => {
                let (op, b) = (self.pick(&[Add, Sub, Mul]), self.float_partner(kind, depth));
                if self.chance(30) { b.binary(op, a) } else { a.binary(op, b) }
            }
            9 | 10 => Expr::call(
                self.pick(&[Min, Max, AbsDiff]),
                vec![a, self.float_partner(kind, depth)],
            ),
            11 => Expr::call(
                Fma,
                vec![a, self.float_partner(kind, depth), self.float_partner(kind, 0)],
            ),
            12 => Expr::call(self.pick(&[Abs, Round, Floor, Ceil, Trunc]), vec![a]),
            13 if self.chance(50) => a.under(Op::Neg, kind),
            13 => {
                let ends = [self.pick(&[-1.0, 0.0, 0.5]), self.pick(&[1.0, 6.0, 255.0])];
                let [least, most] = ends.map(|end| Expr::leaf(Op::Float(end), kind));
                Expr::call(Clamp, vec![a, least, most])
            }
            _ => {
                let (condition, b) = (self.condition(depth), self.float_partner(kind, depth));
                Expr::new(Op::If, kind, vec![condition, a, b])
            }
        }
    }

    /// These are not exact, so they come last, where no choice hangs on them.
    pub(super) fn transcendental(&mut self, value: Typed) -> Typed {
        let (kind, function) = (
            value.expr.kind,
            self.pick(&[
                Exp, Exp, Exp, Exp, Ln, Log10, Pow, Sin, Cos, Tanh, Atan2, Tan, Asin, Acos, Atan,
                Log2,
            ]),
        );
        match (kind, function) {
            (Kind::Bool | Kind::Int, _) => value,
            (_, Pow | Atan2) => {
                Typed::plain(Expr::call(function, vec![value.expr, self.float_partner(kind, 0)]))
            }
            _ => Typed::plain(Expr::call(function, vec![value.expr])),
        }
    }
}
