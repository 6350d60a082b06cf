//! Statements.

use super::{Generator, Loop, Source, Typed};
use crate::tree::{Binary::*, *};

impl Generator {
    pub(super) fn output_type(&mut self) -> Ty {
        match self.rng.u8(..10) {
            0..=6 => self.any_type(),
            _ if self.simd => {
                self.pick(&[Ty::U8, Ty::U8, Ty::I8, Ty::I16, Ty::U16, Ty::I32, Ty::U32, Ty::F32])
            }
            _ => self.pick(&[&Ty::INTEGERS[..], &[Ty::Bool, Ty::F32, Ty::F64]].concat()),
        }
    }

    /// An output with these axes, which an earlier statement may have written.
    pub(super) fn output(&mut self, axes: &[Size]) -> Source {
        let olds =
            self.sources().into_iter().filter(|old| old.output.is_some() && old.axes == axes);
        match self.pick_if_any(olds) {
            Some(old) if !self.wants_new_operand() => old,
            _ => {
                let ty = self.output_type();
                self.operand(ty, axes.to_vec(), Role::Output)
            }
        }
    }

    pub(super) fn element_type(&self, output: &Source) -> Ty {
        self.kernel.arrays[output.output.expect("an output")].ty
    }

    pub(super) fn depth(&mut self) -> u32 {
        self.pick(if self.simd { &[0, 1, 1, 1, 2, 2, 2, 3] } else { &[1, 2, 2, 3] })
    }

    /// A new value for `target`, which is often a change to the old one.
    pub(super) fn update(&mut self, target: &Typed, ty: Ty, percent: u32) -> Expr {
        let depth = self.depth();
        if ty == Ty::Bool || !self.chance(percent) {
            return self.value_for(ty, depth);
        }
        let change = self.expr(ty.kind(), depth.saturating_sub(1));
        let op = match ty.kind() {
            Kind::Int if change.magnitude() < 1 << 40 => {
                self.pick(&[Add, Add, Add, Sub, Mul, And, Or, Xor])
            }
            Kind::Int => Add,
            _ => self.pick(&[Add, Add, Sub, Mul]),
        };
        let value = target.clone().binary(op, change);
        match ty.kind() {
            Kind::Int if !value.fits(ty) => value.converted(ty, self.chance(50), false).expr,
            _ => value.expr,
        }
    }

    /// `output[y, x] = ..`, where `fixed` gives the index on any axis that it does not loop over.
    pub(super) fn looping_store(
        &mut self,
        output: &Source,
        fixed: &[Option<Expr>],
        value: impl FnOnce(&mut Self, &Typed, Ty) -> Expr,
    ) -> Stmt {
        self.scoped(|this| {
            let (mut args, mut binders, mut bounds) =
                (vec![output.base.expr.clone()], Vec::new(), Vec::new());
            for (place, axis) in output.axes.iter().enumerate() {
                args.push(fixed.get(place).cloned().flatten().unwrap_or_else(|| {
                    let (binder, ends) = this.open_loop(axis.clone(), 0, None);
                    binders.push(binder);
                    bounds.extend(ends);
                    Expr::index(binder.var)
                }));
            }
            let target = output.base.renamed(Expr::new(Op::At, output.base.expr.kind, args));
            let ty = this.element_type(output);
            this.scope.recent.clear();
            this.scope.storing = output.output.map(|id| (id, Some(target.clone())));
            let value = value(this, &target, ty);
            let fresh = Vec::from_iter(binders.iter().map(|binder| binder.var));
            if !this.scope.in_for || fresh.iter().all(|&var| value.uses(var)) {
                return Stmt::Store { target: target.expr, fresh, value, ty };
            }
            let body = vec![Stmt::Store { target: target.expr, fresh: Vec::new(), value, ty }];
            Stmt::For { binders, bounds, body }
        })
    }

