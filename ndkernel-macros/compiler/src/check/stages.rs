//! Stages: values that are defined at every index, as in `let s[y, x] = e;`.

use super::*;
use crate::syntax::{self, Binder, Expr, Name};

pub(super) struct Stage<'a> {
    pub indices: &'a [Binder],
    pub value: &'a Expr,
    pub scope: Scope<'a>,
    pub since: usize,
}

#[derive(Default)]
pub(super) struct Stages<'a> {
    /// The stages being substituted, with their arguments.
    pub uses: Vec<(&'a str, Vec<NodeId>)>,
    /// Inside a stage: when it was defined, and the use that is being substituted.
    pub current: Option<(usize, &'a str, Loc)>,
}

impl<'a> Checker<'a> {
    pub(super) fn define_stage(&mut self, stage: &'a syntax::Stage) -> Checked<()> {
        let syntax::Stage { name, indices, value } = stage;
        self.refuse_repeats(indices.iter().map(|index| &index.name), "stage index");
        if let Some(range) = indices.iter().find_map(|index| index.range.as_ref()) {
            self.scope.bind(&name.text, Binding::Broken);
            return self.fail(range.lo.loc, "a stage has no shape", "remove the range");
        }
        let stage = Stage { indices, value, scope: self.scope.clone(), since: self.state.clock };
        // Its mistakes are found here, whether or not it is used.
        let clean = self.mode != Mode::Real
            || self.rehearse(Mode::Lint, |this| {
                let args: Vec<_> = indices
                    .iter()
                    .map(|_| Value::scalar(this.graph.opaque(Ty::Int, Range::SIZE)))
                    .collect();
                this.substitute_stage(name, &stage, &args, value.loc).is_ok()
            });
        self.scope
            .bind(&name.text, if clean { Binding::Stage(stage.into()) } else { Binding::Broken });
        Ok(())
    }

    /// The stage's name with no indices after it.
    pub(super) fn stage_as_value(&mut self, name: &Name, stage: &Stage<'a>) -> Checked<Item> {
        let indices: Vec<_> = stage.indices.iter().map(|index| index.name.text.as_str()).collect();
        let fix = format!(
            "a stage has no shape: give its indices, as in `{}[{}]`",
            name.text,
            indices.join(", ")
        );
        self.fail(name.loc, &format!("`{}` is a stage, not an array", name.text), &fix)
    }

    pub(super) fn use_stage(
        &mut self,
        name: &'a Name,
        stage: &Stage<'a>,
        indices: &[&'a Expr],
        loc: Loc,
    ) -> Checked<Item> {
        let mut values = all(indices.iter().map(|index| self.index_value(index)))?;
        // An index is meant to be whole.
        values.iter_mut().for_each(|index| index.lineage.quotient = None);
        self.on_elements(&values, loc, |this, args| this.substitute_stage(name, stage, args, loc))
    }

    fn substitute_stage(
        &mut self,
        name: &'a Name,
        stage: &Stage<'a>,
        args: &[Value],
        loc: Loc,
    ) -> Checked<Item> {
        let scope = std::mem::replace(&mut self.scope, stage.scope.clone());
        let outer = self.stages.current;
        self.stages.current = Some((stage.since, &name.text, outer.map_or(loc, |outer| outer.2)));
        stage
            .indices
            .iter()
            .zip(args)
            .for_each(|(index, arg)| self.bind_item(&index.name.text, Item::One(arg.clone())));
        self.stages.uses.push((&name.text, args.iter().map(|arg| arg.node).collect()));
        let item = self.sealed(|this| this.item(stage.value, None));
        self.stages.uses.pop();
        (self.scope, self.stages.current) = (scope, outer);
        item
    }
}
