//! Lets neighbouring outputs of a stencil share the work on a column.
//!
//! ```text
//! a[x] + b[x] + 2 * a[x + 1] + 2 * b[x + 1]      is      c(x) + 2 * c(x + 1),  c(x) = a[x] + b[x]
//! ```
//!
//! Each column is then computed once, in a group of four. Outputs take their lanes from two groups,
//! and the last groups of a block stay in registers for the next.

use super::select::{Form, Selector};
use super::term::{Kind, Term, Terms};
use super::word::{Inst, Word};
use crate::ir::IntTy;
use crate::vector::idioms::gcd;
use std::collections::{BTreeMap, BTreeSet};

/// The furthest apart that two uses of a column are still found in one block.
const REACH: i64 = 4;

/// One computed value at successive positions, as far as a block needs it.
#[derive(Clone)]
pub struct Run {
    terms: Vec<Term>,
    /// How many of them the blocks before have computed.
    behind: i64,
}

#[derive(Default)]
pub struct Columns {
    pub runs: Vec<Run>,
    /// Whether the lanes in hand are part of a group.
    pub is_computing: bool,
    /// For each word that comes from the block before: its run, its group's start, and its lanes.
    carried: BTreeMap<Word, (usize, i64, Form, Vec<usize>)>,
}

impl Terms {
    /// `parts`, with those of each column that recurs gathered into one by `join`.
    fn by_columns(
        &mut self,
        parts: &[(Term, i128)],
        join: impl Fn(&mut Self, &[(Term, i128)]) -> Term,
    ) -> Vec<(Term, i128)> {
        let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for &part in parts {
            groups.entry(self[part.0].anchor.map(|spot| spot.offset)).or_default().push(part);
        }
        let mut columns = Vec::new();
        for group in groups.values_mut() {
            group.sort_by_key(|part| self.rank(part.0));
            let factor = group.iter().fold(0, |all, part| gcd(all, part.1)) * group[0].1.signum();
            let reduced: Vec<_> = group.iter().map(|part| (part.0, part.1 / factor)).collect();
            columns.push((join(self, &reduced), factor));
        }
        let mut result = Vec::new();
        for (group, &column) in groups.values().zip(&columns) {
            let recurs = |other: &(Term, i128)| {
                // Sums widen the bytes of a pool as they go, so there a column would be a step more.
                let is_pool = !matches!(self[column.0].kind, Kind::Sum(_));
                self.lag(column.0, other.0).is_some_and(|lag| (1..=REACH).contains(&lag.abs()))
                    || is_pool && self.distance(column.0, other.0).is_some_and(|bytes| bytes != 0)
            };
            match group.len() > 1 && columns.iter().any(recurs) {
                true => result.push(column),
                false => result.extend(group),
            }
        }
        result
    }

    pub fn sum_by_columns(&mut self, parts: &[(Term, i128)]) -> Term {
        let parts = self.by_columns(parts, Self::sum);
        self.sum(&parts)
    }

    pub fn combined_by_columns(&mut self, kind: Kind, args: &[Term]) -> Term {
        let join = |terms: &mut Self, parts: &[(Term, i128)]| {
            terms.combined(kind.clone(), &parts.iter().map(|part| part.0).collect::<Vec<_>>())
        };
        let parts = self.by_columns(&args.iter().map(|&arg| (arg, 1)).collect::<Vec<_>>(), join);
        join(self, &parts)
    }

    /// The run of `term` in the order of memory, if every channel or place in a pool has its like.
    fn interleaved_run(&mut self, term: Term, all: &[Term], iterations: i64) -> Option<Run> {
        let (size, period) = self.interleaving(term)?;
        let uses: BTreeMap<_, _> = all
            .iter()
            .filter_map(|&other| Some((self.distance(term, other)? / size, other)))
            .collect();
        let ((&first, &start), (&last, _)) = uses.first_key_value().zip(uses.last_key_value())?;
        let count = last - first + 1;
        (count == uses.len() as i64 && count >= period).then(|| {
            let terms = (0..count + period * (iterations - 1))
                .map(|at| self.moved(start, at * size))
                .collect();
            Run { terms, behind: count - period }
        })
    }

