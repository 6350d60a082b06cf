//! Functions of arrays. A call is inlined: each argument stays the whole-array expression that it is,
//! and each size in the signature is the length of an argument's axis.

use super::items::Found;
use super::sizes::only_unknown;
use super::*;
use crate::diagnostics::counted;
use crate::syntax::{Block, Borrow, Call, Expr, ExprKind, Name, Operator, Param, Type, TypeKind};

/// An argument and its tokens.
type Argument = (Value, Loc);

impl<'a> Checker<'a> {
    pub(super) fn call_array_function(
        &mut self,
        found: Found<'a, Function>,
        call: &'a Call,
        loc: Loc,
    ) -> Checked<Item> {
        let function = found.1;
        let argument = |this: &mut Self, (arg, param): (&'a Expr, &'a Param)| {
            let (mark, want) = (this.entry.mark(), this.stated_elem(&param.ty)?);
            let value = this.value(arg, want)?;
            if !value.is_view {
                this.only_if_not_empty(mark, &value.shape);
            }
            let destination =
                format!("the parameter `{}` of `{}`", param.name.text, function.name.text);
            let value = this.with_rank_and_elem(value, &param.ty, &destination, arg.loc)?;
            // The function may read each element many times.
            Ok((this.as_stage(&param.name, value), arg.loc))
        };
        // The function may move the elements, so an enclosing `if` on whole arrays says nothing of them.
        self.realigned(|this| {
            let args =
                all(call.args.iter().zip(&function.params).map(|pair| argument(this, pair)))?;
            this.refuse_hidden_axes(&Vec::from_iter(args.iter().map(|arg| &arg.0)), loc)?;
            let outer = (
                std::mem::take(&mut this.elementwise_branches),
                std::mem::take(&mut this.realigning),
            );
            let item = this.inlining(found, loc, |this, block| {
                this.array_function_body(function, block, args)
            });
            (this.elementwise_branches, this.realigning) = outer;
            item
        })
    }

    /// Finds the mistakes that `function` has whatever its arguments are.
    pub(super) fn lint_array_function(&mut self, function: &'a Function) {
        for Param { ty, .. } in &function.params {
            if let TypeKind::Array { borrow: Some(Borrow::Mutable), .. } = ty.kind {
                let cause = "a function that is inlined cannot store to an array";
                let fix = "return the array, and store it in the kernel\n\
                           note: a kernel stands outside any `mod`, names its element types and returns no array";
                self.error(ty.loc, cause, fix);
            }
        }
        // With `..` the rank is not known, and few mistakes would be mistakes at every rank.
        let has_any_rank =
            |param: &Param| matches!(param.ty.kind, TypeKind::Array { sizes: None, .. });
        if self.past_limit || function.params.iter().any(has_any_rank) {
            return;
        }
        let suits = |this: &mut Self, elem| {
            let reported = std::mem::take(this.sink);
            this.apply_to_any_arrays(function, elem);
            std::mem::replace(this.sink, reported).is_empty()
        };
        let byte = Elem::Int(IntTy { bits: 8, signed: false });
        // What is too large for one type is too large for all.
        let mut elems = [byte, Elem::F32, Elem::F64, Elem::Bool].into_iter();
        if !elems.any(|elem| suits(self, elem) || self.past_limit) || self.past_limit {
            self.apply_to_any_arrays(function, byte);
        }
    }

    /// `open` is the element type for `_`.
    fn apply_to_any_arrays(&mut self, function: &'a Function, open: Elem) {
        (self.steps, self.work, self.past_limit) = (0, 0, false);
        let argument = |param: &Param| {
            let elem = self.stated_elem(&param.ty)?.unwrap_or(open);
            let node = self.graph.opaque(elem.ty(), elem.range());
            let rank = match &param.ty.kind {
                TypeKind::Array { sizes: Some(sizes), .. } => {
                    self.check_rank(sizes.len(), param.ty.loc)?
                }
                _ => 0,
            };
            let shape = (0..rank).map(|_| self.graph.opaque(Ty::Int, Range::SIZE)).collect();
            Ok((Value::computed(node, shape).typed(elem), param.name.loc))
        };
        let Ok(args) = all(function.params.iter().map(argument)) else { return };
        let found = (self.scope.home, function);
        let _ = self.inlining(found, function.name.loc, |this, block| {
            this.array_function_body(function, block, args)
        });
    }

