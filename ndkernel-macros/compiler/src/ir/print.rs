//! Nodes in the kernel language's own spelling, for messages and `#[explain]`.

use super::*;
use crate::diagnostics::grouped;

/// Shared nodes are printed at each use, so long expressions are cut short.
const NODE_BUDGET: usize = 120;
const BRIEF: usize = 60;

impl Graph {
    pub fn show(&self, node: NodeId) -> String {
        Printer { graph: self, budget: NODE_BUDGET, depth: usize::MAX }.node(node, 0)
    }

    /// As much of the top of `node` as fits in part of a line.
    pub fn show_briefly(&self, node: NodeId) -> String {
        let to_depth = |depth| Printer { graph: self, budget: NODE_BUDGET, depth }.node(node, 0);
        let mut texts = (2..8).rev().map(to_depth);
        texts.find(|text| text.len() <= BRIEF).unwrap_or_else(|| to_depth(1))
    }

    pub fn name_of(&self, dep: Dep) -> &str {
        match dep {
            Dep::Array(array) => &self.arrays[array.0].name,
            Dep::Local(local) => &self.locals[local.0].name,
            Dep::Index(index) => &self.indices[index.0].name,
            Dep::Axis(_) | Dep::Opaque(_) => "_",
        }
    }

    /// `y in 0..H`
    pub fn show_range(&self, index: NodeId) -> String {
        if self.is_endless(index) {
            return format!("each {} until it stops", self.index_name(index));
        }
        let (lo, hi) = self.loop_bounds(index);
        format!("{} in {}..{}", self.index_name(index), self.show(lo), self.show(hi))
    }

    /// `M >= N, if N - 1 >= 0`
    pub fn show_check(&self, check: &EntryCheck) -> String {
        let relation = match check.relation {
            Relation::Equal => "==",
            Relation::AtLeast => ">=",
            Relation::AtMost => "<=",
        };
        let guard = |&guard: &NodeId| match self[guard].args[..] {
            [test, then, otherwise]
                if [then, otherwise].map(|arm| self[arm].op) == [Op::Int(0), Op::Int(-1)] =>
            {
                self.show(test)
            }
            _ => format!("{} >= 0", self.show(guard)),
        };
        let guards = Vec::from_iter(check.guards.iter().map(guard)).join(" and ");
        let joint = if guards.is_empty() { "" } else { ", if " };
        format!(
            "{} {relation} {}{joint}{guards}",
            self.show(check.found),
            self.show(check.expected)
        )
    }

    /// `(H, W)`, as NumPy prints a shape.
    pub fn show_shape(&self, shape: &[NodeId]) -> String {
        let sizes: Vec<_> = shape.iter().map(|&size| self.show(size)).collect();
        format!("({}{})", sizes.join(", "), if sizes.len() == 1 { "," } else { "" })
    }
}

impl Op {
    /// The operator's spelling and Rust's precedence for it.
    pub fn infix(self) -> Option<(&'static str, u8)> {
        Some(match self {
            Self::Compare(Comparison::Less) => ("<", 1),
            Self::Compare(Comparison::LessEqual) => ("<=", 1),
            Self::Compare(Comparison::Equal) => ("==", 1),
            Self::Compare(Comparison::NotEqual) => ("!=", 1),
            Self::Or => ("|", 2),
            Self::Xor => ("^", 3),
            Self::And => ("&", 4),
            Self::Shl => ("<<", 5),
            Self::Shr => (">>", 5),
            Self::Add => ("+", 6),
            Self::Sub => ("-", 6),
            Self::Mul => ("*", 7),
            Self::Div => ("/", 7),
            Self::Mod => ("%", 7),
            _ => return None,
        })
    }

