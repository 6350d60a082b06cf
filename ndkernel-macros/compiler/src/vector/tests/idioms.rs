use super::evaluate;
use crate::diagnostics::Loc;
use crate::ir::*;
use crate::normalize::Respelling;
use crate::vector::idioms::*;

/// A graph with two unknowns of one range.
fn unknowns(lo: i128, hi: i128) -> (Graph, NodeId, NodeId) {
    let mut graph = Graph::new(Loc::at(proc_macro2::Span::call_site()));
    let [a, b] = [(); 2].map(|()| graph.opaque(Ty::Int, Range::new(lo, hi)));
    (graph, a, b)
}

#[test]
fn a_sum_collects_like_terms_and_can_keep_a_part_whole() {
    let (mut graph, a, b) = unknowns(0, 255);
    let part = graph.binary(Op::Sub, a, b);
    let shifted = graph.with_int(Op::Shl, part, 2);
    let inverted = graph.unary(Op::Not, b);
    let tripled = graph.with_int(Op::Mul, inverted, 3);
    let both = graph.binary(Op::Add, shifted, tripled);
    let whole = graph.binary(Op::Sub, both, part);
    let sum = Sum::of(&graph, whole);
    assert_eq!(sum, Sum { terms: vec![(a, 3), (b, -6)], constant: -3 });
    assert_eq!(sum.range(&graph), Range::new(-1533, 762));
    let kept = Sum::down_to(&graph, whole, &|node| node == part || node == whole);
    assert_eq!(kept, Sum { terms: vec![(b, -3), (part, 3)], constant: -3 });
}

#[test]
fn a_sum_whose_weights_overflow_stays_whole() {
    let (mut graph, a, _) = unknowns(0, 1);
    let huge = (0..3).fold(a, |value, _| graph.with_int(Op::Shl, value, 60));
    assert_eq!(Sum::of(&graph, huge).terms, [(huge, 1)]);
}

fn run(blend: &Blend, value: impl Fn(NodeId) -> i128) -> i128 {
    let step = |so_far, step: &Halving| {
        (so_far + step.term.map_or(0, &value) + i128::from(step.rounds)) >> 1
    };
    blend.steps.iter().fold(value(blend.first), step)
}

#[test]
fn every_mean_of_two_in_lowest_terms_is_an_exact_chain() {
    let (a, b) = (NodeId(0), NodeId(1));
    for count in 1..=5 {
        let whole = 1 << count;
        for (weight, constant) in (1..whole).flat_map(|w| (0..whole).map(move |c| (w, c))) {
            let sum = Sum { terms: vec![(a, weight), (b, whole - weight)], constant };
            let blend = Blend::of_sum(&sum, count).unwrap();
            for (x, y) in (-20..20).flat_map(|x| (-20..20).map(move |y| (x, y))) {
                let exact = (weight * x + (whole - weight) * y + constant) >> count;
                assert_eq!(run(&blend, |term| if term == a { x } else { y }), exact, "{sum:?}");
            }
        }
    }
}

#[test]
fn any_chain_that_is_found_for_three_terms_is_exact() {
    let mut found = 0;
    for code in 0..10 * 10 * 10 * 10 {
        let digit = |at: u32| code / 10i128.pow(at) % 10 - 1;
        let terms = (0..3).map(|at| (NodeId(at as usize), digit(at))).collect();
        let sum = Sum { terms, constant: digit(3) };
        let Some(blend) = Blend::of_sum(&sum, 3) else { continue };
        found += 1;
        for values in (0..512).map(|bits| [bits & 7, bits >> 3 & 7, bits >> 6]) {
            let exact: i128 = sum.terms.iter().map(|&(term, weight)| weight * values[term.0]).sum();
            assert_eq!(run(&blend, |term| values[term.0]), (exact + sum.constant) >> 3, "{sum:?}");
        }
    }
    assert!(found > 500, "{found}");
}

#[test]
fn a_blend_may_be_spelled_as_a_division() {
    let (mut graph, a, b) = unknowns(0, 255);
    let both = graph.binary(Op::Add, a, b);
    let (half, third) = (graph.with_int(Op::Div, both, 2), graph.with_int(Op::Div, both, 3));
    let steps = vec![Halving { term: Some(b), rounds: false }];
    let (sum, count) = right_shift(&graph, half).unwrap();
    assert_eq!(Blend::of_sum(&Sum::of(&graph, sum), count), Some(Blend { first: a, steps }));
    assert_eq!(right_shift(&graph, third), None);
}

