//! Calls of the user's own functions of scalars: helpers, which are inlined, and `extern fn`.

use super::expr::part_locs;
use super::items::Found;
use super::*;
use crate::syntax::{Block, Call};

/// A call whose function is being inlined.
#[derive(Clone, Copy)]
pub(super) struct Inlining<'a> {
    pub function: &'a Function,
    pub call: Loc,
}

impl<'a> Checker<'a> {
    pub(super) fn call_function(
        &mut self,
        found: Found<'a, Function>,
        call: &'a Call,
        loc: Loc,
    ) -> Checked<Item> {
        let function = found.1;
        self.require_visible(&call.name, &function.visibility)?;
        if call.args.len() != function.params.len() {
            return self.wrong_count(call, function.params.len(), loc);
        }
        if function.is_over_arrays() {
            return self.call_array_function(found, call, loc);
        }
        let params = all(function.params.iter().map(|param| self.scalar_type(&param.ty)))?;
        let values = all(call.args.iter().zip(&function.params).zip(&params).map(
            |((arg, param), &elem)| {
                let value = self.value(arg, Some(elem))?;
                let destination =
                    format!("the parameter `{}` of `{}`", param.name.text, function.name.text);
                self.coerce(&value, elem, &destination, arg.loc)
            },
        ))?;
        self.on_elements(&values, loc, |this, args| this.apply(found, &params, args, loc))
    }

    /// Applies a helper of this module to what `any` gives for the type of each parameter.
    pub(super) fn apply_to_any(
        &mut self,
        helper: &'a Function,
        mut any: impl FnMut(&mut Self, Elem) -> NodeId,
    ) -> Checked<Item> {
        let params = all(helper.params.iter().map(|param| self.scalar_type(&param.ty)))?;
        let args =
            Vec::from_iter(params.iter().map(|&elem| Value::scalar(any(self, elem)).typed(elem)));
        self.apply((self.scope.home, helper), &params, &args, helper.name.loc)
    }

    /// Applies a function of scalars to each element of `values`.
    pub(super) fn on_elements(
        &mut self,
        values: &[Value],
        loc: Loc,
        f: impl FnOnce(&mut Self, &[Value]) -> Checked<Item>,
    ) -> Checked<Item> {
        let shape = self.broadcast(&Vec::from_iter(values), loc)?;
        let element = |value: &Value| Value { lineage: value.lineage, ..Value::scalar(value.node) };
        f(self, &Vec::from_iter(values.iter().map(element)))?.map(&mut |value| match shape
            .is_empty()
        {
            true => Ok(Value { is_view: false, ..value }),
            false => Ok(Value {
                node: self.expect_scalar(&value, loc)?,
                shape: shape.clone(),
                is_view: false,
                ..value
            }),
        })
    }

    fn apply(
        &mut self,
        found @ (_, function): Found<'a, Function>,
        params: &[Elem],
        args: &[Value],
        loc: Loc,
    ) -> Checked<Item> {
        let name = function.name.text.as_str();
        let result = self.result_type(function)?;
        if result.elems().is_empty() {
            let fix =
                "give it a result with `-> u8`; a kernel is a function with an array parameter";
            return self.fail(
                function.name.loc,
                &format!("`{name}` takes only scalars and returns nothing, so it can do nothing"),
                fix,
            );
        }
        if function.body.is_none() {
            return self.call_extern(found, params, args, &result);
        }
        self.inlining(found, loc, |this, block| this.inline(function, block, params, args, &result))
    }

    /// Runs `f` on the body of a function, where only the names of its own module are in scope.
    pub(super) fn inlining(
        &mut self,
        (home, function): Found<'a, Function>,
        call: Loc,
        f: impl FnOnce(&mut Self, &'a Block) -> Checked<Item>,
    ) -> Checked<Item> {
        let Some(Ok(block)) = &function.body else { return self.follow_on() };
        if self.calls.iter().any(|open| std::ptr::eq(open.function, function)) {
            let cause = format!("`{}` calls itself", function.name.text);
            return self.fail(
                call,
                &cause,
                "helpers are inlined, so use a `for` loop with `let mut`",
            );
        }
        self.calls.push(Inlining { function, call });
        let (scope, slots) =
            (std::mem::replace(&mut self.scope, Scope::of(home)), self.state.slots.len());
        let outer = std::mem::replace(&mut self.in_expression, true);
        let item = f(self, block);
        (self.scope, self.in_expression) = (scope, outer);
        self.state.slots.truncate(slots);
        self.calls.pop();
        item
    }

    fn call_extern(
        &mut self,
        (home, function): Found<'a, Function>,
        params: &[Elem],
        args: &[Value],
        result: &Declared,
    ) -> Checked<Item> {
        let &Declared::Scalar(result) = result else {
            return self.fail(
                function.name.loc,
                "an `extern fn` returns one scalar",
                "declare one function for each part",
            );
        };
        let externs = &mut self.graph.externs;
        let path = home.path_of(&function.name.ident);
        let id = externs
            .iter()
            .position(|known| known.path.to_string() == path.to_string())
            .unwrap_or_else(|| {
                externs.push(Extern {
                    name: function.name.ident.clone(),
                    path,
                    params: params.to_vec(),
                    result,
                    shows: None,
                });
                externs.len() - 1
            });
        let args = Vec::from_iter(args.iter().map(|arg| arg.node));
        let call = self.graph.make(Op::Call(ExternId(id)), &args, result.ty());
        Ok(Item::One(Value::scalar(call).typed(result)))
    }

    fn inline(
        &mut self,
        helper: &'a Function,
        block: &'a Block,
        params: &[Elem],
        args: &[Value],
        result: &Declared,
    ) -> Checked<Item> {
        for ((param, &elem), arg) in helper.params.iter().zip(params).zip(args) {
            if param.mutable {
                self.bind_variable(&param.name.text, elem, arg.node)
            } else {
                self.bind_item(&param.name.text, Item::One(arg.clone()))
            }
        }
        let item = self.block_value(block, Some(result))?;
        let value = block.value.as_deref().ok_or(crate::diagnostics::Reported)?;
        all(item.values().into_iter().map(|part| self.expect_scalar(part, value.loc)))?;
        let destination = format!("the result of `{}`", helper.name.text);
        self.coerce_item(item, result, &destination, &part_locs(value))
    }
}
