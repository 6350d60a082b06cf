//! Proves that each read of a ring finds the element that it means: that the element's row has been
//! written and not yet replaced, and that the strip has its column.
//!
//! It takes from the schedule only which rows and columns each ring is filled at. How `chooser`
//! arrived at those, and at the depths, plays no part.

use super::choice::{Axis, Fill};
use super::strips::Strip;
use super::taps::Outside;
use super::*;
use std::collections::BTreeSet;

/// Follows one step down the rows, with the rings still at the rows and columns of their stages.
pub struct Coverage<'a> {
    graph: &'a mut Graph,
    rings: &'a [Fill<'a>],
    first_step: NodeId,
    step: NodeId,
    strip: &'a Strip,
    /// The rings that have got this step's row, and those that are getting it.
    filled: BTreeSet<ArrayId>,
    filling: &'a [ArrayId],
}

impl<'a> Coverage<'a> {
    pub fn new(
        graph: &'a mut Graph,
        rings: &'a [Fill],
        [first_step, step]: [NodeId; 2],
        strip: &'a Strip,
    ) -> Self {
        Self { graph, rings, first_step, step, strip, filled: BTreeSet::new(), filling: &[] }
    }

    /// `part` is the next part of the step, which gives `filling` their newest row.
    pub fn holds_for(&mut self, part: &[Stmt], filling: &'a [ArrayId], facts: &Facts) -> bool {
        self.filling = filling;
        let holds = self.block(part, facts);
        self.filled.extend(filling);
        holds
    }

    fn block(&mut self, body: &[Stmt], facts: &Facts) -> bool {
        body.iter().all(|stmt| match *stmt {
            Stmt::For(ref nest) => {
                let mut inside = facts.clone();
                inside.learn_running(self.graph, nest.index);
                self.block(&nest.body, &inside)
            }
            Stmt::If { condition, ref then, ref otherwise } => {
                self.reads(vec![condition], facts)
                    && [(then, true), (otherwise, false)].into_iter().all(|(arm, holds)| {
                        let mut inside = facts.clone();
                        if !self.graph[condition].traits.data {
                            inside.learn(self.graph, condition, holds);
                        }
                        self.block(arm, &inside)
                    })
            }
            Stmt::Let { .. } => self.reads(stmt.nodes(), facts),
            Stmt::Set { place, value, .. } => {
                self.reads([&[value], &self.graph[place].args[..]].concat(), facts)
            }
        })
    }

    fn reads(&mut self, roots: Vec<NodeId>, facts: &Facts) -> bool {
        let mut proved = BTreeSet::new();
        self.graph.accesses(self.graph.reachable_with_bounds(roots)).into_iter().all(|read| {
            let array = self.graph.array_id(read);
            let Some(fill) = self.rings.iter().find(|fill| fill.ring.array == array) else {
                return true;
            };
            let ([row, column], [rows, columns]) =
                ([ROWS, COLUMNS].map(|axis| self.graph[read].args[axis]), fill.axes);
            let (lead, depth) = (rows.ahead.hi, fill.ring.depth);
            // A loop that fills others too reads a late ring before it stores to it.
            let is_own =
                self.filling.contains(&array) && (!fill.ring.is_late || self.filling.len() == 1);
            // A running sum reads the row before its own as it replaces that, and a border copies
            // only what has been computed.
            let (held, columns_held) = match self.filled.contains(&array) {
                true => ((lead, depth), columns.used),
                false if is_own => ((lead, 2), columns.computed),
                false => ((lead - 1, depth), columns.used),
            };
            (!proved.insert((array, ROWS, row)) || self.has_row(&rows, held, row, facts))
                && (!proved.insert((array, COLUMNS, column))
                    || self.has_column(&columns, columns_held, column, facts))
        })
    }

    fn has_column(
        &mut self,
        axis: &Axis,
        [start, end]: [NodeId; 2],
        column: NodeId,
        facts: &Facts,
    ) -> bool {
        let (&Strip { first, width, last_end, .. }, Range { lo, hi }) = (self.strip, axis.ahead);
        let [least, most] = without_clamps(self.graph, column, first, facts);
        let in_strip =
            [(first, lo, least), (most, 1 - hi - width, first), (most, 1 - hi, last_end)];
        let graph = &*self.graph;
        let proves = |low, gap, high| facts.proves_order(graph, low, gap, high);
        in_strip.into_iter().all(|(low, gap, high)| proves(low, gap, high))
            && by_sides(graph, start, Op::Max, &|start| proves(start, 0, least))
            && by_sides(graph, end, Op::Min, &|end| proves(most, 1, end))
    }

