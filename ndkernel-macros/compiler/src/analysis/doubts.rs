//! Which accesses cannot be proved to lie inside their arrays.

use crate::ir::*;
use std::collections::{HashMap, HashSet};

/// Each such access in `body` that `matters`, with the axis that it may leave. `facts` hold before
/// `body`, and `checks` are the kernel's entry checks.
pub fn doubts(
    graph: &mut Graph,
    body: &[Stmt],
    facts: &Facts,
    checks: &[EntryCheck],
    matters: &dyn Fn(&Graph, NodeId) -> bool,
) -> Vec<(NodeId, usize)> {
    let mut verifier =
        Verifier { graph, checks, matters, doubts: Vec::new(), verdicts: HashMap::new() };
    let mut facts = facts.clone();
    facts.learn_checks(verifier.graph, checks);
    verifier.block(body, &mut facts);
    verifier.doubts
}

struct Verifier<'a> {
    graph: &'a mut Graph,
    checks: &'a [EntryCheck],
    matters: &'a dyn Fn(&Graph, NodeId) -> bool,
    doubts: Vec<(NodeId, usize)>,
    /// Whether each index that reads no data is below a size, under the facts in hand.
    verdicts: HashMap<(NodeId, NodeId), bool>,
}

impl Verifier<'_> {
    fn block(&mut self, body: &[Stmt], facts: &mut Facts) {
        let (mark, mut seen) = (facts.mark(), HashSet::new());
        for stmt in body {
            match *stmt {
                Stmt::Let { local, value, guard } => {
                    match guard {
                        Some(guard) => self.under(guard, true, facts, |this, facts| {
                            this.node(value, facts, &mut HashSet::new())
                        }),
                        None => self.node(value, facts, &mut seen),
                    }
                    let local = self.graph.local(local);
                    if !self.graph.reads_mutable(local) {
                        facts.learn_equal(self.graph, local, value);
                    }
                }
                Stmt::Set { place, value, .. } => {
                    [value, place].into_iter().for_each(|node| self.node(node, facts, &mut seen));
                    facts.forget(self.graph, self.graph.dep_of(place));
                    seen.retain(|&node| !self.graph[node].depends_on(self.graph.dep_of(place)));
                }
                Stmt::If { condition, ref then, ref otherwise } => {
                    self.node(condition, facts, &mut seen);
                    for (arm, holds) in [(then, true), (otherwise, false)] {
                        self.under(condition, holds, facts, |this, facts| this.block(arm, facts));
                    }
                    seen.clear();
                }
                Stmt::For(ref nest) => {
                    self.graph[nest.index]
                        .args
                        .clone()
                        .iter()
                        .for_each(|&end| self.node(end, facts, &mut seen));
                    self.graph
                        .changed_by(&nest.body)
                        .into_iter()
                        .for_each(|dep| facts.forget(self.graph, dep));
                    let outside = facts.mark();
                    facts.learn_running(self.graph, nest.index);
                    self.afresh(|this| this.block(&nest.body, facts));
                    facts.rewind(outside);
                    seen.clear();
                }
            }
        }
        facts.rewind(mark);
    }

    fn under(
        &mut self,
        condition: NodeId,
        holds: bool,
        facts: &mut Facts,
        f: impl FnOnce(&mut Self, &mut Facts),
    ) {
        let mark = facts.mark();
        facts.learn(self.graph, condition, holds);
        self.afresh(|this| f(this, facts));
        facts.rewind(mark);
    }

    /// Does `f`, which has more facts, with verdicts of its own.
    fn afresh(&mut self, f: impl FnOnce(&mut Self)) {
        let outer = std::mem::take(&mut self.verdicts);
        f(self);
        self.verdicts = outer;
    }

    fn node(&mut self, node: NodeId, facts: &mut Facts, seen: &mut HashSet<NodeId>) {
        if !self.graph[node].traits.effectful || !seen.insert(node) {
            return;
        }
        let (op, args) = (self.graph[node].op, self.graph[node].args.clone());
        for (at, &arg) in args.iter().enumerate() {
            if op == Op::Select && at > 0 && self.graph[arg].traits.pinned {
                // A shared arm is proved under the first branch that reaches it, to stay linear.
                self.under(args[0], at == 1, facts, |this, facts| this.node(arg, facts, seen));
            } else {
                self.node(arg, facts, seen);
            }
        }
        let Op::Load { array, .. } = op else { return };
        if !(self.matters)(self.graph, node) {
            return;
        }
        for (axis, (&at, size)) in
            args.iter().zip(self.graph.arrays[array.0].shape.clone()).enumerate()
        {
            if !self.is_inside(at, size, facts) {
                self.doubts.push((node, axis));
            }
        }
    }

    fn is_inside(&mut self, index: NodeId, size: NodeId, facts: &Facts) -> bool {
        if self.graph[index].traits.data || self.graph[size].traits.data {
            return self.proves_inside(index, size, facts);
        }
        let known = self.verdicts.get(&(index, size)).copied();
        let verdict = known.unwrap_or_else(|| self.proves_inside(index, size, facts));
        *self.verdicts.entry((index, size)).or_insert(verdict)
    }

    fn proves_inside(&mut self, index: NodeId, size: NodeId, facts: &Facts) -> bool {
        if facts.proves_inside(self.graph, index, size) {
            return true;
        }
        let mut facts = facts.clone();
        facts.learn_checks(self.graph, self.checks);
        facts.proves_inside(self.graph, index, size)
            || self.is_inside_merged(index, size, &facts)
            || is_inside_by_ends(self.graph, index, size, &facts)
            || self.floor(index).is_some_and(|floor| {
                facts.proves_not_negative(self.graph, floor)
                    && facts.proves_order(self.graph, index, 1, size)
            })
    }

    /// A value that `index` is not below. A remainder starts some whole groups after its loop did,
    /// and the prover would spend its steps on how many.
    fn floor(&mut self, index: NodeId) -> Option<NodeId> {
        let graph = &*self.graph;
        let mut floor = (*graph[index].linear).clone();
        for &(atom, weight) in &graph[index].linear.terms {
            if weight > 0 && matches!(graph[atom].op, Op::Index(_)) {
                let start = &graph[graph.loop_bounds(atom).0].linear;
                floor = floor.plus(-weight, &Linear::atom(atom))?.plus(weight, start)?;
            }
        }
        floor.terms.retain(|&(atom, weight)| {
            !(graph[atom].op == Op::Div && weight > 0 && graph[atom].range.lo >= 0)
        });
        Some(self.graph.node_of(&floor))
    }

    /// `above * W + n` with `n < rows * W` is inside `H * W` if `above + rows <= H`.
    fn is_inside_merged(&mut self, index: NodeId, size: NodeId, facts: &Facts) -> bool {
        let graph = &mut *self.graph;
        let is_merged = |&&(atom, weight): &&(NodeId, i128)| {
            weight == 1 && matches!(graph[atom].op, Op::Index(_))
        };
        let Some(&(merged, _)) = graph[index].linear.terms.iter().rfind(is_merged) else {
            return false;
        };
        let Some(width) = graph[size].args.get(1).copied().filter(|_| graph[size].op == Op::Mul)
        else {
            return false;
        };
        let (skipped, end) = (graph.gap(index, merged, 0), graph.loop_bounds(merged).1);
        let [Some(above), Some(height)] =
            [skipped, size].map(|all| graph.exact_quotient(all, width))
        else {
            return false;
        };
        // The end of a block of a merged loop has the end of the whole loop in it.
        let ends = graph.reachable([end]);
        let is_within = |whole: NodeId| {
            let Some(rows) = graph.exact_quotient(whole, width) else { return false };
            let (last, zero) = (graph.binary(Op::Add, above, rows), graph.int(0));
            let mut with_a_row = facts.clone();
            with_a_row.learn_order(graph, zero, 1, rows);
            facts.proves_inside(graph, merged, whole)
                && facts.proves_not_negative(graph, above)
                && with_a_row.proves_order(graph, last, 0, height)
        };
        ends.into_iter().any(is_within)
    }
}

