//! The order of a block's instructions, which LLVM keeps while it allocates the registers.
//!
//! The first order keeps few values alive. Then, wherever the Cortex-M7 would stall or issue only one
//! instruction, a later one moves up, as long as there is a register for its result.

use super::block::{Block, Group, Write};
use super::encode::{Encoding, Unit};
use super::opcode::Opcode;
use super::word::{Inst, Word, Words};
use std::collections::{BTreeMap, BTreeSet, HashMap};

/// How far an instruction may move up.
const WINDOW: usize = 12;
/// Registers that moving up may not take: LLVM's allocator spills when it has no room at all.
const SPARE: usize = 2;
/// The most registers that moving up adds, as the loops around have uses for the others.
const MOST_ADDED: usize = 3;

#[derive(Clone, Debug)]
pub enum Action {
    /// Without an encoding, it is written in Rust.
    Compute(Word, Option<Encoding>),
    Write(Write),
}

pub struct Schedule {
    /// The operands that are computed once, before the loop.
    pub invariants: BTreeSet<Word>,
    pub actions: Vec<Action>,
    /// The columns that it uses from the block before, each with the word that it leaves in its place.
    pub columns: Vec<(Word, Word)>,
    /// About how many more registers it needs than there are.
    pub shortage: usize,
    pub instructions: u32,
}

struct Slot {
    action: Action,
    /// Without invariants and repeats.
    operands: Vec<Word>,
    unit: Unit,
    group: usize,
    /// How many registers hold values that vary, once it is done.
    live: usize,
}

impl Slot {
    fn result(&self) -> Option<Word> {
        if let Action::Compute(word, _) = self.action { Some(word) } else { None }
    }

    /// Whether its result needs a register that none of its operands has.
    fn has_two_lines(&self) -> bool {
        matches!(&self.action, Action::Compute(_, Some(encoding)) if encoding.text.contains('\n'))
    }
}

#[derive(Clone)]
struct Setting {
    registers: usize,
    in_place: bool,
    /// Whether chains advance side by side, which suits lanes that take turns at the same words.
    abreast: bool,
    /// Constants that get a register.
    held: Vec<Word>,
}

struct Scheduler<'b> {
    words: &'b Words,
    in_place: bool,
    held: &'b [Word],
    invariants: BTreeSet<Word>,
    seen: BTreeSet<Word>,
    slots: Vec<Slot>,
}

/// How many slots have yet to use each word.
type Users = HashMap<Word, usize>;

/// The cycles from an instruction to one that uses its result, as llvm-mca has the Cortex-M7.
fn latency(from: Unit, to: Unit) -> u32 {
    match (from, to) {
        (Unit::Packed, Unit::Packed | Unit::Store)
        | (Unit::Multiplier, Unit::Multiplier | Unit::Store) => 1,
        (Unit::Load | Unit::Packed | Unit::Multiplier, _) => 2,
        _ => 1 + u32::from(to == Unit::Shifter),
    }
}

impl Block {
    /// `registers` are those that pointers and the counter leave. With `in_place`, no group writes
    /// before it has read all that it needs.
    pub fn schedule(&self, registers: usize, in_place: bool) -> Schedule {
        let mut setting = Setting { registers, in_place, abreast: false, held: Vec::new() };
        let mut best = self.schedule_with(&setting);
        if best.shortage > 0 {
            let other = self.schedule_with(&Setting { abreast: true, ..setting.clone() });
            setting.abreast = other.shortage < best.shortage;
            best = if setting.abreast { other } else { best };
        }
        let mut wanted = BTreeMap::<Word, usize>::new();
        for action in &best.actions {
            if let Action::Compute(word, _) = *action {
                self.words
                    .worth_holding(word)
                    .into_iter()
                    .for_each(|constant| *wanted.entry(constant).or_default() += 1);
            }
        }
        let mut wanted = Vec::from_iter(wanted);
        wanted.sort_by_key(|wish| std::cmp::Reverse(wish.1));
        for (constant, _) in wanted {
            setting.held.push(constant);
            match self.schedule_with(&setting) {
                next if next.shortage == 0 && next.instructions < best.instructions => best = next,
                _ => drop(setting.held.pop()),
            }
        }
        best
    }

