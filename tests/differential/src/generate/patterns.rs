//! Statements that the planner or a back end treats as a whole.

use super::reduce::Span;
use super::{Generator, Typed};
use crate::tree::{Binary::*, *};

fn assignment(target: &Typed, ty: Ty, value: Expr) -> Stmt {
    Stmt::Store { target: target.expr.clone(), fresh: Vec::new(), value, ty }
}

impl Generator {
    /// `for y, x { wrap(bins[src[y, x]] += 1); }`
    pub(super) fn histogram(&mut self, shape: &[Size]) -> Stmt {
        let (length, ty) = (self.pick(&[256, 256, 64, 16]), self.pick(&[Ty::U32, Ty::U16, Ty::U8]));
        let bins = self.operand(ty, vec![Size::literal(length)], Role::Output);
        self.for_loop(shape, |this| {
            let key = this.read_new(Ty::U8, shape.to_vec());

            let key = if key.fits(Ty::U8) { key } else { key.converted(Ty::U8, false, true) };
            let bin = key.binary(Shr, Typed::int((256 / length).ilog2().into())).expr;
            let counter = Expr::new(Op::At, Kind::Int, vec![bins.base.expr.clone(), bin]);
            let counter = bins.base.renamed(counter);
            let weight = if this.chance(70) { Typed::int(1) } else { this.leaf(Kind::Int) };
            let next = counter.clone().binary(Add, weight).converted(ty, this.chance(15), false);
            vec![assignment(&counter, ty, next.expr)]
        })
    }

    /// `out[x, y] = src[y, x]`
    pub(super) fn transposed_copy(&mut self, shape: &[Size]) -> Stmt {
        let ty = self.any_type();
        let output = self.operand(ty, shape.iter().rev().cloned().collect(), Role::Output);
        self.looping_store(&output, &[], |this, _, ty| {
            let element = this.read_new(ty, shape.to_vec());
            this.fitted(element, ty).expr
        })
    }

    /// Reductions down each column, each of which may use those before it. All their variables
    /// share one register tile.
    pub(super) fn column_chain(&mut self, shape: &[Size]) -> Stmt {
        let (down, across) = shape.split_at(1);
        let (output, ty) = (self.output(across), self.any_type());
        let frame = self.operand(ty, shape.to_vec(), Role::Input);
        self.for_loop(across, |this| {
            let mut body = Vec::from_iter(this.chance(40).then(|| this.let_scalars()));
            this.scope.recent.clear();
            for _ in 0..this.rng.u8(1..=3) {
                let (reduction, kind) = this.any_reduction(true);
                let total = this.reduce(reduction, &[Span::over(&down[0])], |this| {
                    let element = this.read(&frame);
                    // Twice, so that the term is likely to walk the frame.
                    this.scope.values.extend(element.iter().chain(&element).cloned());

                    let depth = this.pick(&[0, 1, 1, 2]);
                    this.expr(kind, depth)
                });
                body.push(this.bind(total));
            }
            let column = [Some(Expr::index(this.scope.loops[0].var))];
            body.push(this.looping_store(&output, &column, |this, _, ty| {
                let last = this.scope.values[this.scope.values.len() - 1].clone();
                if this.chance(50) { this.fitted(last, ty).expr } else { this.value_for(ty, 1) }
            }));
            body
        })
    }

    /// `best = max(best, v);`, or `if v > best { best = v; at = x; }`.
    pub(super) fn running_extreme(&mut self, shape: &[Size]) -> Vec<Stmt> {
        let ty = self.type_of(Kind::Int);
        let (mut stmts, seeks_largest) = (Vec::new(), self.chance(50));
        let [best, at] = [ty, Ty::U32].map(|ty| {
            let var = self.var(&["best", "at"]);
            let value = Expr::int(self.pick(&[0, 5, ty.limits().0, ty.limits().1]));
            stmts.push(Stmt::LetMut { var, ty, value });
            self.kernel.results.push((ty, Expr::index(var)));
            Typed::of_type(Expr::index(var), ty)
        });
        stmts.push(self.for_loop(shape, |this| {
            let depth = this.pick(&[0, 0, 1]);
            let value = this.expr(Kind::Int, depth);
            let value = if value.fits(ty) { value } else { value.converted(ty, true, true) };
            if this.chance(35) {
                let function = if seeks_largest { Function::Max } else { Function::Min };
                return vec![assignment(&best, ty, best.clone().call(function, value).expr)];
            }
            let beats = this.pick(if seeks_largest { &[Gt, Gt, Ge] } else { &[Lt, Lt, Le] });
            let open = this.scope.loops[this.scope.loops.len() - 1].clone();
            let position = Typed::new(Expr::index(open.var), open.range);
            let position = this.fitted(position, Ty::U32).expr;
            let condition = value.expr.clone().binary(beats, best.expr.clone());
            let mut then = vec![assignment(&best, ty, value.expr)];
            then.extend(this.chance(70).then(|| assignment(&at, Ty::U32, position)));
            vec![Stmt::If { condition, then, otherwise: Vec::new() }]
        }));
        stmts
    }

    /// `let (i, j) = argmax(|i in 0..5, j in 0..=i| a[i, j]);`, and both are returned.
    pub(super) fn triangular_search(&mut self) -> Stmt {
        let (kind, side) = (self.number_kind(), self.pick(&[2, 3, 5, 9]));
        let (ty, vars) = (self.type_of(kind), [(); 2].map(|()| self.global_var("step")));
        let square = self.operand(ty, vec![Size::literal(side); 2], Role::Input).base.expr;
        let [row, column] = vars.map(Expr::index);
        let term = Expr::new(Op::At, kind, vec![square, row.clone(), column]);
        let binders = vars.map(|var| Binder { var, inclusive: var == vars[1], data: false });
        let op = Op::Reduce(self.pick(&[Reduction::Argmin, Reduction::Argmax]), binders.into());
        let args = vec![Expr::int(0), Expr::int(side), Expr::int(0), row, term];
        self.returned_position(Expr::new(op, Kind::Int, args), 2)
    }

    /// For each element, a variable that branches assign and a store then reads.
    pub(super) fn branching_map(&mut self, shape: &[Size]) -> Stmt {
        let output = self.output(shape);
        self.for_loop(shape, |this| {
            let indices = this.scope.loops.iter().map(|open| Some(Expr::index(open.var)));
            let indices = Vec::from_iter(indices);
            let mut body = vec![this.let_mut()];
            let (var, ty) = this.scope.variables[this.scope.variables.len() - 1];
            let variable = Typed::of_type(Expr::leaf(Op::Var(var), ty.kind()), ty);
            for _ in 0..this.rng.u8(1..=2) {
                this.scope.recent.clear();
                let condition = this.condition(1);
                let [then, otherwise] =
                    [100, 40].map(|percent| {
                        this.scope.recent.clear();
                        Vec::from_iter(this.chance(percent).then(|| match this.chance(70) {
                            true => assignment(&variable, ty, this.update(&variable, ty, 30)),
                            false => this.looping_store(&output, &indices, |this, _, ty| {
                                this.value_for(ty, 1)
                            }),
                        }))
                    });
                body.push(Stmt::If { condition, then, otherwise });
            }
            let store =
                this.looping_store(&output, &indices, |this, _, ty| this.fitted(variable, ty).expr);
            body.push(match this.chance(75) {
                true => store,
                false => {
                    this.scope.recent.clear();
                    Stmt::If {
                        condition: this.condition(1),
                        then: vec![store],
                        otherwise: Vec::new(),
                    }
                }
            });
            body
        })
    }
}
