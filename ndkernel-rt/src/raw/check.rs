//! The checks that stand between a caller's numbers and a view.

use super::RawView;
use crate::{Error, Layout, MAX_RANK};

const MAX_BYTES: usize = isize::MAX as usize;

/// The bytes from a view's lowest element to the end of its highest.
#[derive(Clone, Copy)]
pub(crate) struct Span {
    /// How many of them lie below the first element.
    pub before: usize,
    pub len: usize,
}

impl RawView {
    /// The count of elements, if their bytes fit `isize`. As in NumPy, an empty axis counts as 1
    /// in that limit, so that packed strides fit too.
    #[inline]
    pub(crate) const fn checked_size(&self) -> Result<usize, Error> {
        let (mut bytes, mut axis) = (self.itemsize, 0);
        while axis < MAX_RANK {
            if self.shape[axis] != 0 {
                bytes = bytes.saturating_mul(self.shape[axis]);
            }
            axis += 1;
        }
        if bytes > MAX_BYTES { Err(Error::Overflow) } else { Ok(self.size()) }
    }

    pub(crate) fn span(&self) -> Result<Span, Error> {
        if self.is_empty() {
            return Ok(Span { before: 0, len: 0 });
        }
        let mut span = Span { before: 0, len: self.itemsize };
        for (len, stride) in self.axes() {
            let reach = stride.unsigned_abs().saturating_mul(len - 1);
            span.len = span.len.saturating_add(reach);
            if stride < 0 {
                span.before = span.before.saturating_add(reach);
            }
        }
        if span.len > MAX_BYTES { Err(Error::Overflow) } else { Ok(span) }
    }

    /// Checks all that a shape and strides can get wrong by themselves.
    pub(crate) fn check_axes(&self) -> Result<Span, Error> {
        self.checked_size()?;
        let itemsize = self.itemsize;
        for (axis, (_, stride)) in self.axes().enumerate() {
            if !stride.unsigned_abs().is_multiple_of(itemsize) {
                return Err(Error::MisalignedStride { axis, stride, itemsize });
            }
        }
        self.span()
    }

    /// Places the view in `bytes` bytes at `first`, with its lowest element at their start.
    pub(crate) fn placed_in(self, bytes: usize) -> Result<Self, Error> {
        let span = self.check_axes()?;
        if span.len > bytes {
            return Err(Error::BufferTooSmall { needed: span.len, found: bytes });
        }
        Ok(Self { first: self.first.wrapping_add(span.before), ..self })
    }

    /// Gives axis 0 a stride of `pitch`, and packs the others.
    pub(crate) fn pitched(self, pitch: usize) -> Result<Self, Error> {
        self.checked_size()?;
        let mut row = self.packed();
        row.shape[0] = 1;
        let row_bytes = row.size() * row.itemsize;
        if pitch < row_bytes {
            return Err(Error::PitchTooSmall { pitch, row: row_bytes });
        }
        row.strides[0] = isize::try_from(pitch).map_err(|_| Error::Overflow)?;
        Ok(Self { strides: row.strides, ..self })
    }

    pub(crate) fn check_pointer(&self, align: usize) -> Result<(), Error> {
        match self.first.addr() {
            0 => Err(Error::NullPointer),
            address if address.is_multiple_of(align) => Ok(()),
            address => Err(Error::MisalignedPointer { address, align }),
        }
    }

    /// Checks all that can be checked of memory whose bounds are unknown.
    pub(crate) fn check_foreign(&self, align: usize) -> Result<(), Error> {
        self.check_pointer(align)?;
        let span = self.check_axes()?;
        let lowest = self.first.addr().checked_sub(span.before).filter(|&lowest| lowest != 0);
        lowest.and_then(|lowest| lowest.checked_add(span.len)).map(drop).ok_or(Error::Overflow)
    }

    /// Checks that each axis steps over all that the axes with smaller strides reach.
    ///
    /// That rules out overlap in constant time. It also refuses axes that interleave without
    /// touching, which no slice, transpose or reshape of a packed array gives.
    pub(crate) fn check_disjoint(&self) -> Result<(), Error> {
        if self.is_empty() {
            return Ok(());
        }
        let moving = || self.axes().enumerate().filter(|&(_, (len, _))| len > 1);
        for (axis, (_, stride)) in moving() {
            let step = stride.unsigned_abs();
            let reach = moving()
                .filter(|&(other, (_, stride))| other != axis && stride.unsigned_abs() <= step)
                .map(|(_, (len, stride))| stride.unsigned_abs().saturating_mul(len - 1))
                .fold(self.itemsize, usize::saturating_add);
            if step < reach {
                return Err(Error::SelfOverlap { axis });
            }
        }
        Ok(())
    }

    #[inline]
    pub(crate) fn check_rank(&self, expected: usize) -> Result<(), Error> {
        let found = self.ndim;
        if found == expected { Ok(()) } else { Err(Error::RankMismatch { expected, found }) }
    }

    #[inline]
    pub(crate) fn check_layout<L: Layout>(&self) -> Result<(), Error> {
        if self.is_empty() {
            return Ok(());
        }
        let mut expected = self.itemsize as isize;
        for (axis, (len, stride)) in self.axes().enumerate().rev().take(L::PACKED_AXES) {
            if len > 1 && stride != expected {
                return Err(Error::LayoutMismatch { layout: L::NAME, axis, stride, expected });
            }
            expected = expected.wrapping_mul(len as isize);
        }
        Ok(())
    }
}
