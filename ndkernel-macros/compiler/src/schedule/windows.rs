//! Makes stages of the parts of a reduction over a window, so that rings can hold them.
//!
//! ```text
//! max(|i, j| a[y + i, edge(x + j)])      max(|j| column[y, edge(x + j)])
//!                                        where column[y, x] = max(|i| a[y + i, x])
//! ```
//!
//! A small window is written out instead, for `columns` to look at its terms.

use super::running::Running;
use super::*;
use std::collections::{BTreeSet, HashMap};

/// The fewest terms for which a window is separated without a look at what that saves.
const FEWEST_TERMS: i128 = 20;
/// The most terms that are written out, of a reduction over one index and over two.
const WRITTEN_OUT: [i128; 2] = [8, 128];
const MOST_OPERATIONS: i128 = 2400;
/// Any index that a ring computes lies within this.
const ANYWHERE: i128 = 1 << 45;

pub struct Windows<'a> {
    pub target: Target,
    pub nest: &'a Nest,
    made: BTreeSet<StageId>,
    done: HashMap<(NodeId, [NodeId; 2]), NodeId>,
}

impl<'a> Windows<'a> {
    pub fn new(target: Target, nest: &'a Nest) -> Self {
        Self { target, nest, made: BTreeSet::new(), done: HashMap::new() }
    }

    /// Whether `stage` is a part of a window, which has no use but to be stored.
    pub fn has_made(&self, stage: StageId) -> bool {
        self.made.contains(&stage)
    }

    /// `node` with its windows in stages. `own` are the indices of its row and its column.
    pub fn separated(&mut self, graph: &mut Graph, node: NodeId, own: [NodeId; 2]) -> NodeId {
        let Node { op, traits, args, .. } = graph[node].clone();
        if !traits.has_loop || matches!(op, Op::Stage { .. } | Op::Fold) {
            return node;
        }
        if let Some(&known) = self.done.get(&(node, own)) {
            return known;
        }
        let new = if let Op::Reduce(_) = op {
            let across = self.by_columns(graph, node, own).unwrap_or(node);
            match self.running(graph, across, own) {
                Some(_) => self.stage(graph, "sums", across, own),
                None => written_out(graph, across, own).map(|all| self.separated(graph, all, own)),
            }
            .unwrap_or(across)
        } else {
            let args = Vec::from_iter(args.iter().map(|&arg| self.separated(graph, arg, own)));
            graph.with_args(node, &args)
        };
        self.done.insert((node, own), new);
        new
    }

    /// The values that fill a ring with `expression`: itself, or the three of a running sum.
    pub fn filling(
        &mut self,
        graph: &mut Graph,
        expression: NodeId,
        own: [NodeId; 2],
    ) -> (Option<Running>, Vec<NodeId>) {
        let expression = self.by_columns(graph, expression, own).unwrap_or(expression);
        match self.running(graph, expression, own) {
            Some(running) => (Some(running), running.values(graph, expression)),
            None => (None, vec![self.separated(graph, expression, own)]),
        }
    }

    /// Whether the terms of a window may be taken at other rows and columns than they are written at.
    pub fn is_movable(
        &self,
        graph: &Graph,
        term: NodeId,
        indices: &[NodeId],
        own: [NodeId; 2],
    ) -> bool {
        let mut ends = indices.iter().flat_map(|&index| graph[index].args.iter());
        ends.all(|&end| self.nest.is_fixed(graph, end))
            && self.nest.is_movable(graph, term, &[indices, &own].concat())
    }

    /// A reduction over rows and columns, as one along the row of a stage that takes each column.
    fn by_columns(&mut self, graph: &mut Graph, node: NodeId, own: [NodeId; 2]) -> Option<NodeId> {
        let (kind, Node { op, ty, .. }) = (exact_reduction(graph, node)?, &graph[node]);
        let (op, ty, mut term, mut indices) = (*op, *ty, node, Vec::new());
        while graph[term].op == op {
            indices.extend(&graph[term].args[1..]);
            term = graph[term].args[0];
        }
        let &[first, second] = &indices[..] else { return None };
        let is_long = indices.iter().all(|&index| graph.count_range(&[index]).hi >= 3)
            && graph.count_range(&indices).hi >= FEWEST_TERMS;
        (is_long && self.is_movable(graph, term, &indices, own)).then_some(())?;

        [(first, second), (second, first)].into_iter().find_map(|(down, along)| {
            let is_weight = |&factor: &NodeId| {
                let depends_on = |index: NodeId| graph[factor].depends_on(graph.dep_of(index));
                kind == Reduction::Sum
                    && depends_on(along)
                    && ![own[ROWS], own[COLUMNS], down].into_iter().any(depends_on)
            };
            let (weights, rest): (Vec<_>, Vec<_>) =
                factors(graph, term).into_iter().partition(is_weight);
            let rest = rest.into_iter().reduce(|a, b| graph.binary(Op::Mul, a, b))?;
            slides(graph, rest, own[COLUMNS], along).then_some(())?;

            let (zero, at) = (graph.int(0), anywhere(graph));
            let column =
                Substitution::of(graph, [(own[COLUMNS], at), (along, zero)]).node(graph, rest);
            let column = graph.make(op, &[column, down], ty);
            let read = self.column_stage(graph, column, [own[ROWS], at])?;
            let moved = graph.binary(Op::Add, own[COLUMNS], along);
            let read = graph.replace(read, at, moved);
            let term =
                weights.into_iter().fold(read, |term, weight| graph.binary(Op::Mul, weight, term));
            let across = graph.make(op, &[term, along], ty);
            graph[node].range.contains(graph[across].range).then_some(across)
        })
    }

