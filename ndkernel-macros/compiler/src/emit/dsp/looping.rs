//! The loops round the blocks, and what comes before and after them.
//!
//! No access ever passes the end of an operand. What whole blocks leave is done by one more block
//! that overlaps the last, if iterations may be repeated, and otherwise by the scalar loop.

use super::block::Block;
use super::body::Body;
use super::print::{I32, Pointer, Printer, Registers, U32, U64};
use super::schedule::Action;
use super::stages::Stage;
use super::term::{Spot, Step, Stream};
use super::word::Inst;
use crate::emit::Coder;
use crate::ir::*;
use crate::vector::Search;
use proc_macro2::{Ident, TokenStream};
use quote::quote;

pub fn emit(code: &mut Coder, nest: &Loop, body: &Body, stages: &[Stage]) {
    let (lo, hi) = code.graph.loop_bounds(nest.index);
    let count = code.graph.gap(hi, lo, 0);
    let count = code.graph.with_int(Op::Max, count, 0);
    if !body.is_repeatable {
        return in_turn(code, nest, body, stages, (lo, count));
    }
    let (length, least) =
        (code.value(count, U32), stages[stages.len() - 1].block.iterations as u32);
    let packed =
        code.block(|code| Packed::start(code, nest, body, stages, (lo, count)).run(code, &length));
    let short = code.block(|code| code.scalar_loop(nest, lo, hi));
    code.push(quote!(if #length >= #least { #packed } else { #short }));
}

/// The first of some iterations that reach to the end of a loop, and their number.
type Span = (NodeId, NodeId);

/// Each stage takes what the one before leaves, so a row that the first one fills makes one test.
fn in_turn(code: &mut Coder, nest: &Loop, body: &Body, stages: &[Stage], (start, count): Span) {
    let hi = code.graph.loop_bounds(nest.index).1;
    let Some((first, rest)) = stages.split_at_checked(1) else {
        return code.scalar_loop(nest, start, hi);
    };
    let (length, size) = (code.value(count, U32), first[0].block.iterations as u32);
    let packed = code
        .block(|code| Packed::start(code, nest, body, first, (start, count)).run(code, &length));
    code.push(quote!(if #length >= #size { #packed }));
    code.forget(&code.graph.varying_in(nest));
    let left = code.graph.with_int(Op::Mod, count, size.into());
    let start = code.graph.binary(Op::Sub, hi, left);
    let rest = code.block(|code| in_turn(code, nest, body, rest, (start, left)));
    code.push(quote!(if #length % #size != 0 { #rest }));
}

struct Packed<'a> {
    body: &'a Body,
    stages: &'a [Stage],
    registers: Registers,
    position: Ident,
    /// Whether the whole loop is one block, so that LLVM may as well see every address.
    is_one_block: bool,
    /// Whether LLVM can see that it has few iterations, which tempts it to write them out.
    is_short: bool,
    /// The best searched term so far, and the start of the first block that had it, or `NOWHERE`.
    best: [Ident; 2],
}

/// A load or a store reaches 255 bytes behind its pointer, some of which a stencil needs.
const FURTHEST_BACK: i64 = 192;
const SHORT: i128 = 256;
/// No block starts here, as it would have no room.
const NOWHERE: i32 = i32::MAX;

impl<'a> Packed<'a> {
    fn start(
        code: &mut Coder,
        nest: &Loop,
        body: &'a Body,
        stages: &'a [Stage],
        (lo, count): Span,
    ) -> Self {
        let position = code.fresh("position");
        let first = code.value(lo, I32);
        code.push(quote!(let mut #position = #first;));
        let mut registers =
            Registers { position: Some((nest.index, position.clone())), ..Registers::default() };
        registers.passed = body.is_indexed().then(|| code.fresh("passed"));
        registers.passed.iter().for_each(|passed| code.push(quote!(let mut #passed = 0i32;)));
        // Unlike `lo` itself, this cannot fold an element of a table into a literal.
        let start = code.import(first, Ty::Int, IntTy::I32.range());
        for (at, &stream) in body.terms.streams.iter().enumerate() {
            let Stage { block, schedule, .. } = &stages[0];
            let spots = schedule.actions.iter().filter_map(|action| touched(block, action));
            let offsets =
                Vec::from_iter(spots.filter(|spot| spot.stream == at).map(|spot| spot.offset));
            let lowest = offsets.iter().copied().min().unwrap_or(0);
            let home = offsets.into_iter().find(|home| home - lowest <= FURTHEST_BACK).unwrap_or(0);
            let access = code.graph.replace(stream.access, nest.index, start);
            registers.pointers.push(Pointer::declare(code, Stream { access, ..stream }, home));
        }
        for (total, accumulator) in body.totals.iter().zip(&stages[0].block.accumulators) {
            let name = code.fresh("total");
            let first = match accumulator.identity {
                Some(identity) => quote!(#identity),
                None => code.value(total.place, if total.long { U64 } else { U32 }),
            };
            code.push(quote!(let mut #name = #first;));
            registers.totals.push(name);
        }
        let [best, found] = ["best", "found"].map(|name| code.fresh(name));
        if let Some((search, _)) = body.search {
            let first = code.value(search.best, search_type(code, search));
            code.push(quote!(let (mut #best, mut #found) = (#first, #NOWHERE);));
        }
        let is_one_block = code.graph[count].as_int() == Some(stages[0].block.iterations.into());
        let is_short = code.graph[count].as_int().is_none() && code.graph[count].range.hi < SHORT;
        Self { body, stages, registers, position, is_one_block, is_short, best: [best, found] }
    }

    fn run(&self, code: &mut Coder, count: &TokenStream) {
        let size = self.stages[0].block.iterations as u32;
        let first = self.stage(code, 0, count);
        match self.stages.len() {
            1 => code.push(first),
            _ => {
                let rest = self.stage(code, 1, &quote!((#count % #size)));
                code.push(quote!(if #count >= #size { #first } if #count % #size != 0 { #rest }));
            }
        }
        self.finish_totals(code);
        if let Some((search, _)) = self.body.search {
            self.finish_search(code, search);
        }
    }

    /// Moves the pointer of `stream` on by `iterations`, an `i32`.
    fn advance(&self, code: &mut Coder, stream: usize, iterations: &TokenStream) {
        let (Pointer { name, step, .. }, rt) = (&self.registers.pointers[stream], &code.rt);
        code.push(quote!(#name = #rt::pinned(#name.wrapping_offset(#step.wrapping_mul(#iterations) as isize));));
    }

    /// Moves on the position, and each pointer that has not `moved` yet.
    fn advance_rest(
        &self,
        code: &mut Coder,
        iterations: &TokenStream,
        moved: impl Fn(usize) -> bool,
    ) {
        if let Some(passed) = &self.registers.passed {
            code.push(quote!(#passed = #passed.wrapping_add(#iterations);));
            code.push(hidden(passed));
        } else {
            let unmoved = (0..self.registers.pointers.len()).filter(|&stream| !moved(stream));
            unmoved.for_each(|stream| self.advance(code, stream, iterations));
        }
        let position = &self.position;
        code.push(quote!(#position = #position.wrapping_add(#iterations);));
    }

    /// The loop of one stage over `count` iterations, which are at least a block if it is the first.
    fn stage(&self, code: &mut Coder, at: usize, count: &TokenStream) -> TokenStream {
        let Stage { block, schedule, .. } = &self.stages[at];
        let size = block.iterations as u32;
        code.block(|code| {
            let mut printer = Printer::new(&block.words, &self.registers);
            schedule.invariants.iter().for_each(|&word| drop(printer.value(code, word)));
            let columns = code.block(|code| {
                let mut first = Printer::new(&block.words, &self.registers);
                for (previous, _) in &schedule.columns {
                    let (name, value) =
                        (code.fresh("column"), first.value(code, block.first_columns[previous]));
                    code.push(quote!(let mut #name = #value;));
                    printer.names.insert(*previous, quote!(#name));
                }
            });
            let turn = code.block(|code| self.turn(code, &mut printer, &self.stages[at]));
            let [turns, left] = ["turns", "left"].map(|name| code.fresh(name));

            let rt = &code.rt;
            let mut turning = quote!(#columns loop {
                           #rt::keep_rolled();
                           #turn
            #turns = #turns.wrapping_sub(1);
                           if #turns == 0 { break; }
                       });
            if at > 0 {
                turning = quote!(if #turns != 0 { #turning });
            }
            code.push(quote!(let mut #turns = #count / #size;));
            if at > 0 || self.is_short {
                code.push(hidden(&turns));
            }
            if at + 1 < self.stages.len() || !self.body.is_repeatable {
                return code.push(turning);
            }
            let back = code.block(|code| {
                self.advance_rest(code, &quote!(#left.wrapping_sub(#size) as i32), |_| false)
            });
            code.push(quote! {
                let mut #left = #count % #size;
                loop {
                    #turning
                    if #left == 0 { break; }
                    #back
                    (#turns, #left) = (1, 0);
                }
            });
        })
    }

    fn turn(&self, code: &mut Coder, printer: &mut Printer, Stage { block, schedule, .. }: &Stage) {
        let iterations = block.iterations as i32;
        let columns: Vec<_> = schedule
            .columns
            .iter()
            .map(|(previous, next)| (printer.names[previous].clone(), *next))
            .collect();
        for action in &schedule.actions {
            match action {
                Action::Compute(word, encoding) => printer.place(code, *word, encoding.as_ref()),
                Action::Write(write) => printer.write(code, *write),
            }
            // Straight after an access at the pointer itself, moving it is part of that instruction.
            if let Some(Spot { stream, offset, .. }) = touched(block, action)
                && let Step::Bytes(step) = self.body.terms.streams[stream].step
                && offset == self.registers.pointers[stream].home
                && (step * block.iterations).abs() <= FURTHEST_BACK
                && !self.is_one_block
                && !self.body.is_indexed()
                && printer.moved.insert(stream, step * block.iterations).is_none()
            {
                self.advance(code, stream, &quote!(#iterations));
            }
        }
        for (name, next) in columns {
            let next = printer.value(code, next);
            code.push(quote!(#name = #next;));
        }
        for (name, accumulator) in self.registers.totals.iter().zip(&block.accumulators) {
            let next = printer.value(code, accumulator.next);
            code.push(quote!(#name = #next;));
        }
        if let Some(((search, _), extreme)) = self.body.search.zip(block.extreme) {
            let (extreme, ty) = (printer.value(code, extreme), search_type(code, search));
            let ([best, found], position) = (&self.best, &self.position);
            let beats = if search.op == Op::Max { quote!(>) } else { quote!(<) };
            code.push(quote!(if (#extreme as i32 as #ty) #beats #best { (#best, #found) = (#extreme as i32 as #ty, #position); }));
        }
        self.advance_rest(code, &quote!(#iterations), |stream| printer.moved.contains_key(&stream));
    }

    fn finish_totals(&self, code: &mut Coder) {
        let block = &self.stages[0].block;
        let mut printer = Printer::new(&block.words, &self.registers);
        for (total, accumulator) in self.body.totals.iter().zip(&block.accumulators) {
            let result = printer.value(code, accumulator.result);
            let (combine, range) = match accumulator.identity {
                Some(_) => {
                    (Some(total.op), IntTy::holding(self.body.terms[total.term].range).range())
                }
                None => (None, code.graph.place_type(total.place).range()),
            };
            let value = match code.graph[total.place].ty {
                Ty::Bool => code.import(quote!((#result & 1 != 0)), Ty::Bool, Range::BIT),
                _ if combine.is_some() && range.lo < 0 => {
                    code.import(quote!(#result as i32), Ty::Int, range)
                }
                _ => code.import(result, Ty::Int, range),
            };
            code.statements(&[Stmt::Set { place: total.place, combine, value }]);
        }
    }

    /// Finds the best term again within its block.
    fn finish_search(&self, code: &mut Coder, search: Search) {
        let ([best, found], ty) = (&self.best, search_type(code, search));
        let position = |code: &mut Coder| {
            code.import(quote!(#found), Ty::Int, code.graph[search.position].range)
        };
        let scan = code.block(|code| {
            let at = position(code);
            let term = code.graph.replace(search.term, search.position, at);
            let (term, rt) = (code.value(term, ty), code.rt.clone());
            code.push(quote!(if #term == #best { break; } #found = #found.wrapping_add(1); #rt::keep_rolled();));
        });
        let keep = code.block(|code| {
            let value = code.import(quote!(#best), Ty::Int, code.graph[search.term].range);
            let at = position(code);
            code.statements(&[Stmt::set(search.best, value), Stmt::set(search.at, at)]);
        });
        code.push(quote!(if #found != #NOWHERE { loop { #scan } #keep }));
    }
}

/// Makes LLVM forget what it knows of `variable`.
fn hidden(variable: &Ident) -> TokenStream {
    quote!(core::arch::asm!("/* {0} */", inout(reg) #variable, options(pure, nomem, nostack, preserves_flags));)
}

fn touched(block: &Block, action: &Action) -> Option<Spot> {
    match *action {
        Action::Write(write) => Some(write.spot),
        Action::Compute(word, _) => {
            if let Inst::Load(spot, _) = block.words[word] {
                Some(spot)
            } else {
                None
            }
        }
    }
}

fn search_type(code: &Coder, search: Search) -> Elem {
    let own = code.graph.place_type(search.best);
    if own.bits() < 32 { I32 } else { own }
}
