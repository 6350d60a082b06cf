//! Takes a window whose columns are alike in two steps, through a line on the stack. Each step is a
//! short loop over whole vectors, and a border costs only the columns that lie outside.
//!
//! ```text
//! for x in 0..W { out[y, x] = max(|i in -1..=1, j in -1..=1| a[y + i, edge(x + j)]) }
//!     for x in -1..W + 1 { line[x + 1] = max(|i in -1..=1| a[y + i, edge(x)]) }
//!     for x in 0..W { out[y, x] = max(line[x], line[x + 1], line[x + 2]) }
//! ```

use super::*;
use crate::normalize::{Sum, gcd, operands};
use crate::target::Backend;
use std::cmp::Ordering;
use std::collections::BTreeMap;

/// About the stack that a line takes. A longer row goes through in strips.
const LINE_BYTES: i128 = 1024;
const LINE_BYTES_ON_A_HOST: i128 = 4096;
/// The fewest terms that repay storing and loading the columns.
const FEWEST_TERMS: usize = 20;
/// The same where one scalar element of a border takes as long as a few vectors.
const FEWEST_TERMS_WITH_BORDERS: usize = 9;

type Terms = Vec<(NodeId, i128)>;

/// `rest`, combined by `op` with each weight times the column at its offset.
struct Window {
    node: NodeId,
    op: Op,
    /// At the first offset. The others follow it one by one.
    column: NodeId,
    first_offset: i128,
    weights: Vec<i128>,
    rest: Sum,
}

