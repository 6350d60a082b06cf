//! The instructions of one `asm!` block, first over virtual registers and then over real ones.

use super::opcode::{Counting, Opcode, Operation};
use crate::ir::{ArrayId, NodeId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Reg(pub usize);

/// A set of real registers: q0 to q7 are the low 8 bits, and r0 onwards follow.
pub type Bank = u32;

pub const VECTORS: Bank = 0xff;
/// LLVM keeps r6, and r7 is the frame pointer. Any build may have reserved r9, by flags that the
/// macro cannot see, and its interrupts would then rely on it.
pub const SCALARS: Bank = 0b101_1101_0011_1111 << 8;
/// `lr`, which is free only outside the loops that it counts.
pub const COUNTER: Reg = Reg::scalar(14);
/// The bases of widening loads and narrowing stores.
pub const LOW: Bank = SCALARS & 0xff << 8;
pub const EVEN: Bank = SCALARS & 0x5555 << 8;
pub const ODD: Bank = SCALARS & !EVEN;

/// In instructions: `le` branches back at most 4094 bytes.
pub const LONGEST_LOOP: usize = 1000;

impl Reg {
    pub const fn scalar(number: usize) -> Self {
        Self(8 + number)
    }

    pub const fn bit(self) -> Bank {
        1 << self.0
    }

    /// This and `name` make sense only once registers have been allocated.
    pub fn is_vector(self) -> bool {
        self.0 < 8
    }

    pub fn name(self) -> String {
        if self.is_vector() { format!("q{}", self.0) } else { format!("r{}", self.0 - 8) }
    }
}

pub fn members(bank: Bank) -> impl DoubleEndedIterator<Item = Reg> + Clone {
    (0..24).map(Reg).filter(move |reg| bank & reg.bit() != 0)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Read,
    Write,
    Update,
}

/// What sets an instruction apart, for registers and for order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Plain,
    /// Left out if both operands get one register.
    Copy,
    /// Its result may not share a register with an argument.
    Distinct,
    /// Its first so many operands are consecutive registers.
    Group(usize),
    /// Adds to a pointer, which an access may do in its place.
    Advance(i128),
    /// Ends its block.
    Branch,
}

/// The memory that an instruction touches, through its last operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Memory {
    /// `None` is the frame.
    pub array: Option<ArrayId>,
    pub stores: bool,
    pub offset: i128,
    /// What the offset must be a multiple of, up to 127 times; 0 if there can be none.
    pub unit: i128,
    pub writeback: Writeback,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Writeback {
    None,
    Before,
    After,
}

impl Memory {
    pub fn at(array: Option<ArrayId>, stores: bool, offset: i128, unit: i128) -> Self {
        Self { array, stores, offset, unit, writeback: Writeback::None }
    }

    pub fn reaches(self, offset: i128) -> bool {
        offset == 0 || self.unit > 0 && offset % self.unit == 0 && (offset / self.unit).abs() < 128
    }
}

#[derive(Clone, Debug)]
pub struct Inst {
    pub operation: Operation,
    pub operands: Vec<(Reg, Mode)>,
    pub memory: Option<Memory>,
    /// Whether it changes only the lanes that P0 selects.
    pub predicated: bool,
}

impl Inst {
    pub fn of(operation: impl Into<Operation>, operands: Vec<(Reg, Mode)>) -> Self {
        Self { operation: operation.into(), operands, memory: None, predicated: false }
    }

    pub fn new(operation: impl Into<Operation>, result: (Reg, Mode), args: &[Reg]) -> Self {
        let mut inst = Self::reading(operation, args);
        inst.operands.insert(0, result);
        inst
    }

    pub fn writing(operation: impl Into<Operation>, result: Reg, args: &[Reg]) -> Self {
        Self::new(operation, (result, Mode::Write), args)
    }

    pub fn updating(operation: impl Into<Operation>, result: Reg, args: &[Reg]) -> Self {
        Self::new(operation, (result, Mode::Update), args)
    }

    pub fn reading(operation: impl Into<Operation>, args: &[Reg]) -> Self {
        Self::of(operation, args.iter().map(|&arg| (arg, Mode::Read)).collect())
    }

    pub fn copy(to: Reg, from: Reg) -> Self {
        Self::writing(Opcode::Copy, to, &[from])
    }

    pub fn opcode(&self) -> Opcode {
        self.operation.opcode
    }

