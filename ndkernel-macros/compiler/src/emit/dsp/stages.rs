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
    pub style: Style,
    /// For each group, with the loop's own instructions and the likely spills.
    instructions: u32,
    /// The same in cycles, on a core that issues two instructions at once.
    cycles: u32,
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
        let moves = (schedule.columns.len() + reloads) as u32 + 2;
        let for_a_group = |turn: u32| {
            turn * GROUP as u32 / iterations as u32 + 2 * UNIT * schedule.shortage as u32
        };
        let instructions = for_a_group(UNIT * (schedule.instructions + moves));
        let cycles = for_a_group(UNIT * schedule.cycles + UNIT * moves / 2);
        Self { block, schedule, style, instructions, cycles }
    }

    pub fn cycles_per_iteration(&self, dual_issue: bool) -> f64 {
        let for_a_group = if dual_issue { self.cycles } else { self.instructions };
        f64::from(for_a_group) / f64::from(UNIT * GROUP as u32)
    }

    fn cost(&self, dual_issue: bool) -> u32 {
        // One group has less to overlap than its block will, so the instructions count too.
        if dual_issue { self.cycles + self.instructions / 2 } else { self.instructions }
    }
}

/// One group in each packed style that is worth trying, found one choice at a time.
fn groups(body: &mut Body, dual_issue: bool) -> Vec<Stage> {
    let first = Style { avoided: Some(Form::Halves), ..Style::PACKED };
    let mut tried = vec![Stage::of(body, GROUP, first)];
    let mut attempt = |body: &mut Body, change: &dyn Fn(Style) -> Style| {
        let best = tried.iter().min_by_key(|stage| stage.cost(dual_issue)).expect("the first");
        let style = change(best.style);
        if best.schedule.instructions > TRIVIAL || style.realigns != best.style.realigns {
            tried.push(Stage::of(body, GROUP, style));
        }
    };
    if !body.terms.recurring(&body.roots(), GROUP).is_empty() {
        attempt(body, &|style| Style { realigns: true, ..style });
    }
    for avoided in [Form::Spread, Form::Words].map(Some) {
        attempt(body, &|style| Style { avoided, ..style });
    }
    if dual_issue {
        attempt(body, &|style| Style { shuns_packed: true, ..style });
    }
    tried
}

/// The instructions of the group `scalar` in the portable loop, where each iteration makes its own
/// loads.
fn portable_instructions(body: &Body, scalar: &Stage) -> u32 {
    let Stage { block, schedule, instructions, .. } = scalar;
    let is_load = |action: &&Action| matches!(action, Action::Compute(word, _) if matches!(block.words[*word], Inst::Load(..)));
    let own = body
        .terms
        .reachable(body.roots())
        .into_iter()
        .filter(|&term| matches!(body.terms[term].kind, Kind::Load(..)));
    let repeated = (GROUP as usize * own.count())
        .saturating_sub(schedule.actions.iter().filter(is_load).count());
    instructions + UNIT * repeated as u32
}

/// The loops for `count` iterations of `body`, longest block first; none if scalar code is as good.
pub fn stages(body: &mut Body, count: Range, role: Role, dual_issue: bool) -> Vec<Stage> {
    let (mut candidates, scalar) =
        (groups(body, dual_issue), Stage::of(body, GROUP, Style::SCALAR));
    let portable = portable_instructions(body, &scalar);
    if candidates.iter().all(|packed| 16 * packed.instructions > 15 * portable) {
        return Vec::new();
    }
    // Plain instructions pair up more freely than packed ones, so more of them may take less time.
    candidates.extend(dual_issue.then_some(scalar));
    candidates.sort_by_key(|stage| stage.cost(dual_issue));
    // One group overlaps less than its block will, so the runner-up is tried in a block too.
    candidates.dedup_by_key(|stage| (stage.instructions, stage.cycles));
    let finalists = candidates.into_iter().take(1 + usize::from(dual_issue));
    let ways = finalists.map(|single| in_blocks(body, single, count, role, dual_issue));
    ways.min_by_key(|stages| stages[0].cycles + stages[0].instructions / 8).expect("a group")
}

/// The loops for `count` iterations in the style of the group `single`.
fn in_blocks(
    body: &mut Body,
    single: Stage,
    count: Range,
    role: Role,
    dual_issue: bool,
) -> Vec<Stage> {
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
    let Some(main) = main.filter(|main| main.cost(dual_issue) < single.cost(dual_issue)) else {
        return vec![single];
    };
    let leaves_groups = count.lo != count.hi || count.lo % i128::from(main.block.iterations) != 0;
    match main.block.iterations > LONGEST_TAIL && leaves_groups {
        true => vec![main, single],
        false => vec![main],
    }
}
