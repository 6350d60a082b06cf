//! One operation on all lanes at once, in a given form.

use super::opcode::{Opcode, Overflow, low_bits, splat};
use super::select::{Form, Selector};
use super::term::{Kind, Term, holder};
use super::word::{Inst, Word};
use crate::ir::{IntTy, Range};
use crate::vector::idioms::{Blend, Sum};

/// Words that are worked on alike. A single one stands for as many copies as are needed.
pub type Vector = Vec<Word>;

impl Selector<'_> {
    pub fn each(&mut self, opcode: Opcode, operands: &[&[Word]]) -> Vector {
        let count = operands.iter().map(|words| words.len()).max().unwrap_or(0);
        let word = |at: usize| {
            let args: Vec<_> = operands.iter().map(|words| words[at % words.len()]).collect();
            self.words.op(opcode, &args)
        };
        (0..count).map(word).collect()
    }

    pub fn each_with(&mut self, opcode: Opcode, words: &[Word], constant: u32) -> Vector {
        words.iter().map(|&word| self.words.with(opcode, word, constant)).collect()
    }

    pub fn splat(&mut self, bits: u32, value: i128) -> Vector {
        vec![self.words.constant(splat(bits, value))]
    }

    /// The lanes of each argument, if all of `lanes` are the same operation.
    pub fn operands(&self, lanes: &[Term]) -> Option<Vec<Vec<Term>>> {
        let first = &self.terms[lanes[0]];
        let alike = |&lane: &Term| {
            self.terms[lane].kind == first.kind && self.terms[lane].args.len() == first.args.len()
        };
        let operand = |at: usize| lanes.iter().map(|&lane| self.terms[lane].args[at]).collect();
        (!first.args.is_empty() && lanes.iter().all(alike))
            .then(|| (0..first.args.len()).map(operand).collect())
    }

    /// The lane type in which `operands` can be compared.
    fn common_type(&self, operands: &[Vec<Term>], form: Form) -> Option<IntTy> {
        holder(form.bits(), self.terms.hull(&operands.concat()))
    }

    fn vectors(&mut self, operands: &[Vec<Term>], form: Form) -> Vec<Vector> {
        operands.iter().map(|lanes| self.vector(lanes, form)).collect()
    }

    pub fn lockstep(&mut self, lanes: &[Term], form: Form) -> Option<Vector> {
        let (operands, range) = (self.operands(lanes)?, self.terms.hull(lanes));
        match self.terms[lanes[0]].kind.clone() {
            Kind::Sum(weights) => Some(self.weighted_sum(&operands, &weights, range, form)),
            Kind::Mul => self.product(&operands, range, form),
            Kind::Shl => (form == Form::Words).then(|| {
                let sides = self.vectors(&operands, form);
                self.each(Opcode::Shl, &[&sides[0], &sides[1]])
            }),
            Kind::Shr => {
                let candidates = [self.blend(&operands, form), self.shift(&operands, range, form)];
                self.words.cheapest(candidates.into_iter().flatten())
            }
            Kind::Clamp(limits) => self.clamp(&operands[0], limits, form),
            kind @ (Kind::And | Kind::Or | Kind::Xor | Kind::Min | Kind::Max) => {
                let ty = match kind {
                    Kind::Min | Kind::Max => self.common_type(&operands, form)?,
                    _ => IntTy::U32,
                };
                let vectors = self.vectors(&operands, form).into_iter();
                vectors.reduce(|all, next| self.combine(&kind, ty, &all, &next))
            }
            Kind::AbsDiff => {
                let (ty, sides) =
                    (self.common_type(&operands, form)?, self.vectors(&operands, form));
                Some(self.distance(ty, &sides[0], &sides[1]))
            }
            Kind::Wrap(ty) => {
                let words = self.vector(&operands[0], form).into_iter();
                let extended = |word: Word| match form.bits() {
                    bits if bits <= ty.bits => word,
                    16 => self.words.widen((word, 0), true),
                    _ => self.words.extract((word, 0), ty),
                };
                Some(words.map(extended).collect())
            }
            kind => {
                let ty = self.common_type(&operands[..2], form)?;
                let [a, b, yes, no] = &self.vectors(&operands, form)[..] else { return None };
                if kind == Kind::IfAtLeast {
                    return Some(self.choose(ty, [a, b, yes, no]));
                }
                let (zero, differences) = (self.splat(32, 0), self.each(Opcode::Xor, &[a, b]));
                Some(self.choose(IntTy { signed: false, ..ty }, [&zero, &differences, yes, no]))
            }
        }
    }

    /// A choice between a value and 0 is one `and` where its mask is needed anyway.
    fn choose(&mut self, ty: IntTy, operands: [&[Word]; 4]) -> Vector {
        let [zero, ones] = [0, !0].map(|bits| self.words.constant(bits));
        let chosen = self.each(Opcode::Choose(ty), &operands).into_iter();
        let masked = |word: Word| {
            let (value, mask) = match *self.words.args(word) {
                [a, b, value, no] if no == zero => (value, vec![a, b, ones, zero]),
                [a, b, yes, value] if yes == zero => (value, vec![a, b, zero, ones]),
                _ => return word,
            };
            match self.words.find(&Inst::Op(Opcode::Choose(ty), mask)) {
                Some(mask) if self.words.is_paid(mask) => {
                    self.words.op(Opcode::And, &[mask, value])
                }
                _ => word,
            }
        };
        chosen.map(masked).collect()
    }

    /// `min`, `max` or a bitwise operation.
    pub fn combine(&mut self, kind: &Kind, ty: IntTy, a: &[Word], b: &[Word]) -> Vector {
        match kind {
            Kind::And => self.each(Opcode::And, &[a, b]),
            Kind::Or => self.each(Opcode::Or, &[a, b]),
            Kind::Xor => self.each(Opcode::Xor, &[a, b]),
            // As short as with `sel`, and a `min` and a `max` of one pair share the first step.
            _ if !ty.signed && ty.bits < 32 => {
                let excess = self.each(Opcode::SubLanes(ty, Overflow::Saturate), &[a, b]);
                match kind {
                    Kind::Min => self.each(Opcode::Sub, &[a, &excess]),
                    _ => self.each(Opcode::Add, &[b, &excess]),
                }
            }
            Kind::Min => self.each(Opcode::Choose(ty), &[a, b, b, a]),
            _ => self.each(Opcode::Choose(ty), &[a, b, a, b]),
        }
    }

    fn distance(&mut self, ty: IntTy, a: &[Word], b: &[Word]) -> Vector {
        let saturates = !ty.signed && ty.bits < 32;
        let subtract = match ty.bits {
            32 => Opcode::Sub,
            _ => Opcode::SubLanes(ty, if saturates { Overflow::Saturate } else { Overflow::Wrap }),
        };
        let (ahead, behind) = (self.each(subtract, &[a, b]), self.each(subtract, &[b, a]));
        match saturates {
            true => self.each(Opcode::Or, &[&ahead, &behind]),
            false => self.each(Opcode::Choose(ty), &[a, b, &ahead, &behind]),
        }
    }

    /// The word that every one of `lanes` is, if the loop does not change it.
    pub fn shared_scalar(&mut self, lanes: &[Term]) -> Option<Word> {
        let same = self.terms[lanes[0]].uniform && lanes.iter().all(|&lane| lane == lanes[0]);
        same.then(|| self.scalar(lanes[0]))
    }

    fn shift(&mut self, operands: &[Vec<Term>], range: Range, form: Form) -> Option<Vector> {
        let (value, count, bits) = (&operands[0], &operands[1], form.bits());
        let ty = holder(bits, self.terms.hull(value));
        if form == Form::Words {
            let Some(ty) = ty.filter(|_| self.terms.hull(count).hi < 32) else {
                let &[lane] = &value[..] else { return None };
                return Some(vec![self.long_shift(lane, self.terms.as_constant(count[0])? as u32)]);
            };
            let [value, count] = [value, count].map(|lanes| self.vector(lanes, form));
            return Some(
                self.each(if ty.signed { Opcode::Asr } else { Opcode::Lsr }, &[&value, &count]),
            );
        }
        let (ty, most) = (ty?, self.terms.hull(count).hi);
        let count = self
            .shared_scalar(count)
            .filter(|_| most < if ty.signed { bits } else { 32 }.into())?;
        let (value, zero) = (self.vector(value, form), self.splat(32, 0));
        // The same bits of every lane, moved down by the count.
        let mut moved = |lane: u32| {
            let lane = self.words.constant(lane);
            let lane = self.words.op(Opcode::Lsr, &[lane, count]);
            [self.words.with(Opcode::Mul, lane, splat(bits, 1))]
        };
        let (mask, bias) = (moved(low_bits(bits)), moved(1 << (bits - 1)));
        Some(match self.words.as_constant(count) {
            Some(8) if bits == 16 => {
                self.each(Opcode::Extend { signed: ty.signed, odd: true }, &[&zero, &value])
            }
            Some(count @ ..=3) if ty.signed || count == 1 && range.hi > 255 => {
                let halve = Opcode::AddLanes(ty, Overflow::Halve);
                (0..count).fold(value, |value, _| self.each(halve, &[&value, &zero]))
            }
            _ if ty.signed => {
                let raised = self.each_with(Opcode::Xor, &value, splat(bits, ty.range().lo));
                let shifted = self.each(Opcode::Lsr, &[&raised, &[count]]);
                let kept = self.each(Opcode::And, &[&shifted, &mask]);
                self.each(Opcode::SubLanes(ty, Overflow::Wrap), &[&kept, &bias])
            }
            _ => {
                // A mask of at most a byte a lane is an immediate.
                let needed = splat(bits, if range.hi > 255 { -1 } else { 255 });
                let mask = self.each_with(Opcode::And, &mask, needed);
                let shifted = self.each(Opcode::Lsr, &[&value, &[count]]);
                self.each(Opcode::And, &[&shifted, &mask])
            }
        })
    }

    /// A weighted mean by halving adds, which need no wider lanes than its terms do.
    fn blend(&mut self, shift: &[Vec<Term>], form: Form) -> Option<Vector> {
        let Kind::Sum(weights) = self.terms[shift[0][0]].kind.clone() else { return None };
        let has_room = holder(form.bits(), self.terms.hull(&shift[0])).is_some();
        let count = self
            .shared_scalar(&shift[1])
            .filter(|_| form == Form::Bytes || form != Form::Words && !has_room)?;
        let count = self.words.as_constant(count)?;
        let (mut sum, mut operands) = (Sum { terms: Vec::new(), constant: 0 }, Vec::new());
        for (lanes, weight) in self.operands(&shift[0])?.into_iter().zip(weights) {
            match self.terms.hull(&lanes) {
                Range { lo, hi } if lo == hi => {
                    sum.constant = lo.checked_mul(weight)?.checked_add(sum.constant)?
                }
                _ => {
                    sum.terms.push((operands.len(), weight));
                    operands.push(lanes);
                }
            }
        }
        let (blend, ty) = (Blend::of_sum(&sum, count)?, self.common_type(&operands, form)?);
        let (vectors, zero) = (self.vectors(&operands, form), self.splat(32, 0));
        Some(blend.steps.iter().fold(vectors[blend.first].clone(), |mean, step| {
            let term = step.term.map_or(&zero, |at| &vectors[at]);
            if !step.rounds {
                return self.each(Opcode::AddLanes(ty, Overflow::Halve), &[&mean, term]);
            }
            // Taking away half the difference, rounded down, rounds the mean up.
            let half = self.each(Opcode::SubLanes(ty, Overflow::Halve), &[&mean, term]);
            self.each(Opcode::SubLanes(ty, Overflow::Wrap), &[&mean, &half])
        }))
    }
}
