use ndkernel::ndkernel;

ndkernel! { <RowMajor, 2> }

ndkernel! {
    struct Frame;
    fn generic<const N: usize>(a: &[u8; N]) {}
    fn untyped(a, b: &[u8; N]) {}
    fn slice(a: &[u8]) {}
    fn nested(a: &[[u8; W]; H]) {}
    fn partial(a: &[u8; .., 3]) {}
    fn by_reference(a: &[u8; N], level: &u8) {}
    fn power(a: &[f32; 1]) -> f32 { a[0] ** 2 }
    fn chained(a: &[u8; 1]) -> bool { 1 < a[0] < 3 }
    fn rust_slice(a: &[u8; N]) -> u8 { max(a[1..3]) }
    fn reversed(a: &mut [u8; N]) { for i in (0..N).rev() { a[i] = 0; } }
    fn iterated(a: &[u8; N]) { for v in a {} }
    fn unbounded(a: &[u8; N]) { while a[0] > 0 {} }
    fn early(a: &[u8; N]) { for i { if a[i] > 0 { break; } } }
    fn returns(a: &[u8; N]) -> u8 { return a[0]; }
    fn matches(a: &[u8; N]) -> u8 { match a[0] { _ => 0 } }
    fn inner(a: &[u8; N]) { const K: u8 = 1; }
    fn unfinished(a: &mut [u8; N]) { a[0] = 1 a[1] = 2; }
    fn missing(a: &mut [u8; N]) { a[0] = ; }
    fn gap(a: &mut [u8; N, N]) { a[, 0] = 1; }
    fn uninitialised(a: &[u8; N]) { let n: u8; }
    fn path(a: &[f32; 1]) -> f32 { a[0] * core::f32::consts::PI }
    fn prints(a: &[u8; 1]) { println!("{}", a[0]); }
}

fn main() {}
