//! The instructions that blocks are made of, by Arm's names, and how long each takes.

use crate::ir::{IntTy, Op};

/// What an instruction takes its lanes for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lane {
    /// It has no lanes, or works bit by bit.
    Whole,
    /// Of this width, and only moved.
    Bits(u32),
    /// Of this width, where the sign makes no difference.
    Int(u32),
    Exact(IntTy),
    Float,
}

impl Lane {
    pub fn exact(signed: bool, bits: u32) -> Self {
        Self::Exact(IntTy { bits, signed })
    }

    pub fn bits(self) -> u32 {
        match self {
            Self::Bits(bits) | Self::Int(bits) | Self::Exact(IntTy { bits, .. }) => bits,
            Self::Whole | Self::Float => 32,
        }
    }
}

/// The even lanes or the odd ones, which are the low or the high halves of lanes twice as wide.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Half {
    Bottom,
    Top,
}

pub const HALVES: [Half; 2] = [Half::Bottom, Half::Top];

/// How a lane is brought to half its width. By default it loses its high bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Narrowing {
    pub shift: u32,
    pub rounds: bool,
    pub saturates: bool,
    /// Whether a signed lane saturates to an unsigned one.
    pub drops_sign: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rounding {
    ToEven,
    Down,
    Up,
    ToZero,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Condition {
    Eq,
    Ne,
    /// This and the next three are for signed integers and floats. `Lt` holds of a NaN too.
    Gt,
    Ge,
    Lt,
    Le,
    /// Above and at least, for unsigned integers.
    Hi,
    Cs,
}

/// What ends a loop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Counting {
    /// The zero flag.
    Flags,
    /// `lr`, which counts turns.
    Turns,
    /// `lr`, which counts lanes of this width. The last turn has the rest switched off.
    Lanes(u32),
}

/// The result is the first operand. A base address is the last.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Opcode {
    Vadd,
    Vsub,
    Vmul,
    /// Adds the product of its arguments to its result.
    Vmla,
    Vfma,
    /// Multiplies its result by a vector, and adds a scalar.
    Vfmas,
    Vneg,
    Vabs,
    Vabd,
    Vmin,
    Vmax,
    Vminnm,
    Vmaxnm,
    Vand,
    Vorr,
    Veor,
    Vmvn,
    Vqadd,
    Vqsub,
    Vhadd {
        rounds: bool,
    },
    Vmulh {
        rounds: bool,
    },
    Vqdmulh {
        rounds: bool,
    },
    Vmull(Half),
    Vshl(u32),
    Vqshl(u32),
    /// By a vector, or in place by a scalar. A negative count shifts right.
    VshlBy,
    /// The same, and a shift right rounds.
    Vrshl,
    Vshr {
        count: u32,
        rounds: bool,
    },
    Vsli(u32),
    Vsri(u32),
    /// Shifts a whole vector, through a general register that takes the bits that leave.
    Vshlc(u32),
    Vmovl(Half),
    Narrow(Half, Narrowing),
    Vdup,
    /// A literal in each lane, and the complement of one.
    Fill(u32),
    FillInverted(u32),
    /// Counts up by this step, from a general register that it leaves at the next value.
    Vidup(usize),
    /// Compares with 0 if it has one operand.
    Vcmp(Condition),
    Vpnot,
    Vpsel,
    Vrint(Rounding),
    ToInteger(Rounding),
    ToFloat,
    /// The sum of the lanes, or of their products, in one general register or two.
    SumAcross {
        products: bool,
        long: bool,
        adds: bool,
    },
    Vminv,
    Vmaxv,
    /// Helium neither divides nor takes roots, but its lanes are the scalar unit's registers.
    DivideEachLane,
    RootOfEachLane,
    /// Leaves the sum of four floats in the first lane.
    AddLanesUp,
    FromLane(usize),
    ToLane(usize),
    /// Of consecutive elements of so many bits, as are the next two.
    Load(u32),
    Store(u32),
    /// At the offsets in a vector, which count elements or else bytes.
    Gather {
        bits: u32,
        scaled: bool,
    },
    Scatter {
        bits: u32,
        scaled: bool,
    },
    /// `vld2`, `vst4` and their kin: one instruction for each of `size` registers, or just one `stage`.
    Interleave {
        stores: bool,
        size: usize,
        stage: Option<usize>,
    },
    LoadScalar(IntTy),
    StoreScalar,
    /// Of either kind of register. It is left out if both operands get the same one.
    Copy,
    Set(i128),
    /// Adds a literal to its argument, or in place.
    Offset(i128),
    /// The same for a pointer, which an access may do in its stead.
    Advance(i128),
    AddScalar,
    /// Shifts a signed value in two general registers right, in place.
    ShiftLong(u32),
    /// Subtracts a literal, and sets the flags.
    CountDown(u32),
    ReadFpscr,
    WriteFpscr,
    ClearInvalidFlag,
    /// Goes forward to a label if a loop has no turn, and back to one while it has more.
    Enter(Counting, usize),
    Repeat(Counting, usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Operation {
    pub opcode: Opcode,
    pub lane: Lane,
}

impl From<Opcode> for Operation {
    fn from(opcode: Opcode) -> Self {
        opcode.on(Lane::Whole)
    }
}

impl Opcode {
    pub fn on(self, lane: Lane) -> Operation {
        Operation { opcode: self, lane }
    }

    /// The instruction that does `op` lane by lane, for those operations that always have one.
    pub fn of(op: Op) -> Self {
        match op {
            Op::Add => Self::Vadd,
            Op::Sub => Self::Vsub,
            Op::Mul => Self::Vmul,
            Op::Min => Self::Vmin,
            Op::Max => Self::Vmax,
            Op::NanMin => Self::Vminnm,
            Op::NanMax => Self::Vmaxnm,
            Op::And => Self::Vand,
            Op::Or => Self::Vorr,
            Op::Xor => Self::Veor,
            Op::Not => Self::Vmvn,
            Op::Neg => Self::Vneg,
            Op::Abs => Self::Vabs,
            Op::AbsDiff => Self::Vabd,
            _ => unreachable!("{op:?} has no instruction of its own"),
        }
    }

    /// How many machine instructions it is.
    pub fn length(self) -> usize {
        match self {
            Self::Interleave { size, stage: None, .. } => size,
            Self::DivideEachLane | Self::RootOfEachLane => 4,
            Self::AddLanesUp => 3,
            _ => 1,
        }
    }
}

/// The parts of a Cortex-M55 that work side by side.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    Memory,
    Integer,
    /// Floats and comparisons too.
    Multiply,
    Scalar,
}

