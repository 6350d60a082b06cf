//! The proofs that docs/language.md promises, and the ones that must not go through.

use super::*;

#[track_caller]
fn has_range(expr: &str, lo: i128, hi: i128) {
    let program = accepted(&format!(
        "const K: [i8; 3] = [-1, 0, 2];
         fn half(v: u16) -> u16 {{ v / 2 }}
         fn f(a: &[u8; N], img: &[u8; H, W], p: u8, q: u8, s: i8, n: u8) -> i64
         where N <= 100, n < 16 {{ {expr} }}"
    ));
    assert_eq!(program.graph[program.results[0].0].range, Range::new(lo, hi), "{expr}");
}

#[test]
fn intervals_go_through_operators_and_functions() {
    has_range("p + q", 0, 510);
    has_range("p - q", -255, 255);
    has_range("s * s", 0, 128 * 128);
    has_range("!p", 0, 255);
    has_range("s >> 2", -32, 31);
    has_range("1 << n", 1, 1 << 15);
    has_range("s & 24", 0, 24);
    has_range("(p & 15) | (q & 9)", 0, 15);
    has_range("p / 10 + q % 10", 0, 34);
    has_range("div_floor(s, 3)", -43, 42);
    has_range("div_trunc(s, 3)", -42, 42);
    has_range("mod_floor(s, 3)", 0, 2);
    has_range("abs(s) + abs_diff(p, q)", 0, 383);
    has_range("clamp(p - q, -3, 7)", -3, 7);
    has_range("sat::<i8>(p)", 0, 127);
    has_range("(p > q) as u8", 0, 1);
}

#[test]
fn names_have_the_range_of_their_type_or_of_their_expression() {
    has_range("H", 0, (1 << 31) - 1);
    has_range("N + n", 0, 115);
    has_range("let mut v: u16 = 1; v", 0, 65535);
    has_range("let v: u16 = p; v", 0, 255);
    has_range("let t[i] = 2 * i; t[n]", 0, 30);
    has_range("half(p)", 0, 127);
    has_range("max(|i in 3..9| i)", 3, 8);
}

#[test]
fn a_condition_narrows_its_sides_and_their_difference() {
    has_range("if p > q { p - q } else { 0 }", 0, 255);
    has_range("if p >= q { 0 } else { q - p }", 0, 255);
    has_range("if s > sat::<u8>(s) / 10 { s - sat::<u8>(s) / 10 } else { 0 }", 0, 127);
    has_range("if p < 10 { p } else { 3 }", 0, 9);
    has_range("if p + q >= p { p + q - p } else { 0 }", 0, 255);
    has_range("if p != 0 { q / p } else { 0 }", 0, 255);
    has_range("if s > -3 && s < 5 { s } else { 0 }", -2, 4);
    has_range("if s < -3 || s > 5 { 0 } else { s }", -3, 5);
    has_range("let small = p < 10; if small { p } else { 0 }", 0, 9);
    has_range("let m = if p > q { 0 } else { 255 }; if m >= 127 { m - 127 } else { 0 }", 0, 128);
    has_range("if s != 0 { div_floor(p, s) } else { 0 }", -255, 255);
    accepted(&kernel("out[..] = if a > p { a - p } else { 0 };"));
    accepted(
        "fn f(a: &[u8; H, W], map: &[i16; H, W], out: &mut [u8; H]) {
            out[y] = if inside(a[map[y, 4], 4]) { a[map[y, 4], 4] } else { 0 };
        }",
    );
    accepted(&kernel("let mut n: u8 = 0; for i { if n < 255 && a[i] > p { n += 1; } }"));
    accepted(&kernel("let mut n: u8 = p; if n > 0 { if q > 3 { n -= 1; } else { n -= 1; } }"));
}

#[test]
fn sums_are_bounded_by_their_terms_and_their_count() {
    has_range("sum(|k| K[k] * a[k + 1])", -255, 510);
    has_range("sum(K * p)", -255, 510);
    has_range("sum(|k in 0..256| k)", 32640, 32640);
    has_range("sum(a)", 0, 25500);
    has_range("sum(a[p:q])", 0, 25500);
    has_range("sum(a[s:s + 3])", 0, 25500);
    has_range("sum(img)", 0, 255 * ((1 << 31) - 1));
    has_range("sum(|y| sum(|x| img[y, x]))", 0, 255 * ((1 << 31) - 1));
    has_range("count(img > 0)", 0, (1 << 31) - 1);
    accepted("fn f(w: &[i16; 3, 3, C]) -> i64 { sum(|i, j, c| w[i, j, c] * w[j, i, c]) }");
    has_range("H * W", 0, (1 << 31) - 1);
    has_range("argmin(a)", 0, 99);
    has_range("min(a)", 0, 255);
    has_range("prod(|k in 0..3| a[k] & 3)", 0, 27);
}

