ndkernel::ndkernel! {
    pub mod filters {
        const HIDDEN: u8 = 1;
        const STEPS: [u8; 4] = [1, 2, 4, 8];

        pub fn doubled(a: &[_; N]) -> [u8; N] { 2 * a }
        pub fn brighter(x: u8) -> u8 { x + 1 }
        pub fn step(x: u8) -> u8 { STEPS[x] }
        pub fn clear(a: &mut [u8; N]) -> u8 { 0 }
        pub fn wide(a: &[u8; {WIDTH}]) -> u8 { a[0] }
        pub fn unused(a: &[_; N]) -> [_; N] { b }
    }
}

const WIDTH: usize = 4;
const GAIN: u16 = 3;
static TABLE: [u8; 3] = [1, 2, 3];

ndkernel::ndkernel! {
    use filters;
    use crate::filters;
    use filters::*;
    pub use filters as again;

    extern const WIDTH: u32;
    extern static mut COUNT: u8;
    extern static OPEN: [u8; N];

    fn forever(a: &[_; N]) -> [_; N] { forever(a) }
    fn three(a: &[_; 3]) -> _ { sum(a) }

    fn overflows(a: &[u8; N], out: &mut [u8; N]) { out[..] = filters::doubled(a); }
    fn private(out: &mut [u8; N]) { out[..] = filters::HIDDEN; }
    fn misspelt(a: &[u8; N], out: &mut [u8; N]) { out[..] = filters::double(a); }
    fn unknown(a: &[u8; N], out: &mut [u8; N]) { out[..] = other::doubled(a); }
    fn rank(a: &[u8; H, W]) -> u16 { three(a) }
    fn length(a: &[u8; 4]) -> u16 { three(a) }
    fn as_a_size(a: &[u8; WIDTH]) {}
}

ndkernel::ndkernel! {
    extern const GAIN: u8;
    extern static TABLE: [u8; 4];

    fn mistyped(out: &mut [u16; 4]) { out[..] = GAIN * TABLE; }
}

ndkernel::ndkernel! {
    extern const GAIN: u16;

    fn unbounded(out: &mut [u8; N]) { out[..] = GAIN; }
}

fn main() {}
