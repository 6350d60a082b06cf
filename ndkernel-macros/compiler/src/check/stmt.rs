//! Statements other than assignments and loops. In the kernel's body they become IR statements; inside an
//! expression they only change which nodes its variables name.

use super::binders::indices_of;
use super::expr::part_locs;
use super::*;
use crate::syntax::{self, Block, Expr, ExprKind, Part, Pattern, Type};
use std::collections::BTreeSet;

/// A `let` deeper than this gets a local of its own, which keeps recursion over nodes shallow.
const DEEPEST_SUBSTITUTED: usize = 48;

impl<'a> Checker<'a> {
    pub(super) fn kernel_body(
        &mut self,
        function: &Function,
        block: &'a Block,
        interface: &Interface,
    ) -> Checked<Vec<(NodeId, Elem)>> {
        self.statements(&block.statements);
        let declared = interface.result.clone()?;
        let value = match (declared.elems(), &block.value) {
            (elems, None) if elems.is_empty() => return Ok(Vec::new()),
            (elems, Some(value)) if elems.is_empty() => {
                self.outer_item(value, None)?;
                let fix = "declare its type, as in `-> u32`, or store it";
                return self.fail(
                    value.loc,
                    &format!("`{}` has no return type, but ends in a value", function.name.text),
                    fix,
                );
            }
            (_, Some(value)) => value,
            (_, None) => return self.no_value(block),
        };
        let item = self.outer_item(value, Some(&declared))?;
        all(item.values().into_iter().map(|part| self.expect_scalar(part, value.loc)))?;
        let item = self.coerce_item(item, &declared, "the result", &part_locs(value))?;
        Ok(self.results(&item, &declared))
    }

    /// A local for each scalar that a function returns to Rust.
    pub(super) fn results(&mut self, item: &Item, declared: &Declared) -> Vec<(NodeId, Elem)> {
        let parts = item.values().into_iter().map(|part| self.snapshot("result", part.node));
        parts.zip(declared.elems()).collect()
    }

    pub(super) fn statements(&mut self, statements: &'a [syntax::Stmt]) {
        for stmt in statements {
            // Each has reported its own error, and the next is independent.
            let _ = match stmt {
                syntax::Stmt::Let { pattern, ty, value } => {
                    self.binding(pattern, ty.as_ref(), value)
                }
                syntax::Stmt::Stage(stage) => self.define_stage(stage),
                syntax::Stmt::Assign(assign) => {
                    self.masked_store(assign).unwrap_or_else(|| self.assignment(assign))
                }
                syntax::Stmt::For { binders, body, loc } => {
                    self.step(*loc, |this| this.for_loop(&indices_of(binders), body, *loc))
                }
                syntax::Stmt::While { condition, body, loc } => {
                    self.step(*loc, |this| this.while_loop(condition, body, *loc))
                }
                syntax::Stmt::Exit(exit, loc) => self.stray_exit(*exit, *loc),
                syntax::Stmt::Local(local) => self.local_array(local),
                syntax::Stmt::Expr(expr) => {
                    self.step(expr.loc, |this| this.expression_statement(expr))
                }
            };
        }
    }

    pub(super) fn block_statements(&mut self, block: &'a Block) {
        self.scoped(|this| {
            this.statements(&block.statements);
            let _ = block.value.as_ref().map(|value| this.unused(value));
        });
    }

    pub(super) fn unused(&mut self, expr: &'a Expr) -> Checked<()> {
        self.in_mode(Mode::Lint, |this| {
            this.item(expr, Some(&Declared::Scalar(Elem::Int(IntTy::I32))))
        })?;
        self.fail(
            expr.loc,
            "this value is never used",
            "store it, name it with `let`, or drop the `;` to make it the result",
        )
    }

    fn expression_statement(&mut self, expr: &'a Expr) -> Checked<()> {
        match &*expr.kind {
            ExprKind::Block(block) => self.block_statements(block),
            ExprKind::If(condition, then, otherwise) => {
                self.if_statement(condition, then, otherwise.as_ref())?
            }
            ExprKind::Debug(..) => self.debug_statement(expr)?,
            _ => self.unused(expr)?,
        }
        Ok(())
    }

