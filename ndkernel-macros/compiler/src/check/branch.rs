//! `if`, as a statement and as a value: what each arm may assume, and what is true after both.

use super::*;
use crate::syntax::{Block, Expr, ExprKind};
use std::collections::BTreeMap;

/// What an arm gives, and the statements that it makes.
type Arm<T> = (T, Vec<Stmt>);

impl<'a> Checker<'a> {
    /// Runs `f` as the arm in which `condition` is `holds`.
    pub(super) fn assuming<T>(
        &mut self,
        condition: NodeId,
        holds: bool,
        f: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let dead = self.graph[condition].op == Op::Bool(!holds);
        let elementwise = usize::from(self.graph.has_axes(condition));
        self.elementwise_branches += elementwise;
        self.entry.branches.push((condition, holds));
        let result = self.scoped(|this| {
            this.state.facts.learn(&this.graph, condition, holds);
            let restated = this.restated(condition);
            if this.graph[restated].bare != this.graph[condition].bare {
                this.state.facts.learn(&this.graph, restated, holds);
            }
            this.in_mode(if dead { Mode::Lint } else { Mode::Real }, f)
        });
        self.entry.branches.pop();
        self.elementwise_branches -= elementwise;
        result
    }

    /// `condition` as its own arm would spell it. There `sat(a)` may have become `a`, and
    /// `a - sat(a) / 2` must still be seen as the difference of the sides of `a > sat(a) / 2`.
    fn restated(&mut self, condition: NodeId) -> NodeId {
        let mut known = BTreeMap::new();
        for part in self.graph.reachable([condition]) {
            let Node { op, traits, ref args, .. } = self.graph[part];
            // A call that is spelled otherwise is another call, which may give another value.
            if !traits.has_loop && !matches!(op, Op::Index(_) | Op::Call(_)) {
                let args: Vec<_> = args.iter().map(|arg| *known.get(arg).unwrap_or(arg)).collect();
                let rebuilt = self.graph.with_args(part, &args);
                known.insert(part, self.narrowed(rebuilt));
            }
        }
        known.get(&condition).copied().unwrap_or(condition)
    }

    /// Runs `f` for each arm. Neither sees what the other changes, and what follows sees both.
    pub(super) fn arms<T>(
        &mut self,
        condition: Checked<NodeId>,
        mut f: impl FnMut(&mut Self, bool) -> T,
    ) -> [Arm<T>; 2] {
        let mut arm = |this: &mut Self, holds| {
            this.collecting(|this| match condition {
                Ok(condition) => this.assuming(condition, holds, |this| f(this, holds)),
                Err(_) => this.in_mode(Mode::Lint, |this| f(this, holds)),
            })
        };
        let before = self.state.clone();
        let then = arm(self, true);
        let if_true = std::mem::replace(&mut self.state, before);
        let start = std::mem::replace(&mut self.state.clock, if_true.clock);
        let otherwise = arm(self, false);

        for (dep, _) in if_true.stored_at.into_iter().filter(|&(_, at)| at > start) {
            self.note_store(dep);
        }
        for (at, slot) in if_true.slots.iter().enumerate() {
            let if_false = self.state.slots[at].node;
            if let Some(condition) = condition.ok().filter(|_| slot.node != if_false) {
                let merged = self.graph.select(condition, slot.node, if_false);
                self.set_slot(at, merged);
            }
        }
        [then, otherwise]
    }

    pub(super) fn condition(&mut self, expr: &'a Expr) -> Checked<NodeId> {
        let node = self.scalar(expr, None)?;
        self.expect_type(node, Ty::Bool, "a condition", expr.loc).map(|()| node)
    }

    pub(super) fn if_statement(
        &mut self,
        condition: &'a Expr,
        then: &'a Block,
        otherwise: Option<&'a Block>,
    ) -> Checked<()> {
        let condition = self.condition(condition);
        let [((), then), ((), otherwise)] = self.arms(condition, |this, holds| {
            if let Some(block) = if holds { Some(then) } else { otherwise } {
                this.block_statements(block);
            }
        });
        self.branch(condition?, then, otherwise);
        Ok(())
    }

    pub(super) fn branch(&mut self, condition: NodeId, then: Vec<Stmt>, otherwise: Vec<Stmt>) {
        match self.graph[condition].op {
            Op::Bool(taken) => self.body.extend(if taken { then } else { otherwise }),
            _ if then.is_empty() && otherwise.is_empty() => {}
            _ => self.body.push(Stmt::If { condition, then, otherwise }),
        }
    }

