//! Gives a nest that must take its rows whole, and so cannot go in strips, a version for the widths
//! that fit.
//!
//! ```text
//! for y, x { if corner[y, x] > level { list[next] = x; next += 1 } }
//!     if W <= 336 { the nest with rings } else { the nest as it was }
//! ```

use super::*;

/// The usual widths of a frame, for which rings are given up in turn.
const USUAL: [i128; 2] = [320, 160];
const WIDEST: i128 = 4096;

impl Scheduler<'_> {
    /// Gives `None` if no usual width has room for a ring. `nest` is how `outer` is read.
    pub(super) fn by_width(&mut self, outer: &Loop, mut nest: Nest) -> Option<Vec<Stmt>> {
        let all = Choice::new(self.graph, self.target, &nest, 0)?;
        (!all.may_use_strips && !all.rings().is_empty()).then_some(())?;
        let (most, widest) = (strips::most_columns(&all, self.share()), nest.widest(self.graph));
        if most < USUAL[0].min(widest) {
            self.budget.note_lack(all.bytes(USUAL[0].min(widest)) * self.claimants.max(1));
        }
        let bounds = [most.clamp(USUAL[0], WIDEST), USUAL[1]];
        bounds.into_iter().filter(|&bound| bound < widest).find_map(|bound| {
            let condition = nest.assume_width(self.graph, bound);
            let (choice, width) = self.best_choice(&nest, self.share()).best?;
            let then = self.loops_of(&nest, &choice, width)?;
            let otherwise = Substitution::default().block(self.graph, &[Stmt::For(outer.clone())]);
            Some(vec![Stmt::If { condition, then, otherwise }])
        })
    }
}
