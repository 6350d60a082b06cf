//! Innermost loops for small cores: unrolled by the macro, so that the gain survives
//! `opt-level = "s"`, with one pointer for each run of neighbouring accesses.

use super::read_ahead::Stages;
use super::value::literal;
use crate::analysis::dependence::{declared_in, only_combined, stored_places};
use crate::emit::coder::{Coder, Value};
use crate::emit::offer;
use crate::ir::*;
use proc_macro2::Ident;
use quote::quote;
use std::collections::HashMap;

const MOST_COPIES: i128 = 32;
/// Beside a call, the loop itself costs little.
const CALL_COST: usize = 32;
/// More pointers than this would not stay in registers.
const MOST_CURSORS: usize = 8;
/// The most operations that a tile's short loops are written out to.
const MOST_TILE_OPERATIONS: i128 = 400;

/// A pointer that moves with the loop, and the accesses that lie a literal distance from it.
struct Cursor {
    name: Ident,
    accesses: Vec<(NodeId, i128)>,
    /// In bytes.
    step: NodeId,
}

impl Coder<'_> {
    /// Emits `nest` and gives its number of copies, unless it is better left rolled.
    pub(super) fn unrolled_loop(&mut self, nest: &Loop) -> Option<i128> {
        if self.tuning.unrolled_operations == 0 {
            return None;
        }
        if let Some(copies) = self.written_out(nest) {
            self.notes.describe(self.graph, &nest.body);
            let quiet = self.notes.go_quiet();
            self.statements(&copies);
            self.notes.speak(quiet);
            return self.graph.literal_count(nest.index);
        }
        let flat = self.without_tile_loops(nest).filter(|_| nest.role != Role::Remainder)?;
        let (lo, hi) = self.graph.loop_bounds(nest.index);
        let count = self.graph.gap(hi, lo, 0);
        if [lo, hi, count].iter().any(|&node| !IntTy::I32.range().contains(self.graph[node].range))
        {
            return None;
        }
        let most = (self.tuning.unrolled_operations / self.operations(&flat.body).max(1)) as i128;
        // What is left of a tile is too short to repay more code.
        let most = if nest.role == Role::Lanes { 1 } else { most };
        // Stores already overlap with the reads that run ahead of them, so fewer copies will do.
        let stores = !stored_places(self.graph, &flat.body).is_empty();
        let most = if stores { most.min(MOST_COPIES / 2) } else { most };
        let copies = 1 << most.min(self.graph[count].range.hi).clamp(1, MOST_COPIES).ilog2();

        self.notes.describe(self.graph, &nest.body);
        let quiet = self.notes.go_quiet();
        let count = self.graph.with_int(Op::Max, count, 0);
        let [turns, left] = [Op::Div, Op::Mod].map(|op| self.graph.with_int(op, count, copies));
        let (counter, _) = self.counter(nest.index);
        let cursors = self.cursors(&flat);
        self.turns(&flat, turns, copies, &counter, &cursors);
        self.turns(&flat, left, 1, &counter, &cursors);
        self.notes.speak(quiet);
        Some(copies)
    }

    fn operations(&self, body: &[Stmt]) -> usize {
        let graph = &*self.graph;
        let nodes = graph.nodes_in(body).into_iter();
        let cost = |node: NodeId| match graph[node].op {
            Op::Call(_) => CALL_COST,
            Op::Math(math) if !math.is_cheap() => CALL_COST,
            Op::Div | Op::DivTrunc | Op::Mod if graph[node].elem().bits() > 32 => CALL_COST,
            Op::Select | Op::Border(_) | Op::Min | Op::Max | Op::Sat(_) => 2,
            _ => usize::from(graph[node].traits.data && !graph[node].args.is_empty()),
        };
        let extra = |stmt: &Stmt| match stmt {
            Stmt::Set { combine, .. } => usize::from(combine.is_some()),
            Stmt::If { .. } => 4,
            _ => 0,
        };
        nodes.map(cost).chain(statements(body).into_iter().map(extra)).sum()
    }

    /// The body of a loop over a tile, once for each place in the tile.
    fn written_out(&mut self, nest: &Loop) -> Option<Vec<Stmt>> {
        let count = self.graph.literal_count(nest.index).filter(|_| nest.role == Role::Lanes)?;
        if count * self.operations(&nest.body) as i128 > MOST_TILE_OPERATIONS {
            return None;
        }
        let first = self.graph.loop_bounds(nest.index).0;
        let copy = |at| {
            let value = self.graph.add_int(first, at);
            self.graph.body_at(nest, value)
        };
        Some((0..count).flat_map(copy).collect())
    }

    /// `nest` as an innermost loop, if all that is in it are loops over a tile with no vector form.
    fn without_tile_loops(&mut self, nest: &Loop) -> Option<Loop> {
        let mut body = Vec::new();
        for (at, stmt) in nest.body.iter().enumerate() {
            match stmt {
                Stmt::For(inner) => {
                    body.extend(self.written_out(inner)?);
                    let lets =
                        nest.body[..at].iter().filter(|stmt| matches!(stmt, Stmt::Let { .. }));
                    let offered = self.rehearse(|code| {
                        code.counter(nest.index);
                        code.statements(&Vec::from_iter(lets.cloned()));
                        offer(code, inner)
                    });
                    match offered {
                        Some(Ok(_)) => return None,
                        Some(Err(reason)) => self.notes.refused(inner, reason),
                        None => {}
                    }
                }
                _ => body.push(stmt.clone()),
            }
        }
        Some(nest.like(nest.index, nest.role, body)).filter(Loop::is_innermost)
    }

    fn cursors(&mut self, nest: &Loop) -> Vec<Cursor> {
        let changing = self.graph.changed_by(&nest.body);
        let mut cursors: Vec<Cursor> = Vec::new();
        for access in self.graph.accesses(self.graph.nodes_in(&nest.body)) {
            let graph = &mut *self.graph;
            let steady =
                |&at: &NodeId| graph.is_invariant(at, &changing) && !graph[at].traits.effectful;
            let step =
                graph[access].args.iter().all(steady).then(|| graph.byte_step(access, nest.index));
            let Some(step) = step.flatten().filter(|&step| graph[step].as_int() != Some(0)) else {
                continue;
            };
            let near = |cursor: &Cursor| graph.distance(cursor.accesses[0].0, access);
            match cursors.iter().map(near).enumerate().find_map(|(at, gap)| Some((at, gap?))) {
                Some((at, distance)) => cursors[at].accesses.push((access, distance)),
                None => cursors.push(Cursor {
                    name: self.fresh("cursor"),
                    accesses: vec![(access, 0)],
                    step,
                }),
            }
        }
        cursors.truncate(if cursors.len() > MOST_CURSORS { 0 } else { MOST_CURSORS });
        let first = self.graph.loop_bounds(nest.index).0;
        for Cursor { name, accesses, .. } in &cursors {
            let start = self.graph.replace(accesses[0].0, nest.index, first);
            let start = match self.graph[start].op {
                Op::Load { .. } => self.address(start),
                _ => self.address(accesses[0].0),
            };
            self.push(quote!(let mut #name = #start;));
        }
        cursors
    }

    /// A loop that goes round `turns` times, over `copies` iterations of `nest` each time.
    fn turns(
        &mut self,
        nest: &Loop,
        turns: NodeId,
        copies: i128,
        counter: &Value,
        cursors: &[Cursor],
    ) {
        if self.graph[turns].as_int() == Some(0) {
            return;
        }
        let (left, turns) = (self.fresh("left"), self.value(turns, Elem::Int(IntTy::U32)));
        let twins = if copies >= 4 { self.twin_sums(nest) } else { Vec::new() };
        let varying = self.graph.varying_in(nest);
        self.forget(&varying);
        let body = self.block(|code| code.copies(nest, copies as usize, counter, cursors, &twins));
        let (index, step) = (&counter.tokens, literal(Op::Int(copies), counter.elem));
        let (keep_rolled, rt) = (self.keep_rolled(), &self.rt);
        self.push(quote! {
            let mut #left = #rt::opaque(#turns);
            while #left != 0 {
                #keep_rolled #body
                #index = #index.wrapping_add(#step);
                #left = #left.wrapping_sub(1);
            }
        });
        self.forget(&varying);
        let merge = |&(place, value): &(_, _)| Stmt::Set { place, combine: Some(Op::Add), value };
        self.statements(&twins.iter().map(merge).collect::<Vec<_>>());
    }

    /// `copies` iterations of `nest`, each with its reads a few iterations ahead of its stores.
    fn copies(
        &mut self,
        nest: &Loop,
        copies: usize,
        counter: &Value,
        cursors: &[Cursor],
        twins: &[(NodeId, NodeId)],
    ) {
        let accesses = |cursor: &Cursor| cursor.accesses.iter().map(|access| access.0).collect();
        let pointers: Vec<Vec<_>> = cursors.iter().map(accesses).collect();
        let Stages { stages, lead, abreast } =
            Stages::of(self.graph, nest, &pointers, self.tuning.longest_lead);
        let first_stage = |accesses: &Vec<NodeId>| {
            let mut used = stages.iter().map(|stage| self.graph.nodes_in(stage));
            used.position(|used| accesses.iter().any(|access| used.contains(access))).unwrap_or(0)
        };
        let first_stages: Vec<_> = pointers.iter().map(first_stage).collect();

        let (mut seen, mut substitutions) = (vec![HashMap::new(); cursors.len()], Vec::new());
        for copy in 0..copies {
            // An index of its own keeps the ranges that were found for the loop's.
            let (lo, hi) = self.graph.loop_bounds(nest.index);
            let index = self.graph.part_of_index(nest.index, lo, hi);
            let (first, ahead) = (&counter.tokens, literal(Op::Int(copy as i128), counter.elem));
            let value = Value { tokens: quote!(#first.wrapping_add(#ahead)), elem: counter.elem };
            self.bound.insert(self.graph.dep_of(index), value);
            let twins = twins.iter().copied().filter(|_| copy % 2 == 1);
            substitutions
                .push(Substitution::of(self.graph, twins).with(self.graph, nest.index, index));
        }
        let groups = copies.div_ceil(abreast);
        for time in 0..groups + lead * (stages.len() - 1) {
            for (stage, body) in stages.iter().enumerate() {
                let Some(group) = time.checked_sub(stage * lead).filter(|&group| group < groups)
                else {
                    continue;
                };
                let group = group * abreast..copies.min((group + 1) * abreast);
                for copy in group.clone() {
                    for at in (0..cursors.len()).filter(|&at| first_stages[at] == stage) {
                        self.aim(
                            &cursors[at],
                            copy as i128,
                            &mut substitutions[copy],
                            &mut seen[at],
                        );
                    }
                }
                // The statements of an early stage do not affect other iterations.
                let size = if stage + 1 < stages.len() { 1 } else { body.len().max(1) };
                let iterations = &mut substitutions[group];
                body.chunks(size).for_each(|part| self.abreast(part, iterations));
                if stage + 1 < stages.len() {
                    self.end_phase(body, iterations);
                }
            }
        }
        // A literal step goes into the offsets, so its cursor moves only after the last copy.
        for Cursor { name, step, .. } in cursors {
            if self.graph[*step].as_int().is_some() {
                let bytes = self.graph.with_int(Op::Mul, *step, copies as i128);
                self.advance(name, bytes);
            }
        }
    }

    /// A second variable for a lone float sum, so that each addition need not wait for the last.
    fn twin_sums(&mut self, nest: &Loop) -> Vec<(NodeId, NodeId)> {
        let own = declared_in(&nest.body);
        let is_sum = |dep: &Dep| {
            matches!(*dep, Dep::Local(local) if self.graph.locals[local.0].ty.is_float())
                && !own.contains(dep)
                && only_combined(self.graph, &nest.body, *dep) == Some(Op::Add)
        };
        let sums: Vec<_> = self.graph.changed_by(&nest.body).into_iter().filter(is_sum).collect();
        let [Dep::Local(sum)] = sums[..] else { return Vec::new() };
        let sum = self.graph.local(sum);
        let ty = self.graph[sum].ty;
        let ((local, twin), zero) =
            (self.graph.variable("twin", ty, Range::BIT), self.graph.literal(0, ty));
        self.statements(&[Stmt::bind(local, zero)]);
        vec![(sum, twin)]
    }

    /// Says where each of the cursor's accesses is in one copy of the body. One to an element in
    /// `seen`, which an earlier copy reached, becomes that copy's access.
    fn aim(
        &mut self,
        cursor: &Cursor,
        copy: i128,
        substitution: &mut Substitution,
        seen: &mut HashMap<i128, NodeId>,
    ) {
        let (name, step) = (&cursor.name, self.graph[cursor.step].as_int());
        // A step that is not a literal moves the cursor now, before this copy's later stages.
        let name = self.bind("at", quote!(#name));
        if step.is_none() {
            self.advance(&cursor.name, cursor.step);
        }
        for &(access, distance) in &cursor.accesses {
            let item = i128::from(self.graph.place_type(access).bits() / 8);
            let bytes = (distance * item).wrapping_add(copy.wrapping_mul(step.unwrap_or(0)));
            let mut own = substitution.node(self.graph, access);
            if step.is_some() && !self.graph[access].traits.pinned {
                own = *seen.entry(bytes).or_insert(own);
                substitution.insert(self.graph, access, own);
            }
            let bytes = literal(Op::Int(bytes), self.word());
            self.scope().cursors.insert(own, quote!(#name.wrapping_byte_offset(#bytes as isize)));
        }
    }

    fn advance(&mut self, cursor: &Ident, bytes: NodeId) {
        let (bytes, rt) = (self.offset(bytes), &self.rt);
        self.push(quote!(#cursor = #rt::pinned(#cursor.wrapping_byte_offset(#bytes as isize));));
    }
}
