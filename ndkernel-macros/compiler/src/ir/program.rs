//! Statements, and the things that a kernel names.

use super::{ArrayId, Dep, Elem, Graph, IndexId, Layout, LocalId, NodeId, Op, Range, Ty};
use crate::diagnostics::Loc;
use std::collections::BTreeSet;

#[derive(Clone, Debug)]
pub struct Input {
    pub name: String,
    pub source: Source,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    /// The parameter at this position, as it was passed.
    Argument(usize, Elem),
    /// The length of an axis, as it was passed.
    Length(ArrayId, usize),
    /// The stride of an axis, in bytes.
    Stride(ArrayId, usize),
    /// The `{CONST}` at this position among the kernel's.
    Outside(usize),
    /// The scalar `extern const` at this position among the kernel's outside items.
    Constant(usize, Elem),
    /// One of the above, once the checks on the signature have narrowed its range.
    Checked(NodeId),
}

#[derive(Clone, Debug)]
pub struct Array {
    pub name: String,
    pub elem: Elem,
    pub shape: Vec<NodeId>,
    pub layout: Layout,
    pub writable: bool,
    pub storage: Storage,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Storage {
    /// The parameter at this position.
    Operand(usize),
    /// Literal nodes in row-major order, and their range.
    Table(Vec<NodeId>, Range),
    /// The `extern static` or `extern const` at this position among the kernel's outside items.
    Static(usize),
    /// A `let mut` array of the user's, on the stack.
    Local,
    /// On the stack, for values of this range. A back end may keep a tile's own in registers.
    Scratch(Range),
    /// The latest rows of a stage with this range, on the stack.
    Ring(Range),
    /// A row-major array seen with some axes merged.
    Merged(ArrayId),
    /// A pitched array whose last two axes were found to be packed.
    PackedPixels(ArrayId),
}

#[derive(Clone, Debug)]
pub struct Local {
    pub name: String,
    pub ty: Ty,
    pub range: Range,
    pub mutable: bool,
    /// For proofs: an immutable local's value, with whatever may change later made opaque.
    pub model: Option<NodeId>,
}

#[derive(Clone, Debug)]
pub struct LoopIndex {
    pub name: String,
    /// Known besides its bounds: a part of a split loop stays within the whole.
    pub limit: Range,
    /// Whether a reduction over it has a term only inside its branch.
    pub guarded: bool,
}

#[derive(Clone, Debug)]
pub struct Extern {
    pub name: proc_macro2::Ident,
    /// In the scope of the macro.
    pub path: proc_macro2::TokenStream,
    pub params: Vec<Elem>,
    pub result: Elem,
    /// For a `dbg!`, which has no path.
    pub shows: Option<Shown>,
}

/// What a `dbg!` prints beside its first argument. The others are the values of `indices`, and then
/// the position in a whole array.
#[derive(Clone, Debug)]
pub struct Shown {
    pub text: String,
    pub indices: Vec<String>,
    pub loc: Loc,
}

/// A value of the surrounding Rust.
#[derive(Clone, Debug)]
pub struct Outside {
    pub path: proc_macro2::TokenStream,
    pub kind: OutsideKind,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum OutsideKind {
    /// `{WIDTH}`, of any integer type.
    Size,
    Constant(Elem),
    /// Nested arrays of these lengths in memory, or with none a scalar there.
    Static(Elem, Vec<usize>),
}

#[derive(Clone, Debug)]
pub enum Stmt {
    /// With a guard, `value` is evaluated only if that holds, and `local` is read only then.
    Let {
        local: LocalId,
        value: NodeId,
        guard: Option<NodeId>,
    },
    /// `place` is a `Local` or a `Load` node. With `combine` this is `place = place op value`,
    /// modulo the place's type, and a loop may take its terms in any order.
    Set {
        place: NodeId,
        combine: Option<Op>,
        value: NodeId,
    },
    For(Loop),
    If {
        condition: NodeId,
        then: Vec<Stmt>,
        otherwise: Vec<Stmt>,
    },
}

#[derive(Clone, Debug)]
pub struct Loop {
    /// An `Index` node, which holds the bounds.
    pub index: NodeId,
    pub kind: LoopKind,
    pub role: Role,
    pub loc: Loc,
    pub body: Vec<Stmt>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum LoopKind {
    Reduction,
    /// Over the elements that a statement stores to.
    Elements,
    /// A `for` of the user's.
    Written,
}

/// Why the plan made a loop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Whole,
    Merged,
    Tiles,
    /// Several iterations at once, which share their inner loops.
    Jammed,
    Border,
    Interior,
    /// Over the side-by-side results in a tile.
    Lanes,
    /// Over what follows the sums of a strip, which was taken out of their loop to have lanes.
    Endings,
    /// Over what the lanes left, or one that only sets up or collects partial results.
    Remainder,
    /// The slow version of a nest, for arguments or rows that its fast version cannot take.
    Fallback,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Relation {
    Equal,
    AtLeast,
    AtMost,
}

/// `found relation expected`, which must hold unless one of `guards` is negative.
#[derive(Clone, Debug)]
pub struct EntryCheck {
    pub guards: Vec<NodeId>,
    pub found: NodeId,
    pub relation: Relation,
    pub expected: NodeId,
    pub operand: Option<String>,
    pub axis: Option<usize>,
    pub subject: String,
    pub reason: String,
    pub loc: Loc,
}

/// A check that has no closed form, and so is made at each value of some indices. It reads no data.
/// If `check.found` is a `Reduce`, it counts the iterations of further loops.
#[derive(Clone, Debug)]
pub struct IndexWalk {
    /// Where this is false, intervals have shown that the check holds.
    pub needed: NodeId,
    /// Outermost first.
    pub indices: Vec<NodeId>,
    pub check: EntryCheck,
}

/// One step of a kernel's text, as far as it binds and uses names.
#[derive(Clone, Debug)]
pub enum Rebinding {
    Open,
    Close,
    Bind(proc_macro2::Ident),
    /// A name with several meanings, and the position of the `Bind` that the kernel takes.
    Use(proc_macro2::Ident, usize),
}

pub struct Program {
    pub graph: Graph,
    /// On the arguments as passed. `Source::Checked` inputs have a value only after these.
    pub signature_checks: Vec<EntryCheck>,
    pub checks: Vec<EntryCheck>,
    pub walks: Vec<IndexWalk>,
    /// Values that the signature's checks make non-negative.
    pub known: Vec<NodeId>,
    pub outside: Vec<Outside>,
    /// For rustc to confirm that no macro's own variable has captured a name.
    pub rebindings: Vec<Rebinding>,
    /// The bytes that `#[scratch]` allows, in place of the target's default.
    pub scratch: Option<usize>,
    pub body: Vec<Stmt>,
    pub results: Vec<(NodeId, Elem)>,
}

impl Stmt {
    pub fn bind(local: LocalId, value: NodeId) -> Self {
        Self::Let { local, value, guard: None }
    }

