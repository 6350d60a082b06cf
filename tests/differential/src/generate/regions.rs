//! Jobs on a part of a frame that is chosen at run time, and on a frame of another rank.

use super::{Generator, Typed};
use crate::tree::{Binary::*, *};

impl Generator {
    pub(super) fn in_region(&self, frame: Typed) -> Typed {
        if self.scope.region.is_empty() {
            return frame;
        }
        frame.renamed(frame.expr.clone().under(Op::Cut(self.scope.region.clone()), frame.expr.kind))
    }

    /// `out[p:q:s] = a[p:q:s] + ..`, a reduction over such a slice, or `for y { out[y] = a[y] + .. }`.
    pub(super) fn region_of_interest(&mut self, shape: &[Size]) -> Stmt {
        let mut region = vec![Subscript::ALL; shape.len()];
        let store = |this: &mut Self, region| {
            this.scope.region = region;
            this.whole_store(shape, |this, old, ty| this.update(old, ty, 20))
        };
        if shape.len() > 1 && self.chance(30) {
            let axis = self.rng.usize(..shape.len());
            return self.for_loop(&shape[axis..=axis], |this| {
                region[axis] = Subscript::Row(this.scope.loops[0].var);
                vec![store(this, region)]
            });
        }
        for _ in 0..self.pick(&[1, 1, 2]) {
            region[self.rng.usize(..shape.len())] = self.chosen_slice();
        }
        if self.chance(70) {
            return self.scoped(|this| store(this, region));
        }
        let reduction = self.any_reduction(shape.len() == 1);
        let total = self.scoped(|this| {
            this.scope.region = region;
            this.reduce_array(reduction, shape, &[])
        });
        let named = self.bind(total);
        self.give(self.scope.values[self.scope.values.len() - 1].clone());
        named
    }

    fn chosen_slice(&mut self) -> Subscript {
        let backwards = self.chance(20);
        let mut part = |percent, bounds| {
            let (ty, bounds) = match bounds {
                (..0, 0..) if self.chance(15) => (self.pick(&Ty::INTEGERS), None),
                (..0, _) => (self.pick(&[Ty::I8, Ty::I32]), Some(bounds)),
                _ => (Ty::U8, Some(bounds)),
            };
            let Op::Var(var) = self.chance(percent).then(|| self.parameter(ty, bounds))?.expr.op
            else {
                unreachable!("a parameter is a variable")
            };
            Some(var)
        };
        let (low, high) = (part(80, (-2, 5)), part(80, (-5, 60)));
        match backwards {
            true => Subscript::Chosen { start: high, stop: low, step: part(100, (-3, -1)) },
            false => Subscript::Chosen { start: low, stop: high, step: part(25, (1, 3)) },
        }
    }

    /// Reads or writes `flat[y * W + x]`, which has `H * W` elements.
    pub(super) fn flattened(&mut self, shape: &[Size]) -> Stmt {
        let [height, width] = shape else { return self.map(shape) };
        let (Some(rows), Some(_)) = (height.first_name(), width.first_name()) else {
            return self.map(shape);
        };
        let element = |this: &mut Self, ty: Ty, role| {
            let [y, x] = [0, 1].map(|depth| Expr::index(this.scope.loops[depth].var));
            let index = y.binary(Mul, width.to_expr()).binary(Add, x);
            let flat =
                this.operand(ty, vec![Size { rows: Some(rows), ..width.clone() }], role).base;
            flat.renamed(Expr::new(Op::At, ty.kind(), vec![flat.expr.clone(), index]))
        };
        let ty = self.any_type();
        if self.chance(50) {
            return self.store_each(shape, |this| element(this, ty, Role::Input));
        }
        self.for_loop(shape, |this| {
            let target = element(this, ty, Role::Output);
            let value = this.update(&target, ty, 20);
            vec![Stmt::Store { target: target.expr, fresh: Vec::new(), value, ty }]
        })
    }

    /// `sum(a, axis = (0, 2))` and its kin, on a frame with one or two more axes.
    pub(super) fn over_several_axes(&mut self, frame: &[Size]) -> Stmt {
        let mut shape = frame.to_vec();
        for _ in 0..self.pick(&[1, 1, 1, 2]) {
            let size = match self.chance(50) {
                true => Size::literal(self.rng.i64(2..=4)),
                false => self.size("C", 4),
            };
            shape.insert(self.rng.usize(..=shape.len()), size);
        }
        let mut axes = Vec::from_iter(0..shape.len());
        self.rng.shuffle(&mut axes);
        let mut kept = axes.split_off(self.rng.usize(1..shape.len()));
        kept.sort();
        let kept = Vec::from_iter(kept.into_iter().map(|axis| shape[axis].clone()));
        let reduction = self.any_reduction(axes.len() == 1);
        self.whole_store(&kept, |this, _, ty| {
            let value = this.reduce_array(reduction, &shape, &axes);
            this.finished(value, ty)
        })
    }
}
