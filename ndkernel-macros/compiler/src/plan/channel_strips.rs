//! Takes the channels of a sum of products in strips, with a loop for each kind of work.
//!
//! ```text
//! for p { for f { out[p, f] = g(bias[f] + sum(|k| (a[p, k] - z) * w[f, k]), h(f)) } }
//!     for each strip of f {
//!         for f { start[f] = bias[f] - z * sum(|k| w[f, k]);  fixed[f] = h(f) }
//!         for p { for f { sums[f] = sum(|k| a[p, k] * w[f, k]) }
//!                 for f { out[p, f] = g(sums[f] + start[f], fixed[f]) } } }
//! ```
//! The sums then have their lanes along `k`, what follows them has lanes along `f`, and what is the
//! same for every pixel is computed once.

use super::certain::certain_reductions;
use super::dependence::{declared_in, is_independent};
use super::offsets::{factors, without_offsets};
use super::walk::Walk;
use super::*;
use crate::normalize::Sum;
use std::collections::{BTreeMap, BTreeSet, HashMap};

/// The lengths of a strip, of which the first that fits the budget is taken.
const LENGTHS: [i128; 3] = [64, 32, 16];
/// With fewer operations than this after the sums, a loop of their own would not repay itself.
const HEAVY_ENDING: usize = 8;
const LONGEST_TABLE: i128 = 256;
const FEWEST_CHANNELS: i128 = 8;
const MOST_TABLES: usize = 4;
const MOST_SUMS: usize = 2;

/// The work of a loop over channels, for one strip of them.
struct Strip {
    /// Counts the strips, if there may be several.
    index: Option<NodeId>,
    tables: Vec<Stmt>,
    each_pixel: Vec<Stmt>,
}

