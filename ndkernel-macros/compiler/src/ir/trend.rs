//! Whether an expression only rises or only falls as one loop index rises. Its extremes then lie at
//! the ends of that loop.

use super::*;
use std::collections::HashMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trend {
    Flat,
    Rising,
    Falling,
    /// One of the two all the way, and a value known only at run time says which.
    Either,
}

impl Trend {
    /// That of a product with something fixed that lies in `factor`.
    fn times(self, factor: Range) -> Self {
        match self {
            Self::Flat | Self::Either => self,
            _ if factor.lo >= 0 => self,
            _ if factor.hi > 0 => Self::Either,
            Self::Rising => Self::Falling,
            Self::Falling => Self::Rising,
        }
    }

    fn reversed(self) -> Self {
        self.times(Range::exactly(-1))
    }

    /// That of an operation which rises with each of two arguments.
    fn with(self, other: Self) -> Option<Self> {
        match (self, other) {
            (Self::Flat, trend) | (trend, Self::Flat) => Some(trend),
            _ => (self == other && self != Self::Either).then_some(self),
        }
    }
}

impl Graph {
    /// `None` if `value` may turn back.
    pub fn trend(&mut self, value: NodeId, index: NodeId) -> Option<Trend> {
        // Two scalings can overflow both ends of the loop to infinity and then make NaN of them.
        let scales = |&node: &NodeId| {
            self[node].ty.is_float()
                && matches!(self[node].op, Op::Mul | Op::Div)
                && self[node].depends_on(self.dep_of(index))
        };
        (self.reachable([value]).into_iter().filter(scales).count() <= 1).then_some(())?;
        Trends { graph: self, index, known: HashMap::new() }.of(value)
    }
}

struct Trends<'a> {
    graph: &'a mut Graph,
    index: NodeId,
    known: HashMap<NodeId, Option<Trend>>,
}

impl Trends<'_> {
    fn moves(&self, node: NodeId) -> bool {
        self.graph[node].depends_on(self.graph.dep_of(self.index))
    }

    fn of(&mut self, node: NodeId) -> Option<Trend> {
        if !self.moves(node) {
            return Some(Trend::Flat);
        }
        if let Some(&known) = self.known.get(&node) {
            return known;
        }
        let trend = if self.graph[node].ty == Ty::Int { self.sum(node) } else { self.float(node) };
        self.known.insert(node, trend);
        trend
    }

    fn sum(&mut self, node: NodeId) -> Option<Trend> {
        let form = self.without_remainders(node)?;
        let by_terms = form.terms.iter().try_fold(Trend::Flat, |trend, &(atom, weight)| {
            trend.with(self.atom(atom)?.times(Range::exactly(weight)))
        });
        by_terms.or_else(|| self.graph.is_affine(node, &[self.index]).then_some(Trend::Either))
    }

    /// `x - x % 2` shows that it rises once `x % 2` is spelled `x - 2 * (x / 2)`.
    fn without_remainders(&mut self, node: NodeId) -> Option<Linear> {
        let mut form = Linear::clone(&self.graph[node].linear);
        for (atom, weight) in form.terms.clone() {
            let Node { op, args, .. } = self.graph[atom].clone();
            let (is_remainder, by) = match self.graph.division(op, &args) {
                Some(division) if self.moves(atom) => division,
                _ => continue,
            };
            let quotient = self.graph.with_int(Op::Div, args[0], by);
            let quotient = &*self.graph[quotient].linear;
            let respelled = match is_remainder {
                true => self.graph[args[0]].linear.plus(-by, quotient)?,
                false => quotient.clone(),
            };
            form = form.plus(-weight, &Linear::atom(atom))?.plus(weight, &respelled)?;
        }
        Some(form)
    }

    fn atom(&mut self, atom: NodeId) -> Option<Trend> {
        if atom == self.index {
            return Some(Trend::Rising);
        }
        if !self.moves(atom) {
            return Some(Trend::Flat);
        }
        let Node { op, args, .. } = self.graph[atom].clone();
        let range = |at: usize| self.graph[args[at]].range;
        match (op, &args[..]) {
            (Op::Sat(_) | Op::Natural(Natural::Isqrt | Natural::Ilog2), &[a]) => self.of(a),
            (Op::Min | Op::Max, &[a, b]) => self.of(a)?.with(self.of(b)?),
            (Op::Mul | Op::Div | Op::DivTrunc, &[a, b]) if !self.moves(b) => {
                let factor = range(1);
                Some(self.of(a)?.times(factor))
            }
            (Op::Mul | Op::Shl, &[a, b]) if !self.moves(a) => {
                let factor = range(0);
                Some(self.of(b)?.times(factor))
            }
            (Op::Shl | Op::Shr | Op::Border(Border::Edge), &[a, b]) if !self.moves(b) => self.of(a),
            (Op::Mul | Op::Shl, &[a, b]) if range(0).lo >= 0 && range(1).lo >= 0 => {
                self.of(a)?.with(self.of(b)?)
            }
            (Op::Div | Op::DivTrunc | Op::Shr, &[a, b])
                if range(0).lo >= 0 && (op == Op::Shr || range(1).lo >= 1) =>
            {
                self.of(a)?.with(self.of(b)?.reversed())
            }
            // Clearing the low bits rounds down.
            (Op::And, &[a, b]) => {
                let mask = self.graph[b].as_int()?;
                (mask < 0 && mask.unsigned_abs().is_power_of_two()).then(|| self.of(a))?
            }
            (Op::Select, &[test, a, b]) if !self.moves(test) => {
                Some(self.of(a)?.with(self.of(b)?).unwrap_or(Trend::Either))
            }
            _ => None,
        }
    }

    /// Rounding keeps order, so one varying operand makes each of these monotonic.
    fn float(&mut self, node: NodeId) -> Option<Trend> {
        let Node { op, args, .. } = self.graph[node].clone();
        let moving = Vec::from_iter(args.iter().copied().filter(|&arg| self.moves(arg)));
        let [only] = moving[..] else { return None };
        let keeps_order = match op {
            Op::Convert | Op::Neg | Op::Add | Op::Sub | Op::Mul => true,
            Op::Div => only == args[0],
            Op::Math(math) => math.rounds(),
            _ => false,
        };
        keeps_order.then(|| self.of(only))?.map(|_| Trend::Either)
    }
}
