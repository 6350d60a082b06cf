//! A ring whose stage crops, pools or enlarges other stages, as a level of a pyramid does. Its
//! filling is a nest with a [`Pace`] and rings of its own, whose strip lies under this ring's.
//!
//! ```text
//! small[y, x] = blurred[2 * y, 2 * x]
//!     for a row of `small` { two more rows of `blurred`;  for x in the strip { small[..] = .. } }
//! ```

use super::choice::{Fill, Reader};
use super::rings::{Builder, Step};
use super::strips::Strip;
use super::*;

pub struct Feed {
    pub nest: Nest,
    pub choice: Choice,
}

impl Feed {
    /// Gives `None` unless `reader`, a ring of `outer`, moves at a pace through stages that repay
    /// rings, and literals bound how many columns of those a strip needs.
    pub fn of(
        graph: &mut Graph,
        target: Target,
        outer: &Nest,
        reader: &Reader,
        least_worth: i128,
    ) -> Option<Self> {
        let (ring, &[value]) = (reader.ring.as_ref()?, &reader.values[..]) else { return None };
        let own = reader.axes.map(|axis| axis.index);
        // A feed may read ahead of its row, which a ring of `outer` would not have yet.
        let is_a_ring = |dep: &Dep| matches!(*dep, Dep::Array(array) if matches!(graph.arrays[array.0].storage, Storage::Ring(_)));
        (graph[value].traits.staged && !graph[value].deps.iter().any(is_a_ring)).then_some(())?;

        let row = if outer.has[ROWS] { own[ROWS] } else { graph.int(0) };
        let place = graph.load(ring.array, &[row, own[COLUMNS]], false);
        let nest = outer.feeding(graph, own, Stmt::set(place, value))?;
        nest.paces[COLUMNS].rate?;
        let choice = Choice::new(graph, target, &nest, least_worth)?;
        (!choice.rings().is_empty()
            && chooser::has_a_value_anywhere(graph, &choice.readers[0].values))
        .then_some(Self { nest, choice })
    }

    /// How wide its strip is, under `columns` of the ring that it fills.
    pub fn width(&self, columns: i128) -> i128 {
        self.nest.paces[COLUMNS].extent(columns.max(1)).expect("a feed has a rate")
    }
}

impl Builder<'_> {
    /// The `row` of a ring that has a `feed`. Gives `None` if its reads cannot all be proved.
    pub fn fed_row(&mut self, fill: Fill, feed: &Feed, row: NodeId) -> Option<Vec<Stmt>> {
        let [rows, columns] = fill.axes;
        // The feed counts on being asked for each row from the first.
        self.facts
            .proves_order(self.graph, self.first_step, rows.ahead.hi, rows.computed[0])
            .then_some(())?;
        let ([from, to], graph) = (self.needed(&columns, columns.computed), &mut *self.graph);
        let (has_columns, name) =
            (graph.less(from, to), graph.index_name(columns.index).to_owned());
        let index = graph.new_index(&name, from, to);
        let [start, end, own] =
            [from, to, index].map(|along| graph.binary(Op::Add, self.strip.first, along));
        let [first, last_end] = feed.nest.paces[COLUMNS].span_of(graph, [start, end]);
        let width = feed.width(fill.columns(self.strip.width));
        let strip =
            Strip { index: self.strip.index, first, last_end, width, spacing: 0, own: None };

        // The prover need not find again that a part of the feed's columns has a part of its span.
        let (mut facts, span) = (feed.nest.facts.clone(), feed.nest.span(graph, COLUMNS));
        for (low, gap, high) in [(span[0], 0, first), (first, 1, last_end), (last_end, 0, span[1])]
        {
            facts.learn_order(graph, low, gap, high);
        }
        facts.learn(graph, has_columns, true);
        let mut inner = Builder::new(graph, &feed.nest, self.checks, &strip, facts, &feed.choice)?;
        let own = inner.own_columns(index, own);
        let step = inner.step(&feed.choice, &own)?;
        let Step { ahead, fills, own } = inner.catching_up(step, row);
        Some(self.branch(has_columns, |this, has_columns| match has_columns {
            true => [ahead.clone(), fills.clone(), this.safely(own.clone())].concat(),
            false => Vec::new(),
        }))
    }
}
