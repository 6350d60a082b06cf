//! IR nodes to terms. Whatever has no term stays a node, for the portable back end.

use super::across::long_parts;
use super::opcode::I16;
use super::term::{Kind, Spot, Step, Stream, Term, Terms, holder};
use crate::ir::*;
use crate::normalize::with_saturated_terms;
use crate::vector::idioms::{Clamp, Reciprocal, Sum, right_shift};
use crate::vector::{Form, Forms, Isa, Shift};
use std::collections::{BTreeSet, HashMap};

/// Steps and distances past this are left to run time, so that offsets stay small.
const FURTHEST: i128 = 1 << 20;

pub struct Lowering<'g> {
    pub graph: &'g mut Graph,
    pub terms: Terms,
    /// Without a loop, every access is a stream that stands still.
    index: Option<NodeId>,
    forms: Forms,
    done: HashMap<NodeId, Term>,
    choices: HashMap<(NodeId, Term, Term), Term>,
    /// The first node that had no term.
    pub obstacle: Option<NodeId>,
}

impl<'g> Lowering<'g> {
    /// `roots` are all that will be lowered. They must be bare: lanes that share a word carry into
    /// each other, so a range has to hold even where its value is not chosen.
    pub fn new(
        graph: &'g mut Graph,
        index: Option<NodeId>,
        varying: BTreeSet<Dep>,
        roots: &[NodeId],
    ) -> Self {
        let mut forms = Forms::new(&Isa::DSP, varying);
        forms.count_uses(graph, roots);
        let (terms, done, choices) = Default::default();
        Self { graph, terms, index, forms, done, choices, obstacle: None }
    }

    fn is_uniform(&self, node: NodeId) -> bool {
        self.graph.is_invariant(node, &self.forms.varying)
    }

    /// Where `access` is, if it moves by the same amount in each iteration.
    pub fn spot(&mut self, access: NodeId) -> Option<Spot> {
        let graph = &mut *self.graph;
        let (array, indices) = (graph.array_id(access), graph[access].args.clone());
        let (step, walked) = match self.index {
            Some(index) => {
                let steady = |term: &(NodeId, i128)| {
                    term.0 == index || graph.is_invariant(term.0, &self.forms.varying)
                };
                indices.iter().all(|&at| graph[at].linear.terms.iter().all(steady)).then_some(())?;
                (graph.byte_step(access, index)?, *graph.axes_walked(access, index).first()?)
            }
            None => (graph.int(0), indices.len() - 1),
        };
        let near = |bytes: &i128| bytes.abs() < FURTHEST;
        let step =
            graph[step].as_int().filter(near).map_or(Step::Stride(step), |b| Step::Bytes(b as i64));
        let item = i128::from(graph.array_of(access).elem.bits() / 8);
        for (stream, known) in self.terms.streams.iter().enumerate() {
            let mut rows = indices[..walked].iter().zip(graph[known.access].args.iter());
            if rows.all(|(&a, &b)| graph.same_value(a, b))
                && let Some(distance) = graph.distance(known.access, access).filter(near)
            {
                let offset = known.origin + (distance * item) as i64;
                return Some(Spot { stream, strides: 0, offset });
            }
        }
        // Counting from the same column in every row lets the columns of a stencil be matched.
        let column = |axis: usize| {
            let stride = graph.byte_stride(array, axis);
            Some(
                graph[stride].as_int().filter(near)?
                    * Some(graph[indices[axis]].linear.constant).filter(near)?,
            )
        };
        let origin =
            Some((walked..indices.len()).filter_map(column).sum()).filter(near).unwrap_or(0) as i64;
        self.terms.streams.push(Stream { access, origin, step });
        Some(Spot { stream: self.terms.streams.len() - 1, strides: 0, offset: origin })
    }

    /// An integer, or a `bool` as 0 or 1.
    pub fn term(&mut self, node: NodeId) -> Term {
        if let Some(&known) = self.done.get(&node) {
            return known;
        }
        let range = self.graph[node].range;
        let term = match self.graph[node].op {
            Op::Int(value) => self.terms.constant(value),
            Op::Bool(value) => self.terms.constant(value.into()),
            _ if self.is_uniform(node) => self.terms.make(Kind::Uniform(node), &[], range),
            _ => self.operation(node).unwrap_or_else(|| self.foreign(node)),
        };
        self.terms.restrict(term, range);
        self.done.insert(node, term);
        term
    }

    fn foreign(&mut self, node: NodeId) -> Term {
        self.obstacle.get_or_insert(node);
        let nodes = self.graph.reachable([node]).into_iter();
        let work =
            nodes.filter(|&part| self.graph[part].traits.effectful && !self.is_uniform(part));
        let kind = Kind::Foreign { node, iteration: 0, cost: work.count().max(1) as u32 };
        self.terms.make(kind, &[], self.graph[node].range)
    }

