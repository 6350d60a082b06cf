//! How many iterations a block holds, and whether packing pays at all.

use super::block::{Block, GROUP};
use super::body::Body;
use super::schedule::{Action, Schedule};
use super::select::{Form, Style};
use super::term::{Kind, Step};
use super::word::{Inst, UNIT};
use crate::ir::{Range, Role};

/// Thumb-2 has 16, less `sp`, `pc` and the frame pointer.
const REGISTERS: usize = 13;
/// A block is doubled until it has about this many instructions, to hide the loop's own.
const WORTHWHILE: i64 = 36;
/// A group this short leaves nothing to choose.
const TRIVIAL: u32 = 5;
const MOST_ITERATIONS: i64 = 32;
/// Past this, what a block leaves is worth a loop of single groups.
const LONGEST_TAIL: i64 = 8;

/// One loop over blocks.
pub struct Stage {
    pub block: Block,
    pub schedule: Schedule,
    /// For each group, with the loop's own instructions and the likely spills.
    cost: u32,
    style: Style,
}

impl Stage {
    fn of(body: &mut Body, iterations: i64, style: Style) -> Self {
        let block = Block::of(body, iterations, style);
        let streams = &body.terms.streams;
        let strides =
            streams.iter().filter(|stream| matches!(stream.step, Step::Stride(_))).count();
        let (pointers, reloads) =
            if body.is_indexed() { (2, streams.len()) } else { (streams.len(), 0) };
        let schedule =
            block.schedule(REGISTERS.saturating_sub(1 + pointers + 2 * strides), body.in_place);
        let turn = UNIT * (schedule.instructions + (schedule.columns.len() + reloads) as u32 + 2);
        let cost = turn * GROUP as u32 / iterations as u32 + 2 * UNIT * schedule.shortage as u32;
        Self { block, schedule, cost, style }
    }
}

/// One group, in the style that suits it, found one choice at a time.
fn best_group(body: &mut Body) -> Stage {
    let better = |best: Stage, other: Stage| if other.cost < best.cost { other } else { best };
    let mut best = Stage::of(body, GROUP, Style { avoided: Some(Form::Halves), ..Style::PACKED });
    if !body.terms.recurring(&body.roots(), GROUP).is_empty() {
        let style = Style { realigns: true, ..best.style };
        best = better(best, Stage::of(body, GROUP, style));
    }
    for avoided in [Form::Spread, Form::Words].map(Some) {
        if best.schedule.instructions > TRIVIAL {
            let style = Style { avoided, ..best.style };
            best = better(best, Stage::of(body, GROUP, style));
        }
    }
    best
}

/// What a group costs in the portable loop, where each iteration makes its own loads.
fn scalar_cost(body: &mut Body) -> u32 {
    let Stage { block, schedule, cost, .. } = Stage::of(body, GROUP, Style::SCALAR);
    let is_load = |action: &&Action| matches!(action, Action::Compute(word, _) if matches!(block.words[*word], Inst::Load(..)));
    let own = body
        .terms
        .reachable(body.roots())
        .into_iter()
        .filter(|&term| matches!(body.terms[term].kind, Kind::Load(..)));
    let repeated = (GROUP as usize * own.count())
        .saturating_sub(schedule.actions.iter().filter(is_load).count());
    cost + UNIT * repeated as u32
}

/// The loops for `count` iterations of `body`, longest block first; none if scalar code is as good.
pub fn stages(body: &mut Body, count: Range, role: Role) -> Vec<Stage> {
    let single = best_group(body);
    if 16 * single.cost > 15 * scalar_cost(body) {
        return Vec::new();
    }
    // The block that wins a search is searched again, and a long block leaves much of a row to the tail.
    let fills_a_row =
        role != Role::Merged && !body.stores.is_empty() && single.schedule.instructions > 6;
    let longest =
        if body.search.is_some() || fills_a_row { MOST_ITERATIONS / 2 } else { MOST_ITERATIONS };
    let is_short =
        |iterations: i64| i64::from(single.schedule.instructions) * iterations < WORTHWHILE * GROUP;
    let mut iterations = GROUP;
    while is_short(iterations) && i128::from(2 * iterations) <= count.hi.min(longest.into()) {
        iterations *= 2;
    }
    // A short loop of literal length becomes one block, and its tile can then stay in registers.
    if let Ok(whole) = i64::try_from(count.hi)
        && (count.lo, whole % GROUP) == (count.hi, 0)
        && whole <= MOST_ITERATIONS
        && is_short(whole / 3)
    {
        iterations = whole;
    }
    let main = Some(iterations)
        .filter(|&iterations| iterations > GROUP)
        .map(|iterations| Stage::of(body, iterations, single.style));
    let Some(main) = main.filter(|main| main.cost < single.cost) else { return vec![single] };
    let leaves_groups = count.lo != count.hi || count.lo % i128::from(main.block.iterations) != 0;
    match main.block.iterations > LONGEST_TAIL && leaves_groups {
        true => vec![main, single],
        false => vec![main],
    }
}
