//! Subscripts: elements, views, border forms, `pad` and `inside`.

use super::binders::Use;
use super::entry::Site;
use super::*;
use crate::diagnostics::counted;
use crate::limits::RANK;
use crate::syntax::{Call, Expr, ExprKind, Subscript};

/// Who answers for an index being on its axis.
pub(super) enum Bounded<'t> {
    Proved,
    /// The caller, who is given the tests to make.
    Tested(&'t mut Vec<NodeId>),
}

/// What a subscript does to one axis.
enum Pick {
    At(Value),
    Slice(slices::Slice),
    NewAxis,
}

impl<'a> Checker<'a> {
    pub(super) fn index(
        &mut self,
        base: &'a Expr,
        subscripts: &'a [Subscript],
        loc: Loc,
    ) -> Checked<Item> {
        if let Some(stage) = self.shapeless_stage(base) {
            return self.use_stage(&stage, subscripts, loc);
        }
        self.subscripted(base, subscripts, Bounded::Proved, loc).map(Item::One)
    }

    /// An index, or an array of them.
    pub(super) fn index_value(&mut self, index: &'a Expr) -> Checked<Value> {
        if let Some(name) = index.as_name().filter(|name| self.is_unbound_index(&name.text)) {
            let text = &name.text;
            let fix = format!(
                "nothing is summed implicitly: write `sum(|{text}| ..)`, put `{text}` alone as an index on the left, or write `for {text} {{ .. }}`"
            );
            return self.fail(name.loc, &format!("the index `{text}` is not bound"), &fix);
        }
        let value = self.value(index, None)?;
        if self.graph[value.node].ty == Ty::Bool && !value.shape.is_empty() {
            let fix = "a mask stands alone in brackets, under a reduction or on the left: `sum(a[mask])`, `a[mask] = 0;`\n\
                       elsewhere choose with `if`: `if mask { a } else { 0 }`";
            return self.fail(index.loc, "an array of `bool` cannot select elements here", fix);
        }
        self.expect_type(value.node, Ty::Int, "an index", index.loc)?;
        self.require_exact(&[value.node], index.loc);
        Ok(value)
    }

    fn subscripted(
        &mut self,
        base: &'a Expr,
        subscripts: &'a [Subscript],
        mut bounded: Bounded,
        loc: Loc,
    ) -> Checked<Value> {
        let stage = self.shaped_stage(base);
        let whole = |this: &mut Self| match &stage {
            Some((name, stage)) => this.stage_as_array(name, stage),
            None => this.value(base, None).map(|array| match base.as_name() {
                Some(name) => this.for_a_subscript(name, array),
                None => array,
            }),
        };
        let array = match self.realigned(whole) {
            Ok(array) => array,
            Err(reported) => {
                let parts = subscripts.iter().filter_map(|subscript| {
                    if let Subscript::Index(index) = subscript { Some(index) } else { None }
                });
                parts.for_each(|index| drop(self.index_value(self.border_form(index).1)));
                return Err(reported);
            }
        };
        let name = base
            .root()
            .map(|name| name.text.clone())
            .or(self.array_name(&array))
            .unwrap_or_default();
        let rest = self.axes_left(&array, &name, subscripts, loc)?;
        let is_element = rest == 0
            && subscripts.iter().all(|subscript| matches!(subscript, Subscript::Index(_)));

        let (mut picks, mut guarded, mut axis) = (Vec::new(), false, 0);
        let implied = (!subscripts.iter().any(|subscript| matches!(subscript, Subscript::Rest(_))))
            .then_some(Subscript::Rest(loc));
        for subscript in subscripts.iter().map(Some).chain(implied.map(|_| None)) {
            match subscript {
                Some(Subscript::NewAxis) => picks.push(Ok(Pick::NewAxis)),
                Some(Subscript::Index(index)) => {
                    let site = Site { array: &name, axis, size: array.shape[axis], loc: index.loc };
                    picks.push(
                        self.pick(index, &site, is_element, &mut bounded, &mut guarded)
                            .map(Pick::At),
                    );
                    axis += 1;
                }
                Some(Subscript::Slice { start, stop, step }) => {
                    picks.push(
                        self.slice(array.shape[axis], [start, stop, step].map(Option::as_ref))
                            .map(Pick::Slice),
                    );
                    axis += 1;
                }
                Some(Subscript::Rest(_)) | None => {
                    picks.extend(
                        array.shape[axis..axis + rest]
                            .iter()
                            .map(|&size| self.slice(size, [None; 3]).map(Pick::Slice)),
                    );
                    axis += rest;
                }
            }
        }
        self.graph.loc = loc;
        let array = if guarded { Value { node: self.guard_loads(&array), ..array } } else { array };
        let value = self.apply_picks(&array, &all(picks)?, is_element, loc)?;
        Ok(match (stage, bounded) {
            (Some((_, stage)), Bounded::Proved) => self.stage_elements(&stage, value, &[], loc),
            (Some((_, stage)), Bounded::Tested(tests)) => {
                self.stage_elements(&stage, value, tests, loc)
            }
            (None, Bounded::Proved) => Value { node: self.as_already_read(value.node), ..value },
            (None, Bounded::Tested(_)) => value,
        })
    }

