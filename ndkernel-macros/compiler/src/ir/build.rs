//! Constructors that simplify as they build.
//!
//! Nothing here folds a choice by a range that is merely assumed: `max(x - 1, 0)` under
//! `if x > 0` must still be a safe index when the entry checks look at it without the `if`.

use super::*;

impl Graph {
    pub fn int(&mut self, value: i128) -> NodeId {
        self.intern(Op::Int(value), &[], Ty::Int)
    }

    pub fn bool(&mut self, value: bool) -> NodeId {
        self.intern(Op::Bool(value), &[], Ty::Bool)
    }

    pub fn float(&mut self, single: f32, double: f64, ty: Ty) -> NodeId {
        let (single, double) = match ty {
            Ty::F32 => (single, single.into()),
            Ty::F64 => (double as f32, double),
            _ => (single, double),
        };
        self.intern(Op::Float(single.to_bits(), double.to_bits()), &[], ty)
    }

    /// The literal `value` in any type.
    pub fn literal(&mut self, value: i128, ty: Ty) -> NodeId {
        match ty {
            Ty::Int => self.int(value),
            Ty::Bool => self.bool(value != 0),
            _ => self.float(value as f32, value as f64, ty),
        }
    }

    pub fn unary(&mut self, op: Op, a: NodeId) -> NodeId {
        self.make(op, &[a], self[a].ty)
    }

    pub fn binary(&mut self, op: Op, a: NodeId, b: NodeId) -> NodeId {
        let ty = if matches!(op, Op::Compare(_) | Op::Inside) { Ty::Bool } else { self[a].ty };
        self.make(op, &[a, b], ty)
    }

    pub fn with_int(&mut self, op: Op, a: NodeId, b: i128) -> NodeId {
        let b = self.int(b);
        self.binary(op, a, b)
    }

    pub fn add_int(&mut self, a: NodeId, b: i128) -> NodeId {
        match b.checked_neg() {
            Some(negated) if b < 0 => self.with_int(Op::Sub, a, negated),
            _ => self.with_int(Op::Add, a, b),
        }
    }

    /// `wrap` to `ty`, kept even where `a` fits, so that no rule looks into `a` and regroups it.
    pub fn sealed(&mut self, ty: IntTy, a: NodeId) -> NodeId {
        self.intern(Op::Wrap(ty), &[a], Ty::Int)
    }

    pub fn less(&mut self, a: NodeId, b: NodeId) -> NodeId {
        self.binary(Op::Compare(Comparison::Less), a, b)
    }

    pub fn select(&mut self, condition: NodeId, then: NodeId, otherwise: NodeId) -> NodeId {
        self.make(Op::Select, &[condition, then, otherwise], self[then].ty)
    }

    pub fn all(&mut self, conditions: impl IntoIterator<Item = NodeId>) -> NodeId {
        let truth = self.bool(true);
        conditions.into_iter().fold(truth, |all, next| self.binary(Op::And, all, next))
    }

    /// Whether `term` replaces `best` in a search by `Min` or `Max`. The first NaN beats every number.
    pub fn beats(&mut self, op: Op, term: NodeId, best: NodeId) -> NodeId {
        let (low, high) = if op == Op::Max { (best, term) } else { (term, best) };
        if !self[term].ty.is_float() {
            return self.less(low, high);
        }
        let loses = self.binary(Op::Compare(Comparison::LessEqual), high, low);
        let may_win = self.unary(Op::Not, loses);
        let is_number = self.binary(Op::Compare(Comparison::Equal), best, best);
        self.binary(Op::And, may_win, is_number)
    }

    /// The term that `op` can take in without changing `total`.
    pub fn identity(&mut self, op: Op, total: NodeId) -> NodeId {
        let (ty, range) = (self[total].ty, self[total].range);
        let float = match op {
            Op::Min if ty == Ty::Int => return self.int(range.hi),
            Op::Max if ty == Ty::Int => return self.int(range.lo),
            Op::And => return self.literal(-1, ty),
            Op::Mul => return self.literal(1, ty),
            Op::Min => f32::INFINITY,
            Op::Max => f32::NEG_INFINITY,
            Op::NanMin | Op::NanMax => f32::NAN,
            _ => return self.literal(0, ty),
        };
        self.float(float, float.into(), ty)
    }

