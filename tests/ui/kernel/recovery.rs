//! Independent mistakes come together, and nothing follows from them: not in the callers either.
#![deny(warnings)]

use ndkernel::ndkernel;

ndkernel! {
    fn broken_helper(p: u8) -> u8 { p + }

    fn three_mistakes(a: &[u8; N], out: &mut [u8; N]) -> u8 {
        let level = nowhere;
        out[i] = a[i + 1];
        out[..] = broken_helper(a) + level;
        a[0] + 1
    }

    #[explain]
    fn broken_body(a: &[u8; N]) -> (u8, bool) { a[0] a }

    fn broken_parameter(a: &[u9; N], by: u8) -> u32 { sum(a) / N + by }

    fn sound(a: &[u8; N]) -> u8 { max(a) }
}

fn main() -> Result<(), ndkernel::Error> {
    let a = [1u8, 2];
    let _: u8 = three_mistakes(&a, &mut [0u8; 2])?;
    let _: (u8, bool) = broken_body(&a)?;
    let _: &str = BROKEN_BODY_PLAN;
    let _: u32 = broken_parameter(&a, 1)?;
    let _: u8 = sound(&a)?;
    Ok(())
}
