//! Makes stages of what a written-out window computes at each of its columns alike.
//!
//! ```text
//! min(a[y, x], a[y, x + 1], a[y + 1, x], a[y + 1, x + 1])
//!     min(column[y, x], column[y, x + 1])    where column[y, x] = min(a[y, x], a[y + 1, x])
//! ```
//!
//! Sums, minima and maxima are first regrouped by column. Any other expression shares what it has
//! as it stands, as a median does its sorted columns.

use super::windows::{Windows, anywhere};
use super::*;
use crate::normalize::{Sum, gcd, operands};
use crate::target::Backend;
use std::collections::{BTreeMap, BTreeSet, HashMap};

/// The operations for each element that repay another loop. Back ends share fewer in registers.
const LEAST_SAVING: i128 = 20;
/// The same where the columns also spare the nest slow borders, or a copy of its own array.
const LEAST_SAVING_WITH_MORE: i128 = 5;

/// Where along the row an expression reads.
#[derive(Clone, Copy, PartialEq)]
enum Column {
    /// It does not move along the row.
    None,
    /// All at this offset from its own column.
    At(i128),
    Several,
}

/// How much of its border tests an expression keeps when it is moved along the row.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Spelling {
    /// With all of them, and in an index that may be any column.
    Anywhere,
    /// Without those that always pass. Two expressions with one such spelling are equal.
    Settled,
    /// With none. Two expressions with one such spelling are worth comparing.
    Outline,
}

impl Windows<'_> {
    /// Puts uses of new stages in `values`, if that repays. `own` are their row and their column.
    pub fn share_columns(&mut self, graph: &mut Graph, values: &mut [NodeId], own: [NodeId; 2]) {
        let mut search = Search::new(graph, self.nest, values, own);
        let regrouped = Vec::from_iter(values.iter().map(|&value| search.regrouped(value)));
        let (mut shared, mut columns) = (Substitution::default(), Vec::new());
        let any = search.any_column;
        for (column, uses) in search.recurring(&regrouped) {
            let Some(read) = self.column_stage(graph, column, [own[ROWS], any]) else { continue };
            for (node, offset) in uses {
                let at = graph.add_int(own[COLUMNS], offset);
                let read = graph.replace(read, any, at);
                if graph[node].range.contains(graph[read].range) {
                    shared.insert(graph, node, read);
                }
            }
            columns.push(column);
        }
        if columns.is_empty() {
            return;
        }
        let new = Vec::from_iter(regrouped.into_iter().map(|value| shared.node(graph, value)));
        let [before, after, filling] =
            [&*values, &new, &columns].map(|nodes| cost::own_operations(graph, nodes));
        let gains_more = |&column: &NodeId| {
            let is_dear = |&part: &NodeId| {
                graph[part].depends_on(graph.dep_of(any))
                    && match (graph[part].op, self.target.backend) {
                        // One scalar element takes as long as a few vectors.
                        (Op::Border(_) | Op::Inside, Backend::Helium) => true,
                        // Scalar code has a branch for each term of `pad`.
                        (Op::Inside, Backend::X86) => true,
                        _ => false,
                    }
            };
            self.nest.overwrites_part_of(graph, column)
                || !graph[column].traits.staged && graph.reachable([column]).iter().any(is_dear)
        };
        let least =
            if columns.iter().any(gains_more) { LEAST_SAVING_WITH_MORE } else { LEAST_SAVING };
        if before - after - filling - columns.len() as i128 >= least {
            values.copy_from_slice(&new);
        }
    }
}

struct Search<'a> {
    graph: &'a mut Graph,
    nest: &'a Nest,
    own: [NodeId; 2],
    any_column: NodeId,
    facts: Facts,
    /// The nodes that are used more than once.
    shared: BTreeSet<NodeId>,
    columns: HashMap<NodeId, Column>,
    spellings: HashMap<(NodeId, i128, Spelling), NodeId>,
    regrouped: HashMap<NodeId, NodeId>,
}

impl<'a> Search<'a> {
    fn new(graph: &'a mut Graph, nest: &'a Nest, values: &[NodeId], own: [NodeId; 2]) -> Self {
        let (mut facts, mut used) = (nest.facts.clone(), BTreeSet::new());
        own.iter().for_each(|&index| facts.learn_running(graph, index));
        let nodes = graph.reachable(values.to_vec());
        let args = nodes.iter().flat_map(|&node| graph[node].args.iter().copied());
        let shared = args.filter(|&arg| !used.insert(arg)).collect();
        let (columns, spellings, regrouped) = Default::default();
        Self {
            any_column: anywhere(graph),
            graph,
            nest,
            own,
            facts,
            shared,
            columns,
            spellings,
            regrouped,
        }
    }

