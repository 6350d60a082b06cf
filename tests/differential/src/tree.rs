//! A kernel as plain data. Every name is resolved, and every conversion is a node.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ty {
    Bool,
    U8,
    I8,
    U16,
    I16,
    U32,
    I32,
    U64,
    I64,
    F32,
    F64,
}

/// What an expression yields. Integers are exact, so they have no width.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Bool,
    Int,
    F32,
    F64,
}

impl Ty {
    pub const INTEGERS: [Self; 8] =
        [Self::U8, Self::I8, Self::U16, Self::I16, Self::U32, Self::I32, Self::U64, Self::I64];

    pub fn kind(self) -> Kind {
        match self {
            Self::Bool => Kind::Bool,
            Self::F32 => Kind::F32,
            Self::F64 => Kind::F64,
            _ => Kind::Int,
        }
    }

    pub fn bytes(self) -> usize {
        match self {
            Self::Bool | Self::U8 | Self::I8 => 1,
            Self::U16 | Self::I16 => 2,
            Self::U32 | Self::I32 | Self::F32 => 4,
            Self::U64 | Self::I64 | Self::F64 => 8,
        }
    }

    /// The least and the greatest value of an integer type.
    pub fn limits(self) -> (i128, i128) {
        let count = 1 << (8 * self.bytes());
        match self {
            Self::I8 | Self::I16 | Self::I32 | Self::I64 => (-count / 2, count / 2 - 1),
            _ => (0, count - 1),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    RowMajor,
    Pitched,
    Strided,
}

/// `(Σ factor * name + offset) / divisor`, rounded down, for each of `rows`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Size {
    pub terms: Vec<(usize, i64)>,
    pub offset: i64,
    pub divisor: i64,
    /// The name that it is multiplied by, on the one axis of a flattened frame.
    pub rows: Option<usize>,
}

impl Size {
    pub fn literal(offset: i64) -> Self {
        Self { terms: Vec::new(), offset, divisor: 1, rows: None }
    }

    pub fn named(name: usize) -> Self {
        Self { terms: vec![(name, 1)], ..Self::literal(0) }
    }

    pub fn as_literal(&self) -> Option<i64> {
        self.terms.is_empty().then(|| self.offset.div_euclid(self.divisor))
    }

    pub fn first_name(&self) -> Option<usize> {
        self.terms.first().map(|term| term.0)
    }

    pub fn value(&self, name: impl Fn(usize) -> i64) -> i64 {
        let total: i64 = self.terms.iter().map(|&(id, factor)| factor * name(id)).sum();
        (total + self.offset).div_euclid(self.divisor) * self.rows.map_or(1, name)
    }

    pub fn plus(&self, more: i64) -> Self {
        Self { offset: self.offset + more * self.divisor, ..self.clone() }
    }

    /// At least `factor` times this size.
    pub fn times(&self, factor: i64) -> Self {
        if self.divisor % factor == 0 {
            return Self { divisor: self.divisor / factor, ..self.clone() };
        }
        let terms = self.terms.iter().map(|&(name, old)| (name, old * factor)).collect();
        Self { terms, offset: self.offset * factor, ..*self }
    }

