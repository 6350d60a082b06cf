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
const M4: &str = r#"abi: "eabihf", cpu: "cortex-m4""#;
const TWO: &str = "a: &[u8; H, W], b: &[u8; H, W], k: u8, out: &mut [u8; H, W]";

fn kernel(signature: &str, body: &str) -> String {
    format!("<2, RowMajor> #[explain] fn kernel{signature} {{ {body} }}")
}

/// Checks that on an M4 the first packed loop takes at most `most` instructions for four iterations, and that
/// the code has each of `wanted`.
#[track_caller]
fn packs(signature: &str, body: &str, most: u32, wanted: &[&str]) {
    let source = kernel(signature, body);
    let (code, plan) = (code_of(&source, M4), plan_of(&source, M4));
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
    packs("(a: &[u8; N, 3], out: &mut [u64; 3])", "out[..] = sum(a, axis = 0);", 11, &["uxtab16"]);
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
fn only_a_core_that_issues_pairs_prefers_plain_instructions() {
    let signature = "(a: &[u8; H, W], b: &[u8; H, W], alpha: &[u8; H, W], out: &mut [u8; H, W])";
    let source = kernel(signature, "out[..] = sat((a * alpha + b * (255 - alpha) + 127) / 255);");
    assert!(plan_of(&source, M7).contains("dsp, 1 lane of 32 bits"));
    assert!(plan_of(&source, M4).contains("dsp, 4 lanes of 8 bits"));
}

#[test]
fn a_bit_field_moves_by_one_shift_and_one_mask() {
    let pixel = "((a[n, 0] >> 3) << 11) | ((a[n, 1] >> 2) << 5) | (a[n, 2] >> 3)";
    packs("(a: &[u8; N, 3], out: &mut [u16; N])", &format!("out[n] = {pixel};"), 21, &[]);
}

#[test]
fn a_sum_of_two_q15_products_stays_in_one_word() {
    let signature = "(a: &[i16; N], b: &[i16; N], j: i16, k: i16, out: &mut [i16; N])";
    packs(signature, "out[..] = sat((a * j + b * k) >> 15);", 28, &["ssat"]);
}

#[test]
fn a_scalar_loop_reads_ahead_only_what_no_earlier_iteration_stores() {
    // How many elements are read before the first is stored.
    let reads_ahead = |body: &str| {
        let code = code_of(&kernel("(a: &[u8; N], t: &[u8; 256], out: &mut [u8; N])", body), M7);
        let turn = code.split_once("keep_rolled").unwrap().1;
        turn.split_once("; * ").unwrap().0.matches("= * ").count()
    };
    assert!(reads_ahead("out[n] = t[a[n]];") >= 6);
    assert!(reads_ahead("out[n] = t[out[n]];") >= 6);
    assert_eq!(reads_ahead("for n in 1..N { out[n] = t[out[n / 2]]; }"), 2);
}

#[test]
fn a_long_loop_divides_by_a_reciprocal_if_both_sides_fit_31_bits() {
    let multiplies = |ty: &str, length: &str| {
        let signature = format!("(a: &[{ty}; {length}], d: u16, out: &mut [{ty}; {length}])");
        code_of(&kernel(&signature, "out[..] = a / max(d, 1);"), M7).contains("times_reciprocal")
    };
    assert!(multiplies("u16", "N"));
    assert!(!multiplies("u32", "N") && !multiplies("u16", "9"));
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
        (M4, &["vcvtr", "vsqrt", "ssat"]),
        (r#"cpu: "cortex-m7""#, &[]),
    ] {
        let code = code_of(&quantize, machine) + &code_of(&lowest, machine);
        assert_eq!(Vec::from_iter(names.into_iter().filter(|name| code.contains(name))), expected);
    }
}
