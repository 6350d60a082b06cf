//! Interval arithmetic on `i128`. Whatever overflows it is [`Range::UNBOUNDED`].

use crate::diagnostics::grouped;
use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Range {
    pub lo: i128,
    pub hi: i128,
}

impl Range {
    pub const UNBOUNDED: Self = Self::new(i128::MIN, i128::MAX);
    /// Also the range of a `bool`, and a placeholder on floats.
    pub const BIT: Self = Self::new(0, 1);
    pub const SHIFT: Self = Self::new(0, 63);
    pub const SIZE: Self = Self::new(0, crate::limits::ELEMENTS);

    pub const fn new(lo: i128, hi: i128) -> Self {
        Self { lo, hi }
    }

    pub const fn exactly(value: i128) -> Self {
        Self::new(value, value)
    }

    pub fn is_bounded(self) -> bool {
        self.lo != i128::MIN && self.hi != i128::MAX
    }

    pub fn contains(self, other: Self) -> bool {
        self.lo <= other.lo && other.hi <= self.hi
    }

    pub fn union(self, other: Self) -> Self {
        Self::new(self.lo.min(other.lo), self.hi.max(other.hi))
    }

    /// The intersection. Ranges that do not meet belong to code that cannot run, where any
    /// non-empty answer is right.
    pub fn meet(self, other: Self) -> Self {
        self.clamp(other)
    }

    /// The range of `clamp(x, limits.lo, limits.hi)`.
    pub fn clamp(self, limits: Self) -> Self {
        let clamp = |value: i128| value.max(limits.lo).min(limits.hi);
        Self::new(clamp(self.lo), clamp(self.hi))
    }

    /// The hull of `f` at the corners, for an `f` that is monotone in each argument.
    fn corners(self, other: Self, f: impl Fn(i128, i128) -> Option<i128>) -> Self {
        let hull = || {
            let values = [
                f(self.lo, other.lo)?,
                f(self.lo, other.hi)?,
                f(self.hi, other.lo)?,
                f(self.hi, other.hi)?,
            ];
            Some(Self::new(*values.iter().min()?, *values.iter().max()?))
        };
        hull()
            .filter(|r| r.is_bounded() && self.is_bounded() && other.is_bounded())
            .unwrap_or(Self::UNBOUNDED)
    }

    pub fn add(self, other: Self) -> Self {
        self.corners(other, i128::checked_add)
    }

    pub fn sub(self, other: Self) -> Self {
        self.corners(other, i128::checked_sub)
    }

    pub fn mul(self, other: Self) -> Self {
        self.corners(other, i128::checked_mul)
    }

    pub fn neg(self) -> Self {
        Self::exactly(0).sub(self)
    }

    pub fn not(self) -> Self {
        Self::exactly(-1).sub(self)
    }

    pub fn abs(self) -> Self {
        if !self.is_bounded() {
            return self;
        }
        Self::new(0.max(self.lo).max(-self.hi), self.hi.max(-self.lo))
    }

    pub fn min(self, other: Self) -> Self {
        Self::new(self.lo.min(other.lo), self.hi.min(other.hi))
    }

    pub fn max(self, other: Self) -> Self {
        Self::new(self.lo.max(other.lo), self.hi.max(other.hi))
    }

    pub fn shl(self, count: Self) -> Self {
        self.corners(count.clamp(Self::SHIFT), |value, count| value.checked_mul(1 << count))
    }

    pub fn shr(self, count: Self) -> Self {
        self.corners(count.clamp(Self::SHIFT), |value, count| Some(value >> count))
    }

    /// The hull of `f` over the negative and the positive divisors. Dividing by 0 gives 0.
    fn by_sign(divisor: Self, f: impl Fn(Self) -> Self) -> Self {
        let negative = (divisor.lo < 0).then(|| f(Self::new(divisor.lo, divisor.hi.min(-1))));
        let positive = (divisor.hi > 0).then(|| f(Self::new(divisor.lo.max(1), divisor.hi)));
        let zero = divisor.contains(Self::exactly(0)).then_some(Self::exactly(0));
        [negative, positive, zero]
            .into_iter()
            .flatten()
            .reduce(Self::union)
            .unwrap_or(Self::UNBOUNDED)
    }

    pub fn div_floor(self, divisor: Self) -> Self {
        Self::by_sign(divisor, |divisor| self.corners(divisor, div_floor))
    }

    pub fn div_trunc(self, divisor: Self) -> Self {
        Self::by_sign(divisor, |divisor| self.corners(divisor, i128::checked_div))
    }

    pub fn mod_floor(self, divisor: Self) -> Self {
        Self::by_sign(divisor, |divisor| {
            let quotient = self.corners(divisor, div_floor);
            let whole = if divisor.lo < 0 {
                Self::new(divisor.lo + 1, 0)
            } else {
                Self::new(0, divisor.hi - 1)
            };
            if quotient.lo == quotient.hi {
                self.sub(quotient.mul(divisor)).meet(whole)
            } else if self.lo >= 0 && divisor.lo > 0 {
                Self::new(0, whole.hi.min(self.hi))
            } else {
                whole
            }
        })
    }

