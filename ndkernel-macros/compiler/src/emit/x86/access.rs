//! Loads and stores. Accesses that step over each other, such as channels, share whole vectors.

use super::registers::{Registers, Vectors};
use crate::analysis::walk::Walk;
use crate::ir::*;
use crate::vector::Group;
use proc_macro2::TokenStream;
use quote::quote;

/// A group of accesses, with what the code reaches them through.
#[derive(Clone)]
pub(super) struct Window {
    pub group: Group,
    pub bits: u32,
    /// To the first member, in the loop's first iteration.
    pub pointer: TokenStream,
}

impl Window {
    /// Whether its two members can be taken as the halves of lanes that are twice as wide.
    pub fn is_pair(&self) -> bool {
        self.group.step == 2 && self.bits < 32
    }
}

pub(super) fn windows(
    graph: &mut Graph,
    mut accesses: Vec<NodeId>,
    index: NodeId,
) -> Result<Vec<Window>, String> {
    let mut windows = Vec::new();
    while let Some(&any) = accesses.first() {
        let bits = graph.place_type(any).bits();
        let group = match Group::of(graph, any, &accesses, index) {
            _ if bits > 32 => Err("has 64-bit elements"),
            Some(group) if !matches!(group.members.len(), 5 | 7) => Ok(group),
            _ if graph.walk(any, index) == Walk::Gather => Err("is a gather"),
            _ => Err("does not move by a few elements at a time"),
        };
        let group = group.map_err(|reason| format!("`{}` {reason}", graph.show(any)))?;
        accesses.retain(|&access| group.position(access).is_none());
        windows.push(Window { group, bits, pointer: TokenStream::new() });
    }
    Ok(windows)
}

/// The window that `access` is in, and its place there.
pub(super) fn find(windows: &[Window], access: NodeId) -> (usize, usize) {
    let place = |(at, window): (usize, &Window)| Some((at, window.group.position(access)?));
    windows.iter().enumerate().find_map(place).expect("each access has a window")
}

impl Vectors<'_, '_> {
    /// The lowest address of `window` in the iterations in hand.
    fn start(&mut self, window: &Window) -> TokenStream {
        let bytes = window.group.step as isize * (window.bits / 8) as isize;
        let back = if bytes < 0 { self.flow.lanes() as isize - 1 } else { 0 };
        let (pointer, done) = (&window.pointer, &self.done);
        self.code.bind("at", quote!(#pointer.byte_offset((#done + #back) * #bytes)))
    }

    /// The memory of a window of loads, as it lies.
    pub fn raw(&mut self, at: usize) -> Registers {
        if let Some(known) = self.read.get(&at) {
            return known.clone();
        }
        let window = self.flow.loads[at].clone();
        let (start, count) =
            (self.start(&window), self.count(window.bits) * window.group.members.len());
        let offsets = (0..count as isize).map(|register| 32 * register);
        let raw: Registers =
            offsets.map(|offset| self.helper("load", &[&start, &quote!(#offset)])).collect();
        self.read.insert(at, raw.clone());
        raw
    }

    /// `access` in lanes of `bits`, which are no narrower than its floor.
    pub fn load(&mut self, access: NodeId, bits: u32) -> Registers {
        let (at, member) = find(&self.flow.loads, access);
        let (window, elem) = (self.flow.loads[at].clone(), self.code.graph.place_type(access));
        let signed = matches!(elem, Elem::Int(ty) if ty.signed);
        let (mut value, mut width) = (Registers::new(), window.bits);
        if window.group.step == 1 && bits > width && !self.flow.interleaved {
            let (start, bytes) = (self.start(&window), (32 * width / bits) as isize);
            let part = if bytes == 16 { "load_half" } else { "load_quarter" };
            let extend = format!("cvtep{}{width}_epi{bits}", if signed { 'i' } else { 'u' });
            for offset in (0..self.count(bits) as isize).map(|register| bytes * register) {
                let part = self.helper(part, &[&start, &quote!(#offset)]);
                value.push(self.intrinsic(&extend, &[&part]));
            }
            width = bits;
        } else if window.is_pair() {
            let raw = self.raw(at);
            value = raw.iter().map(|raw| self.half(raw, width, member == 1, signed)).collect();
            width *= 2;
        } else {
            let raw = self.raw(at);
            value = self.unzipped(raw, window.group.members.len(), member, width);
            if window.group.step < 0 {
                value = self.reversed(&value, width);
            }
        }
        if elem == Elem::Bool {
            let zero = self.constant(0, width);
            value = self.each(&format!("cmpgt_epi{width}"), &[&value, &zero]);
        }
        self.resized(value, self.lane_range(access), width, bits)
    }

    fn reversed(&mut self, value: &Registers, bits: u32) -> Registers {
        value.iter().rev().map(|register| self.sized("reverse", bits, &[register])).collect()
    }

    /// Every `step`th lane of `mixed`, from the lane `member`.
    fn unzipped(&mut self, mixed: Registers, step: usize, member: usize, bits: u32) -> Registers {
        let Some(ways) = [2, 3].into_iter().find(|&ways| step.is_multiple_of(ways)) else {
            return mixed;
        };
        let mut fewer = Registers::new();
        for group in mixed.chunks(ways) {
            let parts = self.sized(&format!("unzip{ways}"), bits, &Vec::from_iter(group));
            let wanted = member % ways;
            fewer.push(quote!(#parts[#wanted]));
        }
        self.unzipped(fewer, step / ways, member / ways, bits)
    }

    /// A lane of each of `members` in turn.
    fn zipped(&mut self, members: Vec<Registers>, bits: u32) -> Registers {
        let Some(ways) = [2, 3].into_iter().find(|&ways| members.len().is_multiple_of(ways)) else {
            return members.concat();
        };
        let every = |first| members.iter().skip(first).step_by(ways).cloned().collect();
        let parts: Vec<_> = (0..ways).map(|first| self.zipped(every(first), bits)).collect();
        let mut mixed = Registers::new();
        for at in 0..parts[0].len() {
            let group: Vec<_> = parts.iter().map(|part| &part[at]).collect();
            let all = self.sized(&format!("zip{ways}"), bits, &group);
            mixed.extend((0..ways).map(|at| quote!(#all[#at])));
        }
        mixed
    }

    /// Computes every value that is stored, and then stores them.
    pub fn store_all(&mut self) {
        let mut pending = TokenStream::new();
        for window in self.flow.stores.clone() {
            let mut members = Vec::new();
            for place in window.group.members.iter().flatten() {
                let mut value = self.vector(self.flow.stored[place], window.bits);
                if self.code.graph.place_type(*place) == Elem::Bool {
                    value = self.each("abs_epi8", &[&value]);
                }
                if window.group.step < 0 {
                    value = self.reversed(&value, window.bits);
                }
                members.push(value);
            }
            let (mixed, start) = (self.zipped(members, window.bits), self.start(&window));
            let rt = &self.code.rt;
            for (offset, register) in (0isize..).step_by(32).zip(mixed) {
                pending.extend(quote!(#rt::x86::store(#start, #offset, #register);));
            }
        }
        self.code.push(pending);
    }
}
