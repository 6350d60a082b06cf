//! Integer and `bool` expressions, and the leaves of every kind.

use super::{Family, Generator, Scope, Typed};
use crate::print::word;
use crate::tree::{Binary::*, *};
use crate::widths::written_type;

impl Generator {
    pub(super) fn expr(&mut self, kind: Kind, depth: u32) -> Typed {
        let value = match kind {
            Kind::Int => self.integer(depth),
            Kind::Bool => Typed::plain(self.condition(depth)),
            _ => Typed::plain(self.float(kind, depth)),
        };
        self.scope.recent.push(value.clone());
        value
    }

    /// Never a literal.
    pub(super) fn leaf(&mut self, kind: Kind) -> Typed {
        let of_kind = |values: &[Typed]| {
            Vec::from_iter(values.iter().filter(|v| v.expr.kind == kind).cloned())
        };
        let own = self.scope.storing.clone().and_then(|storing| storing.1);
        let choices = match self.rng.u8(..12) {
            _ if self.scope.in_helper => of_kind(&self.scope.values),
            0 | 1 => of_kind(&self.scope.recent),
            2..=5 => of_kind(&self.scope.values),
            6 => of_kind(own.as_slice()),
            7 | 8 if !self.scope.storageless => {
                let read = |&(var, ty): &(usize, Ty)| {
                    Typed::of_type(Expr::leaf(Op::Var(var), ty.kind()), ty)
                };
                of_kind(&Vec::from_iter(self.scope.variables.iter().map(read)))
            }
            9 if kind == Kind::Int && self.oddity(100) => self.indices_and_sizes(),
            _ => Vec::new(),
        };
        match self.pick_if_any(choices) {
            Some(value) => value,
            None if self.scope.shape.is_some() => self.whole_leaf(kind),
            None => self.element(kind),
        }
    }

    fn indices_and_sizes(&self) -> Vec<Typed> {
        let indices =
            self.scope.loops.iter().map(|open| Typed::new(Expr::index(open.var), open.range));
        let sizes = (0..self.kernel.sizes.len()).map(Size::named);
        indices
            .chain(sizes.map(|size| Typed::new(size.to_expr(), (0, self.greatest(&size)))))
            .collect()
    }

    pub(super) fn parameter(&mut self, ty: Ty, bounds: Option<(i128, i128)>) -> Typed {
        let mut fixed = self.kernel.parameters.iter().filter(|old| !old.mutable);
        let same = fixed.find(|old| (old.ty, old.bounds) == (ty, bounds));
        let var = match same.map(|old| old.var) {
            Some(var) if self.kernel.parameters.len() > 3 || self.chance(40) => var,
            _ => {
                let var = self.global_var("p");
                self.kernel.parameters.push(Parameter { var, ty, bounds, mutable: false });
                var
            }
        };
        Typed::new(Expr::leaf(Op::Var(var), ty.kind()), bounds.unwrap_or(ty.limits()))
    }

    /// A number near the edge of a lane, or within the range of `other`.
    pub(super) fn literal_for(&mut self, other: &Typed) -> i128 {
        let (least, most) = (other.least.max(i64::MIN.into()), other.most.min(u64::MAX.into()));
        match self.rng.u8(..8) {
            0..=2 => self.rng.i128(0..=9),
            3 | 4 if least <= most => self.rng.i128(least..=most),
            5 if least <= most => {
                self.pick(&[least, least + 1, most / 2, most / 2 + 1, most - 1, most])
            }
            6 => self.rng.i128(-9..0),
            _ => {
                let bits =
                    self.pick(&[4, 7, 8, 8, 15, 16, 31, 32][..if self.simd { 6 } else { 8 }]);
                self.pick(&[1, 1, -1]) * (1 << bits) + self.rng.i128(-1..=1)
            }
        }
    }

