//! The back end for Cortex-M55 and M85: whole loops of Helium in one `asm!` block each.
//!
//! Instructions are selected for each way of sharing out a loop's iterations, registers are
//! allocated, and the cheapest program is scheduled and emitted. docs/helium.md has more.

mod assembly;
mod channels;
mod fields;
mod float;
mod forms;
mod gather;
mod homes;
mod integer;
mod loops;
mod machine;
mod memory;
mod predicate;
mod schedule;
mod select;
mod sums;
mod temporaries;
#[cfg(test)]
mod tests;
mod tiles;
mod totals;
mod windows;

use crate::emit::Coder;
use crate::emit::coder::Value;
use crate::emit::idioms::Respelling;
use crate::ir::*;
use crate::plan::dependence::is_independent;
use crate::plan::lanes::{Lanes, Total, lanes};
use crate::plan::walk::Walk;
use homes::Allocated;
use loops::Shape;
use machine::{Import, Inst, Mode, SCALARS};
use quote::quote;
use select::{Selected, Selector};
use std::collections::BTreeSet;
use windows::Lags;

/// The fewest iterations that repay setting up a vector loop.
const SHORTEST_LOOP: i128 = 4;
/// How much cheaper than a single loop a loop and its tail must be, to repay their flash.
const WORTH_A_TAIL: f64 = 0.95;

/// The share of its time that a float sum is taken to need once it has two chains of additions.
const WORTH_TWO_CHAINS: f64 = 0.7;
/// The instructions that a loop of Rust's around a block adds to each row.
const ROW_OVERHEAD: f64 = 4.0;
/// The longest reduction that is better left in order, with lanes along the loop around it.
const SHORT_REDUCTION: i128 = 64;

const MANY_SUM_REGISTERS: u32 = 6;

/// One way to run an innermost loop.
#[derive(Clone)]
struct Choice {
    flow: Lanes,
    lags: Lags,
    shape: Shape,
    trusts_strides: bool,
    expected: f64,
}

struct Compiled {
    program: Allocated,
    /// The block runs only if all of these are above 0.
    counts: Vec<NodeId>,
    /// It is right only if all of these hold.
    conditions: Vec<NodeId>,
    /// If this holds afterwards, its totals are to be thrown away.
    spoilt: Option<NodeId>,
    after: Vec<Stmt>,
    cost: f64,
}

