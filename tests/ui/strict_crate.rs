//! `view!` raises no lint, and needs no import but its own.
#![forbid(unsafe_code, warnings, unused)]

use ndkernel::view as cut;

fn main() -> Result<(), ndkernel::Error> {
    let mut frame = [[1u8, 2, 3], [4, 5, 6]];
    let margin = 1usize;
    let mut corner = cut!(mut frame[(margin - 1):, -margin:])?;
    cut!(mut corner.T[0])?.fill(0);
    assert_eq!(frame, [[1, 2, 0], [4, 5, 0]]);
    Ok(())
}
