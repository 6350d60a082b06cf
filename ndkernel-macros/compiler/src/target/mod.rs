//! The machine that code is generated for.
//!
//! `arch` and `word` are facts, and only they may decide whether a fault of LLVM is worked round.
//! The rest is inferred from a name and from those flags that Cargo reports. A build may have more
//! than was inferred, so the rest may decide only how fast the code is.

mod build;
mod cortex_m;
#[cfg(test)]
mod tests;

pub use build::{Arch, Build};

use crate::ir::IntTy;
use cortex_m::{FPV4, FPV5, Features, Version};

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

/// What may be all that keeps a build from faster code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Lack {
    Core,
    /// The core has Helium, but nothing says that the firmware switches its registers on.
    HardFloat,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Target {
    pub arch: Arch,
    /// The type of offsets and loop counters.
    pub word: IntTy,
    pub backend: Backend,
    /// The FPU whose instructions generated code may name.
    pub fpu: Fpu,
    /// Whether `asm!` takes operands in float registers, which Rust allows only with double precision.
    pub float_operands: bool,
    /// Whether Helium has its floating-point half.
    pub vector_floats: bool,
    /// Whether LLVM is kept from unrolling and vectorising loops, so that the macro unrolls them.
    pub microcontroller: bool,
    /// Whether the core starts two scalar instructions a cycle, so that their order matters more
    /// than their number.
    pub dual_issue: bool,
    /// Whether the core has Helium and no FPU. LLVM then crashes on `as` from an `f32` to a 32-bit
    /// integer, so a wrong guess of this stops the build, and changes no value.
    pub cannot_convert_f32: bool,
    lacks: Option<Lack>,
}

impl Target {
    pub fn of(build: &Build) -> Self {
        let features = Features::of(build).filter(|_| build.arch == Arch::Arm);
        let plain = Self {
            arch: build.arch,
            word: IntTy { bits: if build.has_64_bit_pointers { 64 } else { 32 }, signed: true },
            backend: Backend::Portable,
            fpu: Fpu::None,
            float_operands: false,
            vector_floats: false,
            microcontroller: matches!(build.arch, Arch::Arm | Arch::RiscV32),
            dual_issue: matches!(build.cpu.as_deref(), Some("cortex-m7" | "cortex-m85")),
            cannot_convert_f32: features.is_some_and(|all| all.has("mve") && !all.has("vfp2sp")),
            lacks: None,
        };
        match build.arch {
            // The tuned back ends take a word's first element for its lowest.
            _ if build.portable || build.big_endian => plain,
            Arch::X86_64 if build.std => Self { backend: Backend::X86, ..plain },
            Arch::Arm => plain.tuned_for_arm(build),
            _ => plain,
        }
    }

    fn tuned_for_arm(self, build: &Build) -> Self {
        let Some(features) = Features::of(build) else {
            // The names of Rust's own Arm targets all tell their profile.
            let is_custom = !["arm", "thumb"].iter().any(|start| build.name.starts_with(start));
            return Self {
                lacks: (is_custom && build.cpu.is_none()).then_some(Lack::Core),
                ..self
            };
        };
        // Start-up code for a soft-float target leaves the FPU off, unless a flag asks for it.
        let is_asked_for = build.switches.iter().any(|(name, on)| *on && name.starts_with("mve"));
        let has_registers = (build.hard_float || is_asked_for) && !features.has("soft-float");
        let has = |name: &str| has_registers && features.has(name);
        // Helium's loops use r11, in which that kind of chain has its frame pointer.
        let backend = match has("mve") && !features.has("aapcs-frame-chain") {
            true => Backend::Helium,
            false if features.has("dsp") => Backend::Dsp,
            false => Backend::Portable,
        };
        let fpus = [(FPV5, Fpu::V5), (FPV4, Fpu::V4)];
        let fpu = fpus.into_iter().find(|fpu| has(fpu.0)).map_or(Fpu::None, |fpu| fpu.1);
        let lacks = match (backend, Version::of(build)) {
            (Backend::Helium, _) | (_, Some(Version::Plain)) => None,
            _ if features.has("mve") && !build.hard_float => Some(Lack::HardFloat),
            (_, Some(Version::V7em)) if !build.hard_float => None,
            _ => build.cpu.is_none().then_some(Lack::Core),
        };
        Self {
            backend,
            fpu,
            float_operands: fpu != Fpu::None && has("vfp2"),
            vector_floats: backend == Backend::Helium && has("mve.fp"),
            lacks,
            ..self
        }
    }

    /// The back end as `#[explain]` names it, with what the build may lack for a faster one.
    pub fn back_end_line(self) -> String {
        let name = match self.backend {
            Backend::Portable => "portable",
            Backend::X86 => "x86-64, at the best level that the machine has",
            Backend::Dsp => "dsp",
            Backend::Helium => "helium",
        };
        match self.lacks {
            None => name.into(),
            Some(Lack::Core) => format!(
                "{name}; the core may have more, if `-Ctarget-cpu` in `rustflags` names it \
                 (flags after `cargo rustc --` are not seen)"
            ),
            Some(Lack::HardFloat) => format!(
                "{name}; Helium needs the `eabihf` target, or `-Ctarget-feature=+mve` and \
                 start-up code that enables the FPU"
            ),
        }
    }

    /// Whether LLVM may have Arm's `minnm` and `maxnm` instructions to choose from.
    pub fn may_have_minnm(self) -> bool {
        matches!(self.arch, Arch::Arm | Arch::Arm64)
    }
}

impl Backend {
    /// Whether it chooses vector instructions itself, and so knows which loops have them.
    pub fn is_simd(self) -> bool {
        matches!(self, Self::Dsp | Self::Helium)
    }
}

/// The targets that tests compile for.
#[cfg(test)]
impl Target {
    /// From fields such as `arch: "x86_64", pointer_bits: 64, std: true`.
    pub fn built_with(fields: &str) -> Self {
        Self::of(&syn::parse_str(fields).expect("the fields of a build"))
    }

    /// A core such as `cortex-m7`, on a hard-float target.
    pub fn core(cpu: &str) -> Self {
        Self::built_with(&format!(r#"arch: "arm", abi: "eabihf", cpu: "{cpu}""#))
    }
}
