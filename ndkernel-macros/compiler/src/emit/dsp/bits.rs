//! Runs of literal shifts and masks, such as take a bit field from one place to another.
//!
//! ```text
//! ((x >> 8 & 0x00ff_00ff) >> 3 & 0x001f_001f) << 11      x & 0xf800_f800
//! ```

use super::opcode::Opcode;
use super::word::{EVEN_BYTES, Word, Words};

/// `source` rotated right and then masked. A shift is a rotation that masks what comes round.
#[derive(Clone, Copy)]
struct Move {
    source: Word,
    rotation: u32,
    mask: u32,
    /// How many instructions it was made of.
    steps: u32,
}

impl Move {
    fn then(self, rotation: u32, mask: u32) -> Self {
        Self {
            source: self.source,
            rotation: (self.rotation + rotation) % 32,
            mask: self.mask.rotate_right(rotation) & mask,
            steps: self.steps + 1,
        }
    }
}

impl Words {
    fn as_move(&self, word: Word) -> Move {
        let (args, whole) =
            (self.args(word), Move { source: word, rotation: 0, mask: !0, steps: 0 });
        let constant = |at: usize| self.as_constant(*args.get(at)?);
        match (self.opcode(word), constant(1)) {
            (Some(Opcode::And), Some(mask)) => self.as_move(args[0]).then(0, mask),
            (Some(Opcode::Shl), Some(count)) => self.as_move(args[0]).then(32 - count, !0 << count),
            (Some(Opcode::Lsr), Some(count)) => self.as_move(args[0]).then(count, !0 >> count),
            (Some(Opcode::Ror), Some(count)) => self.as_move(args[0]).then(count, !0),
            (Some(Opcode::Extend { signed: false, odd }), _) if constant(0) == Some(0) => {
                self.as_move(args[1]).then(if odd { 8 } else { 0 }, EVEN_BYTES)
            }
            _ => whole,
        }
    }

    /// `word` as one shift and one mask, if it is a longer run of them and that costs less.
    pub fn as_one_move(&mut self, word: Word) -> Option<Word> {
        let Move { source, rotation, mask, steps } = self.as_move(word);
        if steps <= 1 + u32::from(rotation != 0) || mask == 0 || self.is_invariant(word) {
            return None;
        }
        let shifted = match rotation {
            _ if mask.leading_zeros() >= rotation => self.with(Opcode::Lsr, source, rotation),
            _ if mask.trailing_zeros() >= 32 - rotation => {
                self.with(Opcode::Shl, source, 32 - rotation)
            }
            _ => self.with(Opcode::Ror, source, rotation),
        };
        let moved = self.with(Opcode::And, shifted, mask);
        Some(self.cheapest_word(&[word, moved]))
    }
}
