//! Where an access is in memory, and how it moves with a loop.

use crate::ir::*;

/// What one more iteration does to an access's address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Walk {
    Fixed,
    /// It moves by this many elements, which is not 0.
    Step(i128),
    /// It moves by a fixed number of bytes, known at run time: `Graph::byte_step`.
    Stride,
    Gather,
}

impl Graph {
    /// The distance in bytes between neighbours along `axis`: a literal where the layout says so.
    pub fn byte_stride(&mut self, array: ArrayId, axis: usize) -> NodeId {
        let Array { elem, shape, layout, storage, .. } = &self.arrays[array.0];
        let packed_axes = match (layout, storage) {
            (Layout::RowMajor, _) => shape.len(),
            (_, Storage::PackedPixels(_)) => 2,
            (Layout::Pitched, _) => 1,
            (Layout::Strided, _) => 0,
        };
        if axis + packed_axes >= shape.len() {
            let (elem, shape) = (*elem, shape.clone());
            let item = self.int((elem.bits() / 8).into());
            let later = shape[axis + 1..].iter().rev();
            return later.fold(item, |stride, &size| self.binary(Op::Mul, size, stride));
        }
        let source = Source::Stride(self.owner(array), axis);
        match self.inputs.iter().position(|input| input.source == source) {
            Some(known) => self.make(Op::Input(InputId(known)), &[], Ty::Int),
            None => {
                let name = format!("{}.strides[{axis}]", self.arrays[array.0].name);
                self.input(name, Ty::Int, source, IntTy { bits: 64, signed: true }.range())
            }
        }
    }

    fn strides_of(&mut self, access: NodeId) -> Vec<(NodeId, NodeId)> {
        let (array, indices) = (self.array_id(access), self[access].args.clone());
        let strided = |(axis, &index)| (index, self.byte_stride(array, axis));
        indices.iter().enumerate().map(strided).collect()
    }

    /// From the array's first element. It is only meaningful modulo the target's word.
    pub fn byte_offset(&mut self, access: NodeId) -> NodeId {
        let zero = self.int(0);
        self.strides_of(access).into_iter().fold(zero, |offset, (index, stride)| {
            let index = self.collected(index);
            let part = self.binary(Op::Mul, index, stride);
            self.binary(Op::Add, offset, part)
        })
    }

    /// How many bytes `access` moves when `index` grows by one, if that is always the same. Only
    /// `index` is taken to change.
    pub fn byte_step(&mut self, access: NodeId, index: NodeId) -> Option<NodeId> {
        let mut total = self.int(0);
        for (at, stride) in self.strides_of(access) {
            let step = self.step_along(&self[at].linear, index)?;
            let part = self.with_int(Op::Mul, stride, step);
            total = self.binary(Op::Add, total, part);
        }
        Some(self.collected(total))
    }

    pub fn walk(&mut self, access: NodeId, index: NodeId) -> Walk {
        let item = i128::from(self.array_of(access).elem.bits() / 8);
        match self.byte_step(access, index).map(|step| self[step].as_int()) {
            None => Walk::Gather,
            Some(None) => Walk::Stride,
            Some(Some(0)) => Walk::Fixed,
            Some(Some(bytes)) => Walk::Step(bytes / item),
        }
    }

    /// How many elements `b` lies after `a`, if that is a literal.
    pub fn distance(&mut self, a: NodeId, b: NodeId) -> Option<i128> {
        if self.array_id(a) != self.array_id(b) {
            return None;
        }
        let mut bytes = 0i128;
        for (&to, (from, stride)) in self[b].args.clone().iter().zip(self.strides_of(a)) {
            match self.difference(to, from)?.as_constant()? {
                0 => {}
                gap => bytes = bytes.checked_add(gap.checked_mul(self[stride].as_int()?)?)?,
            }
        }
        Some(bytes / i128::from(self.array_of(a).elem.bits() / 8))
    }
}
