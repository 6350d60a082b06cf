//! Keeps what a loop carries in variables, and recognises the variables that only take in terms.
//!
//! ```text
//! for n { state[0] = wrap(state[0] + a[n]) }
//!     if 0 < N { let s = state[0];  for n { s += a[n] }  state[0] = s }
//! ```

use super::dependence::*;
use super::*;
use crate::normalize::as_term;

impl Planner<'_> {
    pub(super) fn keep_in_registers(&mut self, body: Vec<Stmt>) -> Vec<Stmt> {
        let body = self.each_loop(body, &mut Self::promote);
        self.recognise_totals(body)
    }

    fn promote(&mut self, nest: Loop) -> Vec<Stmt> {
        let graph = &mut *self.graph;
        let (varying, accesses) =
            (graph.varying_in(&nest), graph.accesses(graph.nodes_in(&nest.body)));
        let mut places = stored_places(graph, &nest.body);
        places.retain(|&place| {
            let fixed = |access: NodeId| {
                graph[access].args.iter().all(|&index| graph.is_invariant(index, &varying))
            };
            let distinct = |&other: &NodeId| {
                other == place
                    || graph.dep_of(other) != graph.dep_of(place)
                    || fixed(other) && different_elements(graph, other, place)
            };
            nest.is_innermost()
                && fixed(place)
                && !graph[place].traits.pinned
                && accesses.iter().all(distinct)
        });
        if places.is_empty() {
            return vec![Stmt::For(nest)];
        }
        let (mut before, mut after, mut variables) = (Vec::new(), Vec::new(), Vec::new());
        for place in places {
            let (local, variable) = graph.variable(
                &format!("{}'", graph.show(place)),
                graph[place].ty,
                graph[place].range,
            );
            before.push(Stmt::bind(local, place));
            after.push(Stmt::set(place, variable));
            variables.push((place, variable));
        }
        let (lo, hi) = graph.loop_bounds(nest.index);
        let condition = graph.less(lo, hi);
        let mut kept = Substitution::of(graph, variables);
        let looped =
            graph.map_nodes(vec![Stmt::For(nest)], &mut |graph, node| kept.node(graph, node));
        vec![Stmt::If { condition, then: [before, looped, after].concat(), otherwise: Vec::new() }]
    }

    fn recognise_totals(&mut self, body: Vec<Stmt>) -> Vec<Stmt> {
        let recognise = |stmt: Stmt| match stmt {
            Stmt::Set { place, combine: None, value } => match as_term(self.graph, place, value) {
                Some((op, value)) => Stmt::Set { place, combine: Some(op), value },
                None => stmt,
            },
            _ if let Some(extreme) = as_extreme(self.graph, &stmt) => extreme,
            _ => stmt.map_blocks(|block| self.recognise_totals(block)),
        };
        body.into_iter().map(recognise).collect()
    }
}

/// `if term > best { best = term }` as a maximum of integers, and the like for a minimum.
fn as_extreme(graph: &Graph, stmt: &Stmt) -> Option<Stmt> {
    let Stmt::If { condition, then, otherwise } = stmt else { return None };
    let (&[Stmt::Set { place, combine: None, value }], []) = (&then[..], &otherwise[..]) else {
        return None;
    };
    let Op::Compare(Comparison::Less | Comparison::LessEqual) = graph[*condition].op else {
        return None;
    };
    // The term is taken from the condition, where it is evaluated whatever the outcome.
    let (op, term) = match graph[*condition].args[..] {
        [best, term] if graph[best].bare == place => (Op::Max, term),
        [term, best] if graph[best].bare == place => (Op::Min, term),
        _ => return None,
    };
    let suits = matches!(graph[place].op, Op::Local(_))
        && graph[place].ty == Ty::Int
        && graph[term].bare == graph[value].bare
        && graph[place].range.contains(graph[term].range)
        && !graph[term].depends_on(graph.dep_of(place));
    suits.then_some(Stmt::Set { place, combine: Some(op), value: term })
}
