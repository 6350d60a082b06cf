//! Lets a nest that crops, pools or resizes its stages count in their rows and columns, so that its
//! reads are at bounded offsets.
//!
//! ```text
//! for x in 0..N { out[x] = s[left + 2 * x] + s[left + 2 * x + 1] }
//!     for x in 0..N { out[x] = s[at] + s[at + 1] }      where `at` stands for `left + 2 * x`
//! ```

use super::*;
use std::collections::BTreeSet;

/// No budget has room for this many columns. The cap keeps the widths of nested feeds from overflowing.
const TOO_WIDE: i128 = 1 << 32;

/// How a nest moves through its stages along one axis.
#[derive(Clone, Copy)]
pub struct Pace {
    /// The index of the nest's loop.
    pub own: NodeId,
    /// Counts the rows or the columns of the stages.
    pub index: NodeId,
    /// The value of `index` at `own`. It never falls as `own` rises.
    position: NodeId,
    /// `[advance, per]`, if literals show that `position` moves on by at most `advance` in `per`
    /// iterations.
    pub rate: Option<[i128; 2]>,
    /// `position`, before it was kept on the stages' axis.
    unclamped: NodeId,
}

/// An argument of a use of a stage.
struct Argument {
    read: NodeId,
    axis: usize,
    /// Without its border form.
    position: NodeId,
    border: Option<Border>,
    /// The length of its axis, if the stage has a shape.
    size: Option<NodeId>,
}

/// The arguments in `body` that move with `own`.
fn arguments(graph: &Graph, body: &[Stmt], own: NodeId) -> Vec<Argument> {
    let mut all = Vec::new();
    for read in graph.nodes_in(body) {
        let Some(stage) = graph.stage_id(read) else { continue };
        for (axis, &param) in graph.stages[stage.0].params.iter().enumerate() {
            let at = graph[graph[read].args[axis]].bare;
            if !graph[at].depends_on(graph.dep_of(own)) {
                continue;
            }
            let (position, border, size) = match (graph[at].op, &graph[at].args[..]) {
                (Op::Border(border), &[position, size]) => (position, Some(border), Some(size)),
                _ => (at, None, graph.length_of(param)),
            };
            all.push(Argument { read, axis, position, border, size });
        }
    }
    all
}

/// What all of `items` are.
fn shared<T: PartialEq>(mut items: impl Iterator<Item = T>) -> Option<T> {
    items.next().filter(|first| items.all(|item| item == *first))
}

/// By how much the uses of stages in `body` move on with `own`, if all that move agree.
pub fn step_through_stages(graph: &Graph, body: &[Stmt], own: NodeId) -> Option<i128> {
    let step = |argument: Argument| graph.step_along(&graph[argument.position].linear, own);
    shared(arguments(graph, body, own).into_iter().map(step))?
}

/// `body` without the stages that it reads only at its `own` indices, which hide how it moves
/// through those behind them. Gives `None` if that leaves no stage.
pub fn without_fronts(graph: &mut Graph, body: &[Stmt], own: [NodeId; 2]) -> Option<Vec<Stmt>> {
    let mut body = body.to_vec();
    loop {
        let uses = graph.nodes_in(&body).into_iter().filter(|&it| graph.stage_id(it).is_some());
        let is_in_step = |&at: &NodeId| {
            own.contains(&graph[at].bare)
                || !graph[at].traits.effectful
                    && own.iter().all(|&index| !graph[at].depends_on(graph.dep_of(index)))
        };
        let (fronts, others): (Vec<_>, Vec<_>) =
            uses.partition(|&read| graph[read].args.iter().all(is_in_step));
        if fronts.is_empty() {
            return (!others.is_empty()).then_some(body);
        }
        let mut expansions = Substitution::default();
        for read in fronts {
            let value = graph.expansion(read);
            expansions.insert(graph, read, value);
        }
        body = graph.map_nodes(body, &mut |graph, node| expansions.node(graph, node));
        (graph.nodes_in(&body).len() <= chooser::MOST_OPERATIONS).then_some(())?;
    }
}

impl Pace {
    /// The pace of a nest whose rows or columns are those of its stages.
    pub fn in_step(own: NodeId) -> Self {
        Self { own, index: own, position: own, rate: Some([1, 1]), unclamped: own }
    }

