//! What names stand for, and whether what they read has been stored to since.

use super::stages::Stage;
use super::*;
use crate::diagnostics::nearest;
use crate::syntax::Name;
use std::rc::Rc;

#[derive(Clone)]
pub(super) enum Binding<'a> {
    Item {
        item: Item,
        /// The clock when it was defined.
        since: usize,
        /// Whether it was defined under an `if` on whole arrays.
        elementwise: bool,
    },
    /// A `let mut` of the kernel's body.
    Variable(Elem, NodeId),
    /// A `let mut` inside an expression: a position in `State::slots`.
    Slot(usize),
    Stage(Rc<Stage<'a>>),
    /// Its definition had an error.
    Broken,
}

/// Assigning to one only changes which node it names.
#[derive(Clone)]
pub(super) struct Slot {
    pub elem: Elem,
    pub node: NodeId,
    pub declared_at: usize,
    pub assigned_at: usize,
}

/// Cheap to copy, so that a stage can keep the one that it was defined in.
#[derive(Clone)]
pub(super) struct Scope<'a> {
    names: Rc<HashMap<String, Rc<Binding<'a>>>>,
    /// Where any other name is looked for: the macro, or the module that this code is written in.
    pub home: &'a Module,
}

impl<'a> Scope<'a> {
    pub fn of(home: &'a Module) -> Self {
        Self { names: Rc::default(), home }
    }

    pub fn get(&self, name: &str) -> Option<Binding<'a>> {
        self.names.get(name).map(|binding| Binding::clone(binding))
    }

    /// Whether some named array has an axis of this length.
    pub fn has_length(&self, size: NodeId) -> bool {
        self.names.values().any(|binding| match &**binding {
            Binding::Item { item, .. } => {
                item.values().iter().any(|value| value.shape.contains(&size))
            }
            _ => false,
        })
    }

    pub fn bind(&mut self, name: &str, binding: Binding<'a>) {
        if name != "_" {
            Rc::make_mut(&mut self.names).insert(name.to_owned(), Rc::new(binding));
        }
    }
}

impl<'a> Checker<'a> {
    pub(super) fn bind_item(&mut self, name: &str, item: Item) {
        let (since, elementwise) = (self.state.clock, self.elementwise_branches > 0);
        self.scope.bind(name, Binding::Item { item, since, elementwise });
    }

    pub(super) fn bind_scalar(&mut self, name: &str, node: NodeId) {
        self.bind_item(name, Item::One(Value::scalar(node)));
    }

    pub(super) fn bind_variable(&mut self, name: &str, elem: Elem, initial: NodeId) {
        let variable = self.new_variable(name, elem, initial);
        self.scope.bind(name, variable);
    }

