//! Nodes as vectors, each in the narrowest lanes that spare a change of width.

use super::access::find;
use super::forms::{Way, fits, natural};
use super::registers::{Registers, Vectors};
use crate::ir::*;
use crate::vector::idioms::{Blend, Clamp, Sum};
use crate::vector::{Form, Idiom, Shift};
use proc_macro2::Literal;
use quote::quote;
use std::collections::BTreeMap;

/// The end of an intrinsic's name, for lanes of `bits` that hold `range`.
pub(super) fn suffix(range: Range, bits: u32) -> String {
    format!("ep{}{bits}", if fits(range, bits, true) { 'i' } else { 'u' })
}

impl Vectors<'_, '_> {
    /// `node` modulo `bits`, which is no less than the loop's base.
    pub fn vector(&mut self, node: NodeId, bits: u32) -> Registers {
        if let Some(known) = self.known.get(&(node, bits)) {
            return known.clone();
        }
        let (way, floor) = self.flow.ways[&node].clone();
        let range = self.lane_range(node);
        let working = match way {
            Way::Uniform | Way::Index => bits,
            Way::Load if !self.flow.interleaved => floor.max(bits),
            Way::Modular(_) => floor.max(natural(range).min(bits)),
            _ => floor,
        };
        let value = if working == bits {
            self.computed(node, way, bits)
        } else if let Some(packed) = self.saturated_by_packing(node, &way, bits) {
            packed
        } else {
            let value = self.vector(node, working);
            self.resized(value, range, working, bits)
        };
        self.known.insert((node, bits), value.clone());
        value
    }

    fn arguments(&mut self, node: NodeId, bits: u32) -> Vec<Registers> {
        self.code.graph[node].args.clone().iter().map(|&arg| self.vector(arg, bits)).collect()
    }

    fn computed(&mut self, node: NodeId, way: Way, bits: u32) -> Registers {
        let form = match way {
            Way::Uniform => return self.uniform(node, bits),
            Way::Index => return self.index(bits),
            Way::Load => return self.load(node, bits),
            Way::Float => return self.float(node),
            Way::Modular(Form::Plain) => return self.modular(node, bits),
            Way::Modular(form) | Way::Exact(form) => form,
        };
        match form {
            Form::Same(same) | Form::InWords { same, .. } => self.vector(same, bits),
            Form::Sum(sum) if sum.terms == [(node, 1)] => self.modular(node, bits),
            Form::Sum(sum) => self.weighted(sum, bits),
            Form::Lagging(_) => self.slid(node),
            Form::Blend(blend, _) => self.blend(&blend, bits),
            Form::Clamp(clamp) => self.clamped(clamp, bits),
            Form::Pair(idiom, ty, pair) => self.pair(idiom, ty, pair),
            Form::Shift(Shift { value, count, .. }) => {
                let (signed, value) = (self.lane_range(value).lo < 0, self.vector(value, bits));
                self.shifted(if signed { "srai" } else { "srli" }, &value, bits, count)
            }
            Form::High { ty, factors, count, .. } => {
                let high = self.pair(Idiom::HighProduct { rounds: false }, ty, factors);
                self.shifted(if ty.signed { "srai" } else { "srli" }, &high, bits, count)
            }
            Form::Plain | Form::Fields(_) => self.exact(node, bits),
        }
    }

