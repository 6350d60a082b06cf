//! A search whose lanes cannot also keep its positions, for any back end.

use super::Coder;
use crate::ir::Loop;
use crate::vector::Passes;

impl Coder<'_> {
    /// Emits `nest` as a pass for its best terms and another for their positions, if `take` accepts
    /// the first. It gives the line for `#[explain]`.
    pub fn in_two_passes(
        &mut self,
        nest: &Loop,
        take: impl FnOnce(&mut Self, &Loop) -> Result<String, String>,
    ) -> Option<String> {
        let Passes { before, first, after } = Passes::of(self.graph, nest)?;
        let mut how = None;
        let both = self.block(|code| {
            code.statements(&before);
            how = take(code, &first).ok();
            if how.is_some() {
                code.forget(&code.graph.changed_by(&first.body));
                code.statements(&after);
            }
        });
        let how = how?;
        self.push(both);
        Some(format!("{how}, and a second pass for the position"))
    }
}
