//! Overlap between views and within one, against sets of addresses.

use std::collections::BTreeSet;

use ndkernel::{Error, View, ViewMut, view};

use crate::chains::{self, Any, typed};

fn bytes<T, const N: usize, L>(view: View<T, N, L>) -> BTreeSet<usize> {
    let starts = view.iter().map(|element| std::ptr::from_ref(element).addr());
    starts.flat_map(|start| start..start + size_of::<T>()).collect()
}

#[test]
fn shares_memory_is_exact_on_random_views() {
    let data = chains::counting();
    let views: Vec<Any> = chains::run(&data).filter_map(|(_, result, _)| result.ok()).collect();
    let sets: Vec<_> = views.iter().map(|&any| typed!(any, |view| bytes(view))).collect();
    let mut verdicts = [0; 2];
    for (a, b) in (0..views.len()).flat_map(|a| (a.saturating_sub(8)..=a).map(move |b| (a, b))) {
        let found = typed!(views[a], |one| typed!(views[b], |other| one.shares_memory(&other)));
        assert_eq!(found, !sets[a].is_disjoint(&sets[b]), "views {a} and {b}");
        verdicts[usize::from(found)] += 1;
    }
    assert!(verdicts.iter().all(|&count| count > 1000), "{verdicts:?}");
}

#[test]
fn shares_memory_sees_part_of_an_element() -> Result<(), Error> {
    let memory = ndkernel::Buffer::new([0u8; 32]);
    let words = View::<u32, 1>::from_bytes(&*memory, [8])?;
    let even_words = view!(words[::2])?;
    assert!(even_words.shares_memory(&memory) && !even_words.shares_memory(&memory[28..]));
    for at in 0..32 {
        assert_eq!(even_words.shares_memory(&view!(memory[at])?), at % 8 < 4, "byte {at}");
    }
    Ok(())
}

#[test]
fn a_writable_view_never_repeats_an_element() {
    let mut data = [0u8; 64];
    let mut accepted = 0;
    for code in 0..11isize.pow(3) {
        let strides = [code % 11 - 5, code / 11 % 11 - 5, code / 121 - 5];
        for shape in [[2, 2, 2], [3, 1, 2], [2, 3, 1], [1, 1, 4], [2, 0, 2]] {
            match ViewMut::with_strides(&mut data, shape, strides) {
                Ok(view) => {
                    assert_eq!(bytes(view.view()).len(), view.size(), "{shape:?} {strides:?}");
                    accepted += 1;
                }
                Err(error) => assert!(matches!(error, Error::SelfOverlap { .. }), "{error}"),
            }
        }
    }
    assert!(accepted > 1000);
}

#[test]
fn a_writable_view_cannot_have_a_stride_of_zero() {
    let refused = ViewMut::with_strides(&mut [0u8; 3], [2, 3], [0, 1]).unwrap_err();
    assert_eq!(refused, Error::SelfOverlap { axis: 0 });
}

#[test]
fn every_view_without_a_broadcast_has_strides_that_a_writable_view_may_have() {
    let (data, mut scratch) = (chains::counting(), chains::counting());
    for (chain, result, _) in chains::run(&data).filter(|(chain, ..)| !chain.contains('b')) {
        let Ok(any) = result else { continue };
        let refusal = typed!(any, |view| {
            ViewMut::with_strides(&mut scratch, view.shape(), view.strides()).err()
        });
        assert_eq!(refusal, None, "{chain}");
    }
}

#[test]
fn the_halves_of_a_split_can_be_written_by_two_threads() -> Result<(), Error> {
    let mut data = [0u8; 6];
    let (mut left, mut right) = ViewMut::new(&mut data, [2, 3])?.split_at(1, 1)?;
    assert!(!left.shares_memory(&right));
    std::thread::scope(|scope| {
        scope.spawn(move || left.fill(1));
        scope.spawn(move || right.fill(2));
    });
    assert_eq!(data, [1, 2, 2, 1, 2, 2]);
    Ok(())
}
