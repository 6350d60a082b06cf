//! Stages: values that are defined at every index, as in `let s[y, x] = e;`.
//!
//! A stage is checked once, over indices of its own, and each use is then one node of the IR. One
//! with a shape is an array, and always goes that way. One with no shape means its text substituted,
//! which can prove more, as the arguments and the branch of a use are known then. So it is
//! substituted where it does not check by itself, or where its indices are data.

use super::binders::Use;
use super::entry::Deferred;
use super::lineage::Width;
use super::*;
use crate::diagnostics::counted;
use crate::syntax::{self, Binder, Expr, Interval, Name, Subscript};
use std::rc::Rc;

/// The indices of a stage with no shape stay within this, less `STEP` for each stage before it, so
/// that a later one can use it at an offset.
const REACH: i128 = 1 << 44;
const STEP: i128 = 1 << 24;
/// A stage that takes every second element of another has half its reach, and so on down to this.
const LEAST_REACH: i128 = 1 << 34;
/// How often one stage is checked again with a shorter reach.
const MOST_SHORTENINGS: usize = 4;
/// The most axes, with their offsets, that a stage remembers for the ranges of its users' indices.
const MOST_AXES: usize = 512;

pub(super) struct Stage<'a> {
    text: &'a syntax::Stage,
    scope: Scope<'a>,
    since: usize,
    /// Whether it was defined under an `if` on whole arrays.
    elementwise: bool,
    checked: Option<Definition>,
}

/// A stage as it was checked by itself.
struct Definition {
    id: StageId,
    /// Empty if it has none.
    shape: Vec<NodeId>,
    lineage: Lineage,
    demands: Deferred,
    /// The axes that it indexes, which give a range to an index that a use leaves alone on one.
    axes: Vec<Use>,
    /// Whether its uses stay in the IR. If not, each is replaced by the stage's expression at once.
    is_shared: bool,
}

/// Which values are kept whole, besides the stages with a shape. Each way proves more than the last.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Keeping {
    /// The stages with no shape, and the arrays of `let` that are read at offsets.
    #[default]
    All,
    Written,
    Nothing,
}

#[derive(Default)]
pub(super) struct Stages<'a> {
    /// The stages being substituted, with their arguments.
    pub uses: Vec<(&'a str, Vec<NodeId>)>,
    /// Inside a stage: when it was defined, and the use that is being substituted.
    pub current: Option<(usize, &'a str, Loc)>,
    keeping: Keeping,
    /// The first way of keeping fewer stages that would have made a difference so far.
    next_try: Option<Keeping>,
    /// What stands for each computed array, of some shape, that has become a stage.
    of_arrays: HashMap<(NodeId, Vec<NodeId>), NodeId>,
    is_trying: bool,
    /// The reach of the stage that is being tried, while a use in it may still shorten that.
    reach: Option<i128>,
    /// A stage of floats with no fixed width, at each width that a use has chosen.
    at_width: HashMap<(StageId, Ty), StageId>,
}

impl Stage<'_> {
    fn has_shape(&self) -> bool {
        self.checked.as_ref().is_some_and(|checked| !checked.shape.is_empty())
    }
}

/// Checks a kernel with its stages kept whole. If that fails, the errors that count are those that
/// are left with them substituted, unless that is too much to check.
pub(super) fn checked_kernel<'a>(
    module: &'a Module,
    sink: &mut Diagnostics,
    function: &'a Function,
    check: impl for<'c> Fn(&mut Checker<'c>, &'c Function) -> Kernel,
) -> Kernel {
    let before = sink.clone();
    let attempt = |keeping: Keeping| {
        let mut sink = before.clone();
        let mut checker = Checker::new(module, &mut sink, &function.name.text);
        checker.stages.keeping = keeping;
        let kernel = check(&mut checker, function);
        let (next_try, past_limit) = (checker.stages.next_try, checker.past_limit);
        (kernel, next_try, past_limit, sink)
    };
    let (mut kernel, mut next_try, mut past_limit);
    (kernel, next_try, past_limit, *sink) = attempt(Keeping::All);
    while let Some(keeping) = next_try.filter(|_| kernel.program.is_none()) {
        let other = attempt(keeping);
        let (_, _, is_too_much, _) = other;
        if is_too_much && !past_limit {
            break;
        }
        (kernel, next_try, past_limit, *sink) = other;
    }
    kernel
}

