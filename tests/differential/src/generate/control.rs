//! `while`, `break` and `continue`, and local arrays.

use super::{Generator, Source, Typed};
use crate::tree::{Binary::*, *};

/// The most that a local array may take of a small core's stack.
const LOCAL_BYTES: i128 = 8192;

impl Generator {
    /// An `if` that may end the iteration or the loop, often from deep within it.
    pub(super) fn exit(&mut self, depth: u32) -> Stmt {
        self.scope.recent.clear();
        let index = self.pick_if_any(self.scope.loops.clone()).filter(|_| self.chance(40));
        let condition = match index {
            Some(open) => {
                Expr::index(open.var).binary(self.pick(&[Eq, Lt, Gt]), Expr::int(self.rng.i8(0..4)))
            }
            None => self.condition(1),
        };
        let mut leaving = Vec::from_iter(self.chance(30).then(|| self.step(0)));
        leaving.push(match depth > 0 && self.chance(30) {
            true => self.exit(depth - 1),
            false => Stmt::Exit(self.pick(&[Exit::Break, Exit::Continue])),
        });
        let staying = Vec::from_iter((depth > 0 && self.chance(30)).then(|| self.step(depth - 1)));
        let (then, otherwise) =
            if self.chance(80) { (leaving, staying) } else { (staying, leaving) };
        Stmt::If { condition, then, otherwise }
    }

    /// A `while` that a counter of its own is sure to end.
    pub(super) fn while_loop(&mut self, depth: u32) -> Stmt {
        self.scoped(|this| {
            let (var, ty) = (this.global_var("left"), Ty::U8);
            let (left, start) =
                (Expr::index(var), this.leaf(Kind::Int).binary(And, Typed::int(3)).expr);
            this.scope.recent.clear();
            let is_left = left.clone().binary(Gt, Expr::int(0));
            let value = left.clone().binary(Sub, Expr::int(1));
            let mut body = vec![Stmt::Store { target: left, fresh: Vec::new(), value, ty }];
            let condition = match this.rng.u8(..3) {
                0 => is_left,
                1 => is_left.binary(AndThen, this.condition(1)),
                _ => {
                    body = vec![Stmt::If {
                        condition: is_left,
                        then: body,
                        otherwise: vec![Stmt::Exit(Exit::Break)],
                    }];
                    Expr::leaf(Op::Bool(true), Kind::Bool)
                }
            };
            this.scope.in_for = true;
            body.extend(this.steps(depth));
            let then =
                vec![Stmt::LetMut { var, ty, value: start }, Stmt::While { condition, body }];
            Stmt::If {
                condition: Expr::leaf(Op::Bool(true), Kind::Bool),
                then,
                otherwise: Vec::new(),
            }
        })
    }

    /// Sometimes declares an array that the kernel then takes for an output: of `shape`, or of bins.
    pub(super) fn maybe_local_array(&mut self, shape: &[Size]) -> Option<Source> {
        self.chance(8).then_some(())?;
        let is_plain = |size: &Size| size.offset >= 0 && size.divisor == 1;
        let axes = match !shape.is_empty() && shape.iter().all(is_plain) && self.chance(70) {
            true => shape.to_vec(),
            false => vec![Size::literal(self.pick(&[3, 16, 256]))],
        };
        axes.iter()
            .filter_map(Size::first_name)
            .for_each(|name| self.kernel.sizes[name].most = Some(64));
        let ty = self.output_type();
        let count: i128 = axes.iter().map(|axis| self.greatest(axis)).product();
        (count * ty.bytes() as i128 <= LOCAL_BYTES).then_some(())?;
        let value = self.scoped(|this| {
            this.scope.shape = this.chance(50).then(|| (axes.clone(), true));
            this.value_for(ty, 0)
        });
        let local = self.operand(ty, axes, Role::Local);
        let fill = Stmt::Store { target: local.base.expr.clone(), fresh: Vec::new(), value, ty };
        self.kernel.body.push(Stmt::Local(Box::new(fill)));
        self.scope.sources.push(local.clone());
        Some(local)
    }

    /// Shows what a local array holds in the end.
    pub(super) fn copy_out(&mut self, local: &Source) {
        let (ty, value) = (self.element_type(local), local.base.expr.clone());
        let target = self.operand(ty, local.axes.clone(), Role::Output).base.expr;
        self.kernel.body.push(Stmt::Store { target, fresh: Vec::new(), value, ty });
    }
}
