//! Stores: plain, narrowing and interleaving ones, and those to a tile that is kept in registers.

use super::machine::*;
use super::opcode::Lane;
use super::opcode::Opcode::{Vorr, Vsli};
use super::select::*;
use crate::ir::*;
use crate::vector::Store;

impl Selector<'_> {
    /// One iteration's stores, each after every load of its array.
    pub fn stores(&mut self, stores: &[Store], loads: &[NodeId]) -> Selected<()> {
        let mut waiting = stores.to_vec();
        while let Some(&store) = waiting.first() {
            let (array, ty) = (self.owner(store.place), self.element(store.place)?);
            for &load in loads {
                if self.owner(load) == array && !self.is_scalar(load) {
                    let width = self.access_width(load);
                    self.at(load, width)?;
                }
            }
            if self.adds_in_place(store)? {
                waiting.remove(0);
                continue;
            }
            let plain = waiting
                .iter()
                .filter(|other| other.condition.is_none() && store.condition.is_none());
            let group =
                self.group(store.place, &plain.map(|other| other.place).collect::<Vec<_>>());
            let places =
                group.and_then(|group| group.members.into_iter().collect::<Option<Vec<_>>>());
            let fits = |places: &Vec<_>| {
                store.condition.is_none() || places.len() == 1 && ty.bits <= self.narrowest()
            };
            let Some(places) = places.filter(fits) else {
                self.scatter(waiting.remove(0))?;
                continue;
            };
            let mut values = Vec::new();
            for &place in &places {
                let at = waiting.iter().position(|other| other.place == place).unwrap_or(0);
                values.push(self.stored(waiting.remove(at), ty)?);
            }
            self.store_group(places[0], &values, store.condition)?;
        }
        Ok(())
    }

    /// Memory drops the bits of a lane above its element. A register keeps them, so there they
    /// must be what a load would give.
    fn stored(&mut self, Store { place, value, .. }: Store, ty: IntTy) -> Selected<Parts> {
        if self.resident_at(place).is_none() || self.graph[value].ty != Ty::Int {
            return self.low_bits(value, ty.bits);
        }
        let extended = self.graph.unary(Op::Wrap(ty), value);
        self.at(extended, ty.bits.max(self.narrowest()))
    }

    fn store_group(
        &mut self,
        place: NodeId,
        values: &[Parts],
        condition: Option<NodeId>,
    ) -> Selected<()> {
        let (ty, narrowest) = (self.element(place)?, self.narrowest());
        if let Some(homes) = self.resident_at(place) {
            for (part, (&home, &value)) in homes.iter().zip(&values[0]).enumerate() {
                let masked = Inst::updating(Vorr, home, &[value, value]);
                let inst = if condition.is_some() { masked } else { Inst::copy(home, value) };
                self.push_if(inst, condition, ty.bits.max(narrowest), part)?;
            }
            return Ok(());
        }
        let parts = 0..values[0].len();
        let regs: Parts =
            parts.flat_map(|part| values.iter().map(move |value| value[part])).collect();
        if regs.len() > 1 && ty.bits >= narrowest {
            let copies: Parts = regs.into_iter().map(|reg| self.copy(reg)).collect();
            return self.interleaved(place, &copies, Mode::Read, ty.bits);
        }
        let mut packed = regs[0];
        for (position, &reg) in regs.iter().enumerate().skip(1) {
            packed = self.onto(
                Vsli(position as u32 * ty.bits).on(Lane::Bits(narrowest)),
                packed,
                &[reg],
            );
        }
        let width = if regs.len() == 1 { narrowest } else { ty.bits };
        let inst = self.contiguous(place, (packed, Mode::Read), ty, width)?;
        self.push_if(inst, condition, narrowest, 0)
    }

    /// Takes a store that adds floats to a part of a tile, as a sum whose order is free.
    fn adds_in_place(&mut self, store: Store) -> Selected<bool> {
        let Node { op, ty, ref args, .. } = self.graph[store.value];
        let (Op::Add, Ty::F32, &[old, term], None) = (op, ty, &args[..], store.condition) else {
            return Ok(false);
        };
        match self
            .resident_at(store.place)
            .filter(|_| old == store.place && self.body.may_fuse && !self.is_shared(old))
        {
            Some(sums) => self.add_floats(&sums, term).map(|()| true),
            None => Ok(false),
        }
    }

    /// The registers that stand for a part of a tile.
    pub fn resident_at(&mut self, access: NodeId) -> Option<Parts> {
        let array = self.owner(access);
        let position = self.graph.difference(*self.graph[access].args.first()?, self.body.index)?;
        self.resident.get(&(array, position.as_constant()?)).cloned()
    }
}
