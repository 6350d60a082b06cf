//! Types: what converts by itself, what needs `as`, and what needs `sat` or `wrap`.

use super::*;
use crate::syntax::Name;

impl Checker<'_> {
    /// `node`, an integer or a float of no fixed width, as the float type `ty`.
    pub(super) fn settle(&mut self, node: NodeId, ty: Ty) -> NodeId {
        match self.graph[node].ty {
            Ty::Int => self.graph.make(Op::Convert, &[node], ty),
            Ty::Float => self.retype(node, ty, &mut HashMap::new()),
            _ => node,
        }
    }

    fn retype(&mut self, node: NodeId, ty: Ty, done: &mut HashMap<NodeId, NodeId>) -> NodeId {
        if self.graph[node].ty != Ty::Float {
            return node;
        }
        if let Some(&loc) = self.beyond_f32.get(&node).filter(|_| ty == Ty::F32) {
            self.error(
                loc,
                "this literal is too large for an `f32`",
                "write `f32::INFINITY` if that is meant",
            );
        }
        if let Some(&new) = done.get(&node) {
            return new;
        }
        let args: Vec<_> =
            self.graph[node].args.clone().iter().map(|&arg| self.retype(arg, ty, done)).collect();
        let new = self.graph.make(self.graph[node].op, &args, ty);
        done.insert(node, new);
        new
    }

    /// For a value that will meet no other float: one of no fixed width is an `f32`.
    pub(super) fn decided(&mut self, node: NodeId) -> NodeId {
        if self.graph[node].ty == Ty::Float { self.settle(node, Ty::F32) } else { node }
    }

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
                "write `as u8` to make it 0 or 1",
            );
        }
        if has(Ty::F32) && has(Ty::F64) {
            return self.fail(
                loc,
                &format!("{what} mixes `f32` and `f64`"),
                "convert one side with `as f64` or `as f32`",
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
                "write `as u8` to make the `bool` 0 or 1",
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
            (Ty::Bool, _) => "compare it: `.. != 0`",
            (_, Ty::Bool) => "write `as u8` to make it 0 or 1",
            _ => "a float becomes an integer through `sat`: `sat::<i32>(round(x))`",
        };
        self.fail(
            loc,
            &format!("{what} must be {}, and this is {}", ty.described(), found.described()),
            fix,
        )
    }

    /// `node` as it is stored to, returned as or passed for `destination`.
    pub(super) fn coerce(
        &mut self,
        node: NodeId,
        elem: Elem,
        destination: &str,
        loc: Loc,
    ) -> Checked<NodeId> {
        let found = self.graph[node].ty;
        let fix = match (found, elem) {
            (Ty::Int, Elem::Int(ty)) => return Ok(self.require_fit(node, ty, destination, loc)),
            (Ty::Int | Ty::Float, Elem::F32 | Elem::F64) => {
                self.require_exact(&[node], loc);
                return Ok(self.settle(node, elem.ty()));
            }
            _ if found == elem.ty() => return Ok(node),
            (_, Elem::Bool) => "compare it: `.. != 0`".to_owned(),
            (Ty::Bool, _) | (_, Elem::F32 | Elem::F64) => format!("convert it with `as {elem}`"),
            (_, Elem::Int(_)) => "a float becomes an integer only through `sat`, which truncates: write `sat(round(..))`".to_owned(),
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
                let node = self.coerce(value.node, *elem, destination, locs(usize::MAX))?;
                Ok(Item::One(value.with(node)))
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

    pub(super) fn cast(&mut self, node: NodeId, ty: &Name, loc: Loc) -> Checked<NodeId> {
        if matches!(ty.text.as_str(), "usize" | "isize") {
            let cause = format!("`{}` differs between targets, so kernels do not use it", ty.text);
            return self.fail(
                ty.loc,
                &cause,
                "remove the cast: any integer is an index, and arithmetic is exact",
            );
        }
        let elem = self.elem(ty)?;
        let node =
            if matches!(self.graph[node].op, Op::Float(..)) { node } else { self.decided(node) };
        match (self.graph[node].ty, elem) {
            (Ty::Bool, _) | (Ty::F32 | Ty::F64, Elem::F32 | Elem::F64) => {
                Ok(self.graph.make(Op::Convert, &[node], elem.ty()))
            }
            (Ty::Int, Elem::Int(int)) => Ok(self.require_widening(node, int, loc)),
            (found, Elem::Int(_)) => {
                let fix = format!(
                    "a float becomes an integer only through `sat`, which truncates: write `sat::<{elem}>(round(..))`"
                );
                self.fail(
                    loc,
                    &format!("`as` only widens, and this is {}", found.described()),
                    &fix,
                )
            }
            _ => self.coerce(node, elem, "the cast", loc),
        }
    }

    /// `sat(node)` or `wrap(node)`, as `how` says.
    pub(super) fn overflow(
        &mut self,
        how: &Name,
        node: NodeId,
        elem: Option<Elem>,
        loc: Loc,
    ) -> Checked<NodeId> {
        let name = &how.text;
        let ty = match elem {
            Some(Elem::Int(ty)) => ty,
            Some(other) => {
                return self.fail(
                    how.loc,
                    &format!("`{name}` makes an integer, and its destination has type `{other}`"),
                    "remove it, or use `clamp`",
                );
            }
            None => {
                return self.fail(
                    how.loc,
                    &format!("`{name}` has no destination here to take its type from"),
                    &format!("name the type: `{name}::<i16>(..)`"),
                );
            }
        };
        let node = self.decided(node);
        match (name.as_str(), self.graph[node].ty) {
            (_, Ty::Bool) => self.fail(
                loc,
                &format!("`{name}` needs a number, and this is a `bool`"),
                &format!("write `as {ty}`"),
            ),
            ("sat", _) => {
                self.require_exact(&[node], loc);
                Ok(self.graph.make(Op::Sat(ty), &[node], Ty::Int))
            }
            (_, Ty::Int) => Ok(self.graph.unary(Op::Wrap(ty), node)),
            _ => self.fail(
                loc,
                "a float cannot `wrap`",
                "a float becomes an integer only through `sat`: write `sat(round(..))`",
            ),
        }
    }
}
