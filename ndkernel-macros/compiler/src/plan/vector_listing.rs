//! What the vector layer finds in a plan's innermost loops, as text.

use super::*;
use crate::vector::{Isa, listing};

impl Plan {
    /// A paragraph for each loop. It is empty for a target with no SIMD back end.
    pub fn vector_listing(&mut self, target: Target) -> String {
        let Some(isa) = Isa::of(target.backend) else { return String::new() };
        let (graph, mut nests) = (&mut self.program.graph, Vec::new());
        fast_innermost(&self.program.body, &mut nests);
        let paragraph = |nest: &Loop| {
            let lines = listing(graph, nest, isa).join("\n  ");
            format!("\nlanes along {}\n  {lines}", graph.show_range(nest.index))
        };
        nests.into_iter().map(paragraph).collect()
    }
}

fn fast_innermost<'a>(body: &'a [Stmt], found: &mut Vec<&'a Loop>) {
    for stmt in body {
        match stmt {
            Stmt::For(nest) if nest.is_slow_path() => {}
            Stmt::For(nest) if nest.is_innermost() => found.push(nest),
            _ => stmt.blocks().into_iter().for_each(|block| fast_innermost(block, found)),
        }
    }
}
