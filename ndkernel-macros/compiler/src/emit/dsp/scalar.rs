//! Single values that the DSP extension or the FPU computes better than the code LLVM would choose.

use super::clamp::saturation;
use super::encode::saturating;
use super::extremes::watched_step;
use super::lower::Lowering;
use super::print::{I32, Placing, Pointer, Printer, Registers, U32, assembly};
use super::select::{Selector, Style};
use super::term::Kind;
use crate::emit::Coder;
use crate::ir::*;
use crate::target::Fpu;
use crate::vector::idioms::{Clamp, Sum, right_shift, unassumed};
use proc_macro2::TokenStream;
use quote::quote;

/// An expression for `node`, and its type.
pub fn scalar_instruction(code: &mut Coder, node: NodeId) -> Option<(TokenStream, Elem)> {
    let Node { op, ty, traits, ref args, .. } = code.graph[node];
    match (op, ty) {
        (Op::Sat(to), _) if code.graph[args[0]].ty == Ty::F32 => converted(code, args[0], to),
        (_, Ty::F32) => {
            watched_step(code, node).or_else(|| float(code, node)).map(|tokens| (tokens, Elem::F32))
        }
        _ if !code.target.backend.is_simd() => None,
        (_, Ty::Bool) => test_of_bits(code, node).map(|tokens| (tokens, Elem::Bool)),
        // LLVM must see through whatever a loop's bounds and addresses are made of.
        _ if !traits.data => None,
        (Op::Sat(_) | Op::Min | Op::Max, Ty::Int) => clamped(code, node),
        (Op::Add | Op::Sub, Ty::Int) => packed_sum(code, node),
        _ => None,
    }
}

fn clamped(code: &mut Coder, node: NodeId) -> Option<(TokenStream, Elem)> {
    let Clamp { value, limits } = Clamp::of(code.graph, node)?;
    let fits = |node: NodeId| IntTy::I32.range().contains(code.graph[node].range);
    let to =
        saturation(code.graph[value].range, limits, 32).filter(|to| fits(value) && to.bits < 32)?;
    let shifted =
        right_shift(code.graph, value).filter(|&(inner, count)| fits(inner) && count < 32);
    let (value, shift) = shifted.unwrap_or((value, 0));
    Some((saturated(code.part(value, I32), shift, to), I32))
}

