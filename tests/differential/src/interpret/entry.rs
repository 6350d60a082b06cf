//! What the entry can know without reading data, and so which calls it may refuse.

use super::{Machine, Step};
use crate::tree::*;

impl<'a> Machine<'a> {
    /// Whether `expr` is data, as the manual has it: an element, a variable, a reduction, an outside
    /// result, or something made from those.
    pub(super) fn is_data(&mut self, expr: &Expr) -> bool {
        let (kernel, args) = (self.kernel, &expr.args[..]);
        let parts = match expr.op {
            Op::Var(var) => return self.holds_data[var],
            Op::Array(_)
            | Op::Stage(_)
            | Op::Reduce(..)
            | Op::ReduceArray(..)
            | Op::Fold { .. } => return true,
            Op::Call(function) if function.is_outside() => return true,
            Op::At if matches!(args[0].op, Op::Array(id) if matches!(kernel.arrays[id].role, Role::Table(_))) => {
                &args[1..]
            }
            Op::Inside if matches!(args[0].args[0].op, Op::Array(_) | Op::Stage(_)) => {
                &args[0].args[1..]
            }
            Op::Apply(id) => {
                let Callee { parameters, body, .. } = &kernel.callees[id];
                let outer = self.holds_data.clone();
                parameters.iter().for_each(|&(var, _)| self.holds_data[var] = false);
                let reads = self.is_data(body);
                self.holds_data = outer;
                if reads {
                    return true;
                }
                args
            }
            _ => args,
        };
        parts.iter().any(|part| self.is_data(part))
    }

    /// The value of `condition` if no data can change it. This meets each access in it that may run.
    pub(super) fn known(&mut self, condition: &'a Expr, at: super::Position) -> Step<Option<bool>> {
        use Binary::*;
        let args = &condition.args;
        match condition.op {
            Op::Not => Ok(self.known(&args[0], at)?.map(|holds| !holds)),
            Op::Binary(op @ (AndThen | OrElse | And | Or)) => {
                let (deciding, left) = (Some(matches!(op, OrElse | Or)), self.known(&args[0], at)?);
                if left == deciding && matches!(op, AndThen | OrElse) {
                    return Ok(left);
                }
                let right = self.known(&args[1], at)?;
                Ok(if left == deciding || right == deciding { deciding } else { left.and(right) })
            }
            _ => {
                let holds = self.eval(condition, at)?.is_true();
                Ok((!self.is_data(condition)).then_some(holds))
            }
        }
    }

    /// Whether each arm runs, the one for `true` first.
    pub(super) fn arms(&mut self, condition: &'a Expr, at: super::Position) -> Step<[bool; 2]> {
        let holds = match self.ignores_data {
            true => self.known(condition, at)?,
            false => Some(self.eval(condition, at)?.is_true()),
        };
        Ok([holds != Some(false), holds != Some(true)])
    }
}