    /// An element that an enclosing condition or a `let` reads with no guard needs none here. It must
    /// be the same node, or `if inside(a[b[i]])` would say nothing of `a[b[i]]`.
    fn as_already_read(&mut self, element: NodeId) -> NodeId {
        let Op::Load { array, guarded: true } = self.graph[element].op else { return element };
        let indices = self.graph[self.graph[element].bare].args.clone();
        let (known, unguarded) = (self.graph.node_count(), self.graph.load(array, &indices, false));
        if unguarded.0 < known && self.state.facts.have_read(&self.graph, unguarded) {
            unguarded
        } else {
            element
        }
    }

    /// How many axes no subscript names.
    fn axes_left(
        &mut self,
        array: &Value,
        name: &str,
        subscripts: &[Subscript],
        loc: Loc,
    ) -> Checked<usize> {
        let rests = subscripts.iter().filter_map(|subscript| {
            if let Subscript::Rest(loc) = subscript { Some(*loc) } else { None }
        });
        if let Some(second) = rests.clone().nth(1) {
            return self.fail(
                second,
                "only one `...` can stand for the other axes",
                "write `:` for a single whole axis",
            );
        }
        let used = subscripts
            .iter()
            .filter(|subscript| matches!(subscript, Subscript::Index(_) | Subscript::Slice { .. }))
            .count();
        match array.shape.len() {
            0 => self.fail(loc, "this is a scalar, so it has no axis to index", ""),
            _ if subscripts.is_empty() => {
                self.fail(loc, "expected an index", "write `[..]` for the whole array")
            }
            rank if used > rank => {
                let cause = format!(
                    "`{name}` has {} here, but is given {}",
                    counted(rank, "axis", "axes"),
                    counted(used, "index", "indices")
                );
                self.fail(
                    loc,
                    &cause,
                    &format!("note: its shape is {}", self.graph.show_shape(&array.shape)),
                )
            }
            rank => Ok(rank - used),
        }
    }

    fn pick(
        &mut self,
        expr: &'a Expr,
        site: &Site,
        is_element: bool,
        bounded: &mut Bounded,
        guarded: &mut bool,
    ) -> Checked<Value> {
        let (border, inner) = self.border_form(expr);
        let value = self.index_value(inner)?;
        let mut index = value.node;
        if self.mode == Mode::Probe && border.is_none() {
            self.uses.push(Use {
                index: self.graph[index].bare,
                size: site.size,
                array: site.array.to_owned(),
                axis: site.axis,
                stored: false,
            });
        }
        // As in NumPy, a literal `-1` is the last. To `pad` and `inside` an element there is outside.
        let counts_from_end = match (&*expr.kind, is_element) {
            (ExprKind::Negate(magnitude), true) => {
                matches!((&*magnitude.kind, &bounded), (ExprKind::Literal(_), Bounded::Proved))
            }
            (kind, _) => matches!(kind, ExprKind::Negate(_)),
        };
        if counts_from_end && self.graph[index].as_int().is_some_and(|at| at < 0) {
            index = self.graph.binary(Op::Add, site.size, index);
        }
        let (index, needs_branch) = match (border, bounded) {
            (Some(border), _) => {
                let needs_branch = self.require_border_axis(border, site);
                (
                    self.graph.binary(Op::Border(border), self.graph[index].bare, site.size),
                    needs_branch,
                )
            }
            (None, Bounded::Proved) => {
                let (index, needs_branch) = self.require_index(index, site);
                (self.as_edge(index, site.size).unwrap_or(index), needs_branch)
            }
            (None, Bounded::Tested(tests)) => {
                let index = self.graph[index].bare;
                let needs_test = !self.given.proves_inside(&self.graph, index, site.size);
                tests.extend(needs_test.then(|| self.graph.binary(Op::Inside, index, site.size)));
                (index, needs_test)
            }
        };
        *guarded |= needs_branch || self.graph[index].traits.assumed;
        Ok(value.with(index))
    }