impl<'a> Checker<'a> {
    pub(super) fn define_stage(&mut self, text: &'a syntax::Stage) -> Checked<()> {
        self.refuse_repeats(text.indices.iter().map(|index| &index.name), "stage index");
        let (scope, since) = (self.scope.clone(), self.state.clock);
        let elementwise = self.elementwise_branches > 0;
        let stage = Stage { text, scope, since, elementwise, checked: None };
        let checked = match text.indices.iter().any(|index| index.range.is_some()) {
            true => self.with_a_shape(text).map(Some),
            false => self.without_a_shape(&stage),
        };
        self.scope.bind(&text.name.text, Binding::Broken);
        let stage = Stage { checked: checked?, ..stage };
        self.scope.bind(&text.name.text, Binding::Stage(Rc::new(stage)));
        Ok(())
    }

    fn with_a_shape(&mut self, text: &'a syntax::Stage) -> Checked<Definition> {
        let syntax::Stage { name, indices: binders, value } = text;
        self.check_rank(binders.len(), name.loc)?;
        let shape = all(binders.iter().map(|binder| self.stage_length(name, binder)))?;
        let indices = Vec::from_iter(
            binders
                .iter()
                .zip(&shape)
                .map(|(index, &size)| self.index_over(&index.name.text, size)),
        );
        let (element, demands) = self.realigned(|this| {
            this.scoped(|this| {
                for (binder, &index) in binders.iter().zip(&indices) {
                    this.bind_scalar(&binder.name.text, index);
                }
                this.deferring(&indices, |this| this.sealed(|this| this.value(value, None)))
            })
        });
        let element = element?;
        self.expect_scalar(&element, value.loc)?;
        self.refuse_hidden_axes(&[&element], value.loc)?;
        Ok(Definition { shape, ..self.definition(name, &indices, &element, demands) })
    }

    fn stage_length(&mut self, name: &Name, binder: &'a Binder) -> Checked<NodeId> {
        let index = &binder.name.text;
        let Some(Interval { lo, hi, inclusive }) = &binder.range else {
            let cause = format!("`{index}` has no range, and another index of `{}` has", name.text);
            let fix = format!("a stage with a shape has a range on each index: `{index} in 0..N`");
            return self.fail(binder.name.loc, &cause, &fix);
        };
        let [start, end] = [lo, hi].map(|end| self.integer(end, "the end of a range"));
        if self.graph[start?].as_int() != Some(0) {
            let fix = format!("start it at 0, and add the offset to `{index}` in the expression");
            return self.fail(lo.loc, "the ranges of a stage start at 0, as an array's do", &fix);
        }
        let mut end = self.graph[end?].bare;
        if self.graph.reads_mutable(end) && !self.in_expression {
            end = self.snapshot("length", end);
        }
        self.refuse_hidden_axes(&[&Value::scalar(end)], hi.loc)?;
        self.require_exact(&[end], hi.loc);
        let (zero, end) = (self.graph.int(0), self.graph.add_int(end, (*inclusive).into()));
        let length = self.given.extreme(&mut self.graph, Op::Max, end, zero);
        self.require_stage_length(&name.text, length, hi.loc);
        Ok(length)
    }

    /// Gives `None` for a stage that has to be substituted.
    fn without_a_shape(&mut self, stage: &Stage<'a>) -> Checked<Option<Definition>> {
        let syntax::Stage { indices, value, .. } = stage.text;
        // Its mistakes are found here, whether or not it is used.
        if self.mode == Mode::Real {
            self.rehearse(Mode::Lint, |this| {
                let any = |_| Value::scalar(this.graph.opaque(Ty::Int, Range::SIZE));
                let args = Vec::from_iter(indices.iter().map(any));
                this.substitute_stage(stage, &args, value.loc)
            })?;
        }
        // A variable inside an expression is no part of the IR, where a use could see it change.
        if self.stages.keeping == Keeping::Nothing
            || !self.state.slots.is_empty()
            || self.past_limit
        {
            return Ok(None);
        }
        self.stages.next_try.get_or_insert(Keeping::Nothing);
        let (mut reach, outer) =
            (REACH - STEP * self.graph.stages.len() as i128, self.stages.reach);
        // `/` and `%` take no negative index. `shared_use` asks for another try by lowering `reach`.
        let definition = [-1, 0].into_iter().find_map(|sign| {
            for shortenings in 0.. {
                self.stages.reach = (shortenings < MOST_SHORTENINGS).then_some(reach);
                let definition = self.by_itself(stage, sign * reach, reach);
                match self.stages.reach {
                    Some(shorter) if shorter < reach => reach = shorter,
                    _ => return definition,
                }
            }
            None
        });
        self.stages.reach = outer;
        Ok(definition)
    }

