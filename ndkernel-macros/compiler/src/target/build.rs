//! What Cargo reports about a build, as ndkernel's build script passes it on.

use syn::parse::{Parse, ParseStream};
use syn::{Ident, LitBool, LitInt, LitStr, Token};

/// As Rust's `target_arch`, where that matters.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Arch {
    /// Any 32-bit Arm: the A, R and M profiles, and their forerunners.
    Arm,
    Arm64,
    RiscV32,
    X86_64,
    #[default]
    Other,
}

#[derive(Clone, Debug, Default)]
pub struct Build {
    /// The name of the target, which for a JSON file can be anything.
    pub name: String,
    pub arch: Arch,
    pub hard_float: bool,
    /// Rust's `target_feature`s. On stable Rust, Arm has none.
    pub features: Vec<String>,
    pub big_endian: bool,
    pub has_64_bit_pointers: bool,
    /// The value of `-Ctarget-cpu`. Flags after `cargo rustc --` are not reported.
    pub cpu: Option<String>,
    /// Each feature of `-Ctarget-feature` in order, and whether it is switched on.
    pub switches: Vec<(String, bool)>,
    /// Whether ndkernel's feature of this name is on, as is the next.
    pub std: bool,
    pub portable: bool,
}

/// From fields such as `arch: "arm", pointer_bits: 32`, of which any may be left out.
impl Parse for Build {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let text = || input.parse::<LitStr>().map(|text| text.value());
        let truth = || input.parse::<LitBool>().map(|truth| truth.value);
        let mut build = Self::default();
        while !input.is_empty() {
            let field: Ident = input.parse()?;
            input.parse::<Token![:]>()?;
            match &*field.to_string() {
                "name" => build.name = text()?,
                "arch" => build.arch = Arch::named(&text()?),
                "abi" => build.hard_float = text()?.ends_with("hf"),
                "features" => build.features = text()?.split(',').map(str::to_owned).collect(),
                "big_endian" => build.big_endian = truth()?,
                "pointer_bits" => {
                    build.has_64_bit_pointers = input.parse::<LitInt>()?.base10_digits() == "64";
                }
                "cpu" => build.cpu = Some(text()?).filter(|cpu| !["", "generic"].contains(&&**cpu)),
                "switches" => build.switches = text()?.split(',').filter_map(switch).collect(),
                "std" => build.std = truth()?,
                "portable" => build.portable = truth()?,
                _ => return Err(syn::Error::new(field.span(), "no build has this field")),
            }
            input.parse::<Option<Token![,]>>()?;
        }
        Ok(build)
    }
}

fn switch(text: &str) -> Option<(String, bool)> {
    Some((text.strip_prefix(['+', '-'])?.to_owned(), text.starts_with('+')))
}

impl Arch {
    fn named(name: &str) -> Self {
        match name {
            "arm" => Self::Arm,
            "aarch64" | "arm64ec" => Self::Arm64,
            "riscv32" => Self::RiscV32,
            "x86_64" => Self::X86_64,
            _ => Self::Other,
        }
    }
}
