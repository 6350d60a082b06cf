//! Reductions. Integer sums go straight into general registers; the others keep a vector of
//! partial results, which is folded once the loops are done.

use super::machine::*;
use super::opcode::{Opcode::*, *};
use super::select::*;
use crate::ir::*;
use crate::vector::{Search, Total, neutral};

pub struct Accumulator {
    total: Total,
    /// For a vector, its lane type. Which copy of an unrolled loop it serves tells them apart too.
    lanes: Option<IntTy>,
    copy: usize,
    regs: Vec<Reg>,
}

const HALF: Range = Range::new(0, u32::MAX as i128);

impl Selector<'_> {
    pub fn total(&mut self, total: Total, copy: usize) -> Selected<()> {
        match (self.graph[total.place].ty, total.op) {
            (Ty::Int, Op::Add) => self.integer_sum(total),
            (Ty::Int | Ty::Bool, _) => self.integer_total(total),
            _ => self.float_total(total, copy),
        }
    }

    fn known(&self, total: Total, lanes: Option<IntTy>, copy: usize) -> Option<Vec<Reg>> {
        let is_it = |known: &&Accumulator| {
            (known.total.place, known.lanes, known.copy) == (total.place, lanes, copy)
        };
        self.accumulators.iter().find(is_it).map(|known| known.regs.clone())
    }

    /// A node for the value that `reg` ends with.
    pub fn output(&mut self, reg: Reg, ty: Ty, range: Range) -> NodeId {
        let node = self.graph.opaque(ty, range);
        self.program.outputs.push((reg, node));
        node
    }

    /// The one or two registers of a sum. Unless a head starts it, it goes on from the variable's
    /// present value.
    fn sum_registers(&mut self, total: Total) -> Selected<Vec<Reg>> {
        if let Some(known) = self.known(total, None, 0) {
            return Ok(known);
        }
        let place = total.place;
        let Elem::Int(ty @ IntTy { bits: ..=64, .. }) = self.graph[place].elem() else {
            return self.too_wide(place);
        };
        let is_fresh = self.body.is_head;
        let register = |selector: &mut Self, start: NodeId, bank: Bank| match is_fresh {
            true => selector.program.register(bank),
            false => selector.variable(Import::Value(start), bank),
        };
        let mut regs = vec![register(self, place, EVEN)];
        let mut value = self.output(regs[0], Ty::Int, HALF);
        if ty.bits == 64 {
            let high = self.graph.with_int(Op::Shr, place, 32);
            regs.push(register(self, high, ODD));
            let high = self.output(regs[1], Ty::Int, IntTy { bits: 32, ..ty }.range());
            let high = self.graph.with_int(Op::Shl, high, 32);
            value = self.graph.binary(Op::Or, high, value);
        }
        self.after.push(Stmt::Set { place, combine: is_fresh.then_some(Op::Add), value });
        self.accumulators.push(Accumulator { total, lanes: None, copy: 0, regs: regs.clone() });
        Ok(regs)
    }

    fn integer_sum(&mut self, total: Total) -> Selected<()> {
        let regs = self.sum_registers(total)?;
        let sum = self.forms.sum(self.graph, total.term);
        // Summing narrow terms one by one spares widening their sum.
        let widths = sum.terms.iter().map(|&(term, _)| self.summed_width(term).bits).max();
        let splits = sum.constant == 0
            && sum.terms.iter().all(|term| term.1 == 1)
            && widths < Some(self.summed_width(total.term).bits);
        let terms =
            if splits { sum.terms.iter().map(|term| term.0).collect() } else { vec![total.term] };
        terms.into_iter().try_for_each(|term| self.add_across(term, &regs))
    }

    fn summed_width(&mut self, term: NodeId) -> IntTy {
        self.forms
            .summed_factors(self.graph, term)
            .map_or_else(|| self.holding(&[term]), |factors| factors.1)
    }

    /// Adds the lanes of `term` to the one or two registers of `sum`.
    pub fn add_across(&mut self, mut term: NodeId, sum: &[Reg]) -> Selected<()> {
        let (is_long, mut condition) = (sum.len() == 2, None);
        if let (Op::Select, &[test, then, otherwise]) =
            (self.graph[term].op, &self.graph[term].args[..])
            && self.graph[otherwise].as_int() == Some(0)
            && !self.is_shared(term)
        {
            (term, condition) = (then, Some(test));
        }
        let (mut factors, mut ty) = match self.forms.summed_factors(self.graph, term) {
            Some((factors, ty)) => (factors.to_vec(), ty),
            None => (vec![term], self.holding(&[term])),
        };
        ty.bits =
            condition.map_or(ty.bits, |condition| ty.bits.max(self.condition_width(condition)));
        if is_long && ty.bits < 32 {
            // Only words can be added to a long sum as they are, and bytes not even as products.
            ty.bits = 16;
            factors.resize(2, self.graph.int(1));
        } else if !is_long {
            ty.bits = ty.bits.min(32);
        }
        let factors = factors
            .into_iter()
            .map(|factor| self.at(factor, ty.bits))
            .collect::<Selected<Vec<_>>>()?;
        for part in 0..factors[0].len() {
            let args = factors.iter().map(|factor| (factor[part], Mode::Read));
            let mut so_far = self.program.blocks.iter().flat_map(|block| &block.insts);
            let starts = self.body.is_head && !so_far.any(|inst| inst.writes(sum[0]));
            let mode = if starts { Mode::Write } else { Mode::Update };
            let operands = sum.iter().map(|&reg| (reg, mode)).chain(args).collect();
            let opcode = SumAcross { products: factors.len() == 2, long: is_long, adds: !starts };
            self.push_if(Inst::of(opcode.on(Lane::Exact(ty)), operands), condition, ty.bits, part)?;
        }
        Ok(())
    }

    fn partial_results(&mut self, total: Total, ty: IntTy, copy: usize, start: NodeId) -> Reg {
        if let Some(known) = self.known(total, Some(ty), copy) {
            return known[0];
        }
        let reg = self.program.register(VECTORS);
        self.fill(0, reg, Constant::Splat(start), ty.bits);
        self.accumulators.push(Accumulator { total, lanes: Some(ty), copy, regs: vec![reg] });
        reg
    }

    fn integer_total(&mut self, mut total: Total) -> Selected<()> {
        if self.graph[total.place].ty == Ty::Bool {
            total.op = match total.op {
                Op::And => Op::Min,
                Op::Or => Op::Max,
                _ => return self.no_instruction(total.term),
            };
        }
        let (held, range) = (self.holding(&[total.term]), self.graph[total.term].range);
        let (lane, ty) = match total.op {
            Op::Min | Op::Max => (Lane::Exact(held), held),
            _ if self.graph[total.place].elem().bits() > 32 => return self.too_wide(total.place),
            Op::Mul => (Lane::Int(32), IntTy::U32),
            Op::And | Op::Or | Op::Xor => (Lane::Whole, IntTy::U32),
            _ => return self.no_instruction(total.term),
        };
        let (terms, start) =
            (self.at(total.term, ty.bits)?, self.graph.int(neutral(total.op, range)));
        let partial = self.partial_results(total, ty, 0, start);
        terms.into_iter().for_each(|term| self.combine(total.op, lane, partial, term));
        Ok(())
    }

    /// In place, so that lanes that are switched off keep what they had.
    fn combine(&mut self, op: Op, lane: Lane, partial: Reg, term: Reg) {
        self.push(Inst::updating(Opcode::of(op).on(lane), partial, &[term]));
    }

    fn float_total(&mut self, total: Total, copy: usize) -> Selected<()> {
        let start = match total.op {
            Op::Add => self.graph.float(-0.0, -0.0, Ty::F32),
            _ => self.graph.identity(total.op, total.place),
        };
        let partial = self.partial_results(total, IntTy::U32, copy, start);
        if total.op == Op::Add {
            return self.add_floats(&vec![partial; self.body.lanes as usize / 4], total.term);
        }
        for term in self.at(total.term, 32)? {
            self.combine_floats(total.op, partial, term, Some(total.term));
        }
        Ok(())
    }

    /// Adds each part of `term` to its own of `sums`. A sum whose order is free may fuse too.
    pub fn add_floats(&mut self, sums: &[Reg], term: NodeId) -> Selected<()> {
        if let Some(([a, b], _)) = self.factors(term).filter(|_| self.graph[term].ty == Ty::F32) {
            let (a, b) = (self.at(a, 32)?, self.operand(b, 32)?);
            for (part, &sum) in sums.iter().enumerate() {
                self.push(Inst::updating(Vfma.on(Lane::Float), sum, &[a[part], b[part]]));
            }
        } else {
            let terms = self.at(term, 32)?;
            sums.iter()
                .zip(terms)
                .for_each(|(&sum, term)| self.combine(Op::Add, Lane::Float, sum, term));
        }
        Ok(())
    }

    fn combine_floats(&mut self, op: Op, partial: Reg, mut term: Reg, source: Option<NodeId>) {
        match op {
            Op::Add | Op::Mul => self.combine(op, Lane::Float, partial, term),
            Op::NanMin | Op::NanMax => {
                // A signalling NaN would wipe out the lane's result so far. Arithmetic gives none.
                let is_quiet = |node: NodeId| {
                    matches!(self.graph[node].op, Op::Add | Op::Sub | Op::Mul | Op::Convert)
                };
                match source.filter(|&node| !is_quiet(node)) {
                    Some(_) if self.watches_invalid.is_some() => self.watches_invalid = Some(true),
                    Some(_) => term = self.op(Vmaxnm.on(Lane::Float), &[term, term]),
                    None => {}
                }
                self.combine(op, Lane::Float, partial, term);
            }
            _ => {
                self.compare_extremes(op, partial, term, false);
                self.push(Inst::updating(Vorr, partial, &[term, term]).only_if(true));
            }
        }
    }

    /// Folds each vector of partial results, and adds what combines that with its variable.
    pub fn finish_totals(&mut self) {
        let mut waiting = std::mem::take(&mut self.accumulators);
        while let Some(Accumulator { total, lanes, regs, .. }) = waiting.pop() {
            let (Some(ty), partial, Total { place, op, term }) = (lanes, regs[0], total) else {
                continue;
            };
            let kind = self.graph[place].ty;
            if kind.is_float() {
                for other in waiting.extract_if(.., |other| other.total.place == place) {
                    self.combine_floats(op, partial, other.regs[0], None);
                }
            }
            let mut lanes = 0..4;
            if kind.is_float() && op == Op::Add {
                self.push(Inst::updating(AddLanesUp, partial, &[]));
                lanes = 0..1;
            } else if !kind.is_float() && matches!(op, Op::Min | Op::Max) {
                let extreme = self.extreme_across(op, partial, ty, self.graph[term].range);
                let mut value = self.output(extreme, Ty::Int, self.graph[term].range);
                let mut op = op;
                if kind == Ty::Bool {
                    value = self.graph.with_int(Op::Compare(Comparison::NotEqual), value, 0);
                    op = if op == Op::Min { Op::And } else { Op::Or };
                }
                self.after.push(Stmt::Set { place, combine: Some(op), value });
                continue;
            }
            for lane in lanes {
                let reg = self.program.register(SCALARS);
                self.push(Inst::writing(FromLane(lane), reg, &[partial]));
                let value = self.output(reg, kind, if kind == Ty::Int { HALF } else { Range::BIT });
                self.after.push(Stmt::Set { place, combine: Some(op), value });
            }
        }
    }

    /// The least or greatest of lanes within `range`.
    fn extreme_across(&mut self, op: Op, vector: Reg, ty: IntTy, range: Range) -> Reg {
        let opcode = if op == Op::Min { Vminv } else { Vmaxv };
        let start = self.graph.int(neutral(op, range));
        let reg = self.variable(Import::Value(start), SCALARS);
        self.push(Inst::updating(opcode.on(Lane::Exact(ty)), reg, &[vector]));
        reg
    }

    /// Keeps each lane's best term, and how far into the loop it first came.
    pub fn search(&mut self, search: Search) -> Selected<[Reg; 2]> {
        let (width, range) = (self.narrowest(), self.graph[search.term].range);
        let count = self.graph.count_range(&[self.body.index]).hi;
        let held = self.holding(&[search.term]);
        if held.bits > width || count > 1 << width {
            self.body.needs_whole_vectors = true;
        }
        let [best, position, here] = [(); 3].map(|()| self.program.register(VECTORS));
        let worst = self.graph.int(neutral(search.op, range));
        let (zero, counter) = (self.graph.int(0), self.program.register(EVEN));
        self.fill(self.body.before, best, Constant::Splat(worst), width);
        self.fill(self.body.before, position, Constant::Splat(zero), width);
        self.push_to(self.body.before, Inst::writing(Set(0), counter, &[]));
        let term = self.at(search.term, held.bits)?[0];
        self.push(counting(here, counter, width, 1));
        let above = Vcmp(if held.signed { Condition::Gt } else { Condition::Hi });
        self.push(Inst::reading(
            above.on(Lane::exact(held.signed, width)),
            &if search.op == Op::Min { [best, term] } else { [term, best] },
        ));
        self.body.predicate = None;
        for (kept, new) in [(best, term), (position, here)] {
            self.push(Inst::updating(Vorr, kept, &[new, new]).only_if(true));
        }
        Ok([best, position])
    }

    /// Finds the earliest of the lanes that hold the best term.
    pub fn finish_search(&mut self, search: Search, [best, position]: [Reg; 2]) {
        let (ty, range) = (self.holding(&[search.term]), self.graph[search.term].range);
        let extreme = self.extreme_across(search.op, best, ty, range);
        self.push(Inst::reading(Vcmp(Condition::Eq).on(Lane::Int(ty.bits)), &[best, extreme]));
        let latest = self.graph.int(-1);
        let earliest = self.variable(Import::Value(latest), SCALARS);
        self.push(
            Inst::updating(Vminv.on(Lane::exact(false, ty.bits)), earliest, &[position])
                .only_if(true),
        );

        let count = self.graph.count_range(&[self.body.index]).hi;
        let (value, passed) = (
            self.output(extreme, Ty::Int, range),
            self.output(earliest, Ty::Int, Range::new(0, count)),
        );
        let at = self.graph.binary(Op::Add, self.body.first, passed);
        let then = vec![Stmt::set(search.best, value), Stmt::set(search.at, at)];
        self.after.push(Stmt::If {
            condition: self.graph.beats(search.op, value, search.best),
            then,
            otherwise: Vec::new(),
        });
    }
}
