use ndkernel::{View, ndkernel, view};

ndkernel! { <2, RowMajor>
    fn copy(src: &[u8; ..], out: &mut [u8; ..]) { out[..] = src; }
}

fn main() -> Result<(), ndkernel::Error> {
    let (frame, mut out) = ([[0u8; 2]; 2], [[0u8; 2]; 2]);
    copy(&[[0u16; 2]; 2], &mut out)?;
    copy(&[0u8; 4], &mut out)?;
    copy(view!(frame.T)?, &mut out)?;
    copy(&frame, View::new(&[0u8; 4], [2, 2])?)?;
    Ok(())
}
