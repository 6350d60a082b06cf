//! The type that an integer expression has as written, which is what `!` flips the bits of.

use crate::tree::*;

/// `None` where the manual gives it none, and also for a `let` or a stage, which this does not follow.
pub fn written_type(kernel: &Kernel, expr: &Expr) -> Option<Ty> {
    let of = |at: usize| written_type(kernel, &expr.args[at]);
    let unsigned = |at: usize| of(at).filter(|ty| ty.limits().0 == 0);
    match expr.op {
        Op::Array(id) => Some(kernel.arrays[id].ty),
        Op::At | Op::Gather | Op::Cut(_) | Op::Transpose(_) | Op::Not => of(0),
        Op::Sat { ty, .. } | Op::Wrap { ty, .. } | Op::Cast { ty, spelled: true } => Some(ty),
        Op::Apply(id) => kernel.callees[id].returns,
        Op::Call(Function::Scramble) => Some(Ty::U8),
        Op::Var(var) => {
            let parameters = kernel.parameters.iter().map(|given| (given.var, given.ty));
            let constants = kernel.constants.iter().map(|constant| (constant.0, constant.1));
            Some(parameters.chain(constants).find(|known| known.0 == var)?.1)
        }
        Op::Binary(Binary::Shr) if matches!(expr.args[1].op, Op::Int(_)) => unsigned(0),
        Op::Binary(Binary::And | Binary::Or | Binary::Xor | Binary::Shr) => {
            [unsigned(0)?, unsigned(1)?].into_iter().max_by_key(|ty| ty.bytes())
        }
        _ => None,
    }
}

/// `!value`, for the value of `operand`.
pub fn inverted(kernel: &Kernel, operand: &Expr, value: i128) -> i128 {
    match written_type(kernel, operand).map(Ty::limits) {
        Some((0, most)) => most - value,
        _ => !value,
    }
}
