//! An argmin or argmax whose lanes cannot also hold its positions takes two passes.
//!
//! ```text
//! for x { if best < a[x] { best = a[x];  at = x } }
//!     let top = max(best, max(a));  if best < top { best = top;  at = the first x with a[x] == top }
//! ```

use crate::analysis::dependence::conflict;
use crate::ir::*;

pub struct Passes {
    /// Declares the variables of the first pass.
    pub before: Vec<Stmt>,
    pub first: Loop,
    /// Has the second passes in it.
    pub after: Vec<Stmt>,
}

impl Passes {
    /// `nest` with each search that nothing else in it bears on split in two, if there is one.
    pub fn of(graph: &mut Graph, nest: &Loop) -> Option<Self> {
        let mut passes = Self { before: Vec::new(), first: nest.clone(), after: Vec::new() };
        for (at, stmt) in nest.body.iter().enumerate() {
            let others = [&nest.body[..at], &nest.body[at + 1..]].concat();
            if !conflict(graph, std::slice::from_ref(stmt), &others)
                && let Some([before, step, after]) = split(graph, nest, stmt)
            {
                passes.before.push(before);
                passes.first.body[at] = step;
                passes.after.push(after);
            }
        }
        (!passes.before.is_empty()).then_some(passes)
    }
}

/// What comes before the loop, in it and after it, in place of the search `stmt`.
fn split(graph: &mut Graph, nest: &Loop, stmt: &Stmt) -> Option<[Stmt; 3]> {
    let Stmt::If { condition, then, otherwise } = stmt else { return None };
    let ([Stmt::Set { place: best, combine: None, value: term }, moves @ ..], []) =
        (&then[..], &otherwise[..])
    else {
        return None;
    };
    let (best, term, condition) = (*best, graph[*term].bare, graph[*condition].bare);
    let Op::Local(local) = graph[best].op else { return None };
    let op = [Op::Max, Op::Min].into_iter().find(|&op| graph.beats(op, term, best) == condition)?;
    let (changed, varying) = (graph.changed_by(&nest.body), graph.varying_in(nest));
    let is_move = |stmt: &Stmt| {
        matches!(*stmt, Stmt::Set { place, combine: None, value }
            if matches!(graph[place].op, Op::Local(_))
                && place != best
                && (graph[value].bare == nest.index || graph.is_invariant(value, &varying)))
    };
    let fits = graph[best].ty != Ty::Int || graph[best].elem().range().contains(graph[term].range);
    if !fits || !graph.is_invariant(term, &changed) || !moves.iter().all(is_move) {
        return None;
    }

    let (top_local, top) =
        graph.add_local(Local { name: "top".into(), ..graph.locals[local.0].clone() });
    let step = Stmt::Set { place: top, combine: Some(op), value: term };
    let mut is_top = graph.binary(Op::Compare(Comparison::Equal), term, top);
    if graph[term].ty.is_float() {
        let is_nan = graph.binary(Op::Compare(Comparison::NotEqual), term, term);
        is_top = graph.binary(Op::Or, is_top, is_nan);
    }
    let (found_local, found) = graph.variable("found", Ty::Int, graph[nest.index].range);
    let end = graph.loop_bounds(nest.index).1;
    let last = graph.add_int(end, -1);
    let last = graph.unary(Op::Assume(graph[nest.index].range), last);
    let value = graph.select(is_top, nest.index, last);
    let second = nest.like(
        nest.index,
        nest.role,
        vec![Stmt::Set { place: found, combine: Some(Op::Min), value }],
    );
    let mut then = vec![Stmt::bind(found_local, last), Stmt::For(second), Stmt::set(best, top)];
    for stmt in moves {
        let Stmt::Set { place, value, .. } = *stmt else { continue };
        then.push(Stmt::set(place, if graph[value].bare == nest.index { found } else { value }));
    }
    let rest = Stmt::If { condition: graph.beats(op, top, best), then, otherwise: Vec::new() };
    Some([Stmt::bind(top_local, best), step, rest])
}
