//! A program that tooling.py builds, documents and debugs. Its comments mark the lines to look at.

use ndkernel::{Error, Operand, OperandMut, Pitched, RowMajor, ndkernel};

ndkernel! {
    fn halve(value: u8, spare: u8) -> u8 { value / 2 } // warns of spare

    /// Forgets its zero point.
    pub fn scale(
        src: &[u8; H, W],
        zero_point: i8, // warns of zero_point
        _spare: u8,
        kept: &mut [u8; W], // warns of kept
        out: &mut [u8; H, W],
    ) -> u32
    where H * W <= 65_536
    {
        let forgotten = 3; // warns of forgotten
        out[y, x] = halve(src[y, x], 0) | kept[x] & 1; // stops in scale
        let mut total: u32 = 0;
        for y, x {
            wrap(total += out[y, x] ^ total & 1); // stops in scale
        }
        total // stops in scale
    }

    #[allow(unused_variables)]
    fn add_one(out: &mut [u8; H, W], allowed: u8) {
        sat(out[..] += 1); // stops in add_one
    }

    fn total(src: &[u8; H, W]) -> u64 { sum(src) }

    fn traced(a: &[u8; N], table: &[u8; 4], out: &mut [u8; N]) -> f64 {
        out[n] = table[dbg!(a[dbg!(n)] >> 6)]; // prints first
        dbg!(out[1:] + 1); // prints second
        dbg!(N, N > 1); // prints third
        dbg!(a[0] * 0.1) // prints fourth
    }
}

fn lend_twice(mut out: impl OperandMut<u8, 2, Pitched>) -> Result<u64, Error> {
    add_one(&mut out, 0)?;
    add_one(&mut out, 0)?;
    total(&out)
}

fn lend_as_looser(src: impl Operand<u8, 2, RowMajor>) -> Result<u64, Error> {
    Ok(total(src.as_operand())? + total(src.as_operand())?)
}

fn main() -> Result<(), Error> {
    let mut out = [[0u8; 2]; 1];
    assert_eq!(scale(&[[4u8, 8]], 0, 0, &mut [0u8; 2], &mut out)?, 6);
    assert_eq!(lend_twice(&mut out)?, 10);
    assert_eq!(lend_as_looser(&out)?, 20);

    let mut looked_up = [0u8; 2];
    assert_eq!(traced(&[3u8, 200], &[5u8, 6, 7, 8], &mut looked_up)?, 3.0 * 0.1);
    assert_eq!(looked_up, [5, 8]);
    Ok(())
}
