//! The arrays that the compiler adds to a kernel's stack, and that `#[scratch]` limits.

use super::*;
use std::collections::BTreeSet;

/// `bytes`, rounded up so that an array of any type can follow.
pub fn in_whole_slots(bytes: i128) -> i128 {
    (bytes + 7) / 8 * 8
}

impl Graph {
    /// What an array on the stack takes of the scratch.
    pub fn bytes_of(&self, array: ArrayId) -> i128 {
        let Array { shape, elem, .. } = &self.arrays[array.0];
        let count: i128 = shape.iter().map(|&size| self[size].range.hi).product();
        in_whole_slots(count * i128::from(elem.bits() / 8))
    }

    /// The size of the scratch, once its arrays have been laid out.
    pub fn scratch_bytes(&self) -> i128 {
        let ends =
            self.scratch_offsets.iter().map(|(&array, offset)| offset + self.bytes_of(array));
        ends.max().unwrap_or(0)
    }

    /// The arrays of the scratch that `body` reads or writes.
    pub fn scratch_in(&self, body: &[Stmt]) -> BTreeSet<ArrayId> {
        if self.scratch_offsets.is_empty() {
            return BTreeSet::new();
        }
        let used = self.used_by(body);
        let arrays = self.scratch_offsets.keys().copied();
        arrays.filter(|&array| used.contains(&Dep::Array(array))).collect()
    }

    pub fn is_in_a_ring(&self, access: NodeId) -> bool {
        matches!(self.array_of(access).storage, Storage::Ring(_))
    }
}
