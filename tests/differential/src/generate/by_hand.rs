//! Spellings that users bring from C and from NumPy, of what the language has a shorter way to say.

use super::{Generator, Typed};
use crate::tree::{Binary::*, *};

impl Generator {
    /// `stmt`, a store over `shape`, with the reduction that it stores as a variable and a loop.
    pub(super) fn with_a_loop(&mut self, stmt: Stmt, shape: &[Size]) -> Stmt {
        use Reduction::{Max, Min, Sum};
        let Stmt::Store { target, fresh, mut value, ty } = stmt.clone() else { return stmt };
        if matches!(value.op, Op::Sat { .. } | Op::Wrap { .. }) {
            value = value.args.remove(0);
        }
        let (Op::Reduce(kind @ (Sum | Min | Max), binders), Kind::Int, Kind::Int) =
            (value.op, value.kind, ty.kind())
        else {
            return stmt;
        };
        let (var, own) =
            (self.global_var("total"), self.pick(&[Ty::I32, Ty::I32, Ty::U16, Ty::I64]));
        let (total, term) = (Expr::index(var), value.args.pop().expect("a reduction has a term"));
        let beats =
            (kind == Max && self.chance(50)).then(|| term.clone().binary(Gt, total.clone()));
        let (start, step) = match kind {
            Sum => (self.pick(&[0, 0, 7]), total.clone().binary(Add, term)),
            _ if beats.is_some() => (own.limits().0, term),
            Min => (own.limits().1, Expr::call(Function::Min, vec![total.clone(), term])),
            _ => (own.limits().0, Expr::call(Function::Max, vec![term, total.clone()])),
        };
        let stored = |target: Expr, value: Expr, ty: Ty| {
            let value = value.under(Op::Wrap { ty, spelled: false }, Kind::Int);
            Stmt::Store { target, fresh: Vec::new(), value, ty }
        };
        let mut steps = vec![stored(total.clone(), step, own)];
        if let Some(condition) = beats {
            steps = vec![Stmt::If { condition, then: steps, otherwise: Vec::new() }];
        }
        let body = vec![
            Stmt::LetMut { var, ty: own, value: Expr::int(start) },
            Stmt::For { binders, bounds: value.args, body: steps },
            stored(target, total, ty),
        ];
        let binders = fresh.into_iter().map(|var| Binder { var, inclusive: false, data: false });
        let bounds = shape.iter().flat_map(|axis| [Expr::int(0), axis.to_expr()]);
        Stmt::For { binders: binders.collect(), bounds: bounds.collect(), body }
    }

    /// A chain of windows as sums of slices, each of the array that the `let` before has named.
    pub(super) fn chain_of_slices(&mut self) {
        let mut axes = vec![self.size("H", 9), self.size("W", 70)];
        self.kernel.sizes.iter_mut().for_each(|size| size.outside = None);
        self.kernel.scratch = self.pick(&[Some(0), Some(100), Some(256), Some(640), None]);
        let ty = self.pick(&[Ty::U8, Ty::U8, Ty::I8, Ty::I16]);
        let mut last = self.operand(ty, axes.clone(), Role::Input).base;
        for _ in 0..self.rng.u8(2..=4) {
            let lost = [(); 2].map(|()| self.pick(&[0, 1, 2, 2]));
            let term = |_| {
                let cuts = lost.map(|lost| {
                    let start = self.rng.i64(0..=lost);
                    let stop = (start < lost).then_some(start - lost);
                    Subscript::Slice { start: Some(start), stop, step: 1 }
                });
                let slice = last.renamed(last.expr.clone().under(Op::Cut(cuts.into()), Kind::Int));
                slice.binary(Mul, Typed::int(self.pick(&[1, 1, 2, -1])))
            };
            let [a, b, c] = [(); 3].map(term);
            let value = match self.rng.u8(..3) {
                0 => a.call(Function::Max, b).call(Function::Min, c),
                1 => a.binary(Add, b).binary(Add, c).binary(Shr, Typed::int(1)),
                _ => a.call(Function::AbsDiff, b).binary(Add, c),
            };
            let var = self.global_var(NAMED_ARRAY);
            last = value.renamed(Expr::index(var));
            self.kernel.body.push(Stmt::Let { vars: vec![var], values: vec![value.expr] });
            axes.iter_mut().zip(lost).for_each(|(axis, lost)| *axis = axis.plus(-lost));
        }
        let ty = self.pick(&[Ty::U8, Ty::I16, Ty::I32]);
        let target = self.operand(ty, axes, Role::Output).base.expr;
        let value = self.fitted(last, ty).expr;
        self.kernel.body.push(Stmt::Store { target, fresh: Vec::new(), value, ty });
    }
}

/// `position`, kept on `axis` by `min` and `max`, or mirrored at its start by `abs`.
pub(super) fn kept_on(axis: &Size, position: Expr, mirrors: bool) -> Expr {
    let raised = match mirrors {
        true => Expr::call(Function::Abs, vec![position]),
        false => Expr::call(Function::Max, vec![position, Expr::int(0)]),
    };
    Expr::call(Function::Min, vec![raised, axis.to_expr().binary(Sub, Expr::int(1))])
}

/// `then` where each position is on its axis and else 0, by comparisons that test for the one or,
/// with `asks_if_outside`, for the other.
pub(super) fn where_on(axes: &[(Size, Expr)], then: Typed, asks_if_outside: bool) -> Typed {
    let (below, above, join) = if asks_if_outside { (Lt, Ge, OrElse) } else { (Ge, Lt, AndThen) };
    let ends = |(axis, at): &(Size, Expr)| {
        [at.clone().binary(below, Expr::int(0)), at.clone().binary(above, axis.to_expr())]
    };
    let test = axes.iter().flat_map(ends).reduce(|a, b| a.binary(join, b)).expect("an axis");
    match asks_if_outside {
        true => Typed::select(test, Typed::int(0), then),
        false => Typed::select(test, then, Typed::int(0)),
    }
}
