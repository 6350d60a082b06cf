//! Reductions, over indices and over whole arrays.

use super::{Generator, Loop, Typed};
use crate::tree::{Reduction::*, *};

/// One index of a reduction.
#[derive(Clone)]
pub struct Span {
    pub extent: Size,
    pub start: i64,
    pub tap_of: Option<usize>,
}

impl Span {
    pub fn over(extent: &Size) -> Self {
        Self { extent: extent.clone(), start: 0, tap_of: None }
    }
}

impl Generator {
    /// A reduction, and the kind of its terms.
    pub(super) fn any_reduction(&mut self, one_index: bool) -> (Reduction, Kind) {
        let kind = self.any_type().kind();
        let reduction = match kind {
            Kind::Bool => self.pick(&[Count, Any, All]),
            _ if self.oddity(8) => self.pick(&[Prod, Mean, Var, Std]),
            _ if self.chance(10) => self.pick(&[Any, All]),
            Kind::Int => self.pick(&[Sum, Sum, Sum, Sum, Sum, Min, Max, Count, Argmin, Argmax]),
            _ => self.pick(&[Sum, Sum, Sum, Mean, Min, Max, Nanmin, Nanmax, Count, Argmin, Argmax]),
        };
        match reduction {
            Count | Any | All => (reduction, Kind::Bool),
            Argmin | Argmax if !one_index => (Max, kind),
            _ => (reduction, kind),
        }
    }

    pub(super) fn reduce(
        &mut self,
        mut reduction: Reduction,
        spans: &[Span],
        term: impl FnOnce(&mut Self) -> Typed,
    ) -> Typed {
        self.scalar_scope(|this| {
            let opened = spans
                .iter()
                .map(|span| this.open_loop(span.extent.clone(), span.start, span.tap_of));
            let (binders, bounds): (Vec<_>, Vec<_>) = opened.unzip();
            let index_range = this.scope.loops[this.scope.loops.len() - 1].range;
            let extents = Vec::from_iter(spans.iter().map(|span| span.extent.clone()));
            let term = term(this);
            let (term, kind, range) = this.combined(&mut reduction, term, &extents, index_range);
            let is_exact_mean = reduction == Mean && term.kind == Kind::Int && this.chance(50);
            let mut expr = Expr::new(
                Op::Reduce(reduction, binders),
                kind,
                [bounds.concat(), vec![term]].concat(),
            );
            if is_exact_mean {
                let cast = |ty: Ty| Op::Cast { ty, spelled: true };
                expr = Expr { kind: Kind::F64, ..expr }.under(cast(Ty::F64), Kind::F64);
            }
            Typed::new(expr, range)
        })
    }

    pub(super) fn reduce_array(
        &mut self,
        (mut reduction, kind): (Reduction, Kind),
        shape: &[Size],
        axes: &[usize],
    ) -> Typed {
        let depth = self.pick(&[0, 0, 1, 1, 2]);
        let has_identity = matches!(reduction, Sum | Prod | Count | Any | All) && shape.len() < 4;
        let term = match axes.is_empty()
            && has_identity
            && self.scope.region.is_empty()
            && self.chance(10)
        {
            true => self.selected_term(kind, shape),
            false => self.whole(kind, shape, depth),
        };
        let chosen = Vec::from_iter(axes.iter().map(|&axis| shape[axis].clone()));
        let extents = if axes.is_empty() { shape } else { &chosen };
        let index_range = (0, self.greatest(&extents[0]).max(1) - 1);
        let (term, kind, range) = self.combined(&mut reduction, term, extents, index_range);
        Typed::new(term.under(Op::ReduceArray(reduction, axes.to_vec()), kind), range)
    }

    /// The term, the kind and the range of a reduction, which is changed if it could pass `i128`.
    fn combined(
        &mut self,
        reduction: &mut Reduction,
        mut term: Typed,
        extents: &[Size],
        index_range: (i128, i128),
    ) -> (Expr, Kind, (i128, i128)) {
        let kind = term.expr.kind;
        let mut count =
            extents.iter().map(|extent| self.greatest(extent).max(1)).fold(1, i128::saturating_mul);
        if let Some((a, b, most)) = self.kernel.product_bound
            && extents == [Size::named(a), Size::named(b)]
        {
            count = count.min(most.into());
        }
        let power =
            u32::try_from(count).ok().and_then(|count| term.magnitude().max(1).checked_pow(count));
        if kind == Kind::Int && *reduction == Prod && power.is_none_or(|power| power > 1 << 100) {
            *reduction = Sum;
        }
        if kind == Kind::Int
            && matches!(reduction, Var | Std)
            && term.magnitude().saturating_mul(count) > 1 << 62
        {
            *reduction = Mean;
        }
        if kind == Kind::Int
            && matches!(reduction, Sum | Mean)
            && term.magnitude().saturating_mul(count) > 1 << 105
        {
            term = term.converted(Ty::I8, false, true);
            if count > 1 << 98 {
                *reduction = Max;
            }
        }
        let (kind, range) = match *reduction {
            Count => (Kind::Int, (0, count)),
            Argmin | Argmax => (Kind::Int, index_range),
            Mean | Var | Std if kind == Kind::Int => (Kind::F32, (0, 0)),
            Sum if kind == Kind::Int => {
                (kind, (term.least.min(0) * count, term.most.max(0) * count))
            }
            Prod if kind == Kind::Int => (kind, power.map_or((0, 0), |power| (-power, power))),
            _ => (kind, term.range()),
        };
        (term.expr, kind, range)
    }

