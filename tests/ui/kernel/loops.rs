use ndkernel::ndkernel;

ndkernel! {
    fn columns_first(src: &[u8; H, W], out: &mut [u8; H, W]) { for x, y { out[y, x] = src[y, x]; } }
    fn no_range(a: &[u8; N]) -> u64 { sum(|k| a[edge(k - 1)]) }
    fn two_sizes(a: &[f32; N], b: &[f32; M]) -> f32 { sum(|k| a[k] * b[k]) }
    fn repeated(a: &[u8; N, N]) -> u64 { sum(|k, k| a[k, k]) }
    fn empty(a: &[u8; 3]) -> u8 { max(|k in 1..1| a[k]) }
    fn maybe_empty(a: &[u8; 256]) -> u8 { max(|k in a[0]..a[1]| a[k]) }
    fn ragged(a: &[u8; N]) -> u64 { sum(sum(|k in 0..3| a[k:])) }
    fn scalar(a: &[u8; N]) -> u8 { sum(a[0]) }
    fn two_arrays(a: &[u8; N]) -> u64 { sum(a, a) }
    fn no_such_axis(a: &[u8; N]) -> u64 { sum(a, axis = 1) }
    fn axis_from_data(a: &[u8; N]) -> u64 { sum(a, axis = a[0]) }
    fn axis_and_bars(a: &[u8; N]) -> u64 { sum(|k| a[k], axis = 0) }
}

fn main() {}
