use ndkernel::ndkernel;

ndkernel! {
    const TAPS: [f32; 2] = [1 / 4, 0.75];
    fn half(x: u8) -> u8 { x / 2 }

    fn normalise(a: &[u8; N], out: &mut [f32; N]) { out[..] = a / 255; }
    fn centre(a: &[u8; N], out: &mut [f32; N]) { out[..] = a / 128 - 1; }
    fn cube_root(a: &[f32; 1]) -> f32 { pow(a[0], 1 / 3) }
    fn named(a: &[u8; N], n: u8) -> f64 where n >= 1 { let q = a / n; sum(q) }
    fn staged(a: &[u8; N], out: &mut [f32; N]) { let s[i] = a[i] / 3; out[i] += s[i]; }
    fn helped(a: &[u8; 1]) -> f32 { half(a[0]) * 0.5 }
    fn compared(a: &[u8; N]) -> u32 { count(a / 255 > 0.5) }
    fn chosen(a: &[u8; 1]) -> f32 { if a[0] > 9 { a[0] / 9 } else { 0.5 } }
    fn averaged(a: &[u8; N]) -> f32 { mean(a / 4) }
    fn rounded_up(a: &[u8; N]) -> u32 { ceil(N / 8) }
}

fn main() {}