    /// A local that keeps the value that `node` has now.
    pub(super) fn snapshot(&mut self, name: &str, node: NodeId) -> NodeId {
        let (local, kept) = self.graph.constant(name, node);
        self.body.push(Stmt::bind(local, node));
        if self.graph.reads_mutable(node) {
            self.state.facts.learn_equal(&self.graph, kept, node);
        }
        kept
    }

    fn binding(
        &mut self,
        pattern: &'a Pattern,
        ty: Option<&'a Type>,
        value: &'a Expr,
    ) -> Checked<()> {
        let (mark, statements) = (self.entry.mark(), self.body.len());
        let destination = match pattern.names()[..] {
            [name] => format!("`{}`", name.text),
            _ => "the pattern".into(),
        };
        let arrays = ty.filter(|ty| ty.may_have_array());
        let declared = ty.filter(|_| arrays.is_none()).map(|ty| self.declared(ty)).transpose();
        let item = declared.clone().and_then(|declared| match (arrays, declared) {
            (Some(ty), _) => {
                let want = self.wanted(ty)?;
                let item = self.outer_item(value, want.as_ref())?;
                self.with_type(item, ty, None, &destination, value.loc)
            }
            (_, Some(declared)) => {
                let item = self.outer_item(value, Some(&declared))?;
                self.coerce_item(item, &declared, &destination, &part_locs(value))
            }
            _ => self.outer_item(value, None),
        });
        // Statements in the value's block run whether or not the value has elements.
        if let Ok(Item::One(Value { shape, is_view: false, .. })) = &item
            && self.body.len() == statements
        {
            self.only_if_not_empty(mark, shape);
        }
        pattern.names().into_iter().for_each(|name| self.scope.bind(&name.text, Binding::Broken));
        self.bind_pattern(pattern, item?, declared?.as_ref(), value.loc)
    }

    fn bind_pattern(
        &mut self,
        pattern: &Pattern,
        item: Item,
        declared: Option<&Declared>,
        loc: Loc,
    ) -> Checked<()> {
        match (pattern, item, declared) {
            (Pattern::Name { name, mutable: false }, item, _) => {
                let item = item.map(&mut |value| Ok(self.named(&name.text, value)))?;
                self.bind_item(&name.text, item);
            }
            (Pattern::Name { name, .. }, Item::One(value), Some(Declared::Scalar(elem))) => {
                let initial = self.expect_scalar(&value, loc)?;
                self.bind_variable(&name.text, *elem, initial);
            }
            (Pattern::Name { name, .. }, Item::One(value), None)
                if value.is_view && !value.shape.is_empty() =>
            {
                return self.fail(
                    name.loc,
                    "a view needs no `mut`",
                    "it can be stored through whenever its array is `&mut`",
                );
            }
            (Pattern::Name { name, .. }, Item::One(value), None) if !value.shape.is_empty() => {
                let cause = format!(
                    "the array `{}` needs a type, which gives the stack that it takes",
                    name.text
                );
                let fix = format!(
                    "state it: `let mut {}: [u32; 256] = ..;`\nor remove `mut`, to name the expression and store nothing",
                    name.text
                );
                return self.fail(name.loc, &cause, &fix);
            }
            (Pattern::Name { name, .. }, ..) => {
                let cause = format!(
                    "the variable `{}` needs a scalar type, which is its range from here on",
                    name.text
                );
                return self.fail(
                    name.loc,
                    &cause,
                    &format!("state it: `let mut {}: u32 = ..;`", name.text),
                );
            }
            (Pattern::Tuple(parts, _), Item::Tuple(items), _) if parts.len() == items.len() => {
                let declared = |at: usize| {
                    if let Some(Declared::Tuple(types)) = declared { types.get(at) } else { None }
                };
                all(parts
                    .iter()
                    .zip(items)
                    .enumerate()
                    .map(|(at, (part, item))| self.bind_pattern(part, item, declared(at), loc)))?;
            }
            (Pattern::Tuple(parts, loc), item, _) => {
                return self.fail(
                    *loc,
                    &format!(
                        "this pattern has {} parts, but is given {}",
                        parts.len(),
                        item.described()
                    ),
                    "",
                );
            }
        }
        Ok(())
    }

