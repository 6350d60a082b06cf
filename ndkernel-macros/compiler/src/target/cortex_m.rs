//! The instructions that LLVM will assemble for a Cortex-M build.
//!
//! Stable Rust reports none of Arm's features, so this retraces LLVM's steps: the core's features,
//! then the target's, then each switch. Only what is known to be there is counted.

use super::build::Build;
use std::collections::BTreeSet;

const FPV5_DOUBLE: &str = "fp-armv8d16";
pub const FPV5: &str = "fp-armv8d16sp";
pub const FPV4: &str = "vfp4d16sp";

/// LLVM's features, each with those that it brings along.
const IMPLIED: [(&str, &[&str]); 20] = [
    ("mve.fp", &["mve", "fullfp16"]),
    ("mve", &["dsp", "v8.1m.main", "fpregs16", "fpregs64"]),
    ("fullfp16", &[FPV5, "fpregs16"]),
    ("fp-armv8", &[FPV5_DOUBLE, "fp-armv8sp", "vfp4"]),
    ("fp-armv8sp", &[FPV5, "vfp4sp"]),
    (FPV5_DOUBLE, &[FPV5, "vfp4d16"]),
    (FPV5, &[FPV4]),
    ("vfp4", &["vfp4d16", "vfp4sp", "vfp3"]),
    ("vfp4sp", &[FPV4, "vfp3sp"]),
    ("vfp4d16", &[FPV4, "vfp3d16"]),
    (FPV4, &["vfp3d16sp", "fp16"]),
    ("vfp3", &["vfp3d16", "vfp3sp"]),
    ("vfp3sp", &["vfp3d16sp"]),
    ("vfp3d16", &["vfp3d16sp", "vfp2"]),
    ("vfp3d16sp", &["vfp2sp"]),
    ("vfp2", &["vfp2sp", "fp64"]),
    ("vfp2sp", &["fpregs"]),
    ("fp64", &["fpregs64"]),
    ("fpregs64", &["fpregs"]),
    ("fpregs16", &["fpregs"]),
];

/// With every option that the core can have.
fn of_core(cpu: &str) -> Option<&'static [&'static str]> {
    Some(match cpu {
        "cortex-m0" | "cortex-m0plus" | "cortex-m1" | "cortex-m23" | "sc000" => &[],
        "cortex-m3" | "sc300" => &[],
        "cortex-m4" => &["dsp", FPV4],
        "cortex-m7" => &["dsp", FPV5_DOUBLE],
        "cortex-m33" | "cortex-m35p" | "star-mc1" => &["dsp", FPV5],
        "cortex-m52" | "cortex-m55" | "cortex-m85" | "star-mc3" => &["mve.fp", FPV5_DOUBLE],
        _ => return None,
    })
}

/// The version of the M profile that a target's name starts with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Version {
    /// Armv6-M, Armv7-M and Armv8-M Baseline, which have no extensions.
    Plain,
    V7em,
    V8Main,
    V81Main,
}

impl Version {
    pub fn of(build: &Build) -> Option<Self> {
        let architecture = build.name.split('-').next()?;
        let version = ["thumbeb", "thumb", "armeb", "arm"]
            .into_iter()
            .find_map(|prefix| architecture.strip_prefix(prefix))?;
        match version {
            "v6m" | "v7m" | "v8m.base" => Some(Self::Plain),
            "v7em" => Some(Self::V7em),
            "v8m.main" => Some(Self::V8Main),
            "v8.1m.main" => Some(Self::V81Main),
            _ => None,
        }
    }
}

fn implies(feature: &str, other: &str) -> bool {
    let direct = IMPLIED.iter().filter(|entry| entry.0 == feature).flat_map(|entry| entry.1);
    feature == other || direct.into_iter().any(|next| implies(next, other))
}

/// Features by LLVM's names.
#[derive(Default)]
pub struct Features<'a>(BTreeSet<&'a str>);

impl<'a> Features<'a> {
    /// `None` unless something shows that the build is for the M profile.
    pub fn of(build: &'a Build) -> Option<Self> {
        let (core, version) = (build.cpu.as_deref().and_then(of_core), Version::of(build));
        let reported = |name: &str| build.features.iter().any(|feature| feature == name);
        let asks_for_helium = build.switches.iter().any(|(name, on)| *on && implies(name, "mve"));
        if core.is_none() && version.is_none() && !reported("mclass") && !asks_for_helium {
            return None;
        }
        let of_target: &[_] = match (version, build.hard_float) {
            (Some(Version::V7em), true) => &["dsp", FPV4],
            (Some(Version::V7em), false) => &["dsp"],
            (Some(Version::V8Main), true) => &[FPV5],
            _ => &[],
        };
        let mut features = Self::default();
        core.into_iter().flatten().chain(of_target).for_each(|name| features.add(name));
        // Nightly Rust reports these, which is all that can be learnt of a JSON file's contents.
        for name in ["dsp", "vfp2", "soft-float"].into_iter().filter(|name| reported(name)) {
            features.add(name);
        }
        if reported("mclass") && !reported("dsp") {
            features.remove("dsp");
        }
        for (name, on) in &build.switches {
            if *on { features.add(name) } else { features.remove(name) }
        }
        Some(features)
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.contains(name)
    }

    fn add(&mut self, name: &'a str) {
        self.0.insert(name);
        let direct = IMPLIED.iter().filter(|entry| entry.0 == name).flat_map(|entry| entry.1);
        direct.for_each(|next| self.add(next));
    }

    /// With all that needs it, so `-dsp` takes Helium away too.
    fn remove(&mut self, name: &str) {
        self.0.retain(|feature| !implies(feature, name));
        // rustc takes half precision, and so Helium's floats, to depend on these.
        if ["d32", "neon", "vfp2", "vfp3"].contains(&name) {
            self.remove("fullfp16");
        }
    }
}
