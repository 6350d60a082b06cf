//! What a `mod` gives to Rust: its `pub` constants and helpers, and its `extern` items for the
//! macros that use it.

use super::*;
use crate::syntax::TypeKind;
use proc_macro2::{Ident, TokenStream};
use quote::quote;

pub enum Exported {
    /// `head` is its attributes and its visibility, and `entries` are literals in row-major order.
    Constant {
        head: TokenStream,
        name: Ident,
        elem: Elem,
        shape: Vec<usize>,
        entries: Vec<Op>,
    },
    /// A function of arrays, which only rustdoc sees.
    Documented {
        head: (TokenStream, syn::Visibility),
        name: Ident,
        signature: String,
    },
    /// `own` is the hidden item that stands for `name` of the scope round the module.
    Outside {
        own: Ident,
        name: Ident,
        kind: OutsideKind,
    },
    Extern {
        own: Ident,
        name: Ident,
        params: Vec<Elem>,
        result: Elem,
    },
    Rebindings(Vec<Rebinding>),
}

fn is_public(visibility: &syn::Visibility) -> bool {
    !matches!(visibility, syn::Visibility::Inherited)
}

/// The items, and each `pub` helper as a kernel with no array.
pub fn exports(module: &Module, sink: &mut Diagnostics) -> (Vec<Exported>, Vec<Kernel>) {
    let items = Checker::new(module, sink, "").exported_items();
    let is_helper = |function: &&Function| {
        is_public(&function.visibility) && function.body.is_some() && !function.is_over_arrays()
    };
    let helpers = module.functions.iter().filter(is_helper);
    (
        items,
        helpers
            .map(|helper| {
                stages::checked_kernel(module, sink, helper, |checker, helper| {
                    checker.exported_helper(helper)
                })
            })
            .collect(),
    )
}

impl<'a> Checker<'a> {
    fn exported_items(mut self) -> Vec<Exported> {
        let home = self.scope.home;
        let Some(route) = &home.route else { return Vec::new() };
        let mut items = vec![Exported::Rebindings(crate::syntax::rebindings(home, None))];
        for constant in home.constants.iter().filter(|constant| is_public(&constant.visibility)) {
            items.extend(self.exported_constant(constant).ok());
        }
        for outside in &home.outside {
            let (own, name) = (route.hidden(&outside.name.ident), outside.name.ident.clone());
            items.extend(self.outside_kind((home, outside)).ok().map(|kind| Exported::Outside {
                own,
                name,
                kind,
            }));
        }
        for function @ Function { attributes, visibility, name, .. } in &home.functions {
            let name = name.ident.clone();
            if function.body.is_none() {
                let params = all(function.params.iter().map(|param| self.scalar_type(&param.ty)));
                if let (Ok(params), Ok(Declared::Scalar(result))) =
                    (params, self.result_type(function))
                {
                    items.push(Exported::Extern { own: route.hidden(&name), name, params, result });
                }
            } else if function.is_over_arrays() && is_public(visibility) {
                let head = (quote!(#(#attributes)*), visibility.clone());
                items.push(Exported::Documented { head, name, signature: function.signature() });
            }
        }
        items
    }

    fn exported_constant(&mut self, constant: &'a Constant) -> Checked<Exported> {
        let Constant { attributes, visibility, name, ty, .. } = constant;
        let Value { node, shape, .. } = self.constant((self.scope.home, constant), name.loc)?;
        let (elem, entries) = match &ty.kind {
            TypeKind::Array { elem, .. } => (self.elem(elem)?, self.table_entries(node)),
            _ => (self.scalar_type(ty)?, vec![node]),
        };
        Ok(Exported::Constant {
            head: quote!(#(#attributes)* #visibility),
            name: name.ident.clone(),
            elem,
            shape: shape
                .iter()
                .filter_map(|&size| self.graph[size].as_int())
                .map(|size| size as usize)
                .collect(),
            entries: entries.into_iter().map(|entry| self.graph[entry].op).collect(),
        })
    }

    /// `element` is that of a whole table. A table of one entry has been folded to it.
    fn table_entries(&self, element: NodeId) -> Vec<NodeId> {
        match self.graph[element].op {
            Op::Load { .. }
                if let Storage::Table(entries, _) = &self.graph.array_of(element).storage =>
            {
                entries.clone()
            }
            _ => vec![element],
        }
    }

    fn exported_helper(&mut self, helper: &'a Function) -> Kernel {
        self.is_exported = true;
        let (interface, mut positions) = (self.interface(helper), 0..);
        // As variables the parameters are data, so an index made from them is proved and not checked.
        let any = |this: &mut Self, elem: Elem| {
            let position = positions.next().unwrap_or_default();
            let name = &helper.params[position].name.text;
            let passed = this.graph.input(
                name.clone(),
                elem.ty(),
                Source::Argument(position, elem),
                elem.range(),
            );
            let (local, variable) = this.graph.variable(name, elem.ty(), elem.range());
            this.body.push(Stmt::bind(local, passed));
            variable
        };
        let item = self.apply_to_any(helper, any);
        let results = item
            .ok()
            .zip(interface.result.clone().ok())
            .map(|(item, declared)| self.results(&item, &declared));
        self.finish(interface, results, Vec::new())
    }

    /// Refuses what a `pub` helper would have to check at entry.
    pub(super) fn refuse_checks(&mut self, checks: &[EntryCheck], walks: &[IndexWalk]) {
        for EntryCheck { subject, loc, .. } in
            checks.iter().chain(walks.iter().map(|walk| &walk.check))
        {
            let cause =
                format!("a `pub` helper returns no `Err`, and {subject} would have to be checked");
            self.error(
                *loc,
                &cause,
                "say what happens outside, as in `a[edge(i)]`, or remove `pub`",
            );
        }
    }
}
