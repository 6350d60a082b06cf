//! A use of a stage as a tap: a read at a bounded offset from its reader's own row and column.

use super::choice::Axis;
use super::*;

/// The furthest that a tap may lie from its reader.
const FURTHEST: Range = Range::new(-crate::limits::OFFSET, crate::limits::OFFSET);

/// What a tap gives for one argument of its stage.
#[derive(Clone, Copy, PartialEq)]
pub enum Argument {
    /// It moves with this axis.
    Along(usize),
    Fixed(NodeId),
}

/// What a position outside a stage's shape holds.
#[derive(Clone, Copy, PartialEq)]
pub enum Outside {
    /// No tap reaches one.
    Unread,
    Border(Border),
    Value(NodeId),
}

pub struct Tap {
    /// What a read of the ring replaces: the use, or the `pad` round it.
    pub node: NodeId,
    /// The use itself.
    pub read: NodeId,
    /// One for each of the stage's `params`.
    pub arguments: Vec<Argument>,
    pub axes: [Reach; 2],
}

/// Where a tap reads along one axis.
#[derive(Clone, Copy)]
pub struct Reach {
    /// The row or the column of the ring. A ring has columns of its own for a border, but no rows.
    pub position: NodeId,
    /// The least and the greatest that this is ahead of its reader's.
    pub offsets: Range,
    /// The same two before any border form.
    pub unbordered: (NodeId, Range),
    /// The start and the end of all the positions, before any border form.
    pub used: [NodeId; 2],
    /// Where the stage has values.
    pub domain: [NodeId; 2],
    pub outside: Outside,
}

/// `pad(read, value)`, which tests that each of some indices is below its size.
struct Padded {
    read: NodeId,
    tests: Vec<[NodeId; 2]>,
    value: NodeId,
}

impl Padded {
    fn of(graph: &Graph, nest: &Nest, node: NodeId) -> Option<Self> {
        let (Op::Select, &[condition, read, value]) = (graph[node].op, &graph[node].args[..])
        else {
            return None;
        };
        let value = graph[value].bare;
        (nest.is_fixed(graph, value) && graph[read].range.contains(graph[value].range))
            .then_some(())?;
        let test = |test: NodeId| match (graph[test].op, &graph[test].args[..]) {
            (Op::Inside, &[index, size]) => Some([index, size]),
            _ => None,
        };
        let tests = graph.conjuncts(&[condition])?.into_iter().map(test).collect::<Option<_>>()?;
        Some(Self { read, tests, value })
    }
}

/// The taps of `stage` in `roots`, which are in terms of `reader`'s indices.
pub fn taps(
    graph: &mut Graph,
    nest: &Nest,
    reader: &[Axis; 2],
    roots: &[NodeId],
    stage: StageId,
) -> Vec<Tap> {
    let (mut pending, mut seen, mut taps) =
        (roots.to_vec(), std::collections::BTreeSet::new(), Vec::new());
    while let Some(node) = pending.pop() {
        if !graph[node].traits.staged || !seen.insert(node) {
            continue;
        }
        let any =
            graph.literal(0.clamp(graph[node].range.lo, graph[node].range.hi), graph[node].ty);
        let padded = Padded::of(graph, nest, node).unwrap_or(Padded {
            read: node,
            tests: Vec::new(),
            value: any,
        });
        let is_ours = graph.stage_id(padded.read) == Some(stage);
        match is_ours.then(|| tap(graph, nest, reader, node, padded)).flatten() {
            Some(tap) => taps.push(tap),
            None => pending.extend(graph[node].args.iter()),
        }
    }
    taps
}

