//! An `extern fn` that returns something else each time leads no access out of its array.

use ndkernel::ndkernel;
use std::cell::Cell;

thread_local!(static CALLS: Cell<u32> = const { Cell::new(0) });

/// 1 and then 6, by turns. Each table here has four entries.
fn random(_: u32) -> u8 {
    if CALLS.replace(CALLS.get() + 1).is_multiple_of(2) { 1 } else { 6 }
}

ndkernel! {
    extern fn random(i: u32) -> u8;

    fn pick(on: bool, i: u32, last: u32) -> u8 {
        let j = random(i);
        if on && j <= last { j } else { 0 }
    }

    fn salt(mask: &[u8; N], t: &mut [u8; K]) {
        for i in 0..N { if mask[i] != 0 && inside(t[random(i)]) { t[random(i)] = 255; } }
    }

    fn narrowed(mask: &[u8; N], t: &mut [u8; K]) {
        for i in 0..N { if mask[i] != 0 && inside(t[random(mask[i])]) { t[random(mask[i])] = 255; } }
    }

    fn narrowed_later(mask: &[u8; N], t: &mut [u8; K]) {
        for i in 0..N { let j = random(mask[i]); if mask[i] > 0 { if random(mask[i]) < K { t[j] = 255; } } }
    }

    fn tail(mask: &[u8; N], t: &mut [u8; K]) {
        for i in 0..N { if mask[i] != 0 { t[random(i):random(i) + 2] = 255; } }
    }

    fn bounded(mask: &[u8; N], t: &mut [u8; K]) {
        for i in 0..N {
            if mask[i] == 0 || random(i) > K {} else { for k in 0..random(i) { t[k] = 255; } }
        }
    }

    fn named(mask: &[u8; N], t: &[u8; K], out: &mut [u8; N]) {
        out[i] = { let j = random(i); if mask[i] != 0 && j < K { t[j] } else { 0 } };
    }

    fn in_a_term(mask: &[u8; N], t: &[u8; K], out: &mut [u8; N]) {
        out[i] = if mask[i] != 0 && random(i) < K { max(|k in 0..N| min(t[random(i)], mask[k] + 200)) } else { 0 };
    }

    fn of_a_search(mask: &[u8; N], t: &[u8; K], out: &mut [u8; N]) {
        out[i] = { let j = max(|k in 0..1| random(i + k)); if mask[i] != 0 && j < K { t[j] } else { 0 } };
    }

    fn in_a_helper(mask: &[u8; N], t: &[u8; K], out: &mut [u8; N]) {
        out[i] = pad(t[pick(mask[i] != 0, i, 3)], 0);
    }
}

#[test]
fn stores_stay_inside() {
    type Kernel = fn(&[u8], &mut [u8]) -> Result<(), ndkernel::Error>;
    let kernels: [Kernel; _] = [
        |m, t| salt(m, t),
        |m, t| narrowed(m, t),
        |m, t| narrowed_later(m, t),
        |m, t| tail(m, t),
        |m, t| bounded(m, t),
    ];
    for (place, kernel) in kernels.into_iter().enumerate() {
        let mut memory = [0u8; 8];
        CALLS.set(0);
        kernel(&[1; 50], &mut memory[..4]).unwrap();
        assert_eq!(CALLS.get(), 50, "{place}");
        assert!(memory[..4].contains(&255) && memory[4..] == [0; 4], "{place}: {memory:?}");
    }
}

#[test]
fn reads_use_the_value_that_was_tested() {
    type Kernel = fn(&[u8], &[u8], &mut [u8]) -> Result<(), ndkernel::Error>;
    let kernels: [Kernel; _] = [
        |m, t, out| named(m, t, out),
        |m, t, out| in_a_term(m, t, out),
        |m, t, out| of_a_search(m, t, out),
        |m, t, out| in_a_helper(m, t, out),
    ];
    for (place, kernel) in kernels.into_iter().enumerate() {
        let (memory, mut out) = ([0u8, 7, 99, 99, 99, 99, 99, 99], [5u8; 4]);
        CALLS.set(0);
        kernel(&[1; 4], &memory[..4], &mut out).unwrap();
        assert_eq!((out, CALLS.get()), ([7, 0, 7, 0], 4), "{place}");
    }
}

#[test]
fn a_call_waits_for_its_condition() {
    CALLS.set(0);
    salt(&[0, 1, 0], &mut [0u8; 4]).unwrap();
    assert_eq!(CALLS.get(), 1);
}
