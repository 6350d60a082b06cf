//! Runs several iterations of an outer loop through one inner loop, so that they share its loads.
//!
//! ```text
//! for i { let s = 0;  for k { s += w[i, k] * v[k] }  out[i] = s }
//!     for i' { let (s, t) = (0, 0);  for k { s += w[2 * i', k] * v[k];  t += w[2 * i' + 1, k] * v[k] } .. }
//! ```

use super::dependence::*;
use super::tuning::CheapRows;
use super::walk::Walk;
use super::*;
use crate::vector::Total;

const MOST_OPERATIONS: usize = 60;
/// Helium sums only into even registers, and has this many.
const MOST_TOTALS: i128 = 6;

impl Planner<'_> {
    pub(super) fn jam(&mut self, body: Vec<Stmt>) -> Vec<Stmt> {
        self.outermost_loops(body, &mut |planner, nest| {
            let factor = planner.jam_factor(nest).filter(|&factor| factor > 1)?;
            let Groups { index, first, rest } = planner.groups(nest, factor);
            let copy = |offset| {
                let value = planner.graph.shifted(first, offset);
                Substitution::of(planner.graph, [(nest.index, value)])
            };
            let mut copies: Vec<_> = (0..factor).map(copy).collect();
            let jammed =
                nest.like(index, Role::Jammed, planner.interleaved(&nest.body, &mut copies));
            let jammed = planner.by_length(&jammed).unwrap_or(Stmt::For(jammed));
            Some([jammed].into_iter().chain(rest.map(Stmt::For)).collect())
        })
    }

    /// Gives jammed integer sums a version for the lengths at which they start and end cheaply, since
    /// for a short row that is much of their time.
    fn by_length(&mut self, nest: &Loop) -> Option<Stmt> {
        let graph = &mut *self.graph;
        let &[inner] = &loops(&nest.body)[..] else { return None };
        let (lo, hi) = graph.loop_bounds(inner.index);
        let sums = VectorLoop::of(graph, inner).ok()?.totals;
        let is_sum = |total: &Total| (total.op, graph[total.place].ty) == (Op::Add, Ty::Int);
        let suits = !sums.is_empty()
            && sums.iter().all(is_sum)
            && graph[lo].as_int() == Some(0)
            && graph[hi].as_int().is_none()
            && !graph[hi].traits.data
            && graph.is_invariant(hi, &graph.varying_in(nest));
        let reads = graph.accesses(graph.nodes_in(&inner.body)).into_iter();
        let bits = reads.map(|read| graph.place_type(read).bits()).min().filter(|_| suits)?;
        let (shortest, whole) = match self.tuning.cheap_rows? {
            CheapRows::AtLeast(bytes) => ((8 * bytes / i128::from(bits)).max(1), hi),
            CheapRows::MultiplesOf(count) => {
                let blocks = graph.with_int(Op::Div, hi, count);
                (count, graph.with_int(Op::Mul, blocks, count))
            }
        };
        let (below, end) = (graph.int(shortest - 1), graph.with_int(Op::Max, whole, shortest));
        let tests =
            [graph.less(below, hi), graph.binary(Op::Compare(Comparison::LessEqual), hi, whole)];
        let lengthened = |stmt: &Stmt| match stmt {
            Stmt::For(inner) => Stmt::For(graph.part_of_loop(inner, lo, end, inner.role)),
            other => other.clone(),
        };
        let cheap =
            Stmt::For(Loop { body: nest.body.iter().map(lengthened).collect(), ..nest.clone() });
        let (condition, then) = (graph.all(tests), Substitution::default().block(graph, &[cheap]));
        let otherwise = vec![Stmt::For(nest.clone())];
        (!matches!(graph[condition].op, Op::Bool(_))).then_some(Stmt::If {
            condition,
            then,
            otherwise,
        })
    }

    fn jam_factor(&mut self, nest: &Loop) -> Option<i128> {
        let children = nest.body.iter().filter_map(Stmt::as_loop);
        let &[child] = &children.collect::<Vec<_>>()[..] else { return None };
        let factor = match child.kind {
            _ if self.wants_tiles(nest) => return None,
            _ if self.is_transposition(nest, child) => return Some(self.tuning.transposed_rows),
            LoopKind::Reduction if self.has_plain_totals(nest) => self.rows_of_totals(nest, child),
            _ if self.wants_tiles(child) => self.tile_rows(child),
            _ => return None,
        };
        let graph = &*self.graph;
        let moves =
            |access: NodeId, nest: &Loop| graph[access].depends_on(graph.dep_of(nest.index));
        let shares_a_load =
            loops(&nest.body).into_iter().filter(|l| l.is_innermost()).any(|inner| {
                let accesses = graph.accesses(graph.nodes_in(&inner.body));
                accesses.into_iter().any(|access| moves(access, inner) && !moves(access, nest))
            });
        let enough = graph.count_range(&[nest.index]).hi >= factor;
        let small = self.weight(&child.body) <= MOST_OPERATIONS;
        (shares_a_load && enough && small && self.can_interleave(&self.without_ending(nest)))
            .then_some(factor)
    }

    /// `nest` up to its inner loop, if that far it has nothing to do with what any iteration does
    /// afterwards. The endings keep their order, so they may carry a value, as a search does.
    fn without_ending(&self, nest: &Loop) -> Loop {
        let has_loop = |stmt: &Stmt| !loops(std::slice::from_ref(stmt)).is_empty();
        let length = nest.body.iter().rposition(has_loop).map_or(0, |last| last + 1);
        let (graph, (start, ending)) = (&*self.graph, nest.body.split_at(length));
        let own = declared_in(start);
        let is_own = |dep: &Dep| matches!(dep, Dep::Index(_)) || own.contains(dep);
        let is_apart = graph.changed_by(start).iter().all(is_own)
            && graph.changed_by(ending).is_disjoint(&graph.used_by(start));
        nest.like(nest.index, nest.role, if is_apart { start.to_vec() } else { nest.body.clone() })
    }

    /// As many iterations as leave each total a register, or one fewer if that leaves no remainder.
    fn rows_of_totals(&self, nest: &Loop, child: &Loop) -> i128 {
        let is_total =
            |dep: &&Dep| matches!(dep, Dep::Local(_)) && !declared_in(&child.body).contains(dep);
        let totals = self.graph.changed_by(&child.body).iter().filter(is_total).count() as i128;
        let most = self.tuning.jam.min((MOST_TOTALS / totals.max(1)).max(2));
        let count = self.graph.literal_count(nest.index);
        let divides = |factor: i128| count.is_some_and(|count| count % factor == 0);
        if most > 3 && !divides(most) && divides(most - 1) { most - 1 } else { most }
    }

    fn tile_rows(&self, nest: &Loop) -> i128 {
        let Tuning { tile_rows, integer_tile_rows, .. } = self.tuning;
        let has_floats =
            self.graph.nodes_in(&nest.body).iter().any(|&node| self.graph[node].ty.is_float());
        if has_floats { tile_rows } else { tile_rows.min(integer_tile_rows) }
    }

    /// Whether some access crosses the rows of its array, where `nest` would walk along them.
    fn is_transposition(&mut self, nest: &Loop, child: &Loop) -> bool {
        let is_short_step = |walk: Walk| matches!(walk, Walk::Step(-4..=4) | Walk::Fixed);
        let accesses = self.graph.accesses(self.graph.nodes_in(&child.body));
        let crosses = |&access: &NodeId| {
            self.graph.place_type(access).bits() < 32
                && matches!(self.graph.walk(access, nest.index), Walk::Step(-1 | 1))
                && !is_short_step(self.graph.walk(access, child.index))
        };
        accesses.iter().any(crosses)
            && child.is_innermost()
            && child.kind != LoopKind::Reduction
            && self.weight(&child.body) <= MOST_OPERATIONS
            && self.can_interleave(nest)
    }

    fn has_plain_totals(&self, nest: &Loop) -> bool {
        let plain = |inner: &Loop| carried_variables(self.graph, inner).is_empty();
        loops(&nest.body).into_iter().all(plain)
    }

    /// Whether the iterations of `nest` are independent, and all go round the same inner loops.
    pub(super) fn can_interleave(&self, nest: &Loop) -> bool {
        let graph = &*self.graph;
        let mut differing = graph.varying_in(nest);
        for inner in loops(&nest.body) {
            differing.remove(&graph.dep_of(inner.index));
        }
        let alike = |stmt: &Stmt| match stmt {
            Stmt::For(inner) => graph.is_invariant(inner.index, &differing),
            _ => stmt.blocks().iter().all(|block| loops(block).is_empty()),
        };
        // A remainder is too short to be cut into groups again.
        nest.role != Role::Remainder
            && is_independent(graph, nest)
            && statements(&nest.body).into_iter().all(alike)
    }

    fn interleaved(&mut self, body: &[Stmt], copies: &mut [Substitution]) -> Vec<Stmt> {
        let mut result = Vec::new();
        for run in body.chunk_by(|a, b| a.as_loop().is_none() && b.as_loop().is_none()) {
            let [Stmt::For(inner)] = run else {
                result.extend(copies.iter_mut().flat_map(|copy| copy.block(self.graph, run)));
                continue;
            };
            let (lo, hi) = self.graph.loop_bounds(inner.index);
            let [lo, hi] = [lo, hi].map(|end| copies[0].node(self.graph, end));
            let index = self.graph.part_of_index(inner.index, lo, hi);
            copies.iter_mut().for_each(|copy| copy.insert(self.graph, inner.index, index));
            result.push(Stmt::For(inner.like(
                index,
                inner.role,
                self.interleaved(&inner.body, copies),
            )));
        }
        result
    }
}
