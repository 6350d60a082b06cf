//! Where a function binds each name, and which binding each use of a name takes.

use super::*;
use std::collections::HashMap;

/// One step through a function's text. A binding is known by its position among the steps.
pub(super) enum Step<'a> {
    Open,
    Close,
    Bind(&'a Name, Kind<'a>),
    Use(&'a Ident, usize, Role),
}

pub(super) enum Kind<'a> {
    /// A constant of the macro's.
    Item,
    Parameter(&'a Param),
    /// With the bindings that it may be a view of.
    Let(Vec<usize>),
    /// A loop's index, or a size.
    Index,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Role {
    /// False where the name is only assigned to, or bounded by `where`.
    pub is_read: bool,
    pub is_stored_to: bool,
    /// Whether Rust's hygiene could mean another binding than the text does.
    pub is_in_doubt: bool,
}

#[derive(Default)]
pub(super) struct Walk<'a> {
    pub steps: Vec<Step<'a>>,
    /// Each name's bindings that are in scope, and the order in which the names were bound.
    meanings: HashMap<&'a str, Vec<usize>>,
    order: Vec<&'a str>,
}

impl<'a> Walk<'a> {
    /// Goes through `functions`, with the items of `module` in scope.
    pub fn of(module: &'a Module, functions: impl IntoIterator<Item = &'a Function>) -> Self {
        let mut walk = Self::default();
        module.constants.iter().for_each(|constant| walk.bind(&constant.name, Kind::Item));
        module.outside.iter().for_each(|outside| walk.bind(&outside.name, Kind::Item));
        functions.into_iter().for_each(|function| walk.function(function));
        walk
    }

    fn meanings(&self, name: &str) -> &[usize] {
        self.meanings.get(name).map_or(&[], Vec::as_slice)
    }

    fn bind(&mut self, name: &'a Name, kind: Kind<'a>) {
        if name.text != "_" {
            self.meanings.entry(&name.text).or_default().push(self.steps.len());
            self.order.push(&name.text);
            self.steps.push(Step::Bind(name, kind));
        }
    }

    fn bind_if_new(&mut self, name: &'a Name) {
        if self.meanings(&name.text).is_empty() && !name.text.contains("::") {
            self.bind(name, Kind::Index);
        }
    }

    /// It starts a loop unless the name is taken, so even one earlier meaning could capture it.
    fn left_index(&mut self, name: &'a Name) {
        match self.meanings(&name.text) {
            &[only] => {
                let role = Role { is_in_doubt: true, ..Role::default() };
                self.steps.push(Step::Use(&name.ident, only, role));
            }
            _ => self.bind_if_new(name),
        }
    }

    fn mention(&mut self, name: &'a Ident, role: Role) {
        if let [earlier @ .., latest] = self.meanings(&name.to_string()) {
            let role = Role { is_in_doubt: role.is_in_doubt && !earlier.is_empty(), ..role };
            self.steps.push(Step::Use(name, *latest, role));
        }
    }

    fn scoped(&mut self, inside: impl FnOnce(&mut Self)) {
        let outer = self.order.len();
        self.steps.push(Step::Open);
        inside(self);
        self.steps.push(Step::Close);
        for name in self.order.split_off(outer) {
            self.meanings.entry(name).or_default().pop();
        }
    }

    fn function(&mut self, function: &'a Function) {
        let Some(Ok(body)) = &function.body else { return };
        self.scoped(|this| {
            for param in &function.params {
                this.bind(&param.name, Kind::Parameter(param));
                let sizes = sizes_of(&param.ty).into_iter();
                sizes.filter_map(Expr::as_name).for_each(|size| this.bind_if_new(size));
            }
            for size in function.params.iter().flat_map(|param| sizes_of(&param.ty)) {
                names_in(size).into_iter().for_each(|name| this.bind_if_new(name));
            }
            let types = function.params.iter().map(|param| &param.ty).chain(&function.result);
            types.for_each(|ty| this.type_sizes(ty));
            for name in function.bounds.iter().flat_map(names_in) {
                this.mention(&name.ident, Role::default());
            }
            this.block(body);
        });
    }

