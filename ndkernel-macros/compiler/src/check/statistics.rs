//! `median`, `var` and `std`, which are built from other operations.

use super::lineage::Digits;
use super::*;
use crate::limits::MEDIAN;

impl Checker<'_> {
    pub(super) fn median(&mut self, term: &Value, indices: &[NodeId], loc: Loc) -> Checked<Value> {
        self.require_exact(&[term.node], loc);
        let counts: Option<Vec<_>> =
            indices.iter().map(|&index| self.graph.literal_count(index)).collect();
        let Some(counts) = counts else {
            if indices
                .iter()
                .flat_map(|&index| self.graph[index].args.iter())
                .any(|&end| self.may_be_literal_at_a_call(end))
            {
                return self.follow_on();
            }
            let fix = "give it literal ranges, as in `median(|k in -2..=2| a[edge(n + k)])`\n\
                       for a whole frame, count a histogram in a local array and walk it";
            return self.fail(loc, "`median` needs a number of terms that the compiler knows", fix);
        };
        let count = counts.iter().fold(1, |all: i128, &own| all.saturating_mul(own));
        if count % 2 == 0 || count > MEDIAN as i128 {
            let cause = format!(
                "`median` takes an odd number of terms up to {MEDIAN}, and this has {count}"
            );
            return self.fail(
                loc,
                &cause,
                "note: NumPy's median of an even number is the mean of two, and so no element",
            );
        }
        // Counted before the terms are written out, which for a median of medians would take minutes.
        let graph = &self.graph;
        let moves =
            |&node: &NodeId| indices.iter().any(|&at| graph[node].depends_on(graph.dep_of(at)));
        self.spend(count as usize * graph.reachable([term.node]).into_iter().filter(moves).count());
        self.step(loc, |_| Ok(()))?;
        let Some(terms) = self.graph.each_term(term.node, indices) else { return self.follow_on() };
        let before = self.graph.node_count();
        let columns = counts.iter().rfind(|&&count| count > 1).map_or(1, |&count| count as usize);
        // One index over 9 or 25 terms most likely walks a window, and a square takes fewer steps anyway.
        let side = columns.isqrt();
        let columns = if side * side == terms.len() { side } else { columns };
        let node = self.graph.median(&terms, columns);
        self.spend(self.graph.node_count() - before);
        Ok(self.derived(node, term.shape.clone(), &[term], loc))
    }

    /// `var` or `std`, with NumPy's divisor: the number of terms.
    pub(super) fn spread(
        &mut self,
        name: &str,
        term: &Value,
        indices: &[NodeId],
        loc: Loc,
    ) -> Checked<Value> {
        let count = self.count_of(indices);
        let is_integer = self.graph[term.node].ty == Ty::Int;
        let parts = match is_integer {
            true => [
                self.scaled_variance(term.node, indices, count),
                self.graph.binary(Op::Mul, count, count),
            ],
            false => [self.squared_deviations(term.node, indices, count), count],
        };
        let is_wide = self.digits_of(&Value::scalar(parts[0])) == Digits::Many;
        let parts = self.unify(&parts, Ty::Float, &format!("`{name}`"), loc)?;
        let mut node = self.graph.binary(Op::Div, parts[0], parts[1]);
        if let Some(root) = Math::named("sqrt").filter(|_| name == "std") {
            node = self.graph.unary(Op::Math(root), node);
        }
        let mut value = self.derived(node, term.shape.clone(), &[term], loc);
        if is_wide {
            value.lineage.digits = Digits::OfAMean;
        }
        Ok(value)
    }

    /// The variance of integers times the square of their count, which is an integer too.
    fn scaled_variance(&mut self, term: NodeId, indices: &[NodeId], count: NodeId) -> NodeId {
        let square = self.graph.binary(Op::Mul, term, term);
        let [total, squares] =
            [term, square].map(|term| self.reduce(Reduction::Sum, term, indices));
        let [larger, smaller] =
            [(count, squares), (total, total)].map(|(a, b)| self.graph.binary(Op::Mul, a, b));
        self.graph.binary(Op::Sub, larger, smaller)
    }

    /// In two passes. Measuring from the first term keeps a large offset out of the mean's rounding.
    fn squared_deviations(
        &mut self,
        mut term: NodeId,
        indices: &[NodeId],
        count: NodeId,
    ) -> NodeId {
        if self.graph.are_rectangular(indices) {
            let starts = indices.iter().map(|&index| (index, self.graph.loop_bounds(index).0));
            let first = Substitution::of(&self.graph, starts).node(&mut self.graph, term);
            term = self.graph.binary(Op::Sub, term, first);
        }
        // The first pass stands inside the term of the second, so it needs indices of its own.
        let (mut renaming, mut own) = (Substitution::default(), Vec::new());
        for &index in indices {
            let [lo, hi] = <[NodeId; 2]>::from(self.graph.loop_bounds(index))
                .map(|end| renaming.node(&mut self.graph, end));
            own.push(self.graph.part_of_index(index, lo, hi));
            renaming.insert(&self.graph, index, own[own.len() - 1]);
        }
        let renamed = renaming.node(&mut self.graph, term);
        let (total, count) =
            (self.reduce(Reduction::Sum, renamed, &own), self.settle(count, self.graph[term].ty));
        let mean = self.graph.binary(Op::Div, total, count);
        let deviation = self.graph.binary(Op::Sub, term, mean);
        let square = self.graph.binary(Op::Mul, deviation, deviation);
        self.reduce(Reduction::Sum, square, indices)
    }
}
