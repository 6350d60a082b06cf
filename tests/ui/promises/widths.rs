use ndkernel::ndkernel;

ndkernel! {
    fn of_a_sum(a: &[u8; 2]) -> u8 { sat(!(a[0] + a[1])) }
    fn wrapped_too_wide(a: &[u8; N]) -> u16 { wrap(!sum(a)) }
    fn not_straight_under(a: &[u16; 1]) -> u16 { let shifted = a[0] << 1; wrap(!shifted >> 4) }
}

fn main() {}
