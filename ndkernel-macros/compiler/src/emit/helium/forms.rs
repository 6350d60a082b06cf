//! Which instructions suit an integer node, and how wide their lanes have to be.

use super::fields::{Field, fields};
use super::opcode::{Opcode::*, *};
use super::select::*;
use crate::ir::*;
use crate::vector::idioms::{Blend, Clamp, Halving, Reciprocal, Sum, right_shift, unassumed};

/// The longest chain of halving adds that beats widening.
const LONGEST_BLEND: usize = 8;

#[derive(Clone, Debug)]
pub enum Form {
    /// Another node has the same value, at least in the lanes that matter.
    Same(NodeId),
    /// The same, where that node avoids a value that no lane holds.
    InWords(NodeId),
    /// The value that another node had one iteration earlier.
    Lagging(NodeId),
    Sum(Sum),
    Shift(Shift),
    Blend(Blend, IntTy),
    /// An instruction of this type, whose last operand may be a scalar.
    Direct(Opcode, IntTy, [NodeId; 2]),
    /// The high half of a product, shifted right some more.
    High {
        opcode: Opcode,
        ty: IntTy,
        factors: [NodeId; 2],
        count: u32,
    },
    Clamp(Clamp),
    /// From the most significant down to bit 0.
    Fields(Vec<Field>),
    /// The node's own operation.
    Plain,
}

#[derive(Clone, Copy, Debug)]
pub struct Shift {
    pub value: NodeId,
    pub count: u32,
    /// Whether half of `2^count` is added first.
    pub rounds: bool,
}

/// The steps that each instruction of a blend does. One shift does a run that adds nothing.
pub fn runs(blend: &Blend, lanes: IntTy) -> impl Iterator<Item = &[Halving]> {
    let runs = blend.steps.chunk_by(|a, b| a.term.is_none() && b.term.is_none() && !a.rounds);
    runs.flat_map(move |run| run.chunks(lanes.bits as usize))
}

