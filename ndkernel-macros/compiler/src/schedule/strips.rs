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
}

impl Strip {
    pub fn new(graph: &mut Graph, nest: &Nest, width: i128) -> Self {
        let [start, end] = nest.span(graph, COLUMNS);
        if nest.widest(graph) <= width {
            return Self { index: None, first: start, last_end: end, width };
        }
        let (index, first, _) = graph.blocks("strip", [start, end], width);
        Self { index: Some(index), first, last_end: end, width }
    }
}