    fn column(&mut self, node: NodeId) -> Column {
        let along = self.own[COLUMNS];
        if !self.graph[node].depends_on(self.graph.dep_of(along)) {
            return Column::None;
        }
        if let Some(&known) = self.columns.get(&node) {
            return known;
        }
        let Node { op, traits, linear, args, .. } = self.graph[node].clone();
        let column = match self.graph.step_along(&linear, along) {
            Some(1) if !traits.effectful && linear.constant.abs() <= crate::limits::OFFSET => {
                Column::At(linear.constant)
            }
            _ if matches!(op, Op::Index(_)) => Column::Several,
            _ => args.iter().fold(Column::None, |so_far, &arg| match (so_far, self.column(arg)) {
                (Column::None, only) | (only, Column::None) => only,
                (a, b) if a == b => a,
                _ => Column::Several,
            }),
        };
        self.columns.insert(node, column);
        column
    }

    /// The offset of `node`, if a ring could hold it.
    fn offset(&mut self, node: NodeId) -> Option<i128> {
        let Column::At(offset) = self.column(node) else { return None };
        let is_movable = self.nest.is_movable(self.graph, node, &self.own);
        (self.graph[node].traits.effectful && is_movable).then_some(offset)
    }

    /// `node`, moved `by` columns along the row.
    fn moved(&mut self, node: NodeId, by: i128, spelling: Spelling) -> NodeId {
        let Node { op, ty, args, .. } = self.graph[node].clone();
        if node == self.own[COLUMNS] {
            let column = if spelling == Spelling::Anywhere { self.any_column } else { node };
            return self.graph.add_int(column, by);
        } else if args.is_empty() || matches!(op, Op::Index(_)) {
            return node;
        } else if let Some(&known) = self.spellings.get(&(node, by, spelling)) {
            return known;
        }
        let args = Vec::from_iter(args.iter().map(|&arg| self.moved(arg, by, spelling)));
        let graph = &mut *self.graph;
        let passes = matches!(op, Op::Border(_) | Op::Inside)
            && (spelling == Spelling::Outline
                || spelling == Spelling::Settled
                    && self.facts.proves_inside(graph, args[0], args[1]));
        let mut new = match op {
            _ if spelling == Spelling::Anywhere => graph.with_args(node, &args),
            Op::Border(_) if passes => args[0],
            Op::Inside if passes => graph.bool(true),
            Op::Load { array, .. } => graph.load(array, &args, false),
            Op::Stage { stage, .. } => graph.make(Op::Stage { stage, guarded: false }, &args, ty),
            _ => graph.with_args(node, &args),
        };
        if ty == Ty::Int && !graph[new].traits.effectful && !graph[new].traits.data {
            new = graph.collected(new);
        }
        self.spellings.insert((node, by, spelling), new);
        new
    }

    fn regrouped(&mut self, node: NodeId) -> NodeId {
        let Node { op, args, .. } = self.graph[node].clone();
        let is_closed = matches!(
            op,
            Op::Load { .. } | Op::Stage { .. } | Op::Index(_) | Op::Reduce(_) | Op::Fold
        );
        if is_closed || self.column(node) != Column::Several {
            return node;
        }
        if let Some(&known) = self.regrouped.get(&node) {
            return known;
        }
        let new = self.by_columns(node).unwrap_or_else(|| {
            let args = Vec::from_iter(args.iter().map(|&arg| self.regrouped(arg)));
            self.graph.with_args(node, &args)
        });
        self.regrouped.insert(node, new);
        new
    }

