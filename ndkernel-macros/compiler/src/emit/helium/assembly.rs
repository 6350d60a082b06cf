//! An allocated program as the text and the operands of an `asm!` block.

use super::homes::{Allocated, FRAME, Home};
use super::machine::*;
use crate::emit::Coder;
use crate::emit::coder::{Value, base_of};
use crate::ir::{Elem, IntTy, Ty};
use proc_macro2::TokenStream;
use quote::quote;

const WORD: Elem = Elem::Int(IntTy::U32);

pub fn lines(program: &Allocated) -> Vec<String> {
    let mut lines = Vec::new();
    for block in &program.blocks {
        lines.extend(block.label.map(|label| format!("{label}:")));
        let mut rest = &block.insts[..];
        while let [inst, after @ ..] = rest {
            let run =
                |insts: &[Inst]| insts.iter().take(4).take_while(|inst| inst.predicated).count();
            let (opening, body) = match (run(rest), run(after)) {
                (0, count @ 1..) if inst.text.starts_with("vcmp") => (
                    line(inst).replacen("vcmp", &format!("vp{}", "t".repeat(count)), 1),
                    &after[..count],
                ),
                (0, _) => (line(inst), &after[..0]),
                (count, _) => (format!("vps{}", "t".repeat(count)), &rest[..count]),
            };
            rest = &rest[body.len() + usize::from(!inst.predicated)..];
            lines.extend(opening.lines().map(str::to_owned).chain(body.iter().map(line)));
        }
    }
    // `asm!` cannot be told that P0 changes, and LLVM may be keeping a predicate there.
    if program.blocks.iter().flat_map(|block| &block.insts).any(Inst::sets_predicate) {
        lines.insert(0, "vstr p0, [sp, #-8]!".into());
        lines.push("vldr p0, [sp], #8".into());
    }
    // Every core with Helium has `wls` and `le`, but LLVM's `+mve` does not bring them along.
    lines.insert(0, ".arch_extension lob".into());
    lines
}

fn line(inst: &Inst) -> String {
    let names: Vec<_> = inst.operands.iter().map(|operand| operand.0.name()).collect();
    let mut text = match inst.kind {
        Kind::Copy if inst.operands[0].0.is_vector() => "vorr $0, $1, $1".to_owned(),
        Kind::Copy => "mov".to_owned(),
        _ => inst.text.clone(),
    };
    if !text.contains('$') && !names.is_empty() {
        let (mnemonic, last) = text.split_once(' ').map_or((&*text, None), |(a, b)| (a, Some(b)));
        let parts: Vec<_> = names.iter().map(String::as_str).chain(last).collect();
        text = format!("{mnemonic} {}", parts.join(", "));
    }
    for (at, (name, &(reg, _))) in names.iter().zip(&inst.operands).enumerate() {
        for lane in 0..4 {
            text = text.replace(&format!("${at}.{lane}"), &format!("s{}", 4 * reg.0 + lane));
        }
        text = text.replace(&format!("${at}"), name);
    }
    if let (Some(Memory { offset, writeback, .. }), Some(base)) = (inst.memory, names.last()) {
        let address = match writeback {
            Writeback::After if matches!(inst.kind, Kind::Group(_)) => format!("[{base}]!"),
            Writeback::After => format!("[{base}], #{offset}"),
            Writeback::Before => format!("[{base}, #{offset}]!"),
            Writeback::None if offset == 0 => format!("[{base}]"),
            Writeback::None => format!("[{base}, #{offset}]"),
        };
        text = text.replace('@', &address);
    }
    if inst.predicated {
        text.insert(text.find(['.', ' ']).unwrap_or(text.len()), 't');
    }
    text
}

/// Emits the block, after which the nodes of its outputs have values.
pub fn emit(code: &mut Coder, program: &Allocated) {
    let (frame, words) = (code.fresh("frame"), program.frame_words);
    let mut operands = Vec::new();
    if words > 0 {
        let name = FRAME.name();
        code.push(quote!(let mut #frame = [::core::mem::MaybeUninit::<u32>::uninit(); #words];));
        operands.push(quote!(in(#name) #frame.as_mut_ptr()));
    }
    let mut given = [const { None }; 24];
    for &(home, import) in &program.inputs {
        let value = imported(code, import);
        match home {
            Home::Register(reg) => given[reg.0] = Some(value),
            Home::Slot(slot) => code.push(quote!(#frame[#slot].write(#value);)),
        }
    }
    let (mut taken, mut after) = ([const { None }; 24], TokenStream::new());
    for &(home, node) in &program.outputs {
        let name = code.fresh("result");
        code.push(quote!(let #name: u32;));
        match home {
            Home::Register(reg) => taken[reg.0] = Some(quote!(#name)),
            Home::Slot(slot) => after.extend(quote!(#name = #frame[#slot].assume_init();)),
        }
        let elem = code.graph[node].elem();
        let tokens = if elem == Elem::F32 {
            quote!(f32::from_bits(#name))
        } else {
            quote!((#name as #elem))
        };
        code.bound.insert(code.graph.dep_of(node), Value { tokens, elem });
    }
    let insts = || program.blocks.iter().flat_map(|block| &block.insts);
    for reg in members(VECTORS | SCALARS) {
        let changed = reg == COUNTER || insts().any(|inst| inst.writes(reg));
        let (name, result) = (reg.name(), taken[reg.0].take().or(changed.then(|| quote!(_))));
        let halves = [2 * reg.0, 2 * reg.0 + 1].map(|half| format!("d{half}"));
        operands.push(match (&given[reg.0], result) {
            (None, None) => continue,
            _ if reg.is_vector() => quote!(#(out(#halves) _),*),
            (Some(value), Some(result)) => quote!(inout(#name) #value => #result),
            (Some(value), None) => quote!(in(#name) #value),
            (None, Some(result)) => quote!(out(#name) #result),
        });
    }
    let text = lines(program).join("\n").replace('{', "{{").replace('}', "}}");
    let reads_only = !insts().any(|inst| inst.memory.is_some_and(|memory| memory.stores));
    let options = reads_only.then(|| quote!(options(readonly)));
    code.push(quote!(::core::arch::asm!(#text, #(#operands,)* #options); #after));
}

/// As a `u32`.
fn imported(code: &mut Coder, import: Import) -> TokenStream {
    let rt = code.rt.clone();
    match import {
        Import::Value(node) if code.graph[node].ty == Ty::F32 => {
            let value = code.value(node, Elem::F32);
            quote!(#value.to_bits())
        }
        Import::Value(node) => code.value(node, WORD),
        Import::Address(array, offset) => {
            code.touched.insert(array);
            let (base, offset) = (base_of(array), code.value(offset, WORD));
            quote!((#base.wrapping_byte_offset(#offset as isize) as u32))
        }
        Import::Reciprocal(divisor) => {
            let divisor = code.value(divisor, WORD);
            quote!(#rt::lane_reciprocal(#divisor).0)
        }
        Import::ReciprocalShift(divisor) => {
            let divisor = code.value(divisor, WORD);
            quote!(#rt::lane_reciprocal(#divisor).1)
        }
    }
}
