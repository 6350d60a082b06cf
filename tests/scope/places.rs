//! The macro in a function's body and in an `impl`, with the items that only those can name.
#![forbid(unsafe_code)]

use ndkernel::ndkernel;

#[test]
fn the_items_of_a_block_are_found() {
    const WIDTH: u64 = 3;
    fn level(value: u8) -> u8 {
        value / 2
    }
    ndkernel! {
        extern fn level(value: u8) -> u8;
        fn halved(a: &[u8; {WIDTH}]) -> u32 { wrap(sum(level(a))) }
    }
    assert_eq!(halved(&[2u8, 4, 6]), Ok(6));
}

struct Sensor<Array0>(Array0);

impl<Array0> Sensor<Array0> {
    ndkernel! {
        #[explain]
        fn peak(a: &[u8; N]) -> u8 { max(a) }
    }
}

#[test]
fn a_kernel_may_be_an_associated_function() {
    assert_eq!(Sensor::<()>::peak(&[2u8, 7]), Ok(7));
    assert!(Sensor::<()>::PEAK_PLAN.contains("loops:"));
}

mod traits {
    pub trait Rows: Sized {
        fn shape(self) -> [usize; 2];
    }
}

/// A trait is in scope throughout its own `impl`, with no import.
impl<T> traits::Rows for T {
    fn shape(self) -> [usize; 2] {
        ndkernel! { fn first_row(a: &[u8; H, W]) -> u32 { wrap(sum(a[0])) } }
        [first_row(&[[1u8, 2, 3], [4, 5, 6]]).unwrap() as usize, 1]
    }
}

#[test]
fn the_trait_that_is_being_implemented_replaces_no_method() {
    assert_eq!(traits::Rows::shape(()), [6, 1]);
}
