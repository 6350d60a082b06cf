use ndkernel::ndkernel;

const GAIN: f32 = 1.5;

fn curve(x: u16) -> u16 {
    x
}

ndkernel! {
    extern fn curve(x: u8) -> u8;

    fn sized_by_a_float(a: &[u8; {GAIN}]) -> u8 { max(a) }
    fn curved(a: &mut [u8; N]) { a[x] = curve(a[x]); }
}

fn main() {}