    pub fn load(&mut self, array: ArrayId, indices: &[NodeId], guarded: bool) -> NodeId {
        self.make(Op::Load { array, guarded }, indices, self.arrays[array.0].elem.ty())
    }

    pub fn make(&mut self, op: Op, args: &[NodeId], ty: Ty) -> NodeId {
        let simpler = match op {
            Op::Select => self.simplify_select(args[0], args[1], args[2]),
            Op::Compare(comparison) => self.simplify_comparison(comparison, args[0], args[1]),
            Op::Convert => self.simplify_conversion(args[0], ty),
            Op::Load { array, .. } => self.table_entry(array, args),
            Op::Inside | Op::Border(_) if self.always_inside(args[0], args[1]) => {
                Some(if op == Op::Inside { self.bool(true) } else { args[0] })
            }
            Op::Inside if self.never_inside(args[0], args[1]) => Some(self.bool(false)),
            _ if ty == Ty::Int => self.simplify_integer(op, args),
            _ if ty == Ty::Bool => self.simplify_logic(op, args),
            _ => self.fold_floats(op, args, ty),
        };
        if let Some(simpler) = simpler {
            return simpler;
        }
        let id = self.intern(op, args, ty);
        let node = &self[id];
        let foldable = !matches!(
            op,
            Op::Index(_) | Op::Opaque(..) | Op::Fold | Op::Load { .. } | Op::Stage { .. }
        ) && !matches!(op, Op::Reduce(kind) if kind.gives_index());
        if ty == Ty::Int && foldable && !node.traits.assumed && node.range.lo == node.range.hi {
            return self.int(node.range.lo);
        }
        id
    }

    /// The range of `a - b`, whatever branch this is in.
    fn certain_difference(&self, a: NodeId, b: NodeId) -> Range {
        self.difference_range(self[a].bare, self[b].bare)
    }

    fn is_certain(&self, nodes: &[NodeId]) -> bool {
        nodes.iter().all(|&node| !self[self[node].bare].traits.assumed)
    }

    fn always_inside(&self, index: NodeId, size: NodeId) -> bool {
        self.is_certain(&[index])
            && self[self[index].bare].range.lo >= 0
            && self.certain_difference(index, size).hi < 0
    }

    fn never_inside(&self, index: NodeId, size: NodeId) -> bool {
        self.is_certain(&[index])
            && (self[self[index].bare].range.hi < 0 || self.certain_difference(index, size).lo >= 0)
    }

    /// The literal that a `Div` or a `Shr` divides by, if it is positive.
    pub fn literal_divisor(&self, node: NodeId) -> Option<i128> {
        let (is_remainder, by) = self.division(self[node].op, &self[node].args)?;
        (!is_remainder).then_some(by)
    }

    /// For an integer operation that divides by a positive literal: whether it gives the remainder,
    /// and the literal.
    pub fn division(&self, op: Op, args: &[NodeId]) -> Option<(bool, i128)> {
        let by = self[*args.get(1)?].as_int()?;
        match op {
            Op::Div | Op::Mod if by > 0 => Some((op == Op::Mod, by)),
            Op::Shr if Range::SHIFT.contains(Range::exactly(by)) => Some((false, 1 << by)),
            Op::And if (1..i128::MAX).contains(&by) && (by + 1).count_ones() == 1 => {
                Some((true, by + 1))
            }
            _ => None,
        }
    }

    /// Where in a constant's entries these literal indices point, if they are inside it.
    pub(super) fn table_position(
        &self,
        array: &Array,
        indices: impl Iterator<Item = Option<i128>>,
    ) -> Option<usize> {
        let mut position = 0;
        for (index, &size) in indices.zip(&array.shape) {
            let size = self[size].as_int()?;
            position = position * size + index.filter(|index| (0..size).contains(index))?;
        }
        position.try_into().ok()
    }

    fn table_entry(&self, array: ArrayId, indices: &[NodeId]) -> Option<NodeId> {
        let array = &self.arrays[array.0];
        let Storage::Table(values, _) = &array.storage else { return None };
        Some(
            values
                [self.table_position(array, indices.iter().map(|&index| self[index].as_int()))?],
        )
    }

