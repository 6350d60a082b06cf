//! What each instruction set has a short form for. Anything else is expanded into what it has.

use crate::ir::IntTy;
use crate::target::Backend;

/// Several operations that an instruction set may do as one, without the wider lanes they need apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Idiom {
    SaturatingAdd,
    SaturatingSub,
    /// `(a + b) >> 1`
    HalvingAdd,
    /// A chain of halving adds, any of which may round: see `Blend`.
    Blend,
    /// `(a * b) >> bits`
    HighProduct {
        rounds: bool,
    },
    /// `sat((a * b) >> (bits - 1))`, as of two Q15 numbers.
    FixedPointProduct {
        rounds: bool,
    },
    /// `(a + (1 << (n - 1))) >> n`
    RoundingShift,
    /// Shifts one value into the bits below another.
    InsertField,
    /// Adds products to a 64-bit value, so that it need not be split into words.
    LongSum,
}

pub struct Isa {
    /// Whether it has an idiom in lanes of a type.
    pub has: fn(Idiom, IntTy) -> bool,
    /// The most instructions in a blend that still beat widening.
    pub longest_blend: usize,
    /// Whether a halving add beats an addition and a shift even where the sum fits its lanes.
    pub always_halves: bool,
}

impl Isa {
    pub const HELIUM: Self =
        Self { has: |idiom, _| idiom != Idiom::LongSum, longest_blend: 8, always_halves: true };

    pub const AVX2: Self = Self {
        has: |idiom, IntTy { bits, signed }| match idiom {
            Idiom::SaturatingAdd | Idiom::SaturatingSub => bits < 32,
            Idiom::HalvingAdd => bits == 32,
            Idiom::Blend => bits < 32 && !signed,
            Idiom::HighProduct { rounds } => bits > 8 && !rounds,
            Idiom::FixedPointProduct { .. } => bits == 16,
            Idiom::RoundingShift | Idiom::InsertField | Idiom::LongSum => false,
        },
        longest_blend: 4,
        always_halves: false,
    };

    /// Its saturating and halving instructions often lose to plain ones on a whole word. So its back
    /// end takes those idioms as clamps and shifts, and prices both ways.
    pub const DSP: Self =
        Self { has: |idiom, _| idiom == Idiom::LongSum, longest_blend: 0, always_halves: false };

    pub fn of(backend: Backend) -> Option<&'static Self> {
        match backend {
            Backend::Helium => Some(&Self::HELIUM),
            Backend::X86 => Some(&Self::AVX2),
            Backend::Dsp => Some(&Self::DSP),
            Backend::Portable => None,
        }
    }
}
