//! Takes a loop over a last axis inside the reductions that walk other axes, a tile at a time.
//!
//! ```text
//! for x { let s = 0;  for y { s += a[y, x] }  out[x] = s }
//!     for x' { for t in 0..8 { s[t] = 0 }  for y { for t in 0..8 { s[t] += a[y, 8 * x' + t] } } .. }
//! ```

use super::walk::Walk;
use super::*;
use std::collections::BTreeMap;

/// The stack that the variables of one strip may take.
const STRIP_BYTES: i128 = 1024;
/// A shorter strip does no better than a tile in registers.
const SHORTEST_STRIP: i128 = 32;

impl Planner<'_> {
    pub(super) fn tile(&mut self, body: Vec<Stmt>) -> Vec<Stmt> {
        self.tile_within(body, false)
    }

    fn tile_within(&mut self, body: Vec<Stmt>, is_jammed: bool) -> Vec<Stmt> {
        self.outermost_loops(body, &mut |planner, nest| match nest.role {
            Role::Jammed => {
                let body = planner.tile_within(nest.body.clone(), true);
                Some(vec![Stmt::For(Loop { body, ..nest.clone() })])
            }
            _ if planner.tuning.has_long_dot_products && planner.has_long_dots(nest) => None,
            _ => planner.wants_tiles(nest).then(|| planner.tiled(nest, is_jammed)),
        })
    }

    /// Whether `nest` takes 64-bit sums of one row's products with each column of a matrix.
    fn has_long_dots(&mut self, nest: &Loop) -> bool {
        let &[inner] = &loops(&nest.body)[..] else { return false };
        let graph = &mut *self.graph;
        let is_long_product = |stmt: &Stmt| {
            matches!(*stmt, Stmt::Set { place, combine: Some(Op::Add), value }
                if graph[place].ty == Ty::Int && graph[place].elem().bits() == 64
                    && graph[value].op == Op::Mul
                    && graph[value].args.iter().all(|&factor| graph[factor].elem().bits() <= 32))
        };
        inner.body.iter().all(is_long_product)
            && graph.accesses(graph.nodes_in(&inner.body)).into_iter().any(|access| {
                let walks = [nest, inner].map(|nest| graph.walk(access, nest.index));
                matches!(walks, [Walk::Fixed, Walk::Step(1)])
            })
    }

    /// Whether `nest` walks later axes than the reductions inside it do.
    pub(super) fn wants_tiles(&self, nest: &Loop) -> bool {
        let (graph, inner) = (&*self.graph, loops(&nest.body));
        let (mut against, mut along) = (0, 0);
        for innermost in inner.iter().filter(|inner| inner.is_innermost()) {
            for access in graph.accesses(graph.nodes_in(&innermost.body)) {
                let [ours, theirs] =
                    [nest, innermost].map(|nest| graph.axes_walked(access, nest.index).pop());
                match (ours, theirs) {
                    (Some(ours), Some(theirs)) if ours > theirs => against += 1,
                    (Some(ours), Some(theirs)) if ours < theirs => along += 1,
                    _ => {}
                }
            }
        }
        against > along
            && inner.iter().all(|inner| inner.kind == LoopKind::Reduction)
            && self.can_interleave(nest)
    }

    /// How many elements a tile with `variables` may have, for those to stay in registers.
    fn tile_length(&self, variables: &[Elem], is_jammed: bool) -> i128 {
        let widest = variables.iter().map(|elem| elem.bits()).max().unwrap_or(8);
        // A scalar FPU has registers to spare.
        let competes = |elem: &&Elem| !elem.ty().is_float() || self.target.vector_floats;
        let together: u32 = variables.iter().filter(competes).map(|elem| elem.bits()).sum();
        let bytes = match together.div_ceil(widest) {
            _ if is_jammed => self.tuning.jammed_tile_bytes,
            2 | 3 if self.target.microcontroller => self.tuning.tile_bytes / 2,
            4.. if self.target.microcontroller => self.tuning.tile_bytes / 4,
            _ => self.tuning.tile_bytes,
        };
        8 * bytes / i128::from(widest)
    }

    pub(super) fn tiled(&mut self, nest: &Loop, is_jammed: bool) -> Vec<Stmt> {
        let lasting = self.lasting_locals(&nest.body);
        let variables = Vec::from_iter(lasting.iter().map(|&local| {
            let node = self.graph.local(local);
            self.graph[node].elem()
        }));
        let most = self.graph.count_range(&[nest.index]).hi.max(1);
        let size = self.tile_length(&variables, is_jammed).clamp(1, most);

        let Groups { index, first, rest } = self.groups(nest, size);
        let length = self.graph.int(size);
        let mut tile = Tile::new(self.graph, nest, &lasting, size, (first, length));
        let mut result = vec![Stmt::For(nest.like(index, Role::Tiles, tile.block(&nest.body)))];
        if let Some(rest) = rest {
            let (first, end) = self.graph.loop_bounds(rest.index);
            let left = self.graph.gap(end, first, 0);
            let length = self.graph.with_int(Op::Min, left, size - 1);
            // As a loop of at most one turn, so that the reductions do not run for nothing.
            let (zero, turns) = (self.graph.int(0), self.graph.with_int(Op::Min, left, 1));
            let once = self.graph.new_index("last", zero, turns);
            let body =
                Tile::new(self.graph, nest, &lasting, size, (first, length)).block(&nest.body);
            result.push(Stmt::For(nest.like(once, Role::Remainder, body)));
        }
        result
    }

    /// As `tiled`, but with tiles too long for registers, the last of which is simply shorter.
    pub(super) fn in_strips(&mut self, nest: &Loop) -> Option<Stmt> {
        let lasting = self.lasting_locals(&nest.body);
        let bits = |local: &LocalId| {
            let Local { ty, range, .. } = self.graph.locals[local.0];
            i128::from(Elem::holding(ty, range).bits())
        };
        let bytes = STRIP_BYTES.min(self.budget.bytes_left());
        let size = 8 * bytes / lasting.iter().map(bits).sum::<i128>().max(8);
        let size = 1 << (size >= SHORTEST_STRIP).then_some(size)?.ilog2();
        let (index, first, end) = self.blocks("strip", nest, size);
        let length = self.graph.gap(end, first, 0);
        // No strip starts past the end, which ranges alone do not show.
        let length = self.graph.unary(Op::Assume(Range::new(0, size)), length);
        let mut tile = Tile::new(self.graph, nest, &lasting, size, (first, length));
        let body = tile.block(&nest.body);
        for array in tile.scratch.into_values() {
            self.budget.admit(self.graph, array)?;
        }
        Some(Stmt::For(nest.like(index, Role::Tiles, body)))
    }

    /// The locals whose value has to last from one loop over a tile to another.
    fn lasting_locals(&self, body: &[Stmt]) -> Vec<LocalId> {
        let mut lasting = Vec::new();
        for (at, stmt) in body.iter().enumerate() {
            match *stmt {
                Stmt::For(ref inner) => lasting.extend(self.lasting_locals(&inner.body)),
                Stmt::Let { local, .. } => {
                    let next = body[at..].iter().position(|stmt| stmt.as_loop().is_some());
                    let later = next.map_or(&[][..], |next| &body[at + next..]);
                    lasting.extend(
                        self.graph.used_by(later).contains(&Dep::Local(local)).then_some(local),
                    );
                }
                _ => {}
            }
        }
        lasting
    }
}