#[test]
fn a_size_is_positive_inside_a_loop_over_it() {
    accepted(&kernel("grid[y, x] = sat(img[y, x] * x / W + y / H);"));
    accepted(&kernel("out[i] = a[(i + p) % N];"));
    refused(&kernel("out[i] = sat(i / M);"), "divisor");
}

#[test]
fn the_bound_that_a_message_offers_is_the_loosest() {
    for (signature, body, bound, limit) in [
        ("(a: &[u8; H, W]) -> u32", "sum(a)", "H * W <=", 16_843_009),
        ("(a: &[u8; H, W, 3]) -> u16", "sum(a)", "H * W <=", 85),
        ("(a: &[i8; N]) -> i32", "sum(a * a)", "N <=", 131_071),
        ("(a: &[u8; N], n: u8) -> u16", "a[0] << n", "n <=", 8),
        ("(a: &[u8; {WIDTH}]) -> u16", "sum(a)", "{WIDTH} <=", 257),
    ] {
        let with = |limit| format!("fn f{signature} where {bound} {limit} {{ {body} }}");
        let offer = format!("`where {bound} {}`", crate::diagnostics::grouped(limit));
        refused(&with(limit + 1), &offer);
        accepted(&with(limit));
    }
    accepted("fn f(a: &[u8; H, W, 3]) -> u16 where H * W * 3 <= 257 { sum(a) }");
    refused("fn f(a: &[u8; H, W, 3]) -> u16 where H * W * 3 <= 258 { sum(a) }", "H * W <= 85");
}

#[test]
fn what_was_known_is_forgotten_at_a_store() {
    for body in [
        "let mut n: u8 = p; if n < 255 { n = q; n += 1; }",
        "let mut n: u8 = p; if n < 255 { if q > 0 { n = q; } n += 1; }",
        "let mut n: u8 = p; if n < 255 { if q > 0 { } else { n = q; } n += 1; }",
        "let mut n: u8 = p; if n < 255 { for i in 0..2 { n += 1; } }",
        "if out[0] < 255 { out[1] = 255; out[0] += 1; }",
        "if out[0] < 255 { for i in 0..2 { let t: u8 = out[0] + 1; let v = {out}; v[0] = t; } }",
        "let old = out[0]; out[0] = p; if old < 255 { out[0] += 1; }",
    ] {
        refused(&kernel(body), "which holds 0..=255");
    }
    for body in [
        "let mut n: u8 = p; if inside(out[n]) { n = q; out[n] = 0; }",
        "let mut n: u8 = p; if inside(out[n]) { for i in 0..2 { out[n] = 0; n = q; } }",
        "if inside(b[out[0]]) { out[..] = q; out[0] = b[out[0]]; }",
    ] {
        refused(&kernel(body), "depends on data");
    }
}

#[test]
fn an_elementwise_condition_says_nothing_about_other_elements() {
    refused(&kernel("out[..] = if a > 0 { (a - 1)[::-1] } else { 0 };"), "lies in -1..=254");
    refused(&kernel("out[..] = if a > 0 { min(a - 1) } else { 0 };"), "lies in -1..=254");
    refused(&kernel("out[..] = if a > 0 { let d = a - 1; d[::-1] } else { 0 };"), "only known");
}

#[test]
fn only_modular_operations_may_pass_i128() {
    let with = |value| format!("fn f(a: &[u64; N], o: &mut [u64; N]) {{ o[..] = {value}; }}");
    accepted(&with("wrap(!(a * a * a << 9) ^ a & (a | 1) - a)"));
    accepted(&with("wrap(prod(a))"));
    for value in ["wrap(a * a >> 1)", "sat(a * a)", "wrap(a * a / 3)", "wrap(min(a * a, 1))"] {
        refused(&with(value), "may exceed `i128`");
    }
}
