//! Spellings that users bring from C and from NumPy get what the language's own would.

use crate::{TARGETS, plan};

fn assert_plan_has(source: &str, wanted: &str) {
    let found = plan(source, TARGETS[3].1);
    assert!(found.contains(wanted) && !found.contains("unverified"), "no `{wanted}` in\n{found}");
}

#[test]
fn slices_of_a_named_array_share_its_rows() {
    let source = "fn f(a: &[u8; H, W], out: &mut [u16; H - 4, W - 4]) {
        let cross = (a[:-2, 1:-1] + a[2:, 1:-1] + a[1:-1, :-2] + a[1:-1, 2:]) / 3;
        out[..] = cross[:-2, :-2] + cross[2:, 2:] + cross[:-2, 2:] + cross[2:, :-2];
    }";
    assert_plan_has(source, "store cross[");
}

#[test]
fn a_named_array_is_substituted_where_a_proof_needs_its_text() {
    let source = "fn f(a: &[u8; N], b: &[u8; N], out: &mut [u8; N]) {
        let gap = a - b;
        out[n] = if a[n] > b[n] { gap[n] } else { 0 };
    }";
    assert_plan_has(source, "store out[n]");
}

#[test]
fn a_clamped_index_is_an_edge() {
    let plans = ["edge(n + k)", "clamp(n + k, 0, N - 1)", "max(0, min(N - 1, n + k))"].map(|at| {
        let value = format!("max(|k in -1..=1| a[{at}])");
        plan(&format!("fn f(a: &[u8; N], out: &mut [u8; N]) {{ out[n] = {value}; }}"), TARGETS[3].1)
    });
    assert_eq!([&plans[1], &plans[2]], [&plans[0]; 2]);
}

#[test]
fn a_stage_gets_a_ring_however_its_window_is_written() {
    for reader in [
        "out[y, x] = max(dark[max(y - 1, 0):y + 2, max(x - 1, 0):x + 2]);",
        "out[y, x] = wrap(sum(|i in max(y - 1, 0)..min(y + 2, H), j in max(-1, -x)..min(2, W - x)| dark[i, x + j]));",
        "out[y, x] = max(|i in y..y + 3, j in x..x + 3| dark[edge(i), edge(j)]);",
        "out[y, x] = max(|i in -1..=1, j in -1..=1| dark[edge(H - y - i), edge(W - x - j)]);",
        "for y, x {
            let mut code: u8 = 0;
            for i in -1..=1, j in -1..=1 { wrap(code = code * 2 ^ dark[edge(y + i), edge(x + j)]); }
            out[y, x] = code;
        }",
    ] {
        let source = format!(
            "fn f(a: &[u8; H, W], out: &mut [u8; H, W]) {{
                let dark[y in 0..H, x in 0..W] = min(|i in 0..3, j in 0..3| a[edge(y + i), edge(x + j)]);
                {reader}
            }}"
        );
        assert_plan_has(&source, "store dark[");
    }
}

#[test]
fn a_box_sum_runs_whether_it_is_a_loop_or_two_stages() {
    for body in [
        "for y, x {
            let mut total: u32 = 0;
            for i in -r..=r, j in -r..=r { wrap(total += a[edge(y + i), edge(x + j)]); }
            out[y, x] = total;
        }",
        "let row[y in 0..H, x in 0..W] = sum(|j in -r..=r| a[y, edge(x + j)]);
        out[y, x] = sum(|i in -r..=r| row[edge(y + i), x]);",
    ] {
        let head = "fn f(a: &[u8; H, W], r: u8, out: &mut [u32; H, W]) where r <= 31";
        assert_plan_has(&format!("{head} {{ {body} }}"), "- a[edge(y - r - 1), ");
    }
}

#[test]
fn a_convolution_that_compares_its_indices_gets_a_patch() {
    let step = "wrap(total += (a[at, c] - zero) * w[f, k, c]);";
    for guarded in [
        format!("if at >= 0 && at < N {{ {step} }}"),
        format!("if at < 0 || at > N - 1 {{ continue; }} {step}"),
    ] {
        let source = format!(
            "<RowMajor> fn f(a: &[i8; N, C], zero: i8, w: &[i8; 8, 3, C], out: &mut [i32; N, 8])
            where C <= 64 {{
                for n, f {{
                    let mut total: i32 = 0;
                    for k, c {{ let at = n + k - 1; {guarded} }}
                    out[n, f] = total;
                }}
            }}"
        );
        assert_plan_has(&source, "patch[");
    }
}

#[test]
fn a_sum_of_the_weights_alone_is_taken_once() {
    let source = "<RowMajor> fn f(a: &[i8; N, C], zero: i8, w: &[i8; 16, C], out: &mut [i8; N, 16])
    where C <= 64 {
        let total[n, f] = sum(a[n] * w[f]) - zero * sum(w[f]);
        out[n, f] = sat((clamp((total[n, f] * 77 + 128) >> 8, -100, 100) * 3 >> 1) + 5);
    }";
    assert_plan_has(source, "* zero)\n  for n in 0..N");
}

#[test]
fn a_search_in_loops_gets_a_patch() {
    let source = "fn f(a: &[u8; H, W], b: &[u8; H, W], out: &mut [i8; H / 8, W / 8]) {
        for y, x {
            let mut best: u16 = u16::MAX;
            for v in -4..=4, u in -4..=4 {
                let cost = sum(|i in 0..8, j in 0..8|
                    abs_diff(a[8 * y + i, 8 * x + j], b[edge(8 * y + i + v), edge(8 * x + j + u)]));
                if cost < best { best = cost; out[y, x] = u; }
            }
        }
    }";
    assert_plan_has(source, "patch[");
}

#[test]
fn a_median_over_one_index_shares_its_columns() {
    let source = "fn f(a: &[u8; H, W], out: &mut [u8; H - 4, W - 4]) {
        out[y, x] = median(|k in 0..25| a[y + k / 5, x + k % 5]);
    }";
    assert_plan_has(source, "columns5[");
}

#[test]
fn branches_that_read_one_index_share_its_walk() {
    let source = "fn f(a: &[u8; M], out: &mut [u8; N]) {
        let at[n in 0..N] = a[(n * n) ^ n];
        out[n] = if n % 9 == 0 { at[n] / 2 } else if n % 9 == 4 { at[n] / 3 } else { at[n] };
    }";
    let tokens = format!("ndkernel {{ {} }} {}", TARGETS[0].1, source);
    let code = ndkernel_compiler::expand(tokens.parse().unwrap()).to_string();
    assert_eq!(code.matches("const HOLDS").count(), 1, "{code}");
}
