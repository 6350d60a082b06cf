//! Gives each call of an `extern fn` a statement, so that all its uses see one value.
//!
//! A call may return something else each time. The checker takes equal calls for one value, so that
//! a test of one can prove an index. A pass or a printer that evaluated it again would break that.
//!
//! ```text
//! if m[i] && f(i) < K { t[f(i)] = 1 }
//!     let mut f = 0;  let mut called = false;
//!     if m[i] { if !called { f = f(i); called = true } }
//!     if m[i] && f < K { if !called { .. }  t[f] = 1 }
//! ```

use super::*;
use std::collections::{BTreeMap, BTreeSet, HashMap};

/// Where a call, or a loop with a call in it, keeps its results.
#[derive(Clone)]
struct Cell {
    /// Each result, and the local that holds it.
    results: Vec<(NodeId, NodeId)>,
    /// A variable that says whether it has been evaluated, unless that is sure here.
    is_done: Option<NodeId>,
}

/// What is visible in one block.
#[derive(Clone, Default)]
struct Cells {
    of: BTreeMap<NodeId, Cell>,
    /// The indices of the enclosing loops, before and after their bounds were rewritten.
    indices: Vec<(NodeId, NodeId)>,
}

impl Planner<'_> {
    pub(super) fn call_once(&mut self, body: Vec<Stmt>) -> Vec<Stmt> {
        if self.graph.externs.is_empty() {
            return body;
        }
        let mut done = HashMap::new();
        let body =
            self.graph.map_nodes(body, &mut |graph, node| with_bare_calls(graph, node, &mut done));
        if self.may_repeat_a_call(&body) { self.with_cells(body, Cells::default()) } else { body }
    }

    /// A call with a single use proves nothing, unless it bounds a loop or is searched for.
    fn may_repeat_a_call(&self, body: &[Stmt]) -> bool {
        let graph = &*self.graph;
        let roots = Vec::from_iter(statements(body).into_iter().flat_map(Stmt::nodes));
        let (mut uses, nodes) = (HashMap::new(), graph.reachable_with_bounds(roots.clone()));
        for &node in &nodes {
            let is_read_often = match graph[node].op {
                Op::Index(_) => true,
                Op::Reduce(kind) => kind.gives_index(),
                _ => false,
            };
            graph[node]
                .args
                .iter()
                .for_each(|&arg| *uses.entry(arg).or_insert(0) += 1 + usize::from(is_read_often));
        }
        roots.into_iter().for_each(|root| *uses.entry(root).or_insert(0) += 1);
        uses.into_iter().any(|(node, count)| count > 1 && graph[node].traits.calls)
    }

    fn with_cells(&mut self, body: Vec<Stmt>, mut cells: Cells) -> Vec<Stmt> {
        let mut result = Vec::new();
        for stmt in body {
            let changed = self.graph.changed_by(std::slice::from_ref(&stmt));
            let evaluated = match &stmt {
                Stmt::Set { place, value, .. } => {
                    [&[*value], &self.graph[*place].args[..]].concat()
                }
                Stmt::For(nest) => self.graph[nest.index].args.to_vec(),
                _ => stmt.nodes(),
            };
            self.evaluate_calls(&evaluated, &mut cells, &mut result);
            let mut reading = self.reading(&cells);
            let mut read = |planner: &mut Self, node| reading.node(planner.graph, node);
            let stmt = match stmt {
                Stmt::Let { local, value, guard } => {
                    Stmt::Let { local, value: read(self, value), guard }
                }
                Stmt::Set { place, combine, value } => {
                    Stmt::Set { place: read(self, place), combine, value: read(self, value) }
                }
                Stmt::If { condition, then, otherwise } => {
                    let [then, otherwise] =
                        [then, otherwise].map(|arm| self.with_cells(arm, cells.clone()));
                    Stmt::If { condition: read(self, condition), then, otherwise }
                }
                Stmt::For(nest) => {
                    let (index, mut inner) = (read(self, nest.index), cells.clone());
                    inner.indices.push((nest.index, index));
                    inner.of.retain(|&source, _| self.graph.is_invariant(source, &changed));
                    Stmt::For(Loop { index, body: self.with_cells(nest.body, inner), ..nest })
                }
            };
            result.push(stmt);
            cells.of.retain(|&source, _| self.graph.is_invariant(source, &changed));
        }
        result
    }

    /// What puts the cells' locals in place of their sources.
    fn reading(&self, cells: &Cells) -> Substitution {
        let results = cells.of.values().flat_map(|cell| &cell.results);
        Substitution::of(self.graph, results.chain(&cells.indices).copied())
    }

    /// Adds to `out` what gives a cell to each source in `roots`, and fills those that are needed.
    fn evaluate_calls(&mut self, roots: &[NodeId], cells: &mut Cells, out: &mut Vec<Stmt>) {
        let roots =
            Vec::from_iter(roots.iter().copied().filter(|&root| self.graph[root].traits.calls));
        let graph = &*self.graph;
        let free =
            BTreeSet::from_iter(roots.iter().flat_map(|&root| graph[root].deps.iter().copied()));
        let mut sources = graph.reachable_with_bounds(roots.clone());
        sources.retain(|&node| {
            is_source(graph, node) && graph[node].deps.iter().all(|dep| free.contains(dep))
        });
        let certain =
            BTreeSet::from_iter(roots.iter().flat_map(|&root| certain_parts(graph, root)));
        let (certain, doubtful): (Vec<_>, Vec<_>) =
            sources.into_iter().partition(|source| certain.contains(source));
        for source in doubtful {
            cells.of.entry(source).or_insert_with(|| self.empty_cell(source, out));
        }
        let mut seen = BTreeSet::new();
        // The certain ones go first, as a branch or a loop may need them too.
        certain.into_iter().chain(roots).for_each(|root| self.fill(root, cells, &mut seen, out));
    }

    fn results_of(&mut self, source: NodeId) -> Vec<NodeId> {
        let Node { op, args, .. } = self.graph[source].clone();
        let parts = match op {
            Op::Fold => Vec::from_iter(args[1..].iter().copied().step_by(3)),
            Op::Reduce(kind) if kind.gives_index() => args[1..].to_vec(),
            _ => return vec![source],
        };
        let project = |(at, part): (usize, NodeId)| {
            self.graph.make(Op::Project(at), &[source], self.graph[part].ty)
        };
        let results = Vec::from_iter(parts.into_iter().enumerate().map(project));
        results.into_iter().filter(|&result| self.graph[result].traits.calls).collect()
    }

    fn empty_cell(&mut self, source: NodeId, out: &mut Vec<Stmt>) -> Cell {
        let no = self.graph.bool(false);
        let mut results = Vec::new();
        for result in self.results_of(source) {
            let Node { ty, range, .. } = self.graph[result];
            let (local, variable) = self.graph.variable("returned", ty, range);
            out.push(Stmt::bind(local, self.graph.literal(0.clamp(range.lo, range.hi), ty)));
            results.push((result, variable));
        }
        let (local, is_done) = self.graph.variable("called", Ty::Bool, Range::BIT);
        out.push(Stmt::bind(local, no));
        Cell { results, is_done: Some(is_done) }
    }

    /// Adds to `out` what fills each cell that evaluating `node` would read.
    fn fill(
        &mut self,
        node: NodeId,
        cells: &mut Cells,
        seen: &mut BTreeSet<NodeId>,
        out: &mut Vec<Stmt>,
    ) {
        if !self.graph[node].traits.calls || !seen.insert(node) {
            return;
        }
        let Node { op, args, .. } = self.graph[node].clone();
        if op == Op::Select {
            // What both arms need comes first, or the code could double at each choice.
            let [ours, theirs] = [args[1], args[2]].map(|arm| certain_parts(self.graph, arm));
            for &part in [&args[0]].into_iter().chain(ours.intersection(&theirs)) {
                self.fill(part, cells, seen, out);
            }
            let [then, otherwise] = [args[1], args[2]].map(|arm| {
                let mut body = Vec::new();
                self.fill(arm, &mut cells.clone(), &mut seen.clone(), &mut body);
                body
            });
            let condition = self.reading(cells).node(self.graph, args[0]);
            out.extend((then.len() + otherwise.len() > 0).then_some(Stmt::If {
                condition,
                then,
                otherwise,
            }));
        } else if is_source(self.graph, node) {
            self.fill_cell(node, cells, seen, out);
        } else {
            args.iter().for_each(|&arg| self.fill(arg, cells, seen, out));
        }
    }

    fn fill_cell(
        &mut self,
        source: NodeId,
        cells: &mut Cells,
        seen: &mut BTreeSet<NodeId>,
        out: &mut Vec<Stmt>,
    ) {
        let declared = cells.of.remove(&source);
        if let Some(done @ Cell { is_done: None, .. }) = declared {
            return drop(cells.of.insert(source, done));
        }
        let results = self.results_of(source).into_iter();
        let named =
            Vec::from_iter(results.map(|result| (result, self.graph.constant("returned", result))));
        let mut body =
            Vec::from_iter(named.iter().map(|&(result, (local, _))| Stmt::bind(local, result)));
        if let Op::Call(_) = self.graph[source].op {
            self.graph[source]
                .args
                .clone()
                .iter()
                .for_each(|&arg| self.fill(arg, cells, seen, out));
            let mut reading = self.reading(cells);
            body = self.graph.map_nodes(body, &mut |graph, node| reading.node(graph, node));
        } else {
            let loops = self.lower(body);
            body = self.with_cells(loops, cells.clone());
        }
        let mut results = Vec::from_iter(named.iter().map(|&(result, (_, held))| (result, held)));
        if let Some(Cell { results: variables, is_done: Some(is_done) }) = declared {
            body.extend(
                variables
                    .iter()
                    .zip(&results)
                    .map(|(variable, held)| Stmt::set(variable.1, held.1)),
            );
            body.push(Stmt::set(is_done, self.graph.bool(true)));
            let condition = self.graph.unary(Op::Not, is_done);
            (body, results) =
                (vec![Stmt::If { condition, then: body, otherwise: Vec::new() }], variables);
        }
        out.extend(body);
        cells.of.insert(source, Cell { results, is_done: None });
    }
}