    /// Checks `stage` for any indices in `least..end` and in any branch, and reports nothing.
    fn by_itself(&mut self, stage: &Stage<'a>, least: i128, end: i128) -> Option<Definition> {
        let syntax::Stage { name, indices, value } = stage.text;
        let [least, end] = [least, end].map(|bound| self.graph.int(bound));
        let new = |index: &Binder| self.graph.new_index(&index.name.text, least, end);
        let indices = Vec::from_iter(indices.iter().map(new));
        let args = Vec::from_iter(indices.iter().copied().map(Value::scalar));
        let evaluate = |this: &mut Self| {
            this.deferring(&indices, |this| this.substitute_stage(stage, &args, value.loc))
        };

        let (sink, facts) = (std::mem::take(self.sink), std::mem::take(&mut self.state.facts));
        let (failed, uses) = (std::mem::take(&mut self.failed), std::mem::take(&mut self.uses));
        let (steps, folds, unexplained) = (self.steps, self.folds.len(), self.unexplained.take());
        let was_trying = std::mem::replace(&mut self.stages.is_trying, true);
        let (item, demands) = evaluate(self);
        let is_clean = !self.failed;
        if is_clean && self.mode == Mode::Real {
            self.rehearse(Mode::Probe, |this| drop(evaluate(this)));
        }
        let axes = std::mem::replace(&mut self.uses, uses);
        (*self.sink, self.state.facts, self.failed) = (sink, facts, failed);
        (self.stages.is_trying, self.past_limit, self.unexplained) =
            (was_trying, false, unexplained);

        let definition = match item {
            Ok(Item::One(element)) if is_clean && element.shape.is_empty() => {
                Some(self.definition(name, &indices, &element, demands))
            }
            _ => None,
        };
        let Some(definition) = definition.filter(|definition| definition.is_shared) else {
            self.steps = steps;
            self.folds.truncate(folds);
            return None;
        };
        Some(Definition { axes: self.outer_axes(axes, &indices), ..definition })
    }

    /// Each of `axes` once, without those whose index has a loop inside the stage over `indices`.
    fn outer_axes(&self, mut axes: Vec<Use>, indices: &[NodeId]) -> Vec<Use> {
        let last = indices.last().map(|&index| self.graph.index_id(index));
        let is_inner = |dep: &Dep| matches!(*dep, Dep::Index(index) if Some(index) > last);
        let mut seen = std::collections::HashSet::new();
        axes.retain(|used| {
            !self.graph[used.index].deps.iter().any(is_inner)
                && seen.insert((used.index, used.size))
        });
        axes.truncate(MOST_AXES);
        axes
    }

    fn definition(
        &mut self,
        name: &Name,
        indices: &[NodeId],
        element: &Value,
        demands: Deferred,
    ) -> Definition {
        let Traits { data, effectful, calls, assumed, pinned, .. } =
            self.graph[element.node].traits;
        // The entry must see arithmetic on indices, and `plan` each call. What a branch has proved
        // must stay in sight too, or a pass could take it out of that branch.
        let needs_its_branch = !self.entry.branches.is_empty() && (assumed || pinned);
        let is_shared = data && effectful && !calls && !needs_its_branch;
        self.graph.loc = name.loc;
        let id = self.graph.add_stage(&name.text, indices, element.node);
        let (shape, axes, lineage) = (Vec::new(), Vec::new(), element.lineage);
        Definition { id, shape, lineage, demands, axes, is_shared }
    }

    /// A computed array as a stage, so that its elements can be kept for their several uses.
    pub(super) fn as_stage(&mut self, name: &Name, array: Value) -> Value {
        if array.is_view || array.shape.is_empty() || self.graph.stage_id(array.node).is_some() {
            return array;
        }
        let key = (array.node, array.shape.clone());
        if let Some(&node) = self.stages.of_arrays.get(&key) {
            return Value { node, ..array };
        }
        let indices = Vec::from_iter(array.shape.iter().map(|&size| self.index_over("i", size)));
        let element = Value::scalar(self.element(&array, &indices));
        let stage = self.definition(name, &indices, &element, Deferred::default());
        if !stage.is_shared || self.graph.has_axes(element.node) {
            return array;
        }
        let positions = self.positions(&array.shape);
        let node = self.graph.use_of(stage.id, &positions);
        self.stages.of_arrays.insert(key, node);
        Value { node, ..array }
    }

