//! A minimum or maximum over a box, as one over a column that is slid along in registers. It reads
//! each row once, where misaligned loads would otherwise set the pace.
//!
//! ```text
//! min(a[y, x], a[y, x + 1], a[y + 1, x], a[y + 1, x + 1])
//!     column = min(a[y, x + 1], a[y + 1, x + 1]);  min(column, the previous iteration's column)
//! ```

use super::arithmetic::suffix;
use super::registers::{Registers, Vectors};
use crate::analysis::walk::Walk;
use crate::emit::private;
use crate::ir::*;
use proc_macro2::Ident;
use quote::quote;
use std::collections::BTreeSet;

/// The most bytes that a register can be slid by.
const REACH: i128 = 15;

#[derive(Clone)]
pub(super) struct Slide {
    /// The box's last column and its first.
    pub lead: NodeId,
    pub trail: NodeId,
    /// How many bytes each other column lies before the last. The first column's come first.
    lags: Vec<i128>,
}

impl Slide {
    /// `node` as a box of elements of `bits`, none of which the loop over `index` stores to.
    pub fn of(
        graph: &mut Graph,
        node: NodeId,
        index: NodeId,
        bits: u32,
        varying: &BTreeSet<Dep>,
    ) -> Option<Self> {
        let op = graph[node].op;
        if !matches!(op, Op::Min | Op::Max) || graph[node].ty != Ty::Int {
            return None;
        }
        let (mut loads, mut pending) = (Vec::new(), BTreeSet::from([node]));
        while let Some(part) = pending.pop_last() {
            match graph[part].op {
                Op::Load { .. } if !varying.contains(&graph.dep_of(part)) => loads.push(part),
                same if same == op => pending.extend(graph[part].args.iter()),
                _ => return None,
            }
        }
        let (elem, bytes) = (graph.place_type(loads[0]), i128::from(bits / 8));
        let mut rows: Vec<Vec<(i128, NodeId)>> = Vec::new();
        for load in loads {
            let is_any = graph.place_type(load) == elem && graph[load].range == elem.range();
            if !is_any || graph.walk(load, index) != Walk::Step(1) {
                return None;
            }
            let near = rows.iter_mut().find_map(|row| {
                let distance = graph.distance(row[0].1, load)?;
                (distance.abs() <= REACH / bytes).then_some((row, distance * bytes))
            });
            match near {
                Some((row, distance)) => row.push((distance, load)),
                None => rows.push(vec![(0, load)]),
            }
        }
        rows.iter_mut().for_each(|row| row.sort());
        let lags_of = |row: &Vec<(i128, NodeId)>| {
            Vec::from_iter(row[..row.len() - 1].iter().map(|other| row[row.len() - 1].0 - other.0))
        };
        let lags = lags_of(&rows[0]);
        let is_box = rows.len() > 1 && rows.iter().all(|row| lags_of(row) == lags);
        if !is_box || elem.bits() != bits || !(1..=REACH).contains(lags.first()?) {
            return None;
        }
        let [lead, trail] = [lags.len(), 0].map(|column| {
            rows.iter().map(|row| row[column].1).reduce(|a, b| graph.binary(op, a, b))
        });
        Some(Self { lead: lead?, trail: trail?, lags })
    }
}

/// The variable whose last lanes are the columns before those in hand.
fn behind(node: NodeId) -> Ident {
    private(&format!("behind{}", node.0))
}

impl Vectors<'_, '_> {
    /// Sets up for a run of vectors that starts with the iterations in hand.
    pub fn start_sliding(&mut self, node: NodeId, slide: &Slide) {
        let (name, first) = (behind(node), self.vector(slide.trail, self.flow.base).remove(0));
        let (zero, back) = (self.constant(0, self.flow.base).remove(0), 16 - slide.lags[0]);
        let raised = self.generic("_mm256_permute2x128_si256", &[0x20], &[&zero, &first]);
        let last = self.generic("_mm256_slli_si256", &[back], &[&raised]);
        self.code.push(quote!(let mut #name = #last;));
    }

    pub fn slid(&mut self, node: NodeId, slide: &Slide) -> Registers {
        let (name, bits) = (behind(node), self.flow.base);
        let (lead, graph) = (self.vector(slide.lead, bits), &*self.code.graph);
        let range = graph[slide.lead].range.union(graph[slide.trail].range);
        let merge = format!("{:?}_{}", graph[node].op, suffix(range, bits)).to_lowercase();
        let column = &lead[0];
        let between = self.generic("_mm256_permute2x128_si256", &[0x21], &[&quote!(#name), column]);
        self.code.push(quote!(#name = #column;));
        let mut result = lead.clone();
        for lag in &slide.lags {
            let earlier = self.generic("_mm256_alignr_epi8", &[16 - lag], &[column, &between]);
            result = self.each(&merge, &[&result, &vec![earlier]]);
        }
        result
    }
}
