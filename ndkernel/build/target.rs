//! The choice of back end.

/// What Cargo tells the build script.
pub struct Build<'a> {
    pub triple: &'a str,
    /// The compiler's flags, with `\x1f` between them.
    pub flags: &'a str,
    pub pointer_bits: &'a str,
    pub std: bool,
    pub portable: bool,
}

impl Build<'_> {
    /// Each value of the code-generation option `name`, which takes `-` or `_`.
    fn option(&self, name: &str) -> impl DoubleEndedIterator<Item = &str> {
        let options = self.flags.split('\x1f').filter_map(|flag| {
            flag.trim_start_matches("--codegen=").trim_start_matches("-C").split_once('=')
        });
        options.filter(move |option| option.0.replace('_', "-") == name).map(|option| option.1)
    }

    /// Whether the flags switch `name` on or off, if they mention it.
    fn feature(&self, name: &str) -> Option<bool> {
        let mut switches = self.option("target-feature").flat_map(|list| list.split(','));
        switches.rfind(|switch| switch.get(1..) == Some(name)).map(|switch| switch.starts_with('+'))
    }
}

/// The words that the compiler's `Target` is made from.
pub fn describe(build: &Build) -> String {
    let Build { triple, .. } = *build;
    let cpu = build.option("target-cpu").next_back().unwrap_or_default();
    let core = cpu.strip_prefix("cortex-m").unwrap_or_default();
    let mainline = triple.starts_with("thumbv7em") || triple.starts_with("thumbv8m.main");
    let has = |name: &str, by_default: bool| mainline && build.feature(name).unwrap_or(by_default);

    let vectors = matches!(core, "52" | "55" | "85");
    let dsp =
        has("dsp", triple.starts_with("thumbv7em") || vectors || matches!(core, "33" | "35p"));
    let helium = dsp && has("mve", vectors || has("mve.fp", false)) && has("fpregs", true);
    // A soft-float target says nothing about whether the FPU is fitted, or switched on.
    let hard_float = mainline && triple.ends_with("hf");
    let fpv5 = triple.starts_with("thumbv8m") || has("fp-armv8d16sp", core == "7");
    let helium = helium && hard_float;
    let reduced =
        ["fp64", "fpregs", "fpregs64", "vfp2", "vfp2sp"].iter().any(|name| !has(name, true));
    let doubles = hard_float && (core == "7" || vectors) && !reduced;

    let backend = match triple.starts_with("x86_64") && build.std {
        _ if build.portable => "portable",
        _ if helium => "helium",
        _ if dsp => "dsp",
        true => "x86",
        false => "portable",
    };
    let words = [
        (hard_float && !build.portable, if fpv5 { "fpv5" } else { "fpv4" }),
        (doubles && !build.portable, "float_operands"),
        (backend == "helium" && has("mve.fp", vectors), "vector_floats"),
        (
            triple.starts_with("thumb") && triple.contains("-none")
                || triple.starts_with("riscv32"),
            "microcontroller",
        ),
        (
            ["aarch64", "arm", "thumbv7a", "thumbv7neon"].iter().any(|arm| triple.starts_with(arm)),
            "big_arm",
        ),
        (build.pointer_bits == "64", "wide"),
    ];
    words.iter().filter(|word| word.0).fold(backend.into(), |text, word| text + " " + word.1)
}
