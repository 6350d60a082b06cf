//! What a kernel means: one element at a time, with exact integers and every index checked.

mod arrays;
mod entry;
mod expr;
mod number;
mod reduce;

pub use arrays::slice;
pub use number::{Float, Scalar};

use crate::tree::*;
use arrays::Position;
use std::collections::HashMap;

/// Elements in row-major order.
#[derive(Clone, Debug)]
pub struct Tensor {
    pub shape: Vec<usize>,
    pub elements: Vec<Scalar>,
}

#[derive(Clone, Debug)]
pub struct Arguments {
    pub operands: Vec<Tensor>,
    pub scalars: Vec<Scalar>,
}

/// Why a run did not finish.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    /// The kernel must return `Err`, having written nothing.
    Refused(&'static str),
    /// The compiler had to prove that this cannot happen.
    Unproven(&'static str),
    /// A choice hangs on digits that the language leaves open, or the run is too long.
    Undecided,
}

type Step<T> = Result<T, Stop>;

pub struct Outcome {
    pub operands: Vec<Tensor>,
    pub results: Vec<Scalar>,
    /// Helium may then give other values.
    pub met_subnormal: bool,
    /// The least and the greatest value of the [`Op::Probe`].
    pub probed: Option<(i128, i128)>,
}

pub fn run(kernel: &Kernel, arguments: &Arguments) -> Result<Outcome, Stop> {
    Machine::new(kernel, arguments, false)?.finish()
}

/// Whether `Err` is right although [`run`] finishes: a condition on data may go either way. For a
/// kernel with no such condition, this holds for just the calls that [`run`] refuses.
pub fn may_refuse(kernel: &Kernel, arguments: &Arguments) -> bool {
    Machine::new(kernel, arguments, true).and_then(Machine::finish).is_err()
}

/// Operations in one run, and as many again for each stage and for a `#[scratch]`.
const FUEL: usize = 400_000;

#[derive(Clone, Copy)]
enum Binding<'a> {
    Unset,
    Value(Scalar),
    /// A view or a whole-array expression, which has no storage.
    Array(&'a Expr),
}

struct Machine<'a> {
    kernel: &'a Kernel,
    sizes: Vec<i64>,
    arrays: Vec<Tensor>,
    vars: Vec<Binding<'a>>,
    /// The elements of each stage that have been used since it was defined.
    stages: Vec<HashMap<Vec<i128>, Scalar>>,
    /// What the statement in hand will store, once it has made all its reads.
    stores: Vec<(usize, Position, Scalar)>,
    /// For each variable, whether it depends on data.
    holds_data: Vec<bool>,
    /// Take both arms wherever data chooses, to meet each access that may run. Data means nothing.
    ignores_data: bool,
    /// The `break` or `continue` that is on its way to its loop.
    exit: Option<Exit>,
    fuel: usize,
    met_subnormal: bool,
    probed: Option<(i128, i128)>,
}

impl<'a> Machine<'a> {
    fn new(kernel: &'a Kernel, arguments: &Arguments, ignores_data: bool) -> Step<Self> {
        let stages = kernel.callees.iter().filter(|callee| callee.returns.is_none()).count();
        let mut machine = Self {
            kernel,
            sizes: bind_sizes(kernel, &arguments.operands)?,
            arrays: Vec::new(),
            vars: vec![Binding::Unset; kernel.vars.len()],
            holds_data: vec![false; kernel.vars.len()],
            ignores_data,
            exit: None,
            stages: vec![HashMap::new(); kernel.callees.len()],
            stores: Vec::new(),
            fuel: FUEL * (1 + stages + usize::from(kernel.scratch.is_some())),
            met_subnormal: false,
            probed: None,
        };
        let mut operands = arguments.operands.iter().cloned();
        for array in &kernel.arrays {
            let tensor = match &array.role {
                Role::Local => {
                    let length = |axis: &Size| axis.value(|id| machine.sizes[id]) as usize;
                    let shape = Vec::from_iter(array.axes.iter().map(length));
                    Tensor {
                        elements: vec![Scalar::zero(array.ty.kind()); shape.iter().product()],
                        shape,
                    }
                }
                Role::Table(values) | Role::Static(values) => Tensor {
                    shape: array.axes.iter().map(|axis| axis.offset as usize).collect(),
                    elements: values
                        .iter()
                        .map(|value| machine.scalar(value))
                        .collect::<Step<_>>()?,
                },
                _ => operands.next().expect("one argument for each operand"),
            };
            machine.arrays.push(tensor);
        }
        for (parameter, &value) in kernel.parameters.iter().zip(&arguments.scalars) {
            if parameter.bounds.is_some_and(|(least, most)| !(least..=most).contains(&value.int()))
            {
                return Err(Stop::Refused("a parameter breaks the `where` clause"));
            }
            machine.vars[parameter.var] = Binding::Value(value);
            machine.holds_data[parameter.var] = parameter.mutable;
        }
        for (var, _, value) in &kernel.constants {
            machine.vars[*var] = Binding::Value(machine.scalar(value)?);
        }
        Ok(machine)
    }

