//! Chains of stages with windows between them, under scratch budgets that cut frames into strips.

use super::by_hand::{kept_on, where_on};
use super::scales::replace;
use super::{Generator, Typed};
use crate::tree::{Binary::*, *};

/// The most elements that one output may come from, if the budget has no room for rings.
const MOST_TAPS: i64 = 250;

/// An array or a stage that a later stage can read.
#[derive(Clone)]
struct Link {
    base: Typed,
    axes: Vec<Size>,
    extent: Extent,
}

#[derive(Clone, Copy, PartialEq)]
enum Extent {
    /// It has a shape, and so takes border forms.
    Shaped,
    /// It has none, and a value at any index.
    Anywhere,
    /// It has none, and a value only within its axes.
    Within,
}

/// How a window stays on what it reads.
#[derive(Clone, Copy, PartialEq)]
enum Rim {
    Border(Border),
    Pad,
    /// By arithmetic of the author's own.
    ByHand {
        mirrors: bool,
    },
    /// What it reads has a value anywhere.
    Free,
    /// Its own axes are shorter.
    Shrinks,
}

/// What the stages of one chain have in common.
struct Chain {
    links: Vec<Link>,
    /// How many axes windows move along. A further one is of channels.
    rank: usize,
    /// What is left of `MOST_TAPS`. A chain with none relies on rings, and keeps to what those take.
    taps: Option<i64>,
    is_in_place: bool,
    has_scales: bool,
}

impl Generator {
    /// With `has_scales`, most of its stages are at another scale than the one before.
    pub(super) fn chain(&mut self, has_scales: bool) {
        if !has_scales && self.chance(10) {
            return self.chain_of_slices();
        }
        let (rank, is_in_place) =
            (self.pick(&[1, 2, 2, 2, 2, 2, 2]), !has_scales && self.chance(20));
        // Where a scale leaves a read of a ring unproved, a long chain is past the limit on operations.
        let is_long = !is_in_place && !has_scales && self.chance(20);
        let names = [("H", 8), ("W", 70)];
        // With literal sizes, ranges decide more of the tests at the borders.
        let is_literal = !is_in_place && self.chance(12);
        let axis = |&(name, usual): &(&str, i64)| match is_literal {
            true => Size::literal(self.rng.i64(5..=usual)),
            false => self.size(name, usual),
        };
        let mut axes = Vec::from_iter(names[2 - rank..].iter().map(axis));
        if rank == 2 && !is_long && self.chance(10) {
            axes.push(Size::literal(self.pick(&[2, 3])));
        }
        // Under a `pad`, only a bound shows that a frame has an element.
        if has_scales && self.chance(50) {
            let least = Some(self.pick(&[1, 1, 4]));
            self.kernel.sizes.iter_mut().for_each(|size| size.least = size.least.or(least));
        }
        let small = [0, 24, 64, 100, 160, 256, 400, 640].map(Some);
        self.kernel.scratch = match () {
            _ if is_in_place => Some(16_384),
            _ if is_long => self.pick(&[5000, 6000, 8192].map(Some)),
            _ if self.chance(20) => None,
            _ if has_scales => self.pick(&[160, 256, 400, 640, 1000].map(Some)),
            _ => self.pick(&small),
        };
        if is_in_place && rank == 2 {
            self.kernel.sizes[1].most = Some(self.pick(&[64, 70]));
        }
        let ty = self.pick(&[Ty::U8, Ty::U8, Ty::U8, Ty::I8, Ty::U16, Ty::I16]);
        let role = if is_in_place { Role::Output } else { Role::Input };
        let base = self.operand(ty, axes.clone(), role).base;
        let links = vec![Link { base, axes, extent: Extent::Shaped }];
        // Pooling leaves fewer outputs to pay for.
        let taps = (!is_long).then_some(if has_scales { 2 * MOST_TAPS } else { MOST_TAPS });
        let mut chain = Chain { links, rank, taps, is_in_place, has_scales };
        let stages = match () {
            _ if is_long => self.rng.u8(3..=6),
            _ if has_scales => self.rng.u8(1..=3),
            _ => self.rng.u8(0..=3 - u8::from(is_in_place)),
        };
        for _ in 0..stages {
            self.add_link(&mut chain);
        }
        let uses = if !is_in_place && self.chance(20) { 2 } else { 1 };
        for _ in 0..uses {
            self.use_chain(&mut chain, ty);
        }
        // Without its rings a long chain would take hours, and a second use may need its own.
        if is_long && uses > 1 {
            self.kernel.scratch = self.kernel.scratch.map(|bytes| 4 * bytes);
        }
        // A constant that left an axis negative would rightly fail the build.
        let axes = self.kernel.arrays.iter().flat_map(|array| &array.axes);
        let lost = axes.map(|axis| -axis.offset).max().unwrap_or(0);
        for size in &mut self.kernel.sizes {
            size.outside = size.outside.filter(|&value| value >= lost);
        }
    }

