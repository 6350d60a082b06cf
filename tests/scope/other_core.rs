//! A crate in which `::core` is not Rust's.

extern crate self as core;

ndkernel::ndkernel! {
    fn halve(src: &[u8; H, W], out: &mut [u8; H, W / 2]) -> u8 {
        out[y, x] = src[y, 2 * x];
        max(src)
    }
}

#[test]
fn a_kernel_and_a_view_need_nothing_of_it() {
    let (frame, mut out) = ([[1u8, 2, 3, 4]], [[0u8; 2]]);
    assert_eq!(halve(ndkernel::view!(frame[0:1]).unwrap(), &mut out), Ok(4));
    assert_eq!(out, [[1, 3]]);
}
