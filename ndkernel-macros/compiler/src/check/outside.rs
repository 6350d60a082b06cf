//! Values of the surrounding Rust: `{WIDTH}`, `extern const` and `extern static`. The compiler knows
//! only their types.

use super::items::Found;
use super::sizes::Symbol;
use super::*;
use crate::diagnostics::grouped;
use crate::limits::ELEMENTS;
use crate::syntax::{self, TypeKind, spelled};
use proc_macro2::TokenStream;

impl<'a> Checker<'a> {
    fn known_outside(&self, path: &TokenStream, is_size: bool) -> Option<Value> {
        let is_it = |(known, _): &&(Outside, Value)| {
            known.path.to_string() == path.to_string()
                && (known.kind == OutsideKind::Size) == is_size
        };
        self.outside.iter().find(is_it).map(|known| known.1.clone())
    }

    /// The checked node of `{CONST}`.
    pub(super) fn outside_size(&mut self, braced: &syn::Path) -> Checked<NodeId> {
        let (path, name) = (quote::quote!(#braced), format!("{{{}}}", spelled(braced)));
        let loc = Loc::at(syn::spanned::Spanned::span(braced));
        if self.scope.home.route.is_some() {
            let fix = "declare it in the module, as in `extern const WIDTH: u32;`, or let an argument give the size";
            return self.fail(loc, &format!("a module cannot name `{name}` in braces"), fix);
        }
        if let Some(known) = self.known_outside(&path, true) {
            return Ok(known.node);
        }
        self.graph.loc = loc;
        let range = IntTy { bits: 64, signed: true }.range();
        let passed =
            self.graph.input(name.clone(), Ty::Int, Source::Outside(self.outside.len()), range);
        for (relation, limit) in [(Relation::AtLeast, 0), (Relation::AtMost, ELEMENTS)] {
            let reason =
                "a constant in braces is a size, so declare any other as an `extern const`";
            self.signature_check(passed, relation, limit, format!("`{name}`"), reason.into());
        }
        let checked = self.symbol(passed, name, true).checked;
        self.outside.push((Outside { path, kind: OutsideKind::Size }, Value::scalar(checked)));
        Ok(checked)
    }

    /// The two nodes of a `{CONST}` or of a scalar `extern const`, from the checked one.
    pub(super) fn outside_symbol(&self, checked: NodeId) -> Option<Symbol> {
        let Source::Checked(passed) = self.graph.source(checked)? else { return None };
        Some(Symbol {
            passed,
            checked,
            is_size: matches!(self.graph.source(passed)?, Source::Outside(_)),
        })
    }

    pub(super) fn outside_kind(
        &mut self,
        (home, item): Found<'a, syntax::Outside>,
    ) -> Checked<OutsideKind> {
        let TypeKind::Array { borrow, elem, sizes, layout } = &item.ty.kind else {
            let elem = self.scalar_type(&item.ty)?;
            return Ok(if item.is_static {
                OutsideKind::Static(elem, Vec::new())
            } else {
                OutsideKind::Constant(elem)
            });
        };
        let elem = self.elem(elem)?;
        let (None, Some(sizes), None) = (borrow, sizes, layout) else {
            let fix = "for Rust's `[[u8; 3]; 256]`, write `[u8; 256, 3]`";
            return self.fail(
                item.ty.loc,
                "an `extern` array states its sizes, and nothing else",
                fix,
            );
        };
        self.check_rank(sizes.len(), item.ty.loc)?;
        let scope = std::mem::replace(&mut self.scope, Scope::of(home));
        let shape = all(sizes.iter().map(|size| self.outside_length(size)));
        self.scope = scope;
        let shape = shape?;
        let count = shape.iter().fold(1, |count: i128, &size| count.saturating_mul(size.max(0)));
        if !(1..=ELEMENTS).contains(&count) {
            let cause = format!("an `extern` array holds 1 to {} elements", grouped(ELEMENTS));
            return self.fail(item.ty.loc, &cause, "");
        }
        Ok(OutsideKind::Static(elem, shape.into_iter().map(|size| size as usize).collect()))
    }

    fn outside_length(&mut self, size: &'a syntax::Expr) -> Checked<i128> {
        if size.names().iter().all(|name| self.is_constant(name)) {
            return self.literal_integer(size, "a size");
        }
        let cause = "the size of an `extern` array must be one that the compiler knows";
        self.fail(size.loc, cause, "write the number, which rustc compares with the item's type")
    }

    pub(super) fn outside_value(
        &mut self,
        found @ (home, item): Found<'a, syntax::Outside>,
    ) -> Checked<Value> {
        let (path, name) = (home.path_of(&item.name.ident), item.name.text.clone());
        if let Some(known) = self.known_outside(&path, false) {
            return Ok(known);
        }
        let (kind, position) = (self.outside_kind(found)?, self.outside.len());
        let value = match &kind {
            &OutsideKind::Constant(elem) => {
                let source = Source::Constant(position, elem);
                let passed = self.graph.input(name.clone(), elem.ty(), source, elem.range());
                Value::scalar(self.symbol(passed, name, false).checked).typed(elem)
            }
            OutsideKind::Static(elem, lengths) => {
                // A scalar is read as the one element of an array.
                let stored = if lengths.is_empty() { &[1] } else { &lengths[..] };
                let shape = stored.iter().map(|&length| self.graph.int(length as i128)).collect();
                let array = self.graph.add_array(Array {
                    name,
                    elem: *elem,
                    shape,
                    layout: Layout::RowMajor,
                    writable: false,
                    storage: Storage::Static(position),
                });
                let whole = self.whole_array(array);
                if lengths.is_empty() { Value::scalar(whole.node).typed(*elem) } else { whole }
            }
            OutsideKind::Size => unreachable!("no item declares a size"),
        };
        self.outside.push((Outside { path, kind }, value.clone()));
        Ok(value)
    }
}
