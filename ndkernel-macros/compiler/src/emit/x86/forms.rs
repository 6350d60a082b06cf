//! Gives each node of a loop its way and its lanes, or says why AVX2 has none. Nothing after this fails.

use super::access::{Window, find, windows};
use super::sliding;
use crate::ir::*;
use crate::vector::{Form, Forms, Isa, VectorLoop};
use std::collections::{BTreeMap, BTreeSet};

#[derive(Clone)]
pub(super) enum Way {
    /// The same in every lane.
    Uniform,
    Index,
    Load,
    Float,
    /// An integer or a mask whose low bits need only those of its operands.
    Modular(Form),
    /// One that needs its operands whole.
    Exact(Form),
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
    /// Whether the registers of a wider value take its lanes in turn, and not in runs. Widths then
    /// change without shuffles, but memory has to be at the base width.
    pub interleaved: bool,
    /// Each node's way, and its floor: the narrowest lanes that it is worth computing in.
    pub ways: BTreeMap<NodeId, (Way, u32)>,
    pub forms: Forms,
}

pub(super) fn natural(range: Range) -> u32 {
    IntTy::holding(range).bits
}

pub(super) fn fits(range: Range, bits: u32, signed: bool) -> bool {
    IntTy { bits, signed }.range().contains(range)
}

impl Flow {
    /// It may regroup the values of `lanes` by columns.
    pub fn of(
        graph: &mut Graph,
        lanes: &mut VectorLoop,
        varying: BTreeSet<Dep>,
    ) -> Result<Self, String> {
        if let Some(store) = lanes.stores.iter().find(|store| store.condition.is_some()) {
            return Err(format!("`{}` is stored to only sometimes", graph.show(store.place)));
        }
        let places = Vec::from_iter(lanes.stores.iter().map(|store| store.place));
        let mut all = [graph.accesses(graph.reachable(lanes.roots())), places.clone()].concat();
        if let Some(&guarded) = all.iter().find(|&&access| graph[access].traits.pinned) {
            return Err(format!("`{}` may be outside its array", graph.show(guarded)));
        }
        all.retain(|&access| !graph.is_invariant(access, &varying));
        let widths = BTreeSet::from_iter(all.iter().map(|&access| graph.place_type(access).bits()));
        let mut forms = Forms::new(&Isa::AVX2, varying);
        let base = *widths.first().ok_or("it walks no array")?;
        forms.narrowest = base;
        sliding::share_columns(graph, lanes, &mut forms);
        forms.count_uses(graph, &lanes.roots());

        let columns = forms.recurrences.keys().map(|&column| sliding::lead(&forms, column).0);
        let mut read = graph.accesses(graph.reachable(lanes.roots().into_iter().chain(columns)));
        read.retain(|&load| !forms.is_fixed(graph, load));
        let loads = windows(graph, read, lanes.index)?;
        let stores = windows(graph, places, lanes.index)?;
        let backward = loads.iter().filter(|window| window.group.step < 0);
        if let Some(sparse) = backward.chain(&stores).find(|window| !window.group.is_full()) {
            return Err(format!("`{}` leaves gaps", graph.show(sparse.group.first())));
        }
        let interleaved = widths.len() == 1 && !loads.iter().any(Window::is_pair);
        let stored = lanes.stores.iter().map(|store| (store.place, store.value)).collect();
        let (index, ways) = (lanes.index, BTreeMap::new());
        let mut flow = Self { index, loads, stores, stored, base, interleaved, ways, forms };
        // A dot product takes the factors of its term, whatever form the term has by itself.
        let terms = lanes.totals.iter().filter_map(|total| flow.forms.factors(graph, total.term));
        let factors = Vec::from_iter(terms.flat_map(|product| product.0));
        for root in lanes.roots().into_iter().chain(factors) {
            flow.study(graph, root)?;
        }
        Ok(flow)
    }

    pub fn lanes(&self) -> usize {
        256 / self.base as usize
    }

    pub fn floor(&self, node: NodeId) -> u32 {
        self.ways[&node].1
    }

    /// Gives the node's floor.
    fn study(&mut self, graph: &mut Graph, node: NodeId) -> Result<u32, String> {
        if !self.ways.contains_key(&node) {
            let (way, floor) = self.way(graph, node)?;
            if floor > 32 || graph[node].ty == Ty::F64 {
                return Err(too_wide(graph, node));
            }
            self.ways.insert(node, (way, floor.max(self.base)));
        }
        Ok(self.floor(node))
    }

