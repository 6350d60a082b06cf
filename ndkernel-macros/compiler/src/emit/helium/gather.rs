//! Gathers and scatters: odd steps, mirrored and strided walks, and indices that are data.

use super::machine::*;
use super::memory::transferred;
use super::opcode::Opcode::{Gather, Scatter};
use super::select::*;
use crate::ir::*;
use crate::vector::Store;

/// A base register, and for each part the offsets from it.
struct Addresses {
    base: Reg,
    offsets: Parts,
    /// Whether the offsets count elements instead of bytes.
    are_scaled: bool,
}

impl Selector<'_> {
    /// The narrowest lanes that hold the offsets of `access`.
    pub fn offset_width(&mut self, access: NodeId) -> u32 {
        let access = self.graph[access].bare;
        let lanes = i128::from(self.body.lanes);
        match self.graph.byte_step(access, self.body.index) {
            Some(step) => match self.graph[step].as_int() {
                Some(step) => self
                    .forms
                    .lanes_for(Range::new(0, step.saturating_abs().saturating_mul(lanes - 1)))
                    .bits
                    .min(32),
                None if self.trusts_strides => 16,
                None => 32,
            },
            None => match self.split(access) {
                (_, index, true) => self
                    .forms
                    .lanes_for(Range::new(0, self.graph[index].range.hi.max(0)))
                    .bits
                    .min(32),
                _ => 32,
            },
        }
    }

    /// The invariant bytes of an access's offset and the rest, which may be a count of elements.
    fn split(&mut self, access: NodeId) -> (NodeId, NodeId, bool) {
        let (array, indices) = (self.graph.array_id(access), self.graph[access].args.clone());
        let item = self.graph.int((self.graph.array_of(access).elem.bits() / 8).into());
        let strides = (0..indices.len()).map(|axis| self.graph.byte_stride(array, axis));
        let axes = Vec::from_iter(indices.iter().copied().zip(strides));
        let mut moving = axes.iter().filter(|axis| !self.is_fixed(axis.0));
        let counted = match (moving.next(), moving.next()) {
            (Some(&(index, stride)), None) if stride == item => Some(index),
            _ => None,
        };
        let mut sums = [self.graph.int(0); 2];
        for (index, stride) in axes {
            // Offsets in bytes are words, which wrap. So neighbours can share theirs, from other bases.
            let apart = match self.graph[index].linear.constant {
                _ if self.is_fixed(index) => index,
                constant => self.graph.int(if counted.is_none() { constant } else { 0 }),
            };
            let rest = self.graph.gap(index, apart, 0);
            for (sum, part) in sums.iter_mut().zip([apart, rest]) {
                let part = self.graph.binary(Op::Mul, part, stride);
                *sum = self.graph.binary(Op::Add, *sum, part);
            }
        }
        (sums[0], counted.unwrap_or(sums[1]), counted.is_some())
    }

    fn addresses(&mut self, access: NodeId, width: u32) -> Selected<Addresses> {
        // What a branch assumes of an index is not true in every lane.
        let access = self.graph[access].bare;
        let Some(step) = self.graph.byte_step(access, self.body.index) else {
            let (fixed, moving, are_scaled) = self.split(access);
            let base = self.import(Import::Address(self.owner(access), fixed));
            return Ok(Addresses { base, offsets: self.at(moving, width)?, are_scaled });
        };
        // Offsets are unsigned, so a backward walk counts from its last lane. Words wrap instead.
        let mut bias = self.graph.int(0);
        if width < 32 {
            let last = i128::from(self.body.lanes - 1);
            let behind = self.graph.with_int(Op::Mul, step, -last);
            bias = self.graph.with_int(Op::Max, behind, 0);
            if self.graph[step].as_int().is_none() {
                let (size, limit) =
                    (self.graph.unary(Op::Abs, step), self.graph.int((1 << width) / last));
                let fits = self.graph.less(size, limit);
                self.conditions.push(fits);
            }
        }
        let parts = self.parts(width) as i128;
        let ramp = |part| {
            let skipped = self.graph.with_int(Op::Mul, step, part);
            let (start, step) = (
                self.graph.binary(Op::Add, bias, skipped),
                self.graph.with_int(Op::Mul, step, parts),
            );
            self.constant(Constant::Ramp(start, step), width)
        };
        let offsets = (0..parts).map(ramp).collect();
        Ok(Addresses { base: self.exact_pointer(access, bias)?, offsets, are_scaled: false })
    }

    /// Loads into or stores from `parts`, in the lanes in which `condition` holds.
    fn scattered(
        &mut self,
        access: NodeId,
        parts: &[Reg],
        mode: Mode,
        width: u32,
        condition: Option<NodeId>,
    ) -> Selected<()> {
        let (ty, stores) = (self.element(access)?, mode == Mode::Read);
        let Addresses { base, offsets, are_scaled } = self.addresses(access, width)?;
        let (bits, scaled) = (ty.bits, are_scaled);
        let opcode = if stores { Scatter { bits, scaled } } else { Gather { bits, scaled } };
        let memory = Memory::at(Some(self.owner(access)), stores, 0, 0);
        for (part, (&reg, offsets)) in parts.iter().zip(offsets).enumerate() {
            let inst =
                Inst::new(opcode.on(transferred(stores, ty, width)), (reg, mode), &[offsets, base]);
            self.push_if(inst.touching(memory), condition, width, part)?;
        }
        Ok(())
    }

    pub fn gather(&mut self, access: NodeId, width: u32) -> Selected<Parts> {
        let parts: Parts = (0..self.parts(width)).map(|_| self.program.register(VECTORS)).collect();
        let guard = self.guard_of(access);
        self.scattered(access, &parts, Mode::Write, width, guard)?;
        Ok(parts)
    }

    pub fn scatter(&mut self, store: Store) -> Selected<()> {
        let bits = self.element(store.place)?.bits;
        let (own, needed) = (bits.max(self.narrowest()), self.offset_width(store.place));
        let value = if needed > own {
            self.at(store.value, needed)?
        } else {
            self.low_bits(store.value, bits)?
        };
        self.scattered(store.place, &value, Mode::Read, own.max(needed), store.condition)
    }
}