    fn array_function_body(
        &mut self,
        function: &'a Function,
        block: &'a Block,
        args: Vec<Argument>,
    ) -> Checked<Item> {
        self.name_sizes(function, &args);
        let params = || function.params.iter().zip(&args);
        let of_any_rank = params()
            .find(|(param, _)| matches!(param.ty.kind, TypeKind::Array { sizes: None, .. }));
        let any_rank = of_any_rank.map(|(_, arg)| arg.0.clone());
        all(params().map(|(param, (value, loc))| {
            self.require_shape(value, &param.ty, any_rank.as_ref(), *loc)
        }))?;
        params().for_each(|(param, (value, _))| {
            self.bind_item(&param.name.text, Item::One(value.clone()))
        });
        // The sizes of the result may name the parameters, as they were passed.
        let signature = self.scope.clone();
        for (param, (value, _)) in params().filter(|(param, _)| param.mutable) {
            if param.ty.may_have_array() {
                let fix = "name a changed array with `let`";
                return self.fail(param.name.loc, "an array parameter cannot be `mut`", fix);
            }
            let elem = self.scalar_type(&param.ty)?;
            self.bind_variable(&param.name.text, elem, value.node);
        }
        let Some(result) = &function.result else {
            let cause = format!(
                "`{}` is inlined and returns nothing, so it can do nothing",
                function.name.text
            );
            return self.fail(function.name.loc, &cause, "give it a result, as in `-> [_; H, W]`");
        };
        let want = self.wanted(result)?;
        let item = self.block_value(block, want.as_ref())?;
        self.scope = signature;
        let destination = format!("the result of `{}`", function.name.text);
        let loc = block.value.as_ref().map_or(block.loc, |value| value.loc);
        let item = self.with_type(item, result, any_rank.as_ref(), &destination, loc)?;
        item.map(&mut |value| Ok(Value { is_view: false, ..value }))
    }