    fn add_link(&mut self, chain: &mut Chain) {
        let id = self.kernel.callees.len();
        let indices = Vec::from_iter(chain.links[0].axes.iter().map(|_| self.global_var("at")));
        let wants_shape = self.chance(if chain.has_scales { 75 } else { 60 });
        let (mut value, mut axes, rim) = self.next_value(chain, &indices, !wants_shape);
        // A stage with no shape must have a value at each index that its rim gives it.
        let may_rescale = chain.has_scales && (wants_shape || rim == Rim::Shrinks);
        if may_rescale && self.chance(if id == 0 { 10 } else { 70 }) {
            let (has_rim, may_resize) = (rim != Rim::Shrinks, wants_shape && self.chance(15));
            value = self.rescaled(value, &mut axes[..chain.rank], &indices, has_rim, may_resize);
            chain.links.clear();
        }
        if value.expr.kind == Kind::Int && value.magnitude() > 65_535 {
            let excess = i128::from(value.magnitude().ilog2()) - self.pick(&[7, 14]);
            value = value.binary(Shr, Typed::int(excess));
        } else if value.expr.kind == Kind::Int && !chain.is_in_place && self.chance(6) {
            value =
                Typed::plain(value.expr.under(Op::Cast { ty: Ty::F32, spelled: true }, Kind::F32));
        }
        let (extent, op, shape) = match rim {
            _ if wants_shape => (Extent::Shaped, Op::Stage(id), axes.clone()),
            Rim::Shrinks => (Extent::Within, Op::Apply(id), Vec::new()),
            _ => (Extent::Anywhere, Op::Apply(id), Vec::new()),
        };
        let base = value.renamed(Expr::leaf(op, value.expr.kind));
        chain.links.push(Link { base, axes, extent });
        let parameters = indices.into_iter().map(|var| (var, Ty::I64)).collect();
        let (name, body) = (format!("stage{id}"), value.expr);
        self.kernel.callees.push(Callee { name, parameters, returns: None, shape, body });
        self.kernel.body.push(Stmt::Stage(id));
    }

