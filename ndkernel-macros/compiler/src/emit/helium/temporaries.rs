//! Register allocation, second half: within one block, give up the register whose value is needed
//! last. A value that was loaded is loaded again; any other waits in the frame.

use super::homes::{FRAME, Home};
use super::machine::*;
use super::opcode::{Opcode::*, *};
use crate::ir::IntTy;
use std::collections::HashMap;

/// `insts` over real registers, of which `free` hold no home, and the frame's size in words. It gives
/// up as soon as that passes `most_words`.
pub fn allocate_block(
    program: &Routine,
    insts: &[Inst],
    homes: &[Option<Home>],
    free: Bank,
    [frame_words, most_words]: [usize; 2],
) -> Option<(Vec<Inst>, usize)> {
    let mut reads = vec![Vec::new(); homes.len()];
    let mut hints = HashMap::new();
    for (at, inst) in insts.iter().enumerate().rev() {
        for &(reg, _) in inst.operands.iter().filter(|operand| operand.1 != Mode::Write) {
            reads[reg.0].push(at);
        }
        match (inst.kind(), &inst.operands[..]) {
            (Kind::Group(size), [(_, Mode::Read), ..]) => {
                let members = inst.operands[..size].iter().enumerate();
                hints.extend(
                    members.map(|(place, member)| (member.0, Hint { group: at, place, size })),
                );
            }
            (Kind::Copy, &[(to, _), (from, _)]) if reads[from.0].len() == 1 => {
                hints.extend(hints.get(&to).copied().map(|hint| (from, hint)));
            }
            _ => {}
        }
    }
    let stored = insts.iter().filter_map(|inst| inst.memory.filter(|memory| memory.stores));
    let stored: Vec<_> = stored.map(|memory| memory.array).collect();
    let mut state = State {
        program,
        homes,
        free,
        reads,
        hints,
        bases: HashMap::new(),
        held: [None; 24],
        used_at: [0; 24],
        locked: 0,
        copies: vec![None; homes.len()],
        spare_slots: Vec::new(),
        frame_words,
        out: Vec::new(),
    };
    for (at, inst) in insts.iter().enumerate() {
        let repeatable = inst.memory.is_some_and(|memory| !stored.contains(&memory.array))
            && keeps_its_address(inst, &insts[at + 1..]);
        state.place(at, inst, repeatable)?;
        (state.frame_words <= most_words).then_some(())?;
    }
    Some((state.out, state.frame_words))
}

/// Whether the pointer of `load` stays where it is for as long as `later` needs the value.
fn keeps_its_address(load: &Inst, later: &[Inst]) -> bool {
    let &[(value, _), (pointer, _)] = &load.operands[..] else { return false };
    let mut after_a_move = later.iter().skip_while(|inst| !inst.writes(pointer));
    !after_a_move.any(|inst| inst.reads(value))
}

/// That a value will be stored as one of a group of consecutive registers.
#[derive(Clone, Copy)]
struct Hint {
    group: usize,
    place: usize,
    size: usize,
}

/// Where a value can be had again once its register is given up.
#[derive(Clone)]
enum Backup {
    Slot(usize),
    Load(Inst),
}

struct State<'a> {
    program: &'a Routine,
    homes: &'a [Option<Home>],
    free: Bank,
    /// The instructions that have yet to read each value, the next one last.
    reads: Vec<Vec<usize>>,
    hints: HashMap<Reg, Hint>,
    /// The registers that each open group has set its eye on.
    bases: HashMap<usize, Bank>,
    held: [Option<Reg>; 24],
    used_at: [usize; 24],
    /// The registers of the instruction in hand.
    locked: Bank,
    copies: Vec<Option<Backup>>,
    /// Of four words each.
    spare_slots: Vec<usize>,
    frame_words: usize,
    out: Vec<Inst>,
}

