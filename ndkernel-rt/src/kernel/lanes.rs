//! Division by a value that a loop does not change, as a product with its reciprocal.

/// A factor and a shift to the left, which is not positive, such that `x / divisor` is the high word
/// of `2 * x * factor`, shifted, for every `x` below 2^31. A divisor of 0 counts as 1.
#[inline]
pub fn lane_reciprocal(divisor: u32) -> (u32, u32) {
    let divisor = core::num::NonZeroU64::new(divisor.into()).unwrap_or(core::num::NonZeroU64::MIN);
    let bits = u64::BITS - (divisor.get() - 1).leading_zeros();
    ((((1u64 << (31 + bits)) - 1) / divisor + 1) as u32, bits.wrapping_neg())
}

/// `x` divided by the value that `lane_reciprocal` was given. Both must be below 2^31.
#[inline(always)]
pub fn times_reciprocal(x: u32, (factor, shift): (u32, u32)) -> u32 {
    let high = (u64::from(x << 1).wrapping_mul(factor.into()) >> 32) as u32;
    high.wrapping_shr(shift.wrapping_neg())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_reciprocal_divides_exactly_on_both_sides_of_each_multiple() {
        let powers = (2..32).flat_map(|bits| [(1 << bits) - 1, 1 << bits, (1 << bits) + 1]);
        for divisor in (1..2000).chain(powers).chain([u32::MAX]) {
            let (factor, shift) = lane_reciprocal(divisor);
            let (divisor, largest) = (u64::from(divisor), (1u64 << 31) - 1);
            let last = largest / divisor * divisor;
            for x in [0, divisor - 1, divisor, last.saturating_sub(1), last, largest] {
                let x = x.min(largest);
                assert_eq!((2 * x * u64::from(factor)) >> 32 >> shift.wrapping_neg(), x / divisor);
                let scalar = times_reciprocal(x as u32, (factor, shift));
                assert!(divisor > largest || u64::from(scalar) == x / divisor);
            }
        }
    }
}