    pub(super) fn new_variable(&mut self, name: &str, elem: Elem, initial: NodeId) -> Binding<'a> {
        if self.in_expression {
            self.state.clock += 1;
            let now = self.state.clock;
            self.state.slots.push(Slot { elem, node: initial, declared_at: now, assigned_at: now });
            return Binding::Slot(self.state.slots.len() - 1);
        }
        let (local, node) = self.graph.variable(name, elem.ty(), elem.range());
        self.body.push(Stmt::bind(local, initial));
        Binding::Variable(elem, node)
    }

    pub(super) fn is_defined(&self, name: &str) -> bool {
        self.scope.get(name).is_some()
            || self.find_constant(name).is_some()
            || self.find_outside(name).is_some()
            || self.is_broken_item(name)
    }

    /// Whether `name`, alone in brackets, is more likely a new index than a misspelling.
    pub(super) fn is_unbound_index(&self, name: &str) -> bool {
        let misspelt = || nearest(name, self.scope.names.keys().map(String::as_str)).is_some();
        !self.is_defined(name) && name == name.to_lowercase() && (name.len() < 3 || !misspelt())
    }

    pub(super) fn note_store(&mut self, dep: Dep) {
        self.state.clock += 1;
        self.state.stored_at.insert(dep, self.state.clock);
        self.state.facts.forget(&self.graph, dep);
    }

    pub(super) fn set_slot(&mut self, slot: usize, node: NodeId) {
        self.state.clock += 1;
        (self.state.slots[slot].node, self.state.slots[slot].assigned_at) =
            (node, self.state.clock);
    }

    pub(super) fn lookup(&mut self, name: &Name) -> Checked<Item> {
        match self.scope.get(&name.text) {
            Some(Binding::Item { item, since, elementwise }) => {
                for value in item.values() {
                    self.check_still_valid(name, value, since, elementwise)?;
                }
                Ok(item)
            }
            Some(Binding::Variable(elem, node)) => {
                self.check_stage_read(node)?;
                Ok(Item::One(Value::scalar(node).typed(elem)))
            }
            Some(Binding::Slot(slot)) => match (&self.state.slots[slot], self.stages.current) {
                (slot, Some((since, stage, loc)))
                    if slot.declared_at <= since && since < slot.assigned_at =>
                {
                    self.stale(stage, &name.text, loc)
                }
                (slot, _) => Ok(Item::One(Value::scalar(slot.node).typed(slot.elem))),
            },
            Some(Binding::Stage(stage)) => self.stage_as_value(name, &stage),
            Some(Binding::Broken) => self.follow_on(),
            None if self.is_broken_item(&name.text) => self.follow_on(),
            None => self.item_value(name).map(Item::One),
        }
    }

    pub(super) fn check_still_valid(
        &mut self,
        name: &Name,
        value: &Value,
        since: usize,
        elementwise: bool,
    ) -> Checked<()> {
        if value.shape.is_empty() {
            return Ok(());
        }
        let traits = self.graph[value.node].traits;
        if elementwise && self.realigning && (traits.assumed || traits.pinned) {
            let cause = format!(
                "`{}` is only known where the enclosing `if` holds, element by element",
                name.text
            );
            return self.fail(name.loc, &cause, "index, transpose or reduce it outside the `if`");
        }
        match self.stored_since(value.node, since) {
            Some(stored) if !value.is_view => self.stale(&name.text, &stored, name.loc),
            _ => self.check_stage_read(value.node),
        }
    }

    fn check_stage_read(&mut self, node: NodeId) -> Checked<()> {
        let Some((since, stage, loc)) = self.stages.current else { return Ok(()) };
        self.stored_since(node, since).map_or(Ok(()), |stored| self.stale(stage, &stored, loc))
    }

    pub(super) fn stored_since(&self, node: NodeId, since: usize) -> Option<String> {
        let stored = |dep: &&Dep| self.state.stored_at.get(dep).is_some_and(|&at| at > since);
        self.graph[node].deps.iter().find(stored).map(|&dep| self.graph.name_of(dep).to_owned())
    }

    fn stale<T>(&mut self, name: &str, stored: &str, loc: Loc) -> Checked<T> {
        let cause = format!(
            "`{name}` reads `{stored}`, which may have been stored to since `{name}` was defined"
        );
        let fix = format!(
            "note: `{name}` has no storage, so it cannot keep the old values\n\
             to keep them, store `{name}` in an array argument first\n\
             or, if the new values are meant, define `{name}` again after the store"
        );
        // The error is at the use, so it needs no note on where that is.
        let uses = std::mem::take(&mut self.stages.uses);
        let result = self.fail(loc, &cause, &fix);
        self.stages.uses = uses;
        result
    }

    pub(super) fn unknown_value<T>(&mut self, name: &Name) -> Checked<T> {
        let text = &name.text;
        if self.sizes_unknown && *text == text.to_uppercase() {
            return self.follow_on();
        }
        let scope = self.scope.clone();
        let mut candidates: Vec<_> = scope.names.keys().map(String::as_str).collect();
        let items = self.names_near(text, |home| {
            home.constants
                .iter()
                .map(|constant| &constant.name)
                .chain(home.outside.iter().map(|outside| &outside.name))
                .collect()
        });
        candidates.extend(items.iter().map(String::as_str));
        candidates.sort_unstable();
        let otherwise = if text.len() > 2 && *text == text.to_uppercase() {
            format!(
                "declare a constant of Rust's in the macro, as in `extern const {text}: u8;`\na size goes in braces: `{{{text}}}`"
            )
        } else {
            String::new()
        };
        self.unknown(name, "the name", nearest(text, candidates), &otherwise)
    }
}