fn tap(
    graph: &mut Graph,
    nest: &Nest,
    reader: &[Axis; 2],
    node: NodeId,
    mut padded: Padded,
) -> Option<Tap> {
    let Stage { params, rank, .. } = graph.stages[graph.stage_id(padded.read)?.0].clone();
    nest.sees_no_store(graph, padded.read).then_some(())?;
    let (mut arguments, mut axes) = (Vec::new(), [None; 2]);
    for (at, &arg) in graph[padded.read].args.clone().iter().enumerate() {
        let arg = graph[arg].bare;
        if nest.is_fixed(graph, arg) {
            arguments.push(Argument::Fixed(if at < rank { graph.collected(arg) } else { arg }));
            continue;
        }
        let moves = |&axis: &usize| graph[arg].depends_on(graph.dep_of(reader[axis].index));
        let axis = [ROWS, COLUMNS]
            .into_iter()
            .find(moves)
            .filter(|&axis| at < rank && axes[axis].is_none())?;
        axes[axis] = Some(reach(graph, nest, reader, axis, [arg, params[at]], &mut padded)?);
        arguments.push(Argument::Along(axis));
    }
    let lacking = |graph: &mut Graph, axis: usize| {
        let (position, span) = (graph.int(0), reader[axis].computed);
        let offsets = Range::exactly(0);
        (!nest.has[axis]).then_some(Reach {
            position,
            offsets,
            unbordered: (position, offsets),
            used: span,
            domain: span,
            outside: Outside::Unread,
        })
    };
    let [rows, columns] = [ROWS, COLUMNS].map(|axis| axes[axis].or_else(|| lacking(graph, axis)));
    padded.tests.is_empty().then_some(Tap {
        node,
        read: padded.read,
        arguments,
        axes: [rows?, columns?],
    })
}

/// Takes the test of `index`, if `padded` has one.
fn reach(
    graph: &mut Graph,
    nest: &Nest,
    reader: &[Axis; 2],
    axis: usize,
    [index, param]: [NodeId; 2],
    padded: &mut Padded,
) -> Option<Reach> {
    let is_tested = |test: &[NodeId; 2]| graph.same_value(test[0], index);
    let tested = padded.tests.iter().position(is_tested).map(|at| padded.tests.remove(at)[1]);
    let (position, size, outside) = match (graph[index].op, &graph[index].args[..], tested) {
        (Op::Border(border), &[at, size], None) if border != Border::Periodic => {
            (at, Some(size), Outside::Border(border))
        }
        _ => (index, tested, Outside::Value(padded.value)),
    };
    let (own, facts) = (reader.map(|axis| axis.index), &nest.facts);
    let offset = graph.gap(position, own[axis], 0);
    let Node { traits, range, .. } = graph[offset];
    let moves = |&index: &NodeId| graph[offset].depends_on(graph.dep_of(index));
    (!traits.data && !traits.effectful && !own.iter().any(moves) && FURTHEST.contains(range))
        .then_some(())?;
    let inner = nest.inner_indices(graph, offset, &own);
    // The offsets of a resize vary along the nest's own loops.
    let ends = if nest.paces.iter().any(|pace| inner.contains(&pace.own)) {
        [range.lo, range.hi].map(|end| graph.int(end))
    } else {
        let ends = graph.extremes(offset, &inner);
        [ends.least, ends.greatest]
    };
    let used = [0, 1].map(|end| {
        let moved = graph.binary(Op::Add, reader[axis].computed[end], ends[end]);
        graph.collected(moved)
    });

    let own_domain = <[NodeId; 2]>::from(graph.loop_bounds(param));
    let domain = size.map_or(own_domain, |size| [graph.int(0), graph[size].bare]);
    let is_within = |graph: &Graph, [start, end]: [NodeId; 2], [first, last]: [NodeId; 2]| {
        facts.proves_order(graph, first, 0, start) && facts.proves_order(graph, end, 0, last)
    };
    let is_known = [used, domain]
        .as_flattened()
        .iter()
        .all(|&end| nest.is_fixed(graph, end) && !graph[end].traits.data);
    (is_known && is_within(graph, domain, own_domain)).then_some(())?;
    let mut reach =
        Reach { position, offsets: range, unbordered: (position, range), used, domain, outside };
    if is_within(graph, used, domain) {
        reach.outside = Outside::Unread;
    } else if let Outside::Border(border) = outside {
        // A border form moves a position towards the nest's own, if that is inside the shape.
        is_within(graph, nest.span(graph, axis), domain).then_some(())?;
        if axis == ROWS {
            let is_inside = is_within(graph, reader[ROWS].computed, domain);
            let astray = if is_inside { 0 } else { reader[ROWS].ahead.abs().hi };
            let furthest = range.abs().hi + 2 * astray;
            reach.position = index;
            reach.offsets = match border {
                Border::Edge => range.union(Range::new(-astray, astray)),
                _ => Range::new(-furthest, furthest),
            };
        }
    }
    Some(reach)
}
