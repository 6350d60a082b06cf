//! Integer operations that Rust has no operator for. None can panic: dividing by 0 gives 0.

pub trait Signed {
    fn floor_quotient(self, divisor: Self) -> Self;
    fn floor_remainder(self, divisor: Self) -> Self;
    /// The index `self`, wrapped round an axis of length `size`.
    fn periodic(self, size: Self) -> Self;
    /// The index `self`, mirrored at both ends of an axis of length `size`.
    fn reflect(self, size: Self) -> Self;
    /// As `reflect`, with each end repeated.
    fn symmetric(self, size: Self) -> Self;
}

macro_rules! signed {
    ($($ty:ty),*) => {$(
        impl Signed for $ty {
            #[inline(always)]
            fn floor_quotient(self, divisor: Self) -> Self {
                let rest = self.checked_rem(divisor).unwrap_or(0);
                let rounded_up = rest != 0 && (rest < 0) != (divisor < 0);
                self.checked_div(divisor).unwrap_or(0).wrapping_sub(rounded_up.into())
            }

            #[inline(always)]
            fn floor_remainder(self, divisor: Self) -> Self {
                let rest = self.checked_rem(divisor).unwrap_or(0);
                let rounded_up = rest != 0 && (rest < 0) != (divisor < 0);
                if rounded_up { rest.wrapping_add(divisor) } else { rest }
            }

            #[inline]
            fn periodic(self, size: Self) -> Self {
                if 0 <= self && self < size { self } else { self.floor_remainder(size) }
            }

            #[inline]
            fn reflect(self, size: Self) -> Self {
                // Twice the last index may not fit the signed type.
                let (distance, last) = (self.unsigned_abs(), size.wrapping_sub(1).max(0).cast_unsigned());
                if distance <= last {
                    return distance.cast_signed();
                }
                let phase = distance.checked_rem(last << 1).unwrap_or(0);
                last.wrapping_sub(last.abs_diff(phase)).cast_signed()
            }

            #[inline]
            fn symmetric(self, size: Self) -> Self {
                let (distance, size) = (self.max(!self).cast_unsigned(), size.max(1).cast_unsigned());
                if distance < size {
                    return distance.cast_signed();
                }
                let phase = distance.checked_rem(size << 1).unwrap_or(0);
                phase.min((size << 1).wrapping_add(!phase)).cast_signed()
            }
        }
    )*};
}

signed!(i8, i16, i32, i64, i128);

#[cfg(test)]
mod tests {
    use super::Signed;

    #[test]
    fn borders_are_numpys() {
        // numpy.pad(numpy.arange(3), 5, mode)
        let at = |border: fn(i32, i32) -> i32| core::array::from_fn(|i| border(i as i32 - 5, 3));
        assert_eq!(at(Signed::reflect), [1, 0, 1, 2, 1, 0, 1, 2, 1, 0, 1, 2, 1]);
        assert_eq!(at(Signed::periodic), [1, 2, 0, 1, 2, 0, 1, 2, 0, 1, 2, 0, 1]);
        assert_eq!(at(Signed::symmetric), [1, 2, 2, 1, 0, 0, 1, 2, 2, 1, 0, 0, 1]);
        assert_eq!((7i32.symmetric(1), i32::MIN.symmetric(i32::MAX)), (0, i32::MAX - 1));
        assert_eq!((7i32.reflect(1), i32::MIN.reflect(i32::MAX)), (0, i32::MAX - 3));
    }

    #[test]
    fn division_rounds_down() {
        let both = |a: i8, b| (a.floor_quotient(b), a.floor_remainder(b));
        assert_eq!(
            [both(7, 2), both(-7, 2), both(7, -2), both(-7, -2)],
            [(3, 1), (-4, 1), (-4, -1), (3, -1)]
        );
        assert_eq!([both(-128, 127), both(5, 0)], [(-2, 126), (0, 0)]);
    }
}
