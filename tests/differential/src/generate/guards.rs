//! Accesses that only a condition keeps on their axis, for some arguments or for all.

use super::{Generator, Source, Typed};
use crate::tree::{Binary::*, *};

/// A loop index over a size that the caller chooses, and the length of another axis.
struct Walk {
    index: Typed,
    own: Size,
    other: Size,
}

impl Generator {
    /// A loop's index beside a new size, so that no index is outside at every size.
    fn walk(&mut self) -> Option<Walk> {
        let is_free = |size: &Size| {
            size.first_name().is_some_and(|id| self.kernel.sizes[id].outside.is_none())
        };
        let suits = |open: &&super::Loop| !open.data && open.range.0 >= 0 && is_free(&open.extent);
        let loops = Vec::from_iter(self.scope.loops.iter().filter(suits).cloned());
        let open = self.pick_if_any(loops)?;
        let other = self.size("M", self.kernel.sizes[open.extent.first_name()?].usual * 3 / 2);
        self.kernel.sizes.last_mut()?.outside = None;
        Some(Walk { index: Typed::new(Expr::index(open.var), open.range), own: open.extent, other })
    }

    /// A test of indices, sizes and parameters, now and then with one of data.
    fn guard(&mut self, walk: &Walk, at: &Expr, depth: u32) -> Expr {
        let (x, near) = (walk.index.expr.clone(), self.parameter(Ty::U8, Some((0, 3))).expr);
        let (length, small) = (walk.other.to_expr(), Expr::int(self.pick(&[2, 2, 3, 4, 16])));
        let order = self.pick(&[Lt, Lt, Lt, Le, Ge, Gt, Eq, Ne]);
        match self.rng.u8(..if depth > 0 { 16 } else { 11 }) {
            0 | 1 => at.clone().binary(self.pick(&[Lt, Lt, Le]), length),
            2 => x.binary(order, length),
            3 => x.binary(self.pick(&[Ge, Ge, Gt, Ne, Eq]), near),
            4 => x.binary(Add, near).binary(order, walk.own.to_expr()),
            5 => x.binary(Rem, small).binary(self.pick(&[Eq, Ne, Lt]), near),
            6 => x.binary(self.pick(&[Div, Mul, And]), small).binary(order, length),
            7 => self.parameter(Ty::Bool, None).expr,
            8 => length.binary(self.pick(&[Gt, Ge]), self.pick(&[near, walk.own.to_expr()])),
            9 => self.warped(walk.index.clone(), &walk.other).expr.binary(order, length),
            10 => match self.pick_if_any(self.scope.loops.clone()) {
                Some(open) => Expr::index(open.var).binary(order, x),
                None => near.binary(Gt, Expr::int(0)),
            },
            11 => self.guard(walk, at, depth - 1).under(Op::Not, Kind::Bool),
            12 => self
                .guard(walk, at, depth - 1)
                .binary(self.pick(&[AndThen, And]), self.condition(0)),
            _ => {
                let op = self.pick(&[AndThen, AndThen, OrElse, And, Or, Xor, Eq]);
                self.guard(walk, at, depth - 1).binary(op, self.guard(walk, at, depth - 1))
            }
        }
    }

    /// An element of a new operand, and a condition that may or may not keep it in bounds.
    pub(super) fn guarded_access(&mut self, ty: Ty, role: Role) -> Option<(Source, Expr, Expr)> {
        let walk = self.walk()?;
        let (x, near) = (walk.index.clone(), self.parameter(Ty::U8, Some((0, 3))));
        let step = Typed::int(self.pick(&[2, 2, 4, 16]));
        let at = match self.rng.u8(..10) {
            0 => x.expr,
            1 | 2 => x.binary(self.pick(&[Add, Sub]), near).expr,
            3 => x.expr.binary(Sub, walk.other.to_expr()).binary(Add, near.expr),
            4 => x.clone().binary(Sub, x.binary(Rem, step)).binary(Add, near).expr,
            5 => {
                let start = x.clone().binary(Div, step.clone()).binary(Mul, Typed::int(5));
                start.binary(Add, self.pick(&[x.binary(Rem, step), near])).expr
            }
            6 => {
                let turns = self.guard(&walk, &x.expr, 0);
                Typed::select(turns, x.binary(Add, near.clone()), near).expr
            }
            _ => self.warped(x, &walk.other).expr,
        };
        let (source, guard) =
            (self.operand(ty, vec![walk.other.clone()], role), self.guard(&walk, &at, 2));
        let access = Expr::new(Op::At, ty.kind(), vec![source.base.expr.clone(), at]);
        Some((source, access, guard))
    }

