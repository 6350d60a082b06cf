//! What every back end writes its code through.

use super::explain::Notes;
use super::private;
use crate::ir::*;
use crate::plan::tuning::Tuning;
use crate::target::Target;
use proc_macro2::{Ident, TokenStream};
use quote::quote;
use std::collections::{BTreeSet, HashMap};

/// A variable or a literal.
#[derive(Clone)]
pub struct Value {
    pub tokens: TokenStream,
    pub elem: Elem,
}

/// One Rust block, and what has been computed in it.
#[derive(Default)]
pub(super) struct Scope {
    code: TokenStream,
    pub values: HashMap<NodeId, Vec<Value>>,
    /// Pointers that a loop keeps for itself, by the access that each stands for.
    pub cursors: HashMap<NodeId, TokenStream>,
    /// The reciprocals of the divisors that the loop in this block does not change.
    pub reciprocals: HashMap<NodeId, TokenStream>,
    /// The nodes that the expression in hand needs, whichever way its branches go.
    pub certain: BTreeSet<NodeId>,
}

pub struct Coder<'a> {
    pub graph: &'a mut Graph,
    pub target: Target,
    pub tuning: Tuning,
    /// The path of the run-time library's `kernel` module.
    pub rt: TokenStream,
    pub(super) notes: Notes,
    pub(super) scopes: Vec<Scope>,
    /// What stands for each index, local and import.
    pub(super) bound: HashMap<Dep, Value>,
    /// The arrays whose addresses were taken.
    pub(super) touched: BTreeSet<ArrayId>,
    /// Whether a node is too costly, or unsafe, to evaluate in an arm that is not taken.
    pub(super) lazy: HashMap<NodeId, bool>,
    /// Whether LLVM must not see where the result of a float comparison comes from.
    pub(super) hides_comparisons: bool,
    /// Whether float arithmetic must run in the order in which it is emitted.
    pub(super) keeps_order: bool,
    names: usize,
}

impl<'a> Coder<'a> {
    pub fn new(graph: &'a mut Graph, target: Target, rt: TokenStream) -> Self {
        Self {
            graph,
            target,
            tuning: Tuning::of(target),
            rt,
            notes: Notes::default(),
            scopes: vec![Scope::default()],
            bound: HashMap::new(),
            touched: BTreeSet::new(),
            lazy: HashMap::new(),
            hides_comparisons: false,
            keeps_order: false,
            names: 0,
        }
    }

    pub(super) fn scope(&mut self) -> &mut Scope {
        self.scopes.last_mut().expect("the outermost scope is never left")
    }

    pub fn push(&mut self, tokens: TokenStream) {
        self.scope().code.extend(tokens);
    }

    /// The code that `write` pushes, without braces. What it computes is forgotten after it.
    pub fn block(&mut self, write: impl FnOnce(&mut Self)) -> TokenStream {
        self.scopes.push(Scope::default());
        write(self);
        self.scopes.pop().map(|scope| scope.code).unwrap_or_default()
    }

    /// Does `write` only to see what it gives.
    pub fn rehearse<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        let (notes, bound) = (self.notes.clone(), self.bound.clone());
        self.scopes.push(Scope::default());
        let result = write(self);
        self.scopes.pop();
        (self.notes, self.bound) = (notes, bound);
        result
    }

    pub fn fresh(&mut self, name: &str) -> Ident {
        self.names += 1;
        let letters: String = name.chars().take_while(char::is_ascii_alphabetic).collect();
        private(&format!("{}_{}", letters.to_lowercase(), self.names))
    }

    pub fn bind(&mut self, name: &str, value: TokenStream) -> TokenStream {
        let name = self.fresh(name);
        self.push(quote!(let #name = #value;));
        quote!(#name)
    }

    /// A node that stands for `tokens`: a `bool`, a float, or an integer of any type within `range`.
    /// They are read where the node is first used in each block.
    pub fn import(&mut self, tokens: TokenStream, ty: Ty, range: Range) -> NodeId {
        let node = self.graph.opaque(ty, range);
        let elem = self.graph[node].elem();
        let tokens = if ty == Ty::Int { quote!((#tokens as #elem)) } else { tokens };
        self.bound.insert(self.graph.dep_of(node), Value { tokens, elem });
        node
    }

    /// Forgets each value that `changed` may make stale. Call it before a loop of your own for all
    /// that the loop changes; the loop that a back end takes is seen to already.
    pub fn forget(&mut self, changed: &BTreeSet<Dep>) {
        for scope in &mut self.scopes {
            scope.values.retain(|&node, _| self.graph.is_invariant(node, changed));
        }
    }

    pub fn word(&self) -> Elem {
        Elem::Int(self.target.word)
    }

    /// A `*mut` to the element, which need not exist.
    pub fn address(&mut self, access: NodeId) -> TokenStream {
        self.pointer(access, quote!(wrapping_byte_offset))
    }

    /// A `*mut` to an element that is about to be read or written.
    pub(super) fn element(&mut self, access: NodeId) -> TokenStream {
        self.pointer(access, quote!(byte_offset))
    }

    fn pointer(&mut self, access: NodeId, moved_by: TokenStream) -> TokenStream {
        if let Some(cursor) = self.scopes.iter().rev().find_map(|scope| scope.cursors.get(&access))
        {
            return cursor.clone();
        }
        let array = self.graph.owner(self.graph.array_id(access));
        self.touched.insert(array);
        let offset = self.graph.byte_offset(access);
        let (base, offset) = (base_of(array), self.offset(offset));
        self.bind("at", quote!(#base.#moved_by(#offset as isize)))
    }
}

/// The variable that points to an array's first element.
pub(super) fn base_of(array: ArrayId) -> Ident {
    private(&format!("base{}", array.0))
}