    /// Terms for `nodes`, if one 32-bit type holds them all.
    fn exact<const N: usize>(&mut self, nodes: [NodeId; N]) -> Option<[Term; N]> {
        nodes.iter().all(|&node| !self.graph[node].ty.is_float()).then_some(())?;
        let terms = nodes.map(|node| self.term(node));
        holder(32, self.terms.hull(&terms)).map(|_| terms)
    }

    fn operation(&mut self, node: NodeId) -> Option<Term> {
        let Node { op, ty, range, traits, .. } = self.graph[node];
        let args = self.graph[node].args.clone();
        match if ty == Ty::Int { self.forms.of(self.graph, node) } else { Form::Plain } {
            Form::Same(same) => return self.stand_in(node, same),
            Form::Clamp(Clamp { value, limits }) => {
                let value = self.exact([value]).map(|[value]| value);
                let value = value.or_else(|| self.saturated_word(node))?;
                return Some(self.terms.clamp(value, limits));
            }
            Form::Shift(Shift { value, count, .. }) => {
                let value = self.term(value);
                return self.shifted(value, count);
            }
            _ => {}
        }
        Some(match op {
            // Only the portable back end can leave a read out. Any other read is always made.
            Op::Select if traits.pinned => return None,
            Op::Load { .. } => {
                let ty = stored_type(self.graph.array_of(node).elem)?;
                let spot = self.spot(node)?;
                self.terms.op(Kind::Load(spot, ty), &[])
            }
            Op::Index(_) if self.index == Some(node) => self.terms.make(Kind::Index(0), &[], range),
            Op::Select => {
                let arms = [self.term(args[1]), self.term(args[2])];
                self.choice(args[0], arms[0], arms[1])
            }
            _ if ty == Ty::Bool => {
                let [yes, no] = [1, 0].map(|value| self.terms.constant(value));
                self.test(node, yes, no)?
            }
            Op::Mul if args.iter().all(|&arg| self.graph[arg].as_int().is_none()) => {
                let factors = [self.term(args[0]), self.term(args[1])];
                self.terms.combined(Kind::Mul, &factors)
            }
            Op::Shl if !self.is_uniform(args[1]) => {
                (self.graph[args[1]].range.hi < 32).then_some(())?;
                let sides = [self.term(args[0]), self.term(args[1])];
                self.terms.op(Kind::Shl, &sides)
            }
            Op::Shl if self.graph[args[1]].as_int().is_none() => {
                let one = self.graph.int(1);
                let factor = self.graph.binary(Op::Shl, one, args[1]);
                let factors = [self.term(args[0]), self.term(factor)];
                self.terms.combined(Kind::Mul, &factors)
            }
            Op::Add | Op::Sub | Op::Neg | Op::Not | Op::Mul | Op::Shl => self.sum(node)?,
            Op::Shr => {
                let count = self.graph.with_int(Op::Min, args[1], 31);
                let ([value], count) = (self.exact([args[0]])?, self.term(count));
                let is_exact =
                    self.graph[args[1]].range.hi < 32 || self.terms[value].range.hi < 1 << 31;
                is_exact.then(|| self.terms.op(Kind::Shr, &[value, count]))?
            }
            Op::Div => self.quotient(args[0], self.graph[args[1]].as_int()?)?,
            Op::And => self.chain(node, Kind::And)?,
            Op::Or => self.chain(node, Kind::Or)?,
            Op::Xor => self.chain(node, Kind::Xor)?,
            Op::Min | Op::Max if let Some(narrow) = self.with_narrow_terms(node) => {
                self.stand_in(node, narrow)?
            }
            Op::Min => self.chain(node, Kind::Min)?,
            Op::Max => self.chain(node, Kind::Max)?,
            Op::AbsDiff => {
                let sides = self.exact([args[0], args[1]])?;
                self.terms.op(Kind::AbsDiff, &sides)
            }
            Op::Abs => {
                let [value] = self.exact([args[0]])?;
                let sides = self.terms.sides(value);
                let apart =
                    !self.forms.is_shared(args[0]) && holder(16, self.terms.hull(&sides)).is_some();
                let sides = if apart { sides } else { [value, self.terms.constant(0)] };
                self.terms.op(Kind::AbsDiff, &sides)
            }
            Op::Wrap(to) if to.bits <= 32 && self.graph[args[0]].ty == Ty::Int => {
                let (value, mask) = (self.term(args[0]), self.terms.constant(to.range().hi));
                match to.signed {
                    true => self.terms.op(Kind::Wrap(to), &[value]),
                    false => self.terms.op(Kind::And, &[value, mask]),
                }
            }
            _ => return None,
        })
    }