    /// `if x < M { b[x] } else { 0 }`, or `if M > 0 { max(b) } else { 0 }`.
    pub(super) fn guarded_integer(&mut self) -> Option<Typed> {
        let ty = self.type_of(Kind::Int);
        let (source, mut access, guard) = self.guarded_access(ty, Role::Input)?;
        match self.rng.u8(..8) {
            0 => {
                access = source
                    .base
                    .expr
                    .clone()
                    .under(Op::ReduceArray(Reduction::Max, Vec::new()), Kind::Int)
            }
            1 => {
                access.args[1] =
                    access.args[1].clone().under(Op::Border(Border::Reflect), Kind::Int)
            }
            _ => {}
        }
        let (value, otherwise) =
            (source.base.renamed(access), Typed::int(self.literal_for(&source.base)));
        Some(match self.chance(75) {
            true => Typed::select(guard, value, otherwise),
            false => Typed::select(guard.under(Op::Not, Kind::Bool), otherwise, value),
        })
    }

    /// `inside(access)`, spelled as comparisons where the lengths have a spelling.
    pub(super) fn within(&mut self, source: &Source, access: &Expr) -> Expr {
        let inside = access.clone().under(Op::Inside, Kind::Bool);
        let has_border = access.args.iter().any(|index| matches!(index.op, Op::Border(_)));
        if !matches!(source.base.expr.op, Op::Array(_))
            || self.has_loop(access)
            || has_border
            || self.chance(50)
        {
            return inside;
        }
        let on_axis = |(index, axis): (&Expr, &Size)| {
            let not_below = Expr::int(0).binary(Le, index.clone());
            not_below.binary(AndThen, index.clone().binary(Lt, axis.to_expr()))
        };
        let tests = access.args[1..].iter().zip(&source.axes).map(on_axis);
        tests.reduce(|all, next| all.binary(AndThen, next)).unwrap_or(inside)
    }

    /// `a`, plus something that is 0 as long as each use of an outside result sees the one value that
    /// was tested.
    pub(super) fn with_fickle_zero(&mut self, a: Typed) -> Typed {
        let length = self.pick(&[3, 4, 16]);
        let key =
            if self.chance(70) && !self.has_loop(&a.expr) { a.clone() } else { Typed::int(1) };
        let narrows = key.expr.clone().binary(Ne, Expr::int(key.least));
        // A narrowed argument must stay the same argument, so this takes no `sat` that could vanish.
        let key = if key.fits(Ty::U8) { key } else { key.binary(And, Typed::int(255)) };
        let call = Expr::call(Function::Fickle, vec![key.expr]);
        let ramp = Role::Table((0..length).map(Expr::int).collect());
        let ramp = self.operand(Ty::U8, vec![Size::literal(length)], ramp).base.expr;
        let entry = |at| match self.scope.shape {
            Some(_) => Expr::new(Op::Gather, Kind::Int, vec![ramp.clone(), at]),
            None => Expr::new(Op::At, Kind::Int, vec![ramp.clone(), at]),
        };
        let mut zero = entry(call.clone()).binary(Sub, call.clone());
        if self.scope.shape.is_none() && self.chance(30) {
            let binder = Binder { var: self.global_var("turn"), inclusive: false, data: false };
            zero = Expr::new(
                Op::Reduce(Reduction::Sum, vec![binder]),
                Kind::Int,
                vec![Expr::int(0), Expr::int(self.pick(&[2, 40])), zero],
            );
        }
        let zero = Typed::new(zero, (-255 * 40, 255 * 40));
        let first = if self.chance(40) { narrows } else { self.condition(0) };
        let fits = call.binary(Lt, Expr::int(length));
        let zero = match self.chance(70) {
            true => Typed::select(first.binary(AndThen, fits), zero, Typed::int(0)),
            false => Typed::select(
                first.binary(OrElse, fits.under(Op::Not, Kind::Bool)),
                Typed::int(0),
                zero,
            ),
        };
        a.binary(Add, zero)
    }
}