    /// An `if` inside an expression. Its condition may be a whole array.
    pub(super) fn choice(
        &mut self,
        condition: &'a Expr,
        then: &'a Block,
        otherwise: Option<&'a Block>,
        want: Option<&Declared>,
        loc: Loc,
    ) -> Checked<Item> {
        let test = self.value(condition, None).and_then(|test| {
            self.expect_type(test.node, Ty::Bool, "a condition", condition.loc).map(|()| test)
        });
        let Some(otherwise) = otherwise else { return self.no_else(loc) };
        let node = test.clone().map(|test| test.node);
        let whole_array = test.as_ref().is_ok_and(|test| !test.shape.is_empty());
        let [(then, _), (otherwise, _)] = self.arms(node, |this, holds| {
            let block = if holds { then } else { otherwise };
            let arm = |this: &mut Self| this.block_value(block, want);
            let item = if whole_array { this.sealed(arm) } else { arm(this) }?;
            all(item.values().into_iter().map(|value| this.refuse_branch_shape(value, block.loc)))?;
            Ok(item)
        });
        let test = test?;
        self.merge(then?, otherwise?, loc, &mut |this, a, b| {
            let shape = this.broadcast(&[&test, a, b], loc)?;
            let [then, otherwise] = this.unify_arms(a.node, b.node, "this `if`", loc)?;
            let node = this.graph.select(test.node, then, otherwise);
            Ok(this.derived(node, shape, &[a, b], loc))
        })
    }

    /// A shape is worked out even if the arm or the term that has it never runs, and then nothing
    /// that it reads is known to be in bounds.
    pub(super) fn refuse_branch_shape(&mut self, value: &Value, loc: Loc) -> Checked<()> {
        if value.shape.iter().any(|&size| self.graph[size].traits.effectful) {
            let cause = "the length of this array is read from memory, in code that may not run";
            return self.fail(loc, cause, "reduce it to a scalar here, or first put the slice's bounds in `let mut` variables");
        }
        Ok(())
    }

    fn no_else<T>(&mut self, loc: Loc) -> Checked<T> {
        self.fail(
            loc,
            "an `if` that gives a value needs an `else`",
            "add `else { .. }` with the other value",
        )
    }

    /// Combines the arms of an `if`, part by part.
    fn merge(
        &mut self,
        a: Item,
        b: Item,
        loc: Loc,
        f: &mut dyn FnMut(&mut Self, &Value, &Value) -> Checked<Value>,
    ) -> Checked<Item> {
        match (a, b) {
            (Item::One(a), Item::One(b)) => f(self, &a, &b).map(Item::One),
            (Item::Tuple(a), Item::Tuple(b)) if a.len() == b.len() => {
                all(a.into_iter().zip(b).map(|(a, b)| self.merge(a, b, loc, f))).map(Item::Tuple)
            }
            (a, b) => {
                let (a, b) = (a.described(), b.described());
                self.fail(loc, &format!("one arm of this `if` gives {a}, and the other {b}"), "")
            }
        }
    }

    /// Evaluates the whole right side of a statement, where an `if` or a block may also store.
    pub(super) fn outer_item(&mut self, expr: &'a Expr, want: Option<&Declared>) -> Checked<Item> {
        let stores = |block: &Block| {
            let has_storage =
                block.statements.iter().any(|stmt| matches!(stmt, crate::syntax::Stmt::Local(_)));
            !self.in_expression && (has_storage || !self.assigned_by(block).0.is_empty())
        };
        match &*expr.kind {
            ExprKind::Block(block) if stores(block) => self.storing_block(block, want),
            ExprKind::If(condition, then, Some(otherwise)) if stores(then) || stores(otherwise) => {
                self.step(expr.loc, |this| {
                    this.storing_choice(condition, [then, otherwise], want, expr.loc)
                })
            }
            ExprKind::If(_, _, None) => self.no_else(expr.loc),
            _ => self.item(expr, want),
        }
    }

    fn storing_choice(
        &mut self,
        condition: &'a Expr,
        blocks: [&'a Block; 2],
        want: Option<&Declared>,
        loc: Loc,
    ) -> Checked<Item> {
        let condition = self.condition(condition);
        let [(a, mut then), (b, mut otherwise)] = self
            .arms(condition, |this, holds| this.storing_block(blocks[usize::from(!holds)], want));
        let item = self.merge(a?, b?, loc, &mut |this, a, b| {
            let arms = [a, b];
            let (a, b) = (this.expect_scalar(a, loc)?, this.expect_scalar(b, loc)?);
            let [a, b] = this.unify_arms(a, b, "this `if`", loc)?;
            let lineage = this.derived(a, Vec::new(), &arms, loc).lineage;
            this.require_exact(&[a, b], loc);
            let mut choose = |this: &mut Self, ty: Ty| {
                let [a, b] =
                    [a, b].map(|arm| if ty.is_float() { this.settle(arm, ty) } else { arm });
                let range = this.graph[a].range.union(this.graph[b].range);
                let (local, chosen) = this.graph.variable("chosen", ty, range);
                let unset = this.graph.literal(0.clamp(range.lo, range.hi), ty);
                this.body.push(Stmt::bind(local, unset));
                then.push(Stmt::set(chosen, a));
                otherwise.push(Stmt::set(chosen, b));
                chosen
            };
            let chosen = match this.graph[a].ty {
                Ty::Float => this.at_both_widths(&mut choose),
                ty => choose(this, ty),
            };
            Ok(Value { lineage, ..Value::scalar(chosen) })
        })?;
        self.branch(condition?, then, otherwise);
        Ok(item)
    }

    fn storing_block(&mut self, block: &'a Block, want: Option<&Declared>) -> Checked<Item> {
        self.scoped(|this| {
            this.statements(&block.statements);
            match &block.value {
                Some(value) => this.outer_item(value, want),
                None => this.no_value(block),
            }
        })
    }
}
