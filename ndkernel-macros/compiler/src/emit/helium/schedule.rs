//! Orders a loop's instructions, and lets accesses advance their own pointers.
//!
//! A Cortex-M55 starts one instruction a cycle, and a vector instruction keeps its unit for two. So
//! loads and stores, additions and multiplications overlap only if they take turns. The figures
//! here are those of LLVM's model of the core.

use super::homes::{Allocated, allocate};
use super::machine::*;
use super::opcode::{Counting, Opcode, Unit};
use std::collections::HashMap;

/// How far ahead an instruction is looked for.
const WINDOW: usize = 16;
/// How many temporaries to keep alive at once, in each try at ordering before registers are given.
const PRESSURES: [usize; 3] = [3, 5, 7];
/// Those tries would slow the build of a longer loop, which seldom has a register to spare anyway.
const LONGEST_REORDERED: usize = 160;
/// One if it is not taken, and three if it is. The end of a loop that `lr` counts takes none.
const BRANCH_CYCLES: usize = 2;

#[derive(Clone, Copy)]
struct Style {
    /// With this, the registers are virtual, and no more than so many temporaries are made early.
    pressure: Option<usize>,
    /// Whether one chain is followed through before the next, so that its end overlaps their starts.
    goes_deep: bool,
}

/// `program` in the best order that leaves its registers as they are.
pub fn scheduled(mut program: Allocated) -> Allocated {
    program.blocks.iter_mut().for_each(schedule);
    program
}

/// The cycles that `program` is expected to take.
pub fn time(program: &Allocated) -> f64 {
    // Two elements a cycle is the best that a gather can do, so it loses a tie with a plain access.
    let gathers =
        |block: &Block| block.insts.iter().filter(|inst| inst.scattered() > 0).count() as f64;
    program.blocks.iter().map(|block| block.weight * (cycles(&block.insts) + gathers(block))).sum()
}

/// The cycles that `program` would take if its busiest unit never waited.
pub fn least_time(program: &Routine) -> f64 {
    let bound = |block: &Block| {
        let (mut busy, mut issued) = ([0; 4], 0);
        for inst in &block.insts {
            if !matches!(inst.kind(), Kind::Copy | Kind::Advance(_) | Kind::Branch) {
                let unit = inst.operation.timing().0;
                busy[unit as usize] += occupancy(inst, unit);
                issued += inst.opcode().length();
            }
        }
        block.weight * busy.into_iter().fold(issued, usize::max) as f64
    };
    program.blocks.iter().map(bound).sum()
}

/// The fastest ordering of `program` that needs no more instructions than `plain`, which is its
/// allocation, scheduled.
pub fn fastest(program: &Routine, plain: Allocated) -> Allocated {
    let most = plain.cost();
    let is_short = program.blocks.iter().all(|block| block.insts.len() <= LONGEST_REORDERED);
    let reordered = PRESSURES.into_iter().filter(|_| is_short).filter_map(|pressure| {
        let (mut reordered, style) =
            (program.clone(), Style { pressure: Some(pressure), goes_deep: false });
        for block in reordered.blocks.iter_mut().filter(|block| block.is_loop) {
            block.insts =
                ordered(std::mem::take(&mut block.insts), &|reg| program.is_vector(reg), style);
        }
        let allocated = scheduled(allocate(&reordered)?);
        (allocated.cost() <= most).then_some(allocated)
    });
    reordered.fold(plain, |best, other| if time(&other) < time(&best) { other } else { best })
}

fn schedule(block: &mut Block) {
    block.insts = block.insts.iter().flat_map(Inst::stages).collect();
    let (selected, is_short) = (block.insts.clone(), block.insts.len() <= WINDOW);
    for goes_deep in [true, false].into_iter().filter(|&deep| block.is_loop && (is_short || !deep))
    {
        let other = ordered(selected.clone(), &Reg::is_vector, Style { pressure: None, goes_deep });
        if cycles(&other) <= cycles(&block.insts) {
            block.insts = other;
        }
    }
    advance_in_accesses(block);
}

fn advance_in_accesses(block: &mut Block) {
    let mut at = 0;
    while at < block.insts.len() {
        let kind = block.insts[at].kind();
        match kind {
            Kind::Advance(bytes) if absorb(&mut block.insts[..=at], bytes) => {
                drop(block.insts.remove(at))
            }
            _ => at += 1,
        }
    }
}

