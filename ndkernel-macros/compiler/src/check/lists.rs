//! `[a, b, c]` and `[a; n]` as values: arrays with no storage, whose first axis chooses the entry.

use super::*;
use crate::limits::LIST;
use crate::syntax::Expr;

impl<'a> Checker<'a> {
    pub(super) fn list(
        &mut self,
        items: &'a [Expr],
        want: Option<&Declared>,
        loc: Loc,
    ) -> Checked<Value> {
        if !(1..=LIST).contains(&items.len()) {
            let fix = "declare a longer table beside the kernel: `const K: [u8; 256] = [..];`";
            return self.fail(loc, &format!("a list in a function has 1 to {LIST} entries"), fix);
        }
        let entries = all(items.iter().map(|item| self.list_entry(item, want)))?;
        let entries = Vec::from_iter(&entries);
        let inner = self.broadcast(&entries, loc)?;
        let mut nodes = Vec::from_iter(entries.iter().map(|entry| entry.node));
        if nodes.iter().any(|&node| self.graph[node].ty != Ty::Bool) {
            nodes = self.unify(&nodes, Ty::Int, "a list that is not all of `bool`s", loc)?;
        }
        let length = self.graph.int(items.len() as i128);
        let shape = self.with_first_axis(length, &inner, loc)?;
        let position = self.positions(&shape)[0];
        let node = self.entry_at(position, 0, &nodes);
        Ok(self.derived(node, shape, &entries, loc))
    }

    pub(super) fn repeated(
        &mut self,
        item: &'a Expr,
        count: &'a Expr,
        want: Option<&Declared>,
        loc: Loc,
    ) -> Checked<Value> {
        let (entry, length) =
            (self.list_entry(item, want), self.realigned(|this| this.stated_size(count)));
        let (entry, length) = (entry?, length?);
        self.refuse_hidden_axes(&[&Value::scalar(length)], count.loc)?;
        let length = self.require_within(length, Range::SIZE, count.loc, |held| {
            (
                format!("a length lies in {}, and this one {held}", Range::SIZE),
                "write `max(n, 0)`".into(),
            )
        });
        Ok(Value {
            shape: self.with_first_axis(length, &entry.shape, loc)?,
            is_view: false,
            ..entry
        })
    }

    /// The list's positions are not those of an enclosing `if` on whole arrays.
    fn list_entry(&mut self, item: &'a Expr, want: Option<&Declared>) -> Checked<Value> {
        let wanted = if let Some(&Declared::Scalar(elem)) = want { Some(elem) } else { None };
        let entry = self.realigned(|this| this.value(item, wanted))?;
        self.refuse_hidden_axes(&[&entry], item.loc).map(|()| entry)
    }

    fn with_first_axis(
        &mut self,
        length: NodeId,
        inner: &[NodeId],
        loc: Loc,
    ) -> Checked<Vec<NodeId>> {
        self.check_rank(inner.len() + 1, loc)?;
        Ok([&[length], inner].concat())
    }

    /// The one of `entries` at `position`, where the first of them is at `first`.
    fn entry_at(&mut self, position: NodeId, first: usize, entries: &[NodeId]) -> NodeId {
        let (low, high) = entries.split_at(entries.len() / 2);
        if low.is_empty() {
            return high[0];
        }
        let middle = self.graph.int((first + low.len()) as i128);
        let is_low = self.graph.less(position, middle);
        let (low, high) =
            (self.entry_at(position, first, low), self.entry_at(position, first + low.len(), high));
        self.graph.select(is_low, low, high)
    }
}
