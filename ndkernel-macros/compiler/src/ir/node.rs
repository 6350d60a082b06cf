//! Expression nodes.

use super::{Elem, IntTy, Linear, Range, Ty};
use crate::diagnostics::Loc;
use std::rc::Rc;

macro_rules! ids {
    ($($name:ident),*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $name(pub usize);
    )*};
}
ids!(NodeId, InputId, IndexId, LocalId, ArrayId, ExternId, StageId);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Int(i128),
    Bool(bool),
    /// The bits at both widths: rounding a literal through `f64` could give another `f32`.
    Float(u32, u64),
    /// A scalar parameter or a size.
    Input(InputId),
    /// A loop index over `args[0]..args[1]`.
    Index(IndexId),
    /// The position in a whole-array expression, on the axis this far from the last.
    Axis(usize),
    /// Some value of which only the range is known.
    Opaque(usize, Range),
    Local(LocalId),
    /// An element; `args` are its indices. A guarded one is in bounds only inside its branch.
    Load {
        array: ArrayId,
        guarded: bool,
    },
    /// A use of a stage, with an argument for each of its `params`. It is guarded as a `Load` is.
    Stage {
        stage: StageId,
        guarded: bool,
    },
    /// `args[0]`, which the enclosing conditions hold within this range.
    Assume(Range),
    Neg,
    Not,
    Abs,
    Add,
    Sub,
    Mul,
    /// Rounds down on integers. Here and in the next two, an integer divisor of 0 gives 0.
    Div,
    DivTrunc,
    Mod,
    Shl,
    Shr,
    /// `args[0]` shifted right by `args[1]`, to the nearest integer. Only the normal form has it.
    Rounded(Ties),
    And,
    Or,
    Xor,
    Min,
    Max,
    NanMin,
    NanMax,
    AbsDiff,
    Compare(Comparison),
    /// `if args[0] { args[1] } else { args[2] }`
    Select,
    Sat(IntTy),
    Wrap(IntTy),
    /// To the node's own type.
    Convert,
    Math(Math),
    Natural(Natural),
    /// The index `args[0]`, brought onto an axis of length `args[1]`.
    Border(Border),
    /// Whether the index `args[0]` is on an axis of length `args[1]`.
    Inside,
    Call(ExternId),
    /// Of the term `args[0]`, over the indices that follow it.
    Reduce(Reduction),
    /// A loop that carries values: its index, then for each value the `Opaque` that stands for it,
    /// its first value and its next.
    Fold,
    /// One result of a `Fold`, or one index of an `ArgMin` or `ArgMax`.
    Project(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Comparison {
    Less,
    LessEqual,
    Equal,
    NotEqual,
}

/// Where a value goes that is halfway between two integers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Ties {
    Up,
    /// From zero.
    Away,
}

impl Ties {
    /// Rounding is monotonic in the value, and a longer shift only brings it nearer to zero.
    pub fn range(self, values: Range, counts: Range) -> Range {
        let rounded = |value: i128, count: i128| {
            let is_lowered = self == Self::Away && value < 0 && count > 0;
            (value + (1 << count >> 1) - i128::from(is_lowered)) >> count
        };
        let [lows, highs] =
            [values.lo, values.hi].map(|end| [counts.lo, counts.hi].map(|by| rounded(end, by)));
        Range::new(lows[0].min(lows[1]), highs[0].max(highs[1]))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Border {
    Edge,
    Reflect,
    Periodic,
    Symmetric,
}

impl Border {
    pub const ALL: [Self; 4] = [Self::Edge, Self::Reflect, Self::Periodic, Self::Symmetric];

    pub fn name(self) -> &'static str {
        match self {
            Self::Edge => "edge",
            Self::Reflect => "reflect",
            Self::Periodic => "periodic",
            Self::Symmetric => "symmetric",
        }
    }
}

/// A function of an integer that is not negative. Outside its domain it gives 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Natural {
    CountOnes,
    Isqrt,
    Ilog2,
}

impl Natural {
    pub const ALL: [Self; 3] = [Self::CountOnes, Self::Isqrt, Self::Ilog2];

