//! Proves that an innermost loop's iterations can run side by side, and gives it as pure data flow.
//!
//! ```text
//! for x { if a[x] > t { m[x] = 255; n += 1 } else { m[x] = 0 } }
//!     store m[x] = if a[x] > t { 255 } else { 0 }      total n += if a[x] > t { 1 } else { 0 }
//! ```

use super::{Search, Store, Total, VectorLoop};
use crate::analysis::dependence::*;
use crate::ir::*;
use crate::normalize::Respelling;
use std::collections::{BTreeMap, HashMap};

impl VectorLoop {
    /// The data flow of `nest`, or why its iterations must run one after another.
    pub fn of(graph: &mut Graph, nest: &Loop) -> Result<Self, String> {
        if !nest.is_innermost() {
            return Err("it has loops inside it".into());
        }
        for node in graph.nodes_in(&nest.body) {
            if let Op::Call(function) = graph[node].op {
                return Err(format!("it calls `{}`", graph.externs[function.0].name));
            }
        }
        let (searches, body) = take_searches(graph, nest);
        let nest = nest.like(nest.index, nest.role, body);
        if let Some(&variable) = carried_variables(graph, &nest).first() {
            let name = graph.name_of(variable);
            return Err(format!("`{name}` carries a value from one iteration to the next"));
        }
        if let Some((place, other)) = carried_element(graph, &nest) {
            let (place, other) = (graph.show(place), graph.show(other));
            return Err(match place == other {
                true => format!("two iterations may store to the same `{place}`"),
                false => format!("one iteration's `{place}` may be another's `{other}`"),
            });
        }
        let mut flow = Flow { graph, state: State::default(), totals: Vec::new() };
        let always = flow.graph.bool(true);
        flow.run(&nest.body, always)?;
        let Flow { state: State { mut stores, .. }, mut totals, .. } = flow;
        let mut respelling = Respelling::default();
        let stored = stores.iter_mut().map(|store| &mut store.value);
        for value in stored.chain(totals.iter_mut().map(|total| &mut total.term)) {
            *value = respelling.node(graph, *value);
        }
        Ok(Self { index: nest.index, stores, totals, searches })
    }
}

/// Takes out each `if v > best { best = v; at = index }` that nothing else in the loop bears on.
fn take_searches(graph: &Graph, nest: &Loop) -> (Vec<Search>, Vec<Stmt>) {
    let (mut searches, mut rest) = (Vec::new(), Vec::new());
    for (at, stmt) in nest.body.iter().enumerate() {
        let others = [&nest.body[..at], &nest.body[at + 1..]].concat();
        let alone = || !conflict(graph, std::slice::from_ref(stmt), &others);
        match as_search(graph, stmt, nest.index).filter(|_| alone()) {
            Some(search) => searches.push(search),
            None => rest.push(stmt.clone()),
        }
    }
    (searches, rest)
}

fn as_search(graph: &Graph, stmt: &Stmt, index: NodeId) -> Option<Search> {
    let Stmt::If { condition, then, otherwise } = stmt else { return None };
    let (
        [
            Stmt::Set { place: best, combine: None, value: term },
            Stmt::Set { place: at, combine: None, value: position },
        ],
        [],
    ) = (&then[..], &otherwise[..])
    else {
        return None;
    };
    let [best, term, at, position] = [best, term, at, position].map(|&node| graph[node].bare);
    let condition = &graph[graph[*condition].bare];
    let op = match condition.args[..] {
        _ if condition.op != Op::Compare(Comparison::Less) => return None,
        [low, high] if (low, high) == (best, term) => Op::Max,
        [low, high] if (low, high) == (term, best) => Op::Min,
        _ => return None,
    };
    let apart = |variable: NodeId| {
        matches!(graph[variable].op, Op::Local(_))
            && !graph[term].depends_on(graph.dep_of(variable))
    };
    let fits = graph[best].ty == Ty::Int
        && graph[best].elem().range().contains(graph[term].range)
        && graph[at].elem().range().contains(graph[index].range);
    (position == index && best != at && apart(best) && apart(at) && fits).then_some(Search {
        best,
        at,
        op,
        term,
        position,
    })
}

#[derive(Clone, Default)]
struct State {
    locals: BTreeMap<LocalId, NodeId>,
    stores: Vec<Store>,
}

/// Runs one iteration symbolically.
struct Flow<'g> {
    graph: &'g mut Graph,
    state: State,
    totals: Vec<Total>,
}

