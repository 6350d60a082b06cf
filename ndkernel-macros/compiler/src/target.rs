//! The machine that code is generated for, as ndkernel's build script describes it.

use crate::ir::IntTy;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Backend {
    Portable,
    /// The loops are compiled once for each x86-64 level, and one is chosen at run time.
    X86,
    Dsp,
    Helium,
}

/// The floating-point unit of a Cortex-M core.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fpu {
    None,
    V4,
    /// Adds rounding, `vminnm` and `vsel`.
    V5,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Target {
    pub backend: Backend,
    pub fpu: Fpu,
    /// Whether `asm!` takes operands in float registers, which Rust allows only with double precision.
    pub float_operands: bool,
    /// Whether Helium has its floating-point half.
    pub vector_floats: bool,
    /// Whether this is a small in-order core, for which the macro unrolls loops itself.
    pub microcontroller: bool,
    /// Whether this is an Arm core outside the M profile.
    pub big_arm: bool,
    /// The type of offsets and loop counters.
    pub word: IntTy,
}

impl Target {
    /// From words such as `helium fpv5 vector_floats microcontroller`.
    pub fn described(words: &str) -> Self {
        let has = |word: &str| words.split(' ').any(|given| given == word);
        let backends = [("helium", Backend::Helium), ("dsp", Backend::Dsp), ("x86", Backend::X86)];
        let fpus = [("fpv5", Fpu::V5), ("fpv4", Fpu::V4)];
        Self {
            backend: backends.into_iter().find(|b| has(b.0)).map_or(Backend::Portable, |b| b.1),
            fpu: fpus.into_iter().find(|fpu| has(fpu.0)).map_or(Fpu::None, |fpu| fpu.1),
            float_operands: has("float_operands"),
            vector_floats: has("vector_floats"),
            microcontroller: has("microcontroller"),
            big_arm: has("big_arm"),
            word: IntTy { bits: if has("wide") { 64 } else { 32 }, signed: true },
        }
    }

    /// Whether LLVM may have Arm's `minnm` and `maxnm` instructions to choose from.
    pub fn may_have_minnm(self) -> bool {
        self.big_arm || self.microcontroller && self.fpu != Fpu::V4
    }
}

impl Backend {
    pub fn name(self) -> &'static str {
        match self {
            Self::Portable => "portable",
            Self::X86 => "x86-64, at the best level that the machine has",
            Self::Dsp => "dsp",
            Self::Helium => "helium",
        }
    }

    /// Whether it chooses vector instructions itself, and so knows which loops have them.
    pub fn is_simd(self) -> bool {
        matches!(self, Self::Dsp | Self::Helium)
    }
}
