//! The outline of each family of kernel.

use super::reduce::Span;
use super::{Family, Generator, Typed};
use crate::tree::*;

impl Generator {
    pub(super) fn job(&mut self) {
        if let Family::Chains | Family::Scales = self.family {
            return self.chain(self.family == Family::Scales);
        }
        let shape = self.frame();
        let local = self.maybe_local_array(&shape);
        let repeats = if self.family == Family::Mixed { self.rng.u8(2..=3) } else { 1 };
        for _ in 0..repeats {
            let family = self.family;
            let family = match family {
                Family::Mixed => self.pick(&[
                    Family::Elementwise,
                    Family::Elementwise,
                    Family::Rows,
                    Family::Sequential,
                    Family::Stencil,
                ]),
                family => family,
            };
            let outer = std::mem::replace(&mut self.family, family);
            if outer == Family::Mixed && self.chance(25) {
                let total = self.total(&shape);
                let stmt = self.bind(total);
                self.kernel.body.push(stmt);
            }
            let mut stmts = self.work(&shape);
            if outer == Family::Mixed && self.chance(10) && !stmts.iter().any(Self::declares) {
                let condition = self.parameter(Ty::Bool, None).expr;
                stmts = vec![Stmt::If { condition, then: stmts, otherwise: Vec::new() }];
            }
            self.kernel.body.extend(stmts);
            self.family = outer;
        }
        local.into_iter().for_each(|local| self.copy_out(&local));
        for (var, ty) in self.scope.variables.clone() {
            self.kernel.results.push((ty, Expr::leaf(Op::Var(var), ty.kind())));
        }
        let family = self.family;
        let totals = match family {
            Family::Reduce => self.pick(&[1, 1, 1, 2, 3]),
            Family::Mixed => self.pick(&[0, 1]),
            Family::Elementwise | Family::Stencil => u8::from(self.chance(12)),
            _ => 0,
        };
        for _ in 0..totals {
            let total = self.total(&shape);
            self.give(total);
        }
    }

    fn declares(stmt: &Stmt) -> bool {
        matches!(stmt, Stmt::Let { .. } | Stmt::LetMut { .. } | Stmt::Stage(_))
    }

    /// The shape that the kernel mainly loops over.
    fn frame(&mut self) -> Vec<Size> {
        let family = self.family;
        let rank = match family {
            Family::Product | Family::Layer | Family::Matching => return Vec::new(),
            Family::Rows | Family::Mixed => 2,
            _ if self.oddity(15) => self.rng.usize(3..=4),
            _ => self.pick(&[1, 2, 2]),
        };
        let names = [("A", 2), ("B", 2), ("H", 5), ("W", 70)];
        let mut shape =
            Vec::from_iter(names[4 - rank..].iter().map(|&(name, usual)| self.size(name, usual)));
        if rank == 2 && self.chance(15) {
            self.kernel.product_bound = Some((0, 1, self.pick(&[257, 65_537, 1_000_000])));
        }
        let family = self.family;
        match family {
            Family::Stencil if self.chance(30) => {
                shape = shape.iter().map(|size| size.plus(-2)).collect()
            }
            Family::Resample if self.chance(30) => {
                let offset = self.rng.i64(0..=1);
                shape =
                    shape.iter().map(|size| Size { offset, divisor: 2, ..size.clone() }).collect();
            }
            Family::Channels => {}
            _ if rank > 1 && self.chance(5) => shape[0] = Size::literal(self.pick(&[2, 3, 4])),
            _ if self.chance(5) => {
                shape[rank - 1] = Size::literal(self.pick(&[3, 4, 5, 8, 16, 19, 32]))
            }
            _ => {}
        }
        shape
    }

