//! Float operations, each as written.

use super::value::operator;
use crate::emit::coder::{Coder, Value};
use crate::emit::private;
use crate::ir::*;
use proc_macro2::TokenStream;
use quote::quote;

impl Coder<'_> {
    pub(super) fn float(&mut self, op: Op, args: &[NodeId], elem: Elem) -> TokenStream {
        if op == Op::Convert {
            let from = match self.graph[args[0]].elem() {
                // Only this one converts in a single instruction everywhere.
                Elem::Int(_) if IntTy::I32.range().contains(self.graph[args[0]].range) => {
                    Elem::Int(IntTy::I32)
                }
                other => other,
            };
            let value = self.part(args[0], from);
            return quote!(#value as #elem);
        }
        let (parts, rt): (Vec<_>, _) =
            (args.iter().map(|&arg| self.part(arg, elem)).collect(), &self.rt);
        match (op, &parts[..]) {
            (Op::Neg, [a]) => quote!(-#a),
            (Op::Abs, [a]) => quote!(#a.abs()),

            (Op::Min, [a, b]) => quote!(if (#b < #a) | #b.is_nan() { #b } else { #a }),
            (Op::Max, [a, b]) => quote!(if (#b > #a) | #b.is_nan() { #b } else { #a }),
            (Op::NanMin, [a, b]) => quote!(if (#b < #a) | #a.is_nan() { #b } else { #a }),
            (Op::NanMax, [a, b]) => quote!(if (#b > #a) | #a.is_nan() { #b } else { #a }),
            (Op::Math(math), _) => {
                let function = private(math.name);
                // libm's functions of an `f32` have such conversions inside them.
                if self.target.cannot_convert_f32 && !math.is_cheap() {
                    return quote!(#rt::Float::#function(#(#parts as f64),*) as #elem);
                }
                quote!(#rt::Float::#function(#(#parts),*))
            }
            (_, [a, b]) => {
                let operator = operator(op);
                quote!(#a #operator #b)
            }
            _ => unreachable!("{op:?} does not give a float"),
        }
    }

    /// Rust's `as` truncates, saturates and sends NaN to 0, as `sat` must.
    pub(super) fn saturated_float(&mut self, float: NodeId, to: IntTy) -> Value {
        let (value, elem) = (self.part(float, self.graph[float].elem()), Elem::Int(to));
        if self.target.cannot_convert_f32 && to.bits == 32 {
            return Value { tokens: quote!(#value as f64 as #elem), elem };
        }
        if self.graph[float].ty == Ty::F32 || to.bits > 32 || self.target.microcontroller {
            return Value { tokens: quote!(#value as #elem), elem };
        }
        // With AVX-512, LLVM crashes if it puts such an `as` beside one from an `f32`. The
        // conversion here is sound because an `f64` holds both limits exactly.
        let number = quote!(if #value.is_nan() { 0.0 } else { #value });
        let within = quote!(f64::min(f64::max(#number, #elem::MIN as f64), #elem::MAX as f64));
        Value { tokens: quote!(#within.to_int_unchecked::<#elem>()), elem }
    }
}
