//! The syntax tree. Names of types, layouts and functions are resolved later.

use crate::diagnostics::{Checked, Loc};
use proc_macro2::{Ident, TokenStream};
use std::rc::Rc;

#[derive(Clone)]
pub struct Name {
    /// For an item of another module this is `module::item`, and `ident` is the item.
    pub text: String,
    pub ident: Ident,
    pub loc: Loc,
}

impl Name {
    pub fn of(ident: Ident) -> Self {
        Self { text: ident.to_string(), loc: Loc::at(ident.span()), ident }
    }
}

#[derive(Default)]
pub struct Module {
    pub ndim: Option<(usize, Loc)>,
    pub layout: Option<Name>,
    pub functions: Vec<Function>,
    pub constants: Vec<Constant>,
    pub outside: Vec<Outside>,
    /// The modules that it names with `use`, each under the name that it has here.
    pub imports: Vec<(Name, Rc<Module>)>,
    /// `None` for the items that stand directly in a macro.
    pub route: Option<Route>,
    /// Items that could not be parsed. Their uses are not further errors.
    pub broken: Vec<Name>,
}

/// How the macro in hand reaches the Rust items of a `mod`.
#[derive(Clone)]
pub struct Route {
    /// Tells the module from every other, by whatever path it is reached.
    pub id: Ident,
    /// A path with its last `::`, or nothing inside the module itself.
    pub prefix: TokenStream,
}

impl Route {
    /// The hidden item through which other macros reach the module's `extern` item `name`.
    pub fn hidden(&self, name: &Ident) -> Ident {
        quote::format_ident!("{}_{}", self.id, name, span = name.span())
    }
}