    fn work(&mut self, shape: &[Size]) -> Vec<Stmt> {
        let mut stmts = Vec::new();
        if !shape.is_empty() && self.chance(if self.family == Family::Stencil { 35 } else { 8 }) {
            stmts.push(self.stage(shape));
        }
        if !shape.is_empty() && self.chance(8) {
            stmts.push(self.let_array(shape));
        }
        let family = self.family;
        match family {
            Family::Elementwise if self.chance(8) => stmts.push(self.masked_store(shape)),
            Family::Elementwise if self.chance(12) => stmts.push(self.branching_map(shape)),
            Family::Resample if shape.len() == 2 && self.chance(12) => {
                stmts.push(self.transposed_copy(shape))
            }
            Family::Resample if self.chance(20) => stmts.push(self.region_of_interest(shape)),
            Family::Elementwise if self.chance(6) => stmts.push(self.flattened(shape)),
            Family::Rows if self.chance(20) => stmts.push(self.over_several_axes(shape)),
            Family::Lookup if self.chance(15) => stmts.push(self.histogram(shape)),
            Family::Rows if self.chance(30) => stmts.push(self.column_chain(shape)),
            Family::Sequential if self.chance(15) => stmts.extend(self.running_extreme(shape)),
            Family::Elementwise | Family::Resample => {
                stmts.extend((0..self.pick(&[1, 1, 1, 2])).map(|_| self.map(shape)));
            }
            Family::Stencil if shape.len() < 3 && self.chance(8) => {
                stmts.push(self.store_each(shape, Self::sum_of_slices))
            }
            Family::Stencil if self.chance(50) => stmts.push(self.map(shape)),
            Family::Stencil => stmts.push(self.store_each(shape, |this| {
                let kind = this.number_kind();
                this.small_reduction(kind)
            })),
            Family::Channels => stmts.extend(self.channels(shape)),
            Family::Lookup if self.chance(20) => {
                stmts.push(self.whole_store(shape, |this, _, ty| {
                    let (kind, key) = (this.any_type().kind(), this.leaf(Kind::Int));
                    let value = this.lookup(kind, key);
                    this.fitted(value, ty).expr
                }))
            }
            Family::Lookup => stmts.push(self.store_each(shape, |this| {
                let (kind, depth) = (this.any_type().kind(), this.rng.u32(..2));
                let key = this.expr(Kind::Int, depth);
                this.lookup(kind, key)
            })),
            Family::Reduce if shape.len() > 1 && self.chance(12) => {
                stmts.push(self.locate_extreme(shape))
            }
            Family::Reduce if self.chance(5) => stmts.push(self.triangular_search()),
            Family::Reduce | Family::Mixed | Family::Chains | Family::Scales => {}
            Family::Rows => stmts.extend(self.rows(shape)),
            Family::Product if self.chance(25) => stmts.push(self.row_sum()),
            Family::Product if self.chance(30) => stmts.push(self.convolution()),
            Family::Product => stmts.push(self.products()),
            Family::Layer => stmts.push(self.quantised_layer()),
            Family::Matching => stmts.push(self.matching()),
            Family::Sequential => stmts.extend(self.sequential(shape)),
        }
        stmts
    }

    pub(super) fn number_kind(&mut self) -> Kind {
        Some(self.any_type().kind()).filter(|&kind| kind != Kind::Bool).unwrap_or(Kind::Int)
    }

    pub(super) fn map(&mut self, shape: &[Size]) -> Stmt {
        let value = |this: &mut Self, target: &Typed, ty| match ty {
            Ty::U8 | Ty::I16 if this.chance(10) => {
                let argument = this.leaf(Kind::Int);
                let call = this.helper_call(argument);
                this.fitted(call, ty).expr
            }
            _ => this.update(target, ty, 12),
        };
        if self.chance(45) {
            return self.whole_store(shape, value);
        }
        let output = self.output(shape);
        self.looping_store(&output, &[], value)
    }

    /// Stores `value` to each element of an output of `shape`.
    pub(super) fn store_each(
        &mut self,
        shape: &[Size],
        value: impl FnOnce(&mut Self) -> Typed,
    ) -> Stmt {
        let output = self.output(shape);
        self.looping_store(&output, &[], |this, _, ty| {
            let value = value(this);
            this.finished(value, ty)
        })
    }

