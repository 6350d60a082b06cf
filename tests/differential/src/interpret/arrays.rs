//! Shapes, views and indexing. A view only maps a position in itself to one in what it cuts.

use super::{Binding, Machine, Scalar, Step, Stop};
use crate::tree::*;

/// Up to four values, one for each axis.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct PerAxis<T> {
    values: [T; 4],
    rank: usize,
}

impl<T> std::ops::Deref for PerAxis<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.values[..self.rank]
    }
}

impl<T: Copy + Default> PerAxis<T> {
    pub fn push(&mut self, value: T) {
        self.values[self.rank] = value;
        self.rank += 1;
    }

    /// The last `rank` values, which is how NumPy lines up axes.
    pub fn last_axes(&self, rank: usize) -> Self {
        self[self.rank - rank..].iter().copied().collect()
    }
}

impl<T: Copy + Default> FromIterator<T> for PerAxis<T> {
    fn from_iter<I: IntoIterator<Item = T>>(values: I) -> Self {
        let mut all = Self::default();
        values.into_iter().for_each(|value| all.push(value));
        all
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Axis {
    pub length: usize,
    /// The kernel's text fixes the length. Only such an axis broadcasts.
    literal: bool,
}

pub type Shape = PerAxis<Axis>;
pub type Position = PerAxis<usize>;

impl Axis {
    const UNIT: Self = Self { length: 1, literal: true };
}

impl Shape {
    pub fn lengths(&self) -> Position {
        self.iter().map(|axis| axis.length).collect()
    }

    pub fn joined(self, other: Self) -> Step<Self> {
        let (mut long, short) = if self.rank >= other.rank { (self, other) } else { (other, self) };
        for (axis, other) in long.values[long.rank - short.rank..].iter_mut().zip(short.iter()) {
            if *axis == Axis::UNIT {
                *axis = *other;
            } else if *other != Axis::UNIT && axis.length != other.length {
                return Err(Stop::Refused("two arrays differ in shape"));
            }
        }
        Ok(long)
    }

    /// The axes that a reduction over `axes` keeps, and the others.
    pub fn parted(self, axes: &[usize]) -> (Self, Self) {
        let part = |reduced| {
            let chosen = (0..self.rank).filter(|&axis| is_reduced(axis, axes) == reduced);
            chosen.map(|axis| self[axis]).collect()
        };
        (part(false), part(true))
    }

    /// Every position, in row-major order.
    pub fn positions(self) -> impl Iterator<Item = Position> {
        (0..self.lengths().iter().product()).map(move |mut count: usize| {
            let mut position = self.lengths();
            for index in position.values[..self.rank].iter_mut().rev() {
                (count, *index) = (count / *index, count % *index);
            }
            position
        })
    }

    /// Where an array of this shape is read when broadcast to `position`.
    pub fn own(&self, position: Position) -> Position {
        let aligned = position.last_axes(self.rank);
        self.iter()
            .zip(aligned.iter())
            .map(|(&axis, &at)| if axis == Axis::UNIT { 0 } else { at })
            .collect()
    }
}

pub fn is_reduced(axis: usize, axes: &[usize]) -> bool {
    axes.is_empty() || axes.contains(&axis)
}

/// The first index and the count that Python's `start:stop:step` selects.
pub fn slice(length: i64, start: Option<i64>, stop: Option<i64>, step: i64) -> (i64, i64) {
    let (low, high) = if step > 0 { (0, length) } else { (-1, length - 1) };
    let clip = |bound: i64| (if bound < 0 { bound + length } else { bound }).clamp(low, high);
    let (from, to) = if step > 0 { (low, high) } else { (high, low) };
    let (first, end) = (start.map_or(from, clip), stop.map_or(to, clip));
    (first, (((end - first) * step.signum()).max(0) + step.abs() - 1) / step.abs())
}

fn bordered(border: Border, index: i128, length: i128) -> i128 {
    match border {
        Border::Edge => index.clamp(0, length - 1),
        Border::Periodic => index.rem_euclid(length),
        Border::Reflect => {
            let period = (2 * length - 2).max(1);
            let phase = index.rem_euclid(period);
            phase.min(period - phase)
        }
        Border::Symmetric => {
            let phase = index.rem_euclid(2 * length);
            phase.min(2 * length - 1 - phase)
        }
    }
}

impl<'a> Machine<'a> {
    /// A scalar has no axes.
    pub(super) fn shape(&self, expr: &Expr) -> Step<Shape> {
        Ok(match &expr.op {
            Op::Array(id) => {
                let axes = self.arrays[*id].shape.iter().zip(&self.kernel.arrays[*id].axes);
                axes.map(|(&length, size)| Axis { length, literal: size.terms.is_empty() })
                    .collect()
            }
            Op::Stage(id) => {
                let length = |size: &Size| size.value(|id| self.sizes[id]).max(0) as usize;
                let axes = self.kernel.callees[*id].shape.iter();
                axes.map(|size| Axis { length: length(size), literal: size.terms.is_empty() })
                    .collect()
            }
            Op::Var(var) => match self.vars[*var] {
                Binding::Array(array) => self.shape(array)?,
                _ => Shape::default(),
            },
            Op::At | Op::Pad | Op::Inside | Op::Reduce(..) | Op::Fold { .. } => Shape::default(),
            Op::ReduceArray(_, axes) if axes.is_empty() => Shape::default(),
            Op::ReduceArray(_, axes) => {
                let whole = self.shape(&expr.args[0])?;
                if axes.iter().any(|&axis| axis >= whole.len()) {
                    return Err(Stop::Unproven("a reduction names an axis that is not there"));
                }
                whole.parted(axes).0
            }
            Op::List => {
                let entry = expr
                    .args
                    .iter()
                    .try_fold(Shape::default(), |shape, entry| shape.joined(self.shape(entry)?))?;
                [Axis { length: expr.args.len(), literal: true }]
                    .into_iter()
                    .chain(entry.iter().copied())
                    .collect()
            }
            Op::Function(indices) if !indices.is_empty() => expr
                .arguments()
                .into_iter()
                .try_fold(Shape::default(), |shape, arg| shape.joined(self.shape(arg)?))?,
            Op::Transpose(order) => {
                let whole = self.shape(&expr.args[0])?;
                order.iter().map(|&axis| whole[axis]).collect()
            }
            Op::Cut(subscripts) => self.cut(&expr.args[0], subscripts, Position::default())?.0,
            _ => {
                let table = usize::from(expr.op == Op::Gather);
                let mut shapes = expr.args[table..].iter().map(|arg| self.shape(arg));
                shapes.try_fold(Shape::default(), |all, shape| all.joined(shape?))?
            }
        })
    }

    /// The shape of `whole[subscripts]`, and where its `position` lies in `whole`.
    fn cut(
        &self,
        whole: &Expr,
        subscripts: &[Subscript],
        position: Position,
    ) -> Step<(Shape, Position)> {
        let whole = self.shape(whole)?;
        let (mut shape, mut source) = (Shape::default(), Position::default());
        for subscript in subscripts {
            let axis = whole.get(source.len()).copied().unwrap_or_default();
            let length = axis.length as i64;
            let mut sliced = |start, stop, step| {
                let (first, count) = slice(length, start, stop, step);
                source.push((first + step * position.values[shape.len()] as i64) as usize);
                shape.push(Axis { length: count as usize, ..axis });
            };
            match *subscript {
                Subscript::NewAxis => shape.push(Axis::UNIT),
                Subscript::Index(at) if (-length..length).contains(&at) => {
                    source.push(at.rem_euclid(length) as usize);
                }
                // Like any index, it need not be checked if no element is ever reached through it.
                Subscript::Index(_) if position.is_empty() && !self.ignores_data => source.push(0),
                Subscript::Index(_) => {
                    return Err(Stop::Refused("a view's index is outside its axis"));
                }
                Subscript::Row(var) => source.push(self.index_value(var) as usize),
                Subscript::Slice { start, stop, step } => sliced(start, stop, step),
                Subscript::Chosen { start, stop, step } => {
                    // No axis is long enough to tell the larger values apart.
                    let value = |var| self.index_value(var).clamp(-1 << 40, 1 << 40) as i64;
                    sliced(start.map(value), stop.map(value), step.map_or(1, value));
                    shape.values[shape.rank - 1].literal = false;
                }
                Subscript::Window { var, start, stop } => {
                    let at = self.index_value(var) as i64;
                    sliced(Some(at + start), Some(at + stop), 1);
                }
            }
        }
        Ok((shape, source))
    }

    /// The position that an [`Op::At`] names, if that is within its array. A negative literal
    /// counts from the end, except for `pad` and `inside`.
    pub(super) fn indices(
        &mut self,
        access: &'a Expr,
        counts_from_end: bool,
    ) -> Step<Option<Position>> {
        let shape = self.shape(&access.args[0])?;
        let (mut position, mut inside) = (Position::default(), true);
        for (axis, expr) in shape.iter().zip(&access.args[1..]) {
            let length = axis.length as i128;
            let index = match expr.op {
                Op::Border(_) if length == 0 => {
                    return Err(Stop::Refused("a border of an empty axis"));
                }
                Op::Border(border) => bordered(border, self.scalar(&expr.args[0])?.int(), length),
                _ => match self.scalar(expr)?.int() {
                    index if counts_from_end && expr.is_negative_literal() => index + length,
                    index => index,
                },
            };
            let fits = (0..length).contains(&index);
            // The compiler has proved an index that is data, for the values that can reach it.
            inside &= fits || self.ignores_data && self.is_data(expr);
            position.push(if fits { index as usize } else { 0 });
        }
        Ok(inside.then_some(position))
    }

    /// Takes one step from an element of a view, or an [`Op::At`], towards the array beneath.
    pub(super) fn beneath(
        &mut self,
        view: &'a Expr,
        position: Position,
    ) -> Step<(&'a Expr, Position)> {
        let position = self.shape(view)?.own(position);
        let source = match &view.op {
            Op::At => {
                self.indices(view, true)?.ok_or(Stop::Refused("an index is outside its axis"))?
            }
            Op::Cut(subscripts) => self.cut(&view.args[0], subscripts, position)?.1,
            Op::Transpose(order) => {
                let mut source = position;
                order.iter().zip(position.iter()).for_each(|(&axis, &at)| source.values[axis] = at);
                source
            }
            _ => panic!("{view:?} is not a view"),
        };
        Ok((&view.args[0], source))
    }

    /// `None` only where data is ignored, and an index that was data has no element to stand for it.
    pub(super) fn element(&mut self, id: usize, position: Position) -> Option<&mut Scalar> {
        let (tensor, sizes) = (&mut self.arrays[id], &self.kernel.arrays[id].axes);
        let aligned = position.last_axes(sizes.len());
        let mut flat = 0;
        for ((&length, size), &index) in tensor.shape.iter().zip(sizes).zip(aligned.iter()) {
            let index = if size.as_literal() == Some(1) { 0 } else { index };
            assert!(index < length || self.ignores_data, "the interpreter left an array");
            flat = flat * length + index;
        }
        tensor.elements.get_mut(flat)
    }

    pub(super) fn write(
        &mut self,
        target: &'a Expr,
        position: Position,
        value: Scalar,
    ) -> Step<()> {
        match target.op {
            Op::Array(id) => self.stores.push((id, position, value)),
            Op::Masked => self.write(&target.args[0], position, value)?,
            Op::Var(var) => match self.vars[var] {
                Binding::Array(view) => self.write(view, position, value)?,
                _ => self.vars[var] = Binding::Value(value),
            },
            _ => {
                let (whole, source) = self.beneath(target, position)?;
                self.write(whole, source, value)?;
            }
        }
        Ok(())
    }
}
