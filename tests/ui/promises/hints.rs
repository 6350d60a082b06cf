use ndkernel::ndkernel;

ndkernel! {
    fn middle(a: &[u8; 3]) -> f32 { median(a) }
    fn tangent(a: &[f32; 1]) -> f32 { tan(a[0]) }
    fn slip(a: &[f32; 1]) -> f32 { sqtr(a[0]) }
    fn masked(a: &[u8; N]) -> u64 { sum(a[a > 5]) }
    fn signed_sample(a: &[i16; 1]) -> f32 { a[0] / 32768 }
    fn truncated(a: &[f32; 1]) -> u8 { a[0] as u8 }
    fn narrowed(a: &[i16; 1]) -> u8 { a[0] as u8 }
    fn as_a_method(a: &[f32; 2]) -> (f32, f32) { (a[0].round(), a[0].max(a[1])) }
    fn mirrored_sum(v: &mut [f32; N]) { v[..] += v[::-1]; }
    fn first(a: &[u8; N]) { for i { if a[i] > 0 { break; } } }
    fn by_columns(a: &[u8; H, W] as ColMajor) -> u8 { max(a) }
}

fn main() {}
