//! What one lane computes. Terms are hash-consed, and name memory by its distance from the start of
//! the block, so a value that two iterations both need is one term.

use crate::ir::{IntTy, NodeId, Range};
use std::collections::{BTreeSet, HashMap};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::rc::Rc;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Term(pub usize);

/// Accesses that lie a literal distance apart, and so share a pointer.
#[derive(Clone, Copy, Debug)]
pub struct Stream {
    /// One of them, which is `origin` bytes past the pointer.
    pub access: NodeId,
    pub origin: i64,
    pub step: Step,
}

/// How far a stream moves in one iteration.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    Bytes(i64),
    /// A number of bytes that is known only at run time.
    Stride(NodeId),
}

/// The address that is `strides` run-time steps and `offset` bytes past a stream's pointer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Spot {
    pub stream: usize,
    pub strides: i64,
    pub offset: i64,
}

impl Spot {
    pub fn plus(self, bytes: i64) -> Self {
        Self { offset: self.offset + bytes, ..self }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Const(i128),
    Uniform(NodeId),
    /// What only the portable back end can compute, in about `cost` instructions.
    Foreign {
        node: NodeId,
        iteration: i64,
        cost: u32,
    },
    Load(Spot, IntTy),
    /// The loop's index in this iteration of the block.
    Index(i64),
    /// Of the arguments, with these weights.
    Sum(Vec<i128>),
    Mul,
    /// By a count that differs between lanes. Any other is a product.
    Shl,
    Shr,
    /// This and the next four take any number of arguments.
    And,
    Or,
    Xor,
    Min,
    Max,
    Clamp(Range),
    AbsDiff,
    /// To a signed type.
    Wrap(IntTy),
    /// `if a >= b { x } else { y }`
    IfAtLeast,
    /// `if a == b { x } else { y }`
    IfEqual,
}

pub struct Info {
    pub kind: Kind,
    pub args: Rc<[Term]>,
    /// It holds in every iteration, whichever way the choices go.
    pub range: Range,
    pub uniform: bool,
    /// Equal for terms that differ only in what they read.
    pub shape: u64,
    /// The first thing that it reads.
    pub anchor: Option<Spot>,
}

#[derive(Default)]
pub struct Terms {
    infos: Vec<Info>,
    interned: HashMap<(Kind, Rc<[Term]>), Term>,
    later: HashMap<(Term, i64), Term>,
    pub streams: Vec<Stream>,
}

impl std::ops::Index<Term> for Terms {
    type Output = Info;

    fn index(&self, term: Term) -> &Info {
        &self.infos[term.0]
    }
}

/// The type of `bits` that holds `range`; unsigned if there is a choice.
pub fn holder(bits: u32, range: Range) -> Option<IntTy> {
    Some(IntTy { bits, signed: range.lo < 0 }).filter(|ty| ty.range().contains(range))
}

impl Terms {
    /// `range` is what is known besides what follows from the arguments.
    pub fn make(&mut self, kind: Kind, args: &[Term], range: Range) -> Term {
        let key = (kind, Rc::from(args));
        if let Some(&term) = self.interned.get(&key) {
            self.restrict(term, range);
            return term;
        }
        let kind = key.0.clone();
        let uniform = !matches!(kind, Kind::Foreign { .. } | Kind::Load(..) | Kind::Index(_))
            && args.iter().all(|&arg| self[arg].uniform);
        let outline = match kind {
            _ if uniform => None,
            Kind::Load(_, ty) => Some(Kind::Load(Spot { stream: 0, strides: 0, offset: 0 }, ty)),
            Kind::Foreign { .. } | Kind::Index(_) => Some(Kind::Index(0)),
            _ => Some(kind.clone()),
        };
        let shapes: Vec<_> = args.iter().filter(|_| !uniform).map(|&arg| self[arg].shape).collect();
        let shape = BuildHasherDefault::<DefaultHasher>::default().hash_one((outline, shapes));
        let anchor = match kind {
            Kind::Load(spot, _) => Some(spot),
            _ => args.iter().find_map(|&arg| self[arg].anchor),
        };
        let range = self.range_of(&kind, args).meet(range);
        self.infos.push(Info { kind, args: key.1.clone(), range, uniform, shape, anchor });
        self.interned.insert(key, Term(self.infos.len() - 1));
        Term(self.infos.len() - 1)
    }