    fn finish(mut self) -> Step<Outcome> {
        let kernel = self.kernel;
        self.block(&kernel.body)?;
        let mut results = Vec::new();
        for (ty, result) in &kernel.results {
            let value = self.scalar(result)?;
            results.push(self.fitted(value, *ty)?);
        }
        let arrays = self.arrays.into_iter().zip(&kernel.arrays);
        let operands = arrays.filter(|pair| pair.1.is_operand()).map(|pair| pair.0).collect();
        Ok(Outcome { operands, results, met_subnormal: self.met_subnormal, probed: self.probed })
    }

    /// `value`, which a proof must have guaranteed.
    fn proven(&self, value: Option<i128>, otherwise: &'static str) -> Step<Scalar> {
        value.or(self.ignores_data.then_some(0)).map(Scalar::Int).ok_or(Stop::Unproven(otherwise))
    }

    fn fitted(&self, value: Scalar, ty: Ty) -> Step<Scalar> {
        let (Scalar::Int(value), (least, most)) = (value, ty.limits()) else { return Ok(value) };
        self.proven(
            (least..=most).contains(&value).then_some(value),
            "a value does not fit its type",
        )
    }

    fn block(&mut self, block: &'a [Stmt]) -> Step<()> {
        block.iter().try_for_each(|stmt| if self.exit.is_none() { self.stmt(stmt) } else { Ok(()) })
    }

    fn stmt(&mut self, stmt: &'a Stmt) -> Step<()> {
        match stmt {
            Stmt::Store { target, fresh, value, ty } => {
                self.store(target, fresh, value, *ty)?;
                for (id, position, value) in std::mem::take(&mut self.stores) {
                    self.element(id, position).into_iter().for_each(|old| *old = value);
                }
            }
            Stmt::Let { vars, values } if vars.len() > values.len() => {
                let indices = self.reduce(&values[0], Position::default())?.1;
                for (&var, index) in vars.iter().zip(indices) {
                    self.vars[var] = Binding::Value(Scalar::Int(index));
                    self.holds_data[var] = true;
                }
            }
            Stmt::Let { vars, values } => {
                for (&var, value) in vars.iter().zip(values) {
                    let shape = self.shape(value)?;
                    self.holds_data[var] = self.is_data(value);
                    self.vars[var] = match shape.is_empty() {
                        true => Binding::Value(self.scalar(value)?),
                        false => Binding::Array(value),
                    };
                    // Its indices are checked even if nothing reads it, as NumPy's would be.
                    if self.ignores_data && !shape.is_empty() {
                        shape.positions().try_for_each(|at| self.eval(value, at).map(drop))?;
                    }
                }
            }
            Stmt::LetMut { var, ty, value } => self.assign(*var, value, *ty)?,
            Stmt::Local(fill) => self.stmt(fill)?,
            Stmt::Stage(id) => self.stages[*id].clear(),
            Stmt::Exit(exit) => self.exit = Some(*exit),
            Stmt::For { binders, bounds, body } => {
                self.nest(binders, bounds, &mut |this| this.block(body))?;
                self.exit = None;
            }
            Stmt::While { condition, body } => {
                while self.arms(condition, Position::default())?[0] {
                    self.block(body)?;
                    // With data ignored, every turn is like the first.
                    if self.exit.take() == Some(Exit::Break) || self.ignores_data {
                        break;
                    }
                }
            }
            Stmt::If { condition, then, otherwise } => {
                let (runs, mut exits) = (self.arms(condition, Position::default())?, Vec::new());
                for (arm, _) in [then, otherwise].into_iter().zip(runs).filter(|arm| arm.1) {
                    self.block(arm)?;
                    exits.push(self.exit.take());
                }
                // If both arms run, what follows is skipped only if both skip it.
                self.exit = exits.into_iter().reduce(Option::and).flatten();
            }
        }
        Ok(())
    }

