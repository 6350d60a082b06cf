use ndkernel::{Uninit, ndkernel};

ndkernel! {
    fn increment(out: &mut [u8; N]) { wrap(out[..] += 1); }
    fn clear(out: &mut [u8; N]) { out[..] = 0; }
}

fn refused(mut out: Uninit<u8, 1>, mut wide: Uninit<u16, 1>) {
    let _ = increment(&mut out);
    let _ = clear(&out);
    let _ = clear(&mut wide);
}

fn main() {}
