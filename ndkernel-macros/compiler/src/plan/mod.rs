//! Checked program to loop plan: the same IR, with its loops fused, merged, split and tiled.
//!
//! Each pass is one file, and opens with a small before and after.

mod borders;
mod calls;
mod carried;
mod certain;
mod channel_strips;
mod flatten;
pub mod functions;
mod fuse;
mod guards;
mod histogram;
mod hoist;
mod jam;
mod joined_rows;
mod listing;
mod long_dots;
mod lower;
mod narrow_coordinates;
mod narrow_sums;
mod offsets;
mod parity;
mod partials;
mod patches;
mod scratch;
mod short_axes;
mod short_sums;
mod simplify;
mod spread;
mod stages;
mod tabulate;
#[cfg(test)]
mod tests;
mod tile;
pub mod tuning;
mod unroll;
mod unswitch;
mod vector_listing;
mod verify;

use crate::analysis::exits::verify_exits;
use crate::analysis::{dependence, walk};
use crate::diagnostics::Loc;
use crate::ir::*;
use crate::normalize;
use crate::schedule::{Budget, Refusal};
use crate::target::Target;
use crate::vector::VectorLoop;
use tuning::Tuning;

/// A program with no `Reduce` or `Fold` left, in the loops that will be emitted.
pub struct Plan {
    pub program: Program,
    /// Why the loops are as they were written, if the optimised ones could not be verified.
    pub unverified: Option<String>,
    /// The attribute that would let more stages have rings, if any lacked room.
    pub roomier_scratch: Option<String>,
    /// The loops in which what follows the sums could not be given lanes, and why.
    pub scalar_endings: Vec<(Loc, String)>,
}

/// What every pass works with.
pub struct Planner<'g> {
    graph: &'g mut Graph,
    target: Target,
    tuning: Tuning,
    ordered: bool,
    /// What holds once the entry checks have passed.
    given: Facts,
    budget: Budget,
    scalar_endings: Vec<(Loc, String)>,
}

type Pass<'g> = fn(&mut Planner<'g>, Vec<Stmt>) -> Vec<Stmt>;

/// With `ordered`, float reductions take their terms as they are written.
pub fn plan(mut program: Program, ordered: bool, target: Target) -> Result<Plan, Refusal> {
    let mut given = Facts::default();
    program.known.iter().for_each(|&size| given.learn_not_negative(&program.graph, size));
    let (graph, tuning) = (&mut program.graph, Tuning::of(target));
    let budget = Budget::new(program.scratch, target);
    let mut planner =
        Planner { graph, target, tuning, ordered, given, budget, scalar_endings: Vec::new() };

    let placed = planner.place_stages(std::mem::take(&mut program.body), &program.checks)?;
    let checked = planner.call_once(placed);
    let results: Vec<_> = program.results.iter().map(|result| result.0).collect();
    let normal = normalize::kernel(planner.graph, checked.clone(), &results);
    let optimised = planner.optimise(normal);
    let optimised = planner.drop_unused(optimised, &results);
    let plain = planner.without_reductions(checked, |_, body| body);
    let unverified = planner.verify(&plain, &optimised, &program.checks).err();
    let unverified = unverified.or_else(|| verify_exits(planner.graph, &optimised).err());
    let prints = planner.graph.externs.iter().any(|function| function.shows.is_some());
    let unverified = unverified.or(prints.then(|| "`dbg!` shows the loops as written".into()));
    let unverified = unverified.or_else(|| planner.verify_budget(&optimised).err());
    program.body = if unverified.is_some() { plain } else { planner.join_rows(optimised) };
    let (roomier_scratch, scalar_endings) = (planner.budget.roomier(), planner.scalar_endings);
    scratch::lay_out(&mut program.graph, &program.body);
    number_namesakes(&mut program.graph, &program.body);
    Ok(Plan { program, roomier_scratch, scalar_endings, unverified })
}

/// Gives the second `sum` the name `sum2`, so that the plan reads without ambiguity.
fn number_namesakes(graph: &mut Graph, body: &[Stmt]) {
    let mut seen = std::collections::HashMap::new();
    let mut number = |name: &mut String| {
        let count = seen.entry(name.clone()).and_modify(|count| *count += 1).or_insert(1);
        if *count > 1 {
            *name += &count.to_string();
        }
    };
    for dep in graph.changed_by(body) {
        if let Dep::Array(array) = dep
            && let Array { storage: Storage::Scratch(_) | Storage::Ring(_), name, .. } =
                &mut graph.arrays[array.0]
        {
            number(name);
        }
    }
    for stmt in statements(body) {
        if let Stmt::Let { local, .. } = stmt {
            number(&mut graph.locals[local.0].name);
        }
    }
}

