//! Syntax tree to typed IR and entry checks: names, types, shapes, ranges, bounds and loop order.
//!
//! The checker runs a kernel symbolically. Helpers and stages are substituted as they are met, and
//! a whole array is one node over `Axis` positions, so `plan` sees only loops over elements.

mod array_functions;
mod assign;
mod binders;
mod branch;
mod calls;
mod compare;
mod constants;
mod convert;
mod debug;
mod entry;
mod exports;
mod expr;
mod filled;
mod fit;
mod floats;
mod helpers;
mod interface;
mod items;
mod lineage;
mod lists;
mod local_arrays;
mod loops;
mod masks;
mod operators;
mod outside;
mod reduce;
mod report;
mod scope;
mod sizes;
mod slices;
mod stages;
mod statistics;
mod stmt;
mod subscript;
#[cfg(test)]
mod tests;
mod values;
mod walk_order;
mod where_clause;
mod written;

pub use exports::{Exported, exports};
pub use interface::{Declared, Interface, ParamKind};
pub use written::Written;

use crate::diagnostics::{Checked, Diagnostics, Loc};
use crate::ir::*;
use crate::syntax::{Constant, Function, Module};
use lineage::Lineage;
use scope::{Binding, Scope, Slot};
use std::collections::HashMap;
use values::{Item, Value};

pub struct Kernel {
    pub interface: Interface,
    /// `None` after an error.
    pub program: Option<Program>,
}

/// Checks every item, and gives the kernels.
#[cfg(test)]
pub fn check(module: &Module, sink: &mut Diagnostics) -> Vec<Kernel> {
    with_text(module, sink).into_iter().map(|(_, kernel)| kernel).collect()
}

/// Checks every item, and gives each kernel beside its text.
pub fn with_text<'a>(module: &'a Module, sink: &mut Diagnostics) -> Vec<(&'a Function, Kernel)> {
    Checker::new(module, sink, "").lint_items();
    let kernels = module.functions.iter().filter(|function| function.is_kernel());
    let (mut checked, mut taken) = (Vec::new(), std::collections::HashSet::new());
    for function in kernels {
        let name = &function.name;
        let kernel = stages::checked_kernel(module, sink, function, |checker, function| {
            checker.kernel(function)
        });
        if kernel.interface.is_unconditional() && !taken.insert(&name.text) {
            // rustc would say so too, but point at the whole macro call.
            Checker::new(module, sink, "").refuse_repeat(name, "kernel");
        } else {
            checked.push((function, kernel));
        }
    }
    checked
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Mode {
    Real,
    /// For code that is not run from here: report only what is wrong whatever the ranges.
    Lint,
    /// To see which axes an index is used on: report nothing.
    Probe,
}

struct Checker<'a> {
    sink: &'a mut Diagnostics,
    /// Empty while the items are checked apart from any use of them.
    kernel_name: &'a str,
    /// Whether this is a `pub` helper, checked for its callers in Rust.
    is_exported: bool,
    graph: Graph,
    mode: Mode,
    failed: bool,
    /// Values whose range is not what the user meant, because of an error that has been reported.
    tainted: std::collections::BTreeSet<NodeId>,
    /// Whether a parameter's type could not be parsed, so that it may have named any size.
    sizes_unknown: bool,
    /// What to say if the kernel fails and nothing else is reported.
    unexplained: Option<(Loc, String, String)>,
    /// Operations so far, and how deep the current one is, against `limits`.
    steps: usize,
    depth: usize,
    /// As `steps`, with those of rehearsals.
    work: usize,
    past_limit: bool,

    scope: Scope<'a>,
    constants: HashMap<*const Constant, Option<Checked<Value>>>,
    outside: Vec<(Outside, Value)>,
    /// The functions being inlined, outermost first.
    calls: Vec<helpers::Inlining<'a>>,
    stages: stages::Stages<'a>,
    unsettled: floats::Unsettled,
    reductions: Vec<NodeId>,
    /// What each `array[mask]` stands for, inside the loop over its mask.
    selected: Vec<(*const crate::syntax::Expr, Value)>,

    state: State,
    /// Whether this is inside an expression, where statements only rename values.
    in_expression: bool,
    /// How many slots may not be assigned here, where code runs any number of times.
    sealed_slots: usize,
    /// Inside an array that is being viewed or reduced, whose positions are not the enclosing `if`'s.
    realigning: bool,
    elementwise_branches: usize,
    loops: Vec<NodeId>,
    written_loops: usize,
    /// The stack that the local arrays take so far.
    local_bytes: i128,
    folds: Vec<walk_order::Fold>,
    uses: Vec<binders::Use>,
    /// For messages: the array and the axis that gave a loop its end.
    axes_by_end: HashMap<NodeId, (String, usize)>,

    /// What the signature alone guarantees.
    given: Facts,
    known: Vec<NodeId>,
    signature_checks: Vec<EntryCheck>,
    entry: entry::Entry,
    body: Vec<Stmt>,
}