    /// A store of a last window, or its total. `ty` is that of the chain's first array.
    fn use_chain(&mut self, chain: &mut Chain, ty: Ty) {
        let indices = Vec::from_iter(chain.links[0].axes.iter().map(|_| self.global_var("at")));
        let taps = chain.taps;
        let (mut value, mut axes, rim) = self.next_value(chain, &indices, false);
        chain.taps = taps;
        if chain.has_scales && self.chance(if chain.links.len() > 1 { 90 } else { 30 }) {
            let has_rim = rim != Rim::Shrinks;
            value = self.rescaled(value, &mut axes[..chain.rank], &indices, has_rim, true);
        } else if !chain.is_in_place && taps.is_some() && self.chance(25) {
            value = self.moved_about(value, &mut axes[..chain.rank], &indices);
        }
        let binders = indices.iter().map(|&var| Binder { var, inclusive: false, data: false });
        let mut bounds =
            Vec::from_iter(axes.iter().flat_map(|axis| [Expr::int(0), axis.to_expr()]));
        let is_a_region = chain.has_scales && self.chance(20);
        for start in bounds.iter_mut().step_by(2).take(chain.rank).filter(|_| is_a_region) {
            *start = self.origin();
        }
        if !chain.is_in_place && value.expr.kind == Kind::Int && self.chance(12) {
            let args = [bounds, vec![value.expr]].concat();
            let total = Expr::new(Op::Reduce(Reduction::Sum, binders.collect()), Kind::Int, args);
            let total = total.under(Op::Wrap { ty: Ty::I32, spelled: true }, Kind::Int);
            return self.kernel.results.push((Ty::I32, total));
        }
        let (ty, output) = match chain.is_in_place {
            true => (ty, chain.links[0].base.expr.clone()),
            false => {
                let ty = self.pick(&[ty, Ty::U8, Ty::I16, Ty::I32]);
                (ty, self.operand(ty, axes.clone(), Role::Output).base.expr)
            }
        };
        let is_in_order =
            !chain.is_in_place && taps.is_some() && value.expr.kind == Kind::Int && self.chance(12);
        let mut steps = Vec::new();
        if is_in_order {
            value = self.carried_on(value, &mut steps);
        }
        let value = self.fitted(value, ty).expr;
        let args = [output].into_iter().chain(indices.iter().copied().map(Expr::index));
        let target = Expr::new(Op::At, Kind::Int, args.collect());
        let stmt = match is_in_order || is_a_region || !chain.is_in_place && self.chance(20) {
            true => {
                steps.push(Stmt::Store { target, fresh: Vec::new(), value, ty });
                Stmt::For { binders: binders.collect(), bounds, body: steps }
            }
            false => Stmt::Store { target, fresh: indices, value, ty },
        };
        let is_a_loop = !chain.is_in_place && taps.is_some() && self.chance(40);
        let stmt = if is_a_loop { self.with_a_loop(stmt, &axes) } else { stmt };
        self.kernel.body.push(stmt);
    }

    /// `value` mirrored, or set in a border of zeros, with `axes` to match.
    fn moved_about(&mut self, mut value: Typed, axes: &mut [Size], indices: &[usize]) -> Typed {
        let (way, mut positions) = (self.rng.u8(..2), Vec::new());
        for (axis, &var) in axes.iter_mut().zip(indices) {
            let own = Expr::index(var);
            let (position, length) = match way {
                0 if self.chance(70) => {
                    (Expr::affine([(axis.to_expr(), 1), (own, -1)], -1), axis.clone())
                }
                1 if value.expr.kind == Kind::Int => (Expr::affine([(own, 1)], -2), axis.plus(3)),
                _ => continue,
            };
            replace(&mut value.expr, var, &position);
            positions.push((std::mem::replace(axis, length), position));
        }
        match way == 1 && !positions.is_empty() {
            true => where_on(&positions, value, self.chance(30)),
            false => value,
        }
    }

    /// A variable that a new one of `steps` mixes `value` into, so that the order of a nest matters.
    fn carried_on(&mut self, value: Typed, steps: &mut Vec<Stmt>) -> Typed {
        let (var, ty) = (self.global_var("state"), Ty::U16);
        self.kernel.body.push(Stmt::LetMut { var, ty, value: Expr::int(1) });
        let state = Typed::of_type(Expr::index(var), ty);
        let mixed = state.clone().binary(Mul, Typed::int(3)).binary(Add, value);
        let value = mixed.converted(ty, false, false).expr;
        steps.push(Stmt::Store { target: state.expr.clone(), fresh: Vec::new(), value, ty });
        state
    }