impl Module {
    /// The path by which generated code names the `extern` item `name`.
    pub fn path_of(&self, name: &Ident) -> TokenStream {
        match &self.route {
            Some(route) => {
                let (prefix, hidden) = (&route.prefix, route.hidden(name));
                quote::quote!(#prefix #hidden)
            }
            None => quote::quote!(#name),
        }
    }

    /// All that is inlined or called from a kernel.
    pub fn callees(&self) -> impl Iterator<Item = &Function> {
        self.functions.iter().filter(|function| !function.is_kernel())
    }
}

pub struct Function {
    pub attributes: Vec<syn::Attribute>,
    pub visibility: syn::Visibility,
    pub name: Name,
    pub params: Vec<Param>,
    pub result: Option<Type>,
    pub bounds: Vec<Expr>,
    /// `None` for an `extern fn`.
    pub body: Option<Checked<Block>>,
    pub is_in_module: bool,
}

impl Function {
    fn has_array_parameter(&self) -> bool {
        self.params.iter().any(|param| param.ty.may_have_array())
    }

    pub fn is_kernel(&self) -> bool {
        self.body.is_some() && self.has_array_parameter() && !self.is_over_arrays()
    }

    /// Whether it is a function of arrays, which is inlined as a helper is.
    pub fn is_over_arrays(&self) -> bool {
        let takes_any = |param: &Param| matches!(&param.ty.kind, TypeKind::Array { elem, .. } if elem.text == "_");
        self.body.is_some()
            && (self.result.as_ref().is_some_and(Type::may_have_array)
                || self.params.iter().any(takes_any)
                || self.is_in_module && self.has_array_parameter())
    }
}

pub struct Param {
    pub name: Name,
    pub mutable: bool,
    pub ty: Type,
}

/// An `extern const` or an `extern static`.
pub struct Outside {
    pub attributes: Vec<syn::Attribute>,
    pub visibility: syn::Visibility,
    pub name: Name,
    pub ty: Type,
    pub is_static: bool,
}

pub struct Constant {
    pub attributes: Vec<syn::Attribute>,
    pub visibility: syn::Visibility,
    pub name: Name,
    pub ty: Type,
    pub value: Expr,
}

pub struct Type {
    pub kind: TypeKind,
    pub loc: Loc,
}

impl Type {
    pub fn may_have_array(&self) -> bool {
        match &self.kind {
            TypeKind::Scalar(_) => false,
            TypeKind::Tuple(parts) => parts.iter().any(Self::may_have_array),
            TypeKind::Array { .. } | TypeKind::Broken => true,
        }
    }
}

pub enum TypeKind {
    Scalar(Name),
    Tuple(Vec<Type>),
    /// `sizes` is `None` for `..`.
    Array {
        borrow: Option<Borrow>,
        elem: Name,
        sizes: Option<Vec<Expr>>,
        layout: Option<Name>,
    },
    /// Already reported.
    Broken,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Borrow {
    Shared,
    Mutable,
}

pub struct Block {
    pub statements: Vec<Stmt>,
    pub value: Option<Box<Expr>>,
    pub loc: Loc,
}

pub enum Stmt {
    Let {
        pattern: Pattern,
        ty: Option<Type>,
        value: Expr,
    },
    Local(LocalArray),
    Stage(Stage),
    Assign(Assign),
    For {
        binders: Vec<Binder>,
        body: Block,
        loc: Loc,
    },
    While {
        condition: Expr,
        body: Block,
        loc: Loc,
    },
    Exit(Exit, Loc),
    /// An `if` or a block that gives no value, or an expression that was left unused.
    Expr(Expr),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Exit {
    Break,
    Continue,
}

/// `let mut bins: [u32; 256] = 0;`
pub struct LocalArray {
    pub name: Name,
    pub ty: Type,
    /// The store of its first value. That value may read an older `bins`, so the target has a name
    /// that no user can write: `let mut bins`.
    pub fill: Assign,
}

/// `let s[y, x] = e;`, or with a shape `let s[y in 0..H, x in 0..W] = e;`
pub struct Stage {
    pub name: Name,
    pub indices: Vec<Binder>,
    pub value: Expr,
}

pub struct Assign {
    pub target: Expr,
    pub operator: Option<Operator>,
    pub value: Expr,
    /// The `sat` or `wrap` round the statement.
    pub overflow: Option<Name>,
    pub loc: Loc,
}

pub enum Pattern {
    Name { name: Name, mutable: bool },
    Tuple(Vec<Pattern>, Loc),
}

pub struct Binder {
    pub name: Name,
    pub range: Option<Interval>,
}

pub struct Interval {
    pub lo: Expr,
    pub hi: Expr,
    pub inclusive: bool,
}

pub struct Expr {
    pub kind: Box<ExprKind>,
    pub loc: Loc,
    pub depth: usize,
}

pub enum ExprKind {
    Literal(syn::Lit),
    Name(Name),
    /// `u8::MAX`
    TypeConstant(Name, Name),
    /// `{WIDTH}`: a name in scope, or else a constant of the surrounding Rust.
    Braced(syn::Path),
    Negate(Expr),
    Not(Expr),
    Binary(Operator, Expr, Expr),
    Cast(Expr, Name),
    Call(Call),
    /// `dbg!(e)`, with the text of `e`.
    Debug(Expr, String),
    /// `|i, j in 0..3| term`, the argument of a reduction.
    Closure(Vec<Binder>, Expr),
    Index(Expr, Vec<Subscript>),
    /// `.T`, `.0`, or with arguments `.transpose(2, 0, 1)`.
    Member(Expr, Name, Option<Vec<Expr>>),
    Tuple(Vec<Expr>),
    List(Vec<Expr>),
    /// `[value; count]`
    Repeat(Expr, Expr),
    If(Expr, Block, Option<Block>),
    Block(Block),
}

pub struct Call {
    pub name: Name,
    pub turbofish: Option<Name>,
    pub args: Vec<Expr>,
    pub keywords: Vec<(Name, Expr)>,
}

pub enum Subscript {
    Index(Expr),
    Slice {
        start: Option<Expr>,
        stop: Option<Expr>,
        step: Option<Expr>,
    },
    /// `..` or `...`: all the axes that the others leave.
    Rest(Loc),
    NewAxis,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Operator {
    Mul,
    Div,
    Rem,
    Add,
    Sub,
    Shl,
    Shr,
    BitAnd,
    BitXor,
    BitOr,
    Equal,
    NotEqual,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
    And,
    Or,
}

impl Operator {
    pub const COMPARISON: u8 = 3;

    /// With Rust's precedence. A spelling comes before any that it begins with.
    pub const ALL: [(&str, Self, u8); 18] = [
        ("||", Self::Or, 1),
        ("&&", Self::And, 2),
        ("<<", Self::Shl, 7),
        (">>", Self::Shr, 7),
        ("==", Self::Equal, 3),
        ("!=", Self::NotEqual, 3),
        ("<=", Self::LessEqual, 3),
        (">=", Self::GreaterEqual, 3),
        ("<", Self::Less, 3),
        (">", Self::Greater, 3),
        ("|", Self::BitOr, 4),
        ("^", Self::BitXor, 5),
        ("&", Self::BitAnd, 6),
        ("+", Self::Add, 8),
        ("-", Self::Sub, 8),
        ("*", Self::Mul, 9),
        ("/", Self::Div, 9),
        ("%", Self::Rem, 9),
    ];

    pub fn spelling(self) -> &'static str {
        Self::ALL.iter().find(|entry| entry.1 == self).map_or("", |entry| entry.0)
    }

    pub fn precedence(self) -> u8 {
        Self::ALL.iter().find(|entry| entry.1 == self).map_or(0, |entry| entry.2)
    }

    pub fn is_comparison(self) -> bool {
        self.precedence() == Self::COMPARISON
    }
}

impl Expr {
    pub fn as_name(&self) -> Option<&Name> {
        if let ExprKind::Name(name) = &*self.kind { Some(name) } else { None }
    }

    /// The name that a chain of subscripts and transposes starts from.
    pub fn root(&self) -> Option<&Name> {
        match &*self.kind {
            ExprKind::Index(base, _) | ExprKind::Member(base, ..) => base.root(),
            _ => self.as_name(),
        }
    }

    /// The names that stand alone as an index in such a chain, in the order of the text.
    pub fn lone_indices(&self) -> Vec<&Name> {
        match &*self.kind {
            ExprKind::Index(base, subscripts) => {
                let own = subscripts.iter().filter_map(|subscript| match subscript {
                    Subscript::Index(index) => index.as_name(),
                    _ => None,
                });
                base.lone_indices().into_iter().chain(own).collect()
            }
            ExprKind::Member(base, ..) => base.lone_indices(),
            _ => Vec::new(),
        }
    }

    /// False for an `if` or a block that ends in a statement.
    pub fn gives_value(&self) -> bool {
        match &*self.kind {
            ExprKind::If(_, then, _) | ExprKind::Block(then) => then.value.is_some(),
            _ => true,
        }
    }

    /// Calls `visit` on each part of this expression, at any depth.
    pub fn walk<'a>(&'a self, visit: &mut dyn FnMut(Part<'a>)) {
        visit(Part::Expr(self));
        self.kind.parts().into_iter().for_each(|part| part.walk(visit));
        self.kind.blocks().into_iter().for_each(|block| block.walk(visit));
    }

    /// Each name that is used as a value.
    pub fn names(&self) -> Vec<String> {
        let mut names = Vec::new();
        self.walk(&mut |part| {
            if let Part::Expr(expr) = part {
                match &*expr.kind {
                    ExprKind::Name(name) => names.push(name.text.clone()),
                    ExprKind::Braced(path) => names.push(spelled(path)),
                    _ => {}
                }
            }
        });
        names
    }
}

/// `config::WIDTH`
pub fn spelled(path: &syn::Path) -> String {
    quote::ToTokens::to_token_stream(path).to_string().replace(' ', "")
}

pub enum Part<'a> {
    Expr(&'a Expr),
    Stmt(&'a Stmt),
}

fn range_ends(binders: &[Binder]) -> impl Iterator<Item = &Expr> {
    binders.iter().flat_map(|binder| &binder.range).flat_map(|range| [&range.lo, &range.hi])
}

impl ExprKind {
    /// The expressions directly within, outside any block.
    pub fn parts(&self) -> Vec<&Expr> {
        match self {
            Self::Negate(a) | Self::Not(a) | Self::Cast(a, _) | Self::If(a, ..) => vec![a],
            Self::Debug(a, _) => vec![a],
            Self::Binary(_, a, b) | Self::Repeat(a, b) => vec![a, b],
            Self::Call(call) => {
                call.args.iter().chain(call.keywords.iter().map(|keyword| &keyword.1)).collect()
            }
            Self::Closure(binders, term) => range_ends(binders).chain([term]).collect(),
            Self::Member(base, _, args) => args.iter().flatten().chain([base]).collect(),
            Self::Tuple(items) | Self::List(items) => items.iter().collect(),
            Self::Index(base, subscripts) => {
                let parts = subscripts.iter().flat_map(|subscript| match subscript {
                    Subscript::Index(index) => vec![index],
                    Subscript::Slice { start, stop, step } => {
                        start.iter().chain(stop).chain(step).collect()
                    }
                    _ => vec![],
                });
                parts.chain([base]).collect()
            }
            Self::Literal(_)
            | Self::Name(_)
            | Self::TypeConstant(..)
            | Self::Braced(_)
            | Self::Block(_) => vec![],
        }
    }

    pub fn blocks(&self) -> Vec<&Block> {
        match self {
            Self::If(_, then, otherwise) => [then].into_iter().chain(otherwise).collect(),
            Self::Block(block) => vec![block],
            _ => vec![],
        }
    }
}

impl Block {
    /// That of its deepest expression.
    pub(super) fn depth(&self) -> usize {
        let depths = self.statements.iter().map(|stmt| match stmt {
            Stmt::Let { value, .. } | Stmt::Expr(value) => value.depth,
            Stmt::Stage(Stage { indices, value, .. }) => {
                range_ends(indices).map(|end| end.depth).fold(value.depth, usize::max)
            }
            Stmt::Assign(assign) | Stmt::Local(LocalArray { fill: assign, .. }) => {
                assign.target.depth.max(assign.value.depth)
            }
            Stmt::While { condition, body, .. } => condition.depth.max(body.depth()),
            Stmt::Exit(..) => 0,
            Stmt::For { binders, body, .. } => {
                range_ends(binders).map(|end| end.depth).fold(body.depth(), usize::max)
            }
        });
        depths.chain(self.value.as_ref().map(|value| value.depth)).max().unwrap_or(0)
    }

    pub fn walk<'a>(&'a self, visit: &mut dyn FnMut(Part<'a>)) {
        for stmt in &self.statements {
            visit(Part::Stmt(stmt));
            match stmt {
                Stmt::Let { value, .. } | Stmt::Expr(value) => value.walk(visit),
                Stmt::Stage(Stage { indices, value, .. }) => {
                    range_ends(indices).chain([value]).for_each(|part| part.walk(visit))
                }
                Stmt::Assign(assign) => {
                    [&assign.target, &assign.value].into_iter().for_each(|part| part.walk(visit))
                }
                Stmt::Local(local) => local.fill.value.walk(visit),
                Stmt::While { condition, body, .. } => {
                    condition.walk(visit);
                    body.walk(visit);
                }
                Stmt::Exit(..) => {}
                Stmt::For { binders, body, .. } => {
                    range_ends(binders).for_each(|end| end.walk(visit));
                    body.walk(visit);
                }
            }
        }
        self.value.iter().for_each(|value| value.walk(visit));
    }
}

impl Stmt {
    /// The blocks that run as statements of the same loop: the arms of an `if`, or a bare block.
    fn arms(&self) -> Vec<&Block> {
        if let Self::Expr(expr) = self { expr.kind.blocks() } else { Vec::new() }
    }

    /// Whether it has an `exit` for the loop that it stands in.
    pub fn may_exit(&self, exit: Exit) -> bool {
        matches!(self, Self::Exit(own, _) if *own == exit)
            || self.arms().iter().flat_map(|arm| &arm.statements).any(|stmt| stmt.may_exit(exit))
    }
}

impl Block {
    /// Whether every path through it ends at a `break` or a `continue`.
    pub fn always_exits(&self) -> bool {
        self.statements.iter().any(|stmt| match stmt {
            Stmt::Exit(..) => true,
            Stmt::Expr(expr) if matches!(*expr.kind, ExprKind::If(_, _, None)) => false,
            _ => !stmt.arms().is_empty() && stmt.arms().into_iter().all(Self::always_exits),
        })
    }
}

impl Pattern {
    pub fn names(&self) -> Vec<&Name> {
        match self {
            Self::Name { name, .. } => vec![name],
            Self::Tuple(parts, _) => parts.iter().flat_map(Self::names).collect(),
        }
    }
}
