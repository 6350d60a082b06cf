//! One iteration of a loop, as terms.

use super::across::long_parts;
use super::lower::{Lowering, stored_type};
use super::term::{Kind, Spot, Term, Terms, holder};
use crate::ir::*;
use crate::normalize::without_branch_ranges;
use crate::vector::{Search, VectorLoop};

/// Selection takes time that grows with the square of this.
const MOST_TERMS: usize = 400;
const MOST_POINTERS: usize = 7;

#[derive(Clone, Copy)]
pub struct Store {
    pub spot: Spot,
    pub ty: IntTy,
    pub value: Term,
}

pub struct Total {
    pub place: NodeId,
    pub op: Op,
    pub term: Term,
    /// Whether it is a sum of 64 bits.
    pub long: bool,
}

pub struct Body {
    pub terms: Terms,
    pub stores: Vec<Store>,
    pub totals: Vec<Total>,
    pub search: Option<(Search, Term)>,
    /// Whether some array is both read and stored to.
    pub in_place: bool,
    /// Whether two blocks may overlap.
    pub is_repeatable: bool,
    /// The first node that only the portable back end can compute.
    pub obstacle: Option<NodeId>,
}

/// The term that takes one more value into a total by `op`, unless that is a sum.
pub fn combining(op: Op) -> Option<Kind> {
    let kinds = [
        (Op::Min, Kind::Min),
        (Op::Max, Kind::Max),
        (Op::And, Kind::And),
        (Op::Or, Kind::Or),
        (Op::Xor, Kind::Xor),
    ];
    kinds.into_iter().find(|kind| kind.0 == op).map(|kind| kind.1)
}

/// Whether the ends of `nest`, and the distance between them, fit a word.
pub fn has_narrow_ends(graph: &Graph, nest: &Loop) -> bool {
    let (lo, hi) = graph.loop_bounds(nest.index);
    let ranges = [graph[lo].range, graph[hi].range, graph.difference_range(hi, lo)];
    ranges.into_iter().all(|range| IntTy::I32.range().contains(range))
}

impl Body {
    pub fn of(graph: &mut Graph, nest: &Loop) -> Result<Self, String> {
        let mut lanes = VectorLoop::of(graph, nest)?;
        if !has_narrow_ends(graph, nest) {
            return Err("its index may need more than 32 bits".into());
        }
        lanes.store_back(graph, |_, _| true);
        if let Some(store) = lanes.stores.iter().find(|store| store.condition.is_some()) {
            return Err(format!("`{}` may be outside its array", graph.show(store.place)));
        }
        let lanes = lanes.with_values(&mut |value| without_branch_ranges(graph, value));
        let (in_place, is_repeatable) = (lanes.is_in_place(graph), lanes.is_repeatable(graph));
        let varying = graph.varying_in(nest);
        let mut lowering = Lowering::new(graph, Some(nest.index), varying, &lanes.roots());

        let mut stores = Vec::new();
        for store in &lanes.stores {
            let (elem, name) =
                (lowering.graph.place_type(store.place), lowering.graph.show(store.place));
            let ty = stored_type(elem).ok_or_else(|| too_wide(elem))?;
            let spot = lowering
                .spot(store.place)
                .ok_or(format!("the stores to `{name}` are scattered"))?;
            stores.push(Store { spot, ty, value: lowering.term(store.value) });
        }
        let totals = lanes.totals.iter().map(|total| Total::of(&mut lowering, total));
        let totals = totals.collect::<Result<_, _>>()?;
        let search = match lanes.searches[..] {
            [] => None,
            [search]
                if stores.is_empty() && holder(16, lowering.graph[search.term].range).is_some() =>
            {
                Some((search, lowering.term(search.term)))
            }
            [_] if stores.is_empty() => {
                return Err("it searches values of more than 16 bits".into());
            }
            _ => return Err("it searches for a position while it does other work".into()),
        };
        let Lowering { terms, obstacle, .. } = lowering;
        let body = Self { terms, stores, totals, search, in_place, is_repeatable, obstacle };
        match body.terms.reachable(body.roots()).len() {
            ..=MOST_TERMS => Ok(body),
            _ => Err("its body is too long".into()),
        }
    }

    pub fn roots(&self) -> Vec<Term> {
        let stored = self.stores.iter().map(|store| store.value);
        let totalled = self.totals.iter().map(|total| total.term);
        stored.chain(totalled).chain(self.search.map(|search| search.1)).collect()
    }

    /// Whether there are too many streams for each to have a register. Their pointers then stand
    /// still, on the stack, and share an index.
    pub fn is_indexed(&self) -> bool {
        self.terms.streams.len() > MOST_POINTERS
    }
}

fn too_wide(elem: Elem) -> String {
    format!("a register has no room for two `{elem}`")
}

impl Total {
    fn of(lowering: &mut Lowering, total: &crate::vector::Total) -> Result<Self, String> {
        let (place, op, elem) = (total.place, total.op, lowering.graph.place_type(total.place));
        if elem.ty().is_float() || elem.bits() > 64 {
            return Err(too_wide(elem));
        }
        let (term, long) = (lowering.term(total.term), op == Op::Add && elem.bits() == 64);
        let has_instructions = match op {
            Op::Add => !long || long_parts(&lowering.terms, term).is_some(),
            _ => combining(op).is_some() && holder(32, lowering.terms[term].range).is_some(),
        };
        let name = lowering.graph.show(place);
        let total = Self { place, op, term, long };
        has_instructions
            .then_some(total)
            .ok_or(format!("no packed instruction accumulates `{name}`"))
    }
}
