//! Decides how each node of a loop is computed, or why it cannot be. Nothing after this fails.

use super::access::{Window, find, windows};
use super::sliding::Slide;
use crate::ir::*;
use crate::vector::VectorLoop;
use crate::vector::idioms::{Blend, Clamp, Reciprocal, Sum, right_shift};
use std::collections::{BTreeMap, BTreeSet};

#[derive(Clone)]
pub(super) enum Form {
    /// The same in every lane.
    Uniform,
    Index,
    Load,
    /// Its low bits need only those of its arguments.
    Modular,
    /// It needs its arguments whole.
    Exact,
    Float,
    /// A chain of `pavg`, in lanes of the node's floor.
    Blend(Blend),
    /// An addition or a subtraction that saturates to this type.
    Saturating(NodeId, IntTy),
    /// A quotient or a remainder, by `pmulhuw` or else in floats.
    Division(Option<Reciprocal>),
    Sliding(Slide),
}

/// A loop's data flow, as vectors.
pub(super) struct Flow {
    pub index: NodeId,
    pub loads: Vec<Window>,
    pub stores: Vec<Window>,
    /// The value for each place.
    pub stored: BTreeMap<NodeId, NodeId>,
    /// The narrowest lanes, of which one register holds a value for all the iterations in hand.
    pub base: u32,
    /// Whether the registers of a wider value are dealt its lanes in turn, and not in runs. Widths
    /// then change without shuffles, but memory has to be at the base width.
    pub dealt: bool,
    /// With each, its floor: the narrowest lanes that it is worth computing in.
    pub forms: BTreeMap<NodeId, (Form, u32)>,
    /// How many nodes have each as an argument.
    pub uses: BTreeMap<NodeId, usize>,
    varying: BTreeSet<Dep>,
    /// Whether the loop is gone over only once, so that a vector can hand values to the next.
    in_order: bool,
}

pub(super) fn natural(range: Range) -> u32 {
    IntTy::holding(range).bits
}

pub(super) fn fits(range: Range, bits: u32, signed: bool) -> bool {
    IntTy { bits, signed }.range().contains(range)
}

impl Flow {
    pub fn of(
        graph: &mut Graph,
        lanes: &VectorLoop,
        varying: BTreeSet<Dep>,
    ) -> Result<Self, String> {
        if let Some(store) = lanes.stores.iter().find(|store| store.condition.is_some()) {
            return Err(format!("`{}` is stored to only sometimes", graph.show(store.place)));
        }
        let stored: BTreeMap<_, _> = lanes.stores.iter().map(|it| (it.place, it.value)).collect();
        let roots: Vec<_> = (stored.values().copied())
            .chain(lanes.totals.iter().map(|total| total.term))
            .chain(lanes.searches.iter().map(|search| search.term))
            .collect();
        let mut read = graph.accesses(graph.reachable(roots.clone()));
        let all = || read.iter().chain(stored.keys());
        if let Some(&guarded) = all().find(|&&access| graph[access].traits.pinned) {
            return Err(format!("`{}` may be outside its array", graph.show(guarded)));
        }
        read.retain(|&load| !graph.is_invariant(load, &varying));
        let loads = windows(graph, read, lanes.index)?;
        let stores = windows(graph, stored.keys().copied().collect(), lanes.index)?;
        let backward = loads.iter().filter(|window| window.step < 0);
        if let Some(sparse) = backward.chain(&stores).find(|window| !window.is_full()) {
            return Err(format!("`{}` leaves gaps", graph.show(sparse.first())));
        }
        let widths = || loads.iter().chain(&stores).map(|window| window.bits);
        let base = widths().min().ok_or("it walks no array")?;
        let dealt = widths().all(|bits| bits == base) && !loads.iter().any(Window::is_pair);
        let (index, forms, uses) = (lanes.index, BTreeMap::new(), BTreeMap::new());
        let in_order = lanes.searches.is_empty();
        let mut flow =
            Self { index, loads, stores, stored, base, dealt, forms, uses, varying, in_order };
        roots.into_iter().try_for_each(|root| flow.study(graph, root).map(drop))?;
        Ok(flow)
    }

    pub fn lanes(&self) -> usize {
        256 / self.base as usize
    }

    pub fn floor(&self, node: NodeId) -> u32 {
        self.forms[&node].1
    }

    /// Gives the node's floor.
    fn study(&mut self, graph: &mut Graph, node: NodeId) -> Result<u32, String> {
        *self.uses.entry(node).or_default() += 1;
        if !self.forms.contains_key(&node) {
            let (form, floor) = self.form(graph, node)?;
            if floor > 32 || graph[node].ty == Ty::F64 {
                return Err(format!("`{}` needs lanes of over 32 bits", graph.show(node)));
            }
            self.forms.insert(node, (form, floor.max(self.base)));
        }
        Ok(self.floor(node))
    }

