//! Elements: which array, and which index on each of its axes.

use super::{Family, Generator, Loop, Source, Typed};
use crate::tree::{Binary::*, *};

/// An index, and whether it may leave its axis.
pub struct Index {
    pub expr: Expr,
    pub stray: bool,
}

/// `table[a, b]` of whole arrays, which are clamped to its literal axes.
fn gather(table: Source, keys: Vec<Typed>) -> Typed {
    let mut args = vec![table.base.expr.clone()];
    for (key, axis) in keys.into_iter().zip(&table.axes) {
        let last = i128::from(axis.offset) - 1;
        args.push(if key.least >= 0 && key.most <= last { key } else { key.clamped(0, last) }.expr);
    }
    table.base.renamed(Expr::new(Op::Gather, table.base.expr.kind, args))
}

impl Generator {
    pub(super) fn element(&mut self, kind: Kind) -> Typed {
        if self.family == Family::Lookup && !self.scope.recent.is_empty() && self.chance(15) {
            let key = self.leaf(Kind::Int);
            return self.lookup(kind, key);
        }
        if kind == Kind::Int
            && (self.oddity(4) || self.family == Family::Resample && self.chance(8))
            && let Some(value) = self.guarded_integer()
        {
            return value;
        }
        let named = |source: &Source| !matches!(source.base.expr.op, Op::Array(_));
        let mut choices = self.readable(kind);
        if !self.oddity(30) {
            choices.retain(|source| self.suits_the_loops(source));
        }
        if choices.iter().any(named) && self.chance(60) {
            choices.retain(named);
        }
        if let Some(old) =
            self.pick_if_any(choices).filter(|old| named(old) || !self.wants_new_operand())
            && let Some(value) = self.read(&old)
        {
            return value;
        }
        let (ty, axes) = (self.type_of(kind), self.axes_for_the_loops());
        self.read_new(ty, axes)
    }

    pub(super) fn read_new(&mut self, ty: Ty, axes: Vec<Size>) -> Typed {
        let source = self.operand(ty, axes, Role::Input);
        self.read(&source).expect("an array can always be read")
    }

    fn loop_for(&self, axis: &Size) -> Option<&Loop> {
        let mut walking = self.scope.loops.iter().rev().filter(|open| open.tap_of.is_none());
        match axis.as_literal() {
            Some(length) => {
                walking.find(|open| open.extent.as_literal().is_some_and(|n| n <= length))
            }
            None => walking.find(|open| open.extent.first_name() == axis.first_name()),
        }
    }

    fn suits_the_loops(&self, source: &Source) -> bool {
        let named = || source.axes.iter().filter(|axis| axis.as_literal().is_none());
        named().count() > 0 && named().all(|axis| self.loop_for(axis).is_some())
    }

    fn axes_for_the_loops(&mut self) -> Vec<Size> {
        let loops = self.scope.loops.clone();
        let mut axes = Vec::new();
        for open in loops.iter().filter(|open| open.tap_of.is_none()) {
            let taps = loops
                .iter()
                .filter(|tap| tap.tap_of.is_some() && tap.tap_of == open.extent.first_name());
            let window: i64 =
                taps.filter_map(|tap| tap.extent.as_literal()).map(|count| count - 1).sum();
            let extent = &open.extent;
            let family = self.family;
            axes.push(match family {
                _ if extent.as_literal().is_some() => extent.clone(),
                _ if extent.divisor > 1 || extent.offset < 0 => Size::named(extent.terms[0].0),
                Family::Stencil if self.chance(50) => {
                    extent.plus(window.max(self.pick(&[1, 2, 2, 4])))
                }
                Family::Resample if self.chance(55) => extent.times(self.pick(&[2, 2, 2, 3, 4])),
                Family::Resample if self.chance(25) => Size { divisor: 2, ..extent.plus(1) },
                _ if self.oddity(12) => {
                    extent.times(self.pick(&[1, 2])).plus(self.pick(&[0, 1, 3]))
                }
                _ => extent.clone(),
            });
        }
        axes.dedup();
        if axes.len() > 1 && self.chance(10) {
            axes.remove(self.rng.usize(..axes.len()));
        }
        let has_channels = axes.last().is_some_and(|axis| axis.as_literal().is_some());
        if self.family == Family::Channels && !has_channels && self.chance(65) || axes.is_empty() {
            axes.push(Size::literal(self.pick(&[2, 3, 3, 4])));
        }
        if self.oddity(12) {
            self.rng.shuffle(&mut axes);
        }
        axes.split_off(axes.len().saturating_sub(4))
    }

