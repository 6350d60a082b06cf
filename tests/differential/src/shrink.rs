//! Smaller versions of a kernel. Some are not valid, and the compiler will refuse those.

use crate::tree::*;

/// Whether the node's type comes from where it stands, so that it cannot be moved.
fn takes_type_from_place(expr: &Expr) -> bool {
    match expr.op {
        Op::Float(_) | Op::Border(_) => true,
        Op::Cast { spelled, .. } | Op::Sat { spelled, .. } | Op::Wrap { spelled, .. } => !spelled,
        _ => false,
    }
}

fn simpler(expr: &Expr) -> Vec<Expr> {
    let parts = match &expr.op {
        Op::Array(_) | Op::Cut(_) | Op::Transpose(_) | Op::Inside | Op::Int(_) | Op::Spelled(_) => {
            return Vec::new();
        }
        Op::Stage(_) | Op::List | Op::Masked | Op::Function(_) | Op::Argument(_) => {
            return Vec::new();
        }
        Op::At | Op::Gather | Op::ReduceArray(..) | Op::Fold { .. } => &[],
        Op::Border(_) => return expr.args.clone(),
        Op::Reduce(..) => &expr.args[expr.args.len() - 1..],
        _ => &expr.args[..],
    };
    let movable = |part: &&Expr| part.kind == expr.kind && !takes_type_from_place(part);
    let literal = (expr.kind == Kind::Int && !expr.args.is_empty()).then(|| Expr::int(1));
    parts.iter().filter(movable).cloned().chain(literal).collect()
}

fn shorter(block: &[Stmt]) -> Vec<Vec<Stmt>> {
    let mut blocks = Vec::new();
    for (place, stmt) in block.iter().enumerate() {
        let mut replacements = vec![Vec::new()];
        match stmt.clone() {
            Stmt::For { binders, bounds, body } => {
                let with = |body| {
                    vec![Stmt::For { binders: binders.clone(), bounds: bounds.clone(), body }]
                };
                replacements.extend(shorter(&body).into_iter().map(with));
            }
            Stmt::If { condition, then, otherwise } => {
                let with = |then| {
                    vec![Stmt::If {
                        condition: condition.clone(),
                        then,
                        otherwise: otherwise.clone(),
                    }]
                };
                replacements.extend(shorter(&then).into_iter().map(with));
                replacements.extend([then, otherwise]);
            }
            _ => {}
        }
        let spliced = |stmts: Vec<Stmt>| [&block[..place], &stmts, &block[place + 1..]].concat();
        blocks.extend(replacements.into_iter().map(spliced));
    }
    blocks
}

/// Each kernel that is one step smaller. They all take the same arguments.
pub fn candidates(kernel: &Kernel) -> Vec<Kernel> {
    let mut all = Vec::from_iter(
        shorter(&kernel.body).into_iter().map(|body| Kernel { body, ..kernel.clone() }),
    );
    for place in 0..kernel.results.len() {
        let mut fewer = kernel.clone();
        fewer.results.remove(place);
        all.push(fewer);
    }
    for (place, root) in kernel.clone().roots_mut().into_iter().enumerate() {
        for path in root.paths() {
            for replacement in simpler(root.descend(&path)) {
                let mut changed = kernel.clone();
                *changed.roots_mut()[place].descend(&path) = replacement;
                all.push(changed);
            }
        }
    }
    all
}