struct Tile<'a> {
    graph: &'a mut Graph,
    nest: &'a Loop,
    /// The original index at the tile's start, and the tile's length.
    span: (NodeId, NodeId),
    scratch: BTreeMap<LocalId, ArrayId>,
    /// The copies of the indices of the inner loops that are open.
    indices: Vec<(NodeId, NodeId)>,
}

impl<'a> Tile<'a> {
    fn new(
        graph: &'a mut Graph,
        nest: &'a Loop,
        lasting: &[LocalId],
        size: i128,
        span: (NodeId, NodeId),
    ) -> Self {
        let scratch =
            lasting.iter().map(|&local| (local, graph.scratch_for(local, size))).collect();
        Self { graph, nest, span, scratch, indices: Vec::new() }
    }

    fn block(&mut self, body: &[Stmt]) -> Vec<Stmt> {
        let mut result = Vec::new();
        for run in body.chunk_by(|a, b| a.as_loop().is_none() && b.as_loop().is_none()) {
            result.push(Stmt::For(match run {
                [Stmt::For(inner)] => {
                    let mut outer = Substitution::of(self.graph, self.indices.clone());
                    let (lo, hi) = self.graph.loop_bounds(inner.index);
                    let [lo, hi] = [lo, hi].map(|end| outer.node(self.graph, end));
                    let index = self.graph.part_of_index(inner.index, lo, hi);
                    self.indices.push((inner.index, index));
                    let body = self.block(&inner.body);
                    self.indices.pop();
                    inner.like(index, inner.role, body)
                }
                _ => self.across(run),
            }));
        }
        result
    }

    /// A loop over the tile around statements that have no loop in them.
    fn across(&mut self, run: &[Stmt]) -> Loop {
        let graph = &mut *self.graph;
        let zero = graph.int(0);
        let index = graph.new_index(
            &format!("{}_in_tile", graph.index_name(self.nest.index)),
            zero,
            self.span.1,
        );
        let position = graph.binary(Op::Add, self.span.0, index);
        let mut substitution = Substitution::of(graph, self.indices.clone());
        substitution.insert(graph, self.nest.index, position);
        for (&local, &array) in &self.scratch {
            let (old, element) = (graph.local(local), graph.load(array, &[index], false));
            substitution.insert(graph, old, element);
        }
        let stored = |stmt: &Stmt| match *stmt {
            Stmt::Let { local, value, guard: None } if self.scratch.contains_key(&local) => {
                vec![Stmt::set(graph.local(local), value)]
            }
            // The guard stays on a `Let`, which is where everything else looks for it.
            Stmt::Let { local, value, guard } if self.scratch.contains_key(&local) => {
                let (own, read) = graph.add_local(graph.locals[local.0].clone());
                vec![Stmt::Let { local: own, value, guard }, Stmt::set(graph.local(local), read)]
            }
            _ => vec![stmt.clone()],
        };
        let run: Vec<_> = run.iter().flat_map(stored).collect();
        self.nest.like(index, Role::Lanes, substitution.block(graph, &run))
    }
}

impl Graph {
    /// An array on the stack for `size` values of `local`.
    pub fn scratch_for(&mut self, local: LocalId, size: i128) -> ArrayId {
        let (node, Local { name, mutable, range, .. }) =
            (self.local(local), self.locals[local.0].clone());
        let elem = self[node].elem();
        // A sum is within its range only once it is complete.
        self.add_scratch(name, elem, size, if mutable { elem.range() } else { range })
    }
}
