//! Reductions: list the terms in order, then combine them.

use super::arrays::{Position, is_reduced};
use super::number::*;
use super::{Machine, Step, Stop};
use crate::tree::*;

impl<'a> Machine<'a> {
    /// The value, and for `argmin` and `argmax` every index of the winner.
    pub(super) fn reduce(&mut self, expr: &'a Expr, at: Position) -> Step<(Scalar, Vec<i128>)> {
        let term = &expr.args[expr.args.len() - 1];
        let (mut terms, mut indices) = (Vec::new(), Vec::<i128>::new());
        let reduction = match &expr.op {
            Op::Reduce(reduction, binders) => {
                self.nest(binders, &expr.args, &mut |this| {
                    terms.push(this.scalar(term)?);
                    indices.extend(binders.iter().map(|binder| this.index_value(binder.var)));
                    Ok(())
                })?;
                reduction
            }
            Op::ReduceArray(reduction, axes) => {
                let (shape, mask) = (self.shape(term)?, term.mask());
                let (kept, reduced) = shape.parted(axes);
                let kept = at.last_axes(kept.len());
                for inner in reduced.positions() {
                    let mut parts = [kept.iter(), inner.iter()];
                    let next = |axis| parts[usize::from(is_reduced(axis, axes))].next().copied();
                    let position = (0..shape.len()).filter_map(next).collect();
                    if self.is_selected(mask, position)? {
                        terms.push(self.eval(term, position)?);
                    }
                    indices.extend(inner.iter().map(|&index| index as i128));
                }
                reduction
            }
            _ => return Err(Stop::Unproven("only `argmin` and `argmax` give a tuple")),
        };
        use Reduction::*;
        if terms.is_empty() && !matches!(reduction, Sum | Prod | Count | Any | All) {
            return Err(Stop::Refused("nothing is reduced, and there is no identity"));
        }
        if let Argmin | Argmax = reduction {
            let winner = self.first_extreme(&terms, *reduction == Argmax)?;
            let rank = indices.len() / terms.len();
            let indices = indices[winner * rank..][..rank].to_vec();
            return Ok((Scalar::Int(indices.first().copied().unwrap_or(0)), indices));
        }
        let value = match term.kind {
            _ if matches!(reduction, Var | Std) => {
                Scalar::Float(spread(&terms, *reduction == Std, expr.kind))
            }
            Kind::Bool | Kind::Int => combine_integers(*reduction, &terms, expr.kind),
            kind => Scalar::Float(self.combine_floats(*reduction, &terms, kind)),
        };
        Ok((value, Vec::new()))
    }

    pub(super) fn index_value(&self, var: usize) -> i128 {
        let super::Binding::Value(value) = self.vars[var] else { panic!("an index has no value") };
        value.int()
    }

    fn first_extreme(&self, terms: &[Scalar], greatest: bool) -> Step<usize> {
        let op = if greatest { Binary::Gt } else { Binary::Lt };
        let mut best = 0;
        for (place, &term) in terms.iter().enumerate().skip(1) {
            let wins = match (term, terms[best]) {
                (Scalar::Float(new), Scalar::Float(old)) => {
                    let slack = new.slack + old.slack;
                    self.decided(slack == 0.0 || (new.value - old.value).abs() > slack)?;
                    let first_nan = new.value.is_nan() && !old.value.is_nan();
                    first_nan || compare(op, new.value, old.value) == Some(true)
                }
                (new, old) => compare(op, new.int(), old.int()) == Some(true),
            };
            best = if wins { place } else { best };
        }
        Ok(best)
    }

