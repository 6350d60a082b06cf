//! Splits a loop's body into stages, so that one iteration can read while earlier ones still store.
//!
//! ```text
//! out[i] = table[a[i]]
//!     let p = a[i + 2];  let q = table[p of i + 1];  out[i] = q of i
//! ```
//! LLVM cannot see that two operands are apart, so it never moves a load above a store, and an
//! in-order core would wait for each instruction of each iteration in turn. Once the loads are out of
//! the way, LLVM's scheduler interleaves the arithmetic.

use crate::analysis::dependence::{Meeting, carried_variables, meeting, stored_places};
use crate::ir::*;
use std::collections::{BTreeMap, BTreeSet};

/// One iteration. Each stage but the last has only immutable `Let`s, which no earlier iteration affects.
pub struct Stages {
    pub stages: Vec<Vec<Stmt>>,
    /// How many iterations each stage runs ahead of the next.
    pub lead: usize,
    /// How many iterations go through a stage together, an operation at a time.
    pub abreast: usize,
}

/// Of Thumb-2's, less the loop's counter and those for what is being computed.
const GENERAL_REGISTERS: usize = 9;
const FLOAT_REGISTERS: usize = 24;
const MOST_ABREAST: usize = 8;
/// With no store in the way, LLVM interleaves a few float operations by itself. It does not know
/// how long those of `asm!` take, so a longer chain needs help.
const LONG_CHAIN: usize = 4;

impl Stages {
    /// `pointers` are the accesses that have a pointer, grouped by it.
    pub fn of(
        graph: &mut Graph,
        nest: &Loop,
        pointers: &[Vec<NodeId>],
        longest_lead: usize,
    ) -> Self {
        let whole = Self { stages: vec![nest.body.clone()], lead: 0, abreast: 1 };
        let stored = stored_places(graph, &nest.body);
        // A recursive filter waits for its own results, whatever is read ahead.
        let is_float =
            |dep: &Dep| matches!(dep, Dep::Local(id) if graph.locals[id.0].ty.is_float());
        if longest_lead == 0 || carried_variables(graph, nest).iter().any(is_float) {
            return whole;
        }
        let varying = graph.varying_in(nest);
        let is_float_work = |node: &NodeId| {
            let Node { op, ty, .. } = graph[*node];
            ty.is_float()
                && !matches!(op, Op::Load { .. } | Op::Local(_))
                && !graph.is_invariant(*node, &varying)
        };
        let float_operations = graph.nodes_in(&nest.body).into_iter().filter(is_float_work).count();
        if stored.is_empty() {
            return Self { abreast: if float_operations >= LONG_CHAIN { 4 } else { 1 }, ..whole };
        }
        let spare = GENERAL_REGISTERS.saturating_sub(held_registers(graph, nest, pointers));
        let mut splitter = Splitter {
            varying,
            unsettled: graph.changed_by(&nest.body),
            graph,
            index: nest.index,
            stored,
            changed_so_far: BTreeSet::new(),
            copies: BTreeMap::new(),
            stage_of: BTreeMap::new(),
            stages: Vec::new(),
        };
        let last = nest.body.iter().filter_map(|stmt| splitter.take(stmt)).collect();
        let mut stages = splitter.stages;
        stages.push(last);
        let [general, float] = registers_between(graph, &stages);
        if float_operations > 0 {
            // Float instructions take several cycles, so like ones go side by side.
            let is_float = |place: &&NodeId| graph[**place].ty.is_float();
            let stored = stored_places(graph, &nest.body);
            let floats = stored.iter().filter(is_float).count();
            let most = (FLOAT_REGISTERS / float.max(floats).max(1))
                .min(spare.checked_div(stored.len() - floats).unwrap_or(MOST_ABREAST));
            return Self { stages, lead: 0, abreast: 1 << most.clamp(1, MOST_ABREAST).ilog2() };
        }
        let fits = |lead: &usize| lead * general <= spare && lead * float <= FLOAT_REGISTERS;
        match (1..=longest_lead).rfind(fits) {
            Some(lead) => Self { stages, lead, abreast: 1 },
            // Within one iteration, its reads may still come before its stores.
            None if general <= GENERAL_REGISTERS / 2 => Self { stages, lead: 0, abreast: 1 },
            None => whole,
        }
    }
}

/// About how many general registers the loop keeps its pointers, variables and invariants in.
fn held_registers(graph: &Graph, nest: &Loop, pointers: &[Vec<NodeId>]) -> usize {
    let (varying, mut held) = (graph.varying_in(nest), BTreeSet::new());
    let mut gathered = BTreeMap::new();
    for node in graph.nodes_in(&nest.body) {
        let Node { op, ref args, .. } = graph[node];
        if graph.is_invariant(node, &varying) || pointers.iter().any(|all| all.contains(&node)) {
            continue;
        }
        match op {
            // A base, and a stride for each axis but the last.
            Op::Load { array, .. } => drop(gathered.insert(array, args.len())),
            Op::Local(local) if graph.locals[local.0].mutable => drop(held.insert(node)),
            Op::Index(_) => {}
            _ => held.extend(args.iter().filter(|&&arg| {
                graph.is_invariant(arg, &varying)
                    && (op == Op::Mul || graph[arg].as_int().is_none())
            })),
        }
    }
    held.retain(|&node| !graph[node].ty.is_float());
    pointers.len() + held.len() + gathered.values().sum::<usize>()
}

