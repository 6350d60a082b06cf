//! Which indices are proved, which are checked at entry, and which are refused.

use super::*;

#[track_caller]
fn has_checks(body: &str, expected: &[&str]) {
    let program = accepted(&format!("const K: [u8; 2] = [1, 3]; {}", kernel(body)));
    assert_eq!(outline::checks(&program), expected, "{body}");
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
    has_checks("out[i] = b[i];", &["M >= N, if N - 1 >= 0"]);
    has_checks("out[i] = max(b[2 * i], b[2 * i + 1]);", &["M >= 2 * N, if N - 1 >= 0"]);
    has_checks("out[i] = b[i + s];", &["s >= 0, if N - 1 >= 0", "M >= s + N, if N - 1 >= 0"]);
    has_checks("out[..] = b[5];", &["M >= 6, if N - 1 >= 0"]);
    has_checks("let v = b[5]; out[..] = v;", &["M >= 6"]);
    has_checks(
        "for i in 0..N { for j in 0..i { out[i] = b[j]; } }",
        &["M >= N - 1, if N - 2 >= 0"],
    );
    has_checks("out[..] = b;", &["M == N"]);
}

#[test]
fn a_guard_that_proves_an_index_leaves_nothing_to_check() {
    for body in [
        "if p < M { out[..] = b[p]; }",
        "out[i] = if i > 0 { a[i - 1] } else { 0 };",
        "out[i] = a[if i + 1 < N { i + 1 } else { 0 }];",
        "out[i] = if i + 1 < N && a[i + 1] > 0 { a[i + 1] } else { 0 };",
        "out[n] = wrap(sum(|k in 0..M| if k <= n { b[k] * a[n - k] } else { 0 }));",
        "out[i] = if i % 2 == 1 { a[i - 1] } else { a[i] };",
        "out[..] = if M > 0 { max(b) } else { 0 };",
        "out[i] = if M != 0 { b[edge(i)] } else { 0 };",
    ] {
        has_checks(body, &[]);
    }
}

#[test]
fn the_common_forms_have_closed_checks() {
    has_checks("out[i] = if i < M { b[i] } else { a[i - M] };", &[]);
    has_checks("out[i] = if p > 0 { b[i] } else { 0 };", &["M >= N, if p - 1 >= 0 and N - 1 >= 0"]);
    for body in [
        "out[i] = b[i - i % 2 + 1];",
        "out[i] = b[i / 4 * 5 + i % 4];",
        "out[i] = b[i / 64 * 80 + i % 64];",
        "out[i] = b[i ^ 1];",
        "out[i] = b[(i & !3) + 2];",
        "out[i] = if i % 2 == 0 { b[i + 1] } else { b[i - 1] };",
        "out[i] = if i < p || i > q { b[i + s] } else { 0 };",
        "out[i] = if i / 16 < p { b[i] } else { 0 };",
        "out[i] = pad(a[i + s], b[i]);",
        "out[i] = b[abs(i - p)];",
        "out[i] = b[i * i];",
        "out[i] = b[i * M / max(N, 1) + s];",
        "out[i] = b[sat::<u32>((i + 0.5) * (p as f32))];",
        "grid[y, x] = if (y + x) % 2 == 0 { img[y, x + 1] } else { 0 };",
        "for i in 0..N { for j in 0..min(i, p) { out[i] = b[i - j]; } }",
    ] {
        let program = accepted(&kernel(body));
        assert!(
            program.walks.is_empty() && !program.checks.is_empty(),
            "{body}: {:?}",
            outline::checks(&program)
        );
    }
}

#[test]
fn a_walk_takes_only_the_indices_that_it_must() {
    has_checks("grid[y, x] = b[y + x * x % 11];", &["walk x: M >= H + x * x % 11, if H - 1 >= 0"]);
}

#[test]
fn only_a_guard_lifts_the_error_of_an_index_that_always_leaves_its_axis() {
    refused(&kernel("out[i] = if a[i] > 0 { a[i + 1] } else { 0 };"), "outside axis 0");
    refused(
        "fn f(a: &[u8; 4]) -> u8 { max(|i in 0..4| if i > 0 { a[i + 1] } else { 0 }) }",
        "reaches 4",
    );
    accepted(&kernel("out[i] = if p > 0 { a[i + 1] } else { 0 };"));
}

#[test]
fn an_index_from_floats_is_clamped_as_well() {
    let program = accepted(&kernel("out[i] = b[sat::<u32>(i * 0.5)];"));
    assert!(outline::block(&program.graph, &program.body).contains("b[edge("));
}

#[test]
fn border_forms_and_extremes_need_an_element() {
    has_checks("out[i] = b[reflect(i)];", &["M >= 1, if N - 1 >= 0"]);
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
    let program = accepted(&kernel("grid[y, x] = pad((a ^ b[5])[x], 0);"));
    let graph = &program.graph;
    let accesses = graph.accesses(graph.nodes_in(&program.body)).into_iter();
    let guarded = accesses.filter(|&access| graph[access].traits.pinned);
    assert_eq!(Vec::from_iter(guarded.map(|access| graph.show(access))), ["b[5]", "a[x]"]);
}
