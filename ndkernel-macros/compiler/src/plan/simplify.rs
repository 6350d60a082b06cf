//! Drops the tests that a loop's bounds decide, and the values that nothing reads.
//!
//! ```text
//! for x in 1..W { out[x] = pad(a[x - 1], 0) }   for x in 0..min(1, W) { out[x] = a[edge(x - 1)] }
//!     for x in 1..W { out[x] = a[x - 1] }       for x in 0..min(1, W) { out[0] = a[0] }
//! ```

use super::*;
use crate::analysis::doubts::is_inside_by_ends;
use std::collections::{BTreeSet, HashMap};

impl Planner<'_> {
    pub(super) fn simplify(&mut self, body: Vec<Stmt>) -> Vec<Stmt> {
        self.simplify_under(body, &self.given.clone())
    }

    pub(super) fn simplify_under(&mut self, body: Vec<Stmt>, facts: &Facts) -> Vec<Stmt> {
        self.simplify_block(body, facts, facts)
    }

    /// Only loops may rely on `in_branch`, which has the tests of the branches since the last loop.
    /// Lanes run the other statements of both arms, so their reads must stay safe in either.
    fn simplify_block(&mut self, body: Vec<Stmt>, facts: &Facts, in_branch: &Facts) -> Vec<Stmt> {
        let mut known = Known { facts, memo: HashMap::new() };
        let mut result = Vec::new();
        for stmt in body {
            match stmt {
                Stmt::For(nest) => result.push(Stmt::For(self.simplify_loop(nest, in_branch))),
                Stmt::Let { local, value, guard } => {
                    let value = known.node(self.graph, value);
                    result.push(Stmt::Let { local, value, guard });
                }
                Stmt::Set { place, combine, value } => {
                    let [place, value] = [place, value].map(|node| known.node(self.graph, node));
                    let adds_nothing =
                        combine == Some(Op::Add) && self.graph[value].op == Op::Int(0);
                    result.extend((!adds_nothing).then_some(Stmt::Set { place, combine, value }));
                }
                Stmt::If { condition, then, otherwise } => {
                    let condition = known.node(self.graph, condition);
                    let [then, otherwise] =
                        [(then, true), (otherwise, false)].map(|(arm, holds)| {
                            let mut in_arm = in_branch.clone();
                            let Traits { data, assumed, .. } = self.graph[condition].traits;
                            if !data && !assumed {
                                in_arm.learn(self.graph, condition, holds);
                            }
                            self.simplify_block(arm, facts, &in_arm)
                        });
                    match self.graph[condition].op {
                        Op::Bool(taken) => result.extend(if taken { then } else { otherwise }),
                        _ => result.push(Stmt::If { condition, then, otherwise }),
                    }
                }
            }
        }
        result
    }

    pub(super) fn simplify_loop(&mut self, mut nest: Loop, facts: &Facts) -> Loop {
        let mut facts = facts.clone();
        facts.learn_running(self.graph, nest.index);
        // The range of the index is what keeps an access within a ring.
        let in_rings = |graph: &Graph| {
            graph.accesses(graph.nodes_in(&nest.body)).into_iter().any(|it| graph.is_in_a_ring(it))
        };
        if nest.role == Role::Border && !in_rings(self.graph) {
            let (lo, hi) = self.graph.loop_bounds(nest.index);
            let last = self.graph.shifted(hi, -1);
            if facts.proves_order(self.graph, last, 0, lo) {
                let only = if self.graph[lo].op == Op::Max { last } else { lo };
                nest.body = self.graph.body_at(&nest, only);
            }
        }
        let mut body = self.simplify_under(nest.body, &facts);
        body.retain(|stmt| stmt.as_loop().is_none_or(|inner| !inner.body.is_empty()));
        if loops(&body).is_empty() {
            body = without_spent_guards(self.graph, body);
        }
        Loop { body, ..nest }
    }

    pub(super) fn drop_unused(&mut self, body: Vec<Stmt>, results: &[NodeId]) -> Vec<Stmt> {
        let graph = &*self.graph;
        let mut read: BTreeSet<_> =
            results.iter().flat_map(|&node| graph[node].deps.to_vec()).collect();
        without_unread(graph, body, &mut read)
    }
}

