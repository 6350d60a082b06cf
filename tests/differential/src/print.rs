//! The text of a kernel, as the macro takes it.

use crate::inference::is_inferred;
use crate::tree::*;
use std::cell::{Cell, RefCell};
use std::fmt::Debug;

/// What the spelling of [`Op::Probe`] adds to its value, so that it fits no type.
pub const PROBE_OFFSET: i128 = 1 << 110;

/// The body of an `ndkernel!` invocation that defines `kernel`, with `KERNEL_PLAN`.
pub fn source(kernel: &Kernel) -> String {
    Printer::new(kernel).items()
}

/// The constants that [`source`] expects in the surrounding scope.
pub fn outside_constants(kernel: &Kernel) -> String {
    let constant =
        |size: &SizeName| Some(format!("const {}: usize = {};\n", size.name, size.outside?));
    let (printer, mut text) =
        (Printer::new(kernel), String::from_iter(kernel.sizes.iter().filter_map(constant)));
    for (var, ty, value) in
        kernel.constants.iter().filter(|constant| kernel.outside.contains(&constant.0))
    {
        text += &format!(
            "#[allow(dead_code)] const {}: {} = {};\n",
            kernel.vars[*var],
            word(ty),
            printer.expr(value)
        );
    }
    for Array { name, ty, axes, role, .. } in &kernel.arrays {
        let Role::Static(values) = role else { continue };
        let ty =
            axes.iter().rev().fold(word(ty), |inner, axis| format!("[{inner}; {}]", axis.offset));
        text += &format!(
            "#[allow(dead_code)] static {name}: {ty} = {};\n",
            printer.table(values, axes)
        );
    }
    text
}

/// The name of a type, a function or a reduction: `AbsDiff` is `abs_diff`.
pub fn word(variant: impl Debug) -> String {
    let mut word = String::new();
    for letter in format!("{variant:?}").chars() {
        if letter.is_uppercase() && !word.is_empty() {
            word.push('_');
        }
        word.push(letter.to_ascii_lowercase());
    }
    word
}

fn list(items: impl IntoIterator<Item = String>) -> String {
    Vec::from_iter(items).join(", ")
}

fn tuple(items: impl ExactSizeIterator<Item = String>) -> String {
    if items.len() == 1 { list(items) } else { format!("({})", list(items)) }
}

const LOOSEST: u8 = 0;
const COMPARISON: u8 = 3;
const BOUND: u8 = 5;
const CAST: u8 = 10;
const PREFIX: u8 = 11;
const ATOM: u8 = 12;

fn operator(op: Binary) -> (&'static str, u8) {
    use Binary::*;
    match op {
        OrElse => ("||", 1),
        AndThen => ("&&", 2),
        Eq => ("==", COMPARISON),
        Ne => ("!=", COMPARISON),
        Lt => ("<", COMPARISON),
        Le => ("<=", COMPARISON),
        Gt => (">", COMPARISON),
        Ge => (">=", COMPARISON),
        Or => ("|", 4),
        Xor => ("^", 5),
        And => ("&", 6),
        Shl => ("<<", 7),
        Shr => (">>", 7),
        Add => ("+", 8),
        Sub => ("-", 8),
        Mul => ("*", 9),
        Div => ("/", 9),
        Rem => ("%", 9),
    }
}

struct Printer<'a> {
    kernel: &'a Kernel,
    /// The sizes, arrays, variables and functions that have been printed.
    mentioned: RefCell<Vec<Op>>,
    /// The text of each function of arrays so far, from its parameters on.
    functions: RefCell<Vec<String>>,
    /// The arguments of the function whose body is being printed.
    arguments: RefCell<Vec<Expr>>,
    /// Whether the text in hand is that of an item, which stands in the module if there is one.
    is_in_item: Cell<bool>,
}

impl<'a> Printer<'a> {
    fn new(kernel: &'a Kernel) -> Self {
        let (mentioned, functions, arguments, is_in_item) = Default::default();
        Self { kernel, mentioned, functions, arguments, is_in_item }
    }

    /// How the text in hand names an item.
    fn path(&self, item: &str) -> String {
        if self.kernel.has_module && !self.is_in_item.get() {
            format!("shared::{item}")
        } else {
            item.into()
        }
    }