    /// `None` if `source` is a stage that these loops cannot stay within.
    pub(super) fn read(&mut self, source: &Source) -> Option<Typed> {
        let kind = source.base.expr.kind;
        if let Op::Apply(_) = source.base.expr.op {
            let margin = source.margin;
            let indices = source.axes.iter().map(|axis| self.affine_index(axis, margin, true));
            let args = indices.collect::<Option<_>>()?;
            return Some(source.base.renamed(Expr { args, ..source.base.expr.clone() }));
        }
        let padded = self.chance(25);
        let (access, stray) = self.access(source, padded);
        if !stray {
            return Some(source.base.renamed(access));
        }
        let filler = match kind {
            Kind::Int => {
                Typed::int(if self.chance(50) { 0 } else { self.literal_for(&source.base) })
            }
            Kind::Bool => Typed::plain(Expr::leaf(Op::Bool(self.chance(50)), kind)),
            _ => Typed::plain(self.float_literal(kind)),
        };
        let mut value =
            Typed::select(self.within(source, &access), source.base.renamed(access), filler);
        if self.chance(75) {
            value.expr = Expr::new(Op::Pad, kind, value.expr.args.split_off(1));
        }
        Some(value)
    }

    /// `inside(a[i]) && a[i] > b`, where the left side is what makes the right one safe.
    pub(super) fn guarded_test(&mut self) -> Expr {
        let (ty, axes) = (self.type_of(Kind::Int), self.axes_for_the_loops());
        let source = self.operand(ty, axes, Role::Input);
        let access = self.access(&source, true).0;
        let test = self.comparison(source.base.renamed(access.clone()), 0);
        access.under(Op::Inside, Kind::Bool).binary(AndThen, test)
    }

    /// An element of `source`, and whether it may lie outside. Without `guarded` it never does.
    pub(super) fn access(&mut self, source: &Source, guarded: bool) -> (Expr, bool) {
        let (mut args, mut stray) = (vec![source.base.expr.clone()], false);
        let border = self.any_border();
        for axis in &source.axes {
            let index = self.index(axis);
            stray |= index.stray && guarded;
            args.push(match index.stray && !guarded {
                true => index.expr.under(Op::Border(border), Kind::Int),
                false => index.expr,
            });
        }
        (Expr::new(Op::At, source.base.expr.kind, args), stray)
    }

    fn index(&mut self, axis: &Size) -> Index {
        let fitting = |expr| Index { expr, stray: false };
        if self.oddity(6) && !self.scope.recent.is_empty() {
            let key = self.leaf(Kind::Int);
            if !self.has_loop(&key.expr) {
                return self.data_index(axis, key);
            }
        }
        let walking = self.loop_for(axis).cloned();
        if let Some(open) = walking.as_ref().filter(|open| open.range.0 >= 0 && !open.data) {
            let (x, two) = (Expr::index(open.var), Expr::int(2));
            let lengths = self.tried(axis);
            let fits = |scale| (0..3).all(|trial| open.last[trial] / scale < lengths[trial]);
            let halving =
                matches!(self.family, Family::Resample | Family::Channels) && self.chance(8);
            let is_free =
                axis.first_name().is_some_and(|id| self.kernel.sizes[id].outside.is_none());
            if fits(1) && is_free && self.warps() {
                let mut at = Typed::new(x, open.range);
                for _ in 0..self.pick(&[1, 1, 2]) {
                    at = self.warped(at, axis);
                }
                return fitting(at.expr);
            } else if !fits(1) && fits(2) && axis.divisor == 2 {
                return fitting(x.binary(Div, two));
            } else if fits(1) && (halving || self.oddity(4)) {
                let even = x.clone().binary(Div, two.clone()).binary(Mul, two.clone());
                return match self.rng.u8(..4) {
                    0 => fitting(x.binary(Div, two)),
                    1 => fitting(even),
                    2 => Index { expr: even.binary(Add, Expr::int(1)), stray: true },
                    _ => Index { expr: x.binary(Xor, Expr::int(1)), stray: true },
                };
            }
        }
        let family = self.family;
        let wander = match family {
            Family::Stencil => {
                axis.offset <= 0
                    && self.chance(if walking.as_ref().is_some_and(|w| w.extent == *axis) {
                        75
                    } else {
                        5
                    })
            }
            _ => self.oddity(10),
        };
        if let Some(expr) = self.affine_index(axis, 0, false).filter(|_| !wander) {
            return fitting(expr);
        }
        let other = self.pick_if_any(self.scope.loops.clone());
        let Some(open) = walking.or(other) else {
            return Index { expr: Expr::int(self.rng.u8(..4)), stray: true };
        };
        let mut terms = vec![(
            Expr::index(open.var),
            if self.oddity(15) { self.pick(&[-1, 2, 3, -2]) } else { 1 },
        )];
        terms.extend(self.taps(axis).iter().map(|tap| (Expr::index(tap.var), 1)));
        let far = self.chance(6);
        let offset = if far {
            self.rng.i64(-40..=40)
        } else if terms.len() > 1 {
            self.rng.i64(-1..=0)
        } else {
            self.rng.i64(-2..=2)
        };
        Index { expr: Expr::affine(terms, offset), stray: true }
    }

