//! When a range can be left out because the language infers the same one.

use crate::tree::*;

#[derive(Default)]
struct Uses<'a> {
    read: Vec<&'a Size>,
    stored: Vec<&'a Size>,
    /// Used where the axis has no spelling here, as in a view.
    unclear: bool,
}

impl<'a> Uses<'a> {
    fn expr(&mut self, kernel: &'a Kernel, var: usize, expr: &Expr) {
        let alone = |arg: &Expr| arg.op == Op::Var(var);
        match expr.op {
            Op::At => {
                for (axis, index) in expr.args[1..].iter().enumerate() {
                    match expr.args[0].op {
                        Op::Array(id) if alone(index) => {
                            self.read.push(&kernel.arrays[id].axes[axis]);
                        }
                        _ => self.unclear |= alone(index),
                    }
                }
            }
            Op::Apply(id) => {
                let callee = &kernel.callees[id];
                for (arg, parameter) in expr.args.iter().zip(&callee.parameters) {
                    if alone(arg) {
                        self.expr(kernel, parameter.0, &callee.body);
                    } else {
                        self.unclear |= arg.uses(var);
                    }
                }
            }
            _ => {}
        }
        expr.args.iter().for_each(|arg| self.expr(kernel, var, arg));
    }

    fn block(&mut self, kernel: &'a Kernel, var: usize, block: &[Stmt]) {
        for stmt in block {
            match stmt {
                Stmt::Store { target, value, .. } => {
                    if let [Expr { op: Op::Array(id), .. }, indices @ ..] = &target.args[..] {
                        let axes = kernel.arrays[*id].axes.iter().zip(indices);
                        let alone = axes.filter(|(_, index)| index.op == Op::Var(var));
                        self.stored.extend(alone.map(|(axis, _)| axis));
                    }
                    [target, value].iter().for_each(|expr| self.expr(kernel, var, expr));
                }
                Stmt::Let { values, .. } => {
                    self.unclear |= values.iter().any(|value| value.op == Op::Var(var));
                    values.iter().for_each(|value| self.expr(kernel, var, value));
                }
                Stmt::LetMut { value, .. } => self.expr(kernel, var, value),
                Stmt::Local(fill) => self.block(kernel, var, std::slice::from_ref(fill)),
                Stmt::Stage(_) | Stmt::Exit(_) => {}
                Stmt::While { condition, body } => {
                    self.expr(kernel, var, condition);
                    self.block(kernel, var, body);
                }
                Stmt::For { bounds, body, .. } => {
                    bounds.iter().for_each(|bound| self.expr(kernel, var, bound));
                    self.block(kernel, var, body);
                }
                Stmt::If { condition, then, otherwise } => {
                    self.expr(kernel, var, condition);
                    self.block(kernel, var, then);
                    self.block(kernel, var, otherwise);
                }
            }
        }
    }
}

/// Whether `binder`, used in `terms` and `block`, gets `bounds` without an `in`.
pub fn is_inferred(
    kernel: &Kernel,
    binder: Binder,
    bounds: &[Expr],
    terms: &[Expr],
    block: &[Stmt],
) -> bool {
    let mut uses = Uses::default();
    terms.iter().for_each(|term| uses.expr(kernel, binder.var, term));
    uses.block(kernel, binder.var, block);
    let deciding = if uses.stored.is_empty() { uses.read } else { uses.stored };
    let from_zero = bounds[0].op == Op::Int(0) && !binder.inclusive;
    let agree = deciding.iter().all(|axis| axis.to_expr() == bounds[1]);
    from_zero && agree && !uses.unclear && !deciding.is_empty()
}
