//! `where` clauses: the check on each bound, and the ranges that it gives.

use super::sizes::{Symbol, Symbols};
use super::*;
use crate::diagnostics::nearest;
use crate::limits::ELEMENTS;
use crate::syntax::{Expr, ExprKind, Operator};

/// Beyond every parameter's range, and small enough to multiply by a size.
const LARGEST_BOUND: i128 = 1 << 64;

impl<'a> Checker<'a> {
    pub(super) fn where_bound(&mut self, bound: &'a Expr, symbols: &Symbols) -> Checked<()> {
        let form = "a bound is a size, a product of sizes or an integer parameter, then `<`, `<=`, `>` or `>=`, then a literal";
        let ExprKind::Binary(
            operator @ (Operator::Less
            | Operator::LessEqual
            | Operator::Greater
            | Operator::GreaterEqual),
            left,
            right,
        ) = &*bound.kind
        else {
            return self.fail(bound.loc, "expected a bound such as `H * W <= 1_000_000`", form);
        };
        let varies = |expr: &Expr| expr.names().iter().any(|name| !self.is_constant(name));
        let flipped = !varies(left) && varies(right);
        if varies(left) && varies(right) {
            return self.fail(right.loc, "a `where` bound must be a literal", form);
        }
        let (subject, limit) = if flipped { (right, left) } else { (left, right) };
        let upper = matches!(operator, Operator::Less | Operator::LessEqual) != flipped;
        let strict = i128::from(matches!(operator, Operator::Less | Operator::Greater));
        let limit = self.literal_integer(limit, "a `where` bound")?.saturating_add(if upper {
            -strict
        } else {
            strict
        });
        let limit = limit.clamp(-LARGEST_BOUND, LARGEST_BOUND);

        let mut factors = Vec::new();
        let scale = self.factors(subject, symbols, &mut factors, form)?;
        let (stated, is_product) = (limit, factors.len() > 1);
        let limit =
            if upper { limit.div_euclid(scale) } else { (limit + scale - 1).div_euclid(scale) };
        if factors.is_empty()
            || factors.iter().any(|factor| {
                self.graph[factor.passed].ty != Ty::Int || is_product && !factor.is_size
            })
        {
            return self.fail(subject.loc, "`where` cannot bound this", form);
        }
        // A product with a lower bound has no empty axis; with an upper one, empty axes count as 1.
        let range = match (upper, is_product) {
            (true, _) => Range::new(i128::MIN, limit),
            (false, false) => Range::new(limit, i128::MAX),
            (false, true) => Range::new(limit.min(1), i128::MAX),
        };
        for factor in &factors {
            let held = self.graph[factor.checked].range;
            if held.lo > range.hi || held.hi < range.lo || upper && is_product && limit < 1 {
                let fix = format!(
                    "note: without it, `{}` lies in {held}",
                    self.graph.show(factor.checked)
                );
                return self.fail(bound.loc, "this bound can never hold", &fix);
            }
            self.graph.restrict(factor.checked, range);
        }
        if upper && is_product {
            self.graph
                .bounds
                .products
                .push((factors.iter().map(|factor| factor.checked).collect(), limit));
        }

        let mut found = self.graph.int(scale);
        for factor in &factors {
            let factor = if upper && is_product {
                self.graph.with_int(Op::Max, factor.passed, 1)
            } else {
                factor.passed
            };
            // Saturating, so that the check cannot overflow; the cap is past the bound.
            let so_far = if self.graph[found].range.hi > LARGEST_BOUND {
                self.graph.with_int(Op::Min, found, LARGEST_BOUND + 1)
            } else {
                found
            };
            found = self.graph.binary(Op::Mul, so_far, factor);
        }
        let relation = if upper { Relation::AtMost } else { Relation::AtLeast };
        let (subject, reason) =
            (format!("`{}`", subject.spelled()), format!("`where {}`", bound.spelled()));
        self.graph.loc = bound.loc;
        self.signature_check(found, relation, stated, subject, reason);
        match self.graph.source(factors[0].passed) {
            Some(Source::Length(array, axis)) if !is_product => self.blame(array, axis),
            Some(Source::Length(array, _)) => {
                self.blame(array, 0);
                self.signature_checks.last_mut().into_iter().for_each(|check| check.axis = None);
            }
            _ => {}
        }
        Ok(())
    }

    /// Collects the sizes of a product, and gives the product of its literals.
    fn factors(
        &mut self,
        expr: &'a Expr,
        symbols: &Symbols,
        factors: &mut Vec<Symbol>,
        form: &str,
    ) -> Checked<i128> {
        let literal = expr.names().iter().all(|name| self.is_constant(name));
        let scale = match (self.find_symbol(expr, symbols), &*expr.kind) {
            (Some(symbol), _) => {
                factors.push(symbol);
                1
            }
            (_, ExprKind::Binary(Operator::Mul, a, b)) => {
                let both = all([a, b].map(|factor| self.factors(factor, symbols, factors, form)))?;
                both[0] * both[1]
            }
            _ if literal => self.literal_integer(expr, "a factor")?,
            // A parameter or a size whose own error has been reported.
            (_, ExprKind::Name(name))
                if self.scope.get(&name.text).is_some() && !symbols.arrays.contains(&name.text) =>
            {
                return self.follow_on();
            }
            (_, ExprKind::Name(_)) if self.sizes_unknown => return self.follow_on(),
            (_, ExprKind::Name(name)) if !self.is_defined(&name.text) => {
                let known =
                    std::collections::BTreeSet::from_iter(symbols.named.keys().map(String::as_str));
                return self.unknown(name, "the size or parameter", nearest(&name.text, known), "");
            }
            _ => return self.fail(expr.loc, "`where` cannot bound this", form),
        };
        if (1..=ELEMENTS).contains(&scale) {
            Ok(scale)
        } else {
            self.fail(expr.loc, "`where` cannot bound this", form)
        }
    }
}
