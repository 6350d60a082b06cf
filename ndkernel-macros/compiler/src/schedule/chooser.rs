//! Chooses the stages that get rings, from the nest's own statements back towards its operands.
//!
//! By the time that a stage's turn comes, all its readers are known: the nest, and the rings chosen
//! so far, each with the other stages between substituted. So are the rows and columns they need.

use super::choice::{Axis, Reader, Ring};
use super::feeds::Feed;
use super::taps::{Argument, Outside, Reach, Tap, taps};
use super::windows::Windows;
use super::*;
use std::collections::{BTreeSet, HashMap};

/// What a ring costs for each element beyond its reads, in operations: a store, and its loops.
const UPKEEP: i128 = 10;
/// A choice that leaves more operations than this in one loop is no help.
pub const MOST_OPERATIONS: usize = 3000;

/// The taps that one ring would serve, each with the position of its reader.
pub struct Group {
    pub arguments: Vec<Argument>,
    /// The reach of any of the taps that goes outside the domain, or else of the first.
    pub kinds: [Reach; 2],
    pub taps: Vec<(usize, Tap)>,
}

impl Group {
    /// Takes `tap` in, or gives it back.
    fn admit(&mut self, graph: &Graph, reader: usize, tap: Tap) -> Option<Tap> {
        let agree = |(ours, theirs): (&Reach, &Reach)| {
            let outsides = [ours.outside, theirs.outside];
            let is_alike =
                ours.domain.iter().zip(theirs.domain).all(|(&a, b)| graph.same_value(a, b));
            is_alike && (outsides[0] == outsides[1] || outsides.contains(&Outside::Unread))
        };
        if self.arguments != tap.arguments || !self.kinds.iter().zip(&tap.axes).all(agree) {
            return Some(tap);
        }
        for (kind, reach) in self.kinds.iter_mut().zip(tap.axes) {
            if kind.outside == Outside::Unread {
                *kind = reach;
            }
        }
        self.taps.push((reader, tap));
        None
    }

    fn has_border(&self) -> bool {
        self.kinds.iter().any(|kind| matches!(kind.outside, Outside::Border(_)))
    }
}

impl Choice {
    /// The rings that are each worth `least_worth` or more. Gives `None` if they leave too much to
    /// compute, or do not keep all that a statement in place must.
    pub fn new(graph: &mut Graph, target: Target, nest: &Nest, least_worth: i128) -> Option<Self> {
        let axes = [ROWS, COLUMNS].map(|axis| {
            let (index, span) = (nest.indices[axis], nest.span(graph, axis));
            let (ahead, outside) = (Range::exactly(0), Outside::Unread);
            Axis { index, ahead, computed: span, used: span, domain: span, outside }
        });
        let is_dense = nest.is_dense(graph);
        let (mut windows, mut values) = (Windows::new(target, nest), Vec::new());
        nest::map_reads(graph, nest.innermost.body.clone(), &mut |graph, node| {
            let tidied = tidy::tidied(graph, node);
            values.push(if is_dense {
                windows.separated(graph, tidied, nest.indices)
            } else {
                tidied
            });
            node
        });
        let (readers, changed) = (vec![Reader { axes, values, ring: None }], BTreeSet::from([0]));
        let mut chooser =
            Chooser { graph, nest, windows, readers, changed, least_worth, levels: HashMap::new() };
        chooser.place_all()?;
        let is_in_place = chooser.keep_old_values()?;
        let mut choice = Self { readers: chooser.readers, may_use_strips: false };
        choice.rings().iter().all(|fill| has_a_value_anywhere(graph, fill.values)).then_some(())?;
        let body = choice.own_statements(graph, nest);
        choice.may_use_strips = !is_in_place && nest.may_use_strips(graph, body);
        Some(choice)
    }
}

pub struct Chooser<'a> {
    pub graph: &'a mut Graph,
    pub nest: &'a Nest,
    pub readers: Vec<Reader>,
    windows: Windows<'a>,
    /// The readers that have not been searched for columns since their values last changed.
    changed: BTreeSet<usize>,
    least_worth: i128,
    levels: HashMap<StageId, usize>,
}

