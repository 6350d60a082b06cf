//! An innermost loop, a vector at a time. The portable loop follows for what that leaves, which
//! below AVX2 is everything.

use super::forms::{Flow, Way};
use super::levels::has_avx2;
use super::registers::Vectors;
use super::totals::Accumulator;
use crate::emit::Coder;
use crate::emit::coder::Value;
use crate::ir::*;
use crate::vector::{Form, Search, Store, VectorLoop};
use proc_macro2::TokenStream;
use quote::quote;

/// How many vectors a loop that does very little takes in each turn.
const COPIES: usize = 4;

pub(super) fn take(code: &mut Coder, nest: &Loop) -> Result<String, String> {
    let mut lanes = VectorLoop::of(code.graph, nest)?;
    // An element that the loop does not read may have no value yet.
    lanes.store_back(code.graph, |graph, &Store { place, value, condition }| {
        matches!(graph.array_of(place).storage, Storage::Scratch(_))
            || graph.reachable(condition.into_iter().chain([value])).contains(&place)
    });
    for store in &mut lanes.stores {
        store.value = fused(code.graph, nest, store.place, store.value).unwrap_or(store.value);
    }
    let varying = code.graph.varying_in(nest);
    let flow = Flow::of(code.graph, &mut lanes, varying)?;
    let (width, most) = (flow.lanes() as i128, code.graph.count_range(&[nest.index]).hi);
    // A window's last vector reaches up to the next iteration's element, so there has to be one.
    let spare = i128::from(flow.loads.iter().any(|window| window.group.overreaches()));
    if most < width + spare {
        return Err(format!("it is shorter than a vector of {width}"));
    }
    let (lo, hi) = code.graph.loop_bounds(nest.index);
    let (ends, word) = (code.graph[lo].range.union(code.graph[hi].range), code.word());
    if !Range::new(word.range().lo / 4, word.range().hi / 4).contains(ends) {
        return Err("its range may be too long to count".into());
    }
    let totals = lanes.totals.iter().map(|total| (total.place, total.op, total.term));
    let searches = lanes.searches.iter().map(|search| (search.best, search.op, search.term));
    let mut accumulators = Vec::new();
    for total in totals.chain(searches) {
        let name = code.fresh("total");
        accumulators.push(Accumulator::of(code.graph, &flow, name, total)?);
    }

    // Left inside the scalar loop, a mirrored row would be worked out for each of LLVM's lanes.
    let varying = code.graph.varying_in(nest);
    for node in code.graph.nodes_in(&nest.body) {
        let Node { op, traits, .. } = code.graph[node];
        if matches!(op, Op::Border(_))
            && !traits.effectful
            && code.graph.is_invariant(node, &varying)
        {
            code.value(node, word);
        }
    }
    let [first, end] = [lo, hi].map(|end| code.value(end, word));
    let (reach, done) = ((width + spare) as isize, code.fresh("done"));
    let last = code.bind("last", quote!(#end as isize - #first as isize - #reach));
    code.push(quote!(let mut #done = 0isize;));
    let mut sweep = Sweep { nest, lanes, flow, accumulators, done: quote!(#done), last };
    let vectors = code.block(|code| sweep.write(code));
    code.forget(&code.graph.varying_in(nest));

    let (has_avx2, last) = (has_avx2(), &sweep.last);
    let scalars = code.block(|code| {
        let rest = code.import(quote!((#first + #done as #word)), Ty::Int, ends);
        // Seeing how little is left keeps LLVM from making much code for it.
        let left = quote!(core::cmp::Ord::clamp(#last + #reach - #done, 0, #reach - 1));
        let end = quote!((if #has_avx2 { #first + (#done + #left) as #word } else { #end }));
        let end = code.import(end, Ty::Int, ends);
        code.scalar_loop(nest, rest, end);
    });
    code.push(match sweep.lanes.is_repeatable(code.graph) && spare == 0 {
        true => quote!(if #has_avx2 && #last >= 0 { #vectors } else { #scalars }),
        false => {
            quote!(if #has_avx2 && #last >= 0 { #vectors } if #done < #last + #reach { #scalars })
        }
    });
    code.forget(&code.graph.varying_in(nest));
    let widest = sweep.flow.ways.values().map(|way| way.1).max().unwrap_or(sweep.flow.base);
    Ok(format!("avx2, {width} lanes of up to {widest} bits"))
}

/// `place + a * b` in one rounding, if `place` is a partial result of a sum whose order is free.
fn fused(graph: &mut Graph, nest: &Loop, place: NodeId, value: NodeId) -> Option<NodeId> {
    let is_free = |stmt: &Stmt| matches!(*stmt, Stmt::Set { place: to, combine: Some(Op::Add), .. } if to == place);
    let is_partial = matches!(graph.array_of(place).storage, Storage::Scratch(_));
    let (Op::Add, Ty::F32, &[total, term]) =
        (graph[value].op, graph[value].ty, &*graph[value].args)
    else {
        return None;
    };
    let term = [(total, term), (term, total)].into_iter().find(|pair| pair.0 == place)?.1;

    let factors = graph[term].args.clone();
    (graph[term].op == Op::Mul && is_partial && nest.body.iter().any(is_free))
        .then(|| graph.make(Op::Math(Math::FMA), &[factors[0], factors[1], place], Ty::F32))
}

struct Sweep<'a> {
    nest: &'a Loop,
    lanes: VectorLoop,
    flow: Flow,
    /// For the totals, and then for the searches.
    accumulators: Vec<Accumulator>,
    /// How many iterations are done, and the most after which a vector may still start.
    done: TokenStream,
    last: TokenStream,
}

impl Sweep<'_> {
    fn write(&mut self, code: &mut Coder) {
        self.set_up(code);
        let Self { flow, done, last, accumulators, .. } = &*self;
        let mut outside = Vectors::new(code, flow, done.clone());
        accumulators.iter().for_each(|accumulator| accumulator.declare(&mut outside));
        let body = code.block(|code| {
            let mut vectors = Vectors::new(code, flow, done.clone());
            accumulators.iter().for_each(|accumulator| accumulator.take_in(&mut vectors));
            vectors.store_all();
        });
        let width = flow.lanes() as isize;
        let step = quote!({ #body } #done += #width;);
        if self.is_light(code.graph) {
            let (steps, ahead) = (vec![&step; COPIES], (COPIES as isize - 1) * width);
            code.push(quote!(while #done <= #last - #ahead { #(#steps)* }));
        }
        let start = code.block(|code| Vectors::new(code, flow, done.clone()).start_sliding());
        let whole = quote!(#start while #done <= #last { #step });
        let repeats = self.lanes.is_repeatable(code.graph);
        code.push(match repeats {
            true => quote!(loop { #whole if #done == #last + #width { break; } #done = #last; }),
            false => whole,
        });

        let (totals, searches) = accumulators.split_at(self.lanes.totals.len());
        for (total, accumulator) in self.lanes.totals.iter().zip(totals) {
            let value = accumulator.result(&mut Vectors::new(code, flow, done.clone()));
            code.statements(&[Stmt::Set { place: total.place, combine: Some(total.op), value }]);
        }
        for (search, accumulator) in self.lanes.searches.iter().zip(searches) {
            self.locate(code, search, accumulator);
        }
    }

    /// Whether the loop is long, and does so little that counting and branching would show.
    fn is_light(&self, graph: &Graph) -> bool {
        let instructions = |way: &Way| match way {
            Way::Uniform | Way::Modular(Form::Same(_)) => 0,
            Way::Modular(Form::Sum(sum)) => sum.terms.len().max(2) as u32 - 1,
            _ => 1,
        };
        let ways = self.flow.ways.values();
        let registers: u32 =
            ways.map(|(way, bits)| instructions(way) * bits / self.flow.base).sum();
        registers <= 3
            && self.flow.forms.recurrences.is_empty()
            && graph.count_range(&[self.nest.index]).hi > 1024
    }

    /// Computes the pointers and the uniform values, which LLVM might not dare to hoist.
    fn set_up(&mut self, code: &mut Coder) {
        let (index, elem) = (self.nest.index, code.word());
        let tokens = code.value(code.graph.loop_bounds(index).0, elem);
        code.bound.insert(code.graph.dep_of(index), Value { tokens, elem });
        for window in self.flow.loads.iter_mut().chain(&mut self.flow.stores) {
            window.pointer = code.address(window.group.first());
        }
        for (&node, _) in self.flow.ways.iter().filter(|way| matches!(way.1.0, Way::Uniform)) {
            code.value(node, code.graph[node].elem());
        }
    }

    /// If the vectors' best term beats the best so far, goes over them again to find its first place.
    fn locate(&self, code: &mut Coder, search: &Search, accumulator: &Accumulator) {
        let (flow, last, passed) = (&self.flow, &self.last, code.fresh("passed"));
        let best = accumulator.result(&mut Vectors::new(code, flow, self.done.clone()));
        let beats = code.graph.beats(search.op, best, search.best);
        let beats = code.value(beats, Elem::Bool);
        let update = code.block(|code| {
            let probe = code.block(|code| {
                let (mut vectors, bits) =
                    (Vectors::new(code, flow, quote!(#passed)), accumulator.bits);
                let (terms, wanted) =
                    (vectors.vector(search.term, bits), vectors.uniform(best, bits));
                let equal = vectors.each(&format!("cmpeq_epi{bits}"), &[&terms, &wanted]);
                let equal = vectors.resized(equal, Range::new(-1, 0), bits, flow.base);
                let (found, bytes) =
                    (vectors.intrinsic("movemask_epi8", &[&equal[0]]), flow.base / 8);
                code.push(quote! {
                    if #found != 0 { break #passed + (#found.trailing_zeros() / #bytes) as isize; }
                });
            });
            let (width, word) = (flow.lanes() as isize, code.word());
            code.push(quote!(let mut #passed = 0isize;));
            let step = quote!(#passed = core::cmp::min(#passed + #width, #last););
            let offset = code.bind("offset", quote!(loop { #probe #step }));
            let lo = code.value(code.graph.loop_bounds(flow.index).0, word);
            let range = code.graph[flow.index].range;
            let at = code.import(quote!((#lo + #offset as #word)), Ty::Int, range);
            code.statements(&[Stmt::set(search.best, best), Stmt::set(search.at, at)]);
        });
        code.push(quote!(if #beats { #update }));
    }
}