    /// Binds each name in the sizes of `function` that an axis of an argument determines.
    fn name_sizes(&mut self, function: &'a Function, args: &[Argument]) {
        let mut axes = Vec::new();
        for (param, (value, _)) in function.params.iter().zip(args) {
            if let TypeKind::Array { sizes: Some(sizes), .. } = &param.ty.kind {
                axes.extend(sizes.iter().zip(value.shape.iter().copied()));
            }
        }
        axes.sort_by_key(|axis| axis.0.as_name().is_none());
        let unknown = |this: &Self, size: &'a Expr| {
            let is_parameter =
                |name: &str| function.params.iter().any(|param| param.name.text == name);
            only_unknown(size, |name| {
                this.scope.get(name).is_none() && this.may_name_a_size(name) && !is_parameter(name)
            })
        };
        while let Some((at, name)) =
            axes.iter().enumerate().find_map(|(at, axis)| Some((at, unknown(self, axis.0)?)))
        {
            let (size, length) = axes.remove(at);
            if let Some(value) = self.size_from(name, size, length) {
                self.bind_scalar(&name.text, value);
            }
        }
    }

    fn size_from(&mut self, name: &Name, size: &'a Expr, length: NodeId) -> Option<NodeId> {
        if size.as_name().is_some() {
            return Some(length);
        }
        let trial = self.graph.opaque(Ty::Int, Range::SIZE);
        let formula = self.rehearse(Mode::Probe, |this| {
            this.bind_scalar(&name.text, trial);
            this.stated_size(size)
        });
        self.solved(formula.ok()?, trial, length)
    }

    /// A size in a type within a function. Its `/` rounds down, whatever the sign.
    pub(super) fn stated_size(&mut self, size: &'a Expr) -> Checked<NodeId> {
        let ExprKind::Binary(
            operator @ (Operator::Add | Operator::Sub | Operator::Mul | Operator::Div),
            a,
            b,
        ) = &*size.kind
        else {
            return self.integer(size, "a size");
        };
        let (left, right) = (self.stated_size(a), self.stated_size(b));
        let node = match operators::arithmetic(*operator) {
            Op::Div => self.divide_signed(Op::Div, "/", (left?, a.loc), (right?, b.loc))?,
            op => self.graph.binary(op, left?, right?),
        };
        self.require_exact(&[node], size.loc);
        Ok(node)
    }

    /// The type of a scalar, or of an array's elements unless that is `_`.
    fn stated_elem(&mut self, ty: &Type) -> Checked<Option<Elem>> {
        match &ty.kind {
            TypeKind::Array { elem, .. } | TypeKind::Scalar(elem) if elem.text == "_" => Ok(None),
            TypeKind::Array { elem, .. } => self.elem(elem).map(Some),
            _ => self.scalar_type(ty).map(Some),
        }
    }

    /// What a `sat` or a `wrap` takes from a destination of type `ty`.
    pub(super) fn wanted(&mut self, ty: &Type) -> Checked<Option<Declared>> {
        let TypeKind::Tuple(parts) = &ty.kind else {
            return Ok(self.stated_elem(ty)?.map(Declared::Scalar));
        };
        let parts = all(parts.iter().map(|part| self.wanted(part)))?;
        let or_nothing = |part: Option<Declared>| part.unwrap_or(Declared::Tuple(Vec::new()));
        Ok(Some(Declared::Tuple(parts.into_iter().map(or_nothing).collect())))
    }

    /// `item` as a value of `ty`, which may have arrays in it. `..` is the shape of `any_rank`.
    pub(super) fn with_type(
        &mut self,
        item: Item,
        ty: &'a Type,
        any_rank: Option<&Value>,
        destination: &str,
        loc: Loc,
    ) -> Checked<Item> {
        match (item, &ty.kind) {
            (Item::Tuple(items), TypeKind::Tuple(parts)) if items.len() == parts.len() => {
                let fitted = |(item, part)| self.with_type(item, part, any_rank, destination, loc);
                all(items.into_iter().zip(parts).map(fitted)).map(Item::Tuple)
            }
            (item, TypeKind::Tuple(parts)) => {
                let cause = format!(
                    "{destination} is a tuple of {}, and this is {}",
                    parts.len(),
                    item.described()
                );
                self.fail(loc, &cause, "")
            }
            (Item::One(value), _) => {
                let value = self.with_rank_and_elem(value, ty, destination, loc)?;
                self.require_shape(&value, ty, any_rank, loc).map(|()| Item::One(value))
            }
            (item, _) => self.fail(
                loc,
                &format!("{destination} is one value, and this is {}", item.described()),
                "",
            ),
        }
    }

    fn with_rank_and_elem(
        &mut self,
        value: Value,
        ty: &Type,
        destination: &str,
        loc: Loc,
    ) -> Checked<Value> {
        match &ty.kind {
            TypeKind::Array { sizes, .. } => self.require_rank(
                &value,
                sizes.as_ref().map_or(value.shape.len().max(1), Vec::len),
                destination,
                loc,
            )?,
            _ => drop(self.expect_scalar(&value, loc)?),
        }
        let Some(elem) = self.stated_elem(ty)? else { return Ok(value) };
        let coerced = self.coerce(&value, elem, destination, loc)?;
        // A view that is left as it is still sees the stores to its array.
        Ok(Value { is_view: value.is_view && coerced.node == value.node, ..coerced })
    }

    fn require_rank(
        &mut self,
        value: &Value,
        rank: usize,
        destination: &str,
        loc: Loc,
    ) -> Checked<()> {
        if value.shape.len() == rank {
            return Ok(());
        }
        let found = match value.shape.len() {
            0 => "is a scalar".to_owned(),
            _ => format!("has the shape {}", self.graph.show_shape(&value.shape)),
        };
        let cause = format!(
            "{destination} is an array of {}, and this {found}",
            counted(rank, "axis", "axes")
        );
        self.fail(loc, &cause, "index an axis away, as in `a[..., 0]`, or add one, as in `a[None]`")
    }

    fn require_shape(
        &mut self,
        value: &Value,
        ty: &'a Type,
        any_rank: Option<&Value>,
        loc: Loc,
    ) -> Checked<()> {
        let TypeKind::Array { sizes, .. } = &ty.kind else { return Ok(()) };
        let shape = match (sizes, any_rank) {
            (Some(sizes), _) => all(sizes.iter().map(|size| self.stated_size(size)))?,
            (None, Some(other)) => other.shape.clone(),
            (None, None) => return Ok(()),
        };
        self.require_rank(value, shape.len(), "`..` here", loc)?;
        let stated = Value::computed(self.graph.int(0), shape);
        for (axis, &size) in stated.shape.iter().enumerate() {
            self.require_same_length(&stated, size, value, axis, loc);
        }
        Ok(())
    }
}
