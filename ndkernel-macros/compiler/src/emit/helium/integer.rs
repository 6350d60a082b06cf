//! Integer instructions, each in the narrowest lanes that the ranges allow.

use super::machine::*;
use super::opcode::{Opcode::*, *};
use super::select::*;
use crate::ir::*;
use crate::vector::idioms::{Blend, Clamp, Halving};
use crate::vector::{Field, Form, Idiom, Shift};

impl Selector<'_> {
    pub fn integer(&mut self, node: NodeId, width: u32) -> Selected<Parts> {
        let own = self.holding(&[node]);
        let mut known = [8, 16, 32].into_iter().filter(|&other| other > width || other >= own.bits);
        if let Some((parts, from)) =
            known.find_map(|other| Some((self.body.values.get(&(node, other))?, other)))
        {
            return Ok(self.resized(parts.clone(), from, width, own.signed));
        }
        let form = self.form(node);
        let (least, args) = self.needs(node, &form);
        let under: Vec<_> = args.into_iter().map(|arg| self.widest(arg)).collect();
        let widest = under.iter().copied().max().unwrap_or(0);
        let working = match form {
            Form::Pair(..) | Form::High { .. } => least,
            Form::Plain if self.loads_at_any_width(node) => width.max(least),
            // Narrowing one result is cheaper than narrowing several operands.
            _ if under.iter().filter(|&&arg| arg > width).count() > 1 => widest.max(least),
            _ => width.min(own.bits.max(widest)).max(least),
        };
        if working > 32 {
            return self.too_wide(node);
        }
        let mut signed = own.signed;
        let parts = match form {
            Form::Same(same) => self.at(same, working)?,
            // A reason should name what the user wrote.
            Form::InWords { same, .. } => {
                self.at(same, working).or_else(|_| self.too_wide(node))?
            }
            Form::Lagging(later) => self.lagging(node, later, working)?,
            Form::Sum(sum) => self.weighted(&sum, working)?,
            Form::Shift(shift) => {
                let (value, signed) =
                    (self.at(shift.value, working)?, self.holding(&[shift.value]).signed);
                return Ok(self.shifted(value, shift, IntTy { bits: working, signed }, width));
            }
            Form::Fields(fields) => return self.joined(node, &fields, working, width),
            Form::Blend(blend, ty) => self.blended(&blend, IntTy { bits: working, ..ty })?,
            Form::Pair(Idiom::RoundingShift, ty, [value, count]) => {
                signed = ty.signed;
                let count = self.graph.unary(Op::Neg, count);
                self.shifted_left(Vrshl, value, count, working)?
            }
            Form::Pair(idiom, ty, [a, b]) => {
                let (opcode, (a, b)) = match idiom {
                    Idiom::SaturatingSub => (Vqsub, (a, b)),
                    Idiom::SaturatingAdd => (Vqadd, self.scalar_last(a, b)),
                    Idiom::HalvingAdd => (Vhadd { rounds: false }, self.scalar_last(a, b)),
                    Idiom::FixedPointProduct { rounds } => {
                        (Vqdmulh { rounds }, self.scalar_last(a, b))
                    }
                    _ => unreachable!("{idiom:?} has a form of its own"),
                };
                let (a, b) = (self.at(a, working)?, self.operand(b, working)?);
                signed = ty.signed;
                self.each(opcode.on(Lane::exact(signed, working)), &[&a, &b])
            }
            Form::High { rounds, ty, factors, count } => {
                let product = Vmulh { rounds }.on(Lane::exact(ty.signed, working));
                let high = self.apply(product, &factors, working)?;
                let shift = Shift { value: node, count, rounds: false };
                return Ok(self.shifted(high, shift, ty, width));
            }
            Form::Clamp(clamp) => match self.saturated(node, width.min(own.bits))? {
                Some(parts) => {
                    return Ok(self.resized(parts, width.min(own.bits), width, own.signed));
                }
                None => self.clamped(clamp, working)?,
            },
            Form::Plain => self.plain(node, working)?,
        };
        self.body.values.insert((node, working), parts.clone());
        Ok(self.resized(parts, working, width, signed))
    }

    /// `node` for a store of `bits` bits. If its lanes are wider, their other bits are unspecified.
    pub fn low_bits(&mut self, node: NodeId, bits: u32) -> Selected<Parts> {
        let width = bits.max(self.narrowest());
        if bits < width && !self.is_scalar(node) && self.graph[node].ty == Ty::Int {
            let op = self.graph[node].op;
            match op {
                Op::Wrap(ty) if ty.bits >= bits => {
                    return self.low_bits(self.graph[node].args[0], bits);
                }
                Op::Load { .. } if let Some(parts) = self.unmasked_load(node, bits)? => {
                    return Ok(parts);
                }
                _ if let Form::Same(same) = self.form(node) => return self.low_bits(same, bits),
                _ if let Form::InWords { same, .. } = self.form(node) => {
                    return self.low_bits(same, bits).or_else(|_| self.too_wide(node));
                }
                _ if let Some(parts) = self.saturated(node, bits)? => return Ok(parts),
                _ => {}
            }
        }
        self.at(node, width)
    }

    /// `node` through saturating narrows, if it is a clamp to a type of `bits` bits.
    fn saturated(&mut self, node: NodeId, bits: u32) -> Selected<Option<Parts>> {
        let Form::Clamp(clamp) = self.form(node) else { return Ok(None) };
        let to = IntTy { bits, signed: self.graph[node].range.lo < 0 };
        let keeps_sign = |from: IntTy| from.bits > bits && (from.signed || !to.signed);
        if !clamp.saturates_to(self.graph, to.range()) {
            return Ok(None);
        }
        // A first narrowing can do a shift too, by up to half its lanes' width.
        let fuses = |count: u32, from: IntTy| 2 * count <= from.bits && keeps_sign(from);
        let form = if self.is_shared(clamp.value) { Form::Plain } else { self.form(clamp.value) };
        let (mut parts, mut from, mut how) = match form {
            Form::Shift(Shift { value, count, rounds }) if fuses(count, self.holding(&[value])) => {
                let from = self.holding(&[value]);
                let how = Narrowing { shift: count, rounds, ..Narrowing::default() };
                (self.at(value, from.bits)?, from, how)
            }
            Form::Blend(ref blend, from)
                if let Some(last @ &[.., Halving { term: None, rounds }]) =
                    blend.runs(from).last()
                    && fuses(last.len() as u32, from) =>
            {
                let how = Narrowing { shift: last.len() as u32, rounds, ..Narrowing::default() };
                let steps = blend.steps[..blend.steps.len() - last.len()].to_vec();
                (self.blended(&Blend { first: blend.first, steps }, from)?, from, how)
            }
            _ => {
                let from = self.holding(&[clamp.value]);
                if !keeps_sign(from) {
                    return Ok(None);
                }
                (self.at(clamp.value, from.bits)?, from, Narrowing::default())
            }
        };
        // Two narrowings would each be waited for, and these two shifts are not.
        if 4 * bits == self.narrowest() && from.signed == to.signed && how.shift == 0 {
            let (spare, lane) = (from.bits - bits, Lane::Exact(from));
            let raised = self.each(Vqshl(spare).on(lane), &[&parts]);
            return Ok(Some(self.each(Vshr { count: spare, rounds: false }.on(lane), &[&raised])));
        }
        while from.bits > bits {
            let step = Narrowing { saturates: true, drops_sign: from.signed != to.signed, ..how };
            parts = self.narrowed(step, Lane::Exact(from), &parts);
            (from, how) = (IntTy { bits: from.bits / 2, ..to }, Narrowing::default());
        }
        Ok(Some(parts))
    }

    fn clamped(&mut self, Clamp { value, limits }: Clamp, width: u32) -> Selected<Parts> {
        let held = self.graph[value].range;
        let (mut parts, ty) = (self.at(value, width)?, Lane::exact(held.lo < 0, width));
        if !held.contains(limits) {
            let only = self.graph.int(limits.lo);
            return self.at(only, width);
        }
        for (opcode, limit, end) in [(Vmax, limits.lo, held.lo), (Vmin, limits.hi, held.hi)] {
            if limit != end {
                let limit = self.graph.int(limit);
                let limit = self.at(limit, width)?;
                parts = self.each(opcode.on(ty), &[&parts, &limit]);
            }
        }
        Ok(parts)
    }

    /// `value`, which `from` holds exactly, shifted right and brought to lanes of `width`.
    fn shifted(&mut self, value: Parts, shift: Shift, from: IntTy, width: u32) -> Parts {
        let Shift { count, rounds, .. } = shift;
        let (parts, bits) = match count {
            0 => (value, from.bits),
            _ if width < from.bits && 2 * count <= from.bits => {
                let how = Narrowing { shift: count, rounds, ..Narrowing::default() };
                (self.narrowed(how, Lane::Int(from.bits), &value), from.bits / 2)
            }
            // Rounding leaves nothing of a value that is shifted by more than its width.
            _ if shift.rounds && count > from.bits => {
                (self.each(Veor.into(), &[&value, &value]), from.bits)
            }
            _ => {
                let shift = Vshr { count: count.min(from.bits), rounds };
                (self.each(shift.on(Lane::Exact(from)), &[&value]), from.bits)
            }
        };
        self.resized(parts, bits, width, from.signed)
    }

    /// Stacks the fields from the top of the lanes down, and then shifts them into place.
    fn joined(&mut self, node: NodeId, fields: &[Field], bits: u32, width: u32) -> Selected<Parts> {
        let (mut stack, mut filled) = (Parts::new(), 0);
        for field in fields {
            let spare = bits - field.from - field.length;
            let raised = self.graph.with_int(Op::Shl, field.source, spare.into());
            let raised = self.at(raised, bits)?;
            let insert = Vsri(filled).on(Lane::Bits(bits));
            stack = if filled == 0 { raised } else { self.each_onto(insert, &stack, &[&raised]) };
            filled += field.length;
        }
        let shift = Shift { value: node, count: bits - filled, rounds: false };
        Ok(self.shifted(stack, shift, IntTy { bits, signed: false }, width))
    }

    fn blended(&mut self, blend: &Blend, ty: IntTy) -> Selected<Parts> {
        let (mut parts, lane) = (self.at(blend.first, ty.bits)?, Lane::Exact(ty));
        for run in blend.runs(ty) {
            let last = run[run.len() - 1];
            let rounds = last.rounds;
            parts = match last.term {
                Some(term) => {
                    let term = self.at(term, ty.bits)?;
                    self.each(Vhadd { rounds }.on(lane), &[&parts, &term])
                }
                None => self.each(Vshr { count: run.len() as u32, rounds }.on(lane), &[&parts]),
            };
        }
        Ok(parts)
    }

    fn plain(&mut self, node: NodeId, width: u32) -> Selected<Parts> {
        let (op, args) = (self.graph[node].op, self.graph[node].args.clone());
        let lane = match op {
            Op::Load { .. } => return self.load(node, width),
            Op::Index(_) => return self.index(node, width),
            Op::Select => return self.choice(node, width),
            Op::Wrap(ty) => return self.wrapped(args[0], ty, width),
            Op::Shl => return self.shifted_left(VshlBy, args[0], args[1], width),
            Op::Shr => {
                let count = self.graph.unary(Op::Neg, args[1]);
                return self.shifted_left(VshlBy, args[0], count, width);
            }
            Op::Div => return self.quotient(node),
            Op::Sat(ty) if ty.bits == 32 => return self.float_to_integer(args[0], ty),
            Op::Not | Op::And | Op::Or | Op::Xor => Lane::Whole,
            Op::Abs | Op::Min | Op::Max | Op::AbsDiff => {
                Lane::exact(self.holding(&args).signed, width)
            }
            _ => return self.no_instruction(node),
        };
        self.apply(Opcode::of(op).on(lane), &args, width)
    }

    fn index(&mut self, node: NodeId, width: u32) -> Selected<Parts> {
        if self.outer.is_some_and(|outer| outer.index == node)
            && let Some(value) = self.outer_index()
        {
            return Ok(vec![self.op(Vdup.on(Lane::Bits(width)), &[value]); self.parts(width)]);
        }
        // A tile has no loop of its own before which to start a counter.
        if node != self.body.index || !self.resident.is_empty() {
            return self.no_instruction(node);
        }
        let parts = self.parts(width);
        let part = |selector: &mut Self, at: usize| {
            let first = selector.graph.add_int(selector.body.first, at as i128);
            let (first, counter) = (selector.scalar(first), selector.program.register(EVEN));
            selector.push_to(selector.body.before, Inst::copy(counter, first));
            let result = selector.program.register(VECTORS);
            selector.push(counting(result, counter, width, parts));
            let skipped = selector.body.turn - i128::from(selector.body.lanes);
            if skipped > 0 {
                selector.push(Inst::updating(Offset(skipped), counter, &[]));
            }
            result
        };
        Ok((0..parts).map(|at| part(self, at)).collect())
    }

    fn wrapped(&mut self, value: NodeId, ty: IntTy, width: u32) -> Selected<Parts> {
        let mut parts = self.at(value, width)?;
        for bits in [8, 16].into_iter().filter(|bits| (ty.bits..width).contains(bits)) {
            parts = self.each(Vmovl(Half::Bottom).on(Lane::exact(ty.signed, bits)), &[&parts]);
        }
        Ok(parts)
    }

    /// Helium shifts right by a negative count.
    fn shifted_left(
        &mut self,
        opcode: Opcode,
        value: NodeId,
        count: NodeId,
        width: u32,
    ) -> Selected<Parts> {
        let shift = opcode.on(Lane::exact(self.holding(&[value]).signed, width));
        let (value, by) = (self.at(value, width)?, self.operand(count, width)?);
        Ok(match self.program.is_vector(by[0]) {
            true => self.each(shift, &[&value, &by]),
            false => self.each_onto(shift, &value, &[&by]),
        })
    }

    /// Division by an invariant, as the high half of a product with its reciprocal.
    fn quotient(&mut self, node: NodeId) -> Selected<Parts> {
        let (dividend, divisor) = (self.graph[node].args[0], self.graph[node].args[1]);
        let fits = Range::SIZE.contains(self.graph[dividend].range)
            && Range::new(1, u32::MAX.into()).contains(self.graph[divisor].range);
        if !fits || !self.is_fixed(divisor) {
            return self.no_instruction(node);
        }
        let doubled = self.graph.with_int(Op::Mul, dividend, 2);
        let doubled = self.at(doubled, 32)?;
        let (factor, vector) =
            (self.import(Import::Reciprocal(divisor)), self.program.register(VECTORS));
        self.push_to(self.setup, Inst::writing(Vdup.on(Lane::Bits(32)), vector, &[factor]));
        let product = Vmulh { rounds: false }.on(Lane::Exact(IntTy::U32));
        let high = self.each(product, &[&doubled, &vec![vector; doubled.len()]]);
        let count = vec![self.import(Import::ReciprocalShift(divisor)); high.len()];
        Ok(self.each_onto(VshlBy.on(Lane::Exact(IntTy::U32)), &high, &[&count]))
    }
}