/// The unit of `inst`, and the cycles until its result can be used.
fn timing(inst: &Inst, is_vector: &dyn Fn(Reg) -> bool) -> (Unit, usize) {
    match inst.kind() {
        Kind::Copy if !is_vector(inst.operands[0].0) => (Unit::Scalar, 1),
        _ => inst.operation.timing(),
    }
}

/// The cycles for which `inst` keeps `unit` busy. A gather moves two elements in each.
fn occupancy(inst: &Inst, unit: Unit) -> usize {
    if unit == Unit::Scalar {
        1
    } else {
        (2 * inst.opcode().length()).max(inst.scattered() as usize / 2)
    }
}

/// When the core can next start an instruction, use each unit and read each register.
#[derive(Default)]
struct Pipeline {
    clock: usize,
    units: [usize; 4],
    /// When the latest instruction ends. None may end before one that started earlier.
    finished: usize,
    results: HashMap<Reg, usize>,
}

impl Pipeline {
    fn start(&self, inst: &Inst, (unit, latency): (Unit, usize)) -> usize {
        let args = inst.operands.iter().filter(|operand| operand.1 != Mode::Write);
        let free =
            self.clock.max(self.units[unit as usize]).max(self.finished.saturating_sub(latency));
        args.filter_map(|arg| self.results.get(&arg.0).copied()).fold(free, usize::max)
    }

    fn run(&mut self, inst: &Inst, timing @ (unit, latency): (Unit, usize)) {
        let end = self.start(inst, timing) + occupancy(inst, unit);
        let last = end - 1 - usize::from(unit != Unit::Scalar);
        (self.clock, self.units[unit as usize], self.finished) = (last + 1, end, last + latency);
        let results = inst.operands.iter().filter(|operand| operand.1 != Mode::Read);
        self.results.extend(results.map(|result| (result.0, last + latency)));
    }
}

/// For one turn of a loop of real instructions, once it is going round.
fn cycles(insts: &[Inst]) -> f64 {
    let mut pipeline = Pipeline::default();
    let mut turn = || {
        insts
            .iter()
            .filter(|inst| inst.kind() != Kind::Branch)
            .for_each(|inst| pipeline.run(inst, timing(inst, &Reg::is_vector)));
        pipeline.clock
    };
    let first = turn();
    let branching = match insts.last().map(Inst::opcode) {
        Some(Opcode::Enter(..) | Opcode::Repeat(Counting::Flags, _)) => BRANCH_CYCLES,
        _ => 0,
    };
    (turn() - first + branching) as f64
}

fn must_follow(later: &Inst, earlier: &Inst) -> bool {
    let feeds = |a: &Inst, b: &Inst| {
        a.operands.iter().any(|&(reg, _)| b.writes(reg))
            || b.sets_predicate() && (a.reads_predicate() || a.sets_predicate())
    };
    // If their base changes between them, that instruction keeps both in their places.
    let are_apart = || {
        let extents = later.extent().zip(earlier.extent());
        later.operands.last() == earlier.operands.last()
            && extents.is_some_and(|(a, b)| a.end <= b.start || b.end <= a.start)
    };
    let overlap = later.memory.zip(earlier.memory);
    later.kind() == Kind::Branch
        || feeds(later, earlier)
        || feeds(earlier, later)
        || overlap.is_some_and(|(a, b)| a.array == b.array && (a.stores || b.stores))
            && !are_apart()
}