    pub fn kind(&self) -> Kind {
        match self.opcode() {
            Opcode::Copy => Kind::Copy,
            Opcode::Gather { .. } | Opcode::Scatter { .. } => Kind::Distinct,
            Opcode::Interleave { size, .. } => Kind::Group(size),
            Opcode::Advance(bytes) => Kind::Advance(bytes),
            Opcode::Enter(..) | Opcode::Repeat(..) => Kind::Branch,
            _ => Kind::Plain,
        }
    }

    /// How many elements it moves one at a time.
    pub fn scattered(&self) -> u32 {
        if self.kind() == Kind::Distinct { 128 / self.operation.lane.bits() } else { 0 }
    }

    /// The bytes that it touches, from its base, if they are one run.
    pub fn extent(&self) -> Option<std::ops::Range<i128>> {
        let bytes = match self.opcode() {
            Opcode::Load(bits) | Opcode::Store(bits) => 16 * bits / self.operation.lane.bits(),
            Opcode::LoadScalar(_) | Opcode::StoreScalar => 4,
            _ => return None,
        };
        let memory = self.memory.filter(|memory| memory.writeback == Writeback::None)?;
        Some(memory.offset..memory.offset + i128::from(bytes))
    }

    /// An interleaving access as its two or four instructions, which others may come between.
    pub fn stages(&self) -> Vec<Self> {
        let Opcode::Interleave { stores, size, stage: None } = self.opcode() else {
            return vec![self.clone()];
        };
        let stage = |stage| Opcode::Interleave { stores, size, stage: Some(stage) };
        (0..size)
            .map(|at| Self { operation: stage(at).on(self.operation.lane), ..self.clone() })
            .collect()
    }

    pub fn touching(self, memory: Memory) -> Self {
        Self { memory: Some(memory), ..self }
    }

    pub fn only_if(self, predicated: bool) -> Self {
        Self { predicated, ..self }
    }

    pub fn reads(&self, reg: Reg) -> bool {
        self.operands.iter().any(|&(own, mode)| own == reg && mode != Mode::Write)
    }

    pub fn writes(&self, reg: Reg) -> bool {
        self.operands.iter().any(|&(own, mode)| own == reg && mode != Mode::Read)
    }

    pub fn sets_predicate(&self) -> bool {
        matches!(self.opcode(), Opcode::Vcmp(_) | Opcode::Vpnot)
    }

    pub fn reads_predicate(&self) -> bool {
        self.predicated || matches!(self.opcode(), Opcode::Vpsel | Opcode::Vpnot)
    }

    /// In instructions, at most.
    pub fn length(&self) -> usize {
        self.opcode().length() + usize::from(self.predicated)
    }

    /// Its length, except that a gather takes longer and the end of a counted loop takes no time.
    pub fn cost(&self) -> f64 {
        match self.opcode() {
            Opcode::Repeat(Counting::Turns | Counting::Lanes(_), _) => 0.0,
            _ => self.length() as f64 + f64::from(self.scattered()) / 4.0,
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Block {
    pub label: Option<usize>,
    pub insts: Vec<Inst>,
    /// How often it is expected to run.
    pub weight: f64,
    /// Whether it is a whole loop, in which the order of instructions matters most.
    pub is_loop: bool,
    /// Whether it is inside a loop that `lr` counts.
    pub holds_count: bool,
}

/// What the surrounding Rust computes for a register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Import {
    /// The low 32 bits of an integer, or the bits of a float.
    Value(NodeId),
    /// So many bytes past an array's first element.
    Address(ArrayId, NodeId),
    /// For a divisor `d` of `l` bits once 1 is taken off: `2^(31 + l) / d` rounded up, and `-l`.
    Reciprocal(NodeId),
    ReciprocalShift(NodeId),
}

impl Import {
    pub fn node(self) -> NodeId {
        let (Self::Value(node)
        | Self::Address(_, node)
        | Self::Reciprocal(node)
        | Self::ReciprocalShift(node)) = self;
        node
    }
}

/// Blocks in the order of their text. The first is in no loop, and neither is the last.
#[derive(Clone, Debug, Default)]
pub struct Routine {
    pub blocks: Vec<Block>,
    /// The first and last block of each loop, inner ones first.
    pub loops: Vec<(usize, usize)>,
    /// Where each virtual register may go.
    pub banks: Vec<Bank>,
    pub inputs: Vec<(Reg, Import)>,
    /// Each with the opaque node that stands for it afterwards.
    pub outputs: Vec<(Reg, NodeId)>,
}

impl Routine {
    pub fn register(&mut self, bank: Bank) -> Reg {
        self.banks.push(bank);
        Reg(self.banks.len() - 1)
    }

    pub fn is_vector(&self, reg: Reg) -> bool {
        self.banks[reg.0] == VECTORS
    }
}