    /// Adds the kind of bias or scaling that follows a reduction.
    pub(super) fn finished(&mut self, mut value: Typed, ty: Ty) -> Expr {
        match value.expr.kind {
            Kind::Int if self.chance(30) => {
                let bias = if self.chance(50) {
                    self.leaf(Kind::Int)
                } else {
                    Typed::int(self.pick(&[1, 4, 8, 128]))
                };
                value = value.binary(Binary::Add, bias);
            }
            kind @ (Kind::F32 | Kind::F64) if self.chance(25) => {
                value = Typed::plain(value.expr.binary(Binary::Mul, self.float_partner(kind, 0)));
            }
            _ => {}
        }
        self.fitted(value, ty).expr
    }

    fn channels(&mut self, frame: &[Size]) -> Vec<Stmt> {
        let (frame, count) = (&frame[frame.len().saturating_sub(3)..], self.pick(&[2, 3, 3, 4]));
        let channel = Size::literal(count);
        let interleaved = [frame, std::slice::from_ref(&channel)].concat();
        match self.rng.u8(..7) {
            0 if self.chance(50) => vec![self.channel_sums(frame, &channel)],
            0 | 1 => vec![self.map(frame)],
            2 => vec![self.map(&interleaved)],
            3 => {
                let (ty, planar) = (self.any_type(), [&[channel], frame].concat());
                let [from, to] =
                    if self.chance(50) { [interleaved, planar] } else { [planar, interleaved] };
                vec![self.store_each(&to, |this| this.read_new(ty, from))]
            }
            4 => {
                let kind = self.number_kind();
                let to = if self.chance(50) { frame.to_vec() } else { interleaved.clone() };
                vec![self.store_each(&to, |this| this.mix_channels(kind, &interleaved))]
            }
            5 => {
                let output = self.output(&interleaved);
                let fixed =
                    |channel| [vec![None; frame.len()], vec![Some(Expr::int(channel))]].concat();
                let store = |c| {
                    self.looping_store(&output, &fixed(c), |this, old, ty| this.update(old, ty, 5))
                };
                (0..count).map(store).collect()
            }
            _ => {
                let output = self.output(&interleaved);
                vec![self.for_loop(frame, |this| {
                    let indices = Vec::from_iter(
                        this.scope.loops.iter().map(|open| Some(Expr::index(open.var))),
                    );
                    let mut body = vec![this.let_scalars()];
                    for channel in 0..count - i64::from(this.chance(15)) {
                        let fixed = [&indices[..], &[Some(Expr::int(channel))]].concat();
                        body.push(
                            this.looping_store(&output, &fixed, |this, _, ty| {
                                this.value_for(ty, 1)
                            }),
                        );
                    }
                    body
                })]
            }
        }
    }

    /// `sum(|k| weights[c, k] * src[y, x, k])`.
    fn mix_channels(&mut self, kind: Kind, interleaved: &[Size]) -> Typed {
        let channel = &interleaved[interleaved.len() - 1];
        let outer =
            self.scope.loops.last().filter(|open| open.extent == *channel).map(|open| open.var);
        self.reduce(Reduction::Sum, &[Span::over(channel)], |this| {
            let inner = this.scope.loops.last().map(|open| open.var);
            let indices = Vec::from_iter(outer.into_iter().chain(inner).map(Expr::index));
            let types = [this.type_of(kind), this.type_of(kind)];
            let weights =
                this.operand(types[0], vec![channel.clone(); indices.len()], Role::Input).base;
            let weight = weights.renamed(Expr::new(
                Op::At,
                kind,
                [vec![weights.expr.clone()], indices].concat(),
            ));
            let pixel = this.read_new(types[1], interleaved.to_vec());
            this.product(weight, pixel)
        })
    }

    /// One value from all of `shape`.
    fn total(&mut self, shape: &[Size]) -> Typed {
        let (reduction, kind) = self.any_reduction(shape.len() == 1);
        if self.chance(50) {
            return self.reduce_array((reduction, kind), shape, &[]);
        }
        self.reduce_over((reduction, kind), shape)
    }