    /// `index` as `edge` of what it clamps to one end of its axis or to both. The two are equal
    /// wherever `index` is on the axis, and only a border form is cleared from a loop's interior.
    fn as_edge(&mut self, index: NodeId, size: NodeId) -> Option<NodeId> {
        let graph = &mut self.graph;
        let mut value = index;
        while let (op @ (Op::Max | Op::Min), &[a, b]) = (graph[value].op, &graph[value].args[..]) {
            let is_end = |side: NodeId| match op {
                Op::Max => graph[side].as_int() == Some(0),
                _ => graph.difference(size, side).and_then(|gap| gap.as_constant()) == Some(1),
            };
            let Some((inner, _)) = [(a, b), (b, a)].into_iter().find(|pair| is_end(pair.1)) else {
                break;
            };
            value = inner;
        }
        let suits = value != index && !graph[index].traits.data && !graph[index].deps.is_empty();
        suits.then(|| graph.binary(Op::Border(Border::Edge), value, size))
    }

    fn apply_picks(
        &mut self,
        array: &Value,
        picks: &[Pick],
        is_element: bool,
        loc: Loc,
    ) -> Checked<Value> {
        let picked: Vec<_> = picks
            .iter()
            .filter_map(|pick| if let Pick::At(index) = pick { Some(index) } else { None })
            .collect();
        let gathers = picked.iter().any(|index| !index.shape.is_empty());
        let shape = if is_element {
            self.broadcast(&picked, loc)?
        } else if gathers {
            return self.fail(
                loc,
                "an array of indices cannot be mixed with slices",
                "give an index for each axis, as in `out[i, x] = a[rows[i], x]`",
            );
        } else {
            self.refuse_hidden_axes(&picked, loc)?;
            let length = |pick: &Pick| match pick {
                Pick::At(_) => None,
                Pick::Slice(slice) => Some(slice.length),
                Pick::NewAxis => Some(self.graph.int(1)),
            };
            picks.iter().filter_map(length).collect()
        };
        if shape.len() > RANK {
            self.check_rank(shape.len(), loc)?;
        }
        let mut positions = self.positions(&shape).into_iter();
        let mut indices = Vec::new();
        for pick in picks {
            match pick {
                Pick::At(index) => indices.push(index.node),
                Pick::NewAxis => drop(positions.next()),
                Pick::Slice(slice) => indices.extend(
                    positions.next().map(|position| slice.index(&mut self.graph, position)),
                ),
            }
        }
        Ok(Value {
            node: self.element(array, &indices),
            shape,
            is_view: array.is_view && !gathers,
            ..*array
        })
    }

    /// Marks the accesses in an element of `array` as safe only inside their branch. Those that place
    /// a view are safe anywhere; those of a computed array were checked only if it has elements.
    fn guard_loads(&mut self, array: &Value) -> NodeId {
        let Value { node, is_view, .. } = *array;
        let mut loads = self.graph.reads(self.graph.reachable([node]));
        loads.retain(|&load| !is_view || self.graph.has_axes(load));
        self.graph.guarding(&loads).node(&mut self.graph, node)
    }

