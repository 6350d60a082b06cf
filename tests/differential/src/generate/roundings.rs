//! The ways to spell a shift that rounds, and some that only look like one.

use super::{Generator, Typed};
use crate::tree::{Binary::*, *};

impl Generator {
    /// `value >> count`, to the nearest or nearly so, as a call of a helper.
    pub(super) fn rounded(&mut self, value: Typed, count: Typed) -> Typed {
        let ty = if value.fits(Ty::I16) {
            Ty::I16
        } else {
            self.pick(&[Ty::I32, Ty::I32, Ty::I32, Ty::U32, Ty::I64])
        };
        let parameters = vec![(self.global_var("v"), ty), (self.global_var("n"), Ty::U8)];
        let [v, n] = [0, 1].map(|at| Expr::index(parameters[at].0));
        let n = Expr::call(Function::Min, vec![n, Expr::int(31)]);
        let returns = if ty == Ty::I64 { ty } else { Ty::I32 };
        let body = Typed::plain(self.rounding(&v, &n)).converted(returns, true, true).expr;
        let value = if value.fits(ty) { value } else { value.converted(ty, self.chance(50), true) };
        let id = self.kernel.callees.len();
        self.kernel.callees.push(Callee {
            name: format!("helper{id}"),
            parameters,
            returns: Some(returns),
            shape: Vec::new(),
            body,
        });
        Typed::of_type(Expr::new(Op::Apply(id), Kind::Int, vec![value.expr, count.expr]), returns)
    }

    fn rounding(&mut self, v: &Expr, n: &Expr) -> Expr {
        let with = |a: &Expr, op: Binary, b: &Expr| a.clone().binary(op, b.clone());
        let choice = |test: &Expr, then: Expr, otherwise: Expr| {
            Expr::new(Op::If, Kind::Int, vec![test.clone(), then, otherwise])
        };
        let negated = |value: &Expr| value.clone().under(Op::Neg, Kind::Int);
        let (zero, one) = (Expr::int(0), Expr::int(1));
        // Each of these makes a near miss, which must not be taken for the real thing.
        let error = Expr::int(if self.chance(12) { self.pick(&[-1, 1]) } else { 0 });
        let (sign, above) =
            (self.pick(&[Lt, Lt, Lt, Lt, Le, Gt]), self.pick(&[Gt, Gt, Gt, Gt, Ge]));
        let (whole, is_negative) = (with(&one, Shl, n), with(v, sign, &zero));
        let half = with(&whole, Shr, &one).binary(Add, error.clone());
        let lowering = choice(&is_negative, one.clone(), zero.clone());
        let ties_up = |value: &Expr| with(value, Add, &half).binary(Shr, n.clone());
        match self.rng.u8(..8) {
            0..=2 => {
                let mask = with(&whole, Sub, &one);
                let threshold = with(&mask, Shr, &one).binary(Add, lowering).binary(Add, error);
                let carries = with(v, And, &mask).binary(above, threshold);
                with(v, Shr, n).binary(Add, choice(&carries, one, zero))
            }
            3 => choice(&is_negative, negated(&ties_up(&negated(v))), ties_up(v)),
            4 => {
                let moved = with(v, Add, &choice(&is_negative, negated(&half), half.clone()));
                Expr::call(Function::DivTrunc, vec![moved, whole])
            }
            5 => ties_up(&with(v, Sub, &lowering)),
            6 => {
                let size = ties_up(&Expr::call(Function::Abs, vec![v.clone()]));
                choice(&is_negative, Expr::int(-1), one).binary(Mul, size)
            }
            _ => ties_up(v),
        }
    }

    /// A count of at most 31: a literal, a parameter or `data` brought into range.
    pub(super) fn rounding_count(&mut self, data: Option<Typed>) -> Typed {
        match data {
            Some(data) if self.chance(60) => data.negated().clamped(0, 31),
            Some(data) => data.binary(And, Typed::int(self.pick(&[7, 15, 31]))),
            None if self.chance(50) => Typed::int(self.pick(&[0, 1, 2, 7, 8, 15, 16, 30, 31])),
            None => {
                let least = self.rng.i128(0..=1);
                self.parameter(Ty::U8, Some((least, 31)))
            }
        }
    }

    /// `sat((a * b + 2^30) >> 31)`
    pub(super) fn q31_product(&mut self, a: Typed, b: Typed) -> Typed {
        let raised = a.binary(Mul, b).binary(Add, Typed::int(1 << 30));
        raised.binary(Shr, Typed::int(31)).converted(Ty::I32, true, true)
    }
}
