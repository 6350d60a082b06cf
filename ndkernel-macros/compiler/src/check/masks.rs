//! `a[mask]`, in a reduction and on the left of a store. Its length depends on data, so it is never
//! an array here: both become a loop over the mask, with a test of it.
//!
//! ```text
//! sum(a[m] * b[m])    sum(|k| if m[k] { a[k] * b[k] } else { 0 })
//! a[m] = b[m] + 1     for k { if m[k] { a[k] = b[k] + 1 } }
//! ```

use super::reduce::Terms;
use super::*;
use crate::syntax::{Assign, Expr, ExprKind, Operator, Subscript};

/// What a mask counts for, towards the limit on a kernel's operations with their rehearsals.
const REHEARSAL: usize = 64;

/// `array[mask]`, whole and in its parts.
#[derive(Clone, Copy)]
struct Selecting<'a> {
    whole: &'a Expr,
    array: &'a Expr,
    mask: &'a Expr,
}

/// A loop over the elements of a mask.
struct Selection {
    indices: Vec<NodeId>,
    holds: NodeId,
    /// What each `array[mask]` stands for in one iteration.
    elements: Vec<(*const Expr, Value)>,
}

impl<'a> Checker<'a> {
    /// `None` if `operand` selects nothing by a mask.
    pub(super) fn selected_terms(
        &mut self,
        name: &str,
        operand: &'a Expr,
        loc: Loc,
    ) -> Option<Checked<Terms>> {
        let uses = self.selections(operand);
        let nothing = match name {
            _ if uses.is_empty() => return None,
            "sum" | "count" | "any" => 0,
            "prod" | "all" => 1,
            _ => {
                let fix = "say what the others count as: `max(if mask { a } else { 0 })`, or `sum(a[mask]) / max(count(mask), 1)`";
                return Some(self.fail(
                    loc,
                    &format!("a mask may select nothing, and `{name}` of nothing has no value"),
                    fix,
                ));
            }
        };
        Some(self.realigned(|this| {
            let selection = this.selection(&uses)?;
            let term = this.for_selected(&selection, |this| {
                let term = this.sealed(|this| this.value(operand, None))?;
                this.expect_scalar(&term, operand.loc).map(|_| term)
            })?;
            let nothing = this.graph.literal(nothing, this.graph[term.node].ty);
            let node = this.graph.select(selection.holds, term.node, nothing);
            let origins = vec![None; selection.indices.len()];
            Ok(Terms {
                term: Value { node, is_view: false, ..term },
                indices: selection.indices,
                origins,
            })
        }))
    }

    /// `None` if the left side selects nothing by a mask.
    pub(super) fn masked_store(&mut self, assign: &'a Assign) -> Option<Checked<()>> {
        let target = self.selecting(&assign.target)?;
        let uses = [vec![target], self.selections(&assign.value)].concat();
        Some(self.selection(&uses).and_then(|selection| {
            let (stored, then) = self
                .collecting(|this| this.for_selected(&selection, |this| this.assignment(assign)));
            stored?;
            let Some(&Stmt::Set { place, .. }) = then.last() else {
                unreachable!("it is a store to one element")
            };
            let nodes = statements(&then).into_iter().flat_map(Stmt::nodes);
            self.refuse_other_reads(
                place,
                nodes.chain([selection.holds]).chain(selection.indices.clone()),
                assign.loc,
            );
            let mut nest = Stmt::If { condition: selection.holds, then, otherwise: Vec::new() };
            for &index in selection.indices.iter().rev() {
                let (kind, role, loc) = (LoopKind::Elements, Role::Whole, assign.target.loc);
                nest = Stmt::For(Loop { index, kind, role, loc, body: vec![nest] });
            }
            self.body.push(nest);
            Ok(())
        }))
    }

    /// In NumPy all reads come first, and a loop can keep to that only for the element that it stores to.
    fn refuse_other_reads(&mut self, place: NodeId, roots: impl Iterator<Item = NodeId>, loc: Loc) {
        let (graph, array) = (&self.graph, self.graph.dep_of(place));
        let is_elsewhere = |&node: &NodeId| match graph[node].op {
            Op::Load { .. } => {
                let mut indices = graph[node].args.iter().zip(graph[place].args.iter());
                graph.dep_of(node) == array && !indices.all(|(&a, &b)| graph.same_value(a, b))
            }
            _ => {
                graph[node].depends_on(array)
                    && !graph[node].args.iter().any(|&arg| graph[arg].depends_on(array))
            }
        };
        if graph.reachable_with_bounds(roots).iter().any(is_elsewhere) {
            let cause = format!(
                "this stores to `{}` through a mask, and reads other elements of it",
                graph.name_of(array)
            );
            let fix = "name a reduction or an element with `let` first, or store to another array";
            self.unproven(loc, |_| (cause, fix.into()));
        }
    }

    /// What `expr` stands for, if it is an `array[mask]` of the selection in hand.
    pub(super) fn selected_element(&self, expr: &Expr) -> Option<Value> {
        self.selected.iter().rfind(|known| std::ptr::eq(known.0, expr)).map(|known| known.1.clone())
    }

