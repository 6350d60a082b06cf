#![allow(unused_variables)]

macro_rules! define {
    ($a:ident, $k:ident, $e:expr) => {
        ndkernel::ndkernel! {
            fn by_a_let($a: &[u8; 1], $k: u8) -> u32 { let k = 100; $a[0] + k + $e }
            fn by_an_index($a: &[u8; 2], $k: u8) -> u32 { sum(|k| $a[k] * $k) }
            fn by_a_store($a: &mut [u8; 2], $k: u8) { $a[k] = $k; }
        }
    };
}

define!(a, k, k * 2);

fn main() {}
