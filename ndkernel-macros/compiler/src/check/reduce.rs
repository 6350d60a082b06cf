//! Reductions, over indices between bars or over the axes of a whole array.

use super::binders::{Index, indices_of};
use super::lineage::Digits;
use super::*;
use crate::diagnostics::counted;
use crate::syntax::{Binder, Call, Expr, ExprKind};

pub(super) const NAMES: [&str; 15] = [
    "sum", "prod", "min", "max", "nanmin", "nanmax", "mean", "count", "any", "all", "argmin",
    "argmax", "median", "var", "std",
];

/// How many recent reductions a new one is compared with.
const REMEMBERED: usize = 8;

/// A term, and the indices to reduce it over.
pub(super) struct Terms {
    pub term: Value,
    pub indices: Vec<NodeId>,
    /// The array and the axis that each index runs along, if there is one.
    pub origins: Vec<Option<(String, usize)>>,
}

impl<'a> Checker<'a> {
    pub(super) fn reduction(&mut self, call: &'a Call, loc: Loc) -> Checked<Item> {
        let name = call.name.text.as_str();
        let [operand] = &call.args[..] else {
            let fix = format!("write `{name}(a)`, `{name}(a, axis = 0)` or `{name}(|k| a[k])`");
            return self.fail(loc, &format!("`{name}` takes one array or one term"), &fix);
        };
        let terms = match (&*operand.kind, &call.keywords[..]) {
            (ExprKind::Closure(binders, term), []) => self.bound_terms(binders, term)?,
            (ExprKind::Closure(..), [(axis, _), ..]) | (_, [_, (axis, _), ..]) => {
                return self.fail(
                    axis.loc,
                    "the axes to reduce are already given",
                    "for several, write `axis = (0, 1)`",
                );
            }
            (_, []) if let Some(terms) = self.selected_terms(name, operand, loc) => terms?,
            (_, axis) => self.array_terms(name, operand, axis.first().map(|axis| &axis.1))?,
        };
        let Terms { term, indices, origins } = terms;
        self.graph.loc = loc;

        let node = if matches!(name, "count" | "any" | "all") {
            self.expect_type(term.node, Ty::Bool, &format!("what `{name}` reduces"), operand.loc)?;
            if name == "count" {
                self.graph.make(Op::Convert, &[term.node], Ty::Int)
            } else {
                term.node
            }
        } else if self.graph[term.node].ty == Ty::Bool && name.starts_with("arg") {
            self.graph.make(Op::Convert, &[term.node], Ty::Int)
        } else if self.graph[term.node].ty == Ty::Bool {
            let fix = "use `count`, `any` or `all`, or write `(..) as u8` to make it 0 or 1";
            return self.fail(
                operand.loc,
                &format!("`{name}` needs numbers, and this is a `bool`"),
                fix,
            );
        } else if name.starts_with("arg") {
            self.decided(&term)
        } else {
            term.node
        };
        if name == "median" {
            return self.median(&term, &indices, loc).map(Item::One);
        }
        let float = self.graph[node].ty.is_float();
        let kind = match name {
            "sum" | "count" | "mean" | "var" | "std" => Reduction::Sum,
            "prod" => Reduction::Prod,
            "nanmin" if float => Reduction::NanMin,
            "nanmax" if float => Reduction::NanMax,
            "min" | "nanmin" => Reduction::Min,
            "max" | "nanmax" => Reduction::Max,
            "any" => Reduction::Any,
            "all" => Reduction::All,
            "argmin" => Reduction::ArgMin,
            _ => Reduction::ArgMax,
        };
        if matches!(name, "mean" | "var" | "std")
            || !matches!(kind, Reduction::Sum | Reduction::Prod | Reduction::Any | Reduction::All)
        {
            self.require_exact(&[node], operand.loc);

            let mode = self.mode_within(&indices);
            self.in_mode(mode, |this| this.require_terms(name, &indices, &origins, loc));
        }

        if matches!(name, "var" | "std") {
            return self.spread(name, &term, &indices, loc).map(Item::One);
        }
        let mut result = self.reduce(kind, node, &indices);
        if kind.gives_index() {
            let mut parts: Vec<_> = (0..indices.len())
                .map(|at| {
                    Item::One(term.with(self.graph.make(Op::Project(at), &[result], Ty::Int)))
                })
                .collect();
            return Ok(if parts.len() == 1 { parts.remove(0) } else { Item::Tuple(parts) });
        }
        let is_wide_mean = name == "mean" && self.digits_of(&Value::scalar(result)) == Digits::Many;
        if name == "mean" {
            let count = self.count_of(&indices);
            let both = self.unify(&[result, count], Ty::Float, "`mean`", loc)?;
            result = self.graph.binary(Op::Div, both[0], both[1]);
        }
        let mut value = self.derived(result, term.shape.clone(), &[&term], loc);
        if is_wide_mean {
            value.lineage.digits = Digits::OfAMean;
        }
        Ok(Item::One(value))
    }

