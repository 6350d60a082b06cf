//! A loop that does the same to each channel of a packed pixel is one flat loop over all of them.
//!
//! ```text
//! for x in 0..W { out[x, 0] = 2 * a[x, 0];  out[x, 1] = 2 * a[x, 1] }
//!     for i in 0..2 * W { out[0, i] = 2 * a[0, i] }
//! ```

use super::loops::{rewritten, roots};
use super::windows::operands;
use crate::ir::*;
use crate::plan::lanes::{Lanes, Store, Total};
use crate::plan::walk::Walk;
use std::collections::HashSet;

pub fn flattened(graph: &mut Graph, flow: &Lanes) -> Option<Lanes> {
    let index = flow.index;
    let mut accesses = graph.accesses(graph.reachable(roots(flow)));
    accesses.extend(flow.stores.iter().map(|store| store.place));
    let mut walks: Vec<_> = accesses.iter().map(|&access| graph.walk(access, index)).collect();
    walks.retain(|&walk| !matches!(walk, Walk::Fixed | Walk::Gather));
    let Walk::Step(channels @ 2..=8) = *walks.first()? else { return None };
    if !flow.searches.is_empty() || walks.iter().any(|&walk| walk != walks[0]) {
        return None;
    }
    let mut likeness = Likeness { graph, index, seen: HashSet::new() };
    let (mut stores, mut waiting) = (Vec::new(), flow.stores.clone());
    while !waiting.is_empty() {
        let store = waiting.remove(0);
        for channel in 1..channels {
            let at = waiting.iter().position(|other| likeness.of_stores(store, *other, channel))?;
            waiting.remove(at);
        }
        stores.push(store);
    }
    let first_term = |total: &Total| {
        let terms = operands(likeness.graph, total.op, total.term);
        let alike = terms.len() as i128 == channels
            && terms.iter().zip(0..).all(|(&term, channel)| likeness.of(terms[0], term, channel));
        alike.then_some(Total { term: terms[0], ..*total })
    };
    let totals = flow.totals.iter().map(first_term).collect::<Option<_>>()?;
    let first = Lanes { index, stores, totals, searches: Vec::new() };

    let (lo, hi) = graph.loop_bounds(index);
    let (zero, pixels) = (graph.int(0), graph.gap(hi, lo, 0));
    let count = graph.with_int(Op::Mul, pixels, channels);
    let name = graph.index_name(index).to_owned();
    let flat = graph.new_index(&name, zero, count);
    let mut substitution = Substitution::default();
    let places = first.stores.iter().map(|store| store.place);
    for access in graph.accesses(graph.reachable(roots(&first).into_iter().chain(places))) {
        if !matches!(graph.walk(access, index), Walk::Step(_)) {
            continue;
        }
        // Another channel's store must not come between a load and its own.
        for store in &first.stores {
            let is_apart = graph.dep_of(store.place) != graph.dep_of(access);
            (is_apart || graph.distance(store.place, access) == Some(0)).then_some(())?;
        }
        let args = graph[access].args.clone();
        let mut args: Vec<_> = args.iter().map(|&at| graph.replace(at, index, lo)).collect();
        let last = args.last_mut()?;
        *last = graph.binary(Op::Add, *last, flat);
        let moved = graph.with_args(access, &args);
        (graph.walk(moved, flat) == Walk::Step(1))
            .then(|| substitution.insert(graph, access, moved))?;
    }
    Some(Lanes {
        index: flat,
        ..rewritten(&first, true, &mut |node| substitution.node(graph, node))
    })
}

struct Likeness<'g> {
    graph: &'g mut Graph,
    index: NodeId,
    seen: HashSet<(NodeId, NodeId, i128)>,
}

impl Likeness<'_> {
    fn of_stores(&mut self, a: Store, b: Store, channel: i128) -> bool {
        let conditions = match (a.condition, b.condition) {
            (Some(a), Some(b)) => self.of(a, b, channel),
            (a, b) => a == b,
        };
        conditions && self.of(a.place, b.place, channel) && self.of(a.value, b.value, channel)
    }

    /// Whether `b` is `a` with each walking access so many elements further on.
    fn of(&mut self, a: NodeId, b: NodeId, channel: i128) -> bool {
        let (ours, theirs) = (self.graph[a].clone(), self.graph[b].clone());
        let alike = match ours.op {
            _ if self.seen.contains(&(a, b, channel)) => true,
            _ if !ours.depends_on(self.graph.dep_of(self.index)) => a == b,
            _ if (ours.op, ours.ty) != (theirs.op, theirs.ty) => false,
            Op::Index(_) | Op::Load { guarded: true, .. } => false,
            Op::Load { .. } if self.graph.walk(a, self.index) != Walk::Gather => {
                self.graph.distance(a, b) == Some(channel)
            }
            _ => ours.args.iter().zip(theirs.args.iter()).all(|(&a, &b)| self.of(a, b, channel)),
        };
        self.seen.extend(alike.then_some((a, b, channel)));
        alike
    }
}
