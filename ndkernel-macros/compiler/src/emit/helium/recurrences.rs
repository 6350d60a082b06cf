//! Vectors that follow from the turn before. `vshlc` moves one up by some lanes, through a general
//! register that carries those that leave.

use super::machine::*;
use super::opcode::Opcode::{ToLane, Vshlc};
use super::select::*;
use crate::ir::*;

impl Selector<'_> {
    /// `node`, from the vector of `later`, which is one iteration ahead of it.
    pub fn lagging(&mut self, node: NodeId, later: NodeId, width: u32) -> Selected<Parts> {
        let first = self.graph.replace(node, self.body.index, self.body.first);
        if !self.is_fixed(first) || self.outer.is_some() {
            return self.no_instruction(node);
        }
        let (mut parts, carry) =
            (self.at(later, width)?, self.variable(Import::Value(first), SCALARS));
        parts.rotate_right(1);
        parts[0] = self.copy(parts[0]);
        let operands = vec![(parts[0], Mode::Update), (carry, Mode::Update)];
        self.push(Inst::of(Vshlc(width), operands));
        Ok(parts)
    }

    /// A vector of `values` over and over, which goes on each turn from where the last left off.
    ///
    /// With its carries, the vector is a ring of a whole number of cycles, which `vshlc` turns.
    pub fn cycling(&mut self, node: NodeId, values: &[NodeId], width: u32) -> Selected<Parts> {
        let (parts, lanes, period) = (self.parts(width), 128 / width as usize, values.len());
        let is_in_step = self.graph.is_multiple(self.body.first, period as i128)
            && self.body.turn == self.body.lanes.into();
        if !is_in_step || !values.iter().all(|&value| self.is_fixed(value)) {
            return self.no_instruction(node);
        }
        let (spare, in_word) = (lanes.next_multiple_of(period) - lanes, 32 / width as usize);
        let mut vectors = Parts::new();
        for part in 0..parts {
            let word = |selector: &mut Self, first: usize, count: usize| {
                let lane = |lane: usize| values[((first + lane) * parts + part) % period];
                let packed = selector.packed(&(0..count).map(lane).collect::<Vec<_>>(), width);
                selector.scalar(packed)
            };
            let [pattern, vector] = [(); 2].map(|()| self.program.register(VECTORS));
            for at in 0..4 {
                let (mode, word) = (
                    if at == 0 { Mode::Write } else { Mode::Update },
                    word(self, at * in_word, in_word),
                );
                self.push_to(self.setup, Inst::new(ToLane(at), (pattern, mode), &[word]));
            }
            if spare == 0 {
                vectors.push(pattern);
                continue;
            }
            self.push_to(self.body.before, Inst::copy(vector, pattern));
            // What the ring holds just before its first lane goes in first.
            for first in (0..spare).step_by(in_word).rev() {
                let count = in_word.min(spare - first);
                let (start, carry) =
                    (word(self, lanes + first, count), self.program.register(SCALARS));
                self.push_to(self.body.before, Inst::copy(carry, start));
                let operands = vec![(vector, Mode::Update), (carry, Mode::Update)];
                self.body.last.push(Inst::of(Vshlc(count as u32 * width), operands));
            }
            vectors.push(vector);
        }
        Ok(vectors)
    }

    /// Lanes of `width` bits side by side in one word, the first lowest.
    fn packed(&mut self, lanes: &[NodeId], width: u32) -> NodeId {
        if width == 32 {
            return lanes[0];
        }
        let graph = &mut *self.graph;
        let zero = graph.int(0);
        lanes.iter().rev().fold(zero, |word, &lane| {
            let raised = graph.with_int(Op::Shl, word, width.into());
            let lane = graph.unary(Op::Wrap(IntTy { bits: width, signed: false }), lane);
            graph.binary(Op::Or, raised, lane)
        })
    }
}
