//! Nodes as Rust values, each computed once for as long as it stays true.

use crate::emit::coder::{Coder, Value};
use crate::emit::{frame, scalar_instruction};
use crate::ir::*;
use proc_macro2::{Literal, TokenStream};
use quote::quote;
use std::collections::BTreeSet;

impl Value {
    /// As `elem`, wrapping if that is narrower.
    pub fn cast(&self, elem: Elem) -> TokenStream {
        let tokens = &self.tokens;
        if self.elem == elem { tokens.clone() } else { quote!((#tokens as #elem)) }
    }
}

/// A literal node as `elem`.
pub fn literal(op: Op, elem: Elem) -> Option<TokenStream> {
    Some(match (op, elem) {
        (Op::Int(value), Elem::Int(ty)) => {
            let text = format!("{}{ty}", ty.wrap(value).unsigned_abs());
            let magnitude: Literal = text.parse().ok()?;
            if ty.wrap(value) < 0 { quote!((-#magnitude)) } else { quote!(#magnitude) }
        }
        (Op::Bool(value), _) => quote!(#value),
        (Op::Float(_, bits), Elem::F64) => quote!(f64::from_bits(#bits)),
        (Op::Float(bits, _), _) => quote!(f32::from_bits(#bits)),
        _ => return None,
    })
}

impl Coder<'_> {
    /// Emits what computes `node`, and gives it as `elem`, wrapping if that is narrower.
    pub fn value(&mut self, node: NodeId, elem: Elem) -> TokenStream {
        let certain = if self.is_lazy(node) { self.certain_parts(node) } else { BTreeSet::new() };
        let outer = std::mem::replace(&mut self.scope().certain, certain);
        let tokens = self.part(node, elem);
        self.scope().certain = outer;
        tokens
    }

    /// As `value`, for a part of the expression in hand.
    pub(in crate::emit) fn part(&mut self, node: NodeId, elem: Elem) -> TokenStream {
        if let Some(literal) = literal(self.graph[node].op, elem) {
            return literal;
        }
        let own = match elem {
            Elem::Int(wanted) => Elem::Int(self.working_type(node, wanted)),
            _ => self.graph[node].elem(),
        };
        let serves = |known: &&Value| {
            known.elem.bits() >= own.bits() || known.elem.range().contains(self.graph[node].range)
        };
        let mut known =
            self.scopes.iter().rev().filter_map(|scope| scope.values.get(&node)).flatten();
        if let Some(known) = known.find(serves) {
            return self.converted(known, elem);
        }
        let Value { tokens, elem: computed } = self.compute(node, own);
        let name = self.fresh("v");
        self.push(quote!(let #name: #computed = #tokens;));
        let value = Value { tokens: quote!(#name), elem: computed };
        let Node { op, traits, .. } = self.graph[node];
        // An index counts only where it needs more than a register, which is slow.
        let counts = traits.data || computed.bits() > self.target.word.bits;
        if counts && matches!(computed, Elem::Int(_)) && !matches!(op, Op::Index(_)) {
            self.notes.computed_in(computed);
        }
        self.remember(node, value.clone());
        self.converted(&value, elem)
    }

    fn converted(&self, value: &Value, elem: Elem) -> TokenStream {
        match (value.elem, elem.bits()) {
            (Elem::Int(from), 128) if from.bits < 128 && self.target.word.bits == 32 => {
                self.without_history(&value.tokens, IntTy { bits: 64, ..from }).cast(elem)
            }
            _ => value.cast(elem),
        }
    }

    /// `value` as a `ty` of 64 bits, whose carries LLVM cannot lose. See `opaque_pair`.
    fn without_history(&self, value: &TokenStream, ty: IntTy) -> Value {
        let (rt, elem) = (&self.rt, Elem::Int(ty));
        Value { tokens: quote!((#rt::opaque_pair(#value as u64) as #elem)), elem }
    }

    /// The operands of `op` as `elem`, in which they are exact.
    pub(super) fn operands(&mut self, op: Op, args: &[NodeId], elem: Elem) -> Vec<TokenStream> {
        let compares = matches!(op, Op::Compare(_) | Op::Inside | Op::Min | Op::Max | Op::AbsDiff)
            && args.iter().all(|&arg| self.graph[arg].as_int().is_none());
        let operand = |&arg: &NodeId| match (self.part(arg, elem), elem) {
            (part, Elem::Int(ty)) if compares && (ty.bits, self.target.word.bits) == (64, 32) => {
                self.without_history(&part, ty).tokens
            }
            (part, _) => part,
        };
        args.iter().map(operand).collect()
    }

    pub(super) fn remember(&mut self, node: NodeId, value: Value) {
        self.scope().values.entry(node).or_default().push(value);
    }

    /// An expression for `node`, either exact or right modulo `elem`.
    fn compute(&mut self, node: NodeId, elem: Elem) -> Value {
        if let Some((tokens, elem)) = scalar_instruction(self, node) {
            return Value { tokens, elem };
        }
        let (op, args) = (self.graph[node].op, self.graph[node].args.clone());
        let tokens = match (op, elem) {
            (Op::Index(_) | Op::Local(_) | Op::Opaque(..), _) => {
                return self.bound[&self.graph.dep_of(node)].clone();
            }
            (Op::Input(input), _) => return self.input(input, elem),
            (Op::Load { .. }, _) => {
                let at = self.element(node);
                return Value { tokens: quote!(*#at), elem: self.graph.place_type(node) };
            }
            (Op::Call(function), _) => {
                let Extern { params, result, .. } = self.graph.externs[function.0].clone();
                let args: Vec<_> =
                    args.iter().zip(params).map(|(&arg, elem)| self.part(arg, elem)).collect();
                let function = frame::extern_name(function);
                return Value { tokens: quote!(#function(#(#args),*)), elem: result };
            }
            (Op::Assume(_), _) => self.part(args[0], elem),
            (Op::Select, _) => self.select(node, elem),
            (_, Elem::Int(ty)) => return self.integer(node, ty),
            (_, Elem::Bool) => self.truth(op, &args),
            _ => self.float(op, &args, elem),
        };
        Value { tokens, elem }
    }

    fn input(&mut self, input: InputId, elem: Elem) -> Value {
        match self.graph.inputs[input.0].source {
            Source::Checked(passed) => Value { tokens: self.part(passed, elem), elem },
            source => frame::input(self.graph, source, self.target),
        }
    }

    fn truth(&mut self, op: Op, args: &[NodeId]) -> TokenStream {
        let elem = match self.graph[args[0]].ty {
            Ty::Int => Elem::Int(self.common_type(args)),
            _ => self.graph[args[0]].elem(),
        };
        let parts = self.operands(op, args, elem);
        match (op, &parts[..], elem) {
            (Op::Not, [a], _) => quote!(!#a),
            // A negative index is a large unsigned one.
            (Op::Inside, [at, size], Elem::Int(ty)) if self.graph[args[1]].range.lo >= 0 => {
                let unsigned = Elem::Int(IntTy { signed: false, ..ty });
                quote!((#at as #unsigned) < (#size as #unsigned))
            }
            (Op::Inside, [at, size], _) => quote!((0 <= #at) & (#at < #size)),
            (
                Op::Compare(Comparison::Less | Comparison::LessEqual),
                [a, b],
                Elem::F32 | Elem::F64,
            ) if self.hides_comparisons => {
                let (operator, rt) = (operator(op), &self.rt);
                quote!(#rt::opaque_truth(#a #operator #b))
            }
            (_, [a, b], _) => {
                let operator = operator(op);
                quote!(#a #operator #b)
            }
            _ => unreachable!("{op:?} does not give a `bool`"),
        }
    }

    fn select(&mut self, node: NodeId, elem: Elem) -> TokenStream {
        let args = self.graph[node].args.clone();
        let condition = self.part(args[0], Elem::Bool);
        if !self.branches(node) {
            let [then, otherwise] = [args[1], args[2]].map(|arm| self.part(arm, elem));
            return quote!(if #condition { #then } else { #otherwise });
        }
        // What is needed again outside an arm is computed first, or the code could double at each `if`.
        let [ours, theirs] = [args[1], args[2]].map(|arm| self.graph.reachable([arm]));
        let [surely_ours, surely_theirs] = [args[1], args[2]].map(|arm| self.certain_parts(arm));
        let (mut pending, mut seen) = (args[1..].to_vec(), BTreeSet::new());
        while let Some(part) = pending.pop() {
            let Node { op, traits, .. } = self.graph[part];
            let in_both = ours.contains(&part) && theirs.contains(&part);
            if !seen.insert(part) || matches!(op, Op::Index(_)) {
            } else if self.scope().certain.contains(&part)
                || in_both
                    && (!traits.pinned
                        || surely_ours.contains(&part) && surely_theirs.contains(&part))
            {
                self.part(part, self.graph[part].elem());
            } else {
                pending.extend(self.graph[part].args.iter());
            }
        }
        let [then, otherwise] = [args[1], args[2]].map(|arm| {
            self.block(|code| {
                let value = code.value(arm, elem);
                code.push(value);
            })
        });
        quote!(if #condition { #then } else { #otherwise })
    }

    /// Whether `node` is a choice of which only one arm is evaluated.
    fn branches(&mut self, node: NodeId) -> bool {
        let args = self.graph[node].args.clone();
        self.graph[node].op == Op::Select && args[1..].iter().any(|&arm| self.is_lazy(arm))
    }

    pub(super) fn is_lazy(&mut self, node: NodeId) -> bool {
        if let Some(&known) = self.lazy.get(&node) {
            return known;
        }
        let Node { op, traits, ref args, .. } = self.graph[node];
        let args = args.clone();
        let lazy = match op {
            Op::Index(_) => false,
            Op::Math(math) if !math.is_cheap() => true,
            Op::Div | Op::DivTrunc | Op::Mod
                if traits.data && self.graph[args[1]].as_int().is_none() =>
            {
                true
            }
            _ => traits.pinned || args.iter().any(|&arg| self.is_lazy(arg)),
        };
        self.lazy.insert(node, lazy);
        lazy
    }

    fn certain_parts(&mut self, root: NodeId) -> BTreeSet<NodeId> {
        let (mut certain, mut pending) = (BTreeSet::new(), vec![root]);
        while let Some(node) = pending.pop() {
            if certain.insert(node) && !matches!(self.graph[node].op, Op::Index(_)) {
                let count = if self.branches(node) { 1 } else { usize::MAX };
                pending.extend(self.graph[node].args.iter().take(count));
            }
        }
        certain
    }
}

/// Rust's operator for `op`.
pub(super) fn operator(op: Op) -> TokenStream {
    op.spelling().parse().expect("an operator is a token")
}
