//! Calls: built-in functions, helpers and `extern fn`.

use super::expr::part_locs;
use super::*;
use crate::diagnostics::{counted, mistyped, nearest};
use crate::syntax::{Block, Call, Expr, ExprKind};

const FUNCTIONS: [&str; 10] = [
    "sat",
    "wrap",
    "clamp",
    "abs",
    "abs_diff",
    "div_floor",
    "mod_floor",
    "div_trunc",
    "pad",
    "inside",
];

pub(super) fn builtins() -> Vec<&'static str> {
    let names = FUNCTIONS.into_iter().chain(reduce::NAMES);
    names.chain(Math::ALL.map(|math| math.name)).chain(Border::ALL.map(Border::name)).collect()
}

impl<'a> Checker<'a> {
    /// Finds the mistakes in the header, the constants and the helpers, whether or not they are used.
    pub(super) fn lint_items(&mut self) {
        let module = self.module;
        self.check_header();
        let helpers = || module.functions.iter().filter(|function| !function.is_kernel());
        self.refuse_repeats(module.constants.iter().map(|constant| &constant.name), "constant");
        self.refuse_repeats(helpers().map(|helper| &helper.name), "function");
        let attributes = helpers()
            .flat_map(|helper| &helper.attributes)
            .chain(module.constants.iter().flat_map(|constant| &constant.attributes));
        for attribute in attributes.filter(|attribute| {
            !["doc", "allow", "inline"].iter().any(|known| attribute.path().is_ident(known))
        }) {
            let loc = Loc::new(attribute.pound_token.span, attribute.bracket_token.span.join());
            self.error(
                loc,
                "this attribute has no effect on a helper or a constant",
                "a kernel is a function with an array parameter; put the attribute there",
            );
        }
        module
            .constants
            .iter()
            .for_each(|constant| drop(self.constant(constant, constant.name.loc)));
        for helper in helpers() {
            self.steps = 0;
            self.refuse_repeats(helper.params.iter().map(|param| &param.name), "parameter");
            if let Some(bound) = helper.bounds.first() {
                self.error(
                    bound.loc,
                    "a helper takes no `where` clause",
                    "it is analysed at each call, with the ranges of the arguments there",
                );
            }
            let _ = self.in_mode(Mode::Lint, |this| {
                let params = all(helper.params.iter().map(|param| this.scalar_type(&param.ty)))?;
                let any = |&elem: &Elem| {
                    Value::scalar(this.graph.opaque(elem.ty(), elem.range())).typed(elem)
                };
                let args = Vec::from_iter(params.iter().map(any));
                this.apply(helper, &params, &args, helper.name.loc)
            });
        }
    }

    pub(super) fn call(
        &mut self,
        call: &'a Call,
        want: Option<&Declared>,
        loc: Loc,
    ) -> Checked<Item> {
        let name = call.name.text.as_str();
        let function = self
            .module
            .functions
            .iter()
            .find(|function| function.name.text == name && !function.is_kernel());
        let reduces = function.is_none()
            && reduce::NAMES.contains(&name)
            && !(matches!(name, "min" | "max") && call.args.len() > 1);
        if let Some((keyword, _)) =
            call.keywords.iter().find(|(keyword, _)| !reduces || keyword.text != "axis")
        {
            return self.fail(
                keyword.loc,
                &format!("`{name}` has no argument named `{}`", keyword.text),
                "the one named argument is a reduction's `axis = ..`",
            );
        }
        if let Some(ty) = call.turbofish.as_ref().filter(|_| !matches!(name, "sat" | "wrap")) {
            return self.fail(
                ty.loc,
                &format!("`{name}` takes no type"),
                "integer arithmetic is exact; only `sat` and `wrap` name a type",
            );
        }
        match (function, name) {
            (Some(function), _) => self.call_function(function, call, loc),
            _ if self.is_broken_item(name) => self.follow_on(),
            _ if reduces => self.reduction(call, loc),
            (_, "pad") => self.pad(call, want, loc).map(Item::One),
            (_, "inside") => self.inside(call, loc).map(Item::One),
            (_, "sat" | "wrap") => {
                let [operand] = self.arguments(call, loc)?;
                let own = call.turbofish.as_ref().map(|ty| self.elem(ty)).transpose();
                let wanted = if let Some(Declared::Scalar(elem)) = want { Some(*elem) } else { None };
                let elem = own.map(|own| own.or(wanted));
                let value = match &*operand.kind {
                    ExprKind::Not(inner) if name == "wrap" => {
                        let value = self.value(inner, None)?;
                        self.invert(&value, elem?, operand.loc)?
                    }
                    _ => self.value(operand, None)?,
                };
                self.overflow(&call.name, &value, elem?, loc).map(Item::One)
            }
            (_, "edge" | "reflect" | "periodic") => {
                self.fail(loc, &format!("`{name}` takes its length from an axis, so it must be a whole index of an array"), &format!("write `a[{name}(i + 1)]`; in a stage, put it on the array that the stage reads"))
            }
            _ if builtins().contains(&name) => self.function(call, loc).map(Item::One),
            _ => self.unknown_function(call),
        }
    }