    fn for_selected<T>(&mut self, selection: &Selection, f: impl FnOnce(&mut Self) -> T) -> T {
        let (loops, selected) = (self.loops.len(), self.selected.len());
        self.loops.extend(&selection.indices);
        self.selected.extend(selection.elements.iter().cloned());
        let result = self.assuming(selection.holds, true, f);
        self.loops.truncate(loops);
        self.selected.truncate(selected);
        result
    }

    fn selection(&mut self, uses: &[Selecting<'a>]) -> Checked<Selection> {
        let mark = self.entry.mark();
        let values = all(uses
            .iter()
            .map(|used| all([used.array, used.mask].map(|part| self.value(part, None)))))?;
        let mask = &values[0][1];
        self.only_if_not_empty(mark, &mask.shape);
        let index = |(axis, &size): (usize, &NodeId)| {
            self.index_over(&format!("k{axis}"), self.graph[size].bare)
        };
        let indices = Vec::from_iter(mask.shape.iter().enumerate().map(index));
        let elements = all(uses.iter().zip(&values).map(|(used, both)| {
            let (array, own) = (&both[0], &both[1]);
            if self.graph[own.node].bare != self.graph[mask.node].bare
                || own.shape.len() != mask.shape.len()
            {
                return self.fail(
                    used.mask.loc,
                    "this is not the mask that the rest selects with",
                    "name one mask with `let`, and use it throughout",
                );
            }
            if array.shape.len() != mask.shape.len() {
                let [ours, theirs] = [mask, array].map(|value| self.graph.show_shape(&value.shape));
                let cause =
                    format!("a mask of shape {ours} cannot select from an array of shape {theirs}");
                return self.fail(
                    used.whole.loc,
                    &cause,
                    "choose with `if`, which broadcasts: `if mask[..., None] { a } else { 0 }`",
                );
            }
            for (axis, &size) in mask.shape.iter().enumerate() {
                self.require_same_length(mask, size, array, axis, used.whole.loc);
                self.require_same_length(mask, size, own, axis, used.mask.loc);
            }
            let element =
                Value { node: self.element(array, &indices), shape: Vec::new(), ..*array };
            Ok((std::ptr::from_ref(used.whole), element))
        }))?;
        Ok(Selection { holds: self.element(mask, &indices), indices, elements })
    }

    /// Each `array[mask]` that `expr` reaches through operations on single elements.
    fn selections(&mut self, expr: &'a Expr) -> Vec<Selecting<'a>> {
        let parts = match &*expr.kind {
            ExprKind::Index(..) => return self.selecting(expr).into_iter().collect(),
            ExprKind::Negate(_) | ExprKind::Not(_) | ExprKind::Cast(..) | ExprKind::Binary(..) => {
                expr.kind.parts()
            }
            ExprKind::Call(call) if self.is_elementwise(call) => expr.kind.parts(),
            ExprKind::If(..) => {
                let arms = expr.kind.blocks().into_iter().filter(|arm| arm.statements.is_empty());
                expr.kind
                    .parts()
                    .into_iter()
                    .chain(arms.filter_map(|arm| arm.value.as_deref()))
                    .collect()
            }
            _ => Vec::new(),
        };
        parts.into_iter().flat_map(|part| self.selections(part)).collect()
    }

    fn is_elementwise(&self, call: &crate::syntax::Call) -> bool {
        match (self.find_callee(&call.name.text), call.name.text.as_str()) {
            (Some((_, callee)), _) => !callee.is_over_arrays(),
            (_, "min" | "max") => call.args.len() > 1,
            (_, name) => !reduce::NAMES.contains(&name) && !matches!(name, "pad" | "inside"),
        }
    }

    fn selecting(&mut self, whole: &'a Expr) -> Option<Selecting<'a>> {
        let ExprKind::Index(array, subscripts) = &*whole.kind else { return None };
        let [Subscript::Index(mask)] = &subscripts[..] else { return None };
        let is_mask = |this: &Self, value: &Value| {
            this.graph[value.node].ty == Ty::Bool && !value.shape.is_empty()
        };
        use Operator::*;
        let selects = match &*mask.kind {
            // Most indices are plainly numbers, and are spared a rehearsal.
            ExprKind::Literal(_)
            | ExprKind::Negate(_)
            | ExprKind::Cast(..)
            | ExprKind::Binary(Add | Sub | Mul | Div | Rem | Shl | Shr, ..) => false,
            ExprKind::Name(name) if !self.is_defined(&name.text) => false,
            _ => {
                let (failed, uses) = (self.failed, self.uses.len());
                let value = self.rehearse(Mode::Probe, |this| this.value(mask, None));
                self.failed = failed || self.past_limit;
                self.uses.truncate(uses);
                value.is_ok_and(|value| is_mask(self, &value))
            }
        };
        // A mask is checked twice, so masks within masks double at each level.
        self.work += if selects { REHEARSAL } else { 0 };
        selects.then_some(Selecting { whole, array, mask })
    }
}