/// A part of a loop starts at the latest of several values and stops at the earliest. One of them is
/// enough, and the prover may spend all its steps on the others.
pub fn is_inside_by_ends(graph: &mut Graph, index: NodeId, size: NodeId, facts: &Facts) -> bool {
    let [floors, ceilings] = [Op::Max, Op::Min].map(|op| bounds(graph, index, op, facts));
    floors.into_iter().any(|floor| facts.proves_not_negative(graph, floor))
        && ceilings.into_iter().any(|ceiling| facts.proves_order(graph, ceiling, 1, size))
}

/// `value`, and values that it is at least (for `Max`) or at most (for `Min`), going by the ends of
/// its loops.
fn bounds(graph: &mut Graph, value: NodeId, op: Op, facts: &Facts) -> Vec<NodeId> {
    const MOST: usize = 24;
    let (mut found, mut next) = (vec![graph.collected(value)], 0);
    while let Some(&bound) = found.get(next).filter(|_| found.len() < MOST) {
        next += 1;
        let form = graph[bound].linear.clone();
        let Some(&(atom, weight)) = form.terms.last().filter(|term| term.1 > 0) else { continue };
        let (args, rest) = (graph[atom].args.clone(), form.without(atom));
        let ends = match (graph[atom].op, graph.literal_divisor(atom)) {
            (Op::Index(_), _) if op == Op::Max => vec![(args[0], 0, weight)],
            (Op::Index(_), _) => vec![(args[1], -1, weight)],
            (own, _) if own == op => args.iter().map(|&arg| (arg, 0, weight)).collect(),
            (_, Some(_)) if op == Op::Max && facts.proves_not_negative(graph, args[0]) => {
                vec![(graph.int(0), 0, 0)]
            }
            (_, Some(by)) if weight % by == 0 => {
                vec![(args[0], if op == Op::Max { 1 - by } else { 0 }, weight / by)]
            }
            _ => Vec::new(),
        };
        for (end, offset, times) in ends {
            let form = graph[end].linear.offset(offset).and_then(|end| rest.plus(times, &end));
            found.extend(form.map(|form| graph.node_of(&form)));
        }
    }
    found
}
