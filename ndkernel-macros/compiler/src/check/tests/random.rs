//! Random kernels that lean on proofs. Whichever the checker accepts must keep every range that it
//! gave and stay inside its arrays, on every input that passes the entry checks.
//!
//! `KERNELS=1000000 cargo test --release -p ndkernel-compiler random` looks further.

use super::*;

/// Each rule's letters are expanded in turn. `$V` is a name in scope, and `$B` binds one for the
/// rest of its rule, in which `$L` is the latest. `$S` saves an `$I`, and `$R` repeats it.
const GRAMMAR: [(char, &[&str]); 7] = [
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

struct Generator {
    state: u64,
    names: Vec<String>,
    saved: Vec<String>,
}

impl Generator {
    fn below(&mut self, limit: usize) -> usize {
        self.state = self
            .state
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1_442_695_040_888_963_407);
        (self.state >> 33) as usize % limit
    }

    fn expand(&mut self, letter: char, depth: usize) -> String {
        let rules =
            GRAMMAR.iter().find(|rules| rules.0 == letter).map_or(STATEMENTS, |rules| rules.1);
        // The first rules are the ones that end.
        let rule = rules[self.below(if depth == 0 { 2 } else { rules.len() })];
        let (names, saved, depth) = (self.names.len(), self.saved.len(), depth.saturating_sub(1));
        let mut parts = rule.split('$');
        let mut text = parts.next().unwrap().to_owned();
        let mut unbound = None;
        for part in parts {
            text += &match part.as_bytes()[0] as char {
                'V' => {
                    let back = self.below(self.names.len()).min(self.below(self.names.len()));
                    self.names[self.names.len() - 1 - back].clone()
                }
                'B' => unbound.insert(format!("i{}", self.names.len())).clone(),
                'L' => format!("i{names}"),
                'S' => {
                    let index = self.expand('I', depth.min(1));
                    self.saved.push(index.clone());
                    index
                }
                'R' => self.saved[saved].clone(),
                'A' | 'K' | 'G' => self.expand(part.as_bytes()[0] as char, 1),
                letter => self.expand(letter, depth),
            };
            text += &part[1..];
            // A name is in scope only after its range or its value.
            if !part.ends_with(" in ")
                && !part.starts_with("B = ")
                && !part.contains("if ")
                && !part.contains("n = 2")
                && !part.contains("else")
            {
                self.names.extend(unbound.take());
            }
        }
        self.names.truncate(names);
        self.saved.truncate(saved);
        text
    }

    fn value(&mut self) -> i128 {
        [0, 0, 1, 1, 2, 3, 4, 5, 254, 255][self.below(10)]
    }

    fn array(&mut self, shape: &[i128]) -> (Vec<i128>, Vec<i128>) {
        (shape.to_vec(), (0..shape.iter().product()).map(|_| self.value()).collect())
    }
}

#[test]
fn what_is_accepted_is_sound() {
    let kernels = std::env::var("KERNELS").map_or(3000, |count| count.parse().unwrap());
    let names = ["s", "H", "W", "M", "p", "N", "n"].map(String::from).to_vec();
    let mut random = Generator { state: 565, names, saved: Vec::new() };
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
            let Ok(kernels) = compile(&source) else { return };
            for _ in 0..20 {
                let [n, m, h, w, p, s] = [(); 6].map(|()| random.below(5) as i128);
                let arrays = [&[n][..], &[m], &[h, w], &[n]].map(|shape| random.array(shape));
                let program = kernels[0].program.as_ref().unwrap();
                runs += usize::from(interpret::run(
                    program,
                    &[p, s - 2, random.value()],
                    arrays.into(),
                ));
            }
        }));
        assert!(sound.is_ok(), "{source}");
    }
    assert!(runs > 3 * kernels, "only {runs} runs got past the checker and the entry checks");
}
