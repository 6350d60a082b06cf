//! Compiles an innermost loop in each way that suits it, and keeps the cheapest.

use super::homes::{Allocated, allocate};
use super::loops::Shape;
use super::machine::{Import, Routine};
use super::scalar_cost::beats_scalar_code;
use super::schedule::{least_time, scheduled, time};
use super::select::{Selected, Selector};
use crate::emit::Coder;
use crate::emit::estimate::Pace;
use crate::emit::obstacles::{first_wide, too_wide};
use crate::ir::*;
use crate::vector::{Recurrences, Total, VectorLoop};

/// The fewest iterations that repay setting up a vector loop.
const SHORTEST_LOOP: i128 = 4;
/// The share of a single loop's cycles that a loop and its tail may take, to repay their flash.
const WORTH_A_TAIL: f64 = 0.95;
/// The same, where that loop has two copies of the body, each to fill the other's stalls.
const WORTH_TWO_COPIES: f64 = 0.9;
/// A body of more instructions than this has enough of its own to fill them with.
const LONGEST_COPIED: usize = 24;
/// From this many, clearing the registers of its sums is much of the time of a short loop.
const MANY_SUM_REGISTERS: u32 = 4;

/// One way to run an innermost loop.
#[derive(Clone)]
pub struct Choice {
    pub flow: VectorLoop,
    pub recurrences: Recurrences,
    pub shape: Shape,
    pub trusts_strides: bool,
    /// About how many iterations it has.
    pub expected: f64,
}

pub struct Compiled {
    pub routine: Routine,
    pub allocated: Allocated,
    /// The block runs only if all of these are above 0.
    pub counts: Vec<NodeId>,
    /// It is right only if all of these hold.
    pub conditions: Vec<NodeId>,
    /// If this holds afterwards, its totals are to be thrown away.
    pub spoilt: Option<NodeId>,
    pub after: Vec<Stmt>,
    /// In instructions, and in cycles, with what the Rust around it does.
    pub cost: f64,
    pub cycles: f64,
    splits_words: bool,
}

pub fn is_short(graph: &Graph, nest: &Loop) -> bool {
    graph.count_range(&[nest.index]).hi < SHORTEST_LOOP || nest.role == Role::Border
}

fn has_many_sums(graph: &Graph, flow: &VectorLoop) -> bool {
    let words = |total: &Total| match (graph[total.place].elem(), total.op) {
        (Elem::Int(ty), Op::Add) => Some(ty.bits.div_ceil(32)),
        _ => None,
    };
    flow.searches.is_empty()
        && flow.totals.iter().map(words).sum::<Option<u32>>() >= Some(MANY_SUM_REGISTERS)
}

/// The best that has been found so far, and why the latest attempt failed.
#[derive(Default)]
struct Contest {
    best: Option<(f64, Choice, Compiled)>,
    reason: String,
}

impl Contest {
    /// Gives whether instructions could be selected, even if not the cheapest.
    fn enter(&mut self, code: &mut Coder, nest: &Loop, choice: &Choice) -> bool {
        let handicap = match choice.shape.main {
            None => 1.0,
            Some((_, 1)) => 1.0 / WORTH_A_TAIL,
            Some(_) => 1.0 / WORTH_TWO_COPIES,
        };
        let record = self.best.as_ref().map_or(f64::INFINITY, |best| best.0);
        // Registers are the slow part, and can only add to the cost.
        let compiled = select(code, nest, choice).and_then(|selector| {
            (least_time(&selector.program) * handicap < record)
                .then(|| finish(selector))
                .transpose()
        });
        match compiled {
            Ok(Some(compiled)) if compiled.cycles * handicap < record => {
                self.best = Some((compiled.cycles * handicap, choice.clone(), compiled));
            }
            Ok(_) => {}
            Err(reason) => {
                self.reason = reason;
                return false;
            }
        }
        true
    }
}

