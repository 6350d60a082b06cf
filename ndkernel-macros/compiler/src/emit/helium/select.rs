//! What instruction selection works with, and how values move between lane widths.
//!
//! A vector loop runs `lanes` iterations at once. A value in lanes of `128 / lanes` bits is one
//! register. In wider lanes it is two or four, its parts, which take the iterations in turn: the
//! form that Helium's bottom-and-top widening and its interleaving loads give.

use super::machine::*;
use super::memory::Pointer;
use super::opcode::{Opcode::*, *};
use super::totals::Accumulator;
use crate::emit::obstacles;
use crate::ir::*;
use crate::vector::{Forms, Group, Isa, Recurrence};
use std::collections::{BTreeMap, HashMap};

pub type Parts = Vec<Reg>;
/// The error is why the loop stays scalar.
pub type Selected<T> = Result<T, String>;

pub struct Selector<'g> {
    pub graph: &'g mut Graph,
    pub program: Routine,
    pub has_floats: bool,
    /// Rust computes whatever does not change while the `asm!` block runs.
    pub forms: Forms,
    pub outer: Option<Outer>,
    /// The block in which invariant vectors are made.
    pub setup: usize,
    pub pointers: Vec<Pointer>,
    pub accumulators: Vec<Accumulator>,
    /// The parts of a tile that live in registers, by array and position.
    pub resident: BTreeMap<(ArrayId, i128), Parts>,
    /// Whether gathers take it on trust that a stride fits 16-bit offsets.
    pub trusts_strides: bool,
    /// Whether a 64-bit value is taken apart, which may be slower than scalar code.
    pub splits_words: bool,
    /// What must hold for the block to be right.
    pub conditions: Vec<NodeId>,
    /// Whether the block leaves signalling NaNs to the invalid-operation flag, if it may.
    pub watches_invalid: Option<bool>,
    /// Counts that must not be 0 for the block to run, and for Rust to read elements for it.
    pub needs_work: Vec<NodeId>,
    pub needs_work_to_read: Vec<NodeId>,
    /// The scalar statements that follow the block.
    pub after: Vec<Stmt>,
    pub body: Body,
    imports: HashMap<Import, Reg>,
    constants: HashMap<(usize, Constant, u32), Reg>,
}

/// The loop in the block that is open around the vector loop.
#[derive(Clone, Copy)]
pub struct Outer {
    pub index: NodeId,
    pub first: NodeId,
    /// The block that runs just before it.
    pub before: usize,
    /// The register that holds the index, once something needs it.
    pub value: Option<Reg>,
}

/// The vector loop in hand.
pub struct Body {
    pub index: NodeId,
    /// The index's value in the first lane of the first turn.
    pub first: NodeId,
    pub lanes: u32,
    /// How many iterations a turn covers.
    pub turn: i128,
    /// The block that runs just before the loop.
    pub before: usize,
    pub loads: Vec<NodeId>,
    /// Finding one compares its access with all the `loads`.
    pub groups: HashMap<NodeId, Option<Group>>,
    pub values: HashMap<(NodeId, u32), Parts>,
    /// The registers that were loaded from each access, which may hold its neighbours too.
    pub loaded: HashMap<NodeId, Parts>,
    /// What has to come at the end of each turn.
    pub last: Vec<Inst>,
    pub widest: HashMap<NodeId, u32>,
    /// What P0 holds: a condition, for one part in lanes of some width.
    pub predicate: Option<(NodeId, u32, usize)>,
    /// Whether no lane may be switched off, so that the loop needs a tail.
    pub needs_whole_vectors: bool,
    /// Whether a load takes in bytes after its last lane's, which must not be the loop's last.
    pub overreaches: bool,
    /// Whether this loop has to be one that can end on a partial vector.
    pub is_tail: bool,
    /// Whether its first terms start the sums, which then need no clearing.
    pub is_head: bool,
    /// Whether each of its stores adds to a sum whose order is free.
    pub may_fuse: bool,
}

