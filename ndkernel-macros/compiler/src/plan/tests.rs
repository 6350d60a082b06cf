//! The loops that each pass leaves. Their values are the differential test's business.

use super::*;
use crate::diagnostics::Diagnostics;
use crate::{check, syntax};

fn checked(source: &str) -> (Program, bool) {
    let mut sink = Diagnostics::default();
    let module = syntax::parse(source.parse().unwrap(), &mut sink);
    let kernel = check::check(&module, &mut sink).remove(0);
    (
        kernel.program.unwrap_or_else(|| panic!("{}", sink.into_tokens())),
        kernel.interface.options.ordered,
    )
}

/// Each loop's index with its body in braces, and each store. Slow paths are `..`.
fn outline(source: &str) -> String {
    fn block(graph: &Graph, body: &[Stmt]) -> String {
        let part = |stmt: &Stmt| match stmt {
            Stmt::For(nest) if nest.is_slow_path() || nest.role == Role::Remainder => {
                Some("..".into())
            }
            Stmt::For(nest) => {
                Some(format!("{} {{ {} }}", graph.index_name(nest.index), block(graph, &nest.body)))
            }
            Stmt::If { then, .. } => Some(format!("if {{ {} }}", block(graph, then))),
            Stmt::Set { place, value, .. } => {
                Some(format!("{} <- {}", graph.show(*place), graph.show(*value)))
            }
            Stmt::Let { .. } => None,
        };
        body.iter().filter_map(part).collect::<Vec<_>>().join("; ")
    }
    let (program, ordered) = checked(source);
    let plan = plan(program, ordered, Target::core("cortex-m3")).unwrap();
    assert_eq!(plan.unverified, None);
    block(&plan.program.graph, &plan.program.body)
}

#[test]
fn packed_statements_and_reductions_share_one_flat_loop() {
    let kernel = "fn k(a: &[u8; H, W], b: &mut [u8; H, W]) -> u8 { b[y, x] = a[y, x] / 2; max(b) }";
    assert_eq!(
        outline(&format!("<2, RowMajor> {kernel}")),
        "yx { b[yx] <- a[yx] >> 1; max <- b[yx] }"
    );
    assert_eq!(outline(kernel), "y { x { b[y, x] <- a[y, x] >> 1; max <- b[y, x] } }");
}

#[test]
fn a_loop_that_reads_ahead_of_another_is_not_fused_with_it() {
    assert_eq!(
        outline("fn k(a: &mut [u8; N], b: &mut [u8; N]) { a[x] = 1; b[x] = a[N - 1 - x]; }"),
        "x { a[x] <- 1 }; x { b[x] <- a[N - x - 1] }"
    );
}

#[test]
fn an_invariant_reduction_runs_once() {
    assert_eq!(
        outline("fn k(a: &[u8; N], b: &mut [i16; N]) { b[x] = a[x] - min(a); }"),
        "if { k0 { min <- a[k0] }; result <- min2 }; x { b[x] <- a[x] - fixed }"
    );
}

#[test]
fn the_interior_has_no_border_tests() {
    assert_eq!(
        outline(
            "fn k(a: &[u8; H, W], b: &mut [u8; H, W]) { b[y, x] = a[y, edge(x + 1)] & pad(a[y - 1, x - 1], 0); }"
        ),
        "y { ..; if { x { b[y, x] <- a[y - 1, x - 1] & a[y, x + 1] } }; .. }"
    );
}

#[test]
fn a_padded_window_over_channels_is_one_run_for_each_of_its_rows() {
    for (ty, bound) in [("i8", "where C <= 99"), ("f32", "")] {
        let loops = outline(&format!(
            "<3, RowMajor> fn k(a: &[{ty}; H, W, C], w: &[{ty}; 3, 3, C], b: &mut [f32; H, W]) {bound} {{
                b[y, x] = sum(|i, j, c| pad(a[y + i - 1, x + j - 1, c], 0) * w[i, j, c]);
            }}"
        ));
        assert!(loops.contains(" jc { ") && !loops.contains("inside"), "{loops}");
    }
}

#[test]
fn remainders_of_an_index_fold_away() {
    assert_eq!(
        outline(
            "fn k(a: &[u8; N], b: &mut [u8; 2 * N]) { b[x] = if x % 2 == 0 { a[x / 2] } else { 0 }; }"
        ),
        "x' { b[2 * x'] <- a[x']; b[2 * x' + 1] <- 0 }"
    );
}

