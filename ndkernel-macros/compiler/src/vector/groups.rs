//! Accesses that step over each other, such as a pixel's channels, and so share whole vectors.

use crate::analysis::walk::Walk;
use crate::ir::*;

/// The elements that one iteration of a stepped walk passes over.
#[derive(Clone, Debug)]
pub struct Group {
    /// In elements. It is negative for a walk toward the start.
    pub step: i128,
    /// The access at each position, in the order of memory. The first is always there.
    pub members: Vec<Option<NodeId>>,
}

/// A longer step passes over too much that nothing needs.
const LONGEST_STEP: i128 = 8;

impl Group {
    /// The group of `access` among `others`, if the loop over `index` moves it by a few elements.
    pub fn of(graph: &mut Graph, access: NodeId, others: &[NodeId], index: NodeId) -> Option<Self> {
        let Walk::Step(step) = graph.walk(access, index) else { return None };
        let length = Some(step.abs()).filter(|&length| length <= LONGEST_STEP)?;
        let placed = |&other: &NodeId| Some((graph.distance(access, other)?, other));
        let mut near = Vec::from_iter(others.iter().filter_map(placed));
        near.retain(|other| other.0 != 0);
        near.push((0, access));
        near.sort_unstable();
        // Groups are laid out from the lowest address, so that all their members agree on them.
        let mut start = near[0].0;
        for &(distance, _) in near.iter().filter(|other| other.0 <= 0) {
            start = if distance >= start + length { distance } else { start };
        }
        let at =
            |position| near.iter().find(|other| other.0 == start + position).map(|other| other.1);
        Some(Self { step, members: (0..length).map(at).collect() })
    }

    pub fn first(&self) -> NodeId {
        self.members[0].expect("a group starts at an access")
    }

    pub fn position(&self, access: NodeId) -> Option<usize> {
        self.members.iter().position(|&member| member == Some(access))
    }

    pub fn is_full(&self) -> bool {
        self.members.iter().all(Option::is_some)
    }

    /// Whether a whole vector takes in bytes after its last lane's, which the loop's last iteration
    /// may not have.
    pub fn overreaches(&self) -> bool {
        self.members.last() == Some(&None)
    }
}
