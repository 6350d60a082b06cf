//! Writes `exp`, `ln` and their kin on `f32` as polynomials, in operations that lanes can do.
//!
//! ```text
//! for x { out[x] = sin(a[x]) }
//!     let far = false;  for x { far |= !(abs(a[x]) <= 8192) }
//!     if far { for x { out[x] = if abs(a[x]) <= 8192 { .. } else { sin(a[x]) } } } else { for x { out[x] = .. } }
//! ```
//!
//! A kernel has one form of each function, so equal arguments give equal results throughout it.

mod formulas;
mod polynomials;
#[cfg(test)]
mod tests;

use super::*;
use crate::target::Fpu;
use formulas::Formulas;
use std::collections::{BTreeSet, HashMap};

/// The operations on a float's bits that the formulas need. `ndkernel-rt` defines each.
pub const EXPONENT: Math = Math { name: "exponent", arity: 1 };
pub const SIGNIFICAND: Math = Math { name: "significand", arity: 1 };
pub const POWER_OF_TWO: Math = Math { name: "power_of_two", arity: 1 };
pub const COPYSIGN: Math = Math { name: "with_sign_of", arity: 2 };

/// The most calls that a kernel has written out, since each takes flash of its own.
const MOST_CALLS: usize = 24;
/// How much deeper than its arguments a formula may be.
const FORMULA_DEPTH: usize = 48;

