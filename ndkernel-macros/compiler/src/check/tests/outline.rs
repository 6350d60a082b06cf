//! A program as text.

use crate::ir::*;

pub fn checks(graph: &Graph, checks: &[EntryCheck]) -> Vec<String> {
    let line = |check: &EntryCheck| {
        let relation = match check.relation {
            Relation::Equal => "==",
            Relation::AtLeast => ">=",
            Relation::AtMost => "<=",
        };
        let guards = check.guards.iter().map(|&guard| format!(" if {} >= 0", graph.show(guard)));
        let (found, expected) = (graph.show(check.found), graph.show(check.expected));
        format!("{found} {relation} {expected}{}", String::from_iter(guards))
    };
    checks.iter().map(line).collect()
}

pub fn block(graph: &Graph, body: &[Stmt]) -> String {
    let stmt = |stmt: &Stmt| match stmt {
        Stmt::Let { local, value, .. } => {
            format!("let {} = {};", graph.locals[local.0].name, graph.show(*value))
        }
        Stmt::Set { place, value, .. } => {
            format!("{} = {};", graph.show(*place), graph.show(*value))
        }
        Stmt::For(nest) => {
            format!("for {} {{ {} }}", graph.show_range(nest.index), block(graph, &nest.body))
        }
        Stmt::If { condition, then, otherwise } => {
            let [then, otherwise] = [then, otherwise].map(|arm| block(graph, arm));
            format!("if {} {{ {then} }} else {{ {otherwise} }}", graph.show(*condition))
        }
    };
    body.iter().map(stmt).collect::<Vec<_>>().join(" ")
}