    pub fn set(place: NodeId, value: NodeId) -> Self {
        Self::Set { place, combine: None, value }
    }

    /// The nodes of this statement alone, not those of statements inside it.
    pub fn nodes(&self) -> Vec<NodeId> {
        match self {
            Self::Let { value, guard, .. } => guard.iter().copied().chain([*value]).collect(),
            Self::Set { place, value, .. } => vec![*place, *value],
            Self::For(nest) => vec![nest.index],
            Self::If { condition, .. } => vec![*condition],
        }
    }

    pub fn as_loop(&self) -> Option<&Loop> {
        if let Self::For(nest) = self { Some(nest) } else { None }
    }

    pub fn blocks(&self) -> Vec<&Vec<Stmt>> {
        match self {
            Self::For(nest) => vec![&nest.body],
            Self::If { then, otherwise, .. } => vec![then, otherwise],
            _ => vec![],
        }
    }

    pub fn map_blocks(self, mut f: impl FnMut(Vec<Stmt>) -> Vec<Stmt>) -> Self {
        match self {
            Self::For(nest) => Self::For(Loop { body: f(nest.body), ..nest }),
            Self::If { condition, then, otherwise } => {
                Self::If { condition, then: f(then), otherwise: f(otherwise) }
            }
            other => other,
        }
    }
}

/// Every statement of `body`, outer before inner.
pub fn statements(body: &[Stmt]) -> Vec<&Stmt> {
    let mut all = Vec::new();
    for stmt in body {
        all.push(stmt);
        all.extend(stmt.blocks().into_iter().flat_map(|block| statements(block)));
    }
    all
}

pub fn loops(body: &[Stmt]) -> Vec<&Loop> {
    statements(body).into_iter().filter_map(Stmt::as_loop).collect()
}

impl Loop {
    pub fn is_innermost(&self) -> bool {
        loops(&self.body).is_empty()
    }

    /// Whether it runs too seldom to be worth any more code.
    pub fn is_slow_path(&self) -> bool {
        matches!(self.role, Role::Border | Role::Fallback)
    }

    /// A loop like this one, over another index.
    pub fn like(&self, index: NodeId, role: Role, body: Vec<Stmt>) -> Self {
        Self { index, kind: self.kind, role, loc: self.loc, body }
    }
}

impl Graph {
    pub fn index_id(&self, index: NodeId) -> IndexId {
        match self[index].op {
            Op::Index(id) => id,
            op => unreachable!("{op:?} is not a loop index"),
        }
    }

    /// Whether the bounds of none of `indices` depend on another.
    pub fn are_rectangular(&self, indices: &[NodeId]) -> bool {
        let needs = |a: NodeId, b: NodeId| a != b && self[a].depends_on(self.dep_of(b));
        !indices.iter().any(|&a| indices.iter().any(|&b| needs(a, b)))
    }

