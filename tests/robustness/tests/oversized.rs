//! Input past the limits is refused within a second and 500 MB, even by an unoptimised compiler.
//!
//! The time is the thread's own processor time. A busy machine still stretches that, so the test
//! prints it and fails only at three seconds.
#![cfg(target_os = "linux")]

use ndkernel_robustness::{TARGETS, as_rustc_would, expand};

/// The most that this process has held so far.
fn peak_megabytes() -> u64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let kilobytes = status.split("VmHWM:").nth(1).unwrap().split_whitespace().next().unwrap();
    kilobytes.parse::<u64>().unwrap() / 1000
}

fn processor_seconds() -> f64 {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: it writes only to `time`.
    assert_eq!(unsafe { libc::clock_gettime(libc::CLOCK_THREAD_CPUTIME_ID, &mut time) }, 0);
    time.tv_sec as f64 + time.tv_nsec as f64 / 1e9
}

fn chain(count: usize, link: impl Fn(usize, usize) -> String) -> String {
    (1..=count).map(|this| link(this, this - 1)).collect()
}

fn kernel(body: String) -> String {
    format!("fn f(a: &[u8; N], p: u8, out: &mut [u8; N]) {{ {body} }}")
}

fn inputs() -> Vec<(&'static str, String)> {
    let stored = |value: String| kernel(format!("out[x] = wrap({value});"));
    let stages = chain(60, |i, last| format!("let s{i}[x] = s{last}[2 * x] ^ s{last}[2 * x + 1];"));
    let windows = chain(60, |i, last| {
        format!("let s{i}[x in 0..N] = s{last}[edge(x - 1)] ^ s{last}[edge(x + 1)];")
    });
    let helpers =
        chain(60, |i, last| format!("fn h{i}(x: u8) -> u8 {{ h{last}(x) ^ h{last}(x / 2) }}"));
    let functions = chain(60, |i, last| {
        format!("fn g{i}(a: &[_; N]) -> [_; N] {{ g{last}(a) ^ g{last}(a[::-1]) }}")
    });
    let constants = chain(3000, |i, last| format!("const C{last}: u8 = C{i};"));
    vec![
        ("brackets", stored(format!("{}a[x]{}", "(".repeat(2000), ")".repeat(2000)))),
        ("a long sum", stored(format!("a[x]{}", " + a[x]".repeat(9000)))),
        ("prefixes", stored(format!("{}a[x]", "- ".repeat(30_000)))),
        ("casts", stored(format!("a[x]{}", " as u64".repeat(15_000)))),
        ("transposes", kernel(format!("out[..] = a{};", ".T".repeat(15_000)))),
        ("else if", stored(format!("{}{{ 0 }}", "if p == 0 { 1 } else ".repeat(4000)))),
        (
            "loops",
            kernel(format!("for i0 in 0..N{} {{}}", chain(4000, |i, _| format!(", i{i} in 0..N")))),
        ),
        (
            "nested sums",
            stored(format!(
                "{}p{}",
                chain(50, |i, _| format!("sum(|i{i} in 0..9| ")),
                ")".repeat(50)
            )),
        ),
        (
            "stages that double",
            kernel(format!("let s0[x] = a[edge(x)]; {stages} out[x] = s60[x];")),
        ),
        (
            "a chain of windows with no room for rings",
            format!("#[scratch(0)] {}", kernel(format!("let s0 = a; {windows} out[x] = s60[x];"))),
        ),
        (
            "helpers that double",
            format!("fn h0(x: u8) -> u8 {{ x }} {helpers} {}", stored("h60(a[x])".into())),
        ),
        (
            "a helper that recurses",
            format!("fn h(x: u8) -> u8 {{ h(x) ^ h(x) }} {}", stored("h(p)".into())),
        ),
        (
            "a chain of constants",
            format!("{constants} const C3000: u8 = 1; {}", stored("C0".into())),
        ),
        (
            "a repeated table",
            format!("const T: [u8; 4000000000] = [0; 4000000000]; {}", stored("T[p]".into())),
        ),
        ("statements", kernel("out[x] = a[x] ^ p;".repeat(20_000))),
        ("short statements", kernel("out[x] = a[x];".repeat(4900))),
        ("axes", format!("fn f(a: &[u8; N{}]) {{}}", ", N".repeat(20_000))),
        (
            "parameters",
            format!("fn f(a: &[u8; N]{}) {{}}", chain(2000, |i, _| format!(", a{i}: &[u8; N]"))),
        ),
        ("a long size", format!("fn f(a: &[u8; N], b: &[u8; N{}]) {{}}", " * N".repeat(20_000))),
        ("a long list", stored(format!("[p{}][0]", ", p".repeat(9000)))),
        ("a large median", stored("median(|i in 0..1_000_001| a[edge(i)])".into())),
        (
            "medians of medians",
            stored(format!(
                "{}p{}{}",
                chain(9, |i, _| format!("median(|i{i} in 0..81| ")),
                chain(9, |i, _| format!(" ^ i{i}")),
                ")".repeat(9)
            )),
        ),
        ("a large local array", kernel("let mut b: [u64; 4000000000, 4000000000] = 0;".into())),
        (
            "exits",
            kernel(format!(
                "for x {{ {} out[x] = 0; }}",
                "if a[x] == p { continue; }".repeat(3000)
            )),
        ),
        ("masks", stored(format!("{}p{}", "sum(a[a > ".repeat(30), "])".repeat(30)))),
        (
            "functions of arrays that double",
            format!(
                "fn g0(a: &[_; N]) -> [_; N] {{ a }} {functions} {}",
                kernel("out[..] = g60(a);".into())
            ),
        ),
        ("uses", chain(3000, |i, _| format!("use m{i};"))),
        ("a long number", stored("9".repeat(5000))),
    ]
}

#[test]
fn oversized_input_is_refused_at_once() {
    let mut failures = Vec::new();
    for (name, source) in inputs() {
        as_rustc_would(|| {
            let tokens = source.parse().unwrap();
            let start = processor_seconds();
            let output = expand(tokens, TARGETS[2]);
            let (seconds, megabytes) = (processor_seconds() - start, peak_megabytes());
            let refused = output.to_string().contains("compile_error");
            println!("{name}: {seconds:.2} s, {megabytes} MB, refused: {refused}");
            failures.extend((!refused || seconds > 3.0 || megabytes > 500).then_some(name));
        });
    }
    assert!(failures.is_empty(), "{failures:?}");
}

#[test]
fn huge_steps_in_a_chain_do_not_overflow_the_width_of_a_strip() {
    let stages = chain(8, |i, last| {
        let [near, far] = [0, 1].map(|offset| format!("s{last}[edge(1_048_576 * x + {offset})]"));
        format!("let s{i}[x in 0..N] = max({near}, {far}) * {near} % 251;")
    });
    let source = kernel(format!(
        "let s0[x in 0..N] = a[x] * 3 + a[edge(x + 1)] * p; {stages} out[x] = s8[x] ^ s8[edge(x + 1)];"
    ));
    as_rustc_would(|| {
        let output = expand(source.parse().unwrap(), TARGETS[2]).to_string();
        assert!(!output.contains("compile_error"), "{output}");
    });
}
