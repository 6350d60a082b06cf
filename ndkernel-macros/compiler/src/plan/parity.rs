//! Unrolls a loop by the period of its index's remainders, which then fold away.
//!
//! ```text
//! for x in 0..W { out[x] = if x % 2 == 0 { a[x / 2] } else { 0 } }
//!     for x' in 0..W / 2 { out[2 * x'] = a[x'];  out[2 * x' + 1] = 0 }  and the odd one out
//! ```

use super::*;

const LONGEST_PERIOD: i128 = 8;
const MOST_OPERATIONS: i128 = 1500;

impl Planner<'_> {
    pub(super) fn unroll_by_parity(&mut self, body: Vec<Stmt>) -> Vec<Stmt> {
        self.each_loop(body, &mut |planner, nest| {
            let Some(period) = planner.period(&nest) else { return vec![Stmt::For(nest)] };
            let Groups { index, first, rest } = planner.groups(&nest, period);
            let phase = |offset| {
                let value = planner.graph.shifted(first, offset);
                planner.graph.body_at(&nest, value)
            };
            let whole = nest.like(index, nest.role, (0..period).flat_map(phase).collect());
            let rest = rest.map(|rest| Loop { role: Role::Border, ..rest });
            [whole].into_iter().chain(rest).map(Stmt::For).collect()
        })
    }

    fn period(&self, nest: &Loop) -> Option<i128> {
        let graph = &*self.graph;
        let period_of = |node: NodeId| {
            let (_, divisor) = graph.division(graph[node].op, &graph[node].args)?;
            let form = &graph[graph[node].args[0]].linear;
            let others = |term: &(NodeId, i128)| term.0 == nest.index || term.1 % divisor == 0;
            (form.coefficient(nest.index) != 0 && form.terms.iter().all(others)).then_some(divisor)
        };
        let divisors = graph.nodes_in(&nest.body).into_iter().filter_map(period_of);
        let divisors: Vec<_> = divisors.filter(|&divisor| divisor <= LONGEST_PERIOD).collect();
        let period =
            (2..=LONGEST_PERIOD).find(|period| divisors.iter().all(|d| period % d == 0))?;
        let worthwhile = nest.is_innermost()
            && !divisors.is_empty()
            && graph[graph.loop_bounds(nest.index).0].as_int().is_some()
            && period * self.weight(&nest.body) as i128 <= MOST_OPERATIONS;
        worthwhile.then_some(period)
    }
}
