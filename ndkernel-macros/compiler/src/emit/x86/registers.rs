//! Values as lists of registers, and changes of their width.

use super::forms::{Flow, fits};
use crate::emit::{Coder, private};
use crate::ir::*;
use proc_macro2::{Literal, TokenStream};
use quote::quote;
use std::collections::HashMap;

/// One value for all the iterations in hand, modulo the width of its lanes. A `bool` is a mask.
pub(super) type Registers = Vec<TokenStream>;

/// Writes the code for one vector of iterations.
pub(super) struct Vectors<'c, 'g> {
    pub code: &'c mut Coder<'g>,
    pub flow: &'c Flow,
    /// How many iterations come before those in hand, as an `isize`.
    pub done: TokenStream,
    pub known: HashMap<(NodeId, u32), Registers>,
    pub read: HashMap<usize, Registers>,
    /// For each column that slides: the last half of its previous vector, and the first of this one.
    pub straddling: HashMap<NodeId, TokenStream>,
}

impl<'c, 'g> Vectors<'c, 'g> {
    pub fn new(code: &'c mut Coder<'g>, flow: &'c Flow, done: TokenStream) -> Self {
        let (known, read, straddling) = Default::default();
        Self { code, flow, done, known, read, straddling }
    }

    pub fn count(&self, bits: u32) -> usize {
        (bits / self.flow.base) as usize
    }

    pub fn lane_range(&self, node: NodeId) -> Range {
        let node = &self.code.graph[node];
        if node.ty == Ty::Bool { Range::new(-1, 0) } else { node.range }
    }