    /// `value` as a `let` keeps it: later stores change neither a scalar nor where a view points.
    fn named(&mut self, name: &str, value: Value) -> Value {
        let node = value.node;
        let Node { ty, traits, depth, .. } = self.graph[node];
        if traits.effectful && value.shape.is_empty() {
            self.state.facts.learn_read(&self.graph, node);
        }
        if self.in_expression || !value.shape.is_empty() && !value.is_view {
            return Value { node, is_view: value.is_view && !value.shape.is_empty(), ..value };
        }
        if !value.shape.is_empty() {
            return self.pinned_view(&value);
        }
        let costly = traits.has_loop || traits.pinned && traits.data || depth > DEEPEST_SUBSTITUTED;
        let node = match ty {
            _ if !costly && !self.graph.reads_mutable(node) => node,
            Ty::Float => self.at_both_widths(|this, ty| {
                let settled = this.settle(node, ty);
                this.snapshot(name, settled)
            }),
            _ => self.snapshot(name, node),
        };
        Value { node, is_view: false, ..value }
    }

    /// `view`, with a snapshot in place of each part of its position that may change.
    fn pinned_view(&mut self, view: &Value) -> Value {
        let place = self.graph[view.node].bare;
        let mut pending: Vec<_> =
            self.graph[place].args.iter().chain(&view.shape).copied().collect();
        let (mut seen, mut fixed) = (BTreeSet::new(), Substitution::default());
        while let Some(part) = pending.pop() {
            if !(self.graph.reads_mutable(part) || self.graph[part].traits.calls)
                || !seen.insert(part)
            {
                continue;
            }
            // What is under a loop or a guard has no value on its own.
            let whole = match self.graph[part].op {
                Op::Local(_)
                | Op::Load { .. }
                | Op::Stage { .. }
                | Op::Call(_)
                | Op::Reduce(_)
                | Op::Project(_) => true,
                op => op == Op::Select && self.graph[part].traits.pinned,
            };
            if whole && !self.graph.has_axes(part) {
                let kept = self.snapshot("at", part);
                fixed.insert(&self.graph, part, kept);
            } else {
                pending.extend(self.graph[part].args.iter());
            }
        }
        let shape = view.shape.iter().map(|&size| fixed.node(&mut self.graph, size)).collect();
        Value { node: fixed.node(&mut self.graph, place), shape, ..*view }
    }

    /// The names that `block` may assign or store through, under what they were called outside it.
    fn assigned_names(block: &Block) -> BTreeSet<String> {
        let mut statements = Vec::new();
        block.walk(&mut |part| {
            statements.extend(if let Part::Stmt(stmt) = part { Some(stmt) } else { None })
        });
        let mut names = BTreeSet::new();
        for stmt in statements.into_iter().rev() {
            match stmt {
                syntax::Stmt::Assign(assign) => {
                    names.extend(assign.target.root().map(|name| name.text.clone()))
                }
                // It may name a view, of any array that it does not merely read for an index.
                syntax::Stmt::Let { pattern, value, ty }
                    if ty.as_ref().is_none_or(Type::may_have_array)
                        && pattern.names().iter().any(|name| names.contains(&name.text)) =>
                {
                    names.extend(
                        value.root().map_or_else(|| value.names(), |root| vec![root.text.clone()]),
                    );
                }
                _ => {}
            }
        }
        names
    }

    /// What outlives `block` and may be changed by it: variables and arrays, and slots.
    pub(super) fn assigned_by(&self, block: &Block) -> (Vec<Dep>, Vec<usize>) {
        let (mut deps, mut slots) = (Vec::new(), Vec::new());
        for binding in Self::assigned_names(block).iter().filter_map(|name| self.scope.get(name)) {
            match binding {
                Binding::Variable(_, node) => deps.push(self.graph.dep_of(node)),
                Binding::Slot(slot) => slots.push(slot),
                Binding::Item { item, .. } => {
                    let read = item
                        .values()
                        .into_iter()
                        .filter(|value| value.is_view)
                        .flat_map(|view| self.graph[view.node].deps.iter());
                    deps.extend(read.filter(|&&dep| self.graph.is_mutable(dep)));
                }
                _ => {}
            }
        }
        (deps, slots)
    }
}
