//! One form for the many spellings of a kernel, so that the planner and the back ends meet only that.
//!
//! Integers are exact, so their terms may be reordered and regrouped at will. Floats keep their
//! written order. A part that is used twice stays whole, to be computed once.

mod accumulations;
mod chains;
mod choices;
mod comparisons;
mod order;
mod overlaps;
mod parts;
mod rounding;
mod statements;
mod sums;
mod windows;

pub use accumulations::{as_term, with_windows_as_reductions};
pub use chains::with_saturated_terms;
pub use choices::{Respelling, opposite, without_branch_ranges};
pub use parts::{Clamp, Sum, as_update, gcd, operands, unassumed};
pub use windows::with_plain_windows;

use crate::ir::*;
use std::collections::{BTreeSet, HashMap};

/// The normal form of a checked kernel, after which `results` are read.
pub fn kernel(graph: &mut Graph, body: Vec<Stmt>, results: &[NodeId]) -> Vec<Stmt> {
    let returned = results.iter().flat_map(|&node| graph[node].deps.iter().copied()).collect();
    let body = statements::without_lets(graph, body, &returned);
    let body = accumulations::as_reductions(graph, body);
    let body = expressions(graph, body);
    let body = statements::branches(graph, body);
    expressions(graph, body)
}

/// `body` with each expression in normal form. Its statements, locals and loops stay as they are.
pub fn expressions(graph: &mut Graph, body: Vec<Stmt>) -> Vec<Stmt> {
    let mut uses = HashMap::new();
    let roots = statements(&body).into_iter().flat_map(Stmt::nodes);
    let nodes = graph.nodes_in(&body);
    for node in roots.chain(nodes.iter().flat_map(|&node| graph[node].args.iter().copied())) {
        *uses.entry(node).or_default() += 1;
    }
    let indices = graph.accesses(nodes).into_iter().flat_map(|access| graph[access].args.iter());
    let in_indices = graph.reachable(indices.map(|&index| graph[index].bare));
    let mut normalizer = Normalizer { uses, in_indices, done: HashMap::new() };
    graph.map_nodes(body, &mut |graph, node| {
        let normal = normalizer.node(graph, node);
        overlaps::with_shared_parts(graph, normal)
    })
}

struct Normalizer {
    /// How many nodes and statements use each node, as they were written.
    uses: HashMap<NodeId, usize>,
    /// All that the indices of accesses are made of.
    in_indices: BTreeSet<NodeId>,
    done: HashMap<NodeId, NodeId>,
}

impl Normalizer {
    fn is_shared(&self, node: NodeId) -> bool {
        self.uses.get(&node).is_some_and(|&uses| uses > 1)
    }

    fn node(&mut self, graph: &mut Graph, node: NodeId) -> NodeId {
        // What no loop changes costs nothing, and the entry checks speak of it as it is written.
        let is_fixed = graph[node].deps.is_empty() && !matches!(graph[node].op, Op::Add | Op::Sub);
        if is_fixed || graph[node].args.is_empty() || matches!(graph[node].op, Op::Index(_)) {
            return node;
        }
        if let Some(&new) = self.done.get(&node) {
            return new;
        }
        // If the rules lead back here, it stays as it is.
        self.done.insert(node, node);
        let outer = graph.loc;
        graph.loc = graph[node].loc;
        // Intervals depend on grouping, and what was proved of the written form must stay provable.
        let normal = self.rewritten(graph, node).filter(|&new| {
            graph[node].range.contains(graph[new].range)
                && graph[new].depth <= graph[node].depth.max(crate::limits::DEPTH / 2)
        });
        let new = normal.unwrap_or_else(|| self.with_normal_args(graph, node));
        graph.loc = outer;
        self.done.insert(node, new);
        // A rule may give a node whose parts are normal already, and those are then seen again.
        self.done.entry(new).or_insert(new);
        if self.is_shared(node) {
            self.uses.insert(new, self.uses[&node]);
        }
        new
    }

    fn with_normal_args(&mut self, graph: &mut Graph, node: NodeId) -> NodeId {
        let args = graph[node].args.clone();
        let args: Vec<_> = args.iter().map(|&arg| self.node(graph, arg)).collect();
        graph.with_args(node, &args)
    }

