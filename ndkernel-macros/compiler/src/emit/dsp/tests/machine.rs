//! Runs a loop twice on the same memory: as the IR says, and as a block of instructions does.

use super::super::block::{Accumulator, Block};
use super::super::body::{Body, Total};
use super::super::schedule::Action;
use super::super::term::{Spot, Step};
use super::super::word::{Inst, Word};
use crate::ir::*;
use std::collections::{BTreeMap, BTreeSet, HashMap};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct State {
    pub arrays: Vec<Vec<u8>>,
    /// Parameters, variables and the loop's index.
    pub values: BTreeMap<NodeId, i128>,
}

fn int_type(elem: Elem) -> IntTy {
    super::super::lower::stored_type(elem)
        .unwrap_or(IntTy { bits: 64, signed: elem.range().lo < 0 })
}

fn apply(op: Op, args: &[i128]) -> i128 {
    let (a, b) = (args[0], *args.last().unwrap());
    match op {
        Op::Add => a + b,
        Op::Sub => a - b,
        Op::Mul => a * b,
        Op::Div => a.div_euclid(b),
        Op::Mod => a.rem_euclid(b),
        Op::Neg => -a,
        Op::Not => !a,
        Op::Abs => a.abs(),
        Op::AbsDiff => (a - b).abs(),
        Op::Shl => a << b,
        Op::Shr => a >> b,
        Op::And => a & b,
        Op::Or => a | b,
        Op::Xor => a ^ b,
        Op::Min => a.min(b),
        Op::Max => a.max(b),
        Op::Sat(ty) => a.clamp(ty.range().lo, ty.range().hi),
        Op::Wrap(ty) => ty.wrap(a),
        Op::Assume(_) => a,
        Op::Compare(Comparison::Less) => (a < b).into(),
        Op::Compare(Comparison::LessEqual) => (a <= b).into(),
        Op::Compare(Comparison::Equal) => (a == b).into(),
        Op::Compare(Comparison::NotEqual) => (a != b).into(),
        Op::Select => args[if a == 1 { 1 } else { 2 }],
        _ => panic!("{op:?}"),
    }
}

impl State {
    fn read(&self, (array, at): (usize, i64), ty: IntTy) -> i128 {
        let bytes = &self.arrays[array][at as usize..][..ty.bits as usize / 8];
        ty.wrap(bytes.iter().rfold(0, |all, &byte| all << 8 | i128::from(byte)))
    }

    fn write(&mut self, (array, at): (usize, i64), bits: u32, value: i128) {
        let count = bits as usize / 8;
        self.arrays[array][at as usize..][..count].copy_from_slice(&value.to_le_bytes()[..count]);
    }

    fn address(&self, graph: &Graph, access: NodeId) -> (usize, i64) {
        let array = graph.array_of(access);
        let axes = graph[access].args.iter().zip(&array.shape);
        let at =
            axes.fold(0, |at, (&i, &size)| at * self.value(graph, size) + self.value(graph, i));
        (graph.array_id(access).0, at as i64 * i64::from(array.elem.bits() / 8))
    }

    fn value(&self, graph: &Graph, node: NodeId) -> i128 {
        self.remembered(graph, node, &mut BTreeMap::new())
    }

    fn remembered(&self, graph: &Graph, node: NodeId, known: &mut BTreeMap<NodeId, i128>) -> i128 {
        let mut arg = |&arg: &NodeId| {
            known.get(&arg).copied().unwrap_or_else(|| self.remembered(graph, arg, known))
        };
        let value = match graph[node].op {
            Op::Int(value) => return value,
            Op::Index(_) | Op::Local(_) | Op::Opaque(..) => return self.values[&node],
            Op::Bool(value) => value.into(),
            Op::Load { .. } => {
                self.read(self.address(graph, node), int_type(graph.place_type(node)))
            }
            Op::Not if graph[node].ty == Ty::Bool => 1 - arg(&graph[node].args[0]),
            op => apply(op, &graph[node].args.iter().map(arg).collect::<Vec<_>>()),
        };
        known.insert(node, value);
        value
    }

    fn set(&mut self, graph: &Graph, place: NodeId, combine: Option<Op>, value: i128) {
        let ty = int_type(graph.place_type(place));
        let value =
            ty.wrap(combine.map_or(value, |op| apply(op, &[self.value(graph, place), value])));
        match graph[place].op {
            Op::Local(_) => drop(self.values.insert(place, value)),
            _ => self.write(self.address(graph, place), ty.bits, value),
        }
    }

    fn run(&mut self, graph: &Graph, body: &[Stmt]) {
        for stmt in body {
            match *stmt {
                Stmt::Set { place, combine, value } => {
                    self.set(graph, place, combine, self.value(graph, value))
                }
                Stmt::If { condition, ref then, ref otherwise } => self
                    .run(graph, if self.value(graph, condition) == 1 { then } else { otherwise }),
                _ => unreachable!(),
            }
        }
    }

    pub fn after_statements(mut self, graph: &Graph, nest: &Loop, iterations: i64) -> Self {
        for at in 0..iterations {
            self.values.insert(nest.index, at.into());
            self.run(graph, &nest.body);
        }
        self.values.remove(&nest.index);
        self
    }

