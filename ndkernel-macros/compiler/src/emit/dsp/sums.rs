//! Sums and products within each lane.
//!
//! Where the ranges rule out a carry from one lane into the next, plain 32-bit instructions do the
//! work: they can shift an operand or multiply on the way, and the M7 issues two at once.

use super::arithmetic::Vector;
use super::opcode::{I16, Opcode, Overflow, low_bits, splat};
use super::select::{Form, Selector};
use super::term::{Term, holder};
use super::word::{Inst, Word};
use crate::ir::{IntTy, Range};
use std::collections::BTreeMap;

#[derive(Clone)]
struct Part {
    words: Vector,
    range: Range,
}

/// The lanes that a sum is computed in.
#[derive(Clone, Copy)]
struct Room {
    ty: IntTy,
    /// No partial sum passes this.
    ceiling: i128,
}

impl Room {
    fn has_no_carry(self, range: Range) -> bool {
        self.ty.bits == 32 || self.ty.range().contains(range)
    }

    fn capped(self, range: Range) -> Range {
        range.min(Range::exactly(self.ceiling))
    }
}

impl Selector<'_> {
    pub fn weighted_sum(
        &mut self,
        operands: &[Vec<Term>],
        weights: &[i128],
        range: Range,
        form: Form,
    ) -> Vector {
        let mut parts = Vec::new();
        for (lanes, &weight) in operands.iter().zip(weights) {
            parts.push((
                Part { words: self.vector(lanes, form), range: self.terms.hull(lanes) },
                weight,
            ));
        }
        let only_grows = parts.iter().all(|(part, weight)| part.range.lo >= 0 && *weight > 0);
        let ceiling = if only_grows { range.hi } else { i128::MAX };
        let room = Room { ty: IntTy { bits: form.bits(), signed: false }, ceiling };

        // An invariant comes last in a sum. As the start of a chain of `uxtab16` or `mla` it is free.
        let mut candidates = vec![self.signed_total(&parts, range, room)];
        if let [rest @ .., (last, 1)] = &parts[..]
            && !rest.is_empty()
            && self.words.is_invariant(last.words[0])
        {
            let range = rest.iter().fold(Range::exactly(0), |all, (part, weight)| {
                all.add(part.range.mul(Range::exactly(*weight)))
            });
            let words = self.signed_total(rest, range, room);
            candidates.push(self.add(&Part { words, range: room.capped(range) }, last, room).words);
        }
        self.words.cheapest(candidates).expect("a candidate")
    }

    fn signed_total(&mut self, parts: &[(Part, i128)], range: Range, room: Room) -> Vector {
        let [plus, minus] = [1, -1].map(|sign| {
            let mut by_weight: BTreeMap<i128, Vec<&Part>> = BTreeMap::new();
            for (part, weight) in parts.iter().rev().filter(|part| part.1.signum() == sign) {
                by_weight.entry(weight.abs()).or_default().push(part);
            }
            let mut total: Option<Part> = None;
            for (weight, like) in by_weight {
                let group =
                    like[1..].iter().fold(like[0].clone(), |all, next| self.add(&all, next, room));
                let scaled = self.scale(group, weight, room);
                total = Some(total.map_or(scaled.clone(), |total| self.add(&total, &scaled, room)));
            }
            total.unwrap_or_else(|| Part { words: self.splat(32, 0), range: Range::exactly(0) })
        });
        let plain = [plus.range, minus.range, range].iter().all(|&range| room.has_no_carry(range));
        let subtract = if plain { Opcode::Sub } else { Opcode::SubLanes(room.ty, Overflow::Wrap) };
        let difference = self.each(subtract, &[&plus.words, &minus.words]);
        if plain || room.ty.bits != 16 || minus.range == Range::exactly(0) {
            return difference;
        }
        // `sxtab16` adds as it widens, and a negation serves all that take the same thing away.
        let zero = self.splat(32, 0);
        let words = self.each(subtract, &[&zero, &minus.words]);
        let sum = self.add(&plus, &Part { words, range: minus.range.neg() }, room).words;
        self.words.cheapest([sum, difference]).expect("a candidate")
    }

    fn add(&mut self, a: &Part, b: &Part, room: Room) -> Part {
        let range = room.capped(a.range.add(b.range));
        let plain = [a.range, b.range, range].iter().all(|&range| room.has_no_carry(range));
        let add = if plain { Opcode::Add } else { Opcode::AddLanes(room.ty, Overflow::Wrap) };
        let sums = self.each(add, &[&a.words, &b.words]).into_iter();
        let shortest = |sum: Word| match self.widening(sum, add).filter(|_| room.ty.bits == 16) {
            Some(widening) if self.style.shuns_packed => self.words.cheapest_word(&[sum, widening]),
            widening => widening.unwrap_or(sum),
        };
        let words = sums.map(shortest);
        Part { words: words.collect(), range }
    }

    /// A sum of halves as `uxtab16`, if one operand has just been widened.
    fn widening(&mut self, sum: Word, add: Opcode) -> Option<Word> {
        let (true, &[a, b]) = (self.words.opcode(sum)? == add, self.words.args(sum)) else {
            return None;
        };
        [(a, b), (b, a)].into_iter().find_map(|(other, widened)| match self.words[widened] {
            Inst::Op(extend @ Opcode::Extend { .. }, ref args)
                if self.words.as_constant(args[0]) == Some(0)
                    && !self.words.is_invariant(widened) =>
            {
                Some(self.words.op(extend, &[other, args[1]]))
            }
            _ => None,
        })
    }

    fn scale(&mut self, part: Part, weight: i128, room: Room) -> Part {
        let (range, bits) = (room.capped(part.range.mul(Range::exactly(weight))), room.ty.bits);
        let factor = room.ty.wrap(weight) as u32;
        let words = if weight == 1 || room.has_no_carry(range) {
            self.each_with(Opcode::Mul, &part.words, weight as u32)
        } else if factor == 2 {
            self.each(Opcode::AddLanes(room.ty, Overflow::Wrap), &[&part.words, &part.words])
        } else if factor.is_power_of_two() {
            let shifted = self.each_with(Opcode::Mul, &part.words, factor);
            self.each_with(Opcode::And, &shifted, splat(bits, -i128::from(factor)))
        } else if range.is_bounded() && room.has_no_carry(range.sub(Range::exactly(range.lo))) {
            let add = Opcode::AddLanes(room.ty, Overflow::Wrap);
            let raised = self.each_with(add, &part.words, splat(bits, -part.range.lo));
            let scaled = self.each_with(Opcode::Mul, &raised, factor);
            self.each_with(add, &scaled, splat(bits, range.lo))
        } else {
            // With every other lane cleared, a product has room to overflow.
            let even = splat(2 * bits, low_bits(bits).into());
            let [even, odd] = [even, !even].map(|mask| {
                let alone = self.each_with(Opcode::And, &part.words, mask);
                let scaled = self.each_with(Opcode::Mul, &alone, factor);
                self.each_with(Opcode::And, &scaled, mask)
            });
            self.each(Opcode::Or, &[&even, &odd])
        };
        Part { words, range }
    }

    /// `lanes` as whole words, by way of `source` if that holds them.
    fn unpacked(&mut self, lanes: &[Term], source: Form) -> Vector {
        let range = self.terms.hull(lanes);
        if source == Form::Words || !I16.range().contains(range) || self.terms[lanes[0]].uniform {
            return self.vector(lanes, Form::Words);
        }
        let words = self.vector(lanes, source);
        (0..lanes.len()).map(|lane| self.words.extract(source.place(&words, lane), I16)).collect()
    }

    pub fn product(&mut self, operands: &[Vec<Term>], range: Range, form: Form) -> Option<Vector> {
        let (bits, ranges) = (form.bits(), [0, 1].map(|at| self.terms.hull(&operands[at])));
        let ty = IntTy { bits, signed: false };
        if form == Form::Words {
            // `smulbb` and its kin take their factors straight from halves.
            let sources =
                self.forms(operands[0].len()).iter().rev().filter(|source| source.bits() >= 16);
            let products: Vec<_> = sources
                .map(|&source| {
                    let [a, b] = [0, 1].map(|at| self.unpacked(&operands[at], source));
                    self.each(Opcode::Mul, &[&a, &b])
                })
                .collect();
            return self.words.cheapest(products);
        }
        if let Some(factor) = self.shared_scalar(&operands[1])
            && holder(bits, ranges[0]).is_some()
            && let Some(result) = holder(bits, range)
        {
            let value = self.vector(&operands[0], form);
            if ranges[0].lo >= 0 && !result.signed {
                return Some(self.each(Opcode::Mul, &[&value, &[factor]]));
            }
            // Raised to be positive before and after, the lanes are the digits of one number.
            let (floor, bias) = (ranges[0].lo.min(0), splat(bits, result.range().lo));
            let raised =
                self.each_with(Opcode::AddLanes(ty, Overflow::Wrap), &value, splat(bits, -floor));
            let back =
                self.words.with(Opcode::Mul, factor, (floor as u32).wrapping_mul(splat(bits, 1)));
            let back = self.words.with(Opcode::Add, back, bias);
            let scaled = self.each(Opcode::Mul, &[&raised, &[factor]]);
            let biased = self.each(Opcode::Add, &[&scaled, &[back]]);
            return Some(self.each_with(Opcode::Xor, &biased, bias));
        }
        let bit = ranges.iter().position(|&range| Range::BIT.contains(range))?;
        let [bit, value] = [bit, 1 - bit].map(|at| self.vector(&operands[at], form));
        let zero = self.splat(32, 0);
        let mask = self.each(Opcode::SubLanes(ty, Overflow::Wrap), &[&zero, &bit]);
        Some(self.each(Opcode::And, &[&mask, &value]))
    }
}
