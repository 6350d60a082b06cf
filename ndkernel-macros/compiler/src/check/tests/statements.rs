//! The loops that statements become, and what may be read after a store.

use super::*;

#[track_caller]
fn becomes(body: &str, expected: &str) {
    let program = accepted(&kernel(body));
    assert_eq!(outline::block(&program.graph, &program.body), expected);
}

#[test]
fn the_last_axis_of_what_is_stored_to_is_innermost() {
    becomes(
        "grid.T[x, y] = img[y, x];",
        "for y in 0..H { for x in 0..W { grid[y, x] = img[y, x]; } }",
    );
    becomes("grid.T[..] = p;", "for i1 in 0..H { for i0 in 0..W { grid[i1, i0] = p; } }");
}

#[test]
fn an_index_takes_the_size_of_what_is_stored_to() {
    becomes("for i { out[i] = b[i]; }", "for i in 0..N { out[i] = b[i]; }");
    becomes("let t[j] = b[j]; for i { let v = t[i]; }", "for i in 0..M {  }");
    refused(&kernel("let v = sum(|i| a[i] * b[i]);"), "different sizes");
    refused(&kernel("let v = sum(|i| a[edge(i)]);"), "range is not known");
}

#[test]
fn a_let_keeps_a_scalar_and_the_place_of_a_view() {
    becomes("let v = out[0]; out[0] = p; out[1] = v;", "let v = out[0]; out[0] = p; out[1] = v;");
    becomes(
        "let row = grid[argmax(|y| grid[y, 0])]; row[..] = 0;",
        "let at = argmax(|y| grid[y, 0]); for i0 in 0..W { grid[at, i0] = 0; }",
    );
}

#[test]
fn what_has_no_storage_is_stale_after_a_store() {
    for body in [
        "let t[i] = out[i]; out[0] = 1; grid[0, 0] = t[0];",
        "let t[i] = out[i]; let u[i] = t[i]; out[0] = 1; grid[0, 0] = u[0];",
        "let t = out ^ 1; out[0] = 1; grid[0, 0] = t[0];",
        "let t[i] = out[i]; for i in 0..N { let v = t[i]; let all = out[..]; all[i] = v; }",
        "let t[i] = out[i]; if p > 0 { out[0] = 1; } grid[0, 0] = t[0];",
        "let mut n: u8 = 0; let t = a ^ n; n = 1; out[..] = t;",
        "out[0] = { let mut n: u8 = 0; let t[i] = n; n = 1; t[0] };",
    ] {
        refused(&kernel(body), "may have been stored to since");
    }
    accepted(&kernel("let t = out ^ 1; if p > 0 { out[..] = t; } else { out[..] = t / 2; }"));
    accepted(&kernel("let v = out[::-1]; out[0] = 1; grid[0, 0] = v[0];"));
}

#[test]
fn a_statement_that_loops_reads_its_array_only_near_where_it_writes() {
    for body in [
        "out[..] = out[::-1];",
        "grid[..] ^= grid[0];",
        "out[..] = max(out);",
        "let t[i] = out[periodic(i - 1)]; out[i] = t[i];",
        "out[i] = wrap(sum(|j in 0..count(|k in 0..out[0]| a[edge(k)] > 0)| j));",
    ] {
        refused(&kernel(body), "may already have overwritten");
    }
    accepted(&kernel("let v = out[::-1]; v[i] = out[N - 1 - i] / 2;"));
    accepted(&kernel("out[0] = out[1];"));
    accepted(&kernel("out[1:] ^= out[:-1];"));
    accepted(&kernel("let t[i] = out[edge(i - 1)]; out[i] = t[i];"));
}

#[test]
fn a_variable_of_an_expression_changes_only_in_the_arm_that_is_taken() {
    becomes(
        "out[0] = { let mut n: u8 = 0; let v = if p < q { n = 5; 1 } else { 2 }; n };",
        "out[0] = if p < q { 5 } else { 0 };",
    );
    for value in [
        "sum(|i in 0..3| { n = 1; i })",
        "p < q && { n = 1; true }",
        "if a > 0 { n = 1; 1 } else { 0 }",
    ] {
        let body = format!("out[0] = {{ let mut n: u8 = 0; let v = {value}; n }};");
        refused(&kernel(&body), "cannot be assigned to from here");
    }
}

#[test]
fn a_nest_is_refused_only_if_nothing_walks_the_right_way() {
    refused(&kernel("for x, y { grid[y, x] = img[y, x]; }"), "`for y, x`");
    refused(
        &kernel("out[0] = { let mut n: u8 = 0; for x, y { n ^= img[y, x]; } n };"),
        "`for y, x`",
    );
    accepted(&format!("#[allow(strided_walk)] {}", kernel("for x, y { grid[y, x] = 0; }")));
    accepted(&kernel("for x, y { grid[y, x] = a[y]; }"));
    accepted(&kernel("for x { out[x] = max(|y| img[y, x]); }"));
}

#[test]
fn one_mistake_gives_one_error() {
    refused(&kernel("grid[y, x] = img[y, x / p];"), "divisor");
    refused(&kernel("let v = nope; out[..] = v + 300;"), "cannot find");
    refused("fn f(a: &[u8 H, W]) -> u8 where W < 9 { sum(|x in 0..W| a[0, x]) }", "no sizes");
    refused("fn f(a: &[u8; N]) -> u16 where N == 4 { sum(a) }", "expected a bound");
    refused("fn f(a: &[u8; N], b: &[u8; a + 1]) {}", "an array cannot be");
    refused("fn f(a: &[u8; N]) where a < 3 {}", "cannot bound this");
}