    fn schedule_with(&self, setting: &Setting) -> Schedule {
        let &Setting { registers, in_place, abreast, ref held } = setting;
        let (invariants, seen, slots) = Default::default();
        let mut scheduler =
            Scheduler { words: &self.words, in_place, held, invariants, seen, slots };
        for (at, group) in self.groups.iter().enumerate() {
            let start = scheduler.slots.len();
            scheduler.add_group(group, at);
            if abreast {
                scheduler.put_abreast(start, at);
                scheduler.add_group(group, at);
            }
        }
        let mut columns = Vec::new();
        for at in 0.. {
            let Some(slot) = scheduler.slots.get(at) else { break };
            if let Some(previous) = slot.result()
                && let Inst::Previous(next) = self.words[previous]
            {
                scheduler.need(next, self.groups.len());
                columns.push((previous, next));
            }
        }
        let mut users = Users::new();
        // What the next block goes on from stays alive to the end.
        let kept = self
            .accumulators
            .iter()
            .map(|total| &total.next)
            .chain(&self.extreme)
            .chain(columns.iter().map(|column| &column.1));
        for &word in scheduler.slots.iter().flat_map(|slot| &slot.operands).chain(kept) {
            *users.entry(word).or_default() += 1;
        }
        let fixed = scheduler.invariants.len() + 3 * usize::from(self.extreme.is_some());
        let totals: usize = self.accumulators.iter().map(|total| scheduler.width(total.next)).sum();

        scheduler.order_for_registers(users.clone(), totals + columns.len());
        let peak = scheduler.slots.iter().map(|slot| slot.live).max().unwrap_or(0);
        let actions = scheduler.order_for_cycles(
            users,
            registers.saturating_sub(fixed + SPARE).min(peak + MOST_ADDED),
        );
        let length = |action: &Action| match *action {
            Action::Compute(word, _) => self.words.instructions(word),
            Action::Write(_) => 1,
        };
        let (shortage, instructions) =
            ((peak + fixed).saturating_sub(registers), actions.iter().map(length).sum());
        Schedule { invariants: scheduler.invariants, actions, columns, shortage, instructions }
    }
}