impl Body {
    pub fn new(index: NodeId, first: NodeId, lanes: u32) -> Self {
        Self {
            index,
            first,
            lanes,
            turn: lanes.into(),
            before: 0,
            loads: Vec::new(),
            groups: HashMap::new(),
            values: HashMap::new(),
            loaded: HashMap::new(),
            last: Vec::new(),
            widest: HashMap::new(),
            predicate: None,
            needs_whole_vectors: false,
            overreaches: false,
            is_tail: false,
            is_head: false,
            may_fuse: false,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Constant {
    Splat(NodeId),
    /// A first value and a step.
    Ramp(NodeId, NodeId),
}

impl<'g> Selector<'g> {
    pub fn new(graph: &'g mut Graph, nest: &Loop, has_floats: bool) -> Self {
        let blocks = vec![Block { weight: 1.0, ..Block::default() }];
        Self {
            forms: Forms::new(&Isa::HELIUM, graph.varying_in(nest)),
            graph,
            program: Routine { blocks, ..Routine::default() },
            has_floats,
            outer: None,
            setup: 0,
            pointers: Vec::new(),
            accumulators: Vec::new(),
            resident: BTreeMap::new(),
            trusts_strides: false,
            splits_words: false,
            conditions: Vec::new(),
            watches_invalid: None,
            needs_work: Vec::new(),
            needs_work_to_read: Vec::new(),
            after: Vec::new(),
            body: Body::new(nest.index, nest.index, 4),
            imports: HashMap::new(),
            constants: HashMap::new(),
        }
    }

    pub fn begin(&mut self, body: Body) {
        self.forms.narrowest = 128 / body.lanes;
        self.body = body;
    }

    pub fn push(&mut self, inst: Inst) {
        self.push_to(self.program.blocks.len() - 1, inst);
    }

    /// At the end of `block`, but before its branch.
    pub fn push_to(&mut self, block: usize, inst: Inst) {
        let insts = &mut self.program.blocks[block].insts;
        let branches = insts.last().is_some_and(|last| last.kind() == Kind::Branch);
        insts.insert(insts.len() - usize::from(branches), inst);
    }

    /// An instruction that gives a new vector.
    pub fn op(&mut self, operation: impl Into<Operation>, args: &[Reg]) -> Reg {
        let result = self.program.register(VECTORS);
        self.push(Inst::writing(operation, result, args));
        result
    }

    pub fn copy(&mut self, from: Reg) -> Reg {
        self.op(Opcode::Copy, &[from])
    }

    /// An instruction that works in place, on a copy of `old`.
    pub fn onto(&mut self, operation: Operation, old: Reg, args: &[Reg]) -> Reg {
        let result = self.copy(old);
        let args: Vec<_> = args.iter().map(|&arg| if arg == old { result } else { arg }).collect();
        self.push(Inst::updating(operation, result, &args));
        result
    }

    /// The same instruction for each part.
    pub fn each(&mut self, operation: Operation, args: &[&Parts]) -> Parts {
        let part = |at: usize| args.iter().map(|arg| arg[at]).collect::<Vec<_>>();
        (0..args[0].len()).map(|at| self.op(operation, &part(at))).collect()
    }

    /// `operation` on `nodes`, all in lanes of `width`.
    pub fn apply(&mut self, operation: Operation, nodes: &[NodeId], width: u32) -> Selected<Parts> {
        let args = nodes.iter().map(|&node| self.at(node, width)).collect::<Selected<Vec<_>>>()?;
        Ok(self.each(operation, &Vec::from_iter(&args)))
    }

    pub fn each_onto(&mut self, operation: Operation, old: &Parts, args: &[&Parts]) -> Parts {
        let part = |at: usize| args.iter().map(|arg| arg[at]).collect::<Vec<_>>();
        old.iter().enumerate().map(|(at, &old)| self.onto(operation, old, &part(at))).collect()
    }

    /// A register of its own, which the block may change.
    pub fn variable(&mut self, import: Import, bank: Bank) -> Reg {
        let reg = self.program.register(bank);
        self.program.inputs.push((reg, import));
        reg
    }

    pub fn import(&mut self, import: Import) -> Reg {
        if let Some(&known) = self.imports.get(&import) {
            return known;
        }
        let reg = self.variable(import, SCALARS);
        self.imports.insert(import, reg);
        reg
    }

    /// An invariant, in a general register.
    pub fn scalar(&mut self, node: NodeId) -> Reg {
        self.import(Import::Value(node))
    }

    pub fn is_fixed(&self, node: NodeId) -> bool {
        self.forms.is_fixed(self.graph, node)
    }

    /// Whether a general register can give `node` to every lane.
    pub fn is_scalar(&self, node: NodeId) -> bool {
        self.is_fixed(node) || self.is_scalar_load(node)
    }

    pub fn is_shared(&self, node: NodeId) -> bool {
        self.forms.is_shared(node)
    }

    pub fn constant(&mut self, constant: Constant, width: u32) -> Reg {
        if let Some(&known) = self.constants.get(&(self.setup, constant, width)) {
            return known;
        }
        let reg = self.program.register(VECTORS);
        self.fill(self.setup, reg, constant, width);
        self.constants.insert((self.setup, constant, width), reg);
        reg
    }

    /// Stops `reg` from standing for a constant, once another register has taken its place.
    pub fn forget(&mut self, reg: Reg) {
        self.constants.retain(|_, known| *known != reg);
    }

    pub fn fill(&mut self, block: usize, reg: Reg, constant: Constant, width: u32) {
        let (start, step) = match constant {
            Constant::Ramp(start, step) => (start, step),
            Constant::Splat(node) => {
                let inst = match self.immediate(node, width) {
                    Some(fill) => Inst::writing(fill, reg, &[]),
                    None => Inst::writing(Vdup.on(Lane::Bits(width)), reg, &[self.scalar(node)]),
                };
                return self.push_to(block, inst);
            }
        };
        let counter = self.program.register(EVEN);
        self.push_to(block, Inst::writing(Set(0), counter, &[]));
        self.push_to(block, counting(reg, counter, width, 1));
        for (opcode, node, neutral) in [(Vmul, step, 1), (Vadd, start, 0)] {
            let by = match self.graph[node].as_int() {
                Some(value) if value == neutral => continue,
                Some(value @ -255..=4095) => {
                    let by = self.program.register(SCALARS);
                    self.push_to(block, Inst::writing(Set(value), by, &[]));
                    by
                }
                _ => self.scalar(node),
            };
            self.push_to(block, Inst::updating(opcode.on(Lane::Int(width)), reg, &[by]));
        }
    }

    /// The instruction that fills a vector with a literal, if there is one.
    fn immediate(&self, node: NodeId, width: u32) -> Option<Operation> {
        let all = u32::MAX >> (32 - width);
        let bits = match self.graph[node].op {
            Op::Int(value) => value as u32 & all,
            Op::Float(bits, _) => bits,
            _ => return None,
        };
        let is_one_byte = |bits: u32| (0..4).any(|byte| bits & !(0xff << (8 * byte)) == 0);
        match bits {
            _ if is_one_byte(bits) => Some(Fill(bits).on(Lane::Int(width))),
            _ if bits == all => Some(Fill(0xff).on(Lane::Int(8))),
            _ => is_one_byte(!bits & all).then(|| FillInverted(!bits & all).on(Lane::Int(width))),
        }
    }

    pub fn narrowest(&self) -> u32 {
        self.forms.narrowest
    }

    pub fn parts(&mut self, width: u32) -> usize {
        let parts = width / self.narrowest();
        self.body.needs_whole_vectors |= parts > 1;
        parts as usize
    }

    pub fn holding(&self, nodes: &[NodeId]) -> IntTy {
        self.forms.holding(self.graph, nodes)
    }

    pub fn too_wide<T>(&self, node: NodeId) -> Selected<T> {
        Err(obstacles::too_wide(self.graph, node))
    }

    pub fn no_instruction<T>(&self, node: NodeId) -> Selected<T> {
        Err(format!("Helium has no instruction for `{}`", self.graph.show_briefly(node)))
    }

    /// `node` modulo `2^width`, in lanes of that width.
    pub fn at(&mut self, node: NodeId, width: u32) -> Selected<Parts> {
        if width > 32 || self.graph[node].ty == Ty::F64 {
            return self.too_wide(node);
        }
        if self.graph[node].ty == Ty::F32 && !self.has_floats {
            return Err("this core's Helium has no floats".into());
        }
        if let Some(known) = self.body.values.get(&(node, width)) {
            return Ok(known.clone());
        }
        let parts = match self.graph[node].ty {
            Ty::Bool if !matches!(self.graph[node].op, Op::Load { .. }) || self.is_fixed(node) => {
                let (one, zero) = (self.graph.int(1), self.graph.int(0));
                let number = self.graph.select(node, one, zero);
                self.at(number, width)?
            }
            _ if self.is_fixed(node) => {
                vec![self.constant(Constant::Splat(node), width); self.parts(width)]
            }
            _ if self.is_scalar_load(node) => {
                let value = self.scalar_load(node)?;
                vec![self.op(Vdup.on(Lane::Bits(width)), &[value]); self.parts(width)]
            }
            _ if let Some(Recurrence::Cycles(values)) =
                self.forms.recurrences.get(&node).cloned() =>
            {
                self.cycling(node, &values, width)?
            }
            Ty::F32 => self.float(node)?,
            _ => self.integer(node, width)?,
        };
        self.body.values.insert((node, width), parts.clone());
        Ok(parts)
    }

    /// As `at`, for the last operand of an instruction that can take a general register there.
    pub fn operand(&mut self, node: NodeId, width: u32) -> Selected<Parts> {
        match self.graph[node].ty {
            Ty::Int | Ty::F32 if self.is_fixed(node) => {
                Ok(vec![self.scalar(node); self.parts(width)])
            }
            _ if self.is_scalar_load(node) => Ok(vec![self.scalar_load(node)?; self.parts(width)]),
            _ => self.at(node, width),
        }
    }

    /// The operands of a commutative instruction, with a scalar last.
    pub fn scalar_last(&self, a: NodeId, b: NodeId) -> (NodeId, NodeId) {
        if self.is_scalar(a) { (b, a) } else { (a, b) }
    }

    /// `parts` in lanes of another width. To widen them, they must hold their value exactly.
    pub fn resized(&mut self, mut parts: Parts, mut from: u32, to: u32, signed: bool) -> Parts {
        while from < to {
            let halves = HALVES.map(|half| Vmovl(half).on(Lane::exact(signed, from)));
            parts = halves.into_iter().flat_map(|half| self.each(half, &[&parts])).collect();
            from *= 2;
        }
        while from > to {
            parts = self.narrowed(Narrowing::default(), Lane::Int(from), &parts);
            from /= 2;
        }
        self.parts(to);
        parts
    }

    /// Halves the width with a bottom and a top instruction. A single part goes to the bottom
    /// halves of its own lanes, and what the top halves hold is unspecified.
    pub fn narrowed(&mut self, how: Narrowing, from: Lane, parts: &Parts) -> Parts {
        let (bottoms, tops) = parts.split_at(parts.len().div_ceil(2));
        let mut results = Vec::new();
        for (at, &bottom) in bottoms.iter().enumerate() {
            let result = match how == Narrowing::default() {
                true => bottom,
                false => self.op(Narrow(Half::Bottom, how).on(from), &[bottom]),
            };
            let with_top = |&top: &Reg| self.onto(Narrow(Half::Top, how).on(from), result, &[top]);
            results.push(tops.get(at).map_or(result, with_top));
        }
        results
    }
}

/// Fills `result` with `counter`, `counter + step` and so on, and leaves `counter` at the next.
pub fn counting(result: Reg, counter: Reg, width: u32, step: usize) -> Inst {
    let operands = vec![(result, Mode::Write), (counter, Mode::Update)];
    Inst::of(Vidup(step).on(Lane::exact(false, width)), operands)
}
