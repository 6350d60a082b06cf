//! Straight-line machine code as a hash-consed graph of words, which simplifies as it is built.

use super::opcode::{Opcode, Overflow, low_bits, splat};
use super::term::Spot;
use crate::ir::{IntTy, NodeId};
use std::collections::HashMap;

pub const EVEN_BYTES: u32 = 0x00ff_00ff;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Word(pub usize);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Inst {
    Const(u64),
    /// A node that the loop does not change.
    Uniform(NodeId),
    /// A node in this iteration of the block, left to the portable back end at about this cost.
    Foreign {
        node: NodeId,
        iteration: i64,
        cost: u32,
    },
    Load(Spot, IntTy),
    /// The loop's index in the block's first iteration.
    Position,
    /// What the block before left in this accumulator.
    Carried(usize),
    /// What this word was in the block before.
    Previous(Word),
    Op(Opcode, Vec<Word>),
}

struct Entry {
    inst: Inst,
    /// The bits that may be set.
    possible: u32,
    /// Whether it is known to be an `i16`, extended.
    is_half: bool,
    invariant: bool,
    /// The length of the longest chain of instructions that leads to it.
    depth: usize,
    /// Something that has been decided on needs it, so a further use costs nothing.
    paid: bool,
    visit: u32,
}

#[derive(Default)]
pub struct Words {
    entries: Vec<Entry>,
    interned: HashMap<Inst, Word>,
    visit: u32,
    shuns_packed: bool,
}

impl std::ops::Index<Word> for Words {
    type Output = Inst;

    fn index(&self, word: Word) -> &Inst {
        &self.entries[word.0].inst
    }
}

/// The cost of one instruction.
pub const UNIT: u32 = 16;

/// Whether a product with `factor` is a value plus or minus a shifted copy of itself.
fn is_shifted_sum(factor: u32) -> bool {
    [factor.wrapping_sub(1), factor.wrapping_add(1)].iter().any(|near| near.is_power_of_two())
}

impl Words {
    /// See `Style` for `shuns_packed`.
    pub fn new(shuns_packed: bool) -> Self {
        Self { shuns_packed, ..Self::default() }
    }

    pub fn intern(&mut self, inst: Inst) -> Word {
        if let Some(word) = self.find(&inst) {
            return word;
        }
        let invariant = match &inst {
            Inst::Const(_) | Inst::Uniform(_) => true,
            Inst::Op(_, args) => args.iter().all(|&arg| self.is_invariant(arg)),
            _ => false,
        };
        let (word, possible) = (Word(self.entries.len()), self.possible_from(&inst));
        let depth = if let Inst::Op(_, args) = &inst {
            args.iter().map(|&arg| 1 + self.depth(arg)).max()
        } else {
            None
        };
        self.interned.insert(inst.clone(), word);
        self.entries.push(Entry {
            inst,
            possible,
            is_half: false,
            invariant,
            depth: depth.unwrap_or(0),
            paid: false,
            visit: 0,
        });
        word
    }

    pub fn count(&self) -> usize {
        self.entries.len()
    }

    pub fn find(&self, inst: &Inst) -> Option<Word> {
        self.interned.get(inst).copied()
    }

    pub fn constant(&mut self, value: u32) -> Word {
        self.intern(Inst::Const(value.into()))
    }

    pub fn as_constant(&self, word: Word) -> Option<u32> {
        if let Inst::Const(value) = self[word] { value.try_into().ok() } else { None }
    }

    pub fn args(&self, word: Word) -> &[Word] {
        if let Inst::Op(_, args) = &self[word] { args } else { &[] }
    }

    pub fn opcode(&self, word: Word) -> Option<Opcode> {
        if let Inst::Op(opcode, _) = self[word] { Some(opcode) } else { None }
    }

    pub fn is_invariant(&self, word: Word) -> bool {
        self.entries[word.0].invariant
    }

    pub fn depth(&self, word: Word) -> usize {
        self.entries[word.0].depth
    }

    pub fn is_paid(&self, word: Word) -> bool {
        self.entries[word.0].paid
    }

    pub fn possible(&self, word: Word) -> u32 {
        self.entries[word.0].possible
    }

    /// Records that `word` never has a bit outside `possible`.
    pub fn restrict(&mut self, word: Word, possible: u32) {
        self.entries[word.0].possible &= possible;
    }

    pub fn restrict_to_half(&mut self, word: Word) {
        self.entries[word.0].is_half = true;
    }