    fn rewritten(&mut self, graph: &mut Graph, node: NodeId) -> Option<NodeId> {
        let Node { op, ty, range, .. } = graph[node];
        let args = graph[node].args.clone();
        let on_integers = graph[args[0]].ty == Ty::Int;
        let may_round = ty == Ty::Int
            && graph[node].traits.data
            && matches!(op, Op::Add | Op::Sub | Op::Mul | Op::Select)
                | matches!(op, Op::Shr | Op::Div | Op::DivTrunc)
            && !self.in_indices.contains(&graph[node].bare);
        if may_round && let Some(rounded) = rounding::with_rounding(graph, node) {
            return Some(self.node(graph, rounded));
        }
        match (op, ty) {
            (Op::Select, Ty::Bool) if let Some(both) = choices::as_logic(graph, node) => {
                Some(self.node(graph, both))
            }
            (Op::Select, _) => Some(self.choice(graph, node)),
            (Op::Compare(kind), _) if on_integers => {
                let [a, b] = [args[0], args[1]].map(|side| self.node(graph, side));
                Some(choices::comparison(graph, kind, a, b))
            }
            (Op::Not, Ty::Bool) => {
                let test = self.node(graph, args[0]);
                Some(choices::opposite(graph, test))
            }
            (Op::And | Op::Or | Op::Xor, Ty::Bool) => self.chain(graph, node),
            (Op::Reduce(kind), Ty::Int | Ty::Bool) if !kind.gives_index() => {
                self.nested_reduction(graph, node)
            }
            _ if ty != Ty::Int || !on_integers || !range.is_bounded() => None,
            (Op::Add | Op::Sub | Op::Neg, _) => self.sum(graph, node),
            (Op::Mul | Op::Shl, _)
                if graph[node].linear.terms.iter().all(|term| term.0 != graph[node].bare) =>
            {
                self.sum(graph, node)
            }
            (Op::Mul, _) => self.product(graph, node),
            (Op::Abs | Op::AbsDiff, _) => self.distance(graph, node),
            (Op::Min | Op::Max | Op::And | Op::Or | Op::Xor, _) => self.chain(graph, node),
            (Op::Wrap(IntTy { bits: ..=32, .. }), _) if graph[node].traits.has_loop => {
                let low = accumulations::low_word(graph, args[0], &|part| self.is_shared(part));
                // A sum by itself has its `wrap` already.
                let is_sum =
                    matches!(graph[args[0]].op, Op::Reduce(_)) && op == Op::Wrap(IntTy::I32);
                let low = self.node(graph, if is_sum { args[0] } else { low });
                Some(graph.unary(op, low))
            }
            (Op::Sat(_), _) => {
                let node = self.with_normal_args(graph, node);
                Some(chains::clamp(graph, node))
            }
            (Op::Div | Op::DivTrunc | Op::Mod | Op::Shr, _) => self.by_power_of_two(graph, node),
            _ => None,
        }
    }

    fn choice(&mut self, graph: &mut Graph, node: NodeId) -> NodeId {
        // The inner half of a clamp owes its range to the outer, so the two are recognised together.
        let Node { bare, traits, range, ref args, .. } = graph[node];
        let has_arm =
            |is_it: fn(Op) -> bool| args[1..].iter().any(|&arm| is_it(graph[graph[arm].bare].op));
        if bare != node
            && !traits.pinned
            && has_arm(|op| op == Op::Select)
            && has_arm(|op| matches!(op, Op::Int(_)))
        {
            let whole = self.node(graph, bare);
            if Clamp::of(graph, whole).is_some() && range.contains(graph[whole].range) {
                return whole;
            }
        }
        let mut choice = self.with_normal_args(graph, node);
        if let Some(operation) = choices::as_operation(graph, choice) {
            return self.node(graph, operation);
        }
        if let (Op::Select, &[test, then, otherwise]) = (graph[choice].op, &graph[choice].args[..])
            && choices::is_reversed(graph, test)
        {
            let test = choices::opposite(graph, test);
            choice = graph.select(test, otherwise, then);
        }
        choice
    }

    /// A reduction of reductions of its own kind, as one over all their indices.
    fn nested_reduction(&mut self, graph: &mut Graph, node: NodeId) -> Option<NodeId> {
        let Node { op, ty, ref args, .. } = graph[node];
        let args = args.clone();
        let inner = self.node(graph, args[0]);
        let is_alike =
            graph[inner].op == op && !self.is_shared(args[0]) && !graph[node].traits.pinned;
        is_alike.then(|| {
            let (term, later) = graph[inner].args.split_at(1);
            graph.make(op, &[term, &args[1..], later].concat(), ty)
        })
    }

    /// A quotient of data as one shift, and a remainder as a mask.
    fn by_power_of_two(&mut self, graph: &mut Graph, node: NodeId) -> Option<NodeId> {
        let (op, &[value, by]) = (graph[node].op, &graph[node].args[..]) else { return None };
        let by = graph[by].as_int().filter(|&by| by > 0 && by < 1 << 63)?;
        let count =
            if op == Op::Shr { by } else { (by.count_ones() == 1).then(|| by.ilog2())?.into() };
        let rounds_down = op != Op::DivTrunc || graph[graph[value].bare].range.lo >= 0;
        (graph[node].traits.data && rounds_down).then_some(())?;
        let (is_shared, value) = (self.is_shared(value), self.node(graph, value));
        let earlier = graph[value].args.get(1).and_then(|&by| graph[by].as_int());
        Some(match (graph[value].op, earlier.filter(|_| !is_shared)) {
            _ if op == Op::Mod => graph.with_int(Op::And, value, by - 1),
            (Op::Shr, Some(down)) if count + down < 64 => {
                graph.with_int(Op::Shr, graph[value].args[0], count + down)
            }
            (Op::Shl, Some(up)) => {
                let op = if up > count { Op::Shl } else { Op::Shr };
                graph.with_int(op, graph[value].args[0], (up - count).abs())
            }
            _ => graph.with_int(Op::Shr, value, count),
        })
    }
}