impl Planner<'_> {
    pub(super) fn separate_windows(&mut self, body: Vec<Stmt>) -> Vec<Stmt> {
        self.outermost_loops(body, &mut |planner, nest| {
            let separated = match &nest.body[..] {
                // With the strips outside, their bounds are not worked out again for each row.
                [Stmt::For(row)]
                    if planner.can_interleave(nest)
                        && row.is_innermost()
                        && !row.is_slow_path() =>
                {
                    planner.separated(row, Some(nest))
                }
                _ => nest.is_innermost().then(|| planner.separated(nest, None))?,
            };
            separated.map(|stmt| vec![stmt])
        })
    }

    fn separated(&mut self, nest: &Loop, rows: Option<&Loop>) -> Option<Stmt> {
        let Window { node, op, column, first_offset, weights, rest } = self.window(nest)?;
        let (elem, span) = (self.graph[column].elem(), weights.len() as i128 - 1);
        let bytes = if self.target.microcontroller { LINE_BYTES } else { LINE_BYTES_ON_A_HOST };
        let longest = self.graph.count_range(&[nest.index]).hi;
        let size = (8 * bytes / i128::from(elem.bits())).min(longest);
        (elem.bits() <= 32 && size > 2 * span).then_some(())?;
        let (strip, first, end) = self.blocks("strip", nest, size);

        // A strip that stops just short of the row's end has room for the whole border too.
        let graph = &mut *self.graph;
        let line = graph.add_scratch("line".into(), elem, size + 2 * span, graph[column].range);
        let entry = |graph: &mut Graph, at: NodeId, offset: i128| {
            let at = graph.gap(at, first, offset);
            graph.load(line, &[at], false)
        };
        let (lo, hi) = graph.loop_bounds(nest.index);
        let mut columns_of =
            |from, to| (graph.shifted(from, first_offset), graph.shifted(to, first_offset + span));
        let (all, needed) = (columns_of(lo, hi), columns_of(first, end));
        let index = graph.new_index("column", all.0, all.1);
        let at = graph.shifted(index, -first_offset);
        let fill =
            Stmt::set(entry(graph, index, -first_offset), graph.replace(column, nest.index, at));
        let columns =
            Loop { kind: LoopKind::Elements, ..nest.like(index, Role::Whole, vec![fill]) };

        let entries =
            weights.into_iter().zip(0..).map(|(weight, at)| (entry(graph, nest.index, at), weight));
        let terms = entries.chain(rest.terms).collect();
        let across = combined(graph, op, Sum { terms, constant: rest.constant });
        let mut from_line = Substitution::of(graph, [(node, across)]);
        let body =
            graph.map_nodes(nest.body.clone(), &mut |graph, node| from_line.node(graph, node));
        let across = graph.part_of_loop(&Loop { body, ..nest.clone() }, first, end, nest.role);

        // In a row that is wider than the window, the borders can be written out.
        let (width, length) = (graph.int(span), graph.gap(hi, lo, 0));
        let (condition, outside) = (graph.less(width, length), self.given.clone());
        self.given.learn(self.graph, condition, true);
        let filling = self.columns_for_strip(&columns, strip, needed, span);
        self.given = outside;
        let mut body = [filling?, vec![Stmt::For(across)]].concat();
        if let Some(rows) = rows {
            let each_row = [Stmt::For(Loop { body, ..rows.clone() })];
            body = Substitution::default().block(self.graph, &each_row);
        }
        let then = vec![Stmt::For(nest.like(strip, Role::Tiles, body))];
        let otherwise =
            vec![Stmt::For(Loop { role: Role::Fallback, ..rows.unwrap_or(nest).clone() })];
        Some(Stmt::If { condition, then, otherwise })
    }

    /// The part `from..to` of a loop over all columns, and each of its borders if that meets it.
    fn columns_for_strip(
        &mut self,
        all: &Loop,
        strip: NodeId,
        (from, to): (NodeId, NodeId),
        span: i128,
    ) -> Option<Vec<Stmt>> {
        let parts = self.split(all).unwrap_or_else(|| vec![all.clone()]);
        let middle = parts.iter().position(|part| part.role != Role::Border)?;
        let [(lo, hi), (start, stop)] =
            [all, &parts[middle]].map(|nest| self.graph.loop_bounds(nest.index));
        let is_narrow =
            |(a, b)| self.graph.difference(b, a)?.as_constant().filter(|&width| width <= span);
        [(lo, start), (stop, hi)].into_iter().try_for_each(|ends| is_narrow(ends).map(drop))?;
        self.given.proves_order(self.graph, start, 1, stop).then_some(())?;
        let parts = self
            .written_out(all, &parts)
            .unwrap_or_else(|| parts.into_iter().map(Stmt::For).collect());

        let graph = &mut *self.graph;
        let (from, until) = (graph.binary(Op::Max, from, start), graph.binary(Op::Min, to, stop));
        // A strip always meets the interior. Knowing that keeps its index within a word.
        let until = graph.unary(Op::Assume(graph[start].range.union(graph[stop].range)), until);
        let one = graph.int(1);
        let for_strip = |(at, part): (usize, Stmt)| {
            let condition = match at.cmp(&middle) {
                Ordering::Less => graph.less(strip, one),
                Ordering::Greater => graph.less(stop, to),
                Ordering::Equal => {
                    let nest = part.as_loop()?;
                    return Some(Stmt::For(graph.part_of_loop(nest, from, until, nest.role)));
                }
            };
            Some(Stmt::If { condition, then: vec![part], otherwise: Vec::new() })
        };
        parts.into_iter().enumerate().map(for_strip).collect()
    }

    /// The largest window in `nest` that may be worked out ahead of it.
    fn window(&mut self, nest: &Loop) -> Option<Window> {
        let graph = &mut *self.graph;
        let nodes = graph.nodes_in(&nest.body);
        let is_dear = |op: Op| match self.target.backend {
            Backend::Helium => matches!(op, Op::Border(_) | Op::Inside),
            // Only `pad`, whose scalar code has a branch for each term.
            Backend::X86 => op == Op::Inside,
            Backend::Dsp | Backend::Portable => false,
        };
        let moves = |node: NodeId| graph[node].depends_on(graph.dep_of(nest.index));
        let has_dear_borders = nodes.iter().any(|&node| is_dear(graph[node].op) && moves(node));
        let fewest = if has_dear_borders { FEWEST_TERMS_WITH_BORDERS } else { FEWEST_TERMS };
        let suits = graph.accesses(nodes.clone()).len() >= fewest
            && graph[nest.index]
                .args
                .iter()
                .all(|&end| !graph[end].traits.data && !graph[end].traits.effectful)
            && VectorLoop::of(graph, nest).is_ok();
        suits.then_some(())?;

        let (changed, certain) =
            (graph.changed_by(&nest.body), simplify::pinned_and_certain(graph, &nest.body));
        let mut inner_parts = std::collections::BTreeSet::new();
        for node in nodes.into_iter().rev() {
            let graph = &*self.graph;
            let Node { op, ty, traits, ref args, .. } = graph[node];
            let op = if op == Op::Sub { Op::Add } else { op };
            if ty != Ty::Int || !matches!(op, Op::Add | Op::Min | Op::Max) {
                continue;
            }
            inner_parts.extend(args.iter().copied().filter(|&arg| graph[arg].op == op));
            let is_movable = graph.is_invariant(node, &changed)
                && !traits.assumed
                && (!traits.pinned || certain.contains(&node));
            if inner_parts.contains(&node) || !is_movable {
                continue;
            }
            let sum = match op {
                Op::Add => Sum::of(graph, node),
                _ => Sum {
                    terms: operands(graph, node, &|_| false)
                        .into_iter()
                        .map(|term| (term, 1))
                        .collect(),
                    constant: 0,
                },
            };
            if sum.terms.len() >= fewest
                && let Some(window) = self.by_columns(nest, node, op, sum)
            {
                return Some(window);
            }
        }
        None
    }

    fn by_columns(&mut self, nest: &Loop, node: NodeId, op: Op, sum: Sum) -> Option<Window> {
        let (mut columns, mut rest) = (BTreeMap::<i128, Terms>::new(), Vec::new());
        for (term, weight) in sum.terms {
            match offset(self.graph, term, nest.index) {
                Some(offset) => columns.entry(offset).or_default().push((term, weight)),
                None => rest.push((term, weight)),
            }
        }
        let ((&first_offset, first), (&last_offset, _)) =
            (columns.first_key_value()?, columns.last_key_value()?);
        let is_whole = last_offset - first_offset + 1 == columns.len() as i128;
        (is_whole && columns.len() >= 3 && first.len() >= 3).then_some(())?;
        let common = first.iter().fold(0, |common, term| gcd(common, term.1)) * first[0].1.signum();
        let column = Vec::from_iter(first.iter().map(|&(term, weight)| (term, weight / common)));

        let mut facts = self.given.clone();
        facts.learn_running(self.graph, nest.index);
        let mut weights = Vec::new();
        for (offset, own) in &columns {
            let at = self.graph.shifted(nest.index, offset - first_offset);
            let mut moved = Substitution::of(self.graph, [(nest.index, at)]);
            let moved = column
                .iter()
                .map(|&(term, weight)| (moved.node(self.graph, term), weight))
                .collect();
            let [moved, own] = [moved, own.clone()].map(|terms| self.comparable(terms, &facts));
            let weight = own[0].1 / moved[0].1;
            let scaled = moved.iter().map(|&(term, by)| (term, by.saturating_mul(weight)));
            scaled.eq(own).then(|| weights.push(weight))?;
        }
        let column = combined(self.graph, op, Sum { terms: column, constant: 0 });
        Some(Window {
            node,
            op,
            column,
            first_offset,
            weights,
            rest: Sum { terms: rest, constant: sum.constant },
        })
    }

    /// `terms` in one spelling and one order, without the border tests that `facts` decide.
    fn comparable(&mut self, terms: Terms, facts: &Facts) -> Terms {
        let as_statement = |&(term, _): &(NodeId, i128)| Stmt::set(term, term);
        let body = self.simplify_under(terms.iter().map(as_statement).collect(), facts);
        let spelled = self.normalize(body).into_iter().map(|stmt| stmt.nodes()[0]);
        let mut terms = Vec::from_iter(spelled.zip(terms.iter().map(|term| term.1)));
        terms.sort_unstable();
        terms
    }
}

/// How far along the row from `index` the first element is that `term` reads.
fn offset(graph: &Graph, term: NodeId, index: NodeId) -> Option<i128> {
    let at = *graph[*graph.accesses(graph.reachable([term])).first()?].args.last()?;
    let at = if let Op::Border(_) = graph[at].op { graph[at].args[0] } else { at };
    let linear = &graph[at].linear;
    (graph.step_along(linear, index) == Some(1) && linear.constant.abs() < 1 << 20)
        .then_some(linear.constant)
}

fn combined(graph: &mut Graph, op: Op, sum: Sum) -> NodeId {
    if op == Op::Add {
        return sum.node(graph);
    }
    sum.terms[1..].iter().fold(sum.terms[0].0, |all, term| graph.binary(op, all, term.0))
}