    /// The array that a `let` calls `name`, for a subscript. With slices of slices, NumPy's way to
    /// write a chain of windows, each element is used many times.
    pub(super) fn for_a_subscript(&mut self, name: &Name, array: Value) -> Value {
        if self.stages.keeping != Keeping::All || !self.state.slots.is_empty() {
            return array;
        }
        let (written, kept) = (array.node, self.as_stage(name, array));
        if kept.node != written {
            self.stages.next_try = Some(Keeping::Written);
        }
        kept
    }

    /// The stage's name alone, with no subscript.
    pub(super) fn stage_as_value(&mut self, name: &Name, stage: &Stage<'a>) -> Checked<Item> {
        if stage.has_shape() {
            let array = self.stage_as_array(name, stage)?;
            return Ok(Item::One(self.stage_elements(stage, array, &[], name.loc)));
        }
        let indices = Vec::from_iter(stage.text.indices.iter().map(|index| &*index.name.text));
        let fix = format!(
            "give its indices, as in `{}[{}]`\n\
             or give it a shape, with a range on each index: `{} in 0..N`",
            name.text,
            indices.join(", "),
            indices.first().unwrap_or(&"i"),
        );
        self.fail(name.loc, &format!("`{}` is a stage, not an array", name.text), &fix)
    }

    /// The stage with a shape that `expr` names.
    pub(super) fn shaped_stage(&self, expr: &'a Expr) -> Option<(&'a Name, Rc<Stage<'a>>)> {
        let name = expr.as_name()?;
        match self.scope.get(&name.text)? {
            Binding::Stage(stage) if stage.has_shape() => Some((name, stage)),
            _ => None,
        }
    }