    fn way(&mut self, graph: &mut Graph, node: NodeId) -> Result<(Way, u32), String> {
        let (op, ty, args) = (graph[node].op, graph[node].ty, graph[node].args.clone());
        if self.forms.is_fixed(graph, node) {
            return Ok((Way::Uniform, if ty.is_float() { 32 } else { 8 }));
        } else if node == self.index {
            return Ok((Way::Index, 8));
        } else if let Op::Load { .. } = op {
            let window = &self.loads[find(&self.loads, node).0];
            return Ok((Way::Load, window.bits << u32::from(window.is_pair())));
        }
        let form = match ty {
            Ty::Int if op == Op::Select || graph[args[0]].ty == Ty::Int => {
                self.forms.of(graph, node)
            }
            _ => Form::Plain,
        };
        let (least, mut operands) = self.forms.needs(graph, node, &form);
        if let Form::Lagging(_) = form {
            operands = vec![sliding::lead(&self.forms, node).0];
        }
        let floors = operands.iter().map(|&operand| self.study(graph, operand));
        let floor = match floors.collect::<Result<Vec<_>, _>>() {
            // A reason should name what the user wrote.
            Err(_) if matches!(form, Form::InWords { .. }) => return Err(too_wide(graph, node)),
            floors => floors?.into_iter().fold(least, u32::max),
        };
        let range = |at: usize| graph[args[at]].range;
        let is_small = |at, least| Range::new(least, (1 << 24) - 1).contains(range(at));
        let on_floats = graph[args[0]].ty.is_float();
        let way = match (&form, op) {
            (Form::Same(_) | Form::InWords { .. }, _) => Some((Way::Modular(form), floor)),
            (Form::Sum(sum), _) => {
                let is_shift = |&(term, weight): &(NodeId, i128)| {
                    term != node && weight.unsigned_abs().is_power_of_two()
                };
                let least = if sum.terms.iter().all(is_shift) { 8 } else { 16 };
                Some((Way::Modular(form), floor.max(least)))
            }
            (Form::Pair(..) | Form::High { .. }, _) => Some((Way::Exact(form), least)),
            (Form::Blend(..), _) => Some((Way::Exact(form), floor.min(16))),
            (Form::Shift(shift), _) if graph[shift.value].range.lo < 0 => {
                Some((Way::Exact(form), floor.max(16)))
            }
            (Form::Shift(_) | Form::Clamp(_) | Form::Lagging(_), _) => {
                Some((Way::Exact(form), floor))
            }
            (_, Op::Select) => Some((Way::Modular(form), floor)),
            (_, Op::Convert) => (graph[args[0]].ty == Ty::Int && fits(range(0), 32, true))
                .then_some((Way::Float, 32)),
            (_, Op::Sat(to)) if on_floats => {
                (to.bits < 32 || to == IntTy::I32).then_some((Way::Float, 32))
            }
            (_, Op::Math(math)) if math.is_cheap() || math.name == "sqrt" => Some((Way::Float, 32)),
            (_, Op::Math(_) | Op::Mod | Op::DivTrunc | Op::Wrap(_)) if on_floats => None,
            _ if on_floats => Some((Way::Float, 32)),
            (_, Op::Not | Op::And | Op::Or | Op::Xor | Op::Wrap(_)) => {
                Some((Way::Modular(form), floor))
            }
            (_, Op::Shl) => Some((Way::Modular(form), 32)),
            (_, Op::Shr) => Some((Way::Exact(form), floor.max(32))),
            (_, Op::Div) => (is_small(0, 0) && is_small(1, 1)).then_some((Way::Exact(form), 32)),
            (_, Op::Min | Op::Max | Op::Abs | Op::AbsDiff | Op::Compare(_)) => {
                (graph[args[0]].ty == Ty::Int).then_some((Way::Exact(form), floor))
            }
            _ => None,
        };
        way.ok_or_else(|| format!("AVX2 has no short form of `{}`", graph.show(node)))
    }
}

fn too_wide(graph: &Graph, node: NodeId) -> String {
    format!("`{}` needs lanes of over 32 bits", graph.show(node))
}
