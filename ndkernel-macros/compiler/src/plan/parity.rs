//! Unrolls a loop by the period of its index's remainders, which then fold away.
//!
//! ```text
//! for x in 0..W { out[x] = if x % 2 == 0 { a[x / 2] } else { 0 } }
//!     for x' in 0..W / 2 { out[2 * x'] = a[x'];  out[2 * x' + 1] = 0 }  and the odd one out
//! ```

use super::*;
use crate::normalize::gcd;
use std::collections::BTreeSet;

const LONGEST_PERIOD: i128 = 8;
const MOST_OPERATIONS: i128 = 1500;

impl Planner<'_> {
    pub(super) fn unroll_by_parity(&mut self, body: Vec<Stmt>) -> Vec<Stmt> {
        self.each_loop(body, &mut |planner, nest| {
            let Some(period) = planner.period(&nest) else { return vec![Stmt::For(nest)] };
            let (before, Groups { index, first, rest }) = planner.aligned_groups(&nest, period);
            let graph = &mut *planner.graph;
            let phase = |offset| {
                let value = graph.shifted(first, offset);
                graph.body_at(&nest, value)
            };
            let body = (0..period).flat_map(phase).collect();
            let whole = nest.like(index, nest.role, with_reduced_divisions(graph, body, index));
            let rest = rest.map(|rest| Stmt::For(Loop { role: Role::Border, ..rest }));
            before
                .map(Stmt::For)
                .into_iter()
                .chain([by_row_parity(graph, whole)])
                .chain(rest)
                .collect()
        })
    }

    /// Groups in which the remainders of the index are literals, and a loop over what precedes them.
    fn aligned_groups(&mut self, nest: &Loop, period: i128) -> (Option<Loop>, Groups) {
        let (lo, hi) = self.graph.loop_bounds(nest.index);
        if self.graph[lo].as_int().is_some() {
            return (None, self.groups(nest, period));
        }
        let graph = &mut *self.graph;
        let (padded, name) =
            (graph.shifted(lo, period - 1), format!("{}'", graph.index_name(nest.index)));
        let [from, to] = [padded, hi].map(|end| graph.with_int(Op::Div, end, period));
        let index = graph.new_index(&name, from, to);
        let [start, first, end] =
            [from, index, to].map(|groups| graph.with_int(Op::Mul, groups, period));
        let (until, after) = (graph.binary(Op::Min, start, hi), graph.binary(Op::Max, start, end));
        // This changes nothing, and spares a proof the division.
        let after = graph.binary(Op::Max, after, lo);
        let [before, rest] = [(lo, until), (after, hi)]
            .map(|(lo, hi)| Some(graph.part_of_loop(nest, lo, hi, Role::Border)));
        (before, Groups { index, first, rest })
    }

    fn period(&self, nest: &Loop) -> Option<i128> {
        let (graph, varying) = (&*self.graph, self.graph.varying_in(nest));
        let period_of = |node: NodeId| {
            let (is_remainder, divisor) = graph.division(graph[node].op, &graph[node].args)?;
            let form = &graph[graph[node].args[0]].linear;
            // What is left of a remainder of 2 is the parity of the row.
            let is_row = |atom: NodeId| {
                is_remainder
                    && divisor == 2
                    && graph.is_invariant(atom, &varying)
                    && !graph[atom].traits.data
            };
            let others = |&(atom, weight): &(NodeId, i128)| {
                atom == nest.index || weight % divisor == 0 || is_row(atom)
            };
            (form.coefficient(nest.index) != 0 && form.terms.iter().all(others)).then_some(divisor)
        };
        let divisors = graph.nodes_in(&nest.body).into_iter().filter_map(period_of);
        let divisors: Vec<_> = divisors.filter(|&divisor| divisor <= LONGEST_PERIOD).collect();
        let period =
            (2..=LONGEST_PERIOD).find(|period| divisors.iter().all(|d| period % d == 0))?;
        // The row of a ring starts a few columns before its strip does, unless the frame starts there.
        let start = graph[graph.loop_bounds(nest.index).0].range;
        let worthwhile = nest.is_innermost()
            && !divisors.is_empty()
            && start.is_bounded()
            && start.hi.saturating_sub(start.lo) <= crate::limits::OFFSET
            && period * self.weight(&nest.body) as i128 <= MOST_OPERATIONS;
        worthwhile.then_some(period)
    }
}

