//! The language's operations as `const fn`, for the checks that `cargo build` decides. Like the
//! compiler's own, each is total: dividing by 0 gives 0.

pub const fn div_trunc(a: i128, b: i128) -> i128 {
    if b == 0 { 0 } else { a.wrapping_div(b) }
}

pub const fn div_floor(a: i128, b: i128) -> i128 {
    div_trunc(a.wrapping_sub(mod_floor(a, b)), b)
}

pub const fn mod_floor(a: i128, b: i128) -> i128 {
    match a.checked_rem(b) {
        Some(remainder) if remainder != 0 && (remainder < 0) != (b < 0) => remainder + b,
        Some(remainder) => remainder,
        None => 0,
    }
}

pub const fn edge(index: i128, length: i128) -> i128 {
    let index = if index < length { index } else { length.wrapping_sub(1) };
    if index > 0 { index } else { 0 }
}

pub const fn periodic(index: i128, length: i128) -> i128 {
    mod_floor(index, length)
}

pub const fn reflect(index: i128, length: i128) -> i128 {
    let period = length.wrapping_sub(1).wrapping_mul(2);
    let phase = mod_floor(index, period);
    if phase < length { phase } else { period.wrapping_sub(phase) }
}

pub const fn symmetric(index: i128, length: i128) -> i128 {
    let period = length.wrapping_mul(2);
    let phase = mod_floor(index, period);
    if phase < length || period == 0 { phase } else { period.wrapping_add(!phase) }
}

/// From 2^52 on, every `f64` is whole.
pub const fn trunc(x: f64) -> f64 {
    if x.abs() < (1u64 << 52) as f64 { (x as i64 as f64).copysign(x) } else { x }
}

pub const fn floor(x: f64) -> f64 {
    if trunc(x) > x { trunc(x) - 1.0 } else { trunc(x) }
}

pub const fn ceil(x: f64) -> f64 {
    -floor(-x)
}

/// Ties go to the even neighbour.
pub const fn round(x: f64) -> f64 {
    let (below, above) = (floor(x), ceil(x));
    let is_even = below % 2.0 == 0.0;
    if x < below + 0.5 || x == below + 0.5 && is_even { below } else { above }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rounding_agrees_with_the_standard_library() {
        let halves = (-9..=9).map(|halves| f64::from(halves) / 2.0);
        for x in halves.chain([-0.0, 0.3, -0.3, 0.499_999_999_999_999_94, 4.6e15, -1e300]) {
            let expected = [x.trunc(), x.floor(), x.ceil(), x.round_ties_even()];
            assert_eq!(
                [trunc(x), floor(x), ceil(x), round(x)].map(f64::to_bits),
                expected.map(f64::to_bits)
            );
        }
    }

    #[test]
    fn division_and_borders_are_those_of_the_manual() {
        let pairs = [(7, 2), (-7, 2), (7, -2), (-7, -2), (7, 0)];
        assert_eq!(pairs.map(|(a, b)| div_floor(a, b)), [3, -4, -4, 3, 0]);
        assert_eq!(pairs.map(|(a, b)| mod_floor(a, b)), [1, 1, -1, -1, 0]);
        assert_eq!(pairs.map(|(a, b)| div_trunc(a, b)), [3, -3, -3, 3, 0]);
        let around = [-2, -1, 0, 1, 2, 3, 4];
        assert_eq!(around.map(|at| edge(at, 3)), [0, 0, 0, 1, 2, 2, 2]);
        assert_eq!(around.map(|at| reflect(at, 3)), [2, 1, 0, 1, 2, 1, 0]);
        assert_eq!(around.map(|at| symmetric(at, 3)), [1, 0, 0, 1, 2, 2, 1]);
        assert_eq!(around.map(|at| periodic(at, 3)), [1, 2, 0, 1, 2, 0, 1]);
    }
}
