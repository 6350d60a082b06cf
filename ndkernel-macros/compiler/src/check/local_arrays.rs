//! `let mut bins: [u32; 256] = 0;`: an array on the stack, with room for its largest shape.

use super::*;
use crate::diagnostics::grouped;
use crate::limits::STACK_BYTES;
use crate::syntax::{Expr, LocalArray, TypeKind};

impl<'a> Checker<'a> {
    pub(super) fn local_array(&mut self, local: &'a LocalArray) -> Checked<()> {
        let LocalArray { name, fill, .. } = local;
        let array = self.room_for(local).map(|array| Item::One(self.whole_array(array)));
        let filled = array.clone().and_then(|array| {
            self.scoped(|this| {
                fill.target
                    .root()
                    .into_iter()
                    .for_each(|hidden| this.bind_item(&hidden.text, array.clone()));
                this.assignment(fill)
            })
        });
        match array {
            Ok(array) => self.bind_item(&name.text, array),
            Err(_) => self.scope.bind(&name.text, Binding::Broken),
        }
        filled
    }

    fn room_for(&mut self, LocalArray { name, ty, .. }: &'a LocalArray) -> Checked<ArrayId> {
        if self.in_expression {
            let fix = "declare it in the kernel's body, or name a whole-array expression with a plain `let`";
            return self.fail(
                name.loc,
                "a local array cannot stand inside an expression or a helper",
                fix,
            );
        }
        let TypeKind::Array { borrow: None, elem, sizes: Some(sizes), layout: None } = &ty.kind
        else {
            return self.fail(
                ty.loc,
                "a local array states its sizes, and nothing else",
                "for example `[u32; 256]`",
            );
        };
        let elem = self.elem(elem);
        self.check_rank(sizes.len(), ty.loc)?;
        let (shape, elem) = (all(sizes.iter().map(|size| self.local_length(size)))?, elem?);
        let most = shape.iter().map(|&size| self.graph[size].range.hi);
        let bytes = most.fold((elem.bits() / 8).into(), i128::saturating_mul);
        let total = self.local_bytes.saturating_add(bytes);
        if total > STACK_BYTES as i128 {
            if self.is_tainted(&shape) {
                return self.follow_on();
            }
            let cause = format!(
                "local arrays would take up to {} bytes of stack, and the limit is {}",
                grouped(total),
                grouped(STACK_BYTES as i128)
            );
            return self.fail(
                ty.loc,
                &cause,
                "bound each size, as in `where W <= 640`, or take the array as a `&mut` parameter",
            );
        }
        if self.mode == Mode::Real {
            self.local_bytes = total;
        }
        let (name, layout, storage) = (name.text.clone(), Layout::RowMajor, Storage::Local);
        Ok(self.graph.add_array(Array { name, elem, shape, layout, writable: true, storage }))
    }

    /// A length that is the same throughout the call, with a range that holds in every branch.
    fn local_length(&mut self, size: &'a Expr) -> Checked<NodeId> {
        let length = self.stated_size(size)?;
        let length = self.graph[length].bare;
        let Node { traits, range, ref deps, .. } = self.graph[length];
        if traits.data || !deps.is_empty() {
            let fix = "give it the largest size that it needs, and use a slice of it";
            return self.fail(
                size.loc,
                "the size of a local array cannot depend on data or on a loop",
                fix,
            );
        }
        if range.lo < 0 {
            let hint = self.where_hint(length, Range::new(0, i128::MAX)).map(|hint| hint + "\nor ");
            let fix = format!("{}write `max(.., 0)`", hint.unwrap_or_default());
            return self.fail(
                size.loc,
                &format!("a size cannot be negative, and this one {}", self.describe_range(length)),
                &fix,
            );
        }
        Ok(length)
    }
}
