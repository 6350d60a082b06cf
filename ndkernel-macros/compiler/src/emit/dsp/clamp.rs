//! Clamps, by saturating instructions where the limits suit them.

use super::arithmetic::Vector;
use super::opcode::{Opcode, Overflow};
use super::select::{Form, Selector};
use super::term::{Kind, Term, holder};
use crate::ir::{IntTy, Range};

/// A sum of more copies of its terms than this is cheaper in wider lanes.
const MOST_SATURATING_STEPS: i128 = 8;

/// The type of at most `bits`, as `ssat` or `usat` can name it, that clamps `held` as `limits` do.
pub fn saturation(held: Range, limits: Range, bits: u32) -> Option<IntTy> {
    let widths = [false, true]
        .into_iter()
        .flat_map(|signed| (1..=bits).map(move |bits| IntTy { bits, signed }));
    let mut nameable = widths.filter(|ty| ty.signed || ty.bits < bits);
    nameable.find(|ty| held.clamp(ty.range()) == held.clamp(limits))
}

impl Selector<'_> {
    pub fn clamp(&mut self, value: &[Term], limits: Range, form: Form) -> Option<Vector> {
        let (held, bits) = (self.terms.hull(value), form.bits());
        let mut candidates = Vec::from_iter(self.saturated(value, limits, form));
        // Whole words saturate only as signed ones, and that pays only for a sum that none holds.
        let may_saturate = form != Form::Words || holder(bits, held.union(limits)).is_none();
        if let Some(ty) = holder(bits, limits).filter(|_| may_saturate) {
            for ty in [ty, IntTy { signed: true, ..ty }]
                .into_iter()
                .filter(|ty| ty.range().contains(limits) && (ty.signed || form != Form::Words))
            {
                let words = match ty.signed {
                    true => self.signed_saturating_sum(value, ty, form),
                    false => self.unsigned_saturating_sum(value, ty, form),
                };
                candidates.extend(
                    words.map(|words| self.limited(words, held.clamp(ty.range()), limits, ty)),
                );
            }
        }
        if let Some(ty) = holder(bits, held.union(limits)) {
            let words = self.vector(value, form);
            candidates.push(self.limited(words, held, limits, ty));
        }
        self.words.cheapest(candidates)
    }

    /// By a `max` and a `min`, as far as values in `held` need them.
    fn limited(&mut self, mut words: Vector, held: Range, limits: Range, ty: IntTy) -> Vector {
        let ends = [
            (Kind::Max, limits.lo, held.lo < limits.lo),
            (Kind::Min, limits.hi, held.hi > limits.hi),
        ];
        for (kind, limit, _) in ends.into_iter().filter(|end| end.2) {
            let limit = self.splat(ty.bits, limit);
            words = self.combine(&kind, ty, &words, &limit);
        }
        words
    }

    /// By `ssat` or `usat`, which can also do the shift that comes before them.
    fn saturated(&mut self, value: &[Term], limits: Range, form: Form) -> Option<Vector> {
        let (lane, held) = (form.bits(), self.terms.hull(value));
        let signed = IntTy { bits: lane, signed: true }.range();
        let to = saturation(held, limits, lane).filter(|_| lane > 8 && signed.contains(held))?;
        let is_shift = self.terms[value[0]].kind == Kind::Shr;
        if let Some(operands) = self.operands(value).filter(|_| is_shift)
            && signed.contains(self.terms.hull(&operands[0]))
            && let Range { lo: count @ 1..32, hi } = self.terms.hull(&operands[1])
            && count == hi
        {
            let (words, shift) = (self.vector(&operands[0], form), count as u32);
            if form == Form::Words {
                return Some(self.each(Opcode::Saturate { lane, shift, to }, &[&words]));
            }
            // Clamping first spares the shift a sign.
            if !to.signed && shift < lane {
                let to = IntTy { bits: (to.bits + shift).min(lane - 1), signed: false };
                let clamped = self.each(Opcode::Saturate { lane, shift: 0, to }, &[&words]);
                let (shifted, mask) =
                    (self.each_with(Opcode::Lsr, &clamped, shift), to.range().hi >> shift);
                let mask = self.splat(lane, mask);
                return Some(self.each(Opcode::And, &[&shifted, &mask]));
            }
        }
        let words = self.vector(value, form);
        Some(self.each(Opcode::Saturate { lane, shift: 0, to }, &[&words]))
    }

    fn signed_saturating_sum(&mut self, value: &[Term], ty: IntTy, form: Form) -> Option<Vector> {
        let (Kind::Sum(weights), operands) = (&self.terms[value[0]].kind, self.operands(value)?)
        else {
            return None;
        };
        let (add, subtract) =
            (Opcode::AddLanes(ty, Overflow::Saturate), Opcode::SubLanes(ty, Overflow::Saturate));
        let (opcode, a, b) = match weights[..] {
            [1, 1] => (add, Some(0), 1),
            [2] => (add, Some(0), 0),
            [1, -1] => (subtract, Some(0), 1),
            [-1, 1] => (subtract, Some(1), 0),
            [-1] => (subtract, None, 0),
            _ => return None,
        };
        ty.range().contains(self.terms.hull(&operands.concat())).then_some(())?;
        let a = match a {
            Some(a) => self.vector(&operands[a], form),
            None => self.splat(32, 0),
        };
        let b = self.vector(&operands[b], form);
        Some(self.each(opcode, &[&a, &b]))
    }

    /// Saturating early does no harm while all that follows pushes the same way.
    fn unsigned_saturating_sum(&mut self, value: &[Term], ty: IntTy, form: Form) -> Option<Vector> {
        let steps: Vec<_> =
            value.iter().map(|&lane| self.saturating_steps(lane, ty)).collect::<Option<_>>()?;
        let [first, added, taken] = [0, 1, 2].map(|at| {
            let lanes: Vec<_> =
                steps.iter().map(|step| self.terms.clamp(step[at], ty.range())).collect();
            (self.terms.hull(&lanes) != Range::exactly(0) || at == 0)
                .then(|| self.vector(&lanes, form))
        });
        let mut words = first?;
        for (opcode, operand) in
            [(Opcode::AddLanes as fn(_, _) -> _, added), (Opcode::SubLanes, taken)]
        {
            words = operand.map_or(words.clone(), |b| {
                self.each(opcode(ty, Overflow::Saturate), &[&words, &b])
            });
        }
        Some(words)
    }

    /// Three terms such that `sum` saturates as the first plus the second minus the third does,
    /// with each term and each step saturated.
    fn saturating_steps(&mut self, sum: Term, ty: IntTy) -> Option<[Term; 3]> {
        let (parts, terms) = (self.terms.parts(sum), &mut *self.terms);
        let copies = parts.iter().fold(0i128, |all, part| all.saturating_add(part.1.abs()));
        (2..=MOST_SATURATING_STEPS).contains(&copies).then_some(())?;
        let (zero, [plus, minus]) = (terms.constant(0), terms.sides(sum));
        if let [(value, 1), (change, 1)] = parts[..]
            && terms[change].uniform
            && ty.range().contains(terms[value].range)
        {
            return Some([value, change, terms.sum(&[(change, -1)])]);
        }
        if minus != zero {
            let is_exact = ty.range().contains(terms[plus].range) && terms[minus].range.lo >= 0;
            return (is_exact && holder(32, terms[minus].range).is_some())
                .then_some([plus, zero, minus]);
        }
        parts.iter().all(|part| terms[part.0].range.lo >= 0).then_some(())?;
        let (first, rest) = match parts[..] {
            [(term, weight)] => (vec![(term, weight / 2)], vec![(term, weight - weight / 2)]),
            _ => (parts[..parts.len() / 2].to_vec(), parts[parts.len() / 2..].to_vec()),
        };
        Some([terms.sum(&first), terms.sum(&rest), zero])
    }
}
