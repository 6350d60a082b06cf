//! Puts a stage's expression in place of each use. That needs no memory, and is always right, but a
//! chain of windows then multiplies its operations at each level.

use super::*;
use crate::limits::{EXPANSION, LOOPS};
use std::collections::HashMap;

/// `body` with no use of a stage left in it.
pub fn substituted(
    graph: &mut Graph,
    body: Vec<Stmt>,
    budget: &Budget,
) -> Result<Vec<Stmt>, Refusal> {
    let mut substitution = Expander::default();
    let body = graph.map_nodes(body, &mut |graph, node| substitution.node(graph, node, 0));
    let Some(stage) = substitution.outermost.filter(|_| substitution.is_too_much) else {
        return Ok(body);
    };
    let Stage { name, loc, .. } = &graph.stages[stage.0];
    let cause = format!(
        "with `{name}` substituted at each use, this expands to more than {} operations or {LOOPS} \
         nested loops",
        grouped(EXPANSION as i128)
    );
    let remedy = match budget.roomier() {
        Some(attribute) => {
            format!("allow {attribute}, which has room to keep its stages in rows\nor ")
        }
        None => "note: a stage is kept in rows only where it is read at bounded offsets from the \
                 indices of a loop nest\n"
            .into(),
    };
    let fix = remedy + "store one level in an array argument";
    Err(Refusal { loc: *loc, cause, fix })
}

#[derive(Default)]
struct Expander {
    done: HashMap<NodeId, NodeId>,
    operations: usize,
    is_too_much: bool,
    /// The stage whose use is being replaced, or was when it became too much.
    outermost: Option<StageId>,
}

impl Expander {
    /// `loops` is how many indices the reductions around `node` bind.
    fn node(&mut self, graph: &mut Graph, node: NodeId, loops: usize) -> NodeId {
        if !graph[node].traits.staged || self.is_too_much {
            return node;
        }
        if let Some(&known) = self.done.get(&node) {
            return known;
        }
        let Node { op, args, .. } = graph[node].clone();
        let loops = loops + Graph::bound_by(op, &args).len();
        let args = Vec::from_iter(args.iter().map(|&arg| self.node(graph, arg, loops)));
        let mut new = graph.with_args(node, &args);
        if let Some(stage) = graph.stage_id(new).filter(|_| !self.is_too_much) {
            let outer = self.outermost;
            self.outermost = outer.or(Some(stage));
            new = graph.expansion(new);
            self.operations += graph.reachable([graph.stages[stage.0].value]).len();
            self.is_too_much = self.operations > EXPANSION || loops > LOOPS;
            new = self.node(graph, new, loops);
            if !self.is_too_much {
                self.outermost = outer;
            }
        }
        self.done.insert(node, new);
        new
    }
}