    pub fn to_expr(&self) -> Expr {
        if let Some(value) = self.as_literal() {
            return Expr::int(value);
        }
        let terms = self.terms.iter().map(|&(id, by)| (Expr::leaf(Op::Size(id), Kind::Int), by));
        let total = Expr::affine(terms, self.offset);
        let rows = self.rows.map(|rows| Self::named(rows).to_expr());
        match self.divisor {
            1 => rows.into_iter().fold(total, |row, rows| rows.binary(Binary::Mul, row)),
            divisor if self.offset >= 0 => total.binary(Binary::Div, Expr::int(divisor)),
            divisor => Expr::call(Function::DivFloor, vec![total, Expr::int(divisor)]),
        }
    }
}

#[derive(Clone, Debug)]
pub struct SizeName {
    pub name: String,
    /// From the `where` clause.
    pub least: Option<i64>,
    pub most: Option<i64>,
    /// The value of a constant outside the macro.
    pub outside: Option<i64>,
    /// Test cases mostly stay at or below this.
    pub usual: i64,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Role {
    Input,
    Output,
    Table(Vec<Expr>),
    /// An `extern static`, whose values only Rust sees.
    Static(Vec<Expr>),
    Local,
}

#[derive(Clone, Debug)]
pub struct Array {
    pub name: String,
    pub ty: Ty,
    pub axes: Vec<Size>,
    pub layout: Layout,
    pub role: Role,
}

impl Array {
    pub fn is_operand(&self) -> bool {
        matches!(self.role, Role::Input | Role::Output)
    }
}

#[derive(Clone, Debug)]
pub struct Parameter {
    pub var: usize,
    pub ty: Ty,
    /// From the `where` clause.
    pub bounds: Option<(i128, i128)>,
    pub mutable: bool,
}

/// A stage or a helper.
#[derive(Clone, Debug)]
pub struct Callee {
    pub name: String,
    pub parameters: Vec<(usize, Ty)>,
    /// A stage has none.
    pub returns: Option<Ty>,
    /// Empty, but for a stage with a shape.
    pub shape: Vec<Size>,
    pub body: Expr,
}

/// How the spelling of a variable starts if it names a view or a whole-array expression.
pub const NAMED_ARRAY: &str = "named";

#[derive(Clone, Debug, Default)]
pub struct Kernel {
    pub sizes: Vec<SizeName>,
    /// `where A * B <= limit`.
    pub product_bound: Option<(usize, usize, i64)>,
    pub arrays: Vec<Array>,
    pub parameters: Vec<Parameter>,
    pub constants: Vec<(usize, Ty, Expr)>,
    /// The parameters that are mostly small: the origin of a crop, or the radius of a square window.
    pub small: Vec<usize>,
    /// The variables among `constants` that are `extern const`.
    pub outside: Vec<usize>,
    pub callees: Vec<Callee>,
    /// Whether the helpers, constants and functions of arrays stand in a `mod`.
    pub has_module: bool,
    /// The spelling of each variable. Several may share one, in different scopes.
    pub vars: Vec<String>,
    pub ordered: bool,
    /// What `#[scratch]` says. It changes no value.
    pub scratch: Option<usize>,
    /// Use `..`, compound assignment and ranges without `in` wherever they mean the same.
    pub terse: bool,
    pub body: Vec<Stmt>,
    pub results: Vec<(Ty, Expr)>,
}

impl Kernel {
    pub fn operands(&self) -> impl Iterator<Item = &Array> {
        self.arrays.iter().filter(|array| array.is_operand())
    }

