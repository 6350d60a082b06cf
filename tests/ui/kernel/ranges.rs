use ndkernel::ndkernel;

ndkernel! {
    fn stored(a: &[u8; N], b: &[u8; N], out: &mut [u8; N]) { out[..] = a + b; }
    fn returned(a: &[u8; H, W]) -> u32 { sum(a) }
    fn loosely_bounded(a: &[i8; N], b: &[i8; N]) -> i32 where N <= 131_072 { sum(a * b) }
    fn updated(a: &[u8; N], bins: &mut [u32; 256]) { for i { bins[a[i]] += 1; } }
    fn cast(a: &[u16; 1]) -> u8 { a[0] as u8 }
    fn shift(a: &[u8; 1], by: u8) -> u8 { a[0] >> by }
    fn dividend(a: &[i8; 1]) -> i8 { a[0] / 2 }
    fn remainder(a: &[i8; 1]) -> i8 { a[0] % 2 }
    fn divisor(a: &[u8; 2]) -> u8 { a[0] / a[1] }
    fn size_as_divisor(a: &[u8; N]) -> u64 { sum(a) / N }
    fn zero_divisor(a: &[i8; 2]) -> i16 { div_floor(a[0], a[1]) }
    fn intermediate(a: &[u64; 2]) -> u64 { wrap((a[0] * a[1]) >> 32) }

    fn brighter(p: u8) -> u8 { p + 16 }
    fn passed(a: &[u16; 1]) -> u8 { brighter(a[0] >> 1 | 0x100) }
    fn fits(a: &[u8; 1]) -> u8 { brighter(a[0] / 2) }
    fn does_not_fit(a: &[u8; 1]) -> u8 { brighter(a[0]) }
}

ndkernel! { <2, RowMajor>
    fn unnamed_sizes(a: &[u8; ..]) -> u32 { sum(a) }
}

fn main() {}