/// The general and the float registers that one iteration's values take, at each step between stages.
fn registers_between(graph: &Graph, stages: &[Vec<Stmt>]) -> [usize; 2] {
    let mut registers = [0; 2];
    for step in 1..stages.len() {
        let (before, after) = (stages[..step].concat(), stages[step..].concat());
        for dep in graph.changed_by(&before).intersection(&graph.used_by(&after)) {
            let Dep::Local(local) = dep else { continue };
            let Local { ty, range, .. } = graph.locals[local.0];
            registers[usize::from(ty.is_float())] +=
                Elem::holding(ty, range).bits().div_ceil(32) as usize;
        }
    }
    registers
}

struct Splitter<'g> {
    graph: &'g mut Graph,
    index: NodeId,
    varying: BTreeSet<Dep>,
    /// What the loop changes, less the locals that have gone to an early stage.
    unsettled: BTreeSet<Dep>,
    stored: BTreeSet<NodeId>,
    /// By the statements before the one in hand.
    changed_so_far: BTreeSet<Dep>,
    /// The local that holds each value that was moved.
    copies: BTreeMap<NodeId, NodeId>,
    /// The first stage in which each early local is ready for use.
    stage_of: BTreeMap<Dep, usize>,
    stages: Vec<Vec<Stmt>>,
}

impl Splitter<'_> {
    /// Moves what it can of `stmt` to the early stages, and gives what is left for the last.
    fn take(&mut self, stmt: &Stmt) -> Option<Stmt> {
        let done = &mut BTreeMap::new();
        // What is under a guard or in a branch may not be there to read.
        let left = match stmt.clone() {
            Stmt::Let { local, value, guard: None } => {
                let value = self.with_early_parts(value, done);
                if !self.graph.locals[local.0].mutable && self.is_settled(value) {
                    self.place(local, value, 0);
                    return None;
                }
                Stmt::bind(local, value)
            }
            Stmt::Set { place, combine, value } => Stmt::Set {
                value: self.with_early_parts(value, done),
                place: self.with_early_arguments(place, done),
                combine,
            },
            Stmt::If { condition, then, otherwise } => {
                Stmt::If { condition: self.with_early_parts(condition, done), then, otherwise }
            }
            other => other,
        };
        self.changed_so_far.extend(self.graph.changed_by(std::slice::from_ref(stmt)));
        Some(left)
    }

    /// Puts `local` in the first stage that has its arguments. It is ready `delay` stages later.
    fn place(&mut self, local: LocalId, value: NodeId, delay: usize) {
        let ready = self.graph[value].deps.iter().filter_map(|dep| self.stage_of.get(dep));
        let stage = ready.max().copied().unwrap_or(0);
        self.stages.resize(self.stages.len().max(stage + 1), Vec::new());
        self.stages[stage].push(Stmt::bind(local, value));
        self.stage_of.insert(Dep::Local(local), stage + delay);
        self.unsettled.remove(&Dep::Local(local));
    }

    /// Whether `node` has the same value however many iterations ahead it is computed.
    fn is_settled(&self, node: NodeId) -> bool {
        !self.graph[node].traits.pinned && self.graph.is_invariant(node, &self.unsettled)
    }

    /// The same, for an element that only its own iteration stores to, and has not yet.
    fn is_own_element(&self, load: NodeId) -> bool {
        let graph = &*self.graph;
        let is_apart = |&place: &NodeId| {
            meeting(graph, (place, load), self.index, &self.varying) != Meeting::Anywhere
        };
        !graph[load].traits.pinned
            && graph[load].args.iter().all(|&at| self.is_settled(at))
            && !self.changed_so_far.contains(&graph.dep_of(load))
            && self.stored.iter().all(is_apart)
    }

    /// `node`, with locals of the early stages in place of the parts that are slow to arrive.
    fn with_early_parts(&mut self, node: NodeId, done: &mut BTreeMap<NodeId, NodeId>) -> NodeId {
        let Node { op, ty, .. } = self.graph[node];
        if self.graph.is_invariant(node, &self.varying) || matches!(op, Op::Index(_)) {
            return node;
        }
        if let Some(&known) = done.get(&node) {
            return known;
        }
        let mut new = self.with_early_arguments(node, done);
        let moves = match self.graph[new].op {
            Op::Load { .. } => self.is_settled(new) || self.is_own_element(new),
            Op::Convert => ty.is_float() && self.is_settled(new),
            _ => false,
        };
        if moves {
            new = self.copies.get(&new).copied().unwrap_or_else(|| {
                let (local, copy) = self.graph.constant("early", new);
                self.place(local, new, 1);
                self.copies.insert(new, copy);
                copy
            });
        }
        done.insert(node, new);
        new
    }

    fn with_early_arguments(
        &mut self,
        node: NodeId,
        done: &mut BTreeMap<NodeId, NodeId>,
    ) -> NodeId {
        let args = self.graph[node].args.clone();
        let args = Vec::from_iter(args.iter().map(|&arg| self.with_early_parts(arg, done)));
        self.graph.with_args(node, &args)
    }
}
