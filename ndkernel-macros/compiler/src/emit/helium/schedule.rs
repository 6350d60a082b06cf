//! Orders a loop's instructions, and lets accesses advance their own pointers.
//!
//! A Cortex-M55 starts one instruction a cycle, and a vector instruction keeps its unit for two. So
//! loads and stores, additions and multiplications overlap only if they take turns. The figures
//! here are those of LLVM's model of the core.

use super::homes::{Allocated, allocate};
use super::machine::*;
use std::collections::HashMap;

/// How far ahead an instruction is looked for.
const WINDOW: usize = 16;
/// How many temporaries to keep alive at once, in each try at ordering before registers are given.
const PRESSURES: [usize; 3] = [3, 5, 7];
/// Those tries would slow the build of a longer loop, which seldom has a register to spare anyway.
const LONGEST_REORDERED: usize = 160;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Unit {
    Memory,
    Integer,
    /// Floats and comparisons too.
    Multiply,
    Scalar,
}

/// The fastest ordering of `program` that needs no more instructions than `plain`, its allocation.
pub fn fastest(program: &Routine, mut plain: Allocated) -> Allocated {
    let time = |program: &Allocated| {
        program.blocks.iter().map(|block| block.weight * cycles(&block.insts)).sum::<f64>()
    };
    plain.blocks.iter_mut().for_each(schedule);
    let most = plain.cost();
    let is_short = program.blocks.iter().all(|block| block.insts.len() <= LONGEST_REORDERED);
    let reordered = PRESSURES.into_iter().filter(|_| is_short).filter_map(|pressure| {
        let mut reordered = program.clone();
        for block in reordered.blocks.iter_mut().filter(|block| block.is_loop) {
            block.insts = ordered(
                std::mem::take(&mut block.insts),
                &|reg| program.is_vector(reg),
                Some(pressure),
            );
        }
        let mut allocated = allocate(&reordered)?;
        allocated.blocks.iter_mut().for_each(schedule);
        (allocated.cost() <= most).then_some(allocated)
    });
    reordered.fold(plain, |best, other| if time(&other) < time(&best) { other } else { best })
}

fn schedule(block: &mut Block) {
    block.insts = std::mem::take(&mut block.insts).into_iter().flat_map(stages).collect();
    if block.is_loop {
        let other = ordered(block.insts.clone(), &Reg::is_vector, None);
        if cycles(&other) <= cycles(&block.insts) {
            block.insts = other;
        }
    }
    advance_in_accesses(block);
}

pub fn advance_in_accesses(block: &mut Block) {
    let mut at = 0;
    while at < block.insts.len() {
        let kind = block.insts[at].kind;
        match kind {
            Kind::Advance(bytes) if absorb(&mut block.insts[..=at], bytes) => {
                drop(block.insts.remove(at))
            }
            _ => at += 1,
        }
    }
}

/// An interleaving load or store is two or four instructions, which others may come between.
fn stages(inst: Inst) -> Vec<Inst> {
    let Kind::Group(_) = inst.kind else { return vec![inst] };
    inst.text.lines().map(|line| Inst { text: line.to_owned(), ..inst.clone() }).collect()
}

/// The unit of `inst`, and the cycles until its result can be used.
fn timing(inst: &Inst, is_vector: &dyn Fn(Reg) -> bool) -> (Unit, usize) {
    const MULTIPLIES: [&str; 8] =
        ["vmul", "vml", "vrmulh", "vqdmul", "vqrdmul", "vaddv", "vaddlv", "vcvt"];
    let mnemonic = inst.text.split(['.', ' ']).next().unwrap_or("");
    match inst.memory {
        memory if !inst.operands.iter().any(|operand| is_vector(operand.0)) => {
            (Unit::Scalar, 1 + usize::from(memory.is_some()))
        }
        Some(memory) => (Unit::Memory, if memory.scattered > 0 { 6 } else { 1 }),
        None if mnemonic == "vcmp" => (Unit::Multiply, 1),
        None if inst.text.contains(".f32")
            || MULTIPLIES.iter().any(|name| mnemonic.starts_with(name)) =>
        {
            (Unit::Multiply, 2)
        }
        None if mnemonic.ends_with("nb") || mnemonic.ends_with("nt") => (Unit::Integer, 3),
        None => (Unit::Integer, 1 + usize::from(mnemonic == "vrshr")),
    }
}

/// When the core can next start an instruction, use each unit and read each register.
#[derive(Default)]
struct Pipeline {
    clock: usize,
    units: [usize; 4],
    results: HashMap<Reg, usize>,
}

impl Pipeline {
    fn start(&self, inst: &Inst, unit: Unit) -> usize {
        let args = inst.operands.iter().filter(|operand| operand.1 != Mode::Write);
        args.filter_map(|arg| self.results.get(&arg.0).copied())
            .fold(self.clock.max(self.units[unit as usize]), usize::max)
    }

    fn run(&mut self, inst: &Inst, (unit, latency): (Unit, usize)) {
        let last = self.start(inst, unit) + 2 * (inst.text.lines().count().max(1) - 1);
        (self.clock, self.units[unit as usize]) =
            (last + 1, last + 1 + usize::from(unit != Unit::Scalar));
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
            .filter(|inst| inst.kind != Kind::Branch)
            .for_each(|inst| pipeline.run(inst, timing(inst, &Reg::is_vector)));
        pipeline.clock
    };
    let first = turn();
    (turn() - first) as f64
}

fn must_follow(later: &Inst, earlier: &Inst) -> bool {
    let feeds = |a: &Inst, b: &Inst| {
        a.operands.iter().any(|&(reg, _)| b.writes(reg))
            || b.sets_predicate() && (a.reads_predicate() || a.sets_predicate())
    };
    let overlap = later.memory.zip(earlier.memory);
    later.kind == Kind::Branch
        || feeds(later, earlier)
        || feeds(earlier, later)
        || overlap.is_some_and(|(a, b)| a.array == b.array && (a.stores || b.stores))
}

/// Takes each time the instruction that can start soonest. A `pressure` means virtual registers, of
/// which no more than so many temporaries are made early.
fn ordered(
    insts: Vec<Inst>,
    is_vector: &dyn Fn(Reg) -> bool,
    pressure: Option<usize>,
) -> Vec<Inst> {
    let is_virtual = pressure.is_some();
    let timings: Vec<_> = insts.iter().map(|inst| timing(inst, is_vector)).collect();
    let is_free = |at: usize| is_virtual && insts[at].kind == Kind::Copy;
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
        let merit = |&place: &usize| {
            let (at, inst) = (waiting[place], &insts[waiting[place]]);
            (
                !(opened && inst.predicated),
                if is_free(at) { 0 } else { pipeline.start(inst, timings[at].0) },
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
        let Some(memory) = inst.memory.as_mut().filter(|memory| is_base && memory.scattered == 0)
        else {
            return false;
        };
        let can_write_back = match inst.kind {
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
