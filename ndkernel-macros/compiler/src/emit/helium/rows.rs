//! Sums along rows, for four iterations at a time. Each sum is added up in general registers and
//! moved to its lane, and what follows from the sums is vector code. Weights stay in vector registers.

use super::choose::{Choice, Compiled, finish, is_short};
use super::loops::OUTER_TURNS;
use super::machine::*;
use super::opcode::Opcode::{ShiftLong, ToLane};
use super::select::*;
use crate::emit::Coder;
use crate::ir::*;
use crate::vector::{RowSum, RowSums, VectorLoop};

const LANES: i128 = 4;

pub struct ByRows {
    pub compiled: Compiled,
    /// The first iteration that whole vectors leave, if they may leave any.
    pub end: Option<NodeId>,
    pub how: String,
    pub has_long_sums: bool,
}

impl ByRows {
    /// The innermost loop `nest` by rows, if it has any.
    pub fn of(code: &mut Coder, nest: &Loop) -> Option<Self> {
        let graph = &mut *code.graph;
        (!is_short(graph, nest)).then_some(())?;
        let flow = VectorLoop::of(graph, nest).ok().filter(|flow| flow.searches.is_empty())?;
        let found = flow.by_rows(graph, &[16, 8], 128)?;
        let how = format!("helium, {LANES} lanes of sums along rows of {}", found.length);
        let has_long_sums = found.sums.iter().any(|sum| sum.shift > 0);
        let mut selector = Selector::new(graph, nest, code.target.vector_floats);
        let end = selector.by_rows(nest.index, found).ok()?;
        Some(Self { compiled: finish(selector).ok()?, end, how, has_long_sums })
    }

    pub fn beats(&self, (choice, other): &(Choice, Compiled)) -> bool {
        self.compiled.cycles / (OUTER_TURNS * LANES as f64) < other.cycles / choice.expected
    }
}

impl Selector<'_> {
    fn by_rows(&mut self, index: NodeId, found: RowSums) -> Selected<Option<NodeId>> {
        let RowSums { sums, position, length, cycles, rest, .. } = found;
        let ((lo, hi), count) = (self.graph.loop_bounds(index), self.count(index));
        let graph = &mut *self.graph;
        let [zero, lanes] = [0, LANES].map(|value| graph.int(value));
        let turns = graph.binary(Op::Div, count, lanes);
        let (turn, lane) =
            (graph.new_index("turn", zero, turns), graph.new_index("lane", zero, lanes));
        let [first, end] = [turn, turns].map(|turns| {
            let passed = graph.binary(Op::Mul, turns, lanes);
            graph.binary(Op::Add, lo, passed)
        });
        let at = graph.binary(Op::Add, first, lane);
        let rest = VectorLoop { index: lane, ..rest.at(graph, at) };
        let moving = [turn, lane, position].into_iter().chain(sums.iter().map(|sum| sum.result));
        self.forms.varying.extend(moving.map(|node| graph.dep_of(node)));
        let span = graph.gap(hi, lo, 0);
        let is_whole = graph.is_multiple(span, LANES);
        self.forms.recurrences = cycles;
        self.needs_work.push(turns);
        self.around(turn, false, &mut |selector| {
            let before = selector.program.blocks.len() - 1;
            let along = Body::new(position, zero, length);
            selector.begin(Body { before, is_tail: true, is_head: true, ..along });
            let results = sums.iter().map(|sum| selector.row_sums(sum, index, first));
            let results = results.collect::<Selected<Vec<_>>>()?;
            selector.begin(Body { before, is_tail: true, ..Body::new(lane, zero, LANES as u32) });
            for (sum, vector) in sums.iter().zip(results) {
                selector.body.values.insert((sum.result, 32), vec![vector]);
            }
            selector.copies(&rest, 1)
        })?;
        Ok((!is_whole).then_some(end))
    }

    /// The vector of `sum`, for the iterations in which `index` is `first` and those after it.
    fn row_sums(&mut self, sum: &RowSum, index: NodeId, first: NodeId) -> Selected<Reg> {
        let RowSum { ref rows, start, shift, .. } = *sum;
        let vector = self.program.register(VECTORS);
        // Sums that go side by side are done with each row's pointer sooner, and long ones take
        // twice the registers.
        let (banks, abreast) = if shift > 0 { (&[EVEN, ODD][..], 2) } else { (&[EVEN][..], 4) };
        for lanes in Vec::from_iter(0..LANES).chunks(abreast) {
            let totals = Vec::from_iter(lanes.iter().map(|_| self.started(start, banks)));
            for &row in rows {
                for (&lane, total) in lanes.iter().zip(&totals) {
                    let at = self.graph.add_int(first, lane);
                    let term = self.graph.replace(row, index, at);
                    self.survey(&[term]);
                    self.add_across(term, total)?;
                }
            }
            for (&lane, total) in lanes.iter().zip(&totals) {
                if shift > 0 {
                    let pair = total.iter().map(|&reg| (reg, Mode::Update)).collect();
                    self.push(Inst::of(ShiftLong(shift), pair));
                }
                let mode = if lane == 0 { Mode::Write } else { Mode::Update };
                self.push(Inst::new(ToLane(lane as usize), (vector, mode), &total[..1]));
            }
        }
        Ok(vector)
    }

    /// Registers for the words of a sum. If it starts from 0, its first term sets them.
    fn started(&mut self, start: NodeId, banks: &[Bank]) -> Vec<Reg> {
        let word = |(&bank, shift)| {
            let reg = self.program.register(bank);
            if self.graph[start].as_int() != Some(0) {
                let word = self.graph.with_int(Op::Shr, start, shift);
                let word = self.scalar(word);
                self.push(Inst::copy(reg, word));
            }
            reg
        };
        banks.iter().zip([0, 32]).map(word).collect()
    }
}
