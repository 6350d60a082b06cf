//! Turns the outermost reductions and folds into loops over variables.
//!
//! ```text
//! out[y] = sum(|x| a[y, x]) >> 2
//!     let sum = 0;  for x { sum += a[y, x] }  out[y] = sum >> 2
//! ```

use super::*;
use std::collections::HashMap;

/// The statements so far in one block, and the reductions whose results they hold.
#[derive(Default)]
struct Block {
    body: Vec<Stmt>,
    known: HashMap<NodeId, Vec<NodeId>>,
}

impl Block {
    fn inner(&self) -> Self {
        Self { body: Vec::new(), known: self.known.clone() }
    }
}

impl Planner<'_> {
    pub(super) fn lower(&mut self, body: Vec<Stmt>) -> Vec<Stmt> {
        self.lower_block(body, Block::default())
    }

    fn lower_block(&mut self, body: Vec<Stmt>, mut block: Block) -> Vec<Stmt> {
        let mut pending: Vec<_> = body.into_iter().rev().collect();
        while let Some(stmt) = pending.pop() {
            let changed = self.graph.changed_by(std::slice::from_ref(&stmt));
            let lowered = match stmt {
                Stmt::Let { local, value, guard: Some(guard) }
                    if self.graph[value].traits.has_loop =>
                {
                    self.lower_guarded(local, value, guard, &mut block, &mut pending)
                }
                Stmt::Let { local, value, guard } => {
                    let guard = guard.map(|guard| self.lowered(guard, &mut block));
                    Stmt::Let { local, value: self.lowered(value, &mut block), guard }
                }
                Stmt::Set { place, combine, value } => {
                    let value = self.lowered(value, &mut block);
                    Stmt::Set { place: self.lowered_args(place, &mut block), combine, value }
                }
                Stmt::If { condition, then, otherwise } => {
                    let condition = self.lowered(condition, &mut block);
                    let [then, otherwise] =
                        [then, otherwise].map(|arm| self.lower_block(arm, block.inner()));
                    Stmt::If { condition, then, otherwise }
                }
                Stmt::For(nest) => Stmt::For(self.lower_loop(nest, &mut block)),
            };
            block.body.push(lowered);
            block.known.retain(|&node, _| self.graph.is_invariant(node, &changed));
        }
        block.body
    }

    fn lower_loop(&mut self, mut nest: Loop, block: &mut Block) -> Loop {
        let (lo, hi) = self.graph.loop_bounds(nest.index);
        if [lo, hi].iter().any(|&end| self.graph[end].traits.has_loop) {
            let [lo, hi] = [lo, hi].map(|end| self.lowered(end, block));
            nest = self.graph.part_of_loop(&nest, lo, hi, nest.role);
        }
        Loop { body: self.lower_block(nest.body, Block::default()), ..nest }
    }

    /// Neighbours under the same guard share one branch, so that their loops can be fused.
    fn lower_guarded(
        &mut self,
        local: LocalId,
        value: NodeId,
        guard: NodeId,
        block: &mut Block,
        pending: &mut Vec<Stmt>,
    ) -> Stmt {
        let condition = self.lowered(guard, block);
        let mut group = vec![(local, value)];
        while let Some(&Stmt::Let { local, value, guard: Some(next) }) = pending.last()
            && next == guard
            && group.iter().all(|earlier| !self.graph[value].depends_on(Dep::Local(earlier.0)))
        {
            group.push((local, value));
            pending.pop();
        }
        let mut inner = block.inner();
        let values: Vec<_> = group.iter().map(|part| self.lowered(part.1, &mut inner)).collect();
        let mut copies = Vec::new();
        for (&(local, _), value) in group.iter().zip(values) {
            let chosen = self.unset_variable("result", value, block);
            inner.body.push(Stmt::set(chosen, value));
            copies.push(Stmt::bind(local, chosen));
        }
        pending.extend(copies.into_iter().rev());
        Stmt::If { condition, then: inner.body, otherwise: Vec::new() }
    }

    fn declare(&mut self, name: &str, like: NodeId, first: NodeId, block: &mut Block) -> NodeId {
        let (local, node) = self.graph.variable(name, self.graph[like].ty, self.graph[like].range);
        block.body.push(Stmt::bind(local, first));
        node
    }

    fn unset_variable(&mut self, name: &str, like: NodeId, block: &mut Block) -> NodeId {
        let any = self.graph.literal(self.graph[like].range.lo.max(0), self.graph[like].ty);
        self.declare(name, like, any, block)
    }

    /// `node` without its outermost reductions, which `block` now computes.
    fn lowered(&mut self, node: NodeId, block: &mut Block) -> NodeId {
        if self.graph[node].traits.has_loop { self.results(node, block)[0] } else { node }
    }

    fn lowered_args(&mut self, node: NodeId, block: &mut Block) -> NodeId {
        let args = self.graph[node].args.clone();
        let args: Vec<_> = args.iter().map(|&arg| self.lowered(arg, block)).collect();
        self.graph.with_args(node, &args)
    }

    fn results(&mut self, node: NodeId, block: &mut Block) -> Vec<NodeId> {
        if let Some(known) = block.known.get(&node) {
            return known.clone();
        }
        let args = self.graph[node].args.clone();
        let looping = |arm: &NodeId| self.graph[*arm].traits.has_loop;
        let results = match self.graph[node].op {
            Op::Reduce(kind) if kind.gives_index() => self.search(node, kind, block),
            Op::Reduce(kind) => vec![self.total(node, kind, node, block)],
            Op::Wrap(IntTy::I32) if self.graph[args[0]].op == Op::Reduce(Reduction::Sum) => {
                vec![self.total(args[0], Reduction::Sum, node, block)]
            }
            Op::Fold => self.fold(node, block),
            Op::Project(at) => {
                let result = self.results(args[0], block)[at];
                vec![self.settled(result, node, block)]
            }
            Op::Select if args[1..].iter().any(looping) => vec![self.branch(node, block)],
            _ => vec![self.lowered_args(node, block)],
        };
        block.known.insert(node, results.clone());
        results
    }

    /// The last value of `variable`, under a name that carries what is known of `model`.
    fn settled(&mut self, variable: NodeId, model: NodeId, block: &mut Block) -> NodeId {
        let name = self.graph.name_of(self.graph.dep_of(variable)).to_owned();
        let (local, settled) = self.graph.constant(&name, model);
        block.body.push(Stmt::bind(local, variable));
        settled
    }

    fn branch(&mut self, select: NodeId, block: &mut Block) -> NodeId {
        let args = self.graph[select].args.clone();
        let condition = self.lowered(args[0], block);
        let chosen = self.unset_variable("chosen", select, block);
        let [then, otherwise] = [args[1], args[2]].map(|arm| {
            let mut inner = block.inner();
            let value = self.lowered(arm, &mut inner);
            inner.body.push(Stmt::set(chosen, value));
            inner.body
        });
        block.body.push(Stmt::If { condition, then, otherwise });
        self.settled(chosen, select, block)
    }

    /// Adds loops over `indices` around `body`. Each gets an index of its own, since one reduction
    /// can be lowered in several places.
    fn push_loops(&mut self, node: NodeId, indices: &[NodeId], body: Vec<Stmt>, block: &mut Block) {
        let (kind, role, loc) = (LoopKind::Reduction, Role::Whole, self.graph[node].loc);
        let around = |body, &index| vec![Stmt::For(Loop { index, kind, role, loc, body })];
        let nest = indices.iter().rev().fold(body, around);
        block.body.extend(Substitution::default().block(self.graph, &nest));
    }

    /// `result` is `node`, or a `wrap` of it, in whose type the terms are then added up.
    fn total(
        &mut self,
        node: NodeId,
        kind: Reduction,
        result: NodeId,
        block: &mut Block,
    ) -> NodeId {
        let (term, indices) = (self.graph[node].args[0], self.graph[node].args[1..].to_vec());
        if let Some(best) = self.found_by_search(node, kind, block) {
            return self.settled(best, node, block);
        }
        let (op, first) = (kind.step(), self.graph.identity(kind.step(), node));
        let place = self.declare(&self.graph[node].op.spelling(), result, first, block);
        let in_order =
            self.ordered && self.graph[node].ty.is_float() && matches!(op, Op::Add | Op::Mul);
        let (indices, step) = match in_order {
            true => (indices, Stmt::set(place, self.graph.binary(op, place, term))),
            false => (
                self.last_axis_innermost(term, indices),
                Stmt::Set { place, combine: Some(op), value: term },
            ),
        };
        self.push_loops(node, &indices, vec![step], block);
        self.settled(place, result, block)
    }

    fn last_axis_innermost(&self, term: NodeId, mut indices: Vec<NodeId>) -> Vec<NodeId> {
        let graph = &*self.graph;
        let accesses = graph.accesses(graph.reachable([term]));
        let depth = |&index: &NodeId| {
            let from_last = |&access: &NodeId| {
                let axis = graph.axes_walked(access, index).pop()?;
                let is_table = matches!(graph.array_of(access).storage, Storage::Table(..));
                Some((is_table, graph[access].args.len() - axis))
            };
            std::cmp::Reverse(
                accesses.iter().filter_map(from_last).min().unwrap_or((true, usize::MAX)),
            )
        };
        if graph.are_rectangular(&indices) {
            indices.sort_by_key(depth);
        }
        indices
    }

    /// The best term of an `argmin` or `argmax` that has already gone over the same terms.
    fn found_by_search(&mut self, node: NodeId, kind: Reduction, block: &Block) -> Option<NodeId> {
        let args = self.graph[node].args.clone();
        let mut earlier: Vec<_> = block.known.iter().collect();
        earlier.sort();
        earlier.into_iter().find_map(|(&search, results)| {
            let Op::Reduce(other) = self.graph[search].op else { return None };
            let theirs = self.graph[search].args.clone();
            let pairs = args[1..].iter().copied().zip(theirs[1..].iter().copied());
            let alike = other.gives_index()
                && other.step() == kind.step()
                && theirs.len() == args.len()
                && pairs.clone().all(|(a, b)| self.graph[a].args == self.graph[b].args);
            (alike && Substitution::of(self.graph, pairs).node(self.graph, args[0]) == theirs[0])
                .then(|| results[results.len() - 1])
        })
    }

    /// Gives the position on each index, and then the best term.
    fn search(&mut self, node: NodeId, kind: Reduction, block: &mut Block) -> Vec<NodeId> {
        let (term, indices) = (self.graph[node].args[0], self.graph[node].args[1..].to_vec());
        let worst = self.graph.identity(kind.step(), term);
        let best = self.declare("best", term, worst, block);
        // Until a term beats the worst possible, the first is the answer.
        let rectangular = self.graph.are_rectangular(&indices);
        let position = |&index: &NodeId| match rectangular {
            true => {
                let first = self.lowered(self.graph.loop_bounds(index).0, block);
                self.declare("at", index, first, block)
            }
            false => self.unset_variable("at", index, block),
        };
        let positions: Vec<_> = indices.iter().map(position).collect();

        let mut condition = self.graph.beats(kind.step(), term, best);
        let mut then = vec![Stmt::set(best, term)];
        let mut moves: Vec<_> =
            positions.iter().zip(&indices).map(|(&at, &index)| Stmt::set(at, index)).collect();
        // A search within one row has vector forms, so the outer positions are set after each row.
        let by_rows = rectangular && self.graph[term].ty == Ty::Int;
        let (outer, inner) = indices.split_at(if by_rows { indices.len() - 1 } else { 0 });
        then.extend(moves.drain(outer.len()..));
        if !rectangular {
            let (no, yes) = (self.graph.bool(false), self.graph.bool(true));
            let is_first = self.declare("is_first", yes, yes, block);
            condition = self.graph.binary(Op::Or, is_first, condition);
            then.push(Stmt::set(is_first, no));
        }
        let step = Stmt::If { condition, then, otherwise: Vec::new() };
        let mut row = block.inner();
        self.push_loops(node, inner, vec![step], &mut row);
        if !outer.is_empty() {
            let (local, before) = self.graph.constant("before", best);
            let condition = self.graph.binary(Op::Compare(Comparison::NotEqual), before, best);
            row.body.insert(0, Stmt::bind(local, best));
            row.body.push(Stmt::If { condition, then: moves, otherwise: Vec::new() });
        }
        self.push_loops(node, outer, row.body, block);
        positions.into_iter().chain([best]).collect()
    }

    fn fold(&mut self, node: NodeId, block: &mut Block) -> Vec<NodeId> {
        let args = self.graph[node].args.clone();
        let (mut current, mut variables) = (Substitution::default(), Vec::new());
        for parts in args[1..].chunks(3) {
            let first = self.lowered(parts[1], block);
            variables.push(self.declare("carried", parts[0], first, block));
            current.insert(self.graph, parts[0], variables[variables.len() - 1]);
        }
        // Every next value is computed from the old ones before any is replaced.
        let (mut body, mut updates) = (Vec::new(), Vec::new());
        for (parts, &variable) in args[1..].chunks(3).zip(&variables) {
            let mut next = current.node(self.graph, parts[2]);
            if variables.len() > 1 {
                let (local, named) = self.graph.constant("next", next);
                body.push(Stmt::bind(local, std::mem::replace(&mut next, named)));
            }
            updates.push(Stmt::set(variable, next));
        }
        // The end of a `while` names its flag.
        let index = current.node(self.graph, args[0]);
        self.push_loops(node, &[index], [body, updates].concat(), block);
        variables
    }
}
