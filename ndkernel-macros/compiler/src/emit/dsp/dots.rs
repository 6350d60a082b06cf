//! Three dot products of bytes that share one operand, as a whole loop in one `asm!` block.
//!
//! Such a loop needs every register. Left to allocate them, LLVM spills in it or not according to
//! the loops around it, and has none to spare for the order that keeps both pipelines busy.

use super::print::U32;
use crate::analysis::walk::Walk;
use crate::emit::Coder;
use crate::emit::estimate::Pace;
use crate::ir::*;
use crate::vector::VectorLoop;
use quote::quote;

/// The terms of each sum in one turn of the loop.
const TURN: i128 = 8;
const CYCLES_A_TERM: f64 = 3.0;

/// `r0` walks the shared bytes and `r1` the first row, rows are `r2` apart, and the sums are in `r3`
/// to `r5`. No register is left for the end, so that waits on the stack. `A` and `W` stand for the
/// widening of each kind of byte. On an M7 a widening must start a cycle, and a load or a
/// multiply-add can follow it.
const LOOP: &str = "\
str lr, [sp, #-8]!
2:
ldr r8, [r0], #4
ldr r10, [r1, r2]
A r11, r8
ldr r12, [r1, r2, lsl #1]
W lr, r10
W r10, r10, ror #8
A r8, r8, ror #8
smlad r4, lr, r11, r4
W lr, r12
smlad r4, r10, r8, r4
W r10, r12, ror #8
ldr r12, [r1], #4
smlad r5, lr, r11, r5
W lr, r12
smlad r5, r10, r8, r5
W r10, r12, ror #8
ldr r12, [r0], #4
smlad r3, lr, r11, r3
A lr, r12
ldr r11, [r1, r2]
A r12, r12, ror #8
smlad r3, r10, r8, r3
W r10, r11
W r8, r11, ror #8
ldr r11, [r1, r2, lsl #1]
smlad r4, r10, lr, r4
W r10, r11
smlad r4, r8, r12, r4
W r8, r11, ror #8
ldr r11, [r1], #4
smlad r5, r10, lr, r5
W r10, r11
smlad r5, r8, r12, r5
W r8, r11, ror #8
ldr r11, [sp]
cmp r0, r11
smlad r3, r10, lr, r3
smlad r3, r8, r12, r3
bne 2b
add sp, #8";

/// Emits `nest` and says how, if it is such a loop over whole turns.
pub fn take(code: &mut Coder, nest: &Loop) -> Option<String> {
    let graph = &mut *code.graph;
    let (lo, hi) = graph.loop_bounds(nest.index);
    let count = graph.gap(hi, lo, 0);
    let is_whole = Range::new(TURN, i32::MAX.into()).contains(graph[count].range)
        && graph.is_multiple(count, TURN)
        && nest.body.len() == 3;
    let flow = VectorLoop::of(graph, is_whole.then_some(nest)?).ok()?;
    (flow.stores.is_empty() && flow.searches.is_empty()).then_some(())?;
    let (shared, rows) = operands(graph, &flow)?;

    let widening =
        |read: NodeId| if graph.place_type(read).range().lo < 0 { "sxtb16" } else { "uxtb16" };
    let text = LOOP.replace('A', widening(shared)).replace('W', widening(rows[0]));
    let firsts = [shared, rows[0], rows[1]].map(|read| graph.replace(read, nest.index, lo));
    firsts.iter().all(|&first| matches!(graph[first].op, Op::Load { .. })).then_some(())?;
    let [shared, first, second] = firsts.map(|first| code.address(first));
    let count = code.value(count, U32);
    let sums = [(); 3].map(|()| code.fresh("total"));
    let starts = Vec::from_iter(flow.totals.iter().map(|total| code.value(total.place, U32)));
    let [a, b, c] = &sums;
    code.push(quote! {
        #(let mut #sums: u32 = #starts;)*
        core::arch::asm!(
            #text,
            inout("r0") #shared as u32 => _,
            inout("r1") #first as u32 => _,
            in("r2") (#second as u32).wrapping_sub(#first as u32),
            inout("r3") #a, inout("r4") #b, inout("r5") #c,
            out("r8") _, out("r10") _, out("r11") _, out("r12") _,
            inout("lr") (#shared as u32).wrapping_add(#count) => _,
            options(readonly),
        );
    });
    for (total, sum) in flow.totals.iter().zip(&sums) {
        let range = code.graph.place_type(total.place).range();
        let value = code.import(quote!(#sum), Ty::Int, range);
        code.statements(&[Stmt::set(total.place, value)]);
    }
    code.notes.paces.insert(nest.index, Pace::Cycles(CYCLES_A_TERM));
    Some(format!("dsp, 4 lanes of 8 bits; 3 dot products, {TURN} terms of each at a time"))
}

/// The read that the three sums of `flow` share, and their own, which are evenly spaced in one array.
fn operands(graph: &mut Graph, flow: &VectorLoop) -> Option<(NodeId, [NodeId; 3])> {
    let mut pairs = Vec::new();
    for total in &flow.totals {
        let Node { op: Op::Mul, ty: Ty::Int, ref args, .. } = graph[total.term] else {
            return None;
        };
        let pair = [args[0], args[1]];
        let is_row = |read: NodeId| {
            matches!(graph[read].op, Op::Load { guarded: false, .. })
                && matches!(graph.place_type(read), Elem::Int(IntTy { bits: 8, .. }))
                && graph.walk(read, flow.index) == Walk::Step(1)
        };
        let are_rows = pair.into_iter().all(is_row);
        (are_rows && total.op == Op::Add && graph[total.place].elem().bits() <= 32).then_some(())?;
        pairs.push(pair);
    }
    let pairs: [_; 3] = pairs.try_into().ok()?;
    let shared = pairs[0].into_iter().find(|read| pairs.iter().all(|pair| pair.contains(read)))?;
    let rows = pairs.map(|[a, b]| if a == shared { b } else { a });
    let gaps = |from: NodeId, to: NodeId| {
        let axes = graph[to].args.iter().zip(graph[from].args.iter());
        let gaps = axes.map(|(&to, &from)| graph.difference(to, from));
        gaps.collect::<Option<Vec<_>>>().filter(|_| graph.array_id(from) == graph.array_id(to))
    };
    (gaps(rows[0], rows[1])? == gaps(rows[1], rows[2])?).then_some((shared, rows))
}
