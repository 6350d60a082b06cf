//! Moves out of a loop the reads, calls and reductions that it does not change. Plain arithmetic is
//! left to LLVM.
//!
//! ```text
//! for x in 0..W { out[x] = a[x] - max(b) }
//!     let t = max(b) if 0 < W;  for x in 0..W { out[x] = a[x] - t }
//! ```

use super::*;
use std::collections::{BTreeSet, HashMap};

impl Planner<'_> {
    pub(super) fn hoist(&mut self, body: Vec<Stmt>) -> Vec<Stmt> {
        self.each_loop(body, &mut |planner, nest| {
            let graph = &mut *planner.graph;
            let (lo, hi) = graph.loop_bounds(nest.index);
            let (runs, varying) = (graph.less(lo, hi), graph.varying_in(&nest));
            let given = &planner.given;
            let mut lift =
                Lift { graph, given, runs, varying, lifted: Vec::new(), memo: HashMap::new() };
            let body = lift.block(nest.body, true);
            lift.lifted.push(Stmt::For(Loop { body, ..nest }));
            lift.lifted
        })
    }
}

struct Lift<'a> {
    graph: &'a mut Graph,
    given: &'a Facts,
    /// Whether the loop has an iteration.
    runs: NodeId,
    varying: BTreeSet<Dep>,
    lifted: Vec<Stmt>,
    memo: HashMap<(NodeId, bool), NodeId>,
}

impl Lift<'_> {
    /// `always` says that every iteration gets here.
    fn block(&mut self, body: Vec<Stmt>, always: bool) -> Vec<Stmt> {
        let mut kept = Vec::new();
        for stmt in body {
            match stmt {
                Stmt::Let { local, value, guard }
                    if !self.graph.locals[local.0].mutable
                        && stmt.nodes().iter().all(|&node| self.can_move(node, always)) =>
                {
                    self.varying.remove(&Dep::Local(local));
                    self.lift(local, value, guard);
                }
                Stmt::Let { local, value, guard } => {
                    // Under a guard, a read is safe only if some inner loop runs.
                    let value = if guard.is_none() { self.node(value, always) } else { value };
                    kept.push(Stmt::Let { local, value, guard });
                }
                Stmt::Set { place, combine, value } => {
                    let (place, value) = (self.inside(place, always), self.node(value, always));
                    kept.push(Stmt::Set { place, combine, value });
                }
                // A branch around loops may be what makes them safe.
                Stmt::If { .. } if !loops(std::slice::from_ref(&stmt)).is_empty() => {
                    kept.push(stmt)
                }
                Stmt::If { condition, then, otherwise } => {
                    let condition = self.node(condition, always);
                    let [then, otherwise] = [then, otherwise].map(|arm| self.block(arm, false));
                    kept.push(Stmt::If { condition, then, otherwise });
                }
                Stmt::For(_) => kept.push(stmt),
            }
        }
        kept
    }

    fn can_move(&self, node: NodeId, always: bool) -> bool {
        let Traits { pinned, assumed, has_loop, .. } = self.graph[node].traits;
        self.graph.is_invariant(node, &self.varying) && (always || !(pinned || assumed && has_loop))
    }

    fn lift(&mut self, local: LocalId, value: NodeId, guard: Option<NodeId>) {
        let never = self.graph.bool(false);
        let guard = match guard {
            Some(guard) if self.graph[guard].traits.effectful => {
                self.graph.select(self.runs, guard, never)
            }
            Some(guard) => self.graph.binary(Op::And, self.runs, guard),
            None => self.runs,
        };
        let needed = self.graph[guard].op != Op::Bool(true) && !self.is_safe_anywhere(value);
        self.lifted.push(Stmt::Let { local, value, guard: needed.then_some(guard) });
    }

    fn is_safe_anywhere(&self, value: NodeId) -> bool {
        let graph = &*self.graph;
        let Traits { pinned, assumed, has_loop, .. } = graph[value].traits;
        // A local that was lifted under a guard may hold no value at all.
        let unset = |dep: &Dep| matches!(dep, Dep::Local(_));
        let inside = |access: NodeId| {
            let mut axes = graph[access].args.iter().zip(&graph.array_of(access).shape);
            axes.all(|(&at, &size)| {
                !graph[at].deps.iter().any(unset) && self.given.proves_inside(graph, at, size)
            })
        };
        !(pinned || assumed || has_loop)
            && graph.accesses(graph.reachable([value])).into_iter().all(inside)
    }

    fn node(&mut self, node: NodeId, always: bool) -> NodeId {
        if let Some(&known) = self.memo.get(&(node, always)) {
            return known;
        }
        let Node { op, ty, traits, .. } = self.graph[node];
        let costly = match op {
            Op::Load { .. } | Op::Call(_) | Op::Math(_) | Op::Project(_) => true,
            Op::Reduce(kind) => !kind.gives_index(),
            Op::Wrap(_) => matches!(self.graph[self.graph[node].args[0]].op, Op::Reduce(_)),
            Op::Select => traits.pinned,
            Op::Div | Op::DivTrunc | Op::Mod => ty != Ty::Int || traits.effectful,
            _ => false,
        };
        let result = match op {
            _ if costly && self.can_move(node, always) => self.name(node),
            // What is inside these is looked at when they have become loops.
            Op::Index(_) | Op::Reduce(_) | Op::Fold => node,
            _ => self.inside(node, always),
        };
        self.memo.insert((node, always), result);
        result
    }

    fn name(&mut self, value: NodeId) -> NodeId {
        let (local, named) = self.graph.constant("fixed", value);
        self.lift(local, value, None);
        self.memo.extend([true, false].map(|always| ((value, always), named)));
        named
    }

    fn inside(&mut self, node: NodeId, always: bool) -> NodeId {
        let (branches, args) = (self.graph[node].op == Op::Select, self.graph[node].args.clone());
        let arg = |(at, &arg)| self.node(arg, always && !(branches && at > 0));
        let args: Vec<_> = args.iter().enumerate().map(arg).collect();
        self.graph.with_args(node, &args)
    }
}
