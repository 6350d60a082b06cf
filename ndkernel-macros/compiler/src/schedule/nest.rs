//! The loops that rings can serve: one over rows round one over columns, or either alone.

use super::*;
use crate::analysis::dependence::is_independent;
use std::collections::BTreeSet;

/// An innermost loop this short is over channels, and is written out.
pub const MOST_CHANNELS: i128 = 4;
/// Where the ends of a nest may lie: a 32-bit origin plus a length, and well within a stage's reach.
const ENDS: Range = Range::new(-(1 << 33), 1 << 33);

#[derive(Clone)]
pub struct Nest {
    /// These count the rows and the columns of its stages. An axis that the nest lacks has an index
    /// over `0..1`, which nothing uses.
    pub indices: [NodeId; 2],
    pub has: [bool; 2],
    pub paces: [Pace; 2],
    pub may_have_feeds: bool,
    /// The innermost loop, with one element's statements for all its channels.
    pub innermost: Loop,
    /// The loops of a statement in place that lie outside those two, outermost first.
    pub outer: Vec<Loop>,
    /// What holds where the nest has an iteration.
    pub facts: Facts,
    pub overwriting: Option<Overwriting>,
    /// A bound on its columns that a branch round it has tested.
    most_columns: i128,
    /// What the nest uses and does not change.
    fixed: BTreeSet<Dep>,
    changed: BTreeSet<Dep>,
}

/// Whether `body` has a stage, a reduction, or enough reads to be a window that is written out.
pub fn may_gain(graph: &Graph, body: &[Stmt]) -> bool {
    const FEWEST_READS: usize = 4;
    let mut nodes = statements(body).into_iter().flat_map(Stmt::nodes);
    nodes.any(|node| graph[node].traits.staged || graph[node].traits.has_loop)
        || graph.accesses(graph.nodes_in(body)).len() >= FEWEST_READS
}

/// `outer`, and each loop that is the whole body of the one before.
pub fn perfect_nest(outer: &Loop) -> Vec<&Loop> {
    std::iter::successors(Some(outer), |nest| match &nest.body[..] {
        [Stmt::For(inner)] => Some(inner),
        _ => None,
    })
    .collect()
}

/// `body` with each value that it reads put through `f`. The places that it stores to stay places.
pub fn map_reads(
    graph: &mut Graph,
    body: Vec<Stmt>,
    f: &mut dyn FnMut(&mut Graph, NodeId) -> NodeId,
) -> Vec<Stmt> {
    let map = |stmt: Stmt| match stmt {
        Stmt::Set { place, combine, value } => {
            let indices = Vec::from_iter(graph[place].args.clone().iter().map(|&at| f(graph, at)));
            Stmt::Set { place: graph.with_args(place, &indices), combine, value: f(graph, value) }
        }
        Stmt::If { condition, then, otherwise } => {
            let condition = f(graph, condition);
            let [then, otherwise] = [then, otherwise].map(|arm| map_reads(graph, arm, f));
            Stmt::If { condition, then, otherwise }
        }
        _ => graph.map_nodes(vec![stmt], f).remove(0),
    };
    body.into_iter().map(map).collect()
}

impl Nest {
    /// The ways to see `outer` as rows and columns, the best first.
    pub fn readings(
        graph: &mut Graph,
        outer: &Loop,
        overwriting: Option<&Overwriting>,
        (facts, checks): (&Facts, &[EntryCheck]),
    ) -> Vec<Self> {
        let mut loops = perfect_nest(outer);
        let mut body = loops[loops.len() - 1].body.clone();
        let has_work = may_gain(graph, &body);
        // A statement in place is taken alone, without the `for` loops round it.
        let statement = loops.iter().find(|nest| nest.kind == LoopKind::Elements);
        let is_alone = overwriting.is_some()
            || statement.is_none_or(|statement| Overwriting::of(graph, statement).is_none());
        if !(has_work || overwriting.is_some()) || !is_alone || !crate::ir::loops(&body).is_empty()
        {
            return Vec::new();
        }
        while let [_, .., channels] = loops[..]
            && let Some(count @ 1..=MOST_CHANNELS) = graph.literal_count(channels.index)
            && count as usize * body.len() <= (MOST_CHANNELS * MOST_CHANNELS) as usize
        {
            let (first, channels) =
                (graph.loop_bounds(channels.index).0, Loop { body, ..channels.clone() });
            let channel = |at| {
                let index = graph.add_int(first, at);
                graph.body_at(&channels, index)
            };
            body = (0..count).flat_map(channel).collect();
            loops.pop();
        }
        let reading =
            |graph: &mut Graph, has| Self::new(graph, &loops, &body, has, overwriting, facts);
        let nests = match (loops.len(), overwriting) {
            // One line holds a short signal. A long one goes an element at a time.
            (1, Some(_)) => [[false, true], [true, false]].map(|has| reading(graph, has)),
            (1, None) => [reading(graph, [false, true]), None],
            (2, _) | (_, Some(_)) => [reading(graph, [true, true]), None],
            _ => [None, None],
        };
        let mut nests = Vec::from_iter(nests.into_iter().flatten());
        if let ([nest], None) = (&mut nests[..], overwriting) {
            nest.facts.learn_checks(graph, checks);
            let paced = nest.paced(graph);
            nests.splice(..0, paced);
        }
        nests
    }

