//! Decides where the values of stages live: substituted at each use, or in rings of rows on the stack.
//!
//! ```text
//! for y { for x { out[y, x] = s[y, x] + s[y + 1, x + 1] } }
//!     for strip { for y in -1..H {
//!         for x in the strip, and one more { ring[(y + 1) % 2, x] = the expression of s }
//!         if 0 <= y { for x in the strip { out[y, x] = ring[y % 2, x] + ring[(y + 1) % 2, x + 1] } }
//!     } }
//! ```
//!
//! What comes out is ordinary loops over scratch arrays, for `plan` to optimise like any others.
//! docs/stages.md describes the outcome for users.

mod border_columns;
mod budget;
mod choice;
mod chooser;
mod columns;
mod cost;
mod coverage;
mod crossing;
mod feeds;
mod folding;
mod in_place;
mod nest;
mod pace;
mod radius;
mod reading_order;
mod rings;
mod running;
mod safe_reads;
mod strips;
mod substitute;
mod taps;
mod tidy;
mod whole_rows;
mod windows;

pub use budget::Budget;
pub use in_place::is_in_place;
pub use reading_order::in_reading_order;
pub use substitute::substituted;
pub use tidy::tidy_stages;

use crate::diagnostics::{Loc, grouped};
use crate::ir::*;
use crate::target::Target;
use choice::Choice;
use in_place::Overwriting;
use nest::Nest;
use pace::Pace;

/// The positions of the two axes in each pair of things that a nest has one of for each.
const ROWS: usize = 0;
const COLUMNS: usize = 1;
/// A strip this wide repays starting its loops, so no ring is given up to widen it.
const WIDE_ENOUGH: i128 = 128;
/// The narrowest strip for which an error asks for room.
const WORTH_ASKING_FOR: i128 = 32;
/// How many sets of rings are tried for one nest, each without the least useful rings of the last.
const MOST_CHOICES: usize = 6;

/// Why a kernel cannot be compiled for this target, and how to mend it.
#[derive(Debug)]
pub struct Refusal {
    pub loc: Loc,
    pub cause: String,
    pub fix: String,
}

pub struct Scheduler<'a> {
    graph: &'a mut Graph,
    target: Target,
    budget: &'a mut Budget,
    checks: &'a [EntryCheck],
    /// How many nests may yet want a share of the budget.
    claimants: i128,
}

/// `stmt`, with rings for the nests that repay them. Other uses of stages stay as they are. `facts`
/// hold before it, and `checks` are the kernel's entry checks.
pub fn with_rings(
    graph: &mut Graph,
    target: Target,
    budget: &mut Budget,
    (facts, checks): (&Facts, &[EntryCheck]),
    stmt: Stmt,
) -> Result<Vec<Stmt>, Refusal> {
    let body = vec![stmt];
    let is_claimant = |row: &&Loop| row.is_innermost() && nest::may_gain(graph, &row.body);
    let claimants = loops(&body).into_iter().filter(is_claimant).count() as i128;
    Scheduler { graph, target, budget, checks, claimants }.block(body, facts)
}

impl Scheduler<'_> {
    fn block(&mut self, body: Vec<Stmt>, facts: &Facts) -> Result<Vec<Stmt>, Refusal> {
        let mut result = Vec::new();
        for stmt in body {
            match stmt {
                Stmt::For(outer) => match self.scheduled(&outer, facts)? {
                    Some(scheduled) => result.extend(scheduled),
                    None => {
                        let mut inside = facts.clone();
                        inside.learn_running(self.graph, outer.index);
                        let body = self.block(outer.body, &inside)?;
                        result.push(Stmt::For(Loop { body, ..outer }));
                    }
                },
                Stmt::If { condition, then, otherwise } => {
                    let (then, otherwise) =
                        (self.block(then, facts)?, self.block(otherwise, facts)?);
                    result.push(Stmt::If { condition, then, otherwise });
                }
                _ => result.push(stmt),
            }
        }
        Ok(result)
    }

    /// Gives `None` if `outer` is best left as it is.
    fn scheduled(&mut self, outer: &Loop, facts: &Facts) -> Result<Option<Vec<Stmt>>, Refusal> {
        if let Some(overwriting) = Overwriting::of(self.graph, outer) {
            return self.in_place(outer, &overwriting, facts).map(Some);
        }
        let nests = Nest::readings(self.graph, outer, None, (facts, self.checks));
        if let Some(versions) = nests.first().and_then(|nest| self.by_radius(outer, nest, facts)) {
            return Ok(Some(versions));
        }
        let mut outcomes =
            Vec::from_iter(nests.into_iter().map(|it| (self.best_choice(&it, self.share()), it)));
        outcomes.sort_by_cached_key(|(outcome, nest)| match &outcome.best {
            Some((choice, width)) => nest.for_its_own(choice.cost(self.graph, nest, *width)),
            None => i128::MAX,
        });
        Ok(outcomes.into_iter().find_map(|(outcome, nest)| self.loops_for(outer, nest, outcome)))
    }

    /// `nest` is how `outer` is read.
    fn loops_for(&mut self, outer: &Loop, mut nest: Nest, outcome: Outcome) -> Option<Vec<Stmt>> {
        let Some((choice, width)) = outcome.best else {
            return outcome.lacking_room.and_then(|_| self.by_width(outer, nest));
        };
        self.loops_of(&nest, &choice, width).or_else(|| {
            choice.rings().iter().find(|fill| fill.ring.feed.is_some())?;
            nest.may_have_feeds = false;
            let outcome = self.best_choice(&nest, self.share());
            self.loops_for(outer, nest, outcome)
        })
    }

    /// The bytes that the next nest may take.
    fn share(&self) -> i128 {
        self.budget.bytes_left() / self.claimants.max(1)
    }

    /// The cheapest rings for `nest` that fit `bytes`.
    fn best_choice(&mut self, nest: &Nest, bytes: i128) -> Outcome {
        let (mut outcome, mut least_cost, mut least_worth) = (Outcome::default(), i128::MAX, 0);
        for attempt in 0..MOST_CHOICES {
            let Some(choice) = Choice::new(self.graph, self.target, nest, least_worth) else {
                break;
            };
            if choice.rings().is_empty() {
                outcome.best.take_if(|_| choice.cost(self.graph, nest, WIDE_ENOUGH) < least_cost);
                break;
            }
            let (weakest, width) = (
                choice.least_worth(),
                strips::width(self.graph, self.target, nest, &choice, bytes),
            );
            let is_cramped = width < Some(WORTH_ASKING_FOR.min(nest.widest(self.graph)));
            if attempt == 0 && choice.may_use_strips && is_cramped {
                let wanted = choice.bytes(WORTH_ASKING_FOR) * self.claimants.max(1);
                self.budget.note_lack(wanted);
            }
            match width.map(|width| (choice.cost(self.graph, nest, width), width)) {
                Some((cost, width)) if cost < least_cost => {
                    (least_cost, outcome.best) = (cost, Some((choice, width)));
                }
                None => outcome.lacking_room = Some(choice),
                _ => {}
            }
            match weakest {
                _ if width >= Some(WIDE_ENOUGH.min(nest.widest(self.graph))) => break,
                Some(weakest) => least_worth = weakest + 1,
                None => break,
            }
        }
        outcome
    }
}

#[derive(Default)]
struct Outcome {
    /// With the width of a strip, unless substitution is cheaper or nothing fits.
    best: Option<(Choice, i128)>,
    /// The fewest rings that were tried and do not fit.
    lacking_room: Option<Choice>,
}