    fn type_sizes(&mut self, ty: &'a Type) {
        for name in sizes_of(ty).into_iter().flat_map(names_in) {
            self.mention(&name.ident, Role { is_read: true, ..Role::default() });
        }
    }

    fn block(&mut self, block: &'a Block) {
        self.scoped(|this| {
            block.statements.iter().for_each(|stmt| this.statement(stmt));
            block.value.iter().for_each(|value| this.expr(value));
        });
    }

    fn statement(&mut self, stmt: &'a Stmt) {
        match stmt {
            Stmt::Let { pattern, ty, value } => {
                ty.iter().for_each(|ty| self.type_sizes(ty));
                self.expr(value);
                let names = value.root().map_or_else(|| names_in(value), |root| vec![root]);
                let latest = |name: &&Name| self.meanings(&name.text).last().copied();
                let viewed = Vec::from_iter(names.iter().filter_map(latest));
                for name in pattern.names() {
                    self.bind(name, Kind::Let(viewed.clone()));
                }
            }
            Stmt::Stage(Stage { name, indices, value }) => {
                self.over(indices, |this| this.expr(value));
                self.bind(name, Kind::Let(Vec::new()));
            }
            Stmt::Assign(assign) => self.scoped(|this| this.assignment(assign)),
            Stmt::For { binders, body, .. } => self.over(binders, |this| this.block(body)),
            Stmt::Local(LocalArray { name, ty, fill }) => {
                self.type_sizes(ty);
                self.expr(&fill.value);
                self.bind(name, Kind::Let(Vec::new()));
            }
            Stmt::While { condition, body, .. } => {
                self.expr(condition);
                self.block(body);
            }
            Stmt::Exit(..) => {}
            Stmt::Expr(expr) => self.expr(expr),
        }
    }

    fn assignment(&mut self, Assign { target, value, .. }: &'a Assign) {
        target.lone_indices().into_iter().for_each(|index| self.left_index(index));
        match target.as_name() {
            Some(name) => self.mention(&name.ident, Role { is_in_doubt: true, ..Role::default() }),
            None => self.expr(target),
        }
        if let Some(root) = target.root() {
            self.mention(&root.ident, Role { is_stored_to: true, ..Role::default() });
        }
        self.expr(value);
    }

    fn over(&mut self, binders: &'a [Binder], body: impl FnOnce(&mut Self)) {
        self.scoped(|this| {
            for Binder { name, range } in binders {
                range
                    .iter()
                    .flat_map(|range| [&range.lo, &range.hi])
                    .for_each(|end| this.expr(end));
                this.bind(name, Kind::Index);
            }
            body(this);
        });
    }

    fn expr(&mut self, expr: &'a Expr) {
        let read = Role { is_read: true, is_in_doubt: true, is_stored_to: false };
        match &*expr.kind {
            ExprKind::Name(name) if name.text.contains("::") => {}
            ExprKind::Name(name) => self.mention(&name.ident, read),
            ExprKind::Braced(path) => {
                path.get_ident().into_iter().for_each(|name| self.mention(name, read))
            }
            ExprKind::Closure(binders, term) => self.over(binders, |this| this.expr(term)),
            kind => {
                kind.parts().into_iter().for_each(|part| self.expr(part));
                kind.blocks().into_iter().for_each(|block| self.block(block));
            }
        }
    }
}

fn sizes_of(ty: &Type) -> Vec<&Expr> {
    match &ty.kind {
        TypeKind::Array { sizes, .. } => sizes.iter().flatten().collect(),
        TypeKind::Tuple(parts) => parts.iter().flat_map(sizes_of).collect(),
        TypeKind::Scalar(_) | TypeKind::Broken => Vec::new(),
    }
}

/// Without those of other modules.
fn names_in(expr: &Expr) -> Vec<&Name> {
    let mut names = Vec::new();
    expr.walk(&mut |part| {
        if let Part::Expr(part) = part {
            names.extend(part.as_name().filter(|name| !name.text.contains("::")));
        }
    });
    names
}
