//! Gives a loop partial sums of its own: floats for accuracy, integers to stay within 32 bits.
//!
//! ```text
//! for x in 0..4096 { total += y * a[x] }                                     (total is a u64)
//!     let part = 0;  for x in 0..4096 { part += a[x] }  total += y * part    (part is a u32)
//! ```

use super::dependence::*;
use super::*;
use crate::analysis::exits::exit_of;
use std::collections::BTreeSet;

/// The fewest terms for which a narrow partial sum is worth a loop over blocks.
const SHORTEST_BLOCK: i128 = 4096;
/// The fewest rows that share a partial sum, where that limits its columns.
const PATCH_ROWS: i128 = 8;

impl Planner<'_> {
    pub(super) fn sum_in_parts(&mut self, body: Vec<Stmt>) -> Vec<Stmt> {
        self.parts_in(body, &BTreeSet::new())
    }

    /// `fresh` are the sums that were declared since the last loop was entered.
    fn parts_in(&mut self, body: Vec<Stmt>, fresh: &BTreeSet<Dep>) -> Vec<Stmt> {
        let (mut fresh, mut result) = (fresh.clone(), Vec::new());
        for stmt in body {
            match stmt {
                Stmt::For(ref nest) if let Some(patches) = self.in_patches(nest) => {
                    result.extend(self.in_parts(patches, &fresh))
                }
                Stmt::For(nest) => {
                    let nest = Loop { body: self.parts_in(nest.body, &BTreeSet::new()), ..nest };
                    result.extend(self.in_parts(nest, &fresh));
                }
                Stmt::Let { local, .. } => {
                    fresh.insert(Dep::Local(local));
                    result.push(stmt);
                }
                _ => result.push(stmt.map_blocks(|block| self.parts_in(block, &fresh))),
            }
        }
        result
    }

    fn in_parts(&mut self, nest: Loop, fresh: &BTreeSet<Dep>) -> Vec<Stmt> {
        let count = self.graph.count_range(&[nest.index]).hi;
        let (mut longest, mut sums, mut shared) = (count, Vec::new(), false);
        for (place, term) in self.sums_of(&nest) {
            if self.graph[place].ty.is_float() {
                longest = longest.min(self.tuning.float_block);
                shared |= !fresh.contains(&self.graph.dep_of(place)) && count > 16;
                sums.push((place, None));
            } else if let Some((factor, term)) =
                term.and_then(|term| self.factored(place, term, &nest))
            {
                let most = self.most_terms(term);
                if most >= SHORTEST_BLOCK.min(count) {
                    (longest, shared) = (longest.min(most), true);
                    sums.push((place, Some((factor, term))));
                }
            }
        }
        // Blocks would hide where a `break` or a `while` leaves the loop.
        if !shared && longest == count || exit_of(self.graph, &nest).is_some() {
            return vec![Stmt::For(nest)];
        }
        if longest == count {
            return self.with_own_sums(nest, &sums, count);
        }
        let size = 1 << longest.ilog2();
        let (index, start, end) = self.blocks("block", &nest, size);
        let mut body = self.with_own_sums(nest.clone(), &sums, size);
        for stmt in &mut body {
            if let Stmt::For(whole) = stmt {
                *whole = self.graph.part_of_loop(whole, start, end, nest.role);
            }
        }
        vec![Stmt::For(nest.like(index, Role::Tiles, body))]
    }

    /// An index over the blocks of `size` iterations of `nest`, and the ends of each.
    pub(super) fn blocks(
        &mut self,
        name: &str,
        nest: &Loop,
        size: i128,
    ) -> (NodeId, NodeId, NodeId) {
        self.graph.blocks(name, self.graph.loop_bounds(nest.index).into(), size)
    }

    /// Lets several rows share their partial sums. To start and fold those for each row would cost
    /// a microcontroller as much as the row.
    fn in_patches(&mut self, rows: &Loop) -> Option<Loop> {
        let [Stmt::For(row)] = &rows.body[..] else { return None };
        let suits = self.target.microcontroller && row.is_innermost() && !row.is_slow_path();
        (suits && self.can_interleave(rows)).then_some(())?;
        let (varying, mut most, mut sums) = (self.graph.varying_in(rows), i128::MAX, Vec::new());
        for (place, term) in self.sums_of(row) {
            if self.graph[place].ty.is_float() {
                most = most.min(self.tuning.float_block);
                sums.push((place, None));
            } else if self.graph[place].elem().bits() > 32 {
                let (factor, term) = self.factored(place, term?, row)?;
                self.graph.is_invariant(factor, &varying).then_some(())?;
                most = most.min(self.most_terms(term));
                sums.push((place, Some((factor, term))));
            }
        }
        let has_integers = sums.iter().any(|sum| sum.1.is_some());
        let [height, width] = [rows, row].map(|nest| self.graph.count_range(&[nest.index]).hi);
        let is_long = self.graph.count_range(&[rows.index, row.index]).hi > most;
        (most >= SHORTEST_BLOCK / 2 && height > PATCH_ROWS && (is_long || has_integers))
            .then_some(())?;

        let columns = width.clamp(1, (1 << (most / PATCH_ROWS).ilog2()).min(SHORTEST_BLOCK));
        let depth = height.clamp(1, 1 << (most / columns).ilog2());
        let (down, top, bottom) = self.blocks("band", rows, depth);
        let across = (columns < width).then(|| self.blocks("patch", row, columns));
        let mut body = self.with_own_sums(rows.clone(), &sums, depth * columns);
        for stmt in &mut body {
            let Stmt::For(patch) = stmt else { continue };
            if let ([Stmt::For(row)], Some((_, start, end))) = (&mut patch.body[..], across) {
                *row = self.graph.part_of_loop(row, start, end, row.role);
            }
            *patch = self.graph.part_of_loop(patch, top, bottom, rows.role);
        }
        if let Some((index, ..)) = across {
            body = vec![Stmt::For(rows.like(index, Role::Tiles, body))];
        }
        Some(rows.like(down, Role::Tiles, body))
    }

    /// How many of `term` fit an `i32`.
    fn most_terms(&self, term: NodeId) -> i128 {
        i128::from(i32::MAX) / self.graph[term].range.abs().hi.max(1)
    }

    /// The variables that `nest` only adds to, each with its term if there is just one statement.
    fn sums_of(&self, nest: &Loop) -> Vec<(NodeId, Option<NodeId>)> {
        let (graph, own) = (&*self.graph, declared_in(&nest.body));
        let mut sums: Vec<(NodeId, Option<NodeId>)> = Vec::new();
        for stmt in statements(&nest.body) {
            let Stmt::Set { place, combine: Some(Op::Add), value } = *stmt else { continue };
            let variable = graph.dep_of(place);
            match sums.iter_mut().find(|sum| sum.0 == place) {
                Some(sum) => sum.1 = None,
                None if own.contains(&variable) || !matches!(variable, Dep::Local(_)) => {}
                None => sums.extend(
                    only_combined(graph, &nest.body, variable).map(|_| (place, Some(value))),
                ),
            }
        }
        sums
    }

    /// A term of a sum wider than 32 bits, as what the loop does not change times what it does.
    fn factored(&mut self, place: NodeId, term: NodeId, nest: &Loop) -> Option<(NodeId, NodeId)> {
        if self.graph[place].elem().bits() <= 32 || !nest.is_innermost() {
            return None;
        }
        let (varying, one) = (self.graph.varying_in(nest), self.graph.int(1));
        let (mut products, mut pending) = ([one; 2], vec![term]);
        while let Some(factor) = pending.pop() {
            let Node { op, traits, .. } = self.graph[factor];
            let fixed =
                self.graph.is_invariant(factor, &varying) && !traits.effectful && !traits.assumed;
            if op == Op::Mul && !fixed && self.graph[term].depth < self.graph[factor].depth + 4 {
                pending.extend(self.graph[factor].args.iter().rev());
            } else {
                let product = &mut products[usize::from(!fixed)];
                *product = self.graph.binary(Op::Mul, *product, factor);
            }
        }
        self.graph[products[1]].range.is_bounded().then_some(products.into())
    }

    fn with_own_sums(
        &mut self,
        nest: Loop,
        sums: &[(NodeId, Option<(NodeId, NodeId)>)],
        count: i128,
    ) -> Vec<Stmt> {
        let (mut before, mut after, mut body) = (Vec::new(), Vec::new(), nest.body.clone());
        let mut parts: Vec<(NodeId, NodeId)> = Vec::new();
        for &(total, factored) in sums {
            let is_own = |stmt: &Stmt| matches!(*stmt, Stmt::Set { place, .. } if place == total);
            // Sums of one term share a part, if each iteration adds to both.
            let term = factored.map(|(_, term)| term).filter(|&term| {
                body.iter().any(is_own)
                    && self.graph.is_invariant(term, &self.graph.changed_by(&body))
            });
            let part = match parts.iter().find(|part| Some(part.0) == term) {
                Some(&(_, part)) => {
                    body.retain(|stmt| !is_own(stmt));
                    part
                }
                None => {
                    let terms = factored.map_or(Range::BIT, |(_, term)| self.graph[term].range);
                    let (ty, range) = (self.graph[total].ty, terms.mul(Range::new(0, count)));
                    let (local, part) = self.graph.variable("part", ty, range);
                    before.push(Stmt::bind(local, self.graph.literal(0, ty)));
                    parts.extend(term.map(|term| (term, part)));
                    body = redirected(body, total, part, factored.map(|(_, term)| term));
                    part
                }
            };
            let value =
                factored.map_or(part, |(factor, _)| self.graph.binary(Op::Mul, factor, part));
            after.push(Stmt::Set { place: total, combine: Some(Op::Add), value });
        }
        [before, vec![Stmt::For(Loop { body, ..nest })], after].concat()
    }
}

/// `body`, adding to `part` what it added to `total`, or `term` in place of that.
fn redirected(body: Vec<Stmt>, total: NodeId, part: NodeId, term: Option<NodeId>) -> Vec<Stmt> {
    let redirect = |stmt: Stmt| match stmt {
        Stmt::Set { place, combine, value } if place == total => {
            Stmt::Set { place: part, combine, value: term.unwrap_or(value) }
        }
        _ => stmt.map_blocks(|block| redirected(block, total, part, term)),
    };
    body.into_iter().map(redirect).collect()
}
