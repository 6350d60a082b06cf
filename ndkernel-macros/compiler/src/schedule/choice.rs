//! A set of rings for one nest: what fills each, which rows and columns it holds, and what they cost.

use super::feeds::Feed;
use super::running::Running;
use super::taps::Outside;
use super::*;

/// What it costs to start one loop for one row of a strip, in operations on one element.
const SETUP: i128 = 120;
/// A border of up to this many columns is written out.
const WRITTEN_OUT: i128 = 4;

/// The nest's own statements, or what fills a ring, along one axis.
#[derive(Clone, Copy, PartialEq)]
pub struct Axis {
    /// Stands for the row or the column, in `Reader::values`.
    pub index: NodeId,
    /// The least and the greatest offset from the nest's own row or column at which it is needed.
    pub ahead: Range,
    /// The start and the end of what is computed over the whole nest.
    pub computed: [NodeId; 2],
    /// The same for what is read, which may reach outside `domain`.
    pub used: [NodeId; 2],
    pub domain: [NodeId; 2],
    pub outside: Outside,
}

impl Axis {
    /// How many columns the border has before and after the domain, where that is a small literal.
    pub fn narrow_borders(&self, graph: &Graph) -> [Option<i128>; 2] {
        [(self.used[0], self.domain[0]), (self.domain[1], self.used[1])].map(|(from, to)| {
            let width = graph.difference(to, from)?.as_constant()?;
            (self.outside != Outside::Unread && width <= WRITTEN_OUT).then_some(width.max(0))
        })
    }
}

/// Something that reads rings. In its `values` those have the rows and columns of their stages.
pub struct Reader {
    pub axes: [Axis; 2],
    pub values: Vec<NodeId>,
    /// The ring that it fills. The nest itself has none.
    pub ring: Option<Ring>,
}

pub struct Ring {
    pub array: ArrayId,
    /// How many rows it keeps.
    pub depth: i128,
    /// With this, the values are a term, what enters the sum and what leaves it.
    pub running: Option<Running>,
    /// With this, it has no values.
    pub feed: Option<Feed>,
    /// Whether it gets its newest row only after its readers have had their turn.
    pub is_late: bool,
    /// The spare columns on each side. A border that is written out is written whole, even by a
    /// strip that needs only a part of it.
    pub margins: [i128; 2],
    /// The operations that it saves for each byte that it takes, unless it cannot be given up.
    pub worth: Option<i128>,
    pub element_bytes: i128,
}

/// A ring, and what fills it.
#[derive(Clone, Copy)]
pub struct Fill<'a> {
    pub axes: [Axis; 2],
    pub values: &'a [NodeId],
    pub ring: &'a Ring,
}

impl Fill<'_> {
    /// How many columns it computes for a strip of `width`.
    pub fn columns(&self, width: i128) -> i128 {
        width + self.axes[COLUMNS].ahead.hi - self.axes[COLUMNS].ahead.lo
    }

    /// The elements from one of its rows to the next, which are whole words.
    pub fn pitch(&self, width: i128) -> i128 {
        let (Ring { margins, element_bytes, .. }, columns) = (self.ring, self.columns(width));
        let in_a_word = (4 / element_bytes).max(1);
        (columns + margins[0] + margins[1] + in_a_word - 1) / in_a_word * in_a_word
    }

    /// `value`, which is in terms of this ring's own indices, at a row and a column.
    pub fn value_at(&self, graph: &mut Graph, value: NodeId, at: [NodeId; 2]) -> NodeId {
        let own = self.axes.map(|axis| axis.index);
        Substitution::of(graph, own.into_iter().zip(at)).node(graph, value)
    }

    /// Whether one loop can fill both, and has reads for them to share.
    fn goes_with(&self, graph: &Graph, earlier: &Self) -> bool {
        let (&[ours], &[theirs]) = (self.values, earlier.values) else { return false };
        let (ours, theirs) = (&graph[ours], &graph[theirs]);
        let is_shared = |dep: &Dep| matches!(dep, Dep::Array(_)) && theirs.depends_on(*dep);
        self.axes == earlier.axes
            && [self, earlier].iter().all(|it| !it.ring.is_late)
            && ours.ty.is_float() == theirs.ty.is_float()
            && ours.deps.iter().any(is_shared)
            && !ours.depends_on(Dep::Array(earlier.ring.array))
    }
}

