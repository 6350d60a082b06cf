//! Which instructions are selected. What they compute is tested on the emulated core.

use crate::compile::compile;
use crate::target::Target;
use proc_macro2::{Ident, Span, TokenStream, TokenTree};

fn strings(tokens: TokenStream) -> Vec<String> {
    let inside = |token| match token {
        TokenTree::Group(group) => strings(group.stream()),
        other => {
            Vec::from_iter(syn::parse2::<syn::LitStr>(other.into()).ok().map(|text| text.value()))
        }
    };
    tokens.into_iter().flat_map(inside).collect()
}

/// The text of each block of Helium, and the plan, that `source` compiles to.
fn compiled(source: &str) -> Vec<String> {
    let root = Ident::new("ndkernel", Span::call_site()).into();
    let target = Target::core("cortex-m55");
    strings(compile(source.parse().unwrap(), &root, target))
}

/// The mnemonics of each innermost loop, without their types or the branch.
fn loops(kernel: &str) -> Vec<String> {
    let mut found = Vec::new();
    for text in compiled(kernel).iter().filter(|text| text.contains(" lr,")) {
        let mut body = Vec::new();
        for line in text.lines() {
            if line.ends_with(':') {
                body.clear();
            } else if line.starts_with("le") || line.starts_with("bne") {
                found.extend(
                    body.iter().any(|name: &&str| name.starts_with('v')).then(|| body.join(" ")),
                );
            } else {
                body.extend(line.split(['.', ' ']).next());
            }
        }
    }
    found
}

/// The instructions for one vector in the first loop of a kernel over frames, in alphabetical order.
fn selected(operands: &str, body: &str) -> String {
    let kernel = format!("<2, RowMajor> #[explain] fn k({operands}) {{ {body} }}");
    let copies = if compiled(&kernel).concat().contains("helium, 2 x") { 2 } else { 1 };
    let all = loops(&kernel);
    let mut names: Vec<_> = all.first().expect("a vector loop").split(' ').collect();
    names.sort_unstable();
    Vec::from_iter(names.into_iter().step_by(copies)).join(" ")
}

fn plan(kernel: &str) -> String {
    let mut texts = compiled(&format!("#[explain] {kernel}")).into_iter();
    texts.find(|text| text.contains("back end:")).expect("a plan")
}

#[test]
fn byte_idioms_stay_in_sixteen_lanes() {
    let operands = "a: &[u8; ..], b: &[u8; ..], out: &mut [u8; ..]";
    for (value, expected) in [
        ("sat(a + b)", "vldrb vldrb vqadd vstrb"),
        ("if a > b { a - b } else { 0 }", "vldrb vldrb vqsub vstrb"),
        ("wrap(max(a, b) - min(a, b))", "vabd vldrb vldrb vstrb"),
        ("(a + b + 1) / 2", "vldrb vldrb vrhadd vstrb"),
        ("(3 * a + b) >> 2", "vhadd vhadd vldrb vldrb vstrb"),
        ("(a * b) >> 8", "vldrb vldrb vmulh vstrb"),
        ("wrap(5 * a + b)", "vldrb vldrb vmla vstrb"),
        ("a / 3", "vldrb vmulh vshr vstrb"),
        ("(a & 0xf0) | (b >> 4)", "vldrb vldrb vsri vstrb"),
    ] {
        let body = format!("out[..] = {value};");
        assert_eq!(selected(operands, &body), expected, "{value}");
    }
}

#[test]
fn narrowing_takes_in_the_shift_the_rounding_and_the_saturation() {
    let operands = "a: &[i16; ..], out: &mut [u8; ..]";
    assert_eq!(selected(operands, "out[..] = sat((a + 8) >> 4);"), "vldrh vqrshrunb vstrb");
    let operands = "a: &[i16; ..], k: i16, out: &mut [i16; ..]";
    assert_eq!(selected(operands, "out[..] = sat((a * k + 16384) >> 15);"), "vldrh vqrdmulh vstrh");
}

#[test]
fn a_mean_leaves_its_last_shift_to_the_narrowing() {
    let operands = "a: &[i16; ..], b: &[i16; ..], j: i16, k: i16, out: &mut [i16; ..]";
    let found = selected(operands, "out[..] = sat((a * j + b * k) >> 15);");
    assert!(found.contains("vqshrnb") && !found.contains("vshr"), "{found}");
}

#[test]
fn a_choice_predicates_the_last_step_of_an_arm() {
    let operands = "a: &[u8; ..], b: &[u8; ..], out: &mut [u8; ..]";
    let found = selected(operands, "out[..] = wrap(if a > b { a + 3 } else { b });");
    assert!(found.contains("vaddt") && !found.contains("vpsel"), "{found}");
}

