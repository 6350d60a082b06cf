use ndkernel::ndkernel;

ndkernel! { <5, Packed> }

ndkernel! {
    const TWICE: u8 = 1;
    const TWICE: u8 = 2;
    const LOOP: u8 = LOOP + 1;
    const LARGE: u8 = 256;
    const SHORT: [u8; 3] = [1, 2];
    const FLAT: [u8; 2, 2] = [1, 2];
    const UNSIZED: [u8; ..] = [1, 2];
    const HUGE: [u8; 100_000] = [0; 100_000];
    const ROOT: f32 = sqrt(2.0);
    const COUNT: usize = 3;

    #[explain]
    fn explained(x: u8) -> u8 { x }
    fn bounded(x: u8) -> u8 where x <= 3 { x }
    fn nothing(x: u8) {}
    fn recursive(x: u8) -> u8 { recursive(x) }
    fn paired(x: (u8, u8)) -> u8 { 0 }
    extern fn two(x: u8) -> (u8, u8);

    #[explian]
    fn misspelt(a: &[u8; N]) {}
    #[ordered(true)]
    fn with_argument(a: &[u8; N]) {}
}

ndkernel! {
    fn again(a: &[u8; N]) {}
    /// Documented.
    fn again(a: &[i8; N]) {}
    fn _(a: &[u8; N]) {}
}

fn main() {}
