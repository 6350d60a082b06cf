//! Puts the lanes across the pixels where a window or a channel count is a short run-time size.
//!
//! ```text
//! for x { out[x] = sum(|j in 0..K| w[j] * a[x + j]) }
//!     if K <= 16 { for x' { .. for j in 0..min(K, 16) { for t { s[t] += w[j] * a[8 * x' + t + j] } } .. } }
//!     else { the nest as it was }
//! ```

use super::walk::Walk;
use super::*;

/// The most channels, or taps in a row, for which lanes along them would be mostly empty.
const SHORT: i128 = 16;
/// The same for a window where vectors are wide, and folding their lanes takes long.
const SHORT_ON_A_HOST: i128 = 64;
/// The taps that a strip takes in on each pass. Rows of 3, 5 and 7 then need 1, 3 and 3 passes.
const TAPS: i128 = 3;
const MOST_OPERATIONS: usize = 200;

#[derive(Clone, Copy, PartialEq)]
enum Axis {
    Window,
    Channels,
}

impl Planner<'_> {
    fn longest(&self, axis: Axis) -> i128 {
        if axis == Axis::Window && !self.target.microcontroller { SHORT_ON_A_HOST } else { SHORT }
    }

    /// Gives such a nest a version for short lengths, which also narrow its sums and positions.
    pub(super) fn version_short_axes(&mut self, body: Vec<Stmt>) -> Vec<Stmt> {
        self.outermost_loops(body, &mut |planner, nest| {
            let whole = vec![Stmt::For(nest.clone())];
            let rows = loops(&whole).into_iter().filter(|row| row.is_innermost());
            let &[row] = &rows.collect::<Vec<_>>()[..] else { return None };
            let suits = planner.weight(&whole) <= MOST_OPERATIONS && planner.can_interleave(row);
            let most = planner.longest(short_axis(planner.graph, row).filter(|_| suits)?);
            let graph = &mut *planner.graph;
            let (mut shorter, mut tests) = (Substitution::default(), Vec::new());
            for node in graph.nodes_in(&row.body) {
                if matches!(graph[node].op, Op::Reduce(_)) {
                    let short = shortened(graph, node, most, &mut shorter, &mut tests)?;
                    (graph[short].elem().bits() <= 32)
                        .then(|| shorter.insert(graph, node, short))?;
                }
            }
            tests.dedup();
            let condition = (!tests.is_empty()).then(|| graph.all(tests))?;
            let short =
                graph.map_nodes(whole.clone(), &mut |graph, node| shorter.node(graph, node));
            let then = Substitution::default().block(graph, &short);
            Some(vec![Stmt::If { condition, then, otherwise: whole }])
        })
    }

    pub(super) fn tile_across_pixels(&mut self, body: Vec<Stmt>) -> Vec<Stmt> {
        self.outermost_loops(body, &mut |planner, nest| {
            let inner = loops(&nest.body);
            let is_reduction = |inner: &&Loop| inner.kind == LoopKind::Reduction;
            let has_short_axes = !inner.is_empty()
                && inner.iter().all(is_reduction)
                && inner.iter().all(|inner| !inner.is_innermost() || planner.is_short(nest, inner));
            (has_short_axes && planner.can_interleave(nest)).then_some(())?;
            // Registers hold a tile through one loop. Through several, a long strip in memory
            // repays starting each of them.
            if inner.iter().all(|inner| inner.is_innermost()) {
                return Some(planner.tiled(nest, false));
            }
            let body = planner.each_loop(nest.body.clone(), &mut Self::several_taps);
            let strips = planner.in_strips(&Loop { body, ..nest.clone() });
            Some(strips.map_or_else(|| planner.tiled(nest, false), |strips| vec![strips]))
        })
    }

    /// Whether `inner` runs along a few neighbours of each pixel of `row`, or along its channels.
    fn is_short(&mut self, row: &Loop, inner: &Loop) -> bool {
        let [taps, channels] = [Axis::Window, Axis::Channels].map(|axis| self.longest(axis));
        // A host does as well with one pixel at a time, and has no quick gather.
        let gathers = self.target.microcontroller && loops(&row.body).len() == 1;
        let graph = &mut *self.graph;
        let count = graph.count_range(&[inner.index]);
        let accesses = graph.accesses(graph.nodes_in(&inner.body));
        let is_along = |access: NodeId| {
            let [ours, theirs] =
                [row, inner].map(|nest| graph.axes_walked(access, nest.index).pop());
            let most = match (ours, theirs) {
                (Some(ours), Some(theirs)) if ours == theirs => taps,
                (Some(ours), Some(theirs)) if ours + 1 == theirs && gathers => channels,
                _ => return false,
            };
            count.hi <= most
                && matches!(graph.walk(access, inner.index), Walk::Step(-1 | 1))
                && (ours != theirs || matches!(graph.walk(access, row.index), Walk::Step(1 | 2)))
        };
        count.lo < count.hi && accesses.into_iter().any(is_along)
    }

    /// A reduction that takes in several terms at each step, to load and store its total less often.
    fn several_taps(&mut self, nest: Loop) -> Vec<Stmt> {
        let [Stmt::Set { place, combine: Some(op), value }] = nest.body[..] else {
            return vec![Stmt::For(nest)];
        };
        let Groups { index, first, rest } = self.groups(&nest, TAPS);
        let mut terms = self.graph.replace(value, nest.index, first);
        for offset in 1..TAPS {
            let at = self.graph.shifted(first, offset);
            let term = self.graph.replace(value, nest.index, at);
            terms = self.graph.binary(op, terms, term);
        }
        let step = Stmt::Set { place, combine: Some(op), value: terms };
        let rest = rest.map(|rest| Loop { role: nest.role, ..rest });
        [nest.like(index, nest.role, vec![step])].into_iter().chain(rest).map(Stmt::For).collect()
    }
}

