//! Compile-time arithmetic on sizes that an argument's type may or may not state.

/// The first length that is stated.
pub const fn first(lengths: &[Option<usize>]) -> Option<i128> {
    match lengths {
        [] => None,
        [Some(length), ..] => Some(*length as i128),
        [None, rest @ ..] => first(rest),
    }
}

/// Whether the two may be equal.
pub const fn agree(found: Option<usize>, expected: Option<i128>) -> bool {
    !matches!((found, expected), (Some(found), Some(expected)) if found as i128 != expected)
}

macro_rules! operations {
    ($($name:ident $method:ident),*) => {$(
        pub const fn $name(a: Option<i128>, b: Option<i128>) -> Option<i128> {
            if let (Some(a), Some(b)) = (a, b) { a.$method(b) } else { None }
        }
    )*};
}

operations!(add checked_add, sub checked_sub, mul checked_mul, div checked_div_euclid);