impl<'g> Planner<'g> {
    fn optimise(&mut self, body: Vec<Stmt>) -> Vec<Stmt> {
        let with_scratch: [Pass<'g>; _] = [
            Self::pack_computed_patches,
            Self::strip_channels,
            Self::pack_patches,
            Self::write_out_long_dots,
        ];
        let body = with_scratch.into_iter().fold(body, |body, pass| self.within_budget(body, pass));
        let body = self.unroll(body);
        let body = self.normalize(body);
        let body = self.fuse(body);
        let body = self.version_short_axes(body);
        let body = self.version_narrow_sums(body);
        let passes: [Pass<'g>; _] = [
            Self::version_narrow_coordinates,
            Self::keep_in_registers,
            Self::flatten,
            |planner, body| planner.within_budget(body, Self::tabulate),
            Self::split_borders,
            Self::unroll_by_parity,
            Self::simplify,
            // Again, for the interiors, which have lost their tests.
            Self::merge_axes,
            Self::version_short_sums,
            Self::sum_in_parts,
            |planner, body| planner.within_budget(body, Self::tile_across_pixels),
            Self::jam,
            Self::tile,
            Self::hoist,
            Self::spread_float_totals,
            Self::unswitch,
            Self::normalize,
            |planner, body| planner.within_budget(body, Self::spread_histograms),
            Self::expand_functions,
        ];
        let body = self.without_reductions(body, Self::fuse);
        passes.into_iter().fold(body, |body, pass| pass(self, body))
    }

    /// Writing out a loop, or deciding a test, leaves new sums and choices.
    fn normalize(&mut self, body: Vec<Stmt>) -> Vec<Stmt> {
        normalize::expressions(self.graph, body)
    }

    /// Turns reductions into loops from the outside in, so that each runs no more often than it must.
    fn without_reductions(&mut self, mut body: Vec<Stmt>, between: Pass<'g>) -> Vec<Stmt> {
        loop {
            body = self.hoist(body);
            body = between(self, body);
            let nodes = statements(&body).into_iter().flat_map(Stmt::nodes);
            let ends = loops(&body).into_iter().flat_map(|nest| self.graph[nest.index].args.iter());
            if !nodes.chain(ends.copied()).any(|node| self.graph[node].traits.has_loop) {
                return body;
            }
            body = self.lower(body);
        }
    }

    /// Replaces each loop, inner ones first. Slow paths are left as they are.
    fn each_loop(
        &mut self,
        body: Vec<Stmt>,
        rewrite: &mut dyn FnMut(&mut Self, Loop) -> Vec<Stmt>,
    ) -> Vec<Stmt> {
        let mut result = Vec::new();
        for stmt in body {
            match stmt {
                Stmt::For(ref nest) if nest.is_slow_path() => result.push(stmt),
                _ => match stmt.map_blocks(|block| self.each_loop(block, rewrite)) {
                    Stmt::For(nest) => result.extend(rewrite(self, nest)),
                    other => result.push(other),
                },
            }
        }
        result
    }

    /// Replaces each loop, outer ones first, or gives it back to have its inner ones tried.
    fn outermost_loops(
        &mut self,
        body: Vec<Stmt>,
        rewrite: &mut dyn FnMut(&mut Self, &Loop) -> Option<Vec<Stmt>>,
    ) -> Vec<Stmt> {
        let mut result = Vec::new();
        for stmt in body {
            let rewritten = match &stmt {
                Stmt::For(nest) if nest.is_slow_path() => Some(vec![stmt.clone()]),
                Stmt::For(nest) => rewrite(self, nest),
                _ => None,
            };
            match rewritten {
                Some(rewritten) => result.extend(rewritten),
                None => result.push(stmt.map_blocks(|block| self.outermost_loops(block, rewrite))),
            }
        }
        result
    }

    /// Cuts `nest` into groups of `size` iterations.
    fn groups(&mut self, nest: &Loop, size: i128) -> Groups {
        let (lo, hi) = self.graph.loop_bounds(nest.index);
        let length = self.graph.gap(hi, lo, 0);
        let (zero, name) = (self.graph.int(0), format!("{}'", self.graph.index_name(nest.index)));
        let length = self.given.extreme(self.graph, Op::Max, length, zero);
        let count = self.graph.with_int(Op::Div, length, size);
        let index = self.graph.new_index(&name, zero, count);
        let [first, end] = [index, count].map(|groups| {
            let passed = self.graph.with_int(Op::Mul, groups, size);
            let position = self.graph.binary(Op::Add, lo, passed);
            self.graph.collected(position)
        });
        let is_whole = self.graph.same_value(end, hi);
        let rest = (!is_whole).then(|| self.graph.part_of_loop(nest, end, hi, Role::Remainder));
        Groups { index, first, rest }
    }

    /// How many operations `body` has, to keep copies of it within reason.
    fn weight(&self, body: &[Stmt]) -> usize {
        // Statements can share all their nodes, and still multiply.
        self.graph.nodes_in(body).len().max(statements(body).len())
    }
}

struct Groups {
    /// Counts the whole groups.
    index: NodeId,
    /// The original index at the start of a group.
    first: NodeId,
    /// The original loop over what the whole groups leave.
    rest: Option<Loop>,
}