impl Operation {
    /// Its unit, and the cycles until its result can be used, as LLVM models the Cortex-M55.
    pub fn timing(self) -> (Unit, usize) {
        use Opcode::*;
        match self.opcode {
            Vadd | Vsub | Vneg | Vabs | Vabd if self.lane == Lane::Float => (Unit::Multiply, 1),
            Vminnm | Vmaxnm | Vcmp(_) | FromLane(_) | ToLane(_) => (Unit::Multiply, 1),
            Vmul | Vmla | Vfma | Vfmas | Vmulh { .. } | Vqdmulh { .. } | Vmull(_) => {
                (Unit::Multiply, 2)
            }
            Vrint(_) | ToInteger(_) | ToFloat | SumAcross { .. } => (Unit::Multiply, 2),
            DivideEachLane | RootOfEachLane | AddLanesUp => (Unit::Multiply, 2),
            Narrow(..) => (Unit::Integer, 3),
            Vshr { rounds: true, .. } | Vrshl | Vminv | Vmaxv => (Unit::Integer, 2),
            Vadd | Vsub | Vneg | Vabs | Vabd | Vmin | Vmax | Vand | Vorr | Veor | Vmvn => {
                (Unit::Integer, 1)
            }
            Vqadd
            | Vqsub
            | Vhadd { .. }
            | Vshl(_)
            | Vqshl(_)
            | VshlBy
            | Vshr { .. }
            | Vsli(_)
            | Vsri(_) => (Unit::Integer, 1),
            Vshlc(_) | Vmovl(_) | Vdup | Fill(_) | FillInverted(_) | Vidup(_) | Vpsel | Copy => {
                (Unit::Integer, 1)
            }
            Load(_) | Store(_) | Interleave { .. } => (Unit::Memory, 1),
            Gather { .. } | Scatter { .. } => (Unit::Memory, 2),
            LoadScalar(_) | StoreScalar | ShiftLong(_) => (Unit::Scalar, 2),
            Set(_) | Offset(_) | Advance(_) | AddScalar | CountDown(_) | Vpnot => (Unit::Scalar, 1),
            ReadFpscr | WriteFpscr | ClearInvalidFlag | Enter(..) | Repeat(..) => (Unit::Scalar, 1),
        }
    }
}