    /// The operator, or else the name of the function.
    pub fn spelling(self) -> String {
        match self {
            Self::Neg => "-".into(),
            Self::Not => "!".into(),
            Self::AbsDiff => "abs_diff".into(),
            Self::Rounded(Ties::Up) => "shift_ties_up".into(),
            Self::Rounded(Ties::Away) => "shift_ties_away".into(),
            Self::DivTrunc => "div_trunc".into(),
            Self::Sat(ty) => format!("sat::<{ty}>"),
            Self::Wrap(ty) => format!("wrap::<{ty}>"),
            Self::Math(math) => math.name.into(),
            Self::Natural(function) => function.name().into(),
            Self::Border(border) => border.name().into(),
            Self::Reduce(kind) => format!("{kind:?}").to_lowercase(),
            _ => self
                .infix()
                .map_or_else(|| format!("{self:?}").to_lowercase(), |infix| infix.0.into()),
        }
    }
}

struct Printer<'a> {
    graph: &'a Graph,
    budget: usize,
    /// How many more levels of operations are spelled out.
    depth: usize,
}

impl Printer<'_> {
    fn list(&mut self, nodes: &[NodeId]) -> String {
        nodes.iter().map(|&node| self.node(node, 0)).collect::<Vec<_>>().join(", ")
    }

    /// In parentheses if it binds less tightly than `context`.
    fn node(&mut self, id: NodeId, context: u8) -> String {
        let Node { op, ref args, .. } = self.graph[id];
        let is_level = !args.is_empty() && !matches!(op, Op::Index(_) | Op::Assume(_));
        if self.budget == 0 || self.depth == 0 && is_level {
            return "..".into();
        }
        self.budget -= 1;
        self.depth -= usize::from(is_level);
        let text = self.operation(id, context);
        self.depth += usize::from(is_level);
        text
    }

    fn operation(&mut self, id: NodeId, context: u8) -> String {
        let (graph, op, args) = (self.graph, self.graph[id].op, &self.graph[id].args);
        let grouping =
            |text: String, level: u8| if level < context { format!("({text})") } else { text };
        if let Some((symbol, level)) = op.infix() {
            let left = self.node(args[0], level.max(2));
            return grouping(format!("{left} {symbol} {}", self.node(args[1], level + 1)), level);
        }
        match op {
            Op::Int(value) => grouped(value),
            Op::Bool(value) => value.to_string(),
            Op::Float(_, double) if graph[id].ty == Ty::F64 => {
                format!("{:?}", f64::from_bits(double))
            }
            Op::Float(single, _) => format!("{:?}", f32::from_bits(single)),
            Op::Input(input) => graph.inputs[input.0].name.clone(),
            Op::Index(index) => graph.indices[index.0].name.clone(),
            Op::Local(local) => graph.locals[local.0].name.clone(),
            Op::Axis(_) | Op::Opaque(..) | Op::Fold => "_".into(),
            Op::Assume(_) | Op::Project(_) => self.node(args[0], context),
            Op::Load { array, .. } => {
                format!("{}[{}]", graph.arrays[array.0].name, self.list(args))
            }
            Op::Stage { stage, .. } => {
                let Stage { name, rank, .. } = &graph.stages[stage.0];
                format!("{name}[{}]", self.list(&args[..*rank]))
            }
            Op::Neg | Op::Not => format!("{}{}", op.spelling(), self.node(args[0], 9)),
            Op::Convert => {
                grouping(format!("{} as {}", self.node(args[0], 8), graph[id].elem()), 8)
            }
            Op::Border(_) => format!("{}({})", op.spelling(), self.node(args[0], 0)),
            Op::Inside => {
                format!("inside({}, 0..{})", self.node(args[0], 0), self.node(args[1], 0))
            }
            Op::Call(function) => {
                format!("{}({})", graph.externs[function.0].name, self.list(args))
            }
            Op::Reduce(_) => {
                format!("{}(|{}| {})", op.spelling(), self.list(&args[1..]), self.node(args[0], 0))
            }
            Op::Select => {
                let [condition, then, otherwise] = [0, 1, 2].map(|at| self.node(args[at], 0));
                grouping(format!("if {condition} {{ {then} }} else {{ {otherwise} }}"), 0)
            }
            _ => format!("{}({})", op.spelling(), self.list(args)),
        }
    }
}