/// What the reductions in `row` run along, if that is a window or a pixel's channels.
fn short_axis(graph: &Graph, row: &Loop) -> Option<Axis> {
    let nodes = graph.nodes_in(&row.body);
    let is_reduction = |node: &&NodeId| matches!(graph[**node].op, Op::Reduce(_));
    let reductions = nodes.iter().filter(is_reduction);
    let is_single = reductions
        .clone()
        .all(|&node| graph[node].args.len() == 2 && !graph[graph[node].args[0]].traits.has_loop);
    let mut named = reductions
        .flat_map(|&node| graph[node].args[1..].iter().copied())
        .filter(|&index| graph.literal_count(index).is_none());
    let accesses = graph.accesses(nodes.clone());
    let step = |at: NodeId, index: NodeId| {
        let at = if let Op::Border(_) = graph[at].op { graph[at].args[0] } else { at };
        graph[at].linear.coefficient(index).abs()
    };
    named.find_map(|index| {
        accesses.iter().find_map(|&access| match graph[access].args[..] {
            [.., last] if step(last, index) != 1 => None,
            [.., last] if matches!(step(last, row.index), 1 | 2) => Some(Axis::Window),
            // With two axes it is more likely a matrix, whose rows are long.
            [.., _, pixel, _] if is_single && step(pixel, row.index) == 1 => Some(Axis::Channels),
            _ => None,
        })
    })
}

/// `reduction` with at most `most` values of each index. It adds the `tests` that make that the same.
fn shortened(
    graph: &mut Graph,
    reduction: NodeId,
    most: i128,
    inner: &mut Substitution,
    tests: &mut Vec<NodeId>,
) -> Option<NodeId> {
    let (args, mut within) = (graph[reduction].args.clone(), Substitution::default());
    for &index in &args[1..] {
        if graph.count_range(&[index]).hi <= most {
            continue;
        }
        let Node { ref deps, traits, .. } = graph[index];
        let (lo, hi) = graph.loop_bounds(index);
        let is_fixed =
            deps.len() == 1 && !traits.data && !graph[lo].traits.or(graph[hi].traits).assumed;
        (is_fixed && graph.count_range(&[index]).lo <= most).then_some(())?;
        let length = graph.gap(hi, lo, 0);
        tests.push(graph.with_int(Op::Compare(Comparison::LessEqual), length, most));
        let length = graph.with_int(Op::Min, length, most);
        let end = graph.binary(Op::Add, lo, length);
        let short = graph.part_of_index(index, lo, end);
        within.insert(graph, index, short);
    }
    let term = inner.node(graph, args[0]);
    let args = [term].into_iter().chain(args[1..].iter().copied());
    let args = Vec::from_iter(args.map(|arg| within.node(graph, arg)));
    Some(graph.with_args(reduction, &args))
}
