//! Reductions of many terms to one scalar: `usada8`, `smlad` and `smlald`.

use super::opcode::{I16, Opcode, U8, splat};
use super::select::{Form, Selector};
use super::term::{Kind, Term, Terms, holder};
use super::word::{Inst, Word};
use crate::ir::{IntTy, Range};

/// A running sum, of which a constant part is added only at the end.
#[derive(Clone, Copy)]
pub struct Tally {
    pub word: Word,
    pub owed: i128,
    /// Whether it has 64 bits.
    pub long: bool,
}

/// `term`'s parts, if each is a constant or the product of two 32-bit values of one signedness.
pub fn long_parts(terms: &Terms, term: Term) -> Option<Vec<(Term, i128)>> {
    let is_product = |&(part, weight): &(Term, i128)| match terms[part].kind {
        Kind::Const(_) => weight == 1,
        Kind::Mul if weight == 1 => holder(32, terms.hull(&terms[part].args)).is_some(),
        _ => holder(32, terms[part].range.union(Range::exactly(weight))).is_some(),
    };
    Some(terms.parts(term)).filter(|parts| parts.iter().all(is_product))
}

impl Selector<'_> {
    pub fn sum_across(&mut self, sum: Term) -> Word {
        let parts = self.terms.parts(sum);
        let constant =
            parts.iter().find_map(|part| self.terms.as_constant(part.0)).filter(|&it| it != 0);
        // In a register, a constant can start a chain of multiply-adds at no cost.
        let from = |first: i128| {
            let start =
                Tally { word: self.words.constant(first as u32), owed: -first, long: false };
            let tally = self.add_up(start, &parts);
            self.settle(tally)
        };
        let candidates = Vec::from_iter([0].into_iter().chain(constant).map(from));
        self.words.cheapest_word(&candidates)
    }

    /// `sum >> count`, where `sum` needs 64 bits.
    pub fn long_shift(&mut self, sum: Term, count: u32) -> Word {
        let start = Tally { word: self.words.constant(0), owed: 0, long: true };
        let parts = long_parts(self.terms, sum).expect("checked when the term was made");
        let tally = self.add_up(start, &parts);
        let sum = self.settle(tally);
        self.words.op(Opcode::Window(count), &[sum])
    }

    pub fn settle(&mut self, Tally { word, owed, long }: Tally) -> Word {
        match long {
            true if owed != 0 => {
                let owed = self.words.intern(Inst::Const(owed as u64));
                self.words.op(Opcode::AddLong, &[word, owed])
            }
            true => word,
            false => self.words.with(Opcode::Add, word, owed as u32),
        }
    }

    pub fn add_up(&mut self, mut tally: Tally, parts: &[(Term, i128)]) -> Tally {
        let mut parts = parts.to_vec();
        parts.sort_by_key(|part| self.terms.rank(part.0));
        let kinds: Vec<_> = parts
            .iter()
            .map(|&(term, _)| {
                (self.terms[term].shape, self.terms[term].anchor.map(|spot| spot.stream))
            })
            .collect();
        // Neighbours in a row are read together. What has none is taken with its like in other rows.
        let has_neighbours =
            |at: usize| kinds.iter().filter(|&&kind| kind == kinds[at]).count() > 1;
        let key = |at: usize| (kinds[at].0, kinds[at].1.filter(|_| has_neighbours(at)));
        for like in Vec::from_iter(0..parts.len()).chunk_by(|&a, &b| key(a) == key(b)) {
            let mut rest: Vec<_> = like.iter().map(|&at| parts[at]).collect();
            while !rest.is_empty() {
                // Of three bytes, the outer two widen to a pair of halves at once.
                if rest.len() == 3
                    && self.terms[rest[0].0].anchor.map(|spot| spot.plus(2))
                        == self.terms[rest[2].0].anchor
                {
                    rest.swap(1, 2);
                }
                let most = if self.terms[rest[0].0].uniform { 1 } else { rest.len().min(4) };
                let (lanes, weights): (Vec<_>, Vec<_>) = rest.drain(..1 << most.ilog2()).unzip();
                tally = self.add_lanes(tally, &lanes, &weights);
            }
        }
        tally
    }

    /// The two factors of each weighted lane.
    fn factors(&mut self, lanes: &[Term], weights: &[i128]) -> [Vec<Term>; 2] {
        let is_product = self.terms[lanes[0]].kind == Kind::Mul && weights.iter().all(|&w| w == 1);
        match self.operands(lanes).filter(|_| is_product).map(<[_; 2]>::try_from) {
            Some(Ok(factors)) => factors,
            _ => [
                lanes.to_vec(),
                weights.iter().map(|&weight| self.terms.constant(weight)).collect(),
            ],
        }
    }

    fn add_lanes(&mut self, tally: Tally, lanes: &[Term], weights: &[i128]) -> Tally {
        if let (Some(value), [1]) = (self.terms.as_constant(lanes[0]), weights) {
            return Tally { owed: tally.owed.wrapping_add(value), ..tally };
        }
        let factors = self.factors(lanes, weights);
        let mut candidates = self.add_bytes(tally, lanes, weights);
        for &form in self.forms(lanes.len()).iter().filter(|form| form.bits() == 16) {
            candidates.extend(self.add_halves(tally, &factors, form));
        }
        let mut word = tally.word;
        for (&lane, &weight) in lanes.iter().zip(weights).filter(|_| tally.long) {
            let factors = self.factors(&[lane], &[weight]).concat();
            let signed = IntTy::I32.range().contains(self.terms.hull(&factors));
            let [a, b] = [0, 1].map(|at| self.scalar(factors[at]));
            word = self.words.op(Opcode::AddProductLong { signed }, &[word, a, b]);
        }
        if !tally.long {
            for (value, &weight) in self.vector(lanes, Form::Words).into_iter().zip(weights) {
                let scaled = self.words.with(Opcode::Mul, value, weight.unsigned_abs() as u32);
                word = self
                    .words
                    .op(if weight < 0 { Opcode::Sub } else { Opcode::Add }, &[word, scaled]);
            }
        }
        candidates.push(Tally { word, ..tally });
        candidates
            .into_iter()
            .min_by_key(|tally| self.words.cost(&[tally.word]))
            .expect("a candidate")
    }

    /// The ways to add four bytes, or four distances between bytes, with `usada8`.
    fn add_bytes(&mut self, tally: Tally, lanes: &[Term], weights: &[i128]) -> Vec<Tally> {
        let weight = weights[0];
        if !self.forms(lanes.len()).contains(&Form::Bytes)
            || weights != [weight; 4]
            || weight.abs() >> 31 != 0
        {
            return Vec::new();
        }
        let (zero, mut ways) = (self.words.constant(0), Vec::new());
        // Flipping the top bit adds 128 to a signed byte.
        let unsigned = |this: &mut Self, lanes: &[Term], ty: IntTy| {
            let word = this.vector(lanes, Form::Bytes)[0];
            this.words.with(Opcode::Xor, word, splat(8, ty.range().lo))
        };
        if self.terms[lanes[0]].kind == Kind::AbsDiff
            && let Some(sides) = self.operands(lanes)
            && let Some(ty) = holder(U8.bits, self.terms.hull(&sides.concat()))
        {
            ways.push((unsigned(self, &sides[0], ty), unsigned(self, &sides[1], ty), 0));
        }
        if let Some(ty) = holder(U8.bits, self.terms.hull(lanes)) {
            // A sum takes its bytes in any order, so each may stay where it is in its word.
            let mut as_loaded = lanes.to_vec();
            as_loaded
                .sort_by_key(|&lane| self.terms[lane].anchor.map(|spot| spot.offset.rem_euclid(4)));
            for lanes in [lanes, &as_loaded] {
                ways.push((unsigned(self, lanes, ty), zero, 4 * ty.range().lo * weight));
            }
        }
        let add = |(a, b, owed): (Word, Word, i128)| {
            let is_direct = weight == 1 && !tally.long;
            let sum = self
                .words
                .op(Opcode::AddDistances, &[if is_direct { tally.word } else { zero }, a, b]);
            let factor = self.words.constant(weight as u32);
            let word = match tally.long {
                _ if is_direct => sum,
                true => self
                    .words
                    .op(Opcode::AddProductLong { signed: true }, &[tally.word, sum, factor]),
                false => {
                    let scaled = self.words.op(Opcode::Mul, &[sum, factor]);
                    self.words.op(Opcode::Add, &[tally.word, scaled])
                }
            };
            Tally { word, owed: tally.owed.wrapping_add(owed), ..tally }
        };
        ways.into_iter().map(add).collect()
    }

    fn add_halves(
        &mut self,
        mut tally: Tally,
        [a, b]: &[Vec<Term>; 2],
        form: Form,
    ) -> Option<Tally> {
        let ty =
            holder(16, self.terms.hull(a)).filter(|_| I16.range().contains(self.terms.hull(b)))?;
        let mut values = self.vector(a, form);
        if !ty.signed && !I16.range().contains(self.terms.hull(a)) {
            // Flipping the top bit takes 32768 from an unsigned half.
            let weights: Option<i128> =
                b.iter().map(|&weight| self.terms.as_constant(weight)).sum();
            tally.owed = tally.owed.wrapping_add(weights? << 15);
            values = self.each_with(Opcode::Xor, &values, splat(16, 1 << 15));
        }
        let opcode = if tally.long { Opcode::AddProductsLong } else { Opcode::AddProducts };
        for (a, b) in values.into_iter().zip(self.vector(b, form)) {
            tally.word = self.words.op(opcode, &[tally.word, a, b]);
        }
        Some(tally)
    }

    /// The lanes of `word`, combined into one scalar.
    pub fn fold_lanes(&mut self, kind: &Kind, ty: IntTy, mut word: Word) -> Word {
        for distance in [16, 8].into_iter().filter(|&distance| distance >= ty.bits) {
            let other = self.words.with(Opcode::Lsr, word, distance);
            word = self.combine(kind, ty, &[word], &[other])[0];
        }
        self.words.extract((word, 0), ty)
    }
}
