//! Register allocation, first half: each value that outlives a block gets one home for its whole
//! life, a register or else a slot of the frame. `temporaries` shares out the registers that remain.

use super::machine::*;
use super::temporaries::allocate_block;
use crate::ir::NodeId;
use std::collections::BTreeMap;

/// Points to the frame, if there is one.
pub const FRAME: Reg = Reg::scalar(11);
/// As far as a vector load reaches.
const LARGEST_FRAME: usize = 512;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Home {
    Register(Reg),
    /// So many words into the frame.
    Slot(usize),
}

/// A program over real registers.
#[derive(Clone)]
pub struct Allocated {
    pub blocks: Vec<Block>,
    pub inputs: Vec<(Home, Import)>,
    pub outputs: Vec<(Home, NodeId)>,
    pub frame_words: usize,
}

impl Allocated {
    pub fn cost(&self) -> f64 {
        let each = |block: &Block| block.weight * block.insts.iter().map(Inst::cost).sum::<f64>();
        self.blocks.iter().map(each).sum::<f64>() + self.frame_words.min(1) as f64
    }
}

/// The blocks through which a value lives, and how often it is used.
#[derive(Clone, Copy)]
struct Life {
    first: usize,
    last: usize,
    uses: f64,
}

/// The cheapest of several ways to share the registers between homes and temporaries.
pub fn allocate(program: &Routine) -> Option<Allocated> {
    let lives = lives(program);
    let attempt = |vectors: u32, scalars: &[usize], framed: bool| {
        let scalars = scalars.iter().fold(0, |bank, &number| bank | Reg::scalar(number).bit());
        with_reserve(program, &lives, ((1 << vectors) - 1) | scalars, framed)
    };
    let reserves: [&[usize]; 6] = [&[], &[14], &[12, 14], &[4, 14], &[4, 5, 14], &[2, 3, 4, 5, 14]];
    let unframed = |scalars: &&[usize]| [2, 4].into_iter().find_map(|n| attempt(n, scalars, false));
    if let Some(found) = reserves[..5].iter().find_map(unframed) {
        return Some(found);
    }
    let by_cost = |a: &Allocated, b: &Allocated| a.cost().total_cmp(&b.cost());
    let with_scalars = |scalars| Some((attempt(5, scalars, true)?, scalars));
    let (_, scalars) =
        reserves.into_iter().filter_map(with_scalars).min_by(|a, b| by_cost(&a.0, &b.0))?;
    let unframed = attempt(1, scalars, false);
    unframed.into_iter().chain((1..=8).filter_map(|n| attempt(n, scalars, true))).min_by(by_cost)
}

/// The values that outlive a block, the most used first.
fn lives(program: &Routine) -> Vec<(Reg, Life)> {
    let mut lives: BTreeMap<Reg, Life> = BTreeMap::new();
    let mut touch = |reg: Reg, block: usize, uses: f64| {
        let life = lives.entry(reg).or_insert(Life { first: block, last: block, uses: 0.0 });
        *life = Life {
            first: life.first.min(block),
            last: life.last.max(block),
            uses: life.uses + uses,
        };
    };
    for (at, block) in program.blocks.iter().enumerate() {
        for &(reg, mode) in block.insts.iter().flat_map(|inst| &inst.operands) {
            touch(reg, at, block.weight * if mode == Mode::Update { 2.0 } else { 1.0 });
        }
    }
    let end = program.blocks.len() - 1;
    program.inputs.iter().for_each(|input| touch(input.0, 0, 0.0));
    program.outputs.iter().for_each(|output| touch(output.0, end, 0.0));
    let crosses = |reg: Reg| {
        program.inputs.iter().any(|input| input.0 == reg)
            || program.outputs.iter().any(|output| output.0 == reg)
    };
    let mut lives: Vec<_> =
        lives.into_iter().filter(|(reg, life)| life.first < life.last || crosses(*reg)).collect();
    for (_, life) in &mut lives {
        for &(first, last) in &program.loops {
            if life.first < first && life.last >= first {
                life.last = life.last.max(last);
            }
        }
    }
    lives.sort_by(|a, b| b.1.uses.total_cmp(&a.1.uses));
    lives
}

/// Gives no home in `reserve`. Without a frame, it fails if anything would have to go there.
fn with_reserve(
    program: &Routine,
    lives: &[(Reg, Life)],
    reserve: Bank,
    framed: bool,
) -> Option<Allocated> {
    let all = (VECTORS | SCALARS) & if framed { !FRAME.bit() } else { !0 };
    let outside = |block: &Block| if block.holds_count { all & !COUNTER.bit() } else { all };
    let mut free: Vec<_> = program.blocks.iter().map(outside).collect();
    let (mut homes, mut words) = (vec![None; program.banks.len()], 0);
    for (at, &(reg, life)) in lives.iter().enumerate() {
        let span = &mut free[life.first..=life.last];
        let open = span.iter().fold(program.banks[reg.0] & !reserve, |open, free| open & free);
        // Leave to the values that are still to come the registers that they cannot do without.
        let wanted = |real: &Reg| {
            let banks = lives[at + 1..].iter().map(|(later, _)| program.banks[later.0]);
            banks
                .filter(|bank| bank & real.bit() != 0)
                .map(|bank| 60 / bank.count_ones())
                .sum::<u32>()
        };
        homes[reg.0] =
            Some(match members(open).min_by_key(|real| (*real != COUNTER, wanted(real))) {
                Some(real) => {
                    span.iter_mut().for_each(|free| *free &= !real.bit());
                    Home::Register(real)
                }
                None if framed => {
                    let slot = words;
                    words += if program.is_vector(reg) { 4 } else { 1 };
                    Home::Slot(slot)
                }
                None => return None,
            });
    }
    let (mut blocks, mut frame_words) = (Vec::new(), words);
    let most_words = if framed { LARGEST_FRAME / 4 } else { 0 };
    for (block, &free) in program.blocks.iter().zip(&free) {
        let (insts, end) =
            allocate_block(program, &block.insts, &homes, free, [words, most_words])?;
        frame_words = frame_words.max(end);
        blocks.push(Block { insts, ..*block });
    }
    let length = |&(first, last): &(usize, usize)| {
        blocks[first..=last].iter().flat_map(|block| &block.insts).map(Inst::length).sum::<usize>()
    };
    if program.loops.iter().map(length).any(|length| length > LONGEST_LOOP)
        || frame_words > most_words
    {
        return None;
    }
    let inputs = program.inputs.iter().map(|&(reg, import)| Some((homes[reg.0]?, import)));
    let outputs = program.outputs.iter().map(|&(reg, node)| Some((homes[reg.0]?, node)));
    let (inputs, outputs) = (inputs.collect::<Option<_>>()?, outputs.collect::<Option<_>>()?);
    Some(Allocated { blocks, inputs, outputs, frame_words })
}