/// Whether an `f32` is between two positive literals, or its size is within one, from its bits.
/// The FPU is slow to hand over the result of each of its own.
fn test_of_bits(code: &mut Coder, node: NodeId) -> Option<TokenStream> {
    let graph = &*code.graph;
    // Floats that are not negative have the order of their bits, and every other has higher bits.
    let literal = |side: NodeId| match (graph[side].op, graph[side].ty) {
        (Op::Float(bits, _), Ty::F32) => {
            (1..=f32::INFINITY.to_bits()).contains(&bits).then_some(bits)
        }
        _ => None,
    };
    let ordered = |test: NodeId| match graph[test].op {
        Op::Compare(kind @ (Comparison::Less | Comparison::LessEqual)) => {
            Some((graph[test].args[0], u32::from(kind == Comparison::Less), graph[test].args[1]))
        }
        _ => None,
    };
    let (value, least, most, mask) = match (graph[node].op, &graph[node].args[..]) {
        (Op::And, &[a, b]) => [(a, b), (b, a)].into_iter().find_map(|(lower, upper)| {
            let ((lo, above, value), (same, below, hi)) = (ordered(lower)?, ordered(upper)?);
            (value == same).then_some((value, literal(lo)? + above, literal(hi)? - below, u32::MAX))
        })?,
        _ => {
            let (size, below, hi) = ordered(node).filter(|test| graph[test.0].op == Op::Abs)?;
            (graph[size].args[0], 0, literal(hi)? - below, u32::MAX >> 1)
        }
    };
    let value = (least <= most).then(|| code.part(value, Elem::F32))?;
    let bits = code.bind("bits", quote!(#value.to_bits() & #mask));
    // LLVM joins such tests of a sign, where it would keep each comparison's flag apart.
    Some(quote!((#bits.wrapping_sub(#least) | #most.wrapping_sub(#bits)) as i32 >= 0))
}

fn saturated(value: TokenStream, shift: u32, to: IntTy) -> TokenStream {
    assembly(&saturating(shift, to), "reg", &[value], I32, Placing::Free)
}

/// The FPU's conversions saturate and send NaN to 0, as `sat` must, and can round on the way.
fn converted(code: &mut Coder, float: NodeId, to: IntTy) -> Option<(TokenStream, Elem)> {
    (code.target.fpu != Fpu::None && to.bits <= 32).then_some(())?;
    let rounding = match (code.graph[float].op, code.target.fpu) {
        // This rounds by the current mode, which Rust requires to be to nearest.
        (Op::Math(Math { name: "round", .. }), Fpu::V4) => Some("vcvtr"),
        (Op::Math(Math { name: "round", .. }), _) => Some("vcvtn"),
        (Op::Math(Math { name: "floor", .. }), Fpu::V5) => Some("vcvtm"),
        (Op::Math(Math { name: "ceil", .. }), Fpu::V5) => Some("vcvtp"),
        (Op::Math(Math { name: "trunc", .. }), _) => Some("vcvt"),
        _ => None,
    };
    let whole = if to == IntTy::U32 { U32 } else { I32 };
    let value = code.part(rounding.map_or(float, |_| code.graph[float].args[0]), Elem::F32);
    let value = match rounding {
        None | Some("vcvt") => quote!((#value as #whole)),
        Some(name) => {
            let name = format!("{name}.{}32", if whole == U32 { 'u' } else { 's' });
            on_floats(code, &name, &[value], whole, Placing::Free)
        }
    };
    Some((if to.bits < 32 { saturated(value, 0, to) } else { value }, whole))
}

/// The FPU instruction `name` on `operands`, of which a third is the one that it adds to.
pub fn on_floats(
    code: &Coder,
    name: &str,
    operands: &[TokenStream],
    result: Elem,
    placing: Placing,
) -> TokenStream {
    let (answer, count) = (crate::emit::private("answer"), operands.len());
    if !code.target.float_operands {
        let moves: String = (0..count).map(|at| format!("vmov s{at}, {{{at}}}\n")).collect();
        let text = format!(
            "{moves}{name}.f32 s2, s0{}\nvmov {{r}}, s2",
            if count > 1 { ", s1" } else { "" }
        );
        return quote!({
            let #answer: #result;
            core::arch::asm!(#text, #(in(reg) #operands,)* r = lateout(reg) #answer,
                out("s0") _, out("s1") _, out("s2") _, options(pure, nomem, nostack));
            #answer
        });
    }
    if let [a, b, added] = operands {
        let text = format!("{name}.f32 {{}}, {{}}, {{}}");
        return quote!({
            let mut #answer: f32 = #added;
            core::arch::asm!(#text, inlateout(sreg) #answer, in(sreg) #a, in(sreg) #b, options(pure, nomem, nostack));
            #answer
        });
    }
    let text = format!("{name}.f32 {{r}}, {{0}}{}", if count > 1 { ", {1}" } else { "" });
    assembly(&text, "sreg", operands, result, placing)
}

fn float(code: &mut Coder, node: NodeId) -> Option<TokenStream> {
    let (op, args) = (code.graph[node].op, code.graph[node].args.clone());
    let (name, needs) = match op {
        Op::Math(Math { name: "sqrt", .. }) => ("vsqrt", Fpu::V4),
        Op::Math(Math { name: "fma", .. }) => ("vfma", Fpu::V4),
        Op::Math(Math { name: "round", .. }) => ("vrintn", Fpu::V5),
        Op::Math(Math { name: "floor", .. }) => ("vrintm", Fpu::V5),
        Op::Math(Math { name: "ceil", .. }) => ("vrintp", Fpu::V5),
        Op::Math(Math { name: "trunc", .. }) => ("vrintz", Fpu::V5),
        Op::NanMin if code.target.float_operands => ("vminnm", Fpu::V5),
        Op::NanMax if code.target.float_operands => ("vmaxnm", Fpu::V5),
        Op::Add if code.keeps_order => ("vadd", Fpu::V4),
        Op::Sub if code.keeps_order => ("vsub", Fpu::V4),
        Op::Mul if code.keeps_order => ("vmul", Fpu::V4),
        _ => return None,
    };
    (code.target.fpu >= needs).then_some(())?;
    let operand = |&arg: &NodeId| {
        let value = code.part(arg, Elem::F32);
        // `vminnm` skips only a quiet NaN. Any arithmetic, itself included, makes a NaN quiet.
        let is_quiet = matches!(code.graph[arg].op, Op::NanMin | Op::NanMax | Op::Convert);
        match matches!(op, Op::NanMin | Op::NanMax) && !is_quiet {
            true => on_floats(code, "vmaxnm", &[value.clone(), value], Elem::F32, Placing::Free),
            false => value,
        }
    };
    let operands: Vec<_> = args.iter().map(operand).collect();
    let placing = if code.keeps_order { Placing::Fixed } else { Placing::Free };
    Some(on_floats(code, name, &operands, Elem::F32, placing))
}

/// The element that `node` is a copy of, if that cannot have changed since.
fn copied_element(code: &Coder, node: NodeId) -> Option<NodeId> {
    let graph = &*code.graph;
    let model = unassumed(graph, graph.model(node)?);
    let is_known = |dep: &Dep| matches!(dep, Dep::Array(_)) || code.bound.contains_key(dep);
    (matches!(graph[model].op, Op::Load { guarded: false, .. })
        && graph[model].deps.iter().all(is_known))
    .then_some(graph[model].bare)
}

/// Whether `sum` has four products or distances, or four neighbouring elements of one weight.
fn is_promising(graph: &mut Graph, sum: NodeId) -> bool {
    let terms = Sum::of(graph, sum).terms;
    let pairs =
        terms.iter().filter(|term| matches!(graph[term.0].op, Op::Mul | Op::AbsDiff)).count();
    let loads: Vec<_> =
        terms.iter().filter(|term| matches!(graph[term.0].op, Op::Load { .. })).collect();
    let is_row = |four: &[&(NodeId, i128)]| {
        four.iter().all(|term| term.1 == four[0].1)
            && graph.distance(four[0].0, four[3].0) == Some(3)
    };
    terms.len() <= 256 && (pairs >= 4 || loads.windows(4).any(is_row))
}

/// A written-out sum over neighbouring elements, such as a block match, by `usada8` or `smlad`.
fn packed_sum(code: &mut Coder, node: NodeId) -> Option<(TokenStream, Elem)> {
    let Node { range, traits, bare, .. } = code.graph[node];
    let whole = [IntTy::I32, IntTy::U32].into_iter().find(|ty| ty.range().contains(range))?;
    (!traits.pinned && is_promising(code.graph, bare)).then_some(())?;
    let graph = &*code.graph;
    // Elements that were read before a loop are read again as words, which LLVM moves back out.
    let copies = graph
        .reachable([bare])
        .into_iter()
        .filter_map(|part| Some((part, copied_element(code, part)?)));
    let (copies, graph) = (Vec::from_iter(copies), &mut *code.graph);
    let sum = Substitution::of(graph, copies).node(graph, bare);
    let varying =
        graph[sum].deps.iter().copied().filter(|dep| matches!(dep, Dep::Array(_))).collect();
    let mut lowering = Lowering::new(graph, None, varying, &[sum]);
    let (term, mut terms) = (lowering.term(sum), lowering.terms);
    (lowering.obstacle.is_none() && matches!(terms[term].kind, Kind::Sum(_))).then_some(())?;

    let [(scalar, ..), (packed, word, words)] = [Style::SCALAR, Style::PACKED].map(|style| {
        let mut selector = Selector::new(&mut terms, vec![term], style);
        let word = selector.scalar(term);
        (selector.words.pay(&[word]), word, selector.words)
    });
    (3 * packed <= 2 * scalar).then_some(())?;
    let pointers = terms.streams.iter().map(|&stream| Pointer::declare(code, stream, 0)).collect();
    let registers = Registers { pointers, ..Registers::default() };
    let (value, whole) = (Printer::new(&words, &registers).value(code, word), Elem::Int(whole));
    Some((quote!(#value as #whole), whole))
}