    /// A window over the last link at `indices`, and the axes within which it has a value. With
    /// `is_shapeless`, it may be used outside those unless it shrinks.
    fn next_value(
        &mut self,
        chain: &mut Chain,
        indices: &[usize],
        is_shapeless: bool,
    ) -> (Typed, Vec<Size>, Rim) {
        use Border::*;
        let link = chain.links[chain.links.len() - 1].clone();
        let may_shrink = !chain.is_in_place && link.axes[0].as_literal().is_none();
        let rim = match link.extent {
            Extent::Within => Rim::Shrinks,
            _ if may_shrink && self.chance(25) => Rim::Shrinks,
            Extent::Anywhere => Rim::Free,
            _ if self.chance(25) => Rim::Pad,
            _ if chain.has_scales && self.chance(85) => {
                Rim::Border(self.pick(&[Edge, Edge, Reflect, Symmetric]))
            }
            _ if !chain.is_in_place && chain.taps.is_some() && self.chance(5) => {
                Rim::Border(Periodic)
            }
            _ if !chain.is_in_place && chain.taps.is_some() && self.chance(25) => {
                Rim::ByHand { mirrors: self.chance(60) }
            }
            _ => Rim::Border(self.pick(&[Edge, Edge, Edge, Reflect, Reflect, Symmetric])),
        };
        let sides = self.window_sides(chain);
        let spans = Vec::from_iter(sides.iter().map(|&side| match rim {
            Rim::Shrinks => (0, side - 1),
            _ if self.chance(15) => {
                self.pick(&[(0, side - 1), (1 - side, 0), (1, side), (-side, -1)])
            }
            _ => (-side / 2, (side - 1) / 2),
        }));
        let mut axes = link.axes.clone();
        if rim == Rim::Shrinks {
            axes.iter_mut().zip(&sides).for_each(|(axis, side)| *axis = axis.plus(1 - side));
        }
        let is_plain = !is_shapeless
            && !chain.is_in_place
            && chain.taps.is_some()
            && link.base.expr.kind == Kind::Int;
        let may_vary = rim != Rim::Shrinks && !chain.is_in_place && chain.taps >= Some(20);
        let value = match may_vary && self.chance(15) {
            true => {
                chain.taps = chain.taps.map(|taps| taps / 20);
                self.window_by_radius(&link, indices, chain.rank, rim)
            }
            false if is_plain && self.chance(15) => {
                self.window_by_positions(&link, indices, &spans, rim)
            }
            false => self.literal_window(&link, indices, &spans, rim),
        };
        let earlier = self.pick(&chain.links);
        let rim_of_earlier = match earlier.extent {
            _ if !is_shapeless || rim == Rim::Shrinks => Some(Rim::Free),
            Extent::Shaped => Some(Rim::Border(Edge)),
            Extent::Anywhere => Some(Rim::Free),
            Extent::Within => None,
        };
        let are_integers = [&value, &earlier.base].iter().all(|it| it.expr.kind == Kind::Int);
        let Some(rim_of_earlier) = rim_of_earlier.filter(|_| are_integers && self.chance(45))
        else {
            return (value, axes, rim);
        };
        let other = element(&earlier, indices, vec![Expr::int(0); chain.rank], rim_of_earlier);
        let may_be_negative = is_shapeless && rim != Rim::Shrinks;
        (self.merged(value, other, &indices[..chain.rank], may_be_negative), axes, rim)
    }

    /// How many elements a window has along each axis.
    fn window_sides(&mut self, chain: &mut Chain) -> Vec<i64> {
        let choices: &[i64] = match chain.taps {
            None => &[1, 2, 3, 3, 3],
            Some(_) if chain.has_scales => &[1, 2, 2, 2, 3, 3, 3, 4, 5],
            Some(_) if chain.is_in_place => &[1, 2, 3, 3, 3, 5],
            Some(_) => &[1, 2, 3, 3, 3, 3, 4, 5, 5, 5, 7, 9, 13, 21],
        };
        loop {
            let first = self.pick(choices);
            let side = |_| if self.chance(60) { first } else { self.pick(choices) };
            let sides = Vec::from_iter((0..chain.rank).map(side));
            let count: i64 = sides.iter().product();
            if chain.taps.is_none_or(|taps| count <= taps.max(1)) {
                chain.taps = chain.taps.map(|taps| taps / count);
                return sides;
            }
        }
    }