    fn bound_terms(&mut self, binders: &'a [Binder], term: &'a Expr) -> Checked<Terms> {
        let binders = indices_of(binders);
        let sizes = self.infer_sizes(&binders, &mut |this| drop(this.value(term, None)));
        self.scoped(|this| {
            let outer = this.loops.len();
            let indices: Vec<_> = binders
                .iter()
                .zip(sizes)
                .map(|(&binder, size)| this.open_loop(binder, size))
                .collect();
            let mode = this.mode_within(&indices);
            let term = this.in_mode(mode, |this| this.sealed(|this| this.value(term, None)));
            this.loops.truncate(outer);
            let term = term?;
            if term.shape.iter().any(|&size| {
                indices.iter().any(|&index| this.graph[size].depends_on(this.graph.dep_of(index)))
            }) {
                return this.fail(
                    binders[0].0.loc,
                    "the terms have different shapes",
                    "reduce each to a scalar first",
                );
            }
            if !term.shape.is_empty() {
                let bounds: Vec<_> = indices.iter().copied().map(Value::scalar).collect();
                this.refuse_hidden_axes(&Vec::from_iter(&bounds), binders[0].0.loc)?;
                this.refuse_branch_shape(&term, binders[0].0.loc)?;
            }
            let origin = |(binder, &index): (&Index, &NodeId)| {
                let axis = this.axes_by_end.get(&this.graph.loop_bounds(index).1);
                axis.filter(|_| binder.1.is_none()).cloned()
            };
            let origins = binders.iter().zip(&indices).map(origin).collect();
            // An index whose range is in error would make the result's range nonsense.
            if mode > this.mode { this.follow_on() } else { Ok(Terms { term, indices, origins }) }
        })
    }

    fn array_terms(
        &mut self,
        name: &str,
        operand: &'a Expr,
        axis: Option<&'a Expr>,
    ) -> Checked<Terms> {
        let mark = self.entry.mark();
        let array = self.realigned(|this| this.value(operand, None))?;
        let rank = array.shape.len();
        if rank == 0 {
            let fix = format!(
                "bind the indices to reduce over, as in `{name}(|k| a[k])`, or give a whole array"
            );
            return self.fail(
                operand.loc,
                &format!("`{name}` is given a scalar, so there is nothing to reduce"),
                &fix,
            );
        }
        let mut axes = match axis.map(|axis| (axis, &*axis.kind)) {
            None => (0..rank).collect(),
            Some((_, ExprKind::Tuple(parts))) if !parts.is_empty() => {
                all(parts.iter().map(|part| self.axis_number(part, rank)))?
            }
            Some((axis, _)) => vec![self.axis_number(axis, rank)?],
        };
        axes.sort_unstable();
        axes.dedup();
        let reduced: Vec<_> = axes.iter().map(|&axis| array.shape[axis]).collect();
        self.only_if_not_empty(mark, &reduced);

        let shape: Vec<_> =
            (0..rank).filter(|axis| !axes.contains(axis)).map(|axis| array.shape[axis]).collect();
        let indices: Vec<_> = axes
            .iter()
            .map(|&axis| self.index_over(&format!("k{axis}"), array.shape[axis]))
            .collect();
        let mut at = self.positions(&shape);
        axes.iter().zip(&indices).for_each(|(&axis, &index)| at.insert(axis, index));
        let term =
            Value { lineage: array.lineage, ..Value::computed(self.element(&array, &at), shape) };
        let origins = axes.iter().map(|&axis| Some((self.array_name(&array)?, axis))).collect();
        Ok(Terms { term, indices, origins })
    }

