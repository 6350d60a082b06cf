//! `dbg!(e)`: a call that prints its argument and gives it back.
//!
//! It is an `extern fn` to every later phase. Unlike one, it keeps all that is known of `e`.

use super::*;
use crate::syntax::Expr;
use proc_macro2::{Ident, TokenStream};

impl<'a> Checker<'a> {
    pub(super) fn debug(
        &mut self,
        operand: &'a Expr,
        text: &str,
        want: Option<&Declared>,
        loc: Loc,
    ) -> Checked<Item> {
        let (item, mut parts) = (self.item(operand, want)?, 0..);
        let is_tuple = matches!(item, Item::Tuple(_));
        item.map(&mut |value| {
            let part = parts.next().filter(|_| is_tuple);
            let text = part.map_or(text.to_owned(), |part| format!("({text}).{part}"));
            let node = self.printed(&value, text, loc);
            Ok(Value { node, is_view: false, ..value })
        })
    }

    fn printed(&mut self, value: &Value, text: String, loc: Loc) -> NodeId {
        self.require_exact(&[value.node], loc);
        let Node { ty, range, .. } = self.graph[value.node];
        let mut indices = self.loops.clone();
        indices.retain(|&index| self.graph[value.node].depends_on(self.graph.dep_of(index)));
        let names = indices.iter().map(|&index| self.graph.index_name(index).to_owned());
        let shows = Shown { text, indices: names.collect(), loc };
        let args = [vec![value.node], indices, self.positions(&value.shape)].concat();

        // A float that has no width yet gets a function for each: see `call_at_width`.
        let elems = match ty {
            Ty::Float => vec![Elem::F32, Elem::F64],
            _ => vec![Elem::holding(ty, range)],
        };
        let id = ExternId(self.graph.externs.len());
        for result in elems {
            let mut params = vec![Elem::Int(IntTy { bits: 64, signed: true }); args.len()];
            params[0] = result;
            let (name, path) = (Ident::new("dbg", loc.start), TokenStream::new());
            let shows = Some(shows.clone());
            self.graph.externs.push(Extern { name, path, params, result, shows });
        }
        self.graph.loc = loc;
        let call = self.graph.make(Op::Call(id), &args, ty);
        if ty != Ty::Int {
            return call;
        }
        self.state.facts.learn_equal(&self.graph, call, value.node);
        self.graph.unary(Op::Assume(range), call)
    }

    /// `op`, which has a float of no fixed width, as an operation on `ty`.
    pub(super) fn call_at_width(op: Op, ty: Ty) -> Op {
        match op {
            Op::Call(single) if ty == Ty::F64 => Op::Call(ExternId(single.0 + 1)),
            other => other,
        }
    }

    /// `dbg!(e);`, which evaluates each element of `e` into a local that nothing reads.
    pub(super) fn debug_statement(&mut self, expr: &'a Expr) -> Checked<()> {
        if self.in_expression {
            let cause = "inside an expression or a helper, `dbg!` prints only a value that is used";
            return self.fail(expr.loc, cause, "put it round a use of the value: `dbg!(x) + 1`");
        }
        let mark = self.entry.mark();
        let item = self.item(expr, None)?;
        if let Item::One(value) = &item {
            self.only_if_not_empty(mark, &value.shape);
        }
        for value in item.values() {
            let value = value.with(self.decided(value));
            let index = |(axis, &size): (usize, &NodeId)| {
                self.index_over(&format!("i{axis}"), self.graph[size].bare)
            };
            let indices = Vec::from_iter(value.shape.iter().enumerate().map(index));
            let element = self.element(&value, &indices);
            let (local, _) = self.graph.constant("shown", element);
            let nest = |body, &index| {
                let (kind, role) = (LoopKind::Written, Role::Whole);
                Stmt::For(Loop { index, kind, role, loc: expr.loc, body: vec![body] })
            };
            self.body.push(indices.iter().rev().fold(Stmt::bind(local, element), nest));
        }
        Ok(())
    }
}
