//! The compiler from outside: its plans, their independence of spelling, and its layers.

mod habits;
mod layers;
mod plans;
mod spellings;

const TARGETS: [(&str, &str); 4] = [
    ("portable", r#"arch: "aarch64", pointer_bits: 64"#),
    ("x86", r#"arch: "x86_64", pointer_bits: 64, std: true"#),
    ("m7", r#"arch: "arm", abi: "eabihf", cpu: "cortex-m7""#),
    ("m55", r#"arch: "arm", abi: "eabihf", cpu: "cortex-m55""#),
];

fn plan(source: &str, build: &str) -> String {
    let plans = ndkernel_compiler::plans(source.parse().unwrap(), build);
    plans.unwrap_or_else(|errors| panic!("{source}\n{errors}")).join("\n\n")
}