    /// The narrowest two's complement range that holds both, without negatives if neither has any.
    fn bit_hull(self, other: Self) -> Self {
        let both = self.union(other);
        if !both.is_bounded() {
            return Self::UNBOUNDED;
        }
        let ones = |value: i128| (u128::MAX >> 1 >> (value.max(0).leading_zeros() - 1)) as i128;
        let top = ones(both.hi.max(!both.lo));
        let hull = Self::new(if both.lo < 0 { !top } else { 0 }, top);
        if hull.is_bounded() { hull } else { Self::UNBOUNDED }
    }

    fn both_exact(self, other: Self, f: fn(i128, i128) -> i128) -> Option<Self> {
        (self.lo == self.hi && other.lo == other.hi).then(|| Self::exactly(f(self.lo, other.lo)))
    }

    pub fn and(self, other: Self) -> Self {
        self.both_exact(other, |a, b| a & b).unwrap_or_else(|| {
            let masks =
                [self, other].into_iter().filter(|range| range.lo >= 0).map(|range| range.hi);
            masks.min().map_or_else(|| self.bit_hull(other), |mask| Self::new(0, mask))
        })
    }

    pub fn or(self, other: Self) -> Self {
        self.both_exact(other, |a, b| a | b).unwrap_or_else(|| {
            let hull = self.xor(other);
            if hull.lo >= 0 { Self::new(self.lo.max(other.lo), hull.hi) } else { hull }
        })
    }

    pub fn xor(self, other: Self) -> Self {
        self.both_exact(other, |a, b| a ^ b).unwrap_or_else(|| {
            let hull = self.bit_hull(other);
            if hull.lo >= 0 {
                Self::new(0, hull.hi.min(self.hi.saturating_add(other.hi)))
            } else {
                hull
            }
        })
    }

    pub fn pow(self, count: Self) -> Self {
        let power = |base: i128, count: i128| match base {
            0 | 1 => Some(if count == 0 { 1 } else { base }),
            _ => base.checked_pow(count.try_into().ok()?),
        };
        let magnitude = self.abs();
        let hull = if self.is_bounded() { magnitude.corners(count, power) } else { self };
        if self.lo < 0 { hull.union(hull.neg()) } else { hull }
    }
}

pub fn div_floor(a: i128, b: i128) -> Option<i128> {
    let quotient = a.checked_div(b)?;
    Some(quotient - i128::from(a % b != 0 && (a < 0) != (b < 0)))
}

impl fmt::Display for Range {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}..={}", grouped(self.lo), grouped(self.hi))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_small_interval_holds_its_results_and_is_exact_on_points() {
        type Case = (&'static str, fn(Range, Range) -> Range, fn(i128, i128) -> i128);
        let cases: [Case; 11] = [
            ("sub", Range::sub, |a, b| a - b),
            ("mul", Range::mul, |a, b| a * b),
            ("and", Range::and, |a, b| a & b),
            ("or", Range::or, |a, b| a | b),
            ("xor", Range::xor, |a, b| a ^ b),
            ("shl", Range::shl, |a, b| a << b.max(0)),
            ("shr", Range::shr, |a, b| a >> b.max(0)),
            ("abs_diff", |a, b| a.sub(b).abs(), |a, b| (a - b).abs()),
            ("div_trunc", Range::div_trunc, |a, b| a.checked_div(b).unwrap_or(0)),
            ("div_floor", Range::div_floor, |a, b| {
                if b == 0 { 0 } else { (a as f64 / b as f64).floor() as i128 }
            }),
            ("mod_floor", Range::mod_floor, |a, b| if b == 0 { 0 } else { (a % b + b) % b }),
        ];
        let ranges: Vec<_> =
            (-6..=9).flat_map(|lo| (lo..=9).map(move |hi| Range::new(lo, hi))).collect();
        for (name, interval, exact) in cases {
            for (&a, &b) in ranges.iter().flat_map(|a| ranges.iter().map(move |b| (a, b))) {
                let result = interval(a, b);
                for (x, y) in (a.lo..=a.hi).flat_map(|x| (b.lo..=b.hi).map(move |y| (x, y))) {
                    assert!(
                        result.contains(Range::exactly(exact(x, y))),
                        "{name} {a} {b}: {result}"
                    );
                }
                assert!(a.lo < a.hi || b.lo < b.hi || result.lo == result.hi, "{name} {a} {b}");
            }
        }
    }

    #[test]
    fn overflow_is_unbounded() {
        let word = Range::new(0, u64::MAX.into());
        assert_eq!(word.mul(word), Range::UNBOUNDED);
        assert_eq!(word.mul(word).shr(Range::exactly(63)), Range::UNBOUNDED);
        assert_eq!(Range::new(0, 255).pow(Range::SIZE), Range::UNBOUNDED);
        assert_eq!(Range::new(-1, 1).pow(Range::SIZE), Range::new(-1, 1));
    }
}