impl Scheduler<'_> {
    fn add_group(&mut self, group: &Group, at: usize) {
        group.writes.iter().for_each(|&write| self.add(Action::Write(write), at));
        group.running.iter().for_each(|&word| self.need(word, at));
    }

    /// Orders the steps from `start` by depth, each after what only feeds it, and drops the writes.
    fn put_abreast(&mut self, start: usize, group: usize) {
        let slots = self.slots.split_off(start);
        slots.iter().filter_map(Slot::result).for_each(|word| _ = self.seen.remove(&word));
        let mut steps: Vec<_> =
            slots.iter().filter(|slot| slot.operands.len() > 1).filter_map(Slot::result).collect();
        steps.sort_by_key(|&word| self.words.depth(word));
        steps.into_iter().for_each(|word| self.need(word, group));
    }

    fn need(&mut self, word: Word, group: usize) {
        if self.words.is_invariant(word) {
            self.invariants.insert(word);
        } else if self.seen.insert(word) {
            self.add(Action::Compute(word, self.words.encode(word, self.held)), group);
        }
    }

    fn add(&mut self, action: Action, group: usize) {
        let (mut operands, unit) = match &action {
            Action::Write(write) => (vec![write.word], Unit::Store),
            Action::Compute(_, Some(encoding)) => (encoding.operands.clone(), encoding.unit),
            &Action::Compute(word, None) => match self.words[word] {
                Inst::Load(..) | Inst::Foreign { .. } => (Vec::new(), Unit::Load),
                Inst::Op(Opcode::AddProductsLong, ref args) => (args.clone(), Unit::Multiplier),
                _ => (self.words.args(word).to_vec(), Unit::Plain),
            },
        };
        // The longest chain first, so that no result has to wait in a register for it.
        operands.sort_by_key(|&operand| std::cmp::Reverse(self.words.depth(operand)));
        operands.iter().for_each(|&operand| self.need(operand, group));
        operands.retain(|&operand| !self.words.is_invariant(operand));
        operands.sort();
        operands.dedup();
        self.slots.push(Slot { action, operands, unit, group, live: 0 });
    }

    /// A read that must come before the write at `at` does.
    fn read_before(&self, at: usize) -> Option<usize> {
        let write =
            Some(&self.slots[at]).filter(|slot| self.in_place && slot.unit == Unit::Store)?;
        self.slots.iter().position(|slot| slot.unit == Unit::Load && slot.group <= write.group)
    }

    /// By how much the slot at `at` would change the number of live values, if it came next.
    fn growth(&self, at: usize, users: &Users) -> isize {
        let slot = &self.slots[at];
        let carried =
            |word: &Word| matches!(self.words[*word], Inst::Carried(_) | Inst::Previous(_));
        let taken = slot.result().filter(|word| !carried(word)).map_or(0, |word| self.width(word));
        // A sum of 64 bits goes on in the registers that it came in.
        let freed = |&word: &Word| if carried(&word) && taken == 2 { 2 } else { self.width(word) };
        taken as isize
            - slot.operands.iter().filter(|word| users[word] == 1).map(freed).sum::<usize>()
                as isize
    }

    fn width(&self, word: Word) -> usize {
        use Opcode::{AddLong, AddProductLong, AddProductsLong};
        1 + usize::from(matches!(
            self.words.opcode(word),
            Some(AddProductsLong | AddProductLong { .. } | AddLong)
        ))
    }

    fn take(&mut self, at: usize, users: &mut Users) -> Slot {
        let slot = self.slots.remove(at);
        for &word in &slot.operands {
            users.entry(word).and_modify(|users| *users -= 1);
        }
        slot
    }

    /// Depth first, except that whatever takes no more registers goes as soon as it can.
    fn order_for_registers(&mut self, mut users: Users, mut live: usize) {
        let (mut done, mut order) = (BTreeSet::new(), Vec::new());
        while !self.slots.is_empty() {
            let is_free = |&at: &usize| {
                self.slots[at].operands.iter().all(|operand| done.contains(operand))
                    && (self.growth(at, &users) <= 0 || self.slots[at].unit == Unit::Store)
                    && self.read_before(at).is_none()
            };
            let at = (0..self.slots.len()).find(is_free).or(self.read_before(0)).unwrap_or(0);
            let (before, growth) = (live, self.growth(at, &users));
            let slot = self.take(at, &mut users);
            live = live.saturating_add_signed(growth);
            done.extend(slot.result());
            order.push(Slot { live: if slot.has_two_lines() { before + 1 } else { live }, ..slot });
        }
        self.slots = order;
    }

    fn order_for_cycles(&mut self, mut users: Users, registers: usize) -> Vec<Action> {
        let (mut ready, mut order) = (HashMap::<Word, (u32, Unit)>::new(), Vec::new());
        let (mut cycle, mut partner) = (0, None);
        while !self.slots.is_empty() {
            let can_issue = |&at: &usize| {
                let slot = &self.slots[at];
                let has_arrived =
                    |&(issued, unit): &(u32, Unit)| issued + latency(unit, slot.unit) <= cycle;
                let room = self.growth(at, &users).max(slot.has_two_lines().into());
                slot.operands.iter().all(|word| ready.get(word).is_some_and(has_arrived))
                    && (partner != Some(slot.unit) || matches!(slot.unit, Unit::Plain | Unit::Load))
                    && self.slots[..at].iter().all(|passed| room <= 0 || passed.live < registers)
                    && self.read_before(at).is_none()
            };
            let Some(at) = (0..self.slots.len().min(WINDOW)).find(can_issue) else {
                (cycle, partner) = (cycle + 1, None);
                continue;
            };
            let growth = self.growth(at, &users);
            self.slots[..at]
                .iter_mut()
                .for_each(|passed| passed.live = passed.live.saturating_add_signed(growth));
            let slot = self.take(at, &mut users);
            if slot.has_two_lines() {
                (cycle, partner) = (cycle + 1, None);
            }
            ready.extend(slot.result().map(|word| (word, (cycle, slot.unit))));
            (cycle, partner) =
                if partner.is_some() { (cycle + 1, None) } else { (cycle, Some(slot.unit)) };
            order.push(slot.action);
        }
        order
    }
}