    /// Defines the function of arrays that `call` is, and gives the call.
    fn function(&self, call: &Expr, indices: &[usize]) -> String {
        let arguments = call.arguments();
        let ranks =
            arguments.iter().map(|arg| if let Op::Argument(rank) = arg.op { rank } else { 0 });
        let sizes = list((0..ranks.clone().max().unwrap_or(0)).map(|axis| format!("S{axis}")));
        let sizes = if self.kernel.terse && indices.is_empty() { ".." } else { &sizes };
        let parameter = |(at, rank)| {
            if rank == 0 { format!("p{at}: _") } else { format!("p{at}: &[_; {sizes}]") }
        };
        let outer = (
            self.is_in_item.replace(true),
            self.arguments.replace(arguments.iter().copied().cloned().collect()),
        );
        let mut body = self.expr(&call.args[0]);
        self.is_in_item.set(outer.0);
        self.arguments.replace(outer.1);
        if !indices.is_empty() {
            let ranges = indices
                .iter()
                .enumerate()
                .map(|(axis, &var)| format!("{} in 0..S{axis}", self.kernel.vars[var]));
            body = format!("let out[{}] = {body}; out", list(ranges));
        }
        let given = list(arguments.iter().map(|arg| self.expr(&arg.args[0])));
        let mut functions = self.functions.borrow_mut();
        functions.push(format!(
            "({}) -> [_; {sizes}] {{ {body} }}",
            list(ranks.enumerate().map(parameter))
        ));
        format!("{}({given})", self.path(&format!("function{}", functions.len() - 1)))
    }

    fn mentions(&self, op: Op) -> bool {
        self.mentioned.borrow().contains(&op)
    }

    fn items(&self) -> String {
        let kernel = self.kernel;
        let mut body = self.block(&kernel.body, 1);
        if !kernel.results.is_empty() {
            let results = kernel.results.iter().map(|result| self.expr(&result.1));
            body += &format!("    {}\n", tuple(results));
        }
        let mut text = self.definitions();
        text += "#[explain]\n";
        if kernel.ordered {
            text += "#[ordered]\n";
        }
        if let Some(bytes) = kernel.scratch {
            text += &format!("#[scratch({bytes})]\n");
        }
        if body.contains("for ") {
            text += "#[allow(strided_walk)]\n";
        }
        let (header, signature) = self.signature();
        format!("{header}\n{text}pub fn kernel{signature} {{\n{body}}}\n")
    }

    /// The items that the kernel has mentioned.
    fn definitions(&self) -> String {
        let kernel = self.kernel;
        self.is_in_item.set(true);
        let functions = self.functions.take().into_iter().enumerate();
        let mut items =
            Vec::from_iter(functions.map(|(at, text)| format!("fn function{at}{text}")));
        for (id, callee) in kernel.callees.iter().enumerate() {
            if let Some(returns) = callee.returns.filter(|_| self.mentions(Op::Apply(id))) {
                let typed =
                    |&(var, ty): &(usize, Ty)| format!("{}: {}", kernel.vars[var], word(ty));
                let (parameters, returns) =
                    (list(callee.parameters.iter().map(typed)), word(returns));
                let (name, body) = (&callee.name, self.expr(&callee.body));
                items.push(format!("fn {name}({parameters}) -> {returns} {{ {body} }}"));
            }
        }
        for (function, ty) in Function::OUTSIDE.map(|(function, ty)| (function, word(ty))) {
            if self.mentions(Op::Call(function)) {
                items.push(format!("extern fn {}(x: {ty}) -> {ty};", word(function)));
            }
        }
        for (var, ty, value) in kernel.constants.iter().filter(|c| self.mentions(Op::Var(c.0))) {
            let (name, ty) = (&kernel.vars[*var], word(ty));
            items.push(match kernel.outside.contains(var) {
                true => format!("extern const {name}: {ty};"),
                false => format!("const {name}: {ty} = {};", self.expr(value)),
            });
        }
        for (_, array) in
            kernel.arrays.iter().enumerate().filter(|(id, _)| self.mentions(Op::Array(*id)))
        {
            let name = &array.name;
            items.extend(match &array.role {
                Role::Table(values) => Some(format!(
                    "const {name}: {} = {};",
                    self.array_type(array),
                    self.table(values, &array.axes)
                )),
                Role::Static(_) => {
                    Some(format!("extern static {name}: {};", self.array_type(array)))
                }
                _ => None,
            });
        }
        let each =
            |lead: &str| String::from_iter(items.iter().map(|item| format!("{lead}{item}\n")));
        if kernel.has_module {
            format!("mod shared {{\n{}}}\n", each("    pub "))
        } else {
            each("")
        }
    }

