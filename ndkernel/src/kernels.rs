//! The front of `ndkernel!`.

/// Compiles tensor expressions into safe Rust functions that neither allocate nor panic.
///
/// The body opens with `<rank, layout>` if its kernels need either, and holds kernels, helpers,
/// constants and `extern fn` declarations. The repository's `docs/language.md` is the reference.
///
/// ```
/// use ndkernel::ndkernel;
///
/// ndkernel! { <2, RowMajor>
///     /// Marks what is brighter than `level`, and counts it.
///     pub fn threshold(src: &[u8; H, W], level: u8, out: &mut [u8; H, W]) -> u32 {
///         out[y, x] = if src[y, x] > level { 255 } else { 0 };
///         count(out != 0)
///     }
/// }
///
/// let mut mask = [[0; 3]; 2];
/// assert_eq!(threshold(&[[10, 50, 90], [40, 41, 0]], 40, &mut mask)?, 3);
/// assert_eq!(mask, [[0, 255, 255], [0, 255, 0]]);
/// # Ok::<(), ndkernel::Error>(())
/// ```
#[macro_export]
macro_rules! ndkernel {
    ($($source:tt)*) => {
        $crate::__for_this_target! { $($source)* }
    };
}

include!(concat!(env!("OUT_DIR"), "/target.rs"));