    fn assign(&mut self, var: usize, value: &'a Expr, ty: Ty) -> Step<()> {
        let value = self.scalar(value)?;
        self.vars[var] = Binding::Value(self.fitted(value, ty)?);
        self.holds_data[var] = true;
        Ok(())
    }

    /// Runs `body` for each value of the binders, the last moving fastest.
    fn nest(
        &mut self,
        binders: &[Binder],
        bounds: &'a [Expr],
        body: &mut dyn FnMut(&mut Self) -> Step<()>,
    ) -> Step<()> {
        let Some((binder, inner)) = binders.split_first() else { return body(self) };
        let start = self.scalar(&bounds[0])?.int();
        let mut end = self.scalar(&bounds[1])?.int() + i128::from(binder.inclusive);
        self.holds_data[binder.var] = self.is_data(&bounds[0]) || self.is_data(&bounds[1]);
        if self.ignores_data && self.holds_data[binder.var] {
            end = start + 1;
        }
        for index in start..end {
            self.fuel = self.fuel.checked_sub(1).ok_or(Stop::Undecided)?;
            self.vars[binder.var] = Binding::Value(Scalar::Int(index));
            self.nest(inner, &bounds[2..], body)?;
            // To the entry, a `break` may or may not have happened in an earlier iteration.
            self.exit.take_if(|exit| *exit == Exit::Continue || self.ignores_data);
            if self.exit.is_some() {
                break;
            }
        }
        Ok(())
    }

    /// Whether `mask`, if there is one, may hold at `position`.
    fn is_selected(&mut self, mask: Option<&'a Expr>, position: Position) -> Step<bool> {
        mask.map_or(Ok(true), |mask| Ok(self.arms(mask, position)?[0]))
    }

    fn store(&mut self, target: &'a Expr, fresh: &[usize], value: &'a Expr, ty: Ty) -> Step<()> {
        if let Some((&var, inner)) = fresh.split_first() {
            let axis = target.args[1..].iter().position(|index| index.op == Op::Var(var));
            let axis = axis.ok_or(Stop::Unproven("an index is not bound"))?;
            self.holds_data[var] = false;
            for index in 0..self.shape(&target.args[0])?[axis].length {
                self.vars[var] = Binding::Value(Scalar::Int(index as i128));
                self.store(target, inner, value, ty)?;
            }
            return Ok(());
        }
        let shape = self.shape(target)?;
        if shape.joined(self.shape(value)?)?.lengths() != shape.lengths() {
            return Err(Stop::Refused("a value does not have its destination's shape"));
        }
        let mask = target.mask();
        for position in shape.positions() {
            if !self.is_selected(mask, position)? {
                continue;
            }
            let element = self.eval(value, position)?;
            let element = self.fitted(element, ty)?;
            self.write(target, position, element)?;
        }
        Ok(())
    }
}

fn bind_sizes(kernel: &Kernel, operands: &[Tensor]) -> Step<Vec<i64>> {
    let axes = || {
        let pairs = kernel.operands().zip(operands);
        pairs.flat_map(|(array, tensor)| {
            array.axes.iter().zip(tensor.shape.iter().map(|&n| n as i64))
        })
    };
    let mut sizes = Vec::new();
    for (id, name) in kernel.sizes.iter().enumerate() {
        let alone = axes().find(|(axis, _)| **axis == Size::named(id)).map(|(_, length)| length);
        let size = name.outside.or(alone).ok_or(Stop::Unproven("a size stands on no axis"))?;
        if name.least.is_some_and(|least| size < least) || name.most.is_some_and(|most| size > most)
        {
            return Err(Stop::Refused("a size breaks the `where` clause"));
        }
        sizes.push(size);
    }
    if kernel.product_bound.is_some_and(|(a, b, most)| sizes[a].max(1) * sizes[b].max(1) > most) {
        return Err(Stop::Refused("a product of sizes breaks the `where` clause"));
    }
    if axes().any(|(axis, length)| axis.value(|id| sizes[id]) != length) {
        return Err(Stop::Refused("an operand has the wrong shape"));
    }
    Ok(sizes)
}
