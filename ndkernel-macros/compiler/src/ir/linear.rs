//! Integer expressions as `constant + Σ coefficient * atom`, the form that proofs work in.

use super::{Dep, Graph, Node, NodeId, Op, Range, Ty};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Linear {
    /// Bare nodes in ascending order, with coefficients that are not 0.
    pub terms: Vec<(NodeId, i128)>,
    pub constant: i128,
}

impl Linear {
    pub fn atom(node: NodeId) -> Self {
        Self { terms: vec![(node, 1)], constant: 0 }
    }

    pub fn literal(constant: i128) -> Self {
        Self { terms: Vec::new(), constant }
    }

    pub fn as_constant(&self) -> Option<i128> {
        self.terms.is_empty().then_some(self.constant)
    }

    pub fn coefficient(&self, atom: NodeId) -> i128 {
        // Proofs ask this very often, and macros run unoptimised, where an iterator is slow.
        let mut terms = &self.terms[..];
        while let [term, rest @ ..] = terms {
            if term.0.0 == atom.0 {
                return term.1;
            }
            terms = rest;
        }
        0
    }

    /// `self + factor * other`. Like all that follow, `None` on overflow.
    pub fn plus(&self, factor: i128, other: &Self) -> Option<Self> {
        let (mut ours, mut theirs) = (&self.terms[..], &other.terms[..]);
        let mut terms = Vec::with_capacity(ours.len() + theirs.len());
        loop {
            let term;
            (term, ours, theirs) = match (ours, theirs) {
                ([a, left @ ..], [b, right @ ..]) if a.0.0 == b.0.0 => {
                    ((a.0, a.1.checked_add(b.1.checked_mul(factor)?)?), left, right)
                }
                ([a, left @ ..], [b, ..]) if a.0.0 < b.0.0 => (*a, left, theirs),
                (_, [b, right @ ..]) => ((b.0, b.1.checked_mul(factor)?), ours, right),
                ([a, left @ ..], []) => (*a, left, theirs),
                ([], []) => break,
            };
            // Leaving out the one value with no negation spares every user a check.
            match term.1 {
                0 => {}
                i128::MIN => return None,
                _ => terms.push(term),
            }
        }
        let constant = self.constant.checked_add(other.constant.checked_mul(factor)?)?;
        (constant != i128::MIN).then_some(Self { terms, constant })
    }

    pub fn times(&self, factor: i128) -> Option<Self> {
        Self::default().plus(factor, self)
    }

    pub fn offset(&self, by: i128) -> Option<Self> {
        self.plus(1, &Self::literal(by))
    }

    pub fn without(&self, atom: NodeId) -> Self {
        let terms = self.terms.iter().copied().filter(|term| term.0 != atom).collect();
        Self { terms, constant: self.constant }
    }
}

impl Graph {
    pub(super) fn linear_form(&self, op: Op, args: &[NodeId], ty: Ty) -> Option<Linear> {
        let arg = |i: usize| &*self[args[i]].linear;
        match op {
            _ if ty != Ty::Int => None,
            Op::Int(value) => Linear::default().offset(value),
            Op::Add => arg(0).plus(1, arg(1)),
            Op::Sub => arg(0).plus(-1, arg(1)),
            Op::Neg => arg(0).times(-1),
            Op::Not => arg(0).times(-1)?.offset(-1),
            Op::Mul => match arg(0).as_constant() {
                Some(factor) => arg(1).times(factor),
                None => arg(0).times(arg(1).as_constant()?),
            },
            Op::Shl => arg(0).times(1 << self[args[1]].as_int()?),
            _ => None,
        }
    }

    pub fn difference(&self, a: NodeId, b: NodeId) -> Option<Linear> {
        self[a].linear.plus(-1, &self[b].linear)
    }

    pub fn same_value(&self, a: NodeId, b: NodeId) -> bool {
        self[a].linear == self[b].linear
    }

