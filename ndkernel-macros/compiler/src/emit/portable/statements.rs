//! Statements, and loops that go one iteration at a time.

use super::value::literal;
use crate::analysis::exits::{Exit, exit_of, has_while};
use crate::emit::coder::{Coder, Value};
use crate::emit::dsp::float_extremes;
use crate::emit::{breakpoints, offer};
use crate::ir::*;
use crate::target::Backend;
use crate::vector::VectorLoop;
use proc_macro2::TokenStream;
use quote::quote;
use std::collections::BTreeSet;

impl Coder<'_> {
    pub fn statements(&mut self, body: &[Stmt]) {
        for stmt in body {
            self.notes.statement(self.graph, stmt);
            self.push(breakpoints::of_statement(self.graph, stmt));
            match *stmt {
                Stmt::Let { local, value, guard } => self.declare(local, value, guard),
                Stmt::Set { place, combine, value } => self.set(place, combine, value),
                Stmt::For(ref nest) => self.any_loop(nest),
                Stmt::If { condition, ref then, ref otherwise } => {
                    let condition = self.branch_condition(condition);
                    let then = self.nested(|code| code.statements(then));
                    self.notes.otherwise(otherwise);
                    let otherwise = self.nested(|code| code.statements(otherwise));
                    self.push(quote!(if #condition { #then } else { #otherwise }));
                }
            }
        }
    }

    /// A float search seldom finds a new best, so what else it tests waits for its first comparison.
    fn branch_condition(&mut self, condition: NodeId) -> TokenStream {
        let is_nan_test =
            |test: &Node| test.op == Op::Compare(Comparison::Equal) && test.args[0] == test.args[1];
        match (self.graph[condition].op, &self.graph[condition].args[..]) {
            (Op::And, &[may_win, is_number]) if is_nan_test(&self.graph[is_number]) => {
                let may_win = self.value(may_win, Elem::Bool);
                let is_number = self.block(|code| {
                    let value = code.value(is_number, Elem::Bool);
                    code.push(value);
                });
                quote!(#may_win && { core::hint::cold_path(); #is_number })
            }
            _ => self.value(condition, Elem::Bool),
        }
    }

    fn nested(&mut self, write: impl FnOnce(&mut Self)) -> TokenStream {
        self.notes.depth += 1;
        let tokens = self.block(write);
        self.notes.depth -= 1;
        tokens
    }

    fn declare(&mut self, local: LocalId, mut value: NodeId, guard: Option<NodeId>) {
        let (node, Local { name, mutable, .. }) =
            (self.graph.local(local), self.graph.locals[local.0].clone());
        let (name, elem) = (self.fresh(&name), self.graph[node].elem());
        let tokens = match guard.map(|guard| self.value(guard, Elem::Bool)) {
            None => self.value(value, elem),
            Some(guard) => {
                let then = self.block(|code| {
                    let value = code.value(value, elem);
                    code.push(value);
                });
                value = self.graph.literal(0, self.graph[node].ty);
                let unused = literal(self.graph[value].op, elem);
                quote!(if #guard { #then } else { #unused })
            }
        };
        let mutable = mutable.then(|| quote!(mut));
        self.push(quote!(let #mutable #name: #elem = #tokens;));
        self.bound.insert(Dep::Local(local), Value { tokens: quote!(#name), elem });
    }

    fn set(&mut self, place: NodeId, combine: Option<Op>, mut value: NodeId) {
        let (elem, changed) = (self.graph.place_type(place), self.graph.dep_of(place));
        let variable = self.bound.get(&changed).map(|variable| variable.tokens.clone());
        if let Some(op) = combine {
            // A sum is within its variable's range only once it is complete.
            let old =
                variable.clone().map_or(place, |name| self.import(name, elem.ty(), elem.range()));
            value = self.combined(op, old, value);
        }
        let tokens = self.value(value, elem);
        let target = variable.unwrap_or_else(|| {
            let at = self.element(place);
            quote!(*#at)
        });
        self.push(quote!(#target = #tokens;));
        self.forget(&[changed].into());
        if !self.graph[place].args.iter().any(|&index| self.graph[index].depends_on(changed)) {
            self.remember(place, Value { tokens, elem });
        }
    }

    /// `total op term`. A sum whose order is free may fuse its multiplications too.
    fn combined(&mut self, op: Op, total: NodeId, term: NodeId) -> NodeId {
        let Node { ty, ref args, .. } = self.graph[term];
        let fuses = (op, self.graph[term].op, ty) == (Op::Add, Op::Mul, Ty::F32)
            && self.target.float_operands;
        match fuses {
            true => self.graph.make(Op::Math(Math::FMA), &[args[0], args[1], total], ty),
            false => self.graph.binary(op, total, term),
        }
    }

    fn any_loop(&mut self, nest: &Loop) {
        let changed = self.graph.varying_in(nest);
        let opened = self.notes.open_loop(self.graph, nest);
        self.forget(&changed);
        if nest.role == Role::Border {
            self.find_rows(nest, &changed);
        }
        // Vector code and unrolled code have no statements to stop at, so a debugger stops before them.
        let mut is_opaque = self.target.microcontroller && nest.is_innermost();
        let code = self.nested(|code| {
            let slow = code.notes.is_slow_path(nest);
            if code.target.microcontroller && !slow {
                code.find_reciprocals(nest);
            }
            let quiet = code.notes.go_quiet();
            // A back end would run all the iterations that a `while` is given.
            let is_counted = !has_while(code.graph, nest);
            let offered = match is_counted {
                _ if slow => None,
                true => offer(code, nest),
                false => {
                    code.target.backend.is_simd().then(|| Err("a `while` has no count".into()))
                }
            };
            code.notes.speak(quiet);
            is_opaque |= matches!(offered, Some(Ok(_)));
            match offered {
                Some(Ok(how)) => code.notes.vectorised(code.graph, &opened, nest, how),
                _ => {
                    let scalar = |code: &mut Coder, nest: &Loop| code.portable_loop(nest, slow);
                    let special =
                        (!slow && is_counted).then(|| float_extremes(code, nest, scalar)).flatten();
                    let copies = special.unwrap_or_else(|| scalar(code, nest));
                    let reason = offered.and_then(Result::err);
                    let aside = code.notes.wanted.then(|| code.without_back_end(nest)).flatten();
                    code.notes.left_scalar(&opened, nest, reason, aside, copies);
                }
            }
        });
        let lines = is_opaque.then(|| breakpoints::of_body(self.graph, &nest.body));
        self.push(quote!({ #lines #code }));
        self.forget(&changed);
        self.notes.close_loop(opened);
    }

    /// Works out the rows of a border loop ahead of it, for the rest of its row to share.
    fn find_rows(&mut self, nest: &Loop, changed: &BTreeSet<Dep>) {
        for access in self.graph.accesses(self.graph.nodes_in(&nest.body)) {
            let offset = self.graph.byte_offset(access);
            for &(row, _) in &self.graph[offset].linear.clone().terms {
                if self.graph.is_invariant(row, changed) && !self.graph[row].traits.effectful {
                    self.value(row, self.word());
                }
            }
        }
    }

    /// What becomes of a scalar loop on a target whose vector code is not the macro's own.
    fn without_back_end(&mut self, nest: &Loop) -> Option<String> {
        if self.target.backend.is_simd() {
            return None;
        }
        Some(match VectorLoop::of(self.graph, nest) {
            _ if self.target.microcontroller => "because this target has no SIMD back end".into(),
            Ok(_) => "for LLVM to vectorise".into(),
            Err(reason) => format!("because {reason}"),
        })
    }

    /// Gives how many copies of the body the loop has.
    fn portable_loop(&mut self, nest: &Loop, slow: bool) -> i128 {
        // LLVM leaves a division where it is unless it is sure that the loop reaches it.
        let varying = self.graph.varying_in(nest);
        for node in self.graph.nodes_in(&nest.body) {
            let Node { op, traits, .. } = self.graph[node];
            let divides = matches!(op, Op::Div | Op::DivTrunc | Op::Mod | Op::Border(_));
            if divides
                && nest.is_innermost()
                && !slow
                && !traits.effectful
                && self.graph.is_invariant(node, &varying)
            {
                self.value(node, self.graph[node].elem());
            }
        }
        if let Some(exit) = exit_of(self.graph, nest) {
            self.exiting_loop(nest, exit);
            return 1;
        }
        let unrolled = if slow { None } else { self.unrolled_loop(nest) };
        unrolled.unwrap_or_else(|| {
            self.rolled_loop(nest);
            1
        })
    }

    /// `nest` over `lo..hi`, a few iterations that vector code leaves.
    pub fn scalar_loop(&mut self, nest: &Loop, lo: NodeId, hi: NodeId) {
        let part = self.graph.part_of_loop(nest, lo, hi, Role::Remainder);
        let quiet = self.notes.go_quiet();
        self.rolled_loop(&part);
        self.notes.speak(quiet);
    }

    /// Declares the variable for `index`, at its first value, and gives that and its end.
    pub(super) fn counter(&mut self, index: NodeId) -> (Value, TokenStream) {
        let (lo, hi) = self.graph.loop_bounds(index);
        let (range, word) = (self.graph[lo].range.union(self.graph[hi].range), self.target.word);
        let elem =
            Elem::Int(if word.range().contains(range) { word } else { IntTy::holding(range) });
        let [lo, hi] = [lo, hi].map(|end| self.value(end, elem));
        let name = self.graph.index_name(index).to_owned();
        let name = self.fresh(&name);
        self.push(quote!(let mut #name: #elem = #lo;));
        let counter = Value { tokens: quote!(#name), elem };
        self.bound.insert(self.graph.dep_of(index), counter.clone());
        (counter, hi)
    }

    fn rolled_loop(&mut self, nest: &Loop) {
        let (Value { tokens: index, .. }, end) = self.counter(nest.index);
        self.forget(&self.graph.varying_in(nest));
        let (body, keep_rolled) =
            (self.block(|code| code.statements(&nest.body)), self.keep_rolled());
        // In what it takes for an inner loop, LLVM turns conditional moves into branches.
        if self.target.backend == Backend::X86 && self.graph.count_range(&[nest.index]).hi <= 1 {
            return self.push(quote!(if #index < #end { #body }));
        }
        self.push(
            quote!(while #index < #end { #keep_rolled #body #index = #index.wrapping_add(1); }),
        );
    }

    fn exiting_loop(&mut self, nest: &Loop, Exit { flag, goes_on_if }: Exit) {
        let flag = &self.bound[&flag].tokens;
        let mut goes_on = if goes_on_if { quote!(#flag) } else { quote!(!#flag) };
        let is_read = self.graph.used_by(&nest.body).contains(&self.graph.dep_of(nest.index));
        let step = (is_read || !self.graph.is_endless(nest.index)).then(|| {
            let (Value { tokens: index, .. }, end) = self.counter(nest.index);
            goes_on = quote!(#goes_on && #index < #end);
            quote!(#index = #index.wrapping_add(1);)
        });
        self.forget(&self.graph.varying_in(nest));
        let (body, keep_rolled) =
            (self.block(|code| code.statements(&nest.body)), self.keep_rolled());
        self.push(quote!(while #goes_on { #keep_rolled #body #step }));
    }

    /// What each loop starts with on a small core: see `keep_rolled` in ndkernel-rt. An outer loop
    /// needs it too, as LLVM may find that the loops inside it never run.
    pub(in crate::emit) fn keep_rolled(&self) -> Option<TokenStream> {
        let rt = &self.rt;
        self.target.microcontroller.then(|| quote!(#rt::keep_rolled();))
    }
}
