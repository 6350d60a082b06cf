//! The back end for the DSP extension of the Cortex-M4, M7 and M33: four bytes or two halves to a
//! register.
//!
//! A loop's [`body`] is lowered to [`term`]s and repeated for a [`block`] of iterations. [`select`]
//! turns each four alike terms into [`word`]s of machine code, [`schedule`] orders those, and
//! [`print`] and [`looping`] write them as Rust, so that LLVM allocates the registers.

mod across;
mod arithmetic;
mod bits;
mod block;
mod body;
mod channel_sums;
mod clamp;
mod columns;
mod dots;
mod encode;
mod extremes;
mod looping;
mod lower;
mod opcode;
mod print;
mod scalar;
mod schedule;
mod select;
mod shuffle;
mod stages;
mod sums;
mod term;
#[cfg(test)]
mod tests;
mod timing;
mod word;

pub use extremes::float_extremes;
pub use scalar::scalar_instruction;

use super::Coder;
use super::estimate::Pace;
use super::obstacles::{first_wide, too_wide};
use crate::diagnostics::counted;
use crate::ir::{Elem, Graph, IntTy, Loop, Op, Range, Role, Ty};
use body::Body;
use stages::Stage;

/// Emits `nest` in packed arithmetic and says how, or emits nothing and says why.
pub fn take(code: &mut Coder, nest: &Loop) -> Result<String, String> {
    if let Some(how) = dots::take(code, nest) {
        return Ok(how);
    }
    packed(code, nest).or_else(|reason| code.in_two_passes(nest, packed).ok_or(reason))
}

fn packed(code: &mut Coder, nest: &Loop) -> Result<String, String> {
    let narrowed = with_narrow_ends(code.graph, nest);
    let own = narrowed.as_ref().unwrap_or(nest);
    let (body, stages) = choose(code.graph, own, code.target.dual_issue)?;
    looping::emit(code, own, &body, &stages);
    let cycles = stages[0].cycles_per_iteration(code.target.dual_issue);
    code.notes.paces.insert(nest.index, Pace::Cycles(cycles));
    let Stage { block, schedule, style, .. } = &stages[0];
    let elements = body.terms.streams.iter().map(|stream| code.graph.place_type(stream.access));
    let bits = if style.packs { elements.map(Elem::bits).fold(16, u32::min) } else { 32 };
    let (lanes, iterations, instructions) = (32 / bits, block.iterations, schedule.instructions);
    let lanes = counted(lanes as usize, "lane", "lanes");
    Ok(format!(
        "dsp, {lanes} of {bits} bits; {iterations} iterations in {instructions} instructions"
    ))
}

/// A copy of `nest` whose ends fit a word, if they may not and its index does. Only the ends of an
/// empty loop can lie outside the range of its index.
fn with_narrow_ends(graph: &mut Graph, nest: &Loop) -> Option<Loop> {
    let ((lo, hi), values) = (graph.loop_bounds(nest.index), graph[nest.index].range);
    let ends = Range::new(values.lo, values.hi.saturating_add(1));
    let would_fit = IntTy::I32.range().contains(ends.union(ends.sub(ends)));
    (would_fit && !body::has_narrow_ends(graph, nest)).then_some(())?;
    let [lo, hi] = [lo, hi].map(|end| {
        let raised = graph.with_int(Op::Max, end, ends.lo);
        graph.with_int(Op::Min, raised, ends.hi)
    });
    Some(graph.part_of_loop(nest, lo, hi, nest.role))
}

fn choose(graph: &mut Graph, nest: &Loop, dual_issue: bool) -> Result<(Body, Vec<Stage>), String> {
    let mut body = Body::of(graph, nest)?;
    let (lo, hi) = graph.loop_bounds(nest.index);
    let count = graph.difference_range(hi, lo).max(Range::exactly(0));
    if count.hi < block::GROUP.into() {
        return Err(format!("it has fewer than {} iterations", block::GROUP));
    }
    // With no access of its own, it would only pack what scalar code has worked out.
    // The same goes for what follows a layer's sums, where the dear part would be the scalar one.
    let is_pointless = body.terms.streams.is_empty() || nest.role == Role::Endings;
    let stages = match body.obstacle.is_some() && is_pointless {
        true => Vec::new(),
        false => stages::stages(&mut body, count, nest.role, dual_issue),
    };
    match body.obstacle {
        _ if !stages.is_empty() => Ok((body, stages)),
        Some(node) if matches!(graph[node].op, Op::Load { .. }) => {
            Err(format!("`{}` must be read one element at a time", graph.show(node)))
        }
        Some(node) if graph[node].ty == Ty::Int && first_wide(graph, node).is_some() => {
            Err(too_wide(graph, node))
        }
        Some(node) => Err(format!("no packed instruction computes `{}`", graph.show_briefly(node))),
        None => {
            Err("its values are too wide, or lie too far apart, for packing them to pay".into())
        }
    }
}
