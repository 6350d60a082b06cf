//! Weighted sums and products, modulo the lane width, as chains of multiply-adds.

use super::opcode::{Opcode::*, *};
use super::select::*;
use crate::ir::*;
use crate::vector::idioms::Sum;

/// A vector times a scalar.
#[derive(Clone, Copy)]
struct Term {
    value: NodeId,
    weight: NodeId,
}

impl Selector<'_> {
    pub fn weighted(&mut self, sum: &Sum, width: u32) -> Selected<Parts> {
        let lane = IntTy { bits: width, signed: true };
        let (mut offset, mut terms) = (self.graph.int(lane.wrap(sum.constant)), Vec::new());
        for &(value, weight) in &sum.terms {
            let weight = self.graph.int(lane.wrap(weight));
            if self.is_fixed(value) {
                let part = self.graph.binary(Op::Mul, value, weight);
                offset = self.graph.binary(Op::Add, offset, part);
            } else if self.graph[weight].as_int() != Some(0) {
                terms.push(self.term(value, weight, width));
            }
        }
        // A chain best starts from a term that needs no multiplication and that nothing else needs.
        let rank = |term: &Term| {
            let weight = self.graph[term.weight].as_int();
            (weight != Some(1), weight == Some(-1), self.is_shared(term.value))
        };
        let Some(first) = (0..terms.len()).min_by_key(|&at| rank(&terms[at])) else {
            return self.at(offset, width);
        };
        let mut offset = Some(offset).filter(|&offset| self.graph[offset].as_int() != Some(0));
        let Term { value, weight } = terms.remove(first);
        let value = self.product(value, width)?;
        let mut total = match self.graph[weight].as_int() {
            Some(1) => value,
            Some(-1) if let Some(offset) = offset.take() => {
                let offset = self.at(offset, width)?;
                self.each(Vsub.on(Lane::Int(width)), &[&offset, &value])
            }
            Some(-1) => self.each(Vneg.on(Lane::Exact(lane)), &[&value]),
            Some(weight @ 2..) if weight.count_ones() == 1 => {
                self.each(Vshl(weight.ilog2()).on(Lane::Int(width)), &[&value])
            }
            _ => {
                let weight = self.operand(weight, width)?;
                self.each(Vmul.on(Lane::Int(width)), &[&value, &weight])
            }
        };
        // Plain additions come first, since they leave a shared first term as it is.
        let is_unit =
            |term: &Term| self.graph[term.weight].as_int().is_some_and(|weight| weight.abs() == 1);
        // Columns that lag keep their order, in which each is shifted once it has been added.
        if let Some(unit) =
            terms.iter().position(is_unit).filter(|_| self.forms.recurrences.is_empty())
        {
            terms[..=unit].rotate_right(1);
        }
        for Term { value, weight } in terms {
            let value = self.product(value, width)?;
            total = match self.graph[weight].as_int() {
                Some(1) => self.each(Vadd.on(Lane::Int(width)), &[&total, &value]),
                Some(-1) => self.each(Vsub.on(Lane::Int(width)), &[&total, &value]),
                _ => {
                    let weight = self.operand(weight, width)?;
                    self.each_onto(Vmla.on(Lane::Exact(lane)), &total, &[&value, &weight])
                }
            };
        }
        let Some(offset) = offset else { return Ok(total) };
        let offset = self.operand(offset, width)?;
        Ok(self.each(Vadd.on(Lane::Int(width)), &[&total, &offset]))
    }

    /// Moves a scalar factor of `value` into the weight.
    fn term(&mut self, value: NodeId, weight: NodeId, width: u32) -> Term {
        match self.factors(value) {
            Some(([_, scalar], ty))
                if ty.bits < width
                    && self.is_fixed(scalar)
                    && self.graph[weight].as_int() == Some(1) =>
            {
                Term { value, weight }
            }
            Some(([vector, scalar], _)) if self.is_fixed(scalar) => {
                Term { value: vector, weight: self.graph.binary(Op::Mul, scalar, weight) }
            }
            Some(([vector, scalar], _))
                if self.is_scalar(scalar) && self.graph[weight].as_int() == Some(1) =>
            {
                Term { value: vector, weight: scalar }
            }
            _ => Term { value, weight },
        }
    }

    /// As `at`, but a product of two vectors is multiplied out here.
    fn product(&mut self, node: NodeId, width: u32) -> Selected<Parts> {
        let is_literal = |factor: &NodeId| self.graph[*factor].as_int().is_some();
        let product = self.factors(node).filter(|(factors, _)| !factors.iter().any(is_literal));
        let Some(([a, b], ty)) = product.filter(|_| !self.body.values.contains_key(&(node, width)))
        else {
            return self.at(node, width);
        };
        let half = width / 2;
        let parts = if ty.bits <= half && self.widest(a).max(self.widest(b)) <= half {
            let (a, b) = (self.at(a, half)?, self.at(b, half)?);
            let halves = HALVES.map(|which| Vmull(which).on(Lane::exact(ty.signed, half)));
            let pairs = halves
                .into_iter()
                .flat_map(|half| a.iter().zip(&b).map(move |(&a, &b)| (half, [a, b])));
            self.parts(width);
            pairs.map(|(half, pair)| self.op(half, &pair)).collect()
        } else {
            let (a, b) = (self.at(a, width)?, self.operand(b, width)?);
            self.each(Vmul.on(Lane::Int(width)), &[&a, &b])
        };
        self.body.values.insert((node, width), parts.clone());
        Ok(parts)
    }
}
