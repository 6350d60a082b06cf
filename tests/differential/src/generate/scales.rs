//! A stage of a chain that crops, shrinks, enlarges or resizes the one before.

use super::{Generator, Typed};
use crate::tree::{Binary::*, *};

impl Generator {
    /// `value`, which is over `axes` at `indices`, at other positions. `axes` become its new ones.
    /// With `has_rim` it may be read a little outside them.
    pub(super) fn rescaled(
        &mut self,
        mut value: Typed,
        axes: &mut [Size],
        indices: &[usize],
        has_rim: bool,
        may_resize: bool,
    ) -> Typed {
        let ways = if may_resize { 6 } else { 4 };
        let (mut way, has_rim) = (self.rng.u8(..ways), has_rim && !has_a_remainder(&value.expr));
        for (axis, &var) in axes.iter_mut().zip(indices) {
            let own = Expr::index(var);
            // A check on literals alone that fails would rightly fail the build.
            let is_named = axis.as_literal().is_none();
            let (position, length) = match way {
                0 | 1 => {
                    let step = self.pick(&[2, 2, 2, 3, 4]);
                    let first = self.rng.i64(0..step) * i64::from(self.chance(30));
                    let divisor = axis.divisor * step;
                    (Expr::affine([(own, step)], first), Size { divisor, ..axis.clone() })
                }
                2 if axis.divisor == 1 => {
                    let factor = self.pick(&[2, 2, 3]);
                    (own.binary(Div, Expr::int(factor)), axis.times(factor))
                }
                3 if is_named => (self.origin().binary(Add, own), axis.plus(-3)),
                4 | 5 if is_named && may_resize => self.resized(own, axis, has_rim),
                _ => continue,
            };
            // The position may serve as a value too, and must then stay as it is written.
            if value.expr.kind == Kind::Int && self.chance(15) {
                let low = Expr::index(var).under(Op::Wrap { ty: Ty::U8, spelled: true }, Kind::Int);
                value = value.binary(Add, Typed::of_type(low, Ty::U8));
            }
            replace(&mut value.expr, var, &position);
            *axis = length;
            if self.chance(25) {
                way = self.rng.u8(..ways + 2);
            }
        }
        value
    }

    /// Where a crop starts, which is mostly within 3 of the edge.
    pub(super) fn origin(&mut self) -> Expr {
        let (ty, bounds) =
            self.pick(&[(Ty::U8, Some((0, 3))), (Ty::U16, None), (Ty::U32, None), (Ty::I32, None)]);
        let origin = self.parameter(ty, bounds).expr;
        if let Op::Var(var) = origin.op {
            self.kernel.small.push(var);
        }
        if ty == Ty::I32 { Expr::call(Function::Abs, vec![origin]) } else { origin }
    }

    /// The position of `own` along `axis`, and a new length for `own`.
    fn resized(&mut self, own: Expr, axis: &Size, has_rim: bool) -> (Expr, Size) {
        let usual = self.kernel.sizes[axis.first_name().expect("it is named")].usual;
        let length = self.size("R", usual);
        self.kernel.sizes.iter_mut().for_each(|size| size.outside = None);
        let at_least =
            |size: &Size, least| Expr::call(Function::Max, vec![size.to_expr(), Expr::int(least)]);
        let (from, to) = (at_least(axis, 0), at_least(&length, 1));
        let position = match self.rng.u8(..3) {
            // The centres are aligned, so the first position may be -1.
            0 if has_rim => {
                let twice = Expr::affine([(own, 2)], 1).binary(Mul, from).binary(Div, to);
                twice.binary(Sub, Expr::int(1)).binary(Shr, Expr::int(1))
            }
            1 if has_rim => {
                let step = self.parameter(Ty::U8, Some((0, 40))).expr;
                own.binary(Mul, step).binary(Shr, Expr::int(4))
            }
            _ => own.binary(Mul, from).binary(Div, to),
        };
        (position, length)
    }
}

/// `%` needs a dividend that cannot be negative.
fn has_a_remainder(expr: &Expr) -> bool {
    expr.op == Op::Binary(Rem) || expr.args.iter().any(has_a_remainder)
}

pub(super) fn replace(expr: &mut Expr, var: usize, new: &Expr) {
    match expr.op == Op::Var(var) {
        true => *expr = new.clone(),
        false => expr.args.iter_mut().for_each(|arg| replace(arg, var, new)),
    }
}