    fn unknown_function<T>(&mut self, call: &'a Call) -> Checked<T> {
        let (module, name) = (self.module, &call.name);
        if self.scope.get(&name.text).is_some() {
            return self.fail(
                name.loc,
                &format!("`{}` is not a function", name.text),
                &format!("arrays and stages are indexed with brackets: `{}[..]`", name.text),
            );
        }
        if module.functions.iter().any(|function| function.name.text == name.text) {
            return self.fail(
                name.loc,
                &format!("`{}` is a kernel, which only Rust can call", name.text),
                "call one after the other from Rust, or share a helper of scalars",
            );
        }
        let own = module.functions.iter().filter(|function| !function.is_kernel());
        let own = own.map(|function| function.name.text.as_str());
        let fix = format!(
            "to call a Rust function, declare it in the macro: `extern fn {}(x: f32) -> f32;`\n\
             note: the language has {}",
            name.text,
            builtins().join(", ")
        );
        self.unknown(
            name,
            "the function",
            mistyped(&name.text, builtins()).or(nearest(&name.text, own)),
            &fix,
        )
    }

    fn wrong_count<T>(&mut self, call: &Call, expected: usize, loc: Loc) -> Checked<T> {
        let cause = format!(
            "`{}` takes {}, not {}",
            call.name.text,
            counted(expected, "argument", "arguments"),
            call.args.len()
        );
        self.fail(loc, &cause, "")
    }

