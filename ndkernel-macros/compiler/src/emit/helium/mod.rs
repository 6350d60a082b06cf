//! The back end for Cortex-M55 and M85: whole loops of Helium in one `asm!` block each.
//!
//! Instructions are selected for each way of sharing out a loop's iterations, registers are
//! allocated, and the cheapest program is scheduled and emitted. docs/helium.md has more.

mod assembly;
mod choose;
mod float;
mod float_bits;
mod gather;
mod homes;
mod integer;
mod loops;
mod machine;
mod memory;
mod opcode;
mod predicate;
mod recurrences;
mod rows;
mod scalar_cost;
mod schedule;
mod select;
mod stores;
mod sums;
mod temporaries;
#[cfg(test)]
mod tests;
mod text;
mod tiles;
mod totals;
mod widths;

use crate::emit::Coder;
use crate::emit::coder::Value;
use crate::emit::estimate::Pace;
use crate::ir::*;
use crate::vector::tiles::{as_tile, suits_outer_lanes};
use crate::vector::{Recurrence, Search};
use choose::*;
use loops::{OUTER_TURNS, Shape};
use quote::quote;
use rows::ByRows;
use select::{Selected, Selector};

/// The iterations that a loop over a whole frame is expected to have, and one along a row.
const FRAME: f64 = 4096.0;
const ROW: f64 = 128.0;
/// The instructions that a loop of Rust's around a block adds to each row.
const ROW_OVERHEAD: f64 = 4.0;
/// The longest reduction that is better left in order, with lanes along the loop around it.
const SHORT_REDUCTION: i128 = 64;

pub fn take(code: &mut Coder, nest: &Loop) -> Result<String, String> {
    let children: Vec<_> = nest.body.iter().filter_map(Stmt::as_loop).collect();
    match (nest.role, &children[..]) {
        (_, []) if nest.is_innermost() => take_innermost(code, nest),
        (Role::Tiles | Role::Remainder, _)
            if children.iter().any(|inner| inner.role == Role::Lanes) =>
        {
            take_tiles(code, nest)
        }
        (Role::Jammed, [inner]) if inner.is_innermost() => Err("it has loops inside it".into()),
        _ if !is_short(code.graph, nest)
            && suits_outer_lanes(code.graph, nest, SHORT_REDUCTION) =>
        {
            let body = as_tile(code.graph, nest, &nest.body);
            let (compiled, how) = compile_tile(code, nest, &body)?;
            emit(code, nest, compiled);
            Ok(how)
        }
        (_, [inner]) if nest.body.len() == 1 && inner.is_innermost() && !inner.is_slow_path() => {
            let alone =
                cheapest(code, inner, if inner.role == Role::Merged { FRAME } else { ROW })?;
            if ByRows::of(code, inner).is_some_and(|by_rows| by_rows.beats(&alone)) {
                return Err("it has loops inside it".into());
            }
            let (choice, alone) = alone;
            let by_rows = compile(code, nest, &choice)?;
            if by_rows.cost > OUTER_TURNS * (alone.cost + ROW_OVERHEAD) {
                return Err("its rows are better started one by one".into());
            }
            emit_for_any_stride(code, nest, &choice, by_rows)
        }
        _ => Err("it has loops inside it".into()),
    }
}