    fn table(&self, values: &[Expr], axes: &[Size]) -> String {
        let Some(length) = axes.first().and_then(Size::as_literal) else {
            return self.expr(&values[0]);
        };
        let rows = values.chunks(values.len() / length as usize);
        format!("[{}]", list(rows.map(|row| self.table(row, &axes[1..]))))
    }

    fn array_type(&self, array: &Array) -> String {
        let axis = |size: &Size| match size.divisor {
            1 => self.expr(&size.to_expr()),
            divisor => {
                let whole = Size { divisor: 1, ..size.clone() };
                format!("{} / {divisor}", self.within(&whole.to_expr(), ATOM))
            }
        };
        format!("[{}; {}]", word(array.ty), list(array.axes.iter().map(axis)))
    }

    fn where_clause(&self) -> String {
        let kernel = self.kernel;
        let name = |id| self.expr(&Size::named(id).to_expr());
        let mut bounds = Vec::new();
        for (id, size) in kernel.sizes.iter().enumerate() {
            bounds.extend(size.least.map(|least| format!("{} >= {least}", name(id))));
            bounds.extend(size.most.map(|most| format!("{} <= {most}", name(id))));
        }
        let product = |(a, b, most)| format!("{} * {} <= {most}", name(a), name(b));
        bounds.extend(kernel.product_bound.map(product));
        for parameter in &kernel.parameters {
            let (name, limits) = (&kernel.vars[parameter.var], parameter.ty.limits());
            let (least, most) = parameter.bounds.unwrap_or(limits);
            bounds.extend((least > limits.0).then(|| format!("{name} > {}", least - 1)));
            bounds.extend((most < limits.1).then(|| format!("{name} < {}", most + 1)));
        }
        if bounds.is_empty() { String::new() } else { format!("\nwhere {}", list(bounds)) }
    }

    fn signature(&self) -> (String, String) {
        let kernel = self.kernel;
        let bounds = self.where_clause();
        let first = kernel.operands().next().expect("a kernel has an operand");
        let all_names = Vec::from_iter((0..kernel.sizes.len()).map(Size::named));
        let anonymous =
            |id: usize| kernel.sizes[id].outside.is_none() && !self.mentions(Op::Size(id));
        let dots = kernel.terse
            && (0..kernel.sizes.len()).all(anonymous)
            && kernel.operands().all(|array| array.axes == all_names);
        let operands = kernel.operands().map(|array| {
            let borrow = if array.role == Role::Output { "&mut " } else { "&" };
            let ty =
                if dots { format!("[{}; ..]", word(array.ty)) } else { self.array_type(array) };
            let own = (array.layout != first.layout).then(|| format!(" as {:?}", array.layout));
            format!("{}: {borrow}{ty}{}", array.name, own.unwrap_or_default())
        });
        let scalars = kernel.parameters.iter().map(|&Parameter { var, ty, mutable, .. }| {
            format!("{}{}: {}", if mutable { "mut " } else { "" }, kernel.vars[var], word(ty))
        });
        let mut signature = format!("({})", list(operands.chain(scalars)));
        if !kernel.results.is_empty() {
            signature +=
                &format!(" -> {}", tuple(kernel.results.iter().map(|result| word(result.0))));
        }
        let header = match (dots, first.layout) {
            (false, Layout::Pitched) => String::new(),
            (_, layout) => format!("<{}, {layout:?}>", first.axes.len()),
        };
        (header, signature + &bounds)
    }

    fn block(&self, block: &[Stmt], depth: usize) -> String {
        let line = |stmt| format!("{}{}\n", "    ".repeat(depth), self.stmt(stmt, depth));
        block.iter().map(line).collect()
    }

