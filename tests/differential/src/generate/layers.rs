//! The layers of a convolutional network.

use super::reduce::Span;
use super::{Generator, Typed};
use crate::tree::*;

impl Generator {
    /// `out[y, x, f] = sum(|i, j, c| src[y + i, x + j, c] * weights[f, i, j, c])`, or depthwise, and
    /// with or without padding.
    pub(super) fn convolution(&mut self) -> Stmt {
        let (kind, window) = (self.number_kind(), self.pick(&[1, 2, 3, 3, 3]));
        let (is_depthwise, is_padded) = (self.chance(35), self.chance(40));
        let [h, w] = [("H", 4), ("W", 6)].map(|(name, usual)| self.size(name, usual));
        let c = match self.chance(40) {
            true => Size::literal(self.pick(&[2, 3, 4, 8, 12, 16])),
            false => self.size("C", 24),
        };
        let f = if is_depthwise { c.clone() } else { self.size("F", 6) };
        let (taps, start) = (Size::literal(window), if is_padded { -(window / 2) } else { 0 });
        let tap = |axis: &Size| Span { extent: taps.clone(), start, tap_of: axis.first_name() };
        let spans = [tap(&h), tap(&w), Span::over(&c)];
        let lost = if is_padded { 0 } else { window - 1 };
        self.store_each(&[h.plus(-lost), w.plus(-lost), f.clone()], |this| {
            let filter = Expr::index(this.scope.loops[2].var);
            let total =
                this.reduce(Reduction::Sum, &spans[..3 - usize::from(is_depthwise)], |this| {
                    let index = |depth: usize| Expr::index(this.scope.loops[depth].var);
                    let channel = index(if is_depthwise { 2 } else { 5 });
                    let [y, x] =
                        [0, 1].map(|depth| index(depth).binary(Binary::Add, index(depth + 3)));
                    let [i, j] = [3, 4].map(|depth| Expr::affine([(index(depth), 1)], -start));
                    let axes = [
                        (f.clone(), filter.clone()),
                        (taps.clone(), i),
                        (taps, j),
                        (c.clone(), channel.clone()),
                    ];
                    let types = [this.type_of(kind), this.type_of(kind)];
                    let weight = this.new_element(types[0], &axes[usize::from(is_depthwise)..]);
                    let mut pixel = this.new_element(types[1], &[(h, y), (w, x), (c, channel)]);
                    if is_padded {
                        let zero = Expr::leaf(
                            if kind == Kind::Int { Op::Int(0) } else { Op::Float(0.0) },
                            kind,
                        );
                        pixel.expr = Expr::new(Op::Pad, kind, vec![pixel.expr, zero]);
                    }
                    this.product(pixel, weight)
                });
            if kind != Kind::Int || this.chance(40) {
                return total;
            }
            let biased = this.new_element(Ty::I32, &[(f, filter)]).binary(Binary::Add, total);
            this.scaled_back(biased)
        })
    }

    /// An element of a new input, given each of its axes with the index on it.
    pub(super) fn new_element(&mut self, ty: Ty, axes: &[(Size, Expr)]) -> Typed {
        let (axes, indices): (Vec<_>, Vec<_>) = axes.iter().cloned().unzip();
        let array = self.operand(ty, axes, Role::Input).base;
        array.renamed(Expr::new(Op::At, ty.kind(), [vec![array.expr.clone()], indices].concat()))
    }
}
