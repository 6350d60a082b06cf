//! Two loops that copy rows into columns, as tiles of registers.

use super::levels::has_avx2;
use crate::analysis::walk::Walk;
use crate::emit::Coder;
use crate::ir::*;
use quote::quote;

pub(super) fn take(code: &mut Coder, nest: &Loop) -> Option<String> {
    let [Stmt::For(inner)] = &nest.body[..] else { return None };
    let [Stmt::Set { place, combine: None, value }] = inner.body[..] else { return None };
    let graph = &mut *code.graph;
    let is_copy = matches!((graph[place].op, graph[value].op), (Op::Load { .. }, Op::Load { .. }))
        && graph.place_type(place) == graph.place_type(value)
        && [value, place]
            .iter()
            .all(|&access| graph[access].args.iter().all(|&at| is_fixed(graph, at, nest)))
        && graph.dep_of(place) != graph.dep_of(value)
        && graph.are_rectangular(&[nest.index, inner.index]);
    if !is_copy {
        return None;
    }
    // A row of the destination is walked by `along`, and a row of the source by `down`.
    let mut direction = |access, index| match graph.walk(access, index) {
        Walk::Step(step @ (1 | -1)) => Some(step),
        _ => None,
    };
    let (down, along, directions) = [(nest.index, inner.index), (inner.index, nest.index)]
        .into_iter()
        .find_map(|(down, along)| {
            Some((down, along, [direction(value, down)?, direction(place, along)?]))
        })?;
    let size = graph.place_type(place).bits() as usize / 8;
    let (height, indices) = (16 / size, [down, along]);
    let (mut from_pitch, mut to_pitch) =
        (graph.byte_step(value, along)?, graph.byte_step(place, down)?);
    let [ours, theirs] = indices.map(|index| graph.axes_walked(place, index));
    let is_small = |index, least: usize| graph.count_range(&[index]).hi < least as i128;
    let is_countable = |index: &NodeId| IntTy::I32.range().contains(graph[*index].range);
    if ours.iter().any(|axis| theirs.contains(axis))
        || ours.is_empty()
        || is_small(down, height)
        || is_small(along, 2 * height)
        || !indices.iter().all(is_countable)
    {
        return None;
    }

    // A row that is walked backward is taken from its other end, and so are the other's rows.
    let (mut corners, mut counts) = ([value, place], Vec::new());
    let pitches = [&mut to_pitch, &mut from_pitch];
    for ((index, direction), pitch) in indices.into_iter().zip(directions).zip(pitches) {
        let (lo, hi) = graph.loop_bounds(index);
        let start = if direction < 0 { graph.add_int(hi, -1) } else { lo };
        corners = corners.map(|access| graph.replace(access, index, start));
        *pitch = graph.with_int(Op::Mul, *pitch, direction);
        counts.push(graph.gap(hi, lo, 0));
    }
    if corners.iter().any(|&corner| !matches!(graph[corner].op, Op::Load { .. })) {
        return None;
    }
    let (rt, word, has_avx2) = (code.rt.clone(), code.word(), has_avx2());
    let [rows, columns] = [counts[0], counts[1]].map(|count| code.value(count, word));
    let tiles = code.block(|code| {
        let [from, to] = corners.map(|corner| code.address(corner));
        let [from_pitch, to_pitch] = [from_pitch, to_pitch].map(|pitch| code.value(pitch, word));
        code.push(quote! {
            #rt::x86::transpose::<#size, #height>(
                (#from.cast(), #from_pitch as isize),
                (#to.cast(), #to_pitch as isize),
                [#rows as isize, #columns as isize],
            );
        });
    });
    let (lo, hi) = code.graph.loop_bounds(nest.index);
    let plain = code.block(|code| code.scalar_loop(nest, lo, hi));
    code.push(quote! {
        if #has_avx2 && #rows >= #height as #word && #columns >= 2 * #height as #word {
            #tiles
        } else {
            #plain
        }
    });
    Some(format!("avx2, transposed in tiles of {height} by {}", 2 * height))
}

/// Whether the data that the index `at` reads stays the same throughout `nest`.
fn is_fixed(graph: &Graph, at: NodeId, nest: &Loop) -> bool {
    let varying = graph.varying_in(nest);
    graph.accesses(graph.reachable([at])).iter().all(|&load| graph.is_invariant(load, &varying))
}