    /// `output[..] = ..` over a view that has `shape`.
    pub(super) fn whole_store(
        &mut self,
        shape: &[Size],
        value: impl FnOnce(&mut Self, &Typed, Ty) -> Expr,
    ) -> Stmt {
        let (output, target) = if self.chance(20) {
            let ty = self.output_type();
            self.new_view(ty, shape, Role::Output)
        } else {
            let output = self.output(shape);
            (output.clone(), self.view_of(&output, shape).unwrap_or(output.base))
        };
        self.scoped(|this| {
            let ty = this.element_type(&output);
            this.scope.recent.clear();
            this.scope.shape = Some((shape.to_vec(), this.scope.region.is_empty()));
            let target = this.in_region(target);
            this.scope.storing = output.output.map(|id| (id, Some(target.clone())));
            Stmt::Store {
                value: value(this, &target, ty),
                target: target.expr,
                fresh: Vec::new(),
                ty,
            }
        })
    }

    pub(super) fn bind(&mut self, value: Typed) -> Stmt {
        let var = self.var(&["t", "s", "r", "q"]);
        self.scope.values.push(value.renamed(Expr::leaf(Op::Var(var), value.expr.kind)));
        Stmt::Let { vars: vec![var], values: vec![value.expr] }
    }

    pub(super) fn let_scalars(&mut self) -> Stmt {
        self.scope.recent.clear();
        let count = self.pick(&[1, 1, 1, 2]);
        let values = Vec::from_iter((0..count).map(|_| {
            let (kind, depth) = (self.any_type().kind(), self.rng.u32(..3));
            self.expr(kind, depth)
        }));
        let (mut vars, mut exprs) = (Vec::new(), Vec::new());
        for value in values {
            if let Stmt::Let { vars: var, values: expr } = self.bind(value) {
                vars.extend(var);
                exprs.extend(expr);
            }
        }
        Stmt::Let { vars, values: exprs }
    }

    pub(super) fn let_mut(&mut self) -> Stmt {
        let ty = self.output_type();
        let value = match ty.kind() {
            Kind::Int => Expr::int(self.pick(&[0, 0, 1, ty.limits().0, ty.limits().1])),
            Kind::Bool => Expr::leaf(Op::Bool(self.chance(50)), Kind::Bool),
            kind => self.float_literal(kind),
        };
        let var = self.var(&["acc", "run", "best"]);
        self.scope.variables.push((var, ty));
        Stmt::LetMut { var, ty, value }
    }

    /// Its `where` bound, if it has one, holds only until it is assigned.
    pub(super) fn mut_parameter(&mut self) {
        let (ty, var) = (self.output_type(), self.global_var("state"));
        let bounds = (ty.kind() == Kind::Int && self.chance(40)).then_some((1, 9));
        self.kernel.parameters.push(Parameter { var, ty, bounds, mutable: true });
        self.scope.variables.push((var, ty));
    }

    /// Names a whole-array expression, or a view of a new output.
    pub(super) fn let_array(&mut self, shape: &[Size]) -> Stmt {
        let (output, value) = if self.chance(30) {
            let ty = self.output_type();
            let (source, view) = self.new_view(ty, shape, Role::Output);
            (source.output, view)
        } else {
            let (kind, depth) = (self.any_type().kind(), self.rng.u32(..2));
            let value = self.scoped(|this| {
                this.scope.storageless = true;
                this.whole(kind, shape, depth)
            });
            (None, value)
        };
        let var = self.global_var(NAMED_ARRAY);
        let base = value.renamed(Expr::leaf(Op::Var(var), value.expr.kind));
        self.scope.sources.push(Source { base, axes: shape.to_vec(), output, margin: 0 });
        Stmt::Let { vars: vec![var], values: vec![value.expr] }
    }

