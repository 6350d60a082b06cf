//! Integer and `bool` reductions, each in one register of partial results.

use super::arithmetic::suffix;
use super::forms::{Flow, fits, natural};
use super::registers::{Registers, Vectors};
use crate::ir::*;
use crate::vector::neutral;
use proc_macro2::{Ident, TokenStream};
use quote::quote;

#[derive(Clone, Copy, PartialEq)]
enum Intake {
    /// As they are.
    Lanes,
    /// Eight bytes at a time, by `psadbw`.
    Bytes,
    /// Two products at a time, by `pmaddwd`. Without a second factor, it is 1.
    Products(NodeId, Option<NodeId>),
    /// In 32 bits, whatever the accumulator's width.
    Words,
}

pub(super) struct Accumulator {
    name: Ident,
    op: Op,
    term: NodeId,
    intake: Intake,
    pub bits: u32,
    /// The intrinsic that merges two of them.
    merge: String,
}

impl Accumulator {
    pub fn of(
        graph: &Graph,
        flow: &Flow,
        name: Ident,
        (place, op, term): (NodeId, Op, NodeId),
    ) -> Result<Self, String> {
        let (total, range, floor) = (graph[place].elem(), graph[term].range, flow.floor(term));
        let sum_bits = total.bits().max(32);
        let short = |node: NodeId| {
            flow.ways.get(&node).is_some_and(|way| way.1 <= 16) && fits(graph[node].range, 16, true)
        };
        // Two products may wrap only if the total is no wider than they are.
        let is_product = graph[term].op == Op::Mul
            && graph[term].args.iter().all(|&factor| short(factor))
            && (sum_bits == 32 || fits(range.add(range), 32, true));
        let (intake, bits) = match op {
            _ if total.ty().is_float() || total.bits() > 64 => (None, 0),
            Op::Add if floor == 8 && fits(range, 8, false) => (Some(Intake::Bytes), 64),
            Op::Add if is_product => {
                (Some(Intake::Products(graph[term].args[0], Some(graph[term].args[1]))), sum_bits)
            }
            Op::Add if short(term) => (Some(Intake::Products(term, None)), sum_bits),
            Op::Add => {
                ((sum_bits == 32 || natural(range) <= 32).then_some(Intake::Words), sum_bits)
            }
            Op::Min | Op::Max | Op::And | Op::Or | Op::Xor => {
                let bits = floor.max(natural(range));
                ((bits <= 32).then_some(Intake::Lanes), bits)
            }
            _ => (None, 0),
        };
        let intake =
            intake.ok_or_else(|| format!("AVX2 has no short form of `{}`", graph.show(place)))?;
        let kind = format!("{op:?}").to_lowercase();
        let merge = match op {
            Op::Add => format!("add_epi{bits}"),
            Op::Min | Op::Max => format!("{kind}_{}", suffix(range, bits)),
            _ => format!("{kind}_si256"),
        };
        Ok(Self { name, op, term, intake, bits, merge })
    }

    pub fn declare(&self, vectors: &mut Vectors) {
        let identity = neutral(self.op, vectors.lane_range(self.term));
        let (name, identity) = (&self.name, &vectors.constant(identity, self.bits.min(32))[0]);
        vectors.code.push(quote!(let mut #name = #identity;));
    }

    pub fn take_in(&self, vectors: &mut Vectors) {
        let mut parts = match self.intake {
            Intake::Lanes => vectors.vector(self.term, self.bits),
            Intake::Words => vectors.vector(self.term, 32),
            Intake::Bytes => {
                let (bytes, zero) = (vectors.vector(self.term, 8), vectors.constant(0, 8));
                vectors.each("sad_epu8", &[&bytes, &zero])
            }
            Intake::Products(a, b) => {
                let b = match b {
                    Some(b) => vectors.vector(b, 16),
                    None => vectors.constant(1, 16),
                };
                let a = vectors.vector(a, 16);
                vectors.each("madd_epi16", &[&a, &b])
            }
        };
        if self.bits == 64 && self.intake != Intake::Bytes {
            let signed = vectors.lane_range(self.term).lo < 0;
            let extend = if signed { "cvtepi32_epi64" } else { "cvtepu32_epi64" };
            let halves =
                [0, 1].map(|at| vectors.across("_mm256_extracti128_si256", &[at], &[&parts]));
            parts = vectors.each(extend, &[&halves.concat()]);
        }
        let name = &self.name;
        let mut all: Registers = parts;
        all.push(quote!(#name));
        let merged = all.into_iter().reduce(|a, b| vectors.intrinsic(&self.merge, &[&a, &b]));
        vectors.code.push(quote!(#name = #merged;));
    }

    /// The total of its lanes, once it has taken some terms.
    pub fn result(&self, vectors: &mut Vectors) -> NodeId {
        let name = &self.name;
        let mut folded: TokenStream = quote!(#name);
        for bits in [128, 64, 32, 16, 8].into_iter().filter(|&bits| bits >= self.bits) {
            let swapped = vectors.sized("swap", bits, &[&folded]);
            folded = vectors.intrinsic(&self.merge, &[&folded, &swapped]);
        }
        let first = vectors.generic("_mm256_extract_epi64", &[0], &[&folded]);
        let Node { ty, range, .. } = vectors.code.graph[self.term];
        let lane = IntTy { bits: self.bits, signed: range.lo < 0 };
        let (elem, range) = match self.op {
            Op::Min | Op::Max => (Elem::Int(lane), range),
            _ => (Elem::Int(lane), lane.range()),
        };
        match ty {
            Ty::Bool => vectors.code.import(quote!((#first as #elem != 0)), ty, Range::BIT),
            _ => vectors.code.import(quote!((#first as #elem)), ty, range),
        }
    }
}
