//! Random indices under random guards, neither of which reads data. The entry must refuse just the
//! calls in which a twin kernel, which tests the access in place of making it, finds one outside.
//!
//! `KERNELS=100000 cargo test --release -p ndkernel-compiler exact` looks further.

use super::grammar::{Generator, Grammar};
use super::*;

#[rustfmt::skip]
const GRAMMAR: Grammar = &[
    ('I', &[
        "$V", "$V", "$V", "$K", "($I + $I)", "($I + $K)", "($I - $I)", "($I * $K)", "($V * $V)", "(-$I)",
        "div_floor($I, $P)", "mod_floor($I, $P)", "div_trunc($I, $P)", "div_floor($I, H + 1)",
        "mod_floor($I, p + 1)", "($I >> 1)", "($I >> ($V & 3))", "($I << ($V & 1))", "($I & $K)",
        "($I | $K)", "($I ^ $K)", "($I & -$P)", "min($I, $I)", "max($I, $I)", "abs($I)",
        "abs_diff($I, $I)", "sat::<u8>($I)", "wrap::<u8>($I)", "T[edge($I)]", "pad(T[$I], 1)",
        "(if $C { $I } else { $I })", "($S - mod_floor($R, $P))",
    ]),
    ('K', &["1", "2", "3", "0", "-1", "5"]),
    ('P', &["2", "4", "3", "8", "16"]),
    ('G', &["0..H", "0..W", "0..W", "1..W - 1", "-1..=1", "0..$V", "$V..W", "0..min($V, 3)", "$I..4"]),
    ('C', &[
        "$I < $I", "$V < $V", "$I >= $K", "$I == $I", "$I != $I", "mod_floor($I, $P) == $K",
        "($C && $C)", "($C || $C)", "!($C)", "(($C) ^ ($C))", "inside(T[$I])", "true",
    ]),
];

#[test]
fn a_call_is_refused_exactly_when_an_access_leaves_its_array() {
    let kernels = std::env::var("KERNELS").map_or(200, |count| count.parse().unwrap());
    let (mut verdicts, mut walked) = ([0; 2], 0);
    for seed in 0..kernels {
        let names = |count| ["s", "p", "M", "H", "W", "y", "x"].map(String::from)[..count].to_vec();
        let [outer, inner] = [5, 6].map(|count| {
            Generator::new(GRAMMAR, 7 * seed + count as u64, names(count)).expand('G', 1)
        });
        let mut random = Generator::new(GRAMMAR, !seed, names(7));
        let (depths, tests_terms) = ([random.below(3), 1 + random.below(3)], random.below(8) == 0);
        let (guard, index) = (random.expand('C', depths[0]), random.expand('I', depths[1]));
        let [access, test] = match tests_terms {
            true => [
                format!("out[0] = max(|k in 0..min({index}, 3), j in 0..k + s| 0);"),
                format!("if min({index}, 3) < max(1, 2 - s) {{ out[0] = 1; }}"),
            ],
            false => [
                format!("out[0] = b[{index}];"),
                format!("if !inside(b[{index}]) {{ out[0] = 1; }}"),
            ],
        };
        let [source, twin] = [access, test].map(|body| {
            format!(
                "const T: [u8; 3] = [2, 0, 5];
                 fn f(p: u8, s: i8, b: &[u8; M], img: &[u8; H, W], out: &mut [u8; 1]) {{
                     for y in {outer} {{ for x in {inner} {{ if {guard} {{ {body} }} }} }}
                 }}"
            )
        });
        let (program, twin) =
            (compile(&source).ok().and_then(|mut kernels| kernels.pop()?.program), accepted(&twin));
        walked += u64::from(program.as_ref().is_some_and(|program| !program.walks.is_empty()));
        for _ in 0..40 {
            let [m, h, w, p, s] = [20, 6, 12, 5, 5].map(|limit| random.below(limit) as i128);
            let arrays = vec![random.array(&[m]), random.array(&[h, w]), (vec![1], vec![0])];
            let strays = interpret::run(&twin, &[p, s - 2], arrays.clone()).unwrap()[2].1 == [1];
            if let Some(program) = &program {
                let refused = interpret::run(program, &[p, s - 2], arrays).is_none();
                assert_eq!(refused, strays, "{source}\nM {m}, H {h}, W {w}, p {p}, s {}", s - 2);
                verdicts[usize::from(refused)] += 1;
            }
        }
    }
    assert!(verdicts.iter().all(|&count| count > 5 * kernels), "{verdicts:?}");
    assert!((kernels / 50..kernels / 3).contains(&walked), "{walked} kernels walk");
}
