//! Nodes as vectors, each in the narrowest lanes that spare a change of width.

use super::access::find;
use super::forms::{Form, fits, natural};
use super::registers::{Registers, Vectors};
use crate::ir::*;
use crate::vector::idioms::{Blend, Reciprocal, Sum, right_shift};
use proc_macro2::Literal;
use quote::quote;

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
        let (form, floor) = self.flow.forms[&node].clone();
        let range = self.lane_range(node);
        let working = match form {
            Form::Uniform | Form::Index => bits,
            Form::Load if !self.flow.dealt => floor.max(bits),
            Form::Modular => floor.max(natural(range).min(bits)),
            _ => floor,
        };
        let value = if working == bits {
            self.computed(node, form, bits)
        } else if let Some(packed) = self.saturated_by_packing(node, &form, bits) {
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

    fn computed(&mut self, node: NodeId, form: Form, bits: u32) -> Registers {
        match form {
            Form::Uniform => self.uniform(node, bits),
            Form::Index => self.index(bits),
            Form::Load => self.load(node, bits),
            Form::Modular => {
                self.paired_sum(node, bits).unwrap_or_else(|| self.modular(node, bits))
            }
            Form::Exact => self.exact(node, bits),
            Form::Float => self.float(node),
            Form::Sliding(slide) => self.slid(node, &slide),
            Form::Blend(blend) => self.blend(&blend, bits),
            Form::Division(reciprocal) => self.division(node, reciprocal, bits),
            Form::Saturating(sum, ty) => {
                let name = if self.code.graph[sum].op == Op::Add { "adds" } else { "subs" };
                let args = self.arguments(sum, bits);
                self.each(&format!("{name}_{}", suffix(ty.range(), bits)), &[&args[0], &args[1]])
            }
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
            let step =
                |at| if self.flow.dealt { at * count + register } else { register * each + at };
            let numbers = (0..each).map(|at| Literal::usize_unsuffixed(step(at)));
            steps.push(self.intrinsic(&format!("setr_epi{bits}"), &[&quote!(#(#numbers),*)]));
        }
        self.each(&format!("add_epi{bits}"), &[&first, &steps])
    }

    fn modular(&mut self, node: NodeId, bits: u32) -> Registers {
        let (op, args) = (self.code.graph[node].op, self.arguments(node, bits));
        let literal =
            self.code.graph[node].args.get(1).and_then(|&by| self.code.graph[by].as_int());
        let name = match (op, literal) {
            (Op::Add, _) => format!("add_epi{bits}"),
            (Op::Sub, _) => format!("sub_epi{bits}"),
            (Op::Mul, _) => format!("mullo_epi{bits}"),
            (Op::And, _) => "and_si256".into(),
            (Op::Or, _) => "or_si256".into(),
            (Op::Xor, _) => "xor_si256".into(),
            (Op::Shl, None) => "sllv_epi32".into(),
            (Op::Shl, Some(by)) => return self.shifted("slli", &args[0], bits, by as u32),
            (Op::Not, _) => return self.inverted(&args[0], bits),
            (Op::Select, _) => return self.each("blendv_epi8", &[&args[2], &args[1], &args[0]]),
            (Op::Wrap(to), _) if to.bits < bits => return self.extended(&args[0], to, bits),
            (Op::Wrap(_) | Op::Assume(_), _) => return args[0].clone(),
            (Op::Mod, Some(power_of_two)) => {
                let low = self.constant(power_of_two - 1, bits);
                return self.each("and_si256", &[&args[0], &low]);
            }
            (Op::Neg, _) => {
                let zero = self.constant(0, bits);
                return self.each(&format!("sub_epi{bits}"), &[&zero, &args[0]]);
            }
            _ => unreachable!("{op:?} is not modular"),
        };
        self.each(&name, &[&args[0], &args[1]])
    }

    /// A sum in which `pmaddubsw` can weigh and add neighbouring bytes as they lie in memory.
    fn paired_sum(&mut self, node: NodeId, bits: u32) -> Option<Registers> {
        let (flow, graph) = (self.flow, &mut *self.code.graph);
        if bits != 16 || !matches!(graph[node].op, Op::Add | Op::Sub) {
            return None;
        }
        let is_term = |part| flow.uses[&part] > 1 || matches!(flow.forms[&part].0, Form::Uniform);
        let Sum { terms, constant } = Sum::down_to(graph, node, &is_term);
        let step = if flow.dealt { 1 } else { 2 };
        let (mut bytes, rest): (Vec<_>, Vec<_>) = terms.into_iter().partition(|&(term, weight)| {
            matches!(flow.forms[&term].0, Form::Load)
                && graph.place_type(term) == Elem::Int(IntTy { bits: 8, signed: false })
                && flow.loads[find(&flow.loads, term).0].step == step
                && weight.abs() < 128
        });
        // Windows are in order of address, so each byte meets the one after it first.
        bytes.sort_by_key(|byte| find(&flow.loads, byte.0));
        let (mut products, mut bytes) = (Vec::new(), bytes.into_iter().peekable());
        while let Some((low, weight)) = bytes.next() {
            let (window, member) = find(&flow.loads, low);
            let high = bytes.next_if(|&(high, other)| {
                // The instruction saturates.
                member == 0
                    && graph.distance(low, high) == Some(1)
                    && (flow.dealt || find(&flow.loads, high).0 == window)
                    && (weight + other).abs() <= 128
            });
            let high = high.map(|(high, other)| (find(&flow.loads, high).0, other));
            // For the first register of the result and for the second: a window and its weights.
            products.push(match high {
                Some((next, other)) => [(window, [weight, other]), (next, [weight, other])],
                None if flow.dealt => [(window, [weight, 0]), (window, [0, weight])],
                None => [(window, if member == 0 { [weight, 0] } else { [0, weight] }); 2],
            });
        }
        if !products.iter().any(|product| !product[0].1.contains(&0)) {
            return None;
        }
        let mut total = self.constant(constant, 16);
        for product in products {
            let mut part = Registers::new();
            for (register, (window, [low, high])) in product.into_iter().enumerate() {
                let raw = self.raw(window).remove(if flow.dealt { 0 } else { register });
                let weights = self.constant(high << 8 | low & 255, 16);
                part.push(self.intrinsic("maddubs_epi16", &[&raw, &weights[0]]));
            }
            total = self.each("add_epi16", &[&total, &part]);
        }
        for (term, weight) in rest {
            let (term, weight) = (self.vector(term, 16), self.constant(weight, 16));
            let part = self.each("mullo_epi16", &[&term, &weight]);
            total = self.each("add_epi16", &[&total, &part]);
        }
        Some(total)
    }

    fn exact(&mut self, node: NodeId, bits: u32) -> Registers {
        let graph = &*self.code.graph;
        let (op, shift) = (graph[node].op, right_shift(graph, node));
        let ranges: Vec<_> = graph[node].args.iter().map(|&arg| graph[arg].range).collect();
        let (first, all) = (ranges[0], ranges[0].union(ranges[ranges.len() - 1]));
        if let Some((value, by)) = shift {
            let value = self.vector(value, bits);
            return self.shifted(if first.lo < 0 { "srai" } else { "srli" }, &value, bits, by);
        }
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
            Op::Sat(to) => {
                let (kept, mut value) = (first.clamp(to.range()), args[0].clone());
                let ends = [(first.lo < kept.lo, kept.lo, max), (first.hi > kept.hi, kept.hi, min)];
                for (_, limit, name) in ends.into_iter().filter(|end| end.0) {
                    let limit = self.constant(limit, bits);
                    value = self.each(&name, &[&value, &limit]);
                }
                value
            }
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

    /// `sat` to the very lanes that are wanted, which the narrowing instructions do by themselves.
    fn saturated_by_packing(&mut self, node: NodeId, form: &Form, bits: u32) -> Option<Registers> {
        let (Op::Sat(to), Form::Exact) = (self.code.graph[node].op, form) else { return None };
        let (arg, mut width) = (self.code.graph[node].args[0], self.flow.floor(node));
        if to.bits != bits || width < bits || !fits(self.code.graph[arg].range, width, true) {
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
        for step in &blend.steps {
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

    fn division(&mut self, node: NodeId, reciprocal: Option<Reciprocal>, bits: u32) -> Registers {
        let args = self.arguments(node, bits);
        let quotient = match reciprocal {
            None => self.across("quotient", &[], &[&args[0], &args[1]]),
            Some(Reciprocal { factor, shift }) => {
                let factor = self.constant(factor, 16);
                let high = self.each("mulhi_epu16", &[&args[0], &factor]);
                self.shifted("srli", &high, 16, shift - 16)
            }
        };
        if self.code.graph[node].op != Op::Mod {
            return quotient;
        }
        let taken = self.each(&format!("mullo_epi{bits}"), &[&quotient, &args[1]]);
        self.each(&format!("sub_epi{bits}"), &[&args[0], &taken])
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
