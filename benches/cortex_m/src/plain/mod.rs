//! The baseline: each kernel as a careful engineer writes it in safe Rust, with iterators and row
//! slices so that bounds checks fall away, and sizes known only at run time.

pub mod acceptance;
pub mod everyday;

use crate::arena::{Input as View, Output as ViewMut};
use core::iter::zip;

type Done<T = ()> = Result<T, core::convert::Infallible>;
type In<T = u8, const N: usize = 2> = View<T, N>;
type Out<T = u8, const N: usize = 2> = ViewMut<T, N>;

#[inline(never)]
fn map<A: Copy, B>(src: &[A], out: &mut [B], f: impl Fn(A) -> B) -> Done {
    zip(src, out).for_each(|(&a, o)| *o = f(a));
    Ok(())
}

fn sat_u8(v: i32) -> u8 {
    v.clamp(0, 255) as u8
}
