//! Runs one call under SysTick, and prints a line for run.py.

use crate::arena::Arena;
use core::fmt::Debug;
use core::hint::black_box;
use cortex_m::peripheral::{SYST, syst::SystClkSource};

const TICKS: u32 = 1 << 24;

pub fn start_clock(mut clock: SYST) {
    clock.set_clock_source(SystClkSource::Core);
    clock.set_reload(TICKS - 1);
    clock.enable_counter();
}

#[inline(never)]
pub fn timed<R>(call: impl FnOnce() -> R) -> (u32, R) {
    let start = SYST::get_current();
    let result = black_box(black_box(call)());
    (start.wrapping_sub(SYST::get_current()) % TICKS, result)
}

/// `run` makes its operands, and gives what `timed` does.
#[inline(never)]
pub fn report<R: Debug>(
    kernel: &str,
    contender: &str,
    work: usize,
    run: fn(&mut Arena) -> (u32, R),
) {
    // SAFETY: a function pointer can keep no operand, so each is dead when `run` returns.
    let (ticks, result, digest) = unsafe {
        let mut arena = Arena::new(contender == "crop");
        let (ticks, result) = run(&mut arena);
        (ticks, result, arena.digest())
    };
    semihosting::println!("{kernel}\t{contender}\t{ticks}\t{work}\t{digest:08x} {result:?}");
}

/// `kernel / [units of work] (name = operand, ..) by contender contender ..;` for each case. The operands are
/// made from the arena named first.
macro_rules! cases {
    ($arena:ident; $($kernel:ident / [$work:expr] $arguments:tt by $($contender:ident)*;)*) => {
        $($(cases!(@ $contender $arena $kernel $work $arguments);)*)*
    };
    (@ ndkernel $($case:tt)*) => { cases!(@ views "ndkernel" acceptance RowMajor $($case)*) };
    (@ cousin $($case:tt)*) => { cases!(@ views "cousin" cousins RowMajor $($case)*) };
    (@ crop $($case:tt)*) => { cases!(@ views "crop" cropped Pitched $($case)*) };
    (@ views $contender:literal $module:ident $layout:ident $arena:ident $kernel:ident $work:tt ($($name:ident = $value:expr),*)) => {
        measure::report(stringify!($kernel), $contender, $work, |$arena| {
            $(let $name = arena::Argument::<ndkernel::$layout>::passed($value);)*
            measure::timed(|| $module::$kernel($($name),*))
        })
    };
    (@ plain $arena:ident $kernel:ident $work:tt ($($name:ident = $value:expr),*)) => {
        #[cfg(feature = "plain")]
        measure::report(stringify!($kernel), "plain", $work, |$arena| {
            $(let $name = core::hint::black_box($value);)*
            measure::timed(|| plain::$kernel($($name),*))
        })
    };
    (@ cmsis $arena:ident $kernel:ident $work:tt ($($name:ident = $value:expr),*)) => {
        #[cfg(feature = "cmsis")]
        measure::report(stringify!($kernel), "cmsis", $work, |$arena| {
            unsafe extern "C" {
                #[link_name = concat!("cmsis_", stringify!($kernel))]
                fn peer(arguments: *const arena::Foreign);
            }
            let arguments = [$(arena::ToForeign::foreign(&$value)),*];
            // SAFETY: each function of peers.c keeps within the arrays of its own case.
            measure::timed(|| unsafe { peer(arguments.as_ptr()) })
        })
    };
}
