//! Finds a shift that rounds to nearest, however it is spelled.
//!
//! ```text
//! (v >> n) + ((v & mask) > (mask >> 1) + (v < 0))      div_trunc(v + if v < 0 { -h } else { h }, 1 << n)
//!     shift_ties_away(v, n)                                shift_ties_away(v, n)
//! ```
//! It goes by what an expression computes. For each count `n`, `v` is `q * 2^n + r`, and the cases of
//! `q` and `r` that rounding tells apart are evaluated with both as unknowns. That is a proof: a
//! step that a case does not decide ends the attempt.

use super::parts::{Sum, unassumed};
use crate::ir::*;
use std::collections::BTreeSet;

/// How far under a node the parts of a rounding are looked for.
const REACH: usize = 7;
const MOST_NODES: usize = 64;
const COUNTS: Range = Range::new(0, 62);
/// No step of an evaluation may pass this, so that none overflows.
const WIDEST: Range = Range::new(-(1 << 100), 1 << 100);

/// `node` with a rounding shift in place of the terms that spell one out.
pub(super) fn with_rounding(graph: &mut Graph, node: NodeId) -> Option<NodeId> {
    let near = parts_near(graph, node, true)?;
    let counts = BTreeSet::from_iter(near.iter().filter_map(|&part| count_of(graph, part)));
    let has_cases = near.iter().any(|&part| matches!(graph[part].op, Op::Select | Op::Abs));
    let is_value = |&part: &NodeId| {
        let uses = near.iter().flat_map(|&user| graph[user].args.iter());
        let is_repeated = uses.filter(|&&arg| graph[arg].bare == graph[part].bare).count() > 1;
        let Node { ty, traits, range, .. } = graph[part];
        (ty, traits.data) == (Ty::Int, true)
            && IntTy::holding(range).bits <= 64
            && (is_repeated || !has_cases)
    };
    let values = Vec::from_iter(parts_near(graph, node, false)?.into_iter().rev().filter(is_value));
    for count in counts {
        let count = match count {
            Count::Literal(_) if !has_cases => continue,
            Count::Literal(count) => graph.int(count),
            Count::Of(count) => count,
        };
        for &value in values.iter().filter(|&&value| value != node && value != count) {
            if let Some(found) = as_rounding(graph, node, value, count) {
                return Some(found);
            }
        }
    }
    None
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Count {
    Literal(i128),
    Of(NodeId),
}

/// By how many bits `node` shifts right, if it does.
fn count_of(graph: &Graph, node: NodeId) -> Option<Count> {
    let Node { op: op @ (Op::Shr | Op::Div | Op::DivTrunc), ty: Ty::Int, ref args, .. } =
        graph[node]
    else {
        return None;
    };
    let by = &graph[args[1]];
    let count = match (op, by.op) {
        (Op::Shr, Op::Int(count)) => return Some(Count::Literal(count)),
        (_, Op::Int(by @ 2..)) if by.count_ones() == 1 => {
            return Some(Count::Literal(by.ilog2().into()));
        }
        // The first of two shifts may be by one less, to keep the bit that rounds.
        (Op::Shr, Op::Add | Op::Sub) if let [(count, 1)] = by.linear.terms[..] => count,
        (Op::Shr, _) => args[1],
        (_, Op::Shl) if graph[by.args[0]].as_int() == Some(1) => by.args[1],
        _ => return None,
    };
    (!graph[count].traits.pinned).then_some(Count::Of(graph[count].bare))
}

/// The arithmetic close under `node`, and its operands. Only `in_arms` has what a choice may skip.
fn parts_near(graph: &Graph, node: NodeId, in_arms: bool) -> Option<BTreeSet<NodeId>> {
    let (mut found, mut level) = (BTreeSet::from([node]), vec![node]);
    for _ in 0..REACH {
        let args = |&part: &NodeId| match graph[part].op {
            Op::Select if !in_arms => &graph[part].args[..1],
            Op::Load { .. } | Op::Index(_) | Op::Reduce(_) | Op::Fold | Op::Project(_) => &[],
            _ => &graph[part].args[..],
        };
        level = level.iter().flat_map(args).copied().filter(|&arg| found.insert(arg)).collect();
        if found.len() > MOST_NODES {
            break;
        }
    }
    (!in_arms || found.iter().any(|&part| count_of(graph, part).is_some())).then_some(found)
}

fn as_rounding(graph: &mut Graph, node: NodeId, value: NodeId, count: NodeId) -> Option<NodeId> {
    let counts = Some(graph[count].range).filter(|&counts| COUNTS.contains(counts))?;
    let leaves = [value, count].map(|leaf| graph[leaf].bare);
    let whole = Sum::down_to(graph, node, &|part| leaves.contains(&graph[part].bare));
    // The terms that the first case can evaluate are the rounding, and the others are added to it.
    let mut first = Case::all(graph, leaves, graph[value].range, counts.hi).into_iter().next()?;
    let (terms, others): (Vec<_>, Vec<_>) =
        whole.terms.iter().partition(|term| first.of(term.0, 0).is_some());
    let (mut ways, mut offset) = (vec![Ties::Up, Ties::Away], None);
    for bits in (counts.lo..=counts.hi).rev() {
        for mut case in Case::all(graph, leaves, graph[value].range, bits) {
            let mut total = Value::default();
            for &(term, weight) in &terms {
                total = total.plus(weight, case.of(term, 0)?)?;
            }
            let excess = total.plus(-1, case.quotient())?.as_constant()?;
            let offset = *offset.get_or_insert(excess - case.carry(Ties::Up));
            ways.retain(|&ties| excess - case.carry(ties) == offset);
            ways.first()?;
        }
    }
    let rounded = match (ways[0], graph[count].as_int()) {
        (_, Some(0)) => return None,
        (Ties::Up, Some(bits)) => {
            let raised = graph.add_int(value, 1 << (bits - 1));
            graph.binary(Op::Shr, raised, count)
        }
        (ties, _) => graph.binary(Op::Rounded(ties), value, count),
    };
    let terms = others.into_iter().chain([(rounded, 1)]).collect();
    Some(Sum { terms, constant: whole.constant.checked_add(offset?)? }.node(graph))
}

/// `quotient * q + remainder * r + constant`. A `bool` is 0 or 1.
#[derive(Clone, Copy, Default)]
struct Value {
    quotient: i128,
    remainder: i128,
    constant: i128,
}

impl Value {
    fn literal(constant: i128) -> Self {
        Self { constant, ..Self::default() }
    }

    fn as_constant(self) -> Option<i128> {
        (self.quotient == 0 && self.remainder == 0).then_some(self.constant)
    }

    fn plus(self, factor: i128, other: Self) -> Option<Self> {
        let add = |a: i128, b: i128| {
            let sum = a.checked_add(b.checked_mul(factor)?)?;
            WIDEST.contains(Range::exactly(sum)).then_some(sum)
        };
        Some(Self {
            quotient: add(self.quotient, other.quotient)?,
            remainder: add(self.remainder, other.remainder)?,
            constant: add(self.constant, other.constant)?,
        })
    }

    fn times(self, factor: i128) -> Option<Self> {
        Self::default().plus(factor, self)
    }
}

/// One count, and the ranges of `q` and `r`.
struct Case<'g> {
    graph: &'g Graph,
    /// The value and the count.
    leaves: [NodeId; 2],
    bits: i128,
    quotients: Range,
    remainders: Range,
    known: Vec<(NodeId, Option<Value>)>,
}