    fn simplify_integer(&mut self, op: Op, args: &[NodeId]) -> Option<NodeId> {
        let &a = args.first()?;
        let range = self[a].range;
        match op {
            Op::Sat(ty) | Op::Wrap(ty) if self[a].ty == Ty::Int && ty.range().contains(range) => {
                return Some(a);
            }
            Op::Assume(assumed) if assumed.contains(range) || self[a].as_int().is_some() => {
                return Some(a);
            }
            Op::Abs if range.lo >= 0 => return Some(a),
            Op::Abs
                if self[a].op == Op::Sub
                    && self[a].args.iter().all(|&arg| self[arg].range.is_bounded()) =>
            {
                return Some(self.binary(Op::AbsDiff, self[a].args[0], self[a].args[1]));
            }
            _ => {}
        }
        let &[_, b] = args else { return None };
        if let Some(exact) = self.divide_terms(op, args) {
            return Some(exact);
        }
        match (op, self[a].as_int(), self[b].as_int()) {
            (Op::Add | Op::Sub | Op::Or | Op::Xor | Op::Shl | Op::Shr, _, Some(0)) => Some(a),
            (Op::Mul | Op::Div | Op::DivTrunc, _, Some(1)) => Some(a),
            (Op::Add | Op::Or | Op::Xor, Some(0), _) | (Op::Mul, Some(1), _) => Some(b),
            (Op::Shl | Op::Shr, ..) if !Range::SHIFT.contains(self[b].range) => {
                let mut count = self.with_int(Op::Max, b, Range::SHIFT.lo);
                count = self.with_int(Op::Min, count, Range::SHIFT.hi);
                // A clamp of `t + x - t` is dropped, though only its collected form shows why.
                if !Range::SHIFT.contains(self[count].range) {
                    count = self.collected(count);
                }
                if !Range::SHIFT.contains(self[count].range) {
                    let [lo, hi] = [Range::SHIFT.lo, Range::SHIFT.hi].map(|it| self.int(it));
                    let raised = self.intern(Op::Max, &[count, lo], Ty::Int);
                    count = self.intern(Op::Min, &[raised, hi], Ty::Int);
                }
                Some(self.binary(op, a, count))
            }
            (Op::Min | Op::Max, ..) if self.is_certain(args) => {
                let difference = self.certain_difference(a, b);
                let smaller = (difference.hi <= 0)
                    .then_some(true)
                    .or((difference.lo >= 0).then_some(false))?;
                Some(if smaller == (op == Op::Min) { a } else { b })
            }
            (Op::Add | Op::Sub, None, Some(_)) if matches!(self[a].op, Op::Add | Op::Sub) => {
                // (x + 1) - 1, as unrolled windows give, is x.
                let (inner, offset) = (self[a].args[0], self[self[a].args[1]].as_int()?);
                let signed = |op: Op, value: i128| {
                    if op == Op::Sub { value.checked_neg() } else { Some(value) }
                };
                let total =
                    signed(self[a].op, offset)?.checked_add(signed(op, self[b].as_int()?)?)?;
                Some(self.add_int(inner, total))
            }
            _ => None,
        }
    }

    /// `(2 * x + 1) / 2` is `x`, and `(2 * x + 1) % 2` is 1.
    fn divide_terms(&mut self, op: Op, args: &[NodeId]) -> Option<NodeId> {
        let (is_remainder, divisor) = self.division(op, args)?;
        let Node { linear, traits, .. } = &self[args[0]];
        // Data may have a tighter range than its terms show.
        if traits.data || traits.assumed || linear.terms.iter().any(|term| term.1 % divisor != 0) {
            return None;
        }
        let terms = linear.terms.iter().map(|&(atom, weight)| (atom, weight / divisor)).collect();
        let quotient = Linear { terms, constant: linear.constant.div_euclid(divisor) };
        let remainder = linear.constant.rem_euclid(divisor);
        Some(if is_remainder { self.int(remainder) } else { self.node_of(&quotient) })
    }

    fn simplify_logic(&mut self, op: Op, args: &[NodeId]) -> Option<NodeId> {
        match (op, args) {
            (Op::Not, &[a]) => match self[a].op {
                Op::Bool(value) => Some(self.bool(!value)),
                Op::Not => Some(self[a].args[0]),
                _ => None,
            },
            (Op::And | Op::Or, &[a, b]) => {
                [(a, b), (b, a)].into_iter().find_map(|(known, other)| match self[known].op {
                    Op::Bool(value) => Some(if value == (op == Op::And) { other } else { known }),
                    _ => (a == b).then_some(a),
                })
            }
            _ => None,
        }
    }

