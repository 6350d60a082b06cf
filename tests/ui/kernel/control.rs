ndkernel::ndkernel! {
    fn no_loop(a: &[u8; N]) { if a[0] > 0 { break; } }
    fn in_a_value(a: &mut [u8; N]) { for n { a[n] = if a[n] > 0 { 1 } else { continue; }; } }
    fn labelled(a: &mut [u8; N]) { 'rows: for n { a[n] = 0; } }
    fn with_a_value(a: &mut [u8; N]) { for n { break a[n]; } }
    fn as_a_value(a: &[u8; N]) -> u8 { let b = while a[0] > 0 {}; b }
    fn not_a_condition(a: &[u8; N]) { while a[0] {} }

    fn unbounded(a: &[u8; N]) { let mut copy: [u8; N] = a; }
    fn negative(a: &[u8; N]) where N <= 9 { let mut steps: [u8; N - 1] = 0; }
    fn from_data(a: &[u8; N]) { let mut bins: [u8; a[0]] = 0; }
    fn untyped(a: &[u8; 4]) { let mut copy = a + 0; }
    fn too_large(a: &[u8; 4]) { let mut copy: [u8; 4] = a + 1; }
    fn in_a_helper(x: u8) -> u8 { let mut bins: [u8; 4] = x; bins[0] }

    fn empty(out: &mut [u8; N]) { out[..] = []; }
    fn mixed(out: &mut [u8; 2]) { out[..] = [1, true]; }
}

fn main() {}
