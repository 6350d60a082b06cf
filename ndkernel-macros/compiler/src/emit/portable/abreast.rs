//! Several iterations' float arithmetic, an operation at a time, so that none waits for the last.

use crate::emit::coder::Coder;
use crate::ir::*;
use quote::quote;
use std::collections::BTreeSet;

/// A float result takes three cycles, which fewer iterations than this do not fill.
const FEWEST_ORDERED: usize = 4;
/// From this many operations, LLVM finishes each iteration before the next, and waits at every step.
const LONG_CHAIN: usize = 12;

impl Coder<'_> {
    /// `body` for each of `iterations`, with their float operations first, like ones together.
    pub(super) fn abreast(&mut self, body: &[Stmt], iterations: &mut [Substitution]) {
        let changed = self.graph.changed_by(body);
        let values = Vec::from_iter(body.iter().filter_map(|stmt| match *stmt {
            Stmt::Let { value, guard: None, .. } | Stmt::Set { value, .. } => Some(value),
            _ => None,
        }));
        let is_stored = |node: NodeId| {
            body.iter().any(
                |stmt| matches!(*stmt, Stmt::Set { value, combine: None, .. } if value == node),
            )
        };
        let mut floats = self.graph.reachable(values.into_iter().filter(|_| iterations.len() > 1));
        floats.retain(|&node| {
            self.graph[node].ty.is_float()
                && self.graph.is_invariant(node, &changed)
                && !self.is_lazy(node)
        });
        let is_work =
            |node: NodeId| self.graph[node].args.len() > 1 && self.graph[node].traits.data;
        let mut ordered = BTreeSet::from_iter(floats.iter().copied().filter(|&node| is_work(node)));
        if !self.keeps_phases_apart()
            || iterations.len() < FEWEST_ORDERED
            || ordered.len() < LONG_CHAIN
        {
            ordered.clear();
        }
        let mut stored = Vec::new();
        for node in floats {
            let elem = self.graph[node].elem();
            for iteration in &mut *iterations {
                let own = iteration.node(self.graph, node);
                self.keeps_order = ordered.contains(&node);
                let value = self.value(own, elem);
                self.keeps_order = false;
                stored.extend((elem == Elem::F32 && is_stored(node)).then_some(value));
            }
        }
        for value in stored.iter().filter(|_| self.keeps_phases_apart()).collect::<Vec<_>>() {
            self.push(quote!(core::arch::asm!("/* {} */", in(sreg) #value, options(nomem, nostack, preserves_flags));));
        }
        for iteration in iterations {
            let body = iteration.block(self.graph, body);
            self.statements(&body);
        }
    }

    /// Keeps what uses the floats that `stage` declared after all that has been emitted so far.
    pub(super) fn end_phase(&mut self, stage: &[Stmt], iterations: &mut [Substitution]) {
        for stmt in stage
            .iter()
            .filter(|_| iterations.len() > 1 && self.keeps_phases_apart())
            .collect::<Vec<_>>()
        {
            let Stmt::Let { local, value, .. } = *stmt else { continue };
            if self.graph[value].ty != Ty::F32 || !matches!(self.graph[value].op, Op::Load { .. }) {
                continue;
            }
            for iteration in &mut *iterations {
                let local = self.graph.local(local);
                let own = iteration.node(self.graph, local);
                let name = self.bound[&self.graph.dep_of(own)].tokens.clone();
                self.push(quote! {
                    let mut #name = #name;
                    core::arch::asm!("/* {} */", inout(sreg) #name, options(nomem, nostack, preserves_flags));
                });
            }
        }
    }

    /// Instructions end in order, so a load or a store waits for any float operation just before it.
    /// LLVM's scheduler does not count that, and would mix them again.
    fn keeps_phases_apart(&self) -> bool {
        self.target.dual_issue && self.target.float_operands
    }
}
