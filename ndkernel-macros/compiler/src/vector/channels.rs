//! A loop that does the same to each channel of a packed pixel is one flat loop over all of them.
//!
//! ```text
//! for x in 0..W { out[x, 0] = j * a[x, 0];  out[x, 1] = k * a[x, 1] }
//!     for i in 0..2 * W { out[0, i] = [j, k][i % 2] * a[0, i] }
//! ```

use super::merge::{Merger, along_memory};
use super::{Recurrences, Store, Total, VectorLoop};
use crate::analysis::walk::Walk;
use crate::ir::*;
use crate::normalize::operands;

const MOST_CHANNELS: i128 = 8;

impl VectorLoop {
    pub fn by_channels(&self, graph: &mut Graph) -> Option<(Self, Recurrences)> {
        self.searches.is_empty().then_some(())?;
        let places = self.stores.iter().map(|store| store.place);
        let accesses = graph.accesses(graph.reachable(self.roots().into_iter().chain(places)));
        let step = |access| {
            if let Walk::Step(step) = graph.walk(access, self.index) { Some(step) } else { None }
        };
        let channels = accesses
            .into_iter()
            .find_map(step)
            .filter(|step| (2..=MOST_CHANNELS).contains(step))?;
        let (lo, hi) = graph.loop_bounds(self.index);
        let (zero, pixels) = (graph.int(0), graph.gap(hi, lo, 0));
        let (name, count) =
            (graph.index_name(self.index).to_owned(), graph.with_int(Op::Mul, pixels, channels));
        let flat = graph.new_index(&name, zero, count);
        let walker = |graph: &mut Graph, pixel: &[NodeId]| self.flat_access(graph, pixel, flat);
        let mut merger = Merger::new(self.index, flat, self.stored_arrays(graph), &walker);

        let (mut stores, mut waiting) = (Vec::new(), self.stores.clone());
        while let Some(&Store { place: first, .. }) = waiting.first() {
            let pixel = |channel| {
                let is_it = |store: &Store| graph.distance(first, store.place) == Some(channel);
                let at = waiting.iter().position(is_it)?;
                Some(waiting.remove(at))
            };
            let pixel = (0..channels).map(pixel).collect::<Option<Vec<_>>>()?;
            let mut merged = |part: fn(&Store) -> Option<NodeId>| {
                merger.merged(graph, &pixel.iter().map(part).collect::<Option<Vec<_>>>()?)
            };
            stores.push(Store {
                place: merged(|store| Some(store.place))?,
                value: merged(|store| Some(store.value))?,
                condition: match pixel.iter().any(|store| store.condition.is_some()) {
                    true => Some(merged(|store| store.condition)?),
                    false => None,
                },
            });
        }
        let total = |total: &Total| {
            (graph[total.term].op == total.op).then_some(())?;
            let terms = operands(graph, total.term, &|_| false);
            (terms.len() as i128 == channels).then_some(())?;
            Some(Total { term: merger.merged(graph, &terms)?, ..*total })
        };
        let totals = self.totals.iter().map(total).collect::<Option<_>>()?;
        Some((Self { index: flat, stores, totals, searches: Vec::new() }, merger.cycles))
    }

    /// The access that goes through each channel of each `pixel` as `flat` counts.
    fn flat_access(&self, graph: &mut Graph, pixel: &[NodeId], flat: NodeId) -> Option<NodeId> {
        let (first, channels) = (pixel[0], pixel.len() as i128);
        // No channel's store may come between another's load and its store.
        let is_harmless = |store: &Store| {
            graph.dep_of(store.place) != graph.dep_of(first)
                || graph
                    .distance(first, store.place)
                    .is_some_and(|gap| (0..channels).contains(&gap))
        };
        self.stores.iter().all(is_harmless).then_some(())?;
        (graph.walk(first, self.index) == Walk::Step(channels)).then_some(())?;
        let (moved, lo) = (along_memory(graph, pixel, flat)?, graph.loop_bounds(self.index).0);
        Some(graph.replace(moved, self.index, lo))
    }
}