    pub fn uniform(&mut self, node: NodeId, bits: u32) -> Registers {
        let (own, lane) = (self.code.graph[node].elem(), Elem::Int(IntTy { bits, signed: true }));
        let scalar = self.code.value(node, if own.ty() == Ty::Int { lane } else { own });
        let scalar = match own {
            Elem::Bool => quote!(-(#scalar as #lane)),
            Elem::Int(_) => scalar,
            _ => quote!(#scalar.to_bits() as i32),
        };
        self.splat(scalar, bits)
    }

    fn index(&mut self, bits: u32) -> Registers {
        let (count, each) = (self.count(bits), 256 / bits as usize);
        let (lane, done) = (Elem::Int(IntTy { bits, signed: true }), self.done.clone());
        let lo = self.code.value(self.code.graph.loop_bounds(self.flow.index).0, lane);
        let first = self.splat(quote!(#lo.wrapping_add(#done as #lane)), bits);
        let mut steps = Registers::new();
        for register in 0..count {
            let step = |at| {
                if self.flow.interleaved { at * count + register } else { register * each + at }
            };
            let numbers = (0..each).map(|at| Literal::usize_unsuffixed(step(at)));
            steps.push(self.intrinsic(&format!("setr_epi{bits}"), &[&quote!(#(#numbers),*)]));
        }
        self.each(&format!("add_epi{bits}"), &[&first, &steps])
    }

    fn modular(&mut self, node: NodeId, bits: u32) -> Registers {
        let (op, args) = (self.code.graph[node].op, self.arguments(node, bits));
        let name = match op {
            Op::Mul => &format!("mullo_epi{bits}"),
            Op::And => "and_si256",
            Op::Or => "or_si256",
            Op::Xor => "xor_si256",
            Op::Shl => "sllv_epi32",
            Op::Not => return self.inverted(&args[0], bits),
            Op::Select => return self.each("blendv_epi8", &[&args[2], &args[1], &args[0]]),
            Op::Wrap(to) if to.bits < bits => return self.extended(&args[0], to, bits),
            Op::Wrap(_) => return args[0].clone(),
            _ => unreachable!("{op:?} is not modular"),
        };
        self.each(name, &[&args[0], &args[1]])
    }

    /// Terms of one weight are added up first, and then multiplied together.
    fn weighted(&mut self, Sum { mut terms, constant }: Sum, bits: u32) -> Registers {
        let [add, subtract] = ["add", "sub"].map(|name| format!("{name}_epi{bits}"));
        let mut total = self.constant(constant, bits);
        for products in self.paired_bytes(&mut terms, bits) {
            total = self.each(&add, &[&total, &products]);
        }
        let mut by_weight: BTreeMap<u128, Registers> = BTreeMap::new();
        for (term, weight) in terms {
            let like = by_weight.remove(&weight.unsigned_abs());
            let (like, term) =
                (like.unwrap_or_else(|| self.constant(0, bits)), self.vector(term, bits));
            let like = self.each(if weight < 0 { &subtract } else { &add }, &[&like, &term]);
            by_weight.insert(weight.unsigned_abs(), like);
        }
        for (weight, like) in by_weight {
            let part = match weight {
                1 => like,
                _ if weight.is_power_of_two() => self.shifted("slli", &like, bits, weight.ilog2()),
                _ => {
                    let weight = self.constant(weight as i128, bits);
                    self.each(&format!("mullo_epi{bits}"), &[&like, &weight])
                }
            };
            total = self.each(&add, &[&total, &part]);
        }
        total
    }

    /// Takes out of `terms` those that `pmaddubsw` can weigh and add as they lie in memory.
    fn paired_bytes(&mut self, terms: &mut Vec<(NodeId, i128)>, bits: u32) -> Vec<Registers> {
        let (flow, graph) = (self.flow, &mut *self.code.graph);
        let step = if flow.interleaved { 1 } else { 2 };
        let (mut bytes, rest): (Vec<_>, Vec<_>) = terms.iter().partition(|&&(term, weight)| {
            bits == 16
                && matches!(flow.ways[&term].0, Way::Load)
                && graph.place_type(term) == Elem::Int(IntTy { bits: 8, signed: false })
                && flow.loads[find(&flow.loads, term).0].group.step == step
                && weight.abs() < 128
        });
        // In order of address, each byte meets the one after it first.
        let loads = Vec::from_iter(bytes.iter().map(|byte: &(NodeId, i128)| byte.0));
        bytes.sort_by_cached_key(|byte| {
            loads.iter().find_map(|&first| Some((first, graph.distance(first, byte.0)?)))
        });
        let (mut products, mut bytes) = (Vec::new(), bytes.into_iter().peekable());
        while let Some((low, weight)) = bytes.next() {
            let (window, member) = find(&flow.loads, low);
            let high = bytes.next_if(|&(high, other)| {
                // The instruction saturates.
                member == 0
                    && graph.distance(low, high) == Some(1)
                    && (flow.interleaved || find(&flow.loads, high).0 == window)
                    && (weight + other).abs() <= 128
            });
            let high = high.map(|(high, other)| (find(&flow.loads, high).0, other));
            // For the first register of the result and for the second: a window and its weights.
            products.push(match high {
                Some((next, other)) => [(window, [weight, other]), (next, [weight, other])],
                None if flow.interleaved => [(window, [weight, 0]), (window, [0, weight])],
                None => [(window, if member == 0 { [weight, 0] } else { [0, weight] }); 2],
            });
        }
        if !products.iter().any(|product| !product[0].1.contains(&0)) {
            return Vec::new();
        }
        *terms = rest;
        let multiplied = |product: [(usize, [i128; 2]); 2]| {
            let register = |(register, (window, [low, high])): (usize, (usize, [i128; 2]))| {
                let raw = self.raw(window).remove(if flow.interleaved { 0 } else { register });
                let weights = self.constant(high << 8 | low & 255, 16);
                self.intrinsic("maddubs_epi16", &[&raw, &weights[0]])
            };
            product.into_iter().enumerate().map(register).collect()
        };
        products.into_iter().map(multiplied).collect()
    }

    fn pair(&mut self, idiom: Idiom, ty: IntTy, pair: [NodeId; 2]) -> Registers {
        let [a, b] = pair.map(|operand| self.vector(operand, ty.bits));
        let (both, lanes, signed) = ([&a, &b], suffix(ty.range(), ty.bits), [ty.signed.into()]);
        match idiom {
            Idiom::SaturatingAdd => self.each(&format!("adds_{lanes}"), &both),
            Idiom::SaturatingSub => self.each(&format!("subs_{lanes}"), &both),
            Idiom::HighProduct { .. } if ty.bits == 16 => {
                self.each(&format!("mulhi_{lanes}"), &both)
            }
            Idiom::HighProduct { .. } => self.across("high_product", &signed, &both),
            Idiom::HalvingAdd => self.across("halving_add", &signed, &both),
            Idiom::FixedPointProduct { rounds } => {
                self.across("q15_product", &[rounds.into()], &both)
            }
            _ => unreachable!("AVX2 has no {idiom:?}"),
        }
    }

    fn clamped(&mut self, Clamp { value, limits }: Clamp, bits: u32) -> Registers {
        let held = self.lane_range(value);
        if !held.contains(limits) {
            return self.constant(limits.lo, bits);
        }
        let mut value = self.vector(value, bits);
        for (name, limit, end) in [("max", limits.lo, held.lo), ("min", limits.hi, held.hi)] {
            if limit != end {
                let limit = self.constant(limit, bits);
                value = self.each(&format!("{name}_{}", suffix(held, bits)), &[&value, &limit]);
            }
        }
        value
    }

    fn exact(&mut self, node: NodeId, bits: u32) -> Registers {
        let graph = &*self.code.graph;
        let op = graph[node].op;
        let ranges: Vec<_> = graph[node].args.iter().map(|&arg| graph[arg].range).collect();
        let (first, all) = (ranges[0], ranges[0].union(ranges[ranges.len() - 1]));
        let (args, suffix) = (self.arguments(node, bits), suffix(all, bits));
        let (both, [min, max]) =
            (Vec::from_iter(&args), ["min", "max"].map(|it| format!("{it}_{suffix}")));
        match op {
            Op::Shr => self.each(if first.lo < 0 { "srav_epi32" } else { "srlv_epi32" }, &both),
            Op::Min => self.each(&min, &both),
            Op::Max => self.each(&max, &both),
            Op::Abs if first.lo < 0 => self.each(&format!("abs_epi{bits}"), &both),
            Op::Abs => args[0].clone(),
            Op::AbsDiff => {
                let (high, low) = (self.each(&max, &both), self.each(&min, &both));
                self.each(&format!("sub_epi{bits}"), &[&high, &low])
            }
            Op::Div => self.across("quotient", &[], &both),
            Op::Compare(comparison) => {
                let (equal, greater) = (format!("cmpeq_epi{bits}"), format!("cmpgt_epi{bits}"));
                let (mask, opposite) = match (comparison, fits(all, bits, true)) {
                    (Comparison::Equal, _) => (self.each(&equal, &both), false),
                    (Comparison::NotEqual, _) => (self.each(&equal, &both), true),
                    (Comparison::Less, true) => (self.each(&greater, &[both[1], both[0]]), false),
                    (Comparison::LessEqual, true) => (self.each(&greater, &both), true),
                    (_, false) => {
                        let (least, strict) =
                            (self.each(&min, &both), comparison == Comparison::Less);
                        (self.each(&equal, &[&least, both[usize::from(strict)]]), strict)
                    }
                };
                if opposite { self.inverted(&mask, bits) } else { mask }
            }
            _ => unreachable!("{op:?} is not exact"),
        }
    }

    /// A clamp to the very lanes that are wanted, which the narrowing instructions do by themselves.
    fn saturated_by_packing(&mut self, node: NodeId, way: &Way, bits: u32) -> Option<Registers> {
        let &Way::Exact(Form::Clamp(clamp @ Clamp { value: arg, .. })) = way else { return None };
        let (to, mut width) = (IntTy { bits, signed: clamp.limits.lo < 0 }, self.flow.floor(node));
        let saturates = clamp.saturates_to(self.code.graph, to.range());
        if !saturates || width < bits || !fits(self.lane_range(arg), width, true) {
            return None;
        }
        let mut value = self.vector(arg, width);
        while width > bits {
            value = self.packed(&value, width, to.signed || width > 2 * bits);
            width /= 2;
        }
        Some(value)
    }

    /// `pavg` rounds up, so a step that rounds down works on complements.
    fn blend(&mut self, blend: &Blend, bits: u32) -> Registers {
        let (mut mean, average) = (self.vector(blend.first, bits), format!("avg_epu{bits}"));
        for run in blend.runs(IntTy { bits, signed: false }) {
            // Only the last step of a run can add or round.
            let step = run[run.len() - 1];
            let is_shift = step.term.is_none() && !step.rounds;
            mean = self.shifted("srli", &mean, bits, run.len() as u32 - u32::from(!is_shift));
            if is_shift {
                continue;
            }
            let term = match step.term {
                Some(term) => self.vector(term, bits),
                None => self.constant(0, bits),
            };
            mean = if step.rounds {
                self.each(&average, &[&mean, &term])
            } else {
                let [a, b] = [&mean, &term].map(|value| self.inverted(value, bits));
                let inverse = self.each(&average, &[&a, &b]);
                self.inverted(&inverse, bits)
            };
        }
        mean
    }

    fn float(&mut self, node: NodeId) -> Registers {
        let (op, args) = (self.code.graph[node].op, self.arguments(node, 32));
        let args = Vec::from_iter(&args);
        let name = match op {
            Op::Convert => "from_i32".into(),
            Op::Math(math) => math.name.into(),
            Op::Compare(Comparison::Less) => "less".into(),
            Op::Compare(Comparison::LessEqual) => "less_equal".into(),
            Op::Compare(Comparison::Equal) => "equal".into(),
            Op::Compare(Comparison::NotEqual) => "not_equal".into(),
            Op::Sat(IntTy::I32) => "to_i32".into(),
            Op::Sat(to) => return self.across("to_small", &[to.range().lo, to.range().hi], &args),

            _ => format!("{op:?}").to_lowercase(),
        };
        self.across(&name, &[], &args)
    }
}