    fn possible_from(&self, inst: &Inst) -> u32 {
        let (opcode, args) = match inst {
            Inst::Const(value) => return *value as u32,
            Inst::Load(_, ty) if !ty.signed => return low_bits(ty.bits),
            Inst::Op(opcode, args) => (*opcode, args),
            _ => return !0,
        };
        let masks: Vec<u64> = args.iter().map(|&arg| self.possible(arg).into()).collect();
        match opcode {
            Opcode::Shl | Opcode::Lsr | Opcode::Asr | Opcode::Ror
                if self.as_constant(args[1]).is_none() =>
            {
                !0
            }
            Opcode::Extend { .. } if masks[0] != 0 => !0,
            Opcode::Xor => (masks[0] | masks[1]) as u32,
            Opcode::Choose(_) => (masks[2] | masks[3]) as u32,
            // These only move or drop bits.
            Opcode::And | Opcode::Or | Opcode::Shl | Opcode::Lsr | Opcode::Asr | Opcode::Ror => {
                opcode.evaluate(&masks) as u32
            }
            Opcode::Field { .. } | Opcode::Extend { .. } => opcode.evaluate(&masks) as u32,
            Opcode::PackLeft(_) | Opcode::PackRight(_) => opcode.evaluate(&masks) as u32,
            _ => !0,
        }
    }

    /// `word` as `opcode` on a word and a constant.
    pub fn with_constant(&self, word: Word, opcode: Opcode) -> Option<(Word, u32)> {
        let args = self.args(word);
        (self.opcode(word)? == opcode).then(|| Some((args[0], self.as_constant(args[1])?)))?
    }

    pub fn op(&mut self, opcode: Opcode, args: &[Word]) -> Word {
        let value =
            |arg: &Word| if let Inst::Const(value) = self[*arg] { Some(value) } else { None };
        if let Some(values) = args.iter().map(value).collect::<Option<Vec<_>>>() {
            return self.intern(Inst::Const(opcode.evaluate(&values)));
        }
        use Opcode::{Add, And, Mul, Or, Xor};
        if matches!(opcode, Add | Mul | And | Or | Xor | Opcode::AddLanes(..))
            && self.as_constant(args[0]).is_some()
        {
            return self.op(opcode, &[args[1], args[0]]);
        }
        self.simplified(opcode, args).unwrap_or_else(|| {
            let word = self.intern(Inst::Op(opcode, args.into()));
            self.as_one_move(word).unwrap_or(word)
        })
    }

    pub fn with(&mut self, opcode: Opcode, word: Word, constant: u32) -> Word {
        let constant = self.constant(constant);
        self.op(opcode, &[word, constant])
    }

    fn simplified(&mut self, opcode: Opcode, args: &[Word]) -> Option<Word> {
        use Opcode::*;
        let a = args[0];
        match (opcode, args.get(1).and_then(|&b| self.as_constant(b))) {
            (Add | Sub | Or | Xor | Shl | Lsr | Asr | Ror, Some(0)) | (Mul, Some(1)) => Some(a),
            (AddLanes(_, Overflow::Wrap) | SubLanes(_, Overflow::Wrap), Some(0)) => Some(a),
            (Mul, Some(factor)) if factor.is_power_of_two() => {
                Some(self.with(Shl, a, factor.ilog2()))
            }
            (And, Some(mask)) if self.possible(a) & !mask == 0 => Some(a),
            (And, Some(mask)) if self.possible(a) & mask == 0 => Some(self.constant(0)),
            (And, Some(mask)) => match self.with_constant(a, And) {
                Some((inner, other)) => Some(self.with(And, inner, mask & other)),
                None => {
                    let inner = self.demanded(a, mask);
                    (inner != a).then(|| self.with(And, inner, mask))
                }
            },
            (SubLanes(ty, Overflow::Wrap), Some(_)) => {
                let zero = self.constant(0);
                let negated = self.op(opcode, &[zero, args[1]]);
                Some(self.op(AddLanes(ty, Overflow::Wrap), &[a, negated]))
            }
            (AddLanes(ty, Overflow::Wrap), Some(lanes)) => match (self.opcode(a), self.args(a)) {
                (Some(extend @ Extend { .. }), &[added, bytes])
                    if ty.bits == 16 && self.is_invariant(added) =>
                {
                    let added = self.with(opcode, added, lanes);
                    Some(self.op(extend, &[added, bytes]))
                }
                (inner, &[value, added]) if inner == Some(opcode) && self.is_invariant(added) => {
                    let added = self.with(opcode, added, lanes);
                    Some(self.op(opcode, &[value, added]))
                }
                // Where the carry leaves the lane, adding is flipping, which takes an immediate.
                _ => {
                    (lanes == splat(ty.bits, 1 << (ty.bits - 1))).then(|| self.with(Xor, a, lanes))
                }
            },
            (Xor, Some(bits)) => {
                let (inner, other) = self.with_constant(a, Xor)?;
                Some(self.with(Xor, inner, bits ^ other))
            }
            (Shl | Lsr, Some(count)) => {
                let (inner, other) = self.with_constant(a, opcode)?;
                (count + other < 32).then(|| self.with(opcode, inner, count + other))
            }
            (Extend { signed, odd }, _) => {
                let source = self.demanded(args[1], if odd { !EVEN_BYTES } else { EVEN_BYTES });
                match self.with_constant(source, Lsr) {
                    Some((inner, 8)) if !odd => {
                        Some(self.op(Extend { signed, odd: true }, &[a, inner]))
                    }
                    _ if !signed && !odd && self.possible(source) & !EVEN_BYTES == 0 => {
                        (self.as_constant(a) == Some(0)).then_some(source)
                    }
                    _ => (source != args[1]).then(|| self.op(opcode, &[a, source])),
                }
            }
            _ => None,
        }
    }