    /// Whether the form of `node` shows it to be a multiple of `factor`.
    pub fn is_multiple(&self, node: NodeId, factor: i128) -> bool {
        let Linear { terms, constant } = &*self[node].linear;
        let is_whole = |&(atom, weight): &(NodeId, i128)| {
            let Node { op, ref args, .. } = self[atom];
            weight % factor == 0
                || op == Op::Max && args.iter().all(|&arg| self.is_multiple(arg, factor))
        };
        constant % factor == 0 && terms.iter().all(is_whole)
    }

    pub fn linear_range(&self, linear: &Linear) -> Range {
        let term = |&(atom, coefficient): &(NodeId, i128)| {
            self[atom].range.mul(Range::exactly(coefficient))
        };
        linear.terms.iter().map(term).fold(Range::exactly(linear.constant), Range::add)
    }

    /// The range of `a - b`, with common terms cancelled.
    pub fn difference_range(&self, a: NodeId, b: NodeId) -> Range {
        let plain = self[a].range.sub(self[b].range);
        self.difference(a, b).map_or(plain, |linear| self.linear_range(&linear).meet(plain))
    }

    /// How much `linear` grows when `index` does by one, if that is a literal.
    pub fn step_along(&self, linear: &Linear, index: NodeId) -> Option<i128> {
        let dep: Dep = self.dep_of(index);
        // An inner index counts as a variable of its own, even if its bounds mention this one.
        let tangled = |&(atom, _): &(NodeId, i128)| {
            self[atom].depends_on(dep) && !matches!(self[atom].op, Op::Index(_))
        };
        (!linear.terms.iter().any(tangled)).then(|| linear.coefficient(index))
    }

    pub fn node_of(&mut self, linear: &Linear) -> NodeId {
        let mut terms = linear.terms.clone();
        terms.sort_by_key(|term| term.1 < 0);
        let leading = terms.first().is_none_or(|term| term.1 < 0);
        let mut sum = self.int(if leading { linear.constant } else { 0 });
        for (atom, coefficient) in terms {
            let factor = self.int(coefficient.abs());
            let term = self.binary(Op::Mul, factor, atom);
            sum = self.binary(if coefficient < 0 { Op::Sub } else { Op::Add }, sum, term);
        }
        if leading { sum } else { self.add_int(sum, linear.constant) }
    }

    /// `product / factor`, if each term of `product` shows that factor.
    pub fn exact_quotient(&mut self, product: NodeId, factor: NodeId) -> Option<NodeId> {
        let (mut rest, mut quotient) = ((*self[product].linear).clone(), Linear::default());
        for (atom, weight) in rest.terms.clone() {
            if self[atom].op == Op::Mul && self.same_value(self[atom].args[1], factor) {
                quotient = quotient.plus(weight, &self[self[atom].args[0]].linear)?;
                rest = rest.without(atom);
            }
        }
        let &(atom, weight) = self[factor].linear.terms.first()?;
        let times = rest.coefficient(atom) / weight;
        let quotient = quotient.offset(times)?;
        (rest.plus(-times, &self[factor].linear)? == Linear::default())
            .then(|| self.node_of(&quotient))
    }

    /// `node`, with like terms collected and assumptions dropped.
    pub fn collected(&mut self, node: NodeId) -> NodeId {
        let linear = self[node].linear.clone();
        self.node_of(&linear)
    }

    /// `a - b + offset`, with like terms collected.
    pub fn gap(&mut self, a: NodeId, b: NodeId, offset: i128) -> NodeId {
        let difference = self.binary(Op::Sub, a, b);
        let gap = self.add_int(difference, offset);
        self.collected(gap)
    }

    /// `node + offset`, with like terms collected.
    pub fn shifted(&mut self, node: NodeId, offset: i128) -> NodeId {
        let sum = self.add_int(node, offset);
        self.collected(sum)
    }
}
