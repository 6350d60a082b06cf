use ndkernel::ndkernel;

ndkernel! {
    fn past_the_end(src: &[u8; H, W], out: &mut [u8; H, W]) { out[y, x] = src[y, x + 1]; }
    fn behind_data(a: &[u8; N], out: &mut [u8; N]) { out[i] = if a[i] > 0 { a[i - 1] } else { 0 }; }
    fn in_a_stage(a: &[u8; N], out: &mut [u8; N]) { let s[k] = a[k]; out[i] = s[i + 1]; }
    fn literal(a: &[u8; 3]) -> u8 { a[3] }
    fn from_the_end(a: &[u8; N]) -> u8 { a[-1] }
    fn short_table(a: &[u8; N], table: &[u8; 255], out: &mut [u8; N]) { out[i] = table[a[i]]; }
    fn any_table(a: &[u8; N], table: &[u8; K], out: &mut [u8; N]) { out[i] = table[a[i]]; }
    fn empty_table(a: &[u8; 1], table: &[u8; K]) -> u8 { table[min(a[0], K - 1)] }
    fn moved_on(a: &mut [u8; N], mut at: u32) {
        if inside(a[at]) {
            wrap(at += 1);
            a[at] = 0;
        }
    }

    fn too_many(a: &[u8; N]) -> u8 { a[0, 0] }
    fn too_few(a: &[u8; H, W]) -> u8 { a[0] }
    fn none(a: &[u8; N]) -> u8 { a[] }
    fn scalar(a: &[u8; N]) -> u8 { N[0] }
    fn two_rests(a: &[u8; H, W]) -> u8 { max(a[..., ...]) }
    fn border_alone(a: &[u8; N]) -> u8 { a[edge(2) + 1] }
    fn padded_stage(a: &[u8; N]) -> u8 { let s[i] = a[i]; pad(s[9], 0) }
    fn step(a: &[u8; N], by: u8) -> u64 { sum(a[::by]) }
    fn gather_and_slice(a: &[u8; 256, W], rows: &[u8; N]) -> u64 { sum(a[rows, :]) }
    fn transposed(a: &[u8; H, W]) -> u64 { sum(a.transpose(0, 0)) }
}

ndkernel! {
    const K: [u8; 3] = [1, 2, 1];
    fn weighted(p: u8) -> u16 { sum(K * p) }

    fn shapes(a: &[u8; N], out: &mut [u8; N]) { out[..] = a[1:]; }
    fn extra_axes(a: &[u8; H, W], out: &mut [u8; W]) { out[..] = a; }
    fn length_from_data(a: &[u8; N], out: &mut [u8; N]) { out[..] = a[a[0]:]; }
    fn length_in_a_branch(a: &[u8; N]) -> u64 { sum(if inside(a[9]) { a[a[9]:] } else { 0 }) }
    fn array_as_condition(a: &[u8; N], out: &mut [u8; N]) { if a > 3 { out[..] = 1; } }
    fn array_in_a_helper(a: &[u8; N], out: &mut [u16; N]) { out[..] = weighted(a); }
    fn moved_in_a_branch(a: &[u8; N], out: &mut [u8; N]) {
        out[..] = if a > 0 { let less = a - 1; less[::-1] } else { 0 };
    }
}

fn main() {}
