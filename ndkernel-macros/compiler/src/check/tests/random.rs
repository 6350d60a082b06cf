//! Random kernels that lean on proofs. Whichever the checker accepts must keep every range that it
//! gave and stay inside its arrays, on every input that passes the entry checks.
//!
//! `KERNELS=1000000 cargo test --release -p ndkernel-compiler random` looks further.

use super::grammar::{Generator, Grammar};
use super::*;
use crate::schedule::{Budget, substituted};

const GRAMMAR: Grammar = &[
    ('X', STATEMENTS),
    (
        'I',
        &[
            "$V",
            "$V",
            "$V",
            "$V",
            "$K",
            "$K",
            "($I + $I)",
            "($I - $I)",
            "($I * $K)",
            "($I * $I)",
            "($V / 2)",
            "($I / $V)",
            "($I % $V)",
            "div_floor($I, $I)",
            "mod_floor($I, $I)",
            "div_trunc($I, 3)",
            "($I >> 1)",
            "($I << ($I & 3))",
            "($I & $I)",
            "($I | $K)",
            "($I ^ $I)",
            "min($I, $I)",
            "max($I, $I)",
            "abs($I)",
            "(-$I)",
            "sat::<u8>($I)",
            "wrap::<i8>($I)",
            "(if $C { $I } else { $I })",
            "(if $S < $I { $R } else { $I })",
            "(if $S > $V { $R - $V } else { 0 })",
            "$E",
            "$E",
            "$E",
            "sum(|$B in $G| $I)",
            "max(|$B in $G| $I)",
            "argmin(|$B in $G| $I)",
            "count(|$B| $A[$L] > $I)",
            "sum($W)",
            "min($W)",
            "argmax($W)",
            "{ let $B = $I; $I }",
            "{ let mut m: u8 = 1; for $B in $G { if $C { m = wrap(m + $I); } } m }",
        ],
    ),
    ('K', &["0", "1", "1", "2", "3", "-1", "255"]),
    ('G', &["0..$V", "$V..$V", "$K..3", "$I..min($I, 4)", "0..=$V", "1..$V - 1"]),
    ('A', &["a", "b", "out", "out", "T", "v"]),
    (
        'E',
        &[
            "$A[$I]",
            "$A[$V]",
            "$A[edge($I)]",
            "$A[reflect($I)]",
            "pad($A[$I], 2)",
            "img[$V, $I]",
            "pad($W[$I], 0)",
            "$W[$V]",
            "t[$I]",
            "(if inside(b[$S]) { b[$R] } else { $I })",
            "(if $S >= 0 && $R < N { out[$R] } else { 1 })",
        ],
    ),
    (
        'W',
        &[
            "$A",
            "$A",
            "$A[$I:]",
            "$A[$I:$I]",
            "$W[::-1]",
            "$W[$I:$I:-2]",
            "$W[1::2]",
            "img[$I]",
            "img[:, $V]",
            "($W + $I)",
            "($W ^ $W)",
            "$A[edge($W)]",
            "sum(img, axis = 0)",
            "max(img[:, $V:], axis = 1)",
            "(if a > $I { a - $V } else { $W })",
            "(if a < M { b[a] } else { 0 })",
        ],
    ),
    (
        'C',
        &[
            "$I < $I",
            "$V < $V",
            "$V >= $I",
            "$I != $I",
            "$V == $I",
            "($C && $C)",
            "($C || $C)",
            "!($C)",
            "inside($A[$I])",
            "any($W > $I)",
        ],
    ),
];

const STATEMENTS: &[&str] = &[
    "out[$V] = $I;",
    "out[$I] = wrap($I);",
    "out[$B] = wrap($I);",
    "out[..] = wrap($W);",
    "out[$I:$I] = sat($I);",
    "n = $I;",
    "n = wrap($I);",
    "if n < 255 { $X n += 1; }",
    "if n < N { $X out[n] = 1; }",
    "if inside(out[$S]) { $X out[$R] = 2; }",
    "if $C { $X } else { $X }",
    "if $C { $X $X }",
    "for $B in $G { $X $X }",
    "for $B in $G { $X }",
    "for $B { $X n = $A[$L]; }",
    "{ let $B = $I; $X $X }",
    "{ let v = $W; $X $X }",
    "{ let v = out[$I:]; $X v[..] = 3; }",
    "{ let t[k] = $A[k + $V]; $X }",
    "{ let $B = if $C { n = 2; $I } else { $I }; $X }",
];

#[test]
fn what_is_accepted_is_sound() {
    let kernels = std::env::var("KERNELS").map_or(3000, |count| count.parse().unwrap());
    let names = ["s", "H", "W", "M", "p", "N", "n"].map(String::from).to_vec();
    let mut random = Generator::new(GRAMMAR, 565, names);
    let mut runs = 0;
    for _ in 0..kernels {
        let depth = 2 + random.below(3);
        let source = format!(
            "const T: [u8; 3] = [2, 0, 5];
             #[allow(strided_walk)]
             fn f(p: u8, s: i8, mut n: u8, a: &[u8; N], b: &[u8; M], img: &[u8; H, W], out: &mut [u8; N]) {{
                 let v = a[1:]; let t[k] = b[k]; {}
             }}",
            random.expand('X', depth),
        );
        let sound = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
            let Ok(mut kernels) = compile(&source) else { return };
            let program = kernels[0].program.as_mut().unwrap();
            let body = std::mem::take(&mut program.body);
            let budget = Budget::new(None, crate::target::Target::built_with(""));
            program.body = substituted(&mut program.graph, body, &budget).unwrap();
            for _ in 0..20 {
                let [n, m, h, w, p, s] = [(); 6].map(|()| random.below(5) as i128);
                let arrays = [&[n][..], &[m], &[h, w], &[n]].map(|shape| random.array(shape));
                runs += usize::from(
                    interpret::run(program, &[p, s - 2, random.value()], arrays.into()).is_some(),
                );
            }
        }));
        assert!(sound.is_ok(), "{source}");
    }
    assert!(runs > 3 * kernels, "only {runs} runs got past the checker and the entry checks");
}
