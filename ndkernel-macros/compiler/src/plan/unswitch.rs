//! Takes the tests that a loop does not change out of it.
//!
//! ```text
//! for x { out[y, x] = pad(a[y - 1, x], 0) }
//!     if inside(y - 1) { for x { out[y, x] = a[y - 1, x] } } else { the loop as it was }
//! ```

use super::*;
use crate::normalize::opposite;

const MOST_OPERATIONS: usize = 600;

impl Planner<'_> {
    pub(super) fn unswitch(&mut self, body: Vec<Stmt>) -> Vec<Stmt> {
        self.each_loop(body, &mut |planner, nest| {
            let worthwhile = nest.is_innermost()
                && !matches!(nest.role, Role::Lanes | Role::Remainder)
                && planner.weight(&nest.body) <= MOST_OPERATIONS;
            vec![if worthwhile { planner.by_rows_inside(nest) } else { Stmt::For(nest) }]
        })
    }

    /// The tests that are safe to make before `nest`, and that it does not change.
    fn fixed_tests(&self, nest: &Loop, wanted: impl Fn(Op) -> bool) -> Vec<NodeId> {
        let (graph, varying) = (&*self.graph, self.graph.varying_in(nest));
        let fixed = |&test: &NodeId| {
            let Node { op, ty, traits, .. } = graph[test];
            ty == Ty::Bool
                && wanted(op)
                && graph.is_invariant(test, &varying)
                && !traits.effectful
                && !traits.assumed
        };
        graph.nodes_in(&nest.body).into_iter().filter(fixed).collect()
    }

    fn by_rows_inside(&mut self, nest: Loop) -> Stmt {
        let tests = self.fixed_tests(&nest, |op| op == Op::Inside);
        if tests.is_empty() {
            return self.by_one_choice(nest);
        }
        let (condition, fast) = (self.graph.all(tests.clone()), self.assuming(&nest, &tests, true));
        // Two indices mean the whole rim of a frame of channels, which is much of a small one.
        let indices = self.graph[condition].deps.iter().filter(|dep| matches!(dep, Dep::Index(_)));
        let role = if indices.count() > 1 && self.tuning.vectorises_rims {
            nest.role
        } else {
            Role::Fallback
        };
        let rim = if role == Role::Fallback {
            self.with_clamped_rows(&nest, &tests)
        } else {
            Some(self.assuming(&nest, &[condition], false))
        };
        let otherwise = vec![Stmt::For(rim.unwrap_or(Loop { role, ..nest }))];
        Stmt::If { condition, then: vec![self.by_one_choice(fast)], otherwise }
    }

    /// `nest`, reading the nearest row in place of each that `tests` may find to be outside, if that
    /// leaves it no read that lanes could not make. The value of such a read is never chosen.
    fn with_clamped_rows(&mut self, nest: &Loop, tests: &[NodeId]) -> Option<Loop> {
        let (graph, mut facts) = (&mut *self.graph, self.given.clone());
        let around = graph.reachable(tests.iter().copied().chain([nest.index]));
        for index in around.into_iter().filter(|&node| matches!(graph[node].op, Op::Index(_))) {
            facts.learn_running(graph, index);
        }
        let mut clamped = Substitution::default();
        for access in graph.accesses(graph.nodes_in(&nest.body)) {
            let Op::Load { array, guarded: true } = graph[access].op else { continue };
            let mut indices = graph[access].args.to_vec();
            for (at, size) in indices.iter_mut().zip(graph.arrays[array.0].shape.clone()) {
                *at = graph[*at].bare;
                let is_tested = |&test: &NodeId| graph.same_value(graph[test].args[0], *at);
                if tests.iter().any(is_tested) {
                    *at = graph.binary(Op::Border(Border::Edge), *at, size);
                }
                (!graph[*at].traits.data && facts.proves_inside(graph, *at, size)).then_some(())?;
            }
            // Clamped, a read of an array that is stored to could meet any store.
            (!graph.array_of(access).writable).then_some(())?;
            let nearest = graph.load(array, &indices, false);
            clamped.insert(graph, access, nearest);
        }
        let body = graph.map_nodes(nest.body.clone(), &mut |graph, node| clamped.node(graph, node));
        let rim = Loop { body, role: Role::Remainder, ..nest.clone() };
        VectorLoop::of(graph, &rim).is_ok().then_some(rim)
    }

    /// Each choice doubles the code, so only a single one is taken out.
    fn by_one_choice(&mut self, nest: Loop) -> Stmt {
        let is_test = |op| matches!(op, Op::Compare(_) | Op::Input(_) | Op::Local(_));
        let condition = match self.fixed_tests(&nest, is_test)[..] {
            [test] => test,
            [test, other] if opposite(self.graph, test) == other => test,
            _ => return Stmt::For(nest),
        };
        let [then, otherwise] =
            [true, false].map(|holds| vec![Stmt::For(self.assuming(&nest, &[condition], holds))]);
        Stmt::If { condition, then, otherwise }
    }

    fn assuming(&mut self, nest: &Loop, tests: &[NodeId], hold: bool) -> Loop {
        let (mut facts, mut decided) = (self.given.clone(), Substitution::default());
        for &test in tests {
            facts.learn(self.graph, test, hold);
            for (test, holds) in [(test, hold), (opposite(self.graph, test), !hold)] {
                let outcome = self.graph.bool(holds);
                decided.insert(self.graph, test, outcome);
            }
        }
        let copy = decided.block(self.graph, &[Stmt::For(nest.clone())]);
        match self.simplify_under(copy, &facts).pop() {
            Some(Stmt::For(nest)) => nest,
            _ => unreachable!("a loop is simplified to a loop"),
        }
    }
}