    /// The stage with no shape that `expr` names.
    pub(super) fn shapeless_stage(&self, expr: &Expr) -> Option<Rc<Stage<'a>>> {
        match self.scope.get(&expr.as_name()?.text)? {
            Binding::Stage(stage) if !stage.has_shape() => Some(stage),
            _ => None,
        }
    }

    /// All of a stage with a shape. Whatever is then taken of it must go through `stage_elements`.
    pub(super) fn stage_as_array(&mut self, name: &Name, stage: &Stage<'a>) -> Checked<Value> {
        let Some(Definition { id, shape, lineage, .. }) = &stage.checked else {
            return self.follow_on();
        };
        let positions = self.positions(shape);
        let node = self.graph.use_of(*id, &positions);
        let array = Value { lineage: *lineage, ..Value::computed(node, shape.clone()) };
        self.check_still_valid(name, &array, stage.since, stage.elementwise)?;
        Ok(array)
    }

    /// Makes `elements` of `stage` accesses, where `tests` hold.
    pub(super) fn stage_elements(
        &mut self,
        stage: &Stage<'a>,
        elements: Value,
        tests: &[NodeId],
        loc: Loc,
    ) -> Value {
        let (Some(definition), mut node) = (&stage.checked, elements.node) else { return elements };
        if self.require_elements(&definition.demands, &elements, tests, loc) {
            node = self.graph.guarding(&[node]).node(&mut self.graph, node);
        }
        if !definition.is_shared {
            let before = self.graph.node_count();
            node = self.graph.expansion(node);
            self.spend(self.graph.node_count() - before);
        }
        Value { node, ..elements }
    }

    /// A stage with no shape, and its subscripts.
    pub(super) fn use_stage(
        &mut self,
        stage: &Stage<'a>,
        subscripts: &'a [Subscript],
        loc: Loc,
    ) -> Checked<Item> {
        let syntax::Stage { name, indices: own, .. } = stage.text;
        let plain = |subscript: &'a Subscript| {
            if let Subscript::Index(index) = subscript { Some(index) } else { None }
        };
        let indices = subscripts.iter().map(plain).collect::<Option<Vec<_>>>();
        let Some(indices) = indices.filter(|indices| indices.len() == own.len()) else {
            let count = counted(own.len(), "integer index", "integer indices");
            let cause = format!("the stage `{}` takes {count}", name.text);
            let fix = "to slice a stage, give it a shape: `let s[y in 0..H, x in 0..W] = ..;`";
            return self.fail(loc, &cause, fix);
        };
        let mut values = all(indices.iter().map(|index| self.index_value(index)))?;
        // An index is meant to be whole.
        values.iter_mut().for_each(|index| index.lineage.quotient = None);
        self.on_elements(&values, loc, |this, args| match this.shared_use(stage, args, loc)? {
            Some(element) => Ok(Item::One(element)),
            None => this.substitute_stage(stage, args, loc),
        })
    }

    /// The use of a stage with no shape as one node, if that means the same as its text would here.
    fn shared_use(
        &mut self,
        stage: &Stage<'a>,
        args: &[Value],
        loc: Loc,
    ) -> Checked<Option<Value>> {
        let Some(definition) = &stage.checked else { return Ok(None) };
        let indices = Vec::from_iter(args.iter().map(|arg| self.graph[arg.node].bare));
        let own = self.graph.stages[definition.id.0].params[..args.len()].to_vec();
        let ranges =
            || own.iter().zip(&indices).map(|(&a, &b)| (self.graph[a].range, self.graph[b].range));
        // It has failed to check for a negative index, and a chain of such would take long to.
        if self.stages.is_trying && ranges().any(|(own, given)| own.lo == 0 && given.lo < 0) {
            return self.follow_on();
        }
        if let Some(reach) = self.stages.reach.filter(|_| self.mode == Mode::Real)
            && let Some(shorter) = ranges()
                .filter(|(own, given)| given.abs().hi > own.hi)
                .map(|(own, given)| reach * own.hi / given.abs().hi - STEP)
                .min()
            && shorter >= LEAST_REACH
        {
            self.stages.reach = Some(shorter);
            return self.follow_on();
        }
        let fits = self.mode != Mode::Real
            || ranges().all(|(own, given)| own.contains(given)) && self.is_known_at_entry(&indices);
        let has_width = |arg: &Value| matches!(arg.lineage.width, Width::Unsigned(_));
        let node = self.graph.use_of(definition.id, &indices);
        let value = self.graph.stages[definition.id.0].value;
        if !fits || args.iter().any(has_width) || self.stored_since(value, stage.since).is_some() {
            return Ok(None);
        }
        if self.mode == Mode::Probe {
            let mut at = Substitution::of(&self.graph, own.into_iter().zip(indices));
            for used in &definition.axes {
                let [index, size] =
                    [used.index, used.size].map(|node| at.node(&mut self.graph, node));
                self.uses.push(Use { index, size, array: used.array.clone(), ..*used });
            }
        }
        let element = Value { lineage: definition.lineage, ..Value::scalar(node) };
        Ok(Some(self.stage_elements(stage, element, &[], loc)))
    }

    fn substitute_stage(&mut self, stage: &Stage<'a>, args: &[Value], loc: Loc) -> Checked<Item> {
        let syntax::Stage { name, indices, value } = stage.text;
        let scope = std::mem::replace(&mut self.scope, stage.scope.clone());
        let outer = self.stages.current;
        self.stages.current = Some((stage.since, &name.text, outer.map_or(loc, |outer| outer.2)));
        for (index, arg) in indices.iter().zip(args) {
            self.bind_item(&index.name.text, Item::One(arg.clone()));
        }
        self.stages.uses.push((&name.text, args.iter().map(|arg| arg.node).collect()));
        let item = self.sealed(|this| this.item(value, None));
        self.stages.uses.pop();
        (self.scope, self.stages.current) = (scope, outer);
        item
    }

    /// `op`, a use of a stage of floats with no fixed width, as a use of the same at the width `ty`.
    pub(super) fn stage_at_width(&mut self, op: Op, ty: Ty) -> Op {
        let Op::Stage { stage: loose, guarded } = op else { return op };
        if let Some(&stage) = self.stages.at_width.get(&(loose, ty)) {
            return Op::Stage { stage, guarded };
        }
        let mut fixed = self.graph.stages[loose.0].clone();
        fixed.value = self.settle(fixed.value, ty);
        for param in &mut fixed.params {
            if self.graph[*param].ty == Ty::Float {
                *param = self.settle(*param, ty);
            }
        }
        let stage = StageId(self.graph.stages.len());
        self.graph.stages.push(fixed);
        self.stages.at_width.insert((loose, ty), stage);
        Op::Stage { stage, guarded }
    }
}