#[test]
fn a_float_product_is_fused_only_into_a_sum_whose_order_is_free() {
    let operands = "a: &[f32; ..], k: f32, out: &mut [f32; ..]";
    assert_eq!(selected(operands, "out[..] = a * k + 1.0;"), "vadd vldrw vmul vstrw");
    let product = "fn k(a: &[f32; M, K], b: &[f32; K, N], out: &mut [f32; M, N]) where K <= 99 {
        out[i, j] = sum(|k| a[i, k] * b[k, j]);
    }";
    assert_eq!(loops(product)[0].matches("vfma").count(), 6);
    assert!(!loops(&format!("#[ordered] {product}")).concat().contains("vfma"));
}

#[test]
fn a_polynomial_takes_its_coefficients_from_general_registers() {
    let operands = "a: &[f32; ..], out: &mut [f32; ..]";
    let body = "out[..] = fma(fma(a * 0.5, a, 2.0), a, 3.0);";
    assert_eq!(selected(operands, body), "vfmas vfmas vldrw vmul vstrw");
}

#[test]
fn a_wide_window_loads_each_row_once() {
    let all = loops(
        "fn k(a: &[u8; H, W], out: &mut [u8; H - 8, W - 8]) {
            out[y, x] = max(|i in 0..9, j in 0..9| a[y + i, x + j]);
        }",
    );
    assert_eq!(all[0].matches("vldrb").count(), 9, "{all:?}");
}

#[test]
fn integer_sums_go_straight_to_general_registers() {
    let sum = |term: &str| {
        loops(&format!("fn k(a: &[u8; N], b: &[u8; N]) -> u32 where N <= 999 {{ {term} }}"))
    };
    assert_eq!(sum("sum(a * b)"), ["vldrb vldrb vmlava"]);
    assert_eq!(sum("sum((a - b) * (a - b))"), ["vldrb vldrb vabd vmlava"]);
    assert_eq!(sum("count(a > b)"), ["vldrb vldrb vpt vaddvat"]);
}

#[test]
fn a_stencil_loads_each_row_once_and_alternates_loads_with_arithmetic() {
    let all = loops(
        "fn k(a: &[u8; H, W], out: &mut [u8; H - 2, W - 2]) {
            out[y, x] = max(|i in 0..3, j in 0..3| a[y + i, x + j]);
        }",
    );
    assert_eq!(all, ["vldrb vldrb vmax vldrb vmax vorr vshlc vmax vshlc vmax vstrb"]);
}

#[test]
fn channels_that_are_treated_alike_need_no_gather() {
    let kernel = "fn k(a: &[u8; H, W, 3], out: &mut [u8; H, W, 3]) { out[..] = sat(a + 9); }";
    assert_eq!(loops(kernel), ["vldrb vqadd vstrb"]);
}

#[test]
fn no_tail_predicated_loop_interleaves_or_reads_past_its_last_element() {
    let kernel = "fn k(a: &[u8; H, W], out: &mut [u8; H, (W + 1) / 2]) { out[..] = a[:, ::2]; }";
    let text = compiled(kernel).into_iter().find(|text| text.contains("wlstp")).unwrap();
    let (main, tail) = text.split_once("wlstp").unwrap();
    let loads = || tail.lines().filter(|line| line.starts_with("vld"));
    assert!(main.contains("vld"), "{text}");
    assert!(loads().count() == 1 && loads().all(|line| line.contains(", q")), "{text}");
}

#[test]
fn pairs_of_floats_are_interleaved_and_their_tail_is_gathered() {
    let all = loops(
        "<2, RowMajor> fn k(a: &[f32; N, 2], out: &mut [f32; N, 2]) { out[..] = a[:, ::-1]; }",
    );
    assert!(all.len() == 2 && all[0].contains("vld20") && all[0].contains("vst20"), "{all:?}");
    assert!(!all[1].contains("vld2") && !all[1].contains("vst2"), "{all:?}");
}

#[test]
fn a_block_that_compares_puts_the_predicate_back() {
    let kernel = "fn k(a: &[u8; N], out: &mut [u8; N]) { out[..] = if a > 9 { 255 } else { 0 }; }";
    let text = compiled(kernel).into_iter().find(|text| text.contains("vpsel")).unwrap();
    assert!(text.contains("lob\nvstr p0") && text.ends_with("vldr p0, [sp], #8"), "{text}");
}

