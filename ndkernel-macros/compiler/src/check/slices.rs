//! `start:stop:step` on an axis of symbolic length, clipped as NumPy clips it.

use super::*;
use crate::syntax::Expr;

pub(super) struct Slice {
    /// Right only when `length` is not 0, which spares it some clipping.
    first: NodeId,
    step: NodeId,
    pub length: NodeId,
}

impl Slice {
    pub fn index(&self, graph: &mut Graph, position: NodeId) -> NodeId {
        let offset = graph.binary(Op::Mul, self.step, position);
        let index = graph.binary(Op::Add, self.first, offset);
        graph.collected(index)
    }
}

impl<'a> Checker<'a> {
    pub(super) fn slice(&mut self, size: NodeId, parts: [Option<&'a Expr>; 3]) -> Checked<Slice> {
        let bounds = parts.map(|part| part.map(|part| self.slice_bound(part)).transpose());
        let [start, stop, step] = [bounds[0]?, bounds[1]?, bounds[2]?];
        let mut step = step.unwrap_or_else(|| self.graph.int(1));
        if let Some(expr) = parts[2].filter(|_| self.graph[step].range.contains(Range::exactly(0)))
        {
            let cause = format!(
                "a slice's step must be surely positive or surely negative, and this one {}",
                self.describe_range(step)
            );
            // Elsewhere the step may be made of stand-ins, whose ranges mean nothing.
            if self.mode == Mode::Real {
                return self.fail(
                    expr.loc,
                    &cause,
                    "use a literal, or bound it: `where step >= 1`",
                );
            }
            step = self.graph.with_int(Op::Max, step, 1);
        }
        let forwards = self.graph[step].range.lo > 0;
        let (zero, before, last) =
            (self.graph.int(0), self.graph.int(-1), self.graph.shifted(size, -1));
        let (low, high) = if forwards { (zero, size) } else { (before, last) };
        // The near end of the walk needs clipping only from below, and the far end from above.
        let (lower, upper) = if forwards { (start, stop) } else { (stop, start) };
        let lower = lower.map_or(low, |bound| self.counted_from_an_end(bound, size, Op::Max, low));
        let upper =
            upper.map_or(high, |bound| self.counted_from_an_end(bound, size, Op::Min, high));

        let stride = self.graph.unary(Op::Abs, step);
        let reach = self.graph.gap(upper, lower, -1);
        let length = self.steps_within(reach, stride);
        let length = self.extreme(Op::Max, length, zero);
        Ok(Slice { first: if forwards { lower } else { upper }, step, length })
    }

    /// Without assumptions, so that a view is in bounds in any branch.
    fn slice_bound(&mut self, expr: &'a Expr) -> Checked<NodeId> {
        let mark = self.entry.mark();
        let bound = self.integer(expr, "a slice's bound")?;
        self.entry.even_if_empty(mark);
        let value = Value::scalar(bound);
        self.refuse_hidden_axes(&[&value], expr.loc)?;
        if self.graph[self.graph[bound].bare].traits.assumed {
            return self.fail(
                expr.loc,
                "this bound is too intricate to slice by",
                "name it with `let` first",
            );
        }
        Ok(self.graph[bound].bare)
    }

    /// `bound`, which counts from the end if it is negative, clipped by `op` at `limit`.
    fn counted_from_an_end(
        &mut self,
        bound: NodeId,
        size: NodeId,
        op: Op,
        limit: NodeId,
    ) -> NodeId {
        let from_end = self.graph.binary(Op::Add, size, bound);
        let from_end = self.graph.collected(from_end);
        // One of these is within the limit wherever it is chosen, but its range would not say so.
        let [if_negative, otherwise] = [from_end, bound].map(|at| self.extreme(op, at, limit));
        if self.given.proves_not_negative(&self.graph, bound) {
            return otherwise;
        }
        let zero = self.graph.int(0);
        let negative = self.graph.less(bound, zero);
        self.graph.select(negative, if_negative, otherwise)
    }

    fn extreme(&mut self, op: Op, a: NodeId, b: NodeId) -> NodeId {
        self.given.extreme(&mut self.graph, op, a, b)
    }

    /// How many multiples of `stride` lie in `0..=reach`; at most 0 if `reach` is negative.
    fn steps_within(&mut self, reach: NodeId, stride: NodeId) -> NodeId {
        let Some(by) = self.graph[stride].as_int() else {
            // The range of `(reach + stride) / stride` would pass the length of the axis.
            let further = self.graph.binary(Op::Div, reach, stride);
            return self.graph.shifted(further, 1);
        };
        let extent = self.graph.binary(Op::Add, reach, stride);
        let extent = self.graph.collected(extent);
        let form = self.graph[extent].linear.clone();
        if form.terms.iter().any(|term| term.1 % by != 0) {
            return self.graph.binary(Op::Div, extent, stride);
        }
        // `(2 * N + 1) / 2` as `N`, so that the lengths of `a[0::2]` and `a[1::2]` compare equal.
        let terms = form.terms.iter().map(|&(atom, weight)| (atom, weight / by)).collect();
        self.graph.node_of(&Linear { terms, constant: form.constant.div_euclid(by) })
    }
}