    pub(super) fn transpose(
        &mut self,
        base: &'a Expr,
        axes: &'a [Expr],
        loc: Loc,
    ) -> Checked<Value> {
        let array = self.realigned(|this| this.value(base, None))?;
        let rank = array.shape.len() as i128;
        let mut order = all(axes.iter().map(|axis| self.literal_integer(axis, "an axis")))?;
        order.iter_mut().filter(|axis| **axis < 0).for_each(|axis| *axis += rank);
        if axes.is_empty() {
            order = (0..rank).rev().collect();
        }
        if order.len() as i128 != rank || (0..rank).any(|axis| !order.contains(&axis)) {
            let cause = format!(
                "`transpose` needs each axis once, and this array has {}",
                counted(rank as usize, "axis", "axes")
            );
            return self.fail(loc, &cause, "for example `.transpose(2, 0, 1)` at rank 3");
        }
        let shape: Vec<_> = order.iter().map(|&axis| array.shape[axis as usize]).collect();
        let mut indices = array.shape.clone();
        order
            .iter()
            .zip(self.positions(&shape))
            .for_each(|(&axis, position)| indices[axis as usize] = position);
        Ok(Value { node: self.element(&array, &indices), shape, ..array })
    }

    /// The element that `pad` or `inside` is given, and whether it exists.
    fn tested_element(&mut self, access: &'a Expr, function: &str) -> Checked<(Value, NodeId)> {
        let fix = format!(
            "for example `{function}(a[y - 1, x]{})`; a stage has edges only if it has a shape: `let s[y in 0..H, x in 0..W] = ..;`",
            if function == "pad" { ", 0" } else { "" }
        );
        match &*access.kind {
            ExprKind::Index(base, subscripts) if self.shapeless_stage(base).is_none() => {
                let mut tests = Vec::new();
                let element =
                    self.subscripted(base, subscripts, Bounded::Tested(&mut tests), access.loc)?;
                let exists = self.graph.all(tests);
                Ok((element, exists))
            }
            _ => self.fail(access.loc, &format!("`{function}` needs an access to an array"), &fix),
        }
    }

    pub(super) fn inside(&mut self, call: &'a Call, loc: Loc) -> Checked<Value> {
        let [access] = self.arguments(call, loc)?;
        let (element, exists) = self.tested_element(access, "inside")?;
        Ok(if self.graph.has_axes(exists) { element.with(exists) } else { Value::scalar(exists) })
    }

    pub(super) fn pad(
        &mut self,
        call: &'a Call,
        want: Option<&Declared>,
        loc: Loc,
    ) -> Checked<Value> {
        let [access, outside] = self.arguments(call, loc)?;
        let wanted = if let Some(Declared::Scalar(elem)) = want { Some(*elem) } else { None };
        let element = self.tested_element(access, "pad");
        let outside = |this: &mut Self| this.sealed(|this| this.value(outside, wanted));
        let outside = match element {
            // With a literal test, the value would go unchecked although its range still counts.
            Ok((_, exists)) if !self.graph[exists].args.is_empty() => {
                self.assuming(exists, false, outside)
            }
            _ => outside(self),
        };
        let ((element, exists), outside) = (element?, outside?);
        if self.graph[outside.node].traits.pinned {
            self.refuse_branch_shape(&outside, loc)?;
        }
        let shape = self.broadcast(&[&element, &outside], loc)?;
        let [within, beyond] = self.unify_arms(element.node, outside.node, "`pad`", loc)?;
        let node = self.graph.select(exists, within, beyond);
        Ok(self.derived(node, shape, &[&element, &outside], loc))
    }

    /// `edge(i)` as the form and `i`. A function of the user's that is named `symmetric` comes first.
    fn border_form(&self, index: &'a Expr) -> (Option<Border>, &'a Expr) {
        if let ExprKind::Call(call) = &*index.kind
            && let ([inner], []) = (&call.args[..], &call.keywords[..])
            && let Some(border) =
                Border::ALL.into_iter().find(|border| border.name() == call.name.text)
            && (border != Border::Symmetric || self.find_callee(border.name()).is_none())
        {
            return (Some(border), inner);
        }
        (None, index)
    }
}