    fn warps(&mut self) -> bool {
        self.family == Family::Resample && self.chance(12) || self.oddity(5)
    }

    /// A function of `at` that is not negative. It stays on `axis` for some parameters, and leaves it
    /// by a little for others.
    pub(super) fn warped(&mut self, at: Typed, axis: &Size) -> Typed {
        let length = Typed::new(axis.to_expr(), (0, self.greatest(axis)));
        let length = length.call(Function::Max, Typed::int(1));
        let (near, step) = (self.parameter(Ty::U8, Some((0, 3))), Typed::int(self.rng.i128(1..=3)));
        match self.rng.u8(..14) {
            0 => at
                .binary(Mul, self.parameter(Ty::U8, None))
                .binary(Shr, Typed::int(self.pick(&[7, 8]))),
            1 => at.binary(self.pick(&[Mul, Add, Shl, Shr]), near),
            2 => at.binary(self.pick(&[Div, Rem]), near.binary(Add, step)),
            3 => at.binary(Add, step).binary(Rem, length.binary(Add, near)),
            4 => at
                .binary(Add, step)
                .call(Function::Min, length.binary(Add, near).binary(Sub, Typed::int(1))),
            5 => at.binary(Sub, near).call(Function::Max, Typed::int(0)),
            6 => at.call(Function::AbsDiff, near.binary(Mul, self.pick(&[step, length]))),
            7 => at.clone().binary(Mul, at.binary(Add, near)).binary(Div, length),
            8 => at.binary(self.pick(&[And, Or, Xor]), near),
            9 => {
                let early = at.expr.clone().binary(Lt, step.expr);
                Typed::select(early, at.clone().binary(Add, near), at)
            }
            10 => at.binary(Mul, near.binary(Sub, Typed::int(1))).abs(),
            11 => at.clone().binary(Mul, near.binary(Sub, Typed::int(2))).binary(Add, at).abs(),
            12 => at
                .clone()
                .binary(Mul, step.clone())
                .binary(Div, at.binary(And, near).binary(Add, step)),
            _ => at.binary(Add, near).converted(Ty::U8, self.chance(70), true),
        }
    }

    fn taps(&self, axis: &Size) -> Vec<Loop> {
        let on_axis = |open: &&Loop| open.tap_of.is_some() && open.tap_of == axis.first_name();
        self.scope.loops.iter().filter(on_axis).cloned().collect()
    }

    /// An index that stays within `margin` of `axis` in every trial.
    fn affine_index(&mut self, axis: &Size, margin: i64, for_stage: bool) -> Option<Expr> {
        let lengths = self.tried(axis);
        let mut terms: Vec<(Loop, i64)> = Vec::new();
        match self.loop_for(axis).cloned() {
            Some(open) if axis.as_literal().is_none() || self.chance(85) => {
                let ratio = (lengths[1] + 1) / (open.last[1] + 1).max(1);
                let stretched = open.extent.offset >= 0
                    && open.extent.terms.len() == 1
                    && axis.as_literal().is_none()
                    && (2..=4).contains(&ratio)
                    && self.chance(90);
                terms.push((open, if stretched { ratio } else { 1 }));
            }
            None if axis.as_literal().is_none() && !for_stage && self.chance(50) => {
                // A loop over another size, which leaves the entry check something to decide.
                terms.extend(self.pick_if_any(self.scope.loops.clone()).map(|open| (open, 1)));
            }
            _ => {}
        }
        terms.extend(self.taps(axis).into_iter().map(|tap| (tap, 1)));
        if terms.iter().any(|(open, _)| open.data) {
            return None;
        }
        let total =
            |end: &dyn Fn(&Loop) -> i64| terms.iter().map(|(open, by)| by * end(open)).sum::<i64>();
        let least = (0..3).map(|trial| -margin - total(&|open| open.first[trial])).max()?;
        let room = |trial: usize| lengths[trial] - 1 + margin - total(&|open| open.last[trial]);
        let most = (0..3).map(room).min()?.min(least + 4);
        let offset = (least <= most).then(|| self.rng.i64(least..=most))?;
        let terms = terms.iter().map(|(open, by)| (Expr::index(open.var), *by));
        let index = Expr::affine(terms, offset);
        let mirrored =
            if self.family == Family::Resample { self.chance(20) } else { self.oddity(6) };
        Some(if mirrored && axis.as_literal().is_none() {
            axis.plus(-1).to_expr().binary(Sub, index)
        } else {
            index
        })
    }

