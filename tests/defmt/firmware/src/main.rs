//! Logs what `expected.txt` holds.
#![no_std]
#![no_main]

use defmt::println;
use ndkernel::{AsView, Descriptor, Error, Pitched, View, ndkernel, view};
use {cortex_m as _, defmt_semihosting as _};

ndkernel! {
    fn copy(src: &[u8; N], out: &mut [u8; N]) {
        out[..] = src;
    }
}

#[cortex_m_rt::entry]
fn main() -> ! {
    semihosting::process::exit(log().is_err().into())
}

fn log() -> Result<(), Error> {
    let mut a = [[1i16, -2, 3], [4, 5, 6]];
    println!("{}", view!(a[::-1, 1:].T)?);
    println!("{}", view!(mut a[0])?);
    println!("{} {}", view!(a[1, 1])?, view!(a[:, :0])?);
    println!("{} {}", [0.5f32, -2.0].view(), [true, false].view());
    println!("{}", [7u8].view().broadcast_to([2, 1000])?);

    let data = 0x2000_0100 as *mut _;
    let shape = [6, 0, 0, 0];
    println!("{}", Descriptor { data, dtype: b'f', ndim: 1, shape, strides: [-4; 4] }.ndinfo()?);

    println!("{}", View::new(&[0u8; 6], [2, 4]).unwrap_err());
    println!("{}", a.view().t().try_into_layout::<Pitched>().unwrap_err());
    println!("{}", a.view().broadcast_to([4, 3]).unwrap_err());
    println!("{}", Error::UnknownDType { code: 9 });
    println!("{}", copy(&[0; 3][..], &mut [0; 2][..]).unwrap_err());
    Ok(())
}
