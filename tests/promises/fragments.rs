//! What a `macro_rules!` passes on means what it would mean in plain Rust.

use ndkernel::{ndkernel, view};

#[test]
fn a_bound_of_a_view_keeps_its_grouping() {
    macro_rules! cuts {
        ($a:expr, $e:expr, $t:ty, $shape:expr) => {
            [
                view!($a[$e * 2:]).unwrap().to_string(),
                view!($a[(8 - $e):]).unwrap().to_string(),
                view!($a[-$e:]).unwrap().to_string(),
                view!($a[(<$t>::BITS - ($e * 2) as u32):]).unwrap().to_string(),
                view!($a.reshape($shape)[1]).unwrap().to_string(),
            ]
        };
    }
    let (data, n) = (&[[0u8, 1, 2, 3, 4, 5, 6, 7]], 1usize);
    let expected = ["[4 5 6 7]", "[6 7]", "[6 7]", "[4 5 6 7]", "[2 3]"];
    assert_eq!(cuts!(data[0], n + 1, u8, (4, 2)), expected);
}

#[test]
fn an_expression_in_a_kernel_keeps_its_grouping() {
    macro_rules! define {
        ($a:ident, $e:expr, $choice:expr, $size:expr, $range:expr, $f:path) => {
            ndkernel! {
                fn grouped($a: &[u8; 2 * $size]) -> (i32, i32, i32, u8) {
                    let first = { $choice - 1 };
                    ($e * 2 - $e, -$e, first, $f(|k in $range| $a[k]))
                }
            }
        };
    }
    define!(a, a[0] + 1, if a[0] > 0 { 10 } else { 20 }, 1 + 1, 1..=2, max);
    assert_eq!(grouped(&[4, 5, 6, 7]), Ok((5, -5, 9, 6)));
}

#[test]
fn types_statements_and_items_may_be_fragments() {
    macro_rules! define {
        ($t:ty, $v:vis, $a:ident, $s:stmt, $helper:item) => {
            ndkernel! {
                $helper
                $v fn headroom($a: &mut [$t; 1]) -> ($t, $t) { $s; (<$t>::MAX - $a[0], sat::<$t>(twice($a[0]))) }
            }
        };
    }
    define!(u8, pub(crate), a, a[0] >>= 1, fn twice(x: u8) -> u16 { 2 * x });
    assert_eq!(headroom(&mut [10]), Ok((250, 10)));
}

#[test]
fn a_name_may_be_bound_again_where_rust_would_agree() {
    macro_rules! define {
        ($a:ident, $k:ident, $e:expr) => {
            ndkernel! {
                #[allow(unused_variables)]
                fn rebound($a: &[u8; 1], $k: u8) -> u32 { let own = 1; let own = own + 1; let $k = 100; $a[0] + own + $e }
            }
        };
    }
    define!(a, k, k * 2);
    assert_eq!(rebound(&[0], 1), Ok(202));
}
