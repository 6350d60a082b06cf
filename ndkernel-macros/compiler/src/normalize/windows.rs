//! A reduction over a window as one over offsets from 0, however its range was written.
//!
//! ```text
//! sum(|i in x..x + 3| a[i])        max(|i in max(x - 1, 0)..min(x + 2, N)| a[i])
//!     sum(|i in 0..3| a[x + i])        max(|i in 0..3| a[edge(x + i - 1)])
//! ```
//! A sum over a range that is cut short at the ends of an axis tests each term, as `pad` does.

use crate::ir::*;

/// The most terms along one axis of a window: those of the largest radius in a byte.
pub(super) const LONGEST_SIDE: i128 = 511;

/// The positions `start..start + count`.
#[derive(Clone, Copy)]
struct Run {
    start: NodeId,
    count: NodeId,
}

/// The values of an index are those of `window` that are also on `axis`, plus `shift`.
struct Side {
    window: Run,
    axis: Option<Run>,
    shift: NodeId,
}

/// `root`, with each such reduction in it rewritten.
pub fn with_plain_windows(graph: &mut Graph, root: NodeId) -> NodeId {
    if !graph[root].traits.has_loop {
        return root;
    }
    let mut plain = Substitution::default();
    for node in graph.reachable([root]) {
        if matches!(graph[node].op, Op::Reduce(_)) {
            let inner = plain.within(graph, node);
            let new = over_offsets(graph, inner)
                .filter(|&it| graph[node].range.contains(graph[it].range));
            plain.insert(graph, node, new.unwrap_or(inner));
        }
    }
    plain.node(graph, root)
}

fn over_offsets(graph: &mut Graph, node: NodeId) -> Option<NodeId> {
    let Node { op: op @ Op::Reduce(kind), ty, traits, args, .. } = graph[node].clone() else {
        return None;
    };
    let (mut term, mut indices) = (args[0], args[1..].to_vec());
    let is_free = !kind.gives_index() && !traits.pinned && !traits.assumed && !traits.calls;
    (is_free && graph.are_rectangular(&indices)).then_some(())?;
    // An extreme has a term wherever it is used, so the nearest one may stand for those it lacks.
    let repeats = ty == Ty::Int && matches!(kind, Reduction::Min | Reduction::Max);
    // A loop of the author's might not end at a position that the range left out.
    let has_fold = graph.reachable([term]).iter().any(|&part| graph[part].op == Op::Fold);
    let may_be_cut = repeats || (kind, ty) == (Reduction::Sum, Ty::Int) && !has_fold;
    let mut tests = Vec::new();
    for index in &mut indices {
        let side = Side::of(graph, *index).filter(|side| may_be_cut || side.axis.is_none());
        let Some(Side { window, axis, shift }) = side else { continue };
        let (zero, name) = (graph.int(0), graph.index_name(*index).to_owned());
        let offset = graph.new_index(&name, zero, window.count);
        let mut position = graph.binary(Op::Add, window.start, offset);
        if let Some(Run { start, count }) = axis {
            let along = graph.gap(position, start, 0);
            if repeats {
                let nearest = graph.binary(Op::Border(Border::Edge), along, count);
                position = graph.binary(Op::Add, start, nearest);
            } else {
                tests.push(graph.binary(Op::Inside, along, count));
            }
        }
        let value = graph.binary(Op::Add, position, shift);
        term = graph.replace(term, *index, value);
        term = graph.tidied_round(term, offset);
        *index = offset;
    }
    (indices != args[1..]).then_some(())?;
    if !tests.is_empty() {
        let (exists, zero) = (graph.all(tests), graph.int(0));
        let mut reads = graph.reads(graph.reachable_with_bounds([term]));
        // A window's weights are there whether or not the term exists.
        reads.retain(|&read| !graph.is_always_inside(read));
        let guarded = graph.guarding(&reads).node(graph, term);
        term = graph.select(exists, guarded, zero);
    }
    Some(graph.make(op, &[&[term], &indices[..]].concat(), ty))
}

impl Side {
    /// Gives `None` if `index` runs over offsets already, or over no window.
    fn of(graph: &mut Graph, index: NodeId) -> Option<Self> {
        let (lo, mut hi) = graph.loop_bounds(index);
        (!graph[index].traits.data && [lo, hi].iter().any(|&end| !graph[end].deps.is_empty()))
            .then_some(())?;
        // That is how a slice keeps its length from being negative.
        if let (Op::Max, &[length, zero]) = (graph[hi].op, &graph[hi].args[..])
            && [zero, lo].iter().all(|&it| graph[it].as_int() == Some(0))
        {
            hi = length;
        }
        if let Some(window) = Run::of(graph, lo, hi).filter(|run| run.is_short(graph)) {
            return Some(Self { window, axis: None, shift: graph.int(0) });
        }
        let count = graph.difference(hi, lo).filter(|count| count.constant == 0)?;
        let (&[(end, 1), (start, -1)] | &[(start, -1), (end, 1)]) = &count.terms[..] else {
            return None;
        };
        ((graph[start].op, graph[end].op) == (Op::Max, Op::Min)).then_some(())?;
        let (starts, ends) = (graph[start].args.clone(), graph[end].args.clone());
        [(0, 0), (0, 1), (1, 0), (1, 1)].into_iter().find_map(|(first, last)| {
            let window =
                Run::of(graph, starts[first], ends[last]).filter(|run| run.is_short(graph))?;
            let axis = Run::of(graph, starts[1 - first], ends[1 - last])?;
            let is_longer = graph[axis.count].range.hi > graph[window.count].range.hi;
            is_longer.then(|| Self { window, axis: Some(axis), shift: graph.gap(lo, start, 0) })
        })
    }
}

impl Run {
    /// Gives `None` unless its length is the same in every iteration, and could be that of an axis.
    fn of(graph: &mut Graph, start: NodeId, end: NodeId) -> Option<Self> {
        let count = graph.gap(end, start, 0);
        let is_fixed = graph[count].deps.is_empty() && Range::SIZE.contains(graph[count].range);
        is_fixed.then_some(Self { start: graph[start].bare, count })
    }

    fn is_short(self, graph: &Graph) -> bool {
        graph[self.count].range.hi <= LONGEST_SIDE
    }
}