/// `body` with each division of `index` in its lowest terms, so that the phases can share it:
/// `(4 * x + 3) / 16` is `x / 4`, and `(y + 2 * x) % 2` is `y % 2`.
fn with_reduced_divisions(graph: &mut Graph, body: Vec<Stmt>, index: NodeId) -> Vec<Stmt> {
    let mut reduced = Substitution::default();
    for node in graph.nodes_in(&body) {
        let Node { op, ty, traits, range, args, .. } = graph[node].clone();
        let Some((is_remainder, divisor)) = graph.division(op, &args) else { continue };
        let Linear { mut terms, constant } = (*graph[args[0]].linear).clone();
        if ty != Ty::Int
            || traits.data
            || traits.assumed
            || !terms.iter().any(|term| term.0 == index)
        {
            continue;
        }
        terms.retain(|term| !is_remainder || term.1 % divisor != 0);
        let common = terms.iter().fold(divisor, |common, term| gcd(common, term.1));
        if common == 1 && terms.len() == graph[args[0]].linear.terms.len() {
            continue;
        }
        terms.iter_mut().for_each(|term| term.1 /= common);
        let dividend = graph.node_of(&Linear { terms, constant: constant.div_euclid(common) });
        let mut new = graph.with_int(
            if is_remainder { Op::Mod } else { Op::Div },
            dividend,
            divisor / common,
        );
        if is_remainder {
            let scaled = graph.with_int(Op::Mul, new, common);
            new = graph.add_int(scaled, constant.rem_euclid(common));
        }
        if range.contains(graph[new].range) {
            reduced.insert(graph, node, new);
        }
    }
    graph.map_nodes(body, &mut |graph, node| reduced.node(graph, node))
}

/// A version of `nest` for even rows and one for odd rows, if several of its tests are of just that.
fn by_row_parity(graph: &mut Graph, nest: Loop) -> Stmt {
    let (varying, nodes) = (graph.varying_in(&nest), graph.nodes_in(&nest.body));
    let is_fixed_test = |&test: &NodeId| {
        let Node { op, traits, .. } = graph[test];
        matches!(op, Op::Compare(_))
            && !traits.data
            && !traits.assumed
            && graph.is_invariant(test, &varying)
    };
    let tests = Vec::from_iter(nodes.into_iter().filter(is_fixed_test));
    let is_parity =
        |&part: &NodeId| graph.division(graph[part].op, &graph[part].args) == Some((true, 2));
    let parities = Vec::from_iter(graph.reachable(tests.clone()).into_iter().filter(is_parity));
    let row_of = |&parity: &NodeId| graph[graph[parity].args[0]].linear.terms.clone();
    if parities.len() < 2 || BTreeSet::from_iter(parities.iter().map(row_of)).len() > 1 {
        return Stmt::For(nest);
    }
    let offset = |graph: &Graph, parity: NodeId| graph[graph[parity].args[0]].linear.constant;
    let [then, otherwise] = [0, 1].map(|first| {
        let mut known = Substitution::default();
        for &parity in &parities {
            let value = (first + offset(graph, parity) - offset(graph, parities[0])).rem_euclid(2);
            let value = graph.int(value);
            known.insert(graph, parity, value);
        }
        known.block(graph, &[Stmt::For(nest.clone())])
    });
    let condition = graph.with_int(Op::Compare(Comparison::Equal), parities[0], 0);
    Stmt::If { condition, then, otherwise }
}