    /// A word that is as cheap as can be and agrees with `word` in the bits of `mask`.
    pub fn demanded(&mut self, word: Word, mask: u32) -> Word {
        if let Some((inner, kept)) = self.with_constant(word, Opcode::And)
            && mask & self.possible(inner) & !kept == 0
        {
            return self.demanded(inner, mask);
        }
        if let Some((inner, count)) = self.with_constant(word, Opcode::Shl) {
            let inner = self.demanded(inner, mask >> count);
            return match self.with_constant(inner, Opcode::Lsr) {
                Some((source, down)) if mask & low_bits(count) == 0 && down <= count => {
                    self.with(Opcode::Shl, source, count - down)
                }
                _ => self.with(Opcode::Shl, inner, count),
            };
        }
        match self[word] {
            Inst::Op(Opcode::Extend { odd: false, .. }, ref args)
                if mask & !EVEN_BYTES == 0 && self.as_constant(args[0]) == Some(0) =>
            {
                args[1]
            }
            Inst::Op(Opcode::Field { at, ty }, ref args) if mask & !low_bits(ty.bits) == 0 => {
                self.with(Opcode::Lsr, args[0], at)
            }
            _ => word,
        }
    }

    pub fn is_literal_shift(&self, word: Word) -> bool {
        use Opcode::{Asr, Lsr, Ror, Shl};
        matches!(self.opcode(word), Some(Shl | Lsr | Asr | Ror))
            && self.as_constant(self.args(word)[1]).is_some()
    }

    /// The operand of `word` that the same instruction computes on the way, as `mla` does, or
    /// `add r0, r1, r2, lsl #1`.
    pub fn folded_operand(&self, word: Word) -> Option<Word> {
        use Opcode::*;
        let (opcode, args) = (self.opcode(word)?, self.args(word));
        let foldable = |&arg: &Word| match self.opcode(arg) {
            _ if self.is_invariant(arg) => false,
            Some(Mul) => matches!(opcode, Add | Sub),
            Some(Field { .. }) => opcode == Add,
            _ => self.is_literal_shift(arg),
        };
        match opcode {
            Add | And | Or | Xor if self.as_constant(args[1]).is_none() => {
                args.iter().copied().rfind(foldable)
            }
            // `mla` would need both constants in registers, where a shifted add needs none.
            Add if self.with_constant(args[0], Mul).is_some_and(|(_, by)| is_shifted_sum(by)) => {
                None
            }
            Add => Some(args[0]).filter(|&arg| self.opcode(arg) == Some(Mul)),
            // `rsb` shifts what is subtracted from.
            Sub => Some(args[1]).filter(foldable).or_else(|| {
                let is_shifted = foldable(&args[0]) && self.is_literal_shift(args[0]);
                (is_shifted && self.as_constant(args[1]).is_none()).then_some(args[0])
            }),
            _ => None,
        }
    }

    /// `factors` as the bottom or top halves of words, which `smulbt` and its kin multiply.
    pub fn signed_halves(&self, factors: &[Word]) -> Option<[(Word, char); 2]> {
        let half = |word: Word| {
            let is_small = self.possible(word) >> 15 == 0;
            let top = self
                .with_constant(word, Opcode::Asr)
                .or(self.with_constant(word, Opcode::Lsr).filter(|_| is_small));
            match (self.opcode(word), top) {
                _ if self.is_invariant(word) => {
                    let is_short = self
                        .as_constant(word)
                        .is_some_and(|value| i16::try_from(value as i32).is_ok());
                    (is_small || is_short || self.entries[word.0].is_half).then_some((word, 'b'))
                }
                (_, Some((whole, 16))) => Some((whole, 't')),
                (Some(Opcode::Field { at: 0, ty: IntTy { bits: 16, signed } }), _)
                    if signed || is_small =>
                {
                    Some((self.args(word)[0], 'b'))
                }
                _ => (is_small || self.entries[word.0].is_half).then_some((word, 'b')),
            }
        };
        let halves = [half(factors[0])?, half(factors[1])?];
        (halves[0].0 != factors[0] || halves[1].0 != factors[1]).then_some(halves)
    }

