//! Builds a word from bytes and halves of other words.
//!
//! Two steps do all the moving: `pkhbt` or `pkhtb` joins two halves, and a merge interleaves the
//! even or odd bytes of two words. Each works on the whole of its operands, so the words of one
//! transposition or of one split into channels share most of their steps.

use super::opcode::{Opcode, low_bits, splat};
use super::word::{EVEN_BYTES, Word, Words};
use crate::ir::IntTy;

/// Where a value starts: a word, and a byte of it.
pub type Place = (Word, u32);

/// Which step comes first. That decides what neighbouring words can share.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// Suits taking interleaved data apart.
    HalvesFirst,
    /// Suits interleaving.
    BytesFirst,
}

impl Words {
    /// The same `bytes` bytes, found before any masking or shift by whole bytes.
    fn source(&mut self, (word, at): Place, bytes: u32) -> Place {
        let word = self.demanded(word, low_bits(8 * bytes) << (8 * at));
        let shifts = [Opcode::Lsr, Opcode::Asr].map(|opcode| self.with_constant(word, opcode));
        match shifts[0].or(shifts[1]) {
            Some((inner, count)) if count % 8 == 0 && at + count / 8 + bytes <= 4 => {
                self.source((inner, at + count / 8), bytes)
            }
            _ => (word, at),
        }
    }

    /// The value of type `ty` at `place`, as a whole word.
    pub fn extract(&mut self, (word, at): Place, ty: IntTy) -> Word {
        match at * 8 {
            at if at + ty.bits == 32 => {
                self.with(if ty.signed { Opcode::Asr } else { Opcode::Lsr }, word, at)
            }
            at => {
                let word = self.demanded(word, low_bits(ty.bits) << at);
                self.op(Opcode::Field { at, ty }, &[word])
            }
        }
    }

    /// A word whose low `bytes` bytes are those at `place`.
    pub fn lowered(&mut self, place: Place, bytes: u32) -> Word {
        let (word, at) = self.source(place, bytes);
        self.with(Opcode::Lsr, word, 8 * at)
    }

    /// The 16 bits from `low` under the 16 bits from `high`. Past the end of a word they are junk.
    pub fn halves(&mut self, low: Place, high: Place) -> Word {
        let ((a, from), (b, to)) = (low, high);
        match (from, to) {
            (0, 2) | (1, 3) if a == b => self.with(Opcode::Lsr, a, 8 * from),
            (2, 0) if a == b => self.with(Opcode::Ror, a, 16),
            // The user of the result can often do the rotation on the way.
            (2, 0) => {
                let swapped = self.op(Opcode::PackLeft(0), &[b, a]);
                self.with(Opcode::Ror, swapped, 16)
            }
            (0, 0) if self.possible(a) >> 16 == 0 => {
                let high = self.with(Opcode::Shl, b, 16);
                self.op(Opcode::Or, &[a, high])
            }
            (0, 0..=2) => self.op(Opcode::PackLeft(16 - 8 * to), &[a, b]),
            (_, 2) => self.op(Opcode::PackRight(8 * from), &[b, a]),
            (_, 3) => {
                let b = self.with(Opcode::Lsr, b, 8);
                self.halves(low, (b, 2))
            }
            _ => {
                let a = self.with(Opcode::Lsr, a, 8 * from);
                self.halves((a, 0), high)
            }
        }
    }

    /// Two values of 16 bits.
    pub fn pair(&mut self, low: Place, high: Place) -> Word {
        let traced = (self.source(low, 2), self.source(high, 2));
        let candidates = [self.halves(low, high), self.halves(traced.0, traced.1)];
        self.cheapest_word(&candidates)
    }

    /// A place that has the byte `low`, and the byte `high` two further on.
    pub fn spread(&mut self, low: Place, high: Place) -> Place {
        let ((a, from), (b, to)) = (low, high);
        // Starting on a half, where that can be done, gives the word that the other bytes need too.
        let odd =
            from > 0 && to > 0 && (from % 2 == 1 && to % 2 == 1 || to == 3 || from == 1 && to != 2);
        match odd {
            true => (self.halves((a, from - 1), (b, to - 1)), 1),
            false => (self.halves(low, high), 0),
        }
    }

    /// The byte at `place` and the one two further on, as halves.
    pub fn widen(&mut self, (word, at): Place, signed: bool) -> Word {
        let zero = self.constant(0);
        self.op(Opcode::Extend { signed, odd: at == 1 }, &[zero, word])
    }

    /// The bytes of the spread `even` in turn with those of the spread `odd`.
    fn merge(&mut self, even: Place, odd: Place) -> Word {
        if even == (odd.0, 0) && odd.1 == 1 {
            return even.0;
        }
        let (low, spaced) = (self.widen(even, false), self.widen(odd, false));
        let moved = self.with(Opcode::Shl, odd.0, 8 - 8 * odd.1);
        let mut candidates = Vec::new();
        for high in [self.with(Opcode::Shl, spaced, 8), self.with(Opcode::And, moved, !EVEN_BYTES)]
        {
            candidates.push(self.op(Opcode::Or, &[low, high]));
            candidates
                .push(self.op(Opcode::Extend { signed: false, odd: even.1 == 1 }, &[high, even.0]));
        }
        self.cheapest_word(&candidates)
    }

    /// A place that has the byte `first`, and then the byte `second`.
    pub fn adjoin(&mut self, first: Place, mut second: Place) -> Place {
        if second == (first.0, first.1 + 1) {
            return first;
        }
        if first.1 / 2 != second.1 / 2 {
            second = (self.with(Opcode::Ror, second.0, 16), second.1 ^ 2);
        }
        (self.merge((first.0, first.1 % 2), (second.0, second.1 % 2)), first.1 / 2 * 2)
    }

    pub fn bytes(&mut self, places: [Place; 4], order: Order) -> Word {
        let traced = places.map(|place| self.source(place, 1));
        let candidates = [self.bytes_from(places, order), self.bytes_from(traced, order)];
        self.cheapest_word(&candidates)
    }

    fn bytes_from(&mut self, places: [Place; 4], order: Order) -> Word {
        let [(first, start), b, c, (last, _)] = places;
        let follows = |i: u32| {
            places[i as usize] == (if start + i < 4 { first } else { last }, (start + i) % 4)
        };
        if (0..4).all(follows) {
            let low = self.with(Opcode::Lsr, first, 8 * start);
            if start == 0 {
                return low;
            }
            let high = self.with(Opcode::Shl, last, 32 - 8 * start);
            return self.op(Opcode::Or, &[low, high]);
        }
        if places == [3, 2, 1, 0].map(|at| (first, at)) {
            return self.op(Opcode::Rev, &[first]);
        }
        if places == [places[0]; 4] {
            let low = self.with(Opcode::Lsr, first, 8 * start);
            let byte = self.with(Opcode::And, low, 0xff);
            return self.with(Opcode::Mul, byte, splat(8, 1));
        }
        let in_halves = b == (first, start + 1) && places[3] == (c.0, c.1 + 1);
        if order == Order::BytesFirst || in_halves {
            let (low, high) = (self.adjoin(places[0], b), self.adjoin(c, places[3]));
            return self.halves(low, high);
        }
        let (even, odd) = (self.spread(places[0], c), self.spread(b, places[3]));
        self.merge(even, odd)
    }
}
