//! Pointers, and the loads of each way of walking an array.

use super::machine::*;
use super::opcode::{Opcode::*, *};
use super::select::*;
use crate::ir::*;
use crate::vector::Group;

/// A register that follows some accesses, at literal distances from it.
pub struct Pointer {
    pub reg: Reg,
    array: ArrayId,
    /// Its offset when the vector index is 0, which tells what can share it.
    origin: Linear,
    /// The bytes that it moves for each iteration of the vector loop, and of the loop around that.
    pub step: NodeId,
    pub outer_step: NodeId,
    /// How far the vector loops have moved it.
    pub moved: NodeId,
    /// Whether the vector loop in hand uses it.
    pub in_use: bool,
}

/// The lanes of `width` bits that elements of type `ty` are stored from, or loaded into.
pub fn transferred(stores: bool, ty: IntTy, width: u32) -> Lane {
    if stores { Lane::Bits(width) } else { Lane::exact(ty.signed && ty.bits < width, width) }
}

impl Selector<'_> {
    pub fn element(&self, access: NodeId) -> Selected<IntTy> {
        match self.graph.array_of(access).elem {
            elem if elem.bits() > 32 => self.too_wide(access),
            Elem::Int(ty) => Ok(ty),
            elem => Ok(IntTy { bits: elem.bits(), signed: false }),
        }
    }

    pub fn owner(&self, access: NodeId) -> ArrayId {
        self.graph.owner(self.graph.array_id(access))
    }

    /// A pointer and the distance from it, at most `reach`, to `bias` bytes before `access`.
    pub fn pointer(&mut self, access: NodeId, bias: NodeId, reach: i128) -> Selected<(Reg, i128)> {
        let (index, array, zero) = (self.body.index, self.owner(access), self.graph.int(0));
        let offset = self.graph.byte_offset(access);
        let offset = self.graph.binary(Op::Sub, offset, bias);
        let origin = self.graph.replace(offset, index, zero);
        let origin = (*self.graph[origin].linear).clone();
        let irregular = format!("`{}` does not move evenly", self.graph.show(access));
        let step = self.graph.byte_step(access, index).ok_or(&irregular)?;
        for known in
            self.pointers.iter_mut().filter(|known| (known.array, known.step) == (array, step))
        {
            let distance = origin.plus(-1, &known.origin).and_then(|gap| gap.as_constant());
            if let Some(distance) = distance.filter(|distance| distance.abs() <= reach) {
                known.in_use = true;
                return Ok((known.reg, distance));
            }
        }
        let (mut start, mut outer_step) =
            (self.graph.replace(offset, index, self.body.first), zero);
        if let Some(Outer { index: outer, first, .. }) = self.outer {
            outer_step = self.graph.byte_step(access, outer).ok_or(&irregular)?;
            start = self.graph.replace(start, outer, first);
        }
        if !self.is_fixed(start) {
            return Err(irregular);
        }
        let reg = self.variable(Import::Address(array, start), SCALARS);
        self.pointers.push(Pointer {
            reg,
            array,
            origin,
            step,
            outer_step,
            moved: zero,
            in_use: true,
        });
        Ok((reg, 0))
    }

    /// The pointer for an instruction that takes no offset.
    pub fn exact_pointer(&mut self, access: NodeId, bias: NodeId) -> Selected<Reg> {
        let (pointer, distance) = self.pointer(access, bias, 255)?;
        if distance == 0 {
            return Ok(pointer);
        }
        let moved = self.program.register(SCALARS);
        self.push(Inst::writing(Offset(distance), moved, &[pointer]));
        Ok(moved)
    }

    /// A load into, or a store from, `reg` of consecutive elements, each `bits` wide in `width`.
    pub fn contiguous(
        &mut self,
        access: NodeId,
        reg: (Reg, Mode),
        ty: IntTy,
        width: u32,
    ) -> Selected<Inst> {
        let (stores, unit, zero) =
            (reg.1 == Mode::Read, i128::from(ty.bits / 8), self.graph.int(0));
        let (pointer, offset) = self.pointer(access, zero, 127 * unit)?;
        if ty.bits < width {
            self.program.banks[pointer.0] &= LOW;
        }
        let opcode = if stores { Store(ty.bits) } else { Load(ty.bits) };
        Ok(Inst::new(opcode.on(transferred(stores, ty, width)), reg, &[pointer])
            .touching(Memory::at(Some(self.owner(access)), stores, offset, unit)))
    }

    /// `vld2`, `vld4`, `vst2` or `vst4`, which ignore predication.
    pub fn interleaved(
        &mut self,
        access: NodeId,
        regs: &[Reg],
        mode: Mode,
        bits: u32,
    ) -> Selected<()> {
        self.body.needs_whole_vectors = true;
        let (stores, count, zero) = (mode == Mode::Read, regs.len(), self.graph.int(0));
        let pointer = self.exact_pointer(access, zero)?;
        let operands = regs.iter().map(|&reg| (reg, mode)).chain([(pointer, Mode::Read)]).collect();
        let inst = Inst::of(
            Interleave { stores, size: count, stage: None }.on(Lane::Bits(bits)),
            operands,
        );
        self.push(inst.touching(Memory::at(Some(self.owner(access)), stores, 0, 0)));
        Ok(())
    }

    /// The group of `access` among `others`, if whole registers can move it.
    pub fn group(&mut self, access: NodeId, others: &[NodeId]) -> Option<Group> {
        let group = Group::of(self.graph, access, others, self.body.index)?;
        let step @ (1 | 2 | 4) = group.step else { return None };
        let (bits, narrowest) = (self.graph.array_of(access).elem.bits(), self.narrowest());
        let registers = step as u32 * bits / narrowest;
        // An interleaving access takes no predicate, and a tail of four has no wider lanes to try.
        let most = if self.body.is_tail && narrowest == 32 { 1 } else { 4 };
        ((step == 1 || registers == 1 || bits >= narrowest) && registers <= most).then_some(group)
    }

    fn read_group(&mut self, access: NodeId) -> Option<Group> {
        if let Some(known) = self.body.groups.get(&access) {
            return known.clone();
        }
        let group = self.usable_group(access);
        self.body.groups.insert(access, group.clone());
        group
    }

    fn usable_group(&mut self, access: NodeId) -> Option<Group> {
        let is_guarded =
            |load: &NodeId| matches!(self.graph[*load].op, Op::Load { guarded: true, .. });
        let (guarded, plain) =
            (is_guarded(&access), self.body.loads.iter().copied().filter(|load| !is_guarded(load)));
        let group = self.group(access, &plain.collect::<Vec<_>>())?;
        let usable = match group.members.len() {
            _ if guarded => {
                group.members.len() == 1
                    && self.graph.array_of(access).elem.bits() <= self.narrowest()
            }
            _ => !self.body.is_tail || !group.overreaches(),
        };
        usable.then_some(group)
    }

    /// The narrowest lanes that `access` can be loaded into.
    pub fn access_width(&mut self, access: NodeId) -> u32 {
        let own = self.graph.array_of(access).elem.bits().max(self.narrowest());
        if self.read_group(access).is_some() { own } else { own.max(self.offset_width(access)) }
    }

    /// Whether `node` is a gather, which widens at no cost.
    pub fn loads_at_any_width(&mut self, node: NodeId) -> bool {
        matches!(self.graph[node].op, Op::Load { .. }) && self.read_group(node).is_none()
    }

    /// When a guarded load is in bounds. No other condition is needed to make it safe.
    pub fn guard_of(&mut self, load: NodeId) -> Option<NodeId> {
        let Op::Load { guarded: true, .. } = self.graph[load].op else { return None };
        let (indices, shape) = (
            self.graph[self.graph[load].bare].args.clone(),
            self.graph.array_of(load).shape.clone(),
        );
        let inside =
            indices.iter().zip(shape).map(|(&at, size)| self.graph.binary(Op::Inside, at, size));
        let inside: Vec<_> = inside.collect();
        Some(self.graph.all(inside))
    }

    /// Pushes `access`, for the lanes of one part in which `condition` holds.
    pub fn push_if(
        &mut self,
        access: Inst,
        condition: Option<NodeId>,
        width: u32,
        part: usize,
    ) -> Selected<()> {
        if let Some(condition) = condition {
            self.predicate(condition, width, part)?;
        }
        self.push(access.only_if(condition.is_some()));
        Ok(())
    }

    /// The elements at `access`, extended to `width`, which is at least its `access_width`.
    pub fn load(&mut self, access: NodeId, width: u32) -> Selected<Parts> {
        let ty = self.element(access)?;
        if let Some(parts) = self.resident_at(access) {
            // A copy, since a store may change the tile while the value is still needed.
            let parts = parts.into_iter().map(|part| self.copy(part)).collect();
            return Ok(self.resized(parts, ty.bits.max(self.narrowest()), width, ty.signed));
        }
        let Some(group) = self.read_group(access) else { return self.gather(access, width) };
        let (step, position, narrowest) =
            (group.members.len(), group.position(access).unwrap_or(0), self.narrowest());
        let regs = self.load_group(access, &group)?;
        let parts = if step == 1 || ty.bits >= narrowest {
            regs.into_iter().skip(position).step_by(step).collect()
        } else {
            // The group is one lane, in which the element is a field.
            let spare = narrowest - ty.bits;
            let lower = Vshr { count: spare, rounds: false }.on(Lane::exact(ty.signed, narrowest));
            let raise = spare - position as u32 * ty.bits;
            match step {
                2 => self.each(Vmovl(HALVES[position]).on(Lane::Exact(ty)), &[&regs]),
                _ if raise == 0 => self.each(lower, &[&regs]),
                _ => {
                    let raised = self.each(Vshl(raise).on(Lane::Int(narrowest)), &[&regs]);
                    self.each(lower, &[&raised])
                }
            }
        };
        Ok(self.resized(parts, ty.bits.max(narrowest), width, ty.signed))
    }

    /// A stepped load whose lanes still have its neighbours above their low `bits` bits.
    pub fn unmasked_load(&mut self, access: NodeId, bits: u32) -> Selected<Option<Parts>> {
        let is_first = |group: &Group| group.first() == access && group.members.len() > 1;
        match self.read_group(access).filter(is_first) {
            Some(group) if self.element(access)?.bits == bits => {
                self.load_group(access, &group).map(Some)
            }
            _ => Ok(None),
        }
    }

    fn load_group(&mut self, access: NodeId, group: &Group) -> Selected<Parts> {
        let (ty, step, narrowest) =
            (self.element(access)?, group.members.len() as u32, self.narrowest());
        let guard = self.guard_of(access);
        let first = group.members[0].filter(|_| guard.is_none()).unwrap_or(access);
        if let Some(known) = self.body.loaded.get(&first) {
            return Ok(known.clone());
        }
        self.body.overreaches |= group.overreaches();
        let count = (step * ty.bits / narrowest).max(1);
        let regs: Parts = (0..count).map(|_| self.program.register(VECTORS)).collect();
        if count > 1 {
            self.interleaved(first, &regs, Mode::Write, ty.bits)?;
        } else {
            let inst = self.contiguous(
                first,
                (regs[0], Mode::Write),
                ty,
                if step == 1 { narrowest } else { ty.bits },
            )?;
            self.push_if(inst, guard, narrowest, 0)?;
        }
        self.body.loaded.insert(first, regs.clone());
        Ok(regs)
    }

    /// Whether `node` is one element for all lanes, which Rust cannot simply read beforehand.
    pub fn is_scalar_load(&self, node: NodeId) -> bool {
        matches!(self.graph[node].op, Op::Load { .. })
            && !self.graph[node].depends_on(self.graph.dep_of(self.body.index))
            && !self.is_fixed(node)
    }

    pub fn scalar_load(&mut self, access: NodeId) -> Selected<Reg> {
        let (ty, zero) = (self.element(access)?, self.graph.int(0));
        if let Some(known) = self.body.loaded.get(&access) {
            return Ok(known[0]);
        }
        let access = self.graph[access].bare;
        if self.graph[access].args.iter().any(|&index| self.graph[index].traits.pinned) {
            return self.no_instruction(access);
        }
        if let Some(guard) = self.guard_of(access) {
            let nothing = self.graph.literal(0, self.graph[access].ty);
            let padded = self.graph.select(guard, access, nothing);
            let is_invariant = self.graph.is_invariant(padded, &self.forms.varying);
            return if is_invariant {
                Ok(self.scalar(padded))
            } else {
                self.no_instruction(access)
            };
        }
        let ((pointer, offset), reg) =
            (self.pointer(access, zero, 127)?, self.program.register(SCALARS));
        let memory = Memory::at(Some(self.owner(access)), false, offset, 1);
        self.push(Inst::writing(LoadScalar(ty), reg, &[pointer]).touching(memory));
        self.body.loaded.insert(access, vec![reg]);
        Ok(reg)
    }
}