    fn simplify_select(
        &mut self,
        condition: NodeId,
        then: NodeId,
        otherwise: NodeId,
    ) -> Option<NodeId> {
        match (self[condition].op, self[then].op, self[otherwise].op) {
            (Op::Bool(value), ..) => Some(if value { then } else { otherwise }),
            _ if then == otherwise => Some(then),
            (Op::Not, ..) => Some(self.select(self[condition].args[0], otherwise, then)),
            (_, Op::Bool(true), Op::Bool(false)) => Some(condition),
            (_, Op::Bool(false), Op::Bool(true)) => Some(self.unary(Op::Not, condition)),
            _ => None,
        }
    }

    fn simplify_comparison(
        &mut self,
        comparison: Comparison,
        a: NodeId,
        b: NodeId,
    ) -> Option<NodeId> {
        for (known, other) in [(a, b), (b, a)] {
            if let (Op::Bool(value), Comparison::Equal | Comparison::NotEqual) =
                (self[known].op, comparison)
            {
                let same = value == (comparison == Comparison::Equal);
                return Some(if same { other } else { self.unary(Op::Not, other) });
            }
        }
        if self[a].ty != Ty::Int {
            return None;
        }
        // Testing a mask that was just made from a condition gives that condition back.
        for (mask, other) in [(a, b), (b, a)] {
            let literal = |node: &NodeId| self[*node].as_int().is_some();
            if self[mask].op == Op::Select
                && self[mask].args[1..].iter().all(literal)
                && literal(&other)
            {
                let args = self[mask].args.clone();
                let [then, otherwise] = [args[1], args[2]].map(|arm| {
                    let (a, b) = if mask == a { (arm, b) } else { (a, arm) };
                    self.binary(Op::Compare(comparison), a, b)
                });
                return Some(self.select(args[0], then, otherwise));
            }
        }
        let Range { lo, hi } = self.is_certain(&[a, b]).then(|| self.certain_difference(a, b))?;
        let (always, never) = match comparison {
            Comparison::Less => (hi < 0, lo >= 0),
            Comparison::LessEqual => (hi <= 0, lo > 0),
            Comparison::Equal => (lo == 0 && hi == 0, lo > 0 || hi < 0),
            Comparison::NotEqual => (lo > 0 || hi < 0, lo == 0 && hi == 0),
        };
        (always || never).then(|| self.bool(always))
    }

    fn simplify_conversion(&mut self, a: NodeId, ty: Ty) -> Option<NodeId> {
        match self[a].op {
            _ if self[a].ty == ty => Some(a),
            Op::Int(value) => Some(self.literal(value, ty)),
            Op::Float(_, double) => {
                Some(self.float(f64::from_bits(double) as f32, f64::from_bits(double), ty))
            }
            _ if self[a].ty == Ty::Bool => {
                let (one, zero) = (self.literal(1, ty), self.literal(0, ty));
                Some(self.select(a, one, zero))
            }
            _ => None,
        }
    }

    fn fold_floats(&mut self, op: Op, args: &[NodeId], ty: Ty) -> Option<NodeId> {
        let value = |node: &NodeId| match self[*node].op {
            Op::Float(single, double) => Some((f32::from_bits(single), f64::from_bits(double))),
            _ => None,
        };
        let (single, double) = match (op, &args.iter().map(value).collect::<Option<Vec<_>>>()?[..])
        {
            (Op::Float(single, double), []) => (f32::from_bits(single), f64::from_bits(double)),
            (Op::Neg, [a]) => (-a.0, -a.1),
            (Op::Abs, [a]) => (a.0.abs(), a.1.abs()),
            (Op::Add, [a, b]) => (a.0 + b.0, a.1 + b.1),
            (Op::Sub, [a, b]) => (a.0 - b.0, a.1 - b.1),
            (Op::Mul, [a, b]) => (a.0 * b.0, a.1 * b.1),
            (Op::Div, [a, b]) => (a.0 / b.0, a.1 / b.1),
            _ => return None,
        };
        Some(self.float(single, double, ty))
    }
}
