//! Assignment to a variable, an element or a view, with the loops that its left side implies.

use super::binders::Index;
use super::*;
use crate::syntax::{Assign, Expr, Name};

impl<'a> Checker<'a> {
    pub(super) fn assignment(&mut self, assign: &'a Assign) -> Checked<()> {
        let target = &assign.target;
        let Some(root) = target.root() else {
            return self.fail(
                target.loc,
                "this cannot be assigned to",
                "assign to a `let mut` variable, or to elements of a `&mut` array",
            );
        };
        let name = format!("`{}`", root.text);
        match (self.scope.get(&root.text), target.as_name()) {
            (Some(Binding::Slot(slot)), _) if slot < self.sealed_slots => {
                let fix = "note: a reduction's term, a stage and the like run any number of times, in any order\n\
               write a `for` loop or an `if` statement";
                self.fail(assign.loc, &format!("{name} cannot be assigned to from here"), fix)
            }
            (Some(Binding::Slot(slot)), Some(_)) => {
                let Slot { elem, node, .. } = self.state.slots[slot];
                let value = self.new_value(assign, Value::scalar(node).typed(elem), elem, &name)?;
                self.set_slot(slot, value);
                Ok(())
            }
            (Some(Binding::Variable(..) | Binding::Item { .. }), _) if self.in_expression => {
                let fix = "store in a statement of its own; an expression can change only variables that it declares with `let mut`";
                self.fail(
                    assign.loc,
                    &format!("{name} cannot be assigned to inside an expression"),
                    fix,
                )
            }
            (Some(Binding::Variable(elem, node)), Some(_)) => {
                let value = self.new_value(assign, Value::scalar(node).typed(elem), elem, &name);
                self.note_store(self.graph.dep_of(node));
                self.body.push(Stmt::set(node, value?));
                Ok(())
            }
            (Some(Binding::Stage(_)), _) => self.fail(
                target.loc,
                &format!("{name} is a stage, which has no storage"),
                "store to a `&mut` array",
            ),
            (_, Some(_)) => {
                let scalar = self.value(target, None)?.shape.is_empty();
                let fix = if scalar {
                    format!("declare it as `let mut {}: u32 = ..;`", root.text)
                } else {
                    format!("write `{}[..] = ` to store to all its elements", root.text)
                };
                self.fail(target.loc, &format!("{name} is not a variable"), &fix)
            }
            _ => self.store(assign, root),
        }
    }

    /// What `assign` leaves in a place that holds `old`.
    fn new_value(
        &mut self,
        assign: &'a Assign,
        old: Value,
        elem: Elem,
        name: &str,
    ) -> Checked<NodeId> {
        let direct = assign.operator.is_none() && assign.overflow.is_none();
        let may_store = assign.operator.is_none() && assign.target.as_name().is_some();
        let value = match may_store {
            true => {
                match self.outer_item(&assign.value, direct.then_some(&Declared::Scalar(elem)))? {
                    Item::One(value) => value,
                    tuple => {
                        return self.fail(
                            assign.value.loc,
                            &format!("expected one value, found {}", tuple.described()),
                            "",
                        );
                    }
                }
            }
            false => self.value(&assign.value, direct.then_some(elem))?,
        };
        self.fit_shape(&old, &value, assign)?;
        let mut value = value;
        if let Some(operator) = assign.operator {
            let old = Value { node: self.narrowed(old.node), ..old };
            let sides = [(&old, assign.target.loc), (&value, assign.value.loc)];
            value = self.operate(operator, sides, old.shape.clone(), assign.loc)?;
            value.node = self.narrowed(value.node);
        }
        Ok(match (&assign.overflow, assign.operator, elem) {
            (Some(how), ..) => self.overflow(how, &value, Some(elem), assign.loc)?.node,
            (None, Some(operator), Elem::Int(ty)) if self.graph[value.node].ty == Ty::Int => {
                self.require_update_fit(value.node, ty, name, operator.spelling(), assign.loc)
            }
            _ => self.coerce(&value, elem, name, assign.value.loc)?.node,
        })
    }

