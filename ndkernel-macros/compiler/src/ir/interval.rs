//! The range of each operation, from the ranges of its arguments.

use super::*;
use crate::limits::DEPTH;
use std::collections::HashMap;

/// The longest sum that is bounded term by term.
const TERM_BY_TERM: i128 = 256;
/// Nested literal sums multiply; past this many steps the inner ones are bounded by their count.
const FUEL: usize = 20_000;

/// Works out ranges again, with some indices fixed or under other bounds.
struct Evaluator<'a> {
    graph: &'a Graph,
    bounds: &'a Bounds,
    /// Whether `bounds` are not the graph's own.
    hypothetical: bool,
    fixed: Vec<(IndexId, i128)>,
    memo: HashMap<NodeId, Range>,
    fuel: usize,
    depth: usize,
}

impl Graph {
    fn evaluator<'a>(&'a self, bounds: Option<&'a Bounds>) -> Evaluator<'a> {
        let (hypothetical, bounds) = (bounds.is_some(), bounds.unwrap_or(&self.bounds));
        Evaluator {
            graph: self,
            bounds,
            hypothetical,
            fixed: Vec::new(),
            memo: HashMap::new(),
            fuel: FUEL,
            depth: 0,
        }
    }

    pub(super) fn initial_range(&self, op: Op, args: &[NodeId], ty: Ty) -> Range {
        let mut evaluator = self.evaluator(None);
        if matches!(op, Op::Reduce(_)) && self.nested_terms(args[0]) > FUEL as i128 / 16 {
            evaluator.fuel = 0;
        }
        if ty == Ty::Int { evaluator.operation(op, args) } else { Range::BIT }
    }

    /// The most terms that any nest of literal reductions within `node` has.
    fn nested_terms(&self, node: NodeId) -> i128 {
        let mut terms = HashMap::new();
        for part in self.reachable([node]).into_iter().filter(|&part| self[part].traits.has_loop) {
            let Node { op, ref args, .. } = self[part];
            let inner = args.iter().filter_map(|arg| terms.get(arg).copied()).max().unwrap_or(1);
            let counts = Self::bound_by(op, args).into_iter().filter(|_| op != Op::Fold);
            let counts = counts.filter_map(|index| self.literal_count(index));
            terms.insert(part, counts.fold(inner, i128::saturating_mul));
        }
        terms.get(&node).copied().unwrap_or(1)
    }

    /// The range that `node` would have under tighter `bounds`.
    pub fn range_under(&self, node: NodeId, bounds: &Bounds) -> Range {
        self.evaluator(Some(bounds)).range(node)
    }

    /// `a + min(end - a, n)`, the end of a block, is at most `end`.
    fn sum_with_minimum(&self, a: NodeId, b: NodeId) -> Range {
        let parts = if self[b].op == Op::Min { &self[b].args[..] } else { &[] };
        let sums = parts.iter().filter_map(|&part| self[a].linear.plus(1, &self[part].linear));
        let top = sums.map(|sum| self.linear_range(&sum).hi).min();
        Range::new(i128::MIN, top.unwrap_or(i128::MAX))
    }

    /// How many terms a reduction over `indices` may have.
    pub fn count_range(&self, indices: &[NodeId]) -> Range {
        self.evaluator(None).count(indices)
    }
}