impl Flow<'_> {
    /// `reached` is the condition under which `body` runs.
    fn run(&mut self, body: &[Stmt], reached: NodeId) -> Result<(), String> {
        for stmt in body {
            let mut memo = HashMap::new();
            match *stmt {
                Stmt::Let { value, guard: Some(guard), .. } => {
                    let [value, guard] = [value, guard].map(|node| self.graph.show(node));
                    return Err(format!("`{value}` exists only if `{guard}`"));
                }
                Stmt::Let { local, value, .. } => {
                    let mut value = self.read(value, &mut memo)?;
                    // A tile holds partial sums in all of their type. A finished one has its range.
                    if let Op::Load { .. } = self.graph[value].op
                        && let Local { ty: Ty::Int, mutable: false, range, .. } =
                            self.graph.locals[local.0]
                        && matches!(self.graph.array_of(value).storage, Storage::Scratch(_))
                    {
                        value = self.graph.unary(Op::Assume(range), value);
                    }
                    self.state.locals.insert(local, value);
                }
                Stmt::Set { place, combine, value } => {
                    let value = self.read(value, &mut memo)?;
                    self.set(place, combine, value, reached, &mut memo)?;
                }
                Stmt::If { condition, ref then, ref otherwise } => {
                    let holds = self.read(condition, &mut memo)?;
                    let fails = self.graph.unary(Op::Not, holds);
                    let before = self.state.clone();
                    let mut arm = |body, condition| {
                        let reached = self.both(reached, condition);
                        self.run(body, reached)?;
                        Ok::<_, String>(std::mem::replace(&mut self.state, before.clone()))
                    };
                    let arms = (arm(then, holds)?, arm(otherwise, fails)?);
                    self.merge(holds, arms.0, arms.1)?;
                }
                Stmt::For(_) => unreachable!("the loop is innermost"),
            }
        }
        Ok(())
    }

    /// `first && second`, where `second` may read only if `first` holds.
    fn both(&mut self, first: NodeId, second: NodeId) -> NodeId {
        let never = self.graph.bool(false);
        match self.graph[second].traits.pinned {
            true => self.graph.select(first, second, never),
            false => self.graph.binary(Op::And, first, second),
        }
    }

    fn set(
        &mut self,
        place: NodeId,
        combine: Option<Op>,
        mut value: NodeId,
        reached: NodeId,
        memo: &mut HashMap<NodeId, NodeId>,
    ) -> Result<(), String> {
        if let (Op::Local(local), Some(op)) = (self.graph[place].op, combine)
            && !self.state.locals.contains_key(&local)
        {
            let nothing = self.graph.identity(op, place);
            let term = self.graph.select(reached, value, nothing);
            match self.totals.iter_mut().find(|total| total.place == place) {
                Some(total) => total.term = self.graph.binary(op, total.term, term),
                None => self.totals.push(Total { place, op, term }),
            }
            return Ok(());
        }
        if let Some(op) = combine {
            let old = self.read(place, memo)?;
            value = self.graph.binary(op, old, value);
            value = self.as_stored(place, value);
        }
        if let Op::Local(local) = self.graph[place].op {
            self.state.locals.insert(local, value);
            return Ok(());
        }
        let place = self.with_read_args(place, memo)?;
        let earlier = self.earlier_store(place, &self.state.stores)?;
        let store = Store { place, value, condition: None };
        match earlier {
            Some(at) => self.state.stores[at] = store,
            None => self.state.stores.push(store),
        }
        Ok(())
    }

    fn as_stored(&mut self, place: NodeId, value: NodeId) -> NodeId {
        match self.graph.place_type(place) {
            Elem::Int(ty) => self.graph.unary(Op::Wrap(ty), value),
            _ => value,
        }
    }

    /// Which of `stores` is to the element `access`.
    fn earlier_store(&self, access: NodeId, stores: &[Store]) -> Result<Option<usize>, String> {
        let graph = &*self.graph;
        let same = |store: &Store| same_element(graph, store.place, access);
        match stores.iter().find(|s| !same(s) && !different_elements(graph, s.place, access)) {
            Some(store) => {
                Err(format!("`{}` may be `{}`", graph.show(store.place), graph.show(access)))
            }
            None => Ok(stores.iter().position(same)),
        }
    }

    fn merge(&mut self, holds: NodeId, then: State, mut otherwise: State) -> Result<(), String> {
        for (local, value) in &mut self.state.locals {
            *value = self.graph.select(holds, then.locals[local], otherwise.locals[local]);
        }
        let (always, fails) = (self.graph.bool(true), self.graph.unary(Op::Not, holds));
        let mut merged = Vec::new();
        for store in then.stores {
            let ours = store.condition.unwrap_or(always);
            merged.push(match self.earlier_store(store.place, &otherwise.stores)? {
                Some(at) => {
                    let other = otherwise.stores.remove(at);
                    let value = self.graph.select(holds, store.value, other.value);
                    let theirs = other.condition.unwrap_or(always);
                    (store.place, value, self.graph.select(holds, ours, theirs))
                }
                None => (store.place, store.value, self.both(holds, ours)),
            });
        }
        for store in otherwise.stores {
            let condition = self.both(fails, store.condition.unwrap_or(always));
            merged.push((store.place, store.value, condition));
        }
        let store = |(place, value, condition): (_, _, NodeId)| Store {
            place,
            value,
            condition: (condition != always).then_some(condition),
        };
        self.state.stores = merged.into_iter().map(store).collect();
        Ok(())
    }

    fn with_read_args(
        &mut self,
        node: NodeId,
        memo: &mut HashMap<NodeId, NodeId>,
    ) -> Result<NodeId, String> {
        let args = self.graph[node].args.clone();
        let args = args.iter().map(|&arg| self.read(arg, memo)).collect::<Result<Vec<_>, _>>()?;
        Ok(self.graph.with_args(node, &args))
    }

    /// `node`, in terms of what there was when the iteration began.
    fn read(&mut self, node: NodeId, memo: &mut HashMap<NodeId, NodeId>) -> Result<NodeId, String> {
        if let Some(&known) = memo.get(&node) {
            return Ok(known);
        }
        let mut value = match self.graph[node].op {
            Op::Index(_) => node,
            Op::Local(local) => self.state.locals.get(&local).copied().unwrap_or(node),
            _ => self.with_read_args(node, memo)?,
        };
        if matches!((self.graph[node].op, self.graph[value].op), (Op::Load { .. }, Op::Load { .. }))
            && let Some(at) = self.earlier_store(value, &self.state.stores)?
        {
            let store = self.state.stores[at];
            let stored = self.as_stored(store.place, store.value);
            value = store.condition.map_or(stored, |holds| self.graph.select(holds, stored, value));
        }
        if self.graph[value].depth > crate::limits::DEPTH {
            return Err("its body is too long".into());
        }
        memo.insert(node, value);
        Ok(value)
    }
}