    fn stmt(&self, stmt: &Stmt, depth: usize) -> String {
        let vars = &self.kernel.vars;
        let braced =
            |block| format!("{{\n{}{}}}", self.block(block, depth + 1), "    ".repeat(depth));
        match stmt {
            Stmt::Store { target, value, .. } => self.store(target, value),
            Stmt::Let { vars: names, values }
                if let [Expr { op: Op::Sat { ty, .. } | Op::Wrap { ty, .. }, .. }] = values[..] =>
            {
                format!("let {}: {} = {};", vars[names[0]], word(ty), self.expr(&values[0]))
            }
            Stmt::Let { vars: names, values } => {
                let names = tuple(names.iter().map(|&var| vars[var].clone()));
                format!("let {names} = {};", tuple(values.iter().map(|value| self.expr(value))))
            }
            Stmt::LetMut { var, ty, value } => {
                format!("let mut {}: {} = {};", vars[*var], word(ty), self.expr(value))
            }
            Stmt::Local(fill) => {
                let Stmt::Store { target: Expr { op: Op::Array(id), .. }, value, .. } = &**fill
                else {
                    panic!("{fill:?} fills no array")
                };
                let array = &self.kernel.arrays[*id];
                format!(
                    "let mut {}: {} = {};",
                    array.name,
                    self.array_type(array),
                    self.expr(value)
                )
            }
            Stmt::While { condition, body } => {
                format!("while {} {}", self.within(condition, 1), braced(body))
            }
            Stmt::Exit(exit) => format!("{};", word(exit)),
            Stmt::Stage(id) => {
                let Callee { name, parameters, shape, body, .. } = &self.kernel.callees[*id];
                let range = |axis: usize| {
                    shape.get(axis).map(|size| format!(" in 0..{}", self.expr(&size.to_expr())))
                };
                let index = |(axis, index): (usize, &(usize, Ty))| {
                    vars[index.0].clone() + &range(axis).unwrap_or_default()
                };
                let indices = list(parameters.iter().enumerate().map(index));
                format!("let {name}[{indices}] = {};", self.expr(body))
            }
            Stmt::For { binders, bounds, body } => {
                format!("for {} {}", self.binders(binders, bounds, body), braced(body))
            }
            Stmt::If { condition, then, otherwise } if otherwise.is_empty() => {
                format!("if {} {}", self.within(condition, 1), braced(then))
            }
            Stmt::If { condition, then, otherwise } => {
                format!(
                    "if {} {} else {}",
                    self.within(condition, 1),
                    braced(then),
                    braced(otherwise)
                )
            }
        }
    }

    fn store(&self, target: &Expr, value: &Expr) -> String {
        let is_array = match target.op {
            Op::Var(var) => self.kernel.vars[var].starts_with(NAMED_ARRAY),
            _ => matches!(target.op, Op::Array(_)),
        };
        let whole = if is_array { "[..]" } else { "" };
        let left = self.expr(target) + whole;
        let (open, inner, close) = match value.op {
            Op::Sat { spelled: false, .. } => ("sat(", &value.args[0], ")"),
            Op::Wrap { spelled: false, .. } => ("wrap(", &value.args[0], ")"),
            _ => ("", value, ""),
        };
        match inner.op {
            Op::Binary(op)
                if self.kernel.terse && inner.args[0] == *target && operator(op).1 > COMPARISON =>
            {
                format!("{open}{left} {}= {}{close};", operator(op).0, self.expr(&inner.args[1]))
            }
            _ => format!("{left} = {};", self.expr(value)),
        }
    }

    /// `args` are the bounds, and then a reduction's term.
    fn binders(&self, binders: &[Binder], args: &[Expr], block: &[Stmt]) -> String {
        list(binders.iter().enumerate().map(|(place, &binder)| {
            let (name, (bounds, later)) =
                (&self.kernel.vars[binder.var], args[2 * place..].split_at(2));
            if self.kernel.terse && is_inferred(self.kernel, binder, bounds, later, block) {
                return name.clone();
            }
            let dots = if binder.inclusive { "..=" } else { ".." };
            let bound = |bound: &Expr| {
                let text = self.within(bound, BOUND);
                if text.contains('{') { format!("({text})") } else { text }
            };
            format!("{name} in {}{dots}{}", bound(&bounds[0]), bound(&bounds[1]))
        }))
    }