impl Evaluator<'_> {
    fn range(&mut self, id: NodeId) -> Range {
        let node = &self.graph[id];
        let affected = self.fixed.iter().any(|&(index, _)| node.depends_on(Dep::Index(index)));
        if node.ty != Ty::Int || !(self.hypothetical || affected) || self.depth > DEPTH {
            return node.range;
        }
        if let Some(&range) = self.memo.get(&id) {
            return range;
        }
        self.fuel = self.fuel.saturating_sub(1);
        self.depth += 1;
        let range = self.operation(node.op, &node.args).meet(node.range);
        self.depth -= 1;
        self.memo.insert(id, range);
        range
    }

    fn operation(&mut self, op: Op, args: &[NodeId]) -> Range {
        let graph = self.graph;
        let mut binary = |f: fn(Range, Range) -> Range| f(self.range(args[0]), self.range(args[1]));
        match op {
            Op::Add => binary(Range::add).meet(graph.sum_with_minimum(args[0], args[1])),
            Op::Sub => binary(Range::sub),
            Op::Div => binary(Range::div_floor),
            Op::DivTrunc => binary(Range::div_trunc),
            Op::Mod => binary(Range::mod_floor),
            Op::Shl => binary(Range::shl),
            Op::Shr => binary(Range::shr),
            Op::Rounded(ties) => ties.range(self.range(args[0]), self.range(args[1])),
            Op::And => binary(Range::and),
            Op::Or => binary(Range::or),
            Op::Xor => binary(Range::xor),
            Op::Min => binary(Range::min),
            Op::Max => binary(Range::max),
            Op::AbsDiff => binary(|a, b| a.sub(b).abs()),
            Op::Mul => self.product(args[0], args[1]),
            Op::Neg => self.range(args[0]).neg(),
            Op::Not => self.range(args[0]).not(),
            Op::Abs => self.range(args[0]).abs(),
            Op::Natural(function) => function.range(self.range(args[0])),
            Op::Int(value) => Range::exactly(value),
            Op::Input(id) => self.bounds.inputs[id.0],
            Op::Axis(_) => Range::new(0, Range::SIZE.hi - 1),
            Op::Opaque(_, range) => range,
            Op::Assume(range) => self.range(args[0]).meet(range),
            Op::Select => self.range(args[1]).union(self.range(args[2])),
            Op::Sat(ty) if graph[args[0]].ty == Ty::Int => self.range(args[0]).clamp(ty.range()),
            Op::Sat(ty) => ty.range(),
            Op::Wrap(ty) => match self.range(args[0]) {
                range if range.lo == range.hi => Range::exactly(ty.wrap(range.lo)),
                range if ty.range().contains(range) => range,
                _ => ty.range(),
            },
            Op::Border(_) => {
                Range::new(0, (self.range(args[1]).hi - 1).clamp(0, Range::SIZE.hi - 1))
            }
            Op::Stage { stage, .. } => graph[graph.stages[stage.0].value].range,
            Op::Call(id) => graph.externs[id.0].result.range(),
            Op::Load { array, .. } => self.element(&graph.arrays[array.0], args),
            Op::Local(id) => match graph.locals[id.0].model {
                Some(model) if self.hypothetical => self.range(model),
                _ => graph.locals[id.0].range,
            },
            Op::Index(id) => match self.fixed.iter().rfind(|fixed| fixed.0 == id) {
                Some(&(_, value)) => Range::exactly(value),
                None => {
                    let (lo, hi) =
                        (self.range(args[0]).lo, self.range(args[1]).hi.saturating_sub(1));
                    Range::new(lo, hi.max(lo)).meet(graph.indices[id.0].limit)
                }
            },
            Op::Reduce(kind @ (Reduction::Sum | Reduction::Prod)) => self.total(kind, args),
            Op::Reduce(_) => self.range(args[0]),
            Op::Project(k) => match graph[args[0]].op {
                Op::Fold => graph[graph[args[0]].args[1 + 3 * k]].range,
                _ => self.range(graph[args[0]].args[1 + k]),
            },
            _ => Range::BIT,
        }
    }

    fn element(&mut self, array: &Array, indices: &[NodeId]) -> Range {
        match &array.storage {
            Storage::Scratch(range) | Storage::Ring(range) => *range,
            Storage::Merged(whole)
                if let Storage::Scratch(range) = self.graph.arrays[whole.0].storage =>
            {
                range
            }
            Storage::Table(values, range) => {
                let at: Vec<_> = indices.iter().map(|&index| self.range(index)).collect();
                let exact = at.iter().map(|range| (range.lo == range.hi).then_some(range.lo));
                self.graph
                    .table_position(array, exact)
                    .map_or(*range, |at| self.graph[values[at]].range)
            }
            _ => array.elem.range(),
        }
    }

    fn product(&mut self, a: NodeId, b: NodeId) -> Range {
        let graph = self.graph;
        let plain = self.range(a).mul(self.range(b));
        if graph[a].bare == graph[b].bare && plain.is_bounded() {
            return self.range(a).abs().mul(self.range(a).abs());
        }
        if let Some(share) = self.share(a, b).or_else(|| self.share(b, a)) {
            return share.meet(plain);
        }
        let within = |(_, limit): &(_, i128)| Range::new(-limit, *limit).contains(plain);
        if self.bounds.products.iter().all(within) {
            return plain;
        }
        let (mut factors, mut pending) = (Vec::new(), vec![a, b]);
        while let Some(factor) = pending.pop() {
            match graph[factor].op {
                Op::Mul if factors.len() + pending.len() < 8 => {
                    pending.extend(graph[factor].args.iter())
                }
                _ => factors.push(((*graph[factor].linear).clone(), self.range(factor))),
            }
        }
        self.bounds.product(graph, factors).meet(plain)
    }

    /// `i * (total / n)`, the way to step through `total` in `n` parts, is at most `total`.
    fn share(&mut self, index: NodeId, step: NodeId) -> Option<Range> {
        let graph = self.graph;
        let (Op::Index(_), Op::Div, &[total, parts]) =
            (graph[index].op, graph[step].op, &graph[step].args[..])
        else {
            return None;
        };
        let mut limits = if graph[parts].op == Op::Max {
            graph[parts].args.iter()
        } else {
            std::slice::from_ref(&parts).iter()
        };
        let total = self.range(total);
        (self.range(index).lo >= 0
            && total.lo >= 0
            && limits.any(|&limit| graph.same_value(limit, graph[index].args[1])))
        .then_some(Range::new(0, total.hi))
    }

    fn count(&mut self, indices: &[NodeId]) -> Range {
        let mut factors = Vec::new();
        for &index in indices {
            let (lo, hi) = self.graph.loop_bounds(index);
            let length =
                self.range(hi).sub(self.range(lo)).meet(self.graph.difference_range(hi, lo));
            let linear = self.graph.difference(hi, lo).unwrap_or_else(|| Linear::atom(index));
            factors.push((linear, length.max(Range::exactly(0))));
        }
        self.bounds.product(self.graph, factors)
    }

    fn total(&mut self, kind: Reduction, args: &[NodeId]) -> Range {
        let graph = self.graph;
        let (mut term, mut indices) = (args[0], args[1..].to_vec());
        let own_count = self.count(&indices);
        let literal = indices
            .iter()
            .all(|&index| graph[index].args.iter().all(|&b| graph[b].as_int().is_some()));
        let by_count = if kind == Reduction::Prod {
            self.range(term).pow(own_count)
        } else {
            let nested = self.range(term).mul(own_count);
            // A sum of sums has one count, which a bound on a product of sizes can limit.
            while graph[term].op == Op::Reduce(Reduction::Sum) {
                indices.extend(&graph[term].args[1..]);
                term = graph[term].args[0];
            }
            self.range(term).mul(self.count(&indices)).meet(nested)
        };
        let affordable = self.fuel > 0 || self.fixed.is_empty();
        if literal && affordable && (1..=TERM_BY_TERM).contains(&own_count.hi) {
            return self
                .term_by_term(kind, args[0], &args[1..])
                .map_or(by_count, |sum| sum.meet(by_count));
        }
        by_count
    }

    fn term_by_term(&mut self, kind: Reduction, term: NodeId, indices: &[NodeId]) -> Option<Range> {
        let Some((&index, inner)) = indices.split_first() else {
            let outer = std::mem::take(&mut self.memo);
            let range = self.range(term);
            self.memo = outer;
            return Some(range);
        };
        let (lo, hi) = self.graph.loop_bounds(index);
        let mut total = Range::exactly((kind == Reduction::Prod).into());
        for value in self.graph[lo].as_int()?..self.graph[hi].as_int()? {
            self.fixed.push((self.graph.index_id(index), value));
            let part = self.term_by_term(kind, term, inner);
            self.fixed.pop();
            total = if kind == Reduction::Prod { total.mul(part?) } else { total.add(part?) };
        }
        Some(total)
    }
}
