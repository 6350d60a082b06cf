//! Calls, and the built-in functions of numbers.

use super::*;
use crate::diagnostics::{counted, mistyped, nearest};
use crate::syntax::{Call, Expr, ExprKind};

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

/// The float functions that are made of others, and so have vector forms wherever those do.
const ANGLES: [&str; 4] = ["tan", "asin", "acos", "atan"];

pub(super) fn builtins() -> Vec<&'static str> {
    let names = FUNCTIONS.into_iter().chain(reduce::NAMES);
    let names = names.chain(Natural::ALL.map(Natural::name)).chain(ANGLES);
    names.chain(Math::ALL.map(|math| math.name)).chain(Border::ALL.map(Border::name)).collect()
}

impl<'a> Checker<'a> {
    pub(super) fn call(
        &mut self,
        call: &'a Call,
        want: Option<&Declared>,
        loc: Loc,
    ) -> Checked<Item> {
        let name = call.name.text.as_str();
        let function = self.find_callee(name);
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
            (_, "edge" | "reflect" | "periodic" | "symmetric") => {
                self.fail(loc, &format!("`{name}` takes its length from an axis, so it must be a whole index of an array"), &format!("write `a[{name}(i + 1)]`; in a stage, put it on the array that the stage reads"))
            }
            _ if ANGLES.contains(&name) => self.angle(call, loc).map(Item::One),
            _ if let Some(function) = Natural::ALL.into_iter().find(|function| function.name() == name) => {
                self.natural(function, call, loc).map(Item::One)
            }
            _ if builtins().contains(&name) => self.function(call, loc).map(Item::One),
            _ => self.unknown_function(call),
        }
    }

    fn unknown_function<T>(&mut self, call: &'a Call) -> Checked<T> {
        let (module, name) = (self.scope.home, &call.name);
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
                "call one after the other from Rust, or share a function that returns an array",
            );
        }
        let own =
            self.names_near(&name.text, |home| home.callees().map(|callee| &callee.name).collect());
        if name.text.contains("::") {
            let fix = format!("note: there are {}", own.join(", "));
            return self.unknown(
                name,
                "the function",
                nearest(&name.text, own.iter().map(String::as_str)),
                &fix,
            );
        }
        let fix = format!(
            "to call a Rust function, declare it in the macro: `extern fn {}(x: f32) -> f32;`\n\
             note: the language has {}",
            name.text,
            builtins().join(", ")
        );
        self.unknown(
            name,
            "the function",
            mistyped(&name.text, builtins())
                .or(nearest(&name.text, own.iter().map(String::as_str))),
            &fix,
        )
    }

    pub(super) fn wrong_count<T>(&mut self, call: &Call, expected: usize, loc: Loc) -> Checked<T> {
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
        let math = Math::named(name);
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

    fn angle(&mut self, call: &'a Call, loc: Loc) -> Checked<Value> {
        let ([arg], name) = (self.arguments(call, loc)?, call.name.text.as_str());
        let value = self.value(arg, None)?;
        let x = self.unify(&[value.node], Ty::Float, &format!("`{name}`"), loc)?[0];
        let (ty, graph) = (self.graph[x].ty, &mut self.graph);
        graph.loc = loc;
        let one = graph.literal(1, ty);
        let math = |graph: &mut Graph, name, args: &[NodeId]| {
            graph.make(Op::Math(Math::named(name).expect("a function of the language")), args, ty)
        };
        let node = match name {
            "tan" => {
                let [sine, cosine] = ["sin", "cos"].map(|part| math(graph, part, &[x]));
                graph.binary(Op::Div, sine, cosine)
            }
            "atan" => math(graph, "atan2", &[x, one]),
            _ => {
                // As a product, `1 - x * x` keeps its digits near 1.
                let [below, above] = [Op::Sub, Op::Add].map(|op| graph.binary(op, one, x));
                let square = graph.binary(Op::Mul, below, above);
                let other = math(graph, "sqrt", &[square]);
                math(graph, "atan2", &if name == "asin" { [x, other] } else { [other, x] })
            }
        };
        Ok(self.derived(node, value.shape.clone(), &[&value], loc))
    }

    fn natural(&mut self, function: Natural, call: &'a Call, loc: Loc) -> Checked<Value> {
        let ([arg], name, least) =
            (self.arguments(call, loc)?, function.name(), function.least_argument());
        let value = self.value(arg, None)?;
        self.expect_type(value.node, Ty::Int, &format!("the argument of `{name}`"), arg.loc)?;
        self.require_exact(&[value.node], arg.loc);
        let node = self.require_within(value.node, Range::new(least, i128::MAX), arg.loc, |held| {
            let fix = match function {
                Natural::CountOnes => {
                    "name the type whose bits to count, as in `wrap::<u32>(..)`".into()
                }
                _ => format!("test it first, or write `max(.., {least})` to give 0 there"),
            };
            (
                format!("`{name}` needs a value that cannot be below {least}, and this one {held}"),
                fix,
            )
        });
        let node = self.graph.unary(Op::Natural(function), node);
        let value = self.derived(node, value.shape.clone(), &[&value], loc);
        // No float has these functions, so their author means an integer.
        Ok(Value { lineage: Lineage { quotient: None, ..value.lineage }, ..value })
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
}
