//! The text of `#[explain]`. It is noted down as the code is emitted, so it describes that code.

use crate::diagnostics::{Loc, counted};
use crate::ir::*;
use crate::plan::Plan;
use crate::target::Target;
use std::collections::BTreeSet;
use std::fmt::Write;

#[derive(Clone, Default)]
pub struct Notes {
    /// Whether anybody will read the lines.
    pub wanted: bool,
    pub depth: usize,
    lines: Vec<String>,
    /// Inside copies of a body that has been described once already.
    quiet: bool,
    fallbacks: usize,
    /// The integer types that the innermost open loop has computed its data in.
    types: BTreeSet<Elem>,
    /// The hot loops that a SIMD back end refused, and why.
    pub refusals: Vec<(Loc, String)>,
    /// How fast a SIMD back end runs each loop that it has taken.
    pub paces: super::estimate::Paces,
}

/// A loop whose line is not yet complete.
pub struct Opened {
    line: Option<usize>,
    outer_types: BTreeSet<Elem>,
    outer_fallbacks: usize,
    outer_refusals: usize,
    /// Such as the channels of one pixel in the border of a patch, where lanes would gain nothing.
    is_tiny: bool,
}

impl Notes {
    fn line(&mut self, text: impl FnOnce() -> String) -> Option<usize> {
        (self.wanted && !self.quiet).then(|| {
            self.lines.push(format!("{}{}", "  ".repeat(self.depth + 1), text()));
            self.lines.len() - 1
        })
    }

    /// Gives what to pass to `speak`.
    pub fn go_quiet(&mut self) -> bool {
        std::mem::replace(&mut self.quiet, true)
    }

    pub fn speak(&mut self, was_quiet: bool) {
        self.quiet = was_quiet;
    }

    pub fn computed_in(&mut self, elem: Elem) {
        self.types.insert(elem);
    }

    pub fn statement(&mut self, graph: &Graph, stmt: &Stmt) {
        let text = || match *stmt {
            Stmt::Let { local, value, guard } => {
                let Local { name, mutable, ty, range, .. } = &graph.locals[local.0];
                let guard =
                    guard.map(|guard| format!(", if {}", graph.show(guard))).unwrap_or_default();
                let mutable = if *mutable { "mut " } else { "" };
                format!(
                    "let {mutable}{name}: {} = {}{guard}",
                    Elem::holding(*ty, *range),
                    graph.show(value)
                )
            }
            Stmt::Set { place, combine, value } => {
                let (place, value) = (graph.show(place), graph.show(value));
                match combine.map(|op| (op.infix(), op.spelling())) {
                    None => format!("{place} = {value}"),
                    Some((Some(_), operator)) => format!("{place} {operator}= {value}"),
                    Some((None, function)) => format!("{place} = {function}({place}, {value})"),
                }
            }
            Stmt::If { condition, .. } => format!("if {}", graph.show(condition)),
            Stmt::For(_) => String::new(),
        };
        if stmt.as_loop().is_none() {
            self.line(text);
        }
    }

    pub fn otherwise(&mut self, arm: &[Stmt]) {
        if !arm.is_empty() {
            self.line(|| "else".into());
        }
    }

    /// Lists a body that is emitted in some other form than statement by statement.
    pub fn describe(&mut self, graph: &Graph, body: &[Stmt]) {
        for stmt in body {
            self.statement(graph, stmt);
            stmt.as_loop().map(|nest| {
                self.line(|| format!("{}: part of the loop around it", heading(graph, nest)))
            });
            for (at, block) in stmt.blocks().into_iter().enumerate() {
                self.otherwise(if at == 1 { block } else { &[] });
                self.depth += 1;
                self.describe(graph, block);
                self.depth -= 1;
            }
        }
    }

    pub fn open_loop(&mut self, graph: &Graph, nest: &Loop) -> Opened {
        let opened = Opened {
            line: self.line(|| heading(graph, nest)),
            outer_types: std::mem::take(&mut self.types),
            outer_fallbacks: self.fallbacks,
            outer_refusals: self.refusals.len(),
            is_tiny: nest.kind == LoopKind::Reduction && graph.count_range(&[nest.index]).hi < 4,
        };
        self.fallbacks += usize::from(nest.role == Role::Fallback);
        opened
    }

    pub fn close_loop(&mut self, opened: Opened) {
        (self.types, self.fallbacks) = (opened.outer_types, opened.outer_fallbacks);
    }

    /// The loops inside a border still count: they may be long.
    pub fn is_slow_path(&self, nest: &Loop) -> bool {
        nest.is_slow_path() || self.fallbacks > 0
    }