    /// The other side of an operator: a literal, a constant, a parameter or an expression.
    pub(super) fn partner(&mut self, other: &Typed, depth: u32) -> Typed {
        let (literal, ty) = (self.literal_for(other), self.type_of(Kind::Int));
        match self.rng.u8(..16) {
            0 if self.chance(30) => {
                let (name, limit) = self.pick(&[("MIN", ty.limits().0), ("MAX", ty.limits().1)]);
                let spelled = Op::Spelled(format!("{}::{name}", word(ty)));
                Typed::new(Expr::int(limit).under(spelled, Kind::Int), (limit, limit))
            }
            0..=3 => Typed::int(literal),
            4 if Typed::int(literal).fits(ty) && self.chance(30) => {
                self.outside_constant(ty, literal)
            }
            4 if Typed::int(literal).fits(ty) => {
                let var = self.global_var("FIXED");
                self.kernel.constants.push((var, ty, Expr::int(literal)));
                Typed::new(Expr::index(var), (literal, literal))
            }
            5 | 6 if !self.scope.in_helper => self.parameter(ty, None),
            _ => self.expr(Kind::Int, depth),
        }
    }

    /// No intermediate value is larger than this.
    pub(super) fn ceiling(&self) -> i128 {
        if self.simd { 1 << 32 } else { 1 << 100 }
    }

    fn integer(&mut self, depth: u32) -> Typed {
        if depth == 0 {
            return self.leaf(Kind::Int);
        }
        let a = self.expr(Kind::Int, depth - 1);
        let depth = self.rng.u32(..depth);
        let value = match self.oddity(30) {
            true => self.unusual(a.clone(), depth),
            false if self.chance(15) => self.idiom(a.clone(), depth),
            false => self.usual(a.clone(), depth),
        };
        if value.magnitude() <= self.ceiling() { value } else { a }
    }

    fn usual(&mut self, a: Typed, depth: u32) -> Typed {
        match self.rng.u8(..30) {
            0..=11 => {
                let op =
                    self.pick(&[Add, Add, Add, Sub, Sub, Sub, Mul, Mul, Mul, And, And, Or, Xor]);
                let b = self.partner(&a, depth);
                if self.chance(25) { b.binary(op, a) } else { a.binary(op, b) }
            }
            12..=15 => {
                let function = self.pick(&[Function::Min, Function::Max, Function::AbsDiff]);
                let b = self.partner(&a, depth);
                let value = a.call(function, b);
                if function == Function::AbsDiff || self.chance(85) {
                    return value;
                }
                let third = self.partner(&value, 0);
                value.call(function, third)
            }
            16..=18 => {
                let op = self.pick(&[Shr, Shr, Shl]);
                let count = self.shift_count(op);
                a.binary(op, count)
            }
            19 | 20 => self.blend(a, depth),
            21..=23 => self.choice(a, depth),
            24 => a.abs(),
            25 => {
                if self.chance(50) {
                    a.negated()
                } else {
                    self.inversion(a)
                }
            }
            26 => {
                let ends = [self.literal_for(&a), self.literal_for(&a)];
                a.clamped(ends[0].min(ends[1]), ends[0].max(ends[1]))
            }
            27 => {
                let (ty, saturate) = (self.pick(&Ty::INTEGERS[..6]), self.chance(60));
                a.converted(ty, saturate, true)
            }
            28 if a.least >= 0 => {
                let divisor = self.pick(&[2, 3, 4, 5, 7, 9, 10, 25, 255, 256]);
                a.binary(self.pick(&[Div, Div, Rem]), Typed::int(divisor))
            }
            _ => self.guarded_difference(a, depth),
        }
    }

