//! Whether two views have a byte in common.
//!
//! Count up from the lowest byte of one view and down from the highest byte of the other. They
//! meet when the two counts add up to the distance between those bytes, so the question is whether
//! that distance is a sum of bounded multiples of the strides.

use super::RawView;
use crate::MAX_RANK;

/// Contributes `step` from 0 to `most` times.
#[derive(Clone, Copy, Default)]
struct Term {
    step: usize,
    most: usize,
}

impl RawView {
    pub(crate) fn shares_memory(&self, other: &Self) -> bool {
        let (Ok(ours), Ok(theirs)) = (self.span(), other.span()) else { return true };
        if ours.len == 0 || theirs.len == 0 {
            return false;
        }
        let lowest = self.first.addr() - ours.before;
        let highest = other.first.addr() - theirs.before + (theirs.len - 1);
        let Some(distance) = highest.checked_sub(lowest) else { return false };

        let mut terms = [Term::default(); 2 * MAX_RANK + 1];
        let bytes = [(self.itemsize, 1), (other.itemsize, 1)];
        for (len, stride) in self.axes().chain(other.axes()).chain(bytes) {
            if len > 1 && stride != 0 {
                insert(&mut terms, Term { step: stride.unsigned_abs(), most: len - 1 });
            }
        }
        reachable(distance, &terms)
    }
}

/// Keeps `terms` sorted, longest step first, without `core`'s sort, which can panic.
fn insert(terms: &mut [Term], mut new: Term) {
    for term in terms {
        // Equal steps share a term, which settles crops of one array in a step or two.
        if term.step == new.step {
            term.most += new.most;
            return;
        }
        if term.step < new.step {
            core::mem::swap(term, &mut new);
        }
    }
}

/// Whether `terms`, longest step first, can add up to `target`.
fn reachable(target: usize, terms: &[Term]) -> bool {
    let [Term { step: step @ 1.., most }, rest @ ..] = terms else { return target == 0 };
    if !target.is_multiple_of(terms.iter().map(|term| term.step).fold(0, gcd)) {
        return false;
    }
    // Each view spans at most `isize::MAX` bytes, so this fits.
    let rest_reach: usize = rest.iter().map(|term| term.step * term.most).sum();
    let fewest = target.saturating_sub(rest_reach).div_ceil(*step);
    (fewest..=(target / step).min(*most)).any(|times| reachable(target - times * step, rest))
}

fn gcd(a: usize, b: usize) -> usize {
    a.checked_rem(b).map_or(a, |remainder| gcd(b, remainder))
}
