//! Types: what converts by itself, what needs `as`, and what needs `sat` or `wrap`.

use super::*;
use crate::syntax::Name;

const TO_BOOL: &str = "compare it with 0: `x != 0`, or `x == 0` for the `!x` of C";

/// The way from a float to an integer, for a `sat` of this spelling.
fn to_integer(sat: &str) -> String {
    format!(
        "a float becomes an integer only through `sat`: `{sat}(x)` drops the fraction and clamps, as Rust's `as` does\n\
         or write `{sat}(round(x))` for the nearest integer"
    )
}

impl Checker<'_> {
    /// Brings `nodes` to one type, which is at least `least`: `Int`, or `Float` for a float function.
    pub(super) fn unify(
        &mut self,
        nodes: &[NodeId],
        least: Ty,
        what: &str,
        loc: Loc,
    ) -> Checked<Vec<NodeId>> {
        let has = |ty: Ty| nodes.iter().any(|&node| self.graph[node].ty == ty);
        if has(Ty::Bool) {
            return self.fail(
                loc,
                &format!("{what} needs numbers, and this has a `bool`"),
                "write `(..) as u8` to make it 0 or 1\nor combine `bool`s with `|` and `&`, as NumPy's `+` and `*` do",
            );
        }
        if has(Ty::F32) && has(Ty::F64) {
            return self.fail(
                loc,
                &format!("{what} mixes `f32` and `f64`"),
                "widen one side with `as f64`, or round the other with `as f32`",
            );
        }
        let ty = [Ty::F64, Ty::F32, Ty::Float].into_iter().find(|&ty| has(ty)).unwrap_or(least);
        if ty == Ty::Int {
            return Ok(nodes.to_vec());
        }
        self.require_exact(nodes, loc);
        Ok(nodes.iter().map(|&node| self.settle(node, ty)).collect())
    }

    /// As `unify`, for a choice between values, which may also all be `bool`.
    pub(super) fn unify_arms(
        &mut self,
        a: NodeId,
        b: NodeId,
        what: &str,
        loc: Loc,
    ) -> Checked<[NodeId; 2]> {
        match (self.graph[a].ty, self.graph[b].ty) {
            (Ty::Bool, Ty::Bool) => Ok([a, b]),
            (Ty::Bool, other) | (other, Ty::Bool) => self.fail(
                loc,
                &format!("{what} mixes a `bool` and {}", other.described()),
                "write `(..) as u8` to make the `bool` 0 or 1",
            ),
            _ => self.unify(&[a, b], Ty::Int, what, loc).map(|both| [both[0], both[1]]),
        }
    }

    pub(super) fn expect_type(
        &mut self,
        node: NodeId,
        ty: Ty,
        what: &str,
        loc: Loc,
    ) -> Checked<()> {
        let found = self.graph[node].ty;
        let fix = match (ty, found) {
            _ if ty == found => return Ok(()),
            (Ty::Bool, _) => TO_BOOL,
            (_, Ty::Bool) => "write `(..) as u8` to make it 0 or 1",
            _ => &to_integer("sat::<i32>"),
        };
        self.fail(
            loc,
            &format!("{what} must be {}, and this is {}", ty.described(), found.described()),
            fix,
        )
    }

    /// `value` as it is stored to, returned as or passed for `destination`.
    pub(super) fn coerce(
        &mut self,
        value: &Value,
        elem: Elem,
        destination: &str,
        loc: Loc,
    ) -> Checked<Value> {
        let (node, found) = (value.node, self.graph[value.node].ty);
        let fix = match (found, elem) {
            (Ty::Int, Elem::Int(ty)) => {
                let lineage =
                    Lineage { quotient: value.lineage.quotient, ..Lineage::of_type(elem) };
                return Ok(Value {
                    lineage,
                    ..value.with(self.require_fit(node, ty, destination, loc))
                });
            }
            (Ty::Int | Ty::Float, Elem::F32 | Elem::F64) => {
                self.require_exact(&[node], loc);
                self.refuse_quotient(value, loc);
                return Ok(value.with(self.settle(node, elem.ty())));
            }
            _ if found == elem.ty() => return Ok(value.with(node)),
            (_, Elem::Bool) => TO_BOOL.to_owned(),
            (Ty::Bool, _) | (_, Elem::F32 | Elem::F64) => format!("convert it: `(..) as {elem}`"),
            (_, Elem::Int(_)) => to_integer("sat"),
        };
        self.fail(
            loc,
            &format!("{destination} has type `{elem}`, and this is {}", found.described()),
            &fix,
        )
    }

    pub(super) fn coerce_item(
        &mut self,
        item: Item,
        declared: &Declared,
        destination: &str,
        locs: &dyn Fn(usize) -> Loc,
    ) -> Checked<Item> {
        match (item, declared) {
            (Item::One(value), Declared::Scalar(elem)) => {
                self.coerce(&value, *elem, destination, locs(usize::MAX)).map(Item::One)
            }
            (Item::Tuple(items), Declared::Tuple(parts)) if items.len() == parts.len() => {
                let pairs = items.into_iter().zip(parts).enumerate();
                all(pairs.map(|(at, (item, part))| {
                    self.coerce_item(item, part, &format!("part {at} of {destination}"), &|_| {
                        locs(at)
                    })
                }))
                .map(Item::Tuple)
            }
            (item, declared) => {
                let is_index = |part: &&Value| matches!(self.graph[part.node].op, Op::Project(_));
                let fix = if item.values().iter().all(is_index) {
                    "note: `argmin` and `argmax` give one index for each axis"
                } else {
                    ""
                };
                let expected = match declared {
                    Declared::Scalar(elem) => format!("one `{elem}`"),
                    Declared::Tuple(parts) => format!("a tuple of {}", parts.len()),
                };
                self.fail(
                    locs(usize::MAX),
                    &format!("{destination} is {expected}, and this is {}", item.described()),
                    fix,
                )
            }
        }
    }

    pub(super) fn cast(&mut self, value: &Value, ty: &Name, loc: Loc) -> Checked<Value> {
        if matches!(ty.text.as_str(), "usize" | "isize") {
            let cause = format!("`{}` differs between targets, so kernels do not use it", ty.text);
            return self.fail(
                ty.loc,
                &cause,
                "remove the cast: any integer is an index, and arithmetic is exact",
            );
        }
        let elem = self.elem(ty)?;
        let node = match (self.graph[value.node].ty, elem) {
            (Ty::Bool, _) | (Ty::F32 | Ty::F64, Elem::F32 | Elem::F64) => {
                self.graph.make(Op::Convert, &[value.node], elem.ty())
            }
            (Ty::Int, Elem::Int(int)) => self.require_widening(value.node, int, loc),
            (found, Elem::Int(_)) => {
                let cause = format!("`as` only widens, and this is {}", found.described());
                return self.fail(loc, &cause, &to_integer(&format!("sat::<{elem}>")));
            }
            _ => self.coerce(&Value::scalar(value.node), elem, "the cast", loc)?.node,
        };
        Ok(value.with(node).typed(elem))
    }

    /// `sat(value)` or `wrap(value)`, as `how` says.
    pub(super) fn overflow(
        &mut self,
        how: &Name,
        value: &Value,
        elem: Option<Elem>,
        loc: Loc,
    ) -> Checked<Value> {
        let name = &how.text;
        let ty = match elem {
            Some(Elem::Int(ty)) => ty,
            Some(other) => {
                return self.fail(
                    how.loc,
                    &format!("`{name}` makes an integer, and its destination has type `{other}`"),
                    &format!("name the integer type whose limits are meant, as in `{name}::<i16>(..)`, or remove it to keep the value"),
                );
            }
            None => {
                return self.fail(
                    how.loc,
                    &format!("`{name}` has no destination here to take its type from"),
                    &format!("name the type whose limits are meant, as in `{name}::<i16>(..)`"),
                );
            }
        };
        let node = self.decided(value);
        let node = match (name.as_str(), self.graph[node].ty) {
            (_, Ty::Bool) => self.fail(
                loc,
                &format!("`{name}` needs a number, and this is a `bool`"),
                &format!("write `(..) as {ty}`"),
            ),
            ("sat", _) => {
                self.require_exact(&[node], loc);
                Ok(self.graph.make(Op::Sat(ty), &[node], Ty::Int))
            }
            (_, Ty::Int) => Ok(self.graph.unary(Op::Wrap(ty), node)),
            _ => self.fail(
                loc,
                "a float cannot `wrap`",
                "keep the low bits of an integer: `wrap(sat::<i64>(x))` drops the fraction first\n\
                 note: `sat(x)` alone would clamp, and not wrap round",
            ),
        }?;
        Ok(value.with(node).typed(Elem::Int(ty)))
    }
}
