//! Which indices are proved, which are checked at entry, and which are refused.

use super::*;

#[track_caller]
fn has_checks(body: &str, expected: &[&str]) {
    let program = accepted(&format!("const K: [u8; 2] = [1, 3]; {}", kernel(body)));
    assert_eq!(outline::checks(&program.graph, &program.checks), expected, "{body}");
}

#[test]
fn an_index_that_cannot_leave_its_axis_costs_nothing() {
    for body in [
        "out[i] = a[N - 1 - i];",
        "out[i] = a[i / 2 * 2];",
        "out[i] = a[clamp(i + s, 0, N - 1)];",
        "out[i] = a[edge(i + s)];",
        "for i in 1..N { for j in 0..N - i { out[j] = a[j + 1]; } }",
        "out[1:-1] = a[2:];",
        "grid[..] = img[::-1, ::-1];",
        "if inside(b[p]) { out[..] = b[p]; }",
        "out[i] = if a[i] < M { b[a[i]] } else { 0 };",
        "for i { let j = argmin(|k in i..N| a[k]); out[j] = a[i]; }",
    ] {
        has_checks(body, &[]);
    }
    accepted("fn f(a: &[u8; N], h: &mut [u8; B]) where B >= 1 { for i { h[a[i] * B >> 8] = 1; } }");
}

#[test]
fn an_affine_index_is_checked_exactly_and_only_if_its_loops_run() {
    has_checks("out[i] = b[i];", &["M >= N if N - 1 >= 0"]);
    has_checks("out[i] = max(b[2 * i], b[2 * i + 1]);", &["M >= 2 * N if N - 1 >= 0"]);
    has_checks("out[i] = b[i + s];", &["s >= 0 if N - 1 >= 0", "M >= s + N if N - 1 >= 0"]);
    has_checks("out[..] = b[5];", &["M >= 6 if N - 1 >= 0"]);
    has_checks("let v = b[5]; out[..] = v;", &["M >= 6"]);
    has_checks("for i in 0..N { for j in 0..i { out[i] = b[j]; } }", &["M >= N - 1 if N - 2 >= 0"]);
    has_checks("out[..] = b;", &["M == N"]);
}

#[test]
fn a_comparison_does_not_excuse_a_check() {
    has_checks("if p < M { out[..] = b[p]; }", &["M >= p + 1 if N - 1 >= 0"]);
    refused(&kernel("out[i] = if i > 0 { a[i - 1] } else { 0 };"), "`if inside(..)` does");
}

#[test]
fn border_forms_and_extremes_need_an_element() {
    has_checks("out[i] = b[reflect(i)];", &["M >= 1 if N - 1 >= 0"]);
    has_checks("out[i] = pad(b[i], 0);", &[]);
    has_checks("let top = max(b);", &["M >= 1"]);
    has_checks("let all = sum(b);", &[]);
    refused(&kernel("let top = max(b[a[0]:]);"), "depends on data and may be empty");
}

#[test]
fn what_is_read_even_from_an_empty_array_is_checked_even_then() {
    has_checks("let e = { out[0] = b[5]; img + 1 };", &["N >= 1", "M >= 6"]);
    has_checks("let e = sum(img[:, K[p]:], axis = 0);", &["p <= 1"]);
    refused(&kernel("let n = sum(if inside(b[p]) { a[b[p]:] } else { 0 });"), "may not run");
    refused(&kernel("for i { if inside(b[p]) { let v = a[b[p]:][i]; } }"), "range is not known");
}

#[test]
fn padding_a_computed_array_guards_all_that_it_reads() {
    let program = accepted(&kernel("let e = a ^ b[5]; grid[y, x] = pad(e[x], 0);"));
    let graph = &program.graph;
    let accesses = graph.accesses(graph.nodes_in(&program.body)).into_iter();
    let guarded = accesses.filter(|&access| graph[access].traits.pinned);
    assert_eq!(Vec::from_iter(guarded.map(|access| graph.show(access))), ["b[5]", "a[x]"]);
}