/// What running a statement changes.
#[derive(Clone, Default)]
struct State {
    facts: Facts,
    /// Counts stores.
    clock: usize,
    stored_at: HashMap<Dep, usize>,
    slots: Vec<Slot>,
}

impl<'a> Checker<'a> {
    fn new(module: &'a Module, sink: &'a mut Diagnostics, kernel_name: &'a str) -> Self {
        Self {
            sink,
            kernel_name,
            is_exported: false,
            graph: Graph::new(Loc::at(proc_macro2::Span::call_site())),
            mode: Mode::Real,
            failed: false,
            tainted: Default::default(),
            sizes_unknown: false,
            unexplained: None,
            steps: 0,
            depth: 0,
            work: 0,
            past_limit: false,
            scope: Scope::of(module),
            constants: HashMap::new(),
            outside: Vec::new(),
            calls: Vec::new(),
            stages: stages::Stages::default(),
            unsettled: floats::Unsettled::default(),
            reductions: Vec::new(),
            selected: Vec::new(),
            state: State::default(),
            in_expression: false,
            sealed_slots: 0,
            realigning: false,
            elementwise_branches: 0,
            loops: Vec::new(),
            written_loops: 0,
            local_bytes: 0,
            folds: Vec::new(),
            uses: Vec::new(),
            axes_by_end: HashMap::new(),
            given: Facts::default(),
            known: Vec::new(),
            signature_checks: Vec::new(),
            entry: entry::Entry::default(),
            body: Vec::new(),
        }
    }

    fn kernel(&mut self, function: &'a Function) -> Kernel {
        let interface = self.interface(function);
        self.bind_parameters(function, &interface);
        let results = match &function.body {
            Some(Ok(block)) => self.kernel_body(function, block, &interface).ok(),
            _ => None,
        };
        let rebindings = crate::syntax::rebindings(self.scope.home, Some(function));
        self.finish(interface, results, rebindings)
    }

    fn finish(
        &mut self,
        mut interface: Interface,
        results: Option<Vec<(NodeId, Elem)>>,
        rebindings: Vec<Rebinding>,
    ) -> Kernel {
        self.drop_unchosen_widths();
        if !interface.options.allow_strided_walk {
            self.check_walk_order();
        }
        let (checks, walks) = if self.failed { Default::default() } else { self.finish_entry() };
        if self.is_exported {
            self.refuse_checks(&checks, &walks);
        }
        if let Some((loc, cause, fix)) = self.unexplained.take().filter(|_| self.sink.is_empty()) {
            self.sink.error(loc, &cause, &fix);
        }
        let program = results.filter(|_| !self.failed).map(|results| Program {
            checks,
            walks,
            graph: std::mem::replace(&mut self.graph, Graph::new(Loc::at(interface.name.span()))),
            signature_checks: std::mem::take(&mut self.signature_checks),
            known: std::mem::take(&mut self.known),
            outside: self.outside.drain(..).map(|outside| outside.0).collect(),
            rebindings,
            scratch: interface.options.scratch,
            body: std::mem::take(&mut self.body),
            results,
        });
        interface.outputs = filled::outputs(&interface, program.as_ref());
        Kernel { interface, program }
    }

    /// Runs `f` in `mode`, or in the current one if that reports less.
    fn in_mode<T>(&mut self, mode: Mode, f: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.mode;
        self.mode = outer.max(mode);
        let result = f(self);
        self.mode = outer;
        result
    }

    /// Runs `f` for what it reports or records, and undoes all that it does.
    fn rehearse<T>(&mut self, mode: Mode, f: impl FnOnce(&mut Self) -> T) -> T {
        let (state, steps) = (self.state.clone(), self.steps);
        let (result, _) = self.collecting(|this| this.scoped(|this| this.in_mode(mode, f)));
        (self.state, self.steps) = (state, steps);
        result
    }

    fn scoped<T>(&mut self, f: impl FnOnce(&mut Self) -> T) -> T {
        let (scope, mark) = (self.scope.clone(), self.state.facts.mark());
        let slots = self.state.slots.len();
        let result = f(self);
        self.scope = scope;
        self.state.slots.truncate(slots);
        self.state.facts.rewind(mark);
        result
    }

    /// Runs `f`, and gives the statements that it makes.
    fn collecting<T>(&mut self, f: impl FnOnce(&mut Self) -> T) -> (T, Vec<Stmt>) {
        let outer = std::mem::take(&mut self.body);
        let result = f(self);
        (result, std::mem::replace(&mut self.body, outer))
    }

    /// Runs `f` where it may not assign the variables that exist already.
    fn sealed<T>(&mut self, f: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.sealed_slots, self.state.slots.len());
        let result = f(self);
        self.sealed_slots = outer;
        result
    }
}

/// Like `collect`, but goes on after an error so that independent ones are all reported.
fn all<T>(results: impl IntoIterator<Item = Checked<T>>) -> Checked<Vec<T>> {
    Vec::from_iter(results).into_iter().collect()
}