/// The pinned nodes that `body` evaluates whichever way its branches go.
pub(super) fn pinned_and_certain(graph: &Graph, body: &[Stmt]) -> BTreeSet<NodeId> {
    let roots =
        body.iter().filter(|stmt| matches!(stmt, Stmt::Set { .. } | Stmt::Let { guard: None, .. }));
    let (mut pending, mut certain) = (Vec::from_iter(roots.flat_map(Stmt::nodes)), BTreeSet::new());
    while let Some(node) = pending.pop() {
        let Node { op, traits, ref args, .. } = graph[node];
        if traits.pinned && !matches!(op, Op::Reduce(_) | Op::Fold) && certain.insert(node) {
            pending.extend(if op == Op::Select { &args[..1] } else { args });
        }
    }
    certain
}

/// The body of a loop, in which a guarded access that is left with no branch round it is plain:
/// each iteration makes it, so it is in bounds wherever the loop runs.
fn without_spent_guards(graph: &mut Graph, body: Vec<Stmt>) -> Vec<Stmt> {
    let mut plain = Substitution::default();
    for node in pinned_and_certain(graph, &body) {
        let indices = graph[node].args.clone();
        if let Op::Load { array, guarded: true } = graph[node].op
            && indices.iter().all(|&at| !graph[at].traits.data)
        {
            let indices = Vec::from_iter(indices.iter().map(|&at| graph[at].bare));
            let access = graph.load(array, &indices, false);
            plain.insert(graph, node, access);
        }
    }
    graph.map_nodes(body, &mut |graph, node| plain.node(graph, node))
}

/// Goes backwards, so that a value which only an unread one reads goes too.
fn without_unread(graph: &Graph, body: Vec<Stmt>, read: &mut BTreeSet<Dep>) -> Vec<Stmt> {
    let mut kept = Vec::new();
    for stmt in body.into_iter().rev() {
        let stmt = stmt.map_blocks(|block| without_unread(graph, block, read));
        let needed = match &stmt {
            Stmt::Let { local, .. } => read.contains(&Dep::Local(*local)),
            Stmt::Set { .. } => true,
            _ => stmt.blocks().iter().any(|block| !block.is_empty()),
        };
        // A call may panic, which is not for the compiler to hide.
        if needed || stmt.nodes().iter().any(|&node| calls(graph, node)) {
            read.extend(stmt.nodes().iter().flat_map(|&node| graph[node].deps.iter().copied()));
            kept.push(stmt);
        }
    }
    kept.reverse();
    kept
}

fn calls(graph: &Graph, node: NodeId) -> bool {
    graph[node].traits.pinned
        && graph.reachable([node]).into_iter().any(|part| matches!(graph[part].op, Op::Call(_)))
}

/// Whether `node` is an integer that depends on no data and no branch, as all the facts here are.
fn is_plain(graph: &Graph, node: NodeId) -> bool {
    graph[node].ty == Ty::Int && !graph[node].traits.data && !graph[node].traits.assumed
}

struct Known<'f> {
    facts: &'f Facts,
    memo: HashMap<NodeId, NodeId>,
}