    fn axis_number(&mut self, expr: &'a Expr, rank: usize) -> Checked<usize> {
        match self.literal_integer(expr, "an axis")? {
            axis if (-(rank as i128)..rank as i128).contains(&axis) => {
                Ok(axis.rem_euclid(rank as i128) as usize)
            }
            axis => self.fail(
                expr.loc,
                &format!(
                    "there is no axis {axis}: the array has {}",
                    counted(rank, "axis", "axes")
                ),
                "axes count from 0",
            ),
        }
    }

    /// The node for a reduction: an earlier one if that differs only in the names of its indices.
    pub(super) fn reduce(&mut self, kind: Reduction, term: NodeId, indices: &[NodeId]) -> NodeId {
        // A loop inside that moves with these has indices of its own, which no renaming matches.
        let graph = &self.graph;
        let moves =
            |part: NodeId| indices.iter().any(|&index| graph[part].depends_on(graph.dep_of(index)));
        let nested = graph[term].traits.has_loop
            && graph
                .reachable([term])
                .into_iter()
                .any(|part| matches!(graph[part].op, Op::Reduce(_) | Op::Fold) && moves(part));
        for at in (0..self.reductions.len()).rev().take(if nested { 0 } else { REMEMBERED }) {
            let earlier = self.reductions[at];
            let (op, args) = (self.graph[earlier].op, self.graph[earlier].args.clone());
            let same_bounds = |(&ours, &theirs): (&NodeId, &NodeId)| {
                let guarded = |index| self.graph.indices[self.graph.index_id(index).0].guarded;
                self.graph[ours].args == self.graph[theirs].args && guarded(ours) == guarded(theirs)
            };
            if op == Op::Reduce(kind)
                && args.len() == indices.len() + 1
                && indices.iter().zip(&args[1..]).all(same_bounds)
            {
                let renaming = indices.iter().copied().zip(args[1..].iter().copied());
                if Substitution::of(&self.graph, renaming).node(&mut self.graph, term) == args[0] {
                    return earlier;
                }
            }
        }
        let node =
            self.graph.make(Op::Reduce(kind), &[&[term], indices].concat(), self.graph[term].ty);
        self.reductions.push(node);
        if matches!(kind, Reduction::Sum | Reduction::Prod) {
            self.work += self.bounding_effort(node) / 2;
        }
        node
    }

    /// About how many operations it takes to bound `node` term by term.
    fn bounding_effort(&self, node: NodeId) -> usize {
        const MOST: usize = 20_000;
        let graph = &self.graph;
        let mut efforts = HashMap::new();
        for part in graph.reachable([node]) {
            let Op::Reduce(Reduction::Sum | Reduction::Prod) = graph[part].op else { continue };
            let indices = &graph[part].args[1..];
            let count = graph.count_range(indices);
            if graph[part].ty == Ty::Int && count.lo == count.hi && count.hi <= 256 {
                let moves = |inner: &NodeId| {
                    indices.iter().any(|&index| graph[*inner].depends_on(graph.dep_of(index)))
                };
                let term = graph.reachable([graph[part].args[0]]).into_iter().filter(moves);
                let each: usize = term.map(|inner| efforts.get(&inner).copied().unwrap_or(1)).sum();
                efforts.insert(part, (each * count.hi as usize).min(MOST));
            }
        }
        efforts.get(&node).copied().unwrap_or(0)
    }

    pub(super) fn count_of(&mut self, indices: &[NodeId]) -> NodeId {
        let one = self.graph.int(1);
        let dependent = |index: &NodeId| {
            indices.iter().any(|other| {
                other != index && self.graph[*index].depends_on(self.graph.dep_of(*other))
            })
        };
        if indices.iter().any(dependent) {
            return self.reduce(Reduction::Sum, one, indices);
        }
        indices.iter().fold(one, |count, &index| {
            let (lo, hi) = self.graph.loop_bounds(index);
            let length = self.graph.gap(hi, lo, 0);
            let length = self.graph.with_int(Op::Max, length, 0);
            self.graph.binary(Op::Mul, count, length)
        })
    }
}