    pub(super) fn stage(&mut self, shape: &[Size]) -> Stmt {
        let (margin, slack) = self.pick(&[(0, 0), (0, 2), (1, 0), (2, 0)]);
        let grown =
            |size: &Size| if size.as_literal().is_some() { size.clone() } else { size.plus(slack) };
        let axes = Vec::from_iter(shape.iter().map(grown));
        let (parameters, body) = self.scoped(|this| {
            this.scope.storageless = true;
            this.scope.recent.clear();
            let mut parameters = Vec::new();
            for axis in &axes {
                parameters.push((this.open_loop(axis.clone(), 0, None).0.var, Ty::I64));
                let open = this.scope.loops.last_mut().expect("the loop just opened");
                // The index is whatever each use substitutes.
                open.range = (-1 << 40, 1 << 40);
                (open.first, open.last) = ([-margin; 3], open.last.map(|last| last + margin));
            }
            let (kind, depth) = (this.any_type().kind(), this.rng.u32(..3));
            (parameters, this.expr(kind, depth))
        });
        let id = self.kernel.callees.len();
        let base = body.renamed(Expr::leaf(Op::Apply(id), body.expr.kind));
        self.scope.sources.push(Source { base, axes, output: None, margin });
        self.kernel.callees.push(Callee {
            name: format!("stage{id}"),
            parameters,
            shape: Vec::new(),
            returns: None,
            body: body.expr,
        });
        Stmt::Stage(id)
    }

    pub(super) fn for_loop(
        &mut self,
        extents: &[Size],
        body: impl FnOnce(&mut Self) -> Vec<Stmt>,
    ) -> Stmt {
        self.scoped(|this| {
            this.scope.in_for = true;
            let (mut binders, mut bounds) = (Vec::new(), Vec::new());
            for extent in extents {
                let skipped = if extent.as_literal().is_none() && this.chance(15) {
                    this.rng.i64(1..=2)
                } else {
                    0
                };
                let start = this.rng.i64(0..=skipped);
                let (binder, ends) = this.open_loop(extent.plus(-skipped), start, None);
                binders.push(binder);
                bounds.extend(ends);
            }
            Stmt::For { binders, bounds, body: body(this) }
        })
    }

    /// A loop up to an enclosing index, or up to a value read from data.
    fn dependent_loop(&mut self, outer: &Loop, depth: u32) -> Stmt {
        self.scoped(|this| {
            let data = this.chance(50);
            let (end, last) = match data {
                true => (this.leaf(Kind::Int).binary(And, Typed::int(3)), [3; 3]),
                false => (Typed::new(Expr::index(outer.var), outer.range), outer.last),
            };
            let (var, data) = (this.var(&["e", "g"]), data || outer.data);
            this.scope.loops.push(Loop {
                var,
                first: [0; 3],
                last,
                range: (0, end.most),
                data,
                ..outer.clone()
            });
            let binders = vec![Binder { var, inclusive: this.chance(50), data }];
            Stmt::For {
                binders,
                bounds: vec![Expr::int(0), end.expr],
                body: vec![this.step(depth)],
            }
        })
    }

    /// A store to one element, at indices that may depend on anything.
    fn scatter(&mut self) -> Stmt {
        let ty = self.output_type();
        if self.oddity(15)
            && let Some((_, target, condition)) = self.guarded_access(ty, Role::Output)
        {
            let store = Stmt::Store { target, fresh: Vec::new(), value: self.value_for(ty, 1), ty };
            return Stmt::If { condition, then: vec![store], otherwise: Vec::new() };
        }
        let walking = self.scope.loops.iter().filter(|open| open.tap_of.is_none());
        let mut axes = Vec::from_iter(walking.map(|open| match open.extent.first_name() {
            Some(name) => Size::named(name),
            None => open.extent.clone(),
        }));
        axes.dedup();
        let (output, access, stray) = if axes.is_empty() || self.chance(25) {
            let bins = self.pick(&[Size::literal(256), Size::literal(16), Size::literal(3)]);
            let (output, key) = (self.output(std::slice::from_ref(&bins)), self.leaf(Kind::Int));
            let index = self.data_index(&bins, key);
            let args = vec![output.base.expr.clone(), index.expr];
            (output.clone(), Expr::new(Op::At, output.base.expr.kind, args), index.stray)
        } else {
            if axes.len() > 1 && self.chance(15) {
                axes.remove(self.rng.usize(..axes.len()));
            }
            let (output, guarded) = (self.output(&axes[..axes.len().min(4)]), self.chance(60));
            let (access, stray) = self.access(&output, guarded);
            (output, access, stray)
        };
        let ty = self.element_type(&output);
        let value = self.update(&output.base.renamed(access.clone()), ty, 40);
        let store = Stmt::Store { target: access.clone(), fresh: Vec::new(), value, ty };
        match stray {
            true => Stmt::If {
                condition: match (self.within(&output, &access), self.chance(30)) {
                    (within, true) => self.condition(0).binary(AndThen, within),
                    (within, false) => within,
                },
                then: vec![store],
                otherwise: Vec::new(),
            },
            false => store,
        }
    }

