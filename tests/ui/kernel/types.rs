use ndkernel::ndkernel;

ndkernel! {
    fn float_to_integer(a: &[f32; N], out: &mut [u8; N]) { out[..] = a; }
    fn float_cast(a: &[f32; N], out: &mut [u8; N]) { out[..] = a as u8; }
    fn float_wrap(a: &[f32; N], out: &mut [u8; N]) { out[..] = wrap(a); }
    fn float_index(a: &[f32; N]) -> f32 { a[a[0]] }
    fn float_bits(a: &[f32; 1]) -> f32 { !a[0] }
    fn float_sat(a: &[f32; 1]) -> f32 { sat(a[0]) }
    fn widths(a: &[f32; 1], b: f64) -> f64 { a[0] * b }
    fn narrower_float(a: &[f64; 1]) -> f32 { a[0] }
    fn no_destination(a: &[i16; 1]) -> i16 { sat(a[0]) / 2 }
    fn cast_index(a: &[u8; 256]) -> u8 { a[a[0] as usize] }

    fn bool_stored(a: &[u8; N], out: &mut [u8; N]) { out[..] = a > 3; }
    fn bool_added(a: &[bool; 2]) -> u8 { a[0] + a[1] }
    fn bool_summed(a: &[u8; N]) -> u32 { sum(a > 3) }
    fn bool_sat(a: &[bool; 1]) -> u8 { sat(a[0]) }
    fn integer_counted(a: &[u8; N]) -> u32 { count(a) }
    fn integer_condition(a: &[u8; 1]) -> u8 { if a[0] { 1 } else { 0 } }
    fn arms(a: &[u8; 1]) -> u8 { if a[0] > 1 { true } else { 0 } }

    fn string(a: &[u8; 1]) -> u8 { "a" }
    fn suffix(a: &[u8; 1]) -> u8 { 1usize }
    fn too_large(a: &[u8; 1]) -> u8 { 300u8 }
    fn too_large_float(a: &[u8; 1]) -> f64 { 1e999 }
    fn too_large_single(a: &[f32; 1]) -> f32 { a[0] * 1e40 }
    fn list(a: &[u8; 1]) { let taps = [1, 2, 1]; }
    fn closure(a: &[u8; N]) { let at = |i| a[i]; }

    fn no_result_type(a: &[u8; 1]) { a[0] }
    fn no_result(a: &[u8; 1]) -> u8 { let v = a[0]; }
    fn unused(a: &[u8; 1]) -> u8 { a[0]; }
    fn no_else(a: &[u8; 1]) -> u8 { if a[0] > 1 { 1 } }
    fn tuple_result(a: &[u8; H, W]) -> u32 { argmax(a) }
    fn tuple_operand(a: &[u8; 2]) -> u8 { (a[0], a[1]) + 1 }
    fn tuple_pattern(a: &[u8; 2]) { let (x, y, z) = (a[0], a[1]); }
    fn tuple_part(a: &[u8; 2]) -> u8 { (a[0], a[1]).2 }
    fn tuple_arm(a: &[u8; 2]) { let v = if a[0] > 1 { (1, 2) } else { 3 }; }
    fn untyped_variable(a: &[u8; 1]) { let mut n = 0; }
}

fn main() {}
