//! The machine that kernels are built for, as rustc describes it.

use crate::Result;
use crate::tools::rustc;
use std::path::PathBuf;
use syn::parse::ParseStream;
use syn::{Attribute, LitBool, LitStr, Token};

pub const HOST: &str = "host";

/// Each core with its usual target, which is the hard-float one where it can have an FPU.
pub const CORES: [(&str, &str); 8] = [
    ("cortex-m0", "thumbv6m-none-eabi"),
    ("cortex-m0plus", "thumbv6m-none-eabi"),
    ("cortex-m3", "thumbv7m-none-eabi"),
    ("cortex-m4", "thumbv7em-none-eabihf"),
    ("cortex-m7", "thumbv7em-none-eabihf"),
    ("cortex-m33", "thumbv8m.main-none-eabihf"),
    ("cortex-m55", "thumbv8m.main-none-eabihf"),
    ("cortex-m85", "thumbv8m.main-none-eabihf"),
];

/// The machine as the user named it.
pub struct Request {
    pub cpu: String,
    pub target: Option<String>,
    pub features: String,
    pub sysroot: Option<PathBuf>,
}

pub struct Machine {
    /// `None` for the target's baseline.
    pub cpu: Option<String>,
    pub target: String,
    pub features: String,
    pub sysroot: Option<PathBuf>,
    pub has_std: bool,
    /// The lines of `rustc --print cfg`.
    cfg: Vec<String>,
}

/// rustc only warns of a feature that it does not know, and goes on without it.
fn check_features(features: &str, target: &str) -> Result<()> {
    if features.is_empty() {
        return Ok(());
    }
    let listing = rustc(&["--print=target-features", "--target", target])?;
    let known = Vec::from_iter(listing.lines().filter_map(|line| line.split_whitespace().next()));
    let is_right =
        |switch: &&str| switch.strip_prefix(['+', '-']).is_some_and(|it| known.contains(&it));
    features.split(',').find(|switch| !is_right(switch)).map_or(Ok(()), |odd| {
        let list = format!("rustc --print target-features --target {target}");
        Err(format!("`{odd}` is not a `+` or a `-` and one of the features that `{list}` lists"))
    })
}

impl Machine {
    pub fn new(Request { cpu, target, features, sysroot }: Request) -> Result<Self> {
        let core = CORES.iter().find(|core| core.0 == cpu);
        let target = match (target, core) {
            (Some(target), _) => target,
            (None, Some(core)) => core.1.to_owned(),
            (None, None) => rustc(&["--print", "host-tuple"])?,
        };
        let cfg = rustc(&["--print=cfg", "-O", "-Cpanic=abort", &format!("--target={target}")])?;
        check_features(&features, &target)?;
        let cfg = cfg.lines().map(str::to_owned).collect();
        let cpu = core.map(|_| cpu);
        let mut machine = Self { cpu, target, features, sysroot, has_std: false, cfg };
        if let Some(cpu) = machine.cpu.as_ref().filter(|_| machine.value("target_arch") != "arm") {
            return Err(format!("a {cpu} cannot run code for {}", machine.target));
        }
        machine.has_std = machine.value("target_os") != "none" && machine.cpu.is_none();
        Ok(machine)
    }

    /// What `cfg` has for `key`, with commas between several.
    pub fn value(&self, key: &str) -> String {
        let values = self.cfg.iter().filter_map(|line| line.strip_prefix(key)?.strip_prefix('='));
        Vec::from_iter(values.map(|value| value.trim_matches('"'))).join(",")
    }

    /// For people.
    pub fn name(&self) -> String {
        let features = Some(&self.features).filter(|features| !features.is_empty());
        let parts = self.cpu.iter().chain(features).chain([&self.target]);
        Vec::from_iter(parts.map(String::as_str)).join(", ")
    }

    /// As ndkernel's build script describes a build to the compiler.
    pub fn build_fields(&self) -> String {
        let of_target = |key: &str| self.value(&format!("target_{key}"));
        let texts = [
            ("name", self.target.clone()),
            ("arch", of_target("arch")),
            ("abi", of_target("abi")),
            ("features", of_target("feature")),
            ("cpu", self.cpu.clone().unwrap_or_default()),
            ("switches", self.features.clone()),
        ];
        let texts = String::from_iter(texts.map(|(field, text)| format!("{field}: {text:?}, ")));
        let (big_endian, bits) = (of_target("endian") == "big", of_target("pointer_width"));
        format!("{texts} big_endian: {big_endian}, pointer_bits: {bits}, std: {}", self.has_std)
    }

    /// Whether a release build with no Cargo feature keeps an item with these attributes. One whose
    /// condition does not parse is kept, for rustc to report.
    pub fn keeps(&self, attributes: &[Attribute]) -> bool {
        let conditions = attributes.iter().filter(|attribute| attribute.path().is_ident("cfg"));
        let truths =
            conditions.flat_map(|it| it.parse_args_with(|list: ParseStream| self.each(list)));
        truths.flatten().all(|holds| holds)
    }

    fn each(&self, list: ParseStream) -> syn::Result<Vec<bool>> {
        let mut truths = Vec::new();
        while !list.is_empty() {
            truths.push(self.holds(list)?);
            list.parse::<Option<Token![,]>>()?;
        }
        Ok(truths)
    }

    fn holds(&self, input: ParseStream) -> syn::Result<bool> {
        if let Some(truth) = input.parse::<Option<LitBool>>()? {
            return Ok(truth.value);
        }
        let mut name = input.parse::<syn::Ident>()?.to_string();
        if input.peek(syn::token::Paren) {
            let list;
            syn::parenthesized!(list in input);
            let truths = self.each(&list)?;
            return Ok(match name.as_str() {
                "all" => !truths.contains(&false),
                "any" => truths.contains(&true),
                _ => !truths.contains(&true),
            });
        }
        if input.parse::<Option<Token![=]>>()?.is_some() {
            name += &format!("={:?}", input.parse::<LitStr>()?.value());
        }
        Ok(self.cfg.contains(&name))
    }
}