impl State<'_> {
    fn place(&mut self, at: usize, inst: &Inst, repeatable: bool) -> Option<()> {
        let mut real = inst.clone();
        self.locked = 0;
        if let Kind::Group(size) = inst.kind() {
            self.place_group(at, &inst.operands[..size])?;
        }
        let operands = || inst.operands.iter().copied().enumerate();
        let arguments = || operands().filter(|(_, operand)| operand.1 != Mode::Write);
        for (_, (reg, _)) in arguments() {
            self.locked |= self.register_of(reg).map_or(0, Reg::bit);
        }
        for (position, (reg, _)) in arguments() {
            real.operands[position].0 = self.fetch(reg)?;
        }
        for (_, (reg, _)) in arguments() {
            self.reads[reg.0].pop();
        }
        for (position, _) in arguments().filter(|&(_, (reg, _))| !inst.writes(reg)) {
            self.release_if_dead(inst.operands[position].0);
            if matches!(inst.kind(), Kind::Plain | Kind::Copy) {
                self.locked &= !real.operands[position].0.bit();
            }
        }
        for (position, (reg, _)) in operands().filter(|(_, operand)| operand.1 == Mode::Write) {
            let source = (inst.kind() == Kind::Copy).then(|| real.operands[1].0);
            real.operands[position].0 = match self.register_of(reg) {
                Some(own) => own,
                None => self.take(reg, source)?,
            };
        }
        for &(reg, _) in &real.operands {
            self.used_at[reg.0] = at + 1;
        }
        if inst.kind() != Kind::Copy || real.operands[0].0 != real.operands[1].0 {
            self.out.push(real.clone());
        }
        let at_home =
            |operand: &(Reg, Mode)| matches!(self.homes[operand.0.0], Some(Home::Register(_)));
        let repeatable = repeatable && !inst.predicated && at_home(&inst.operands[1]);
        for (position, (reg, _)) in operands().filter(|(_, operand)| operand.1 != Mode::Read) {
            self.drop_backup(reg);
            match self.homes[reg.0] {
                Some(Home::Slot(slot)) => {
                    self.out.push(frame_access(real.operands[position].0, slot, true))
                }
                None if repeatable => self.copies[reg.0] = Some(Backup::Load(real.clone())),
                _ => {}
            }
            self.release_if_dead(reg);
        }
        Some(())
    }

    fn register_of(&self, reg: Reg) -> Option<Reg> {
        match self.homes[reg.0] {
            Some(Home::Register(real)) => Some(real),
            _ => self.held.iter().position(|&held| held == Some(reg)).map(Reg),
        }
    }

    fn next_read(&self, reg: Reg) -> Option<usize> {
        self.reads[reg.0].last().copied()
    }

    fn release_if_dead(&mut self, reg: Reg) {
        if self.next_read(reg).is_none() {
            self.held.iter_mut().filter(|held| **held == Some(reg)).for_each(|held| *held = None);
            self.drop_backup(reg);
        }
    }

    fn drop_backup(&mut self, reg: Reg) {
        if let Some(Backup::Slot(slot)) = self.copies[reg.0].take() {
            self.spare_slots.push(slot);
        }
    }

    fn backup(&self, reg: Reg) -> Option<Backup> {
        match self.homes[reg.0] {
            Some(Home::Slot(slot)) => Some(Backup::Slot(slot)),
            _ => self.copies[reg.0].clone(),
        }
    }

    /// The register that holds `reg`, which is loaded first if need be.
    fn fetch(&mut self, reg: Reg) -> Option<Reg> {
        if let Some(real) = self.register_of(reg) {
            return Some(real);
        }
        let real = self.take(reg, None)?;
        self.restore(reg, real)?;
        Some(real)
    }

    fn restore(&mut self, reg: Reg, real: Reg) -> Option<()> {
        self.out.push(match self.backup(reg)? {
            Backup::Slot(slot) => frame_access(real, slot, false),
            Backup::Load(mut load) => {
                load.operands[0].0 = real;
                load
            }
        });
        Some(())
    }

    fn empty(&self) -> Bank {
        members(self.free).filter(|real| self.held[real.0].is_none()).map(Reg::bit).sum()
    }

    /// Gives `reg` a register: `source` if that is empty, which saves a copy.
    fn take(&mut self, reg: Reg, source: Option<Reg>) -> Option<Reg> {
        let open = self.program.banks[reg.0] & self.free & !self.locked;
        let empty = open & self.empty();
        let promised = self.bases.values().fold(0, |all, group| all | group);
        // The register that has rested longest leaves the scheduler most freedom.
        let rested =
            members(empty).min_by_key(|real| (promised & real.bit(), self.used_at[real.0]));
        let source = source.filter(|source| empty & source.bit() != 0);
        let hinted = self.hinted(reg, empty, source).filter(|real| empty & real.bit() != 0);
        let real = match source.or(hinted).or(rested) {
            Some(real) => real,
            None => members(open).max_by_key(|real| self.worth_evicting(*real))?,
        };
        self.evict(real);
        self.held[real.0] = Some(reg);
        self.locked |= real.bit();
        Some(real)
    }

    fn hinted(&mut self, reg: Reg, empty: Bank, source: Option<Reg>) -> Option<Reg> {
        let Hint { group, place, size } = *self.hints.get(&reg)?;
        if !self.bases.contains_key(&group) {
            let fit = |&base: &usize| {
                let own = Reg(base + place);
                let others = empty & span(base, size);
                (source == Some(own), empty & own.bit() != 0, others.count_ones())
            };
            let bases = (0..=8 - size).filter(|&base| span(base, size) & !self.free == 0);
            self.bases.insert(group, span(bases.max_by_key(fit)?, size));
        }
        Some(Reg(self.bases[&group].trailing_zeros() as usize + place))
    }

    fn worth_evicting(&self, real: Reg) -> usize {
        let Some(reg) = self.held[real.0] else { return usize::MAX };
        let soonest = self.held.iter().flatten().filter_map(|&held| self.next_read(held)).min();
        let wait = self.next_read(reg).unwrap_or(0).saturating_sub(soonest.unwrap_or(0));
        if self.backup(reg).is_some() { 3 * wait + 1 } else { wait }
    }

    fn evict(&mut self, real: Reg) {
        let Some(reg) = self.held[real.0].take() else { return };
        if self.backup(reg).is_none() {
            let slot = self.spare_slots.pop().unwrap_or_else(|| {
                self.frame_words += 4;
                self.frame_words - 4
            });
            self.copies[reg.0] = Some(Backup::Slot(slot));
            self.out.push(frame_access(real, slot, true));
        }
    }

    /// Puts `group`, which are different temporaries, in consecutive registers.
    fn place_group(&mut self, at: usize, group: &[(Reg, Mode)]) -> Option<()> {
        self.bases.remove(&at);
        let size = group.len();
        let moves = |&base: &usize| {
            let cost = |(place, member): (usize, &(Reg, Mode))| match self.held[base + place] {
                Some(held) if held == member.0 => 0,
                Some(_) => 2,
                None => 1,
            };
            let rest = self.used_at[base..base + size].iter().max();
            (group.iter().enumerate().map(cost).sum::<u32>(), rest.copied())
        };
        let bases = (0..=8 - size).filter(|&base| span(base, size) & !self.free == 0);
        let base = bases.min_by_key(moves)?;
        self.locked = span(base, size);
        for (place, &(reg, mode)) in group.iter().enumerate() {
            let real = Reg(base + place);
            if self.held[real.0] == Some(reg) {
                continue;
            }
            match members(self.empty() & VECTORS & !self.locked).next() {
                Some(aside) if self.held[real.0].is_some() => self.shift(real, aside),
                _ => self.evict(real),
            }
            match self.register_of(reg) {
                Some(from) => self.shift(from, real),
                None if mode == Mode::Read => self.restore(reg, real)?,
                None => {}
            }
            self.held[real.0] = Some(reg);
        }
        Some(())
    }

    fn shift(&mut self, from: Reg, to: Reg) {
        self.held[to.0] = self.held[from.0].take();
        self.out.push(Inst::copy(to, from));
    }
}

fn span(base: usize, size: usize) -> Bank {
    ((1 << size) - 1) << base
}

fn frame_access(real: Reg, slot: usize, stores: bool) -> Inst {
    let operation = match (real.is_vector(), stores) {
        (true, true) => Store(32).on(Lane::Bits(32)),
        (true, false) => Load(32).on(Lane::Exact(IntTy::U32)),
        (false, true) => StoreScalar.into(),
        (false, false) => LoadScalar(IntTy::U32).into(),
    };
    let mode = if stores { Mode::Read } else { Mode::Write };
    let memory = Memory::at(None, stores, 4 * slot as i128, 4);
    Inst::new(operation, (real, mode), &[FRAME]).touching(memory)
}
