//! Packs what a reduction reads many times over into a patch on the stack, so that its borders and
//! strides are dealt with once, and its rows join up.
//!
//! ```text
//! for f { out[f] = sum(|i, j| pad(a[y + i, x + j], z) * w[f, i, j]) }
//!     for i, j { patch[i, j] = pad(a[y + i, x + j], z) }  for f { out[f] = sum(|i, j| patch[i, j] * w[f, i, j]) }
//! argmin(|u| sum(|j| abs_diff(a[8 * x + j], b[edge(8 * x + j + u)])))
//!     for t { patch[t] = b[edge(8 * x + t)] }  argmin(|u| sum(|j| abs_diff(a[8 * x + j], patch[j + u])))
//! ```

use super::certain::certain_reductions;
use super::offsets::{byte_and_offset, factors};
use super::*;
use std::collections::BTreeSet;

/// How often each element must be read, to repay its copy.
const LEAST_REUSE: i128 = 8;
/// Blocks that start this far apart cannot share vectors, so their lanes have to lie within each.
const BLOCK_STEP: i128 = 4;
/// The bytes of a patch whose size is known only at run time. A smaller one would seldom serve.
const CAPACITY: Range = Range::new(64, 16_384);
/// What a patch that comes early leaves of the budget, for the strips of its own nest.
const LEFT_FOR_STRIPS: i128 = 1024;

/// A value, and for each axis of its patch the indices of which it depends only on the sum.
struct Patch {
    value: NodeId,
    axes: Vec<Vec<NodeId>>,
}

impl Planner<'_> {
    /// For values that have reductions of their own, which strips of channels must not repeat.
    pub(super) fn pack_computed_patches(&mut self, body: Vec<Stmt>) -> Vec<Stmt> {
        self.each_loop(body, &mut |planner, nest| {
            planner.ahead_of_loop(&nest, true).unwrap_or_else(|| vec![Stmt::For(nest)])
        })
    }

    pub(super) fn pack_patches(&mut self, body: Vec<Stmt>) -> Vec<Stmt> {
        self.each_loop(body, &mut |planner, nest| {
            planner.ahead_of_loop(&nest, false).unwrap_or_else(|| vec![planner.within_loop(nest)])
        })
    }

    /// For a factor that all the iterations of `nest` share.
    fn ahead_of_loop(&mut self, nest: &Loop, is_computed: bool) -> Option<Vec<Stmt>> {
        let graph = &mut *self.graph;
        (nest.is_innermost() && graph.count_range(&[nest.index]).hi >= LEAST_REUSE).then_some(())?;
        let varying = graph.varying_in(nest);
        let sums = certain_reductions(graph, &nest.body).into_iter();
        let (sum, patch, product) = sums.rev().find_map(|sum| {
            let (patch, product) = shared_factor(graph, sum, &varying)?;
            (graph[patch.value].traits.has_loop == is_computed).then_some((sum, patch, product))
        })?;
        let reserved = if is_computed { LEFT_FOR_STRIPS } else { 0 };
        // As loops of a reduction, those of a window are cut at its borders, and its rows merge.
        let kind = if is_computed { LoopKind::Elements } else { LoopKind::Reduction };
        let like = Loop { kind, ..nest.like(nest.index, Role::Whole, Vec::new()) };
        let (element, fill, fits) = self.packed(&patch, &like, reserved)?;
        let graph = &mut *self.graph;
        let term = graph.replace(product, patch.value, element);
        let packed = graph.with_args(sum, &[&[term], &graph[sum].args.clone()[1..]].concat());
        let mut packed = Substitution::of(graph, [(sum, packed)]);
        let whole = vec![Stmt::For(nest.clone())];
        let fast = graph.map_nodes(whole, &mut |graph, node| packed.node(graph, node));
        // Entry checks are excused where the loop does not run, so nothing may be read then.
        let (lo, hi) = graph.loop_bounds(nest.index);
        let runs = graph.less(lo, hi);
        let role = if is_computed { Role::Fallback } else { nest.role };
        let otherwise = match graph[fits].op {
            Op::Bool(true) => Vec::new(),
            _ => vec![Stmt::For(Loop { role, ..nest.clone() })],
        };
        let then = Substitution::default().block(graph, &[vec![fill], fast].concat());
        Some(match graph.binary(Op::And, runs, fits) {
            always if graph[always].op == Op::Bool(true) => then,
            condition => vec![Stmt::If { condition, then, otherwise }],
        })
    }

    /// For the reads that one iteration of `nest` repeats, as a search does round its block.
    fn within_loop(&mut self, nest: Loop) -> Stmt {
        let (mut packed, mut fills) = (Substitution::default(), Vec::new());
        for (search, around) in searches(self.graph, &nest.body) {
            for patch in repeated_reads(self.graph, search, around, nest.index) {
                let like = Loop {
                    kind: LoopKind::Elements,
                    ..nest.like(nest.index, Role::Whole, Vec::new())
                };
                if let Some((element, fill, _)) = self.packed(&patch, &like, 0) {
                    packed.insert(self.graph, patch.value, element);
                    fills.push(fill);
                }
            }
        }
        let body = self.graph.map_nodes(nest.body, &mut |graph, node| packed.node(graph, node));
        Stmt::For(Loop { body: [fills, body].concat(), ..nest })
    }

    /// The element that stands for the value, the loops that fill them all, and whether they fit.
    fn packed(
        &mut self,
        patch: &Patch,
        like: &Loop,
        reserved: i128,
    ) -> Option<(NodeId, Stmt, NodeId)> {
        let graph = &mut *self.graph;
        let (zero, Node { range, .. }) = (graph.int(0), graph[patch.value].clone());
        let (mut shape, mut positions, mut places) = (Vec::new(), Vec::new(), Vec::new());
        let mut moved = Substitution::default();
        for axis in &patch.axes {
            let (mut length, mut position) = (graph.int(1), zero);
            for &index in axis {
                let (lo, hi) = graph.loop_bounds(index);
                let (more, passed) = (graph.gap(hi, lo, -1), graph.gap(index, lo, 0));
                length = graph.binary(Op::Add, length, more);
                position = graph.binary(Op::Add, position, passed);
            }
            let (length, name) = (graph.collected(length), graph.index_name(axis[0]).to_owned());
            let place = graph.new_index(&name, zero, length);
            for (at, &index) in axis.iter().enumerate() {
                let lo = graph.loop_bounds(index).0;
                let value = graph.binary(Op::Add, lo, if at == 0 { place } else { zero });
                moved.insert(graph, index, value);
            }
            shape.push(length);
            positions.push(position);
            places.push(place);
        }
        let sizes = shape.iter().map(|&size| graph.with_int(Op::Max, size, 0));
        let size = Vec::from_iter(sizes).into_iter().reduce(|a, b| graph.binary(Op::Mul, a, b))?;
        let elem = graph[patch.value].elem();
        let (item, sizes) = (i128::from(elem.bits() / 8), graph[size].range);
        let room = (self.budget.bytes_left() - reserved).min(CAPACITY.hi) / item;
        let capacity = sizes.hi.min(room);
        (capacity == sizes.hi || capacity >= sizes.lo.max(CAPACITY.lo)).then_some(())?;

        let stack = self.scratch("patch", elem, capacity, range)?;
        let graph = &mut *self.graph;
        let array = graph.seen_as(stack, Storage::Merged(stack), shape);
        let mut fill = Stmt::set(graph.load(array, &places, false), moved.node(graph, patch.value));
        for &index in places.iter().rev() {
            fill = Stmt::For(like.like(index, Role::Whole, vec![fill]));
        }
        let fits = graph.with_int(Op::Compare(Comparison::LessEqual), size, capacity);
        Some((graph.load(array, &positions, false), fill, fits))
    }
}

