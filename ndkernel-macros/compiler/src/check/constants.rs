//! Literals, and `const` items.

use super::items::Found;
use super::*;
use crate::diagnostics::{counted, grouped, mistyped};
use crate::limits::TABLE;
use crate::syntax::{Expr, ExprKind, Name, TypeKind};

impl<'a> Checker<'a> {
    pub(super) fn literal(&mut self, literal: &syn::Lit, loc: Loc) -> Checked<NodeId> {
        let suffix = Elem::named(literal.suffix());
        let digits = match literal {
            syn::Lit::Bool(value) => return Ok(self.graph.bool(value.value)),
            syn::Lit::Byte(byte) => return Ok(self.graph.int(byte.value().into())),
            syn::Lit::Int(number) => number.base10_digits(),
            syn::Lit::Float(number) => number.base10_digits(),
            _ => return self.fail(loc, "a kernel's literals are numbers, `true` and `false`", ""),
        };
        let float = match (suffix, literal) {
            (Some(elem @ (Elem::F32 | Elem::F64)), _) => elem.ty(),
            (None, syn::Lit::Float(_)) if literal.suffix().is_empty() => Ty::Float,
            (Some(Elem::Int(_)), syn::Lit::Int(_)) => Ty::Int,
            (None, _) if literal.suffix().is_empty() => Ty::Int,
            _ => {
                return self.fail(
                    loc,
                    &format!("`{}` cannot be this literal's type", literal.suffix()),
                    "leave the suffix out",
                );
            }
        };
        match (float, digits.parse::<i128>(), digits.parse::<f32>(), digits.parse::<f64>()) {
            // The magnitude of the least value is allowed, as it follows a minus sign.
            (Ty::Int, Ok(value), ..)
                if suffix.is_none_or(|elem| value <= elem.range().hi.max(-elem.range().lo))
                    && value < i128::MAX =>
            {
                Ok(self.graph.int(value))
            }
            (Ty::Int, ..) => self.fail(
                loc,
                &format!(
                    "this literal does not fit `{}`",
                    suffix.unwrap_or(Elem::Int(IntTy::I128))
                ),
                "",
            ),
            (_, _, Ok(single), Ok(double))
                if double.is_finite() && (float != Ty::F32 || single.is_finite()) =>
            {
                let node = self.graph.float(single, double, float);
                self.unsettled.beyond_f32.extend(single.is_infinite().then_some((node, loc)));
                Ok(node)
            }
            _ => self.fail(
                loc,
                "this literal is too large for its float type",
                "write `f32::INFINITY` if that is meant",
            ),
        }
    }

    /// `u8::MAX`, `f32::NAN`
    pub(super) fn type_constant(&mut self, ty: &Name, name: &Name) -> Checked<NodeId> {
        let elem = self.elem(ty)?;
        let floats = [
            ("MIN", f32::MIN, f64::MIN),
            ("MAX", f32::MAX, f64::MAX),
            ("MIN_POSITIVE", f32::MIN_POSITIVE, f64::MIN_POSITIVE),
            ("EPSILON", f32::EPSILON, f64::EPSILON),
            ("INFINITY", f32::INFINITY, f64::INFINITY),
            ("NEG_INFINITY", f32::NEG_INFINITY, f64::NEG_INFINITY),
            ("NAN", f32::NAN, f64::NAN),
            ("PI", std::f32::consts::PI, std::f64::consts::PI),
        ];
        let names =
            &floats.map(|float| float.0)[..if elem.ty().is_float() { floats.len() } else { 2 }];
        match (elem, names.iter().position(|known| *known == name.text)) {
            (Elem::Int(ty), Some(at)) => Ok(self.graph.int([ty.range().lo, ty.range().hi][at])),
            (Elem::F32 | Elem::F64, Some(at)) => {
                Ok(self.graph.float(floats[at].1, floats[at].2, elem.ty()))
            }
            (Elem::Bool, _) => {
                self.fail(name.loc, "`bool` has no constants", "write `true` or `false`")
            }
            _ => self.unknown(
                name,
                "the constant",
                mistyped(&name.text, names.iter().copied()),
                &format!("`{elem}` has `{}`", names.join("`, `")),
            ),
        }
    }

    /// An integer that the compiler must know.
    pub(super) fn literal_integer(&mut self, expr: &'a Expr, what: &str) -> Checked<i128> {
        let node = self.scalar(expr, None)?;
        match self.graph[node].as_int() {
            Some(value) => Ok(value),
            None if self.may_be_literal_at_a_call(node) => self.follow_on(),
            None => self.fail(
                expr.loc,
                &format!("{what} must be an integer that the compiler knows"),
                "use a literal, or a `const` of this macro",
            ),
        }
    }

