use ndkernel::ndkernel;

ndkernel! {
    const K: [u8; 2] = [1, 2];

    fn read_only(a: &[u8; H, W]) { a[..] = 0; }
    fn constant(a: &[u8; N]) { K[0] = 0; }
    fn computed(a: &mut [u8; N]) { let b = a / 2; b[0] = 0; }
    fn stage(a: &mut [u8; N]) { let s[i] = a[i]; s[0] = 0; }
    fn expression(a: &mut [u8; N]) { a[0] + 1 = 0; }
    fn immutable(a: &[u8; N]) { let n = 0; n = 1; }
    fn whole(a: &mut [u8; N]) { a = 0; }
    fn mutable_view(a: &mut [u8; N]) { let mut rest = a[1:]; }
    fn inside_an_expression(a: &mut [u8; N]) -> u16 { 1 + { a[0] = 1; 2 } }
    fn inside_a_reduction(a: &[u8; N]) -> u64 { 0 + { let mut n: u8 = 0; sum(|i| { n = a[i]; n }) } }

    fn transposed(a: &mut [f32; N, N]) { a[..] += a.T; }
    fn reversed(v: &mut [f32; N]) { v[..] += v[::-1]; }
    fn first_row(m: &mut [f32; H, W]) { m[..] -= m[0]; }
    fn normalised(v: &mut [f32; N]) { v[..] /= sum(v); }
    fn own_bound(a: &mut [u8; N]) { a[a[0]:] = 0; }

    fn stale_stage(a: &mut [u8; N], out: &mut [u8; N]) {
        let half[i] = a[i] / 2;
        a[..] = 0;
        out[i] = half[i];
    }

    fn stale_array(a: &mut [u8; N], out: &mut [u8; N]) {
        let half = a / 2;
        for i {
            out[i] = half[i];
            a[i] = 0;
        }
    }
}

fn main() {}
