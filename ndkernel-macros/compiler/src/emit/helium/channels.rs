//! A loop that does the same to each channel of a packed pixel is one flat loop over all of them.
//!
//! ```text
//! for x in 0..W { out[x, 0] = j * a[x, 0];  out[x, 1] = k * a[x, 1] }
//!     for i in 0..2 * W { out[0, i] = [j, k][i % 2] * a[0, i] }
//! ```

use super::machine::*;
use super::opcode::Opcode::{ToLane, Vshlc};
use super::select::*;
use super::windows::operands;
use crate::analysis::walk::Walk;
use crate::ir::*;
use crate::vector::{Store, Total, VectorLoop};
use std::collections::HashMap;

const MOST_CHANNELS: i128 = 8;

pub fn flattened(graph: &mut Graph, flow: &VectorLoop) -> Option<(VectorLoop, Recurrences)> {
    let places = flow.stores.iter().map(|store| store.place);
    let accesses =
        graph.accesses(graph.reachable(super::loops::roots(flow).into_iter().chain(places)));
    let step = |access| {
        if let Walk::Step(step) = graph.walk(access, flow.index) { Some(step) } else { None }
    };
    let channels =
        accesses.into_iter().find_map(step).filter(|step| (2..=MOST_CHANNELS).contains(step))?;
    let (lo, hi) = graph.loop_bounds(flow.index);
    let (zero, pixels) = (graph.int(0), graph.gap(hi, lo, 0));
    let (name, count) =
        (graph.index_name(flow.index).to_owned(), graph.with_int(Op::Mul, pixels, channels));
    let flat = graph.new_index(&name, zero, count);
    let mut merger = Merger { graph, flow, flat, done: HashMap::new(), cycles: Recurrences::new() };

    let (mut stores, mut waiting) = (Vec::new(), flow.stores.clone());
    while let Some(&Store { place: first, .. }) = waiting.first() {
        let pixel = |channel| {
            let at = waiting
                .iter()
                .position(|store| merger.graph.distance(first, store.place) == Some(channel))?;
            Some(waiting.remove(at))
        };
        let pixel = (0..channels).map(pixel).collect::<Option<Vec<_>>>()?;
        let conditions: Vec<_> = pixel.iter().filter_map(|store| store.condition).collect();
        stores.push(Store {
            place: merger.merged(&pixel.iter().map(|store| store.place).collect::<Vec<_>>())?,
            value: merger.merged(&pixel.iter().map(|store| store.value).collect::<Vec<_>>())?,
            condition: match conditions.len() {
                0 => None,
                some => Some(merger.merged(&conditions).filter(|_| some == pixel.len())?),
            },
        });
    }
    let total = |total: &Total| {
        let terms = Some(operands(merger.graph, total.op, total.term))
            .filter(|terms| terms.len() as i128 == channels)?;
        Some(Total { term: merger.merged(&terms)?, ..*total })
    };
    let totals = flow.totals.iter().map(total).collect::<Option<_>>()?;
    flow.searches.is_empty().then_some((
        VectorLoop { index: flat, stores, totals, searches: Vec::new() },
        merger.cycles,
    ))
}

struct Merger<'a> {
    graph: &'a mut Graph,
    flow: &'a VectorLoop,
    flat: NodeId,
    done: HashMap<Vec<NodeId>, NodeId>,
    cycles: Recurrences,
}