pub fn take(code: &mut Coder, nest: &Loop) -> Result<String, String> {
    let inner = match &nest.body[..] {
        _ if nest.is_innermost() => nest,
        _ if nest.body.iter().filter_map(Stmt::as_loop).any(|inner| inner.role == Role::Lanes)
            && matches!(nest.role, Role::Tiles | Role::Remainder) =>
        {
            return take_tiles(code, nest);
        }
        _ if suits_outer_lanes(code.graph, nest) => {
            let body = tiles::as_tile(code.graph, nest, &nest.body);
            let (compiled, how) = compile_tile(code, nest, &body)?;
            emit(code, nest, compiled);
            return Ok(how);
        }
        [Stmt::For(inner)] if inner.is_innermost() && !inner.is_slow_path() => inner,
        _ => return Err("it has loops inside it".into()),
    };
    let is_long = inner.role == Role::Merged || nest.is_innermost() && code.notes.depth <= 1;
    let (mut choice, mut compiled) = cheapest(code, inner, if is_long { 4096.0 } else { 128.0 })?;
    if !nest.is_innermost() {
        let by_rows = compile(code, nest, &choice)?;
        if by_rows.cost > loops::OUTER_TURNS * (compiled.cost + ROW_OVERHEAD) {
            return Err("its rows are better started one by one".into());
        }
        compiled = by_rows;
    }
    if nest.is_innermost()
        && !is_long
        && choice.shape.main.is_none()
        && starts_many_sums(code.graph, &choice.flow)
    {
        let headed = Choice {
            shape: Shape { has_head: true, ..choice.shape },
            trusts_strides: false,
            ..choice.clone()
        };
        if let Ok(shorter) = compile(code, nest, &headed) {
            (choice, compiled) = (headed, shorter);
        }
    }
    if compiled.conditions.is_empty() {
        emit(code, nest, compiled);
    } else {
        let tail = if choice.shape.has_head { choice.shape.tail } else { 4 };
        let otherwise = compile(
            code,
            nest,
            &Choice {
                shape: Shape { has_head: false, main: None, tail },
                trusts_strides: false,
                ..choice.clone()
            },
        )?;
        let holds = code.graph.all(compiled.conditions.clone());
        let holds = code.value(holds, Elem::Bool);
        let [then, otherwise] =
            [compiled, otherwise].map(|way| code.block(|code| emit(code, nest, way)));
        code.push(quote!(if #holds { #then } else { #otherwise }));
    }
    Ok(described(&choice))
}

/// Whether clearing the registers of its sums would be much of the time of a short loop.
fn starts_many_sums(graph: &Graph, flow: &Lanes) -> bool {
    let words = |total: &Total| match (graph[total.place].elem(), total.op) {
        (Elem::Int(ty), Op::Add) => Some(ty.bits.div_ceil(32)),
        _ => None,
    };
    flow.searches.is_empty()
        && flow.totals.iter().map(words).sum::<Option<u32>>() >= Some(MANY_SUM_REGISTERS)
}

fn described(Choice { shape, lags, .. }: &Choice) -> String {
    let text = match shape.main {
        None => format!("helium, {} lanes, tail-predicated", shape.tail),
        Some((lanes, 1)) => {
            format!("helium, {lanes} lanes, then a predicated tail of {}", shape.tail)
        }
        Some((lanes, copies)) => {
            format!("helium, {copies} x {lanes} lanes, then a predicated tail")
        }
    };
    if lags.is_empty() { text } else { format!("{text}, each column computed once") }
}

fn flow_of(graph: &mut Graph, nest: &Loop) -> Selected<Lanes> {
    let (flow, mut respelling) = (lanes(graph, nest)?, Respelling::default());
    Ok(loops::rewritten(&flow, false, &mut |node| respelling.node(graph, node)))
}

/// Of the ways to run the innermost loop `nest`, if it has about `expected` iterations.
fn cheapest(code: &mut Coder, nest: &Loop, expected: f64) -> Selected<(Choice, Compiled)> {
    let flow = flow_of(code.graph, nest)?;
    let flow = channels::flattened(code.graph, &flow).unwrap_or(flow);
    let most = code.graph.count_range(&[flow.index]).hi;
    if most < SHORTEST_LOOP || nest.role == Role::Border {
        return Err("it is too short".into());
    }
    let expected = code
        .graph
        .literal_count(flow.index)
        .map_or(expected.min(most as f64), |count| count as f64);
    let by_columns = windows::by_columns(code.graph, &flow);
    let (mut best, mut reason): (Option<(f64, Choice, Compiled)>, _) = (None, String::new());
    for (flow, lags) in [(flow, Lags::new())].into_iter().chain(by_columns) {
        let is_float_sum =
            |total: &Total| code.graph[total.place].ty.is_float() && total.op == Op::Add;
        // One chain of float additions would wait for itself.
        let unrolls =
            flow.stores.is_empty() && matches!(&flow.totals[..], [total] if is_float_sum(total));
        let can_split = flow.searches.is_empty();
        let mut choice = Choice {
            flow,
            lags,
            shape: Shape { has_head: false, main: None, tail: 16 },
            trusts_strides: true,
            expected,
        };
        let mut tails = Vec::new();
        let mut attempt = |choice: &Choice| match compile(code, nest, choice) {
            Ok(compiled) => {
                let merit = match choice.shape.main {
                    None => compiled.cost,
                    Some((_, 1)) => compiled.cost / WORTH_A_TAIL,
                    Some(_) => compiled.cost * WORTH_TWO_CHAINS,
                };
                if best.as_ref().is_none_or(|best| merit < best.0) {
                    best = Some((merit, choice.clone(), compiled));
                }
                true
            }
            Err(why) => {
                reason = why;
                false
            }
        };
        for tail in [16, 8, 4] {
            choice.shape.tail = tail;
            if tails.is_empty() && attempt(&choice) {
                tails.push(tail);
            }
        }
        let Some(&tail) = tails.first().filter(|_| can_split) else { continue };
        let mains = [(16, 1), (8, 1), (4, 1)]
            .into_iter()
            .filter(|main| main.0 >= tail)
            .chain(unrolls.then_some((tail, 4)));
        for main in mains.filter(|main| i128::from(main.0) * main.1 <= most) {
            choice.shape = Shape { has_head: false, main: Some(main), tail };
            attempt(&choice);
        }
    }
    best.map(|(_, choice, compiled)| (choice, compiled)).ok_or(reason)
}

/// `nest` is the innermost loop of `choice`, or a loop with only that in it.
fn compile(code: &mut Coder, nest: &Loop, choice: &Choice) -> Selected<Compiled> {
    let Choice { flow, lags, shape, trusts_strides, expected } = choice;
    let mut selector = Selector::new(code.graph, nest, code.target.vector_floats);
    selector.varying.insert(selector.graph.dep_of(flow.index));
    selector.trusts_strides = *trusts_strides;
    if nest.is_innermost() {
        selector.watches_invalid = flow.stores.is_empty().then_some(false);
        selector.innermost(flow, lags, *shape, *expected)?;
    } else {
        let (lo, hi) = selector.graph.loop_bounds(flow.index);
        let nodes = selector.graph.reachable(loops::roots(flow));
        let by_row = |&node: &NodeId| {
            let is_index = |access: &NodeId| selector.graph[*access].args.contains(&node);
            selector.is_scalar_load(node) && !nodes.iter().any(is_index)
        };
        if !selector.is_fixed(lo)
            || !selector.is_fixed(hi)
            || !flow.searches.is_empty()
            || nodes.iter().any(by_row)
        {
            return Err("its rows differ".into());
        }
        let rows = selector.count(nest.index);
        selector.needs_work.push(rows);
        selector.around(nest.index, true, &mut |selector| {
            selector.innermost(flow, lags, *shape, *expected)
        })?;
    }
    if selector.body.is_tail && selector.body.needs_whole_vectors {
        return Err("no lane width suits all of it".into());
    }
    finish(selector)
}

fn finish(mut selector: Selector) -> Selected<Compiled> {
    selector.finish_totals();
    let spoilt = (selector.watches_invalid == Some(true)).then(|| {
        let flags = selector.program.register(SCALARS);
        let read = Inst::new("vmrs $0, fpscr", (flags, Mode::Write), &[]);
        let clear = Inst::new("bic #1", (flags, Mode::Update), &[]);
        [read.clone(), clear, Inst::reading("vmsr fpscr, $0", &[flags])]
            .into_iter()
            .for_each(|inst| selector.push_to(0, inst));
        selector.push(read);
        let flags = selector.output(flags, Ty::Int, IntTy::U32.range());
        let invalid = selector.graph.with_int(Op::And, flags, 1);
        selector.graph.with_int(Op::Compare(Comparison::NotEqual), invalid, 0)
    });
    let Selector { graph, program, mut needs_work, needs_work_to_read, conditions, after, .. } =
        selector;
    let mut program = homes::allocate(&program).ok_or("it needs more registers than there are")?;
    program.blocks.iter_mut().for_each(schedule::schedule);
    // Rust may read an element for the block only if the loop would have.
    let nodes = program.inputs.iter().map(|input| input.1.node());
    let reads = graph.accesses(graph.reachable(nodes)).len();
    needs_work.extend(needs_work_to_read.into_iter().filter(|_| reads > 0));
    let computed =
        program.inputs.iter().filter(|input| matches!(input.1, Import::Address(..))).count();
    let cost = program.cost() + (2 * reads + computed + program.inputs.len()) as f64;
    Ok(Compiled { program, counts: needs_work, conditions, spoilt, after, cost })
}

fn emit(code: &mut Coder, nest: &Loop, compiled: Compiled) {
    let zero = code.graph.int(0);
    let runs: Vec<_> = compiled.counts.iter().map(|&count| code.graph.less(zero, count)).collect();
    let runs = code.graph.all(runs);
    let runs = code.value(runs, Elem::Bool);
    let block = code.block(|code| {
        assembly::emit(code, &compiled.program);
        let Some(spoilt) = compiled.spoilt else { return code.statements(&compiled.after) };
        let (spoilt, (lo, hi)) =
            (code.value(spoilt, Elem::Bool), code.graph.loop_bounds(nest.index));
        let again = code.block(|code| code.scalar_loop(nest, lo, hi));
        let keep = code.block(|code| code.statements(&compiled.after));
        code.push(quote!(if #spoilt { #again } else { #keep }));
    });
    code.push(quote!(if #runs { #block }));
}

/// The tile `body`, in the most lanes that suit it.
fn compile_tile(code: &mut Coder, nest: &Loop, body: &[Stmt]) -> Selected<(Compiled, String)> {
    let mut attempt = |lanes: u32| {
        let mut selector = Selector::new(code.graph, nest, code.target.vector_floats);
        selector.varying = BTreeSet::new();
        selector.tile(body, lanes)?;
        let how = format!(
            "helium, {lanes} lanes, with {} vectors kept in registers",
            selector.resident.len()
        );
        Ok((finish(selector)?, how))
    };
    attempt(16).or_else(|_: String| attempt(8)).or_else(|_| attempt(4))
}

/// A loop of Rust's over the plan's tiles, with one block inside it.
fn take_tiles(code: &mut Coder, nest: &Loop) -> Selected<String> {
    let (compiled, how) = compile_tile(code, nest, &nest.body)?;
    let (word, name) = (code.word(), code.fresh("tile"));
    let [lo, hi] =
        <[_; 2]>::from(code.graph.loop_bounds(nest.index)).map(|end| code.value(end, word));
    code.bound.insert(code.graph.dep_of(nest.index), Value { tokens: quote!(#name), elem: word });
    let body = code.block(|code| emit(code, nest, compiled));
    code.push(quote!(for #name in #lo..#hi { #body }));
    Ok(how)
}

/// Whether lanes along `nest` beat lanes along the short loops inside it, each of which would end
/// by folding them.
fn suits_outer_lanes(graph: &mut Graph, nest: &Loop) -> bool {
    let is_short = |inner: &&Loop| {
        inner.is_innermost() && graph.count_range(&[inner.index]).hi <= SHORT_REDUCTION
    };
    let children: Vec<_> = nest.body.iter().filter_map(Stmt::as_loop).collect();
    children.len() == loops(&nest.body).len()
        && children.iter().all(|inner| inner.kind == LoopKind::Reduction && is_short(inner))
        && graph.count_range(&[nest.index]).hi >= SHORTEST_LOOP
        && is_independent(graph, nest)
        && graph
            .accesses(graph.nodes_in(&nest.body))
            .into_iter()
            .all(|access| matches!(graph.walk(access, nest.index), Walk::Fixed | Walk::Step(1)))
}
