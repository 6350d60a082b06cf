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
        &self,
        axis: &Axis,
        [start, end]: [NodeId; 2],
        column: NodeId,
        facts: &Facts,
    ) -> bool {
        let (&Strip { first, width, last_end, .. }, Range { lo, hi }) = (self.strip, axis.ahead);
        let in_strip =
            [(first, lo, column), (column, 1 - hi - width, first), (column, 1 - hi, last_end)];
        let orders = [&in_strip[..], &[(start, 0, column), (column, 1, end)]].concat();
        orders.into_iter().all(|(low, gap, high)| facts.proves_order(self.graph, low, gap, high))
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
        possible_rows(graph, row, facts).into_iter().all(|Rows { floors, ceilings, facts }| {
            let proves = |low, gap, high| facts.proves_order(graph, low, gap, high);
            let below = [(start, 0), (self.first_step, axis.ahead.hi), (newest, 1 - depth)];
            below.into_iter().all(|(low, gap)| floors.iter().any(|&row| proves(low, gap, row)))
                && [ahead, last]
                    .into_iter()
                    .all(|high| ceilings.iter().any(|&row| proves(row, 0, high)))
        })
    }
}

/// Where `facts` hold, a row is at least each of `floors` and at most each of `ceilings`.
struct Rows {
    floors: Vec<NodeId>,
    ceilings: Vec<NodeId>,
    facts: Facts,
}

/// The prover knows of a border form only that it stays on its axis.
fn possible_rows(graph: &mut Graph, row: NodeId, facts: &Facts) -> Vec<Rows> {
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
    let cases = [
        (vec![(zero, 0, at), (at, 0, last)], vec![at], vec![at]),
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