    fn window_by_radius(&mut self, link: &Link, indices: &[usize], rank: usize, rim: Rim) -> Typed {
        let bounds = self.pick(&[Some((0, 2)), Some((1, 4)), Some((0, 7)), None]);
        let radius = self.parameter(Ty::U8, bounds);
        if let (Op::Var(var), 2) = (&radius.expr.op, rank) {
            self.kernel.small.push(*var);
        }
        let ends = [radius.expr.clone().under(Op::Neg, Kind::Int), radius.expr];
        let count = (2 * radius.most + 1).pow(rank as u32);
        let kind = self.pick(&[Reduction::Sum, Reduction::Sum, Reduction::Min, Reduction::Max]);
        self.reduced(link, indices, vec![ends; rank], (kind, count), rim)
    }

    /// A window whose indices are positions, and stop at the ends of their axes unless it shrinks.
    fn window_by_positions(
        &mut self,
        link: &Link,
        indices: &[usize],
        spans: &[(i64, i64)],
        rim: Rim,
    ) -> Typed {
        let (mut binders, mut args, mut at) = (Vec::new(), Vec::new(), indices.to_vec());
        for (axis, &(first, last)) in spans.iter().enumerate() {
            let [lo, hi] = [first.min(0), last.max(0) + 1]
                .map(|by| Expr::affine([(Expr::index(indices[axis]), 1)], by));
            args.extend(match rim {
                Rim::Shrinks => [lo, hi],
                _ => [
                    Expr::call(Function::Max, vec![lo, Expr::int(0)]),
                    Expr::call(Function::Min, vec![hi, link.axes[axis].to_expr()]),
                ],
            });
            at[axis] = self.global_var("tap");
            binders.push(Binder { var: at[axis], inclusive: false, data: false });
        }
        args.push(element(link, &at, Vec::new(), Rim::Free).expr);
        let kind = self.pick(&[Reduction::Sum, Reduction::Min, Reduction::Max]);
        let all = link.base.renamed(Expr::new(Op::Reduce(kind, binders), Kind::Int, args));
        if kind == Reduction::Sum { all.converted(Ty::I16, false, true) } else { all }
    }

    fn literal_window(
        &mut self,
        link: &Link,
        indices: &[usize],
        spans: &[(i64, i64)],
        rim: Rim,
    ) -> Typed {
        use Reduction::*;
        let count: i64 = spans.iter().map(|(first, last)| last - first + 1).product();
        if count > 25 || link.base.expr.kind != Kind::Int || self.chance(60) {
            let has_median =
                count % 2 == 1 && count <= 25 && matches!(link.base.expr.op, Op::Array(_));
            let kind = if has_median && self.chance(30) {
                Median
            } else {
                self.pick(&[Sum, Sum, Min, Max])
            };
            let ends = spans.iter().map(|&(first, last)| [first, last].map(Expr::int)).collect();
            return self.reduced(link, indices, ends, (kind, count.into()), rim);
        }
        // Written out, with weights that are a product of one for each axis, but for an odd one.
        let mut taps = vec![(Vec::new(), 1)];
        for &(first, last) in spans {
            let along =
                Vec::from_iter((first..=last).map(|at| (at, self.pick(&[1, 1, 2, 4, 6, -1]))));
            let longer = |(offsets, weight): (Vec<Expr>, i128)| {
                along.iter().map(move |&(at, by)| {
                    ([offsets.clone(), vec![Expr::int(at)]].concat(), weight * by)
                })
            };
            taps = taps.into_iter().flat_map(longer).collect();
        }
        taps[0].1 += 3 * i128::from(self.chance(15));
        if self.chance(30) {
            self.rng.shuffle(&mut taps);
        }
        let term = |(offsets, weight)| match (element(link, indices, offsets, rim), weight) {
            (element, 1) => element,
            (element, weight) => element.binary(Mul, Typed::int(weight)),
        };
        taps.into_iter()
            .map(term)
            .reduce(|sum, term| sum.binary(Add, term))
            .expect("a window has a tap")
    }