    fn subscript(&self, subscript: &Subscript) -> String {
        let bound = |bound: Option<i64>| bound.map(|at| at.to_string()).unwrap_or_default();
        match *subscript {
            Subscript::NewAxis => "None".into(),
            Subscript::Window { var, start, stop } => {
                let [start, stop] =
                    [start, stop].map(|by| self.expr(&Expr::affine([(Expr::index(var), 1)], by)));
                format!("{start}:{stop}")
            }
            Subscript::Chosen { start, stop, step } => {
                let name = |var: Option<usize>| var.map_or("", |var| &self.kernel.vars[var]);
                [start, stop, step].map(name).join(":")
            }
            Subscript::Index(at) => at.to_string(),
            Subscript::Row(var) => self.kernel.vars[var].clone(),
            Subscript::Slice { start, stop, step: 1 } => {
                format!("{}:{}", bound(start), bound(stop))
            }
            Subscript::Slice { start, stop, step } => {
                format!("{}:{}:{step}", bound(start), bound(stop))
            }
        }
    }

    fn expr(&self, expr: &Expr) -> String {
        self.within(expr, LOOSEST)
    }

    /// Adds only the parentheses that Rust's precedence needs, so that it is tested too.
    fn within(&self, expr: &Expr, least: u8) -> String {
        let (text, strength) = self.spell(expr);
        if strength < least { format!("({text})") } else { text }
    }

