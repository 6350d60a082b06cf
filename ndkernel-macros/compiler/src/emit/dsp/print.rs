//! Words as Rust. In a loop each is one `asm!` block, which keeps its place. Elsewhere, what Rust has
//! an operator for is left for LLVM to fold and to move.

use super::block::Write;
use super::encode::Encoding;
use super::opcode::Opcode;
use super::term::{Spot, Step, Stream};
use super::word::{Inst, Word, Words};
use crate::emit::{Coder, private};
use crate::ir::{Elem, IntTy, NodeId, Op, Ty};
use proc_macro2::{Ident, Literal, TokenStream};
use quote::quote;
use std::collections::HashMap;

pub const I32: Elem = Elem::Int(IntTy::I32);
pub const U32: Elem = Elem::Int(IntTy::U32);
pub const U64: Elem = Elem::Int(IntTy { bits: 64, signed: false });

/// Whether LLVM may move, merge or drop an instruction.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Placing {
    Free,
    Fixed,
}

/// An expression for the result `{r}` of `text`, in registers of `class`.
pub fn assembly(
    text: &str,
    class: &str,
    operands: &[TokenStream],
    result: Elem,
    placing: Placing,
) -> TokenStream {
    let (name, class) = (private("result"), private(class));
    let direction = if text.contains('\n') { quote!(out) } else { quote!(lateout) };
    let pure = (placing == Placing::Free).then(|| quote!(pure,));
    quote!({
        let #name: #result;
        core::arch::asm!(#text, #(in(#class) #operands,)* r = #direction(#class) #name, options(#pure nomem, nostack));
        #name
    })
}

pub struct Pointer {
    /// A `*mut u8`.
    pub name: Ident,
    /// The bytes that it moves in an iteration, as an `i32`.
    pub step: TokenStream,
    /// The offset in its stream that it points to.
    pub home: i64,
}

impl Pointer {
    pub fn declare(code: &mut Coder, stream: Stream, home: i64) -> Self {
        let (name, address, ahead) =
            (code.fresh("cursor"), code.address(stream.access), (home - stream.origin) as i32);
        code.push(quote!(let mut #name = #address.cast::<u8>().wrapping_offset(#ahead as isize);));
        let step = match stream.step {
            Step::Bytes(bytes) => code.graph.int(bytes.into()),
            Step::Stride(node) => node,
        };
        Self { name, step: code.offset(step), home }
    }
}

/// The variables that last from one block of a loop to the next.
#[derive(Default)]
pub struct Registers {
    /// One for each stream.
    pub pointers: Vec<Pointer>,
    /// The `i32` count of iterations that the pointers have not moved by, if they stand still.
    pub passed: Option<Ident>,
    pub totals: Vec<Ident>,
    /// The loop's index, and the `i32` that holds its value at the start of the block.
    pub position: Option<(NodeId, Ident)>,
}

pub struct Printer<'a> {
    words: &'a Words,
    registers: &'a Registers,
    /// The bytes that each pointer has moved since the start of the block.
    pub moved: HashMap<usize, i64>,
    /// What has been emitted, and the variables for words from the block before.
    pub names: HashMap<Word, TokenStream>,
    positions: HashMap<i64, NodeId>,
}

impl<'a> Printer<'a> {
    pub fn new(words: &'a Words, registers: &'a Registers) -> Self {
        let (moved, names, positions) = Default::default();
        Self { words, registers, moved, names, positions }
    }

    fn address(&self, Spot { stream, strides, offset }: Spot) -> TokenStream {
        let (Pointer { name, step, home }, strides) =
            (&self.registers.pointers[stream], strides as i32);
        let offset = (offset - home - self.moved.get(&stream).unwrap_or(&0)) as i32;
        let row =
            (strides != 0).then(|| quote!(.wrapping_offset(#step.wrapping_mul(#strides) as isize)));
        let passed = self.registers.passed.iter();
        quote!(#name #(.wrapping_offset(#step.wrapping_mul(#passed) as isize))* #row.wrapping_offset(#offset as isize))
    }

    /// Emits whatever `word` still needs, wherever LLVM likes, and gives its name.
    pub fn value(&mut self, code: &mut Coder, word: Word) -> TokenStream {
        if !self.names.contains_key(&word) {
            let tokens = self.expression(code, word, Placing::Free);
            self.names.insert(word, code.bind("w", tokens));
        }
        self.names[&word].clone()
    }

    fn values(&mut self, code: &mut Coder, words: &[Word]) -> Vec<TokenStream> {
        words.iter().map(|&word| self.value(code, word)).collect()
    }

    /// Emits `word` here.
    pub fn place(&mut self, code: &mut Coder, word: Word, encoding: Option<&Encoding>) {
        let tokens = match encoding {
            Some(encoding) => self.instruction(code, encoding, Placing::Fixed),
            None => self.expression(code, word, Placing::Fixed),
        };
        self.names.insert(word, code.bind("w", tokens));
    }

    pub fn write(&mut self, code: &mut Coder, Write { spot, bits, word }: Write) {
        let (address, value) = (self.address(spot), self.value(code, word));
        let ty = Elem::Int(IntTy { bits, signed: false });
        code.push(quote!(#address.cast::<#ty>().write_unaligned(#value as #ty);));
    }

    fn instruction(
        &mut self,
        code: &mut Coder,
        encoding: &Encoding,
        placing: Placing,
    ) -> TokenStream {
        assembly(&encoding.text, "reg", &self.values(code, &encoding.operands), U32, placing)
    }

    fn expression(&mut self, code: &mut Coder, word: Word, placing: Placing) -> TokenStream {
        match self.words[word] {
            Inst::Const(value) => {
                let literal = u32::try_from(value)
                    .map_or(Literal::u64_suffixed(value), Literal::u32_suffixed);
                quote!(#literal)
            }
            Inst::Uniform(node) => as_word(code, node),
            Inst::Foreign { node, iteration, .. } => {
                let node = self.in_iteration(code, node, iteration);
                as_word(code, node)
            }
            Inst::Load(spot, ty) => {
                let (address, ty) = (self.address(spot), Elem::Int(ty));
                quote!(#address.cast::<#ty>().read_unaligned() as u32)
            }
            Inst::Position => {
                let position = self.registers.position.iter().map(|position| &position.1);
                quote!(#(#position)* as u32)
            }
            Inst::Previous(_) => self.names[&word].clone(),
            Inst::Carried(at) => {
                let total = &self.registers.totals[at];
                quote!(#total)
            }
            Inst::Op(opcode, ref args) => in_rust(opcode, &self.values(code, args), placing)
                .unwrap_or_else(|| {
                    let encoding =
                        self.words.encode(word, &[]).expect("an operator or an instruction");
                    self.instruction(code, &encoding, placing)
                }),
        }
    }

    fn in_iteration(&mut self, code: &mut Coder, node: NodeId, iteration: i64) -> NodeId {
        let Some((index, position)) = &self.registers.position else { return node };
        let (ahead, range) = (iteration as i32, code.graph[*index].range);
        let import = || code.import(quote!(#position.wrapping_add(#ahead)), Ty::Int, range);
        let at = *self.positions.entry(iteration).or_insert_with(import);
        code.graph.replace(node, *index, at)
    }
}

fn in_rust(opcode: Opcode, args: &[TokenStream], placing: Placing) -> Option<TokenStream> {
    let [a, b, c, d] = [0, 1, 2, 3].map(|at| args.get(at));
    Some(match opcode {
        Opcode::Add => quote!(#a.wrapping_add(#b)),
        Opcode::Sub => quote!(#a.wrapping_sub(#b)),
        Opcode::Mul => quote!(#a.wrapping_mul(#b)),
        Opcode::And => quote!(#a & #b),
        Opcode::Or => quote!(#a | #b),
        Opcode::Xor => quote!(#a ^ #b),
        Opcode::Shl => quote!(#a.wrapping_shl(#b)),
        Opcode::Lsr => quote!(#a.wrapping_shr(#b)),
        Opcode::Asr => quote!((#a as i32).wrapping_shr(#b) as u32),
        Opcode::Field { at, ty } => {
            let ty = Elem::Int(ty);
            quote!((#a >> #at) as #ty as u32)
        }
        Opcode::Choose(ty @ IntTy { bits: 32, .. }) => {
            let ty = Elem::Int(ty);
            quote!(if (#a as #ty) >= (#b as #ty) { #c } else { #d })
        }
        Opcode::AddProductsLong => {
            let ([low, high], pure) =
                (["low", "high"].map(private), (placing == Placing::Free).then(|| quote!(pure,)));
            quote!({
                let (mut #low, mut #high) = (#a as u32, (#a as u64 >> 32) as u32);
                core::arch::asm!("smlald {}, {}, {}, {}", inlateout(reg) #low, inlateout(reg) #high,
                    in(reg) #b, in(reg) #c, options(#pure nomem, nostack));
                (#high as u64) << 32 | #low as u64
            })
        }
        Opcode::AddProductLong { signed } => {
            let ty = Elem::Int(IntTy { bits: 32, signed });
            quote!((#a as u64).wrapping_add((#b as #ty as u64).wrapping_mul(#c as #ty as u64)))
        }
        Opcode::AddLong => quote!((#a as u64).wrapping_add(#b as u64)),
        Opcode::Window(at) => quote!((#a as i64 >> #at) as u32),
        _ => return None,
    })
}

fn as_word(code: &mut Coder, node: NodeId) -> TokenStream {
    let node = match code.graph[node].ty {
        Ty::Bool => code.graph.make(Op::Convert, &[node], Ty::Int),
        _ => node,
    };
    code.value(node, U32)
}
