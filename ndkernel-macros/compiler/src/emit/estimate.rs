//! A rough count of the cycles that a plan takes on a microcontroller, at given sizes.
//!
//! A loop that a SIMD back end has scheduled takes what that schedule does. Scalar code is priced
//! by its operations, since LLVM has yet to choose its instructions. Memory never waits.

use crate::ir::*;
use crate::target::{Fpu, Target};
use std::collections::HashMap;

/// What a size is taken to be, unless another is subtracted by it, as a window's is.
const SIZE: i128 = 64;
const WINDOW: i128 = 3;
const CALL_CYCLES: f64 = 40.0;
/// The instructions that a core which can start two a cycle does start, in scalar loops.
const DUAL_ISSUE_RATE: f64 = 1.15;
/// A vector instruction takes two cycles, of which some overlap with the next.
const VECTOR_CYCLES: f64 = 1.3;

/// How fast a back end runs a loop.
#[derive(Clone, Copy)]
pub enum Pace {
    /// For each iteration.
    Cycles(f64),
    /// Each operation inside the loop is done this many at a time.
    Lanes(u32),
}

/// By the index of each loop.
pub type Paces = HashMap<NodeId, Pace>;

/// What one call of a kernel costs.
pub struct Estimate {
    /// The value that each size and integer parameter was taken to have.
    pub assumed: Vec<(String, i128)>,
    /// The operand that the cost is shared out over: the first that is written, or else the first.
    pub operand: String,
    /// `None` where data decides how often a loop runs.
    pub cycles_per_element: Option<f64>,
}

/// `given` has the values that the user chose, by name. A host has no model, and so no estimate.
pub fn estimate(
    program: &mut Program,
    paces: &Paces,
    given: &[(String, i128)],
    target: Target,
) -> Option<Estimate> {
    if !target.microcontroller {
        return None;
    }
    let Program { graph, body, .. } = program;
    let operands = graph.arrays.iter().filter(|it| matches!(it.storage, Storage::Operand(_)));
    let Array { name, shape, .. } = operands.min_by_key(|array| !array.writable)?.clone();
    let mut run = Run { graph, paces, target, values: Substitution::default() };
    let assumed = run.assume_sizes(given);
    run.assume_packed_operands();
    let elements = run.product(&shape).filter(|&elements| elements > 0);
    let cycles = run.block(body, None).zip(elements);
    let cycles_per_element = cycles.map(|(cycles, elements)| cycles / elements as f64);
    Some(Estimate { assumed, operand: name, cycles_per_element })
}

/// Follows one call through the plan, taking the middle iterations of each loop for all of them.
struct Run<'a> {
    graph: &'a mut Graph,
    paces: &'a Paces,
    target: Target,
    values: Substitution,
}

