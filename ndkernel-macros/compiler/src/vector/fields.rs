//! Values that are bit fields set side by side, as packed pixel formats are.
//!
//! `((p >> 8) & 0xf8) | (p >> 13)` is five bits of `p` and then three: one shift-and-insert.

use super::idioms::{right_shift, unassumed};
use crate::ir::*;

/// `length` bits of `source`, from bit `from`, moved to bit `to`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Field {
    pub source: NodeId,
    pub from: u32,
    pub length: u32,
    pub to: u32,
    is_masked: bool,
}

/// The fields of `node` from the most significant, if they leave no gap and some need a mask.
pub fn fields(graph: &Graph, node: NodeId) -> Option<Vec<Field>> {
    if !IntTy::U32.range().contains(graph[node].range) {
        return None;
    }
    let (mut fields, mut pending) = (Vec::new(), vec![node]);
    while let Some(part) = pending.pop() {
        match graph[part].op {
            Op::Or if fields.len() + pending.len() < 8 => pending.extend(graph[part].args.iter()),
            _ => fields.push(field(graph, part)?),
        }
    }
    fields.sort_by_key(|field| std::cmp::Reverse(field.to));
    let joined = fields.windows(2).all(|pair| pair[0].to == pair[1].to + pair[1].length);
    let worthwhile = fields.len() > 1 && fields.iter().any(|field| field.is_masked);
    (worthwhile && joined && fields.last()?.to == 0).then_some(fields)
}

fn field(graph: &Graph, node: NodeId) -> Option<Field> {
    let node = unassumed(graph, node);
    let Node { op, range, ref args, .. } = graph[node];
    if let Some((value, count)) = right_shift(graph, node) {
        let kept = within(field(graph, value)?, count, u32::MAX)?;
        return Some(Field { to: kept.to - count, ..kept });
    }
    match (op, args.get(1).and_then(|&second| graph[second].as_int())) {
        (Op::Shl, Some(count)) => {
            field(graph, args[0]).map(|inner| Field { to: inner.to + count as u32, ..inner })
        }
        (Op::And, Some(mask @ 1..))
            if mask.leading_zeros() + mask.count_ones() + mask.trailing_zeros() == 128 =>
        {
            let kept = within(field(graph, args[0])?, mask.trailing_zeros(), mask.ilog2() + 1)?;
            Some(Field { is_masked: true, ..kept })
        }
        _ if range.lo >= 0 && (1..=u32::MAX.into()).contains(&range.hi) => Some(Field {
            source: node,
            from: 0,
            length: range.hi.ilog2() + 1,
            to: 0,
            is_masked: false,
        }),
        _ => None,
    }
}

/// The part of `field` that lands in the bits `lo..hi`.
fn within(field: Field, lo: u32, hi: u32) -> Option<Field> {
    let (lo, hi) = (lo.max(field.to), hi.min(field.to + field.length));
    (lo < hi).then(|| Field { from: field.from + lo - field.to, length: hi - lo, to: lo, ..field })
}
