//! NumPy's habits: masks, indices from the end, and the functions of whole numbers.

use super::{Generator, Typed};
use crate::tree::{Binary::*, *};

fn masked(array: &Typed, mask: &Expr) -> Typed {
    array.renamed(Expr::new(Op::Masked, array.expr.kind, vec![array.expr.clone(), mask.clone()]))
}

impl Generator {
    pub(super) fn any_border(&mut self) -> Border {
        use Border::*;
        self.pick(&[Edge, Edge, Edge, Reflect, Reflect, Periodic, Periodic, Symmetric])
    }

    /// It is written out at each use, so it has no loop in it, which would make it another each time.
    fn mask_on(&mut self, array: Typed) -> Expr {
        match array.expr.kind {
            Kind::Bool => array.expr,
            Kind::Int => array
                .expr
                .clone()
                .binary(self.pick(&[Lt, Gt, Ne]), Expr::int(self.literal_for(&array))),
            kind => array.expr.binary(self.pick(&[Lt, Ge]), self.float_literal(kind)),
        }
    }

    /// A plain view of `shape`.
    fn view(&mut self, kind: Kind, shape: &[Size]) -> Typed {
        let ty = self.type_of(kind);
        self.new_view(ty, shape, Role::Input).1
    }

    /// `a[m]` or `a[m] * b[m]`, as the term of a reduction.
    pub(super) fn selected_term(&mut self, kind: Kind, shape: &[Size]) -> Typed {
        let array = self.view(kind, shape);
        let other = if self.chance(50) { array.clone() } else { self.view(kind, shape) };
        let mask = self.mask_on(other.clone());
        match kind != Kind::Bool && self.chance(40) {
            true => self.product(masked(&array, &mask), masked(&other, &mask)),
            false => masked(&array, &mask),
        }
    }

    /// `out[m] = ..`, where the mask may be made from `out` itself.
    pub(super) fn masked_store(&mut self, shape: &[Size]) -> Stmt {
        let output = self.output(shape);
        let (ty, kind) = (self.element_type(&output), output.base.expr.kind);
        let other = self.view(kind, shape);
        let tested = if self.chance(50) { &output.base } else { &other };
        let mask = self.mask_on(tested.clone());
        let (target, other) = (masked(&output.base, &mask), masked(&other, &mask));
        let value = match self.rng.u8(..3) {
            0 => self.parameter(ty, None),
            1 if kind != Kind::Bool => target.clone().binary(self.pick(&[Add, Sub]), other),
            _ => other,
        };
        let value = self.scoped(|this| {
            this.scope.recent.clear();
            this.scope.storing = output.output.map(|id| (id, None));
            this.fitted(value, ty).expr
        });
        Stmt::Store { target: target.expr, fresh: Vec::new(), value, ty }
    }

    /// `a[-1, -1]`
    pub(super) fn last_element(&mut self) -> Option<Typed> {
        let arrays = self
            .readable(Kind::Int)
            .into_iter()
            .filter(|source| matches!(source.base.expr.op, Op::Array(_)));
        let source = self.pick_if_any(arrays)?;
        let args = std::iter::once(source.base.expr.clone())
            .chain(source.axes.iter().map(|_| Expr::int(-1)));
        Some(source.base.renamed(Expr::new(Op::At, Kind::Int, args.collect())))
    }

    pub(super) fn of_natural(&mut self, value: Typed) -> Typed {
        let function = self.pick(&[Function::CountOnes, Function::Isqrt, Function::Ilog2]);
        let argument = match function {
            Function::Ilog2 => value.call(Function::Max, Typed::int(1)),
            _ if value.least < 0 => value.abs(),
            _ => value,
        };
        let most = match function {
            Function::Isqrt => argument.most.isqrt(),
            _ => (argument.most.max(1).ilog2() + 1).into(),
        };
        Typed::new(Expr::call(function, vec![argument.expr]), (0, most))
    }
}
