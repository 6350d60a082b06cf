//! `f32` instructions, each as the kernel wrote it.

use super::machine::*;
use super::opcode::{Opcode::*, *};
use super::select::*;
use crate::ir::*;
use crate::plan::functions::{COPYSIGN, EXPONENT, POWER_OF_TWO, SIGNIFICAND};

/// How the function `op` rounds, if that is what it does.
fn rounding(op: Op) -> Option<Rounding> {
    use Rounding::*;
    let Op::Math(Math { name, .. }) = op else { return None };
    let functions = [("round", ToEven), ("floor", Down), ("ceil", Up), ("trunc", ToZero)];
    functions.into_iter().find(|known| known.0 == name).map(|known| known.1)
}

impl Selector<'_> {
    pub fn float(&mut self, node: NodeId) -> Selected<Parts> {
        let (op, args) = (self.graph[node].op, self.graph[node].args.clone());
        let operation = match op {
            Op::Load { .. } if self.graph[node].bare != node => {
                return self.at(self.graph[node].bare, 32);
            }
            Op::Load { .. } => return self.load(node, 32),
            Op::Select => return self.choice(node, 32),
            Op::Convert => match self.holding(&args) {
                IntTy { bits: 33.., .. } => return self.too_wide(args[0]),
                IntTy { signed, .. } => ToFloat.on(Lane::exact(signed, 32)),
            },
            Op::Add | Op::Mul | Op::Sub => {
                let (a, b) = if op == Op::Sub {
                    (args[0], args[1])
                } else {
                    self.scalar_last(args[0], args[1])
                };
                let (a, b) = (self.at(a, 32)?, self.operand(b, 32)?);
                return Ok(self.each(Opcode::of(op).on(Lane::Float), &[&a, &b]));
            }
            Op::Math(math @ (EXPONENT | SIGNIFICAND | POWER_OF_TWO | COPYSIGN)) => {
                return self.float_bits(math, &args);
            }
            Op::Math(Math::FMA) if self.is_scalar(args[2]) && !self.is_scalar(args[1]) => {
                let (a, b) = (self.at(args[0], 32)?, self.at(args[1], 32)?);
                let added = self.operand(args[2], 32)?;
                return Ok(self.each_onto(Vfmas.on(Lane::Float), &a, &[&b, &added]));
            }
            Op::Math(Math::FMA) => {
                let (a, b) = self.scalar_last(args[0], args[1]);
                let (sum, a, b) = (self.at(args[2], 32)?, self.at(a, 32)?, self.operand(b, 32)?);
                return Ok(self.each_onto(Vfma.on(Lane::Float), &sum, &[&a, &b]));
            }
            Op::Min | Op::Max | Op::NanMin | Op::NanMax => {
                return self.float_extreme(op, args[0], args[1]);
            }
            Op::Abs if self.graph[args[0]].op == Op::Sub && !self.is_shared(args[0]) => {
                return self.apply(Vabd.on(Lane::Float), &self.graph[args[0]].args.clone(), 32);
            }
            Op::Neg | Op::Abs => Opcode::of(op).on(Lane::Float),
            Op::Div if let Some(inverse) = self.exact_inverse(args[1]) => {
                let product = self.graph.binary(Op::Mul, args[0], inverse);
                return self.at(product, 32);
            }
            Op::Div => DivideEachLane.into(),
            Op::Math(Math { name: "sqrt", .. }) => RootOfEachLane.into(),
            _ if let Some(rounding) = rounding(op) => Vrint(rounding).on(Lane::Float),
            _ => return self.no_instruction(node),
        };
        self.apply(operation, &args, 32)
    }

    /// One over a literal power of two.
    fn exact_inverse(&mut self, node: NodeId) -> Option<NodeId> {
        let Op::Float(bits, _) = self.graph[node].op else { return None };
        let inverse = f32::from_bits(bits).recip();
        (bits << 9 == 0 && inverse.is_normal())
            .then(|| self.graph.float(inverse, inverse.into(), Ty::F32))
    }

    fn float_extreme(&mut self, op: Op, a: NodeId, b: NodeId) -> Selected<Parts> {
        let is_number =
            matches!(self.graph[b].op, Op::Float(bits, _) if !f32::from_bits(bits).is_nan());
        let (a, b) = (self.at(a, 32)?, self.at(b, 32)?);
        let part = |(a, b)| {
            self.compare_extremes(op, a, b, is_number);
            self.op(Vpsel, &[b, a])
        };
        Ok(a.into_iter().zip(b).map(part).collect())
    }

    /// Sets P0 where `op` gives `b`. `vminnm` neither lets a NaN win nor always loses a signalling
    /// one; `lt` holds if either side is a NaN.
    pub fn compare_extremes(&mut self, op: Op, a: Reg, b: Reg, b_is_number: bool) {
        self.body.predicate = None;
        let [worse, better] = if matches!(op, Op::Min | Op::NanMin) { [b, a] } else { [a, b] };
        let nan_wins = matches!(op, Op::Min | Op::Max);
        let compare = |condition| Vcmp(condition).on(Lane::Float);
        if nan_wins && b_is_number {
            self.push(Inst::reading(compare(Condition::Gt), &[better, worse]));
        } else {
            self.push(Inst::reading(compare(Condition::Eq), &[if nan_wins { a } else { b }; 2]));
            self.push(Inst::reading(compare(Condition::Lt), &[worse, better]).only_if(true));
        }
    }

    /// A node for whether the block raised the invalid-operation flag, as a signalling NaN does.
    pub fn met_signalling_nan(&mut self) -> NodeId {
        let flags = self.program.register(SCALARS);
        let read = Inst::writing(ReadFpscr, flags, &[]);
        self.push_to(0, read.clone());
        self.push_to(0, Inst::updating(ClearInvalidFlag, flags, &[]));
        self.push_to(0, Inst::reading(WriteFpscr, &[flags]));
        self.push(read);
        let flags = self.output(flags, Ty::Int, IntTy::U32.range());
        let invalid = self.graph.with_int(Op::And, flags, 1);
        self.graph.with_int(Op::Compare(Comparison::NotEqual), invalid, 0)
    }

    /// `vcvt` saturates and sends NaN to 0, as `sat` must.
    pub fn float_to_integer(&mut self, mut value: NodeId, to: IntTy) -> Selected<Parts> {
        let rounding = rounding(self.graph[value].op);
        if rounding.is_some() {
            value = self.graph[value].args[0];
        }
        let convert = ToInteger(rounding.unwrap_or(Rounding::ToZero));
        self.apply(convert.on(Lane::exact(to.signed, 32)), &[value], 32)
    }
}
