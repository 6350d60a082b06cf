//! Spells out each conversion to a float that might otherwise take an integer quotient in silence.

use crate::tree::*;

fn divides(expr: &Expr) -> bool {
    expr.op == Op::Binary(Binary::Div) && expr.kind == Kind::Int
}

pub fn spell_conversions(kernel: &mut Kernel) {
    // A name or a call may stand for any quotient of the kernel's.
    if kernel.roots_mut().iter().any(|root| root.contains(&divides)) {
        kernel.roots_mut().into_iter().for_each(spell);
    }
}

/// `div_floor` says that an integer is meant.
fn as_whole_number(expr: &mut Expr) {
    *expr = Expr::call(Function::DivFloor, vec![expr.clone(), Expr::int(1)]);
}

fn spell(expr: &mut Expr) {
    expr.args.iter_mut().for_each(spell);
    let may_divide = |part: &Expr| divides(part) || matches!(part.op, Op::Var(_) | Op::Apply(_));
    if expr.kind == Kind::Bool
        && expr.args.iter().any(|side| matches!(side.kind, Kind::F32 | Kind::F64))
    {
        expr.args
            .iter_mut()
            .filter(|side| side.kind == Kind::Int && side.contains(&may_divide))
            .for_each(as_whole_number);
    }
    let Some(operand) = expr.args.last_mut() else { return };
    if operand.kind != Kind::Int || !operand.contains(&may_divide) {
        return;
    }
    match &mut expr.op {
        Op::Cast { ty: Ty::F32 | Ty::F64, spelled } => *spelled = true,
        Op::Reduce(Reduction::Mean | Reduction::Var | Reduction::Std, _)
        | Op::ReduceArray(Reduction::Mean | Reduction::Var | Reduction::Std, _)
        | Op::Call(Function::Round | Function::Floor | Function::Ceil | Function::Trunc) => {
            as_whole_number(operand)
        }
        _ => {}
    }
}