#[test]
fn a_column_reduction_walks_along_rows() {
    let loops = outline("fn k(a: &[u8; H, W], b: &mut [u8; W]) { b[x] = max(|y| a[y, x]); }");
    assert!(
        loops.contains("y { x_in_tile { max[x_in_tile] <- a[y, 32 * x' + x_in_tile] } }"),
        "{loops}"
    );
}

#[test]
fn a_window_down_the_columns_of_a_packed_frame_walks_along_rows_too() {
    let loops = outline(
        "<2, RowMajor> fn k(a: &[u8; H, W], k: &[u8; K], b: &mut [u8; H - K + 1, W]) {
            b[y, x] = max(|j| a[y + j, x] & k[j]);
        }",
    );
    assert!(loops.contains("j { x_in_tile {"), "{loops}");
}

#[test]
fn a_sum_that_is_short_enough_is_taken_in_32_bits() {
    let loops = outline("fn k(a: &[u8; H, W], b: &mut [f32; W]) { b[..] = mean(a, axis = 0); }");
    assert!(loops.starts_with("if { ") && loops.contains("8 * i0' + "), "{loops}");
}

#[test]
fn the_rows_of_a_crop_share_a_partial_sum() {
    assert_eq!(
        outline("fn k(a: &[u8; H, W]) -> u64 { sum(|y, x| a[y, x]) }"),
        "band { patch { y { x { part <- a[y, x] } }; sum <- part } }"
    );
}

#[test]
fn a_search_of_a_few_channels_is_written_out() {
    assert_eq!(
        outline("fn k(a: &[u8; N, 2], b: &mut [u8; N]) { b[n] = argmax(|c| a[n, c]); }"),
        "if { n { b[n] <- if a[n, 0] < a[n, 1] { 1 } else { 0 } } }"
    );
}

#[test]
fn a_branch_that_keeps_the_largest_is_a_maximum() {
    let kernel =
        "fn k(a: &[u8; N]) -> u8 { let mut m: u8 = 0; for n { if a[n] > m { m = a[n]; } } m }";
    assert_eq!(outline(kernel), "n { m <- a[n] }");
}

#[test]
fn a_costly_function_of_a_byte_is_looked_up() {
    assert_eq!(
        outline("fn k(a: &[i8; N], g: f32, b: &mut [f32; N]) { b[x] = exp(a[x] * g); }"),
        "if { ..; x { b[x] <- table[a[x] + 128] } }"
    );
}

#[test]
fn the_verifier_refuses_a_loop_that_runs_one_too_far() {
    let (Program { mut graph, body, .. }, _) = checked("fn k(b: &mut [u8; N]) { b[x] = 1; }");
    let nest = body[0].as_loop().unwrap();
    let (lo, hi) = graph.loop_bounds(nest.index);
    let further = graph.add_int(hi, 1);
    let longer = [Stmt::For(graph.part_of_loop(nest, lo, further, Role::Whole))];
    let target = Target::built_with("");
    let mut planner = Planner {
        graph: &mut graph,
        target,
        tuning: Tuning::of(target),
        ordered: false,
        given: Facts::default(),
        budget: Budget::new(None, target),
        scalar_endings: Vec::new(),
    };
    assert_eq!(planner.verify(&body, &body, &[]), Ok(()));
    assert_eq!(planner.verify(&body, &longer, &[]), Err("`b[x]` could not be proved again".into()));
}

#[test]
fn an_ordered_sum_takes_its_terms_one_by_one() {
    assert_eq!(
        outline("#[ordered] fn k(a: &[f32; N]) -> f32 { sum(|n, j in 0..2| a[n] * j) }"),
        "n { j { sum <- sum + fixed * j as f32 } }"
    );
}

#[test]
fn lanes_do_not_make_a_read_that_an_empty_loop_excused() {
    let source = "fn k(a: &[u8; H, W], b: &[u8; N], out: &mut [u32; W]) {
        out[x] = wrap(sum(|y| a[y, x] * b[x + 9]));
    }";
    let (program, ordered) = checked(source);
    let mut target = Target::built_with("");
    target.backend = crate::target::Backend::Dsp;
    let Program { mut graph, body, .. } = plan(program, ordered, target).unwrap().program;
    let set_up = loops(&body).into_iter().find(|nest| nest.role == Role::Lanes).unwrap();
    let reason = VectorLoop::of(&mut graph, set_up).unwrap_err();
    assert!(reason.ends_with("exists only if `0 < H`"), "{reason}");
}
