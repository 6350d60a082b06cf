//! Kernels that look around: block searches, rings of neighbours, and fixed-point warps.

use super::reduce::Span;
use super::{Generator, Typed};
use crate::tree::{Binary::*, Ty::*, *};

impl Generator {
    pub(super) fn matching(&mut self) -> Stmt {
        match self.rng.u8(..3) {
            0 => self.block_search(),
            1 => self.arcs(),
            _ => self.warp(),
        }
    }

    fn loop_index(&self, depth: usize) -> Expr {
        Expr::index(self.scope.loops[depth].var)
    }

    /// An element of a new frame at indices that may leave it.
    fn bordered_element(&mut self, ty: Ty, mut axes: Vec<(Size, Expr)>) -> Typed {
        if self.chance(50) {
            let read = self.new_element(ty, &axes);
            return read.renamed(Expr::new(
                Op::Pad,
                Kind::Int,
                vec![read.expr.clone(), Expr::int(1)],
            ));
        }
        for (_, at) in &mut axes {
            *at = at.clone().under(Op::Border(self.any_border()), Kind::Int);
        }
        self.new_element(ty, &axes)
    }

    /// `argmin(|u| sum(|i, j| abs_diff(a[B * y + i, B * x + j], b[edge(B * y + i), edge(B * x + j + u)])))`
    fn block_search(&mut self) -> Stmt {
        let (ty, side) = (self.pick(&[U8, U8, I8, U16]), self.pick(&[4, 8, 8]));
        let frame = [self.size("H", 9), self.size("W", 26)];
        let reach = Span { start: -4, ..Span::over(&Size::literal(self.pick(&[8, 9]))) };
        let (search, moves) = match self.chance(50) {
            true => (self.pick(&[Reduction::Argmin, Reduction::Argmax]), vec![reach]),
            false => (self.pick(&[Reduction::Min, Reduction::Sum]), vec![reach; 2]),
        };
        let block = [(); 2].map(|()| Span::over(&Size::literal(side)));
        let blocks = frame.clone().map(|size| Size { divisor: side, ..size });
        let stmt = self.store_each(&blocks, |this| {
            this.reduce(search, &moves, |this| {
                this.reduce(Reduction::Sum, &block, |this| {
                    let within = |axis: usize| {
                        let terms = [
                            (this.loop_index(axis), side),
                            (this.loop_index(2 + moves.len() + axis), 1),
                        ];
                        (frame[axis].clone(), Expr::affine(terms, 0))
                    };
                    let (own, mut moved) = ([0, 1].map(within), [0, 1].map(within));
                    for (at, axis) in moved.iter_mut().rev().take(moves.len()).enumerate() {
                        axis.1 = axis.1.clone().binary(Add, this.loop_index(1 + moves.len() - at));
                    }
                    let (a, b) =
                        (this.new_element(ty, &own), this.bordered_element(ty, moved.into()));
                    if this.chance(75) { a.call(Function::AbsDiff, b) } else { a.binary(Mul, b) }
                })
            })
        });
        if self.chance(50) { self.with_a_loop(stmt, &blocks) } else { stmt }
    }

    /// `any(|s| all(|k| a[x + (s + k) % N] - a[x] > t))`, and the same in extremes.
    fn arcs(&mut self) -> Stmt {
        let (ty, count) = (self.pick(&[U8, U8, I8, I16]), self.pick(&[3, 6, 8, 12]));
        let (width, is_test) = (self.size("W", 70), self.chance(70));
        let [starts, arc] =
            [count, count / 2 + 2].map(|length| [Span::over(&Size::literal(length))]);
        let mut kinds = if is_test {
            [Reduction::Any, Reduction::All]
        } else {
            [Reduction::Max, Reduction::Min]
        };
        self.rng.shuffle(&mut kinds);
        self.store_each(&[width.plus(-count)], |this| {
            let frame = this.operand(ty, vec![width], Role::Input).base;
            let at = |at: Expr| {
                frame.renamed(Expr::new(Op::At, Kind::Int, vec![frame.expr.clone(), at]))
            };
            this.reduce(kinds[0], &starts, |this| {
                this.reduce(kinds[1], &arc, |this| {
                    let place = this
                        .loop_index(1)
                        .binary(Add, this.loop_index(2))
                        .binary(Rem, Expr::int(count));
                    let (neighbour, centre) = (
                        at(this.loop_index(0).binary(Add, place)),
                        at(this.loop_index(0).binary(Add, Expr::int(count))),
                    );
                    let value = match this.rng.u8(..3) {
                        0 => neighbour,
                        1 => centre.binary(Sub, neighbour),
                        _ => neighbour.binary(Sub, centre),
                    };
                    let level = this.parameter(ty, None).expr;
                    if is_test {
                        Typed::plain(value.expr.binary(this.pick(&[Lt, Le, Gt, Ge]), level))
                    } else {
                        value
                    }
                })
            })
        })
    }

    /// `src[edge(a * x + b * y + c >> 16), ..]`, whose coordinates fit 32 bits in some calls.
    fn warp(&mut self) -> Stmt {
        let (ty, frame) = (self.pick(&[U8, U8, I16]), [self.size("H", 5), self.size("W", 40)]);
        let (bits, most) =
            (self.pick(&[4, 16, 24]), self.pick(&[1 << 17, 1 << 26, i32::MAX.into()]));
        self.store_each(&frame, |this| {
            let [u, v] = [(); 2].map(|()| {
                let least = if this.chance(25) { 0 } else { -most };
                let start = this.parameter(I32, Some((least, most))).expr;
                (0..2).fold(start, |sum, depth| {
                    let step = this.parameter(I32, Some((least, most))).expr;
                    sum.binary(Add, step.binary(Mul, this.loop_index(depth)))
                })
            });
            let whole = |at: &Expr| at.clone().binary(Shr, Expr::int(bits));
            let axes = vec![
                (frame[0].clone(), whole(&v)),
                (frame[1].clone(), whole(&u).binary(Add, Expr::int(1))),
            ];
            let fraction = u.binary(Shr, Expr::int(bits - 3)).binary(And, Expr::int(7));
            this.bordered_element(ty, axes).binary(Mul, Typed::new(fraction, (0, 7)))
        })
    }
}