#[test]
fn nested_limits_are_one_clamp() {
    let (mut graph, a, _) = unknowns(-300, 300);
    let byte = IntTy { bits: 8, signed: false };
    let limits = [-400, -300, -5, 0, 100, 255, 299, 400];
    for (first, second) in limits.iter().flat_map(|&x| limits.map(|y| (x, y))) {
        for ops in [[Op::Min, Op::Max], [Op::Max, Op::Min], [Op::Min, Op::Min], [Op::Max, Op::Max]]
        {
            let inner = graph.with_int(ops[0], a, first);
            let second = graph.int(second);
            let outer = graph.binary(ops[1], second, inner);
            for node in [outer, graph.unary(Op::Sat(byte), outer)] {
                let Some(clamp) = Clamp::of(&graph, node) else {
                    assert!(node == a || graph[node].as_int().is_some());
                    continue;
                };
                assert_eq!(clamp.value, a);
                let gives = |range: Range| {
                    (-300..=300)
                        .all(|x| evaluate(&graph, node, &[(a, x)]) == x.clamp(range.lo, range.hi))
                };
                assert!(gives(clamp.limits));
                assert_eq!(clamp.saturates_to(&graph, byte.range()), gives(byte.range()));
            }
        }
    }
}

#[test]
fn a_reciprocal_is_exact_and_the_smallest() {
    for divisor in 1..=300 {
        for largest in [0, 1, divisor - 1, divisor, 255, 765, 2295, 4000] {
            let exact = |factor: i128, shift: u32| {
                (0..=largest).all(|x| (x * factor) >> shift == x / divisor)
            };
            let Reciprocal { factor, shift } = Reciprocal::of(divisor, largest, 0).unwrap();
            assert!(exact(factor, shift), "{divisor} {largest}");
            assert!(shift == 0 || !exact((factor + 1) / 2, shift - 1), "{divisor} {largest}");
            let high = Reciprocal::of(divisor, largest, 16).unwrap();
            assert!(high.shift >= 16 && exact(high.factor, high.shift), "{divisor} {largest}");
        }
    }
    assert_eq!(Reciprocal::of(255, 65535, 0), Some(Reciprocal { factor: 0x8081, shift: 23 }));
    assert_eq!(Reciprocal::of(0, 9, 0), None);
}

#[test]
fn respelling_keeps_every_value_and_finds_each_operation() {
    let (mut graph, a, b) = unknowns(-4, 4);
    let (zero, ahead, behind) =
        (graph.int(0), graph.binary(Op::Sub, a, b), graph.binary(Op::Sub, b, a));
    let (high, low) = (graph.binary(Op::Max, a, b), graph.binary(Op::Min, b, a));
    let values = [a, b, zero, ahead, behind, graph.unary(Op::Neg, a)];
    let pairs: Vec<_> = values.iter().flat_map(|&x| values.map(|y| (x, y))).collect();
    let mut nodes = vec![graph.binary(Op::Sub, high, low), graph.binary(Op::Sub, low, high)];
    for comparison in [Comparison::Less, Comparison::LessEqual] {
        for &(x, y) in &pairs {
            let test = graph.binary(Op::Compare(comparison), x, y);
            nodes
                .extend(pairs.iter().map(|&(then, otherwise)| graph.select(test, then, otherwise)));
        }
    }
    for &node in &nodes {
        let new = Respelling::default().node(&mut graph, node);
        for given in (-4..=4).flat_map(|x| (-4..=4).map(move |y| [(a, x), (b, y)])) {
            assert_eq!(evaluate(&graph, new, &given), evaluate(&graph, node, &given));
        }
    }
    let greater = graph.less(b, a);
    let cases =
        [(a, b, Op::Max), (b, a, Op::Min), (ahead, zero, Op::Max), (ahead, behind, Op::AbsDiff)];
    let cases = cases.map(|(then, otherwise, op)| (graph.select(greater, then, otherwise), op));
    for (node, op) in cases.into_iter().chain([(nodes[0], Op::AbsDiff)]) {
        let new = Respelling::default().node(&mut graph, node);
        assert_eq!(graph[new].op, op);
    }
}

#[test]
fn a_blend_with_a_variable_weight_gets_its_true_range() {
    let (mut graph, a, b) = unknowns(0, 15);
    let (weight, whole) = (graph.opaque(Ty::Int, Range::new(0, 7)), graph.int(8));
    let rest = graph.binary(Op::Sub, whole, weight);
    let parts = [graph.binary(Op::Mul, a, weight), graph.binary(Op::Mul, rest, b)];
    let blend = graph.binary(Op::Add, parts[0], parts[1]);
    let tight = Respelling::default().node(&mut graph, blend);
    let all = (0..16 * 16 * 8).map(|n| [(a, n % 16), (b, n / 16 % 16), (weight, n / 256)]);
    assert_eq!(all.map(|given| evaluate(&graph, blend, &given)).max(), Some(120));
    assert_eq!((graph[blend].range.hi, graph[tight].range.hi), (225, 120));
}
