//! The checks that run before a kernel's first write.

mod at_build;
mod wording;

use super::{Coder, frame, private};
use crate::ir::*;
use at_build::AtBuild;
use proc_macro2::{Span, TokenStream};
use quote::quote;
use wording::Wording;

/// Code that returns the error if a check fails. All share one exit, which keeps them small.
pub fn checks(
    code: &mut Coder,
    kernel: &str,
    checks: &[&EntryCheck],
    walks: &[IndexWalk],
) -> TokenStream {
    let mut decided = TokenStream::new();
    let mut is_left = |check: &&EntryCheck| {
        let verdict = AtBuild::new(code.graph, &code.rt).decide(kernel, &[], check);
        decided.extend(verdict.iter().map(|verdict| quote!(const _: bool = #verdict;)));
        verdict.is_none()
    };
    let checks = Vec::from_iter(checks.iter().copied().filter(|check| is_left(check)));
    let all = checks.iter().copied().chain(walks.iter().map(|walk| &walk.check));
    let shown = all.flat_map(|check| [check.found, check.expected]);
    let range = shown.map(|node| code.graph[node].range).fold(IntTy::I32.range(), Range::union);
    let (rt, shown) = (code.rt.clone(), Elem::Int(IntTy::holding(range)));
    let mut entry = Entry { wording: Wording::new(kernel), shown };

    // The tests of nested branches meet here in one expression, where LLVM could merge them.
    let in_the_loops = std::mem::replace(&mut code.hides_comparisons, code.target.may_have_minnm());
    let counts = entry.element_counts(code);
    let tests = code.block(|code| {
        checks.iter().for_each(|check| entry.check(code, check));
        for walk in walks {
            let verdict = AtBuild::new(code.graph, &rt).decide(kernel, &walk.indices, &walk.check);
            let passed = verdict.unwrap_or(quote!(false));
            let walk = code.block(|code| entry.walk(code, walk));
            code.push(quote!({
                #[allow(long_running_const_eval)]
                const HOLDS: bool = #passed;
                if !HOLDS { #walk }
            }));
        }
    });
    code.hides_comparisons = in_the_loops;

    let (text, words, label) = (private("text"), entry.wording.finish(), exit());
    let [check, expected, found] = ["check", "expected", "found"].map(private);
    let refuse = (!tests.is_empty()).then(|| {
        quote! {
            if let Some((#check, #expected, #found)) = #label: { #tests None } {
                return Err(#rt::entry::refusal::<#shown>(#text, #check, #expected, #found));
            }
        }
    });
    quote!(#decided let #text = #words; #counts #refuse)
}

fn exit() -> syn::Lifetime {
    syn::Lifetime::new("'checks", Span::mixed_site())
}

struct Entry {
    wording: Wording,
    /// A type that holds each number that an error may show.
    shown: Elem,
}

impl Entry {
    /// An operand need not be counted if it must have the shape of one that is.
    fn element_counts(&mut self, code: &Coder) -> TokenStream {
        let (rt, text, mut counted) = (&code.rt, private("text"), std::collections::HashSet::new());
        let count = |array: &Array| {
            let Storage::Operand(position) = array.storage else { return None };
            counted.insert(array.shape.clone()).then_some(())?;
            let (shape, check) =
                (frame::shape_name(position), self.wording.element_count(&array.name));
            Some(quote! {
                if #rt::entry::is_too_large(&#shape) {
                    return Err(#rt::entry::too_large(#shape, #check, #text));
                }
            })
        };
        code.graph.arrays.iter().filter_map(count).collect()
    }

    fn check(&mut self, code: &mut Coder, check: &EntryCheck) {
        let fails = code.graph.failure(check);
        let (fails, position) = (code.value(fails, Elem::Bool), self.wording.check(check));
        let refuse = code.block(|code| {
            let [expected, found] =
                [check.expected, check.found].map(|node| code.value(node, self.shown));
            let label = exit();
            code.push(quote!(break #label Some((#position, #expected, #found));));
        });
        code.push(quote!(if #fails { #refuse }));
    }

    fn walk(&mut self, code: &mut Coder, walk: &IndexWalk) {
        let IndexWalk { needed, indices, check } = walk;
        let tests = [*needed].into_iter().chain(code.graph.guard_tests(check)).collect();
        nest(code, indices, tests, Substitution::default(), &mut |code, mut at| {
            let found = match code.graph[check.found].traits.has_loop {
                true => runs_once(code, check.found, at.clone()),
                false => at.node(code.graph, check.found),
            };
            let expected = at.node(code.graph, check.expected);
            self.check(code, &EntryCheck { guards: Vec::new(), found, expected, ..check.clone() });
        });
    }
}

/// Scalar loops over `indices` round what `body` emits, where all of `tests` hold. Each test is made
/// as far out as it can be. `at` gives the indices of the loops so far their variables.
fn nest(
    code: &mut Coder,
    indices: &[NodeId],
    tests: Vec<NodeId>,
    mut at: Substitution,
    body: &mut dyn FnMut(&mut Coder, Substitution),
) {
    let waits = |&test: &NodeId| {
        indices.iter().any(|&index| code.graph[test].depends_on(code.graph.dep_of(index)))
    };
    let (later, now): (Vec<_>, Vec<_>) = tests.into_iter().partition(waits);
    let now = code.graph.all(now);
    let now = at.node(code.graph, now);
    let holds = code.value(now, Elem::Bool);
    let inside = code.block(|code| {
        let Some((&index, inner)) = indices.split_first() else { return body(code, at) };
        let ends =
            <[NodeId; 2]>::from(code.graph.loop_bounds(index)).map(|end| at.node(code.graph, end));
        let range = code.graph[ends[0]].range.union(code.graph[ends[1]].range);
        let elem = Elem::Int(IntTy::holding(range.union(code.target.word.range())));
        let ([lo, hi], name) = (ends.map(|end| code.value(end, elem)), code.fresh("at"));
        let variable = code.import(quote!(#name), Ty::Int, code.graph[index].range);
        let at = at.with(code.graph, index, variable);
        let (turn, keep_rolled) =
            (code.block(|code| nest(code, inner, later, at, body)), code.keep_rolled());
        code.push(quote! {
            let mut #name: #elem = #lo;
            while #name < #hi { #keep_rolled #turn #name = #name.wrapping_add(1); }
        });
    });
    code.push(quote!(if #holds { #inside }));
}

/// 1 if the loops of the reduction `count` have an iteration, and else 0.
fn runs_once(code: &mut Coder, count: NodeId, at: Substitution) -> NodeId {
    let (indices, label) =
        (code.graph[count].args[1..].to_vec(), syn::Lifetime::new("'terms", Span::mixed_site()));
    let search = code.block(|code| {
        nest(code, &indices, Vec::new(), at, &mut |code, _| code.push(quote!(break #label 1u8;)));
    });
    let found = code.bind("runs", quote!(#label: { #search 0u8 }));
    code.import(found, Ty::Int, Range::BIT)
}

impl Graph {
    fn guard_tests(&mut self, check: &EntryCheck) -> Vec<NodeId> {
        let below = self.int(-1);
        check.guards.iter().map(|&guard| self.less(below, guard)).collect()
    }

    fn failure(&mut self, check: &EntryCheck) -> NodeId {
        let wrong = match check.relation {
            Relation::Equal => {
                self.binary(Op::Compare(Comparison::NotEqual), check.found, check.expected)
            }
            Relation::AtLeast => self.less(check.found, check.expected),
            Relation::AtMost => self.less(check.expected, check.found),
        };
        let applies = self.guard_tests(check);
        self.all([wrong].into_iter().chain(applies))
    }
}
