//! The order of a block's instructions, which LLVM keeps while it allocates the registers.
//!
//! The first order keeps few values alive. Then, wherever the Cortex-M7 would stall or issue only one
//! instruction, a later one moves up, as long as there is a register for its result.

use super::block::{Block, Group, Write};
use super::encode::Encoding;
use super::opcode::Opcode;
use super::timing::Unit;
use super::word::{Inst, Word, Words};
use crate::ir::IntTy;
use std::collections::{BTreeMap, BTreeSet};

/// How far an instruction may move up.
const WINDOW: usize = 20;
/// Registers that moving up may not take: LLVM's allocator spills when it has no room at all.
const SPARE: usize = 2;
/// The most registers that moving up adds, as the loops around have uses for the others.
const MOST_ADDED: usize = 4;
/// Taking one of the spare registers must save more cycles than the spill that it risks.
const SPILL_CYCLES: u32 = 3;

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
    /// On a Cortex-M7.
    pub cycles: u32,
}

struct Slot {
    action: Action,
    /// Without invariants and repeats.
    operands: Vec<Word>,
    unit: Unit,
    /// The operand to which the unit's haste applies.
    last: Option<Word>,
    /// How many instructions it is.
    length: u32,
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
    /// The registers that ordering for cycles leaves alone. With `None` it is not done.
    spare: Option<usize>,
    /// Whether invariants give their registers up, and are loaded again for each use.
    reloads: bool,
}

struct Scheduler<'b> {
    words: &'b Words,
    in_place: bool,
    held: &'b [Word],
    invariants: BTreeSet<Word>,
    seen: BTreeSet<Word>,
    slots: Vec<Slot>,
}

/// How many slots have yet to use each word. It is a list, as an unoptimised macro hashes slowly.
type Users = Vec<usize>;

