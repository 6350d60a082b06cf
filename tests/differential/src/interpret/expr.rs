//! The value of an expression at one position of a whole-array statement.

use super::arrays::Position;
use super::number::*;
use super::{Binding, Machine, Step, Stop};
use crate::tree::*;
use crate::widths::inverted;

impl<'a> Machine<'a> {
    pub(super) fn scalar(&mut self, expr: &'a Expr) -> Step<Scalar> {
        self.eval(expr, Position::default())
    }

    pub(super) fn eval(&mut self, expr: &'a Expr, at: Position) -> Step<Scalar> {
        self.fuel = self.fuel.checked_sub(1).ok_or(Stop::Undecided)?;
        let value = self.compute(expr, at)?;
        self.note_subnormal(value, expr.kind);
        Ok(value)
    }

    pub(super) fn note_subnormal(&mut self, value: Scalar, kind: Kind) {
        if let Scalar::Float(Float { value, .. }) = value {
            self.met_subnormal |= value != 0.0 && value.abs() <= format_of(kind).1;
        }
    }

    /// Stops unless a choice came out the same over all the slack of its floats.
    pub(super) fn decided(&self, same: bool) -> Step<()> {
        if same || self.ignores_data { Ok(()) } else { Err(Stop::Undecided) }
    }

    fn compute(&mut self, expr: &'a Expr, at: Position) -> Step<Scalar> {
        let args = &expr.args;
        Ok(match &expr.op {
            Op::Int(value) => Scalar::Int(*value),
            Op::Float(value) => Scalar::Float(Float::rounded(*value, 0.0, expr.kind)),
            Op::Bool(value) => Scalar::Bool(*value),
            Op::Size(id) => Scalar::Int(self.sizes[*id].into()),
            Op::Var(var) => match self.vars[*var] {
                Binding::Value(value) => value,
                Binding::Array(array) => self.eval(array, at)?,
                Binding::Unset => return Err(Stop::Unproven("a name is not bound")),
            },
            Op::Array(id) => {
                self.element(*id, at).map_or(Scalar::zero(expr.kind), |element| *element)
            }
            Op::At | Op::Cut(_) | Op::Transpose(_) => {
                let (whole, source) = self.beneath(expr, at)?;
                self.eval(whole, source)?
            }
            Op::Border(_) => return Err(Stop::Unproven("a border is not an index")),
            Op::Inside => Scalar::Bool(self.indices(&args[0], false)?.is_some()),
            Op::Pad => {
                let position = self.indices(&args[0], false)?;
                let is_open = self.ignores_data
                    && self.is_data(&args[0].clone().under(Op::Inside, Kind::Bool));
                let outside =
                    (is_open || position.is_none()).then(|| self.scalar(&args[1])).transpose()?;
                match position {
                    Some(position) => self.eval(&args[0].args[0], position)?,
                    None => outside.expect("it has just been evaluated"),
                }
            }
            Op::Neg => match self.eval(&args[0], at)? {
                Scalar::Float(float) => Scalar::Float(Float { value: -float.value, ..float }),
                value => Scalar::Int(value.int().wrapping_neg()),
            },
            Op::Not => match self.eval(&args[0], at)? {
                Scalar::Bool(value) => Scalar::Bool(!value),
                value => Scalar::Int(inverted(self.kernel, &args[0], value.int())),
            },
            Op::If => {
                let [then, otherwise] = self.arms(&args[0], at)?;
                if then && otherwise {
                    self.eval(&args[2], at)?;
                }
                self.eval(&args[if then { 1 } else { 2 }], at)?
            }
            Op::Binary(Binary::AndThen | Binary::OrElse) if self.ignores_data => {
                Scalar::Bool(self.known(expr, at)? == Some(true))
            }
            Op::Binary(op) => self.binary(*op, expr, at)?,
            Op::Call(function) => {
                let values = self.arguments(args, at)?;
                let values = &values[..args.len()];
                self.decided(*function != Function::Random)?;
                match expr.kind {
                    Kind::Int => {
                        self.proven(int_function(*function, values), "an argument is illegal")?
                    }
                    kind => Scalar::Float(float_function(*function, values, kind)),
                }
            }
            Op::Stage(id) => {
                let position = self.shape(expr)?.own(at);
                let indices = Vec::from_iter(position.iter().map(|&at| Scalar::Int(at as i128)));
                self.apply(*id, &indices, [false; 4])?
            }
            Op::Apply(id) => {
                let (values, mut are_data) = (self.arguments(args, at)?, [false; 4]);
                for (is_data, arg) in are_data.iter_mut().zip(args) {
                    *is_data = self.ignores_data && self.is_data(arg);
                }
                self.apply(*id, &values[..args.len()], are_data)?
            }
            Op::Cast { ty, .. } => match self.eval(&args[0], at)? {
                value if ty.kind() == Kind::Int => self.fitted(Scalar::Int(value.int()), *ty)?,
                value => Scalar::Float(value.to_float(ty.kind())),
            },
            Op::Sat { ty, .. } => {
                let saturated = |value: i128| value.clamp(ty.limits().0, ty.limits().1);
                Scalar::Int(match self.eval(&args[0], at)? {
                    Scalar::Float(Float { value, slack }) => {
                        let ends = [value - slack, value + slack].map(|end| saturated(end as i128));
                        self.decided(ends[0] == ends[1] && slack.is_finite())?;
                        ends[0]
                    }
                    value => saturated(value.int()),
                })
            }
            Op::Wrap { ty, .. } => Scalar::Int(wrap(self.eval(&args[0], at)?.int(), *ty)),
            Op::Reduce(..) | Op::ReduceArray(..) => self.reduce(expr, at)?.0,
            Op::Fold { binder, variables, ty, early } => {
                let assign = |this: &mut Self, values: &'a [Expr]| {
                    variables
                        .iter()
                        .zip(values)
                        .try_for_each(|(&var, value)| this.assign(var, value, *ty))
                };
                assign(self, &args[2..])?;
                self.nest(&[*binder], args, &mut |this| match early {
                    Some(early) if !this.arms(&args[args.len() - 1], Position::default())?[1] => {
                        this.exit =
                            Some(if let Early::Exit(exit) = early { *exit } else { Exit::Break });
                        Ok(())
                    }
                    _ => assign(this, &args[2 + variables.len()..]),
                })?;
                self.exit = None;
                Scalar::Int(self.index_value(variables[0]))
            }
            // As in NumPy, each entry is evaluated, whichever is taken.
            Op::List => {
                let position = self.shape(expr)?.own(at);
                let entries: Vec<_> =
                    args.iter().map(|entry| self.eval(entry, at)).collect::<Step<_>>()?;
                entries[position[0]]
            }
            Op::Masked | Op::Argument(_) => self.eval(&args[0], at)?,
            Op::Function(indices) if indices.is_empty() => self.eval(&args[0], at)?,
            Op::Function(indices) => {
                for (&var, &index) in indices.iter().zip(self.shape(expr)?.own(at).iter()) {
                    (self.vars[var], self.holds_data[var]) =
                        (Binding::Value(Scalar::Int(index as i128)), false);
                }
                self.scalar(&args[0])?
            }
            Op::Gather => {
                let mut position = Position::default();
                for (axis, index) in self.shape(&args[0])?.iter().zip(&args[1..]) {
                    let index = self.eval(index, at)?.int();
                    let fitting = (0..axis.length as i128).contains(&index).then_some(index);
                    position
                        .push(self.proven(fitting, "a gather leaves its table")?.int() as usize);
                }
                self.eval(&args[0], position)?
            }
            Op::Spelled(_) => self.scalar(&args[0])?,
            Op::Probe => {
                let value = self.eval(&args[0], at)?.int();
                let (least, most) = self.probed.unwrap_or((value, value));
                self.probed = Some((least.min(value), most.max(value)));
                Scalar::Int(value)
            }
        })
    }

    /// Each element of a stage is worked out once, when it is first used.
    fn apply(&mut self, id: usize, values: &[Scalar], are_data: [bool; 4]) -> Step<Scalar> {
        let callee = &self.kernel.callees[id];
        let is_kept = callee.returns.is_none() && are_data == [false; 4];
        let indices = is_kept.then(|| Vec::from_iter(values.iter().map(|value| value.int())));
        if let Some(&known) = indices.as_ref().and_then(|indices| self.stages[id].get(indices)) {
            return Ok(known);
        }
        for ((&(var, ty), &value), is_data) in callee.parameters.iter().zip(values).zip(are_data) {
            self.vars[var] = Binding::Value(self.fitted(value, ty)?);
            self.holds_data[var] = is_data;
        }
        let value = self.scalar(&callee.body)?;
        self.stages[id].extend(indices.map(|indices| (indices, value)));
        callee.returns.map_or(Ok(value), |ty| self.fitted(value, ty))
    }

    fn arguments(&mut self, args: &'a [Expr], at: Position) -> Step<[Scalar; 4]> {
        let mut values = [Scalar::Int(0); 4];
        for (value, arg) in values.iter_mut().zip(args) {
            *value = self.eval(arg, at)?;
        }
        Ok(values)
    }

    fn binary(&mut self, op: Binary, expr: &'a Expr, at: Position) -> Step<Scalar> {
        // A comparison takes an integer as it is, with no conversion.
        let side = |at: usize| match &expr.args[at] {
            Expr { op: Op::Cast { spelled: false, .. }, args, .. } if expr.kind == Kind::Bool => {
                &args[0]
            }
            side => side,
        };
        let left = self.eval(side(0), at)?;
        let settled = op == if left.is_true() { Binary::OrElse } else { Binary::AndThen };
        if settled {
            return Ok(left);
        }
        let right = self.eval(side(1), at)?;
        if let (Scalar::Int(n), Scalar::Float(x)) | (Scalar::Float(x), Scalar::Int(n)) =
            (left, right)
        {
            self.decided(x.slack == 0.0 || (x.value - n as f64).abs() > x.slack)?;
            let sign =
                sign_of_difference(n, x.value) * if left == Scalar::Int(n) { 1.0 } else { -1.0 };
            return Ok(Scalar::Bool(compare(op, sign, 0.0) == Some(true)));
        }
        if let (Scalar::Float(a), Scalar::Float(b)) = (left, right) {
            let Some(holds) = compare(op, a.value, b.value) else {
                let result = float_binary(op, a, b, expr.kind);
                return Ok(Scalar::Float(result));
            };
            let slack = a.slack + b.slack;
            self.decided(slack == 0.0 || (a.value - b.value).abs() > slack)?;
            return Ok(Scalar::Bool(holds));
        }
        let (a, b) = (left.int(), right.int());
        match (compare(op, a, b), op, expr.kind) {
            (Some(holds), ..) => Ok(Scalar::Bool(holds)),
            (_, Binary::AndThen | Binary::OrElse, _) => Ok(right),
            (_, _, Kind::Bool) => Ok(Scalar::Bool(int_binary(op, a, b) == Some(1))),
            _ => self.proven(int_binary(op, a, b), "an operand of `/`, `%` or a shift is illegal"),
        }
    }
}
