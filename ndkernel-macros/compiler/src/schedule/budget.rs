//! The stack that the compiler may add to a kernel, which `#[scratch]` sets.

use super::*;

/// What the rings, lines and tables that are in use at one time may take, all together.
pub struct Budget {
    allowed: i128,
    left: i128,
    /// An attribute's worth of bytes that would have held the rings of each nest that lacked room.
    wanted: Option<i128>,
}

impl Budget {
    /// `allowed` is what `#[scratch]` says.
    pub fn new(allowed: Option<usize>, target: Target) -> Self {
        let default = if target.microcontroller { 2048 } else { 32_768 };
        let allowed = allowed.map_or(default, |bytes| bytes as i128);
        Self { allowed, left: allowed, wanted: None }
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

    /// Notes that a nest would have done better with `bytes` left.
    pub(super) fn note_lack(&mut self, bytes: i128) {
        self.wanted = self.wanted.max(Some(self.allowed - self.left + bytes));
    }

    /// The attribute that would give every nest its rings, if some lacked room.
    pub fn roomier(&self) -> Option<String> {
        self.wanted.filter(|&bytes| bytes <= crate::limits::STACK_BYTES as i128).map(attribute)
    }

    /// The attribute that would leave `bytes` more than have been taken.
    pub(super) fn attribute_for(&self, bytes: i128) -> String {
        attribute(self.allowed - self.left + bytes)
    }
}

fn attribute(bytes: i128) -> String {
    format!("`#[scratch({})]`", grouped((bytes + 63) / 64 * 64))
}
