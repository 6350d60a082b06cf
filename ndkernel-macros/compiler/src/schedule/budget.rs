//! The stack that the compiler may add to a kernel, which `#[scratch]` sets.

use super::*;

/// What the rings, lines and tables that are in use at one time may take, all together.
pub struct Budget {
    allowed: i128,
    left: i128,
    /// What would have held the rings of a nest that got too few for want of room.
    pub(super) lacking: i128,
}

impl Budget {
    /// `allowed` is what `#[scratch]` says.
    pub fn new(allowed: Option<usize>, target: Target) -> Self {
        let default = if target.microcontroller { 2048 } else { 32_768 };
        let allowed = allowed.map_or(default, |bytes| bytes as i128);
        Self { allowed, left: allowed, lacking: 0 }
    }

    pub fn bytes_allowed(&self) -> i128 {
        self.allowed
    }

    pub fn bytes_left(&self) -> i128 {
        self.left
    }

    /// Moves on to a part of the kernel in which `taken` bytes are spoken for.
    pub fn restart(&mut self, taken: i128) {
        self.left = self.allowed - taken;
    }

    /// Gives `array` a place in the kernel's scratch, if there is room.
    pub fn admit(&mut self, graph: &mut Graph, array: ArrayId) -> Option<ArrayId> {
        let bytes = graph.bytes_of(array);
        (bytes <= self.left).then(|| {
            self.left -= bytes;
            graph.scratch_offsets.insert(array, 0);
            array
        })
    }

    /// The attribute that would leave `bytes` more than have been taken.
    pub(super) fn attribute_for(&self, bytes: i128) -> String {
        let total = (self.allowed - self.left + bytes + 63) / 64 * 64;
        format!("`#[scratch({})]`", grouped(total))
    }
}
