//! Slides the columns of a minimum or a maximum along in registers. Each row is then read once, where
//! misaligned loads would otherwise set the pace. Sums do better with `pmaddubsw`, straight from memory.

use super::arithmetic::suffix;
use super::forms::Way;
use super::registers::{Registers, Vectors};
use crate::analysis::walk::Walk;
use crate::emit::private;
use crate::ir::*;
use crate::normalize::operands;
use crate::vector::{Form, Forms, Recurrence, VectorLoop};
use proc_macro2::Ident;
use quote::quote;
use std::collections::BTreeMap;

/// The most bytes that a register can be slid by.
const REACH: i128 = 15;

/// The column that `node` lags behind, and by how many bytes.
pub(super) fn lead(forms: &Forms, mut node: NodeId) -> (NodeId, i128) {
    let mut bytes = 0;
    while let Some(&Recurrence::Lags(later)) = forms.recurrences.get(&node) {
        (node, bytes) = (later, bytes + i128::from(forms.narrowest / 8));
    }
    (node, bytes)
}

/// Regroups `lanes` by the columns that one register holds.
pub(super) fn share_columns(graph: &mut Graph, lanes: &mut VectorLoop, forms: &mut Forms) {
    // A search goes over the loop again, from anywhere.
    let columns = lanes.searches.is_empty().then(|| lanes.by_columns(graph, &[Op::Min, Op::Max]));
    let Some((regrouped, lags)) = columns.flatten() else { return };
    forms.recurrences = lags;
    let mut kept = forms.recurrences.clone();
    kept.retain(|&column, _| {
        let loads = operands(graph, column, &|_| false);
        lead(forms, column).1 <= REACH
            && matches!(graph[column].op, Op::Min | Op::Max)
            && forms.holding(graph, &loads).bits == forms.narrowest
            && loads.into_iter().all(|load| {
                graph.place_type(load).bits() == forms.narrowest
                    && graph.walk(load, lanes.index) == Walk::Step(1)
            })
    });
    if !kept.is_empty() {
        *lanes = regrouped;
    }
    forms.recurrences = kept;
}

/// The variable whose last lanes are the values of `lead` before those in hand.
fn behind(lead: NodeId) -> Ident {
    private(&format!("behind{}", lead.0))
}

impl Vectors<'_, '_> {
    /// Sets up for a run of vectors that starts with the iterations in hand.
    pub fn start_sliding(&mut self) {
        let (flow, mut furthest) = (self.flow, BTreeMap::new());
        for (&node, _) in
            flow.ways.iter().filter(|way| matches!(way.1.0, Way::Exact(Form::Lagging(_))))
        {
            let (lead, bytes) = lead(&flow.forms, node);
            let known = furthest.entry(lead).or_insert((bytes, node));
            *known = (bytes, node).max(*known);
        }
        for (lead, (bytes, trail)) in furthest {
            let graph = &*self.code.graph;
            let loads = operands(graph, trail, &|_| false);
            let range =
                loads.iter().fold(graph[trail].range, |all, &it| all.union(graph[it].range));
            let merge =
                format!("{:?}_{}", graph[trail].op, suffix(range, flow.base)).to_lowercase();
            let rows = Vec::from_iter(loads.into_iter().map(|load| self.load(load, flow.base)));
            let first =
                rows.into_iter().reduce(|a, b| self.each(&merge, &[&a, &b])).expect("a row");
            let zero = self.constant(0, flow.base).remove(0);
            let raised = self.generic("_mm256_permute2x128_si256", &[0x20], &[&zero, &first[0]]);
            let (name, last) =
                (behind(lead), self.generic("_mm256_slli_si256", &[16 - bytes], &[&raised]));
            self.code.push(quote!(let mut #name = #last;));
        }
    }

    pub fn slid(&mut self, node: NodeId) -> Registers {
        let (lead, bytes) = lead(&self.flow.forms, node);
        let column = self.vector(lead, self.flow.base).remove(0);
        if !self.straddling.contains_key(&lead) {
            let name = behind(lead);
            let halves =
                self.generic("_mm256_permute2x128_si256", &[0x21], &[&quote!(#name), &column]);
            self.code.push(quote!(#name = #column;));
            self.straddling.insert(lead, halves);
        }
        let halves = self.straddling[&lead].clone();
        vec![self.generic("_mm256_alignr_epi8", &[16 - bytes], &[&column, &halves])]
    }
}
