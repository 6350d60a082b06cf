//! Gives a nest a second version for when its float sums are too short to need cutting into blocks.
//!
//! ```text
//! for y { let s = 0;  for x in 0..W { s += a[y, x] } .. }
//!     if W <= 4096 { for y { let s = 0;  for x in 0..min(W, 4096) { .. } .. } } else { the nest as it was }
//! ```

use super::*;

impl Planner<'_> {
    pub(super) fn version_short_sums(&mut self, body: Vec<Stmt>) -> Vec<Stmt> {
        if !self.tuning.versions_short_sums {
            return body;
        }
        self.outermost_loops(body, &mut |planner, nest| {
            let mut lengths = Vec::new();
            let short = planner.shortened(nest.body.clone(), nest, &mut lengths);
            let block = planner.graph.int(planner.tuning.float_block);
            let fits =
                |&length| planner.graph.binary(Op::Compare(Comparison::LessEqual), length, block);
            let tests: Vec<_> = lengths.iter().map(fits).collect();
            let condition = (!tests.is_empty()).then(|| planner.graph.all(tests))?;
            let short = [Stmt::For(Loop { body: short, ..nest.clone() })];
            let then = Substitution::default().block(planner.graph, &short);
            Some(vec![Stmt::If { condition, then, otherwise: vec![Stmt::For(nest.clone())] }])
        })
    }

    /// Stops at one block each loop that sums floats into a variable of `outer`'s own.
    fn shortened(&mut self, body: Vec<Stmt>, outer: &Loop, lengths: &mut Vec<NodeId>) -> Vec<Stmt> {
        let (varying, block) = (self.graph.varying_in(outer), self.tuning.float_block);
        let own = dependence::declared_in(&outer.body);
        self.each_loop(body, &mut |planner, nest| {
            let graph = &mut *planner.graph;
            let sums_floats = |stmt: &Stmt| {
                matches!(*stmt, Stmt::Set { place, combine: Some(Op::Add), .. }
                    if graph[place].ty.is_float() && own.contains(&graph.dep_of(place)))
            };
            let (lo, hi) = graph.loop_bounds(nest.index);
            let can_be_long =
                nest.body.iter().any(sums_floats) && graph.count_range(&[nest.index]).hi > block;
            let is_known = graph[lo].as_int() == Some(0)
                && graph.is_invariant(hi, &varying)
                && !graph[hi].traits.data;
            if !can_be_long || !is_known || graph[hi].range.lo > block {
                return vec![Stmt::For(nest)];
            }
            lengths.push(hi);
            let end = graph.with_int(Op::Min, hi, block);
            vec![Stmt::For(graph.part_of_loop(&nest, lo, end, nest.role))]
        })
    }
}
