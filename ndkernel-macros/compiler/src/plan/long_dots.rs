//! Writes out a short dot product that needs 64 bits, in whole rows, so that its weights can stay in
//! vector registers. Weights of 0 make up the last row.
//!
//! ```text
//! for n { out[n] = sum(|k in 0..T| w[k] * a[n + k]) >> 15 }
//!     if T <= 16 { let v = w, and then zeros;  for n in 0..N - 15 { out[n] = (v[0] * a[n] + ..) >> 15 } .. }
//!     else { the loop as it was }
//! ```

use super::walk::Walk;
use super::*;
use crate::vector::idioms::right_shift;

/// The 16-bit weights in one register.
const ROW: i128 = 8;
/// The lengths that a run-time count is rounded up to. More weights would leave too few registers.
const LENGTHS: [i128; 2] = [2 * ROW, 4 * ROW];
/// How many outputs go through what follows the sums together.
const OUTPUTS: i128 = 4;

/// The sum of `weight * sample`, over `index`.
struct Dot {
    sum: NodeId,
    index: NodeId,
    weight: NodeId,
    sample: NodeId,
}

impl Planner<'_> {
    pub(super) fn write_out_long_dots(&mut self, body: Vec<Stmt>) -> Vec<Stmt> {
        if !self.tuning.has_long_dot_products {
            return body;
        }
        self.each_loop(body, &mut |planner, nest| {
            planner.with_whole_rows(&nest).unwrap_or_else(|| vec![Stmt::For(nest)])
        })
    }

    fn with_whole_rows(&mut self, nest: &Loop) -> Option<Vec<Stmt>> {
        let dot = self.long_dot(nest)?;
        let (counts, count) = (self.graph.count_range(&[dot.index]), self.graph[dot.index].args[1]);
        let (lo, hi) = self.graph.loop_bounds(nest.index);
        let mut versions = None;
        for (at, longest) in LENGTHS.into_iter().enumerate().rev() {
            let shortest = at.checked_sub(1).map_or(1, |shorter| LENGTHS[shorter] + 1);
            let served = Range::new(counts.lo.max(shortest), counts.hi.min(longest));
            if served.lo > served.hi || served.hi < ROW {
                continue;
            }
            let (end, mut then) = self.version(nest, &dot, (served.hi + ROW - 1) / ROW * ROW)?;
            let graph = &mut *self.graph;
            let rest = graph.part_of_loop(nest, end, hi, Role::Remainder);
            then.push(Stmt::For(rest));
            let [below, above] = [served.lo - 1, served.hi + 1].map(|limit| graph.int(limit));
            let tests = [graph.less(below, count), graph.less(count, above), graph.less(lo, end)];
            // If every count has a version, only the shortest signals are left.
            let role = if counts.hi <= longest { Role::Remainder } else { nest.role };
            let otherwise =
                versions.unwrap_or_else(|| vec![Stmt::For(Loop { role, ..nest.clone() })]);
            versions = Some(vec![Stmt::If { condition: graph.all(tests), then, otherwise }]);
        }
        versions
    }

    /// The only reduction of `nest`, if it is such a dot product.
    fn long_dot(&mut self, nest: &Loop) -> Option<Dot> {
        let graph = &mut *self.graph;
        let nodes = graph.nodes_in(&nest.body);
        let sums = nodes.iter().filter(|&&node| matches!(graph[node].op, Op::Reduce(_) | Op::Fold));
        let &[&sum] = &Vec::from_iter(sums)[..] else { return None };
        let (Op::Reduce(Reduction::Sum), &[term, index]) = (graph[sum].op, &graph[sum].args[..])
        else {
            return None;
        };
        let (Op::Mul, Ty::Int, &[a, b]) = (graph[term].op, graph[term].ty, &graph[term].args[..])
        else {
            return None;
        };
        let varying = graph.varying_in(nest);
        let (weight, sample) = if graph.is_invariant(a, &varying) { (a, b) } else { (b, a) };
        let is_short = |factor: NodeId| IntTy::holding(graph[factor].range).bits <= 16;
        let (first, count) = graph.loop_bounds(index);
        let mut facts = self.given.clone();
        facts.learn_running(graph, index);
        let is_there = |&load: &NodeId| {
            let mut axes = graph[load].args.iter().zip(&graph.array_of(load).shape);
            axes.all(|(&at, &size)| facts.proves_inside(graph, at, size))
        };
        let suits = nest.is_innermost()
            && nest.body.iter().all(|stmt| stmt.blocks().is_empty())
            && graph[sum].elem().bits() > 32
            && !graph.accesses(nodes.clone()).iter().any(|&access| graph[access].traits.has_loop)
            && !graph[sum].traits.pinned
            && !graph[sum].traits.assumed
            && graph[first].as_int() == Some(0)
            && graph[count].deps.is_empty()
            && graph.is_invariant(weight, &varying)
            && graph.accesses(graph.reachable([weight])).iter().all(is_there)
            && [weight, sample].into_iter().all(is_short)
            && matches!(graph[sample].op, Op::Load { .. })
            && graph[sample].depends_on(graph.dep_of(nest.index))
            && dependence::is_independent(graph, nest);
        (suits && graph.walk(sample, index) == Walk::Step(1)).then_some(Dot {
            sum,
            index,
            weight,
            sample,
        })
    }

    /// The first outputs of `nest` with `length` terms each, and the output at which those end.
    fn version(&mut self, nest: &Loop, dot: &Dot, length: i128) -> Option<(NodeId, Vec<Stmt>)> {
        let (lo, mut hi) = self.graph.loop_bounds(nest.index);
        let (mut weight, mut stmts) = (dot.weight, Vec::new());
        if self.graph.literal_count(dot.index) != Some(length) {
            // The extra samples must exist too, so the last few outputs are left out.
            let graph = &mut *self.graph;
            let (&at, &size) =
                graph[dot.sample].args.last().zip(graph.array_of(dot.sample).shape.last())?;
            let ahead = graph[at].linear.plus(-1, &graph[nest.index].linear)?.without(dot.index);
            let end = graph.add_int(size, 1 - length - ahead.as_constant()?);
            hi = self.given.extreme(graph, Op::Min, hi, end);
            (weight, stmts) = self.padded(nest, dot, length)?;
        }
        let graph = &mut *self.graph;
        let count = graph.gap(hi, lo, 0);
        let groups = graph.with_int(Op::Div, count, OUTPUTS);
        let whole = graph.with_int(Op::Mul, groups, OUTPUTS);
        let end = graph.binary(Op::Add, lo, whole);
        let (term, mut written) = (graph.binary(Op::Mul, dot.sample, weight), graph.int(0));
        for at in 0..length {
            let at = graph.int(at);
            let term = graph.replace(term, dot.index, at);
            written = graph.binary(Op::Add, written, term);
        }
        let mut in_full = Substitution::of(graph, [(dot.sum, written)]);
        let body = graph.map_nodes(nest.body.clone(), &mut |graph, node| in_full.node(graph, node));
        let nest = Some(Loop { body, ..nest.clone() }).filter(|nest| narrows(graph, nest))?;
        stmts.push(Stmt::For(graph.part_of_loop(&nest, lo, end, nest.role)));
        Some((end, stmts))
    }

    /// A weight from a copy that has zeros up to `length`, and the loops that make the copy.
    fn padded(&mut self, nest: &Loop, dot: &Dot, length: i128) -> Option<(NodeId, Vec<Stmt>)> {
        let range = self.graph[dot.weight].range.union(Range::exactly(0));
        let array = self.scratch("weights", Elem::holding(Ty::Int, range), length, range)?;
        let graph = &mut *self.graph;
        let ([zero, length], count) =
            ([0, length].map(|it| graph.int(it)), graph[dot.index].args[1]);
        let (given, name) =
            (graph.binary(Op::Min, count, length), graph.index_name(dot.index).to_owned());
        let indices =
            [graph.new_index(&name, zero, length), graph.part_of_index(dot.index, zero, given)];
        let values = [zero, graph.replace(dot.weight, dot.index, indices[1])];
        let fill = |(index, value)| {
            let store = Stmt::set(graph.load(array, &[index], false), value);
            Stmt::For(nest.like(index, Role::Remainder, vec![store]))
        };
        let fills = indices.into_iter().zip(values).map(fill).collect();
        Some((graph.load(array, &[dot.index], false), fills))
    }
}

/// Whether each 64-bit value of `nest` is a sum that a shift brings back to 32 bits.
fn narrows(graph: &Graph, nest: &Loop) -> bool {
    let is_wide = |node: NodeId| {
        graph[node].elem().bits() > 32 && graph[node].depends_on(graph.dep_of(nest.index))
    };
    let suits = |node: NodeId| match graph[node].op {
        Op::Add | Op::Sub => true,
        _ if right_shift(graph, node).is_some() => !is_wide(node),
        _ => !graph[node].args.iter().any(|&arg| is_wide(arg)),
    };
    !nest.body.iter().flat_map(Stmt::nodes).any(is_wide)
        && graph.nodes_in(&nest.body).into_iter().all(suits)
}
