//! The store of nodes, and what each node records about itself when it is made.

use super::*;
use crate::diagnostics::Loc;
use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

pub struct Graph {
    nodes: Vec<Node>,
    interned: HashMap<(Op, Rc<[NodeId]>, Ty), NodeId>,
    opaque_count: usize,
    pub inputs: Vec<Input>,
    pub arrays: Vec<Array>,
    pub locals: Vec<Local>,
    pub indices: Vec<LoopIndex>,
    pub externs: Vec<Extern>,
    pub stages: Vec<Stage>,
    /// The arrays that count as scratch, each with its place there in bytes. `plan` sets those last.
    pub scratch_offsets: BTreeMap<ArrayId, i128>,
    pub bounds: Bounds,
    /// Given to the nodes that are made next.
    pub loc: Loc,
}

impl std::ops::Index<NodeId> for Graph {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id.0]
    }
}

impl Graph {
    pub fn new(loc: Loc) -> Self {
        Self {
            nodes: Vec::new(),
            interned: HashMap::new(),
            opaque_count: 0,
            inputs: Vec::new(),
            arrays: Vec::new(),
            locals: Vec::new(),
            indices: Vec::new(),
            externs: Vec::new(),
            stages: Vec::new(),
            scratch_offsets: BTreeMap::new(),
            bounds: Bounds::default(),
            loc,
        }
    }

    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }

    /// The node for exactly this operation, with nothing simplified.
    pub(super) fn intern(&mut self, op: Op, args: &[NodeId], ty: Ty) -> NodeId {
        let key = (op, Rc::from(args), ty);
        if let Some(&id) = self.interned.get(&key) {
            return id;
        }
        let traits = self.traits(op, args);
        let bare = match op {
            Op::Assume(_) => Some(self[args[0]].bare),
            Op::Index(_) | Op::Reduce(_) | Op::Fold => None,
            _ => {
                let bare: Vec<_> = args.iter().map(|&arg| self[arg].bare).collect();
                (bare != args).then(|| self.make(op, &bare, ty))
            }
        };
        let id = NodeId(self.nodes.len());
        let node = Node {
            op,
            args: key.1.clone(),
            ty,
            range: self.initial_range(op, args, ty),
            loc: self.loc,
            deps: self.deps(op, args),
            depth: 1
                + (args.iter().chain(&self.stage_value(op)).map(|&arg| self[arg].depth))
                    .max()
                    .unwrap_or(0),
            traits,
            bare: bare.unwrap_or(id),
            linear: match bare {
                Some(bare) => self[bare].linear.clone(),
                None => Rc::new(self.linear_form(op, args, ty).unwrap_or_else(|| Linear::atom(id))),
            },
        };
        self.nodes.push(node);
        self.interned.insert(key, id);
        id
    }

    pub(super) fn own_dep(&self, op: Op) -> Option<Dep> {
        match op {
            Op::Index(id) => Some(Dep::Index(id)),
            Op::Axis(from_last) => Some(Dep::Axis(from_last)),
            Op::Opaque(serial, _) => Some(Dep::Opaque(serial)),
            Op::Local(id) => Some(Dep::Local(id)),
            Op::Load { array, .. } => Some(Dep::Array(self.owner(array))),
            _ => None,
        }
    }

    pub fn owner(&self, array: ArrayId) -> ArrayId {
        match self.arrays[array.0].storage {
            Storage::Merged(inner) | Storage::PackedPixels(inner) => self.owner(inner),
            _ => array,
        }
    }

    /// The leaves that a `Reduce` or a `Fold` gives values to.
    pub fn bound_by(op: Op, args: &[NodeId]) -> Vec<NodeId> {
        match op {
            Op::Reduce(_) => args[1..].to_vec(),
            Op::Fold => [args[0]].into_iter().chain(args[1..].iter().copied().step_by(3)).collect(),
            _ => Vec::new(),
        }
    }

    fn deps(&self, op: Op, args: &[NodeId]) -> Rc<[Dep]> {
        let bound: Vec<_> =
            Self::bound_by(op, args).iter().map(|&leaf| self.dep_of(leaf)).collect();
        let inherited = args.iter().flat_map(|&arg| self[arg].deps.iter().copied());
        let in_stage = self.stage_value(op).map_or(&[][..], |value| &self[value].deps);
        let arrays = in_stage.iter().copied().filter(|dep| matches!(dep, Dep::Array(_)));
        let all = inherited.chain(arrays).chain(self.own_dep(op));
        let mut deps: Vec<_> = all.filter(|d| !bound.contains(d)).collect();
        deps.sort_unstable();
        deps.dedup();
        deps.into()
    }

    fn traits(&self, op: Op, args: &[NodeId]) -> Traits {
        let mut traits = args.iter().fold(Traits::default(), |all, &arg| all.or(self[arg].traits));
        match op {
            // An index exists only inside its loop, whose bounds were evaluated before it.
            Op::Index(_) => {
                traits = Traits { data: traits.data, staged: traits.staged, ..Traits::default() }
            }
            Op::Opaque(..) | Op::Local(_) | Op::Axis(_) => traits.data = true,
            Op::Assume(_) => traits.assumed = true,
            Op::Load { array, guarded } => {
                traits.data |= !matches!(self.arrays[array.0].storage, Storage::Table(..));
                traits.pinned |= guarded;
                traits.effectful = true;
            }
            // What its expression assumes, its own branches have tested.
            Op::Stage { stage, guarded } => {
                traits =
                    traits.or(Traits { assumed: false, ..self[self.stages[stage.0].value].traits });
                traits.pinned |= guarded;
                traits.staged = true;
            }
            Op::Call(_) => {
                traits = Traits { data: true, pinned: true, effectful: true, calls: true, ..traits }
            }
            Op::Reduce(_) | Op::Fold => {
                for leaf in Self::bound_by(op, args) {
                    traits = self[leaf]
                        .args
                        .iter()
                        .fold(traits, |all, &bound| all.or(self[bound].traits));
                    // Its branch may be what makes the range short enough, or not empty.
                    traits.pinned |=
                        matches!(self[leaf].op, Op::Index(id) if self.indices[id.0].guarded);
                    traits.pinned |= self[leaf]
                        .args
                        .iter()
                        .any(|&bound| self[bound].traits.assumed || self[bound].traits.data);
                }
                (traits.data, traits.effectful, traits.has_loop) = (true, true, true);
            }
            _ => {}
        }
        traits
    }

    /// Records that `node` is within `range` wherever it is used. Do so before building on it.
    pub fn restrict(&mut self, node: NodeId, range: Range) {
        self.nodes[node.0].range = self[node].range.meet(range);
        if let Op::Input(id) = self[node].op {
            self.bounds.inputs[id.0] = self[node].range;
        }
    }

    pub fn input(&mut self, name: String, ty: Ty, source: Source, range: Range) -> NodeId {
        self.inputs.push(Input { name, source });
        self.bounds.inputs.push(range);
        self.intern(Op::Input(InputId(self.inputs.len() - 1)), &[], ty)
    }

    pub fn source(&self, node: NodeId) -> Option<Source> {
        if let Op::Input(id) = self[node].op { Some(self.inputs[id.0].source) } else { None }
    }

    pub fn add_array(&mut self, array: Array) -> ArrayId {
        self.arrays.push(array);
        ArrayId(self.arrays.len() - 1)
    }

    /// An array on the stack for `length` values, all within `range`.
    pub fn add_scratch(&mut self, name: String, elem: Elem, length: i128, range: Range) -> ArrayId {
        let (shape, layout) = (vec![self.int(length)], Layout::RowMajor);
        let storage = Storage::Scratch(range);
        self.add_array(Array { name, elem, shape, layout, writable: true, storage })
    }

    pub fn new_index(&mut self, name: &str, lo: NodeId, hi: NodeId) -> NodeId {
        self.indices.push(LoopIndex {
            name: name.to_owned(),
            limit: Range::UNBOUNDED,
            guarded: false,
        });
        self.intern(Op::Index(IndexId(self.indices.len() - 1)), &[lo, hi], Ty::Int)
    }

    /// A fresh index over a part of the values of `whole`.
    pub fn part_of_index(&mut self, whole: NodeId, lo: NodeId, hi: NodeId) -> NodeId {
        let old = self.indices[self.index_id(whole).0].clone();
        self.indices.push(LoopIndex { limit: self[whole].range, ..old });
        self.intern(Op::Index(IndexId(self.indices.len() - 1)), &[lo, hi], Ty::Int)
    }

    /// The index of a `while`, which has more iterations than any run could reach. Its end names the
    /// flag that stops it, so no pass takes two of them for loops over one range.
    pub fn endless_index(&mut self, running: NodeId) -> NodeId {
        let (zero, most) = (self.int(0), self.int(1 << 112));
        let end = self.select(running, most, zero);
        self.new_index("turn", zero, end)
    }

    /// Whether a loop over `index` ends only by an exit. So does one over the blocks of such a loop.
    pub fn is_endless(&self, index: NodeId) -> bool {
        self.count_range(&[index]).hi >= 1 << 72
    }

    /// Do so before making a reduction over `index`.
    pub fn set_guarded(&mut self, index: NodeId, guarded: bool) {
        let id = self.index_id(index);
        self.indices[id.0].guarded = guarded;
    }

    pub fn index_name(&self, index: NodeId) -> &str {
        &self.indices[self.index_id(index).0].name
    }

    pub fn loop_bounds(&self, index: NodeId) -> (NodeId, NodeId) {
        (self[index].args[0], self[index].args[1])
    }

    /// How often a loop runs, if that is a literal.
    pub fn literal_count(&self, index: NodeId) -> Option<i128> {
        let (lo, hi) = self.loop_bounds(index);
        self.difference(hi, lo)?.as_constant().map(|count| count.max(0))
    }

    pub fn opaque(&mut self, ty: Ty, range: Range) -> NodeId {
        self.opaque_count += 1;
        self.intern(Op::Opaque(self.opaque_count, range), &[], ty)
    }

    /// A mutable local.
    pub fn variable(&mut self, name: &str, ty: Ty, range: Range) -> (LocalId, NodeId) {
        self.add_local(Local { name: name.to_owned(), ty, range, mutable: true, model: None })
    }

    /// An immutable local that will hold `value`.
    pub fn constant(&mut self, name: &str, value: NodeId) -> (LocalId, NodeId) {
        let model = Some(self.without_mutable_reads(value));
        let (ty, range) = (self[value].ty, self[value].range);
        self.add_local(Local { name: name.to_owned(), ty, range, mutable: false, model })
    }

    pub fn add_local(&mut self, local: Local) -> (LocalId, NodeId) {
        self.locals.push(local);
        let id = LocalId(self.locals.len() - 1);
        (id, self.local(id))
    }

    pub fn local(&mut self, id: LocalId) -> NodeId {
        self.intern(Op::Local(id), &[], self.locals[id.0].ty)
    }

    pub fn model(&self, node: NodeId) -> Option<NodeId> {
        if let Op::Local(id) = self[node].op { self.locals[id.0].model } else { None }
    }

    pub fn is_mutable(&self, dep: Dep) -> bool {
        match dep {
            Dep::Local(id) => self.locals[id.0].mutable,
            Dep::Array(id) => self.arrays[id.0].writable,
            _ => false,
        }
    }

    pub fn reads_mutable(&self, node: NodeId) -> bool {
        self[node].deps.iter().any(|&dep| self.is_mutable(dep))
    }

    pub fn has_axes(&self, node: NodeId) -> bool {
        self[node].deps.iter().any(|dep| matches!(dep, Dep::Axis(_)))
    }
}