impl Block {
    /// `registers` are those that pointers and the counter leave. With `in_place`, no group writes
    /// before it has read all that it needs.
    pub fn schedule(&self, registers: usize, in_place: bool) -> Schedule {
        let mut setting = Setting {
            registers,
            in_place,
            abreast: false,
            held: Vec::new(),
            spare: None,
            reloads: false,
        };
        let mut best = self.schedule_with(&setting);
        if best.shortage > 0 {
            let other = self.schedule_with(&Setting { abreast: true, ..setting.clone() });
            setting.abreast = other.shortage < best.shortage;
            best = if setting.abreast { other } else { best };
        }
        let mut wanted = BTreeMap::<Word, usize>::new();
        // Where registers are short already, none can be spared for a constant.
        for action in best.actions.iter().filter(|_| best.shortage == 0) {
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
        let [careful, bold] =
            [SPARE, SPARE - 1].map(|spare| Setting { spare: Some(spare), ..setting.clone() });
        let careful = self.schedule_with(&careful);
        let repays = |cycles: u32| cycles + SPILL_CYCLES.max(careful.cycles / 10) <= careful.cycles;
        let may_repay = best.shortage == 0 && repays(best.instructions.div_ceil(2));
        let bold = may_repay.then(|| self.schedule_with(&bold)).filter(|bold| repays(bold.cycles));
        let best = bold.unwrap_or(careful);
        // Long chains wait at each step unless there is room to run two side by side.
        let is_waiting = 4 * best.cycles > 3 * best.instructions && best.invariants.len() > 1;
        let roomy = Setting { spare: Some(0), reloads: true, ..setting };
        let roomy = is_waiting.then(|| self.schedule_with(&roomy));
        roomy.filter(|roomy| 8 * roomy.cycles <= 7 * best.cycles).unwrap_or(best)
    }

    fn schedule_with(&self, setting: &Setting) -> Schedule {
        let &Setting { registers, in_place, abreast, ref held, spare, reloads } = setting;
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
        let mut users = vec![0; self.words.count()];
        // What the next block goes on from stays alive to the end.
        let kept = self
            .accumulators
            .iter()
            .map(|total| &total.next)
            .chain(&self.extreme)
            .chain(columns.iter().map(|column| &column.1));
        for &word in scheduler.slots.iter().flat_map(|slot| &slot.operands).chain(kept) {
            users[word.0] += 1;
        }
        let counts = scheduler
            .slots
            .iter()
            .filter_map(Slot::result)
            .any(|word| self.words[word] == Inst::Position);
        let fixed = scheduler.invariants.len()
            + usize::from(counts)
            + 3 * usize::from(self.extreme.is_some());
        let totals: usize = self.accumulators.iter().map(|total| scheduler.width(total.next)).sum();

        scheduler.order_for_registers(users.clone(), totals + columns.len());
        let peak = scheduler.slots.iter().map(|slot| slot.live).max().unwrap_or(0);
        let instructions = scheduler.slots.iter().map(|slot| slot.length).sum();
        let given_up = if reloads { scheduler.invariants.len() - 1 } else { 0 };
        let room = |spare: usize| {
            registers.saturating_sub(fixed - given_up + spare).min(peak + MOST_ADDED)
        };
        let window = if reloads { 2 * WINDOW } else { WINDOW };
        let (actions, cycles) = match spare {
            Some(spare) => scheduler.order_for_cycles(users, room(spare), window),
            None => (scheduler.slots.drain(..).map(|slot| slot.action).collect(), instructions),
        };
        let (invariants, shortage) =
            (scheduler.invariants, (peak + fixed).saturating_sub(registers));
        let cycles = cycles + given_up as u32;
        Schedule { invariants, actions, columns, shortage, instructions, cycles }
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
                Inst::Load(_, IntTy { bits: 32, .. }) => (Vec::new(), Unit::Load),
                Inst::Load(..) | Inst::Foreign { .. } => (Vec::new(), Unit::NarrowLoad),
                Inst::Op(Opcode::AddProductsLong | Opcode::AddProductLong { .. }, ref args) => {
                    (vec![args[1], args[2], args[0]], Unit::MultiplyAdd)
                }
                _ => (self.words.args(word).to_vec(), Unit::Plain),
            },
        };
        let last = operands.last().copied();
        let length = match action {
            Action::Compute(word, _) => self.words.instructions(word),
            Action::Write(_) => 1,
        };
        // The longest chain first, so that no result has to wait in a register for it.
        operands.sort_by_key(|&operand| std::cmp::Reverse(self.words.depth(operand)));
        operands.iter().for_each(|&operand| self.need(operand, group));
        operands.retain(|&operand| !self.words.is_invariant(operand));
        operands.sort();
        operands.dedup();
        self.slots.push(Slot { action, operands, unit, last, length, group, live: 0 });
    }

    /// A read that must come before the write at `at` does.
    fn read_before(&self, at: usize) -> Option<usize> {
        let write =
            Some(&self.slots[at]).filter(|slot| self.in_place && slot.unit == Unit::Store)?;
        self.slots.iter().position(|slot| slot.unit.is_load() && slot.group <= write.group)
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
            - slot.operands.iter().filter(|word| users[word.0] == 1).map(freed).sum::<usize>()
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
        slot.operands.iter().for_each(|word| users[word.0] -= 1);
        slot
    }

    /// Depth first, except that whatever takes no more registers goes as soon as it can.
    fn order_for_registers(&mut self, mut users: Users, mut live: usize) {
        let (mut done, mut order) = (vec![false; users.len()], Vec::new());
        while !self.slots.is_empty() {
            let is_free = |&at: &usize| {
                self.slots[at].operands.iter().all(|operand| done[operand.0])
                    && (self.growth(at, &users) <= 0 || self.slots[at].unit == Unit::Store)
                    && self.read_before(at).is_none()
            };
            let at = (0..self.slots.len()).find(is_free).or(self.read_before(0)).unwrap_or(0);
            let (before, growth) = (live, self.growth(at, &users));
            let slot = self.take(at, &mut users);
            live = live.saturating_add_signed(growth);
            slot.result().iter().for_each(|word| done[word.0] = true);
            order.push(Slot { live: if slot.has_two_lines() { before + 1 } else { live }, ..slot });
        }
        self.slots = order;
    }

    /// Gives the new order, and its cycles.
    fn order_for_cycles(
        &mut self,
        mut users: Users,
        registers: usize,
        window: usize,
    ) -> (Vec<Action>, u32) {
        let (mut ready, mut order) = (vec![None::<u32>; users.len()], Vec::new());
        // `first` is the instruction that began this cycle, while it has no partner.
        let (mut cycle, mut first) = (0u32, None);
        while !self.slots.is_empty() {
            let can_issue = |&at: &usize| {
                let slot = &self.slots[at];
                let has_arrived = |word: &Word| {
                    let haste = if slot.last == Some(*word) { slot.unit.haste() } else { 0 };
                    ready[word.0].is_some_and(|at| at.saturating_add_signed(haste) <= cycle)
                };
                let has_room = || {
                    self.slots[..at].iter().all(|passed| passed.live < registers)
                        || self.growth(at, &users).max(slot.has_two_lines().into()) <= 0
                };
                (slot.length == 0 || first.is_none_or(|first| slot.unit.can_follow(first)))
                    && slot.operands.iter().all(has_arrived)
                    && has_room()
                    && self.read_before(at).is_none()
            };
            let ease = |&at: &usize| match self.slots[at].length {
                0 => 0,
                _ => 1 + self.slots[at].unit.ease_of_pairing(first),
            };
            let Some(at) = (0..self.slots.len().min(window)).filter(can_issue).min_by_key(ease)
            else {
                (cycle, first) = (cycle + 1, None);
                continue;
            };
            let growth = self.growth(at, &users);
            self.slots[..at]
                .iter_mut()
                .for_each(|passed| passed.live = passed.live.saturating_add_signed(growth));
            let slot = self.take(at, &mut users);
            if slot.length > 1 {
                (cycle, first) = (cycle + slot.length - 1, None);
            }
            let latency = if slot.length == 0 { 0 } else { slot.unit.latency() };
            slot.result().iter().for_each(|word| ready[word.0] = Some(cycle + latency));
            (cycle, first) = match first {
                _ if slot.length == 0 => (cycle, first),
                Some(_) => (cycle + 1, None),
                None => (cycle, Some(slot.unit)),
            };
            order.push(slot.action);
        }
        (order, cycle + u32::from(first.is_some()))
    }
}