    /// What `clamp` clamps, saturated to an `i32` by `qadd` or `qsub`, if it is a sum of two.
    fn saturated_word(&mut self, clamp: NodeId) -> Option<Term> {
        let (Clamp { value, limits }, word) = (Clamp::of(self.graph, clamp)?, IntTy::I32.range());
        word.contains(limits).then_some(())?;
        // A Q31 product passes a word by just 1, so it is one that is lower by 1, plus 1.
        let is_just_over = word.contains(self.graph[value].range.sub(Range::exactly(1)));
        let value = match right_shift(self.graph, value).filter(|_| is_just_over) {
            Some((product, count)) => {
                let lowered = self.graph.add_int(product, -(1 << count));
                let lower = self.graph.with_int(Op::Shr, lowered, count.into());
                self.graph.add_int(lower, 1)
            }
            None => value,
        };
        let sum = self.term(value);
        let is_word = |part: Term| word.contains(self.terms[part].range);
        let is_pair = matches!(self.terms.parts(sum)[..], [(a, p), (b, q)]
            if is_word(a) && is_word(b) && matches!((p, q), (1, 1 | -1) | (-1, 1)));
        is_pair.then(|| self.terms.clamp(sum, word))
    }

    /// Extremes that end in bytes or halves, with their wide terms saturated to those first. The
    /// comparisons can then be packed.
    fn with_narrow_terms(&mut self, node: NodeId) -> Option<NodeId> {
        let ty = Some(IntTy::holding(self.graph[node].range)).filter(|ty| ty.bits <= 16)?;
        Some(with_saturated_terms(self.graph, node, ty, &|_, _| true)).filter(|&new| new != node)
    }

    /// The term of `same` for `node`, unless it has a part that the portable back end would compute
    /// no sooner than all of `node`.
    fn stand_in(&mut self, node: NodeId, same: NodeId) -> Option<Term> {
        let (obstacle, term) = (self.obstacle, self.term(same));
        let is_new = |part: Term| {
            matches!(self.terms[part].kind, Kind::Foreign { node: foreign, .. }
                if !self.graph.reachable([node]).contains(&foreign))
        };
        if self.obstacle.is_some() && self.terms.reachable([term]).into_iter().any(is_new) {
            self.obstacle = obstacle;
            return None;
        }
        Some(term)
    }

    fn shifted(&mut self, value: Term, count: u32) -> Option<Term> {
        let range = self.terms[value].range;
        let is_long = || {
            IntTy { bits: 64, signed: true }.range().contains(range)
                && long_parts(&self.terms, value).is_some()
        };
        (holder(32, range).is_some() && count < 32 || is_long())
            .then(|| self.terms.shr(value, count))
    }

    fn sum(&mut self, node: NodeId) -> Option<Term> {
        let has_several_terms = |part: NodeId| self.graph[part].linear.terms.len() > 1;
        let sum = Sum::down_to(self.graph, node, &|part| {
            self.forms.is_shared(part) && has_several_terms(part)
        });
        let small = |weight: i128| weight.unsigned_abs() < 1 << 63;
        sum.terms.iter().all(|&(part, weight)| part != node && small(weight)).then_some(())?;
        let (fixed, moving): (Vec<_>, Vec<_>) =
            sum.terms.iter().partition(|part| self.is_uniform(part.0));
        let fixed = self.graph.node_of(&Linear { terms: fixed, constant: sum.constant });
        let mut parts = Vec::new();
        for (part, weight) in moving.into_iter().chain([(fixed, 1)]) {
            let term = self.term(part);
            // An inner sum that was only given its range goes on into this one.
            match (self.graph[part].op, weight) {
                (Op::Assume(_), 1) if !self.forms.is_shared(part) => {
                    parts.extend(self.terms.parts(term))
                }
                _ => parts.push((term, weight)),
            }
        }
        let term = self.terms.sum_by_columns(&parts);
        self.terms.restrict(term, sum.range(self.graph));
        Some(term)
    }

    /// A tree of one associative operation.
    fn chain(&mut self, node: NodeId, kind: Kind) -> Option<Term> {
        let (mut operands, mut pending) = (Vec::new(), self.graph[node].args.to_vec());
        while let Some(part) = pending.pop() {
            let continues =
                self.graph[part].op == self.graph[node].op && Clamp::of(self.graph, part).is_none();
            match continues && !self.forms.is_shared(part) && !self.is_uniform(part) {
                true => pending.extend(self.graph[part].args.iter()),
                false => operands.push(self.term(part)),
            }
        }
        let is_exact = holder(32, self.terms.hull(&operands)).is_some();
        (is_exact || !matches!(kind, Kind::Min | Kind::Max))
            .then(|| self.terms.combined_by_columns(kind, &operands))
    }

