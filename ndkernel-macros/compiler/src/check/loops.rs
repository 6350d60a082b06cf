//! `for` and `while`, with `break` and `continue`.
//!
//! The IR has no jumps, so that every pass and every proof holds for these loops as for any other.
//! What an exit skips goes under an `if`, and a `while` is a `for` that is too long to finish.
//!
//! ```text
//! for n { if a[n] == 0 { break; }  out[n] = a[n]; }
//!     let running = true;  for n { if running { if a[n] == 0 { running = false } else { out[n] = a[n] } } }
//! ```

use super::binders::Index;
use super::walk_order::Fold;
use super::*;
use crate::syntax::{self, Block, Exit, Expr, ExprKind};

/// A `bool` that starts true, and that an exit makes false.
#[derive(Clone, Copy)]
enum Flag {
    Variable(NodeId),
    /// Inside an expression.
    Slot(usize),
}

#[derive(Clone, Copy, Default)]
struct Flags {
    /// Whether the loop goes on, if it may stop early.
    running: Option<Flag>,
    /// Whether this iteration goes on, if a later statement has to ask.
    going: Option<Flag>,
}

impl<'a> Checker<'a> {
    pub(super) fn for_loop(
        &mut self,
        indices: &[Index<'a>],
        body: &'a Block,
        loc: Loc,
    ) -> Checked<()> {
        self.written_loops += 1;
        self.scoped(|this| {
            let may_break = body.statements.iter().any(|stmt| stmt.may_exit(Exit::Break));
            let flags = Flags { running: may_break.then(|| this.flag("running")), going: None };
            let sizes = this.infer_sizes(indices, &mut |this| _ = this.arm(body, flags));
            this.nest(indices, &sizes, body, flags, loc);
        });
        self.written_loops -= 1;
        Ok(())
    }

    pub(super) fn while_loop(
        &mut self,
        condition: &'a Expr,
        body: &'a Block,
        loc: Loc,
    ) -> Checked<()> {
        self.scoped(|this| {
            let running = this.flag("running");
            let flags = Flags { running: Some(running), going: None };
            this.repeat(None, body, flags, loc, |this| {
                let condition = this.condition(condition);
                let [((), then), ((), otherwise)] =
                    this.arms(condition, |this, holds| match holds {
                        true => _ = this.arm(body, flags),
                        false => this.clear(running),
                    });
                this.branch(condition?, then, otherwise);
                Ok(())
            });
        });
        Ok(())
    }

    /// One that `may_exit` has not found for any loop.
    pub(super) fn stray_exit(&mut self, exit: Exit, loc: Loc) -> Checked<()> {
        let word = if exit == Exit::Break { "break" } else { "continue" };
        let fix = format!(
            "it must be a statement of a loop, under nothing but `if` statements: `if done {{ {word}; }}`"
        );
        self.fail(loc, &format!("`{word}` has no loop to act on from here"), &fix)
    }

    fn nest(
        &mut self,
        indices: &[Index<'a>],
        sizes: &[Option<NodeId>],
        block: &'a Block,
        flags: Flags,
        loc: Loc,
    ) {
        let Some((&first, inner)) = indices.split_first() else {
            self.arm(block, flags);
            return;
        };
        self.scoped(|this| {
            let (outer, index) = (this.loops.len(), this.open_loop(first, sizes[0]));
            this.repeat(Some(index), block, flags, loc, |this| {
                this.nest(inner, &sizes[1..], block, flags, loc);
                Ok(())
            });
            this.loops.truncate(outer);
        });
    }

    /// A loop over `index`, or with none for as long as it is running. `turn` checks one iteration,
    /// which changes only what `block` does.
    fn repeat(
        &mut self,
        index: Option<NodeId>,
        block: &'a Block,
        flags: Flags,
        loc: Loc,
        turn: impl Fn(&mut Self) -> Checked<()>,
    ) {
        let (mut deps, mut slots) = self.assigned_by(block);
        match flags.running {
            Some(Flag::Variable(running)) => deps.push(self.graph.dep_of(running)),
            Some(Flag::Slot(running)) => slots.push(running),
            None => {}
        }
        // From the second iteration on, the body's stores come before its start.
        deps.into_iter().for_each(|dep| self.note_store(dep));
        let mut carried = Vec::new();
        for slot in slots {
            let Slot { elem, node: initial, .. } = self.state.slots[slot];
            let current = self.graph.opaque(elem.ty(), elem.range());
            self.set_slot(slot, current);
            carried.push((slot, current, initial));
        }
        let is_written = index.is_some();
        let index = index.unwrap_or_else(|| {
            let running = self.value_of(flags.running);
            self.graph.endless_index(running)
        });
        let mode = self.mode_within(&[index]);
        let checked = |this: &mut Self| this.only_if(flags.running, |this| this.step(loc, &turn));
        let (_, body) = self.collecting(|this| this.in_mode(mode, checked));
        if !self.in_expression {
            let (kind, role) = (LoopKind::Written, Role::Whole);
            return self.body.push(Stmt::For(Loop { index, kind, role, loc, body }));
        }
        let parts = carried
            .iter()
            .flat_map(|&(slot, current, initial)| [current, initial, self.state.slots[slot].node]);
        let args: Vec<_> = [index].into_iter().chain(parts).collect();
        self.graph.loc = loc;
        let fold = self.graph.make(Op::Fold, &args, Ty::Bool);
        if self.mode == Mode::Real && is_written {
            self.folds.push(Fold { indices: self.loops.clone(), node: fold, loc });
        }
        for (at, &(slot, current, _)) in carried.iter().enumerate() {
            let last = self.graph.make(Op::Project(at), &[fold], self.graph[current].ty);
            self.set_slot(slot, last);
        }
    }

    /// Checks a loop's body, or an arm within it. Gives where it may run to its end, as far as the
    /// entry can tell without reading data.
    fn arm(&mut self, block: &'a Block, flags: Flags) -> NodeId {
        self.scoped(|this| {
            let goes_on = this.until_exit(&block.statements, flags);
            let _ = block.value.as_ref().map(|value| this.unused(value));
            goes_on
        })
    }

    /// As `arm`, for statements.
    fn until_exit(&mut self, statements: &'a [syntax::Stmt], flags: Flags) -> NodeId {
        let at = statements.iter().position(may_exit).unwrap_or(statements.len());
        self.statements(&statements[..at]);
        let (rest, never) = (statements.get(at + 1..).unwrap_or_default(), self.graph.bool(false));
        match statements.get(at) {
            Some(&syntax::Stmt::Exit(exit, _)) => {
                let cleared =
                    flags.running.filter(|_| exit == Exit::Break).into_iter().chain(flags.going);
                cleared.for_each(|flag| self.clear(flag));
                self.rehearse(Mode::Lint, |this| this.until_exit(rest, flags));
                never
            }
            Some(syntax::Stmt::Expr(expr)) => self
                .step(expr.loc, |this| match &*expr.kind {
                    ExprKind::If(condition, then, otherwise) => {
                        this.exiting_if(condition, [Some(then), otherwise.as_ref()], rest, flags)
                    }
                    ExprKind::Block(block) => {
                        Ok(this.followed_by(rest, flags, has_exit(block), |this, flags| {
                            this.arm(block, flags)
                        }))
                    }
                    _ => unreachable!("nothing else has an exit"),
                })
                .unwrap_or(never),
            _ => self.graph.bool(true),
        }
    }

    fn exiting_if(
        &mut self,
        condition: &'a Expr,
        arms: [Option<&'a Block>; 2],
        rest: &'a [syntax::Stmt],
        flags: Flags,
    ) -> Checked<NodeId> {
        let condition = self.condition(condition);
        // If one arm always exits, the rest belongs to the other, and may rely on its condition.
        let staying = arms
            .iter()
            .position(|arm| arm.is_some_and(Block::always_exits))
            .map(|leaving| 1 - leaving);
        let branch = |this: &mut Self, flags| {
            let [(if_true, then), (if_false, otherwise)] = this.arms(condition, |this, holds| {
                let at = usize::from(!holds);
                let own = |this: &mut Self, flags| match arms[at] {
                    Some(block) => this.arm(block, flags),
                    None => this.graph.bool(true),
                };
                let rest = if staying == Some(at) { rest } else { &[] };
                this.followed_by(rest, flags, arms[at].is_some_and(has_exit), own)
            });
            let Ok(condition) = condition else { return this.graph.bool(true) };
            this.branch(condition, then, otherwise);
            let [if_true, if_false] =
                [(true, if_true), (false, if_false)].map(|(holds, goes_on)| {
                    let taken = this.graph.possibly(condition, holds);
                    this.graph.binary(Op::And, taken, goes_on)
                });
            this.graph.binary(Op::Or, if_true, if_false)
        };
        Ok(self.followed_by(if staying.is_some() { &[] } else { rest }, flags, true, branch))
    }

    /// Checks `first`, and then `rest` for the iterations in which `first` has taken no exit.
    fn followed_by(
        &mut self,
        rest: &'a [syntax::Stmt],
        mut flags: Flags,
        may_exit: bool,
        first: impl FnOnce(&mut Self, Flags) -> NodeId,
    ) -> NodeId {
        let asks = may_exit && !rest.is_empty();
        flags.going = flags.going.or_else(|| asks.then(|| self.flag("going")));
        let reached = first(self, flags);
        // A variable is data, so the entry is told what it stands for.
        self.entry.branches.extend(asks.then_some((reached, true)));
        let goes_on =
            self.only_if(flags.going.filter(|_| asks), |this| this.until_exit(rest, flags));
        self.entry.branches.pop_if(|_| asks);
        self.graph.binary(Op::And, reached, goes_on)
    }

    fn flag(&mut self, name: &str) -> Flag {
        let yes = self.graph.bool(true);
        match self.new_variable(name, Elem::Bool, yes) {
            Binding::Slot(slot) => Flag::Slot(slot),
            Binding::Variable(_, node) => Flag::Variable(node),
            _ => unreachable!("a variable is one of those"),
        }
    }

    fn value_of(&mut self, flag: Option<Flag>) -> NodeId {
        match flag {
            Some(Flag::Variable(node)) => node,
            Some(Flag::Slot(slot)) => self.state.slots[slot].node,
            None => self.graph.bool(true),
        }
    }

    fn clear(&mut self, flag: Flag) {
        let no = self.graph.bool(false);
        match flag {
            Flag::Slot(slot) => self.set_slot(slot, no),
            Flag::Variable(node) => {
                self.note_store(self.graph.dep_of(node));
                self.body.push(Stmt::set(node, no));
            }
        }
    }

    /// Runs `f` as code that is skipped once `flag`, if there is one, is false.
    fn only_if<T>(&mut self, flag: Option<Flag>, f: impl Fn(&mut Self) -> T) -> T {
        if flag.is_none() {
            return f(self);
        }
        let condition = self.value_of(flag);
        let [(result, then), _] = self.arms(Ok(condition), |this, holds| holds.then(|| f(this)));
        self.branch(condition, then, Vec::new());
        result.expect("the first arm is the one where it holds")
    }
}

fn may_exit(stmt: &syntax::Stmt) -> bool {
    stmt.may_exit(Exit::Break) || stmt.may_exit(Exit::Continue)
}

fn has_exit(block: &Block) -> bool {
    block.statements.iter().any(may_exit)
}