    /// A few terms over a window that moves with the enclosing loops.
    pub(super) fn small_reduction(&mut self, kind: Kind) -> Typed {
        let walking = self.scope.loops.iter().filter(|open| open.tap_of.is_none());
        let mut names = Vec::from_iter(walking.filter_map(|open| open.extent.first_name()));
        names.drain(..names.len().saturating_sub(self.rng.usize(1..=2)));
        let is_outermost = self.scope.loops.iter().all(|open| open.tap_of.is_none());
        let count = match is_outermost && self.chance(12) {
            true => self.pick(&[5, 6, 7, 9]),
            false => self.pick(&[2, 3, 3, 3, 5][..if names.len() > 1 { 4 } else { 5 }]),
        };
        let start = if self.chance(40) { -(count / 2) } else { 0 };
        let tap = |name| Span { extent: Size::literal(count), start, tap_of: Some(name) };
        let mut spans = Vec::from_iter(names.into_iter().map(tap));
        if spans.is_empty() {
            spans.push(Span::over(&Size::literal(count)));
        }
        let reduction = match self.rng.u8(..10) {
            0..=5 => Sum,
            6 if is_outermost
                && count % 2 == 1
                && count.pow(spans.len() as u32) <= 25
                && kind != Kind::Bool =>
            {
                Median
            }
            9 if kind == Kind::Int && spans.len() == 1 => self.pick(&[Argmin, Argmax, Prod]),
            _ => self.pick(&[Min, Max]),
        };
        self.reduce(reduction, &spans, |this| {
            if matches!(reduction, Argmin | Argmax | Min)
                && this.scope.loops.len() < 4
                && this.chance(25)
            {
                return this.small_reduction(kind);
            }
            let depth = if reduction == Median { 0 } else { this.pick(&[0, 0, 0, 1]) };
            let term = this.expr(kind, depth);
            if reduction != Sum || this.chance(35) {
                return term;
            }
            let lengths = vec![count; spans.len()];
            let weights = match this.chance(65) {
                true => this.table(kind, &lengths),
                false => {
                    let ty = this.type_of(kind);
                    this.operand(ty, lengths.into_iter().map(Size::literal).collect(), Role::Input)
                }
            };
            let taps = &this.scope.loops[this.scope.loops.len() - spans.len()..];
            let indices =
                taps.iter().map(|tap| Expr::affine([(Expr::index(tap.var), 1)], -tap.first[0]));
            let args = std::iter::once(weights.base.expr.clone()).chain(indices).collect();
            this.product(weights.base.renamed(Expr::new(Op::At, kind, args)), term)
        })
    }

    /// `sum(a[y:y + 3, x - 1:x + 2])`, whose slices clip, and count from the end if they start below 0.
    pub(super) fn sum_of_slices(&mut self) -> Typed {
        let (loops, ty) = (self.scope.loops.clone(), self.any_type());
        let axes = Vec::from_iter(loops.iter().map(|open| open.extent.clone()));
        let window = |open: &Loop| {
            let start = self.pick(&[0, 0, 0, 1, -1]);
            Subscript::Window { var: open.var, start, stop: start + self.rng.i64(1..=4) }
        };
        let cut = Op::Cut(loops.iter().map(window).collect());
        let frame = self.operand(ty, axes.clone(), Role::Input).base;
        let term = frame.renamed(frame.expr.clone().under(cut, ty.kind()));
        let mut reduction = if ty == Ty::Bool { Count } else { Sum };
        let (term, kind, range) = self.combined(&mut reduction, term, &axes, (0, 0));
        Typed::new(term.under(Op::ReduceArray(reduction, Vec::new()), kind), range)
    }

    pub(super) fn product(&mut self, a: Typed, b: Typed) -> Typed {
        let small = |value: Typed| match value.expr.kind == Kind::Int && value.magnitude() > 1 << 50
        {
            true => value.converted(Ty::I32, false, true),
            false => value,
        };
        small(a).binary(Binary::Mul, small(b))
    }
}