impl Selector<'_> {
    pub fn form(&mut self, node: NodeId) -> Form {
        let form = self.form_in_one_lane(node);
        let is_too_wide = self.needs(node, &form).0 > 32;
        is_too_wide.then(|| self.in_words(node)).flatten().unwrap_or(form)
    }

    fn form_in_one_lane(&mut self, node: NodeId) -> Form {
        if let Some(&Recurrence::Lags(later)) = self.recurrences.get(&node) {
            return Form::Lagging(later);
        }
        if let Some(same) = self.simpler(node) {
            return Form::Same(same);
        }
        if let Some(fields) = fields(self.graph, node) {
            return Form::Fields(fields);
        }
        if let Some(clamp) = Clamp::of(self.graph, node) {
            return self.saturating(clamp).unwrap_or(Form::Clamp(clamp));
        }
        if let Some(shift) = self.shift(node) {
            let narrow = self.blend(node).or_else(|| self.high(shift));
            return narrow.unwrap_or(Form::Shift(shift));
        }
        let sum = self.sum(node);
        match self.graph[node].op {
            Op::Mul => Form::Sum(sum),
            Op::Not => Form::Plain,
            Op::Div => self.by_reciprocal(node).unwrap_or(Form::Plain),
            _ if sum.terms == [(node, 1)] => Form::Plain,
            _ => Form::Sum(sum),
        }
    }

    /// `node` opened as far as the parts that something else needs too.
    pub fn sum(&self, node: NodeId) -> Sum {
        let stays =
            |part: NodeId| self.is_shared(part) && !self.is_multiple(part) || self.is_fixed(part);
        Sum::down_to(self.graph, node, &stays)
    }

    /// A multiply-add takes in such a term at no cost, so sharing it gains nothing.
    fn is_multiple(&self, node: NodeId) -> bool {
        let Node { op, ref args, .. } = self.graph[node];
        matches!(op, Op::Mul | Op::Shl)
            && args.iter().any(|&arg| self.graph[arg].as_int().is_some())
    }

    fn simpler(&mut self, node: NodeId) -> Option<NodeId> {
        let Node { op, bare, .. } = self.graph[node];
        let (args, graph) = (self.graph[node].args.clone(), &mut *self.graph);
        let dividend = args.first().map(|&first| graph[first].range);
        let divisor = args.get(1).and_then(|&second| graph[second].as_int()).filter(|&by| by > 0);
        Some(match op {
            Op::Assume(_) => args[0],
            Op::Load { .. } if bare != node => bare,
            Op::Sat(ty) if graph[args[0]].ty != Ty::Int && ty.bits < 32 => {
                let word = graph.make(Op::Sat(IntTy { bits: 32, ..ty }), &args, Ty::Int);
                graph.unary(op, word)
            }
            Op::Border(Border::Edge) => {
                let (last, low) = (graph.add_int(args[1], -1), graph.with_int(Op::Max, args[0], 0));
                let last = graph.with_int(Op::Max, last, 0);
                graph.binary(Op::Min, low, last)
            }
            Op::Border(Border::Periodic) => graph.binary(Op::Mod, args[0], args[1]),
            Op::DivTrunc if dividend?.lo >= 0 && graph[args[1]].range.lo > 0 => {
                graph.binary(Op::Div, args[0], args[1])
            }
            Op::DivTrunc => {
                let (size, zero) = (graph.unary(Op::Abs, args[0]), graph.int(0));
                let quotient = graph.with_int(Op::Div, size, divisor?);
                let (is_negative, negated) =
                    (graph.less(args[0], zero), graph.unary(Op::Neg, quotient));
                graph.select(is_negative, negated, quotient)
            }
            Op::Mod if divisor.is_some_and(|by| by.count_ones() == 1) => {
                graph.with_int(Op::And, args[0], divisor? - 1)
            }
            Op::Mod if graph[args[1]].range.lo > 0 => {
                let quotient = graph.binary(Op::Div, args[0], args[1]);
                let whole = graph.binary(Op::Mul, quotient, args[1]);
                graph.binary(Op::Sub, args[0], whole)
            }
            Op::Div if dividend?.lo < 0 && divisor?.count_ones() > 1 => {
                let lift = dividend?.lo.checked_neg()? / divisor? + 1;
                let lifted = graph.add_int(args[0], lift.checked_mul(divisor?)?);
                let quotient = graph.binary(Op::Div, lifted, args[1]);
                graph.add_int(quotient, -lift)
            }
            _ => return None,
        })
    }

    pub fn shift(&mut self, node: NodeId) -> Option<Shift> {
        let (value, count) = right_shift(self.graph, node).filter(|shift| shift.1 > 0)?;
        let half = 1 << (count - 1);
        let rounds = !self.is_shared(value) && self.sum(value).constant == half;
        let value = if rounds { self.graph.add_int(value, -half) } else { value };
        Some(Shift { value, count, rounds })
    }

    fn blend(&mut self, node: NodeId) -> Option<Form> {
        let (value, count) = right_shift(self.graph, node)?;
        let whole = self.holding(&[value]).bits;
        [Sum::of(self.graph, value), self.sum(value)].into_iter().find_map(|sum| {
            let ty = self.holding(&sum.terms.iter().map(|term| term.0).collect::<Vec<_>>());
            let is_short = |blend: &Blend| runs(blend, ty).count() <= LONGEST_BLEND;
            let blend = Blend::of_sum(&sum, count).filter(is_short)?;
            (ty.bits < whole || count == 1).then_some(Form::Blend(blend, ty))
        })
    }

    /// The two factors of `node`, if it is a product, and the lanes that hold both.
    pub fn factors(&self, node: NodeId) -> Option<([NodeId; 2], IntTy)> {
        let Node { op: Op::Mul, ref args, .. } = self.graph[unassumed(self.graph, node)] else {
            return None;
        };
        Some((self.scalar_last(args[0], args[1]).into(), self.holding(args)))
    }

    fn high(&mut self, Shift { value, count, rounds }: Shift) -> Option<Form> {
        let (factors, ty) =
            self.factors(value).filter(|(_, ty)| ty.bits < self.holding(&[value]).bits)?;
        match count.checked_sub(ty.bits) {
            Some(0) if rounds => {
                Some(Form::High { opcode: Vmulh { rounds: true }, ty, factors, count: 0 })
            }
            Some(count) if !rounds && count < ty.bits => {
                Some(Form::High { opcode: Vmulh { rounds: false }, ty, factors, count })
            }
            _ if self.graph[value].range.hi < 1 << (2 * ty.bits - 2).min(126) => {
                self.doubling(Shift { value, count, rounds }, |_| true)
            }
            _ => None,
        }
    }

    /// A fixed-point product, which saturates if both factors are the most negative.
    fn doubling(&self, shift: Shift, suits: impl Fn(IntTy) -> bool) -> Option<Form> {
        let (factors, _) = self.factors(shift.value)?;
        let ty = IntTy { bits: shift.count + 1, signed: true };
        let fits = [8, 16, 32].contains(&ty.bits)
            && ty.bits >= self.narrowest()
            && factors.iter().all(|&factor| ty.range().contains(self.graph[factor].range));
        (fits && suits(ty)).then_some(Form::Direct(Vqdmulh { rounds: shift.rounds }, ty, factors))
    }

    fn saturating(&mut self, clamp: Clamp) -> Option<Form> {
        if let Some(shift) = self.shift(clamp.value) {
            return self.doubling(shift, |ty| clamp.saturates_to(self.graph, ty.range()));
        }
        let value = &self.graph[unassumed(self.graph, clamp.value)];
        let (opcode, pair) = match value.op {
            Op::Add => (Vqadd, self.scalar_last(value.args[0], value.args[1]).into()),
            Op::Sub => (Vqsub, [value.args[0], value.args[1]]),
            _ => return None,
        };
        let types = [8, 16, 32]
            .into_iter()
            .flat_map(|bits| [false, true].map(|signed| IntTy { bits, signed }));
        let mut types = types.filter(|ty| ty.bits >= self.narrowest());
        let suits = |ty: &IntTy| {
            pair.iter().all(|&term| ty.range().contains(self.graph[term].range))
                && clamp.saturates_to(self.graph, ty.range())
        };
        types.find(suits).map(|ty| Form::Direct(opcode, ty, pair))
    }

    fn by_reciprocal(&mut self, node: NodeId) -> Option<Form> {
        let (divisor, dividend) = (self.graph.literal_divisor(node)?, self.graph[node].args[0]);
        let (held, largest) = (self.holding(&[dividend]), self.graph[dividend].range.hi);
        [8, 16, 32].into_iter().filter(|&bits| bits >= held.bits && !held.signed).find_map(|bits| {
            let Reciprocal { factor, shift } = Reciprocal::of(divisor, largest, bits)?;
            let (ty, count) = (IntTy { bits, signed: false }, shift - bits);
            let factors = [dividend, self.graph.int(factor)];
            (factor >> bits == 0 && count < bits).then_some(Form::High {
                opcode: Vmulh { rounds: false },
                ty,
                factors,
                count,
            })
        })
    }

    /// The narrowest lanes in which the instructions of `form` are right, and their operands.
    pub fn needs(&mut self, node: NodeId, form: &Form) -> (u32, Vec<NodeId>) {
        let args = self.graph[node].args.to_vec();
        match form {
            Form::Same(other) | Form::InWords(other) | Form::Lagging(other) => (0, vec![*other]),
            Form::Sum(sum) => {
                let factors = |&(term, _): &(NodeId, i128)| match self.graph[term].op {
                    Op::Mul if term == node => args.clone(),
                    _ => vec![term],
                };
                (0, sum.terms.iter().flat_map(factors).collect())
            }
            Form::Shift(Shift { value, .. }) | Form::Clamp(Clamp { value, .. }) => {
                (self.holding(&[*value, node]).bits, vec![*value])
            }
            Form::Blend(blend, ty) => (
                ty.bits,
                blend.steps.iter().filter_map(|step| step.term).chain([blend.first]).collect(),
            ),
            Form::Direct(_, ty, pair) | Form::High { ty, factors: pair, .. } => {
                (ty.bits, pair.to_vec())
            }
            Form::Fields(fields) => {
                let top = fields.iter().map(|field| field.from + field.length).max().unwrap_or(0);
                let sources = fields.iter().map(|field| field.source).collect();
                (top.next_power_of_two().max(self.holding(&[node]).bits), sources)
            }
            Form::Plain => match self.graph[node].op {
                Op::Index(_) => (0, Vec::new()),
                Op::Load { .. } => (self.access_width(node), Vec::new()),
                Op::Not | Op::And | Op::Or | Op::Xor | Op::Wrap(_) | Op::Shl => (0, args),
                Op::Select => (self.condition_width(args[0]), args[1..].to_vec()),
                Op::Div => (32, args),
                Op::Shr => (self.holding(&args[..1]).bits, args),
                _ => (self.holding(&args).bits, args),
            },
        }
    }

    /// The widest lanes that computing `node` passes through.
    pub fn widest(&mut self, node: NodeId) -> u32 {
        if self.is_scalar(node)
            || matches!(self.recurrences.get(&node), Some(Recurrence::Cycles(_)))
        {
            return 0;
        }
        if let Some(&known) = self.body.widest.get(&node) {
            return known;
        }
        let width = match self.graph[node].ty {
            Ty::Int => {
                let form = self.form(node);
                let (least, args) = self.needs(node, &form);
                match form {
                    // It narrows as it goes, so what follows is better off narrow.
                    Form::Clamp(_) if least > self.holding(&[node]).bits => {
                        self.holding(&[node]).bits
                    }
                    _ => args.into_iter().map(|arg| self.widest(arg)).fold(least, u32::max),
                }
            }
            Ty::Bool => self.condition_width(node),
            _ => 32,
        };
        self.body.widest.insert(node, width.min(32));
        width.min(32)
    }
}
