//! Cuts the columns of a nest into strips, so that its rings fit their budget at any width.

use super::*;

/// A narrower strip would spend its time starting loops.
const NARROWEST: i128 = 8;
/// The columns of the widest vector of a microcontroller.
const VECTOR: i128 = 16;
/// A wider strip gains next to nothing for its stack.
const WIDEST: i128 = 1024;
const WIDEST_ON_A_HOST: i128 = 4096;

/// The most columns for which the rings of `choice` fit `bytes`, or 0.
pub fn most_columns(choice: &Choice, bytes: i128) -> i128 {
    let bits = (0..=crate::limits::STACK_BYTES.ilog2()).rev().map(|bit| 1 << bit);
    bits.fold(0, |most, bit| if choice.bytes(most + bit) <= bytes { most + bit } else { most })
}

/// How many columns a strip has, if the rings fit `bytes` at all.
pub fn width(
    graph: &Graph,
    target: Target,
    nest: &Nest,
    choice: &Choice,
    bytes: i128,
) -> Option<i128> {
    let (most, whole) = (most_columns(choice, bytes), nest.widest(graph));
    let useful = if target.microcontroller { WIDEST } else { WIDEST_ON_A_HOST };
    if whole <= most && (whole <= 2 * useful || !choice.may_use_strips) {
        return Some(whole);
    }
    // Whole vectors, which also start each strip at the same parity.
    let step = if most >= 2 * VECTOR { VECTOR } else { NARROWEST };
    (choice.may_use_strips && most >= NARROWEST).then(|| most.min(useful) / step * step)
}

/// The columns that the rings hold at one time.
pub struct Strip {
    /// Counts the strips, unless one is always enough.
    pub index: Option<NodeId>,
    pub first: NodeId,
    /// The end of the last strip.
    pub last_end: NodeId,
    /// The most columns that it has.
    pub width: i128,
    /// The fewest columns from its first to that of the next.
    pub spacing: i128,
    /// The first of the nest's own columns in it and the most that it has, if the pace has a rate.
    pub own: Option<(NodeId, i128)>,
}

impl Strip {
    pub fn new(graph: &mut Graph, nest: &Nest, width: i128) -> Self {
        let ([start, last_end], pace) = (nest.span(graph, COLUMNS), nest.paces[COLUMNS]);
        let (lo, hi) = graph.loop_bounds(pace.own);
        let [lo, hi] = [lo, hi].map(|end| graph[end].bare);
        if nest.widest(graph) <= width {
            let own = Some((lo, graph.count_range(&[pace.own]).hi));
            return Self { index: None, first: start, last_end, width, spacing: width, own };
        }
        let Some([advance, per]) = pace.rate else {
            let (index, first, _) = graph.blocks("strip", [start, last_end], width);
            return Self { index: Some(index), first, last_end, width, spacing: width, own: None };
        };
        let most = (width - 1) * per / advance + 1;
        let count = if most > NARROWEST { most / NARROWEST * NARROWEST } else { most };
        let (index, own_first, _) = graph.blocks("strip", [lo, hi], count);
        Self {
            index: Some(index),
            first: pace.at(graph, own_first),
            last_end,
            width: pace.extent(count).unwrap_or(width),
            spacing: if pace.is_clamped() { 0 } else { count * advance / per },
            own: Some((own_first, count)),
        }
    }
}
