//! Loops inside an expression whose count is not an axis: blocks with a variable, and sums of a
//! number of terms that the data decides.

use super::{Generator, Typed};
use crate::tree::{Binary::*, *};

impl Generator {
    /// Brings such a loop together with `a`, often in an arm that may not run.
    pub(super) fn with_inner_loop(&mut self, a: Typed) -> Typed {
        let value = self.scalar_scope(|this| {
            let end = match this.rng.u8(..8) {
                0..=3 => Typed::int(this.pick(&[0, 1, 2, 3, 8, 40])),
                4 if !this.scope.in_helper => {
                    this.small_reduction(Kind::Int).binary(And, Typed::int(7))
                }
                _ => this.leaf(Kind::Int).binary(And, Typed::int(7)),
            };
            let (var, data) = (this.var(&["e", "g"]), !end.expr.args.is_empty());
            let binder = Binder { var, inclusive: false, data };
            if this.chance(60) { this.fold(binder, end) } else { this.counted_sum(binder, end) }
        });
        match self.chance(50) {
            true => Typed::select(self.condition(0), value, a),
            false => a.binary(self.pick(&[Add, Sub, Xor]), value),
        }
    }

    /// The manual promises nothing of a test on such a value, unless it has a name.
    pub(super) fn has_loop(&self, expr: &Expr) -> bool {
        expr.contains(&|part| match part.op {
            Op::Apply(id) => self.has_loop(&self.kernel.callees[id].body),
            Op::Function(_) => true,
            _ => matches!(part.op, Op::Fold { .. } | Op::Reduce(..) | Op::ReduceArray(..)),
        })
    }

    fn bring_into_scope(&mut self, binder: Binder, end: &Typed) -> Typed {
        let index = Typed::new(Expr::index(binder.var), (0, end.most));
        self.scope.values.push(index.clone());
        index
    }

    /// `{ let mut crc: u8 = ..; for e in 0..8 { crc = ..; } crc }`
    fn fold(&mut self, binder: Binder, end: Typed) -> Typed {
        let (ty, count) = (self.type_of(Kind::Int), self.pick(&[1, 1, 2]));
        let mut args = vec![Expr::int(0), end.expr.clone()];
        for _ in 0..count {
            let start = self.leaf(Kind::Int);
            args.push(self.fitted(start, ty).expr);
        }
        let variables = Vec::from_iter((0..count).map(|_| self.global_var("state")));
        let olds =
            Vec::from_iter(variables.iter().map(|&var| Typed::of_type(Expr::index(var), ty)));
        let exits = [Early::Exit(Exit::Break), Early::Exit(Exit::Continue), Early::While];
        // The entry cannot see that a `while` never runs.
        let early = (end.most > 0 && self.chance(40)).then(|| self.pick(&exits));
        if early != Some(Early::While) {
            self.bring_into_scope(binder, &end);
        }
        self.scope.values.extend(olds.clone());
        let condition = early.map(|_| {
            let old = self.pick(&olds);
            let limit = self.partner(&old, 0);
            old.binary(self.pick(&[Lt, Gt]), limit).expr
        });
        self.scope.recent.clear();
        for old in olds.into_iter().rev() {
            let next = old.binary(self.pick(&[Add, Sub, Xor]), self.expr(Kind::Int, 1));
            args.push(self.fitted(next, ty).expr);
        }
        args.extend(condition);
        Typed::of_type(Expr::new(Op::Fold { binder, variables, ty, early }, Kind::Int, args), ty)
    }

    fn counted_sum(&mut self, binder: Binder, end: Typed) -> Typed {
        let index = self.bring_into_scope(binder, &end);
        let term = self.expr(Kind::Int, 1).binary(self.pick(&[Add, Mul, Xor]), index);
        let range = (term.least.min(0) * end.most, term.most.max(0) * end.most);
        let args = vec![Expr::int(0), end.expr, term.expr];
        Typed::new(Expr::new(Op::Reduce(Reduction::Sum, vec![binder]), Kind::Int, args), range)
    }
}