    /// Gives `None` unless all the uses of stages in `body` that move with `own` lie at bounded
    /// offsets from one position, other than `own`. `fixed` is what the nest does not change.
    pub fn of(
        graph: &mut Graph,
        body: &[Stmt],
        own: NodeId,
        fixed: &BTreeSet<Dep>,
        facts: &Facts,
    ) -> Option<Self> {
        let arguments = arguments(graph, body, own);
        let unclamped = shared_position(graph, &arguments, own, fixed).filter(|&it| it != own)?;
        let is_in_a_bound = |node: NodeId| {
            matches!(graph[node].op, Op::Index(_))
                && node != own
                && graph[node].depends_on(graph.dep_of(own))
        };
        (!graph.nodes_in(body).into_iter().any(is_in_a_bound)
            && graph.trend(unclamped, own) == Some(Trend::Rising))
        .then_some(())?;

        let rate = rate(graph, unclamped, own);
        let mut pace = Self { own, index: own, position: unclamped, rate, unclamped };
        let [start, end] = pace.span(graph);
        let has_edge = |border: Option<Border>| border == Some(Border::Edge);
        // An element that is read is on its axis, so `edge` changes nothing where there was no form.
        if let Some(Some(size)) = shared(arguments.iter().map(|it| it.size))
            && !graph[size].traits.data
            && graph[size].deps.iter().all(|dep| fixed.contains(dep))
            && arguments.iter().all(|it| it.border.is_none() || has_edge(it.border))
            && (pace.step(graph).is_none() || arguments.iter().any(|it| has_edge(it.border)))
            && !(facts.proves_not_negative(graph, start) && facts.proves_order(graph, end, 0, size))
        {
            let last = graph.shifted(size, -1);
            let lowered = graph.binary(Op::Min, unclamped, last);
            pace.position = graph.with_int(Op::Max, lowered, 0);
        }
        let ([start, end], Range { lo, hi }) = (pace.span(graph), IntTy::I32.range());
        let [lo, hi] = [lo, hi].map(|limit| graph.int(limit));
        (facts.proves_order(graph, lo, 0, start) && facts.proves_order(graph, end, 0, hi))
            .then_some(())?;
        // The ranges of the ends may not show what was just proved.
        let [start, end] = [start, end].map(|it| {
            let raised = Facts::default().extreme(graph, Op::Max, it, lo);
            Facts::default().extreme(graph, Op::Min, raised, hi)
        });
        let name = graph.index_name(own).to_owned();
        Some(Self { index: graph.new_index(&name, start, end), ..pace })
    }

    /// The first position, and one more than the last, if the loop runs.
    fn span(&self, graph: &mut Graph) -> [NodeId; 2] {
        let (start, end) = graph.loop_bounds(self.own);
        self.span_of(graph, [start, end])
    }

    /// The same for a part of the loop.
    pub fn span_of(&self, graph: &mut Graph, [start, end]: [NodeId; 2]) -> [NodeId; 2] {
        let last = graph.shifted(end, -1);
        let [first, last] = [start, last].map(|own| self.at(graph, own));
        [first, graph.shifted(last, 1)]
    }

    pub fn at(&self, graph: &mut Graph, own: NodeId) -> NodeId {
        let position = graph.replace(self.position, self.own, own);
        graph.collected(position)
    }

    pub fn is_in_step(&self) -> bool {
        self.index == self.own
    }

    pub fn is_clamped(&self) -> bool {
        self.position != self.unclamped
    }

    /// By how much the position moves on for each iteration, if that is one literal.
    pub fn step(&self, graph: &Graph) -> Option<i128> {
        graph.step_along(&graph[self.position].linear, self.own)
    }

    /// The most positions that `count` iterations span, if literals bound that.
    pub fn extent(&self, count: i128) -> Option<i128> {
        self.rate.map(|[advance, per]| (((count - 1) * advance + per - 1) / per + 1).min(TOO_WIDE))
    }

    /// `body`, with its stages read at offsets from `index`.
    pub fn body(&self, graph: &mut Graph, body: Vec<Stmt>) -> Vec<Stmt> {
        let mut counted = match self.is_clamped() {
            true => self.clamped_reads(graph, &body),
            false => self.shifted_reads(graph, &body),
        };
        graph.map_nodes(body, &mut |graph, node| counted.node(graph, node))
    }

    /// Replaces the uses of stages, with the tests of a `pad` round them. Under a crop it replaces
    /// the accesses to arrays too, whose windows can then get lines.
    fn shifted_reads(&self, graph: &mut Graph, body: &[Stmt]) -> Substitution {
        let (mut offsets, mut reads) = (self.offsets(graph, body), Substitution::default());
        let is_a_crop = self.step(graph) == Some(1);
        for node in graph.nodes_in(body) {
            let read = if graph[node].op == Op::Select { graph[node].args[1] } else { node };
            if graph.stage_id(read).is_some()
                || is_a_crop && matches!(graph[read].op, Op::Load { .. })
            {
                let shifted = offsets.within(graph, node);
                reads.insert(graph, node, shifted);
            }
        }
        reads
    }

