//! Finds the items that a name stands for, in this macro or in a module that it uses, and checks
//! each apart from any use.

use super::*;
use crate::syntax::{self, Name};

/// An item, and the module that it is written in.
pub(super) type Found<'a, T> = (&'a Module, &'a T);

impl<'a> Checker<'a> {
    /// The module that `name` points into, and its last part.
    fn resolve<'n>(&self, name: &'n str) -> Option<(&'a Module, &'n str)> {
        let Some((alias, item)) = name.split_once("::") else {
            return Some((self.scope.home, name));
        };
        let import = self.scope.home.imports.iter().find(|import| import.0.text == alias)?;
        Some((&import.1, item))
    }

    pub(super) fn find_constant(&self, name: &str) -> Option<Found<'a, Constant>> {
        let (home, name) = self.resolve(name)?;
        Some((home, home.constants.iter().find(|constant| constant.name.text == name)?))
    }

    pub(super) fn find_outside(&self, name: &str) -> Option<Found<'a, syntax::Outside>> {
        let (home, name) = self.resolve(name)?;
        Some((home, home.outside.iter().find(|outside| outside.name.text == name)?))
    }

    pub(super) fn find_callee(&self, name: &str) -> Option<Found<'a, Function>> {
        let (home, name) = self.resolve(name)?;
        Some((home, home.callees().find(|function| function.name.text == name)?))
    }

    pub(super) fn is_broken_item(&self, name: &str) -> bool {
        self.resolve(name)
            .is_some_and(|(home, name)| home.broken.iter().any(|broken| broken.text == name))
    }

    /// What `list` finds in the module that `name` points into, spelled as `name` is.
    pub(super) fn names_near(
        &self,
        name: &str,
        list: impl FnOnce(&'a Module) -> Vec<&'a Name>,
    ) -> Vec<String> {
        let Some((home, item)) = self.resolve(name) else { return Vec::new() };
        let module = &name[..name.len() - item.len()];
        list(home).into_iter().map(|found| format!("{module}{}", found.text)).collect()
    }

    /// Refuses `name` if it reaches into a module for an item that is not `pub`.
    pub(super) fn require_visible(
        &mut self,
        name: &Name,
        visibility: &syn::Visibility,
    ) -> Checked<()> {
        if name.text.contains("::") && matches!(visibility, syn::Visibility::Inherited) {
            let cause = format!("`{}` is private to its module", name.text);
            return self.fail(name.loc, &cause, "write `pub` before it there");
        }
        Ok(())
    }

    /// The value of a name that no statement or parameter has bound.
    pub(super) fn item_value(&mut self, name: &Name) -> Checked<Value> {
        if let Some(found) = self.find_constant(&name.text) {
            self.require_visible(name, &found.1.visibility)?;
            self.constant(found, name.loc)
        } else if let Some(found) = self.find_outside(&name.text) {
            self.require_visible(name, &found.1.visibility)?;
            self.outside_value(found)
        } else {
            self.unknown_value(name)
        }
    }

    /// Whether the items are being checked apart from any use, with no argument known.
    pub(super) fn is_linting_items(&self) -> bool {
        self.kernel_name.is_empty()
    }

    /// Finds the mistakes in the header and in all but the kernels, whether or not they are used.
    pub(super) fn lint_items(&mut self) {
        let home = self.scope.home;
        self.check_header();
        let constants = home.constants.iter().map(|constant| &constant.name);
        self.refuse_repeats(
            constants.chain(home.outside.iter().map(|outside| &outside.name)),
            "constant",
        );
        self.refuse_repeats(home.callees().map(|callee| &callee.name), "function");
        let attributes = home
            .callees()
            .flat_map(|callee| &callee.attributes)
            .chain(home.constants.iter().flat_map(|constant| &constant.attributes))
            .chain(home.outside.iter().flat_map(|outside| &outside.attributes));
        for attribute in attributes.filter(|attribute| {
            !["doc", "allow", "inline"].iter().any(|known| attribute.path().is_ident(known))
        }) {
            let loc = Loc::new(attribute.pound_token.span, attribute.bracket_token.span.join());
            self.error(
                loc,
                "this attribute has no effect on a helper or a constant",
                "a kernel is a function with an array parameter; put the attribute there",
            );
        }
        home.constants
            .iter()
            .for_each(|constant| drop(self.constant((home, constant), constant.name.loc)));
        home.outside.iter().for_each(|outside| drop(self.outside_value((home, outside))));
        for callee in home.callees() {
            self.steps = 0;
            self.refuse_repeats(callee.params.iter().map(|param| &param.name), "parameter");
            if let Some(bound) = callee.bounds.first() {
                self.error(
                    bound.loc,
                    "a helper takes no `where` clause",
                    "it is analysed at each call, with the ranges of the arguments there",
                );
            }
            self.in_mode(Mode::Lint, |this| match callee.is_over_arrays() {
                true => this.lint_array_function(callee),
                false => {
                    drop(this.apply_to_any(callee, |this, elem| {
                        this.graph.opaque(elem.ty(), elem.range())
                    }))
                }
            });
        }
    }
}
