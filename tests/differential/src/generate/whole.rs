//! Whole arrays: views that bring an operand to the shape of a statement.

use super::{Family, Generator, Source, Typed};
use crate::interpret::slice;
use crate::tree::*;

const fn cut(start: Option<i64>, stop: Option<i64>, step: i64) -> Subscript {
    Subscript::Slice { start, stop, step }
}

/// Tried in turn for one that gives the length wanted.
const SLICES: [Subscript; 22] = [
    cut(None, None, -1),
    cut(Some(1), None, 1),
    cut(None, Some(-1), 1),
    cut(Some(-2), None, -1),
    cut(None, Some(0), -1),
    cut(Some(2), None, 1),
    cut(Some(1), Some(-1), 1),
    cut(None, Some(-2), 1),
    cut(Some(-2), Some(0), -1),
    cut(Some(2), Some(-2), 1),
    cut(Some(1), Some(-3), 1),
    cut(Some(4), None, 1),
    cut(None, None, 2),
    cut(Some(1), None, 2),
    cut(None, Some(-1), 2),
    cut(None, None, -2),
    cut(Some(-2), None, -2),
    cut(None, None, 3),
    cut(Some(2), None, 3),
    cut(None, None, -3),
    cut(Some(1), None, 4),
    cut(None, Some(-1), 4),
];

impl Generator {
    /// Whether `expr` has axes.
    pub(super) fn is_whole(&self, expr: &Expr) -> bool {
        match &expr.op {
            Op::Array(_) | Op::List | Op::Function(_) => true,
            Op::ReduceArray(_, axes) => !axes.is_empty(),
            Op::Var(_) => self.scope.sources.iter().any(|source| source.base.expr == *expr),
            Op::At | Op::Pad | Op::Inside | Op::Reduce(..) | Op::Fold { .. } => false,
            Op::Gather => expr.args[1..].iter().any(|index| self.is_whole(index)),
            _ => expr.args.iter().any(|arg| self.is_whole(arg)),
        }
    }

    /// An expression of exactly `shape`.
    pub(super) fn whole(&mut self, kind: Kind, shape: &[Size], depth: u32) -> Typed {
        self.scoped(|this| {
            this.scope.shape = Some((shape.to_vec(), false));
            this.scope.recent.clear();
            this.scope.storing = this.scope.storing.take().map(|(output, _)| (output, None));
            let value = this.expr(kind, depth);
            if this.is_whole(&value.expr) { value } else { this.whole_leaf(kind) }
        })
    }

    pub(super) fn whole_leaf(&mut self, kind: Kind) -> Typed {
        let (shape, _) = self.scope.shape.clone().expect("a whole-array statement");
        // The entry checks all that these read, so no region may leave a part of it out.
        if self.scope.region.is_empty() && self.scope.nesting < 2 {
            let count = shape[0].as_literal().filter(|&count| count <= 5 && self.chance(15));
            if count.is_some() || self.chance(6) {
                return self.scoped(|this| {
                    this.scope.nesting += 1;
                    match count {
                        Some(count) => this.list(kind, count, &shape[1..]),
                        None => this.function_call(kind, &shape),
                    }
                });
            }
        }
        let frame = self.whole_frame(kind);
        self.in_region(frame)
    }

    fn whole_frame(&mut self, kind: Kind) -> Typed {
        let (mut shape, may_broadcast) = self.scope.shape.clone().expect("a whole-array statement");
        let mut unit_axis = None;
        if may_broadcast && shape.len() > 1 && self.chance(12) {
            let axis = self.rng.usize(..shape.len());
            shape.remove(axis);
            unit_axis = (axis > 0 || self.chance(30)).then_some(axis);
        }
        let mut olds = self.readable(kind);
        olds.retain(|old| !matches!(old.base.expr.op, Op::Apply(_)));
        self.rng.shuffle(&mut olds);
        let old = olds.iter().find_map(|old| self.view_of(old, &shape));
        let rank = shape.len();
        let view = match old {
            Some(old) if !self.wants_new_operand() => old,
            _ if unit_axis.is_some() && self.chance(50) => {
                shape.insert(unit_axis.unwrap_or(0), Size::literal(1));
                let ty = self.type_of(kind);
                return self.operand(ty, shape, Role::Input).base;
            }
            _ => {
                let ty = self.type_of(kind);
                self.new_view(ty, &shape, Role::Input).1
            }
        };
        let Some(axis) = unit_axis else { return view };
        let mut subscripts = vec![Subscript::ALL; rank];
        subscripts.insert(axis, Subscript::NewAxis);
        view.renamed(view.expr.clone().under(Op::Cut(subscripts), kind))
    }