    fn quotient(&mut self, dividend: NodeId, divisor: i128) -> Option<Term> {
        let value = self.term(dividend);
        let Range { lo: 0.., hi } = self.terms[value].range else { return None };
        let smallest = Reciprocal::of(divisor, hi, 0)?;
        let product = |reciprocal: Reciprocal| hi.saturating_mul(reciprocal.factor);
        let bits = divisor.saturating_add(1).ilog2();
        if product(smallest) >> 16 != 0
            && bits < 16
            && divisor + 1 == 1 << bits
            && hi < (divisor + 2) * divisor
        {
            // One step of 1 / (2^k - 1) = 2^-k + 2^-2k + .. is exact this far, and needs no product.
            // The 1 that it adds joins any constant that the dividend has.
            let next = self.graph.add_int(dividend, 1);
            let next = self.term(next);
            self.terms.restrict(next, Range::new(1, hi + 1));
            let high = self.terms.shr(next, bits);
            let sum = self.terms.sum(&[(next, 1), (high, 1)]);
            return self.shifted(sum, bits);
        }
        // The top half of a product is the cheapest part to take.
        let halved = Reciprocal::of(divisor, hi, 16)
            .filter(|&halved| product(smallest) >> 16 != 0 && product(halved) >> 32 == 0);
        let Reciprocal { factor, shift } = halved.unwrap_or(smallest);
        let scaled = self.terms.sum(&[(value, factor)]);
        self.shifted(scaled, shift).filter(|_| shift < 64)
    }

    /// `if condition { yes } else { no }`
    pub fn choice(&mut self, condition: NodeId, yes: Term, no: Term) -> Term {
        if let Some(&known) = self.choices.get(&(condition, yes, no)) {
            return known;
        }
        // A shared condition is computed once, or nested ones would multiply.
        let is_compound =
            self.graph[condition].args.iter().any(|&arg| self.graph[arg].ty == Ty::Bool);
        let inline =
            !(self.is_uniform(condition) || is_compound && self.forms.is_shared(condition));
        let term = inline.then(|| self.test(condition, yes, no)).flatten().unwrap_or_else(|| {
            let (zero, bit) = (self.terms.constant(0), self.term(condition));
            self.terms.op(Kind::IfAtLeast, &[zero, bit, no, yes])
        });
        self.choices.insert((condition, yes, no), term);
        term
    }

    fn test(&mut self, condition: NodeId, yes: Term, no: Term) -> Option<Term> {
        let args = self.graph[condition].args.clone();
        Some(match self.graph[condition].op {
            Op::Not => self.choice(args[0], no, yes),
            Op::And => {
                let inner = self.choice(args[1], yes, no);
                self.choice(args[0], inner, no)
            }
            Op::Or => {
                let inner = self.choice(args[1], yes, no);
                self.choice(args[0], yes, inner)
            }
            Op::Select if !self.graph[condition].traits.pinned => {
                let arms = [args[1], args[2]].map(|arm| self.choice(arm, yes, no));
                self.choice(args[0], arms[0], arms[1])
            }
            Op::Xor => self.comparison(Comparison::NotEqual, [args[0], args[1]], yes, no)?,
            Op::Compare(comparison) => self.comparison(comparison, [args[0], args[1]], yes, no)?,
            _ => return None,
        })
    }

    fn comparison(
        &mut self,
        how: Comparison,
        sides: [NodeId; 2],
        yes: Term,
        no: Term,
    ) -> Option<Term> {
        let mut sides = self.exact(sides)?;
        for at in 0..2 {
            // A wide threshold says no more than one that is just outside the values' range.
            let (level, values) = (&self.terms[sides[at]], self.terms[sides[1 - at]].range);
            if level.uniform && !I16.range().contains(level.range) && !values.contains(level.range)
            {
                sides[at] = self.terms.clamp(sides[at], values.add(Range::new(-1, 1)));
            }
        }
        let [a, b] = sides;
        Some(match how {
            Comparison::Less => self.terms.op(Kind::IfAtLeast, &[a, b, no, yes]),
            Comparison::LessEqual => self.terms.op(Kind::IfAtLeast, &[b, a, yes, no]),
            Comparison::Equal => self.terms.op(Kind::IfEqual, &[a, b, yes, no]),
            Comparison::NotEqual => self.terms.op(Kind::IfEqual, &[a, b, no, yes]),
        })
    }
}

/// The integer type that stands for `elem` in memory, if a word holds it.
pub fn stored_type(elem: Elem) -> Option<IntTy> {
    match elem {
        Elem::Bool => Some(super::opcode::U8),
        Elem::Int(ty) if ty.bits <= 32 => Some(ty),
        _ => None,
    }
}