    pub(super) fn arguments<const N: usize>(
        &mut self,
        call: &'a Call,
        loc: Loc,
    ) -> Checked<&'a [Expr; N]> {
        call.args.as_slice().try_into().or_else(|_| self.wrong_count(call, N, loc))
    }

    /// A built-in function of numbers.
    fn function(&mut self, call: &'a Call, loc: Loc) -> Checked<Value> {
        let name = call.name.text.as_str();
        let math = Math::ALL.into_iter().find(|math| math.name == name);
        let arity = match name {
            "min" | "max" => call.args.len(),
            "abs" => 1,
            "clamp" => 3,
            _ => math.map_or(2, |math| math.arity),
        };
        if call.args.len() != arity {
            return self.wrong_count(call, arity, loc);
        }
        let values = all(call.args.iter().map(|arg| self.value(arg, None)))?;
        let shape = self.broadcast(&Vec::from_iter(&values), loc)?;
        let nodes: Vec<_> = values.iter().map(|value| value.node).collect();
        self.graph.loc = loc;
        let divisions =
            [("div_floor", Op::Div), ("mod_floor", Op::Mod), ("div_trunc", Op::DivTrunc)];
        if let Some((_, op)) = divisions.into_iter().find(|division| division.0 == name) {
            let node = self.divide_signed(
                op,
                name,
                (nodes[0], call.args[0].loc),
                (nodes[1], call.args[1].loc),
            )?;
            let value = self.derived(node, shape, &Vec::from_iter(&values), loc);
            return Ok(Value { lineage: Lineage { quotient: None, ..value.lineage }, ..value });
        }
        if math.is_some_and(Math::rounds) && self.graph[nodes[0]].ty == Ty::Int {
            return Ok(self.rounded_integer(name, &values[0], loc));
        }
        let args = self.unify(
            &nodes,
            if math.is_some() { Ty::Float } else { Ty::Int },
            &format!("`{name}`"),
            loc,
        )?;
        self.require_exact(&args, loc);
        let (ty, graph) = (self.graph[args[0]].ty, &mut self.graph);
        let node = match (math, name) {
            (Some(math), _) => graph.make(Op::Math(math), &args, ty),
            (_, "abs") => graph.unary(Op::Abs, args[0]),
            (_, "abs_diff") => {
                let difference = graph.binary(Op::Sub, args[0], args[1]);
                self.require_exact(&[difference], loc);
                self.graph.unary(Op::Abs, difference)
            }
            (_, "clamp") => {
                let raised = graph.binary(Op::Max, args[0], args[1]);
                graph.binary(Op::Min, raised, args[2])
            }
            _ => args[1..].iter().fold(args[0], |a, &b| {
                graph.binary(if name == "min" { Op::Min } else { Op::Max }, a, b)
            }),
        };
        Ok(self.derived(node, shape, &Vec::from_iter(&values), loc))
    }

    /// `round`, `floor`, `ceil` or `trunc` of an integer, which is that integer.
    fn rounded_integer(&mut self, name: &str, value: &Value, loc: Loc) -> Value {
        let as_divided = value.lineage.quotient.is_some_and(|quotient| quotient.is_whole);
        if !(as_divided && matches!(name, "floor" | "trunc")) {
            let cause = format!(
                "an integer `/` has already dropped the fraction that `{name}` would round"
            );
            self.refuse_quotient_with(
                value,
                loc,
                &cause,
                &format!("to keep the whole number that is left, remove `{name}`"),
            );
        }
        Value { lineage: Lineage { quotient: None, ..value.lineage }, ..value.with(value.node) }
    }

    fn call_function(&mut self, function: &'a Function, call: &'a Call, loc: Loc) -> Checked<Item> {
        if call.args.len() != function.params.len() {
            return self.wrong_count(call, function.params.len(), loc);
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
        self.on_elements(&values, loc, |this, args| this.apply(function, &params, args, loc))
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
        function: &'a Function,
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
        match &function.body {
            None => self.call_extern(function, params, args, &result),
            Some(Err(_)) => self.follow_on(),
            Some(Ok(_)) if self.calls.iter().any(|call| call.0 == name) => self.fail(
                loc,
                &format!("`{name}` calls itself"),
                "helpers are inlined, so use a `for` loop with `let mut`",
            ),
            Some(Ok(block)) => self.inline(function, block, params, args, &result, loc),
        }
    }

    fn call_extern(
        &mut self,
        function: &Function,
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
        let id = externs.iter().position(|known| known.name == function.name.ident).unwrap_or_else(
            || {
                externs.push(Extern {
                    name: function.name.ident.clone(),
                    params: params.to_vec(),
                    result,
                });
                externs.len() - 1
            },
        );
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
        loc: Loc,
    ) -> Checked<Item> {
        self.calls.push((&helper.name.text, loc));
        let (scope, slots) = (std::mem::take(&mut self.scope), self.state.slots.len());
        let outer = std::mem::replace(&mut self.in_expression, true);
        for ((param, &elem), arg) in helper.params.iter().zip(params).zip(args) {
            if param.mutable {
                self.bind_variable(&param.name.text, elem, arg.node)
            } else {
                self.bind_item(&param.name.text, Item::One(arg.clone()))
            }
        }
        let item = self.block_value(block, Some(result)).and_then(|item| {
            let value = block.value.as_deref().ok_or(crate::diagnostics::Reported)?;
            all(item.values().into_iter().map(|part| self.expect_scalar(part, value.loc)))?;
            self.coerce_item(
                item,
                result,
                &format!("the result of `{}`", helper.name.text),
                &part_locs(value),
            )
        });
        (self.scope, self.in_expression) = (scope, outer);
        self.state.slots.truncate(slots);
        self.calls.pop();
        item
    }
}
