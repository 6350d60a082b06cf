//! Hands the checked kernel to `schedule`, after which no stage is left.

use super::*;
use crate::schedule::{in_reading_order, is_in_place, substituted, tidy_stages, with_rings};

impl Planner<'_> {
    pub(super) fn place_stages(
        &mut self,
        body: Vec<Stmt>,
        checks: &[EntryCheck],
    ) -> Result<Vec<Stmt>, Refusal> {
        for stage in 0..self.graph.stages.len() {
            let value = self.graph.stages[stage].value;
            self.graph.stages[stage].value = normalize::with_plain_windows(self.graph, value);
        }
        let body = self.graph.map_nodes(body, &mut normalize::with_plain_windows);
        tidy_stages(self.graph);
        let mut placed = Vec::new();
        for written in self.sharing_stages(body) {
            let (rings_before, mut scheduled) = (self.graph.scratch_offsets.len(), Vec::new());
            for stmt in self.as_nests(written.clone()) {
                // One statement is done with its scratch before the next starts.
                let tables = self.bytes_for_tables(&stmt).min(self.budget.bytes_allowed() / 2);
                self.budget.restart(if is_in_place(self.graph, &stmt) { 0 } else { tables });
                let known = (&self.given, checks);
                scheduled.extend(with_rings(
                    self.graph,
                    self.target,
                    &mut self.budget,
                    known,
                    stmt,
                )?);
            }
            // Without rings, later passes do better with the statements as they were.
            let has_rings = self.graph.scratch_offsets.len() > rings_before;
            placed.extend(if has_rings { scheduled } else { written });
        }
        self.budget.restart(0);
        substituted(self.graph, placed, &self.budget)
    }

    /// `body`, cut into runs of statements that use some of the same stages and could share a loop.
    fn sharing_stages(&self, body: Vec<Stmt>) -> Vec<Vec<Stmt>> {
        let (graph, mut runs) = (&*self.graph, Vec::<Vec<Stmt>>::new());
        let stages = |body: &[Stmt]| graph.stages_behind_body(body);
        let can_fuse = |body: &[Stmt]| {
            !graph.stores_under_a_stage(body)
                && body.iter().all(|stmt| !is_in_place(graph, stmt))
                && statements(body)
                    .into_iter()
                    .flat_map(Stmt::nodes)
                    .all(|it| !graph[it].traits.calls)
        };
        for stmt in body {
            let own = vec![stmt];
            let is_staged = statements(&own)
                .into_iter()
                .flat_map(Stmt::nodes)
                .any(|it| graph[it].traits.staged);
            match runs.last_mut().filter(|_| is_staged) {
                Some(run)
                    if !stages(run).is_disjoint(&stages(&own))
                        && can_fuse(&[&run[..], &own].concat()) =>
                {
                    run.extend(own)
                }
                _ => runs.push(own),
            }
        }
        runs
    }

    /// `run` with each window as a reduction, each reduction of a stage over a frame as loops, and
    /// its loops fused.
    fn as_nests(&mut self, run: Vec<Stmt>) -> Vec<Stmt> {
        let (is_single, mut nests) = (run.len() == 1, Vec::new());
        let run = normalize::with_windows_as_reductions(self.graph, run);
        for stmt in
            self.each_loop(run, &mut |planner, nest| vec![in_reading_order(planner.graph, nest)])
        {
            let is_total = matches!(stmt, Stmt::Let { value, .. }
                if matches!(self.graph[value].traits, Traits { staged: true, has_loop: true, calls: false, .. }));
            nests.extend(if is_total { self.lower(vec![stmt]) } else { vec![stmt] });
        }
        let has_no_store = statements(&nests).iter().all(|stmt| match stmt {
            Stmt::Set { place, .. } => matches!(self.graph[*place].op, Op::Local(_)),
            _ => true,
        });
        let has_calls =
            self.graph.nodes_in(&nests).iter().any(|&node| self.graph[node].traits.calls);
        if !is_single || has_no_store && !has_calls { self.fuse(nests) } else { nests }
    }
}
