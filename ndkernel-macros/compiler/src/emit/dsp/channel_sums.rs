//! The sums of each channel of packed bytes, with no shuffle to take the channels apart.
//!
//! `uxtab16` adds two bytes of a word to the halves of another. Words whose bytes have the same two
//! channels go to the same halves, which a block is too short to overflow, and its end adds them up.

use super::across::Tally;
use super::block::GROUP;
use super::body::Total;
use super::opcode::Opcode;
use super::term::{Kind, Spot, Step, Terms};
use super::word::{Inst, Word, Words};
use crate::ir::{IntTy, Op};

pub struct ChannelSums {
    /// The position of each channel's total among the loop's.
    pub totals: Vec<usize>,
    first: Spot,
    signed: bool,
    /// For each channel: its sum so far in the low half, under that of the channel two further on.
    pub halves: Vec<Word>,
}

impl ChannelSums {
    /// If some of `totals` add up every channel of one stream.
    pub fn of(terms: &Terms, words: &mut Words, totals: &[Total]) -> Option<Self> {
        let byte = |total: &Total| match terms[total.term].kind {
            Kind::Load(spot, ty) if total.op == Op::Add && !total.long && ty.bits == 8 => {
                Some((spot, ty.signed))
            }
            _ => None,
        };
        totals.iter().filter_map(byte).find_map(|(first, signed)| {
            let Step::Bytes(channels @ 2..=4) = terms.streams[first.stream].step else {
                return None;
            };
            let total =
                |at| totals.iter().position(|total| byte(total) == Some((first.plus(at), signed)));
            let totals = (0..channels).map(total).collect::<Option<Vec<_>>>()?;
            Some(Self { halves: vec![words.constant(0); totals.len()], totals, first, signed })
        })
    }

    /// Takes in the group that starts with the block's iteration `first`.
    pub fn add_group(&mut self, words: &mut Words, first: i64) {
        let channels = self.totals.len() as i64;
        for start in (first * channels..(first + GROUP) * channels).step_by(4) {
            let bytes = words.intern(Inst::Load(self.first.plus(start), IntTy::U32));
            for odd in [false, true] {
                let halves = &mut self.halves[((start + i64::from(odd)) % channels) as usize];
                *halves = words.op(Opcode::Extend { signed: self.signed, odd }, &[*halves, bytes]);
            }
        }
    }

    pub fn finish(&self, words: &mut Words, tallies: &mut [Tally]) {
        let half = IntTy { bits: 16, signed: self.signed };
        for (channel, &halves) in self.halves.iter().enumerate() {
            for byte in [0, 2] {
                let tally = &mut tallies[self.totals[(channel + byte) % self.totals.len()]];
                let sum = words.extract((halves, byte as u32), half);
                tally.word = words.op(Opcode::Add, &[tally.word, sum]);
            }
        }
    }
}