    fn combine_floats(&mut self, reduction: Reduction, terms: &[Scalar], kind: Kind) -> Float {
        let floats = || terms.iter().map(|term| term.float());
        let greatest = matches!(reduction, Reduction::Max | Reduction::Nanmax);
        let extreme = |a: Float, b| a.extreme(b, greatest);
        let (op, identity) = match reduction {
            Reduction::Min | Reduction::Max => return floats().reduce(extreme).expect("a term"),
            Reduction::Median => {
                // Each pass takes the greatest to the end, with its slack and any NaN.
                let mut sorted = Vec::from_iter(floats());
                for at in (terms.len() / 2..terms.len()).rev().flat_map(|last| 0..last) {
                    [sorted[at], sorted[at + 1]] =
                        [false, true].map(|greatest| sorted[at].extreme(sorted[at + 1], greatest));
                }
                return sorted[terms.len() / 2];
            }
            Reduction::Nanmin | Reduction::Nanmax => {
                let numbers = floats().filter(|term| !term.value.is_nan());
                let best = numbers.reduce(extreme).unwrap_or(terms[0].float());
                return Float {
                    slack: floats().fold(best.slack, |all, term| all.max(term.slack)),
                    ..best
                };
            }
            Reduction::Prod => (Binary::Mul, 1.0),
            _ => (Binary::Add, 0.0),
        };
        let mut total = Float { value: identity, slack: 0.0 };
        for term in floats() {
            total = float_binary(op, total, term, kind);
            self.note_subnormal(Scalar::Float(total), kind);
        }
        let (spacing, least, most) = format_of(kind);
        let roundings = (terms.len() + 2) as f64 * spacing;
        let sizes = || floats().map(|term| term.value.abs());
        if self.kernel.ordered || terms.is_empty() || sizes().any(f64::is_nan) {
            // A sum may start from its first term, so that negative zeros stay negative.
            total.slack += if total.value == 0.0 { least } else { 0.0 };
        } else if op == Binary::Add {
            let size: f64 = sizes().sum();
            total.slack += if size < most / 2.0 { size * roundings + least } else { f64::INFINITY };
        } else {
            // In some order the product may overflow or underflow on the way.
            let large: f64 = sizes().filter(|&size| size > 1.0).product();
            let small: f64 = sizes().filter(|&size| size < 1.0 && size != 0.0).product();
            let safe = large < most / 2.0 && small > least * 2.0;
            total.slack += if safe { total.value.abs() * roundings + least } else { f64::INFINITY };
        }
        if reduction == Reduction::Mean {
            let count = Scalar::Int(terms.len() as i128).to_float(kind);
            total = float_binary(Binary::Div, total, count, kind);
        }
        total
    }
}

fn combine_integers(reduction: Reduction, terms: &[Scalar], kind: Kind) -> Scalar {
    let values = || terms.iter().map(|term| term.int());
    let total = values().fold(0, i128::wrapping_add);
    match reduction {
        Reduction::Sum | Reduction::Count => Scalar::Int(total),
        Reduction::Prod => Scalar::Int(values().fold(1, i128::wrapping_mul)),
        Reduction::Min | Reduction::Nanmin => Scalar::Int(values().min().expect("a term")),
        Reduction::Max | Reduction::Nanmax => Scalar::Int(values().max().expect("a term")),
        Reduction::Median => {
            Scalar::Int(*Vec::from_iter(values()).select_nth_unstable(terms.len() / 2).1)
        }
        Reduction::Any => Scalar::Bool(total > 0),
        Reduction::All => Scalar::Bool(total == terms.len() as i128),
        _ => {
            let mean = total as f64 / terms.len() as f64;
            let slack = mean.abs() * format_of(kind).0 + f64::MIN_POSITIVE;
            Scalar::Float(Float::rounded(mean, slack, kind))
        }
    }
}

/// The variance or its root. Integers are exact until the division. For floats, rounding counts in
/// proportion to the spread of the terms, and never to their size.
fn spread(terms: &[Scalar], is_root: bool, kind: Kind) -> Float {
    let ((spacing, least, most), count) = (format_of(kind), terms.len() as f64);
    let offsets = Vec::from_iter(terms.iter().map(|&term| match (term, terms[0]) {
        (Scalar::Int(term), Scalar::Int(first)) => (term - first) as f64,
        _ => term.float().value - terms[0].float().value,
    }));
    let mean = offsets.iter().sum::<f64>() / count;
    let variance = offsets.iter().map(|offset| (offset - mean).powi(2)).sum::<f64>() / count;
    let widest = offsets.iter().map(|offset| offset * offset).fold(0.0, f64::max);
    let slack = match terms[0] {
        Scalar::Int(_) => 4.0 * spacing * variance + least,
        _ if terms.iter().any(|term| term.float().slack > 0.0) || 8.0 * count * widest > most => {
            f64::INFINITY
        }
        _ => 4.0 * ((count + 8.0) * spacing * widest + least),
    };
    match is_root {
        true => Float::rounded(
            variance.sqrt(),
            (variance + slack).sqrt() - (variance - slack).max(0.0).sqrt(),
            kind,
        ),
        false => Float::rounded(variance, slack, kind),
    }
}
