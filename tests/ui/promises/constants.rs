use ndkernel::ndkernel;

const ZERO_POINT: i8 = -128;
const WIDTH: usize = 6;

ndkernel! {
    fn centre(a: &[i8; N], out: &mut [u8; N]) { out[..] = sat(a - {ZERO_POINT}); }
    fn bounded(a: &[u8; {WIDTH}]) -> u8 where {WIDTH} <= 4 { max(a) }
    fn trimmed(a: &[u8; {WIDTH} - 7]) -> u64 { sum(a) }
    fn channel(a: &[u8; N, 3], out: &mut [u8; N]) { out[i] = a[i, {WIDTH}]; }
    fn pairs(a: &[u8; {WIDTH}]) -> u8 { max(|i in 0..{WIDTH}| a[i ^ 2]) }
    fn scrambled(a: &[u8; 12]) -> u8 { max(|i in 0..12| a[i * i % 13]) }
}

fn main() {}
