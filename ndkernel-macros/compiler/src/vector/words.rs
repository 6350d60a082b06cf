//! Shifts and clamps of 64-bit values, in terms of their two words.
//!
//! VectorLoop give the low word of a sum or a product as it is. The high word is `value >> 32`, so each
//! rule here is an identity on whole numbers, and the back end comes back with its smaller parts.

use super::idioms::{Clamp, Sum, right_shift, unassumed};
use super::{Form, Forms, Idiom};
use crate::ir::*;

const WORDS: [IntTy; 2] = [IntTy::I32, IntTy::U32];

impl Forms {
    /// For a shift or a clamp whose operand no lane holds.
    pub(super) fn in_words(&self, graph: &mut Graph, node: NodeId) -> Option<Form> {
        let mut words = Words { graph, forms: self, splits: false };
        match Clamp::of(words.graph, node) {
            Some(_) if self.has(Idiom::LongSum, IntTy::I32) => None,
            Some(clamp) => words.clamp(clamp).map(|same| words.form(same)),
            None => words.shift(node),
        }
    }
}

struct Words<'a> {
    graph: &'a mut Graph,
    forms: &'a Forms,
    /// Whether some value has been taken apart.
    splits: bool,
}

impl Words<'_> {
    fn form(&self, same: NodeId) -> Form {
        Form::InWords { same, splits: self.splits }
    }

    fn shift(&mut self, node: NodeId) -> Option<Form> {
        let (value, count) = match right_shift(self.graph, node) {
            Some((value, count)) => (value, self.graph.int(count.into())),
            None if self.graph[node].op == Op::Shr => {
                (self.graph[node].args[0], self.graph[node].args[1])
            }
            None => return None,
        };
        self.has_two_words(value).then_some(())?;
        let Range { lo, hi } = self.graph[count].range;
        // A first step has to end in a word, or the next would come back here for the high word.
        let range = self.graph[value].range;
        let narrows = |by: i128| IntTy::holding(range.shr(Range::exactly(by))).bits <= 32;
        let pair = self.sum_of_words(value, Idiom::HalvingAdd).filter(|_| narrows(1));
        if pair.is_none()
            && lo == hi
            && let Some(same) = self.recentred(value, lo).or_else(|| self.word_apart(value, lo))
        {
            return Some(Form::Same(same));
        } else if self.forms.has(Idiom::LongSum, IntTy::I32) {
            return None;
        }
        let longest =
            Some(self.longest_shift_by_terms(value)).filter(|&by| narrows(by)).unwrap_or(0);
        self.splits = pair.is_none() || lo == 0;
        let first_step = match (lo, hi) {
            (1, 1) if let Some((ty, pair)) = pair => {
                return Some(Form::Pair(Idiom::HalvingAdd, ty, pair));
            }
            (1.., _) if pair.is_some() => self.graph.int(1),
            (1.., _) if lo == hi && lo <= longest => {
                let same = self.shifted_by_terms(value, lo);
                return Some(self.form(same));
            }
            (1.., _) if longest > 0 => self.graph.int(lo.min(longest)),
            (32, 32) => return self.high_word(value).map(|same| self.form(same)),
            (32.., _) => self.graph.int(32),
            (1.., _) if lo < hi => self.graph.int(lo),
            (_, 33..) => self.graph.with_int(Op::Min, count, 32),
            _ => {
                let (graph, word) = (&mut *self.graph, IntTy::U32);
                let (high, low) =
                    (graph.with_int(Op::Shr, value, 32), graph.unary(Op::Wrap(word), value));
                let bits = graph.int(32);
                let room = graph.binary(Op::Sub, bits, count);
                let (high, low) =
                    (graph.binary(Op::Shl, high, room), graph.binary(Op::Shr, low, count));
                let same = graph.binary(Op::Add, high, low);
                return Some(self.form(same));
            }
        };
        let left = match self.graph[first_step].as_int() {
            Some(step) => self.graph.add_int(count, -step),
            None => {
                let excess = self.graph.add_int(count, -32);
                self.graph.with_int(Op::Max, excess, 0)
            }
        };
        let shifted = self.graph.binary(Op::Shr, value, first_step);
        let same = self.graph.binary(Op::Shr, shifted, left);
        Some(self.form(same))
    }

    /// `value >> count`, where `value` only just passes one end of an `i32`, as a sum of two Q15
    /// products does. A multiple of `2^count` is taken off before the shift and put back after it.
    fn recentred(&mut self, value: NodeId, count: i128) -> Option<NodeId> {
        let (graph, word) = (&mut *self.graph, IntTy::I32.range());
        let range = graph[value].range;
        (count < 32 && IntTy { bits: 34, signed: true }.range().contains(range)).then_some(())?;
        let steps = match range.hi > word.hi {
            true => -((word.hi - range.hi) >> count),
            false => (range.lo - word.lo) >> count,
        };
        let centred = graph.add_int(value, -(steps << count));
        word.contains(graph[centred].range).then_some(())?;
        let shifted = graph.with_int(Op::Shr, centred, count);
        Some(graph.add_int(shifted, steps))
    }

    /// `(word + rest) >> count`, with no 64-bit sum for the sake of one term, such as a bias.
    fn word_apart(&mut self, value: NodeId, count: i128) -> Option<NodeId> {
        let [word, rest] = self.largest_and_rest(value).filter(|_| count < 32)?;
        let mask = (1 << count) - 1;
        let low = self.graph[rest].range.add(Range::new(0, mask));
        (self.is_word(word) && IntTy::holding(low).bits <= 32).then_some(())?;
        let graph = &mut *self.graph;
        let low = graph.with_int(Op::And, word, mask);
        let low = graph.binary(Op::Add, low, rest);
        let [high, low] = [word, low].map(|part| graph.with_int(Op::Shr, part, count));
        Some(graph.binary(Op::Add, high, low))
    }

    fn has_two_words(&self, node: NodeId) -> bool {
        IntTy::holding(self.graph[node].range).bits == 64
    }

    fn fits(&self, node: NodeId, ty: IntTy) -> bool {
        ty.range().contains(self.graph[node].range)
    }

    fn magnitude(&self, node: NodeId) -> i128 {
        self.graph[node].range.abs().hi
    }

    fn is_word(&self, node: NodeId) -> bool {
        WORDS.iter().any(|&ty| self.fits(node, ty))
    }

    fn opened_to_words(&self, value: NodeId) -> Sum {
        Sum::down_to(self.graph, value, &|part| {
            self.forms.is_fixed(self.graph, part) || self.is_word(part)
        })
    }

    /// The greatest count for which what the terms of `value` lose adds up to a signed word.
    fn longest_shift_by_terms(&self, value: NodeId) -> i128 {
        let Sum { terms, .. } = self.opened_to_words(value);
        let weights =
            terms.iter().fold(1i128, |all, term| all.saturating_add(term.1.saturating_abs()));
        let suits = weights < 1 << 14 && terms.iter().all(|term| self.is_word(term.0));
        if suits { (30 - weights.ilog2()).into() } else { 0 }
    }

    /// Shifts each term by itself, and finds what they lost from the low word of their sum.
    fn shifted_by_terms(&mut self, value: NodeId, count: i128) -> NodeId {
        let Sum { terms, constant } = self.opened_to_words(value);
        let graph = &mut *self.graph;
        let mut coarse = graph.int(constant >> count);
        for (term, weight) in terms {
            let shifted = graph.with_int(Op::Shr, term, count);
            let weighted = graph.with_int(Op::Mul, shifted, weight);
            coarse = graph.binary(Op::Add, coarse, weighted);
        }
        let coarse = graph.sealed(IntTy::I32, coarse);
        let scaled = graph.with_int(Op::Shl, coarse, count);
        let lost = graph.binary(Op::Sub, value, scaled);
        let lost = graph.sealed(IntTy::I32, lost);
        let lost = graph.with_int(Op::Shr, lost, count);
        graph.binary(Op::Add, coarse, lost)
    }

    /// The weighted terms of `value`, the largest first.
    fn addends(&mut self, value: NodeId) -> Vec<NodeId> {
        let Sum { terms, constant } = self.opened_to_words(value);
        let mut addends = Vec::from_iter((constant != 0).then(|| self.graph.int(constant)));
        addends.extend(terms.into_iter().map(|(term, by)| self.graph.with_int(Op::Mul, term, by)));
        addends.sort_by_key(|&addend| std::cmp::Reverse(self.magnitude(addend)));
        addends
    }

    /// The largest term of a sum, and all the others.
    fn largest_and_rest(&mut self, value: NodeId) -> Option<[NodeId; 2]> {
        let mut addends = self.addends(value).into_iter();
        let largest = addends.next()?;
        Some([largest, addends.reduce(|sum, next| self.graph.binary(Op::Add, next, sum))?])
    }

    /// `value` as the sum of two words of one type, in which there is `idiom` to add them.
    fn sum_of_words(&mut self, value: NodeId, idiom: Idiom) -> Option<(IntTy, [NodeId; 2])> {
        let pair = self.largest_and_rest(value)?;
        let ty = WORDS.into_iter().find(|&ty| pair.iter().all(|&part| self.fits(part, ty)))?;
        self.forms.has(idiom, ty).then_some((ty, pair))
    }

    /// `value >> 32`
    fn high_word(&mut self, value: NodeId) -> Option<NodeId> {
        if let Some(pair) = self.largest_and_rest(value) {
            let graph = &mut *self.graph;
            let [a, b] = pair.map(|part| graph.sealed(IntTy::U32, part));
            let low = graph.binary(Op::Add, a, b);
            let highs = [pair[0], pair[1], low].map(|part| graph.with_int(Op::Shr, part, 32));
            return highs.into_iter().reduce(|sum, next| graph.binary(Op::Add, sum, next));
        }
        let only = *self.addends(value).first()?;
        let Node { op, ref args, .. } = self.graph[unassumed(self.graph, only)];
        let args = args.clone();
        match op {
            Op::Mul => self.high_of_product([args[0], args[1]]),
            Op::Shr if self.has_two_words(args[0]) => {
                let high = self.graph.with_int(Op::Shr, args[0], 32);
                Some(self.graph.binary(Op::Shr, high, args[1]))
            }
            Op::Select => {
                let [then, otherwise] = [1, 2].map(|at| self.graph.with_int(Op::Shr, args[at], 32));
                Some(self.graph.select(args[0], then, otherwise))
            }
            _ => None,
        }
    }

    /// Cuts one factor down to a word that a high product can take with the other.
    fn high_of_product(&mut self, mut factors: [NodeId; 2]) -> Option<NodeId> {
        factors.sort_by_key(|&factor| std::cmp::Reverse(self.magnitude(factor)));
        let word_for = |other: NodeId| WORDS[usize::from(self.graph[other].range.lo >= 0)];
        let orders = [factors, [factors[1], factors[0]]];
        let [long, other] = orders.into_iter().find(|&[a, b]| !self.fits(a, word_for(b)))?;
        let (ty, is_word) = (word_for(other), self.fits(long, IntTy::U32));
        let graph = &mut *self.graph;
        // `long` is `low + (high << 32)`.
        let low = graph.unary(Op::Wrap(ty), long);
        let lifted = graph.add_int(long, if is_word { 0 } else { -ty.range().lo });
        let high = graph.with_int(Op::Shr, lifted, if is_word { 31 } else { 32 });
        let [lower, upper] = [low, high].map(|part| graph.binary(Op::Mul, part, other));
        let carried = graph.with_int(Op::Shr, lower, 32);
        Some(graph.binary(Op::Add, carried, upper))
    }

    fn clamp(&mut self, Clamp { value, limits }: Clamp) -> Option<NodeId> {
        self.has_two_words(value).then_some(())?;
        let holds_limits = |ty: IntTy| ty.range().contains(limits);
        let nearer =
            match (self.sum_of_words(value, Idiom::SaturatingAdd), self.largest_and_rest(value)) {
                (Some((ty, pair)), _) if holds_limits(ty) => {
                    let [a, b] = pair.map(|part| self.graph.sealed(ty, part));
                    let sum = self.graph.binary(Op::Add, a, b);
                    let sum = self.graph.unary(Op::Sat(ty), sum);
                    self.graph.sealed(ty, sum)
                }
                // Whatever is added to it, a term that has saturated stays past the limits.
                (_, Some([largest, rest]))
                    if self.has_two_words(largest)
                        && self.fits(rest, IntTy::I32)
                        && IntTy::I32.range().contains(limits.sub(self.graph[rest].range)) =>
                {
                    let word = self.saturated_word(largest, IntTy::I32);
                    self.graph.binary(Op::Add, word, rest)
                }
                _ => self.saturated_word(value, WORDS.into_iter().find(|&ty| holds_limits(ty))?),
            };
        let raised = self.graph.with_int(Op::Max, nearer, limits.lo);
        Some(self.graph.with_int(Op::Min, raised, limits.hi))
    }

    fn saturated_word(&mut self, value: NodeId, ty: IntTy) -> NodeId {
        self.splits = true;
        let graph = &mut *self.graph;
        // As a signed word, the high word of a `u64` could pass for the sign of the low one.
        if ty.signed && graph[value].range.lo >= 0 {
            let word = self.saturated_word(value, IntTy::U32);
            let word = self.graph.with_int(Op::Min, word, ty.range().hi);
            return self.graph.sealed(ty, word);
        }
        let (high, low) = (graph.with_int(Op::Shr, value, 32), graph.unary(Op::Wrap(ty), value));
        let [sign, extension] = [(value, 63), (low, 32)].map(|(of, by)| match graph[of].range.lo {
            0.. => graph.int(0),
            _ => graph.with_int(Op::Shr, of, by),
        });
        let fits = graph.binary(Op::Compare(Comparison::Equal), high, extension);
        let limit = graph.with_int(Op::Xor, sign, ty.range().hi);
        let limit = graph.unary(Op::Wrap(ty), limit);
        graph.select(fits, low, limit)
    }
}