/// Takes each time the instruction that can start soonest.
fn ordered(insts: Vec<Inst>, is_vector: &dyn Fn(Reg) -> bool, style: Style) -> Vec<Inst> {
    let Style { pressure, goes_deep } = style;
    let is_virtual = pressure.is_some();
    let timings: Vec<_> = insts.iter().map(|inst| timing(inst, is_vector)).collect();
    let is_free = |at: usize| is_virtual && insts[at].kind() == Kind::Copy;
    let waits_for = |at: usize, earlier: usize| {
        // A copy is free only as the last use of its source, and a load may yet be repeated, so the
        // pointers move last.
        let moves_pointer =
            timings[at].0 == Unit::Scalar && insts[at].operands.iter().any(|o| o.1 == Mode::Update);
        is_free(at) && insts[earlier].reads(insts[at].operands[1].0)
            || is_virtual && moves_pointer
            || must_follow(&insts[at], &insts[earlier])
    };
    let mut waiting: Vec<usize> = (0..insts.len()).collect();
    let (mut done, mut pipeline, mut alive) =
        (Vec::<Inst>::new(), Pipeline::default(), Vec::<Reg>::new());
    let mut waits: HashMap<(usize, usize), bool> = HashMap::new();
    while !waiting.is_empty() {
        let is_needed =
            |reg: Reg, but: usize| waiting.iter().any(|&at| at != but && insts[at].reads(reg));
        let is_allowed = |&place: &usize| {
            let (at, inst) = (waiting[place], &insts[waiting[place]]);
            let adds_pressure = || {
                let made =
                    inst.operands.iter().filter(|o| o.1 == Mode::Write && is_vector(o.0)).count();
                made > alive
                    .iter()
                    .filter(|&&reg| inst.reads(reg) && !inst.writes(reg) && !is_needed(reg, at))
                    .count()
            };
            !waiting[..place].iter().any(|&earlier| {
                *waits.entry((at, earlier)).or_insert_with(|| waits_for(at, earlier))
            }) && (place == 0 || pressure.is_none_or(|most| alive.len() < most || !adds_pressure()))
        };
        // A predicated instruction shares the `vpt` of a comparison or of its like just before it.
        let opened = done.last().is_some_and(|last| last.predicated || last.sets_predicate());
        let is_computed =
            |reg: Reg| done.iter().any(|inst| inst.writes(reg) && inst.memory.is_none());
        let merit = |&place: &usize| {
            let (at, inst) = (waiting[place], &insts[waiting[place]]);
            (
                !(opened && inst.predicated),
                if is_free(at) { 0 } else { pipeline.start(inst, timings[at]) },
                goes_deep
                    && !inst.operands.iter().any(|&(reg, _)| inst.reads(reg) && is_computed(reg)),
                place,
            )
        };
        let place =
            (0..waiting.len().min(WINDOW)).filter(is_allowed).min_by_key(merit).unwrap_or(0);
        let (at, inst) = (waiting[place], &insts[waiting[place]]);
        if is_virtual {
            alive.extend(
                inst.operands.iter().filter(|o| o.1 == Mode::Write && is_vector(o.0)).map(|o| o.0),
            );
            alive.retain(|&reg| !inst.reads(reg) || is_needed(reg, at));
        }
        if is_free(at) {
            let ready = pipeline.results.get(&inst.operands[1].0).copied();
            pipeline.results.extend(ready.map(|ready| (inst.operands[0].0, ready)));
        } else {
            pipeline.run(inst, timings[at]);
        }
        done.push(inst.clone());
        waiting.remove(place);
    }
    done
}

/// Makes one of `insts` do the work of the last, which adds `bytes` to a pointer.
fn absorb(insts: &mut [Inst], bytes: i128) -> bool {
    let Some((advance, insts)) = insts.split_last_mut() else { return false };
    let pointer = advance.operands[0].0;
    let mut later: Vec<&mut Memory> = Vec::new();
    for inst in insts.iter_mut().rev().filter(|inst| inst.reads(pointer) || inst.writes(pointer)) {
        let is_base = inst.operands.last() == Some(&(pointer, Mode::Read)) && !inst.writes(pointer);
        let kind = inst.kind();
        let Some(memory) = inst.memory.as_mut().filter(|_| is_base && kind != Kind::Distinct)
        else {
            return false;
        };
        let can_write_back = match kind {
            Kind::Group(size) => bytes == 16 * size as i128 && later.is_empty(),
            _ => memory.reaches(bytes),
        };
        if can_write_back && (memory.offset == 0 || memory.offset == bytes) {
            memory.writeback =
                if memory.offset == 0 { Writeback::After } else { Writeback::Before };
            memory.offset = bytes;
            later.into_iter().for_each(|memory| memory.offset -= bytes);
            inst.operands.last_mut().into_iter().for_each(|base| base.1 = Mode::Update);
            return true;
        }
        if memory.unit == 0 || !memory.reaches(memory.offset - bytes) {
            return false;
        }
        later.push(memory);
    }
    false
}