    /// An index made from `key`, which provably fits where the axis is a literal.
    pub(super) fn data_index(&mut self, axis: &Size, key: Typed) -> Index {
        if self.oddity(8) {
            let byte = key.converted(Ty::U8, false, false).expr;
            return Index { expr: Expr::call(Function::Random, vec![byte]), stray: true };
        }
        let key = if key.magnitude() > u64::MAX.into() {
            key.converted(Ty::I64, true, true)
        } else {
            key
        };
        let Some(length) = axis.as_literal().map(i128::from).filter(|_| !self.oddity(25)) else {
            let near = key.magnitude() > 256 && self.chance(70);
            let key = if near {
                key.call(Function::ModFloor, Typed::int(83)).binary(Sub, Typed::int(5))
            } else {
                key
            };
            return Index { expr: key.expr, stray: true };
        };
        let shifted = (0..).find(|&count| key.most >> count < length).unwrap_or(64);
        let key = match self.rng.u8(..4) {
            _ if key.least >= 0 && key.most < length => key,
            _ if key.most - key.least < length => Typed::int(-key.least).binary(Add, key),
            0 if key.least >= 0 && shifted < 64 => key.binary(Shr, Typed::int(shifted)),
            1 if key.least >= 0 => key.binary(Rem, Typed::int(length)),
            2 => key.clamped(0, length - 1),
            _ => key.binary(And, Typed::int(length - 1)),
        };
        Index { expr: key.expr, stray: false }
    }

    /// A constant of this shape, with the range of its values.
    pub(super) fn table(&mut self, kind: Kind, lengths: &[i64]) -> Source {
        let ty = self.type_of(kind);
        let (least, most) = ty.limits();
        let (least, most) = if self.chance(75) { (least.max(-4), 6) } else { (least, most) };
        let entry = |_| match kind {
            Kind::Int => Expr::int(self.rng.i128(least..=most)),
            Kind::Bool => Expr::leaf(Op::Bool(self.chance(50)), kind),
            _ => self.float_literal(kind),
        };
        let entries = (0..lengths.iter().product()).map(entry).collect();
        let axes = lengths.iter().copied().map(Size::literal).collect();
        if self.chance(20) {
            return self.operand(ty, axes, Role::Static(entries));
        }
        let mut table = self.operand(ty, axes, Role::Table(entries));
        (table.base.least, table.base.most) = (least, most);
        table
    }

    pub(super) fn lookup(&mut self, kind: Kind, key: Typed) -> Typed {
        if self.scope.shape.is_some() && self.chance(25) {
            let (ty, lengths) =
                (self.type_of(kind), [self.pick(&[2, 5]), self.pick(&[3, 16, 256])]);
            let source = self.operand(ty, lengths.map(Size::literal).into(), Role::Input);
            return gather(source, vec![key, self.leaf(Kind::Int)]);
        }
        let source = match self.chance(25) {
            true => {
                let length = self.pick(&[2, 4, 7, 16]);
                self.table(kind, &[length])
            }
            false => {
                let (ty, length) = (self.type_of(kind), self.pick(&[256, 256, 256, 16, 100, 1024]));
                self.operand(ty, vec![Size::literal(length)], Role::Input)
            }
        };
        if self.scope.shape.is_some() {
            return gather(source, vec![key]);
        }
        let Index { expr, stray } = self.data_index(&source.axes[0], key);
        let border = Op::Border(self.any_border());
        let index = if stray { expr.under(border, Kind::Int) } else { expr };
        source.base.renamed(Expr::new(Op::At, kind, vec![source.base.expr.clone(), index]))
    }
}
