//! Spreads a float reduction over side-by-side partial results, which LLVM may not do by itself.
//!
//! ```text
//! for k { s += a[k] }
//!     for k' { for t in 0..32 { p[t] += a[32 * k' + t] } }  p is folded into s, and then the rest
//! ```

use super::dependence::*;
use super::*;

impl Planner<'_> {
    pub(super) fn spread_float_totals(&mut self, body: Vec<Stmt>) -> Vec<Stmt> {
        self.each_loop(body, &mut |planner, nest| {
            planner.spread(&nest).unwrap_or_else(|| vec![Stmt::For(nest)])
        })
    }

    fn float_totals(&self, nest: &Loop) -> Vec<(NodeId, Op)> {
        let own = declared_in(&nest.body);
        let mut totals = Vec::new();
        for stmt in statements(&nest.body) {
            if let Stmt::Set { place, combine: Some(op), .. } = *stmt
                && matches!(self.graph[place].op, Op::Local(local) if !own.contains(&Dep::Local(local)))
                && self.graph[place].ty.is_float()
                && !totals.contains(&(place, op))
            {
                totals.push((place, op));
            }
        }
        totals
    }

    fn spread(&mut self, nest: &Loop) -> Option<Vec<Stmt>> {
        let totals = self.float_totals(nest);
        let widest = totals.iter().map(|total| self.graph[total.0].elem().bits() / 8).max()?;
        let size = self.tuning.spread_bytes / i128::from(widest);
        if !(2..=self.graph.count_range(&[nest.index]).hi).contains(&size)
            || !nest.is_innermost()
            || !is_independent(self.graph, nest)
        {
            return None;
        }
        let Groups { index, first, rest } = self.groups(nest, size);
        let graph = &mut *self.graph;
        let arrays: Vec<_> = (totals.iter())
            .filter_map(|total| match graph[total.0].op {
                Op::Local(local) => Some(graph.scratch_for(local, size)),
                _ => None,
            })
            .collect();
        let mut across =
            |count: i128, role, body: &mut dyn FnMut(&mut Graph, NodeId) -> Vec<Stmt>| {
                let (zero, count) = (graph.int(0), graph.int(count));
                let lane = graph.new_index("lane", zero, count);
                Stmt::For(nest.like(lane, role, body(graph, lane)))
            };
        let each = totals.iter().zip(&arrays);

        let clear = across(size, Role::Remainder, &mut |graph, lane| {
            let clear = |(&(total, op), &array)| {
                Stmt::set(graph.load(array, &[lane], false), graph.identity(op, total))
            };
            each.clone().map(clear).collect()
        });
        let add = across(size, Role::Lanes, &mut |graph, lane| {
            let mut pairs = vec![(nest.index, graph.binary(Op::Add, first, lane))];
            pairs.extend(
                each.clone().map(|(total, &array)| (total.0, graph.load(array, &[lane], false))),
            );
            Substitution::of(graph, pairs).block(graph, &nest.body)
        });
        let mut result = vec![clear, Stmt::For(nest.like(index, Role::Tiles, vec![add]))];
        for half in (0..size.ilog2()).rev().map(|power| 1 << power) {
            result.push(across(half, Role::Remainder, &mut |graph, lane| {
                let other = graph.add_int(lane, half);
                let fold = |(&(_, op), &array)| {
                    let [place, value] = [lane, other].map(|at| graph.load(array, &[at], false));
                    Stmt::Set { place, combine: Some(op), value }
                };
                each.clone().map(fold).collect()
            }));
        }
        let zero = graph.int(0);
        for (&(place, op), &array) in each {
            result.push(Stmt::Set {
                place,
                combine: Some(op),
                value: graph.load(array, &[zero], false),
            });
        }
        Some(result.into_iter().chain(rest.map(Stmt::For)).collect())
    }
}