impl<'g> Case<'g> {
    /// The cases that cover `values`. The first is no tie, so both ways of rounding agree on it.
    fn all(graph: &'g Graph, leaves: [NodeId; 2], values: Range, bits: i128) -> Vec<Self> {
        let (least, most, half) = (values.lo >> bits, values.hi >> bits, 1 << bits >> 1);
        let quotients = [(1, most), (0, 0), (-1, -1), (least, -2)];
        let quotients = quotients.map(|(lo, hi)| (lo.max(least), hi.min(most)));
        let remainders = [(1, half - 1), (0, 0), (half.max(1), half), (half + 1, 2 * half - 1)];
        let ranges = |ends: [(i128, i128); 4]| {
            ends.into_iter().filter(|(lo, hi)| lo <= hi).map(|(lo, hi)| Range::new(lo, hi))
        };
        let case = |quotients, remainders| Self {
            graph,
            leaves,
            bits,
            quotients,
            remainders,
            known: Vec::new(),
        };
        ranges(quotients).flat_map(|q| ranges(remainders).map(move |r| case(q, r))).collect()
    }

    fn quotient(&self) -> Value {
        match self.quotients {
            Range { lo, hi } if lo == hi => Value::literal(lo),
            _ => Value { quotient: 1, ..Value::default() },
        }
    }

    fn remainder(&self) -> Value {
        match self.remainders {
            Range { lo, hi } if lo == hi => Value::literal(lo),
            _ => Value { remainder: 1, ..Value::default() },
        }
    }

    /// What rounding adds to the quotient.
    fn carry(&self, ties: Ties) -> i128 {
        let (twice, whole) = (2 * self.remainders.lo, 1 << self.bits);
        (twice > whole || twice == whole && (ties == Ties::Up || self.quotients.lo >= 0)).into()
    }

    fn range(&self, value: Value) -> Range {
        let parts = [(self.quotients, value.quotient), (self.remainders, value.remainder)];
        let parts = parts.map(|(range, factor)| range.mul(Range::exactly(factor)));
        parts.into_iter().fold(Range::exactly(value.constant), Range::add)
    }