/// Of the ways to run the innermost loop `nest`, if it has about `expected` iterations.
pub fn cheapest(code: &mut Coder, nest: &Loop, expected: f64) -> Selected<(Choice, Compiled)> {
    let flow = VectorLoop::of(code.graph, nest)?;
    if is_short(code.graph, nest) {
        return Err("it is too short".into());
    }
    let flat = flow.by_channels(code.graph).map(|flat| {
        let channels =
            code.graph.count_range(&[flat.0.index]).hi / code.graph.count_range(&[nest.index]).hi;
        (flat, channels.max(1) as f64)
    });
    let by_columns =
        flow.by_columns(code.graph, &[Op::Add, Op::Min, Op::Max]).map(|columns| (columns, 1.0));
    let mut contest = Contest::default();
    for ((flow, recurrences), scale) in
        flat.into_iter().chain(by_columns).chain([((flow, Recurrences::new()), 1.0)])
    {
        let count = code.graph.count_range(&[flow.index]);
        let expected = (expected * scale).clamp(count.lo as f64, count.hi as f64);
        let heads = has_many_sums(code.graph, &flow);
        let shape = Shape { has_head: false, main: None, tail: 16 };
        let mut choice = Choice { flow, recurrences, shape, trusts_strides: true, expected };
        let Some(tail) = [16, 8, 4].into_iter().find(|&tail| {
            choice.shape = Shape { has_head: heads && count.lo >= tail.into(), main: None, tail };
            contest.enter(code, nest, &choice)
        }) else {
            continue;
        };
        let mains = [(16, 1), (8, 1), (4, 1)].into_iter().filter(|main| main.0 >= tail);
        let is_small = |(_, _, best): &(_, _, Compiled)| {
            best.allocated.blocks.iter().all(|block| block.insts.len() <= LONGEST_COPIED)
        };
        // What a recurrence carries over is for the next vector, and not for the one after.
        let doubles = choice.recurrences.is_empty() && contest.best.as_ref().is_some_and(is_small);
        for main in mains.chain(doubles.then_some((tail, 2))) {
            if choice.flow.searches.is_empty() && i128::from(main.0) * main.1 <= count.hi {
                choice.shape = Shape { has_head: false, main: Some(main), tail };
                contest.enter(code, nest, &choice);
            }
        }
    }
    let (_, choice, compiled) = contest.best.ok_or(contest.reason)?;
    let each = compiled.cost / choice.expected;
    if compiled.splits_words && !beats_scalar_code(code.graph, &choice.flow, each) {
        let nodes = code.graph.reachable(choice.flow.roots()).into_iter().rev();
        let wide = nodes.filter_map(|node| first_wide(code.graph, node)).next();
        return Err(wide.map_or("two lanes for each value would be slower".into(), |wide| {
            too_wide(code.graph, wide)
        }));
    }
    let [own, whole] = [choice.flow.index, nest.index].map(|it| code.graph.count_range(&[it]).hi);
    let channels = (own / whole).max(1) as f64;
    code.notes.paces.insert(nest.index, Pace::Cycles(channels * compiled.cycles / choice.expected));
    Ok((choice, compiled))
}

/// `nest` is the innermost loop of `choice`, or a loop with only that in it.
pub fn compile(code: &mut Coder, nest: &Loop, choice: &Choice) -> Selected<Compiled> {
    finish(select(code, nest, choice)?)
}

fn select<'g>(code: &'g mut Coder, nest: &Loop, choice: &Choice) -> Selected<Selector<'g>> {
    let Choice { flow, recurrences, shape, trusts_strides, expected } = choice;
    let mut selector = Selector::new(code.graph, nest, code.target.vector_floats);
    selector.forms.varying.insert(selector.graph.dep_of(flow.index));
    (selector.trusts_strides, selector.forms.recurrences) = (*trusts_strides, recurrences.clone());
    selector.body.index = flow.index;
    selector.watches_invalid = flow.stores.is_empty().then_some(false);
    if nest.is_innermost() {
        selector.innermost(flow, *shape, *expected)?;
    } else {
        let (lo, hi) = selector.graph.loop_bounds(flow.index);
        let loads_by_row = selector
            .graph
            .reachable(flow.roots())
            .into_iter()
            .any(|node| selector.is_scalar_load(node));
        if !selector.is_fixed(lo)
            || !selector.is_fixed(hi)
            || !flow.searches.is_empty()
            || loads_by_row
        {
            return Err("its rows differ".into());
        }
        let (rows, shape) = (selector.count(nest.index), Shape { has_head: false, ..*shape });
        selector.needs_work.push(rows);
        selector
            .around(nest.index, true, &mut |selector| selector.innermost(flow, shape, *expected))?;
    }
    if selector.body.is_tail && selector.body.needs_whole_vectors {
        return Err("no lane width suits all of it".into());
    }
    Ok(selector)
}

pub fn finish(mut selector: Selector) -> Selected<Compiled> {
    selector.finish_totals();
    let spoilt = (selector.watches_invalid == Some(true)).then(|| selector.met_signalling_nan());
    let splits_words = selector.splits_words;
    let Selector { graph, program, mut needs_work, needs_work_to_read, conditions, after, .. } =
        selector;
    let allocated = allocate(&program).ok_or("it needs more registers than there are")?;
    let allocated = scheduled(allocated);
    // Rust may read an element for the block only if the loop would have.
    let reads =
        graph.accesses(graph.reachable(program.inputs.iter().map(|input| input.1.node()))).len();
    needs_work.extend(needs_work_to_read.into_iter().filter(|_| reads > 0));
    let addresses =
        program.inputs.iter().filter(|input| matches!(input.1, Import::Address(..))).count();
    let setup = (2 * reads + addresses + program.inputs.len()) as f64;
    let (cost, cycles) = (allocated.cost() + setup, time(&allocated) + setup);
    Ok(Compiled {
        routine: program,
        allocated,
        counts: needs_work,
        conditions,
        spoilt,
        after,
        cost,
        cycles,
        splits_words,
    })
}