    fn unusual(&mut self, a: Typed, depth: u32) -> Typed {
        match self.rng.u8(..24) {
            0..=3 => self.division(a, depth),
            20 | 21 => self.of_natural(a),
            16 => {
                let function =
                    self.pick(&[Function::Round, Function::Floor, Function::Ceil, Function::Trunc]);
                a.renamed(Expr::call(function, vec![a.expr.clone()]))
            }
            14 | 15 => self.with_inner_loop(a),
            4 => {
                let wider = Ty::INTEGERS.into_iter().filter(|&ty| a.fits(ty));
                let Some(ty) = self.pick_if_any(wider) else { return a };
                Typed::of_type(a.expr.under(Op::Cast { ty, spelled: true }, Kind::Int), ty)
            }
            5 => {
                let flag =
                    self.condition(depth).under(Op::Cast { ty: Ty::U8, spelled: true }, Kind::Int);
                a.binary(self.pick(&[Add, Mul]), Typed::plain(flag))
            }
            6 => {
                let byte = a.converted(Ty::U8, self.chance(50), false);
                Typed::of_type(Expr::call(Function::Scramble, vec![byte.expr]), Ty::U8)
            }
            7 => {
                // Past `i128`, as a hash is on its way to a `wrap`.
                let big = Expr::int(self.rng.u64(..));
                let (b, ty) = (self.expr(Kind::Int, depth), self.pick(&Ty::INTEGERS));
                let mixed = a.expr.binary(Mul, big.clone()).binary(self.pick(&[Xor, Add]), b.expr);
                Typed::plain(mixed.binary(Mul, big)).converted(ty, false, true)
            }
            8 => {
                let (ty, saturate) = (self.pick(&Ty::INTEGERS), self.chance(50));
                a.converted(ty, saturate, true)
            }
            _ if self.scope.in_helper => a,
            9 => {
                let (kind, ty) = (self.pick(&[Kind::F32, Kind::F64]), self.pick(&Ty::INTEGERS));
                let rounded = self.expr(kind, depth).converted(ty, true, true);
                a.binary(Sub, rounded)
            }
            10 | 11 => self.helper_call(a),
            17..=19 => self.with_fickle_zero(a),
            22 => a.binary(Add, self.entry_of_list()),
            23 => self.last_element().into_iter().fold(a, |a, last| a.binary(Sub, last)),
            12 => self.lookup(Kind::Int, a),
            _ => a.binary(Add, self.small_reduction(Kind::Int)),
        }
    }

    fn inversion(&mut self, a: Typed) -> Typed {
        match written_type(&self.kernel, &a.expr) {
            Some(ty) => a.inverted(ty),
            // No data is narrower than a byte, so any value may stand here.
            None if self.chance(50) => a.inverted(Ty::I64).converted(Ty::U8, false, true),
            None => {
                let (ty, saturate) = (self.pick(&Ty::INTEGERS[..6]), self.chance(50));
                a.converted(ty, saturate, true).inverted(ty)
            }
        }
    }

    fn shift_count(&mut self, op: Binary) -> Typed {
        let most = match (op, self.simd) {
            (Shl, true) => self.pick(&[3, 7, 8]),
            (_, true) => self.pick(&[7, 8, 15, 16, 31]),
            _ => self.pick(&[7, 15, 31, 32, 63]),
        };
        if self.oddity(30) {
            return self.leaf(Kind::Int).binary(And, Typed::int(most));
        }
        if self.chance(15) && !self.scope.in_helper {
            return self.parameter(Ty::U8, Some((0, most)));
        }
        Typed::int(if self.chance(20) { most } else { self.rng.i128(0..=most) })
    }

    /// A weighted mean, with or without rounding.
    fn blend(&mut self, a: Typed, depth: u32) -> Typed {
        let bits = self.pick(&[1, 1, 2, 3, 4, 7, 8]);
        let weight = self.rng.i128(1..1 << bits);
        let weighted =
            |value: Typed, by| if by == 1 { value } else { Typed::int(by).binary(Mul, value) };
        let b = self.expr(Kind::Int, depth);
        let mut total = weighted(a, weight).binary(Add, weighted(b, (1 << bits) - weight));
        if self.chance(60) {
            total = total.binary(Add, Typed::int(1 << (bits - 1)));
        }
        total.binary(Shr, Typed::int(bits))
    }

    fn choice(&mut self, a: Typed, depth: u32) -> Typed {
        let condition = match self.chance(60) {
            true => self.comparison(a.clone(), depth),
            false => self.condition(depth),
        };
        let [then, otherwise] = match self.rng.u8(..5) {
            0 => self.pick(&[[255, 0], [1, 0], [0, 255], [-1, 1]]).map(Typed::int),
            1 => [self.partner(&a, depth), self.partner(&a, 0)],
            2 => [self.partner(&a, depth), a],
            _ => [self.nudged(a.clone()), self.partner(&a, depth)],
        };
        Typed::select(condition, then, otherwise)
    }

    fn nudged(&mut self, a: Typed) -> Typed {
        let op = self.pick(&[Add, Sub, Xor]);
        let b = self.partner(&a, 0);
        if self.chance(50) { a } else { a.binary(op, b) }
    }