    fn spell(&self, expr: &Expr) -> (String, u8) {
        let (kernel, args) = (self.kernel, &expr.args);
        if let Op::Var(_) | Op::Size(_) | Op::Array(_) | Op::Call(_) | Op::Apply(_) = expr.op {
            self.mentioned.borrow_mut().push(expr.op.clone());
        }
        let all = |args: &[Expr]| list(args.iter().map(|arg| self.expr(arg)));
        let call = |name: &str| (format!("{name}({})", all(args)), ATOM);
        let postfix = |text: String| (self.within(&args[0], ATOM) + &text, ATOM);
        match &expr.op {
            Op::Int(value) => (value.to_string(), PREFIX),
            Op::Float(value) if expr.kind == Kind::F32 => (format!("{:?}", *value as f32), PREFIX),
            Op::Float(value) => (format!("{value:?}"), PREFIX),
            Op::Bool(value) => (value.to_string(), ATOM),
            Op::Spelled(text) => (text.clone(), ATOM),
            Op::Var(var) if kernel.constants.iter().any(|constant| constant.0 == *var) => {
                (self.path(&kernel.vars[*var]), ATOM)
            }
            Op::Var(var) => (kernel.vars[*var].clone(), ATOM),
            Op::Size(id) => match &kernel.sizes[*id] {
                SizeName { name, outside: Some(_), .. } => (format!("{{{name}}}"), ATOM),
                SizeName { name, .. } => (name.clone(), ATOM),
            },
            Op::Array(id) => match &kernel.arrays[*id] {
                Array { name, role: Role::Table(_) | Role::Static(_), .. } => {
                    (self.path(name), ATOM)
                }
                Array { name, .. } => (name.clone(), ATOM),
            },
            Op::List => (format!("[{}]", all(args)), ATOM),
            Op::Function(indices) => (self.function(expr, indices), ATOM),
            Op::Argument(_) => {
                // An argument with a NaN in it does not equal itself.
                let is_it = |arg: &Expr| format!("{arg:?}") == format!("{expr:?}");
                let at = self.arguments.borrow().iter().position(is_it);
                (format!("p{}", at.expect("it is within its function")), ATOM)
            }
            Op::Neg => (format!("-{}", self.within(&args[0], PREFIX)), PREFIX),
            Op::Not => (format!("!{}", self.within(&args[0], PREFIX)), PREFIX),
            Op::Binary(op) => {
                let (symbol, strength) = operator(*op);
                let mut left = self.within(&args[0], strength + u8::from(strength == COMPARISON));
                // Rust reads `x as u8 < y` as the start of generic arguments.
                if symbol.starts_with('<') && left.rsplit(' ').nth(1) == Some("as") {
                    left = format!("({left})");
                }
                (format!("{left} {symbol} {}", self.within(&args[1], strength + 1)), strength)
            }
            Op::Call(function @ (Function::Min | Function::Max))
                if kernel.terse && args[0].op == expr.op =>
            {
                (format!("{}({}, {})", word(function), all(&args[0].args), all(&args[1..])), ATOM)
            }
            Op::Call(function) if function.is_outside() => call(&self.path(&word(function))),
            Op::Call(function) => call(&word(function)),
            Op::Stage(id) => (kernel.callees[*id].name.clone(), ATOM),
            Op::Apply(id) => match &kernel.callees[*id] {
                Callee { name, returns: Some(_), .. } => call(&self.path(name)),
                Callee { name, .. } => (format!("{name}[{}]", all(args)), ATOM),
            },
            Op::If => {
                let (condition, then) = (self.within(&args[0], 1), self.expr(&args[1]));
                let otherwise = match (&args[2].op, self.expr(&args[2])) {
                    (Op::If, chained) => chained,
                    (_, value) => format!("{{ {value} }}"),
                };
                (format!("if {condition} {{ {then} }} else {otherwise}"), LOOSEST)
            }
            Op::Cast { spelled: false, .. } => self.spell(&args[0]),
            Op::Cast { ty, .. } => {
                (format!("{} as {}", self.within(&args[0], CAST), word(ty)), CAST)
            }
            Op::Sat { spelled: false, .. } => call("sat"),
            Op::Sat { ty, .. } => call(&format!("sat::<{}>", word(ty))),
            Op::Wrap { spelled: false, .. } => call("wrap"),
            Op::Wrap { ty, .. } => call(&format!("wrap::<{}>", word(ty))),
            Op::At | Op::Gather | Op::Masked => postfix(format!("[{}]", all(&args[1..]))),
            Op::Border(border) => call(&word(border)),
            Op::Pad => call("pad"),
            Op::Inside => call("inside"),
            Op::Reduce(reduction, binders) => {
                let (binders, term) =
                    (self.binders(binders, args, &[]), all(&args[args.len() - 1..]));
                (format!("{}(|{binders}| {term})", word(reduction)), ATOM)
            }
            Op::Fold { binder, variables, ty, early } => {
                let each = |lead: &str, ty: &str, values: &[Expr]| {
                    let set = |(&var, value): (&usize, _)| {
                        format!("{lead}{}{ty} = {}; ", kernel.vars[var], self.expr(value))
                    };
                    String::from_iter(variables.iter().zip(values).map(set))
                };
                let starts = each("let mut ", &format!(": {}", word(ty)), &args[2..]);
                let steps = each("", "", &args[2 + variables.len()..]);
                let (over, condition) = (
                    || self.binders(&[*binder], args, &[]),
                    || self.within(&args[args.len() - 1], ATOM),
                );
                let repeated = match early {
                    None => format!("for {} {{ {steps}}}", over()),
                    Some(Early::Exit(exit)) => format!(
                        "for {} {{ if {} {{ {}; }} {steps}}}",
                        over(),
                        condition(),
                        word(exit)
                    ),
                    Some(Early::While) => {
                        let (left, count) = (format!("left{}", binder.var), self.expr(&args[1]));
                        format!(
                            "let mut {left}: u8 = {count}; while {left} > 0 && !{} {{ {left} -= 1; {steps}}}",
                            condition()
                        )
                    }
                };
                (format!("{{ {starts}{repeated} {} }}", kernel.vars[variables[0]]), LOOSEST)
            }
            Op::ReduceArray(reduction, axes) if axes.is_empty() => call(&word(reduction)),
            Op::ReduceArray(reduction, axes) => {
                let axes = tuple(axes.iter().map(usize::to_string));
                (format!("{}({}, axis = {axes})", word(reduction), all(args)), ATOM)
            }
            Op::Cut(subscripts) => match &subscripts[..] {
                [Subscript::ALL, Subscript::ALL, last] if kernel.terse => {
                    postfix(format!("[..., {}]", self.subscript(last)))
                }
                [first @ (Subscript::Slice { .. } | Subscript::Row(_)), Subscript::ALL]
                    if kernel.terse =>
                {
                    postfix(format!("[{}]", self.subscript(first)))
                }
                _ => postfix(format!(
                    "[{}]",
                    list(subscripts.iter().map(|each| self.subscript(each)))
                )),
            },
            Op::Transpose(order) if order.iter().rev().is_sorted() => postfix(".T".into()),
            Op::Transpose(order) => {
                postfix(format!(".transpose({})", list(order.iter().map(usize::to_string))))
            }
            Op::Probe => {
                let value = self.within(&args[0], ATOM);
                (format!("(({value} + {PROBE_OFFSET}) as u8)"), ATOM)
            }
        }
    }
}