/// The prover takes two calls for one value even if a branch has narrowed the arguments of one, so
/// here they become one node.
fn with_bare_calls(graph: &mut Graph, node: NodeId, done: &mut HashMap<NodeId, NodeId>) -> NodeId {
    let node = if matches!(graph[node].op, Op::Call(_)) { graph[node].bare } else { node };
    if let Some(&known) = done.get(&node) {
        return known;
    }
    let args = graph[node].args.clone();
    let args = Vec::from_iter(args.iter().map(|&arg| with_bare_calls(graph, arg, done)));
    let rebuilt = graph.with_args(node, &args);
    done.insert(node, rebuilt);
    rebuilt
}

/// Whether `node` is a call, or a loop with a call in it.
fn is_source(graph: &Graph, node: NodeId) -> bool {
    graph[node].traits.calls && matches!(graph[node].op, Op::Call(_) | Op::Reduce(_) | Op::Fold)
}

/// The parts with calls that evaluating `root` needs, whichever way its choices go.
fn certain_parts(graph: &Graph, root: NodeId) -> BTreeSet<NodeId> {
    let (mut certain, mut pending) = (BTreeSet::new(), vec![root]);
    while let Some(node) = pending.pop() {
        if graph[node].traits.calls && certain.insert(node) {
            let count = match graph[node].op {
                Op::Select => 1,
                Op::Reduce(_) | Op::Fold => 0,
                _ => usize::MAX,
            };
            pending.extend(graph[node].args.iter().take(count));
        }
    }
    certain
}