    /// Whether `node` is unknown only because a function is being checked with no arguments.
    pub(super) fn may_be_literal_at_a_call(&self, node: NodeId) -> bool {
        self.is_linting_items()
            && self.graph[node].deps.iter().any(|dep| matches!(dep, Dep::Opaque(_)))
    }

    pub(super) fn constant(
        &mut self,
        (home, constant): Found<'a, Constant>,
        used_at: Loc,
    ) -> Checked<Value> {
        let (name, key) = (&constant.name.text, std::ptr::from_ref(constant));
        match self.constants.get(&key).cloned() {
            Some(Some(Ok(value))) => return Ok(value),
            Some(Some(Err(_))) => return self.follow_on(),
            Some(None) => return self.fail(used_at, &format!("`{name}` is defined by itself"), ""),
            None => self.constants.insert(key, None),
        };
        // A constant means the same wherever it is first used.
        let scope = std::mem::replace(&mut self.scope, Scope::of(home));
        let (loops, calls) = (std::mem::take(&mut self.loops), std::mem::take(&mut self.calls));
        let (mode, steps) = (std::mem::replace(&mut self.mode, Mode::Real), self.steps);
        let (uses, entry) = (std::mem::take(&mut self.uses), std::mem::take(&mut self.entry));
        let value = self.evaluate_constant(constant);
        (self.uses, self.entry) = (uses, entry);
        (self.scope, self.loops, self.calls, self.mode, self.steps) =
            (scope, loops, calls, mode, steps);
        self.constants.insert(key, Some(value.clone()));
        value
    }

    fn evaluate_constant(&mut self, constant: &'a Constant) -> Checked<Value> {
        let TypeKind::Array { elem, sizes, .. } = &constant.ty.kind else {
            let elem = self.scalar_type(&constant.ty)?;
            return self.entry(&constant.value, elem).map(|node| Value::scalar(node).typed(elem));
        };
        let elem = self.elem(elem)?;
        let Some(sizes) = sizes else {
            return self.fail(
                constant.ty.loc,
                "a constant must state its sizes",
                "for example `[i8; 3, 3]`",
            );
        };
        self.check_rank(sizes.len(), constant.ty.loc)?;
        let shape = all(sizes.iter().map(|size| self.literal_integer(size, "a constant's size")))?;
        let count = shape.iter().fold(1, |count: i128, &size| count.saturating_mul(size.max(0)));
        if !(1..=TABLE as i128).contains(&count) {
            let cause = format!("a constant holds 1 to {} entries", grouped(TABLE as i128));
            return self.fail(constant.ty.loc, &cause, "pass a larger table as an argument");
        }
        let entries = self.entries(&constant.value, elem, &shape)?;
        let range = entries
            .iter()
            .map(|&entry| self.graph[entry].range)
            .reduce(Range::union)
            .unwrap_or(Range::BIT);
        let shape = shape.into_iter().map(|size| self.graph.int(size)).collect();
        let (name, storage) = (constant.name.text.clone(), Storage::Table(entries, range));
        let array = self.graph.add_array(Array {
            name,
            elem,
            shape,
            layout: Layout::RowMajor,
            writable: false,
            storage,
        });
        Ok(self.whole_array(array))
    }

    fn entries(&mut self, expr: &'a Expr, elem: Elem, shape: &[i128]) -> Checked<Vec<NodeId>> {
        let Some((&length, inner)) = shape.split_first() else {
            return Ok(vec![self.entry(expr, elem)?]);
        };
        let expected = counted(length as usize, "entry", "entries");
        match &*expr.kind {
            ExprKind::List(items) if items.len() as i128 == length => {
                Ok(all(items.iter().map(|item| self.entries(item, elem, inner)))?.concat())
            }
            ExprKind::Repeat(item, count) if self.literal_integer(count, "a count")? == length => {
                Ok(self.entries(item, elem, inner)?.repeat(length as usize))
            }
            ExprKind::List(items) => {
                self.fail(expr.loc, &format!("expected {expected}, found {}", items.len()), "")
            }
            _ => self.fail(
                expr.loc,
                &format!("expected a list of {expected}"),
                "write one pair of brackets for each axis",
            ),
        }
    }

    fn entry(&mut self, expr: &'a Expr, elem: Elem) -> Checked<NodeId> {
        let work = self.work;
        self.steps = 0;
        let value = self.value(expr, Some(elem))?;
        self.expect_scalar(&value, expr.loc)?;
        // A table that is written out is not expansion.
        self.work = self.work.saturating_sub(expr.depth).max(work);
        let node = self.coerce(&value, elem, "the constant", expr.loc)?.node;
        if matches!(self.graph[node].op, Op::Int(_) | Op::Bool(_) | Op::Float(..)) {
            return Ok(node);
        }
        let fix = "a constant is made of literals, other constants, integer functions and `+ - * /` on floats";
        self.fail(expr.loc, "the compiler cannot work out this value", fix)
    }
}