impl Planner<'_> {
    pub(super) fn strip_channels(&mut self, body: Vec<Stmt>) -> Vec<Stmt> {
        self.outermost_loops(body, &mut |planner, outer| {
            let mut nests = vec![outer];
            while let [Stmt::For(inner)] = &nests[nests.len() - 1].body[..] {
                nests.push(inner);
            }
            let (&last, pixels) = nests.split_last()?;
            let graph = &*planner.graph;
            let varying = graph.varying_in(outer);
            nests.iter().all(|nest| has_fixed_ends(graph, nest, &varying)).then_some(())?;
            match last.is_innermost() {
                true => planner.in_channel_strips(pixels, last, varying),
                false => planner.with_whole_tables(&nests, &varying),
            }
        })
    }

    /// For one loop over channels at each pixel. The strips go outside the pixels.
    fn in_channel_strips(
        &mut self,
        pixels: &[&Loop],
        channels: &Loop,
        varying: BTreeSet<Dep>,
    ) -> Option<Vec<Stmt>> {
        let own = declared_in(&channels.body);
        let suits = varying.iter().all(|dep| !matches!(dep, Dep::Local(_)) || own.contains(dep))
            && !certain_reductions(self.graph, &channels.body).is_empty()
            && pixels.iter().all(|nest| is_independent(self.graph, nest));
        suits.then_some(())?;
        let Strip { index, tables, each_pixel } =
            self.strip(channels, varying, !pixels.is_empty(), &LENGTHS)?;
        let mut body = [tables, at_each_of(pixels, each_pixel)].concat();
        if let Some(strip) = index {
            body = vec![Stmt::For(channels.like(strip, Role::Whole, body))];
        }
        Some(if_any_of(self.graph, pixels, body))
    }

    /// For several loops at each pixel, as where one layer is fused into the next. They must stay
    /// together, so a loop has tables only if those can hold all its channels.
    fn with_whole_tables(
        &mut self,
        pixels: &[&Loop],
        varying: &BTreeSet<Dep>,
    ) -> Option<Vec<Stmt>> {
        let (mut body, mut tests) = (&pixels.last()?.body, Vec::new());
        if let [Stmt::If { condition, then, otherwise }] = &body[..]
            && otherwise.is_empty()
            && self.graph.is_invariant(*condition, varying)
            && !self.graph[*condition].traits.data
        {
            (body, tests) = (then, vec![*condition]);
        }
        let is_plain = |stmt: &Stmt| matches!(stmt, Stmt::For(nest) if nest.is_innermost());
        body.iter().all(is_plain).then_some(())?;
        let (mut tables, mut each_pixel) = (Vec::new(), Vec::new());
        for stmt in body {
            let Stmt::For(channels) = stmt else { unreachable!("each is a loop") };
            let most = self.graph.count_range(&[channels.index]).hi;
            let suits = most <= LONGEST_TABLE && has_fixed_ends(self.graph, channels, varying);
            match suits.then(|| self.strip(channels, varying.clone(), true, &[most])).flatten() {
                Some(strip) => {
                    tables.extend(strip.tables);
                    each_pixel.extend(strip.each_pixel);
                }
                None => each_pixel.push(stmt.clone()),
            }
        }
        (each_pixel.len() > body.len()).then_some(())?;
        // A loop that was left may still have strips of its own, within each pixel.
        let then = [tables, at_each_of(pixels, self.strip_channels(each_pixel))].concat();
        let body = vec![Stmt::If { condition: self.graph.all(tests), then, otherwise: Vec::new() }];
        Some(if_any_of(self.graph, pixels, body))
    }

    /// `varying` changes from one pixel to the next. The strip has the first of `lengths` that fits.
    fn strip(
        &mut self,
        channels: &Loop,
        mut varying: BTreeSet<Dep>,
        has_pixels: bool,
        lengths: &[i128],
    ) -> Option<Strip> {
        let graph = &mut *self.graph;
        let suits = graph.count_range(&[channels.index]).hi >= FEWEST_CHANNELS
            && channels.role != Role::Endings
            && !graph.nodes_in(&channels.body).iter().any(|&node| graph[node].traits.calls)
            && is_independent(graph, channels);
        suits.then_some(())?;
        varying.remove(&graph.dep_of(channels.index));
        let layer = Layer { channel: channels.index, per_pixel: varying };

        let mut moved = Substitution::default();
        let mut moves_an_offset = false;
        let (products, others): (Vec<_>, Vec<_>) = layer
            .sums(graph, &channels.body)
            .into_iter()
            .partition(|&sum| layer.has_weights(graph, sum));
        // A sum of the weights alone is a zero point that the author has taken out already.
        let is_a_layer =
            !products.is_empty() && others.iter().all(|&sum| layer.is_per_channel(graph, sum));
        is_a_layer.then_some(())?;
        for sum in products {
            let is_dot = layer.is_dot_product(graph, sum);
            if (has_pixels || is_dot && self.tuning.has_byte_dot_products)
                && let Some(parts) = without_offsets(graph, sum)
            {
                moved.insert(graph, sum, parts);
                moves_an_offset = true;
            }
        }
        let body =
            graph.map_nodes(channels.body.clone(), &mut |graph, node| moved.node(graph, node));
        let body = normalize::expressions(graph, body);
        let (body, mut tables) = match has_pixels {
            true => layer.with_values_per_channel(graph, body),
            false => (body, Vec::new()),
        };
        tables.truncate(MOST_TABLES);
        let mut sums = layer.sums(graph, &body);
        sums.retain(|sum| !graph.reachable(tables.iter().copied()).contains(sum));
        for sum in &mut sums {
            let wrapped = graph.unary(Op::Wrap(IntTy::I32), *sum);
            *sum = if graph.nodes_in(&body).contains(&wrapped) { wrapped } else { *sum };
        }
        let is_heavy = layer.ending(graph, &body, &sums) >= HEAVY_ENDING;
        ((1..=MOST_SUMS).contains(&sums.len()) && (is_heavy || moves_an_offset)).then_some(())?;

        let kept = tables.iter().chain(&sums);
        let sizes = Vec::from_iter(
            kept.map(|&value| i128::from(IntTy::holding(held(graph, value, &body)).bits / 8)),
        );
        let most = graph.count_range(&[channels.index]).hi;
        let length = lengths.iter().map(|&length| length.min(most)).find(|length| {
            sizes.iter().map(|size| in_whole_slots(length * size)).sum::<i128>()
                <= self.budget.bytes_left()
        });
        let Some(length) = length else {
            let more = LENGTHS[LENGTHS.len() - 1] * sizes.iter().sum::<i128>();
            let reason = format!(
                "what follows its sums needs {more} more bytes of `#[scratch]` to have lanes"
            );
            let is_last_try = lengths == LENGTHS;
            self.scalar_endings.extend((is_heavy && is_last_try).then_some((channels.loc, reason)));
            return None;
        };
        let channels = Loop { body, ..channels.clone() };
        Some(self.loops_of_strip(&channels, length, [tables, sums]))
    }

    fn loops_of_strip(&mut self, channels: &Loop, length: i128, values: [Vec<NodeId>; 2]) -> Strip {
        let is_one_strip = self.graph.count_range(&[channels.index]).hi <= length;
        let (strip, first, end) = match self.graph.loop_bounds(channels.index) {
            (lo, hi) if is_one_strip => (None, lo, hi),
            _ => {
                let (strip, first, end) = self.blocks("strip", channels, length);
                (Some(strip), first, end)
            }
        };
        let graph = &mut *self.graph;
        let (zero, count) = (graph.int(0), graph.gap(end, first, 0));
        let name = graph.index_name(channels.index).to_owned();
        let place = graph.new_index(&name, zero, count);
        let channel = graph.binary(Op::Add, first, place);
        let mut in_strip = Substitution::of(graph, [(channels.index, channel)]);
        let mut stored = in_strip.clone();
        let across = |graph: &mut Graph, body: Vec<Stmt>, role: Role| {
            Stmt::For(graph.part_of_loop(&channels.like(place, role, body), zero, count, role))
        };

        let all = values.concat();
        let mut elements = elements(graph, &all, &channels.body, place, length).into_iter();
        for &element in elements.as_slice() {
            let array = graph.array_id(element);
            if !graph.scratch_offsets.contains_key(&array) {
                self.budget.admit(graph, array).expect("the length was chosen to fit");
            }
        }
        let [tables, sums] = values;
        let [tables, sums] =
            [(tables, Role::Remainder), (sums, Role::Whole)].map(|(values, role)| {
                let (mut loops, mut stores) = (Vec::new(), Vec::new());
                for (value, element) in values.into_iter().zip(&mut elements) {
                    stored.insert(graph, value, element);
                    let value = in_strip.node(graph, value);
                    let Some((term, taps)) = window_of(graph, value, place) else {
                        stores.push(Stmt::set(element, value));
                        continue;
                    };
                    stores.push(Stmt::set(element, zero));
                    let step = Stmt::Set { place: element, combine: Some(Op::Add), value: term };
                    let around = |inner, &index| {
                        Stmt::For(Loop {
                            index,
                            kind: LoopKind::Reduction,
                            ..channels.like(place, Role::Whole, vec![inner])
                        })
                    };
                    let nest =
                        taps.iter().rev().fold(across(graph, vec![step], Role::Whole), around);
                    loops.extend(Substitution::default().block(graph, &[nest]));
                }
                let first = (!stores.is_empty()).then(|| across(graph, stores, role));
                Vec::from_iter(first.into_iter().chain(loops))
            });
        let ending = stored.block(graph, &channels.body);
        let each_pixel = [sums, vec![across(graph, ending, Role::Endings)]].concat();
        Strip { index: strip, tables, each_pixel }
    }
}

