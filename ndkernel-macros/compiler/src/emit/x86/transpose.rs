//! A transpose, as tiles of registers.

use super::levels::has_avx2;
use crate::emit::Coder;
use crate::ir::*;
use crate::vector::Transpose;
use quote::quote;

pub(super) fn take(code: &mut Coder, nest: &Loop) -> Option<String> {
    let graph = &mut *code.graph;
    let Transpose { corners, pitches, indices: [down, along], counts } =
        Transpose::of(graph, nest)?;
    let size = graph.place_type(corners[0]).bits() as usize / 8;
    let height = 16 / size;
    let suits = |index: NodeId, least: usize| {
        graph.count_range(&[index]).hi >= least as i128
            && IntTy::I32.range().contains(graph[index].range)
    };
    (suits(down, height) && suits(along, 2 * height)).then_some(())?;

    let (rt, word, has_avx2) = (code.rt.clone(), code.word(), has_avx2());
    let [rows, columns] = counts.map(|count| code.value(count, word));
    let tiles = code.block(|code| {
        let [from, to] = corners.map(|corner| code.address(corner));
        let [from_pitch, to_pitch] = pitches.map(|pitch| code.value(pitch, word));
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
