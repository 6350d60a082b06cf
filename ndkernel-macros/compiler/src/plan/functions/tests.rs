//! Each formula, in each of its variants, against `f64`.

use super::*;
use crate::diagnostics::Loc;

/// The bits of `sqrt(1/2)`.
const ROOT: i32 = 0x3f35_04f3;

/// Whether it fuses, and whether it is for a scalar core.
const VARIANTS: [(bool, bool); 3] = [(false, false), (false, true), (true, false)];

/// A formula's steps, with each argument as the position of an earlier one.
struct Steps(Vec<(Op, Vec<usize>)>);

impl Steps {
    fn of(name: &str, (fuses, is_scalar): (bool, bool)) -> Self {
        let mut graph = Graph::new(Loc::at(proc_macro2::Span::call_site()));
        let math = Math::ALL.into_iter().find(|math| math.name == name).unwrap();
        let args = [(); 2].map(|()| graph.opaque(Ty::F32, Range::BIT));
        let root =
            Formulas { graph: &mut graph, fuses, is_scalar }.function(math, &args[..math.arity]);
        let nodes = Vec::from_iter(graph.reachable([root, args[0], args[1]]));
        let position = |arg: &NodeId| nodes.binary_search(arg).unwrap();
        Self(
            nodes
                .iter()
                .map(|&node| (graph[node].op, graph[node].args.iter().map(position).collect()))
                .collect(),
        )
    }

    /// `library` stands for the call that a formula leaves some arguments to. A `bool` is 0 or 1.
    fn run(&self, given: [f32; 2], library: f32) -> f32 {
        let mut values = given.to_vec();
        for (op, args) in &self.0[2..] {
            let arg = |at: usize| args.get(at).map_or(0.0, |&at| values[at]);
            let (a, b, c) = (arg(0), arg(1), arg(2));
            let exponent = (a.to_bits() as i32).wrapping_sub(ROOT) >> 23;
            values.push(match *op {
                Op::Float(bits, _) => f32::from_bits(bits),
                Op::Add => a + b,
                Op::Sub => a - b,
                Op::Mul | Op::And => a * b,
                Op::Div => a / b,
                Op::Abs => a.abs(),
                Op::Min | Op::Max if a.is_nan() => a,
                Op::Min => a.min(b),
                Op::Max | Op::Or => a.max(b),
                Op::Compare(Comparison::Less) => (a < b).into(),
                Op::Compare(Comparison::LessEqual) => (a <= b).into(),
                Op::Compare(Comparison::Equal) => (a == b).into(),
                Op::Select => [c, b][a as usize],
                Op::Math(Math::FMA) => a.mul_add(b, c),
                Op::Math(EXPONENT) => exponent as f32,
                Op::Math(SIGNIFICAND) => {
                    f32::from_bits(a.to_bits().wrapping_sub((exponent << 23) as u32))
                }
                Op::Math(POWER_OF_TWO) => f32::from_bits(a.to_bits() << 23),
                Op::Math(COPYSIGN) => a.copysign(b),
                Op::Math(_) => library,
                op => panic!("{op:?}"),
            });
        }
        values[values.len() - 1]
    }
}

fn edges() -> Vec<f32> {
    let sizes = [
        0.0,
        1e-45,
        1e-40,
        f32::MIN_POSITIVE,
        0.5,
        1.0,
        2.0,
        3.0,
        8.0,
        88.72,
        88.73,
        103.9,
        8192.0,
        8193.0,
    ];
    let sizes = sizes.into_iter().chain([1e30, f32::MAX, f32::INFINITY, f32::NAN]);
    sizes.flat_map(|size| [size, -size]).collect()
}

/// Floats of every size, and more of those from `-span` to `span`.
fn samples(count: u32, span: f32) -> impl Iterator<Item = f32> {
    (0..count).flat_map(move |at| {
        let bits = at.wrapping_mul(0x9e37_79b9);
        [f32::from_bits(bits), bits as i32 as f32 / i32::MAX as f32 * span]
    })
}

fn assert_within(name: &str, epsilons: f64, exact: fn(f64, f64) -> f64, arguments: &[[f32; 2]]) {
    for variant in VARIANTS {
        let steps = Steps::of(name, variant);
        for &[a, b] in arguments {
            let exact = exact(a.into(), b.into());
            let (found, rounded) = (steps.run([a, b], exact as f32), exact as f32);
            let unit = exact.abs().max(f32::MIN_POSITIVE.into()) * f64::from(f32::EPSILON);
            let error = (f64::from(found) - exact).abs() / unit;
            let is_right = match exact {
                _ if exact.is_nan() => found.is_nan(),
                _ if exact == 0.0 || exact.is_infinite() => found.to_bits() == rounded.to_bits(),
                // A result on the brink of overflow may fall on either side.
                _ if found.is_infinite() => found == (exact * (1.0 + 1e-6)) as f32,
                _ => error <= epsilons,
            };
            assert!(
                is_right,
                "{name}({a:e}, {b:e}) is {found:e}, not {exact:e} ({error}, {variant:?})"
            );
        }
    }
}

const COUNT: u32 = 3000;

#[test]
fn functions_of_one_argument_are_within_3_epsilons() {
    let arguments = |span| Vec::from_iter(samples(COUNT, span).chain(edges()).map(|x| [x, 0.0]));
    assert_within("exp", 3.0, |x, _| x.exp(), &arguments(105.0));
    assert_within("ln", 3.0, |x, _| x.ln(), &arguments(3.0));
    assert_within("log10", 3.0, |x, _| x.log10(), &arguments(3.0));
    assert_within("tanh", 3.0, |x, _| x.tanh(), &arguments(2.0));
    // Digits are hardest to keep at the zeros.
    let zeros = (1..5216).map(|k| [(f64::from(k) * std::f64::consts::FRAC_PI_2) as f32, 0.0]);
    let angles = [arguments(8192.0), zeros.collect()].concat();
    assert_within("sin", 3.0, |x, _| x.sin(), &angles);
    assert_within("cos", 3.0, |x, _| x.cos(), &angles);
}

fn pairs(first: f32, second: f32) -> Vec<[f32; 2]> {
    let seconds = Vec::from_iter(samples(331, second));
    let sampled =
        samples(COUNT, first).zip(seconds.iter().cycle().skip(1).step_by(3)).map(|(a, &b)| [a, b]);
    let alike = samples(COUNT, first).zip(seconds.iter().cycle()).map(|(a, &b)| [a, b]);
    let edges = edges().into_iter().flat_map(|a| edges().into_iter().map(move |b| [a, b]));
    sampled.chain(alike).chain(edges).collect()
}

#[test]
fn atan2_is_within_3_epsilons_and_pow_within_8() {
    assert_within("atan2", 3.0, f64::atan2, &pairs(2.0, 2.0));
    assert_within("pow", 8.0, f64::powf, &pairs(4.0, 8.0));
}

#[test]
fn the_values_that_everyone_knows_are_exact() {
    let known = [
        ("exp", 0.0, 1.0),
        ("ln", 1.0, 0.0),
        ("cos", 0.0, 1.0),
        ("sin", std::f32::consts::FRAC_PI_2, 1.0),
        ("tanh", 20.0, 1.0),
        ("pow", 1.0, 1.0),
        ("pow", 2.0, 8.0),
    ];
    for variant in VARIANTS {
        for (name, x, value) in known {
            assert_eq!(Steps::of(name, variant).run([x, 3.0], f32::NAN), value, "{name}({x})");
        }
    }
}
