//! Input that is past a limit is refused, and input just short of one is not.

use super::*;
use crate::limits::{DEPTH, LOOPS, NESTING};

/// Runs `test` on a stack as large as rustc's.
fn as_rustc_would(test: fn()) {
    std::thread::Builder::new().stack_size(8 << 20).spawn(test).unwrap().join().unwrap();
}

/// `line(1)` to `line(count)`.
fn chain(count: usize, line: impl Fn(usize, usize) -> String) -> String {
    (1..=count).map(|this| line(this, this - 1)).collect()
}

#[test]
fn nesting_and_depth() {
    as_rustc_would(|| {
        let stored = |value: String| kernel(&format!("out[..] = wrap({value});"));
        let brackets = |count| stored(format!("{}a{}", "(".repeat(count), ")".repeat(count)));
        accepted(&brackets(NESTING - 2));
        refused(&brackets(NESTING - 1), "brackets are nested");
        for (before, after) in [("- ", ""), ("", " + a"), ("if a == 0 { 1 } else ", "")] {
            let deep =
                |count| stored(format!("{}{{ a }}{}", before.repeat(count), after.repeat(count)));
            accepted(&deep(DEPTH - 10));
            refused(&deep(10 * DEPTH), "operations deep");
        }
        let nest = |count| {
            kernel(&format!(
                "for i0 in 0..N{} {{}}",
                chain(count - 1, |i, _| format!(", i{i} in 0..N"))
            ))
        };
        accepted(&nest(LOOPS));
        refused(&nest(LOOPS + 1), "loops are nested");
    });
}

#[test]
fn whatever_doubles_at_each_level_is_refused() {
    as_rustc_would(|| {
        let stages = |count, step| {
            let link = |i, last| {
                format!("let s{i}[x] = s{last}[{step} * x - 1] ^ s{last}[{step} * x + 1];")
            };
            kernel(&format!("let s0[x] = a[edge(x)]; {} out[x] = s{count}[x];", chain(count, link)))
        };
        // A stage that is read at an offset counts once.
        accepted(&stages(60, 1));
        accepted(&stages(8, 2));
        refused(&stages(60, 2), "expands to more than");

        let helpers =
            chain(60, |i, last| format!("fn h{i}(x: u8) -> u8 {{ h{last}(x) ^ h{last}(x / 2) }}"));
        refused(&format!("fn h0(x: u8) -> u8 {{ x }} {helpers}"), "expands to more than");

        let tuples = chain(60, |i, last| format!("let t{i} = (t{last}, t{last});"));
        refused(&kernel(&format!("let t0 = p; {tuples}")), "expands to more than");

        let gathers =
            chain(60, |i, last| format!("let v{i} = v{last}[edge(a)] ^ v{last}[edge(a + {i})];"));
        let program = accepted(&kernel(&format!("let v0 = a; {gathers} out[..] = v60;")));
        let refusal =
            crate::plan::plan(program, false, crate::target::Target::built_with("")).err();
        assert!(refusal.unwrap().cause.contains("expands to more than"));
    });
}

#[test]
fn short_loops_in_a_deep_nest_are_not_all_written_out() {
    let nest = chain(25, |i, _| format!("for i{i} in 0..3 {{"));
    let source = kernel(&format!("{nest} wrap(out[0] += 1); {}", "}".repeat(25)));
    let target = crate::target::Target::built_with("");
    let plan = crate::plan::plan(accepted(&source), false, target).unwrap();
    assert!(crate::ir::statements(&plan.program.body).len() < 5000);
}

#[test]
fn a_scalar_that_is_named_is_not_expanded_again() {
    as_rustc_would(|| {
        let lets = chain(1000, |i, last| format!("let v{i} = wrap::<u8>(v{last} * v{last} + 1);"));
        accepted(&kernel(&format!("for x {{ let v0 = a[x]; {lets} out[x] = v1000; }}")));
    });
}
