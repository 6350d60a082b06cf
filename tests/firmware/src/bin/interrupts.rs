//! Runs kernels while SysTick keeps breaking into them, with a handler that runs kernels too.
//!
//! Vector registers, the predicate, the loop's tail state and the GE flags must all survive.
#![no_std]
#![no_main]

use core::array::from_fn;
use core::hint::black_box;
use core::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use cortex_m_rt::exception;
use firmware_tests::{entry, exit, print};
use ndkernel::{Error, ndkernel};

ndkernel! {
    #[must_vectorize]
    fn motion(frame: &[u8; N], level: u8, background: &mut [u8; N], mask: &mut [u8; N]) -> u32 {
        mask[n] = if abs_diff(frame[n], background[n]) > level { 255 } else { 0 };
        background[n] = (7 * background[n] + frame[n] + 4) >> 3;
        count(|n| mask[n] != 0)
    }

    #[must_vectorize]
    fn dot(a: &[i16; N], b: &[i16; N]) -> i64 {
        sum(a * b)
    }

    fn scaled(a: &[f32; N], scale: f32, out: &mut [f32; N]) -> f32 {
        out[..] = a * scale + 1.0;
        sum(out)
    }
}

const SYSTICK_CONTROL: usize = 0xe000_e010;
const SYSTICK_RELOAD: usize = 0xe000_e014;
const SYSTICK_CURRENT: usize = 0xe000_e018;
const INTERRUPT_CONTROL: usize = 0xe000_ed04;
const CLEAR_PENDING_SYSTICK: u32 = 1 << 25;

static IN_KERNEL: AtomicBool = AtomicBool::new(false);
static BREAKS: AtomicU32 = AtomicU32::new(0);

fn set(register: usize, value: u32) {
    // SAFETY: each register here is one of the core's own, and this program is alone on it.
    unsafe { (register as *mut u32).write_volatile(value) }
}

/// One tick is 30 to 40 instructions.
fn interrupt_after(ticks: u32) {
    set(SYSTICK_RELOAD, ticks);
    set(SYSTICK_CURRENT, 0);
    set(INTERRUPT_CONTROL, CLEAR_PENDING_SYSTICK);
    set(SYSTICK_CONTROL, 0b111);
}

/// Runs the kernels on `N` elements, and compares them with plain Rust.
fn kernels_are_right<const N: usize>(seed: u32, running: &AtomicBool) -> Result<bool, Error> {
    let noise = |n: usize| seed.wrapping_add(n as u32).wrapping_mul(0x9e37_79b9) >> 16;
    let [frame, before]: [[u8; N]; 2] = [0, N].map(|start| from_fn(|n| noise(start + n) as u8));
    let [a, b]: [[i16; N]; 2] = [0, N].map(|start| from_fn(|n| noise(start + n) as i16));
    // Small whole numbers, whose sum is exact in any order.
    let floats = frame.map(f32::from);
    let (mut background, mut mask, mut doubled) = (before, [0; N], [0.0; N]);

    running.store(true, Relaxed);
    let moved = motion(black_box(&frame[..]), 40, &mut background[..], &mut mask[..])?;
    let product = dot(black_box(&a[..]), &b[..])?;
    let total = scaled(black_box(&floats[..]), 2.0, &mut doubled[..])?;
    black_box((&moved, &product, &total, &background, &mask, &doubled));
    running.store(false, Relaxed);

    let marks: [u8; N] = from_fn(|n| if frame[n].abs_diff(before[n]) > 40 { 255 } else { 0 });
    let blended: [u8; N] = from_fn(|n| ((7 * before[n] as u32 + frame[n] as u32 + 4) >> 3) as u8);
    let odd = floats.map(|value| value * 2.0 + 1.0);
    Ok((mask, background, doubled) == (marks, blended, odd)
        && moved as usize == marks.iter().filter(|&&mark| mark != 0).count()
        && product == a.iter().zip(b).map(|(&a, b)| i64::from(a) * i64::from(b)).sum()
        && total == odd.iter().sum())
}

#[exception]
fn SysTick() {
    static IGNORED: AtomicBool = AtomicBool::new(false);
    set(SYSTICK_CONTROL, 0);
    let breaks = BREAKS.load(Relaxed);
    if IN_KERNEL.load(Relaxed) {
        BREAKS.store(breaks.wrapping_add(1), Relaxed);
        if !matches!(kernels_are_right::<37>(breaks, &IGNORED), Ok(true)) {
            print(c"a kernel in the handler is wrong\n");
            exit(1);
        }
    }
    interrupt_after(1 + breaks % 3);
}

#[entry]
fn main() -> ! {
    interrupt_after(1);
    for seed in 0..100 {
        if !matches!(kernels_are_right::<1003>(seed, &IN_KERNEL), Ok(true)) {
            print(c"an interrupted kernel is wrong\n");
            exit(1);
        }
    }
    if BREAKS.load(Relaxed) < 1000 {
        print(c"too few interrupts came during a kernel\n");
        exit(1);
    }
    exit(0)
}
