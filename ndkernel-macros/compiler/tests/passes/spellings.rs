//! Random expressions, each in several spellings, which must all have one plan.

use crate::{TARGETS, plan};

const EXPRESSIONS: u64 = 120;
const SPELLINGS: usize = 3;

/// SplitMix64.
struct Random(u64);

impl Random {
    fn below(&mut self, count: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ mixed >> 31) % count as u64) as usize
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }

    fn shuffle<T>(&mut self, items: &mut [T]) {
        (1..items.len()).for_each(|last| items.swap(last, self.below(last + 1)));
    }
}

enum Expr {
    /// An element of the operand with this number.
    Element(usize),
    Scalar(String),
    Sum(Vec<(Expr, i32)>),
    /// Of `*`, `&`, `|`, `^`, `min` or `max`.
    Chain(&'static str, Vec<Expr>),
    Shift(Box<Expr>, u32),
    Distance(Box<[Expr; 2]>),
    /// `if a < b { c } else { d }`
    Choice(Box<[Expr; 4]>),
}

/// Each element is used once: a part that is used twice keeps its written grouping.
fn expression(random: &mut Random, depth: u32, elements: &mut usize) -> Expr {
    let (kind, count) = (if depth == 0 { 0 } else { random.below(9) }, 2 + random.below(2));
    let mut parts = |random: &mut Random, count: usize| {
        Vec::from_iter((0..count).map(|_| expression(random, depth - 1, elements)))
    };
    match kind {
        0 | 1 => {
            *elements += 1;
            Expr::Element(*elements - 1)
        }
        2..=4 => {
            let mut terms = parts(random, count);
            terms.extend(
                random.pick(&[None, Some("bias"), Some("7")]).map(|text| Expr::Scalar(text.into())),
            );
            Expr::Sum(
                terms
                    .into_iter()
                    .map(|term| (term, random.pick(&[1, 1, 1, -1, -1, 2, 3, -4])))
                    .collect(),
            )
        }
        5 => Expr::Chain(random.pick(&["*", "&", "|", "^", "min", "max"]), parts(random, count)),
        6 => Expr::Shift(Box::new(parts(random, 1).remove(0)), 1 + random.below(3) as u32),
        7 => Expr::Distance(Box::new(parts(random, 2).try_into().ok().unwrap())),
        _ => Expr::Choice(Box::new(parts(random, 4).try_into().ok().unwrap())),
    }
}

struct Speller<'a> {
    random: &'a mut Random,
    /// What follows an operand's name: its indices, or nothing in a whole-array statement.
    subscript: &'static str,
    lets: Vec<String>,
}

impl Speller<'_> {
    fn text(&mut self, expr: &Expr) -> String {
        let text = match expr {
            Expr::Element(number) => format!("a{number}{}", self.subscript),
            Expr::Scalar(text) => return text.clone(),
            Expr::Sum(terms) => {
                let terms = terms
                    .iter()
                    .map(|(term, weight)| (self.multiple(term, weight.abs()), *weight < 0));
                let terms = terms.collect();
                let (text, is_negative) =
                    self.grouped(terms, &|(a, a_is_negative), (b, b_is_negative)| {
                        (
                            format!(
                                "({a} {} {b})",
                                if a_is_negative == b_is_negative { '+' } else { '-' }
                            ),
                            a_is_negative,
                        )
                    });
                if is_negative { format!("(-{text})") } else { text }
            }
            Expr::Chain(op, parts) => {
                let parts = parts.iter().map(|part| self.text(part)).collect();
                self.grouped(parts, &|a, b| {
                    if op.len() == 1 {
                        format!("({a} {op} {b})")
                    } else {
                        format!("{op}({a}, {b})")
                    }
                })
            }
            Expr::Shift(value, count) => {
                let value = self.text(value);
                self.random.pick(&[
                    format!("({value} >> {count})"),
                    format!("div_floor({value}, {})", 1 << count),
                ])
            }
            Expr::Distance(sides) => {
                let [a, b] = sides.each_ref().map(|side| self.text(side));
                self.random.pick(&[
                    format!("abs_diff({a}, {b})"),
                    format!("abs_diff({b}, {a})"),
                    format!("abs({b} - {a})"),
                ])
            }
            Expr::Choice(parts) => {
                let [a, b, c, d] = parts.each_ref().map(|part| self.text(part));
                let holds = self.random.pick(&[
                    format!("{a} < {b}"),
                    format!("{b} > {a}"),
                    format!("!({a} >= {b})"),
                ]);
                let fails = self.random.pick(&[
                    format!("{a} >= {b}"),
                    format!("{b} <= {a}"),
                    format!("!({b} > {a})"),
                ]);
                self.random.pick(&[
                    format!("(if {holds} {{ {c} }} else {{ {d} }})"),
                    format!("(if {fails} {{ {d} }} else {{ {c} }})"),
                ])
            }
        };
        if self.random.below(5) > 0 {
            return text;
        }
        self.lets.push(format!("let part{} = {text};", self.lets.len()));
        format!("part{}", self.lets.len() - 1)
    }

    fn multiple(&mut self, term: &Expr, weight: i32) -> String {
        let term = self.text(term);
        let mut ways = vec![format!("({weight} * {term})"), format!("({term} * {weight})")];
        ways.extend((weight.count_ones() == 1).then(|| format!("({term} << {})", weight.ilog2())));
        if weight == 1 { term } else { self.random.pick(&ways) }
    }

    /// `parts` in a random order, joined as a random tree.
    fn grouped<T>(&mut self, mut parts: Vec<T>, join: &dyn Fn(T, T) -> T) -> T {
        while parts.len() > 1 {
            self.random.shuffle(&mut parts);
            let joined = join(parts.remove(0), parts.remove(0));
            parts.push(joined);
        }
        parts.remove(0)
    }
}

