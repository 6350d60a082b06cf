//! What an expression evaluates to, and how shapes combine.

use super::*;

/// A scalar, or a whole array as its element at the `Axis` positions.
#[derive(Clone)]
pub(super) struct Value {
    pub node: NodeId,
    pub shape: Vec<NodeId>,
    /// Whether it names an array's own elements, which can be stored to and which show stores.
    pub is_view: bool,
    pub lineage: Lineage,
}

#[derive(Clone)]
pub(super) enum Item {
    One(Value),
    Tuple(Vec<Item>),
}

impl Value {
    pub fn scalar(node: NodeId) -> Self {
        Self::computed(node, Vec::new())
    }

    pub fn computed(node: NodeId, shape: Vec<NodeId>) -> Self {
        Self { node, shape, is_view: false, lineage: Lineage::default() }
    }

    /// This value as one whose type is written.
    pub fn typed(self, elem: Elem) -> Self {
        Self { lineage: Lineage::of_type(elem), ..self }
    }

    pub fn with(&self, node: NodeId) -> Self {
        Self::computed(node, self.shape.clone())
    }
}

impl Item {
    pub fn values(&self) -> Vec<&Value> {
        match self {
            Self::One(value) => vec![value],
            Self::Tuple(items) => items.iter().flat_map(Self::values).collect(),
        }
    }

    pub fn map(self, f: &mut impl FnMut(Value) -> Checked<Value>) -> Checked<Self> {
        match self {
            Self::One(value) => f(value).map(Self::One),
            Self::Tuple(items) => all(items.into_iter().map(|item| item.map(f))).map(Self::Tuple),
        }
    }

    /// Counts values and tuples alike: naming a pair of the last pair doubles them.
    pub fn size(&self) -> usize {
        match self {
            Self::One(_) => 1,
            Self::Tuple(items) => 1 + items.iter().map(Self::size).sum::<usize>(),
        }
    }

    pub fn described(&self) -> String {
        match self {
            Self::One(_) => "one value".into(),
            Self::Tuple(items) => format!("a tuple of {}", items.len()),
        }
    }
}

impl Checker<'_> {
    /// The position on each axis of `shape`. On an axis of length 1 it is 0, which is all that
    /// broadcasting needs, as positions count from the last axis.
    pub(super) fn positions(&mut self, shape: &[NodeId]) -> Vec<NodeId> {
        let position = |(axis, &size): (usize, &NodeId)| match self.graph[size].as_int() {
            Some(1) => self.graph.int(0),
            _ => self.graph.make(Op::Axis(shape.len() - 1 - axis), &[], Ty::Int),
        };
        shape.iter().enumerate().map(position).collect()
    }

    /// The element of `value` at `indices`, which count from its last axis back.
    pub(super) fn element(&mut self, value: &Value, indices: &[NodeId]) -> NodeId {
        let axes = (0..value.shape.len())
            .map(|from_last| self.graph.make(Op::Axis(from_last), &[], Ty::Int));
        let pairs: Vec<_> = axes.zip(indices.iter().rev().copied()).collect();
        let before = self.graph.node_count();
        let element = Substitution::of(&self.graph, pairs).node(&mut self.graph, value.node);
        // A whole-array `let` is substituted too.
        self.spend(self.graph.node_count() - before);
        element
    }

    pub(super) fn whole_array(&mut self, array: ArrayId) -> Value {
        let shape = self.graph.arrays[array.0].shape.clone();
        let positions = self.positions(&shape);
        let lineage = Lineage::of_type(self.graph.arrays[array.0].elem);
        Value { node: self.graph.load(array, &positions, false), shape, is_view: true, lineage }
    }

    /// The array that `value` is a view of, or else the first that it reads.
    pub(super) fn array_name(&self, value: &Value) -> Option<String> {
        let own = matches!(self.graph[value.node].op, Op::Load { .. })
            .then(|| self.graph.dep_of(value.node));
        own.iter().chain(self.graph[value.node].deps.iter()).find_map(|dep| match dep {
            Dep::Array(array) => Some(self.graph.arrays[array.0].name.clone()),
            _ => None,
        })
    }

    /// The shape that NumPy would give to an operation on `values`.
    pub(super) fn broadcast(&mut self, values: &[&Value], loc: Loc) -> Checked<Vec<NodeId>> {
        let rank = values.iter().map(|value| value.shape.len()).max().unwrap_or(0);
        if rank > 0 {
            self.refuse_hidden_axes(values, loc)?;
        }
        let mut shape = vec![self.graph.int(1); rank];
        let mut owners: Vec<Option<&Value>> = vec![None; rank];
        for &value in values {
            for (own_axis, &size) in value.shape.iter().enumerate() {
                let axis = own_axis + rank - value.shape.len();
                match owners[axis] {
                    _ if self.graph[size].as_int() == Some(1) => {}
                    Some(owner) => {
                        self.require_same_length(owner, shape[axis], value, own_axis, loc)
                    }
                    None => (shape[axis], owners[axis]) = (size, Some(value)),
                }
            }
        }
        Ok(shape)
    }

    /// A helper sees the elements of array arguments as scalars, whose positions would be taken
    /// for those of a whole `const` array.
    pub(super) fn refuse_hidden_axes(&mut self, values: &[&Value], loc: Loc) -> Checked<()> {
        if values.iter().any(|value| value.shape.is_empty() && self.graph.has_axes(value.node)) {
            let cause = "a whole array meets an element of the array that was passed in";
            return self.fail(
                loc,
                cause,
                "use indices here, as in `sum(|k| K[k] * x)`, or at the call",
            );
        }
        Ok(())
    }

    /// Evaluates an array whose elements are about to move, so that what an enclosing
    /// element-wise `if` knows does not hold for them.
    pub(super) fn realigned<T>(&mut self, f: impl FnOnce(&mut Self) -> T) -> T {
        if self.elementwise_branches == 0 {
            return f(self);
        }
        let general = self.state.facts.without_axes(&self.graph);
        let facts = std::mem::replace(&mut self.state.facts, general);
        let outer = std::mem::replace(&mut self.realigning, true);
        let result = f(self);
        (self.state.facts, self.realigning) = (facts, outer);
        result
    }
}
