//! The front of `view!`.

/// A view of part of an array, in NumPy's spelling and with NumPy's meaning. Nothing is copied.
///
/// The array is a view, a [`Buffer`](crate::Buffer), a slice or a nested Rust array. After it come
/// any number of subscripts (slices, integers, `...` and `None`), `.T`, `.transpose(..)` and
/// `.reshape(..)`. A bound is an integer of any type: a literal, a name, or any Rust expression in
/// parentheses. `view!(mut a[..])` borrows `a` for writing.
///
/// The result is a `Result`, whose view has the tightest layout that the spelling guarantees.
///
/// ```
/// use ndkernel::{Pitched, View, view};
///
/// let mut a = [[1u8, 2, 3], [4, 5, 6]];
/// let crop: View<u8, 2, Pitched> = view!(a[::-1, 1:])?;
/// assert_eq!(crop.to_string(), "[[5 6]\n [2 3]]");
///
/// view!(mut a[:, -1])?.fill(0);
/// assert_eq!(a, [[1, 2, 0], [4, 5, 0]]);
/// # Ok::<(), ndkernel::Error>(())
/// ```
#[macro_export]
macro_rules! view {
    ($($chain:tt)*) => {
        $crate::__view! { $crate $($chain)* }
    };
}