    /// What a leaf stands for, or what a store to a place changes.
    pub fn dep_of(&self, node: NodeId) -> Dep {
        self.own_dep(self[node].op).expect("a leaf or a place")
    }

    /// All that `body` declares, assigns, stores to or loops over.
    pub fn changed_by(&self, body: &[Stmt]) -> BTreeSet<Dep> {
        let changed = |stmt: &Stmt| match stmt {
            Stmt::Let { local, .. } => Some(Dep::Local(*local)),
            Stmt::Set { place, .. } => Some(self.dep_of(*place)),
            Stmt::For(nest) => Some(self.dep_of(nest.index)),
            Stmt::If { .. } => None,
        };
        statements(body).into_iter().filter_map(changed).collect()
    }

    /// All that `body` reads or writes.
    pub fn used_by(&self, body: &[Stmt]) -> BTreeSet<Dep> {
        let nodes = statements(body).into_iter().flat_map(Stmt::nodes);
        nodes.flat_map(|node| self[node].deps.iter().copied()).collect()
    }

    /// All that differs from one iteration of `nest` to the next.
    pub fn varying_in(&self, nest: &Loop) -> BTreeSet<Dep> {
        let mut varying = self.changed_by(&nest.body);
        varying.insert(self.dep_of(nest.index));
        varying
    }

    pub fn is_invariant(&self, node: NodeId, varying: &BTreeSet<Dep>) -> bool {
        !self[node].deps.iter().any(|dep| varying.contains(dep))
    }

    /// The nodes that computing `roots` needs, each once, arguments first. The bounds of an index
    /// are not among them.
    pub fn reachable(&self, roots: impl IntoIterator<Item = NodeId>) -> BTreeSet<NodeId> {
        let (mut seen, mut pending) = (BTreeSet::new(), Vec::from_iter(roots));
        while let Some(node) = pending.pop() {
            if seen.insert(node) && !matches!(self[node].op, Op::Index(_)) {
                pending.extend(self[node].args.iter());
            }
        }
        seen
    }

    /// As `reachable`, and also through the bounds of each index.
    pub fn reachable_with_bounds(
        &self,
        roots: impl IntoIterator<Item = NodeId>,
    ) -> BTreeSet<NodeId> {
        let (mut seen, mut pending) = (BTreeSet::new(), Vec::from_iter(roots));
        while let Some(node) = pending.pop() {
            if seen.insert(node) {
                pending.extend(self[node].args.iter());
            }
        }
        seen
    }

    /// Whether `node` is made of literals, outside constants and loops over those, and no argument.
    pub fn is_constant(&self, node: NodeId) -> bool {
        self.reachable_with_bounds([node]).into_iter().all(|part| match self.source(part) {
            Some(Source::Checked(passed)) => self.is_constant(passed),
            Some(source) => matches!(source, Source::Outside(_) | Source::Constant(..)),
            None => !self[part].traits.data,
        })
    }

    pub fn nodes_in(&self, body: &[Stmt]) -> BTreeSet<NodeId> {
        let roots = statements(body).into_iter().flat_map(|stmt| match stmt {
            Stmt::For(nest) => self[nest.index].args.to_vec(),
            _ => stmt.nodes(),
        });
        self.reachable(roots)
    }

    /// The `Load` nodes among `nodes`, which include the places that are stored to.
    pub fn accesses(&self, nodes: BTreeSet<NodeId>) -> Vec<NodeId> {
        nodes.into_iter().filter(|&node| matches!(self[node].op, Op::Load { .. })).collect()
    }

    pub fn array_id(&self, access: NodeId) -> ArrayId {
        match self[access].op {
            Op::Load { array, .. } => array,
            op => unreachable!("{op:?} is not an access"),
        }
    }

    pub fn array_of(&self, access: NodeId) -> &Array {
        &self.arrays[self.array_id(access).0]
    }

    /// Whether `read` is of an element that is within its array wherever its own loops run.
    pub fn is_always_inside(&self, read: NodeId) -> bool {
        let is_inside = |(&at, &size)| super::Facts::default().proves_inside(self, at, size);
        matches!(self[read].op, Op::Load { .. })
            && self[read].args.iter().zip(&self.array_of(read).shape).all(is_inside)
    }

    /// The machine type of a variable or an element.
    pub fn place_type(&self, place: NodeId) -> Elem {
        match self[place].op {
            Op::Load { .. } => self.array_of(place).elem,
            _ => self[place].elem(),
        }
    }

    /// The axes of `access` along which `index` walks. A gather through data is not a walk.
    pub fn axes_walked(&self, access: NodeId, index: NodeId) -> Vec<usize> {
        let walks = |at: NodeId| {
            let moves = |&(atom, _): &(NodeId, i128)| {
                self[atom].depends_on(self.dep_of(index))
                    && (!self[atom].traits.effectful || matches!(self[atom].op, Op::Index(_)))
            };
            self[at].linear.terms.iter().any(moves)
        };
        (0..self[access].args.len()).filter(|&axis| walks(self[access].args[axis])).collect()
    }
}
