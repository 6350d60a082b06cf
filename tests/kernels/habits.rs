//! NumPy's habits: statistics, masks, indices from the end, and the smaller functions.

ndkernel::ndkernel! {
    pub fn medians(src: &[u8; H, W], square: &mut [u8; H, W], line: &mut [u8; H, W]) {
        square[y, x] = median(|i in -2..=2, j in -2..=2| src[symmetric(y + i), symmetric(x + j)]);
        line[y, x] = median(|k in x - 3..=x + 3| src[y, edge(k)]);
    }

    pub fn middle_frame(frames: &[f32; 3, N], out: &mut [f32; N]) { out[..] = median(frames, axis = 0); }

    pub fn spreads(whole: &[u32; H, W], real: &[f32; H, W], columns: &mut [f32; W]) -> (f32, f32) {
        columns[..] = std(real, axis = 0);
        (var(whole), var(real))
    }

    pub fn masked(a: &mut [i16; H, W], b: &[i8; H, W]) -> (i64, u64) {
        let positive = b > 0;
        let results = (sum(a[positive] * b[positive]), sum(1000 / b[b > 0]));
        sat(a[a < 0] *= 2);
        a[b == max(b)] = b[b == max(b)];
        results
    }

    pub fn ends(a: &[u8; H, W]) -> (u8, u32) { (a[-1, -2], argmax(a[0] > 128)) }

    pub fn digits(a: &[u32; N], out: &mut [u16; N, 3]) {
        out[n, :] = [count_ones(a[n]), isqrt(a[n]), if a[n] > 0 { ilog2(a[n]) } else { 0 }];
    }

    pub fn angles(a: &[f32; N], out: &mut [f32; 5, N]) {
        out[..] = [tan(a), asin(a), acos(a) / f32::PI, atan(9 * a), log2(a + 2)];
    }
}

ndkernel::ndkernel! {
    fn symmetric(i: u8) -> u8 { 1 - i % 2 }
    fn var(x: u8) -> u8 { x / 2 }

    fn own_names(a: &[u8; 2]) -> u16 { a[symmetric(0)] + var(a[0]) }
}

#[test]
fn a_function_of_the_users_keeps_a_name_that_the_language_has() {
    assert_eq!(own_names(&[10u8, 20]), Ok(25));
}