    /// The nest that does `store` at each of `own`, to fill a ring of this one, if that has a pace.
    pub fn feeding(&self, graph: &mut Graph, own: [NodeId; 2], store: Stmt) -> Option<Self> {
        let body = [store];
        let columns = self.innermost.like(own[COLUMNS], Role::Whole, body.to_vec());
        let rows = self.innermost.like(own[ROWS], Role::Whole, vec![Stmt::For(columns.clone())]);
        let loops = &[&rows, &columns][usize::from(!self.has[ROWS])..];
        Self::new(graph, loops, &body, self.has, None, &self.facts)?.paced(graph)
    }

    /// This nest in the rows and columns of its stages, if those are not its own.
    fn paced(&self, graph: &mut Graph) -> Option<Self> {
        let mut body = pace::without_fronts(graph, &self.innermost.body, self.indices)?;
        let mut paces = self.paces;
        for pace in &mut paces {
            if let Some(found) = Pace::of(graph, &body, pace.own, &self.fixed, &self.facts) {
                (body, *pace) = (found.body(graph, body), found);
            }
        }
        let indices = paces.map(|pace| pace.index);
        let mut nest =
            (indices != self.indices).then(|| Self { indices, paces, ..self.clone() })?;
        nest.innermost.body = body;
        for index in indices {
            nest.changed.insert(graph.dep_of(index));
            nest.facts.learn_running(graph, index);
        }
        Some(nest)
    }

    fn new(
        graph: &mut Graph,
        loops: &[&Loop],
        body: &[Stmt],
        has: [bool; 2],
        overwriting: Option<&Overwriting>,
        facts: &Facts,
    ) -> Option<Self> {
        let (outer, own) = loops.split_at(loops.len() - has.iter().filter(|&&has| has).count());
        let [zero, one] = [0, 1].map(|value| graph.int(value));
        let indices = [ROWS, COLUMNS].map(|axis| match has[axis] {
            true => own[axis.min(own.len() - 1)].index,
            false => graph.new_index("once", zero, one),
        });
        let is_plain = |index: NodeId| {
            let is_plain_end = |&end: &NodeId| {
                let Node { traits, range, .. } = graph[end];
                !traits.data && !traits.effectful && ENDS.contains(range)
            };
            graph[index].args.iter().all(is_plain_end)
        };
        (indices.into_iter().all(is_plain) && graph.are_rectangular(&indices)).then_some(())?;

        let mut facts = facts.clone();
        loops.iter().for_each(|nest| facts.learn_running(graph, nest.index));
        let whole = [Stmt::For(own[0].clone())];
        let changed = graph.changed_by(&whole);
        let fixed = &graph.used_by(&whole) - &changed;
        Some(Self {
            indices,
            has,
            paces: indices.map(Pace::in_step),
            may_have_feeds: overwriting.is_none(),
            innermost: Loop { body: body.to_vec(), ..own[own.len() - 1].clone() },
            outer: outer.iter().map(|nest| nest.like(nest.index, nest.role, Vec::new())).collect(),
            facts,
            overwriting: overwriting.cloned(),
            most_columns: i128::MAX,
            fixed,
            changed,
        })
    }

    /// The start and the end of an axis.
    pub fn span(&self, graph: &Graph, axis: usize) -> [NodeId; 2] {
        <[NodeId; 2]>::from(graph.loop_bounds(self.indices[axis])).map(|end| graph[end].bare)
    }

    /// Whether it runs at every row and column. If not, its own windows have too little in common.
    pub fn is_dense(&self, graph: &Graph) -> bool {
        self.paces.iter().all(|pace| pace.step(graph) == Some(1))
    }

