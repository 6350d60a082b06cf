//! An expression with the range that the manual promises for it.

use crate::tree::*;

#[derive(Clone, Debug)]
pub struct Typed {
    pub expr: Expr,
    /// Only for integers.
    pub least: i128,
    pub most: i128,
}

fn hull(values: impl IntoIterator<Item = i128> + Clone) -> (i128, i128) {
    (
        values.clone().into_iter().fold(i128::MAX, i128::min),
        values.into_iter().fold(i128::MIN, i128::max),
    )
}

impl Typed {
    pub fn new(expr: Expr, (least, most): (i128, i128)) -> Self {
        Self { expr, least, most }
    }

    pub fn plain(expr: Expr) -> Self {
        Self::new(expr, (0, 1))
    }

    pub fn of_type(expr: Expr, ty: Ty) -> Self {
        Self::new(expr, ty.limits())
    }

    pub fn int(value: i128) -> Self {
        Self::new(Expr::int(value), (value, value))
    }

    pub fn range(&self) -> (i128, i128) {
        (self.least, self.most)
    }

    /// The same range for another expression.
    pub fn renamed(&self, expr: Expr) -> Self {
        Self::new(expr, self.range())
    }

    pub fn magnitude(&self) -> i128 {
        self.least.saturating_neg().max(self.most)
    }

    pub fn fits(&self, ty: Ty) -> bool {
        ty.limits().0 <= self.least && self.most <= ty.limits().1
    }

    pub fn converted(self, ty: Ty, saturate: bool, spelled: bool) -> Self {
        let op = if saturate { Op::Sat { ty, spelled } } else { Op::Wrap { ty, spelled } };
        Self::of_type(self.expr.under(op, Kind::Int), ty)
    }

    pub fn select(condition: Expr, then: Self, otherwise: Self) -> Self {
        let range = (then.least.min(otherwise.least), then.most.max(otherwise.most));
        Self::new(
            Expr::new(Op::If, then.expr.kind, vec![condition, then.expr, otherwise.expr]),
            range,
        )
    }

    fn corners(&self, other: &Self, f: impl Fn(i128, i128) -> i128) -> (i128, i128) {
        let (a, b) = (self, other);
        hull([f(a.least, b.least), f(a.least, b.most), f(a.most, b.least), f(a.most, b.most)])
    }

    /// A range that saturates is far too wide to be kept.
    pub fn binary(self, op: Binary, other: Self) -> Self {
        let ones =
            (1i128 << (128 - self.magnitude().max(other.magnitude()).leading_zeros()).min(126)) - 1;
        let range = match op {
            Binary::Add => self.corners(&other, i128::saturating_add),
            Binary::Sub => self.corners(&other, i128::saturating_sub),
            Binary::Mul => self.corners(&other, i128::saturating_mul),
            Binary::Div => self.corners(&other, |a, b| a / b),
            Binary::Rem => (0, other.most - 1),
            Binary::Shl => self.corners(&other, |a, count| a.saturating_mul(1 << count)),
            Binary::Shr => self.corners(&other, |a, count| a >> count),
            Binary::And if other.least >= 0 => (0, other.most),
            Binary::And if self.least >= 0 => (0, self.most),
            _ if self.least >= 0 && other.least >= 0 => (0, ones),
            _ => (-ones - 1, ones),
        };
        Self::new(self.expr.binary(op, other.expr), range)
    }

    pub fn negated(self) -> Self {
        Self::new(self.expr.under(Op::Neg, Kind::Int), (-self.most, -self.least))
    }

    /// `!self`, where that has the type `ty`.
    pub fn inverted(self, ty: Ty) -> Self {
        let ones = if ty.limits().0 == 0 { ty.limits().1 } else { -1 };
        Self::new(self.expr.under(Op::Not, Kind::Int), (ones - self.most, ones - self.least))
    }

    pub fn abs(self) -> Self {
        let most = self.magnitude();
        Self::new(Expr::call(Function::Abs, vec![self.expr]), (0, most))
    }

    pub fn clamped(self, least: i128, most: i128) -> Self {
        let args = vec![self.expr, Expr::int(least), Expr::int(most)];
        Self::new(Expr::call(Function::Clamp, args), (least, most))
    }

    pub fn call(self, function: Function, other: Self) -> Self {
        let range = match function {
            Function::Min => self.corners(&other, i128::min),
            Function::Max => self.corners(&other, i128::max),
            Function::AbsDiff => (0, self.corners(&other, |a, b| (a - b).abs()).1),
            Function::ModFloor if other.least > 0 => (0, other.most - 1),
            Function::ModFloor => (other.least + 1, 0),
            Function::DivTrunc => self.corners(&other, |a, b| a / b),
            _ => self.corners(&other, |a, b| (a * b.signum()).div_euclid(b.abs())),
        };
        Self::new(Expr::call(function, vec![self.expr, other.expr]), range)
    }
}