    fn is_negative(&self, value: Value) -> Option<bool> {
        let Range { lo, hi } = self.range(value);
        (hi < 0 || lo >= 0).then_some(hi < 0)
    }

    /// Rounded down.
    fn divided(&self, value: Value, by: i128) -> Option<Value> {
        (by > 0).then_some(())?;
        let exact = |factor: i128| if factor % by == 0 { factor / by } else { 0 };
        let whole = Value {
            quotient: exact(value.quotient),
            remainder: exact(value.remainder),
            constant: 0,
        };
        let rest = Some(self.range(value.plus(-by, whole)?)).filter(|rest| rest.is_bounded())?;
        let [lo, hi] = [rest.lo, rest.hi].map(|end| end.div_euclid(by));
        (lo == hi).then_some(Value { constant: lo, ..whole })
    }

    fn of(&mut self, node: NodeId, depth: usize) -> Option<Value> {
        let bare = self.graph[node].bare;
        if bare == self.leaves[0] {
            return self.remainder().plus(1 << self.bits, self.quotient());
        } else if bare == self.leaves[1] {
            return Some(Value::literal(self.bits));
        } else if let Some(known) = self.known.iter().find(|known| known.0 == bare) {
            return known.1;
        }
        let node = unassumed(self.graph, node);
        let value = (depth <= 2 * REACH).then(|| self.operation(node, depth + 1)).flatten();
        self.known.push((bare, value));
        value
    }

    fn operation(&mut self, node: NodeId, depth: usize) -> Option<Value> {
        let graph = self.graph;
        let Node { op, ty: Ty::Int | Ty::Bool, ref args, .. } = graph[node] else { return None };
        let truth = |holds: bool| Some(Value::literal(holds.into()));
        let a = match op {
            Op::Int(value) => return Value::literal(1).times(value),
            Op::Bool(holds) => return truth(holds),
            Op::Load { .. } | Op::Index(_) | Op::Reduce(_) | Op::Fold | Op::Project(_) => {
                return None;
            }
            _ => self.of(*args.first()?, depth)?,
        };
        let b = match op {
            Op::Select => return self.of(args[if a.as_constant()? == 1 { 1 } else { 2 }], depth),
            Op::Neg => return a.times(-1),
            Op::Not if graph[node].ty == Ty::Bool => return truth(a.as_constant()? == 0),
            Op::Not => return Value::literal(-1).plus(-1, a),
            Op::Abs => return a.times(if self.is_negative(a)? { -1 } else { 1 }),
            Op::Sat(ty) | Op::Wrap(ty) => return ty.range().contains(self.range(a)).then_some(a),
            _ => self.of(*args.get(1)?, depth)?,
        };
        let power = || Some(1 << b.as_constant().filter(|bits| (0..100).contains(bits))?);
        let modulo = |value: Value, by: i128| value.plus(-by, self.divided(value, by)?);
        let is_below = |a: Value, b: Value| self.is_negative(a.plus(-1, b)?);
        // Of an operation that commutes, the operand that is a constant, and the other.
        let constant =
            || [(a, b), (b, a)].into_iter().find_map(|(x, known)| Some((x, known.as_constant()?)));
        match op {
            Op::Add => a.plus(1, b),
            Op::Sub => a.plus(-1, b),
            Op::Mul => constant().and_then(|(other, factor)| other.times(factor)),
            Op::Shl => a.times(power()?),
            Op::Shr => self.divided(a, power()?),
            Op::Div => self.divided(a, b.as_constant()?),
            Op::Mod => modulo(a, b.as_constant()?),
            Op::DivTrunc => {
                let sign = if self.is_negative(a)? { -1 } else { 1 };
                self.divided(a.times(sign)?, b.as_constant()?)?.times(sign)
            }
            Op::Min | Op::Max => Some(if is_below(a, b)? == (op == Op::Min) { a } else { b }),
            Op::Compare(Comparison::Less) => truth(is_below(a, b)?),
            Op::Compare(Comparison::LessEqual) => truth(!is_below(b, a)?),
            Op::Compare(kind) => {
                let differs = is_below(a, b)? || is_below(b, a)?;
                truth(differs == (kind == Comparison::NotEqual))
            }
            Op::And | Op::Or | Op::Xor => {
                let (other, bits) = constant()?;
                match (op, other.as_constant(), bits) {
                    (Op::And, Some(other), _) => Some(Value::literal(other & bits)),
                    (Op::Or, Some(other), _) => Some(Value::literal(other | bits)),
                    (Op::Xor, Some(other), _) => Some(Value::literal(other ^ bits)),
                    (Op::And, _, 0..) if (bits + 1).count_ones() == 1 => modulo(other, bits + 1),
                    (Op::Xor, _, 0) => Some(other),
                    (Op::Xor, _, -1) => Value::literal(-1).plus(-1, other),
                    _ => None,
                }
            }
            _ => None,
        }
    }
}