    /// In kernels, and of Rust's method.
    pub fn name(self) -> &'static str {
        match self {
            Self::CountOnes => "count_ones",
            Self::Isqrt => "isqrt",
            Self::Ilog2 => "ilog2",
        }
    }

    pub fn least_argument(self) -> i128 {
        (self == Self::Ilog2).into()
    }

    pub fn range(self, argument: Range) -> Range {
        let [lo, hi] = [argument.lo, argument.hi].map(|end| end.max(self.least_argument()));
        match self {
            Self::Isqrt => Range::new(lo.isqrt(), hi.isqrt()),
            Self::Ilog2 => Range::new(lo.ilog2().into(), hi.ilog2().into()),
            Self::CountOnes if lo == hi => Range::exactly(lo.count_ones().into()),
            Self::CountOnes => Range::new(lo.min(1), (hi.ilog2() + 1).into()),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reduction {
    Sum,
    Prod,
    Min,
    Max,
    NanMin,
    NanMax,
    Any,
    All,
    ArgMin,
    ArgMax,
}

impl Reduction {
    /// The operation that takes in one more term. For an argmin or argmax, that of its value.
    pub fn step(self) -> Op {
        match self {
            Self::Sum => Op::Add,
            Self::Prod => Op::Mul,
            Self::Min | Self::ArgMin => Op::Min,
            Self::Max | Self::ArgMax => Op::Max,
            Self::NanMin => Op::NanMin,
            Self::NanMax => Op::NanMax,
            Self::Any => Op::Or,
            Self::All => Op::And,
        }
    }

    pub fn gives_index(self) -> bool {
        matches!(self, Self::ArgMin | Self::ArgMax)
    }
}

/// A float function. Its name is the same in kernels and in the run-time library.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Math {
    pub name: &'static str,
    pub arity: usize,
}

impl Math {
    pub const ROUND: Self = Self::of("round", 1);
    pub const FLOOR: Self = Self::of("floor", 1);
    pub const CEIL: Self = Self::of("ceil", 1);
    pub const FMA: Self = Self::of("fma", 3);
    pub const ALL: [Self; 15] = [
        Self::ROUND,
        Self::FLOOR,
        Self::CEIL,
        Self::of("trunc", 1),
        Self::of("sqrt", 1),
        Self::of("exp", 1),
        Self::of("ln", 1),
        Self::of("log2", 1),
        Self::of("log10", 1),
        Self::of("sin", 1),
        Self::of("cos", 1),
        Self::of("tanh", 1),
        Self::of("pow", 2),
        Self::of("atan2", 2),
        Self::FMA,
    ];

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|math| math.name == name)
    }

    /// Whether it gives a whole number next to its argument.
    pub fn rounds(self) -> bool {
        matches!(self.name, "round" | "floor" | "ceil" | "trunc")
    }

    /// Whether a core can have one quick instruction for it, as it has for those a back end adds.
    pub fn is_cheap(self) -> bool {
        self.rounds() || self == Self::FMA || !Self::ALL.contains(&self)
    }

    const fn of(name: &'static str, arity: usize) -> Self {
        Self { name, arity }
    }
}

/// Something whose change would change a node's value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Dep {
    Index(IndexId),
    Axis(usize),
    Opaque(usize),
    Local(LocalId),
    /// Always an array that owns its memory, never one merged from another.
    Array(ArrayId),
}

#[derive(Clone, Debug)]
pub struct Node {
    pub op: Op,
    pub args: Rc<[NodeId]>,
    pub ty: Ty,
    pub range: Range,
    pub loc: Loc,
    /// Sorted.
    pub deps: Rc<[Dep]>,
    pub depth: usize,
    pub traits: Traits,
    /// The same expression without `Assume`: the form in which values are compared.
    pub bare: NodeId,
    pub linear: Rc<Linear>,
}

/// What is true of a node or of any node under it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Traits {
    /// It cannot be known before the kernel starts to read.
    pub data: bool,
    /// Its range holds only inside its branch.
    pub assumed: bool,
    /// It may be evaluated only inside its branch.
    pub pinned: bool,
    /// It reads memory or calls out, so it may be evaluated only if its loops run.
    pub effectful: bool,
    pub has_loop: bool,
    /// It calls an `extern fn`, so evaluating it again may give another value.
    pub calls: bool,
    /// It uses a stage, if only in the bounds of an index.
    pub staged: bool,
}

impl Traits {
    pub fn or(self, other: Self) -> Self {
        Self {
            data: self.data | other.data,
            assumed: self.assumed | other.assumed,
            pinned: self.pinned | other.pinned,
            effectful: self.effectful | other.effectful,
            has_loop: self.has_loop | other.has_loop,
            calls: self.calls | other.calls,
            staged: self.staged | other.staged,
        }
    }
}

impl Node {
    pub fn depends_on(&self, dep: Dep) -> bool {
        self.deps.binary_search(&dep).is_ok()
    }

    pub fn as_int(&self) -> Option<i128> {
        match self.op {
            Op::Int(value) => Some(value),
            _ => None,
        }
    }

    /// The narrowest machine type that holds the value.
    pub fn elem(&self) -> Elem {
        Elem::holding(self.ty, self.range)
    }
}