#[test]
fn more_values_than_registers_wait_in_the_frame() {
    let kernel = "fn k(a: &[f32; N], w: &[f32; 20], out: &mut [f32; N]) {
        out[n] = sum(|i| min(a[n], w[i]));
    }";
    assert!(plan(kernel).contains("helium, 4 lanes"));
    assert!(compiled(kernel).concat().contains("[r11, #"));
}

#[test]
fn a_constant_for_each_channel_turns_in_its_register() {
    let kernel = "fn k(a: &[u8; H, W, 3], k: &[u8; 3], out: &mut [u8; H, W, 3]) {
        out[..] = sat(a + k);
    }";
    assert_eq!(loops(kernel), ["vldrb vqadd vstrb vshlc"]);
}

#[test]
fn a_search_takes_one_pass_only_if_its_lanes_hold_its_positions() {
    let search = |ty: &str, bound: &str| {
        plan(&format!("fn k(a: &[{ty}; N]) -> (u32, u32) {bound} {{ (argmin(a), argmax(a)) }}"))
    };
    let short = search("u8", "where N <= 256");
    assert!(short.contains("helium, 16 lanes") && !short.contains("second pass"), "{short}");
    assert!(search("u8", "").contains("16 lanes, tail-predicated, and a second pass"));
    let floats = search("f32", "");
    assert!(floats.contains("helium") && floats.contains("and a second pass"), "{floats}");
}

#[test]
fn a_sum_that_passes_32_bits_by_one_stays_in_its_lanes() {
    let operands = "a: &[i32; ..], b: &[i32; ..], out: &mut [i32; ..]";
    assert_eq!(selected(operands, "out[..] = (a + b) >> 8;"), "vhadd vldrw vldrw vshr vstrw");
    assert_eq!(
        selected(operands, "out[..] = clamp(a + b, i32::MIN, 9);"),
        "vldrw vldrw vmin vqadd vstrw"
    );
}

#[test]
fn literal_lengths_leave_a_dot_product_in_its_lanes() {
    for kernel in [
        "fn k(a: &[i16; N], t: &[i16; 16], out: &mut [i64; N - 15]) {
            out[n] = sum(|k| t[k] * a[n + k]);
        }",
        "fn k(a: &[i16; 32, 32], b: &[i16; 32, 32], out: &mut [i64; 32, 32]) {
            out[i, j] = sum(|k| a[i, k] * b[k, j]);
        }",
        "<3, RowMajor> fn k(a: &[i8; H, W, 4], w: &[i8; 3, 3, 4], out: &mut [i32; H - 2, W - 2]) {
            out[y, x] = sum(|i, j, c| a[y + i, x + j, c] * w[i, j, c]);
        }",
    ] {
        let all = loops(kernel).concat();
        assert!(all.contains("vmlalv") || all.contains("vmlav"), "{kernel}\n{all}");
    }
}

#[test]
fn a_short_filter_keeps_its_weights_in_registers() {
    let all = loops(
        "fn k(a: &[i16; N], t: &[i16; T], out: &mut [i16; N - T + 1]) where T <= 16 {
            out[n] = sat((sum(|k| t[k] * a[n + k]) + 16384) >> 15);
        }",
    );
    let counts = |name| Vec::from_iter(all.iter().map(|body| body.matches(name).count()));
    let at = counts("asrl").iter().position(|&count| count == 4).expect("four outputs at a time");
    assert_eq!([counts("vldrh")[at], counts("vmlalv")[at], counts("vqmovnb")[at]], [8, 8, 1]);
}

#[test]
fn a_block_is_summed_along_its_rows() {
    let kernel = "fn k(a: &[u8; 2, 16 * N], out: &mut [u8; N]) {
        out[n] = sum(|i, j in 0..16| a[i, 16 * n + j]) / 32;
    }";
    assert!(loops(kernel).concat().contains("vaddva"), "{}", plan(kernel));
}

#[test]
fn a_loop_that_stays_scalar_says_why() {
    let slow = plan(
        "fn k(a: &[u16; N], g: u32, out: &mut [u16; N]) { out[..] = sat((a * g + 9) >> 16); }",
    );
    assert!(slow.contains("`a[i0] * g` needs lanes of more than 32 bits"), "{slow}");
    let wide = plan("fn k(a: &[u64; N], out: &mut [u64; N]) { out[..] = a >> 1; }");
    assert!(wide.contains("needs lanes of more than 32 bits"), "{wide}");
    let rest = plan("fn k(a: &[f32; N], out: &mut [f32; N]) { out[..] = a % 3.0; }");
    assert!(rest.contains("Helium has no instruction for `a["), "{rest}");
}
