//! Marks one call for the trace, and prints a line about it for run.py.

use crate::arena::Arena;
use core::fmt::Debug;
use core::hint::black_box;

/// The trace starts at one call of this, and stops at the next.
#[unsafe(no_mangle)]
#[inline(never)]
fn toggle_trace() {
    // SAFETY: it changes nothing. It makes the function unlike any other, which it might be merged with.
    unsafe { core::arch::asm!("yield") }
}

#[inline(never)]
pub fn traced<R>(call: impl FnOnce() -> R) -> R {
    toggle_trace();
    let result = black_box(black_box(call)());
    toggle_trace();
    result
}

/// `run` makes its operands, and calls `traced` once.
#[inline(never)]
pub fn report<R: Debug>(
    [suite, kernel, contender]: [&str; 3],
    work: usize,
    run: fn(&mut Arena) -> R,
) {
    // SAFETY: a function pointer can keep no operand, so each is dead when `run` returns.
    let (result, digest) = unsafe {
        let mut arena = Arena::new(contender == "crop");
        (run(&mut arena), arena.digest())
    };
    semihosting::println!("{suite}\t{kernel}\t{contender}\t{work}\t{digest:08x} {result:?}");
}

/// The module of the kernels, a name for the arena that makes the operands, and then
/// `kernel / [units of work] (name = operand, ..) by contender contender ..;` for each case.
macro_rules! cases {
    ($suite:ident, $arena:ident; $($kernel:ident / [$work:expr] $arguments:tt by $($contender:ident)*;)*) => {
        $($(cases!(@ $contender $suite $kernel [
            stringify!($suite), stringify!($kernel), stringify!($contender)
        ] $arena $work $arguments);)*)*
    };
    (@ ndkernel $($case:tt)*) => { cases!(@ views RowMajor $($case)*) };
    (@ crop acceptance $($case:tt)*) => { cases!(@ views Pitched cropped $($case)*) };
    (@ views $layout:ident $suite:ident $kernel:ident $names:tt $arena:ident $work:tt ($($name:ident = $value:expr),*)) => {
        crate::measure::report($names, $work, |$arena| {
            $(let $name = crate::arena::Argument::<ndkernel::$layout>::passed($value);)*
            crate::measure::traced(|| crate::$suite::$kernel($($name),*))
        })
    };
    (@ plain $suite:ident $kernel:ident $names:tt $arena:ident $work:tt ($($name:ident = $value:expr),*)) => {
        #[cfg(feature = "plain")]
        crate::measure::report($names, $work, |$arena| {
            $(let $name = core::hint::black_box($value);)*
            crate::measure::traced(|| crate::plain::$suite::$kernel($($name),*))
        })
    };
    (@ cmsis $suite:ident $kernel:ident $names:tt $arena:ident $work:tt ($($name:ident = $value:expr),*)) => {
        #[cfg(feature = "cmsis")]
        crate::measure::report($names, $work, |$arena| {
            unsafe extern "C" {
                #[link_name = concat!("cmsis_", stringify!($kernel))]
                fn peer(arguments: *const crate::arena::Foreign);
            }
            let arguments = [$(crate::arena::ToForeign::foreign(&$value)),*];
            // SAFETY: each function of peers.c keeps within the arrays of its own case.
            crate::measure::traced(|| unsafe { peer(arguments.as_ptr()) })
        })
    };
}