    fn reduce_over(&mut self, (reduction, kind): (Reduction, Kind), extents: &[Size]) -> Typed {
        self.reduce(reduction, &Vec::from_iter(extents.iter().map(Span::over)), |this| {
            if reduction == Reduction::Sum && this.chance(30) {
                let (a, b) = (this.leaf(kind), this.leaf(kind));
                return this.product(a, b);
            }
            if kind == Kind::Int && this.chance(6) {
                return this.small_reduction(kind);
            }
            let depth = this.pick(&[0, 0, 1, 1, 2]);
            this.expr(kind, depth)
        })
    }

    /// `let (y, x) = argmax(..);`, and both are returned.
    fn locate_extreme(&mut self, shape: &[Size]) -> Stmt {
        let reduction = (self.pick(&[Reduction::Argmin, Reduction::Argmax]), self.number_kind());
        let value = match self.chance(50) {
            true => self.reduce_array(reduction, shape, &[]),
            false => self.reduce_over(reduction, shape),
        };
        self.returned_position(value.expr, shape.len())
    }

    pub(super) fn returned_position(&mut self, search: Expr, rank: usize) -> Stmt {
        let vars = Vec::from_iter((0..rank).map(|_| self.global_var("at")));
        self.kernel.results.extend(vars.iter().map(|&var| (Ty::U32, Expr::index(var))));
        Stmt::Let { vars, values: vec![search] }
    }

    /// Reduces each row or each column.
    fn rows(&mut self, shape: &[Size]) -> Vec<Stmt> {
        let axis = self.rng.usize(..2);
        let (kept, reduced) = (&shape[1 - axis..][..1], &shape[axis..][..1]);
        if axis == 1 && self.chance(20) {
            // As a softmax does: reduce a row, then use that for each of its elements.
            let output = self.output(shape);
            return vec![self.for_loop(kept, |this| {
                let (row, reduction) = (this.scope.loops[0].var, this.any_reduction(true));
                let total = this.reduce_over(reduction, reduced);
                let named = this.bind(total);
                let fixed = [Some(Expr::index(row))];
                vec![
                    named,
                    this.looping_store(&output, &fixed, |this, old, ty| this.update(old, ty, 20)),
                ]
            })];
        }
        let count = self.pick(&[1, 1, 2]);
        let store = |_| {
            let reduction = self.any_reduction(true);
            if self.chance(60) {
                return self.store_each(kept, |this| this.reduce_over(reduction, reduced));
            }
            self.whole_store(kept, |this, _, ty| {
                let value = this.reduce_array(reduction, shape, &[axis]);
                this.finished(value, ty)
            })
        };
        (0..count).map(store).collect()
    }

    /// Matrix by matrix, matrix by vector, and filters with as many taps as an operand has.
    fn products(&mut self) -> Stmt {
        let kind = self.number_kind();
        let types = [self.type_of(kind), self.type_of(kind)];
        let (form, fixed_depth) = (self.rng.u8(..6), self.chance(12));
        let usual = if form == 0 { [6, 9, 40] } else { [9, 70, 6] };
        let k = if fixed_depth {
            Size::literal(self.pick(&[2, 3, 4, 8, 9, 16, 32]))
        } else {
            self.size("K", if form == 5 { 20 } else { usual[1] })
        };
        let m = if form == 5 { self.size("W", 70) } else { self.size("M", usual[0]) };
        let mut span = Span::over(&k);
        let (a, b, out) = match form {
            0 | 1 => {
                let n = self.size("N", usual[2]);
                let b =
                    if form == 0 { vec![k.clone(), n.clone()] } else { vec![n.clone(), k.clone()] };
                (vec![m.clone(), k], b, vec![m, n])
            }
            2 | 3 => (vec![m.clone(), k.clone()], vec![k], vec![m]),
            4 => (vec![k.clone()], vec![k, m.clone()], vec![m]),
            _ => {
                span.tap_of = m.first_name();
                if let Some(name) = k.first_name() {
                    (self.trials[name], self.kernel.sizes[name].outside) = ([2, 3, 5], None);
                }
                let terms = m
                    .terms
                    .iter()
                    .copied()
                    .chain(k.terms.iter().map(|term| (term.0, -1)))
                    .collect();
                (vec![k.clone()], vec![m], vec![Size { terms, ..Size::literal(1 - k.offset) }])
            }
        };
        self.store_each(&out, |this| {
            this.reduce(Reduction::Sum, &[span], |this| {
                let first = match form {
                    5 => {
                        let taps = this.operand(types[0], a, Role::Input).base;
                        let index = Expr::index(this.scope.loops[1].var);
                        taps.renamed(Expr::new(Op::At, kind, vec![taps.expr.clone(), index]))
                    }
                    _ => this.read_new(types[0], a),
                };
                let mut second = this.read_new(types[1], b);
                if kind == Kind::Int && this.chance(15) {
                    second = second.binary(Binary::Sub, Typed::int(this.pick(&[128, 3, -128])));
                }
                match kind == Kind::Int && this.chance(10) {
                    true => first.call(Function::AbsDiff, second),
                    false => this.product(first, second),
                }
            })
        })
    }