    /// The computed values that several iterations need: those nearest the roots.
    pub fn recurring(&mut self, roots: &[Term], iterations: i64) -> Vec<Run> {
        let computed = |term: &Term| !self[*term].args.is_empty() && self[*term].anchor.is_some();
        let all: Vec<_> = self.reachable(roots.to_vec()).into_iter().filter(computed).collect();
        let (mut covered, mut ordered, mut runs) = (BTreeSet::new(), BTreeSet::new(), Vec::new());
        for &term in all.iter().rev() {
            if covered.contains(&term) {
                continue;
            }
            if let Some(run) = self.interleaved_run(term, &all, iterations) {
                // What is only put in the order of memory may still have columns inside it.
                let inside = if run.behind == 0 { &mut ordered } else { &mut covered };
                if !inside.contains(&term) {
                    inside.extend(self.reachable(run.terms.clone()));
                    runs.push(run);
                }
                continue;
            }
            let lagged = |&other: &Term| Some((self.lag(term, other)?, other));
            let uses: BTreeMap<_, _> = all.iter().filter_map(lagged).collect();
            let lags: Vec<_> = uses.keys().copied().collect();
            // With no gap longer than a block, some iteration needs each term of the run.
            if lags.len() > 1 && lags.windows(2).all(|pair| pair[1] - pair[0] <= REACH) {
                covered.extend(self.reachable(uses.into_values()));
                let span = lags[0]..lags[lags.len() - 1] + iterations;
                let terms = span.map(|lag| self.later(term, lag)).collect();
                runs.push(Run { terms, behind: lags[lags.len() - 1] - lags[0] });
            }
        }
        runs
    }
}

impl Selector<'_> {
    /// The four terms of a run from `start`, which is a whole number of groups from its end.
    fn group(&mut self, run: usize, start: i64, form: Form) -> Option<Vec<Word>> {
        let Run { ref terms, behind } = self.columns.runs[run];
        if start >= behind {
            let lanes = terms[start as usize..][..4].to_vec();
            return self.direct(&lanes, form);
        }
        let ahead = self.group(run, start + terms.len() as i64 - behind, form)?;
        let carry = |(word, held): (Word, Vec<usize>)| {
            let previous = self.words.intern(Inst::Previous(word));
            self.columns.carried.insert(previous, (run, start, form, held));
            previous
        };
        Some(ahead.into_iter().zip(form.layout(4)).map(carry).collect())
    }

    /// If `lanes` are part of a run, their words in `form`, as far as it has any.
    pub fn realigned(&mut self, lanes: &[Term], form: Form) -> Option<Option<Vec<Word>>> {
        let (run, positions, behind) =
            self.columns.runs.iter().enumerate().find_map(|(at, run)| {
                let position =
                    |lane: &Term| Some(run.terms.iter().position(|term| term == lane)? as i64);
                let positions: [i64; 4] =
                    lanes.iter().map(position).collect::<Option<Vec<_>>>()?.try_into().ok()?;
                Some((at, positions, run.behind))
            })?;
        let start_of = |position: i64| position - (position - behind).rem_euclid(4);
        if positions[0] >= behind
            && positions == [0, 1, 2, 3].map(|lane| start_of(positions[0]) + lane)
        {
            let outer = std::mem::replace(&mut self.columns.is_computing, true);
            let words = self.lockstep(lanes, form);
            self.columns.is_computing = outer;
            return Some(words);
        }
        let place = |position: i64| {
            let start = start_of(position);
            Some(form.place(&self.group(run, start, form)?, (position - start) as usize))
        };
        let places: Option<Vec<_>> = positions.into_iter().map(place).collect();
        let ty = IntTy { bits: form.bits(), signed: false };
        Some(places.map(|places| {
            let word = |held: Vec<usize>| {
                self.gather(&held.iter().map(|&lane| places[lane]).collect::<Vec<_>>(), ty)
            };
            form.layout(4).into_iter().map(word).collect()
        }))
    }

    /// What each carried word holds before the first block. Nothing can be selected after this.
    pub fn first_columns(&mut self) -> BTreeMap<Word, Word> {
        let Columns { runs, carried, .. } = std::mem::take(&mut self.columns);
        self.forget();
        let first =
            |(previous, (run, start, form, held)): (Word, (usize, i64, Form, Vec<usize>))| {
                // Lanes before the start of the run are never used, so any of its terms will do there.
                let words = self.vector(&runs[run].terms[start.max(0) as usize..][..4], form);
                let place = |&lane: &usize| {
                    form.place(&words, (start.min(0) + lane as i64).rem_euclid(4) as usize)
                };
                let places: Vec<_> = held.iter().map(place).collect();
                (previous, self.gather(&places, IntTy { bits: form.bits(), signed: false }))
            };
        carried.into_iter().map(first).collect()
    }
}
