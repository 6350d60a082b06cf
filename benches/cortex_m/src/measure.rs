//! Marks one call for the trace, and prints a line about it for run.py.

use crate::arena::Arena;
use core::fmt::Debug;
use core::hint::black_box;
use core::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// The trace starts at one call of this, and stops at the next.
#[unsafe(no_mangle)]
#[inline(never)]
fn toggle_trace() {
    // SAFETY: it changes nothing. It makes the function unlike any other, which it might be merged with.
    unsafe { core::arch::asm!("yield") }
}

/// How many bytes of stack the last traced call took.
static STACK: AtomicUsize = AtomicUsize::new(0);
const PAINT: u32 = 0x5a5a_a5a5;
const PAINTED_BYTES: usize = 16_384;

#[inline(never)]
pub fn traced<R>(call: impl FnOnce() -> R) -> R {
    // SAFETY: what lies below the stack pointer is free, and there are no interrupts.
    unsafe {
        core::arch::asm!(
            "sub {at}, sp, {at}", "2:", "str {paint}, [{at}], #4", "cmp sp, {at}", "bhi 2b",
            at = inout(reg) PAINTED_BYTES => _, paint = in(reg) PAINT,
        );
    }
    toggle_trace();
    let result = black_box(black_box(call)());
    toggle_trace();
    let mut used = PAINTED_BYTES;
    // SAFETY: it reads the painted words, up to the first that has changed or the stack pointer.
    unsafe {
        core::arch::asm!(
            "2:", "sub {word}, sp, {used}", "ldr {word}, [{word}]", "cmp {word}, {paint}", "bne 3f",
            "subs {used}, #4", "bne 2b", "3:",
            used = inout(reg) used, word = out(reg) _, paint = in(reg) PAINT,
        );
    }
    STACK.store(used, Relaxed);
    result
}

/// `run` makes its operands, and calls `traced` once.
#[inline(never)]
pub fn report<R: Debug>(
    [suite, function, kernel, contender]: [&str; 4],
    work: usize,
    run: fn(&mut Arena) -> R,
) {
    // SAFETY: a function pointer can keep no operand, so each is dead when `run` returns.
    let (result, digest) = unsafe {
        let mut arena = Arena::new(contender == "crop");
        (run(&mut arena), arena.digest())
    };
    let stack = STACK.load(Relaxed);
    semihosting::println!(
        "{suite}\t{function}\t{kernel}\t{contender}\t{work}\t{stack}\t{digest:08x} {result:?}"
    );
}

/// The module of the kernels, a name for the arena that makes the operands, and then
/// `kernel / [units of work] (name = operand, ..) by contender contender ..;` for each case. A
/// kernel that is measured twice is `kernel as name`.
macro_rules! cases {
    ($suite:ident, $arena:ident; $($kernel:ident $(as $name:ident)? / [$work:expr] $arguments:tt by $($contender:ident)*;)*) => {$({
        const NAME: &str = [$(stringify!($name),)? stringify!($kernel)][0];
        $(cases!(@ $contender $suite $kernel [
            stringify!($suite), stringify!($kernel), NAME, stringify!($contender)
        ] $arena $work $arguments);)*
    })*};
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