    /// A sum or a chain with the terms of each column together, if two columns are then alike.
    fn by_columns(&mut self, node: NodeId) -> Option<NodeId> {
        let Node { op, ty, traits, range, .. } = self.graph[node];
        let (op, sum) = match (op, ty) {
            _ if traits.assumed || !range.is_bounded() => return None,
            (Op::Add | Op::Sub, Ty::Int) => (Op::Add, Sum::of(self.graph, node)),
            (Op::Min | Op::Max, Ty::Int) | (Op::And | Op::Or, Ty::Bool) => {
                let terms = operands(self.graph, node, &|part| self.shared.contains(&part));
                (op, Sum { terms: terms.into_iter().map(|term| (term, 1)).collect(), constant: 0 })
            }
            _ => return None,
        };
        let (mut columns, mut rest) = (BTreeMap::<i128, Vec<_>>::new(), Vec::new());
        for (term, weight) in sum.terms {
            match self.offset(term) {
                Some(offset) => {
                    let outline = self.moved(term, -offset, Spelling::Outline);
                    columns.entry(offset).or_default().push((outline, term, weight));
                }
                None => rest.push((term, weight)),
            }
        }
        let (mut outlines, mut has_alike, mut parts) = (BTreeSet::new(), false, Vec::new());
        for mut column in columns.into_values() {
            column.sort_unstable();
            let common = column.iter().fold(0, |all, term| gcd(all, term.2)) * column[0].2.signum();
            let outline = Vec::from_iter(column.iter().map(|term| (term.0, term.2 / common)));
            has_alike |= column.len() > 1 && !outlines.insert(outline);
            parts.push((Vec::from_iter(column.iter().map(|it| (it.1, it.2 / common))), common));
        }
        has_alike.then_some(())?;
        let mut terms = Vec::new();
        for (column, weight) in parts {
            terms.push((combined(self.graph, op, &column)?, weight));
        }
        terms.extend(rest.into_iter().map(|(term, weight)| (self.regrouped(term), weight)));
        let total = combined(self.graph, op, &terms)?;
        let total = if op == Op::Add { self.graph.add_int(total, sum.constant) } else { total };
        range.contains(self.graph[total].range).then_some(total)
    }

    /// Each expression that `values` compute at several offsets: at `any_column`, and its uses.
    fn recurring(mut self, values: &[NodeId]) -> Vec<(NodeId, Vec<(NodeId, i128)>)> {
        let (mut pending, mut seen) = (values.to_vec(), BTreeSet::new());
        let mut alike = BTreeMap::<NodeId, Vec<(NodeId, i128)>>::new();
        while let Some(node) = pending.pop() {
            let Node { op, args, .. } = self.graph[node].clone();
            if !seen.insert(node) || self.column(node) == Column::None {
                continue;
            }
            // A weight belongs to the offset, and not to the column.
            let is_weighted = matches!(op, Op::Mul | Op::Shl | Op::Neg)
                && args.iter().filter(|&&arg| self.column(arg) != Column::None).count() == 1;
            match self.offset(node).filter(|_| !is_weighted) {
                Some(offset) => {
                    let outline = self.moved(node, -offset, Spelling::Outline);
                    alike.entry(outline).or_default().push((node, offset));
                }
                None if matches!(op, Op::Index(_) | Op::Reduce(_) | Op::Fold) => {}
                None => pending.extend(args.iter()),
            }
        }
        alike.into_values().filter_map(|uses| self.confirmed(uses)).collect()
    }

    /// Those of `uses` that do equal the outermost one, whose border tests are the most complete.
    fn confirmed(
        &mut self,
        mut uses: Vec<(NodeId, i128)>,
    ) -> Option<(NodeId, Vec<(NodeId, i128)>)> {
        let (outermost, from) = uses.iter().copied().max_by_key(|&(_, offset)| offset.abs())?;
        let each = cost::own_operations(self.graph, &[outermost]);
        let repays = |count: usize| (count as i128 - 1) * each > count as i128 + 1;
        (repays(uses.len()) && self.graph[outermost].elem().bits() <= 32).then_some(())?;
        uses.retain(|&(node, offset)| {
            self.moved(outermost, offset - from, Spelling::Settled)
                == self.moved(node, 0, Spelling::Settled)
        });
        let offsets = BTreeSet::from_iter(uses.iter().map(|&(_, offset)| offset));
        repays(offsets.len()).then(|| (self.moved(outermost, -from, Spelling::Anywhere), uses))
    }
}

/// `terms`, each times its weight, joined by `op` in their order.
fn combined(graph: &mut Graph, op: Op, terms: &[(NodeId, i128)]) -> Option<NodeId> {
    let weighted =
        |&(term, weight)| if weight == 1 { term } else { graph.with_int(Op::Mul, term, weight) };
    let terms = Vec::from_iter(terms.iter().map(weighted));
    terms.into_iter().reduce(|total, term| graph.binary(op, total, term))
}