impl Planner<'_> {
    pub(super) fn expand_functions(&mut self, body: Vec<Stmt>) -> Vec<Stmt> {
        // Without an FPU each operation is a call, and the library has fewer.
        if self.target.microcontroller && self.target.fpu == Fpu::None {
            return body;
        }
        let names = self.worth_expanding(&body);
        if names.is_empty() {
            return body;
        }

        let mut formulas = Formulas {
            graph: self.graph,
            fuses: self.target.vector_floats,
            is_scalar: self.target.microcontroller && !self.target.vector_floats,
        };
        let mut done = HashMap::new();
        for node in formulas.graph.nodes_in(&body) {
            let Node { op, ty, ref args, .. } = formulas.graph[node];
            let args = Vec::from_iter(args.iter().map(|arg| *done.get(arg).unwrap_or(arg)));
            let new = match op {
                Op::Index(_) => node,
                Op::Math(math) if ty == Ty::F32 && names.contains(math.name) => {
                    formulas.function(math, &args)
                }
                _ => formulas.graph.with_args(node, &args),
            };
            done.insert(node, new);
        }
        let body = self.graph.map_nodes(body, &mut |_, node| *done.get(&node).unwrap_or(&node));
        self.each_loop(body, &mut Self::without_library)
    }

    /// The functions that some loop could have lanes for, and whose exact bits nothing rests on.
    fn worth_expanding(&mut self, body: &[Stmt]) -> BTreeSet<&'static str> {
        let graph = &mut *self.graph;
        let nodes = graph.nodes_in(body);
        let calls = nodes.iter().filter(|&&node| function(graph, node).is_some()).count();
        let depth = nodes.iter().map(|&node| graph[node].depth).max().unwrap_or(0);
        let mut nesting = HashMap::new();
        for &node in &nodes {
            let inner = graph[node].args.iter().filter_map(|arg| nesting.get(arg).copied()).max();
            nesting.insert(node, inner.unwrap_or(0) + usize::from(function(graph, node).is_some()));
        }
        let depth = depth + FORMULA_DEPTH * nesting.into_values().max().unwrap_or(0);
        if !(1..=MOST_CALLS).contains(&calls) || depth > crate::limits::DEPTH {
            return BTreeSet::new();
        }
        let mut names = BTreeSet::new();
        for nest in loops(body).into_iter().filter(|nest| nest.is_innermost()) {
            let calls =
                graph.nodes_in(&nest.body).into_iter().filter_map(|node| function(graph, node));
            let calls = Vec::from_iter(calls);
            let is_repeated =
                graph.count_range(&[nest.index]).hi > 1 && nest.role != Role::Remainder;
            if !calls.is_empty()
                && is_repeated
                && !nest.is_slow_path()
                && VectorLoop::of(graph, nest).is_ok()
            {
                names.extend(calls);
            }
        }
        let mut exact = Vec::new();
        for &node in &nodes {
            let Node { op, ty, traits, ref args, .. } = graph[node];
            match op {
                // The entry checks have judged these with the library's functions.
                Op::Load { .. } | Op::Index(_) => exact.extend(args.iter()),
                _ if ty == Ty::Bool && !traits.data => exact.push(node),
                // `floor(log10(1000))` and `sat(pow(3, 2))` could come out one short.
                Op::Sat(_) | Op::Math(Math { name: "floor" | "ceil" | "trunc", .. }) => {
                    names.retain(|&name| {
                        function(graph, args[0]) != Some(name) || !matches!(name, "log10" | "pow")
                    });
                }
                _ => {}
            }
        }
        for node in graph.reachable(exact) {
            names.retain(|&name| function(graph, node) != Some(name));
        }
        names
    }

    /// Gives `nest` a version with no call of the library, for when a first pass finds no argument
    /// that needs it.
    fn without_library(&mut self, nest: Loop) -> Vec<Stmt> {
        let graph = &mut *self.graph;
        let tests = |graph: &Graph, nodes: BTreeSet<NodeId>| {
            let is_guarded = |node: &NodeId| formulas::is_guarded(graph, *node);
            BTreeSet::from_iter(
                nodes.into_iter().filter(is_guarded).map(|node| graph[node].args[0]),
            )
        };
        let own = tests(graph, graph.nodes_in(&nest.body));
        // The first pass must see what the loop will, and may read only what the loop is sure to.
        let declared = dependence::declared_in(&nest.body);
        let is_known =
            |&test: &NodeId| graph.is_invariant(test, &declared) && !graph[test].traits.pinned;
        let is_first_use = |stmt: &Stmt| {
            let stores = graph.changed_by(std::slice::from_ref(stmt));
            let is_last = nest.body.last().is_some_and(|last| std::ptr::eq(last, stmt));
            is_last && stmt.blocks().is_empty()
                || own.iter().all(|&test| graph.is_invariant(test, &stores))
        };
        if own.is_empty()
            || !own.iter().all(is_known)
            || !nest.body.iter().all(is_first_use)
            || VectorLoop::of(graph, &nest).is_err()
        {
            return vec![Stmt::For(nest)];
        }
        let (yes, no) = (graph.bool(true), graph.bool(false));
        let mut near = Substitution::default();
        let mut all_near = yes;
        for test in own {
            let alone = near.node(graph, test);
            all_near = graph.binary(Op::And, all_near, alone);
            near.insert(graph, test, yes);
        }
        let (local, far) = graph.variable("far", Ty::Bool, Range::BIT);
        let look =
            Stmt::Set { place: far, combine: Some(Op::Or), value: graph.unary(Op::Not, all_near) };
        let look =
            Loop { kind: LoopKind::Reduction, ..nest.like(nest.index, nest.role, vec![look]) };
        let look = Substitution::default().block(graph, &[Stmt::For(look)]);
        let fast = graph
            .map_nodes(vec![Stmt::For(nest.clone())], &mut |graph, node| near.node(graph, node));
        let otherwise = Substitution::default().block(graph, &fast);
        let then = vec![Stmt::For(Loop { role: Role::Fallback, ..nest })];
        [vec![Stmt::bind(local, no)], look, vec![Stmt::If { condition: far, then, otherwise }]]
            .concat()
    }
}

/// The name of the function that `node` calls, if there is a formula for it.
fn function(graph: &Graph, node: NodeId) -> Option<&'static str> {
    match graph[node].op {
        Op::Math(Math { name: "sqrt" | "log2", .. }) => None,
        Op::Math(math) if graph[node].ty == Ty::F32 && !math.is_cheap() => Some(math.name),
        _ => None,
    }
}