    /// Puts each sum in `body` that lies at an offset from the position in terms of `index`.
    fn offsets(&self, graph: &mut Graph, body: &[Stmt]) -> Substitution {
        let mut counted = Substitution::default();
        let moves = |graph: &Graph, it: NodeId| graph[it].depends_on(graph.dep_of(self.own));
        for node in graph.nodes_in(body) {
            let Node { traits, ty, .. } = graph[node];
            if ty == Ty::Int
                && moves(graph, node)
                && !traits.data
                && !traits.assumed
                && let Some(offset) = graph.difference(node, self.position)
                && !offset.terms.iter().any(|term| moves(graph, term.0))
            {
                let offset = graph.node_of(&offset);
                let at = graph.binary(Op::Add, self.index, offset);
                counted.insert(graph, node, at);
            }
        }
        counted
    }

    /// Replaces the uses of stages alone. Any other use of a position may see it outside its axis.
    fn clamped_reads(&self, graph: &mut Graph, body: &[Stmt]) -> Substitution {
        let mut counted = Substitution::default();
        for arguments in arguments(graph, body, self.own).chunk_by(|a, b| a.read == b.read) {
            let read = arguments[0].read;
            let mut args = graph[read].args.to_vec();
            for &Argument { axis, position, size, .. } in arguments {
                // Where the clamp acts, it takes the place of some or all of the offset.
                let written = graph.difference_range(position, self.unclamped);
                let offset = graph.gap(position, self.position, 0);
                let offset = graph.with_int(Op::Max, offset, written.lo.min(0));
                let offset = graph.with_int(Op::Min, offset, written.hi.max(0));
                let at = graph.binary(Op::Add, self.index, offset);
                let size = size.expect("a clamp has a size");
                args[axis] = graph.binary(Op::Border(Border::Edge), at, size);
            }
            let at_offsets = graph.with_args(read, &args);
            counted.insert(graph, read, at_offsets);
        }
        counted
    }
}

/// What `arguments` have in common: their terms that move with `own`, and any that are `fixed`.
fn shared_position(
    graph: &mut Graph,
    arguments: &[Argument],
    own: NodeId,
    fixed: &BTreeSet<Dep>,
) -> Option<NodeId> {
    let moves = |atom: NodeId| graph[atom].depends_on(graph.dep_of(own));
    let part = |argument: &Argument, is_taken: &dyn Fn(NodeId) -> bool| {
        let mut terms = graph[argument.position].linear.terms.clone();
        terms.retain(|term| is_taken(term.0));
        Linear { terms, constant: 0 }
    };
    let is_fixed = |atom: NodeId| graph[atom].deps.iter().all(|dep| fixed.contains(dep));
    // In `x - r + i`, where `i` runs up to `2 * r`, `-r` centres a window and is no crop's origin.
    let is_window = |atom: NodeId| {
        !moves(atom) && !is_fixed(atom) && graph[atom].deps.iter().any(|dep| fixed.contains(dep))
    };
    let has_origin = arguments.iter().all(|it| part(it, &is_window).terms.is_empty());
    let with_origin = shared(arguments.iter().map(|it| part(it, &|at| moves(at) || is_fixed(at))));
    let form = (with_origin.filter(|_| has_origin))
        .or_else(|| shared(arguments.iter().map(|it| part(it, &moves))))?;
    let position = graph.node_of(&form);
    let Node { traits, ref deps, .. } = graph[position];
    let is_known = |dep: &Dep| *dep == graph.dep_of(own) || fixed.contains(dep);
    (!traits.data && !traits.effectful && !traits.assumed && deps.iter().all(is_known))
        .then_some(position)
}

/// The rate of a `position` that is a multiple of `own`, which may be divided by a literal.
fn rate(graph: &Graph, position: NodeId, own: NodeId) -> Option<[i128; 2]> {
    let terms = graph[position].linear.terms.iter();
    let moving = Vec::from_iter(terms.filter(|it| graph[it.0].depends_on(graph.dep_of(own))));
    let rate = match moving[..] {
        [&(atom, step)] if atom == own => [step, 1],
        [&(quotient, 1)] => {
            let per = graph.literal_divisor(quotient)?;
            [graph.step_along(&graph[graph[quotient].args[0]].linear, own)?, per]
        }
        _ => return None,
    };
    rate.iter().all(|part| (1..=1 << 20).contains(part)).then_some(rate)
}
