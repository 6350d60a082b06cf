//! Lets a nest that takes every second or fourth element of its stages count in their rows and
//! columns, so that its reads are at fixed offsets.
//!
//! ```text
//! for x in 0..N { out[x] = s[2 * x] + s[2 * x + 1] }
//!     for each even x in 0..2 * N - 1 { out[x / 2] = s[x] + s[x + 1] }
//! ```

use super::*;
use std::collections::BTreeSet;

/// Each divides the width of any strip.
const STEPS: [i128; 2] = [2, 4];

pub struct Finer {
    /// Counts the rows or the columns of the stages.
    pub index: NodeId,
    pub step: i128,
    own: NodeId,
}

impl Finer {
    /// Gives `None` unless all the uses of stages in `body` move on by one such step with `own`.
    pub fn of(graph: &mut Graph, body: &[Stmt], own: NodeId) -> Option<Self> {
        let step = step_through_stages(graph, body, own)?;
        let (start, end) = graph.loop_bounds(own);
        let is_in_a_bound = |node: NodeId| {
            matches!(graph[node].op, Op::Index(_))
                && node != own
                && graph[node].depends_on(graph.dep_of(own))
        };
        let suits = STEPS.contains(&step)
            && graph[start].as_int() == Some(0)
            && !graph.nodes_in(body).into_iter().any(is_in_a_bound);
        suits.then_some(())?;
        let (scaled, name) = (graph.with_int(Op::Mul, end, step), graph.index_name(own).to_owned());
        let end = graph.shifted(scaled, 1 - step);
        IntTy::I32.range().contains(graph[end].range).then_some(())?;
        Some(Self { index: graph.new_index(&name, start, end), step, own })
    }

    /// `body` in terms of the finer index.
    pub fn body(&self, graph: &mut Graph, body: Vec<Stmt>) -> Vec<Stmt> {
        let own = graph.with_int(Op::Div, self.index, self.step);
        let mut finer = Substitution::of(graph, [(self.own, own)]);
        for node in graph.nodes_in(&body) {
            let Node { traits, ref linear, .. } = graph[node];
            if linear.coefficient(self.own) == self.step && !traits.data && !traits.assumed {
                let rest = graph.node_of(&linear.without(self.own));
                let rest = finer.node(graph, rest);
                let position = graph.binary(Op::Add, self.index, rest);
                finer.insert(graph, node, position);
            }
        }
        graph.map_nodes(body, &mut |graph, node| finer.node(graph, node))
    }
}

/// By how much the uses of stages in `body` move on with `own`, if all that move agree.
pub fn step_through_stages(graph: &Graph, body: &[Stmt], own: NodeId) -> Option<i128> {
    let uses = graph.nodes_in(body).into_iter().filter(|&node| graph.stage_id(node).is_some());
    let positions = uses.flat_map(|node| graph[node].args.iter().map(|&at| graph[at].bare));
    let steps = positions.filter(|&at| graph[at].depends_on(graph.dep_of(own))).map(|at| {
        let at = if let Op::Border(_) = graph[at].op { graph[at].args[0] } else { at };
        graph.step_along(&graph[at].linear, own)
    });
    let &[step] = &Vec::from_iter(BTreeSet::from_iter(steps))[..] else { return None };
    step
}