    /// Calls a function of the run-time library's `x86` module.
    pub fn generic(
        &mut self,
        name: &str,
        constants: &[i128],
        args: &[&TokenStream],
    ) -> TokenStream {
        let (rt, function) = (&self.code.rt, private(name));
        let module = name.starts_with("_mm").then(|| quote!(::arch));
        let constants = constants.iter().map(|&constant| Literal::i128_unsuffixed(constant));
        let call = quote!(#rt::x86 #module::#function::<#(#constants),*>(#(#args),*));
        self.code.bind("r", call)
    }

    pub fn helper(&mut self, name: &str, args: &[&TokenStream]) -> TokenStream {
        self.generic(name, &[], args)
    }

    /// One that is generic over the bytes in a lane.
    pub fn sized(&mut self, name: &str, bits: u32, args: &[&TokenStream]) -> TokenStream {
        self.generic(name, &[(bits / 8).into()], args)
    }

    pub fn intrinsic(&mut self, name: &str, args: &[&TokenStream]) -> TokenStream {
        self.helper(&format!("_mm256_{name}"), args)
    }

    /// Calls a function on each register of `args`.
    pub fn across(&mut self, name: &str, constants: &[i128], args: &[&Registers]) -> Registers {
        let operands = |at: usize| args.iter().map(|arg| &arg[at]).collect::<Vec<_>>();
        (0..args[0].len()).map(|at| self.generic(name, constants, &operands(at))).collect()
    }

    /// Calls an intrinsic on each register of `args`.
    pub fn each(&mut self, name: &str, args: &[&Registers]) -> Registers {
        self.across(&format!("_mm256_{name}"), &[], args)
    }

    /// `kind` is `slli`, `srli` or `srai`, and only the first two exist for bytes.
    pub fn shifted(&mut self, kind: &str, value: &Registers, bits: u32, by: u32) -> Registers {
        if by == 0 {
            return value.clone();
        }
        let name = format!("_mm256_{kind}_epi{}", bits.max(16));
        let shifted = self.across(&name, &[by.min(32).into()], &[value]);
        if bits > 8 {
            return shifted;
        }
        let kept =
            self.constant(if kind == "slli" { 255 << by.min(8) } else { 255 >> by.min(8) }, 8);
        self.each("and_si256", &[&shifted, &kept])
    }

    /// A scalar of the signed type of `bits`, in every lane.
    pub fn splat(&mut self, scalar: TokenStream, bits: u32) -> Registers {
        vec![self.intrinsic(&format!("set1_epi{bits}"), &[&scalar]); self.count(bits)]
    }

    pub fn constant(&mut self, value: i128, bits: u32) -> Registers {
        let literal = Literal::i128_unsuffixed(IntTy { bits, signed: true }.wrap(value));
        self.splat(quote!(#literal), bits)
    }

    pub fn inverted(&mut self, value: &Registers, bits: u32) -> Registers {
        let ones = self.constant(-1, bits);
        self.each("xor_si256", &[value, &ones])
    }

    /// The low or the high `bits` of each lane of twice that width, extended over the lane.
    pub fn half(
        &mut self,
        lanes: &TokenStream,
        bits: u32,
        high: bool,
        signed: bool,
    ) -> TokenStream {
        let (lanes, wide) = (vec![lanes.clone()], 2 * bits);
        let mut half = match high {
            true => self.shifted(if signed { "srai" } else { "srli" }, &lanes, wide, bits),
            false => self.extended(&lanes, IntTy { bits, signed }, wide),
        };
        half.remove(0)
    }

    /// Each lane of `bits`, wrapped to a narrower type.
    pub fn extended(&mut self, value: &Registers, ty: IntTy, bits: u32) -> Registers {
        if ty.signed {
            let raised = self.shifted("slli", value, bits, bits - ty.bits);
            return self.shifted("srai", &raised, bits, bits - ty.bits);
        }
        let low = self.constant(ty.range().hi, bits);
        self.each("and_si256", &[value, &low])
    }

    /// A value of `range` in other lanes. To be widened, it must fit those that it is in.
    pub fn resized(&mut self, value: Registers, range: Range, from: u32, to: u32) -> Registers {
        let (value, now) = match from.cmp(&to) {
            std::cmp::Ordering::Equal => return value,
            std::cmp::Ordering::Less => (self.widened(&value, from, range.lo < 0), 2 * from),
            std::cmp::Ordering::Greater => (self.narrowed(value, range, from), from / 2),
        };
        self.resized(value, range, now, to)
    }

    fn widened(&mut self, value: &Registers, bits: u32, signed: bool) -> Registers {
        let mut wide = Registers::new();
        if self.flow.interleaved {
            for high in [false, true] {
                wide.extend(value.iter().map(|lanes| self.half(lanes, bits, high, signed)));
            }
            return wide;
        }
        let extend = format!("cvtep{}{bits}_epi{}", if signed { 'i' } else { 'u' }, 2 * bits);
        for (register, half) in value.iter().flat_map(|register| [(register, 0), (register, 1)]) {
            let half = self.generic("_mm256_extracti128_si256", &[half], &[register]);
            wide.push(self.intrinsic(&extend, &[&half]));
        }
        wide
    }

    fn narrowed(&mut self, value: Registers, range: Range, bits: u32) -> Registers {
        let unsigned = IntTy { bits: bits / 2, signed: false };
        if self.flow.interleaved {
            // Masked whatever the range: outside its branch, a lane may hold anything.
            let (low, high) = value.split_at(value.len() / 2);
            let low = self.extended(&low.to_vec(), unsigned, bits);
            let high = self.shifted("slli", &high.to_vec(), bits, bits / 2);
            return self.each("or_si256", &[&low, &high]);
        }
        match [false, true].into_iter().find(|&signed| fits(range, bits / 2, signed)) {
            Some(signed) => self.packed(&value, bits, signed),
            None => {
                let low = self.extended(&value, unsigned, bits);
                self.packed(&low, bits, false)
            }
        }
    }

    /// Saturates signed lanes of `bits` to half that width.
    pub fn packed(&mut self, value: &Registers, bits: u32, signed: bool) -> Registers {
        let (pack, count) = (if signed { "packs" } else { "packus" }, value.len() / 2);
        let mut packed = Registers::new();
        for at in 0..count {
            let (a, b) =
                if self.flow.interleaved { (at, at + count) } else { (2 * at, 2 * at + 1) };
            let both = self.intrinsic(&format!("{pack}_epi{bits}"), &[&value[a], &value[b]]);
            packed.push(match self.flow.interleaved {
                true => self.sized("zip_quarters", bits / 2, &[&both]),
                false => self.helper("in_order", &[&both]),
            });
        }
        packed
    }
}
