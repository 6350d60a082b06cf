//! A plan as text, with nothing of what a back end makes of it.

use super::*;

impl Plan {
    pub fn listing(&self) -> String {
        let mut lines =
            Vec::from_iter(self.unverified.iter().map(|why| format!("unverified: {why}")));
        list(&self.program.graph, &self.program.body, 0, &mut lines);
        lines.join("\n")
    }
}

fn list(graph: &Graph, body: &[Stmt], depth: usize, lines: &mut Vec<String>) {
    let indent = "  ".repeat(depth);
    for stmt in body {
        lines.push(format!("{indent}{}", heading(graph, stmt)));
        if stmt.as_loop().is_some_and(|nest| nest.role == Role::Fallback) {
            continue;
        }
        for (at, block) in stmt.blocks().into_iter().enumerate() {
            lines.extend((at == 1 && !block.is_empty()).then(|| format!("{indent}else")));
            list(graph, block, depth + 1, lines);
        }
    }
}

fn heading(graph: &Graph, stmt: &Stmt) -> String {
    match *stmt {
        Stmt::Let { local, value, guard } => {
            let guard =
                guard.map(|guard| format!(", if {}", graph.show(guard))).unwrap_or_default();
            format!("let {} = {}{guard}", graph.locals[local.0].name, graph.show(value))
        }
        Stmt::Set { place, combine, value } => {
            let combine = combine.map(Op::spelling).unwrap_or_default();
            format!("{} {combine}= {}", graph.show(place), graph.show(value))
        }
        Stmt::If { condition, .. } => format!("if {}", graph.show(condition)),
        Stmt::For(Loop { index, role: Role::Whole, .. }) => {
            format!("for {}", graph.show_range(index))
        }
        Stmt::For(Loop { index, role, .. }) => {
            format!("for {} ({role:?})", graph.show_range(index))
        }
    }
}
