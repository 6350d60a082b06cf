//! The rank and the tightest layout that a chain's spelling guarantees.
//!
//! The chain is run on a symbolic array of each rank and layout. It tracks where each axis came
//! from, so `a.T.T` and `a.T[:, 0]` are known to be packed. The values of indices and of slice
//! bounds are never used: moving a crop does not change its type.

use super::parse::{Integer, Step, Subscript};

pub const MAX_RANK: usize = 4;

#[derive(Clone, Copy, PartialEq)]
pub enum Layout {
    RowMajor,
    Pitched,
    Strided,
}

pub struct Outcome {
    pub rank: usize,
    /// For an input that is `RowMajor`, `Pitched` and `Strided`.
    pub layouts: [Layout; 3],
}

pub enum Refusal {
    TooManyIndices,
    TooManyAxes,
    WrongAxisCount,
}

pub fn for_each_rank(steps: &[Step]) -> [Result<Outcome, Refusal>; MAX_RANK + 1] {
    std::array::from_fn(|rank| {
        let [row_major, pitched, strided] = [Layout::RowMajor, Layout::Pitched, Layout::Strided]
            .map(|layout| steps.iter().try_fold(Array::new(rank, layout), Array::after));
        let results = [row_major?, pitched?, strided?];
        Ok(Outcome { rank: results[0].axes.len(), layouts: results.map(|array| array.layout()) })
    })
}

/// Resolves an axis that may count from the end.
pub fn axis_position(named: i128, rank: usize) -> Option<usize> {
    let axis = usize::try_from(if named < 0 { named + rank as i128 } else { named }).ok()?;
    (axis < rank).then_some(axis)
}

#[derive(Clone, Copy, PartialEq)]
enum Axis {
    /// Made by `None`. It has at most one element, so its stride does not matter.
    Unit,
    /// Neighbouring elements of the axis that is `depth` before the last of a packed block.
    Packed { depth: usize, whole: bool, reversed: bool },
    /// Any stride.
    Loose,
}

impl Axis {
    fn sliced(self, bounded: bool, step: Option<i128>) -> Self {
        match (self, step) {
            (Self::Unit, _) => Self::Unit,
            (Self::Packed { depth, whole, reversed }, Some(step @ (1 | -1))) => {
                Self::Packed { depth, whole: whole && !bounded, reversed: reversed != (step < 0) }
            }
            _ => Self::Loose,
        }
    }

    fn runs_forward_at(self, wanted: usize) -> bool {
        matches!(self, Self::Packed { depth, reversed: false, .. } if depth == wanted)
    }
}

struct Array {
    axes: Vec<Axis>,
}

impl Array {
    fn new(rank: usize, layout: Layout) -> Self {
        let axis = |depth| match (layout, depth) {
            (Layout::RowMajor, _) | (Layout::Pitched, 0) => {
                Axis::Packed { depth, whole: true, reversed: false }
            }
            _ => Axis::Loose,
        };
        Self { axes: (0..rank).rev().map(axis).collect() }
    }

    fn layout(&self) -> Layout {
        let moving: Vec<_> = self.axes.iter().filter(|&&axis| axis != Axis::Unit).collect();
        let in_order = moving.iter().rev().enumerate().all(|(at, axis)| axis.runs_forward_at(at));
        let gapless = moving.iter().skip(1).all(|a| matches!(a, Axis::Packed { whole: true, .. }));
        match self.axes.last() {
            _ if in_order && gapless => Layout::RowMajor,
            Some(&last) if last == Axis::Unit || last.runs_forward_at(0) => Layout::Pitched,
            _ => Layout::Strided,
        }
    }

    fn after(mut self, step: &Step) -> Result<Self, Refusal> {
        match step {
            Step::Subscript(items) => self.subscript(items),
            Step::Transpose(order) => self.transpose(order),
            Step::ReverseAxes => {
                self.axes.reverse();
                Ok(self)
            }
            Step::Reshape(lengths) => Ok(match self.layout() {
                Layout::RowMajor => Self::new(lengths.len(), Layout::RowMajor),
                _ => Self::new(lengths.len(), Layout::Strided),
            }),
        }
    }

    fn subscript(self, items: &[Subscript]) -> Result<Self, Refusal> {
        let takes_axis = |item: &&_| matches!(item, Subscript::Slice { .. } | Subscript::Index(_));
        let taken = items.iter().filter(takes_axis).count();
        let skipped = self.axes.len().checked_sub(taken).ok_or(Refusal::TooManyIndices)?;
        let (mut old, mut axes) = (self.axes.into_iter(), Vec::new());
        for item in items {
            match item {
                Subscript::Slice { start, stop, step } => {
                    let step = step.as_ref().map_or(Some(1), Integer::literal);
                    let bounded = start.is_some() || stop.is_some();
                    axes.extend(old.next().map(|axis| axis.sliced(bounded, step)));
                }
                Subscript::Index(_) => _ = old.next(),
                Subscript::NewAxis => axes.push(Axis::Unit),
                Subscript::Ellipsis => axes.extend(old.by_ref().take(skipped)),
            }
        }
        axes.extend(old);
        if axes.len() > MAX_RANK { Err(Refusal::TooManyAxes) } else { Ok(Self { axes }) }
    }

    fn transpose(self, order: &[Integer]) -> Result<Self, Refusal> {
        let rank = self.axes.len();
        if order.len() != rank {
            return Err(Refusal::WrongAxisCount);
        }
        let axis = |named: &Integer| Some(self.axes[axis_position(named.literal()?, rank)?]);
        Ok(Self { axes: order.iter().map(|named| axis(named).unwrap_or(Axis::Loose)).collect() })
    }
}