    fn form(&mut self, graph: &mut Graph, node: NodeId) -> Result<(Form, u32), String> {
        let (op, ty, args) = (graph[node].op, graph[node].ty, graph[node].args.clone());
        if graph.is_invariant(node, &self.varying) {
            return Ok((Form::Uniform, if ty.is_float() { 32 } else { 8 }));
        } else if node == self.index {
            return Ok((Form::Index, 8));
        } else if let Op::Load { .. } = op {
            let window = &self.loads[find(&self.loads, node).0];
            return Ok((Form::Load, window.bits << u32::from(window.is_pair())));
        }
        let slide = Slide::of(graph, node, self.index, self.base, &self.varying);
        if let Some(slide) = slide.filter(|_| self.in_order) {
            let floor = self.study(graph, slide.lead)?.max(self.study(graph, slide.trail)?);
            return Ok((Form::Sliding(slide), floor));
        }
        let floors: Result<Vec<_>, _> = args.iter().map(|&arg| self.study(graph, arg)).collect();
        let floor = floors?.into_iter().max().unwrap_or(8);
        if let Some(special) = self.idiom(graph, node) {
            return Ok(special);
        }
        let range = |at: usize| graph[args[at]].range;
        let all = args.iter().map(|&arg| graph[arg].range).reduce(Range::union);
        let whole = floor.max(all.map_or(8, natural));
        let on_floats = args.first().is_some_and(|&arg| graph[arg].ty.is_float());
        let by_literal = || graph[args[1]].as_int();
        let form = match op {
            Op::Select | Op::Assume(_) => Some((Form::Modular, floor)),
            Op::Convert => (graph[args[0]].ty == Ty::Int && fits(range(0), 32, true))
                .then_some((Form::Float, 32)),
            Op::Sat(to) if on_floats => {
                (to.bits < 32 || to == IntTy::I32).then_some((Form::Float, 32))
            }
            Op::Math(math) if math.is_cheap() || math.name == "sqrt" => Some((Form::Float, 32)),
            Op::Math(_) | Op::Mod | Op::DivTrunc if on_floats => None,
            _ if on_floats => Some((Form::Float, 32)),
            Op::Add | Op::Sub | Op::Neg | Op::Not | Op::And | Op::Or | Op::Xor | Op::Wrap(_) => {
                Some((Form::Modular, floor))
            }
            Op::Shl if by_literal().is_none() => Some((Form::Modular, 32)),
            Op::Shl => Some((Form::Modular, floor)),
            Op::Mul => Some((Form::Modular, floor.max(16))),
            Op::Mod if by_literal().is_some_and(|by| by > 0 && by.count_ones() == 1) => {
                Some((Form::Modular, floor))
            }
            Op::Shr | Op::Div if right_shift(graph, node).is_some() => {
                let least = if range(0).lo < 0 { 16 } else { 8 };
                Some((Form::Exact, floor.max(natural(range(0))).max(least)))
            }
            Op::Shr => Some((Form::Exact, natural(range(0)).max(32))),
            Op::Div | Op::DivTrunc | Op::Mod => {
                let reciprocal = by_literal()
                    .filter(|_| whole <= 16)
                    .and_then(|by| Reciprocal::of(by, range(0).hi, 16))
                    .filter(|reciprocal| reciprocal.factor < 1 << 16);
                let small = |at, least| Range::new(least, (1 << 24) - 1).contains(range(at));
                let floor = if reciprocal.is_some() { 16 } else { 32 };
                (small(0, 0) && small(1, 1)).then_some((Form::Division(reciprocal), floor))
            }
            Op::Compare(_) if graph[args[0]].ty == Ty::Bool => None,
            Op::Min | Op::Max | Op::Abs | Op::AbsDiff | Op::Sat(_) | Op::Compare(_) => {
                (graph[args[0]].ty == Ty::Int).then_some((Form::Exact, whole))
            }
            _ => None,
        };
        form.ok_or_else(|| format!("AVX2 has no short form of `{}`", graph.show(node)))
    }

    /// A form that stays in the lanes of the node's terms, where its steps as written would not.
    fn idiom(&self, graph: &Graph, node: NodeId) -> Option<(Form, u32)> {
        if graph[node].ty != Ty::Int {
            return None;
        }
        let floor_of = |terms: &[NodeId]| {
            let floors = terms.iter().map(|term| self.forms.get(term).map(|form| form.1));
            floors.collect::<Option<Vec<_>>>()?.into_iter().max().filter(|&floor| floor <= 16)
        };
        let hold = |terms: &[NodeId], bits, signed| {
            terms.iter().all(|&term| fits(graph[term].range, bits, signed))
        };
        let blend =
            right_shift(graph, node).and_then(|(sum, by)| Blend::of_sum(&Sum::of(graph, sum), by));
        if let Some(blend) = blend.filter(|blend| blend.steps.len() <= 4) {
            let mut terms = vec![blend.first];
            terms.extend(blend.steps.iter().filter_map(|step| step.term));
            let bits = floor_of(&terms).filter(|&bits| hold(&terms, bits, false))?;
            let overflows = natural(graph[graph[node].args[0]].range) > bits;
            return overflows.then_some((Form::Blend(blend), bits));
        }
        let clamp = Clamp::of(graph, node)?;
        let sum = Some(&graph[clamp.value]).filter(|sum| matches!(sum.op, Op::Add | Op::Sub))?;
        let bits = floor_of(&sum.args)?;
        let ty = [false, true]
            .map(|signed| IntTy { bits, signed })
            .into_iter()
            .find(|ty| hold(&sum.args, bits, ty.signed) && clamp.saturates_to(graph, ty.range()))?;
        Some((Form::Saturating(clamp.value, ty), bits))
    }
}