    /// A reduction of up to `count` terms, between the inclusive `ends` along each axis.
    fn reduced(
        &mut self,
        link: &Link,
        indices: &[usize],
        ends: Vec<[Expr; 2]>,
        (reduction, count): (Reduction, i128),
        rim: Rim,
    ) -> Typed {
        let binder = |_| Binder { var: self.global_var("tap"), inclusive: true, data: false };
        let binders = Vec::from_iter(ends.iter().map(binder));
        let offsets = binders.iter().map(|binder| Expr::index(binder.var)).collect();
        let term = element(link, indices, offsets, rim);
        let times = if reduction == Reduction::Sum { count } else { 1 };
        let range = (term.least.min(term.least * times), term.most.max(term.most * times));
        let (kind, args) =
            (term.expr.kind, ends.into_iter().flatten().chain([term.expr]).collect());
        let range = if times > 1 { (range.0.min(0), range.1.max(0)) } else { range };
        Typed::new(Expr::new(Op::Reduce(reduction, binders), kind, args), range)
    }

    /// One value from two, which may depend on where it is.
    fn merged(
        &mut self,
        value: Typed,
        other: Typed,
        indices: &[usize],
        may_be_negative: bool,
    ) -> Typed {
        match self.rng.u8(..6) {
            0 => value.call(Function::AbsDiff, other),
            1 if value.magnitude() * other.magnitude() < 1 << 40 => value.binary(Mul, other),
            2 => Typed::select(value.expr.binary(Gt, other.expr), Typed::int(255), Typed::int(0)),
            3 | 4 if !may_be_negative => {
                let used = &indices[self.rng.usize(..indices.len())..];
                let place = Expr::affine(used.iter().map(|&var| (Expr::index(var), 1)), 0);
                let phase = place.binary(Rem, Expr::int(self.pick(&[2, 2, 3, 4])));
                Typed::select(phase.binary(Eq, Expr::int(self.pick(&[0, 1]))), value, other)
            }
            _ => value.binary(Sub, other),
        }
    }
}

/// The element of `link` at `offsets` from the first of `indices`.
fn element(link: &Link, indices: &[usize], offsets: Vec<Expr>, rim: Rim) -> Typed {
    let (kind, mut offsets) = (link.base.expr.kind, offsets.into_iter());
    let index = |(&var, axis): (&usize, &Size)| {
        let Some(offset) = offsets.next() else { return Expr::index(var) };
        let position = match offset.op {
            Op::Int(by) => Expr::affine([(Expr::index(var), 1)], by as i64),
            _ => Expr::index(var).binary(Add, offset),
        };
        match rim {
            Rim::Border(border) => position.under(Op::Border(border), Kind::Int),
            Rim::ByHand { mirrors } => kept_on(axis, position, mirrors),
            _ => position,
        }
    };
    let indices = indices.iter().zip(&link.axes).map(index);
    let read = match link.extent {
        Extent::Shaped => {
            Expr::new(Op::At, kind, [link.base.expr.clone()].into_iter().chain(indices).collect())
        }
        _ => Expr::new(link.base.expr.op.clone(), kind, indices.collect()),
    };
    if rim != Rim::Pad {
        return link.base.renamed(read);
    }
    let zero = Expr::leaf(if kind == Kind::Int { Op::Int(0) } else { Op::Float(0.0) }, kind);
    Typed::new(
        Expr::new(Op::Pad, kind, vec![read, zero]),
        (link.base.least.min(0), link.base.most.max(0)),
    )
}