pub struct Choice {
    /// The nest's own first. Each reads only later ones.
    pub readers: Vec<Reader>,
    pub may_use_strips: bool,
}

impl Choice {
    /// What the nest does for one element, now that it reads rings.
    pub fn own_statements(&self, graph: &mut Graph, nest: &Nest) -> Vec<Stmt> {
        let mut values = self.readers[0].values.iter().copied();
        let body = nest.innermost.body.clone();
        nest::map_reads(graph, body, &mut |_, old| values.next().unwrap_or(old))
    }

    /// In the order in which a step fills them.
    pub fn rings(&self) -> Vec<Fill<'_>> {
        let mut rings = Vec::from_iter(self.readers.iter().rev().filter_map(|reader| {
            Some(Fill { axes: reader.axes, values: &reader.values, ring: reader.ring.as_ref()? })
        }));
        rings.sort_by_key(|fill| fill.ring.is_late);
        rings
    }

    /// Its own rings, and those of their feeds.
    pub fn all_rings(&self) -> Vec<&Ring> {
        let own = self.rings().into_iter().map(|fill| fill.ring);
        let feeds = own.clone().filter_map(|ring| ring.feed.as_ref());
        own.chain(feeds.flat_map(|feed| feed.choice.all_rings())).collect()
    }

    /// The rings that each loop of a step fills.
    pub fn sweeps(&self, graph: &Graph) -> Vec<Vec<Fill<'_>>> {
        let mut sweeps = Vec::<Vec<Fill>>::new();
        for fill in self.rings() {
            match sweeps.last_mut() {
                Some(last) if last.iter().all(|it| fill.goes_with(graph, it)) => last.push(fill),
                _ => sweeps.push(vec![fill]),
            }
        }
        sweeps
    }

    /// That of the least useful ring that can be given up.
    pub fn least_worth(&self) -> Option<i128> {
        self.all_rings().into_iter().filter_map(|ring| ring.worth).min()
    }

    /// The most columns that a ring holds beyond those of the strip.
    pub fn overlap(&self) -> i128 {
        self.rings().iter().map(|fill| fill.columns(0)).max().unwrap_or(0)
    }

    /// The stack that the rings take, for strips of `width` columns.
    pub fn bytes(&self, width: i128) -> i128 {
        let bytes = |fill: Fill| {
            let Ring { depth, element_bytes, feed, .. } = fill.ring;
            let fed = feed.as_ref().map_or(0, |it| it.choice.bytes(it.width(fill.columns(width))));
            in_whole_slots(depth * fill.pitch(width) * element_bytes) + fed
        };
        self.rings().into_iter().map(bytes).sum()
    }

    /// About the operations for 1,024 elements, in strips of `width` columns.
    pub fn cost(&self, graph: &Graph, nest: &Nest, width: i128) -> i128 {
        let sweep = |fills: Vec<Fill>| {
            if let Some(feed) = &fills[0].ring.feed {
                let columns = fills[0].columns(width);
                let cost = feed.choice.cost(graph, &feed.nest, feed.width(columns));
                return feed.nest.for_its_own(cost) * columns / 1024 + SETUP;
            }
            // A running sum takes all its terms only to start.
            let skipped = usize::from(fills[0].ring.running.is_some());
            let values = Vec::from_iter(fills.iter().flat_map(|it| &it.values[skipped..]).copied());
            let each = cost::operations(graph, &values) + fills.len() as i128;
            each * fills[0].columns(width) + SETUP
        };
        let own = nest.for_each_element(cost::operations(graph, &self.readers[0].values) * width);
        (own + self.sweeps(graph).into_iter().map(sweep).sum::<i128>()) * 1024 / width
    }
}
