//! When the Cortex-M7 can start each instruction, as LLVM models that core.
//!
//! It starts up to two a cycle, in order. A packed instruction must be the first of its cycle, a pair
//! shares one shifter, one multiplier and one store unit, and its second may not finish first.

/// Instructions that are timed alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    Plain,
    Shift,
    /// A plain instruction that shifts its last operand on the way.
    Shifted,
    Packed,
    /// A packed instruction that saturates, or adds across its lanes.
    SlowPacked,
    /// `usada8`
    PackedSum,
    /// A packed instruction that shifts or rotates its last operand on the way.
    Shuffle,
    Saturate,
    Multiply,
    /// Adds a product to its last operand.
    MultiplyAdd,
    Load,
    /// Of a byte or a half.
    NarrowLoad,
    Store,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Port {
    Shifter,
    Multiplier,
    Store,
}

impl Unit {
    /// The cycles until its result can be used.
    pub fn latency(self) -> u32 {
        use Unit::*;
        match self {
            Plain | Shift | Shifted | Packed | Shuffle | Load => 1,
            SlowPacked | PackedSum | Saturate | Multiply | MultiplyAdd | NarrowLoad | Store => 2,
        }
    }

    /// How many cycles sooner than its other operands it needs its last.
    pub fn haste(self) -> i32 {
        match self {
            Self::Shifted | Self::Shuffle => 1,
            Self::PackedSum | Self::MultiplyAdd | Self::Store => -1,
            _ => 0,
        }
    }

    pub fn must_lead(self) -> bool {
        use Unit::*;
        matches!(self, Packed | SlowPacked | PackedSum | Shuffle | Saturate)
    }

    pub fn is_load(self) -> bool {
        matches!(self, Self::Load | Self::NarrowLoad)
    }

    fn port(self) -> Option<Port> {
        match self {
            Self::Shift | Self::Shifted | Self::Shuffle | Self::Saturate => Some(Port::Shifter),
            Self::Multiply | Self::MultiplyAdd => Some(Port::Multiplier),
            Self::Store => Some(Port::Store),
            _ => None,
        }
    }

    /// Whether it can start in the cycle that `first` began.
    pub fn can_follow(self, first: Self) -> bool {
        !self.must_lead()
            && self.latency() >= first.latency()
            && (self.port().is_none() || self.port() != first.port())
    }

    /// Of several instructions that could go next, those that are harder to pair go first.
    pub fn ease_of_pairing(self, first: Option<Self>) -> u32 {
        match first {
            None if self.must_lead() => 0,
            None => self.latency(),
            Some(_) => u32::from(self.latency() == 1) + u32::from(self.port().is_none()),
        }
    }
}