fn has_fixed_ends(graph: &Graph, nest: &Loop, varying: &BTreeSet<Dep>) -> bool {
    let is_fixed = |&end: &NodeId| graph.is_invariant(end, varying) && !graph[end].traits.data;
    graph[nest.index].args.iter().all(is_fixed)
}

fn at_each_of(pixels: &[&Loop], body: Vec<Stmt>) -> Vec<Stmt> {
    let around = |body, nest: &&Loop| vec![Stmt::For(nest.like(nest.index, nest.role, body))];
    pixels.iter().rev().fold(body, around)
}

/// Entry checks are excused where there is no pixel, so the tables may then read nothing.
fn if_any_of(graph: &mut Graph, pixels: &[&Loop], body: Vec<Stmt>) -> Vec<Stmt> {
    let runs = Vec::from_iter(pixels.iter().map(|nest| {
        let (lo, hi) = graph.loop_bounds(nest.index);
        graph.less(lo, hi)
    }));
    let guarded = Stmt::If { condition: graph.all(runs), then: body, otherwise: Vec::new() };
    Substitution::default().block(graph, &[guarded])
}

/// Where each of `values` is kept, at `place` in a strip. Those of one range share an array, and so
/// a pointer.
fn elements(
    graph: &mut Graph,
    values: &[NodeId],
    body: &[Stmt],
    place: NodeId,
    length: i128,
) -> Vec<NodeId> {
    let ranges = Vec::from_iter(values.iter().map(|&value| held(graph, value, body)));
    let mut arrays = HashMap::new();
    let element = |(at, &range): (usize, &Range)| {
        let alike =
            |ranges: &[Range]| ranges.iter().filter(|&&other| other == range).count() as i128;
        let array = *arrays.entry(range).or_insert_with(|| {
            graph.add_scratch(
                "strip".into(),
                Elem::holding(Ty::Int, range),
                length * alike(&ranges),
                range,
            )
        });
        let at = graph.add_int(place, length * alike(&ranges[..at]));
        graph.load(array, &[at], false)
    };
    ranges.iter().enumerate().map(element).collect()
}