    pub fn vectorised(&mut self, graph: &Graph, opened: &Opened, nest: &Loop, how: String) {
        opened.line.into_iter().for_each(|line| self.lines[line] += &format!(": {how}"));
        self.refusals.truncate(opened.outer_refusals);
        self.describe(graph, &nest.body);
    }

    pub fn refused(&mut self, nest: &Loop, reason: String) {
        if nest.role != Role::Remainder {
            self.refusals.push((nest.loc, reason));
        }
    }

    /// `reason` is a back end's, and `aside` is said where there is none.
    pub fn left_scalar(
        &mut self,
        opened: &Opened,
        nest: &Loop,
        reason: Option<String>,
        aside: Option<String>,
        copies: i128,
    ) {
        let own = reason.filter(|_| nest.is_innermost());
        own.iter()
            .filter(|_| !opened.is_tiny)
            .for_each(|reason| self.refused(nest, reason.clone()));
        let Some(line) = opened.line.filter(|_| nest.is_innermost() || copies > 1) else { return };
        let mut text = String::from(": scalar");
        if copies > 1 {
            text += &format!(", unrolled {copies} times");
        }
        if let Some(widest) = self.types.iter().map(|elem| elem.bits()).max() {
            text += &format!(", integers of up to {widest} bits");
        }
        let slow = match nest.role {
            _ if !self.is_slow_path(nest) => None,
            Role::Border => Some("it is only a border".to_owned()),
            _ => Some("it is for the arguments or rows that the other version leaves".to_owned()),
        };
        let inner = self.refusals.get(opened.outer_refusals).map(|refusal| refusal.1.clone());
        let why = own.or(slow).or(inner).map(|reason| format!("because {reason}")).or(aside);
        why.into_iter().for_each(|why| text += &format!(", {why}"));
        self.lines[line] += &text;
    }
}

fn heading(graph: &Graph, nest: &Loop) -> String {
    let role = match nest.role {
        Role::Whole => "",
        Role::Merged => " (packed axes, merged)",
        Role::Tiles => " (tiles)",
        Role::Jammed => " (several at once)",
        Role::Border => " (border)",
        Role::Interior => " (interior)",
        Role::Lanes => " (within a tile)",
        Role::Endings => " (after the sums)",
        Role::Remainder => " (remainder)",
        Role::Fallback => " (general case)",
    };
    format!("for {}{role}", graph.show_range(nest.index))
}

pub fn text(name: &str, plan: &Plan, notes: &Notes, target: Target) -> String {
    let Program { graph, signature_checks, checks, walks, body, .. } = &plan.program;
    let mut text = format!("kernel: {name}\nback end: {}\n", target.back_end_line());
    text += "entry checks:\n  each operand has fewer than 2^31 elements\n";
    for check in signature_checks.iter().chain(checks) {
        let _ = writeln!(text, "  {}", graph.show_check(check));
    }
    for IndexWalk { needed, indices, check } in walks {
        let ranges = Vec::from_iter(indices.iter().map(|&index| graph.show_range(index)));
        let over =
            if ranges.is_empty() { String::new() } else { format!(" {}", ranges.join(", ")) };
        let when = match graph[*needed].op {
            Op::Bool(_) => String::new(),
            _ => format!(", in calls where {}", graph.show(*needed)),
        };
        let _ = writeln!(text, "  {}: walks the indices{over}{when}", graph.show_check(check));
    }
    let bytes = graph.scratch_bytes();
    let _ = writeln!(text, "passes: {}", passes(body));
    let _ = writeln!(
        text,
        "scratch: {}",
        if bytes == 0 { "none".into() } else { counted(bytes as usize, "byte", "bytes") }
    );
    plan.scalar_endings
        .iter()
        .for_each(|(_, reason)| text += &format!("partly scalar: {reason}\n"));
    if let Some(attribute) = &plan.roomier_scratch {
        let _ = writeln!(text, "short of scratch: {attribute} would keep all its stages in rows");
    }
    plan.unverified.iter().for_each(|reason| text += &format!("not optimised: {reason}\n"));
    text + "loops:\n" + &notes.lines.join("\n") + "\n"
}

/// The outermost loops, without the parts that only complete one of them.
fn passes(body: &[Stmt]) -> usize {
    let count = |stmt: &Stmt| match stmt {
        Stmt::For(nest) => usize::from(!matches!(nest.role, Role::Border | Role::Remainder)),
        _ => stmt.blocks().into_iter().map(|block| passes(block)).max().unwrap_or(0),
    };
    body.iter().map(count).sum()
}