    /// The ring has the last `depth` rows that it was given, up to `lead` ahead of the step.
    fn has_row(
        &mut self,
        axis: &Axis,
        (lead, depth): (i128, i128),
        row: NodeId,
        facts: &Facts,
    ) -> bool {
        let [start, end] =
            if let Outside::Value(_) = axis.outside { axis.used } else { axis.computed };
        let graph = &mut *self.graph;
        let (ahead, last) = (graph.shifted(self.step, lead), graph.shifted(end, -1));
        let newest = graph.binary(Op::Min, ahead, last);
        possible_rows(graph, row, self.step, facts).into_iter().all(
            |Rows { floors, ceilings, facts }| {
                let below = [(start, 0), (self.first_step, axis.ahead.hi), (newest, 1 - depth)];
                let proves = |low, gap, high| facts.proves_order(graph, low, gap, high);
                let is_above = |low, gap| floors.iter().any(|&row| proves(low, gap, row));
                let is_below = |high, gap| ceilings.iter().any(|&row| proves(row, gap, high));
                below
                    .into_iter()
                    .all(|(low, gap)| by_sides(graph, low, Op::Max, &|low| is_above(low, gap)))
                    && is_below(ahead, 0)
                    && by_sides(graph, end, Op::Min, &|end| {
                        is_below(end, 1) || proves(ahead, 1, end)
                    })
            },
        )
    }
}

/// Whether `holds` of `end`, or else of both its sides if it is an `op`. Each may follow from
/// another fact.
fn by_sides(graph: &Graph, end: NodeId, op: Op, holds: &dyn Fn(NodeId) -> bool) -> bool {
    holds(end) || graph[end].op == op && graph[end].args.iter().all(|&side| holds(side))
}

/// The least and the most that `position` can be, with each clamp that it adds to `origin` at one
/// of its limits. The prover would spend its steps on what lies between them.
fn without_clamps(
    graph: &mut Graph,
    position: NodeId,
    origin: NodeId,
    facts: &Facts,
) -> [NodeId; 2] {
    let mut ends = [position; 2];
    for (clamp, weight) in graph.difference(position, origin).map_or(Vec::new(), |sum| sum.terms) {
        let &[inner, limit] = &graph[clamp].args[..] else { continue };
        let limits = match (graph[clamp].op, graph[inner].op, &graph[inner].args[..]) {
            (Op::Min, Op::Max, &[_, other]) => [other, limit],
            (Op::Max, Op::Min, &[_, other]) => [limit, other],
            _ => continue,
        };
        if weight == 1 && facts.proves_order(graph, limits[0], 0, limits[1]) {
            ends = [0, 1].map(|end| {
                let moved = graph.binary(Op::Add, ends[end], limits[end]);
                graph.gap(moved, clamp, 0)
            });
        }
    }
    ends
}

/// Where `facts` hold, a row is at least each of `floors` and at most each of `ceilings`.
struct Rows {
    floors: Vec<NodeId>,
    ceilings: Vec<NodeId>,
    facts: Facts,
}

/// The prover knows of a border form only that it stays on its axis.
fn possible_rows(graph: &mut Graph, row: NodeId, step: NodeId, facts: &Facts) -> Vec<Rows> {
    let (Op::Border(border), &[at, size]) = (graph[row].op, &graph[row].args[..]) else {
        return vec![Rows { floors: vec![row], ceilings: vec![row], facts: facts.clone() }];
    };
    let (zero, last) = (graph.int(0), graph.shifted(size, -1));
    let twice = graph.with_int(Op::Mul, last, 2);
    let [furthest_down, furthest_up] = match border {
        Border::Edge => [zero, last],
        Border::Periodic => [last, zero],
        // A mirror image lies no further inside than the position lies outside.
        Border::Reflect | Border::Symmetric => [graph.gap(zero, at, 0), graph.gap(twice, at, 0)],
    };
    let [least, most] = without_clamps(graph, at, step, facts);
    // The prover uses the end of a loop only to remove its index, and here it needs the reverse.
    let mut facts = facts.clone();
    let bottom = graph[step].args.last().map(|&bottom| (step, 1, bottom));
    for (low, gap, high) in [(zero, 0, step), (step, 1, size)].into_iter().chain(bottom) {
        if facts.proves_order(graph, low, gap, high) {
            facts.learn_order(graph, low, gap, high);
        }
    }
    let cases = [
        (vec![(zero, 0, at), (at, 0, last)], vec![least, at], vec![most, at]),
        (vec![(at, 1, zero)], vec![zero], vec![furthest_down, last]),
        (vec![(last, 1, at)], vec![furthest_up, zero], vec![last]),
    ];
    let possible = |(orders, floors, ceilings)| {
        let mut facts = facts.clone();
        for (low, gap, high) in orders {
            (!facts.proves_order(graph, high, 1 - gap, low)).then_some(())?;
            facts.learn_order(graph, low, gap, high);
        }
        Some(Rows { floors, ceilings, facts })
    };
    cases.into_iter().filter_map(possible).collect()
}
