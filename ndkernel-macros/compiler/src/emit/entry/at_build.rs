//! A check on literals and outside constants alone, as a `const` block that fails `cargo build`.

use crate::emit::{frame, private};
use crate::ir::*;
use proc_macro2::{Ident, Literal, TokenStream};
use quote::{quote, quote_spanned};

/// rustc interprets a constant slowly, so a longer walk is left to run time.
const MOST_STEPS: u32 = 10_000;

pub struct AtBuild<'a> {
    graph: &'a mut Graph,
    rt: &'a TokenStream,
}

fn name(node: NodeId) -> Ident {
    private(&format!("node{}", node.0))
}

impl<'a> AtBuild<'a> {
    pub fn new(graph: &'a mut Graph, rt: &'a TokenStream) -> Self {
        Self { graph, rt }
    }

    /// A constant `bool`: whether `check` was seen to hold at each value of `indices`.
    pub fn decide(
        &mut self,
        kernel: &str,
        indices: &[NodeId],
        check: &EntryCheck,
    ) -> Option<TokenStream> {
        let sides = check.guards.iter().chain([&check.found, &check.expected]).chain(indices);
        sides.into_iter().all(|&node| self.graph.is_constant(node)).then_some(())?;
        let (fails, message) = (self.graph.failure(check), self.message(kernel, check));
        let (fails, steps) = (self.expression(fails)?, private("steps"));
        // rustc blames the tokens of the `panic!`.
        let panic = quote_spanned!(check.loc.start=> core::panic!("{}", #message));
        let mut body = quote!(if #fails { #panic });
        for &index in indices.iter().rev() {
            let (lo, hi) = self.graph.loop_bounds(index);
            let (at, lo, hi) = (name(index), self.expression(lo)?, self.expression(hi)?);
            body = quote! {
                let mut #at = #lo;
                while #at < #hi && #steps < #MOST_STEPS { { #body } #at += 1; #steps += 1; }
            };
        }
        Some(quote!({ let mut #steps = 0; #body #steps < #MOST_STEPS }))
    }

    fn message(&self, kernel: &str, check: &EntryCheck) -> String {
        let relation = match check.relation {
            Relation::Equal => "",
            Relation::AtLeast => "at least ",
            Relation::AtMost => "at most ",
        };
        let operand = check.operand.iter().map(|operand| format!(", operand `{operand}`"));
        let place =
            String::from_iter(operand.chain(check.axis.map(|axis| format!(", axis {axis}"))));
        let (subject, expected) = (&check.subject, self.graph.show(check.expected));
        format!(
            "kernel `{kernel}`{place}: {subject} must be {relation}{expected} ({})",
            check.reason
        )
    }

    /// Integers are `i128`. `None` if an operation has no `const` form.
    fn expression(&self, root: NodeId) -> Option<TokenStream> {
        let mut lets = TokenStream::new();
        for node in self.graph.reachable([root]) {
            if !matches!(self.graph[node].op, Op::Index(_)) {
                let (name, value) = (name(node), self.operation(node)?);
                lets.extend(quote!(let #name = #value;));
            }
        }
        let root = name(root);
        Some(quote!(({ #lets #root })))
    }

    fn operation(&self, node: NodeId) -> Option<TokenStream> {
        let (graph, rt) = (&*self.graph, self.rt);
        let Node { op, ty, .. } = graph[node];
        let args = Vec::from_iter(graph[node].args.iter().map(|&arg| name(arg)));
        let call = |function: &str| {
            let function = private(function);
            quote!(#rt::entry::constant::#function(#(#args),*))
        };
        let is_integer = ty == Ty::Int;
        Some(match (op, &args[..]) {
            (Op::Int(value), _) => {
                let value = Literal::i128_suffixed(value);
                quote!(#value)
            }
            (Op::Bool(_) | Op::Float(..), _) => {
                crate::emit::portable::literal(op, graph[node].elem())?
            }
            (Op::Input(_), _) => match graph.source(node)? {
                Source::Checked(passed) => self.operation(passed)?,
                Source::Outside(position) | Source::Constant(position, _) => {
                    let constant = frame::outside_name(position);
                    if is_integer { quote!(#constant as i128) } else { constant }
                }
                _ => return None,
            },
            (Op::Load { .. }, _) => {
                let Array { storage: Storage::Table(entries, _), shape, .. } = graph.array_of(node)
                else {
                    return None;
                };
                let entries: Vec<_> =
                    entries.iter().map(|&entry| self.operation(entry)).collect::<Option<_>>()?;
                let mut position = quote!(0);
                for (index, &length) in args.iter().zip(shape) {
                    let length = graph[length].as_int()?;
                    position = quote!((#position * #length + #index));
                }
                quote!((&[#(#entries),*])[#position as usize])
            }
            (Op::Select, [test, then, otherwise]) => quote!(if #test { #then } else { #otherwise }),
            (Op::Inside, [at, length]) => quote!(0 <= #at && #at < #length),
            (Op::Not, [a]) => quote!(!#a),
            (Op::Neg, [a]) if is_integer => quote!(#a.wrapping_neg()),
            (Op::Neg, [a]) => quote!(-#a),
            (Op::Abs, [a]) if is_integer => quote!(#a.wrapping_abs()),
            (Op::Abs, [a]) => quote!(#a.abs()),
            (Op::Natural(function), [a]) => {
                let (method, least) = (private(function.name()), function.least_argument());
                quote!((if #a > #least { #a } else { #least }).#method() as i128)
            }
            (Op::AbsDiff, [a, b]) => quote!(#a.abs_diff(#b) as i128),
            (Op::Min, [a, b]) => quote!(if #b < #a || #b != #b { #b } else { #a }),
            (Op::Max, [a, b]) => quote!(if #b > #a || #b != #b { #b } else { #a }),
            (Op::Add | Op::Sub | Op::Mul, [a, b]) if is_integer => {
                let method = private(&format!("wrapping_{op:?}").to_lowercase());
                quote!(#a.#method(#b))
            }
            (Op::Shl | Op::Shr, [a, b]) => {
                let method = private(&format!("wrapping_{op:?}").to_lowercase());
                quote!(#a.#method(#b as u32))
            }
            (Op::Div, _) if is_integer => call("div_floor"),
            (Op::Mod, _) if is_integer => call("mod_floor"),
            (Op::DivTrunc, _) => call("div_trunc"),
            (Op::Border(border), _) => call(border.name()),
            (Op::Sat(to), [a]) if graph[graph[node].args[0]].ty == Ty::Int => {
                let Range { lo, hi } = to.range();
                quote!(if #a < #lo { #lo } else if #a > #hi { #hi } else { #a })
            }
            (Op::Sat(to) | Op::Wrap(to), [a]) => {
                let to = Elem::Int(to);
                quote!(#a as #to as i128)
            }
            (Op::Convert, [a]) => {
                let to = graph[node].elem();
                quote!(#a as #to)
            }
            (Op::Math(math), [a]) if math.rounds() => {
                let (function, to) = (private(math.name), graph[node].elem());
                quote!(#rt::entry::constant::#function(#a as f64) as #to)
            }
            (_, [a, b]) => {
                let operator: TokenStream = op.infix()?.0.parse().ok()?;
                quote!(#a #operator #b)
            }
            _ => return None,
        })
    }
}