impl Known<'_> {
    fn node(&mut self, graph: &mut Graph, node: NodeId) -> NodeId {
        if graph[node].args.is_empty() || matches!(graph[node].op, Op::Index(_)) {
            return node;
        }
        if let Some(&known) = self.memo.get(&node) {
            return known;
        }
        let args = graph[node].args.clone();
        let mut args: Vec<_> = args.iter().map(|&arg| self.node(graph, arg)).collect();
        if matches!(graph[node].op, Op::Load { .. } | Op::Border(_) | Op::Inside) {
            // One spelling for each index, so that reads of one element are one node.
            for arg in &mut args {
                *arg = if is_plain(graph, *arg) { graph.collected(*arg) } else { *arg };
            }
        }
        // What holds of an index in the whole loop holds in each of its branches.
        let is_test = matches!(graph[node].op, Op::Compare(_) | Op::Load { .. });
        let bare =
            Vec::from_iter(args.iter().map(|&arg| if is_test { graph[arg].bare } else { arg }));
        let simpler = self.decided(graph, graph[node].op, &bare);
        let result = simpler.unwrap_or_else(|| graph.with_args(node, &args));
        self.memo.insert(node, result);
        result
    }

    /// The interior of a loop with a stride ends at a quotient, which the prover may not reach.
    fn is_inside(&self, graph: &mut Graph, at: NodeId, size: NodeId) -> bool {
        let has_stride = graph[at].linear.terms.last().is_some_and(|term| term.1 > 1);
        self.facts.proves_inside(graph, at, size)
            || has_stride && is_inside_by_ends(graph, at, size, self.facts)
    }

    fn decided(&self, graph: &mut Graph, op: Op, args: &[NodeId]) -> Option<NodeId> {
        if !args.iter().all(|&arg| is_plain(graph, arg)) {
            return None;
        }
        let (facts, zero) = (self.facts, graph.int(0));
        match (op, args) {
            (Op::Load { array, guarded: true }, _) => {
                let mut axes = args.iter().zip(&graph.arrays[array.0].shape);
                axes.all(|(&at, &size)| facts.proves_inside(graph, at, size))
                    .then(|| graph.load(array, args, false))
            }
            (Op::Inside | Op::Border(_), &[at, size]) if self.is_inside(graph, at, size) => {
                Some(if op == Op::Inside { graph.bool(true) } else { at })
            }
            (Op::Inside, &[at, size]) => {
                let outside = facts.proves_order(graph, at, 1, zero)
                    || facts.proves_order(graph, size, 0, at);
                outside.then(|| graph.bool(false))
            }
            (Op::Border(Border::Edge), &[at, size]) => match facts.proves_order(graph, at, 0, zero)
            {
                true => Some(zero),
                false => facts.proves_order(graph, size, -1, at).then(|| graph.shifted(size, -1)),
            },
            (Op::Border(border), &[at, size]) => {
                // One reflection or one turn, before the start or past the end.
                let (mirrored, twice) = (graph.gap(zero, at, 0), graph.with_int(Op::Mul, size, 2));
                let images = match border {
                    Border::Reflect => [mirrored, graph.gap(twice, at, -2)],
                    Border::Symmetric => [graph.gap(zero, at, -1), graph.gap(twice, at, -1)],
                    _ => [graph.gap(size, mirrored, 0), graph.gap(at, size, 0)],
                };
                images.into_iter().find(|&image| facts.proves_inside(graph, image, size))
            }
            (Op::Compare(kind), &[a, b]) if args.iter().any(|&arg| !graph[arg].deps.is_empty()) => {
                let below = |low, gap, high| facts.proves_order(graph, low, gap, high);
                let outcome = match kind {
                    Comparison::Less | Comparison::LessEqual => {
                        let gap = i128::from(kind == Comparison::Less);
                        below(a, gap, b)
                            .then_some(true)
                            .or_else(|| below(b, 1 - gap, a).then_some(false))
                    }
                    _ => (below(a, 1, b) || below(b, 1, a)).then_some(kind == Comparison::NotEqual),
                };
                outcome.map(|holds| graph.bool(holds))
            }
            // Without an index it costs nothing, and its range may be the better for it.
            (Op::Min | Op::Max, &[a, b]) if args.iter().any(|&arg| !graph[arg].deps.is_empty()) => {
                Some(facts.extreme(graph, op, a, b))
            }
            _ => None,
        }
    }
}
