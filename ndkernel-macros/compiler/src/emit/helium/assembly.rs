//! An allocated program as the text and the operands of an `asm!` block.

use super::homes::{Allocated, FRAME, Home};
use super::machine::*;
use super::text;
use crate::emit::Coder;
use crate::emit::coder::{Value, base_of};
use crate::ir::{Elem, IntTy, Ty};
use proc_macro2::TokenStream;
use quote::quote;

const WORD: Elem = Elem::Int(IntTy::U32);

fn lines(program: &Allocated) -> Vec<String> {
    let mut lines = Vec::new();
    for block in &program.blocks {
        lines.extend(block.label.map(|label| format!("{label}:")));
        lines.extend(text::lines(&block.insts));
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

/// Emits the block, after which the nodes of its outputs have values.
pub fn emit(code: &mut Coder, program: &Allocated) {
    let (frame, words) = (code.fresh("frame"), program.frame_words);
    let mut operands = Vec::new();
    if words > 0 {
        let name = FRAME.name();
        code.push(quote!(let mut #frame = [core::mem::MaybeUninit::<u32>::uninit(); #words];));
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
    code.push(quote!(core::arch::asm!(#text, #(#operands,)* #options); #after));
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