fn kernel(random: &mut Random, expr: &Expr, elements: usize) -> String {
    // The first operand is also stored to, so a `let` that reads it keeps a value of its own.
    let operands = (1..elements).map(|at| format!("a{at}: &[{}; H, W], ", ["u8", "i8"][at % 2]));
    let subscript = random.pick(&["", "[i0, i1]"]);
    let mut speller = Speller { random, subscript, lets: Vec::new() };
    let (value, lets) = (speller.text(expr), speller.lets.concat());
    let body = match subscript {
        "" => format!("{lets} a0[..] = sat({value});"),
        _ => format!("for i0, i1 {{ {lets} a0[i0, i1] = sat({value}); }}"),
    };
    format!("fn k(a0: &mut [u8; H, W], {} bias: i8) {{ {body} }}", operands.collect::<String>())
}

#[test]
fn spellings_of_a_random_expression_have_one_plan() {
    for seed in 0..EXPRESSIONS {
        let (mut random, mut elements) = (Random(seed), 0);
        let expr = expression(&mut random, 2, &mut elements);
        let kernels = [(); SPELLINGS].map(|()| kernel(&mut random, &expr, elements));
        assert_alike(&kernels, random.pick(&TARGETS).1);
    }
}

fn assert_alike(kernels: &[String], build: &str) {
    let first = plan(&kernels[0], build);
    for other in &kernels[1..] {
        assert_eq!(first, plan(other, build), "\n{}\n{other}", kernels[0]);
    }
}

#[test]
fn spellings_of_an_idiom_have_one_plan() {
    let idioms: [&[&str]; 10] = [
        &[
            "out[x] = max(a[x], b[x]);",
            "out[x] = if a[x] >= b[x] { a[x] } else { b[x] };",
            "for x { if a[x] < b[x] { out[x] = b[x]; } else { out[x] = a[x]; } }",
        ],
        &[
            "out[x] = sat(a[x] - b[x]);",
            "out[x] = max(a[x] - b[x], 0);",
            "out[x] = if a[x] > b[x] { a[x] - b[x] } else { 0 };",
        ],
        &[
            "out[x] = abs_diff(a[x], b[x]);",
            "out[x] = sat(max(b[x], a[x]) - min(a[x], b[x]));",
            "out[x] = if a[x] > b[x] { a[x] - b[x] } else { b[x] - a[x] };",
        ],
        &[
            "out[x] = sat(3 * a[x] - b[x]);",
            "out[x] = max(min(3 * a[x] - b[x], 255), 0);",
            "for x { let v = a[x] * 3 - b[x]; out[x] = if v < 0 { 0 } else if v > 255 { 255 } else { v }; }",
        ],
        &["out[x] = max(a[x], b[x] - 3);", "out[x] = max(sat::<u8>(b[x] - 3), a[x]);"],
        &[
            "out[x] = if a[x] >= 128 { 255 } else { 0 };",
            "out[x] = if 127 < a[x] { 255 } else { 0 };",
            "out[x] = if a[x] < 128 { 0 } else { 255 };",
        ],
        &["out[x] = a[x] * (x & 1);", "out[x] = (1 & x) * a[x];", "out[x] = a[x] * (x % 2);"],
        &["out[x] = a[x] % 8;", "out[x] = 7 & a[x];"],
        &[
            "let mut best: u8 = 0; let mut at: u32 = 0; for x { if a[x] > best { best = a[x]; at = x; } } out[x] = wrap(at);",
            "let mut best: u8 = 0; let mut at: u32 = 0; for x { if best < a[x] { at = x; best = a[x]; } } out[x] = wrap(at);",
        ],
        &[
            "let mut s: u8 = 0; for x { wrap(s += a[x] + b[x]); } out[x] = s;",
            "let mut s: u8 = 0; for x { s = wrap(b[x] + s + a[x]); } out[x] = s;",
        ],
    ];
    for (bodies, (_, build)) in
        idioms.into_iter().flat_map(|idiom| TARGETS.map(|target| (idiom, target)))
    {
        let kernel =
            |body| format!("fn k(a: &[u8; N], b: &[u8; N], out: &mut [u8; N]) {{ {body} }}");
        assert_alike(&Vec::from_iter(bodies.iter().map(kernel)), build);
    }
}