fn take_innermost(code: &mut Coder, nest: &Loop) -> Selected<String> {
    let expected = if nest.role == Role::Merged || code.notes.depth <= 1 { FRAME } else { ROW };
    let by_rows = ByRows::of(code, nest);
    // Lanes across the iterations would have to split a long sum into words.
    let direct = match by_rows {
        Some(ByRows { has_long_sums: true, .. }) => Err(String::new()),
        _ => cheapest(code, nest, expected),
    };
    // One pass is as good unless the positions, and not the terms, are what widens its lanes.
    let is_narrow = |(choice, _): &(Choice, Compiled)| {
        let is_wide =
            |search: &Search| code.graph[search.term].elem().bits() * choice.shape.tail <= 32;
        !choice.flow.searches.iter().any(is_wide)
    };
    let first_pass = |code: &mut Coder, first: &Loop| {
        let (choice, compiled) = cheapest(code, first, expected)?;
        emit_for_any_stride(code, first, &choice, compiled)
    };
    if !direct.as_ref().is_ok_and(is_narrow)
        && let Some(how) = code.in_two_passes(nest, first_pass)
    {
        return Ok(how);
    }
    let wins = |by_rows: &ByRows| !direct.as_ref().is_ok_and(|direct| !by_rows.beats(direct));
    if let Some(ByRows { compiled, end, how, .. }) = by_rows.filter(wins) {
        code.notes.paces.insert(nest.index, Pace::Cycles(compiled.cycles / (4.0 * OUTER_TURNS)));
        emit(code, nest, compiled);
        code.forget(&code.graph.varying_in(nest));
        let hi = code.graph.loop_bounds(nest.index).1;
        end.into_iter().for_each(|end| code.scalar_loop(nest, end, hi));
        return Ok(how);
    }
    let (choice, compiled) = direct?;
    emit_for_any_stride(code, nest, &choice, compiled)
}

/// Emits `compiled`, and a block with wider offsets for the strides that it cannot take.
fn emit_for_any_stride(
    code: &mut Coder,
    nest: &Loop,
    choice: &Choice,
    compiled: Compiled,
) -> Selected<String> {
    if compiled.conditions.is_empty() {
        emit(code, nest, compiled);
    } else {
        let shape = Shape { has_head: false, main: None, tail: 4 };
        let otherwise =
            compile(code, nest, &Choice { shape, trusts_strides: false, ..choice.clone() })?;
        let holds = code.graph.all(compiled.conditions.clone());
        let holds = code.value(holds, Elem::Bool);
        let [then, otherwise] =
            [compiled, otherwise].map(|way| code.block(|code| emit(code, nest, way)));
        code.push(quote!(if #holds { #then } else { #otherwise }));
    }
    Ok(described(choice))
}

fn described(Choice { shape, recurrences, .. }: &Choice) -> String {
    let text = match shape.main {
        None => format!("helium, {} lanes, tail-predicated", shape.tail),
        Some((lanes, 1)) => {
            format!("helium, {lanes} lanes, then a predicated tail of {}", shape.tail)
        }
        Some((lanes, copies)) => {
            format!("helium, {copies} x {lanes} lanes, then a predicated tail")
        }
    };
    let lags = recurrences.values().any(|recurrence| matches!(recurrence, Recurrence::Lags(_)));
    if lags { format!("{text}, each column computed once") } else { text }
}

fn emit(code: &mut Coder, nest: &Loop, compiled: Compiled) {
    let zero = code.graph.int(0);
    let runs: Vec<_> = compiled.counts.iter().map(|&count| code.graph.less(zero, count)).collect();
    let runs = code.graph.all(runs);
    let runs = code.value(runs, Elem::Bool);
    let program = schedule::fastest(&compiled.routine, compiled.allocated);
    let block = code.block(|code| {
        assembly::emit(code, &program);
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
        selector.tile(body, lanes)?;
        let how = format!("helium, {} x {lanes} lanes kept in registers", selector.resident.len());
        Ok((finish(selector)?, how))
    };
    let mut widest = |lanes| attempt(lanes).map(|tile| (lanes, tile));
    let (lanes, tile) = widest(16).or_else(|_: String| widest(8)).or_else(|_| widest(4))?;
    code.notes.paces.insert(nest.index, Pace::Lanes(lanes));
    Ok(tile)
}

/// A loop of Rust's over the plan's tiles, with one block inside it.
fn take_tiles(code: &mut Coder, nest: &Loop) -> Selected<String> {
    let (compiled, how) = compile_tile(code, nest, &nest.body)?;
    let (word, name) = (code.word(), code.fresh("tile"));
    let [lo, hi] =
        <[_; 2]>::from(code.graph.loop_bounds(nest.index)).map(|end| code.value(end, word));
    code.bound.insert(code.graph.dep_of(nest.index), Value { tokens: quote!(#name), elem: word });
    let body = code.block(|code| emit(code, nest, compiled));
    let keep_rolled = code.keep_rolled();
    code.push(quote!(for #name in #lo..#hi { #keep_rolled #body }));
    Ok(how)
}