    pub fn restrict(&mut self, term: Term, range: Range) {
        self.infos[term.0].range = self[term].range.meet(range);
    }

    fn range_of(&self, kind: &Kind, args: &[Term]) -> Range {
        let ranges = || args.iter().map(|&arg| self[arg].range);
        let fold = |f: fn(Range, Range) -> Range| ranges().reduce(f).unwrap_or(Range::UNBOUNDED);
        match kind {
            Kind::Const(value) => Range::exactly(*value),
            Kind::Load(_, ty) | Kind::Wrap(ty) => ty.range(),
            Kind::Uniform(_) | Kind::Foreign { .. } | Kind::Index(_) => Range::UNBOUNDED,
            Kind::Sum(weights) => {
                let parts = ranges().zip(weights).map(|(range, &w)| range.mul(Range::exactly(w)));
                parts.fold(Range::exactly(0), Range::add)
            }
            Kind::Mul => fold(Range::mul),
            Kind::Shl => fold(Range::shl),
            Kind::Shr => fold(Range::shr),
            Kind::And => fold(Range::and),
            Kind::Or => fold(Range::or),
            Kind::Xor => fold(Range::xor),
            Kind::Min => fold(Range::min),
            Kind::Max => fold(Range::max),
            Kind::Clamp(limits) => self[args[0]].range.clamp(*limits),
            Kind::AbsDiff => fold(Range::sub).abs(),
            Kind::IfAtLeast | Kind::IfEqual => self[args[2]].range.union(self[args[3]].range),
        }
    }

    pub fn op(&mut self, kind: Kind, args: &[Term]) -> Term {
        self.make(kind, args, Range::UNBOUNDED)
    }

    pub fn constant(&mut self, value: i128) -> Term {
        self.op(Kind::Const(value), &[])
    }

    pub fn as_constant(&self, term: Term) -> Option<i128> {
        if let Kind::Const(value) = self[term].kind { Some(value) } else { None }
    }

    /// The range of all of `terms` together.
    pub fn hull(&self, terms: &[Term]) -> Range {
        terms.iter().map(|&term| self[term].range).reduce(Range::union).unwrap_or(Range::BIT)
    }

    /// An order in which like terms are together, and which is the same in every iteration.
    pub fn rank(&self, term: Term) -> impl Ord + use<> {
        (self[term].uniform, self[term].shape, self[term].anchor, term)
    }

    pub fn sum(&mut self, parts: &[(Term, i128)]) -> Term {
        let mut parts: Vec<_> = parts.to_vec();
        for part in &mut parts {
            if let Some(value) = self.as_constant(part.0).and_then(|c| c.checked_mul(part.1)) {
                *part = (self.constant(value), (value != 0).into());
            }
        }
        parts.retain(|part| part.1 != 0);
        parts.sort_by_key(|part| self.rank(part.0));
        match parts[..] {
            [] => self.constant(0),
            [(term, 1)] => term,
            _ => {
                let (args, weights): (Vec<_>, _) = parts.into_iter().unzip();
                self.op(Kind::Sum(weights), &args)
            }
        }
    }

    /// The weighted terms whose sum is `term`.
    pub fn parts(&self, term: Term) -> Vec<(Term, i128)> {
        match &self[term].kind {
            Kind::Sum(weights) => self[term].args.iter().copied().zip(weights.clone()).collect(),
            _ => vec![(term, 1)],
        }
    }

    /// `term` as the difference of two sums with positive weights.
    pub fn sides(&mut self, term: Term) -> [Term; 2] {
        let parts = self.parts(term);
        [1, -1].map(|sign| {
            let direction = |&(part, weight): &(Term, i128)| {
                weight.signum() * self.as_constant(part).map_or(1, i128::signum)
            };
            let side = parts.iter().filter(|part| direction(part) == sign);
            let side: Vec<_> = side.map(|&(part, weight)| (part, weight * sign)).collect();
            self.sum(&side)
        })
    }

    /// An operation whose arguments may come in any order.
    pub fn combined(&mut self, kind: Kind, args: &[Term]) -> Term {
        let mut args = args.to_vec();
        args.sort_by_key(|&arg| self.rank(arg));
        if args.len() == 1 { args[0] } else { self.op(kind, &args) }
    }