/// The patch for a factor of `sum` that is the same while `varying` changes and that is dear to
/// get, and the product that has it.
fn shared_factor(
    graph: &mut Graph,
    sum: NodeId,
    varying: &BTreeSet<Dep>,
) -> Option<(Patch, NodeId)> {
    let [a, b] = factors(graph, sum)?;
    let (shared, other) = if graph.is_invariant(a, varying) { (a, b) } else { (b, a) };
    let indices = graph[sum].args[1..].to_vec();
    let moving = indices.iter().map(|&index| graph.dep_of(index)).collect();
    let zero = graph.int(0);
    let [value, offset] = byte_and_offset(graph, shared, &moving).unwrap_or([shared, zero]);
    let is_plain = |&index: &NodeId| {
        let is_fixed = |&end: &NodeId| graph[end].deps.is_empty() && !graph[end].traits.assumed;
        graph[index].args.iter().all(is_fixed)
            && !graph.indices[graph.index_id(index).0].guarded
            && graph[value].depends_on(graph.dep_of(index))
    };
    let has_border = |node: NodeId| matches!(graph[node].op, Op::Border(_) | Op::Inside);
    let weights = graph.accesses(graph.reachable([other]));
    // The rows of a window join up only if those of its weights do.
    let joins_rows = indices.len() > 2
        && weights.iter().all(|&read| graph.array_of(read).layout == Layout::RowMajor);
    let suits = graph.is_invariant(value, varying)
        && !graph.is_invariant(other, varying)
        && graph[value].elem().bits() <= 32
        && indices.iter().all(is_plain)
        && (graph[value].traits.has_loop
            || joins_rows
            || graph.reachable([value]).into_iter().any(has_border));
    let is_packed = matches!(graph[value].op, Op::Load { .. })
        && matches!(graph.array_of(value).storage, Storage::Merged(_));
    (suits && !is_packed).then_some(())?;
    // In the order of the weights' own axes, so that both are walked alike.
    let mut axes = indices;
    let weight = *weights.first()?;
    axes.sort_by_key(|&index| graph.axes_walked(weight, index).pop());
    let factor = graph.binary(Op::Add, value, offset);
    let product = graph.binary(Op::Mul, factor, other);
    Some((Patch { value, axes: axes.into_iter().map(|index| vec![index]).collect() }, product))
}

