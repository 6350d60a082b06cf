//! Division by a value that a loop does not change, as a product with its reciprocal. A small core's
//! divider takes up to twelve cycles, in which nothing else runs.

use crate::emit::coder::Coder;
use crate::ir::*;
use proc_macro2::TokenStream;
use quote::quote;

/// Working out a reciprocal takes as long as some tens of divisions.
const FEWEST_DIVISIONS: i128 = 64;

impl Coder<'_> {
    /// The divisor of `node`, if `lane_reciprocal` suits that division.
    fn suitable_divisor(&self, node: NodeId) -> Option<NodeId> {
        let (Op::Div | Op::DivTrunc, Ty::Int, &[dividend, divisor]) =
            (self.graph[node].op, self.graph[node].ty, &self.graph[node].args[..])
        else {
            return None;
        };
        let Node { range, op, .. } = self.graph[divisor];
        (Range::SIZE.contains(self.graph[dividend].range)
            && Range::new(1, Range::SIZE.hi).contains(range)
            && !matches!(op, Op::Int(_)))
        .then_some(divisor)
    }

    fn reciprocal(&self, divisor: NodeId) -> Option<TokenStream> {
        self.scopes.iter().find_map(|scope| scope.reciprocals.get(&divisor)).cloned()
    }

    /// Works out, before `nest`, the reciprocals of the divisors that it keeps.
    pub(super) fn find_reciprocals(&mut self, nest: &Loop) {
        // One row may be too short to repay it, and a row's divisor may be its own.
        let is_row = nest.is_innermost() && nest.role != Role::Merged && self.notes.depth > 1;
        let indices = [nest].into_iter().chain(loops(&nest.body)).map(|nest| nest.index);
        let turns = indices.map(|index| self.graph.count_range(&[index]).hi);
        if is_row || turns.fold(1, i128::saturating_mul) < FEWEST_DIVISIONS {
            return;
        }
        let varying = self.graph.varying_in(nest);
        for node in self.graph.nodes_in(&nest.body) {
            if let Some(divisor) = self.suitable_divisor(node)
                && !self.graph.is_invariant(node, &varying)
                && self.graph.is_invariant(divisor, &varying)
                && !self.graph[divisor].traits.effectful
                && self.reciprocal(divisor).is_none()
            {
                let (value, rt) = (self.value(divisor, Elem::Int(IntTy::U32)), self.rt.clone());
                let reciprocal = self.bind("reciprocal", quote!(#rt::lane_reciprocal(#value)));
                self.scope().reciprocals.insert(divisor, reciprocal);
            }
        }
    }

    /// `node` as a `u32`, if it divides by a value whose reciprocal is known.
    pub(super) fn by_reciprocal(&mut self, node: NodeId) -> Option<TokenStream> {
        let divisor = self.suitable_divisor(node)?;
        let reciprocal = self.reciprocal(divisor)?;
        let (dividend, rt) = (self.part(self.graph[node].args[0], Elem::Int(IntTy::U32)), &self.rt);
        Some(quote!(#rt::times_reciprocal(#dividend, #reciprocal)))
    }
}