impl Run<'_> {
    fn folded(&mut self, node: NodeId) -> NodeId {
        let bare = self.graph[node].bare;
        self.values.node(self.graph, bare)
    }

    fn integer(&mut self, node: NodeId) -> Option<i128> {
        let folded = self.folded(node);
        self.graph[folded].as_int()
    }

    fn product(&mut self, sizes: &[NodeId]) -> Option<i128> {
        sizes.iter().try_fold(1i128, |product, &size| product.checked_mul(self.integer(size)?))
    }

    fn set(&mut self, node: NodeId, value: i128) {
        let value = self.graph.int(value);
        self.values.insert(self.graph, node, value);
    }

    fn input(&mut self, position: usize) -> NodeId {
        self.graph.make(Op::Input(InputId(position)), &[], Ty::Int)
    }

    fn assume_sizes(&mut self, given: &[(String, i128)]) -> Vec<(String, i128)> {
        let mut assumed = Vec::new();
        for (position, Input { name, source }) in self.graph.inputs.clone().into_iter().enumerate()
        {
            let Source::Checked(passed) = source else { continue };
            if self.graph[passed].ty != Ty::Int {
                continue;
            }
            let node = self.input(position);
            let sizes = self.graph.arrays.iter().flat_map(|array| &array.shape);
            let mut terms = sizes.flat_map(|&size| &self.graph[size].linear.terms);
            let usual = match self.graph.source(passed) {
                Some(Source::Argument(..) | Source::Constant(..)) => 1,
                _ if terms.any(|&(term, factor)| term == node && factor < 0) => WINDOW,
                _ => SIZE,
            };
            let chosen = given.iter().find(|given| given.0 == name).map_or(usual, |given| given.1);
            let Range { lo, hi } = self.graph[node].range;
            let value = chosen.min(hi).max(lo);
            self.set(node, value);
            assumed.push((name, value));
        }
        assumed
    }

    fn assume_packed_operands(&mut self) {
        for (position, Input { source, .. }) in self.graph.inputs.clone().into_iter().enumerate() {
            let (Source::Length(array, axis) | Source::Stride(array, axis)) = source else {
                continue;
            };
            let Array { shape, elem, .. } = self.graph.arrays[array.0].clone();
            let value = match source {
                Source::Length(..) => self.integer(shape[axis]),
                _ => self.product(&shape[axis + 1..]).map(|row| row * i128::from(elem.bits() / 8)),
            };
            let node = self.input(position);
            value.into_iter().for_each(|value| self.set(node, value));
        }
    }

    /// `lanes` is that of the vector code which `body` is part of.
    fn block(&mut self, body: &[Stmt], lanes: Option<u32>) -> Option<f64> {
        let own = self.graph.reachable(body.iter().flat_map(Stmt::nodes));
        let mut instructions: f64 = own.into_iter().map(|node| self.instructions(node)).sum();
        let mut inner = 0.0;
        for stmt in body {
            match stmt {
                Stmt::Let { local, value, .. } if !self.graph.locals[local.0].mutable => {
                    let (node, value) = (self.graph.local(*local), self.integer(*value));
                    value.into_iter().for_each(|value| self.set(node, value));
                }
                Stmt::Let { .. } | Stmt::Set { .. } => {}
                Stmt::For(nest) => inner += self.whole_loop(nest, lanes)?,
                Stmt::If { condition, then, otherwise } => {
                    let condition = self.folded(*condition);
                    instructions += 1.0;
                    inner += match self.graph[condition].op {
                        Op::Bool(holds) => {
                            self.block(if holds { then } else { otherwise }, lanes)?
                        }
                        _ => (self.block(then, lanes)? + self.block(otherwise, lanes)?) / 2.0,
                    };
                }
            }
        }
        Some(inner + self.cycles(instructions, lanes))
    }

    fn whole_loop(&mut self, nest: &Loop, lanes: Option<u32>) -> Option<f64> {
        if self.graph.is_endless(nest.index) {
            return None;
        }
        let (lo, hi) = self.graph.loop_bounds(nest.index);
        let (lo, hi) = (self.integer(lo)?, self.integer(hi)?);
        if hi <= lo {
            return Some(0.0);
        }
        // Rows take turns where a stage is enlarged, so one alone would mislead.
        let middle = lo.midpoint(hi - 1);
        let samples = middle..hi.min(middle + if nest.is_innermost() { 1 } else { 2 });
        let (outside, mut total) = (self.values.clone(), 0.0);
        for at in samples.clone() {
            self.values = outside.clone();
            self.set(self.graph[nest.index].bare, at);
            total += self.iteration(nest, lanes)?;
        }
        Some((hi - lo) as f64 * total / samples.count() as f64)
    }

    fn iteration(&mut self, nest: &Loop, lanes: Option<u32>) -> Option<f64> {
        Some(match self.paces.get(&nest.index) {
            Some(&Pace::Cycles(cycles)) => cycles,
            Some(&Pace::Lanes(lanes)) => self.block(&nest.body, Some(lanes))?,
            None if lanes.is_some() || nest.role == Role::Lanes => self.block(&nest.body, lanes)?,
            // An innermost loop is unrolled, and shares its counting among several iterations.
            None => self.block(&nest.body, None)? + if nest.is_innermost() { 1.0 } else { 8.0 },
        })
    }

    fn cycles(&self, instructions: f64, lanes: Option<u32>) -> f64 {
        match lanes {
            Some(lanes) => instructions * VECTOR_CYCLES / f64::from(lanes),
            None if self.target.dual_issue => instructions / DUAL_ISSUE_RATE,
            None => instructions,
        }
    }

    /// Weighted by their latency. Addresses are free, since loops step pointers.
    fn instructions(&self, node: NodeId) -> f64 {
        let Node { op, ty, traits, ref args, .. } = self.graph[node];
        let in_software = match ty {
            Ty::F32 => self.target.fpu == Fpu::None,
            Ty::F64 => !self.target.float_operands,
            _ => false,
        };
        let words = f64::from(self.graph[node].elem().bits().div_ceil(32));
        match op {
            Op::Load { .. } => 1.0,
            Op::Border(_) => 3.0,
            Op::Index(_) | Op::Assume(_) | Op::Wrap(_) => 0.0,
            _ if !traits.data || args.is_empty() => 0.0,
            Op::Call(_) => CALL_CYCLES,
            Op::Math(math) if !math.is_cheap() && math.name != "sqrt" => 2.0 * CALL_CYCLES,
            _ if in_software => CALL_CYCLES,
            Op::Div | Op::DivTrunc | Op::Mod | Op::Math(_) if ty.is_float() => 8.0,
            Op::Div | Op::DivTrunc | Op::Mod | Op::Natural(_) => 4.0 * words * words,
            Op::Select | Op::Min | Op::Max | Op::Abs | Op::AbsDiff | Op::Sat(_) => 2.0 * words,
            _ if ty.is_float() => 2.0,
            _ => words,
        }
    }
}
