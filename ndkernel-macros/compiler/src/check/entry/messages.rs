//! What to say of an index that no entry check could make safe.

use super::*;

impl Checker<'_> {
    pub(super) fn always_outside_message(
        &self,
        index: NodeId,
        reached: NodeId,
        site: &Site,
    ) -> (String, String) {
        let (shown, size) = (self.graph.show(index), self.graph.show(site.size));
        let verb = if reached == index { "is" } else { "reaches" };
        let cause = format!(
            "this index {verb} {}, outside axis {} of `{}`, which has length {size}",
            self.graph.show(reached),
            site.axis,
            site.array
        );
        let fix = match self.graph[index].as_int() {
            Some(back) if back < 0 => format!(
                "an element's index does not count from the end: write `{size} - {}`",
                -back
            ),
            Some(_) => "indices start at 0".to_owned(),
            None => format!(
                "say what happens outside: `edge({shown})`, `reflect(..)`, `periodic(..)`, `pad(.., 0)` or `if inside(..)`\nor test the index first, or make the loop shorter, with a smaller output or `in a..b`"
            ),
        };
        (cause, fix)
    }

    pub(super) fn data_index_message(
        &self,
        index: NodeId,
        site: &Site,
        needs_an_element: bool,
    ) -> (String, String) {
        let (held, size) = (self.describe_range(index), self.graph.show(site.size));
        let cause = format!(
            "this index depends on data and {held}, but axis {} of `{}` has length {size}",
            site.axis, site.array
        );
        let range = self.graph[index].range;
        let assigned =
            self.graph[index].deps.iter().find(|dep| self.state.stored_at.contains_key(dep));
        let note = assigned.map_or(String::new(), |&dep| {
            format!(
                "note: a test of `{}` holds only until it may have been assigned",
                self.graph.name_of(dep)
            )
        });
        let longer = match self.graph.source(site.size) {
            Some(_) if needs_an_element => {
                format!("or rule out an empty axis: `where {size} >= 1`")
            }
            Some(_) if range.lo >= 0 && range.hi < 1 << 16 => format!(
                "or make sure that the axis is long enough: `where {size} >= {}`",
                range.hi + 1
            ),
            _ => self
                .where_hint(index, Range::new(0, self.graph[site.size].range.lo - 1))
                .map(|hint| format!("or {hint}"))
                .unwrap_or_default(),
        };
        (
            cause,
            format!(
                "say what happens outside: `edge(i)`, `reflect(i)`, `periodic(i)`, `pad(a[i], 0)` or `if inside(a[i]) {{ .. }}`\n{longer}\n{note}"
            ),
        )
    }
}