impl Merger<'_> {
    /// The node that is each of `nodes` in turn, as the flat index goes through a pixel.
    fn merged(&mut self, nodes: &[NodeId]) -> Option<NodeId> {
        if let Some(&known) = self.done.get(nodes) {
            return Some(known);
        }
        let (index, first) = (self.graph.dep_of(self.flow.index), self.graph[nodes[0]].clone());
        let merged = match first.op {
            _ if !nodes.iter().any(|&node| self.graph[node].depends_on(index)) => {
                self.cycle(nodes)?
            }
            _ if nodes.iter().any(|&node| {
                (self.graph[node].op, self.graph[node].ty) != (first.op, first.ty)
            }) =>
            {
                return None;
            }
            Op::Index(_) | Op::Load { guarded: true, .. } => return None,
            Op::Load { .. } if self.graph.walk(nodes[0], self.flow.index) != Walk::Gather => {
                self.access(nodes)?
            }
            Op::Load { .. } if self.places_with(nodes[0]).next().is_some() => return None,
            _ => {
                let arg = |at: usize| {
                    self.merged(
                        &nodes.iter().map(|&node| self.graph[node].args[at]).collect::<Vec<_>>(),
                    )
                };
                let args = (0..first.args.len()).map(arg).collect::<Option<Vec<_>>>()?;
                self.graph.with_args(nodes[0], &args)
            }
        };
        self.done.insert(nodes.to_vec(), merged);
        Some(merged)
    }

    /// The places that the loop stores to in the array of `access`.
    fn places_with(&self, access: NodeId) -> impl Iterator<Item = NodeId> {
        let places = self.flow.stores.iter().map(|store| store.place);
        places.filter(move |&place| self.graph.dep_of(place) == self.graph.dep_of(access))
    }

    fn access(&mut self, accesses: &[NodeId]) -> Option<NodeId> {
        let (first, index, channels) = (accesses[0], self.flow.index, accesses.len() as i128);
        // No channel's store may come between another's load and its store.
        let places: Vec<_> = self.places_with(first).collect();
        let graph = &mut *self.graph;
        let mut is_among = |places: &[NodeId]| {
            places.iter().all(|&place| {
                graph.distance(first, place).is_some_and(|gap| (0..channels).contains(&gap))
            })
        };
        let is_pixel = is_among(&places)
            && accesses
                .iter()
                .zip(0..)
                .all(|(&access, channel)| graph.distance(first, access) == Some(channel))
            && graph.walk(first, index) == Walk::Step(channels);
        let (args, lo) = (graph[first].args.clone(), graph.loop_bounds(index).0);
        let mut args: Vec<_> = args.iter().map(|&at| graph.replace(at, index, lo)).collect();
        let last = args.last_mut().filter(|_| is_pixel)?;
        *last = graph.binary(Op::Add, *last, self.flat);
        let moved = graph.with_args(first, &args);
        (graph.walk(moved, self.flat) == Walk::Step(1)).then_some(moved)
    }

    fn cycle(&mut self, values: &[NodeId]) -> Option<NodeId> {
        if values.iter().all(|&value| value == values[0]) {
            return Some(values[0]);
        }
        let graph = &mut *self.graph;
        let channel = graph.with_int(Op::Mod, self.flat, values.len() as i128);
        let mut cycle = values[0];
        for (&value, at) in values.iter().zip(0..).skip(1) {
            let is_it = graph.with_int(Op::Compare(Comparison::Equal), channel, at);
            cycle = graph.select(is_it, value, cycle);
        }
        self.cycles.insert(cycle, Recurrence::Cycles(values.to_vec()));
        Some(cycle)
    }
}

impl Selector<'_> {
    /// A vector of `values` over and over, which goes on each turn from where the last left off.
    ///
    /// With its carries, the vector is a ring of a whole number of cycles, which `vshlc` turns.
    pub fn cycling(&mut self, node: NodeId, values: &[NodeId], width: u32) -> Selected<Parts> {
        let (parts, lanes, period) = (self.parts(width), 128 / width as usize, values.len());
        let start = &self.graph[self.body.first].linear;
        let mut factors = start.terms.iter().map(|term| term.1).chain([start.constant]);
        let is_in_step = factors.all(|factor| factor % period as i128 == 0)
            && self.body.turn == self.body.lanes.into();
        if !is_in_step || !values.iter().all(|&value| self.is_fixed(value)) {
            return self.no_instruction(node);
        }
        let (spare, in_word) = (lanes.next_multiple_of(period) - lanes, 32 / width as usize);
        let mut vectors = Parts::new();
        for part in 0..parts {
            let word = |selector: &mut Self, first: usize, count: usize| {
                let lane = |lane: usize| values[((first + lane) * parts + part) % period];
                let packed = selector.packed(&(0..count).map(lane).collect::<Vec<_>>(), width);
                selector.scalar(packed)
            };
            let [pattern, vector] = [(); 2].map(|()| self.program.register(VECTORS));
            for at in 0..4 {
                let (mode, word) = (
                    if at == 0 { Mode::Write } else { Mode::Update },
                    word(self, at * in_word, in_word),
                );
                self.push_to(self.setup, Inst::new(ToLane(at), (pattern, mode), &[word]));
            }
            if spare == 0 {
                vectors.push(pattern);
                continue;
            }
            self.push_to(self.body.before, Inst::copy(vector, pattern));
            // What the ring holds just before its first lane goes in first.
            for first in (0..spare).step_by(in_word).rev() {
                let count = in_word.min(spare - first);
                let (start, carry) =
                    (word(self, lanes + first, count), self.program.register(SCALARS));
                self.push_to(self.body.before, Inst::copy(carry, start));
                let operands = vec![(vector, Mode::Update), (carry, Mode::Update)];
                self.body.last.push(Inst::of(Vshlc(count as u32 * width), operands));
            }
            vectors.push(vector);
        }
        Ok(vectors)
    }

    /// Lanes of `width` bits side by side in one word, the first lowest.
    fn packed(&mut self, lanes: &[NodeId], width: u32) -> NodeId {
        if width == 32 {
            return lanes[0];
        }
        let graph = &mut *self.graph;
        let zero = graph.int(0);
        lanes.iter().rev().fold(zero, |word, &lane| {
            let raised = graph.with_int(Op::Shl, word, width.into());
            let lane = graph.unary(Op::Wrap(IntTy { bits: width, signed: false }), lane);
            graph.binary(Op::Or, raised, lane)
        })
    }
}