/// The reductions that `body` is certain to evaluate if its loops run, each with the indices of the
/// loops round it. Of all that `body` changes, they depend only on those.
fn searches(graph: &Graph, body: &[Stmt]) -> Vec<(NodeId, Vec<NodeId>)> {
    let mut found =
        Vec::from_iter(certain_reductions(graph, body).into_iter().map(|it| (it, Vec::new())));
    for nest in body.iter().filter_map(Stmt::as_loop) {
        for (search, mut around) in searches(graph, &nest.body) {
            around.insert(0, nest.index);
            let mut changed = graph.changed_by(body);
            changed.retain(|dep| around.iter().all(|&index| graph.dep_of(index) != *dep));
            found.extend(graph.is_invariant(search, &changed).then_some((search, around)));
        }
    }
    found
}

/// The reads that every term of the nested reductions `outer` makes at each of the indices `around`
/// it, of a block that is read many times over, and that lies apart from that of the next iteration
/// of `block`.
fn repeated_reads(graph: &Graph, outer: NodeId, around: Vec<NodeId>, block: NodeId) -> Vec<Patch> {
    let (mut pending, mut seen, mut found) = (vec![(outer, around)], BTreeSet::new(), Vec::new());
    while let Some((node, mut indices)) = pending.pop() {
        let Node { op, ref args, .. } = graph[node];
        match op {
            _ if !seen.insert(node) => {}
            Op::Reduce(_) => {
                indices.extend(&args[1..]);
                let has_terms = |&index: &NodeId| {
                    graph[index].args.iter().all(|&end| graph[end].as_int().is_some())
                        && graph.literal_count(index) > Some(0)
                };
                pending.extend(indices.iter().all(has_terms).then_some((args[0], indices)));
            }
            Op::Load { .. } | Op::Select => found.extend(block_of(graph, node, &indices, block)),
            Op::Index(_) | Op::Fold => {}
            _ => pending.extend(args.iter().map(|&arg| (arg, indices.clone()))),
        }
    }
    found
}

/// The patch for `read`, which is an element, or one with its `pad`.
fn block_of(graph: &Graph, read: NodeId, indices: &[NodeId], block: NodeId) -> Option<Patch> {
    let moving = BTreeSet::from_iter(indices.iter().map(|&index| graph.dep_of(index)));
    let (mut pending, mut axes, mut step) = (vec![read], Vec::<Vec<NodeId>>::new(), 0);
    while let Some(node) = pending.pop() {
        let Node { op, ty, ref args, ref linear, .. } = graph[node];
        match (op, ty) {
            _ if graph.is_invariant(node, &moving) => {}
            (Op::Select, _) => pending.extend([args[0], args[2], args[1]]),
            (Op::Load { .. } | Op::Border(_) | Op::Inside | Op::Assume(_), _)
            | (Op::And, Ty::Bool) => {
                pending.extend(args.iter().rev());
            }
            (_, Ty::Int) => {
                let terms = linear.terms.iter().filter(|term| !graph.is_invariant(term.0, &moving));
                let own = |&(index, weight): &(NodeId, i128)| {
                    (weight == 1 && indices.contains(&index)).then_some(index)
                };
                let axis =
                    terms.map(own).collect::<Option<Vec<_>>>().filter(|axis| !axis.is_empty())?;
                if !axes.contains(&axis) {
                    axes.iter().flatten().all(|index| !axis.contains(index)).then_some(())?;
                    step = graph.step_along(linear, block)?.abs();
                    axes.push(axis);
                }
            }
            _ => return None,
        }
    }
    let count = |index: &NodeId| graph.literal_count(*index).unwrap_or(1);
    let length = |axis: &Vec<NodeId>| 1 + axis.iter().map(|index| count(index) - 1).sum::<i128>();
    let size = axes.iter().map(length).fold(1, i128::saturating_mul);
    let terms = indices.iter().map(count).fold(1, i128::saturating_mul);
    let suits = step >= BLOCK_STEP && terms / size >= LEAST_REUSE && graph[read].traits.data;
    suits.then_some(Patch { value: read, axes })
}
