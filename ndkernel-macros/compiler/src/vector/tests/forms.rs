//! Each form has the value of its node, on every instruction set.

use super::evaluate;
use crate::diagnostics::Loc;
use crate::ir::*;
use crate::vector::{Form, Forms, Idiom, Isa};

struct Noise(u64);

impl Noise {
    fn below(&mut self, count: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (self.0 >> 24) as usize % count
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    /// Half of the time it is at or next to an end.
    fn within(&mut self, Range { lo, hi }: Range) -> i128 {
        let any = lo + self.below((hi - lo + 1) as usize) as i128;
        self.pick(&[lo, hi, lo + 1, any, any, any])
    }

    fn ty(&mut self) -> IntTy {
        IntTy { bits: self.pick(&[8, 16, 32]), signed: self.pick(&[false, true]) }
    }
}

/// A sum or a product, scaled down and perhaps clamped: the shape of nearly every idiom.
fn expression(graph: &mut Graph, noise: &mut Noise, leaves: &[NodeId; 3]) -> NodeId {
    let mut value = leaves[0];
    for &leaf in &leaves[1..1 + noise.pick(&[0, 1, 1, 1, 2])] {
        let term = graph.with_int(Op::Mul, leaf, noise.pick(&[1, 1, 1, 1, 3, 7]));
        value =
            graph.binary(noise.pick(&[Op::Add, Op::Add, Op::Sub, Op::Mul, Op::Mul]), value, term);
    }
    let count = noise.pick(&[1, 1, 2, 3, 7, 8, 15, 15, 16, 17, 31, 32, 35]);
    value = graph.add_int(value, noise.pick(&[0, 1 << (count - 1)]));
    value = match noise.below(8) {
        0 => value,
        1 => graph.with_int(
            noise.pick(&[Op::Div, Op::DivTrunc, Op::Mod]),
            value,
            noise.pick(&[3, 8, 255]),
        ),
        _ => graph.with_int(Op::Shr, value, count),
    };
    if noise.below(2) == 0 { graph.unary(Op::Sat(noise.ty()), value) } else { value }
}

/// What the instructions of `form` give, and whether only its low 32 bits count.
fn computed(form: &Form, of: &dyn Fn(NodeId) -> i128) -> Option<(i128, bool)> {
    let shifted = |value: i128, count: u32, rounds: bool| {
        (value + (i128::from(rounds) << count >> 1)) >> count
    };
    let in_lanes = |ty: IntTy, pair: &[NodeId; 2]| pair.map(|operand| ty.wrap(of(operand)));
    let value = match form {
        Form::InWords { same, .. } => return Some((of(*same), true)),
        Form::Same(same) => of(*same),
        Form::Sum(sum) => {
            sum.terms.iter().map(|&(term, by)| of(term) * by).sum::<i128>() + sum.constant
        }
        Form::Shift(shift) => shifted(of(shift.value), shift.count, shift.rounds),
        Form::Clamp(clamp) => of(clamp.value).clamp(clamp.limits.lo, clamp.limits.hi),
        Form::Blend(blend, ty) => {
            blend.steps.iter().fold(ty.wrap(of(blend.first)), |mean, step| {
                shifted(mean + ty.wrap(step.term.map_or(0, of)), 1, step.rounds)
            })
        }
        Form::High { rounds, ty, factors, count } => {
            let [a, b] = in_lanes(*ty, factors);
            shifted(a * b, ty.bits, *rounds) >> count
        }
        Form::Pair(idiom, ty, pair) => {
            let [a, b] = in_lanes(*ty, pair);
            let exact = match *idiom {
                Idiom::SaturatingAdd => a + b,
                Idiom::SaturatingSub => a - b,
                Idiom::HalvingAdd => (a + b) >> 1,
                Idiom::FixedPointProduct { rounds } => shifted(a * b, ty.bits - 1, rounds),
                _ => panic!("{idiom:?} is not of two operands"),
            };
            exact.clamp(ty.range().lo, ty.range().hi)
        }
        Form::Lagging(_) | Form::Fields(_) | Form::Plain => return None,
    };
    Some((value, false))
}

#[test]
fn each_form_has_the_value_of_its_node() {
    let (mut noise, mut kinds) = (Noise(1), std::collections::HashSet::new());
    for isa in [&Isa::HELIUM, &Isa::AVX2, &Isa::DSP].into_iter().cycle().take(1500) {
        let mut graph = Graph::new(Loc::at(proc_macro2::Span::call_site()));
        let usual = noise.ty();
        let leaves = [usual, usual, noise.ty()].map(|ty| graph.opaque(Ty::Int, ty.range()));
        let root = expression(&mut graph, &mut noise, &leaves);
        let mut forms = Forms::new(isa, leaves.iter().map(|&leaf| graph.dep_of(leaf)).collect());
        forms.narrowest = noise.pick(&[8, 8, 16, 32]);
        forms.count_uses(&graph, &[root]);
        let (mut pending, mut seen) = (vec![root], std::collections::BTreeSet::new());
        while let Some(node) = pending.pop() {
            if !seen.insert(node) || forms.is_fixed(&graph, node) {
                continue;
            }
            assert!(seen.len() < 2000, "{} expands without end", graph.show(root));
            let form =
                if graph[node].ty == Ty::Int { forms.of(&mut graph, node) } else { Form::Plain };
            pending.extend(forms.needs(&graph, node, &form).1);
            kinds.insert(std::mem::discriminant(&form));
            for _ in 0..4 {
                let given = leaves.map(|leaf| (leaf, noise.within(graph[leaf].range)));
                let of = |node| evaluate(&graph, node, &given);
                let Some((value, is_a_word)) = computed(&form, &of) else { break };
                let kept = |value| if is_a_word { IntTy::U32.wrap(value) } else { value };
                assert_eq!(
                    kept(value),
                    kept(of(node)),
                    "{} as {form:?} at {given:?}",
                    graph.show(node)
                );
            }
        }
    }
    assert_eq!(kinds.len(), 9, "every form but those of columns and fields");
}
