//! Kernels among items of the user's that have the names that generated code might use.
#![forbid(unsafe_code)]

use ndkernel::{Error, View};

mod with_a_trait {
    use ndkernel::View;

    #[allow(dead_code)]
    trait WidthFirst {
        fn shape(self) -> [usize; 2];
    }

    impl<L: ndkernel::Layout> WidthFirst for View<'_, u8, 2, L> {
        fn shape(self) -> [usize; 2] {
            let [height, width] = View::shape(&self);
            [width, height]
        }
    }

    ndkernel::ndkernel! {
        fn first_row(a: &[u8; H, W]) -> u64 { sum(a[0]) }
    }

    #[test]
    fn it_replaces_no_method() {
        assert_eq!(first_row(&[[1u8, 2, 3], [4, 5, 6]]), Ok(6));
    }
}

mod with_an_alias {
    #[allow(dead_code, non_camel_case_types)]
    type f64 = f32;

    ndkernel::ndkernel! {
        fn fill(out: &mut [f64; N], value: f64) { out[i] = value; }
    }

    #[test]
    fn it_changes_no_store() {
        let mut memory = [0.0; 4];
        fill(&mut memory[..2], 0.1).unwrap();
        assert_eq!(memory, [0.1f64, 0.1, 0.0, 0.0]);
    }
}

#[macro_use]
#[path = "hostile.rs"]
mod hostile;

#[no_implicit_prelude]
#[allow(dead_code, unused_imports, nonstandard_style)]
mod crowded {
    use super::hostile::*;

    // Named like the kernel's parameters.
    const src: () = ();
    static level: () = ();
    struct out;

    // Named like things of generated code, and used by the kernel.
    const OUTSIDE1: ::std::primitive::usize = 3;
    pub struct Array0;
    impl Array0 {
        const BIAS: ::std::primitive::u8 = 10;
    }
    fn checked(value: ::std::primitive::u8) -> ::std::primitive::u8 {
        value + 1
    }
    use checked as extern0;

    ::ndkernel::ndkernel! {
        extern fn checked(value: u8) -> u8;
        extern fn extern0(value: u8) -> u8;
        const SQUARES: [u8; 8] = [0, 1, 4, 9, 16, 25, 36, 49];

        #[explain]
        pub fn mark(src: &[u8; N, {OUTSIDE1}], level: u8, out: &mut [f32; N, {OUTSIDE1}]) -> (u32, bool) {
            out[y, x] = sqrt(SQUARES[checked(extern0(src[y, x])) & 7] as f32) + {Array0::BIAS};
            (count(src > level), any(src == 0))
        }
    }
}

#[test]
fn no_item_takes_over_a_name() {
    let mut out = [[0.0f32; 3]];
    assert_eq!(crowded::mark(&[[0u8, 1, 2]], 0, &mut out), Ok((2, true)));
    assert_eq!(out, [[12.0, 13.0, 14.0]]);
    std::assert!(crowded::MARK_PLAN.contains("loops:"));
    let refused = crowded::mark(View::new(&[0u8; 2], [1, 2]).unwrap(), 0, &mut out);
    let Err(Error::Entry(error)) = refused else { std::panic!("two columns are not three") };
    assert_eq!((error.expected(), error.found()), (3, 2));
}

#[no_implicit_prelude]
#[allow(unused_imports)]
mod cutting {
    use super::hostile::*;

    #[test]
    fn no_item_takes_over_a_name_of_view() {
        let mut rows = ::std::vec![[1u8, 2], [3, 4]];
        let mut column = ::ndkernel::view!(mut rows[1:, 0]).unwrap();
        ::ndkernel::ViewMut::fill(&mut column, 0);
        let mirrored = ::ndkernel::view!(rows[:2, ::-1]).unwrap();
        ::std::assert_eq!(::std::format!("{}", mirrored), "[[2 1]\n [4 0]]");
    }
}