    /// `output[y, x] = f(output[y, x ± 1])`, which no vector loop may reorder.
    fn recurrence(&mut self, open: &Loop) -> Stmt {
        let Some(name) = open.extent.first_name().filter(|_| !open.data) else {
            return self.scatter();
        };
        let room = self.rng.i64(1..=5);
        let output = self.output(&[Size::named(name).plus(room)]);
        let element = |offset| {
            let args =
                vec![output.base.expr.clone(), Expr::affine([(Expr::index(open.var), 1)], offset)];
            output.base.renamed(Expr::new(Op::At, output.base.expr.kind, args))
        };
        let (written, read) = if self.chance(60) { (room, 0) } else { (0, room) };
        let ty = self.element_type(&output);
        let value = self.update(&element(read), ty, 100);
        Stmt::Store { target: element(written).expr, fresh: Vec::new(), value, ty }
    }

    /// One statement of a `for`.
    pub(super) fn step(&mut self, depth: u32) -> Stmt {
        self.scope.recent.clear();
        let variable = self.pick_if_any(self.scope.variables.clone());
        let innermost = self.scope.loops.last().cloned().filter(|open| open.range.0 >= 0);
        match (self.rng.u8(..16), variable, innermost) {
            (0..=3, Some((var, ty)), _) => {
                let target = Typed::of_type(Expr::leaf(Op::Var(var), ty.kind()), ty);
                Stmt::Store {
                    value: self.update(&target, ty, 75),
                    target: target.expr,
                    fresh: Vec::new(),
                    ty,
                }
            }
            (4 | 5, ..) if depth > 0 => {
                let condition = self.condition(1);
                let [then, otherwise] = [100, 40].map(|percent| match self.chance(percent) {
                    true => self.scoped(|this| this.steps(depth - 1)),
                    false => Vec::new(),
                });
                Stmt::If { condition, then, otherwise }
            }
            (6, _, Some(outer)) if depth > 0 && !self.simd => {
                self.dependent_loop(&outer, depth - 1)
            }
            (7, _, Some(open)) => self.recurrence(&open),
            (8, ..) if self.scope.in_for => self.exit(depth),
            (9, ..) if depth > 0 => self.while_loop(depth - 1),
            _ => self.scatter(),
        }
    }

    pub(super) fn steps(&mut self, depth: u32) -> Vec<Stmt> {
        let mut block = Vec::from_iter(self.chance(30).then(|| self.let_scalars()));
        block.extend((self.scope.in_for && self.oddity(15)).then(|| self.exit(depth)));
        block.extend((0..self.rng.u32(1..=depth + 1)).map(|_| self.step(depth)));
        block
    }

    pub(super) fn give(&mut self, value: Typed) {
        let ty = match value.expr.kind {
            Kind::Int => {
                let holding = Ty::INTEGERS.into_iter().find(|&ty| value.fits(ty));
                let widest = if self.simd { [Ty::U32, Ty::I32] } else { [Ty::U64, Ty::I64] };
                holding.filter(|_| self.chance(75)).unwrap_or_else(|| self.pick(&widest))
            }
            kind => self.type_of(kind),
        };
        let value = match value.expr.kind == Kind::Int && !value.fits(ty) {
            true => value.converted(ty, self.chance(40), false),
            false => value,
        };
        self.kernel.results.push((ty, value.expr));
    }
}
