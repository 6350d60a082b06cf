//! The loops of an `asm!` block.
//!
//! A body in one lane width is a single tail-predicated loop. Any other runs over whole vectors
//! only, and a tail-predicated loop in its widest lanes does what is left.

use super::machine::*;
use super::memory::Pointer;
use super::opcode::Counting;
use super::opcode::Opcode::{AddScalar, Advance, CountDown, Enter, Offset, Repeat};
use super::select::*;
use crate::ir::*;
use crate::vector::VectorLoop;

/// How often a loop around a vector loop is expected to turn.
pub const OUTER_TURNS: f64 = 32.0;

/// With more than this, some pointers wait in the frame.
const MOST_POINTERS: usize = 8;

/// How the iterations of an innermost loop are shared out.
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    /// Whether one whole vector comes first, to start the sums without clearing them. The loop
    /// must be known to have that many iterations.
    pub has_head: bool,
    /// The lanes and the copies of the loop over whole vectors, if there is one.
    pub main: Option<(u32, i128)>,
    /// The lanes of the tail-predicated loop.
    pub tail: u32,
}

/// A loop that has been opened.
pub struct Open {
    counting: Counting,
    block: usize,
    label: usize,
    outside: f64,
}

impl Selector<'_> {
    fn weight(&self) -> f64 {
        self.program.blocks.last().map_or(1.0, |block| block.weight)
    }

    /// Starts a loop that is expected to turn `turns` times. If the flags end it, they must have
    /// been set from `count`.
    pub fn open(&mut self, counting: Counting, count: Reg, turns: f64) -> Open {
        let (block, outside) = (self.program.blocks.len(), self.weight());
        let label = 20 + 2 * block;
        let read = Some(count).filter(|_| counting != Counting::Flags);
        self.push(Inst::reading(Enter(counting, label + 1), read.as_slice()));
        self.program.blocks.push(Block {
            label: Some(label),
            weight: outside * turns,
            ..Block::default()
        });
        Open { counting, block, label, outside }
    }

    pub fn close(&mut self, open: Open) -> Selected<()> {
        self.push(Inst::reading(Repeat(open.counting, open.label), &[]));
        let blocks = &mut self.program.blocks;
        let last = blocks.len() - 1;
        blocks[last].is_loop = last == open.block;
        blocks[open.block..]
            .iter_mut()
            .for_each(|block| block.holds_count |= open.counting != Counting::Flags);
        if blocks[last].insts.len() > 2 * LONGEST_LOOP {
            return Err("its body is too long".into());
        }
        blocks.push(Block {
            label: Some(open.label + 1),
            weight: open.outside,
            ..Block::default()
        });
        self.program.loops.push((open.block, last));
        Ok(())
    }

    /// How often the loop over `index` turns.
    pub fn count(&mut self, index: NodeId) -> NodeId {
        let (lo, hi) = self.graph.loop_bounds(index);
        let length = self.graph.gap(hi, lo, 0);
        self.graph.with_int(Op::Max, length, 0)
    }

    pub fn advance(&mut self, pointer: Reg, bytes: NodeId) {
        let pointer = (pointer, Mode::Update);
        let inst = match self.graph[bytes].as_int() {
            Some(0) => return,
            Some(bytes @ -4095..=4095) => Inst::new(Advance(bytes), pointer, &[]),
            _ => Inst::new(AddScalar, pointer, &[self.scalar(bytes)]),
        };
        self.push(inst);
    }

    /// A loop over `index` around `inside`. Gives the pointers that it moved, with how far.
    pub fn around(
        &mut self,
        index: NodeId,
        lr_is_taken: bool,
        inside: &mut dyn FnMut(&mut Self) -> Selected<()>,
    ) -> Selected<Vec<Pointer>> {
        let (count, before) = (self.count(index), self.program.blocks.len() - 1);
        let (turns, counter) = (self.scalar(count), self.program.register(SCALARS));
        let first = self.graph.loop_bounds(index).0;
        self.outer = Some(Outer { index, first, before, value: None });
        let earlier = std::mem::take(&mut self.pointers);
        if lr_is_taken {
            self.push(Inst::writing(CountDown(0), counter, &[turns]));
        }
        let counting = if lr_is_taken { Counting::Flags } else { Counting::Turns };
        let open = self.open(counting, turns, OUTER_TURNS);
        inside(self)?;
        let mut pointers = std::mem::replace(&mut self.pointers, earlier);
        for pointer in &mut pointers {
            let bytes = self.graph.gap(pointer.outer_step, pointer.moved, 0);
            self.advance(pointer.reg, bytes);
            pointer.moved = self.graph.binary(Op::Mul, pointer.outer_step, count);
        }
        if let Some(value) = self.outer.take().and_then(|outer| outer.value) {
            self.push(Inst::updating(Offset(1), value, &[]));
        }
        if lr_is_taken {
            self.push(Inst::updating(CountDown(1), counter, &[]));
        }
        self.close(open)?;
        Ok(pointers)
    }

    /// The register that follows the index of the loop around the vector loop.
    pub fn outer_index(&mut self) -> Option<Reg> {
        let mut outer = self.outer?;
        if outer.value.is_none() {
            let (value, first) = (self.program.register(SCALARS), self.scalar(outer.first));
            self.push_to(outer.before, Inst::copy(value, first));
            outer.value = Some(value);
        }
        self.outer = Some(outer);
        outer.value
    }

    /// The innermost loop, which is expected to have about `expected` iterations.
    pub fn innermost(&mut self, flow: &VectorLoop, shape: Shape, expected: f64) -> Selected<()> {
        let (mut first, mut count) = (self.graph.loop_bounds(flow.index).0, self.count(flow.index));
        let starts_from_term = |op: Op| matches!(op, Op::Min | Op::Max);
        if !flow.searches.is_empty() || flow.totals.iter().any(|total| starts_from_term(total.op)) {
            self.needs_work.push(count);
        }
        self.needs_work_to_read.push(count);
        let is_literal = self.graph[count].as_int().is_some();
        let mut left = expected;
        if shape.has_head {
            let lanes = self.graph.int(shape.tail.into());
            self.begin(Body {
                is_tail: true,
                is_head: true,
                ..Body::new(flow.index, first, shape.tail)
            });
            self.copies(flow, 1)?;
            self.advance_all(lanes);
            first = self.graph.binary(Op::Add, first, lanes);
            count = self.graph.binary(Op::Sub, count, lanes);
        }
        if let Some((lanes, copies)) = shape.main {
            let turn = i128::from(lanes) * copies;
            let turns = self.program.register(SCALARS);
            let whole = (expected / turn as f64).floor();
            left = if is_literal { expected - whole * turn as f64 } else { turn as f64 / 2.0 };
            let open = self.start(
                flow,
                first,
                lanes,
                (Counting::Turns, turns),
                (expected - left) / turn as f64,
            );
            self.body.turn = turn;
            self.copies(flow, copies)?;
            let usable = self.graph.add_int(count, -i128::from(self.body.overreaches));
            let usable = self.graph.with_int(Op::Max, usable, 0);
            let number = self.graph.with_int(Op::Div, usable, turn);
            self.program.inputs.push((turns, Import::Value(number)));
            let done = self.graph.with_int(Op::Mul, number, turn);
            self.advance_all(done);
            self.close(open)?;
            first = self.graph.binary(Op::Add, first, done);
            let rest = self.graph.binary(Op::Sub, count, done);
            count = if self.body.overreaches {
                rest
            } else {
                self.graph.with_int(Op::And, count, turn - 1)
            };
            if self.graph[rest].as_int() == Some(0) {
                return Ok(());
            }
        }
        let start = (Counting::Lanes(128 / shape.tail), self.scalar(count));
        let open =
            self.start(flow, first, shape.tail, start, (left / f64::from(shape.tail)).ceil());
        self.body.is_tail = true;
        self.copies(flow, 1)?;
        let kept = flow
            .searches
            .iter()
            .map(|&search| self.search(search))
            .collect::<Selected<Vec<_>>>()?;
        let padded = self.graph.add_int(count, self.body.turn - 1);
        let done = self.graph.with_int(Op::And, padded, -self.body.turn);
        self.advance_all(done);
        self.close(open)?;
        flow.searches.iter().zip(kept).for_each(|(&search, kept)| self.finish_search(search, kept));
        Ok(())
    }

    fn start(
        &mut self,
        flow: &VectorLoop,
        first: NodeId,
        lanes: u32,
        (counting, count): (Counting, Reg),
        turns: f64,
    ) -> Open {
        let before = self.program.blocks.len() - 1;
        if self.outer.is_none() {
            self.setup = before;
        }
        self.begin(Body { before, ..Body::new(flow.index, first, lanes) });
        self.open(counting, count, turns)
    }

    fn advance_all(&mut self, iterations: NodeId) {
        std::mem::take(&mut self.body.last).into_iter().for_each(|inst| self.push(inst));
        for at in 0..self.pointers.len() {
            if std::mem::take(&mut self.pointers[at].in_use) {
                let (step, moved) = (self.pointers[at].step, self.pointers[at].moved);
                let (bytes, all) = (
                    self.graph.with_int(Op::Mul, step, self.body.turn),
                    self.graph.binary(Op::Mul, step, iterations),
                );
                self.pointers[at].moved = self.graph.binary(Op::Add, moved, all);
                self.advance(self.pointers[at].reg, bytes);
                if self.pointers.len() > MOST_POINTERS {
                    self.advance_early(self.pointers[at].reg);
                }
            }
        }
    }

    /// Moves the advance of `pointer` up to its last use, so that it comes from the frame only once.
    fn advance_early(&mut self, pointer: Reg) {
        let Some(Block { insts, .. }) = self.program.blocks.last_mut() else { return };
        let Some((last, earlier)) = insts.split_last() else { return };
        let is_its_advance = matches!(last.kind(), Kind::Advance(_)) && last.writes(pointer);
        if let Some(used) =
            earlier.iter().rposition(|inst| inst.reads(pointer)).filter(|_| is_its_advance)
        {
            insts[used + 1..].rotate_right(1);
        }
    }

    /// The body, for each of `copies` vectors of iterations in a row.
    pub fn copies(&mut self, flow: &VectorLoop, copies: i128) -> Selected<()> {
        for copy in 0..copies {
            let index = self.graph.add_int(flow.index, copy * i128::from(self.body.lanes));
            let flow = flow.at(self.graph, index);
            let indices = flow.stores.iter().flat_map(|store| self.graph[store.place].args.iter());
            self.survey(&Vec::from_iter(flow.roots().into_iter().chain(indices.copied())));
            let (loads, start) =
                (self.body.loads.clone(), self.program.blocks.last().map_or(0, |b| b.insts.len()));
            self.stores(&flow.stores, &loads)?;
            flow.totals.iter().try_for_each(|&total| self.total(total, copy as usize % 2))?;
            self.check_order(start)?;
        }
        Ok(())
    }

    /// Notes the loads under `roots`, and which nodes are needed more than once.
    pub fn survey(&mut self, roots: &[NodeId]) {
        let graph = &*self.graph;
        self.forms.count_uses(graph, roots);
        let loads = graph.accesses(graph.reachable(roots.to_vec())).into_iter();
        let moves =
            |&load: &NodeId| matches!(graph[load].op, Op::Load { .. }) && !self.is_fixed(load);
        self.body.loads = loads.map(|load| graph[load].bare).filter(moves).collect();
        self.body.groups.clear();
    }

    /// A load means the memory as it was before its iteration's stores.
    fn check_order(&self, start: usize) -> Selected<()> {
        let insts = self.program.blocks.last().map_or(&[][..], |block| &block.insts[start..]);
        let accesses: Vec<_> = insts.iter().filter_map(|inst| inst.memory).collect();
        let is_late = |(at, load): (usize, &Memory)| {
            !load.stores
                && accesses[..at].iter().any(|store| store.stores && store.array == load.array)
        };
        if accesses.iter().enumerate().any(is_late) {
            Err("it reads an array after storing to it".into())
        } else {
            Ok(())
        }
    }
}