/// The term and the indices of `value`, if it is a word that sums a window of run-time size over
/// neighbouring channels. Each tap is then best added to the whole strip before the next.
fn window_of(graph: &mut Graph, value: NodeId, channel: NodeId) -> Option<(NodeId, Vec<NodeId>)> {
    let sum = if graph[value].op == Op::Wrap(IntTy::I32) { graph[value].args[0] } else { value };
    let Node { op: Op::Reduce(Reduction::Sum), ref args, .. } = graph[sum] else { return None };
    let (term, taps) = (args[0], args[1..].to_vec());
    let is_own = |&tap: &NodeId| graph[tap].depends_on(graph.dep_of(channel));
    let suits = graph[value].elem().bits() == 32
        && taps.iter().any(|&tap| graph.literal_count(tap).is_none())
        && !taps.iter().any(is_own);
    let reads = graph.accesses(graph.reachable([term])).into_iter();
    let is_along = |read| matches!(graph.walk(read, channel), Walk::Step(1) | Walk::Fixed);
    (suits && { reads }.all(is_along)).then_some((term, taps))
}

/// The range to keep `value` in. Where it only goes into a `wrap`, all of its type is as good.
fn held(graph: &Graph, value: NodeId, body: &[Stmt]) -> Range {
    let nodes = graph.nodes_in(body);
    let users = |used: NodeId| nodes.iter().filter(move |&&user| graph[user].args.contains(&used));
    let is_wrapped_sum = |&user: &NodeId| {
        graph[user].op == Op::Add && users(user).any(|&next| graph[next].op == Op::Wrap(IntTy::I32))
    };
    let is_word = graph[value].elem() == Elem::Int(IntTy::I32);
    if is_word && users(value).all(is_wrapped_sum) && users(value).count() > 0 {
        return IntTy::I32.range();
    }
    // A sum that is added up in the strip starts from 0.
    let start = graph[value].traits.has_loop.then_some(Range::exactly(0));
    start.into_iter().fold(graph[value].range, Range::union)
}

struct Layer {
    channel: NodeId,
    /// All that changes in the nest, but the channel.
    per_pixel: BTreeSet<Dep>,
}

impl Layer {
    fn moves(&self, graph: &Graph, node: NodeId) -> bool {
        graph[node].depends_on(graph.dep_of(self.channel))
    }

    fn is_per_channel(&self, graph: &Graph, node: NodeId) -> bool {
        let Traits { pinned, assumed, .. } = graph[node].traits;
        graph.is_invariant(node, &self.per_pixel) && !pinned && !assumed
    }

    fn sums(&self, graph: &Graph, body: &[Stmt]) -> Vec<NodeId> {
        let mut sums = certain_reductions(graph, body);
        sums.retain(|&sum| {
            (graph[sum].op, graph[sum].ty) == (Op::Reduce(Reduction::Sum), Ty::Int)
                && self.moves(graph, sum)
        });
        sums
    }

    /// Whether a factor of `sum` differs between channels and not between pixels. Along a row of a
    /// filtered image, none does.
    fn has_weights(&self, graph: &mut Graph, sum: NodeId) -> bool {
        let factors = factors(graph, sum).into_iter().flatten();
        let is_weights = |factor: NodeId| {
            let reads = graph.accesses(graph.reachable([factor]));
            let is_own_axis = |&read: &NodeId| graph[read].args.contains(&self.channel);
            self.is_per_channel(graph, factor) && reads.iter().any(is_own_axis)
        };
        factors.into_iter().any(is_weights)
    }

    /// Whether each element that `sum` reads is followed in memory by that of its next term.
    fn is_dot_product(&self, graph: &mut Graph, sum: NodeId) -> bool {
        let (term, last) = (graph[sum].args[0], graph[sum].args[graph[sum].args.len() - 1]);
        let reads = graph.accesses(graph.reachable([term]));
        reads.into_iter().all(|read| matches!(graph.walk(read, last), Walk::Step(1) | Walk::Fixed))
    }

