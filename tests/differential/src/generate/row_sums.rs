//! Sums along rows of 8 or more neighbours, and sums of each channel, which have loops of their own.

use super::reduce::Span;
use super::{Generator, Typed};
use crate::tree::{Binary::*, Ty::*, *};

impl Generator {
    /// A filter or a block sum: `sum(|i, k| taps[i, k] * a[i, step * x + k])`, and its neighbours.
    pub(super) fn row_sum(&mut self) -> Stmt {
        let types = self.pick(&[[I16, I16], [I16, I16], [U16, I16], [U8, I8], [I8, I8], [U8, U8]]);
        let (width, step) = (self.size("W", 90), self.pick(&[1, 1, 1, 2, 8]));
        let length = match step == 1 && self.chance(50) {
            true => self.size("K", 36),
            false => Size::literal(self.pick(&[8, 8, 9, 16, 21, 24, 32])),
        };
        if let Some(name) = length.first_name() {
            let most = self.pick(&[Some(12), Some(32), Some(1024), None]);
            (self.trials[name], self.kernel.sizes[name].outside) = ([2, 3, 5], None);
            self.kernel.sizes[name].most = most;
        }
        let taken = length.terms.iter().map(|term| (term.0, -1));
        let terms = width.terms.iter().copied().chain(taken).collect();
        let outputs = Size { terms, divisor: step, ..Size::literal(step - length.offset) };
        if let Some(name) = width.first_name() {
            (self.trials[name], self.kernel.sizes[name].outside) = ([40, 47, 61], None);
        }
        let rows = Vec::from_iter(self.chance(30).then(|| Size::literal(self.pick(&[2, 3]))));
        let window = [&rows[..], &[length]].concat();
        let spans = Vec::from_iter(window.iter().map(Span::over));
        self.store_each(&[outputs], |this| {
            let sum = this.reduce(Reduction::Sum, &spans, |this| {
                let mut at = Vec::from_iter(this.scope.loops.iter().map(|it| Expr::index(it.var)));
                let start = Expr::int(step).binary(Mul, at.remove(0));
                let mut moved = at.clone();
                let last = moved.pop().map(|tap| start.binary(Add, tap));
                moved.extend(last);
                let sample = this.read_at(types[0], [&rows[..], &[width]].concat(), moved);
                match this.rng.u8(..8) {
                    0 => sample,
                    1 => sample.call(Function::AbsDiff, this.read_at(types[1], window, at)),
                    2 => sample.clone().binary(Mul, sample),
                    _ => sample.binary(Mul, this.read_at(types[1], window, at)),
                }
            });
            if this.chance(80) { this.scaled_back(sum) } else { sum }
        })
    }

    /// `out[c] = sum(|y, x| pixels[y, x, c])`
    pub(super) fn channel_sums(&mut self, frame: &[Size], channel: &Size) -> Stmt {
        let (ty, spans) = (self.pick(&[U8, U8, I8]), Vec::from_iter(frame.iter().map(Span::over)));
        self.store_each(std::slice::from_ref(channel), |this| {
            this.reduce(Reduction::Sum, &spans, |this| {
                let mut at = Vec::from_iter(this.scope.loops.iter().map(|it| Expr::index(it.var)));
                at.rotate_left(1);
                this.read_at(ty, [frame, std::slice::from_ref(channel)].concat(), at)
            })
        })
    }

    fn read_at(&mut self, ty: Ty, axes: Vec<Size>, indices: Vec<Expr>) -> Typed {
        let array = self.operand(ty, axes, Role::Input).base;
        array.renamed(Expr::new(Op::At, Kind::Int, [vec![array.expr.clone()], indices].concat()))
    }
}
