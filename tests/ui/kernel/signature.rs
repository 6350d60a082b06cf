use ndkernel::ndkernel;

ndkernel! {
    fn no_rank(a: &[u8; ..]) {}
    fn rank_five(a: &[u8; A, B, C, D, E]) {}
    fn by_value(a: [u8; N]) {}
    fn half_float(a: &[f16; N]) {}
    fn pointer_sized(a: &[u8; N], at: usize) {}
    fn layout(a: &[u8; N] as Stridded) {}
    fn repeated(a: &[u8; N], a: u8) {}
    fn allocates(a: &[u8; N]) -> [u8; N] { a }
    fn never_alone(a: &[u8; 2 * N]) {}
    fn misspelt(a: &[u8; ROWS], b: &[u8; ROW + 1]) {}
    fn parameter(a: &[u8; n], b: &[u8; n + 1], n: u32) {}
    fn array(a: &[u8; N], b: &[u8; a + 1]) {}
    fn remainder(a: &[u8; N], b: &[u8; N % 2]) {}
    fn negative(a: &[u8; 1 - 2]) {}
    fn by_zero(a: &[u8; N], b: &[u8; N / 0]) {}
    fn enormous(a: &[u8; N], b: &[u8; N * N * N * N * N]) {}
}

ndkernel! {
    fn equality(a: &[u8; N]) where N == 4 {}
    fn between_sizes(a: &[u8; H, W]) where H <= W {}
    fn sum_of_sizes(a: &[u8; H, W]) where H + W <= 9 {}
    fn float(a: &[u8; N], gain: f32) where gain <= 2 {}
    fn unknown(a: &[u8; N], shift: u8) where shfit <= 7 {}
    fn never(a: &[u8; N]) where N >= 8, N < 8 {}
}

fn main() {}
