//! A program as text.

use crate::ir::*;

pub fn checks(program: &Program) -> Vec<String> {
    let graph = &program.graph;
    let walk = |walk: &IndexWalk| {
        let names = Vec::from_iter(walk.indices.iter().map(|&index| graph.index_name(index)));
        format!("walk {}: {}", names.join(", "), graph.show_check(&walk.check))
    };
    program
        .checks
        .iter()
        .map(|check| graph.show_check(check))
        .chain(program.walks.iter().map(walk))
        .collect()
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