    /// How many operations of `body` wait for `sums`.
    fn ending(&self, graph: &Graph, body: &[Stmt], sums: &[NodeId]) -> usize {
        let mut waiting = BTreeSet::from_iter(sums.iter().copied());
        for stmt in statements(body) {
            for node in graph.reachable(stmt.nodes()) {
                let is_named = matches!(graph[node].op, Op::Local(_))
                    && self.per_pixel.contains(&graph.dep_of(node));
                if is_named || graph[node].args.iter().any(|arg| waiting.contains(arg)) {
                    waiting.insert(node);
                }
            }
        }
        waiting.len() - sums.len()
    }

    /// `body` with the terms of each sum that are the same for every pixel gathered into one, and
    /// the largest such values that are worth a table, the dearest first.
    fn with_values_per_channel(
        &self,
        graph: &mut Graph,
        body: Vec<Stmt>,
    ) -> (Vec<Stmt>, Vec<NodeId>) {
        let mut finder = Finder { layer: self, done: BTreeMap::new(), found: Vec::new() };
        let mut gather = |stmt: Stmt| match stmt {
            Stmt::Let { guard: None, .. } | Stmt::Set { .. } => {
                graph.map_nodes(vec![stmt], &mut |graph, node| finder.node(graph, node))
            }
            _ => vec![stmt],
        };
        let body = body.into_iter().flat_map(&mut gather).collect();
        let mut found = finder.found;
        found.sort_by_key(|&value| (!graph[value].traits.has_loop, value));
        found.dedup();
        (body, found)
    }
}

struct Finder<'a> {
    layer: &'a Layer,
    done: BTreeMap<NodeId, NodeId>,
    found: Vec<NodeId>,
}

impl Finder<'_> {
    fn node(&mut self, graph: &mut Graph, node: NodeId) -> NodeId {
        let Node { op, ty, .. } = graph[node];
        if !self.layer.moves(graph, node) || matches!(op, Op::Index(_) | Op::Load { .. }) {
            return node;
        } else if let Some(&known) = self.done.get(&node) {
            return known;
        }
        let new = match op {
            _ if ty == Ty::Int
                && graph[node].traits.data
                && graph[node].elem().bits() <= 32
                && self.layer.is_per_channel(graph, node) =>
            {
                self.found.push(node);
                node
            }
            Op::Reduce(_) | Op::Fold => node,
            Op::Add | Op::Sub if ty == Ty::Int => self.gathered(graph, node, None),
            Op::Wrap(to) if to.bits <= 32 => {
                let sum = self.gathered(graph, graph[node].args[0], Some(to));
                graph.unary(op, sum)
            }
            _ => self.with_args(graph, node),
        };
        self.done.insert(node, new);
        new
    }

    fn with_args(&mut self, graph: &mut Graph, node: NodeId) -> NodeId {
        let args = graph[node].args.clone();
        let args = Vec::from_iter(args.iter().map(|&arg| self.node(graph, arg)));
        graph.with_args(node, &args)
    }

    /// The sum `node`, or one that is the same modulo `wrapped`.
    fn gathered(&mut self, graph: &mut Graph, node: NodeId, wrapped: Option<IntTy>) -> NodeId {
        let is_fixed = |graph: &Graph, part: NodeId| self.layer.is_per_channel(graph, part);
        let Sum { terms, constant } = Sum::down_to(graph, node, &|part| is_fixed(graph, part));
        let (fixed, moving): (Vec<_>, Vec<_>) =
            terms.into_iter().partition(|term| is_fixed(graph, term.0));
        if !fixed.iter().any(|term| graph[term.0].traits.has_loop) || moving.is_empty() {
            let is_sum = wrapped.is_none();
            return if is_sum { self.with_args(graph, node) } else { self.node(graph, node) };
        }
        let fixed = Sum { terms: fixed, constant }.node(graph);
        let fixed = wrapped.map_or(fixed, |ty| graph.unary(Op::Wrap(ty), fixed));
        let terms = moving.into_iter().chain([(fixed, 1)]);
        let terms = terms.map(|(term, weight)| (self.node(graph, term), weight)).collect();
        Sum { terms, constant: 0 }.node(graph)
    }
}