    /// `column` as a use of a new stage. A border that all its reads have goes round that use, so
    /// that a ring fills the border's columns with copies. `own[COLUMNS]` must come from [`anywhere`].
    pub fn column_stage(
        &mut self,
        graph: &mut Graph,
        column: NodeId,
        own: [NodeId; 2],
    ) -> Option<NodeId> {
        let along = graph.dep_of(own[COLUMNS]);
        let is_border = |&part: &NodeId| {
            matches!(graph[part].op, Op::Border(_) | Op::Inside) && graph[part].depends_on(along)
        };
        match graph.reachable([column]).into_iter().find(is_border) {
            Some(test) if graph[test].op == Op::Inside => {
                let [inside, outside] = [true, false].map(|holds| {
                    let outcome = graph.bool(holds);
                    let value = graph.replace(column, test, outcome);
                    written_out(graph, value, own).filter(|_| !holds).unwrap_or(value)
                });
                if self.nest.is_fixed(graph, outside)
                    && graph[inside].range.contains(graph[outside].range)
                {
                    let read = self.stage(graph, "columns", inside, own)?;
                    let read = graph.guarding(&[read]).node(graph, read);
                    return Some(graph.select(test, read, outside));
                }
            }
            Some(border) if graph[border].op != Op::Border(Border::Periodic) => {
                let any = graph.opaque(Ty::Int, graph[border].range);
                let rest = graph.replace(column, border, any);
                if !graph[rest].depends_on(along) {
                    return self.stage(graph, "columns", column, [own[ROWS], border]);
                }
            }
            _ => {}
        }
        self.stage(graph, "columns", column, own)
    }

    /// `value` as a use of a new stage, whose indices stand for the nodes `at`.
    fn stage(
        &mut self,
        graph: &mut Graph,
        name: &str,
        value: NodeId,
        at: [NodeId; 2],
    ) -> Option<NodeId> {
        let at = Vec::from_iter(at.into_iter().zip(self.nest.has).filter(|it| it.1).map(|it| it.0));
        let indices = Vec::from_iter(at.iter().map(|_| anywhere(graph)));
        let general =
            Substitution::of(graph, at.iter().copied().zip(indices.clone())).node(graph, value);
        graph[value].range.contains(graph[general].range).then_some(())?;
        let stage = graph.add_stage(name, &indices, general);
        self.made.insert(stage);
        Some(graph.use_of(stage, &at))
    }
}

/// An index for an expression that is to be read at other columns than the nest's own. In the
/// nest's index it would be simplified for those columns alone, as `max(x, 0)` is to `x`.
pub fn anywhere(graph: &mut Graph) -> NodeId {
    let [least, end] = [-ANYWHERE, ANYWHERE].map(|bound| graph.int(bound));
    graph.new_index("at", least, end)
}

/// The kind of `node`, if it is a reduction whose terms may be grouped in any way.
fn exact_reduction(graph: &Graph, node: NodeId) -> Option<Reduction> {
    use Reduction::*;
    match (graph[node].op, graph[node].ty) {
        (Op::Reduce(kind @ (Sum | Min | Max | Any | All)), Ty::Int | Ty::Bool) => Some(kind),
        _ => None,
    }
}

/// A reduction over a small window, or over what reads nothing, as a chain of its terms.
fn written_out(graph: &mut Graph, node: NodeId, own: [NodeId; 2]) -> Option<NodeId> {
    let (kind, args) = (exact_reduction(graph, node)?, graph[node].args.clone());
    let (term, indices) = (args[0], &args[1..]);
    let is_window = |read: &NodeId| {
        indices.iter().any(|&index| own.iter().any(|&own| slides(graph, *read, own, index)))
    };
    let (parts, count) = (graph.reachable([term]), graph.count_range(indices).hi);
    let suits = (1..=*WRITTEN_OUT.get(indices.len() - 1)?).contains(&count)
        && count * parts.len() as i128 <= MOST_OPERATIONS
        && (!graph[term].traits.effectful || graph.reads(parts).iter().any(is_window));
    let terms = suits.then(|| graph.each_term(term, indices))??;
    let total = terms.into_iter().reduce(|total, term| graph.binary(kind.step(), total, term))?;
    let is_shallow = graph[total].depth <= crate::limits::DEPTH;
    (is_shallow && graph[node].range.contains(graph[total].range)).then_some(total)
}

fn factors(graph: &Graph, node: NodeId) -> Vec<NodeId> {
    const MOST: usize = 8;
    let (mut factors, mut pending) = (Vec::new(), vec![node]);
    while let Some(factor) = pending.pop() {
        match graph[factor].op {
            Op::Mul if factors.len() + pending.len() < MOST => {
                pending.extend(graph[factor].args.iter().rev())
            }
            _ => factors.push(factor),
        }
    }
    factors
}

/// Whether `term` depends on `own` and on `offset`, and only through their sum.
pub fn slides(graph: &Graph, term: NodeId, own: NodeId, offset: NodeId) -> bool {
    let moves_with =
        |node: NodeId| [own, offset].map(|it| graph[node].depends_on(graph.dep_of(it)));
    let (mut pending, mut seen) = (vec![term], BTreeSet::new());
    while let Some(node) = pending.pop() {
        let linear = &graph[node].linear;
        if linear.coefficient(own) != linear.coefficient(offset) {
            return false;
        }
        for &(atom, _) in &linear.terms {
            if atom != own && atom != offset && moves_with(atom) != [false; 2] && seen.insert(atom)
            {
                pending.extend(graph[atom].args.iter());
            }
        }
    }
    moves_with(term) == [true; 2]
}
