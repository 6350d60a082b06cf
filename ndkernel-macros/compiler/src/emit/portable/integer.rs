//! Integer operations. Each is computed in the narrowest type that holds it, or in a narrower one
//! still if only its low bits are wanted.

use super::value::{literal, operator};
use crate::emit::coder::{Coder, Value};
use crate::emit::private;
use crate::ir::*;
use crate::vector::expanded;
use crate::vector::idioms::right_shift;
use proc_macro2::TokenStream;
use quote::quote;

impl Coder<'_> {
    /// The type to compute a value of `range` in. Data stays narrow where LLVM can vectorise it.
    fn machine_type(&self, range: Range, data: bool) -> IntTy {
        let (narrowest, word) = (IntTy::holding(range), self.target.word);
        match data && !self.target.microcontroller {
            false if word.range().contains(range) => word,
            _ => narrowest,
        }
    }

    pub(super) fn working_type(&self, node: NodeId, wanted: IntTy) -> IntTy {
        let own = self.machine_type(self.graph[node].range, self.graph[node].traits.data);
        let wanted = self.machine_type(wanted.range(), true);
        if own.bits <= wanted.bits { own } else { wanted }
    }

    pub(super) fn common_type(&self, nodes: &[NodeId]) -> IntTy {
        let range = nodes.iter().map(|&node| self.graph[node].range).reduce(Range::union);
        self.machine_type(
            range.unwrap_or(Range::BIT),
            nodes.iter().any(|&node| self.graph[node].traits.data),
        )
    }

    /// `node` modulo the target's word, term by term, which is the form that LLVM can follow.
    pub(in crate::emit) fn offset(&mut self, node: NodeId) -> TokenStream {
        let (form, word) = (self.graph[node].linear.clone(), self.word());
        let number = |value| literal(Op::Int(value), word).unwrap_or_default();
        let mut sum = Vec::new();
        for &(atom, weight) in &form.terms {
            let term = match self.graph[atom].args[..] {
                [a, b] if self.graph[atom].op == Op::Mul && self.graph[atom].depth < 8 => {
                    let [a, b] = [a, b].map(|factor| self.offset(factor));
                    quote!(#a.wrapping_mul(#b))
                }
                _ => self.value(atom, word),
            };
            let factor = number(weight);
            sum.push(if weight == 1 { term } else { quote!(#term.wrapping_mul(#factor)) });
        }
        sum.extend((form.constant != 0 || sum.is_empty()).then(|| number(form.constant)));
        sum.into_iter().reduce(|sum, term| quote!(#sum.wrapping_add(#term))).unwrap_or_default()
    }

    pub(super) fn integer(&mut self, node: NodeId, ty: IntTy) -> Value {
        let (op, args, elem) = (self.graph[node].op, self.graph[node].args.clone(), Elem::Int(ty));
        let method = |name| private(&format!("wrapping_{name}"));
        let tokens = match op {
            Op::Add | Op::Sub | Op::Mul => {
                let [a, b] = [args[0], args[1]].map(|arg| self.part(arg, elem));
                let method = method(format!("{op:?}").to_lowercase());
                quote!(#a.#method(#b))
            }
            Op::And | Op::Or | Op::Xor => {
                let ([a, b], operator) =
                    ([args[0], args[1]].map(|arg| self.part(arg, elem)), operator(op));
                quote!(#a #operator #b)
            }
            Op::Neg | Op::Not => {
                let a = self.part(args[0], elem);
                if op == Op::Neg { quote!(#a.wrapping_neg()) } else { quote!(!#a) }
            }
            Op::Shl => self.shift(op, &args, ty),
            Op::Wrap(to) if to.bits < ty.bits => {
                return Value { tokens: self.part(args[0], Elem::Int(to)), elem: Elem::Int(to) };
            }
            Op::Wrap(_) => self.part(args[0], elem),
            Op::Sat(to) if self.graph[args[0]].ty.is_float() => {
                return self.saturated_float(args[0], to);
            }
            Op::Sat(IntTy::I32) if let Some(tokens) = self.saturating_sum(args[0]) => {
                return Value { tokens, elem: Elem::Int(IntTy::I32) };
            }
            Op::Rounded(_) if let Some(same) = expanded(self.graph, node) => self.part(same, elem),
            _ if let Some(tokens) = self.by_reciprocal(node) => {
                return Value { tokens, elem: Elem::Int(IntTy::U32) };
            }
            _ => return self.exactly(node),
        };
        Value { tokens, elem }
    }

    /// `value`, saturated to an `i32` without comparing two words, if it is a sum of two of them. A
    /// Q31 product is one: its high word, twice over, and one bit of the low.
    fn saturating_sum(&mut self, value: NodeId) -> Option<TokenStream> {
        let (graph, word) = (&*self.graph, Elem::Int(IntTy::I32));
        let is_word = |node: &NodeId| word.range().contains(graph[*node].range);
        let Node { op, ref args, .. } = graph[value];
        (self.target.word.bits == 32).then_some(())?;
        if matches!(op, Op::Add | Op::Sub) && args.iter().all(is_word) {
            let method = private(if op == Op::Add { "saturating_add" } else { "saturating_sub" });
            let [a, b] = [args[0], args[1]].map(|arg| self.part(arg, word));
            return Some(quote!(#a.#method(#b)));
        }
        let (product, 31) = right_shift(graph, value)? else { return None };
        (graph[product].range.abs().hi < i128::from(i32::MAX) << 32).then_some(())?;
        let product = self.part(product, Elem::Int(IntTy { bits: 64, signed: true }));
        // Left to see through it, LLVM multiplies once for each word.
        let rt = &self.rt;
        let product = self.bind("product", quote!(#rt::opaque_pair(#product as u64) as i64));
        let high = self.bind("high", quote!((#product >> 32) as i32));
        Some(quote!(#high.saturating_add(#high.wrapping_add((#product as u32 >> 31) as i32))))
    }

    fn shift(&mut self, op: Op, args: &[NodeId], ty: IntTy) -> TokenStream {
        let (a, count) =
            (self.part(args[0], Elem::Int(ty)), self.part(args[1], Elem::Int(IntTy::U32)));
        let name = if op == Op::Shl { "shl" } else { "shr" };
        let kind =
            if self.graph[args[1]].range.hi < ty.bits.into() { "wrapping" } else { "unbounded" };
        let method = private(&format!("{kind}_{name}"));
        // On Thumb, LLVM gets the upper word wrong if it knows that the count is either 0 or 32.
        let counts = self.graph[args[1]].range;
        if self.target.word.bits == 32 && ty.bits > 32 && counts.hi >= 32 && counts.lo < counts.hi {
            let rt = &self.rt;
            return quote!(#a.#method(#rt::opaque(#count)));
        }
        quote!(#a.#method(#count))
    }

    /// An operation that needs its arguments whole.
    fn exactly(&mut self, node: NodeId) -> Value {
        let (op, args, rt) = (self.graph[node].op, self.graph[node].args.clone(), self.rt.clone());
        let ty = match op {
            Op::Shr | Op::Abs | Op::Sat(_) => self.common_type(&args[..1]),
            Op::Div | Op::DivTrunc | Op::Mod => self.division_type(node),
            // Mirroring doubles the length, which is below 2^31.
            Op::Border(_) => {
                self.machine_type(self.graph[args[0]].range.union(IntTy::I32.range()), false)
            }
            _ => self.common_type(&args),
        };
        let (elem, unsigned) = (Elem::Int(ty), Elem::Int(IntTy { signed: false, ..ty }));
        if op == Op::Shr {
            return Value { tokens: self.shift(op, &args, ty), elem };
        }
        let parts = self.operands(op, &args, elem);
        let tokens = match (op, &parts[..]) {
            (Op::Abs, [a]) if ty.signed => {
                return Value { tokens: quote!(#a.unsigned_abs()), elem: unsigned };
            }
            (Op::Abs, [a]) => a.clone(),
            (Op::Natural(function), [a]) => {
                let zero = literal(Op::Int(0), elem);
                let whole = quote!(((if #a > #zero { #a } else { #zero }) as #unsigned));
                let result = match function {
                    Natural::CountOnes => quote!(#whole.count_ones()),
                    Natural::Isqrt => quote!(#whole.isqrt()),
                    Natural::Ilog2 => quote!(#whole.checked_ilog2().unwrap_or(0)),
                };
                return Value { tokens: quote!(#result as #unsigned), elem: unsigned };
            }
            (Op::Min, [a, b]) => quote!(if #a < #b { #a } else { #b }),
            (Op::Max, [a, b]) => quote!(if #a > #b { #a } else { #b }),
            // As the larger less the smaller, which keeps narrow lanes where `abs_diff` widens them.
            (Op::AbsDiff, [a, b]) if !self.target.microcontroller => {
                let tokens = quote!((if #a > #b { #a } else { #b }).wrapping_sub(if #a < #b { #a } else { #b }) as #unsigned);
                return Value { tokens, elem: unsigned };
            }
            (Op::AbsDiff, [a, b]) => {
                return Value { tokens: quote!(#a.abs_diff(#b)), elem: unsigned };
            }
            (Op::Sat(to), [a]) => {
                return self.clamped(a.clone(), ty, self.graph[args[0]].range, to);
            }
            (Op::Div | Op::DivTrunc | Op::Mod, [a, b]) => self.division(op, (a, b), &args, ty),
            (Op::Border(Border::Edge), [at, size]) => {
                let at =
                    self.bind("at", quote!(if #at < #size { #at } else { #size.wrapping_sub(1) }));
                // On an empty axis the result is not used.
                if self.graph[args[0]].range.lo < 0 {
                    quote!(if #at > 0 { #at } else { 0 })
                } else {
                    at
                }
            }
            (Op::Border(border), [at, size]) => {
                let function = private(border.name());
                quote!(#rt::Signed::#function(#at, #size))
            }
            _ => unreachable!("{op:?} does not give an integer"),
        };
        Value { tokens, elem }
    }

    fn clamped(&mut self, mut value: TokenStream, ty: IntTy, range: Range, to: IntTy) -> Value {
        let (elem, limits) = (Elem::Int(ty), to.range());
        if let Some(lo) = literal(Op::Int(limits.lo), elem).filter(|_| range.lo < limits.lo) {
            value = self.bind("v", quote!(if #value < #lo { #lo } else { #value }));
        }
        if let Some(hi) = literal(Op::Int(limits.hi), elem).filter(|_| range.hi > limits.hi) {
            value = quote!(if #value > #hi { #hi } else { #value });
        }
        Value { tokens: value, elem }
    }

    fn division_type(&self, node: NodeId) -> IntTy {
        let args = &self.graph[node].args;
        let ty = self.common_type(&[args[0], args[1], node]);
        IntTy { signed: args.iter().any(|&arg| self.graph[arg].range.lo < 0), ..ty }
    }

    fn division(
        &mut self,
        op: Op,
        (a, b): (&TokenStream, &TokenStream),
        args: &[NodeId],
        ty: IntTy,
    ) -> TokenStream {
        let rt = &self.rt;
        let power_of_two =
            self.graph[args[1]].as_int().filter(|&by| by > 0 && by.count_ones() == 1);
        match (op, power_of_two.map(i128::ilog2)) {
            (Op::Div, Some(shift)) => quote!(#a >> #shift),
            (Op::Mod, Some(_)) => quote!(#a & (#b - 1)),
            (Op::Div, _) if ty.signed => quote!(#rt::Signed::floor_quotient(#a, #b)),
            (Op::Mod, _) if ty.signed => quote!(#rt::Signed::floor_remainder(#a, #b)),
            _ => {
                let method = private(if op == Op::Mod { "checked_rem" } else { "checked_div" });
                // Seeing that the divisor is not 0 spares a test of it at each division.
                let never_zero = self.graph[args[1]].range.lo > 0;
                let divisor =
                    if never_zero { quote!(if #b > 1 { #b } else { 1 }) } else { b.clone() };
                let whole = quote!(#a.#method(#divisor).unwrap_or(0));
                match (ty.bits, ty.signed, self.target.word.bits) {
                    // A 32-bit core calls a long routine for this, though the values are mostly small.
                    (64, false, 32) => quote! {
                        if (#a | #b) >> 32 == 0 { (#a as u32).#method(#b as u32).unwrap_or(0) as u64 } else { #whole }
                    },
                    _ => whole,
                }
            }
        }
    }
}
