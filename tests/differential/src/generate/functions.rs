//! Functions of arrays, lists, and the constants of the surrounding Rust.

use super::{Generator, Typed};
use crate::tree::{Binary::*, *};

fn hull(values: &[Typed]) -> (i128, i128) {
    values.iter().fold(values[0].range(), |(least, most), value| {
        (least.min(value.least), most.max(value.most))
    })
}

impl Generator {
    /// A call that gives an array of `shape`: a window over its argument, or a blend of two.
    pub(super) fn function_call(&mut self, kind: Kind, shape: &[Size]) -> Typed {
        let argument = |this: &mut Self| {
            let depth = this.rng.u32(..2);
            let value = this.whole(kind, shape, depth);
            value.renamed(value.expr.clone().under(Op::Argument(shape.len()), kind))
        };
        let (first, mut indices) = (argument(self), Vec::new());
        let body = if self.chance(60) {
            indices.extend(shape.iter().map(|_| self.global_var("at")));
            self.window_of(first, &indices)
        } else {
            let (second, mut axes) = (argument(self), vec![Subscript::ALL; shape.len()]);
            axes[self.rng.usize(..shape.len())] =
                Subscript::Slice { start: None, stop: None, step: -1 };
            let mirrored = second.renamed(second.expr.clone().under(Op::Cut(axes), kind));
            match kind {
                Kind::Bool => first.binary(Xor, mirrored),
                _ => first.call(self.pick(&[Function::Min, Function::Max]), mirrored),
            }
        };
        body.renamed(body.expr.clone().under(Op::Function(indices), kind))
    }

    /// An extreme of `array` over three places along one axis, or one neighbour.
    fn window_of(&mut self, array: Typed, indices: &[usize]) -> Typed {
        let (kind, tap, along) =
            (array.expr.kind, self.global_var("tap"), self.rng.usize(..indices.len()));
        let (border, is_window) = (Op::Border(self.any_border()), self.chance(70));
        let index = |(axis, &var): (usize, &usize)| match axis == along {
            true => Expr::index(var)
                .binary(Add, if is_window { Expr::index(tap) } else { Expr::int(1) })
                .under(border.clone(), Kind::Int),
            false => Expr::index(var),
        };
        let args = std::iter::once(array.expr.clone()).chain(indices.iter().enumerate().map(index));
        let element = Expr::new(Op::At, kind, args.collect());
        let reduction = match kind {
            _ if !is_window => return array.renamed(element),
            Kind::Bool => Reduction::Any,
            _ => self.pick(&[Reduction::Min, Reduction::Max, Reduction::Median]),
        };
        let binder = Binder { var: tap, inclusive: true, data: false };
        array.renamed(Expr::new(
            Op::Reduce(reduction, vec![binder]),
            kind,
            vec![Expr::int(-1), Expr::int(1), element],
        ))
    }

    /// A list with an array of `inner`, or with none a scalar, for each of `count` entries.
    pub(super) fn list(&mut self, kind: Kind, count: i64, inner: &[Size]) -> Typed {
        let entries = Vec::from_iter((0..count).map(|_| match inner {
            [] => self.scalar_scope(|this| this.expr(kind, 0)),
            _ => self.whole(kind, inner, 0),
        }));
        let range = hull(&entries);
        Typed::new(
            Expr::new(Op::List, kind, entries.into_iter().map(|entry| entry.expr).collect()),
            range,
        )
    }

    /// `[a, b, c, d][k & 3]`
    pub(super) fn entry_of_list(&mut self) -> Typed {
        let count = self.pick(&[2, 4]);
        let list = self.list(Kind::Int, count, &[]);
        let key = self
            .scalar_scope(|this| this.leaf(Kind::Int))
            .binary(And, Typed::int((count - 1).into()));
        list.renamed(Expr::new(Op::At, Kind::Int, vec![list.expr.clone(), key.expr]))
    }

    pub(super) fn outside_constant(&mut self, ty: Ty, value: i128) -> Typed {
        let var = self.global_var("GIVEN");
        self.kernel.constants.push((var, ty, Expr::int(value)));
        self.kernel.outside.push(var);
        Typed::of_type(Expr::index(var), ty)
    }
}