    /// A new operand, and a view of it that has `shape`.
    pub(super) fn new_view(&mut self, ty: Ty, shape: &[Size], role: Role) -> (Source, Typed) {
        let mut axes = Vec::new();
        for size in shape {
            let family = self.family;
            axes.push(match family {
                _ if size.as_literal().is_some() => size.clone(),
                _ if size.divisor > 1 || size.offset < 0 => Size::named(size.terms[0].0),
                Family::Stencil if self.chance(70) => size.plus(self.pick(&[1, 2, 2, 4])),
                Family::Resample if self.chance(50) => size.times(self.pick(&[2, 2, 3, 4])),
                _ if self.oddity(15) => self.pick(&[size.plus(1), size.plus(2), size.times(2)]),
                _ => size.clone(),
            });
        }
        if self.oddity(15) || self.family == Family::Resample && self.chance(15) {
            self.rng.shuffle(&mut axes);
        }
        let has_channels = shape.iter().any(|size| size.as_literal().is_some());
        if axes.len() < 4 && !has_channels && (self.family == Family::Channels || self.oddity(10)) {
            let place = if self.chance(80) { axes.len() } else { self.rng.usize(..axes.len()) };
            axes.insert(place, Size::literal(self.pick(&[2, 3, 3, 4])));
        }
        let source = self.operand(ty, axes, role);
        if let Some(view) = self.view_of(&source, shape) {
            return (source, view);
        }
        let id = self.kernel.arrays.len() - 1;
        self.kernel.arrays[id].axes = shape.to_vec();
        (self.array_source(id), source.base)
    }

    pub(super) fn view_of(&mut self, source: &Source, shape: &[Size]) -> Option<Typed> {
        // Each axis of the source either becomes one of `shape`, or is indexed away.
        let (mut subscripts, mut places) = (Vec::new(), Vec::new());
        for axis in &source.axes {
            let free = |place: &usize| !places.contains(place);
            let same = |place: &usize| match axis.as_literal() {
                Some(_) => shape[*place] == *axis,
                None => shape[*place].first_name() == axis.first_name(),
            };
            match ((0..shape.len()).filter(free).find(same), axis.as_literal()) {
                (Some(place), _) => {
                    subscripts.push(self.slice_to(axis, &shape[place])?);
                    places.push(place);
                }
                (None, Some(length)) => {
                    subscripts.push(Subscript::Index(self.rng.i64(-length..length)))
                }
                (None, None) if self.oddity(50) => {
                    subscripts.push(Subscript::Index(self.rng.i64(-2..2)))
                }
                (None, None) => return None,
            }
        }
        let order = (0..shape.len()).map(|place| places.iter().position(|&old| old == place));
        let order: Vec<usize> = order.collect::<Option<_>>()?;
        let (mut view, kind) = (source.base.expr.clone(), source.base.expr.kind);
        if subscripts.iter().any(|subscript| *subscript != Subscript::ALL) {
            view = view.under(Op::Cut(subscripts), kind);
        }
        if !order.is_sorted() {
            view = view.under(Op::Transpose(order), kind);
        }
        Some(source.base.renamed(view))
    }

    fn slice_to(&mut self, axis: &Size, wanted: &Size) -> Option<Subscript> {
        let mirrored =
            if self.family == Family::Resample { self.chance(30) } else { self.oddity(20) };
        if axis == wanted && !mirrored {
            return Some(Subscript::ALL);
        }
        let fits = |subscript: &Subscript| {
            let Subscript::Slice { start, stop, step } = *subscript else { return false };
            let lengths = (8..14).map(|name| (axis.value(|_| name), wanted.value(|_| name)));
            (step < 0) == mirrored
                && lengths.into_iter().all(|(from, to)| slice(from, start, stop, step).1 == to)
        };
        self.pick_if_any(SLICES.into_iter().filter(fits))
    }
}
