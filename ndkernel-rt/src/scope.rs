//! Names that generated code reaches through `$crate`, so that no item of the user's can stand in
//! for them. Only the compiler of the same version may rely on it.

pub use core::primitive::{bool, f32, f64, i8, i16, i32, i64, i128, str, u8, u16, u32, u64};
pub use core::result::Result;

use crate::Integer;

/// All that a kernel's own module imports. A crate may have another `::core`.
pub mod prelude {
    pub use crate::kernel::line as __ndkernel_line;
    pub use ::core;
    pub use ::core::prelude::rust_2024::*;
}

/// The `i64` nearest to a `{CONSTANT}`, which is given as itself and as an `i128`, since a `const fn`
/// cannot convert a generic value. A plain cast would wrap a huge constant round to a small size.
pub const fn constant<T: Integer>(_: T, widened: i128) -> i64 {
    if widened > i64::MAX as i128 || widened < 0 && !T::SIGNED {
        i64::MAX
    } else if widened < i64::MIN as i128 {
        i64::MIN
    } else {
        widened as i64
    }
}

#[test]
fn a_constant_saturates() {
    assert_eq!([constant(7u8, 7), constant(-7i8, -7)], [7, -7]);
    assert_eq!(constant(u128::MAX, u128::MAX as i128), i64::MAX);
    assert_eq!([constant(0i128, (1 << 64) + 4), constant(0i128, -1 << 64)], [i64::MAX, i64::MIN]);
}