impl Chooser<'_> {
    fn place_all(&mut self) -> Option<()> {
        // Giving up rings is worth a try only while that leaves little to compile.
        let mut left =
            if self.least_worth > 0 { MOST_OPERATIONS } else { crate::limits::EXPANSION * 2 };
        loop {
            (self.readers.len() <= 1 + crate::limits::RINGS).then_some(())?;
            for at in std::mem::take(&mut self.changed) {
                self.try_a_feed(at);
                let Reader { axes, values, ring } = &mut self.readers[at];
                let operations = self.graph.reachable(values.clone()).len();
                left = left.checked_sub(operations).filter(|_| operations <= MOST_OPERATIONS)?;
                if ring
                    .as_ref()
                    .map_or(self.nest.is_dense(self.graph), |ring| ring.running.is_none())
                {
                    self.windows.share_columns(self.graph, values, axes.map(|axis| axis.index));
                }
            }
            let values = self.readers.iter().flat_map(|reader| reader.values.iter().copied());
            let stages = self.graph.stages_in(values);
            let Some(last) = stages.iter().map(|&stage| self.level(stage)).max() else {
                return Some(());
            };
            for stage in stages.into_iter().rev() {
                if self.level(stage) == last {
                    self.place(stage);
                }
            }
        }
    }

    /// A ring with a feed leaves its stages to that.
    fn try_a_feed(&mut self, at: usize) {
        let (reader, target) = (&mut self.readers[at], self.windows.target);
        if self.nest.may_have_feeds
            && let Some(feed) = Feed::of(self.graph, target, self.nest, reader, self.least_worth)
            && let Some(ring) = &mut reader.ring
        {
            (ring.feed, reader.values) = (Some(feed), Vec::new());
        }
    }

    /// One more than that of any stage that `stage` uses.
    fn level(&mut self, stage: StageId) -> usize {
        if let Some(&level) = self.levels.get(&stage) {
            return level;
        }
        let used = self.graph.stages_in([self.graph.stages[stage.0].value]);
        let level = 1 + used.into_iter().map(|used| self.level(used)).max().unwrap_or(0);
        self.levels.insert(stage, level);
        level
    }

    pub fn groups(&mut self, stage: StageId) -> Vec<Group> {
        let mut groups = Vec::<Group>::new();
        for (at, Reader { axes, values, .. }) in self.readers.iter().enumerate() {
            for tap in taps(self.graph, self.nest, axes, values, stage) {
                let left =
                    groups.iter_mut().try_fold(tap, |tap, group| group.admit(self.graph, at, tap));
                groups.extend(left.map(|tap| Group {
                    arguments: tap.arguments.clone(),
                    kinds: tap.axes,
                    taps: vec![(at, tap)],
                }));
            }
        }
        groups
    }

    /// Gives `stage` the rings that it repays, and substitutes its other uses.
    fn place(&mut self, stage: StageId) {
        let value = self.graph.stages[stage.0].value;
        let bits = self.graph[value].elem().bits();
        let is_storable = bits <= 64 && has_a_value_anywhere(self.graph, &[value]);
        for group in if is_storable { self.groups(stage) } else { Vec::new() } {
            // Under a border form, what the stage reads in turn would lie at no fixed offset.
            let hides_reads = group.has_border() && self.graph[value].traits.staged;
            let is_needed = group.has_border() && self.nest.overwrites_part_of(self.graph, value);
            let (each, reads) = (cost::operations(self.graph, &[value]), self.reads(&group));
            // In a ring, a stage that is needed everywhere gets whole vectors and shared columns.
            let is_tiled = self.covers_all_between_steps(&group);
            let is_wanted =
                hides_reads || self.windows.has_made(stage) || is_tiled && each > UPKEEP;

            let saved = (reads - 1) * each - reads - UPKEEP + 1;
            let saved = saved.max(if is_wanted { each } else { 0 });
            let depth = self.ahead(&group, ROWS).hi - self.oldest(&group) + 1;
            let worth = 1024 * saved / (depth * i128::from(bits / 8));
            if is_needed || saved > 0 && worth >= self.least_worth {
                let axes = [ROWS, COLUMNS].map(|axis| self.axis(&group, axis));
                self.add_ring(stage, &group, axes).worth = (!is_needed).then_some(worth);
            }
        }
        for at in 0..self.readers.len() {
            let indices = self.readers[at].axes.map(|axis| axis.index);
            let values = self.readers[at].values.iter().copied();
            let staged = Vec::from_iter(values.filter(|&it| self.graph[it].traits.staged));
            let mut expansions = Substitution::default();
            for node in self.graph.reachable_with_bounds(staged) {
                if self.graph.stage_id(node) == Some(stage) {
                    let inner = expansions.within(self.graph, node);
                    let inner = self.without_idle_borders(inner, indices);
                    let mut value = self.graph.expansion(inner);
                    // A part of a window that has got no ring must not become a stage again.
                    if !self.windows.has_made(stage) && (at > 0 || self.nest.is_dense(self.graph)) {
                        value = self.windows.separated(self.graph, value, indices);
                        self.changed.insert(at);
                    }
                    expansions.insert(self.graph, node, value);
                }
            }
            self.rewrite(at, expansions);
        }
    }

    /// A use of a stage without the border forms that change nothing as `own` run. They would hide
    /// at which offsets the stage's expression reads.
    fn without_idle_borders(&mut self, node: NodeId, own: [NodeId; 2]) -> NodeId {
        let (graph, mut facts) = (&mut *self.graph, self.nest.facts.clone());
        own.iter().for_each(|&index| facts.learn_running(graph, index));
        let plain = |&arg: &NodeId| match (graph[arg].op, &graph[arg].args[..]) {
            (Op::Border(_), &[at, size]) if facts.proves_inside(graph, at, size) => at,
            _ => arg,
        };
        let args = Vec::from_iter(graph[node].args.iter().map(plain));
        graph.with_args(node, &args)
    }

    pub fn rewrite(&mut self, reader: usize, mut substitution: Substitution) {
        for value in &mut self.readers[reader].values {
            *value = substitution.node(self.graph, *value);
        }
    }

    /// How often each element of a ring for `group` would be read.
    fn reads(&self, group: &Group) -> i128 {
        let mut counted = BTreeSet::new();
        let of_reader = |taps: &[(usize, Tap)]| {
            let Reader { values, ring, .. } = &self.readers[taps[0].0];
            // A running sum takes all its terms only to start.
            let is_running = ring.as_ref().is_some_and(|ring| ring.running.is_some());
            let nodes = self.graph.reachable(values[usize::from(is_running)..].to_vec());
            let bound = cost::bound_indices(self.graph, &nodes);
            let read = taps.iter().map(|(_, tap)| tap.node).filter(|node| nodes.contains(node));
            let new = read.filter(|&node| counted.insert(node));
            let reads: i128 = new.map(|node| cost::times(self.graph, node, &bound)).sum();
            if ring.is_some() { reads } else { self.nest.for_each_element(reads) }
        };
        group.taps.chunk_by(|a, b| a.0 == b.0).map(of_reader).sum()
    }

    /// Whether the nest skips rows or columns, and yet `group` reads all of them.
    fn covers_all_between_steps(&self, group: &Group) -> bool {
        let covers = |axis: usize| {
            let Range { lo, hi } = self.ahead(group, axis);
            self.nest.paces[axis].rate.is_none_or(|[advance, per]| (hi - lo + 1) * per >= advance)
        };
        !self.nest.is_dense(self.graph) && group.taps[0].0 == 0 && covers(ROWS) && covers(COLUMNS)
    }

    /// The offsets from the nest's own row or column at which `group` reads.
    fn ahead(&self, group: &Group, axis: usize) -> Range {
        let of_tap = |(reader, tap): &(usize, Tap)| {
            self.readers[*reader].axes[axis].ahead.add(tap.axes[axis].offsets)
        };
        let ahead = group.taps.iter().map(of_tap).reduce(Range::union).unwrap_or(Range::BIT);
        // A border's columns are copies, so the strip must have the columns that they copy.
        match group.kinds[axis].outside {
            Outside::Unread => ahead,
            Outside::Value(_) if axis == ROWS => ahead,
            Outside::Border(Border::Edge) | Outside::Value(_) => ahead.union(Range::exactly(0)),
            Outside::Border(_) => ahead.union(ahead.neg()),
        }
    }

    /// The offset of the oldest row that `group` reads, as each reader computes its newest.
    fn oldest(&self, group: &Group) -> i128 {
        let of_tap = |(reader, tap): &(usize, Tap)| {
            self.readers[*reader].axes[ROWS].ahead.hi + tap.axes[ROWS].offsets.lo
        };
        group.taps.iter().map(of_tap).min().unwrap_or(0)
    }

    /// What a ring for `group` must hold along one axis.
    pub fn axis(&mut self, group: &Group, axis: usize) -> Axis {
        let ahead = self.ahead(group, axis);
        let (graph, facts) = (&mut *self.graph, &self.nest.facts);
        let Reach { domain, outside, .. } = group.kinds[axis];
        let used = [(Op::Min, 0), (Op::Max, 1)].map(|(op, end)| {
            let ends = BTreeSet::from_iter(group.taps.iter().map(|it| it.1.axes[axis].used[end]));
            ends.into_iter().reduce(|a, b| facts.extreme(graph, op, a, b)).unwrap_or(domain[end])
        });
        let [start, end] = self.nest.span(graph, axis);
        let wanted = match outside {
            Outside::Border(_) => [graph.shifted(start, ahead.lo), graph.shifted(end, ahead.hi)],
            _ => used,
        };
        let computed = match outside {
            Outside::Unread => used,
            _ => [(Op::Max, 0), (Op::Min, 1)]
                .map(|(op, end)| facts.extreme(graph, op, domain[end], wanted[end])),
        };
        let domain = if outside == Outside::Unread { used } else { domain };
        // Rings with the same rows and columns have the same indices, and so can share their work.
        let like = |index| Axis { index, ahead, computed, used, domain, outside };
        let mut earlier = self.readers[1..].iter().map(|reader| reader.axes[axis]);
        earlier.find(|other| *other == like(other.index)).unwrap_or_else(|| {
            let name = graph.index_name(self.nest.indices[axis]).to_owned();
            like(graph.new_index(&name, computed[0], computed[1]))
        })
    }

    pub fn add_ring(&mut self, stage: StageId, group: &Group, axes: [Axis; 2]) -> &mut Ring {
        let Stage { name, value, .. } = self.graph.stages[stage.0].clone();
        let argument = |argument: &Argument| match *argument {
            Argument::Along(axis) => axes[axis].index,
            Argument::Fixed(node) => node,
        };
        let (args, ty) =
            (Vec::from_iter(group.arguments.iter().map(argument)), self.graph[value].ty);
        let element = self.graph.make(Op::Stage { stage, guarded: false }, &args, ty);
        let expression = self.graph.expansion(element);
        let (running, values) =
            self.windows.filling(self.graph, expression, axes.map(|axis| axis.index));

        let (elem, storage) = (self.graph[value].elem(), Storage::Ring(self.graph[value].range));
        let (shape, layout) = (Vec::new(), Layout::RowMajor);
        let array =
            self.graph.add_array(Array { name, elem, shape, layout, writable: true, storage });
        for taps in group.taps.chunk_by(|a, b| a.0 == b.0) {
            let mut reads = Substitution::default();
            for (_, tap) in taps {
                let read = self.graph.load(array, &tap.axes.map(|reach| reach.position), false);
                reads.insert(self.graph, tap.node, read);
            }
            self.rewrite(taps[0].0, reads);
        }
        let depth = axes[ROWS].ahead.hi - self.oldest(group) + 1;
        let margins =
            axes[COLUMNS].narrow_borders(self.graph).map(|it| (it.unwrap_or(0) - 1).max(0));
        let element_bytes = (elem.bits() / 8).into();
        let ring = Ring {
            array,
            depth,
            running,
            feed: None,
            is_late: false,
            margins,
            worth: None,
            element_bytes,
        };
        self.changed.insert(self.readers.len());
        self.readers.push_mut(Reader { axes, values, ring: None }).ring.insert(ring)
    }
}

/// Whether `values` are harmless even at an element that nothing uses, where the entry has checked
/// nothing. A `while` might not end there, and the position that a search of no terms gives could
/// lead outside an array.
pub fn has_a_value_anywhere(graph: &Graph, values: &[NodeId]) -> bool {
    graph.reachable(values.to_vec()).into_iter().all(|part| match graph[part].op {
        Op::Reduce(kind) if kind.gives_index() => graph.count_range(&graph[part].args[1..]).lo > 0,
        Op::Fold => !graph.is_endless(graph[part].args[0]),
        _ => true,
    })
}
