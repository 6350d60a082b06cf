use ndkernel::ndkernel;

ndkernel! {
    fn value(frame: &[u8; N], out: &mut [u8; N]) { out[..] = farme; }
    fn outside(a: &[u8; N]) -> bool { a[0] > LEVEL }
    fn function(a: &[f32; 1]) -> f32 { sqtr(a[0]) }
    fn rust_function(a: &[f32; 1]) -> f32 { calibrate(a[0]) }
    fn kernel(a: &[u8; N]) -> bool { outside(a) }
    fn called(a: &[u8; N]) -> u8 { a(0) }
    fn method(a: &[f32; 1]) -> f32 { a[0].sqrt() }
    fn length(a: &[u8; N]) -> u32 { a.len() }
    fn reshaped(a: &[u8; H, W]) -> u8 { a.reshape(-1)[0] }
    fn constant(a: &[u8; N]) -> u8 { u8::MAXIMUM }
    fn arguments(a: &[u8; 1]) -> u8 { clamp(a[0], 3) }
    fn keyword(a: &[u8; H, W]) -> u8 { max(a, dim = 0) }
    fn turbofish(a: &[u8; N]) -> u64 { sum::<u64>(a) }
    fn unbound(a: &[f32; M, K], out: &mut [f32; M]) { out[i] = a[i, k]; }
    fn typo(a: &[u8; H, W], out: &mut [u8; H, W]) { for y, x { out[y, xx] = a[y, x]; } }
    fn stage_as_array(a: &[u8; N], out: &mut [u8; N]) { let s[i] = a[i]; out[..] = s; }
    fn stage_sliced(a: &[u8; N], out: &mut [u8; N]) { let s[i] = a[i]; out[..] = s[1:]; }
}

fn main() {}