    /// The value broadcasts to the target, and never the other way.
    fn fit_shape(&mut self, target: &Value, value: &Value, assign: &Assign) -> Checked<()> {
        for (axis, &size) in value.shape.iter().enumerate() {
            match (axis + target.shape.len()).checked_sub(value.shape.len()) {
                _ if self.graph[size].as_int() == Some(1) => {}
                Some(own) => {
                    self.require_same_length(target, target.shape[own], value, axis, assign.loc)
                }
                None if target.shape.is_empty() => {
                    return self.expect_scalar(value, assign.value.loc).map(drop);
                }
                None => {
                    let [from, to] = [value, target].map(|side| self.graph.show_shape(&side.shape));
                    let fix = "reduce the extra axes, as in `sum(a, axis = 0)`, or index them";
                    return self.fail(
                        assign.value.loc,
                        &format!("an array of shape {from} cannot be stored to one of shape {to}"),
                        fix,
                    );
                }
            }
        }
        Ok(())
    }

    /// The names that stand alone as an index in `target` and are not yet bound.
    fn new_indices(&self, target: &'a Expr) -> Vec<Index<'a>> {
        let (names, mut seen) =
            (target.lone_indices().into_iter(), std::collections::HashSet::new());
        let new = names.filter(|name| !self.is_defined(&name.text) && seen.insert(&name.text));
        new.map(|name| (name, None)).collect()
    }

    /// Records the axes that the left side indexes alone as stored to.
    fn target(&mut self, target: &'a Expr) -> Checked<Value> {
        let first = self.uses.len();
        let value = self.value(target, None);
        let root = target.root().map(|root| &root.text);
        self.uses[first..].iter_mut().for_each(|used| used.stored = Some(&used.array) == root);
        value
    }

    fn store(&mut self, assign: &'a Assign, root: &Name) -> Checked<()> {
        let new = self.new_indices(&assign.target);
        let mut used = assign.value.names();
        if assign.operator.is_some() {
            used.extend(assign.target.names());
        }
        for (name, _) in new
            .iter()
            .filter(|(name, _)| self.written_loops > 0 && !used.contains(&name.text))
            .collect::<Vec<_>>()
        {
            let bound: Vec<_> = self
                .loops
                .iter()
                .map(|&index| format!("`{}`", self.graph.index_name(index)))
                .collect();
            let fix = format!(
                "note: the enclosing loops bind {}\nto store along the whole axis, write `:`",
                bound.join(", ")
            );
            self.error(
                name.loc,
                &format!(
                    "`{}` would start a new loop, but the right side never uses it",
                    name.text
                ),
                &fix,
            );
        }
        let sizes = self.infer_sizes(&new, &mut |this| drop(this.target(&assign.target)));
        self.scoped(|this| {
            let outer = this.loops.len();
            let indices: Vec<_> =
                new.iter().zip(sizes).map(|(&index, size)| this.open_loop(index, size)).collect();
            let mode = this.mode_within(&indices);
            let result = this.in_mode(mode, |this| this.store_elements(assign, root, indices));
            this.loops.truncate(outer);
            result
        })
    }

    fn store_elements(
        &mut self,
        assign: &'a Assign,
        root: &Name,
        mut indices: Vec<NodeId>,
    ) -> Checked<()> {
        let target = self
            .target(&assign.target)
            .and_then(|target| self.writable(target, root, assign.target.loc));
        let Ok(target) = target else {
            let any = Some(Elem::Int(IntTy::I32));
            return self
                .in_mode(Mode::Lint, |this| this.value(&assign.value, any))
                .and_then(|_| self.follow_on());
        };
        let (mark, elem) = (self.entry.mark(), self.graph.array_of(target.node).elem);
        let value = self.new_value(assign, target.clone(), elem, &format!("`{}`", root.text));
        self.note_store(self.graph.dep_of(target.node));
        let value = value?;
        self.only_if_not_empty(mark, &target.shape);

        let mut positions = self.positions(&target.shape);
        for (axis, position) in positions.iter_mut().enumerate() {
            if self.graph[*position].as_int().is_none() {
                let mut size = target.shape[axis];
                if self.graph[size].depends_on(self.graph.dep_of(target.node)) {
                    return self.fail(
                        assign.target.loc,
                        "this slice's bounds read the array that it stores to",
                        "name the bound with `let` first",
                    );
                }
                size = self.graph[size].bare;
                *position = self.index_over(&format!("i{axis}"), size);
                indices.push(*position);
            }
        }
        self.graph.loc = assign.target.loc;
        let (place, value) =
            (self.element(&target, &positions), self.element(&target.with(value), &positions));
        if !indices.is_empty() {
            self.refuse_overlap(place, value, &indices, assign)?;
        }

        // The innermost loop walks the last axis, unless one loop's bounds need another's index.
        if indices.iter().all(|&index| {
            self.graph[index].deps.iter().all(|&dep| {
                indices.iter().all(|&other| other == index || self.graph.dep_of(other) != dep)
            })
        }) {
            indices.sort_by_key(|&index| self.graph.axes_walked(place, index).pop());
        }
        let nest = |body, &index| {
            Stmt::For(Loop {
                index,
                kind: LoopKind::Elements,
                role: Role::Whole,
                loc: assign.target.loc,
                body: vec![body],
            })
        };
        self.body.push(indices.iter().rev().fold(Stmt::set(place, value), nest));
        Ok(())
    }

    fn writable(&mut self, target: Value, root: &Name, loc: Loc) -> Checked<Value> {
        let mut node = target.node;
        while let Op::Assume(_) = self.graph[node].op {
            node = self.graph[node].args[0];
        }
        let is_constant = self.scope.get(&root.text).is_none();
        if is_constant || !target.is_view || !matches!(self.graph[node].op, Op::Load { .. }) {
            let (what, fix) = match is_constant {
                true => ("a constant", "store to a `&mut` array"),
                false => (
                    "computed, not a view",
                    "store to a `&mut` array or a slice of one; to scatter, write `for i { out[at[i]] = ..; }`, where an index that repeats is stored to each time",
                ),
            };
            return self.fail(loc, &format!("this is {what}, so it cannot be stored to"), fix);
        }
        let Array { name, writable, .. } = self.graph.array_of(node).clone();
        if !writable {
            return self.fail(loc, &format!("`{name}` is read-only"), "write `&mut` in its type");
        }
        Ok(Value { node, ..target })
    }

    /// A statement that loops may read its own array only at the element that it is writing, or at a
    /// bounded offset from that along the axes of `sliding`, whose old rows `schedule` then keeps.
    fn refuse_overlap(
        &mut self,
        place: NodeId,
        value: NodeId,
        sliding: &[NodeId],
        assign: &Assign,
    ) -> Checked<()> {
        /// A chain of stages may read more elements than can be listed. `schedule` judges those.
        const MOST_NODES: usize = 2000;
        let graph = &mut self.graph;
        let array = graph.dep_of(place);
        // `reachable` stops at an index, whose bounds are read too.
        let mut pending: Vec<_> = graph[place].args.iter().copied().chain([value]).collect();
        let (mut seen, mut elsewhere) = (std::collections::BTreeSet::new(), None);
        while let Some(node) =
            pending.pop().filter(|_| sliding.is_empty() || seen.len() < MOST_NODES)
        {
            if !graph[node].depends_on(array) || !seen.insert(node) {
                continue;
            }
            let is_read = matches!(graph[node].op, Op::Load { .. }) && graph.dep_of(node) == array;
            let axes =
                Vec::from_iter(graph[node].args.iter().copied().zip(graph[place].args.to_vec()));
            if is_read
                && !axes.into_iter().all(|(read, stored)| is_near(graph, read, stored, sliding))
            {
                elsewhere = Some(node);
                break;
            }
            pending.extend(graph[node].args.iter().rev());
            pending.push(graph.expansion(node));
        }
        let Some(read) = elsewhere else { return Ok(()) };
        let cause = format!(
            "this statement stores to `{}` and reads `{}`, which it may already have overwritten",
            graph.show(place),
            graph.show(read)
        );
        let fix = "note: a statement that loops may read its own array only at bounded offsets from the element being written\n\
                   store to another array, or name a reduction with `let` first: that reads the old values, as NumPy does\n\
                   note: a `for` loop would compile, but it reads what its earlier iterations have stored";
        self.unproven(assign.loc, |_| (cause, fix.into()));
        Ok(())
    }
}

/// Whether the index `read` is `stored`, or stays near it as the indices of `sliding` move.
fn is_near(graph: &mut Graph, read: NodeId, stored: NodeId, sliding: &[NodeId]) -> bool {
    if graph.same_value(read, stored) || sliding.is_empty() {
        return graph.same_value(read, stored);
    }
    let mut unbordered = Substitution::default();
    for part in graph.reachable([read]) {
        if let Op::Border(Border::Edge | Border::Reflect | Border::Symmetric) = graph[part].op {
            let inner = unbordered.node(graph, graph[part].args[0]);
            unbordered.insert(graph, part, inner);
        }
    }
    let read = unbordered.node(graph, read);
    let offset = graph.gap(read, stored, 0);
    let moves =
        |node: NodeId| sliding.iter().any(|&index| graph[node].depends_on(graph.dep_of(index)));
    let Node { range, traits, .. } = graph[offset];
    !moves(offset) && !traits.data && (range.abs().hi <= crate::limits::OFFSET || !moves(stored))
}