    pub fn clamp(&mut self, term: Term, limits: Range) -> Term {
        let range = self[term].range;
        match range.clamp(limits) {
            held if held == range => term,
            held if held.lo == held.hi => self.constant(held.lo),
            held => self.op(Kind::Clamp(held), &[term]),
        }
    }

    pub fn shr(&mut self, term: Term, count: u32) -> Term {
        let by = self.constant(count.into());
        if count == 0 { term } else { self.op(Kind::Shr, &[term, by]) }
    }

    pub fn spot_later(&self, spot: Spot, iterations: i64) -> Spot {
        match self.streams[spot.stream].step {
            Step::Bytes(step) => spot.plus(step * iterations),
            Step::Stride(_) => Spot { strides: spot.strides + iterations, ..spot },
        }
    }

    /// What `term` is this many iterations later.
    pub fn later(&mut self, term: Term, by: i64) -> Term {
        if by == 0 || self[term].uniform {
            return term;
        }
        if let Some(&known) = self.later.get(&(term, by)) {
            return known;
        }
        let kind = match self[term].kind.clone() {
            Kind::Load(spot, ty) => Kind::Load(self.spot_later(spot, by), ty),
            Kind::Index(iteration) => Kind::Index(iteration + by),
            Kind::Foreign { node, iteration, cost } => {
                Kind::Foreign { node, iteration: iteration + by, cost }
            }
            kind => kind,
        };
        let args: Vec<_> = self[term].args.clone().iter().map(|&arg| self.later(arg, by)).collect();
        let moved = self.make(kind, &args, self[term].range);
        self.later.insert((term, by), moved);
        moved
    }

    /// The size of the elements that `term` reads, and how many of them an iteration passes, if it
    /// reads nothing else and passes several.
    pub fn interleaving(&self, term: Term) -> Option<(i64, i64)> {
        let mut leaves = self
            .reachable([term])
            .into_iter()
            .filter(|&leaf| self[leaf].args.is_empty() && !self[leaf].uniform);
        let pattern = |leaf: Term| match self[leaf].kind {
            Kind::Load(spot, ty) => Some((i64::from(ty.bits / 8), self.streams[spot.stream].step)),
            _ => None,
        };
        let (size, step @ Step::Bytes(bytes)) = pattern(leaves.next()?)? else { return None };
        let is_regular = leaves.all(|leaf| pattern(leaf) == Some((size, step)));
        (is_regular && (2..=4).contains(&(bytes / size))).then_some((size, bytes / size))
    }

    /// `term`, reading this many bytes further on.
    pub fn moved(&mut self, term: Term, bytes: i64) -> Term {
        let (mut done, parts) = (HashMap::new(), self.reachable([term]));
        for part in parts {
            let kind = match self[part].kind.clone() {
                Kind::Load(spot, ty) => Kind::Load(spot.plus(bytes), ty),
                kind => kind,
            };
            let args: Vec<_> = self[part].args.iter().map(|arg| done[arg]).collect();
            done.insert(part, self.make(kind, &args, self[part].range));
        }
        done[&term]
    }

    /// How many bytes further on `second` reads, if that is all that it differs in.
    pub fn distance(&mut self, first: Term, second: Term) -> Option<i64> {
        let (from, to) = (self[first].anchor?, self[second].anchor?);
        let bytes = to.offset - from.offset;
        let alike = self[first].shape == self[second].shape && from.plus(bytes) == to;
        (alike && self.interleaving(first).is_some() && self.moved(first, bytes) == second)
            .then_some(bytes)
    }

    /// How many iterations after `first` it is that `first` becomes `second`, if it ever does.
    pub fn lag(&mut self, first: Term, second: Term) -> Option<i64> {
        let (from, to) = (self[first].anchor?, self[second].anchor?);
        let Step::Bytes(step) = self.streams[from.stream].step else { return None };
        let lag = (to.offset - from.offset).checked_div(step)?;
        let alike = self[first].shape == self[second].shape && self.spot_later(from, lag) == to;
        (alike && self.later(first, lag) == second).then_some(lag)
    }

    pub fn reachable(&self, roots: impl IntoIterator<Item = Term>) -> BTreeSet<Term> {
        let (mut seen, mut pending) = (BTreeSet::new(), Vec::from_iter(roots));
        while let Some(term) = pending.pop() {
            if seen.insert(term) {
                pending.extend(self[term].args.iter());
            }
        }
        seen
    }
}