    /// Runs two blocks, the second going on from the first.
    pub fn after_blocks(self, graph: &Graph, nest: &Loop, body: &Body, block: &Block) -> Self {
        let first = |(total, accumulator): (&Total, &Accumulator)| {
            accumulator.identity.map_or(self.values[&total.place] as u64, u64::from)
        };
        let totals = body.totals.iter().zip(&block.accumulators).map(first).collect();
        let mut core = Core {
            graph,
            nest,
            body,
            block,
            state: self,
            position: 0,
            totals,
            held: HashMap::new(),
            read: BTreeSet::new(),
        };
        let schedule = block.schedule(9, body.in_place);
        core.start_block(0);
        let mut columns: Vec<_> = schedule
            .columns
            .iter()
            .map(|column| core.value(block.first_columns[&column.0]))
            .collect();
        for position in [0, block.iterations] {
            core.start_block(position);
            core.held = schedule.columns.iter().map(|column| column.0).zip(columns).collect();
            schedule.actions.iter().for_each(|action| core.perform(action));
            columns = schedule.columns.iter().map(|column| core.operand(column.1).into()).collect();
            core.totals = block.accumulators.iter().map(|total| core.value(total.next)).collect();
        }
        core.held.clear();
        for (total, accumulator) in body.totals.iter().zip(&block.accumulators) {
            let ty = IntTy {
                bits: if total.long { 64 } else { 32 },
                signed: body.terms[total.term].range.lo < 0,
            };
            let value = ty.wrap(core.value(accumulator.result).into());
            core.state.set(graph, total.place, accumulator.identity.map(|_| total.op), value);
        }
        core.state.values.remove(&nest.index);
        core.state
    }
}

struct Core<'a> {
    graph: &'a Graph,
    nest: &'a Loop,
    body: &'a Body,
    block: &'a Block,
    state: State,
    position: i64,
    totals: Vec<u64>,
    held: HashMap<Word, u64>,
    /// The bytes that this block's iterations touch, by array.
    read: BTreeSet<(usize, i64)>,
}

impl Core<'_> {
    fn in_iteration(&mut self, iteration: i64) -> &State {
        self.state.values.insert(self.nest.index, (self.position + iteration).into());
        &self.state
    }

    fn address(&mut self, spot: Spot) -> (usize, i64) {
        let (graph, stream) = (self.graph, self.body.terms.streams[spot.stream]);
        let state = self.in_iteration(0);
        let stride =
            if let Step::Stride(node) = stream.step { state.value(graph, node) } else { 0 };
        let (array, at) = state.address(graph, stream.access);
        (array, at - stream.origin + spot.offset + spot.strides * stride as i64)
    }

    fn start_block(&mut self, position: i64) {
        let graph = self.graph;
        (self.position, self.read) = (position, BTreeSet::new());
        for access in graph.accesses(graph.nodes_in(&self.nest.body)) {
            let [(array, first), (_, next)] =
                [0, 1].map(|at| self.in_iteration(at).address(graph, access));
            let bytes = |at: i64| {
                (0..graph.place_type(access).bits() / 8)
                    .map(move |byte| first + at * (next - first) + i64::from(byte))
            };
            self.read.extend((0..self.block.iterations).flat_map(bytes).map(|byte| (array, byte)));
        }
    }

    /// Panics unless the bytes lie between two that this block's iterations read in the same row.
    fn load(&mut self, spot: Spot, ty: IntTy) -> u32 {
        let (array, start) = self.address(spot);
        let last = start + i64::from(ty.bits / 8) - 1;
        let is_read = |from: i64| self.read.range((array, from)..=(array, from + 2)).count() > 0;
        assert!(is_read(start - 2) && is_read(last), "a load strays");
        self.state.read((array, start), ty) as u32
    }

    fn value(&mut self, word: Word) -> u64 {
        if let Some(&known) = self.held.get(&word) {
            return known;
        }
        let (graph, block) = (self.graph, self.block);
        let value = match block.words[word] {
            Inst::Const(value) => value,
            Inst::Position => self.position as u64,
            Inst::Carried(at) => self.totals[at],
            Inst::Previous(_) => panic!("a column was not carried"),
            Inst::Uniform(node) => (self.state.value(graph, node) as u32).into(),
            Inst::Foreign { node, iteration, .. } => {
                (self.in_iteration(iteration).value(graph, node) as u32).into()
            }
            Inst::Load(spot, ty) => self.load(spot, ty).into(),
            Inst::Op(opcode, ref args) => {
                opcode.evaluate(&args.iter().map(|&arg| self.value(arg)).collect::<Vec<_>>())
            }
        };
        self.held.insert(word, value);
        value
    }

    /// Whatever varies must have been scheduled before its use.
    fn operand(&mut self, word: Word) -> u32 {
        (if self.block.words.is_invariant(word) { self.value(word) } else { self.held[&word] })
            as u32
    }

    fn perform(&mut self, action: &Action) {
        match *action {
            Action::Compute(word, Some(ref encoding)) => {
                let operands: Vec<_> =
                    encoding.operands.iter().map(|&word| self.operand(word)).collect();
                self.held.insert(word, super::thumb::execute(&encoding.text, &operands).into());
            }
            Action::Compute(word, None) => drop(self.value(word)),
            Action::Write(write) => {
                let (address, value) = (self.address(write.spot), self.operand(write.word));
                self.state.write(address, write.bits, value.into());
            }
        }
    }
}