    /// How many instructions `word` itself takes.
    pub fn instructions(&self, word: Word) -> u32 {
        match self[word] {
            Inst::Foreign { cost, .. } => cost,
            Inst::Position | Inst::Carried(_) | Inst::Previous(_) => 0,
            Inst::Op(Opcode::Choose(IntTy { bits: 32, .. }), _) => 3,
            Inst::Op(Opcode::Choose(_) | Opcode::Window(_), _) => 2,
            _ => 1,
        }
    }

    /// Whether an M7 can start the instruction for `word` only as the first of a pair.
    fn is_packed(&self, word: Word) -> bool {
        use Opcode::*;
        match self.opcode(word) {
            Some(Extend { signed: false, odd: false }) => {
                self.as_constant(self.args(word)[0]) != Some(0)
            }
            Some(Choose(ty)) => ty.bits < 32,
            Some(opcode) => matches!(
                opcode,
                Rev | Field { .. }
                    | AddLanes(..)
                    | SubLanes(..)
                    | Extend { .. }
                    | PackLeft(_)
                    | PackRight(_)
                    | Saturate { .. }
                    | AddDistances
            ),
            None => false,
        }
    }

    /// Adds to `all` the words that the instruction for `word` reads.
    fn read_by(&self, word: Word, all: &mut Vec<Word>) {
        let args = self.args(word);
        if self.opcode(word) == Some(Opcode::Mul)
            && let Some(halves) = self.signed_halves(args)
        {
            return all.extend(halves.map(|half| half.0));
        }
        let folded = self.folded_operand(word);
        all.extend(args.iter().filter(|&&arg| Some(arg) != folded));
        folded.into_iter().for_each(|operand| self.read_by(operand, all));
    }

    /// What computing `roots` adds to what has been paid for. An invariant costs a little, for the
    /// register that it takes.
    pub fn cost(&mut self, roots: &[Word]) -> u32 {
        self.visit += 1;
        let (mut total, mut pending) = (0, roots.to_vec());
        while let Some(word) = pending.pop() {
            let entry = &mut self.entries[word.0];
            if entry.paid || std::mem::replace(&mut entry.visit, self.visit) == self.visit {
                continue;
            }
            if entry.invariant {
                total += 1;
                continue;
            }
            total += match self[word] {
                // Other lanes will probably use the rest of a word, and a narrow load is slower.
                Inst::Load(_, ty) => {
                    if ty.bits == 32 {
                        UNIT * 5 / 8
                    } else {
                        UNIT * 5 / 4
                    }
                }
                _ if self.shuns_packed && self.is_packed(word) => {
                    UNIT * (self.instructions(word) + 1) + 1
                }
                // Its operand is due a cycle sooner, and the pair has only one shifter.
                _ if self.shuns_packed
                    && self.folded_operand(word).is_some_and(|it| self.is_literal_shift(it)) =>
                {
                    UNIT * 5 / 4
                }
                _ => UNIT * self.instructions(word),
            };
            self.read_by(word, &mut pending);
        }
        total
    }

    /// Decides on `roots`, and gives what that adds to the cost.
    pub fn pay(&mut self, roots: &[Word]) -> u32 {
        let (cost, mut pending) = (self.cost(roots), roots.to_vec());
        while let Some(word) = pending.pop() {
            if !std::mem::replace(&mut self.entries[word.0].paid, true) {
                self.read_by(word, &mut pending);
            }
        }
        cost
    }

    /// The first of the cheapest candidates.
    pub fn cheapest(
        &mut self,
        candidates: impl IntoIterator<Item = Vec<Word>>,
    ) -> Option<Vec<Word>> {
        let mut candidates: Vec<_> = candidates.into_iter().collect();
        candidates.dedup();
        if candidates.len() < 2 {
            return candidates.pop();
        }
        candidates.into_iter().min_by_key(|words| self.cost(words))
    }

    pub fn cheapest_word(&mut self, candidates: &[Word]) -> Word {
        self.cheapest(candidates.iter().map(|&word| vec![word])).expect("a candidate")[0]
    }
}
