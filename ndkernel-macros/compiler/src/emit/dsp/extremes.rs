//! The minimum and maximum of floats, at one `vminnm` or `vmaxnm` a term.
//!
//! Those instructions skip a quiet NaN, but lose their other operand to a signalling one. That
//! raises the FPU's invalid-operation flag, and so does converting any NaN to an integer, which is
//! added where a NaN has to win. If the flag is up after the loop, the extremes are found again by
//! comparisons.
//!
//! A number too large for an `i32` raises it too, which costs only time. `vcmpe` would not, but
//! `asm!` cannot tell LLVM that the FPU's condition flags change, and LLVM keeps results there.

use super::print::{Placing, U32};
use super::scalar::on_floats;
use crate::emit::Coder;
use crate::ir::*;
use crate::target::Fpu;
use crate::vector::VectorLoop;
use proc_macro2::TokenStream;
use quote::quote;

const LOWER: Math = Math { name: "vminnm", arity: 2 };
const HIGHER: Math = Math { name: "vmaxnm", arity: 2 };
const WATCHED: Math = Math { name: "watched", arity: 1 };
/// Fewer terms than this do not repay reading and writing the flag.
const SHORTEST: i128 = 8;

/// `node`, if it is one of the steps that only `float_extremes` makes.
pub fn watched_step(code: &mut Coder, node: NodeId) -> Option<TokenStream> {
    let Op::Math(math @ (LOWER | HIGHER | WATCHED)) = code.graph[node].op else { return None };
    let operands: Vec<_> =
        code.graph[node].args.clone().iter().map(|&arg| code.part(arg, Elem::F32)).collect();
    Some(match &operands[..] {
        [value] => {
            quote!({ core::arch::asm!("vcvt.s32.f32 {}, {}", lateout(sreg) _, in(sreg) #value, options(nomem, nostack)); #value })
        }
        _ => on_floats(code, math.name, &operands, Elem::F32, Placing::Fixed),
    })
}

/// If `nest` finds extremes of `f32`, emits it, with `emit` for the loop that does the work.
pub fn float_extremes<T>(
    code: &mut Coder,
    nest: &Loop,
    emit: impl FnOnce(&mut Coder, &Loop) -> T,
) -> Option<T> {
    let graph = &mut *code.graph;
    (code.target.fpu == Fpu::V5
        && code.target.float_operands
        && graph.count_range(&[nest.index]).hi >= SHORTEST)
        .then_some(())?;
    let (mut totals, changed) =
        (VectorLoop::of(graph, nest).ok()?.totals, graph.changed_by(&nest.body));
    totals.retain(|total| {
        let own = |stmt: &&Stmt| matches!(**stmt, Stmt::Set { place, .. } if place == total.place);
        matches!(total.op, Op::Min | Op::Max | Op::NanMin | Op::NanMax)
            && graph[total.place].ty == Ty::F32
            && graph.is_invariant(total.term, &changed)
            && nest.body.iter().filter(own).count()
                == statements(&nest.body).into_iter().filter(own).count()
    });
    totals.first()?;

    let (mut before, mut body, mut quick, mut careful) =
        (vec![], nest.body.clone(), vec![], vec![]);
    for total in totals {
        let ((local, part), combine) =
            (graph.variable("extreme", Ty::F32, Range::BIT), Some(total.op));
        before.push(Stmt::bind(local, graph.identity(total.op, total.place)));
        for stmt in &mut body {
            if let Stmt::Set { place, mut value, .. } = *stmt
                && place == total.place
            {
                if matches!(total.op, Op::Min | Op::Max) {
                    value = graph.unary(Op::Math(WATCHED), value);
                }
                let step = if matches!(total.op, Op::Min | Op::NanMin) { LOWER } else { HIGHER };
                *stmt = Stmt::set(part, graph.binary(Op::Math(step), part, value));
            }
        }
        quick.push(Stmt::Set { place: total.place, combine, value: part });
        careful.push(Stmt::Set { place: total.place, combine, value: total.term });
    }
    let (lo, hi) = graph.loop_bounds(nest.index);
    let was_quiet = code.notes.go_quiet();
    code.statements(&before);
    code.notes.speak(was_quiet);
    code.push(quote! {
        core::arch::asm!("vmrs {0}, fpscr", "bic {0}, {0}, #1", "vmsr fpscr, {0}", out(reg) _, options(nomem, nostack));
    });
    let result = emit(code, &nest.like(nest.index, nest.role, body));

    let (flags, was_quiet) = (code.fresh("flags"), code.notes.go_quiet());
    let quick = code.block(|code| code.statements(&quick));
    let careful =
        code.block(|code| code.scalar_loop(&nest.like(nest.index, nest.role, careful), lo, hi));
    code.notes.speak(was_quiet);
    code.push(quote! {
        let #flags: #U32;
        core::arch::asm!("vmrs {}, fpscr", out(reg) #flags, options(nomem, nostack, preserves_flags));
        if #flags & 1 == 0 { #quick } else { #careful }
    });
    Some(result)
}
