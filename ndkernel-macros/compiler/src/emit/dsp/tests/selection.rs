//! Which instructions kernels get, from their source text.

use crate::target::Target;
use proc_macro2::{Ident, Span};

fn code_of(source: &str, machine: &str) -> String {
    let root = Ident::new("ndkernel", Span::call_site()).into();
    let target = Target::built_with(&format!(r#"arch: "arm", {machine}"#));
    let code = crate::compile::compile(source.parse().unwrap(), &root, target).to_string();
    assert!(!code.contains("compile_error"), "{code}");
    code.replace("\\n", "\n")
}

pub fn plan_of(source: &str, machine: &str) -> String {
    let code = code_of(source, machine);
    code.split('"').find(|text| text.starts_with("kernel: ")).unwrap().into()
}

const M7: &str = r#"abi: "eabihf", cpu: "cortex-m7""#;
const TWO: &str = "a: &[u8; H, W], b: &[u8; H, W], k: u8, out: &mut [u8; H, W]";

fn kernel(signature: &str, body: &str) -> String {
    format!("<2, RowMajor> #[explain] fn kernel{signature} {{ {body} }}")
}

/// Checks that the first packed loop takes at most `most` instructions for four iterations, and that
/// the code has each of `wanted`.
#[track_caller]
fn packs(signature: &str, body: &str, most: u32, wanted: &[&str]) {
    let source = kernel(signature, body);
    let (code, plan) = (code_of(&source, M7), plan_of(&source, M7));
    let line = plan.split(" bits; ").nth(1).unwrap_or_else(|| panic!("{plan}"));
    let words: Vec<_> = line.split_whitespace().collect();
    let [iterations, instructions] = [0, 3].map(|at| words[at].parse::<u32>().unwrap());
    assert!(4 * instructions <= most * iterations, "{plan}");
    for name in wanted {
        assert!(code.contains(&format!("{name} {{")), "no {name} for {body}");
    }
}

#[track_caller]
fn bytes(value: &str, most: u32, wanted: &[&str]) {
    packs(&format!("({TWO})"), &format!("out[..] = {value};"), most, wanted);
}

#[test]
fn bytes_stay_four_to_a_word_where_their_ranges_allow() {
    bytes("sat(a + b)", 4, &["uqadd8"]);
    bytes("if a > b { a - b } else { 0 }", 4, &["uqsub8"]);
    bytes("sat(2 * a + k)", 4, &["uqadd8"]);
    bytes("sat(max(a, b) - min(a, b))", 6, &["uqsub8"]);
    bytes("if a >= k && a < b { 255 } else { 0 }", 7, &["sel"]);
    bytes("(3 * a + b) >> 2", 5, &["uhadd8"]);
    bytes("(a + b + 1) / 2", 5, &["uhsub8"]);
}

#[test]
fn wider_arithmetic_is_done_in_halves() {
    bytes("sat((a * k) >> 6)", 11, &["mul", "usat16"]);
    bytes("sat((a * k + b * (256 - k) + 128) >> 8)", 14, &["mla"]);
    bytes("sat((a * k + b * (255 - k) + 127) / 255)", 19, &["mla"]);
    bytes("(2 * a + b) / 3", 17, &["smultb"]);
    packs("(a: &[i16; N], out: &mut [i16; N])", "out[..] = sat(out - a);", 8, &["qsub16"]);
}

#[test]
fn sums_go_straight_into_a_scalar() {
    let (two, halves) =
        ("(a: &[u8; N], b: &[u8; N]) -> u64", "(a: &[i16; N], b: &[i16; N]) -> i64");
    packs(two, "sum(a)", 2, &["usada8"]);
    packs(two, "sum(abs_diff(a, b))", 3, &["usada8"]);
    packs(two, "count(a == b)", 6, &["usada8"]);
    packs(two, "sum(a * b)", 8, &["smlad"]);
    packs(two, "max(a)", 3, &["uqsub8"]);
    packs(two, "argmin(|n| a[n])", 5, &["uqsub8"]);
    packs(halves, "sum(a * b)", 6, &["smlald"]);
}

#[test]
fn a_stencil_computes_each_column_once() {
    let signature = "(a: &[u8; H, W], out: &mut [u8; H - 4, W - 4])";
    let window = "|i in 0..5, j in 0..5| a[y + i, x + j]";
    packs(signature, &format!("out[y, x] = min({window});"), 28, &["uqsub8"]);
    packs(signature, &format!("out[y, x] = sum({window}) / 25;"), 42, &["uxtab16"]);
}

#[test]
fn steps_channels_and_transpositions_move_whole_words() {
    packs(&format!("({TWO})"), "out[..] = a[:, ::-1];", 3, &["rev"]);
    packs("(a: &[u8; N, 2], out: &mut [u8; N])", "out[n] = a[n, 1];", 8, &["pkhbt"]);
    packs("(a: &[u8; N, 3], out: &mut [u8; 3, N])", "out[..] = a.T;", 17, &["pkhbt"]);
    packs("(a: &[u8; 3, N], out: &mut [u8; N, 3])", "out[..] = a.T;", 17, &["pkhbt"]);
    packs("(a: &[u8; H, W], out: &mut [u8; W, H])", "out[..] = a.T;", 22, &["pkhtb"]);
}

#[test]
fn a_loop_that_stays_scalar_says_why() {
    for (signature, body, reason) in [
        ("(a: &[f32; N], out: &mut [f32; N])", "out[..] = -a;", "no room for two `f32`"),
        (
            "(a: &[u8; N], t: &[u8; 256], out: &mut [u8; N])",
            "out[n] = t[a[n]];",
            "one element at a time",
        ),
        ("(a: &[u32; N], out: &mut [u32; N])", "out[..] = a >> 1;", "too wide"),
    ] {
        let plan = plan_of(&kernel(signature, body), M7);
        assert!(plan.contains(reason) && !plan.contains("lanes of"), "{plan}");
    }
}

#[test]
fn float_instructions_follow_the_fpu() {
    let quantize = kernel("(a: &[f32; N], out: &mut [i8; N])", "out[..] = sat(round(sqrt(a)));");
    let lowest = kernel("(a: &[f32; N]) -> f32", "nanmin(a)");
    let names = ["vcvtn", "vcvtr", "vsqrt", "ssat", "vminnm", "sreg"];
    for (machine, expected) in [
        (M7, &["vcvtn", "vsqrt", "ssat", "vminnm", "sreg"][..]),
        (r#"abi: "eabihf", cpu: "cortex-m33""#, &["vcvtn", "vsqrt", "ssat"]),
        (r#"abi: "eabihf", cpu: "cortex-m4""#, &["vcvtr", "vsqrt", "ssat"]),
        (r#"cpu: "cortex-m7""#, &[]),
    ] {
        let code = code_of(&quantize, machine) + &code_of(&lowest, machine);
        assert_eq!(Vec::from_iter(names.into_iter().filter(|name| code.contains(name))), expected);
    }
}
