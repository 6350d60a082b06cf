//! A vector loop as text: what it stores and totals, its groups, and the idioms that it has.

use super::{Form, Forms, Group, Isa, VectorLoop};
use crate::ir::*;
use std::collections::BTreeSet;

/// The lines for the innermost loop `nest`, in lanes as narrow as its values allow.
pub fn listing(graph: &mut Graph, nest: &Loop, isa: &'static Isa) -> Vec<String> {
    let flow = match VectorLoop::of(graph, nest) {
        Ok(flow) => flow,
        Err(reason) => return vec![format!("no lanes: {reason}")],
    };
    let mut forms = Forms::new(isa, graph.varying_in(nest));
    let (flow, lags) =
        flow.by_columns(graph, &[Op::Add, Op::Min, Op::Max]).unwrap_or((flow, [].into()));
    forms.recurrences = lags;
    forms.count_uses(graph, &flow.roots());
    let mut lines = Vec::new();
    for store in &flow.stores {
        let condition = store.condition.map(|test| format!(", if {}", graph.show(test)));
        lines.push(format!("store {}{}", graph.show(store.place), condition.unwrap_or_default()));
    }
    for total in &flow.totals {
        lines.push(format!("total {} by {}", graph.show(total.place), total.op.spelling()));
    }
    lines
        .extend(flow.searches.iter().map(|search| format!("search for {}", graph.show(search.at))));
    let reads = graph.accesses(graph.reachable(flow.roots()));
    for &read in &reads {
        let group = Group::of(graph, read, &reads, flow.index);
        if let Some(group) = group.filter(|group| group.step != 1 && group.first() == read) {
            let member = |member: &Option<NodeId>| member.map_or("_".into(), |it| graph.show(it));
            let members = Vec::from_iter(group.members.iter().map(member)).join(", ");
            lines.push(format!("read in steps of {}: {members}", group.step));
        }
    }
    let (mut pending, mut seen) = (flow.roots(), BTreeSet::new());
    while let Some(node) = pending.pop() {
        if !seen.insert(node) || forms.is_fixed(graph, node) {
            continue;
        }
        let form = if graph[node].ty == Ty::Int { forms.of(graph, node) } else { Form::Plain };
        let (bits, args) = forms.needs(graph, node, &form);
        pending.extend(args);
        let how = match form {
            Form::Lagging(later) => format!("{}, one iteration ago", graph.show(later)),
            Form::Same(same) if !matches!(graph[node].op, Op::Assume(_)) => graph.show(same),
            Form::InWords { same, .. } => format!("in words, {}", graph.show(same)),
            Form::Pair(idiom, ty, _) => format!("{idiom:?} of {ty}"),
            Form::High { ty, count, .. } => format!("HighProduct of {ty}, >> {count}"),
            Form::Blend(blend, ty) => format!("Blend of {ty}, in {} steps", blend.steps.len()),
            Form::Shift(shift) if shift.rounds => format!("RoundingShift of {bits} bits"),
            Form::Fields(fields) => format!("{} fields", fields.len()),
            _ => continue,
        };
        lines.push(format!("{} is {how}", graph.show(node)));
    }
    lines
}