    /// How many elements of its stages it passes for how many of its own. A scale that is not a
    /// literal is taken for 1.
    fn density(&self) -> [i128; 2] {
        let [rows, columns] = self.paces.map(|pace| pace.rate.unwrap_or([1, 1]));
        [rows[0] * columns[0], rows[1] * columns[1]]
    }

    /// `count` for each of its own elements, as a count for each element of its stages.
    pub fn for_each_element(&self, count: i128) -> i128 {
        let [passed, own] = self.density();
        (count.saturating_mul(own).min(1 << 60) + passed - 1) / passed
    }

    /// The other way round.
    pub fn for_its_own(&self, count: i128) -> i128 {
        let [passed, own] = self.density();
        count.saturating_mul(passed).min(1 << 80) / own
    }

    /// The most columns that it may have.
    pub fn widest(&self, graph: &Graph) -> i128 {
        graph.count_range(&[self.indices[COLUMNS]]).hi.clamp(1, self.most_columns)
    }

    /// Takes it to have at most `bound` columns, and gives the test of that.
    pub fn assume_width(&mut self, graph: &mut Graph, bound: i128) -> NodeId {
        let [start, end] = self.span(graph, COLUMNS);
        let width = graph.gap(end, start, 0);
        let fits = graph.with_int(Op::Compare(Comparison::LessEqual), width, bound);
        self.facts.learn(graph, fits, true);
        self.most_columns = bound;
        fits
    }

    /// Whether `node` can be worked out ahead of the nest, whichever way its branches go.
    pub fn is_fixed(&self, graph: &Graph, node: NodeId) -> bool {
        let Node { traits, ref deps, .. } = graph[node];
        !traits.effectful && !traits.assumed && deps.iter().all(|dep| self.fixed.contains(dep))
    }

    /// Whether the arrays that `node` reads keep their values, or will have their old ones kept.
    pub fn sees_no_store(&self, graph: &Graph, node: NodeId) -> bool {
        let kept = self.overwriting.as_ref().map(|overwriting| Dep::Array(overwriting.array));
        let is_stored = |dep: &Dep| matches!(dep, Dep::Array(_)) && self.changed.contains(dep);
        graph[node].deps.iter().all(|dep| !is_stored(dep) || Some(*dep) == kept)
    }

    /// Whether the nest is a statement in place, and `node` reads the array that it stores to.
    pub fn overwrites_part_of(&self, graph: &Graph, node: NodeId) -> bool {
        self.overwriting.as_ref().is_some_and(|it| graph[node].depends_on(Dep::Array(it.array)))
    }

    /// Whether `node` can be worked out at any values of `indices`, ahead of the nest's statements.
    pub fn is_movable(&self, graph: &Graph, node: NodeId, indices: &[NodeId]) -> bool {
        let Node { traits, ref deps, .. } = graph[node];
        let kept = self.overwriting.as_ref().map(|overwriting| Dep::Array(overwriting.array));
        let is_known = |dep: &Dep| {
            self.fixed.contains(dep)
                || Some(*dep) == kept
                || indices.iter().any(|&index| graph.dep_of(index) == *dep)
        };
        !traits.assumed && !traits.calls && deps.iter().all(is_known)
    }

    /// The indices in `node` that are neither `own` nor from outside the nest, outer ones first.
    pub fn inner_indices(&self, graph: &Graph, node: NodeId, own: &[NodeId]) -> Vec<NodeId> {
        let is_inner = |&part: &NodeId| {
            matches!(graph[part].op, Op::Index(_))
                && graph[node].depends_on(graph.dep_of(part))
                && !self.fixed.contains(&graph.dep_of(part))
                && !own.contains(&part)
        };
        graph.reachable_with_bounds([node]).into_iter().filter(is_inner).collect()
    }

    /// Whether the nest, with this `body`, gives the same if it takes all the rows of one strip first.
    pub fn may_use_strips(&self, graph: &mut Graph, body: Vec<Stmt>) -> bool {
        let [rows, columns] = self.paces.map(|pace| pace.own);
        let at = self.paces.map(|pace| pace.at(graph, pace.own));
        let mut own = Substitution::of(graph, self.indices.into_iter().zip(at));
        let body = graph.map_nodes(body, &mut |graph, node| own.node(graph, node));
        let row = Stmt::For(self.innermost.like(columns, Role::Whole, body));
        !self.has[ROWS] || is_independent(graph, &self.innermost.like(rows, Role::Whole, vec![row]))
    }
}