    /// Visits the root of every expression, those of stages and helpers last.
    pub fn roots_mut(&mut self) -> Vec<&mut Expr> {
        let mut roots: Vec<_> = self.body.iter_mut().flat_map(Stmt::roots_mut).collect();
        roots.extend(self.results.iter_mut().map(|result| &mut result.1));
        roots.extend(self.callees.iter_mut().map(|callee| &mut callee.body));
        roots
    }
}

/// An index of a loop or a reduction. Its two bounds are kept beside it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Binder {
    pub var: usize,
    pub inclusive: bool,
    /// Whether the bounds depend on data.
    pub data: bool,
}

#[derive(Clone, Debug)]
pub enum Stmt {
    /// `target` is an element or a view. `fresh` are the indices that it loops over.
    Store {
        target: Expr,
        fresh: Vec<usize>,
        value: Expr,
        ty: Ty,
    },
    /// Several names take as many values, or the indices of one `argmin` or `argmax`.
    Let {
        vars: Vec<usize>,
        values: Vec<Expr>,
    },
    LetMut {
        var: usize,
        ty: Ty,
        value: Expr,
    },
    /// Declares an array, and fills it by this `Store`.
    Local(Box<Stmt>),
    Stage(usize),
    While {
        condition: Expr,
        body: Vec<Stmt>,
    },
    Exit(Exit),
    For {
        binders: Vec<Binder>,
        bounds: Vec<Expr>,
        body: Vec<Stmt>,
    },
    If {
        condition: Expr,
        then: Vec<Stmt>,
        otherwise: Vec<Stmt>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Break,
    Continue,
}

/// What a loop within an expression does where its condition holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Early {
    Exit(Exit),
    /// As a `break`, but spelled as a `while` with a counter. The index is not used.
    While,
}

impl Stmt {
    pub fn roots_mut(&mut self) -> Vec<&mut Expr> {
        match self {
            Self::Store { target, value, .. } => vec![target, value],
            Self::Let { values, .. } => values.iter_mut().collect(),
            Self::LetMut { value, .. } => vec![value],
            Self::Local(fill) => fill.roots_mut(),
            Self::Stage(_) | Self::Exit(_) => Vec::new(),
            Self::While { condition, body } => std::iter::once(condition)
                .chain(body.iter_mut().flat_map(Self::roots_mut))
                .collect(),
            Self::For { bounds, body, .. } => {
                bounds.iter_mut().chain(body.iter_mut().flat_map(Self::roots_mut)).collect()
            }
            Self::If { condition, then, otherwise } => {
                let arms = then.iter_mut().chain(otherwise).flat_map(Self::roots_mut);
                std::iter::once(condition).chain(arms).collect()
            }
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binary {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    Shl,
    Shr,
    And,
    Or,
    Xor,
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
    AndThen,
    OrElse,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Function {
    Min,
    Max,
    Clamp,
    Abs,
    AbsDiff,
    DivFloor,
    ModFloor,
    DivTrunc,
    Round,
    Floor,
    Ceil,
    Trunc,
    Sqrt,
    Exp,
    Ln,
    Log10,
    Pow,
    Sin,
    Cos,
    Tanh,
    Atan2,
    Fma,
    Tan,
    Asin,
    Acos,
    Atan,
    Log2,
    CountOnes,
    Isqrt,
    Ilog2,
    /// `extern fn scramble(x: u8) -> u8`.
    Scramble,
    /// `extern fn halve(x: f32) -> f32`.
    Halve,
    /// `extern fn fickle(x: u8) -> u8`, which returns something else on each call. It stands only
    /// where the kernel's result is the same whatever it returns.
    Fickle,
    /// `extern fn random(x: u8) -> u8`, which does too. It stands anywhere, and leaves results open.
    Random,
}

impl Function {
    /// Those that the harness defines, with the type that each takes and gives.
    pub const OUTSIDE: [(Self, Ty); 4] = [
        (Self::Scramble, Ty::U8),
        (Self::Halve, Ty::F32),
        (Self::Fickle, Ty::U8),
        (Self::Random, Ty::U8),
    ];

    pub fn is_outside(self) -> bool {
        Self::OUTSIDE.iter().any(|outside| outside.0 == self)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reduction {
    Sum,
    Prod,
    Min,
    Max,
    Nanmin,
    Nanmax,
    Mean,
    Count,
    Any,
    All,
    Argmin,
    Argmax,
    Median,
    Var,
    Std,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Border {
    Edge,
    Reflect,
    Periodic,
    Symmetric,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subscript {
    Slice {
        start: Option<i64>,
        stop: Option<i64>,
        step: i64,
    },
    /// `var + start:var + stop`
    Window {
        var: usize,
        start: i64,
        stop: i64,
    },
    /// A slice whose parts are variables.
    Chosen {
        start: Option<usize>,
        stop: Option<usize>,
        step: Option<usize>,
    },
    Index(i64),
    /// An index that is a variable.
    Row(usize),
    NewAxis,
}

impl Subscript {
    pub const ALL: Self = Self::Slice { start: None, stop: None, step: 1 };
}

#[derive(Clone, Debug, PartialEq)]
pub enum Op {
    Int(i128),
    Float(f64),
    Bool(bool),
    /// Another way to write the literal beneath it, such as `u8::MAX`.
    Spelled(String),
    Var(usize),
    Size(usize),
    Array(usize),
    /// A stage with a shape, which is an array. One with none is used by `Apply`.
    Stage(usize),
    Neg,
    Not,
    Binary(Binary),
    Call(Function),
    Apply(usize),
    If,
    /// Without `spelled`, the language makes these conversions or finds their type by itself.
    Cast {
        ty: Ty,
        spelled: bool,
    },
    Sat {
        ty: Ty,
        spelled: bool,
    },
    Wrap {
        ty: Ty,
        spelled: bool,
    },
    /// An array, then one index for each axis.
    At,
    /// An array, then a whole array of indices for each axis.
    Gather,
    Border(Border),
    Pad,
    Inside,
    /// Two bounds for each binder, then the term.
    Reduce(Reduction, Vec<Binder>),
    /// Over these axes, or over all if there are none.
    ReduceArray(Reduction, Vec<usize>),
    /// Two bounds, the first value of each variable, and what each is assigned in turn. It gives the
    /// first variable. With `early`, a condition comes last, which each iteration starts with.
    Fold {
        binder: Binder,
        variables: Vec<usize>,
        ty: Ty,
        early: Option<Early>,
    },
    /// `[a, b, c]`
    List,
    /// An array and a mask. Beside others like it, it is the whole of a reduction's term or of a store.
    Masked,
    /// A call of a function of arrays, with its body beneath. With indices, the body is that of a
    /// stage which has the shape of the first argument.
    Function(Vec<usize>),
    /// An argument of the nearest `Function` above, in the place of its parameter. It has this rank.
    Argument(usize),
    /// One subscript for each axis, besides the new ones.
    Cut(Vec<Subscript>),
    Transpose(Vec<usize>),
    /// An integer whose values the interpreter records. Its spelling makes the compiler refuse
    /// the kernel, and so state the range that it computed.
    Probe,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Expr {
    pub op: Op,
    pub kind: Kind,
    pub args: Vec<Expr>,
}

impl Expr {
    pub fn new(op: Op, kind: Kind, args: Vec<Self>) -> Self {
        Self { op, kind, args }
    }

    pub fn leaf(op: Op, kind: Kind) -> Self {
        Self::new(op, kind, Vec::new())
    }

    pub fn int(value: impl Into<i128>) -> Self {
        Self::leaf(Op::Int(value.into()), Kind::Int)
    }

    pub fn index(var: usize) -> Self {
        Self::leaf(Op::Var(var), Kind::Int)
    }

    pub fn under(self, op: Op, kind: Kind) -> Self {
        Self::new(op, kind, vec![self])
    }

    pub fn call(function: Function, args: Vec<Self>) -> Self {
        Self::new(Op::Call(function), args[0].kind, args)
    }

    pub fn binary(self, op: Binary, other: Self) -> Self {
        use Binary::*;
        let kind = if matches!(op, Eq | Ne | Lt | Le | Gt | Ge) { Kind::Bool } else { self.kind };
        Self::new(Op::Binary(op), kind, vec![self, other])
    }

    /// `Σ factor * term + offset`, as one would write it.
    pub fn affine(terms: impl IntoIterator<Item = (Self, i64)>, offset: i64) -> Self {
        let scaled = terms.into_iter().map(|(term, factor)| match factor.abs() {
            1 => (term, factor),
            size => (Self::int(size).binary(Binary::Mul, term), factor),
        });
        let constant = (offset != 0).then(|| (Self::int(offset.abs()), offset));
        let total = scaled.chain(constant).fold(None, |total: Option<Self>, (term, sign)| {
            Some(match total {
                Some(total) => total.binary(if sign < 0 { Binary::Sub } else { Binary::Add }, term),
                None if sign < 0 => term.under(Op::Neg, Kind::Int),
                None => term,
            })
        });
        total.unwrap_or(Self::int(0))
    }

    pub fn contains(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self) || self.args.iter().any(|arg| arg.contains(test))
    }

    /// The outermost parts that `test` accepts, from left to right.
    pub fn find_all(&self, test: &impl Fn(&Op) -> bool) -> Vec<&Self> {
        if test(&self.op) {
            vec![self]
        } else {
            self.args.iter().flat_map(|arg| arg.find_all(test)).collect()
        }
    }

    /// The arguments of an [`Op::Function`].
    pub fn arguments(&self) -> Vec<&Self> {
        self.args[0].find_all(&|op| matches!(op, Op::Argument(_)))
    }

    /// The mask that this term or destination selects by, outside any reduction of its own.
    pub fn mask(&self) -> Option<&Self> {
        let found =
            self.find_all(&|op| matches!(op, Op::Masked | Op::ReduceArray(..) | Op::Reduce(..)));
        found.into_iter().find(|part| part.op == Op::Masked).map(|masked| &masked.args[1])
    }

    pub fn is_negative_literal(&self) -> bool {
        matches!(
            (&self.op, &self.args[..]),
            (Op::Int(..0), _) | (Op::Neg, [Self { op: Op::Int(1..), .. }])
        )
    }

    pub fn uses(&self, var: usize) -> bool {
        self.contains(&|part| part.op == Op::Var(var))
    }

    /// The path to every node, parents first.
    pub fn paths(&self) -> Vec<Vec<usize>> {
        let below = self.args.iter().enumerate().flat_map(|(place, arg)| {
            arg.paths().into_iter().map(move |path| [vec![place], path].concat())
        });
        std::iter::once(Vec::new()).chain(below).collect()
    }

    pub fn descend(&mut self, path: &[usize]) -> &mut Self {
        path.iter().fold(self, |node, &place| &mut node.args[place])
    }
}