    /// `if a > b { a - b } else { 0 }`, whose range only the condition proves.
    fn guarded_difference(&mut self, a: Typed, depth: u32) -> Typed {
        let b = self.partner(&a, depth);
        let mut difference = a.clone().binary(Sub, b.clone());
        if difference.most < 1 || self.has_loop(&difference.expr) {
            return difference;
        }
        difference.least = difference.least.max(0);
        match self.rng.u8(..3) {
            0 => Typed::select(a.expr.binary(Lt, b.expr), Typed::int(0), difference),
            1 => Typed::select(b.expr.binary(Le, a.expr), difference, Typed::int(0)),
            _ => Typed::select(a.expr.binary(Gt, b.expr), difference, Typed::int(0)),
        }
    }

    fn division(&mut self, a: Typed, depth: u32) -> Typed {
        let b = self.partner(&a, depth);
        if a.least >= 0 && b.least == 0 && b.most > 0 && !self.has_loop(&b.expr) && self.chance(60)
        {
            let quotient = a.binary(self.pick(&[Div, Rem]), Typed { least: 1, ..b.clone() });
            return Typed::select(b.expr.binary(Ne, Expr::int(0)), quotient, Typed::int(0));
        }
        let positive = match b.least {
            1.. => b,
            _ if self.chance(50) => b.call(Function::Max, Typed::int(1)),
            _ => b.abs().binary(Add, Typed::int(1)),
        };
        if a.least >= 0 && self.chance(60) {
            return a.binary(self.pick(&[Div, Rem]), positive);
        }
        let divisor = if self.chance(35) { positive.negated() } else { positive };
        a.call(self.pick(&[Function::DivFloor, Function::ModFloor, Function::DivTrunc]), divisor)
    }

    pub(super) fn helper_call(&mut self, first: Typed) -> Typed {
        let types = [self.type_of(Kind::Int), self.type_of(Kind::Int)];
        let (parameters, body, returns) = self.scoped(|this| {
            this.scope = Scope { in_helper: true, ..Scope::default() };
            let parameters = types.map(|ty| (this.var(&["x", "y"]), ty));
            this.scope.values =
                parameters.map(|(var, ty)| Typed::of_type(Expr::index(var), ty)).into();
            let (body, returns) = (this.expr(Kind::Int, 2), this.type_of(Kind::Int));
            (parameters.to_vec(), this.fitted(body, returns), returns)
        });
        let second = self.leaf(Kind::Int);
        let args = vec![self.fitted(first, types[0]).expr, self.fitted(second, types[1]).expr];
        let id = self.kernel.callees.len();
        let call = body.renamed(Expr::new(Op::Apply(id), Kind::Int, args));
        let name = format!("helper{id}");
        self.kernel.callees.push(Callee {
            name,
            parameters,
            shape: Vec::new(),
            returns: Some(returns),
            body: body.expr,
        });
        call
    }

    pub(super) fn comparison(&mut self, a: Typed, depth: u32) -> Expr {
        let b = self.partner(&a, depth);
        a.expr.binary(self.pick(&[Eq, Ne, Lt, Le, Gt, Ge, Gt, Lt]), b.expr)
    }