    /// A recursive filter, whose state is used up to three iterations after it is computed.
    fn delay_line(&mut self, shape: &[Size]) -> Vec<Stmt> {
        let (kind, length) = (self.number_kind(), self.rng.i64(2..=3));
        let (ty, mut stmts) = (self.type_of(kind), Vec::new());
        let in_array =
            self.chance(60).then(|| self.operand(ty, vec![Size::literal(length)], Role::Output));
        let cell = |place| match &in_array {
            Some(state) => Expr::new(Op::At, kind, vec![state.base.expr.clone(), Expr::int(place)]),
            None => {
                let var = self.var(&["z1", "z2", "z3"]);
                let zero = if kind == Kind::Int { Expr::int(0) } else { self.float_literal(kind) };
                stmts.push(Stmt::LetMut { var, ty, value: zero });
                self.kernel.results.push((ty, Expr::leaf(Op::Var(var), kind)));
                Expr::leaf(Op::Var(var), kind)
            }
        };
        let cells = Vec::from_iter((0..length).map(cell).map(|cell| Typed::of_type(cell, ty)));
        stmts.push(self.for_loop(shape, |this| {
            let sample = this.element(kind).binary(Binary::Add, cells[0].clone());
            let mut body = vec![this.bind(sample)];
            let sample = this.scope.values[this.scope.values.len() - 1].clone();
            for (place, cell) in cells.iter().enumerate() {
                let gain = if kind == Kind::Int { Typed::int(3) } else { this.parameter(ty, None) };
                let scaled = gain.binary(Binary::Mul, sample.clone());
                let value = match cells.get(place + 1).cloned() {
                    Some(next) if this.chance(30) => next,
                    Some(next) => scaled.binary(Binary::Sub, next),
                    None => scaled,
                };
                let value =
                    if kind == Kind::Int { value.converted(ty, false, false) } else { value };
                body.push(Stmt::Store {
                    target: cell.expr.clone(),
                    fresh: Vec::new(),
                    value: value.expr,
                    ty,
                });
            }
            let output = this.operand(ty, shape.to_vec(), Role::Output);
            let indices =
                Vec::from_iter(this.scope.loops.iter().map(|open| Some(Expr::index(open.var))));
            body.push(
                this.looping_store(&output, &indices, |this, _, ty| this.fitted(sample, ty).expr),
            );
            body
        }));
        stmts
    }

    fn sequential(&mut self, shape: &[Size]) -> Vec<Stmt> {
        if self.chance(20) {
            return self.delay_line(shape);
        }
        let mut stmts = Vec::from_iter(self.chance(50).then(|| self.let_mut()));
        if self.chance(15) {
            self.mut_parameter();
        }
        let split = if self.chance(35) { shape.len() - 1 } else { 0 };
        let (outer, inner) = shape.split_at(split);
        stmts.push(match outer {
            [] => self.for_loop(inner, |this| this.steps(1)),
            _ => self.for_loop(outer, |this| {
                let mut body = vec![this.let_mut(), this.for_loop(inner, |this| this.steps(1))];
                body.push(this.step(0));
                body
            }),
        });
        stmts
    }
}
