ndkernel::ndkernel! {
    fn any_count(a: &[u8; N]) -> u8 { median(a) }
    fn even_count(a: &[u8; 4]) -> u8 { median(a) }
    fn too_many(a: &[u8; 11, 11]) -> u8 { median(a) }
    fn too_wide(a: &[u64; N]) -> f64 { var(a) }

    fn no_identity(a: &[u8; N]) -> u8 { max(a[a < 9]) }
    fn elsewhere(a: &[u8; N], out: &mut [u8; N]) { out[..] = a[a < 9]; }
    fn two_masks(a: &mut [u8; N], b: &[u8; N]) { a[a < 9] = b[b < 9]; }
    fn not_selected(a: &mut [u8; N], b: &[u8; N]) { a[a < 9] = b; }
    fn other_shape(a: &mut [u8; H, W], rows: &[bool; H]) { a[rows] = 0; }
    fn reads_others(a: &mut [u8; N]) { a[a > mean(a)] = 0; }

    fn signed_bits(a: &[i8; 1]) -> u8 { count_ones(a[0]) }
    fn may_be_zero(a: &[u8; 1]) -> u8 { ilog2(a[0]) }
    fn undetermined(a: &[u8; P / 2]) {}
}

fn main() {}