    pub(super) fn condition(&mut self, depth: u32) -> Expr {
        if self.family == Family::Stencil
            && self.scope.shape.is_none()
            && !self.scope.in_helper
            && self.chance(10)
        {
            return self.guarded_test();
        }
        let has = |kind| !self.scope.in_helper && self.types.iter().any(|ty| ty.kind() == kind);
        let (bools, floats) =
            (has(Kind::Bool), [Kind::F64, Kind::F32].into_iter().find(|&kind| has(kind)));
        let innermost =
            self.scope.loops.iter().rfind(|open| open.range.0 >= 0 && open.tap_of.is_none());
        match (self.rng.u8(..12), floats, innermost.map(|open| open.var)) {
            (0 | 1, ..) if depth > 0 => {
                let op = self.pick(&[AndThen, AndThen, OrElse, OrElse, And, Or, Xor, Eq, Ne]);
                self.condition(depth - 1).binary(op, self.condition(depth - 1))
            }
            (2, ..) if depth > 0 => self.condition(depth - 1).under(Op::Not, Kind::Bool),
            (3 | 4, ..) if bools => match self.chance(25) {
                true => self.parameter(Ty::Bool, None).expr,
                false => self.leaf(Kind::Bool).expr,
            },
            (5, _, Some(var)) => {
                let parity = Expr::index(var).binary(Rem, Expr::int(self.pick(&[2, 2, 2, 3])));
                parity.binary(self.pick(&[Eq, Ne]), Expr::int(self.rng.u8(..2)))
            }
            // One test of two values, which LLVM would like to make a test of their extreme.
            (6, Some(kind), _) => {
                let (op, level) = (self.pick(&[Lt, Le, Gt, Ge]), self.float_partner(kind, 0));
                let [a, b] = [(); 2].map(|()| self.leaf(kind).expr.binary(op, level.clone()));
                a.binary(self.pick(&[OrElse, Or, AndThen]), b)
            }
            // An integer beside the nearest float, which differ only in digits that the float lacks.
            (7, ..) if !self.scope.in_helper && self.oddity(50) => {
                let (a, ty) =
                    (self.expr(Kind::Int, depth.saturating_sub(1)), self.pick(&[Ty::F32, Ty::F64]));
                let near = match self.rng.u8(..3) {
                    0 => {
                        let literal = self.literal_for(&a) as f64 + self.pick(&[0.0, 0.5]);
                        Expr::leaf(Op::Float(literal), Kind::F64)
                    }
                    _ => {
                        self.nudged(a.clone()).expr.under(Op::Cast { ty, spelled: true }, ty.kind())
                    }
                };
                let op = self.pick(&[Eq, Ne, Lt, Le, Gt, Ge]);
                if self.chance(50) { a.expr.binary(op, near) } else { near.binary(op, a.expr) }
            }
            (6.., Some(kind), _) if self.types.len() == 1 || self.chance(60) => {
                let a = self.expr(kind, depth.saturating_sub(1)).expr;
                a.binary(self.pick(&[Eq, Ne, Lt, Le, Gt, Ge, Gt, Lt]), self.float_partner(kind, 0))
            }
            _ => {
                let a = self.expr(Kind::Int, depth.saturating_sub(1));
                self.comparison(a, 0)
            }
        }
    }

    /// Makes `value` fit a destination of type `ty`, which `sat` and `wrap` then need not name.
    pub(super) fn fitted(&mut self, value: Typed, ty: Ty) -> Typed {
        let cast = |value: Typed, spelled| {
            Typed::plain(value.expr.under(Op::Cast { ty, spelled }, ty.kind()))
        };
        match (value.expr.kind, ty.kind()) {
            (Kind::Int, Kind::Int) if value.fits(ty) && self.chance(92) => value,
            (Kind::Int, Kind::Int) if value.expr.op == Op::If && self.chance(30) => {
                let mut expr = value.expr;
                for arm in &mut expr.args[1..] {
                    *arm = arm.clone().under(Op::Sat { ty, spelled: false }, Kind::Int);
                }
                Typed::of_type(expr, ty)
            }
            (Kind::Int, Kind::Int) => self.narrowed(value, ty),
            (from, to) if from == to => value,
            (Kind::Bool, _) => cast(value, true),
            (Kind::Int, Kind::Bool) => Typed::plain(self.comparison(value, 0)),
            (Kind::Int, _) => cast(value, self.chance(30)),
            (kind, Kind::Bool) => Typed::plain(value.expr.binary(Gt, self.float_partner(kind, 0))),
            (_, Kind::Int) if self.chance(60) => {
                Typed::plain(Expr::call(Function::Round, vec![value.expr]))
                    .converted(ty, true, false)
            }
            (_, Kind::Int) => value.converted(ty, true, false),
            _ => cast(value, true),
        }
    }

    fn narrowed(&mut self, mut value: Typed, ty: Ty) -> Typed {
        // Saturating a far wider range would leave only the two ends to compare.
        let excess = (value.magnitude() / ty.limits().1).max(1).ilog2().min(63);
        if excess > 1 && self.chance(55) {
            value = value.binary(Shr, Typed::int((excess + self.rng.u32(..3) - 1).min(63).into()));
            if value.fits(ty) {
                return value;
            }
        }
        let (saturate, spelled) = (self.chance(65), self.chance(10));
        value.converted(ty, saturate, spelled)
    }

    /// An expression to store in a `ty`.
    pub(super) fn value_for(&mut self, ty: Ty, depth: u32) -> Expr {
        let kind = if self.chance(75) { self.any_type().kind() } else { ty.kind() };
        let value = self.expr(kind, depth);
        let value = if kind == ty.kind() && (self.oddity(25) || self.chance(4)) {
            self.transcendental(value)
        } else {
            value
        };
        self.fitted(value, ty).expr
    }
}
