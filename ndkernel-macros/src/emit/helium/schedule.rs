//! Orders a loop's real instructions, and lets accesses advance their own pointers.
//!
//! A Cortex-M55 overlaps two vector instructions only if they use different units, so the order
//! takes loads and stores, additions and multiplications in turn wherever it can.

use super::machine::*;

/// How far ahead an instruction is looked for.
const WINDOW: usize = 12;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Unit {
    Memory,
    Integer,
    /// Floats too.
    Multiply,
    Scalar,
}

pub fn schedule(block: &mut Block) {
    let insts = std::mem::take(&mut block.insts).into_iter().flat_map(stages).collect();
    block.insts = if block.is_loop { alternated(insts) } else { insts };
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

fn unit(inst: &Inst) -> Unit {
    const MULTIPLIES: [&str; 8] =
        ["vmul", "vml", "vrmulh", "vqdmul", "vqrdmul", "vaddv", "vaddlv", "vcvt"];
    if !inst.operands.iter().any(|operand| operand.0.is_vector()) {
        Unit::Scalar
    } else if inst.memory.is_some() {
        Unit::Memory
    } else if inst.text.contains(".f32")
        || MULTIPLIES.iter().any(|name| inst.text.starts_with(name))
    {
        Unit::Multiply
    } else {
        Unit::Integer
    }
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

fn alternated(mut waiting: Vec<Inst>) -> Vec<Inst> {
    let mut done: Vec<Inst> = Vec::new();
    while !waiting.is_empty() {
        let window = &waiting[..waiting.len().min(WINDOW)];
        let is_ready =
            |&at: &usize| !window[..at].iter().any(|earlier| must_follow(&window[at], earlier));
        let busy = done.iter().map(unit).rfind(|&unit| unit != Unit::Scalar);
        // A predicated instruction shares the `vpt` of a comparison or of its like just before it.
        let opened = done.last().is_some_and(|last| last.predicated || last.sets_predicate());
        let merit = |&at: &usize| {
            let (inst, own) = (&window[at], unit(&window[at]));
            (!(opened && inst.predicated), Some(own) == busy || own == Unit::Scalar && at > 0, at)
        };
        let next = (0..window.len()).filter(is_ready).min_by_key(merit).unwrap_or(0);
        done.push(waiting.remove(next));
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
