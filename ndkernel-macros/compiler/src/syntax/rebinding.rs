//! Where a function gives a name a second meaning, and the uses that take it.
//!
//! The checker matches names by their text, since stable Rust hides a token's hygiene from a
//! procedural macro. So the `let k` of a `macro_rules!` would capture the `k` that its caller passed
//! in. rustc does see hygiene: it is given the same bindings and uses, and must agree on each.

use super::*;
use crate::ir::Rebinding;

/// Those of `kernel` and of all that `module` inlines. It is empty if no use is in doubt.
pub fn rebindings(module: &Module, kernel: Option<&Function>) -> Vec<Rebinding> {
    let mut walk = Walk::default();
    module.constants.iter().for_each(|constant| walk.bind(&constant.name));
    module.outside.iter().for_each(|outside| walk.bind(&outside.name));
    module.callees().chain(kernel).for_each(|function| walk.function(function));
    let is_use = |step: &Rebinding| matches!(step, Rebinding::Use(..));
    if walk.steps.iter().any(is_use) { walk.steps } else { Vec::new() }
}

#[derive(Default)]
struct Walk<'a> {
    steps: Vec<Rebinding>,
    /// The positions in `steps` of each name's bindings that are in scope, and their order.
    meanings: std::collections::HashMap<&'a str, Vec<usize>>,
    order: Vec<&'a str>,
}

impl<'a> Walk<'a> {
    fn bind(&mut self, name: &'a Name) {
        if name.text != "_" {
            self.meanings.entry(&name.text).or_default().push(self.steps.len());
            self.order.push(&name.text);
            self.steps.push(Rebinding::Bind(name.ident.clone()));
        }
    }

    fn bind_if_new(&mut self, name: &'a Name) {
        if self.meanings.get(name.text.as_str()).is_none_or(Vec::is_empty) {
            self.bind(name);
        }
    }

    /// It starts a loop unless the name is taken, so even one earlier meaning could capture it.
    fn left_index(&mut self, name: &'a Name) {
        match self.meanings.get(name.text.as_str()).map(Vec::as_slice) {
            Some(&[only]) => self.steps.push(Rebinding::Use(name.ident.clone(), only)),
            _ => self.bind_if_new(name),
        }
    }

    fn mention(&mut self, name: &Ident) {
        if let Some([_, .., latest]) =
            self.meanings.get(name.to_string().as_str()).map(Vec::as_slice)
        {
            self.steps.push(Rebinding::Use(name.clone(), *latest));
        }
    }

    fn scoped(&mut self, inside: impl FnOnce(&mut Self)) {
        let outer = self.order.len();
        self.steps.push(Rebinding::Open);
        inside(self);
        self.steps.push(Rebinding::Close);
        for name in self.order.split_off(outer) {
            self.meanings.entry(name).or_default().pop();
        }
    }

    fn function(&mut self, function: &'a Function) {
        let Some(Ok(body)) = &function.body else { return };
        self.scoped(|this| {
            for param in &function.params {
                this.bind(&param.name);
                if let TypeKind::Array { sizes: Some(sizes), .. } = &param.ty.kind {
                    sizes.iter().filter_map(Expr::as_name).for_each(|size| this.bind_if_new(size));
                }
            }
            this.block(body);
        });
    }

    fn block(&mut self, block: &'a Block) {
        self.scoped(|this| {
            block.statements.iter().for_each(|stmt| this.statement(stmt));
            block.value.iter().for_each(|value| this.expr(value));
        });
    }

    fn statement(&mut self, stmt: &'a Stmt) {
        match stmt {
            Stmt::Let { pattern, value, .. } => {
                self.expr(value);
                pattern.names().into_iter().for_each(|name| self.bind(name));
            }
            Stmt::Stage(Stage { name, indices, value }) => {
                self.over(indices, |this| this.expr(value));
                self.bind(name);
            }
            Stmt::Assign(assign) => self.scoped(|this| {
                assign.target.lone_indices().into_iter().for_each(|index| this.left_index(index));
                this.expr(&assign.target);
                this.expr(&assign.value);
            }),
            Stmt::For { binders, body, .. } => self.over(binders, |this| this.block(body)),
            Stmt::Local(LocalArray { name, fill, .. }) => {
                self.expr(&fill.value);
                self.bind(name);
            }
            Stmt::While { condition, body, .. } => {
                self.expr(condition);
                self.block(body);
            }
            Stmt::Exit(..) => {}
            Stmt::Expr(expr) => self.expr(expr),
        }
    }

    fn over(&mut self, binders: &'a [Binder], body: impl FnOnce(&mut Self)) {
        self.scoped(|this| {
            for Binder { name, range } in binders {
                range
                    .iter()
                    .flat_map(|range| [&range.lo, &range.hi])
                    .for_each(|end| this.expr(end));
                this.bind(name);
            }
            body(this);
        });
    }

    fn expr(&mut self, expr: &'a Expr) {
        match &*expr.kind {
            ExprKind::Name(name) if name.text.contains("::") => {}
            ExprKind::Name(name) => self.mention(&name.ident),
            ExprKind::Braced(path) => {
                path.get_ident().into_iter().for_each(|name| self.mention(name))
            }
            ExprKind::Closure(binders, term) => self.over(binders, |this| this.expr(term)),
            kind => {
                kind.parts().into_iter().for_each(|part| self.expr(part));
                kind.blocks().into_iter().for_each(|block| self.block(block));
            }
        }
    }
}
